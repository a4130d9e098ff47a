use pawl_core::Gate;
use pawl_index::Ecosystem;
use serde::Deserialize;

use super::PYTHON;
use crate::{Diagnostic, Folder, Needs, Takes, Tool};

pub(super) static LINT: Tool = Tool {
    name: "ruff",
    gate: Gate::Lint,
    install: "pip install ruff",
    settings: &["ruff.toml", ".ruff.toml", "pyproject.toml"],
    takes: Takes::Files,
    needs: Needs::Files,
    is_used,
    // A project may have `fix = true` in its settings.
    command: |call| {
        call.line(
            "ruff check --no-fix --no-fix-only --no-cache --force-exclude --output-format json",
            ".",
        )
    },
    read: |_, output| {
        let found: Vec<Violation> = serde_json::from_str(&output.stdout).ok()?;
        Some(found.into_iter().map(Diagnostic::from).collect())
    },
    fix: Some(|call| {
        call.line("ruff check --fix-only --no-unsafe-fixes --no-cache --force-exclude", "")
    }),
    ..PYTHON
};

pub(super) static FORMAT: Tool = Tool {
    gate: Gate::Format,
    // Many projects lint with ruff and format with something else.
    is_used: |folder| {
        folder.sets("pyproject.toml", &["tool", "ruff", "format"])
            || ["ruff.toml", ".ruff.toml"].iter().any(|name| folder.sets(name, &["format"]))
            || is_used(folder) && folder.runs(&["ruff format", "ruff-format"])
    },
    command: |call| call.line("ruff format --diff --no-cache --force-exclude", "."),
    read: |_, output| Some(crate::formats::diff::read(&output.stdout).into()),
    fix: Some(|call| call.line("ruff format --no-cache --force-exclude", "")),
    ..LINT
};

fn is_used(folder: &Folder<'_>) -> bool {
    folder.has(&["ruff.toml", ".ruff.toml"])
        || folder.sets("pyproject.toml", &["tool", "ruff"])
        || folder.declares(Ecosystem::Python, "ruff")
}

#[derive(Deserialize)]
struct Violation {
    filename: String,
    location: Location,
    code: Option<String>,
    message: String,
}

#[derive(Deserialize)]
struct Location {
    row: u32,
    column: u32,
}

impl From<Violation> for Diagnostic {
    fn from(Violation { filename, location, code, message }: Violation) -> Self {
        Self {
            path: filename,
            line: location.row,
            column: location.column,
            code: code.unwrap_or_default(),
            message,
            is_warning: false,
        }
    }
}
