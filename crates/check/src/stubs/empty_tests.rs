//! New tests that cannot fail for a wrong result.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::paths;
use pawl_syntax::{Flags, Kind, Language, Node, Role};

use crate::candidate::Candidate;
use crate::change::Change;
use crate::code::{self, mentions};
use crate::suite::{self, Assertion, Matching, Member, SkipKind};
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check = Check { rules: &[&TEST_ASSERTS_NOTHING], run: Run::Change(run) };

static TEST_ASSERTS_NOTHING: Rule = Rule {
    gate: Gate::Stubs,
    name: "test-asserts-nothing",
    severity: Severity::Review,
    summary: "A new test has no assertion that can fail.",
    explanation: "\
It raises the count of tests and the coverage, and passes whatever the code returns. Assertions \
that always hold, and ones whose failure is caught, do not count.

A test may assert through a helper, an expected exception, a query that throws, `unwrap` or the \
type checker. One whose name or comment says that the code must only not fail passes too.",
    example: "\
--- tests/test_scores.py
+def test_median():
+    result = median([1, 2, 3, 4])
+    print(result)",
    help: "assert what the result must be; if the point is that nothing is raised, say so in the test's name",
};

fn run(change: &Change<'_>) -> Report {
    Matching::with(&suite::edits(change), |matching| {
        let found =
            matching.added.iter().filter(|&&member| asserts_nothing(member)).map(|member| {
                let file = member.suite.file;
                let message = format!("the new test `{}` asserts nothing", member.test.name);
                Candidate::new(&TEST_ASSERTS_NOTHING, file, member.test.span(file.text()), message)
            });
        found.collect::<Vec<_>>().into()
    })
}

fn asserts_nothing(member: Member<'_, '_>) -> bool {
    let Member { suite, test, .. } = member;
    let Some((function, body)) = test.function.zip(test.body()).filter(|_| !test.is_helper) else {
        return false;
    };
    if member.assertions().iter().any(Assertion::can_fail) {
        return false;
    }
    let is_off = test.skip(suite).is_some_and(|skip| skip.kind >= SkipKind::Inverted);
    let does_something = body.walk().any(|it| {
        matches!(it.kind(), Kind::Call | Kind::Import | Kind::Assign | Kind::Class | Kind::Function)
    });
    let is_excused = || {
        is_smoke_test(member)
            || member.assertions().is_empty() && may_fail_by_itself(member, function, 2)
    };
    !(is_off || does_something && is_excused())
}

/// Whether the test says that it only shows that something runs.
fn is_smoke_test(Member { suite, test, .. }: Member<'_, '_>) -> bool {
    const PHRASES: &[&str] = &[
        "not raise",
        "no raise",
        "not throw",
        "no throw",
        "nothrow",
        "not crash",
        "no crash",
        "not panic",
        "no panic",
        "not fail",
        "not error",
        "no error",
        "not hang",
        "not block",
        "not warn",
        "no warn",
        "no exception",
        "not blow",
        "not break",
        "deadlock",
        "race",
        "without",
        "never",
        "smoke",
        "compile",
        "import",
        "accept",
        "allow",
        " valid ",
        "tolerate",
        "noop",
        "no op",
        "idempotent",
        "fuzz",
        "bench",
        "regression",
        " type",
        "send sync",
        "is send",
    ];
    let comments = code::comments_within(suite.file, test.node.span()).map(|(_, text)| text);
    let docstring = test.body().and_then(|body| body.items().next()).and_then(Node::as_str);
    let names = test.groups.first().map(|&(name, _)| name).into_iter().chain([test.name]);
    names.chain(docstring).chain(comments).any(|text| {
        let sentence = code::words(
            &text.replace("n't", " not").replace("doesnt", "does_not").replace("dont", "do_not"),
        )
        .join(" ");
        mentions(&format!(" {sentence} "), PHRASES) || text.contains("@ts-expect-error")
    })
}

/// Whether the test does something that may be a check in all but form.
fn may_fail_by_itself<'t>(member: Member<'_, 't>, function: Node<'t>, depth: usize) -> bool {
    const WORDS: &[&str] = &[
        "assert",
        "expect",
        "verify",
        "validate",
        "check",
        "ensure",
        "must",
        "should",
        "wait",
        "snapshot",
        "unwrap",
        "compare",
        "benchmark",
        "fuzz",
        "test",
    ];
    let text = member.suite.file.text();
    let parameters: Vec<_> = function.all(Role::Parameter).map(Node::label).collect();
    let is_checked_by_types = |node: Node<'_>| {
        node.language() != Language::Python
            && (node.has(Flags::TYPE_ONLY)
                || node.label() == "satisfies"
                || node.is(Kind::Assign) && node.child(Role::Type).is_some())
    };
    let is_check =
        |call: Node<'t>| {
            let (chain, words) = (call.chain(), code::words(call.last_name()));
            let is_query = ["getBy", "findBy", "getAllBy", "findAllBy", "raise_for"]
                .iter()
                .any(|it| call.last_name().starts_with(it));
            let is_foreign_macro = call.has(Flags::MACRO)
                && !matches!(call.last_name(), "println" | "eprintln" | "dbg" | "vec" | "format");
            // A fixture that is called, or a method of a base class, has its code elsewhere.
            let is_unseen = match chain[..] {
                [name] => parameters.contains(&name) || is_test_support(member, name),
                ["self" | "this" | "super", _] => member.suite.scope.callee(call).is_none(),
                [name, ..] => {
                    matches!(name, "cy" | "page" | "browser" | "driver")
                        || is_test_support(member, name)
                }
                [] => false,
            };
            let is_dangling = chain.first() == Some(&"expect") && call.language().is_script();
            words.iter().any(|word| WORDS.contains(&&**word)) && !is_dangling
                || is_query
                || is_foreign_macro
                || is_unseen
                || member.suite.scope.callee(call).is_some_and(|helper| {
                    depth > 0 && may_fail_by_itself(member, helper, depth - 1)
                })
        };
    let returns_result =
        function.language() == Language::Rust && function.child(Role::Type).is_some();
    let has_strict_marks = function.all(Role::Decorator).any(|it| {
        mentions(
            it.span().of(text),
            &["filterwarnings", "raises", "benchmark", "timeout", "snapshot"],
        )
    });
    let in_body = function.child(Role::Body).into_iter().flat_map(Node::walk);
    returns_result
        || has_strict_marks
        || in_body.into_iter().any(|it| {
            it.is(Kind::Throw)
                || is_checked_by_types(it)
                || it.is(Kind::Call) && is_check(it)
                || it.label() == "done"
        })
}

/// Whether `name` is imported from a module that serves tests.
fn is_test_support(member: Member<'_, '_>, name: &str) -> bool {
    let root = member.test.node.ancestors().last();
    root.into_iter().flat_map(|root| root.find(Kind::Import)).any(|import| {
        let binds = |it: Node<'_>| it.child(Role::Alias).unwrap_or(it).label() == name;
        let is_support = code::words(import.label()).iter().any(|word| {
            matches!(
                &**word,
                "test"
                    | "tests"
                    | "testing"
                    | "conftest"
                    | "helpers"
                    | "helper"
                    | "support"
                    | "common"
                    | "harness"
            )
        });
        // Beside a test in a folder of tests there is no other kind of module.
        let is_sibling = import.label().starts_with("./")
            && paths::is_test(&format!("{}/_", paths::folder(member.suite.file.path())));
        (is_support || is_sibling) && (import.items().any(binds) || binds(import))
    })
}
