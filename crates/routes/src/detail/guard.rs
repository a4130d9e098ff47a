//! Whether a layer is a guard: it leads to a security scheme, reads credentials and can refuse a
//! request, or is named in the configuration.

use pawl_syntax::{Kind, Node, Role};

use super::{Details, body_site, dependency, mentions, name_of, status};
use crate::eval::{Definition, Evaluator, Site, Value};
use crate::signs::Family;
use crate::table::Route;

/// Parts of the names that guards go by.
const GUARD_WORDS: &str = "auth jwt bearer loginrequired requirelogin loggedin permission apikey oidc \
    isadmin adminuser adminrequired requireadmin adminonly staffmember passestest requirerole rolesrequired \
    rolerequired hasrole requireuser currentuser verifytoken tokenrequired checktoken validatetoken protect";
/// Parts of names that sound like a guard's and are not.
const OTHER_WORDS: &str = "optional initialize csrf xsrf author passportsession authenticationclasses \
    permissionclasses authenticationmiddleware verifier limit throttle";
const CREDENTIAL_WORDS: &str = "authoriz authentic bearer jwt apikey token session cookie password \
    credential user role permission admin secret signature claims";
const REFUSAL_WORDS: &str = "unauthorized unauthenticated forbidden permissiondenied notauthenticated \
    authenticationfailed accessdenied notauthorized authenticationerror authorizationerror";

/// How many calls deep a guard's work is looked for.
const MAX_DEPTH: usize = 3;

/// What a function does, with the functions that it calls.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence<'a> {
    reads_credentials: bool,
    refuses: bool,
    /// Whether it can end a request in some way, if not plainly with 401 or 403.
    may_refuse: bool,
    /// Whether it hands its work to a guard.
    is_guard: bool,
    lets_strangers_by: bool,
    /// The `if` that tests the request's path.
    path_test: Option<Site<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    No,
    Maybe,
    Yes,
}

/// Whether a decorator or class of this name says that a route is open on purpose.
pub(crate) fn waives(name: &str) -> bool {
    mentions(name, "public anonymous allowany skipauth noauth skipjwt unprotected loginnotrequired")
}

fn sounds_like_guard(name: &str) -> bool {
    let name = name.replace("uthoriz", "uth").replace("uthoris", "uth");
    mentions(&name, GUARD_WORDS) && !mentions(&name, OTHER_WORDS) && !waives(&name)
}

/// Sets the guards of `route`.
pub(super) fn judge<'a>(this: &mut Evaluator<'a>, details: &Details<'a>, route: &mut Route) {
    let mut found = Vec::new();
    route.public = details.is_public;
    let is_exempt = details.layers.iter().any(|&it| name_of(it) == "login_not_required");
    for &layer in &details.layers {
        let name = name_of(layer);
        route.public |= waives(name);
        let is_open = name.ends_with("OrReadOnly") && !route.is_mutation()
            || is_exempt && name == "LoginRequiredMiddleware";
        if !is_open {
            collect(this, layer, &route.path, 0, &mut found);
        }
    }
    let answer = found.iter().map(|it| it.0).max().unwrap_or(Answer::No);
    route.auth = (answer != Answer::Maybe).then_some(answer == Answer::Yes);
    for (_, name) in found.into_iter().filter(|it| it.0 == answer) {
        if !route.guards.iter().any(|it| it == name) {
            route.guards.push(name.to_owned());
        }
    }
}

/// Adds what is or may be a guard in `layer`: itself, and then its dependencies.
fn collect<'a>(
    this: &mut Evaluator<'a>,
    layer: Value<'a>,
    path: &str,
    depth: usize,
    found: &mut Vec<(Answer, &'a str)>,
) {
    let defined = this.definition_of(layer);
    let dependency = dependency::target(defined);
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
        found.insert(start, (answer, guard_name(this, value)));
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
        _ if is_guard && evidence.lets_strangers_by && !is_dependency => Answer::No,
        _ if is_guard => Answer::Yes,
        _ if is_named && evidence.reads_credentials => Answer::Maybe,
        _ => wrapped_guard(this, defined),
    }
}

