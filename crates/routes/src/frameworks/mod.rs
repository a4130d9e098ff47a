//! The frameworks. Each is a short model of its router's methods.
//!
//! To add one, write its file and add a line to [`FRAMEWORKS`].

mod axum;
mod chi;
mod django;
mod express;
mod fastapi;
mod fastify;
mod flask;
mod gin;
mod hono;
mod nestjs;
mod net_http;
mod nextjs;
mod rest_framework;

use pawl_core::words::listed;
use pawl_index::File;

use crate::detail::{self, Details};
use crate::eval::{Call, Evaluator, Value};
use crate::graph::{Endpoint, Nature, RouterId};
use crate::path::Join;
use crate::signs::Family;

pub(crate) static FRAMEWORKS: &[&Framework] = &[
    &fastapi::FRAMEWORK,
    &flask::FRAMEWORK,
    &django::FRAMEWORK,
    &rest_framework::FRAMEWORK,
    &express::FRAMEWORK,
    &fastify::FRAMEWORK,
    &hono::FRAMEWORK,
    &nestjs::FRAMEWORK,
    &nextjs::FRAMEWORK,
    &net_http::FRAMEWORK,
    &chi::FRAMEWORK,
    &gin::FRAMEWORK,
    &axum::FRAMEWORK,
];

pub(crate) struct Framework {
    pub(crate) name: &'static str,
    pub(crate) family: Family,
    /// Text that some file has if the framework is in use.
    pub(crate) packages: &'static [&'static str],
    /// Text that shows set-up code by itself.
    pub(crate) marks: &'static [&'static str],
    /// Names whose calls show set-up code. Like the next two, they are separated by spaces.
    pub(crate) calls: &'static str,
    /// Names whose calls do so only as a decorator, with a path, or on something like a router.
    pub(crate) verbs: &'static str,
    /// Members of a router that are that router again.
    pub(crate) aliases: &'static str,
    /// Its routers' types or constructors, each as a package and the last part of a name.
    pub(crate) types: &'static [(&'static str, &'static str, Nature)],
    pub(crate) join: Join,
    /// Whether the first route that matches wins, and not the most exact.
    pub(crate) matches_in_order: bool,
    /// Whether a file declares routes by where it lies.
    pub(crate) owns: fn(&File<'_>) -> bool,
    /// Answers a call of an external name, if that is the framework's.
    pub(crate) call: for<'a> fn(&mut Evaluator<'a>, &'a str, &'a Call<'a>) -> Option<Value<'a>>,
    /// Answers a call of a method of one of its routers, given by id and as a value.
    pub(crate) method: for<'a> fn(
        &mut Evaluator<'a>,
        RouterId,
        Value<'a>,
        &'a str,
        &'a Call<'a>,
    ) -> Option<Value<'a>>,
    /// Takes an assignment to a member of one of its routers, if that means something.
    pub(crate) set: for<'a> fn(&mut Evaluator<'a>, RouterId, Value<'a>, &'a str, Value<'a>) -> bool,
    /// Adds what follows from the set-up files as a whole, once they have run.
    pub(crate) finish: for<'a> fn(&mut Evaluator<'a>, &[&'a File<'a>]),
    /// Fills in what an endpoint's own declaration and handler say.
    pub(crate) describe: for<'a> fn(&mut Evaluator<'a>, Endpoint<'a>, &mut Details<'a>),
}

impl Framework {
    const BASE: Self = Self {
        name: "",
        family: Family::Python,
        packages: &[],
        marks: &[],
        calls: "",
        verbs: "",
        aliases: "",
        types: &[],
        join: Join::NoTrailingSlash,
        matches_in_order: false,
        owns: |_| false,
        call: |_, _, _| None,
        method: |_, _, _, _, _| None,
        set: |_, _, _, _, _| false,
        finish: |_, _| (),
        describe: detail::read_handler,
    };

    /// What kind of router the type or constructor of this external name stands for, if any.
    pub(crate) fn nature_of(&self, name: &str) -> Option<Nature> {
        let (package, last) = split(name);
        self.types.iter().find(|it| it.0 == package && it.1 == last).map(|it| it.2)
    }

    /// Creates a router if `name` is one of the framework's types.
    fn construct<'a>(
        &'static self,
        evaluator: &mut Evaluator<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<(RouterId, Value<'a>)> {
        Some(evaluator.create(self, self.nature_of(name)?, call.site))
    }
}

/// The package of an external name, and its last part; that is empty for the package itself.
pub(crate) fn split(name: &str) -> (&str, &str) {
    (name.split('.').next().unwrap_or(name), name.rsplit_once('.').map_or("", |it| it.1))
}

/// Whether an external name is one that a framework answers to.
pub(crate) fn is_known(name: &str) -> bool {
    let (package, last) = split(name);
    let has_type = FRAMEWORKS.iter().any(|it| it.nature_of(name).is_some());
    has_type
        || matches!((package, last), ("django", "path" | "re_path" | "url" | "include"))
        || name.starts_with("axum.routing.") && is_http_method(last)
}

/// Whether a router's method of this name, in any case, declares a route for the HTTP method.
fn is_http_method(name: &str) -> bool {
    listed("get post put patch delete head options trace connect", name)
}

/// Unlike `listed`, this minds the case.
pub(crate) fn is_one_of(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

/// The last part of the external name that `value` is a call of, and that call.
pub(crate) fn external_call<'a>(
    evaluator: &mut Evaluator<'a>,
    value: Value<'a>,
) -> Option<(&'a str, &'a Call<'a>)> {
    match evaluator.force(value) {
        Value::Call(call) if let Value::External(name) = call.callee => Some((split(name).1, call)),
        _ => None,
    }
}
