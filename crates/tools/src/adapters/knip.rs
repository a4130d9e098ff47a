use pawl_core::Gate;
use pawl_index::Ecosystem;
use serde_json::Value;

use super::SCRIPT;
use crate::formats::json::{self, items, number, text};
use crate::{Diagnostic, Tool};

/// The kinds of issue that are about something unused. Gate `imports` has the others.
const KINDS: &[(&str, &str)] = &[
    ("exports", "export"),
    ("types", "exported type"),
    ("enumMembers", "member"),
    ("namespaceMembers", "member"),
    ("dependencies", "dependency"),
    ("devDependencies", "dependency"),
];

pub(super) static DEAD_CODE: Tool = Tool {
    name: "knip",
    gate: Gate::DeadCode,
    install: "npm install --save-dev knip",
    settings: &["knip.", ".knip.", "package.json"],
    is_used: |folder| folder.has(&["knip.", ".knip."]) || folder.declares(Ecosystem::Npm, "knip"),
    command: |call| call.words("knip --reporter json --no-progress --no-exit-code"),
    read: |_, output| {
        let report = json::lines(&output.stdout).last()?;
        // Version 5 lists unused files apart.
        let files = items(&report["files"]).map(unused_file);
        Some(files.chain(report["issues"].as_array()?.iter().flat_map(issues)).collect())
    },
    ..SCRIPT
};

fn issues(file: &Value) -> impl Iterator<Item = Diagnostic> {
    let names = KINDS.iter().flat_map(move |(key, kind)| {
        items(&file[key]).map(move |it| Diagnostic {
            path: text(&file["file"]),
            line: number(&it["line"]),
            column: number(&it["col"]),
            message: format!("the {kind} `{}` is unused", text(&it["name"])),
            ..Diagnostic::default()
        })
    });
    names.chain(items(&file["files"]).map(|it| unused_file(&it["name"])))
}

fn unused_file(path: &Value) -> Diagnostic {
    Diagnostic {
        path: text(path),
        message: "the file is unused".to_owned(),
        ..Diagnostic::default()
    }
}
