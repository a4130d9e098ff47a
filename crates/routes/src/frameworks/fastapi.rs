//! FastAPI and Starlette.

use pawl_syntax::{Flags, Kind, Role};

use super::{Framework, external_call, is_http_method, is_one_of, split};
use crate::detail::{Details, dependency, fields, status};
use crate::eval::{Call, Evaluator, Site, Value};
use crate::graph::{Endpoint, Mounting, Nature, RouterId};
use crate::path::{self, Join};
use crate::table::Field;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "fastapi",
    packages: &["fastapi", "starlette"],
    marks: &["FastAPI):", "APIRouter):"],
    calls: "FastAPI APIRouter Starlette include_router add_api_route api_route add_route",
    verbs: "get post put patch delete head options route mount Route Mount add_middleware",
    aliases: "router routes",
    types: &[
        ("fastapi", "FastAPI", Nature::App),
        ("fastapi", "APIRouter", Nature::Router),
        ("starlette", "Starlette", Nature::App),
        ("starlette", "Router", Nature::Router),
        ("fastapi_utils", "InferringRouter", Nature::Router),
        ("cadwyn", "Cadwyn", Nature::App),
        ("cadwyn", "VersionedAPIRouter", Nature::Router),
    ],
    join: Join::OneSlash,
    matches_in_order: true,
    call,
    method,
    set,
    describe,
    ..Framework::BASE
};

fn call<'a>(this: &mut Evaluator<'a>, name: &'a str, call: &'a Call<'a>) -> Option<Value<'a>> {
    if let ("starlette" | "fastapi", kind @ ("Route" | "APIRoute" | "Mount")) = split(name) {
        let (id, part) = this.create(&FRAMEWORK, Nature::Part, call.site);
        method(this, id, part, if kind == "Mount" { "mount" } else { "add_route" }, call);
        return Some(part);
    }
    let (id, router) = FRAMEWORK.construct(this, name, call)?;
    this.routers[id].prefix = path::from_braces(this.text(call.keyword("prefix")));
    let layers = this.flatten(&[call.keyword("dependencies"), call.keyword("middleware")]);
    this.wrap(id, &layers);
    let routes = if name.ends_with("APIRouter") { Value::Null } else { call.at(0) };
    add_all(this, id, "", routes.or(call.keyword("routes")), call.site);
    set(this, id, router, "lifespan_context", call.keyword("lifespan"));
    Some(router)
}

/// Routers are often included at start-up, by a function that is given the app.
fn set<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    router: Value<'a>,
    name: &'a str,
    value: Value<'a>,
) -> bool {
    if name == "lifespan_context" && !value.is_null() {
        this.call_now(value, vec![router], this.routers[id].site);
    } else if name == "prefix" {
        this.routers[id].prefix = path::from_braces(this.text(value));
    }
    false
}

fn add_all<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    prefix: &str,
    routes: Value<'a>,
    site: Site<'a>,
) {
    for route in this.flatten(&[routes]) {
        this.mount(id, prefix.to_owned(), route, &[], Mounting::Nested, site);
    }
}

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    _: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    match name {
        "add_api_route" | "add_route" => {
            let handler = call.argument(1, "endpoint").or(call.keyword("route"));
            add(this, id, call.argument(2, "methods"), handler, call);
        }
        "api_route" | "route" => add(this, id, call.argument(1, "methods"), call.decorated?, call),
        _ if is_http_method(name) => add(this, id, Value::Str(name), call.decorated?, call),
        "include_router" => {
            let prefix = path::from_braces(this.text(call.keyword("prefix")));
            let layers = this.flatten(&[call.keyword("dependencies")]);
            this.mount(
                id,
                prefix,
                call.argument(0, "router"),
                &layers,
                Mounting::Nested,
                call.site,
            );
        }
        "generate_and_include_versioned_routers" | "append" | "extend" => {
            call.arguments.iter().for_each(|&routes| add_all(this, id, "", routes, call.site));
        }
        "mount" => {
            let prefix = path::from_braces(this.text(call.argument(0, "path")));
            add_all(this, id, &prefix, call.keyword("routes"), call.site);
            this.mount(id, prefix, call.argument(1, "app"), &[], Mounting::Apart, call.site);
        }
        // Middleware that a setting may turn on is no promise to anybody.
        "add_middleware" | "middleware" if this.context.is_conditional => {}
        "add_middleware" => this.wrap(id, &[call.at(0)]),
        "middleware" => this.wrap(id, &[call.decorated?]),
        _ => return None,
    }
    Some(Value::Null)
}

fn add<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    methods: Value<'a>,
    handler: Value<'a>,
    call: &'a Call<'a>,
) {
    let path = path::from_braces(this.text(call.argument(0, "path")));
    let layers = this.flatten(&[call.keyword("dependencies")]);
    if let Value::Class(_) = this.force(handler) {
        return super::flask::add_class(this, id, &path, handler, &[], &layers, call);
    }
    let methods = this.texts(methods.or(Value::Str("GET")));
    let methods = if methods.is_empty() { vec!["GET"] } else { methods };
    this.route(id, &methods, &path, Endpoint::new(handler, call), &layers);
}

