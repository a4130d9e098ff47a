//! Express.

use pawl_syntax::{Kind, Node, Role};

use super::{Framework, is_http_method, is_one_of};
use crate::detail::{self, Details};
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Endpoint, Item, Mounting, Nature, RouterId};
use crate::path;
use crate::signs::Family;

pub(super) static FRAMEWORK: Framework = Framework {
    name: "express",
    family: Family::Script,
    packages: &["express'", "express\"", "express-promise-router"],
    calls: "express Router",
    verbs: "get post put patch delete del head options all route use listen",
    types: &[
        ("express", "", Nature::App),
        ("express", "Express", Nature::App),
        ("express", "Application", Nature::App),
        ("express", "Router", Nature::Router),
        ("express-promise-router", "", Nature::Router),
    ],
    matches_in_order: true,
    call: |this, name, call| Some(FRAMEWORK.construct(this, name, call)?.1),
    method,
    describe,
    ..Framework::BASE
};

const RARE_METHODS: &str = "all copy move lock unlock mkcol propfind proppatch purge report search";

fn method<'a>(
    this: &mut Evaluator<'a>,
    id: RouterId,
    router: Value<'a>,
    name: &'a str,
    call: &'a Call<'a>,
) -> Option<Value<'a>> {
    let name = if name == "del" { "delete" } else { name };
    match name {
        "route" => {
            let (group, value) = this.create(&FRAMEWORK, Nature::Part, call.site);
            for path in paths(this, call.at(0)) {
                this.add(id, Item::Mount(group, Mounting::Nested), path, &[], call.site);
            }
            return Some(value);
        }
        "use" => add_middleware(this, id, call),
        _ if !is_http_method(name) && !is_one_of(RARE_METHODS, name) => return None,
        // On what `route` gave, `all` is how middleware is added.
        "all" if this.routers[id].nature == Nature::Part && is_middleware(this, call) => {
            add_middleware(this, id, call);
        }
        _ if this.routers[id].nature == Nature::Part => {
            let chain = this.flatten(&call.arguments);
            this.chain(id, &[name], "", &chain, call);
        }
        // With one argument, `get` reads a setting.
        _ if call.arguments.len() < 2 => return Some(Value::Unknown),
        _ => {
            let chain = this.flatten(call.from(1));
            for path in paths(this, call.at(0)) {
                this.chain(id, &[name], &path, &chain, call);
                if name == "all" && is_middleware(this, call) {
                    this.add(id, Item::Use, path, &chain, call.site);
                }
            }
        }
    }
    Some(router)
}

fn describe<'a>(this: &mut Evaluator<'a>, endpoint: Endpoint<'a>, details: &mut Details<'a>) {
    detail::read_handler(this, endpoint, details);
    // A handler may ignore a parameter, unless it looks for one that is not there.
    let is_missing = |name: &&str| path::parameters(&details.path).all(|it| it != *name);
    let read = details.handler.and_then(|it| parameters_read(it.site.node));
    details.taken_parameters = read.filter(|names| names.iter().any(is_missing));
}

/// The names that a handler reads from `req.params`. `None` if it may read any.
fn parameters_read(handler: Node<'_>) -> Option<Vec<&str>> {
    let request = handler.child(Role::Parameter)?.label();
    let mut names = Vec::new();
    for all in handler
        .find(Kind::Member)
        .filter(|it| it.label() == "params" && it.chain() == [request, "params"])
    {
        let user = all.parent()?;
        match user.kind() {
            Kind::Member => names.push(user.label()),
            Kind::Index => names.push(user.child(Role::Argument)?.as_str()?),
            Kind::Assign => {
                let pattern = user.child(Role::Target).filter(|it| it.is(Kind::Map))?;
                for item in pattern.items() {
                    names.push(item.is(Kind::Pair).then(|| item.label())?);
                }
            }
            _ => return None,
        }
    }
    Some(names)
}

/// Whether the last argument may pass a request on.
fn is_middleware<'a>(this: &mut Evaluator<'a>, call: &Call<'a>) -> bool {
    let last = call.arguments.last().map(|&it| this.unwrap(it).inner);
    !matches!(last, Some(Value::Function(it)) if this.parameters(it).len() < 3)
}

/// A path, a regular expression, or a list of them.
pub(super) fn paths<'a>(this: &mut Evaluator<'a>, value: Value<'a>) -> Vec<String> {
    let paths = this.flatten(&[value]).into_iter().map(|path| match this.force(path) {
        Value::Regex(pattern) => path::from_regex(pattern),
        Value::Call(call) if matches!(call.callee, Value::External("RegExp")) => {
            path::from_regex(this.text(call.at(0)))
        }
        path => path::from_colons(this.text(path)),
    });
    paths.collect()
}

fn add_middleware<'a>(this: &mut Evaluator<'a>, id: RouterId, call: &'a Call<'a>) {
    let first = this.flatten(&[call.at(0)]).first().map(|&it| this.force(it));
    let rest = this.flatten(call.from(1));
    let has_path = match first {
        Some(Value::Str(_) | Value::Regex(_)) => true,
        // Before a router, what is unknown is more likely a prefix than middleware.
        Some(Value::Unknown | Value::External(_) | Value::Method(_)) => {
            let is_named = call.site.node.arguments().next().is_some_and(|it| {
                let name = it.last_name().to_lowercase();
                ["prefix", "path", "url", "root", "base"].iter().any(|word| name.contains(word))
            });
            !rest.is_empty() && (is_named || matches!(first, Some(Value::Unknown)))
        }
        _ => false,
    };
    let (paths, chain) = if has_path {
        (paths(this, call.at(0)), rest)
    } else {
        (vec![String::new()], this.flatten(&call.arguments))
    };
    for path in paths {
        for (position, &value) in chain.iter().enumerate() {
            let inner = this.unwrap(value).inner;
            let may_be_router = matches!(inner, Value::Unknown) && position + 1 == chain.len();
            if inner.router().is_some() || may_be_router && (has_path || names_router(call)) {
                this.mount(id, path.clone(), value, &[], Mounting::Nested, call.site);
            } else {
                this.add(id, Item::Use, path.clone(), &[value], call.site);
            }
        }
    }
}

fn names_router(call: &Call<'_>) -> bool {
    call.site
        .node
        .arguments()
        .flat_map(Node::chain)
        .any(|name| name.to_lowercase().contains("route"))
}
