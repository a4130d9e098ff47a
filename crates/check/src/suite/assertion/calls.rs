//! What a call into an assertion library, or into a helper, claims.

use pawl_syntax::{Flags, Kind, Language, Node, Role};

use super::{Claim, Relation, UNSEEN, conditions, is_failure};
use crate::code::{self, number, receiver};
use crate::suite::Scope;

/// The claims of `node`, if it is a whole assertion. With a `scope`, a helper's call is one too.
pub(super) fn claims<'t>(node: Node<'t>, scope: Option<&Scope<'t>>) -> Vec<Claim<'t>> {
    let is_link = node.role() == Role::Callee
        || node.role() == Role::Value && node.parent().is_some_and(|it| it.is(Kind::Member));
    // Supertest's `.expect(200)` may stand anywhere in a chain.
    if node.language().is_script()
        && node.is(Kind::Call)
        && node.last_name() == "expect"
        && receiver(node).is_some_and(|it| it.is(Kind::Call))
    {
        return vec![Claim::new(receiver(node), Relation::Equal, node.arguments().next())];
    }
    // `assert.rejects(…).catch(…)` is still an assertion, though a swallowed one.
    if is_link && node.parent().is_none_or(|it| !matches!(it.label(), "catch" | "then")) {
        return Vec::new();
    }
    let chain = node.chain();
    if matches!(chain.last(), Some(&"catch" | &"then")) {
        return Vec::new();
    }
    let found = fluent(node, &chain).map(|claim| vec![claim]);
    let found = found.or_else(|| {
        node.is(Kind::Call)
            .then(|| direct(node, &chain).or_else(|| Some(vec![helper(node, scope)?])))?
    });
    found.unwrap_or_default()
}

/// Whether `call` fails the test outright.
pub(super) fn is_fail(call: Node<'_>) -> bool {
    call.is(Kind::Call)
        && match (call.language(), call.last_name()) {
            (Language::Go, "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow") => {
                matches!(call.chain()[..], ["t" | "tb" | "b" | "f" | "tt", _] | [.., "T" | "t", _])
            }
            (Language::Go, _) => false,
            (Language::Rust, name) => {
                call.has(Flags::MACRO) && matches!(name, "panic" | "unreachable")
            }
            (_, name) => {
                name == "fail"
                    && matches!(
                        call.chain()[0],
                        "fail" | "pytest" | "self" | "assert" | "expect" | "t" | "done"
                    )
            }
        }
}

/// `expect(a).not.toBe(b)`, `a.should.equal(b)` and their like.
fn fluent<'t>(node: Node<'t>, chain: &[&str]) -> Option<Claim<'t>> {
    let start = chain.iter().position(|name| {
        matches!(
            *name,
            "expect" | "Expect" | "expectTypeOf" | "assertThat" | "assert_that" | "should"
        )
    })?;
    let is_rust_unwrap = node.language() == Language::Rust;
    let mut links = node.walk_until(|it| it.role() == Role::Argument);
    let subject = match chain[start] {
        "should" => links.find(|it| it.is(Kind::Member) && it.label() == "should")?.value(),
        _ if is_rust_unwrap => return None,
        name => links
            .find(|it| it.is(Kind::Call) && [name, "soft", "poll"].contains(&it.last_name()))?
            .arguments()
            .next(),
    };
    let (matcher, modifiers) = chain[start + 1..].split_last()?;
    // Jest's matchers do nothing until they are called. Chai's may be properties.
    if !node.is(Kind::Call) && matcher.starts_with("to") {
        return None;
    }
    let mut arguments = node.arguments();
    let (first, second) = (arguments.next(), arguments.next());
    let name = normal(matcher);
    let (relation, is_negated) = match &*name {
        "closeto" if chain.contains(&"be") => {
            (Relation::Near(second.and_then(number).unwrap_or_default()), false)
        }
        "closeto" => {
            (Relation::Near(0.5 * 10f64.powf(-second.and_then(number).unwrap_or(2.0))), false)
        }
        "throw" | "throwerror" | "throws" => (
            Relation::Raises {
                with_message: second.is_some()
                    || first.is_some_and(|it| !matches!(it.kind(), Kind::Name | Kind::Member)),
            },
            false,
        ),
        "called" => (Relation::OfType, false),
        _ => relation(&name).unwrap_or((Relation::Like, false)),
    };
    Some(Claim::new(subject, relation, first).negated(is_negated != modifiers.contains(&"not")))
}

