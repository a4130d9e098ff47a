//! What is known of a route beyond its method and path.

pub(crate) mod dependency;
pub(crate) mod evidence;
pub(crate) mod fields;
pub(crate) mod guard;
pub(crate) mod limit;
mod live;
pub(crate) mod schema;
pub(crate) mod serializer;
pub(crate) mod status;

use std::collections::BTreeMap;

use pawl_syntax::{Flags, Kind, Node, Role};
use rustc_hash::FxHashMap;

use self::guard::Guard;
use crate::eval::{Definition, Evaluator, Site, SiteKey, Value, Work};
use crate::frameworks::Framework;
use crate::graph::{Endpoint, Override};
use crate::path;
use crate::signs::Family;
use crate::table::{Field, Handler, RateLimit, Route};

/// A route's details, while its framework fills them in.
#[derive(Default)]
pub(crate) struct Details<'a> {
    pub(crate) path: String,
    pub(crate) handler: Option<&'a Definition<'a>>,
    /// All that a request passes, outermost first, down to the handler's own decorators.
    pub(crate) layers: Vec<Value<'a>>,
    pub(crate) is_public: bool,
    pub(crate) status: Option<u16>,
    pub(crate) rate_limit: Option<RateLimit>,
    pub(crate) request: Option<Vec<Field>>,
    pub(crate) query: Option<Vec<Field>>,
    pub(crate) response: Option<Vec<Field>>,
    /// The only names under which a path's parameters can reach the handler, if that is known.
    pub(crate) taken_parameters: Option<Vec<&'a str>>,
    is_wrapped: bool,
}

/// Answers that many routes share.
#[derive(Default)]
pub(crate) struct Memos<'a> {
    guards: FxHashMap<(SiteKey<'a>, usize), evidence::Evidence<'a>>,
    fields: FxHashMap<(SiteKey<'a>, usize), Option<Vec<Field>>>,
    /// The guards that each dependency is and leads to, by its file and name.
    pub(crate) dependencies: BTreeMap<(String, String), Vec<Guard>>,
    /// What stands in for a dependency, in the app of the route that is being described.
    pub(crate) overrides: Vec<Override<'a>>,
    /// How often a guard has turned out to depend on the path.
    path_tests: usize,
    /// The functions that the configuration names as guards.
    pub(crate) configured_guards: &'a [String],
}

impl<'a> Details<'a> {
    /// The parameters of a Python handler that is called with those of the path as keywords.
    pub(crate) fn keywords_taken(&self) -> Option<Vec<&'a str>> {
        let parameters = self.handler?.site.node.all(Role::Parameter);
        // A decorator may take a parameter for itself.
        let is_closed = !self.is_wrapped && !parameters.clone().any(|it| it.has(Flags::VARIADIC));
        let is_positional =
            path::parameters(&self.path).any(|it| matches!(it, "group" | "rest" | "language"));
        (is_closed && !is_positional).then(|| parameters.map(Node::label).collect())
    }
}

/// Fills in `route`, whose requests pass `layers` before the endpoint.
pub(crate) fn describe<'a>(
    this: &mut Evaluator<'a>,
    framework: &Framework,
    endpoint: Endpoint<'a>,
    layers: Vec<Value<'a>>,
    guards: &[Guard],
    route: &mut Route,
) {
    let mut details = Details { path: route.path.clone(), layers, ..Details::default() };
    let wrapped = this.unwrap(endpoint.handler);
    let mut wrappers = wrapped.wrappers;
    if let Value::Function(handler) = wrapped.inner {
        details.handler = Some(handler);
        wrappers.extend(handler.decorators.borrow().iter().rev());
    }
    route.handler = handler(wrapped.inner);
    details.is_wrapped = wrappers.iter().any(|&it| {
        let callee = it.origin().map_or(it, |call| call.callee);
        !matches!(callee, Value::External(_) | Value::Method(_))
    });
    details.layers.extend(wrappers);
    (framework.describe)(this, endpoint, &mut details);

    guard::judge(this, &details, guards, route);
    route.rate_limit = details
        .rate_limit
        .or_else(|| details.layers.iter().rev().find_map(|&it| limit::of(this, it)));
    if let Some(taken) = details.taken_parameters {
        route.untaken_parameters = path::parameters(&route.path)
            .filter(|it| !taken.contains(it))
            .map(str::to_owned)
            .collect();
    }
    (route.status, route.request, route.query, route.response) =
        (details.status, details.request, details.query, details.response);
}

