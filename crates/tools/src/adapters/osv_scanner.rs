use pawl_core::Gate;
use pawl_exec::Output;
use pawl_index::paths;

use crate::formats::json::{self, items, text};
use crate::tool::{Call, DEFAULT};
use crate::{Diagnostic, Report, Tool};

const LOCK_FILES: &[&str] = &[
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "requirements.txt",
    "go.mod",
    "Cargo.lock",
    "Gemfile.lock",
    "composer.lock",
];

pub(super) static VULNERABILITIES: Tool = Tool {
    name: "osv-scanner",
    gate: Gate::Vulnerabilities,
    install: "brew install osv-scanner",
    extensions: &["lock"],
    settings: LOCK_FILES,
    is_used: |folder| {
        folder.has(&["osv-scanner.toml"]) || folder.path.is_empty() && folder.runs(&["osv-scanner"])
    },
    command,
    read,
    is_clean: |output| matches!(output.code(), Some(0 | NO_PACKAGES)),
    ..DEFAULT
};

const NO_PACKAGES: i32 = 128;

fn command(call: &Call<'_>) -> Vec<String> {
    let offline = if call.has_network { "" } else { "--offline" };
    let files = call.folder.paths().filter(|path| LOCK_FILES.contains(&paths::name(path)));
    let words = call.words(&format!(
        "osv-scanner scan source --format=json --no-resolve --no-call-analysis=go {offline}"
    ));
    words.into_iter().chain(files.map(|path| format!("--lockfile=./{path}"))).collect()
}

fn read(call: &Call<'_>, output: &Output) -> Option<Report> {
    if output.code()? == NO_PACKAGES {
        return Some(Report::default());
    }
    let report = json::parse(&output.stdout).filter(|_| output.code() <= Some(1))?;
    let mut found = Vec::new();
    for source in items(&report["results"]) {
        let path = text(&source["source"]["path"]);
        for package in items(&source["packages"]) {
            let [name, version] = ["name", "version"].map(|key| text(&package["package"][key]));
            let line = call.file(&path).and_then(|file| line_of(file.text(), &name, &version));
            // A group is one flaw under its names in several databases.
            found.extend(items(&package["groups"]).map(|group| {
                let advisory =
                    items(&package["vulnerabilities"]).find(|it| it["id"] == group["ids"][0]);
                Diagnostic {
                    path: path.clone(),
                    line: line.unwrap_or_default(),
                    code: text(&group["ids"][0]),
                    message: format!(
                        "`{name}` {version} is vulnerable\n{}",
                        advisory.map(|it| text(&it["summary"])).unwrap_or_default()
                    ),
                    ..Diagnostic::default()
                }
            }));
        }
    }
    Some(found.into())
}

/// The first line with the package's name that has its version too, or is followed by it.
fn line_of(text: &str, name: &str, version: &str) -> Option<u32> {
    let lines: Vec<_> = text.lines().chain([""]).collect();
    let position = lines
        .windows(2)
        .position(|pair| pair[0].contains(name) && pair.iter().any(|it| it.contains(version)));
    Some(position? as u32 + 1)
}
