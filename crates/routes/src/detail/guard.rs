//! Whether a layer is a guard: it leads to a security scheme, reads credentials and can refuse a
//! request, or is named in the configuration.

use pawl_syntax::{Kind, Role};

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, class_evidence, evidence};
use super::{Details, dependency, mentions, name_of};
use crate::eval::{Definition, Evaluator, Site, Value};
use crate::table::Route;

/// Parts of the names that guards go by.
const GUARD_WORDS: &str = "auth jwt bearer loginrequired requirelogin loggedin permission apikey oidc \
    isadmin adminuser adminrequired requireadmin adminonly staffmember passestest requirerole rolesrequired \
    rolerequired hasrole requireuser currentuser verifytoken tokenrequired checktoken validatetoken protect";
/// Parts of names that sound like a guard's and are not.
const OTHER_WORDS: &str = "optional initialize csrf xsrf author passportsession authenticationclasses \
    permissionclasses authenticationmiddleware verifier limit throttle";
/// What is or may be a guard, and its name.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Guard(Answer, String);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Answer {
    No,
    Maybe,
    Yes,
}

/// Whether a decorator or class of this name says that a route is open on purpose.
pub(crate) fn waives(name: &str) -> bool {
    mentions(name, "public anonymous allowany skipauth noauth skipjwt unprotected loginnotrequired")
}

pub(super) fn sounds_like_guard(name: &str) -> bool {
    let name = name.replace("uthoriz", "uth").replace("uthoris", "uth");
    mentions(&name, GUARD_WORDS) && !mentions(&name, OTHER_WORDS) && !waives(&name)
}

/// Sets the guards of `route`.
pub(super) fn judge<'a>(
    this: &mut Evaluator<'a>,
    details: &Details<'a>,
    outer: &[Guard],
    route: &mut Route,
) {
    let mut found = outer.to_vec();
    route.public = details.is_public;
    let is_exempt = details.layers.iter().any(|&it| name_of(it) == "login_not_required");
    for &layer in &details.layers {
        let name = name_of(layer);
        route.public |= waives(name);
        let is_open = name.ends_with("OrReadOnly") && !route.is_mutation()
            || is_exempt && name == "LoginRequiredMiddleware";
        if !is_open {
            found.extend(in_layer(this, layer, &route.path));
        }
    }
    let answer = found.iter().map(|it| it.0).max().unwrap_or(Answer::No);
    route.auth = (answer != Answer::Maybe).then_some(answer == Answer::Yes);
    for Guard(_, name) in found.into_iter().filter(|it| it.0 == answer) {
        if !route.guards.contains(&name) {
            route.guards.push(name);
        }
    }
}

/// What is or may be a guard in `layer`: itself, and then its dependencies.
pub(super) fn in_layer<'a>(this: &mut Evaluator<'a>, layer: Value<'a>, path: &str) -> Vec<Guard> {
    let source = dependency::target(layer).and_then(|it| this.source_of(it));
    let key = source
        .filter(|_| this.memos.overrides.is_empty())
        .map(|(file, name)| (file.to_owned(), name.to_owned()));
    if let Some(known) = key.as_ref().and_then(|it| this.memos.dependencies.get(it)) {
        return known.clone();
    }
    let mut found = Vec::new();
    collect(this, layer, path, 0, &mut found);
    this.memos.dependencies.extend(key.map(|key| (key, found.clone())));
    found
}

fn collect<'a>(
    this: &mut Evaluator<'a>,
    layer: Value<'a>,
    path: &str,
    depth: usize,
    found: &mut Vec<Guard>,
) {
    let defined = this.definition_of(layer);
    let dependency = dependency::target(defined).map(|it| dependency::in_effect(this, it));
    let (start, value) = (found.len(), dependency.unwrap_or(layer));
    let mut answer = answer(this, value, Some(path).filter(|_| dependency.is_none()));
    if let Some(function) = dependency
        .filter(|_| depth < 6 && start < 200)
        .and_then(|it| dependency::function(this, it))
    {
        dependency::of_parameters(this, function)
            .into_iter()
            .for_each(|it| collect(this, it, path, depth + 1, found));
        // What only passes on a guard's result is no guard of its own.
        if answer == Answer::Maybe && found[start..].iter().any(|it| it.0 == Answer::Yes) {
            answer = Answer::No;
        }
    }
    if answer != Answer::No {
        found.insert(start, Guard(answer, guard_name(this, value).to_owned()));
    }
}

fn guard_name<'a>(this: &mut Evaluator<'a>, layer: Value<'a>) -> &'a str {
    let name = match (name_of(layer), this.force(layer)) {
        ("method_decorator", Value::Call(call)) => name_of(call.at(0)),
        ("dispatch", Value::Function(it)) => it.owner.map_or("", Definition::name),
        ("", forced) => name_of(forced),
        (name, _) => name,
    };
    if name.is_empty() { "middleware" } else { name }
}