pub(crate) fn handler(value: Value<'_>) -> Option<Handler> {
    let Value::Function(&Definition { site, .. }) = value else { return None };
    Some(Handler {
        name: function_name(site.node).to_owned(),
        file: site.path().to_owned(),
        line: site.line(),
    })
}

/// The guards among the layers before a router, if nothing else of them bears on its routes.
pub(crate) fn inherited<'a>(this: &mut Evaluator<'a>, layers: &[Value<'a>]) -> Option<Vec<Guard>> {
    let (mut guards, path_tests) = (Vec::new(), this.memos.path_tests);
    for &layer in layers {
        if limit::of(this, layer).is_some()
            || mentions(name_of(layer), "valid")
            || guard::waives(name_of(layer))
        {
            return None;
        }
        guards.extend(guard::in_layer(this, layer, ""));
    }
    (this.memos.path_tests == path_tests).then_some(guards)
}

/// Reads the details from what the handler and its middleware do, where nothing declares them.
pub(crate) fn read_handler<'a>(
    this: &mut Evaluator<'a>,
    _: Endpoint<'a>,
    details: &mut Details<'a>,
) {
    for layer in details.layers.clone() {
        schema::read_validator(this, layer, details);
    }
    let Some(handler) = details.handler else { return };
    details.status = status::of_handler(this, handler);
    let site = body_site(this, handler);
    match site.family() {
        Family::Go => fields::read_go_handler(this, site, details),
        Family::Script if details.request.is_none() => {
            details.request = schema::parsed_body(this, site);
        }
        _ => {}
    }
}

/// A function as a place from which its names can be looked up. Its body counts as read.
pub(crate) fn body_site<'a>(this: &mut Evaluator<'a>, function: &'a Definition<'a>) -> Site<'a> {
    this.read(function.site);
    Site { scope: this.method_scope(function), ..function.site }
}

/// A function's own name, or else that of the variable or key that holds it.
fn function_name(function: Node<'_>) -> &str {
    let holder = function.parent().filter(|_| function.label().is_empty());
    match holder {
        Some(it) if it.is(Kind::Assign) => it.child(Role::Target).map_or("", Node::label),
        Some(it) if it.is(Kind::Pair) => it.label(),
        Some(it) if it.last_name() == "decorate" => {
            it.arguments().find_map(Node::as_str).unwrap_or_default()
        }
        _ => function.label(),
    }
}

/// What the code calls `value`; for the result of a call, what it calls that.
pub(crate) fn name_of<'a>(value: Value<'a>) -> &'a str {
    match value {
        Value::Function(it) | Value::Class(it) => function_name(it.site.node),
        Value::Object(it) => it.class.get().map_or("", Definition::name),
        Value::External(name) => name.rsplit(['.', '/']).next().unwrap_or(name),
        Value::Method(&(_, name)) => name,
        Value::Call(call) => name_of(call.callee),
        Value::Later(later) => match later.work {
            Work::Call(call) => Some(call.site.node.last_name())
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| name_of(call.callee)),
            Work::Import(_, module, None | Some("default")) => pawl_index::paths::stem(module),
            Work::Import(_, _, Some(name)) | Work::Member(_, name, _) | Work::Name(_, name) => name,
            _ => "",
        },
        _ => "",
    }
}

/// Whether `name`, in any case and with any separators, holds one of `words`.
pub(crate) fn mentions(name: &str, words: &str) -> bool {
    let plain: String = name
        .chars()
        .take(200)
        .filter(char::is_ascii_alphanumeric)
        .map(|it| it.to_ascii_lowercase())
        .collect();
    words.split_whitespace().any(|word| plain.contains(word))
}
