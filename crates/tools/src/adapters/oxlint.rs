use pawl_core::Gate;
use pawl_index::Ecosystem;

use super::SCRIPT;
use crate::formats::json::{self, number, text};
use crate::{Diagnostic, Takes, Tool};

const SETTINGS: &[&str] = &[".oxlintrc", "oxlint.config."];

pub(super) static LINT: Tool = Tool {
    name: "oxlint",
    gate: Gate::Lint,
    install: "npm install --save-dev oxlint",
    settings: SETTINGS,
    takes: Takes::Files,
    is_used: |folder| folder.has(SETTINGS) || folder.declares(Ecosystem::Npm, "oxlint"),
    command: |call| call.line("oxlint --format json", "."),
    read: |call, output| {
        let is_strict =
            call.folder.runs(&["--deny-warnings", "--max-warnings 0", "--max-warnings=0"]);
        let report = json::parse(&output.stdout[output.stdout.find('{')?..])?;
        let found = report["diagnostics"].as_array()?.iter().map(|it| Diagnostic {
            path: text(&it["filename"]),
            line: number(&it["labels"][0]["span"]["line"]),
            column: number(&it["labels"][0]["span"]["column"]),
            code: text(&it["code"]),
            message: text(&it["message"]),
            is_warning: it["severity"] != "error" && !is_strict,
        });
        Some(found.collect())
    },
    // It fails if its settings ignore every target.
    is_clean: |output| output.code() == Some(0) || output.stdout.contains("\"number_of_files\": 0"),
    fix: Some(|call| call.line("oxlint --fix", "")),
    ..SCRIPT
};
