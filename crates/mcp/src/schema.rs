//! JSON Schemas in few tokens, and in the plain subset that every model's API accepts.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

pub(crate) fn input<T: JsonSchema>() -> JsonObject {
    let full = full::<T>();
    let mut schema = object(&full, |field| {
        let mut shape = shape(field);
        if let Some(words) = field["description"].as_str() {
            shape["description"] = words.replace('\n', " ").into();
        }
        shape
    });
    schema.extend(full.get("required").map(|names| ("required".to_owned(), names.clone())));
    schema
}

/// No field is required, since an error or a handle may stand in for the result.
pub(crate) fn output<T: JsonSchema>() -> JsonObject {
    object(&full::<T>(), shape)
}

fn full<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn object(full: &Value, describe: impl Fn(&Value) -> Value) -> JsonObject {
    let fields = full["properties"].as_object().into_iter().flatten();
    let fields: JsonObject = fields.map(|(name, field)| (name.clone(), describe(field))).collect();
    rmcp::model::object(json!({ "type": "object", "properties": fields }))
}

/// A field's type, without `null`, which neither calls nor results need.
fn shape(field: &Value) -> Value {
    let names = names(field);
    match kind(field) {
        _ if !names.is_empty() => json!({ "type": "string", "enum": names }),
        Some("array") => json!({ "type": "array", "items": shape(&field["items"]) }),
        Some(kind) => json!({ "type": kind }),
        None => json!({}),
    }
}

fn kind(field: &Value) -> Option<&str> {
    let kinds =
        field["type"].as_array().map_or(std::slice::from_ref(&field["type"]), Vec::as_slice);
    let own = kinds.iter().filter_map(Value::as_str).find(|it| *it != "null");
    own.or_else(|| choices(field).find_map(kind))
}

/// The values of an enum.
fn names(field: &Value) -> Vec<&str> {
    let own = field["enum"].as_array().into_iter().flatten().chain([&field["const"]]);
    own.filter_map(Value::as_str).chain(choices(field).flat_map(names)).collect()
}

fn choices(field: &Value) -> impl Iterator<Item = &Value> {
    ["oneOf", "anyOf"].into_iter().filter_map(|key| field[key].as_array()).flatten()
}