/// `assert_eq!(a, b)`, `self.assertIn(a, b)`, `require.Equal(t, a, b)` and their like.
fn direct<'t>(call: Node<'t>, chain: &[&str]) -> Option<Vec<Claim<'t>>> {
    let (&written, owners) = chain.split_last()?;
    let is_library = match (call.language(), owners) {
        (_, [.., "assert" | "require" | "Assert" | "Require" | "strict" | "is"]) => true,
        (Language::Go, ["s" | "suite"]) => relation(&normal(written)).is_some(),
        (Language::Go, _) => false,
        (Language::Python, [] | ["pytest"])
            if matches!(written, "raises" | "warns" | "deprecated_call") =>
        {
            true
        }
        (language, ["t"]) if language.is_script() => relation(&normal(written)).is_some(),
        _ => code::words(written).iter().take(2).any(|word| word == "assert"),
    };
    let mut arguments = call.arguments().skip_while(|&it| is_go_handle(it));
    let (first, second, third) = (arguments.next(), arguments.next(), arguments.next());
    let name = is_library.then(|| normal(written))?;

    let claim = match &*name {
        "" | "true" | "ok" | "truthy" | "false" | "notok" | "falsy" => {
            return Some(conditions::claims(first?, matches!(&*name, "false" | "notok" | "falsy")));
        }
        "warns" if first.is_some_and(|it| it.is(Kind::Null)) => return Some(Vec::new()),
        "raises" | "raisesregex" | "raisesmessage" | "warns" | "warnsregex" | "deprecatedcall" => {
            let with_message =
                call.get("match").is_some() || name.ends_with("regex") || name.ends_with("message");
            let guarded = call
                .ancestors()
                .take(2)
                .find(|it| it.is(Kind::With))
                .and_then(|it| it.child(Role::Body));
            Claim::new(
                guarded.and_then(|body| body.items().last()).or(second),
                Relation::Raises { with_message },
                first,
            )
        }
        "throws" | "rejects" | "throwsasync" | "panics" => Claim::new(
            first,
            Relation::Raises { with_message: second.is_some_and(|it| !it.is(Kind::Name)) },
            second,
        ),
        "almostequal" | "allclose" | "indelta" | "inepsilon" | "approxeq" | "relativeeq" => {
            let places =
                call.get("places").or(third.filter(|_| name == "almostequal")).and_then(number);
            let delta = ["delta", "atol", "rtol", "epsilon"]
                .iter()
                .find_map(|key| call.get(key))
                .or(third)
                .and_then(number);
            let (actual, expected) =
                if call.language() == Language::Go { (second, first) } else { (first, second) };
            Claim::new(
                actual,
                Relation::Near(
                    places.map(|it| 0.5 * 10f64.powf(-it)).or(delta).unwrap_or_default(),
                ),
                expected,
            )
        }
        "in" | "notin" => {
            let among =
                second.is_some_and(|it| it.is(Kind::List)) && !first.is_some_and(code::is_literal);
            let claim = if among {
                Claim::new(first, Relation::Among, second)
            } else {
                Claim::new(second, Relation::Like, first)
            };
            claim.negated(name == "notin")
        }
        // A mock's `assert_called…` examines its receiver.
        "called" | "awaited" | "notcalled" | "notawaited" => {
            Claim::new(receiver(call), Relation::Absent, None).negated(!name.starts_with("not"))
        }
        "calledonce" | "awaitedonce" => Claim::new(receiver(call), Relation::Like, None),
        "calledwith" | "calledoncewith" | "awaitedwith" | "awaitedoncewith" => {
            Claim::new(receiver(call), Relation::Equal, Some(call))
        }
        _ => {
            let (relation, is_negated) = relation(&name)?;
            let is_expected_first = call.language() == Language::Go
                && relation == Relation::Equal
                && !name.ends_with("error");
            let (subject, expected) =
                if is_expected_first { (second, first) } else { (first, second) };
            let takes_one = matches!(relation, Relation::Absent | Relation::Truthy);
            Claim::new(subject, relation, expected.filter(|_| !takes_one)).negated(is_negated)
        }
    };
    Some(vec![claim])
}

