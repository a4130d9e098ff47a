//! SARIF 2.1.0.

use serde_json::Value;

use super::json::{items, number, text};
use crate::Diagnostic;

pub(crate) fn read(json: &str) -> Option<Vec<Diagnostic>> {
    let log: Value = serde_json::from_str(json).ok()?;
    let runs = log["runs"].as_array()?;
    let results =
        runs.iter().flat_map(|run| items(&run["results"]).map(move |result| (run, result)));
    let is_live = |result: &Value| {
        result["suppressions"].as_array().is_none_or(Vec::is_empty)
            && result["kind"].as_str().is_none_or(|kind| kind == "fail")
    };
    Some(
        results
            .filter(|(_, result)| is_live(result))
            .map(|(run, result)| diagnostic(run, result))
            .collect(),
    )
}

fn diagnostic(run: &Value, result: &Value) -> Diagnostic {
    let location = &result["locations"][0]["physicalLocation"];
    let rule = run["tool"]["driver"]["rules"]
        .as_array()
        .and_then(|rules| rules.iter().find(|rule| rule["id"] == result["ruleId"]));
    let level =
        result["level"].as_str().or_else(|| rule?["defaultConfiguration"]["level"].as_str());
    let uri = text(&location["artifactLocation"]["uri"]);
    Diagnostic {
        path: percent_encoding::percent_decode_str(&uri).decode_utf8_lossy().into_owned(),
        line: number(&location["region"]["startLine"]),
        column: number(&location["region"]["startColumn"]),
        code: text(&result["ruleId"]),
        message: text(&result["message"]["text"]),
        is_warning: matches!(level, Some("warning" | "note" | "none")),
    }
}
