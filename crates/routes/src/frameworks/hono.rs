//! Hono, with `@hono/zod-openapi`.

use super::{Framework, is_http_method};
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Item, Mounting, Nature, RouterId};
use crate::path;
use crate::signs::Family;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "hono",
    family: Family::Script,
    packages: &["hono'", "hono\"", "hono/"],
    calls: "Hono OpenAPIHono basePath openapi",
    verbs: "get post put patch delete options all on route use",
    aliases: "fetch",
    types: &[
        ("hono", "Hono", Nature::Either),
        ("hono/tiny", "Hono", Nature::Either),
        ("hono/quick", "Hono", Nature::Either),
        ("@hono/zod-openapi", "OpenAPIHono", Nature::Either),
    ],
    matches_in_order: true,
    call,
    method,
    finish,
    ..Framework::BASE
};

fn call<'a>(this: &mut Evaluator<'a>, name: &'a str, call: &'a Call<'a>) -> Option<Value<'a>> {
    match name {
        "@hono/zod-openapi.createRoute" | "hono/factory.createMiddleware" => Some(call.at(0)),
        _ => Some(FRAMEWORK.construct(this, name, call)?.1),
    }
}

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    app: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    match name {
        // The result shares its routes with the app, and either may be the one that is served.
        "basePath" => {
            let prefix = path::from_colons(this.text(call.at(0)));
            if !this.routers[id].entries.is_empty() || this.routers[id].variable.is_some() {
                return Some(this.group(id, prefix, &[], call.site).1);
            }
            this.routers[id].prefix.push_str(&prefix);
        }
        "route" => {
            let prefix = path::from_colons(this.text(call.at(0)));
            this.mount(id, prefix, call.at(1), &[], Mounting::Nested, call.site);
        }
        "use" => {
            let (path, chain) = path_and_chain(this, call);
            this.add(id, Item::Use, path.unwrap_or_default(), &chain, call.site);
        }
        "on" => {
            let (methods, chain) = (this.texts(call.at(0)), this.flatten(call.from(2)));
            super::express::paths(this, call.at(1))
                .iter()
                .for_each(|path| this.chain(id, &methods, path, &chain, call));
        }
        "openapi" => {
            let [method, path, middleware] =
                ["method", "path", "middleware"].map(|key| this.get(call.at(0), key));
            let (method, path) = (this.text(method), path::from_braces_or_colons(this.text(path)));
            let chain = this.flatten(&[middleware, call.at(1)]);
            this.chain(id, &[method], &path, &chain, call);
        }
        _ if is_http_method(name) || name == "all" => {
            // With no path, a route takes that of the one before it.
            let (path, chain) = path_and_chain(this, call);
            let path = path.or_else(|| Some(this.routers[id].entries.last()?.path.clone()));
            this.chain(id, &[name], &path.unwrap_or_default(), &chain, call);
        }
        "fire" => this.routers[id].has_escaped = true,
        _ => return None,
    }
    Some(app)
}

fn path_and_chain<'a>(
    this: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> (Option<String>, Vec<Value<'a>>) {
    let has_path = match this.force(call.at(0)) {
        Value::Str(_) => true,
        Value::Unknown | Value::External(_) => call.arguments.len() > 1,
        _ => false,
    };
    let path = has_path.then(|| path::from_colons(this.text(call.at(0))));
    (path, this.flatten(call.from(usize::from(has_path))))
}

/// A runtime serves what a file exports, so an app that mounts others, or lies in a file with an
/// entry point's name, is taken to be served.
fn finish<'a>(this: &mut Evaluator<'a>, _: &[&'a pawl_index::File<'a>]) {
    for router in this.routers.iter_mut().filter(|it| std::ptr::eq(it.framework, &FRAMEWORK)) {
        let (path, stem) = (router.site.path(), pawl_index::paths::stem(router.site.path()));
        let is_entry = matches!(stem, "index" | "main" | "app" | "server" | "worker" | "route")
            && !path.contains("routes/");
        router.has_escaped |= is_entry || router.mounted().count() > 0;
    }
}