/// The answer of a guard that first looks at the request's path, in the `if` at `test`.
fn for_path<'a>(this: &mut Evaluator<'a>, test: Site<'a>, path: &str) -> Answer {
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

/// What a class does as middleware, a permission, a guard or an extractor.
fn class_evidence<'a>(this: &mut Evaluator<'a>, class: &'a Definition<'a>) -> Evidence<'a> {
    let mut all = Evidence::default();
    for name in [
        "__call__",
        "dispatch",
        "use",
        "has_permission",
        "canActivate",
        "from_request_parts",
        "from_request",
    ] {
        if let Value::Function(method) = this.get(Value::Class(class), name) {
            let own = evidence(this, method, 0);
            all.add(own);
            all.path_test = all.path_test.or(own.path_test);
            all.lets_strangers_by |= own.lets_strangers_by;
            // These refuse by returning false.
            all.refuses |= matches!(name, "has_permission" | "canActivate");
        }
    }
    for ancestor in this.ancestry(class) {
        let name = if let Value::External(name) = ancestor { name } else { name_of(ancestor) };
        let is_scheme = name.starts_with("fastapi.security") && !name.contains("Form");
        all.is_guard |= is_scheme
            || ancestor.is_opaque()
                && name_of(ancestor) != "BasePermission"
                && sounds_like_guard(name_of(ancestor));
    }
    all
}

impl Evidence<'_> {
    fn add(&mut self, other: Self) {
        self.reads_credentials |= other.reads_credentials;
        self.refuses |= other.refuses;
        self.may_refuse |= other.may_refuse;
        self.is_guard |= other.is_guard;
    }

    fn of(function: Node<'_>) -> Self {
        let mut evidence = Self::default();
        for node in function.walk().skip(1).filter(|it| !is_docstring(*it)) {
            let label = node.label();
            match node.kind() {
                Kind::Number => evidence.refuses |= matches!(label, "401" | "403"),
                Kind::Throw => evidence.may_refuse = true,
                Kind::Name | Kind::Member | Kind::String | Kind::Parameter if label.len() >= 3 => {
                    evidence.refuses |= !node.is(Kind::String)
                        && (mentions(label, REFUSAL_WORDS)
                            || matches!(status::named(label), Some(401 | 403)));
                    evidence.reads_credentials |= matches!(label, "auth" | "Auth" | "BasicAuth")
                        || mentions(label, CREDENTIAL_WORDS) && !mentions(label, "agent csrf");
                    evidence.may_refuse |=
                        node.role() == Role::Callee && mentions(label, "redirect abort");
                }
                _ => {}
            }
        }
        evidence.refuses |= function.find(Kind::Call).any(|call| {
            mentions(call.last_name(), "redirect")
                && call.walk().any(|it| mentions(it.label(), "login signin"))
        });
        evidence
    }
}

fn is_docstring(node: Node<'_>) -> bool {
    node.is(Kind::String) && node.parent().is_some_and(|it| it.is(Kind::Block))
}

/// The first `if` that compares the request's path with something.
fn path_test(function: Node<'_>) -> Option<Node<'_>> {
    let is_path = |it: Node<'_>| {
        matches!(
            it.label(),
            "path" | "Path" | "pathname" | "url" | "originalUrl" | "endpoint" | "FullPath"
        )
    };
    function
        .find(Kind::If)
        .find(|it| it.child(Role::Condition).is_some_and(|it| it.walk().any(is_path)))
}

