//! Reads tools' JSON, in which most fields may be missing.

use serde_json::Value;

pub(crate) fn parse(json: &str) -> Option<Value> {
    serde_json::from_str(json).ok()
}

/// The objects in output that has one on a line, among other lines.
pub(crate) fn lines(output: &str) -> impl Iterator<Item = Value> {
    output.lines().filter(|line| line.starts_with('{')).filter_map(parse)
}

pub(crate) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(crate) fn number(value: &Value) -> u32 {
    value.as_u64().unwrap_or_default() as u32
}
