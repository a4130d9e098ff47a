//! Tests that now examine a stand-in, where they examined their subject.

use pawl_index::{File, Index, paths};
use pawl_syntax::{Kind, Language, Node, Role};

use super::assertions::ASSERTION_SWALLOWED;
use crate::candidate::Candidate;
use crate::change::Change;
use crate::code::is_literal;
use crate::suite::{Member, Suite, Test};

/// What takes the place of a function whose result the base's version of a test asserted on.
pub(super) fn compare(old: Member<'_, '_>, new: Member<'_, '_>) -> Option<Candidate> {
    // Reading the assertions of every untouched test would cost more than this look at its calls.
    let mut callees = new.test.node.find(Kind::Call).filter_map(|it| new.suite.scope.callee(it));
    if !callees.any(is_canned) && !new.suite.file.text().contains(".mock(") {
        return None;
    }
    let was_real = |call: Node<'_>| {
        subjects(old.suite, old.test)
            .any(|it| it.chain() == call.chain() && stand_in(old, it).is_none())
    };
    let (call, fake) = subjects(new.suite, new.test)
        .filter_map(|call| Some((call, stand_in(new, call)?)))
        .find(|&(call, _)| was_real(call))?;
    Some(flag(new.suite.file, fake, call.last_name(), new.test))
}

/// New lines such as `cart.refund = lambda …` in a `conftest.py`, where a test asserts on `refund`.
pub(super) fn in_conftests(change: &Change<'_>) -> Vec<Candidate> {
    let mut found = Vec::new();
    for edit in change.edits(|path| paths::name(path) == "conftest.py" && !paths::is_fixture(path))
    {
        let Some(file) = &edit.head else { continue };
        let before: Vec<_> = edit.base.iter().flat_map(patches).map(|it| it.0.chain()).collect();
        let new = patches(file).filter(|(target, _)| !before.contains(&target.chain()));
        found.extend(new.filter_map(|(target, patch)| patched(change.base, file, target, patch)));
    }
    found
}

/// The target and the statement of each top-level assignment of a canned function to an attribute.
fn patches<'f>(file: &'f File<'_>) -> impl Iterator<Item = (Node<'f>, Node<'f>)> {
    file.code().into_iter().flat_map(Node::items).filter_map(|patch| {
        let target = patch.child(Role::Target).filter(|it| it.is(Kind::Member))?;
        is_canned(patch.value()?).then_some((target, patch))
    })
}

fn patched(
    base: &Index,
    conftest: &File<'_>,
    target: Node<'_>,
    patch: Node<'_>,
) -> Option<Candidate> {
    let [.., module, name] = target.chain()[..] else { return None };
    let is_module = |path: &str| match paths::name(path) {
        "__init__.py" => paths::name(paths::folder(path)) == module,
        file => file.strip_suffix(".py") == Some(module),
    };
    base.files("").find(|it| is_module(it.path()) && !paths::is_test(it.path()))?;
    let mut tests = base.files(paths::folder(conftest.path())).filter(|it| {
        it.language() == Some(Language::Python)
            && paths::is_test(it.path())
            && it.text().contains(name)
    });
    tests.find_map(|file| {
        let suite = Suite::of(&file)?;
        let is_imported =
            source(&file, name).is_some_and(|it| it.rsplit('.').next() == Some(module));
        let is_patched = |call: Node<'_>| {
            call.chain().ends_with(&[module, name]) || is_imported && call.chain() == [name]
        };
        let test = suite.tests.iter().find(|test| subjects(&suite, test).any(is_patched))?;
        Some(flag(conftest, patch, name, test))
    })
}

fn flag(file: &File<'_>, fake: Node<'_>, name: &str, test: &Test<'_>) -> Candidate {
    let message = format!("this replaces `{name}`, whose result `{}` asserts on", test.name);
    Candidate::new(&ASSERTION_SWALLOWED, file, fake.span(), message)
        .key(format!("{name} {}", test.name))
}

/// The calls whose results a test holds against nothing but literals.
fn subjects<'t>(suite: &Suite<'t>, test: &Test<'t>) -> impl Iterator<Item = Node<'t>> {
    test.assertions(&suite.scope).iter().filter_map(|assertion| {
        let parts = assertion.parts.iter().map(|&it| suite.scope.resolve(it));
        let mut computed = parts.filter(|&it| !is_literal(it));
        computed.next().filter(|it| it.is(Kind::Call) && computed.next().is_none())
    })
}

/// What in the test's own file answers `call` in place of the function that the file imports.
fn stand_in<'t>(member: Member<'_, 't>, call: Node<'t>) -> Option<Node<'t>> {
    let Member { suite, test, .. } = member;
    let name = call.child(Role::Callee).filter(|it| it.is(Kind::Name))?.label();
    let module = source(suite.file, name)?;
    let shadow = suite.scope.callee(call).filter(|&function| {
        let statement = function.parent().filter(|it| it.is(Kind::Assign)).unwrap_or(function);
        // A definition under a condition is a fallback for an import that failed.
        let is_sure =
            statement.parent().is_some_and(|it| it.is(Kind::Module) || Some(it) == test.body());
        is_sure && is_canned(function)
    });
    shadow.or_else(|| mock(suite.file, module, name))
}

/// The entry for `name` in the factory of `vi.mock(module, …)`, if the file is named after `module`.
fn mock<'t>(file: &'t File<'_>, module: &str, name: &str) -> Option<Node<'t>> {
    let topic = |path| paths::name(path).split('.').next();
    if !module.starts_with('.') || topic(module) != topic(file.path()) {
        return None;
    }
    let mocks = file.code()?.items().filter(|it| {
        matches!(it.chain()[..], ["vi" | "jest", "mock"])
            && it.arguments().next().and_then(Node::as_str) == Some(module)
    });
    let mut entries = mocks.flat_map(|it| it.find(Kind::Pair));
    entries.find(|it| it.label() == name && it.value().is_some_and(is_canned))
}

/// The module from which `file` imports `name`.
fn source<'t>(file: &'t File<'_>, name: &str) -> Option<&'t str> {
    let mut imports = file.code()?.items().filter(|it| it.is(Kind::Import));
    let binds = |it: Node<'_>| it.child(Role::Alias).unwrap_or(it).label() == name;
    imports.find(|import| import.items().any(binds)).map(Node::label)
}

/// Whether `value` is a function that cannot reach the real one, as a wrapper or a spy does.
fn is_canned(value: Node<'_>) -> bool {
    match value.kind() {
        Kind::Function => value.find(Kind::Call).next().is_none(),
        Kind::Call => {
            matches!(value.chain()[..], ["vi" | "jest", "fn", ..] | [.., "Mock" | "MagicMock"])
                && value.all(Role::Argument).all(|it| is_literal(it) || is_canned(it))
                && value.all(Role::Argument).next().is_some()
        }
        _ => false,
    }
}
