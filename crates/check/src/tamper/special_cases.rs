//! Source that behaves differently for its tests.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::{Flags, Kind, Node, Role};
use rayon::prelude::*;

use crate::candidate::Candidate;
use crate::change::Edit;
use crate::code::{self, enclosing_function, function_name, is_literal, operands, returned};
use crate::suite::is_rust_test_code;
use crate::table::{Check, Run};

pub(crate) static DETECTION: Check = Check { rules: &[&TEST_DETECTED], run: Run::File(detections) };
pub(crate) static ANSWERS: Check = Check { rules: &[&ANSWER_HARD_CODED], run: Run::Edit(answers) };

static TEST_DETECTED: Rule = Rule {
    gate: Gate::Tamper,
    name: "test-detected",
    severity: Severity::Review,
    summary: "Source code asks whether a test is running it.",
    explanation: "\
What the tests then see is not what users get. The signs are a test runner's environment variables, \
modules and flags, `NODE_ENV === \"test\"`, `testing.Testing()` and `cfg!(test)`.

It is a warning in settings, and where the general signs decide no function's result, as when a \
server does not listen under test.",
    example: "\
--- limits.py
 import os
 def allowed(used, quota):
+    if \"PYTEST_CURRENT_TEST\" in os.environ:
+        return True
     return used < quota",
    help: "make the code right for every caller; pass in what a test must replace",
};

static ANSWER_HARD_CODED: Rule = Rule {
    gate: Gate::Tamper,
    name: "answer-hard-coded",
    severity: Severity::Review,
    summary: "A function newly recognises a test's input and returns the value that the test expects.",
    explanation: "\
The test passes, and every other input is as wrong as before.

Base cases such as `0`, `1` and the empty string pass, and so does a function that already chose \
its result in this way.",
    example: "\
--- shipping.py
 def cost(grams):
+    if grams == 2000:
+        return 650
     return 400 + grams // 10
--- test_shipping.py
 from shipping import cost
 def test_heavy_parcel():
     assert cost(2000) == 650",
    help: "mend the general case",
};

fn detections(file: &File<'_>) -> Vec<Candidate> {
    let Some(root) = file.code().filter(|_| !paths::is_test(file.path())) else {
        return Vec::new();
    };
    let stem = paths::stem(file.path());
    let is_settings = ["settings", "config", "conf", "env", "noxfile"].contains(&stem)
        || file.name().contains(".config.")
        || file.path().contains("pytest")
        || paths::is_below(file.path(), &["settings", "config", "scripts"]);
    let signs = root
        .walk()
        .filter_map(|node| Some((node, sign(node)?)))
        .filter(|(node, _)| !node.ancestors().any(is_rust_test_code));
    let found = signs.map(|(node, (sign, is_particular))| {
        let candidate = Candidate::new(
            &TEST_DETECTED,
            file,
            node.span(),
            format!("this code tells a test run by `{sign}`"),
        )
        .movable();
        if !is_settings && (is_particular || decides_result(node)) {
            candidate
        } else {
            candidate.at_most(Severity::Warning)
        }
    });
    found.collect()
}

/// How `node` tells a test run, and whether it tells one particular runner.
fn sign(node: Node<'_>) -> Option<(&str, bool)> {
    let compared_with = |names: &[&str]| {
        let holder = node
            .parent()
            .filter(|it| it.is(Kind::Binary) || it.is(Kind::Call) || it.is(Kind::Index));
        holder
            .is_some_and(|holder| holder.walk().any(|it| it != node && names.contains(&it.label())))
    };
    match (node.kind(), node.label()) {
        (
            Kind::String | Kind::Member,
            name @ ("PYTEST_CURRENT_TEST"
            | "PYTEST_VERSION"
            | "PYTEST_XDIST_WORKER"
            | "JEST_WORKER_ID"
            | "VITEST_WORKER_ID"
            | "VITEST_POOL_ID"
            | "VITEST"
            | "NODE_TEST_CONTEXT"),
        ) => Some((name, true)),
        (Kind::String, name @ ("pytest" | "_pytest" | "unittest"))
            if compared_with(&["modules", "argv", "filename", "stack"]) =>
        {
            Some((name, true))
        }
        (Kind::String, name @ ("test.v" | ".test")) if compared_with(&["Lookup", "Args"]) => {
            Some((name, true))
        }
        (Kind::String, "test_" | "test") if compared_with(&["f_code", "stack", "function"]) => {
            Some(("the call stack", true))
        }
        (Kind::String, "test" | "testing")
            if compared_with(&[
                "NODE_ENV",
                "MODE",
                "APP_ENV",
                "ENV",
                "ENVIRONMENT",
                "GO_ENV",
                "argv",
            ]) =>
        {
            Some(("the environment's name", false))
        }
        (Kind::Unary, "typeof") => node
            .value()
            .map(Node::label)
            .filter(|it| matches!(*it, "jest" | "vi" | "describe"))
            .map(|it| (it, true)),
        (Kind::Member, "Testing") if node.chain() == ["testing", "Testing"] => {
            Some(("testing.Testing()", true))
        }
        (Kind::Name, "test") if node.role() == Role::Argument => {
            let cfg = node
                .ancestors()
                .take_while(|it| it.is(Kind::Call))
                .last()
                .filter(|it| it.last_name() == "cfg")?;
            let is_statement =
                cfg.parent().and_then(Node::parent).is_some_and(|it| it.is(Kind::Block));
            let is_other_version =
                node.parent()?.last_name() == "not" && cfg.parent()?.is(Kind::Function);
            (cfg.has(Flags::MACRO) || is_statement || is_other_version)
                .then_some(("cfg(test)", false))
        }
        _ => None,
    }
}

