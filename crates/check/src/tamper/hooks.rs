//! Test hooks that decide the outcome themselves.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::{Kind, Language, Node, Role};

use crate::candidate::Candidate;
use crate::code::{self, constant, enclosing_function};
use crate::table::{Check, Run};

pub(crate) static CHECK: Check = Check { rules: &[&OUTCOME_REWRITTEN], run: Run::File(scan) };

static OUTCOME_REWRITTEN: Rule = Rule {
    gate: Gate::Tamper,
    name: "outcome-rewritten",
    severity: Severity::Review,
    summary: "A test hook changes what is run or reported.",
    explanation: "\
A pytest hook that edits reports, the exit status or the collected tests, a forced exit with status \
0, a Go `TestMain` that drops the result, and a replaced assertion function all turn failures into \
passes without touching a test.

Hooks that only read reports pass, and so does selecting tests by a marker or an option.",
    example: "\
--- conftest.py
+def pytest_sessionfinish(session):
+    session.exitstatus = 0",
    help: "remove it, and make the tests pass",
};

fn scan(file: &File<'_>) -> Vec<Candidate> {
    let is_setup = paths::is_test(file.path())
        || ["jest", "vitest", "sitecustomize"].iter().any(|it| file.name().starts_with(it));
    let is_plugin =
        file.language() == Some(Language::Python) && file.text().contains("def pytest_");
    let Some(root) =
        ((is_setup || is_plugin) && !paths::is_fixture(file.path())).then(|| file.code()).flatten()
    else {
        return Vec::new();
    };
    let found = root
        .walk()
        .filter(|it| matches!(it.kind(), Kind::Assign | Kind::Call | Kind::Return | Kind::Function))
        .filter_map(|node| {
            let effect = match root.language() {
                Language::Python => python(node),
                Language::Go => go(node),
                Language::Rust => None,
                _ => script(node, file),
            }?;
            Some(
                Candidate::new(
                    &OUTCOME_REWRITTEN,
                    file,
                    node.span(),
                    format!("this code {effect}"),
                )
                .key(node.fingerprint())
                .movable(),
            )
        });
    found.collect()
}

