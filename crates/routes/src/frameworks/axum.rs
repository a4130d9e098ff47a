//! axum. A method router such as `get(a).post(b)` is a router whose routes have no path.

use pawl_syntax::{Kind, Role};

use super::{Framework, is_http_method};
use crate::detail::{Details, fields, status};
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Endpoint, Item, Mounting, Nature, RouterId};
use crate::path;
use crate::signs::Family;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "axum",
    family: Family::Rust,
    packages: &["axum"],
    marks: &["fn main()", "Router::new", "axum::serve"],
    calls: "route nest serve route_layer with_state",
    verbs: "new merge",
    types: &[("axum", "Router", Nature::Either)],
    call,
    method,
    describe,
    ..Framework::BASE
};

fn call<'a>(this: &mut Evaluator<'a>, name: &'a str, call: &'a Call<'a>) -> Option<Value<'a>> {
    if name.starts_with("axum.")
        && (name.ends_with(".Router.new") || name.ends_with(".Router.default"))
    {
        return Some(this.create(&FRAMEWORK, Nature::Either, call.site).1);
    }
    let verb =
        name.strip_prefix("axum.routing.").filter(|it| is_http_method(it) || *it == "any")?;
    let (id, router) = this.create(&FRAMEWORK, Nature::Part, call.site);
    method(this, id, router, verb, call)
}

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    router: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    match name {
        "route" | "nest" | "nest_service" => {
            let prefix = path::from_braces_or_colons(this.text(call.at(0)));
            this.mount(id, prefix, call.at(1), &[], Mounting::Nested, call.site);
        }
        "merge" => this.mount(id, String::new(), call.at(0), &[], Mounting::Nested, call.site),
        // A layer wraps the routes before it, and none that come later.
        "layer" | "route_layer" => {
            let layer = this.force(call.at(0));
            let function =
                layer.origin().filter(|it| it.site.node.last_name().starts_with("from_fn"));
            let value = function.and_then(|it| it.arguments.last().copied()).unwrap_or(call.at(0));
            for entry in
                this.routers[id].entries.iter_mut().filter(|it| !matches!(it.item, Item::Use))
            {
                entry.layers.insert(0, value);
            }
        }
        "any" => this.route(id, &["all"], "", Endpoint::new(call.at(0), call), &[]),
        _ if is_http_method(name) => {
            this.route(id, &[name], "", Endpoint::new(call.at(0), call), &[]);
        }
        _ => return None,
    }
    Some(router)
}

fn describe<'a>(this: &mut Evaluator<'a>, _: Endpoint<'a>, details: &mut Details<'a>) {
    let Some(handler) = details.handler else { return };
    let site = handler.site;
    details.status = status::of_handler(this, handler);
    let inside = |ty: pawl_syntax::Node<'a>, name| {
        let found = ty.find(Kind::Index).find(|it| it.value().is_some_and(|it| it.label() == name));
        Some(site.at(found?.child(Role::Argument)?))
    };
    for ty in site.node.all(Role::Parameter).filter_map(|it| it.child(Role::Type)) {
        if let Some(body) = inside(ty, "Json").or(inside(ty, "Form")) {
            details.request = fields::of_type(this, body);
        } else if let Some(query) = inside(ty, "Query") {
            details.query = fields::of_type(this, query);
        } else if matches!(ty.kind(), Kind::Name | Kind::Member) {
            // An extractor of the repository's own may refuse a request.
            details.layers.push(this.evaluate(site.at(ty)));
        }
    }
    details.response =
        site.node.child(Role::Type).and_then(|ty| fields::of_type(this, inside(ty, "Json")?));
}
