use pawl_core::Gate;

use super::go;
use crate::formats::json::{self, items, number, text};
use crate::tool::Call;
use crate::{Diagnostic, Tool};

pub(super) static LINT: Tool = Tool {
    name: "golangci-lint",
    gate: Gate::Lint,
    install: "brew install golangci-lint",
    settings: &[".golangci.", "go.mod"],
    is_used: |folder| {
        folder.file("go.mod").is_some()
            && (folder.upwards().any(|it| it.has(&[".golangci."]))
                || folder.runs(&["golangci-lint"]))
    },
    command,
    read: |call, _| {
        let report = json::parse(&call.written()?)?;
        let found = items(report.get("Issues")?).flat_map(|it| match text(&it["FromLinter"]) {
            // The compiler's errors are quoted, and put on the first line of some file.
            linter if linter == "typecheck" && text(&it["Text"]).contains('\n') => {
                go::diagnostics(&text(&it["Text"]))
            }
            code => vec![Diagnostic {
                path: text(&it["Pos"]["Filename"]),
                line: number(&it["Pos"]["Line"]),
                column: number(&it["Pos"]["Column"]),
                code,
                message: text(&it["Text"]),
                is_warning: false,
            }],
        });
        Some(found.collect())
    },
    ..go::BUILD
};

/// It would leave out some issues, and then others on the base than on the head.
fn command(call: &Call<'_>) -> Vec<String> {
    let names = [".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"];
    let is_first_version = call.folder.upwards().any(|folder| {
        names.iter().any(|name| folder.file(name).is_some() && !folder.sets(name, &["version"]))
    });
    let output = if is_first_version {
        "--out-format=json:{report}"
    } else {
        "--output.json.path={report} --path-mode=abs"
    };
    call.words(&format!("GOLANGCI_LINT_CACHE={{cache}}/results golangci-lint run {output} --fix=false --new=false --new-from-rev= --max-issues-per-linter=0 --max-same-issues=0 --allow-parallel-runners ./..."))
}
