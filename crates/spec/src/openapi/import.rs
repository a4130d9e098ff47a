//! What an OpenAPI 3 or Swagger 2 document promises.

use pawl_routes::RateLimit;
use pawl_syntax::{Kind, Language, Node, Span};
use serde_json::Value;

use super::{ANY_METHOD, RATE_LIMIT};
use crate::fields::{self, list};
use crate::yaml::{self, Document};
use crate::{Endpoint, Http, Problem, Response, endpoint};

pub struct Api {
    pub title: String,
    pub endpoints: Vec<Http>,
    /// What the document promises and the endpoints do not.
    pub warnings: Vec<Problem>,
}

/// Reads JSON or YAML. `prefix` replaces the path of the document's own server.
pub fn import(path: &str, text: &str, prefix: Option<&str>) -> Result<Api, Problem> {
    let is_json = ["{", "//", "/*"].iter().any(|start| text.trim_start().starts_with(start));
    let language = if is_json { Language::Jsonc } else { Language::Yaml };
    let document = Document::parse(path, text, language)?;
    let root = document.root().filter(|root| root.get("openapi").or(root.get("swagger")).is_some());
    let root = root.ok_or_else(|| {
        document.problem(
            Span::default(),
            "it has no `openapi` or `swagger` key",
            "give an OpenAPI 3 or Swagger 2 document",
        )
    })?;
    let api = yaml::json(root);
    let mut endpoints = Vec::new();
    for (path, item) in
        api["paths"].as_object().into_iter().flatten().filter(|(path, _)| !path.starts_with("x-"))
    {
        let item = resolved(item, &api);
        for (key, operation) in item.as_object().into_iter().flatten() {
            let Some(method) = endpoint::method(if key == ANY_METHOD { "any" } else { key }) else {
                continue;
            };
            let base = prefix.map_or_else(|| base_path([operation, item, &api]), str::to_owned);
            let path = endpoint::path_of(&format!("/{base}/{path}"));
            endpoints.push(promises(
                Endpoint { method: method.to_owned(), path, file: None },
                operation,
                &api,
            ));
        }
    }
    if endpoints.is_empty() {
        let span = root.get("paths").unwrap_or(root).span();
        return Err(document.problem(
            span,
            "it describes no operation",
            "give a document with `paths`, bundled into one file",
        ));
    }
    let is_dangling = |pair: &Node<'_>| {
        let target = pair.value().filter(|value| pair.label() == "$ref" && value.is(Kind::String));
        target.is_some_and(|it| {
            fields::referent(&serde_json::json!({ "$ref": it.label() }), &api).is_none()
        })
    };
    let warnings = root.find(Kind::Pair).filter(is_dangling).map(|pair| {
        let message = format!(
            "`{}` is not in this file, so what it describes is left out",
            pair.value().map_or("", Node::label)
        );
        document.problem(pair.span(), message, "bundle the document into one file")
    });
    let title = api["info"]["title"].as_str().unwrap_or("api").to_owned();
    Ok(Api { title, endpoints, warnings: warnings.collect() })
}

/// The path of the first server of the innermost of `scopes` that has one.
fn base_path(scopes: [&Value; 3]) -> String {
    let Some(server) = scopes.iter().find_map(|scope| scope["servers"].get(0)) else {
        return scopes[2]["basePath"].as_str().unwrap_or_default().to_owned();
    };
    let variables = server["variables"].as_object().into_iter().flatten();
    let url = server["url"].as_str().unwrap_or_default().to_owned();
    endpoint::path_of(&variables.fold(url, |url, (name, variable)| {
        let default = &variable["default"];
        url.replace(
            &format!("{{{name}}}"),
            &default.as_str().map_or_else(|| default.to_string(), str::to_owned),
        )
    }))
}

fn promises(endpoint: Endpoint, operation: &Value, api: &Value) -> Http {
    let responses = || operation["responses"].as_object().into_iter().flatten();
    let of_class =
        |class| responses().filter(|(status, _)| status.starts_with(class)).collect::<Vec<_>>();
    let successes =
        Some(of_class('2')).filter(|it| !it.is_empty()).unwrap_or_else(|| of_class('3'));
    // Only what holds for every success is promised.
    let statuses: Vec<u16> =
        successes.iter().filter_map(|(status, _)| status.parse().ok()).collect();
    let (ranges, exact): (Vec<_>, Vec<_>) =
        successes.iter().partition(|(status, _)| status.parse::<u16>().is_err());
    let bodies = exact.iter().map(|&(_, response)| required(response, api));
    let mut response = bodies
        .reduce(|all, next| all.into_iter().filter(|it| next.contains(it)).collect())
        .unwrap_or_default();
    for field in ranges.iter().flat_map(|&(_, response)| required(response, api)) {
        if !response.contains(&field) {
            response.push(field);
        }
    }
    let mut parameters = list(&operation["parameters"]).iter().map(|it| resolved(it, api));
    let request = operation.get("requestBody").or_else(|| parameters.find(|it| it["in"] == "body"));
    let limit = &operation[RATE_LIMIT];
    let number = |key: &str| limit[key].as_u64().and_then(|number| number.try_into().ok());
    Http {
        endpoint,
        requires_auth: operation.get("security").or(api.get("security")).and_then(requires_auth),
        rate_limit: (!limit.is_null() && *limit != false)
            .then(|| RateLimit { requests: number("requests"), seconds: number("seconds") }),
        request_schema: request.and_then(|request| fields::schema(&required(request, api))),
        expect: Response {
            status: statuses
                .first()
                .copied()
                .filter(|status| statuses.len() == 1 && (200..400).contains(status)),
            schema: fields::schema(&response),
            ..Response::default()
        },
        ..Http::default()
    }
}

/// An empty requirement among others makes credentials optional, which promises nothing.
fn requires_auth(security: &Value) -> Option<bool> {
    let is_empty = |it: &Value| it.as_object().is_none_or(serde_json::Map::is_empty);
    let choices = list(security);
    if choices.iter().all(is_empty) {
        Some(false)
    } else {
        (!choices.iter().any(is_empty)).then_some(true)
    }
}

/// The required fields of a request or response: of its JSON, or else of its first form.
fn required(body: &Value, api: &Value) -> Vec<String> {
    let body = resolved(body, api);
    let forms = || body["content"].as_object().into_iter().flatten();
    let form = forms().find(|(media, _)| media.contains("json")).or_else(|| forms().next());
    fields::required(&form.map_or(body, |(_, form)| form)["schema"], api)
}

fn resolved<'v>(value: &'v Value, api: &'v Value) -> &'v Value {
    const MAX_LINKS: usize = 16;
    let chain = std::iter::successors(Some(value), |value| fields::referent(value, api));
    chain.take(MAX_LINKS).last().unwrap_or(value)
}
