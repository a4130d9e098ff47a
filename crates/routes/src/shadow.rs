//! Routes that an earlier one keeps from ever being reached.

use pawl_syntax::Kind;
use serde::{Deserialize, Serialize};

use crate::eval::{Evaluator, Value};
use crate::path;
use crate::table::Route;
use crate::walk::Found;

/// What a route takes from those after it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// Its path, with the marks of its parameters.
    pattern: String,
    takes: Takes,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Takes {
    Nothing,
    /// Only a route that is no more exact.
    Twins,
    All,
}

impl Turn {
    pub(crate) fn of<'a>(evaluator: &mut Evaluator<'a>, found: &Found<'a>) -> Self {
        let framework = evaluator.routers[found.router].framework;
        let takes = match framework.name {
            _ if found.way.is_conditional || found.way.app.is_none() => Takes::Nothing,
            "flask" => Takes::Twins,
            "express" if may_pass_on(evaluator, found, 2) => Takes::Nothing,
            "hono" if may_pass_on(evaluator, found, 1) => Takes::Nothing,
            _ if framework.matches_in_order => Takes::All,
            _ => Takes::Nothing,
        };
        Self { pattern: path::without_secrets(&found.way.prefix), takes }
    }
}

/// The first of the routes at `earlier` that takes every request for the one at `position`.
pub(crate) fn first(
    routes: &[Route],
    turns: &[Turn],
    mut earlier: std::ops::Range<usize>,
    position: usize,
) -> Option<usize> {
    let (route, pattern) = (&routes[position], &turns[position].pattern);
    earlier.find(|&it| {
        let Turn { pattern: other, takes } = &turns[it];
        *takes != Takes::Nothing
            && may_overlap(other, pattern)
            && routes[it].takes(&route.method)
            && routes[it].app == route.app
            && path::covers(other, pattern)
            && (*takes == Takes::All || path::covers(pattern, other))
    })
}

/// A quick test, since every route is held against every earlier one.
fn may_overlap(pattern: &str, path: &str) -> bool {
    pattern.bytes().zip(path.bytes()).take_while(|it| it.0 != b'{').all(|(a, b)| a == b)
}

/// Whether a handler may hand a request to the next route, by its parameter at `position`.
fn may_pass_on<'a>(evaluator: &mut Evaluator<'a>, found: &Found<'a>, position: usize) -> bool {
    let Value::Function(handler) = evaluator.unwrap(found.endpoint.handler).inner else {
        return true;
    };
    let Some(next) = evaluator.parameters(handler).get(position).map(|it| it.label()) else {
        return false;
    };
    evaluator.read(handler.site);
    // `next(error)` ends the search for a route.
    let mut calls = handler.site.node.find(Kind::Call).filter(|it| it.last_name() == next);
    calls.any(|it| it.arguments().all(|it| it.as_str().is_some()))
}
