//! Makes a result fit for a model: short, honest about what is left out, and free of secrets.
//!
//! Operations put what matters most first, so a list loses its end.

use std::borrow::Cow;

use pawl_ops::redact;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

/// In bytes, or about 4,000 tokens.
const BUDGET: usize = 14_000;

/// `value`, which is an object, with `left_out` to count what each of its lists lost.
pub(crate) fn of(mut value: Value) -> Value {
    let mut left_out = JsonObject::new();
    value.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, it| !it.is_null()));
    children(&mut value).for_each(|(_, field)| tidy(field));
    while let (size @ BUDGET.., Some((name, list))) = (size(&value), largest_list(&mut value)) {
        let lost = list.len().div_ceil(if size > 2 * BUDGET { 2 } else { 8 });
        list.truncate(list.len() - lost);
        let count = left_out.entry(name).or_insert(0.into());
        *count = json!(count.as_u64().unwrap_or_default() + lost as u64);
    }
    if !left_out.is_empty() {
        value["left_out"] = left_out.into();
    }
    mask(&mut value);
    value
}

/// Drops the fields that say nothing, and those that differ from run to run.
fn tidy(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|name, it| {
            !(it.is_null() || it == "" || *it == json!([]) || name == "duration_ms")
        });
    }
    children(value).for_each(|(_, child)| tidy(child));
}

/// The list that takes the most room among those that can spare an item, with its path.
fn largest_list(value: &mut Value) -> Option<(String, &mut Vec<Value>)> {
    if value.as_array().is_some_and(|list| list.len() > 1) {
        return Some((String::new(), value.as_array_mut()?));
    }
    let lists = children(value).filter_map(|(name, child)| {
        let (below, list) = largest_list(child)?;
        Some((if below.is_empty() { name } else { format!("{name}.{below}") }, list))
    });
    lists.max_by_key(|(_, list)| list.iter().map(size).sum::<usize>())
}

fn mask(value: &mut Value) {
    // A random word that is alone on its line would be masked, and tree ids with it.
    const BEFORE: &str = "is ";
    if let Value::String(text) = value
        && let Cow::Owned(masked) = redact(&format!("{BEFORE}{text}"))
    {
        *text = masked.strip_prefix(BEFORE).unwrap_or(&masked).to_owned();
    }
    children(value).for_each(|(_, child)| mask(child));
}

fn children(value: &mut Value) -> Box<dyn Iterator<Item = (String, &mut Value)> + '_> {
    match value {
        Value::Object(fields) => Box::new(fields.iter_mut().map(|(name, it)| (name.clone(), it))),
        Value::Array(list) => Box::new((0..).map(|index: usize| index.to_string()).zip(list)),
        _ => Box::new(std::iter::empty()),
    }
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_lose_their_end_and_the_loss_is_counted() {
        for length in [0, 1, 2, 2_000, 3_001, 50_000] {
            let all: Vec<_> = (0..length).collect();
            let short = of(json!({ "few": [1, 2], "many": all, "one": [{ "within": all }] }));
            assert!(size(&short) < BUDGET + 100);
            assert_eq!(short["few"], json!([1, 2]));
            for (list, name) in
                [(&short["many"], "many"), (&short["one"][0]["within"], "one.0.within")]
            {
                let kept = length - short["left_out"][name].as_u64().unwrap_or_default() as usize;
                assert_eq!(json!(list.as_array().unwrap_or(&Vec::new())), json!(all[..kept]));
            }
        }
    }
}
