use pawl_core::Gate;
use pawl_index::paths;

use crate::formats::json::{self, items, number, text};
use crate::tool::{Call, DEFAULT};
use crate::{Diagnostic, Folder, Takes, Tool};

pub(super) static SAST: Tool = Tool {
    name: "semgrep",
    gate: Gate::Sast,
    install: "pip install semgrep",
    settings: &[".semgrep", "semgrep.y"],
    takes: Takes::Files,
    is_used: |folder| !rules(folder).is_empty(),
    command,
    read: |_, output| {
        let report = json::parse(&output.stdout)?;
        let found = report["results"].as_array()?.iter().map(|it| Diagnostic {
            path: text(&it["path"]),
            line: number(&it["start"]["line"]),
            column: number(&it["start"]["col"]),
            code: text(&it["check_id"]),
            message: text(&it["extra"]["message"]),
            is_warning: matches!(it["extra"]["severity"].as_str(), Some("INFO" | "LOW")),
        });
        items(&report["errors"]).all(|it| it["level"] != "error").then(|| found.collect())
    },
    ..DEFAULT
};

/// The repository's own rules. Those of a registry would have to be downloaded.
fn rules(folder: &Folder<'_>) -> Vec<String> {
    let usual = [".semgrep.yml", ".semgrep.yaml", "semgrep.yml", "semgrep.yaml", ".semgrep"];
    let named = if folder.path.is_empty() { folder.arguments("semgrep") } else { Vec::new() };
    let is_rules = |path: &str| {
        matches!(paths::extension(path), "yml" | "yaml") && folder.sets(path, &["rules"])
    };
    let mut found: Vec<_> = usual
        .map(str::to_owned)
        .into_iter()
        .chain(named)
        .filter(|it| {
            folder.holds(it)
                && (is_rules(it)
                    || folder.paths().any(|path| {
                        path.starts_with(&format!("{}/", it.trim_end_matches('/')))
                            && is_rules(path)
                    }))
        })
        .collect();
    found.sort();
    found.dedup();
    found
}

fn command(call: &Call<'_>) -> Vec<String> {
    let mut words = call.line("SEMGREP_SETTINGS_FILE={cache}/settings.yml SEMGREP_LOG_FILE={cache}/log semgrep scan --json --quiet --metrics=off --disable-version-check --no-autofix --no-rewrite-rule-ids", ".");
    words.extend(rules(call.folder).iter().map(|path| format!("--config=./{path}")));
    words
}