/// Whether middleware begins by passing on any request that has no credentials, or that is not for
/// some route of its own.
fn lets_strangers_by(function: Node<'_>) -> bool {
    let is_absence = |it: Node<'_>| {
        let names = || it.walk().filter(|it| !it.is(Kind::Unary)).map(Node::label);
        it.label() == "!"
            && names().any(|it| mentions(it, "token header cookie route"))
            && !names().any(|it| mentions(it, "enable config setting env require invalid expired"))
    };
    let is_next = |it: Node<'_>| match it.last_name() {
        "next" | "Next" => it.arguments().all(|it| mentions(it.label(), "req")),
        name => matches!(name, "app" | "call_next" | "ServeHTTP" | "get_response"),
    };
    let mut early = function.find(Kind::If).take_while(|it| !Evidence::of(*it).refuses);
    early.any(|it| {
        it.child(Role::Condition).is_some_and(|it| it.walk().any(is_absence))
            && it.child(Role::Body).is_some_and(|it| it.find(Kind::Call).any(is_next))
    })
}

/// Whether a function, by itself, reads credentials and can refuse the request.
pub fn checks_caller(function: Node<'_>) -> bool {
    let evidence = Evidence::of(function);
    evidence.reads_credentials && evidence.refuses
        || function
            .find(Kind::Call)
            .any(|it| it.role() != Role::Decorator && sounds_like_guard(it.last_name()))
}

fn evidence<'a>(
    this: &mut Evaluator<'a>,
    function: &'a Definition<'a>,
    depth: usize,
) -> Evidence<'a> {
    let key = (function.site.key(), depth);
    if let Some(&known) = this.memos.guards.get(&key) {
        return known;
    }
    let site = body_site(this, function);
    let mut found = Evidence {
        path_test: path_test(site.node).map(|it| site.at(it)),
        lets_strangers_by: lets_strangers_by(site.node),
        ..Evidence::of(site.node)
    };
    if depth < MAX_DEPTH && !(found.refuses && found.reads_credentials) {
        helpers(site)
            .for_each(|helper| found.add(helper_evidence(this, site.at(helper), depth + 1)));
    }
    this.memos.guards.insert(key, found);
    found
}

/// The names in a function that may do a guard's work for it. Following all would open most files.
fn helpers(site: Site<'_>) -> impl Iterator<Item = Node<'_>> {
    const WORDS: &str = "verify check validate require ensure token user session abort deny reject refuse evaluate handle";
    let is_used = |it: &Node<'_>| {
        matches!(it.role(), Role::Callee | Role::Decorator)
            || it.parent().is_some_and(|it| it.is(Kind::Throw))
    };
    let names = site
        .node
        .walk()
        .filter(move |it| matches!(it.kind(), Kind::Name | Kind::Member) && is_used(it));
    let is_own = move |it: &Node<'_>| {
        site.family() == Family::Go && it.label().starts_with(char::is_lowercase)
    };
    names.filter(move |it| {
        is_own(it)
            || mentions(it.label(), WORDS)
            || sounds_like_guard(it.label())
            || mentions(it.label(), "credential")
    })
}

fn helper_evidence<'a>(this: &mut Evaluator<'a>, helper: Site<'a>, depth: usize) -> Evidence<'a> {
    let name = helper.node.label();
    if helper.node.walk().any(|it| it.is(Kind::Call)) {
        return Evidence::default();
    }
    let is_configured = this.memos.configured_guards.iter().any(|it| it == name);
    match this.resolve(helper) {
        _ if is_configured => Evidence { is_guard: true, ..Evidence::default() },
        Value::Function(function) => evidence(this, function, depth),
        // An error, whose class or arguments hold its status.
        Value::Class(class) => {
            class
                .site
                .node
                .items()
                .filter(|it| it.is(Kind::Function))
                .for_each(|it| this.read(class.site.at(it)));
            Evidence { refuses: Evidence::of(class.site.node).refuses, ..Evidence::default() }
        }
        Value::Call(call) => {
            Evidence { refuses: Evidence::of(call.site.node).refuses, ..Evidence::default() }
        }
        _ => {
            const PACKAGED: &str = "loginrequired jwtrequired jwtverify verifyjwtinrequest passestest permissionrequired";
            let is_passport = helper.node.chain() == ["passport", "authenticate"];
            Evidence { is_guard: is_passport || mentions(name, PACKAGED), ..Evidence::default() }
        }
    }
}
