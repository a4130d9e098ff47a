//! What a function does with credentials, going by the names and numbers in it.

use pawl_syntax::{Kind, Node, Role};

use super::guard::sounds_like_guard;
use super::{body_site, live, mentions, name_of, status};
use crate::eval::{Definition, Evaluator, Site, Value};
use crate::signs::Family;

const CREDENTIAL_WORDS: &str = "authoriz authentic bearer jwt apikey token session cookie password \
    credential user role permission admin secret signature claims";
const REFUSAL_WORDS: &str = "unauthorized unauthenticated forbidden permissiondenied notauthenticated \
    authenticationfailed accessdenied notauthorized authenticationerror authorizationerror";

/// How many calls deep a guard's work is looked for.
const MAX_DEPTH: usize = 3;

/// What a function does, with the functions that it calls.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence<'a> {
    pub(super) reads_credentials: bool,
    pub(super) refuses: bool,
    /// Whether it can end a request in some way, if not plainly with 401 or 403.
    pub(super) may_refuse: bool,
    /// Whether it hands its work to a guard.
    pub(super) is_guard: bool,
    pub(super) lets_strangers_by: bool,
    /// The `if` that tests the request's path.
    pub(super) path_test: Option<Site<'a>>,
}

/// What a class does as middleware, a permission, a guard or an extractor.
pub(super) fn class_evidence<'a>(
    this: &mut Evaluator<'a>,
    class: &'a Definition<'a>,
) -> Evidence<'a> {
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

    pub(super) fn of(function: Node<'_>) -> Self {
        let mut evidence = Self::default();
        let nodes = live::nodes(function);
        for &node in nodes.iter().skip(1).filter(|it| !is_docstring(**it)) {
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
        evidence.refuses |= nodes.iter().filter(|it| it.is(Kind::Call)).any(|call| {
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

pub(super) fn evidence<'a>(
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
    let names = live::nodes(site.node)
        .into_iter()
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
