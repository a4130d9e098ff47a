use pawl_core::Gate;
use pawl_exec::Output;
use serde_json::Value;

use super::SCRIPT;
use crate::formats::json::{self, number, text};
use crate::tool::Call;
use crate::{Diagnostic, Folder, Report, Takes, Tool};

const SETTINGS: &[&str] = &["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"];
const FLAGS: &str = "--no-errors-on-unmatched --max-diagnostics=none --reporter=json";

pub(super) static LINT: Tool = Tool {
    name: "biome",
    gate: Gate::Lint,
    install: "npm install --save-dev @biomejs/biome",
    extensions: &[
        "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "css",
        "json", "jsonc",
    ],
    settings: SETTINGS,
    takes: Takes::Files,
    is_used: |folder| uses(folder, "linter"),
    command: |call| call.line(&format!("biome lint {FLAGS}"), "."),
    read,
    fix: Some(|call| call.line("biome lint --write --no-errors-on-unmatched", "")),
    ..SCRIPT
};

pub(super) static FORMAT: Tool = Tool {
    gate: Gate::Format,
    // Its formatter is on by default, also in a project that only lints with it.
    is_used: |folder| {
        uses(folder, "formatter")
            && (!super::prettier::is_used(folder)
                || folder.runs(&["biome format", "biome check", "biome ci"]))
    },
    command: |call| call.line(&format!("biome format {FLAGS}"), "."),
    fix: Some(|call| call.line("biome format --write --no-errors-on-unmatched", "")),
    ..LINT
};

fn uses(folder: &Folder<'_>, part: &str) -> bool {
    let is_off = |name| folder.list(name, &[part, "enabled"]).is_some_and(|it| it == ["false"]);
    SETTINGS.iter().any(|name| folder.file(name).is_some() && !is_off(name))
}

fn read(call: &Call<'_>, output: &Output) -> Option<Report> {
    let is_strict = call.folder.runs(&["--error-on-warnings"]);
    let diagnostic = |it: &Value| {
        let location = &it["location"];
        // Version 1 wraps the path, and has no lines.
        let path = text(location["path"].get("file").unwrap_or(&location["path"]));
        let line = number(&location["start"]["line"]);
        if it["category"] == "format" {
            return crate::formats::diff::unformatted(&path, line);
        }
        Diagnostic {
            path,
            line,
            column: number(&location["start"]["column"]),
            code: text(&it["category"]),
            message: text(it.get("description").unwrap_or(&it["message"])),
            is_warning: it["severity"] != "error" && !is_strict,
        }
    };
    let report = json::parse(&output.stdout)?;
    let faults = report["diagnostics"].as_array()?.iter();
    Some(faults.filter(|it| !text(&it["severity"]).starts_with("info")).map(diagnostic).collect())
}