fn describe<'a>(this: &mut Evaluator<'a>, endpoint: Endpoint<'a>, details: &mut Details<'a>) {
    let call = endpoint.call;
    let is_plain = matches!(call.site.node.last_name(), "Route" | "route" | "add_route");
    let Some(handler) = details.handler else { return };
    if is_plain {
        details.status = status::of_handler(this, handler);
        return;
    }
    details.status = match this.force(call.keyword("status_code")) {
        Value::Null => Some(default_status(this, call)),
        status => this.number(status).and_then(|it| it.try_into().ok()),
    };
    let model = call.site.node.get("response_model").map(|node| call.site.at(node));
    let returns = handler.site.node.child(Role::Type).map(|node| handler.site.at(node));
    let response = match (model, call.keyword("response_model")) {
        (None, Value::Null) => returns.and_then(|ty| fields::of_type(this, ty)),
        (Some(ty), _) => fields::of_type(this, ty),
        (None, model) => fields::of_value(this, model),
    };
    let is_one_object = model.or(returns).is_some_and(|it| !it.node.is(Kind::Index));
    details.response = response.and_then(|fields| filtered(this, call, fields, is_one_object));
    let parameters: Vec<_> =
        this.parameters(handler).into_iter().map(|it| handler.site.at(it)).collect();
    describe_request(this, &parameters, details);
}

/// The fields that a route's filters leave. `None` unless these only list fields of one object.
fn filtered<'a>(
    this: &mut Evaluator<'a>,
    call: &Call<'a>,
    mut fields: Vec<Field>,
    is_one_object: bool,
) -> Option<Vec<Field>> {
    for (keyword, keeps) in [("response_model_include", true), ("response_model_exclude", false)] {
        let filter = this.force(call.keyword(keyword));
        if filter.is_null() {
            continue;
        }
        let names = this.texts(filter);
        if !is_one_object || !names.iter().all(|&name| fields.iter().any(|it| it.name == name)) {
            return None;
        }
        fields.retain(|it| names.contains(&it.name.split('.').next().unwrap_or_default()) == keeps);
    }
    Some(fields)
}

fn default_status<'a>(this: &mut Evaluator<'a>, call: &Call<'a>) -> u16 {
    let class = this.force(call.keyword("response_class"));
    if matches!(class, Value::External(name) if name.ends_with("RedirectResponse")) {
        307
    } else {
        200
    }
}

fn describe_request<'a>(
    this: &mut Evaluator<'a>,
    parameters: &[Site<'a>],
    details: &mut Details<'a>,
) {
    let (mut query, mut bodies, mut is_known) = (Vec::new(), Vec::new(), true);
    let mut taken: Vec<_> = parameters.iter().map(|it| it.node.label()).collect();
    let mut takes_any = false;
    for &parameter in parameters {
        let (name, ty) =
            (parameter.node.label(), parameter.node.child(Role::Type).map(|it| parameter.at(it)));
        let marker = dependency::marker(this, parameter);
        let (kind, call) = marker.and_then(|it| external_call(this, it)).unzip();
        let alias = call.map_or("", |it| this.text(it.keyword("alias")));
        let field =
            Field::new(if alias.is_empty() { name } else { alias }, is_required(parameter, call));
        taken.push(alias);
        match kind {
            Some("Depends" | "Security") => {
                details.layers.extend(marker.map(|it| dependency::completed(this, it, ty)));
            }
            Some("Header" | "Cookie" | "Path") => {}
            _ if path::parameters(&details.path).any(|it| it == name) => {}
            _ if parameter.node.has(Flags::VARIADIC) => takes_any = true,
            _ if let Some(model) = ty.and_then(|ty| fields::of_type(this, ty)) => match kind {
                Some("Query") => query.extend(model),
                _ => bodies.push((
                    field,
                    Some(model).filter(|_| call.is_none_or(|it| it.keyword("embed").is_null())),
                )),
            },
            Some("Body" | "Form" | "File") => bodies.push((field, None)),
            Some("Query") => query.push(field),
            _ => match ty.map_or("str", |it| fields::plain_name(it.node)) {
                "Request" | "WebSocket" => takes_any = true,
                "Response" | "BackgroundTasks" | "SecurityScopes" => {}
                "UploadFile" => bodies.push((field, None)),
                name if is_one_of(
                    "str int float bool UUID date datetime Literal EmailStr",
                    name,
                ) =>
                {
                    query.push(field);
                }
                _ => is_known = false,
            },
        }
    }
    let is_any_left = path::parameters(&details.path).any(|it| !taken.contains(&it));
    for layer in details.layers.clone().into_iter().filter(|_| is_any_left) {
        takes_any |= dependency::add_parameter_names(this, layer, &mut taken).is_none();
    }
    if !takes_any {
        details.taken_parameters = Some(taken);
    }
    details.query = Some(query);
    details.request = match &bodies[..] {
        [(_, Some(model))] => Some(model.clone()),
        _ => is_known.then(|| bodies.into_iter().map(|it| it.0).collect()),
    };
}

fn is_required(parameter: Site<'_>, marker: Option<&Call<'_>>) -> bool {
    match (parameter.node.value(), marker) {
        (Some(default), Some(marker)) if marker.site.node == default => {
            fields::has_no_default(default)
        }
        (default, _) => default.is_none(),
    }
}
