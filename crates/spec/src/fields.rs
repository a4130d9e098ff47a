//! The fields that a JSON Schema requires, as dotted names. As in the route table, a list stands
//! for its items.

use serde_json::{Value, json};

/// How deep fields are followed, which also ends a schema that refers to itself.
const MAX_DEPTH: usize = 4;
/// How many schemas are visited for one body.
const MAX_STEPS: usize = 5_000;

/// The fields that every value of `schema` has. `$ref`s point into `document`.
pub(crate) fn required(schema: &Value, document: &Value) -> Vec<String> {
    let mut walk = Walk { document, open: Vec::new(), steps: 0, found: Vec::new() };
    walk.object(schema, "");
    walk.found
}

struct Walk<'v> {
    document: &'v Value,
    /// The objects that the walk is inside of.
    open: Vec<&'v Value>,
    steps: usize,
    found: Vec<String>,
}

impl<'v> Walk<'v> {
    fn object(&mut self, schema: &'v Value, prefix: &str) {
        let parts = self.parts(schema);
        let names = parts
            .iter()
            .flat_map(|part| list(&part["required"]))
            .filter_map(Value::as_str)
            .map(str::trim);
        let depth = self.open.len();
        self.open.extend(&parts);
        for name in names {
            let field = format!("{prefix}{name}");
            if !self.found.contains(&field) {
                self.found.push(field.clone());
            }
            let inner = parts.iter().filter_map(|part| part["properties"].get(name));
            if field.matches('.').count() + 1 < MAX_DEPTH {
                inner.for_each(|inner| self.object(inner, &format!("{field}.")));
            }
        }
        self.open.truncate(depth);
    }

    /// `schema`, and all others that describe the same object.
    fn parts(&mut self, schema: &'v Value) -> Vec<&'v Value> {
        let (mut parts, mut left) = (Vec::<&Value>::new(), vec![schema]);
        while let Some(part) = left.pop().filter(|_| self.steps < MAX_STEPS) {
            self.steps += 1;
            if !parts.iter().chain(&self.open).any(|&seen| std::ptr::eq(seen, part)) {
                parts.push(part);
                left.extend(list(&part["allOf"]).iter().rev().chain(part.get("items")));
                left.extend(referent(part, self.document));
            }
        }
        parts
    }
}

/// What the `$ref` of `value` points to.
pub(crate) fn referent<'v>(value: &Value, document: &'v Value) -> Option<&'v Value> {
    let pointer = value["$ref"].as_str()?.strip_prefix('#')?;
    document.pointer(&percent_encoding::percent_decode_str(pointer).decode_utf8_lossy())
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The smallest schema that requires `fields`, of which each comes after the one that holds it.
pub(crate) fn schema(fields: &[String]) -> Option<Value> {
    let names: Vec<_> = fields.iter().filter(|field| !field.contains('.')).collect();
    let mut object = json!({ "required": names });
    for name in &names {
        let inner = fields.iter().filter_map(|field| field.strip_prefix(*name)?.strip_prefix('.'));
        if let Some(inner) = schema(&inner.map(str::to_owned).collect::<Vec<_>>()) {
            object["properties"][name] = inner;
        }
    }
    (!names.is_empty()).then_some(object)
}

/// All that `schema` says beyond its [`required`] fields, one statement each, so that adding to a
/// schema drops none. `name` starts each.
pub(crate) fn constraints(schema: &Value, name: &str) -> Vec<String> {
    let mut found = Vec::new();
    statements(schema, name, Some(""), &required(schema, schema), &mut found);
    found
}

/// `prefix` starts the dotted names of this object's fields, if they have such names.
fn statements(
    schema: &Value,
    at: &str,
    prefix: Option<&str>,
    fields: &[String],
    found: &mut Vec<String>,
) {
    for (key, value) in schema.as_object().into_iter().flatten() {
        let at = format!("{at}/{key}");
        match (&**key, value) {
            ("title" | "description" | "example" | "examples" | "$schema", _) => {}
            ("required", Value::Array(names)) => {
                let is_field = |name: &&str| {
                    prefix.is_some_and(|prefix| fields.contains(&format!("{prefix}{name}")))
                };
                let others = names.iter().filter_map(Value::as_str).filter(|name| !is_field(name));
                found.extend(others.map(|name| format!("{at}: {name}")));
            }
            ("properties", Value::Object(properties)) => {
                for (name, inner) in properties {
                    let prefix = prefix.map(|prefix| format!("{prefix}{name}."));
                    statements(inner, &format!("{at}/{name}"), prefix.as_deref(), fields, found);
                }
            }
            (_, Value::Object(_)) => {
                statements(value, &at, prefix.filter(|_| key == "items"), fields, found);
            }
            _ => found.push(format!("{at}: {}", canonical(value))),
        }
    }
}

/// JSON in which the order of keys does not show.
pub(crate) fn canonical(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    value.to_string()
}
