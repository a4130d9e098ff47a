//! A table from an OpenAPI or Swagger document, for applications that make routes at run time.

use pawl_core::{Code, Error, Result};
use serde_json::Value;

use crate::path;
use crate::table::{Field, Route, Table};

const METHODS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "trace"];

/// How many references and compositions one schema may lead through.
const MAX_DEPTH: usize = 4;

impl Table {
    /// The routes of a document in JSON. Each takes its place from the route of `self` that it is.
    pub fn replaced_by_openapi(&self, text: &str) -> Result<Self> {
        let refuse = || {
            Error::new(
                Code::InvalidFile,
                "the command in `routes.openapi` printed no OpenAPI document",
            )
        };
        let document: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| refuse().cause(cause).hint("make it print JSON, and nothing else"))?;
        let paths =
            document["paths"].as_object().ok_or_else(|| refuse().cause("it has no `paths`"))?;
        let base = document["basePath"].as_str().unwrap_or_default().trim_end_matches('/');
        let operations = paths.iter().flat_map(|(path, item)| {
            METHODS.iter().filter_map(move |it| Some((path, it, item.get(it)?)))
        });
        let routes = operations.map(|(path, method, operation)| {
            let mut route = route(&document, operation);
            (route.method, route.path) =
                (method.to_uppercase(), path::public(&[base, path].concat()));
            let shape = route.shape();
            match self
                .routes
                .iter()
                .find(|it| it.takes(&route.method) && it.shape() == shape)
                .cloned()
            {
                Some(Route { file, line, framework, handler, rate_limit, router, app, .. }) => {
                    Route { file, line, framework, handler, rate_limit, router, app, ..route }
                }
                None => route,
            }
        });
        Ok(Self { routes: routes.collect(), routers: self.routers.clone(), unresolved: Vec::new() })
    }
}

fn route(document: &Value, operation: &Value) -> Route {
    let security = operation
        .get("security")
        .unwrap_or(&document["security"])
        .as_array()
        .cloned()
        .unwrap_or_default();
    let schemes = security.iter().filter_map(Value::as_object);
    let success =
        operation["responses"].as_object().into_iter().flatten().find(|it| it.0.starts_with('2'));
    let parameters = || {
        operation["parameters"].as_array().into_iter().flatten().map(|it| resolved(document, it))
    };
    let body = parameters().find(|it| it["in"] == "body").unwrap_or(&operation["requestBody"]);
    let query = parameters().filter(|it| it["in"] == "query");
    Route {
        file: pawl_core::Config::PATH.to_owned(),
        line: 1,
        framework: "openapi".to_owned(),
        mounted: true,
        // An empty requirement lets anybody in.
        auth: Some(!security.is_empty() && schemes.clone().all(|it| !it.is_empty())),
        guards: schemes.flat_map(|it| it.keys().cloned()).collect(),
        status: success.and_then(|it| it.0.parse().ok()),
        request: content_fields(document, body),
        query: Some(
            query
                .filter_map(|it| Some(Field::new(it["name"].as_str()?, it["required"] == true)))
                .collect(),
        ),
        response: success.and_then(|it| content_fields(document, it.1)),
        ..Route::default()
    }
}

fn resolved<'d>(document: &'d Value, value: &'d Value) -> &'d Value {
    value["$ref"].as_str().and_then(|it| document.pointer(it.strip_prefix('#')?)).unwrap_or(value)
}

fn content_fields(document: &Value, holder: &Value) -> Option<Vec<Field>> {
    let holder = resolved(document, holder);
    let first = holder["content"].as_object().and_then(|it| it.values().next());
    fields(document, &first.unwrap_or(holder)["schema"], 0)
}

fn fields(document: &Value, schema: &Value, depth: usize) -> Option<Vec<Field>> {
    let schema = Some(resolved(document, schema)).filter(|_| depth < MAX_DEPTH)?;
    if let Some(items) = schema.get("items") {
        return fields(document, items, depth + 1);
    }
    if let Some(parts) = schema["allOf"].as_array() {
        return parts
            .iter()
            .map(|it| fields(document, it, depth + 1))
            .collect::<Option<Vec<_>>>()
            .map(|it| it.concat());
    }
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|it| it.iter().any(|it| it == name));
    let properties = schema["properties"].as_object()?.iter();
    Some(
        properties
            .flat_map(|(name, it)| {
                Field::new(name, is_required(name)).with(fields(document, it, depth + 2))
            })
            .collect(),
    )
}