/// A matcher's name without its framework's filler: `equal` for `assertEqual` and `toStrictEqual`.
fn normal(name: &str) -> String {
    const FILLER: &[&str] =
        &["assert", "debug", "prop", "to", "have", "been", "strict", "deep", "is", "be"];
    let mut words = code::words(name);
    if words.ends_with(&["close".to_owned(), "to".to_owned()]) {
        return "closeto".to_owned();
    }
    let is_identity = words.iter().any(|word| word == "is" || word == "be");
    words.retain(|word| !FILLER.contains(&&**word));
    match &*words.concat() {
        "" if is_identity => "equal".to_owned(),
        "not" => "notequal".to_owned(),
        name => name.to_owned(),
    }
}

/// What a matcher's normal name claims, and whether it negates that.
fn relation(name: &str) -> Option<(Relation, bool)> {
    Some(match name {
        "equal"
        | "equals"
        | "eq"
        | "eql"
        | "same"
        | "exactly"
        | "equalvalues"
        | "equalerror"
        | "jsoneq"
        | "elementsmatch"
        | "listequal"
        | "dictequal"
        | "countequal"
        | "setequal"
        | "tupleequal"
        | "arrayequal"
        | "frameequal"
        | "snapshot"
        | "debugsnapshot"
        | "matchsnapshot"
        | "matchinlinesnapshot"
        | "calledwith"
        | "lastcalledwith"
        | "nthcalledwith"
        | "calledexactlyoncewith" => (Relation::Equal, false),
        "ne" => (Relation::Equal, true),
        "less" | "lessthan" | "below" => (Relation::Below, false),
        "greater" | "greaterthan" | "above" => (Relation::Above, false),
        "greaterequal" | "greaterorequal" | "greaterthanorequal" | "least" => {
            (Relation::Below, true)
        }
        "lessequal" | "lessorequal" | "lessthanorequal" | "most" => (Relation::Above, true),
        "oneof" => (Relation::Among, false),
        "contain" | "contains" | "include" | "match" | "matches" | "matchobject" | "regex"
        | "regexp" | "len" | "length" | "subset" | "errorcontains" | "erroris" | "erroras" => {
            (Relation::Like, false)
        }
        "true" | "truthy" | "ok" => (Relation::Truthy, false),
        "false" | "falsy" => (Relation::Truthy, true),
        "none" | "null" | "nil" | "undefined" | "empty" | "zero" | "noerror" | "iferror" => {
            (Relation::Absent, false)
        }
        "defined" | "exist" | "exists" | "error" => (Relation::Absent, true),
        "instance" | "instanceof" | "type" | "typeof" | "a" | "an" => (Relation::OfType, false),
        _ => {
            return relation(name.strip_prefix("not")?)
                .map(|(relation, is_negated)| (relation, !is_negated));
        }
    })
}

/// A call of a function that asserts, by its code if that is in sight and else by its name.
fn helper<'t>(call: Node<'t>, scope: Option<&Scope<'t>>) -> Option<Claim<'t>> {
    let weight = match scope.and_then(|scope| Some((scope, scope.callee(call)?))) {
        Some((scope, function)) => assertions_in(function, scope, 2),
        None => {
            let is_check = |word: &String| {
                matches!(&**word, "assert" | "expect" | "verify" | "check" | "should" | "eqnice")
            };
            let is_statement =
                call.role() == Role::Item && call.parent().is_some_and(|it| it.is(Kind::Block));
            let words = code::words(call.last_name());
            let is_named = words.first().is_some_and(is_check) && words != ["expect"]
                || call.chain().contains(&"assert");
            let is_given_test = call.arguments().any(is_go_handle) && call.chain() != ["t", "Run"];
            // Waiting for something fails when it does not come.
            let waits = words.len() > 2 && words[0] == "wait" && words[2] != "timeout";
            if is_statement && (is_named || is_given_test) { UNSEEN } else { usize::from(waits) }
        }
    };
    (weight > 0).then(|| Claim::new(Some(call), Relation::Delegated { weight }, None))
}

fn assertions_in<'t>(function: Node<'t>, scope: &Scope<'t>, depth: usize) -> usize {
    let weights = function.walk().map(|node| {
        match node.is(Kind::Call).then(|| scope.callee(node)).flatten() {
            Some(inner) if depth > 0 && inner != function => assertions_in(inner, scope, depth - 1),
            _ => usize::from(!node.is(Kind::Throw) && is_failure(node)),
        }
    });
    weights.sum()
}

/// Go's `t`, or a suite's `s.T()`.
fn is_go_handle(argument: Node<'_>) -> bool {
    argument.language() == Language::Go && matches!(argument.last_name(), "t" | "tb" | "T")
}
