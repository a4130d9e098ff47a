//! What each language's test runners would collect.

use std::cell::OnceCell;

use pawl_index::{File, paths};
use pawl_syntax::{Kind, Language, Node, Role};

use super::Test;
use crate::code::function_name;

/// The tests of a file, then the functions beside them that are not tests.
pub(super) fn tests<'t>(file: &'t File<'t>, root: Node<'t>) -> Vec<Test<'t>> {
    let declared = root.find(Kind::Call).filter_map(|call| declared_test(call, file.text()));
    let mut tests: Vec<_> = declared.collect();
    let is_test_file = paths::is_test(file.path());
    for function in root.find(Kind::Function).filter(|it| it.child(Role::Body).is_some()) {
        let name = function_name(function);
        let is_nested = function.ancestors().any(|it| {
            it.is(Kind::Function) && it.parent().and_then(declaration) != Some(Declares::Group)
        });
        if name.is_empty() || is_nested {
            continue;
        }
        let is_test = match root.language() {
            Language::Python => is_python_test(function, file.name()),
            Language::Go => is_go_test(function, file.name()),
            Language::Rust => is_rust_test(function),
            _ => false,
        };
        if is_test || is_test_file || function.ancestors().any(is_rust_test_code) {
            tests.push(Test {
                is_helper: !is_test,
                ..test(name, function, Some(function), file.text())
            });
        }
    }
    tests
}

fn test<'t>(name: &'t str, node: Node<'t>, function: Option<Node<'t>>, text: &'t str) -> Test<'t> {
    let groups = node.ancestors().filter_map(|above| match above.kind() {
        Kind::Class | Kind::Module => Some((above.label(), above)),
        Kind::Call if declaration(above) == Some(Declares::Group) => {
            Some((title(above, text)?, above))
        }
        _ => None,
    });
    Test {
        name,
        is_helper: false,
        node,
        function,
        groups: groups.collect(),
        assertions: OnceCell::new(),
    }
}

fn is_python_test(function: Node<'_>, file_name: &str) -> bool {
    let is_collected_file = file_name.starts_with("test")
        || file_name.ends_with("_test.py")
        || file_name.ends_with("_tests.py");
    let is_fixture = function.all(Role::Decorator).any(|it| it.last_name() == "fixture");
    let is_collected = match function.ancestors().find(|above| above.is(Kind::Class)) {
        None => is_collected_file,
        Some(class) => {
            // A mixin's tests run in the classes that inherit them, which may be anywhere.
            let is_inherited = || {
                let bases = class
                    .parent()
                    .into_iter()
                    .flat_map(Node::items)
                    .flat_map(|it| it.all(Role::Base));
                ["Mixin", "Base"].iter().any(|word| class.label().contains(word))
                    || bases.map(Node::last_name).any(|it| it == class.label())
            };
            let has_base = class.all(Role::Base).any(|base| base.last_name() != "object");
            is_collected_file && (class.label().starts_with("Test") || has_base) || is_inherited()
        }
    };
    function.label().starts_with("test") && !is_fixture && is_collected
}

fn is_go_test(function: Node<'_>, file_name: &str) -> bool {
    let rest = ["Test", "Fuzz"].iter().find_map(|prefix| function.label().strip_prefix(prefix));
    file_name.ends_with("_test.go")
        && rest.is_some_and(|rest| rest != "Main" && !rest.starts_with(char::is_lowercase))
}

fn is_rust_test(function: Node<'_>) -> bool {
    let mut attributes = function.all(Role::Decorator).map(Node::last_name);
    attributes.any(|name| {
        matches!(name, "test" | "rstest" | "test_case" | "quickcheck" | "proptest")
            || name.ends_with("_test")
    })
}

/// Whether `node` is a Rust item that is compiled only for tests.
pub(crate) fn is_rust_test_code(node: Node<'_>) -> bool {
    let is_for_tests = |attribute: Node<'_>| {
        attribute.last_name() == "cfg"
            && attribute
                .walk_until(|it| it.last_name() == "not")
                .any(|it| it.is(Kind::Name) && it.label() == "test")
    };
    node.language() == Language::Rust
        && matches!(node.kind(), Kind::Module | Kind::Class | Kind::Function)
        && (node.all(Role::Decorator).any(is_for_tests) || is_rust_test(node))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Declares {
    Test,
    Group,
}

/// What a call such as `it.each(rows)("adds", …)` or Ginkgo's `Describe("cart", …)` declares.
pub(super) fn declaration(call: Node<'_>) -> Option<Declares> {
    const MODIFIERS: &[&str] = &[
        "only",
        "skip",
        "todo",
        "each",
        "for",
        "concurrent",
        "sequential",
        "serial",
        "parallel",
        "skipIf",
        "runIf",
        "failing",
        "fails",
        "fail",
        "fixme",
        "ignore",
        "shuffle",
        "describe",
    ];
    let is_outermost = call.is(Kind::Call) && call.role() != Role::Callee;
    let is_by_call = call.language().is_script() || call.language() == Language::Go;
    let chain = (is_outermost && is_by_call).then(|| call.chain())?;
    let (start, modifiers) = chain.strip_prefix(&["Deno"]).unwrap_or(&chain).split_first()?;
    let declares = match (call.language(), *start) {
        (Language::Go, "It" | "XIt" | "PIt" | "FIt") => Declares::Test,
        (
            Language::Go,
            "Describe" | "XDescribe" | "PDescribe" | "FDescribe" | "Context" | "XContext"
            | "FContext",
        ) => Declares::Group,
        (Language::Go, _) => return None,
        (_, "describe" | "xdescribe" | "fdescribe" | "context" | "xcontext" | "suite") => {
            Declares::Group
        }
        (_, "test") if modifiers.contains(&"describe") => Declares::Group,
        (_, "it" | "xit" | "fit" | "test" | "xtest" | "specify") => Declares::Test,
        _ => return None,
    };
    // Playwright's `test.skip(condition, "why")` has no title.
    let has_title = call
        .arguments()
        .next()
        .is_some_and(|first| matches!(first.kind(), Kind::String | Kind::Template));
    let has_body = call.arguments().skip(1).any(|it| it.is(Kind::Function));
    (modifiers.iter().all(|it| MODIFIERS.contains(it)) && (has_title || has_body))
        .then_some(declares)
}

fn declared_test<'t>(call: Node<'t>, text: &'t str) -> Option<Test<'t>> {
    declaration(call).filter(|declares| *declares == Declares::Test)?;
    let function =
        call.arguments().skip(1).flat_map(|argument| argument.find(Kind::Function)).next();
    Some(test(title(call, text)?, call, function, text))
}

fn title<'t>(call: Node<'t>, text: &'t str) -> Option<&'t str> {
    let first = call.arguments().next()?;
    Some(first.as_str().unwrap_or_else(|| first.span().of(text).trim_matches('`')))
}
