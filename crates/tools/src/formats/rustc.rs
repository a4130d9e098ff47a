//! What cargo prints under `--message-format=json`.

use serde_json::Value;

use super::json::{self, items, number, text};
use crate::tool::Call;
use crate::{Diagnostic, Outcome, TestResult};

/// The compiler's errors and warnings; `None` if cargo never got to build.
pub(crate) fn diagnostics(output: &str) -> Option<Vec<Diagnostic>> {
    let events: Vec<_> = json::lines(output).collect();
    let mut found: Vec<_> = events.iter().filter_map(|it| diagnostic(&it["message"])).collect();
    // A library is compiled once more for its tests, and says all again.
    let order = |it: &Diagnostic| (it.path.clone(), it.line, it.column, it.message.clone());
    found.sort_by_key(order);
    found.dedup_by_key(|it| order(it));
    let end = events.iter().find(|it| it["reason"] == "build-finished")?;
    (end["success"] == true || found.iter().any(|it| !it.is_warning)).then_some(found)
}

fn diagnostic(message: &Value) -> Option<Diagnostic> {
    let primary = items(&message["spans"]).find(|span| span["is_primary"] == true)?;
    // What a macro of another crate wrote is put where the macro is called.
    let mut spans = std::iter::successors(Some(primary), |span| span["expansion"].get("span"));
    let span = spans.find(|it| !text(&it["file_name"]).starts_with(['/', '<'])).unwrap_or(primary);
    let label = primary["label"].as_str().map(|it| format!(": {it}")).unwrap_or_default();
    Some(Diagnostic {
        path: text(&span["file_name"]),
        line: number(&span["line_start"]),
        column: number(&span["column_start"]),
        code: text(&message["code"]["code"]),
        message: text(&message["message"]) + &label,
        is_warning: message["level"] != "error",
    })
}

/// The test programs that were built.
pub(crate) fn artifacts(output: &str) -> Vec<Value> {
    json::lines(output).filter(|it| it["profile"]["test"] == true).collect()
}

/// The result of the test `name` of an artifact, placed by its module's path.
pub(crate) fn test(
    call: &Call<'_>,
    artifact: Option<&Value>,
    name: &str,
    outcome: Outcome,
) -> TestResult {
    let root = artifact.map(|it| text(&it["target"]["src_path"])).unwrap_or_default();
    let parts: Vec<_> = name.split("::").collect();
    let modules = (1..parts.len()).rev().flat_map(|depth| {
        let module = format!("{}/{}", pawl_index::paths::folder(&root), parts[..depth].join("/"));
        [format!("{module}.rs"), format!("{module}/mod.rs")]
    });
    let path = modules.into_iter().find(|it| call.file(it).is_some()).unwrap_or(root.clone());
    let line = call.file(&path).and_then(|file| {
        let offset = parts.iter().rev().find_map(|it| file.text().find(&format!("fn {it}(")))?;
        Some(file.line_at(offset as u32))
    });
    TestResult { path, line: line.unwrap_or_default(), name: name.to_owned(), outcome }
}

/// The message of the panic in what a test printed, with what was compared on the first line.
pub(crate) fn cause(printed: &str) -> String {
    let message = printed.split_once(" panicked at ").and_then(|(_, rest)| rest.split_once('\n'));
    let lines = message.map_or(printed, |(_, message)| message).lines().map(str::trim);
    let said = lines.filter(|line| !line.is_empty() && !line.starts_with("note: run with"));
    said.collect::<Vec<_>>().join("\n").replacen("\nleft: ", "; left: ", 1).replacen(
        "\nright: ",
        "; right: ",
        1,
    )
}
