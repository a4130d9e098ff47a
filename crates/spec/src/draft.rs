//! The text of new drafts.

use pawl_routes::{Field, RateLimit, Route};
use serde_json::{Value, json};

use crate::keys::FORMAT_VERSION;
use crate::{Endpoint, Http, Response, fields, yaml};

/// A draft that promises `endpoints`. `command` made it.
pub fn text(id: &str, summary: &str, command: &str, endpoints: &[Http]) -> String {
    let spec = json!({
        "format_version": FORMAT_VERSION,
        "task_id": id,
        "status": "draft",
        "summary": summary,
        "generated": true,
        "generated_by": command,
        "endpoints": endpoints.iter().map(entry).collect::<Value>(),
    });
    yaml::block(&spec, 0)
}

/// A draft whose goals are `sentences`, for a person or a model to judge.
pub fn of_sentences(
    id: &str,
    summary: &str,
    sentences: &[String],
    depends_on: &[String],
) -> String {
    let goals = sentences.iter().zip(1..).map(|(sentence, number)| {
        json!({ "id": format!("L{number}"), "description": sentence, "verification": { "type": "judge" } })
    });
    let mut spec = json!({
        "format_version": FORMAT_VERSION,
        "task_id": id,
        "status": "draft",
        "summary": summary,
        "local_goals": goals.collect::<Value>(),
    });
    if !depends_on.is_empty() {
        spec["depends_on"] = json!(depends_on);
    }
    yaml::block(&spec, 0)
}

/// An id that is also a file's name, from any text.
pub fn slug(text: &str) -> String {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// All that is known of `route`, as a promise. That a route has no guard is promised only where
/// the code says that this is meant.
pub fn of_route(route: &Route) -> Http {
    let schema = |fields: &Option<Vec<Field>>| {
        let required = fields.iter().flatten().filter(|field| field.required);
        fields::schema(&required.map(|field| field.name.clone()).collect::<Vec<_>>())
    };
    Http {
        endpoint: Endpoint {
            method: route.method.clone(),
            path: route.path.clone(),
            file: Some(route.file.clone()),
        },
        requires_auth: route.auth.filter(|&auth| auth || route.public),
        rate_limit: route.rate_limit,
        request_schema: schema(&route.request),
        expect: Response {
            status: route.status.filter(|&status| status < 400),
            schema: schema(&route.response),
            ..Response::default()
        },
        ..Http::default()
    }
}

/// An entry of `endpoints`.
pub fn entry(http: &Http) -> Value {
    let pairs = [
        ("method", json!(http.endpoint.method)),
        ("path", json!(http.endpoint.path)),
        ("file", json!(http.endpoint.file)),
        ("requires_auth", json!(http.requires_auth)),
        ("rate_limit", json!(http.rate_limit.map(rate))),
        ("expected_status", json!(http.expect.status)),
        ("request_schema", json!(http.request_schema)),
        ("response_schema", json!(http.expect.schema)),
    ];
    pairs.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

pub(crate) fn rate(limit: RateLimit) -> Value {
    match limit.requests.zip(limit.seconds) {
        Some((requests, seconds)) => json!({ "requests": requests, "seconds": seconds }),
        None => json!(true),
    }
}
