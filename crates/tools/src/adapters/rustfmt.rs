use pawl_core::Gate;
use pawl_exec::Output;

use super::cargo;
use crate::formats::diff::unformatted;
use crate::tool::Call;
use crate::{Diagnostic, Needs, Report, Takes, Tool};

const SETTINGS: &[&str] = &["rustfmt.toml", ".rustfmt.toml"];

pub(super) static FORMAT: Tool = Tool {
    name: "rustfmt",
    gate: Gate::Format,
    install: "rustup component add rustfmt",
    settings: SETTINGS,
    takes: Takes::Files,
    needs: Needs::Tree,
    // Each package is a project, since each has its own edition.
    is_used: |folder| {
        folder.sets("Cargo.toml", &["package"])
            && (folder.upwards().any(|it| it.has(SETTINGS))
                || folder.runs(&["cargo fmt", "rustfmt"]))
    },
    command: |call| command(call, "--check --color=never"),
    read,
    is_clean: |output| output.code() == Some(0) || output.stdout.starts_with("Diff in "),
    fix: Some(|call| command(call, "")),
    ..cargo::BUILD
};

fn command(call: &Call<'_>, flags: &str) -> Vec<String> {
    if call.targets.is_empty() {
        return call.words(&format!("cargo fmt -- {flags}"));
    }
    let is_year = |it: &String| it.parse::<u16>().is_ok();
    let own = call.folder.list("Cargo.toml", &["package", "edition"]).map(|own| {
        let shared = call
            .folder
            .upwards()
            .filter_map(|it| it.list("Cargo.toml", &["workspace", "package", "edition"]));
        own.into_iter().chain(shared.flatten()).find(is_year)
    });
    call.line(
        &format!("rustfmt --edition={} {flags}", own.flatten().as_deref().unwrap_or("2015")),
        "",
    )
}

/// Reads `Diff in file:line:`, which the lines of a hunk follow.
fn read(call: &Call<'_>, output: &Output) -> Option<Report> {
    let text = format!("\n{}", output.stdout);
    let hunks = text.split("\nDiff in ").skip(1).filter_map(|hunk| {
        let mut lines = hunk.lines();
        let (path, start) = lines.next()?.strip_suffix(':')?.rsplit_once(':')?;
        let context = lines.take_while(|line| line.starts_with(' ')).count();
        Some(unformatted(call.relative(path), start.parse::<u32>().ok()? + context as u32))
    });
    // It follows `mod` lines into files that it was not given.
    let mut found: Vec<Diagnostic> =
        hunks.filter(|it| call.targets.is_empty() || call.targets.contains(&it.path)).collect();
    found.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    found.dedup_by(|a, b| a.path == b.path);
    Some(found.into())
}
