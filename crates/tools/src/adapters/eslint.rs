use pawl_core::Gate;
use pawl_exec::Output;

use super::SCRIPT;
use crate::formats::json::{self, items, number, text};
use crate::tool::Call;
use crate::{Diagnostic, Report, Takes, Tool};

const SETTINGS: &[&str] = &["eslint.config.", ".eslintrc"];

pub(super) static LINT: Tool = Tool {
    name: "eslint",
    gate: Gate::Lint,
    install: "npm install --save-dev eslint",
    settings: SETTINGS,
    takes: Takes::Files,
    is_used: |folder| folder.has(SETTINGS) || folder.sets("package.json", &["eslintConfig"]),
    // Plugins print to the standard output. Without `--cache`, it deletes the cache file.
    command: |call| {
        call.line("eslint --format json --output-file {report} --cache-location {cache}/none --no-error-on-unmatched-pattern", ".")
    },
    read,
    fix: Some(|call| call.line("eslint --fix --no-error-on-unmatched-pattern", "")),
    ..SCRIPT
};

fn read(call: &Call<'_>, _: &Output) -> Option<Report> {
    let is_strict = call.folder.runs(&["--max-warnings 0", "--max-warnings=0"]);
    let files = json::parse(&call.written()?)?;
    let found = files.as_array()?.iter().flat_map(|file| {
        items(&file["messages"]).map(move |it| Diagnostic {
            path: text(&file["filePath"]),
            line: number(&it["line"]),
            column: number(&it["column"]),
            code: text(&it["ruleId"]),
            message: text(&it["message"]),
            is_warning: it["severity"] != 2 && !is_strict,
        })
    });
    Some(found.filter(|it| !it.message.starts_with("File ignored")).collect())
}