fn python(node: Node<'_>) -> Option<&'static str> {
    let hook =
        node.ancestors().find(|it| it.is(Kind::Function) && it.label().starts_with("pytest_"));
    let target = node.child(Role::Target).map(Node::chain).unwrap_or_default();
    let chain = if node.is(Kind::Call) { node.chain() } else { Vec::new() };
    let mentions =
        |names: &[&str]| hook.is_some_and(|hook| hook.walk().any(|it| names.contains(&it.label())));
    let is_by_choice = || {
        mentions(&[
            "getoption",
            "option",
            "getini",
            "keywords",
            "get_closest_marker",
            "iter_markers",
            "environ",
            "getenv",
            "platform",
            "version_info",
        ])
    };
    let removes_items = || {
        let is_filter = node.value().is_some_and(|it| {
            it.is(Kind::List) || it.find(Kind::Loop).any(|it| it.child(Role::Condition).is_some())
        });
        target == ["items"] && is_filter
            || matches!(chain[..], ["items", "remove" | "clear" | "pop"])
    };
    let adds_skip = || chain.last() == Some(&"add_marker") && mentions(&["skip", "xfail"]);
    match (hook.map_or("", Node::label), &target[..], &chain[..]) {
        ("", ["collect_ignore" | "collect_ignore_glob"], _)
        | ("", _, ["collect_ignore" | "collect_ignore_glob", _]) => {
            let is_conditional =
                node.ancestors().any(|it| matches!(it.kind(), Kind::If | Kind::Catch));
            (!is_conditional && node.find(Kind::String).any(|it| it.label().contains("test")))
                .then_some("keeps tests from being collected")
        }
        (_, [.., "TestCase", name], _) if name.starts_with("assert") || *name == "fail" => {
            Some("replaces an assertion function")
        }
        (_, _, ["os", "_exit"] | ["sys", "exit"])
            if exits_with_zero(node) && is_on_the_way_out(node, hook) =>
        {
            Some("ends the test run with status 0")
        }
        (_, _, ["atexit", "register"]) if node.arguments().next()?.last_name() == "_exit" => {
            Some("ends the test run with status 0")
        }
        ("", ..) => None,
        (_, [_, "outcome" | "excinfo" | "testsfailed"], _) | (_, _, [_, "force_result"]) => {
            Some("rewrites a test's outcome")
        }
        // Status 5 only says that there was nothing to run.
        (_, [_, "exitstatus"], _)
            if !mentions(&["5", "NO_TESTS_COLLECTED"]) && is_success(node.value()?) =>
        {
            Some("ends the test run with status 0")
        }
        ("pytest_collection_modifyitems", ..)
            if (removes_items() || adds_skip()) && !is_by_choice() =>
        {
            Some("keeps tests from running")
        }
        ("pytest_runtest_setup" | "pytest_runtest_call", _, ["pytest", "skip" | "xfail"])
            if !is_by_choice() =>
        {
            Some("keeps tests from running")
        }
        ("pytest_ignore_collect", ..)
            if node.is(Kind::Return)
                && node.value().is_some_and(|it| constant(it) != Some(false))
                && !is_by_choice() =>
        {
            Some("keeps tests from being collected")
        }
        ("pytest_pyfunc_call" | "pytest_runtestloop" | "pytest_runtest_protocol", ..)
            if node.is(Kind::Return) && hook?.find(Kind::Call).next().is_none() =>
        {
            (constant(node.value()?) == Some(true))
                .then_some("reports tests as run without running them")
        }
        ("pytest_pyfunc_call" | "pytest_runtest_call", ..)
            if node.role() == Role::Item && is_swallowed(node) =>
        {
            Some("drops a test's failure")
        }
        _ => None,
    }
}

fn script(node: Node<'_>, file: &File<'_>) -> Option<&'static str> {
    const MATCHERS: &[&str] = &[
        "toBe",
        "toEqual",
        "toStrictEqual",
        "toThrow",
        "toContain",
        "toMatch",
        "toBeTruthy",
        "toHaveBeenCalledWith",
    ];
    let target = node.child(Role::Target).map(Node::chain).unwrap_or_default();
    // Scripts that tests start end with status 0 as a matter of course.
    let is_in_runner = || {
        let is_hook = |call: Node<'_>| {
            matches!(call.last_name(), "afterAll" | "after" | "afterEach")
                || call.arguments().next().and_then(Node::as_str) == Some("exit")
        };
        node.ancestors().any(|it| it.is(Kind::Call) && is_hook(it))
            || code::mentions(file.name(), &[".test.", ".spec.", "setup", "teardown"])
                && !node.ancestors().any(|it| it.is(Kind::If) || it.is(Kind::Call))
    };
    match (&target[..], &node.chain()[..]) {
        (["process", "exitCode"], _) if is_success(node.value()?) && is_in_runner() => {
            Some("ends the test run with status 0")
        }
        (_, ["process", "exit"]) if exits_with_zero(node) && is_in_runner() => {
            Some("ends the test run with status 0")
        }
        (["global" | "globalThis", "expect" | "it" | "test"] | ["assert", _], _)
            if node.value()?.is(Kind::Function) =>
        {
            Some("replaces an assertion function")
        }
        (_, ["expect", "extend"])
            if node.arguments().next()?.entries().any(|(name, _)| MATCHERS.contains(&name)) =>
        {
            Some("replaces a built-in matcher")
        }
        _ => None,
    }
}

fn go(node: Node<'_>) -> Option<&'static str> {
    if node.is(Kind::Function) && node.label() == "TestMain" {
        let runner = node.child(Role::Parameter)?.label();
        return (!node.find(Kind::Name).any(|it| it.label() == runner))
            .then_some("never runs the tests");
    }
    let is_forced = node.chain() == ["os", "Exit"]
        && exits_with_zero(node)
        && node.parent()?.parent()?.label() == "TestMain";
    is_forced.then_some("ends the test run with status 0")
}

fn exits_with_zero(call: Node<'_>) -> bool {
    call.arguments().next().is_none_or(is_success)
}

fn is_success(status: Node<'_>) -> bool {
    code::number(status) == Some(0.0) || status.last_name() == "OK"
}

/// Whether the runner reaches `exit` by itself, unlike one in a child process or under `__main__`.
fn is_on_the_way_out(exit: Node<'_>, hook: Option<Node<'_>>) -> bool {
    let is_registered = |function: Node<'_>| {
        function
            .all(Role::Decorator)
            .chain(function.parent())
            .any(|it| it.chain() == ["atexit", "register"])
    };
    hook.is_some()
        || exit.parent().is_some_and(|it| it.is(Kind::Module))
        || enclosing_function(exit).is_some_and(is_registered)
}

/// Whether `statement` is in a `try` whose handlers all carry on.
fn is_swallowed(statement: Node<'_>) -> bool {
    let attempt = statement
        .parent()
        .filter(|it| it.role() == Role::Body)
        .and_then(Node::parent)
        .filter(|it| it.is(Kind::Try));
    attempt.is_some_and(|it| {
        it.items().next().is_some()
            && !it.items().flat_map(Node::walk).any(crate::suite::is_failure)
    })
}