/// `path` is the route's, for middleware; a dependency is there only for routes that it is meant for.
fn answer<'a>(this: &mut Evaluator<'a>, layer: Value<'a>, path: Option<&str>) -> Answer {
    let is_dependency = path.is_none();
    let defined = this.definition_of(layer);
    let names = [name_of(layer), name_of(defined)];
    if names.iter().any(|name| this.memos.configured_guards.iter().any(|it| it == name)) {
        return Answer::Yes;
    }
    if !is_dependency && names.iter().any(|it| mentions(it, "optional maybe cors crossorigin csrf"))
    {
        return Answer::No;
    }
    let is_named = names.iter().any(|it| sounds_like_guard(it));
    // A factory holds the function that it makes, so it is read in its place.
    let subject = defined.origin().map_or(defined, |call| call.callee);
    let evidence = match this.force(subject) {
        Value::External(name) if name.starts_with("fastapi.security") => {
            return if is_dependency && !name.contains("Form") { Answer::Yes } else { Answer::No };
        }
        Value::External(name) => return external(this, name, defined),
        Value::Function(function) => evidence(this, function, 0),
        Value::Class(class) => class_evidence(this, class),
        Value::Object(object) if let Some(class) = object.class.get() => {
            class_evidence(this, class)
        }
        Value::Unknown if names == ["", ""] => return Answer::Maybe,
        Value::Method(_) | Value::Call(_) if is_named => return Answer::Yes,
        _ if is_named => return Answer::Maybe,
        _ => return Answer::No,
    };
    let is_guard = evidence.is_guard
        || evidence.refuses && evidence.reads_credentials
        || is_named && (evidence.refuses || evidence.may_refuse);

    match () {
        _ if is_guard && let Some((test, path)) = evidence.path_test.zip(path) => {
            for_path(this, test, path)
        }
        _ if (is_guard || is_named && evidence.reads_credentials)
            && evidence.lets_strangers_by
            && !is_dependency =>
        {
            Answer::No
        }
        _ if is_guard => Answer::Yes,
        _ if is_named && evidence.reads_credentials => Answer::Maybe,
        _ => wrapped_guard(this, defined),
    }
}

/// The answer of a guard that first looks at the request's path, in the `if` at `test`.
fn for_path<'a>(this: &mut Evaluator<'a>, test: Site<'a>, path: &str) -> Answer {
    this.memos.path_tests += 1;
    let (Some(condition), Some(body)) =
        (test.node.child(Role::Condition), test.node.child(Role::Body))
    else {
        return Answer::Maybe;
    };
    let parts = condition.walk().filter(|it| matches!(it.kind(), Kind::String | Kind::Name));
    let values: Vec<_> = parts.map(|it| this.evaluate(test.at(it))).collect();
    let values = this.flatten(&values);
    let mut listed: Vec<_> = values.into_iter().map(|it| this.text(it)).collect();
    listed.retain(|it| it.starts_with('/'));
    if listed.is_empty() || path.is_empty() {
        return Answer::Maybe;
    }
    let is_negated = condition.walk().any(|it| matches!(it.label(), "!" | "!=" | "!==" | "not in"));
    let is_listed = listed.iter().any(|&it| it == path || it != "/" && path.contains(it));
    let holds = is_listed != is_negated;
    if holds == Evidence::of(body).refuses { Answer::Yes } else { Answer::No }
}

/// A package's layer is judged by its name, and by what it is given.
fn external<'a>(this: &mut Evaluator<'a>, name: &'a str, layer: Value<'a>) -> Answer {
    let (package, last) = crate::frameworks::split(name);
    // A package's default export has no name but the package's.
    let is_guard = sounds_like_guard(if last.is_empty() { package } else { last })
        || name == "starlette.authentication.requires";
    let is_optional = layer.origin().is_some_and(|call| {
        call.keyword("optional").truth() == Some(true)
            || matches!(this.get(call.at(0), "credentialsRequired"), Value::Bool(false))
    });
    if is_guard && !is_optional { Answer::Yes } else { wrapped_guard(this, layer) }
}

/// The answer for what a layer such as `method_decorator(login_required)` is given.
fn wrapped_guard<'a>(this: &mut Evaluator<'a>, layer: Value<'a>) -> Answer {
    let Some(call) = layer.origin() else { return Answer::No };
    let arguments = this.flatten(&call.arguments).into_iter();
    let answers = arguments.filter_map(|argument| {
        let is_layer = matches!(
            this.force(argument),
            Value::Function(_) | Value::Class(_) | Value::External(_) | Value::Call(_)
        );
        is_layer.then(|| this.step(|this| answer(this, argument, Some(""))))?
    });
    answers.max().unwrap_or(Answer::No)
}