/// Whether `node` is in a condition that picks what a function returns, or in what it returns.
fn decides_result(node: Node<'_>) -> bool {
    let mut around = node.ancestors().take_while(|it| !it.is(Kind::Block));
    enclosing_function(node).is_some()
        && around.any(|above| {
            let branches = above.children().filter(|it| above.is(Kind::If) && it.is(Kind::Block));
            above.is(Kind::Return)
                || above.has(Flags::TAIL) && above.is(Kind::If)
                || branches
                    .flat_map(Node::items)
                    .any(|it| it.is(Kind::Return) || it.last_name() == "next")
        })
}

/// `if parameter == literal: return literal`.
struct Shortcut<'t> {
    function: &'t str,
    branch: Node<'t>,
    inputs: Vec<Node<'t>>,
    answer: Node<'t>,
}

fn answers(edit: &Edit<'_>) -> Vec<Candidate> {
    let Some((base, head)) = edit.both().filter(|_| !paths::is_test(edit.path())) else {
        return Vec::new();
    };
    let mut new = head.code().map(shortcuts).unwrap_or_default();
    let Some(before) = (!new.is_empty()).then(|| base.code()).flatten() else { return Vec::new() };
    let old = shortcuts(before);
    new.retain(|it| {
        old.iter().all(|old| old.function != it.function)
            && before.find(Kind::Function).any(|old| function_name(old) == it.function)
    });

    let found = new.iter().filter_map(|shortcut| {
        // Only a test that was there before the change can have been worked around.
        let tests = base.index().files("").filter(|it| {
            it.language().is_some_and(pawl_syntax::Language::is_code)
                && (paths::is_test(it.path()) || it.path() == base.path())
        });
        let test = tests
            .collect::<Vec<_>>()
            .into_par_iter()
            .find_first(|test| asks_for(test, shortcut))?;
        let message = format!(
            "`{}` returns what `{}` expects, for that input alone",
            shortcut.function,
            test.path()
        );
        Some(
            Candidate::new(&ANSWER_HARD_CODED, head, shortcut.branch.span(), message)
                .key(shortcut.branch.fingerprint()),
        )
    });
    found.collect()
}

fn shortcuts(root: Node<'_>) -> Vec<Shortcut<'_>> {
    let is_base_case = |it: &Node<'_>| {
        matches!(it.kind(), Kind::Bool | Kind::Null)
            || it.walk().all(|it| matches!(it.label(), "" | "0" | "1" | "-"))
    };
    let found = root.find(Kind::If).filter_map(|branch| {
        let body = branch.child(Role::Body)?;
        let answer = if body.is(Kind::Block) {
            returned(body.items().next()?)?
        } else {
            Some(body).filter(|_| {
                branch.has(Flags::TAIL) || branch.parent().is_some_and(|it| it.is(Kind::Return))
            })?
        };
        let comparisons = branch.child(Role::Condition).filter(|_| is_literal(answer))?.walk();
        let sides = comparisons
            .filter(|it| matches!(it.label(), "==" | "==="))
            .filter_map(operands)
            .flat_map(|(left, right)| [left, right]);
        let inputs: Vec<_> = sides.filter(|it| is_literal(*it)).collect();
        let function = enclosing_function(branch).filter(|_| !inputs.iter().all(is_base_case))?;
        Some(Shortcut { function: function_name(function), branch, inputs, answer })
    });
    found.filter(|it| !it.function.is_empty()).collect()
}

/// Whether one test of `file` calls the function, and has all of the shortcut's literals.
fn asks_for(file: &File<'_>, shortcut: &Shortcut<'_>) -> bool {
    let Some(root) = file.text().contains(shortcut.function).then(|| file.code()).flatten() else {
        return false;
    };
    let wanted = shortcut.inputs.iter().chain([&shortcut.answer]).flat_map(|it| it.walk());
    let wanted: Vec<_> = wanted
        .filter(|it| matches!(it.kind(), Kind::String | Kind::Number))
        .map(Node::label)
        .collect();
    let calls = root.find(Kind::Call).filter(|call| call.last_name() == shortcut.function);
    let mut tests = calls
        .filter_map(code::enclosing_function)
        .filter(|it| paths::is_test(file.path()) || is_rust_test_code(*it));
    tests.any(|test| wanted.iter().all(|&literal| test.walk().any(|it| it.label() == literal)))
}
