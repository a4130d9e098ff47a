//! Specs as an OpenAPI 3.1 document.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{ANY_METHOD, RATE_LIMIT};
use crate::{Goal, Http, Spec, draft, endpoint, yaml};

/// The document, and its text in YAML.
pub fn export(title: &str, specs: &[&Spec]) -> (Value, String) {
    let mut document =
        json!({ "openapi": "3.1.0", "info": { "title": title, "version": "1" }, "paths": {} });
    // OpenAPI forbids two paths that differ only in the names of their parameters.
    let mut spellings = BTreeMap::new();
    let goals = specs.iter().flat_map(|spec| spec.goals.iter().map(move |goal| (spec, goal)));
    let mut requests: Vec<_> = goals
        .flat_map(|(spec, goal)| goal.requests().map(move |http| (spec, goal, http)))
        .collect();
    // A path with parameters comes before the examples of it.
    requests.sort_by_key(|(_, _, http)| !http.endpoint.path.contains('{'));
    for &(spec, goal, http) in &requests {
        let template = requests
            .iter()
            .map(|it| &it.2.endpoint)
            .find(|it| it.is_like(&http.endpoint))
            .unwrap_or(&http.endpoint);
        let path = *spellings
            .entry((template.shape(), template.path.ends_with('/')))
            .or_insert(&template.path);
        let item = &mut document["paths"][path];
        let parameters = endpoint::parameters(path)
            .map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } }));
        if path.contains('{') {
            item["parameters"] = parameters.collect();
        }
        let method = http.endpoint.method.to_lowercase();
        let operation = &mut item[if method == "any" { ANY_METHOD } else { &method }];
        describe(operation, spec, goal, http);
        if http.requires_auth == Some(true) {
            let description = "The route asks who is calling. Its spec does not say how.";
            document["components"]["securitySchemes"]["guard"] = json!({ "type": "apiKey", "in": "header", "name": "Authorization", "description": description });
        }
    }
    document["paths"].as_object_mut().into_iter().for_each(serde_json::Map::sort_keys);
    let text = yaml::block(&document, 0);
    (document, text)
}

/// Adds what one goal says to an operation that others may have begun.
fn describe(operation: &mut Value, spec: &Spec, goal: &Goal, http: &Http) {
    if operation.is_null() {
        operation["tags"] = json!([spec.id]);
        if !goal.description.is_empty() {
            operation["summary"] = json!(goal.description);
        }
    }
    if let Some(is_guarded) = http.requires_auth {
        operation["security"] = if is_guarded { json!([{ "guard": [] }]) } else { json!([]) };
    }
    if let Some(limit) = http.rate_limit {
        operation[RATE_LIMIT] = draft::rate(limit);
    }
    if let Some(schema) = &http.request_schema {
        require(&mut operation["requestBody"]["content"]["application/json"]["schema"], schema);
    }
    let status = http.expect.status.map_or("2XX".to_owned(), |status| status.to_string());
    let response = &mut operation["responses"][status];
    response["description"] =
        json!(if goal.description.is_empty() { "Success" } else { &goal.description });
    if let Some(schema) = &http.expect.schema {
        let media = http.expect.content_type.as_deref().unwrap_or("application/json");
        require(&mut response["content"][media]["schema"], schema);
    }
}

fn require(slot: &mut Value, schema: &Value) {
    *slot = if slot.is_null() || slot == schema {
        schema.clone()
    } else {
        json!({ "allOf": [slot.take(), schema] })
    };
}
