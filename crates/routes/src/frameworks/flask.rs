//! Flask and Quart, with the resources of Flask-RESTful, Flask-RESTX and flask-smorest.

use super::{Framework, is_http_method, split};
use crate::detail::{self, Details};
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Endpoint, Mounting, Nature, RouterId};
use crate::path::{self, Join};

pub(super) static FRAMEWORK: Framework = Framework {
    name: "flask",
    packages: &["flask", "quart"],
    marks: &["Flask):", "Blueprint):", "def create_app("],
    calls: "Flask Quart APIFlask Blueprint register_blueprint add_url_rule add_resource add_namespace",
    verbs: "route get post put patch delete resource before_request",
    types: &[
        ("flask", "Flask", Nature::App),
        ("flask", "Blueprint", Nature::Router),
        ("quart", "Quart", Nature::App),
        ("quart", "Blueprint", Nature::Router),
        ("apiflask", "APIFlask", Nature::App),
        ("apiflask", "APIBlueprint", Nature::Router),
        ("flask_smorest", "Blueprint", Nature::Router),
        ("flask_smorest", "Api", Nature::Router),
        ("flask_restful", "Api", Nature::Router),
        ("flask_restx", "Api", Nature::Router),
        ("flask_restx", "Namespace", Nature::Router),
    ],
    join: Join::OneSlash,
    call,
    method,
    set,
    describe,
    ..Framework::BASE
};

fn call<'a>(this: &mut Evaluator<'a>, name: &'a str, call: &'a Call<'a>) -> Option<Value<'a>> {
    let (id, router) = FRAMEWORK.construct(this, name, call)?;
    let prefix = match (split(name).1, call.argument(2, "path")) {
        ("Namespace", Value::Null) => format!("/{}", this.text(call.argument(0, "name"))),
        ("Namespace", path) => this.text(path).to_owned(),
        _ => this.text(call.keyword("url_prefix").or(call.keyword("prefix"))).to_owned(),
    };
    this.routers[id].prefix = path::from_angles(&prefix);
    let decorators = this.flatten(&[call.keyword("decorators")]);
    this.wrap(id, &decorators);
    if name.ends_with("Api") {
        method(this, id, router, "init_app", call);
    }
    Some(router)
}

fn set<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    _: Value<'a>,
    name: &'a str,
    value: Value<'a>,
) -> bool {
    if name == "url_prefix" {
        this.routers[id].prefix = path::from_angles(this.text(value));
    }
    false
}

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    router: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    let rule = call.argument(0, "rule");
    match name {
        "route" | "resource" => {
            let rules = if call.arguments.is_empty() { &[rule][..] } else { &call.arguments };
            let handler = call.decorated?;
            rules
                .iter()
                .for_each(|&rule| add(this, id, rule, call.keyword("methods"), handler, call));
        }
        "add_url_rule" => add(
            this,
            id,
            rule,
            call.keyword("methods"),
            call.argument(2, "view_func").or(Value::Unknown),
            call,
        ),
        "add_resource" => {
            call.from(1)
                .iter()
                .for_each(|&rule| add(this, id, rule, Value::Null, call.at(0), call));
        }
        _ if is_http_method(name) => add(this, id, rule, Value::Str(name), call.decorated?, call),
        "register_blueprint" | "add_namespace" => {
            let prefix = this.force(call.keyword("url_prefix").or(call.argument(1, "path")));
            let how = if prefix.is_null() { Mounting::Nested } else { Mounting::Replacing };
            let prefix = path::from_angles(this.text(prefix));
            this.mount(id, prefix, call.argument(0, "blueprint"), &[], how, call.site);
        }
        "init_app" => {
            let app = this.force(call.argument(0, "app")).router()?;
            this.mount(app, String::new(), router, &[], Mounting::Nested, call.site);
        }
        "before_request" => this.wrap(id, &[call.at(0)]),
        _ => return None,
    }
    Some(Value::Null)
}

fn add<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    rule: Value<'a>,
    methods: Value<'a>,
    view: Value<'a>,
    call: &'a Call<'a>,
) {
    let (path, methods) = (path::from_angles(this.text(rule)), this.texts(methods));
    let wrapped = this.unwrap(view);
    match view_class(this, wrapped.inner) {
        Some(class) => add_class(this, id, &path, class, &methods, &wrapped.wrappers, call),
        None => this.route(
            id,
            if methods.is_empty() { &["GET"] } else { &methods },
            &path,
            Endpoint::new(view, call),
            &[],
        ),
    }
}

/// The class behind a view that is `View.as_view()`, or a class itself.
pub(super) fn view_class<'a>(this: &mut Evaluator<'a>, view: Value<'a>) -> Option<Value<'a>> {
    match this.force(view) {
        class @ Value::Class(_) => Some(class),
        Value::Call(call)
            if let Value::Method(&(class @ Value::Class(_), "as_view")) = call.callee =>
        {
            Some(class)
        }
        _ => None,
    }
}

/// Adds a route for each of `methods`; if there are none, for each that the class defines.
pub(super) fn add_class<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    path: &str,
    class: Value<'a>,
    methods: &[&'a str],
    wrappers: &[Value<'a>],
    call: &'a Call<'a>,
) {
    let mut methods = methods.to_vec();
    if methods.is_empty() {
        let declared = this.get(class, "methods");
        methods = this.texts(declared);
    }
    if methods.is_empty() {
        let all = ["get", "post", "put", "patch", "delete", "head", "options"].into_iter();
        methods = all.filter(|name| !this.get(class, name).is_null()).collect();
    }
    let decorators = [this.get(class, "decorators"), this.get(class, "method_decorators")];
    let layers = [wrappers, &this.flatten(&decorators)].concat();
    for method in if methods.is_empty() { vec!["get"] } else { methods } {
        let handler = this
            .get(class, this.keep(&method.to_lowercase()))
            .or(this.get(class, "dispatch_request"));
        this.route(
            id,
            &[method],
            path,
            Endpoint { class, ..Endpoint::new(handler, call) },
            &layers,
        );
    }
}

fn describe<'a>(this: &mut Evaluator<'a>, endpoint: Endpoint<'a>, details: &mut Details<'a>) {
    detail::read_handler(this, endpoint, details);
    details.taken_parameters = details.keywords_taken();
}
