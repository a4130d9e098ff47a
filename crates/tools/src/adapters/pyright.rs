use pawl_core::Gate;
use pawl_index::Ecosystem;

use super::PYTHON;
use crate::formats::json::{self, number, text};
use crate::{Diagnostic, Folder, Tool};

pub(super) static TYPES: Tool = Tool {
    name: "pyright",
    gate: Gate::Types,
    install: "pip install pyright",
    settings: &["pyrightconfig.json", "pyproject.toml"],
    // Settings alone often serve only an editor, which brings its own copy.
    is_used: |folder| {
        let is_configured = folder.has(&["pyrightconfig.json"])
            || folder.sets("pyproject.toml", &["tool", "pyright"]);
        folder.declares(Ecosystem::Python, "pyright")
            || is_based(folder)
            || is_configured
                && (folder.declares(Ecosystem::Npm, "pyright")
                    || folder.runs(&[
                        "run pyright",
                        "npx pyright",
                        "uvx pyright",
                        "run: pyright",
                        "\tpyright",
                        "id: pyright",
                        "pyright-action",
                    ]))
    },
    // Its wrapper for Python would ask for the latest version.
    command: |call| {
        call.words(if is_based(call.folder) {
            "basedpyright --outputjson"
        } else {
            "PYRIGHT_PYTHON_IGNORE_WARNINGS=1 pyright --outputjson"
        })
    },
    read: |_, output| {
        let report = json::parse(&output.stdout[output.stdout.find("{\n")?..])?;
        let found = report["generalDiagnostics"].as_array()?.iter();
        let found = found.filter(|it| it["severity"] != "information").map(|it| Diagnostic {
            path: text(&it["file"]),
            line: number(&it["range"]["start"]["line"]) + 1,
            column: number(&it["range"]["start"]["character"]) + 1,
            code: text(&it["rule"]),
            message: text(&it["message"]),
            is_warning: it["severity"] != "error",
        });
        (output.code()? < 2).then(|| found.collect())
    },
    ..PYTHON
};

fn is_based(folder: &Folder<'_>) -> bool {
    folder.declares(Ecosystem::Python, "basedpyright")
}
