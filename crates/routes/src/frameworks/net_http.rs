//! Go's `net/http`.

use super::Framework;
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Endpoint, Mounting, Nature, RouterId};
use crate::path::{self, Join};
use crate::signs::Family;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "net/http",
    family: Family::Go,
    packages: &["\"net/http\""],
    marks: &["func main()"],
    calls: "NewServeMux HandleFunc ListenAndServe ListenAndServeTLS",
    verbs: "Handle",
    aliases: "ServeHTTP",
    types: &[("http", "NewServeMux", Nature::Either), ("http", "ServeMux", Nature::Either)],
    join: Join::OneSlash,
    call,
    method,
    ..Framework::BASE
};

fn call<'a>(this: &mut Evaluator<'a>, name: &'a str, call: &'a Call<'a>) -> Option<Value<'a>> {
    match name {
        "http.Handle" | "http.HandleFunc" => {
            let is_default = |it: &crate::graph::Router<'_>| {
                it.variable == Some("DefaultServeMux") && it.run == this.context.run
            };
            let id = this
                .routers
                .iter()
                .position(is_default)
                .unwrap_or_else(|| this.create(&FRAMEWORK, Nature::App, call.site).0);
            this.routers[id].variable = Some("DefaultServeMux");
            method(this, id, Value::Null, "Handle", call)
        }
        "http.HandlerFunc" => Some(call.at(0)),
        // What is wrapped around a router on its way to the server comes before all of its routes.
        "http.ListenAndServe" | "http.ListenAndServeTLS" | "http.Serve" | "http.Server" => {
            let wrapped =
                this.unwrap(call.arguments.last().copied().unwrap_or(call.keyword("Handler")));
            this.wrap(wrapped.inner.router()?, &wrapped.wrappers);
            this.routers[wrapped.inner.router()?].has_escaped = true;
            None
        }
        _ => Some(FRAMEWORK.construct(this, name, call)?.1),
    }
}

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    _: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    if !matches!(name, "Handle" | "HandleFunc") {
        return None;
    }
    let pattern = this.text(call.at(0));
    let (method, path) = pattern.split_once(' ').unwrap_or(("all", pattern));
    // A pattern may start with a host.
    let path = path.find(['/', '{']).map_or(path, |start| &path[start..]);
    handle(this, id, method, &path::from_braces(path), call.at(1), call);
    Some(Value::Null)
}

/// Adds any `http.Handler`. One that is a router sees the whole path, less what is stripped.
pub(super) fn handle<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    method: &str,
    path: &str,
    handler: Value<'a>,
    call: &'a Call<'a>,
) {
    let wrapped = this.unwrap(handler);
    let is_call_of =
        |value: &Value<'a>, name| value.origin().filter(|it| it.site.node.last_name() == name);
    if wrapped.inner.router().is_some() {
        let stripped = wrapped.wrappers.iter().find_map(|it| is_call_of(it, "StripPrefix"));
        let prefix = stripped.map_or("", |it| this.text(it.at(0)));
        this.mount(id, prefix.to_owned(), handler, &[], Mounting::Nested, call.site);
    } else if !call
        .site
        .node
        .find(pawl_syntax::Kind::Call)
        .any(|it| it.last_name().starts_with("FileServer"))
    {
        this.route(id, &[method], path, Endpoint::new(handler, call), &[]);
    }
}
