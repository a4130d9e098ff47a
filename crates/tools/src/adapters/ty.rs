use pawl_core::Gate;
use pawl_index::Ecosystem;

use super::PYTHON;
use crate::formats::json::{self, number, text};
use crate::{Diagnostic, Tool};

pub(super) static TYPES: Tool = Tool {
    name: "ty",
    gate: Gate::Types,
    install: "pip install ty",
    settings: &["ty.toml", "pyproject.toml"],
    is_used: |folder| {
        folder.has(&["ty.toml"])
            || folder.sets("pyproject.toml", &["tool", "ty"])
            || folder.declares(Ecosystem::Python, "ty")
    },
    command: |call| {
        [call.words("ty check --output-format gitlab"), call.folder.arguments("ty")].concat()
    },
    read: |_, output| {
        let report = json::parse(&output.stdout)?;
        let found = report.as_array()?.iter().filter(|it| it["severity"] != "info").map(|it| {
            let (code, start) = (text(&it["check_name"]), &it["location"]["positions"]["begin"]);
            Diagnostic {
                path: text(&it["location"]["path"]),
                line: number(&start["line"]),
                column: number(&start["column"]),
                message: text(&it["description"]).replacen(&format!("{code}: "), "", 1),
                code,
                is_warning: it["severity"] == "minor",
            }
        });
        (output.code()? < 2).then(|| found.collect())
    },
    ..PYTHON
};
