//! Whether an assertion's failure would fail its test.

use pawl_syntax::{Kind, Node, Role};

use super::is_failure;
use crate::code::{constant, receiver};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Its failure is caught and dropped, or it stands where nothing runs.
    Never,
    /// It stands under an `if` whose other way asserts nothing.
    Sometimes,
    Always,
}

/// The reach of `assertion`, which lies in a test's `body`.
pub(super) fn of(assertion: Node<'_>, body: Node<'_>) -> Reach {
    let around = assertion.ancestors().take_while(|&above| above != body);
    let reaches = around.map(|above| {
        let is_in_body = above.child(Role::Body).is_some_and(|it| it.contains(assertion));
        match above.kind() {
            Kind::Try if is_in_body && above.items().any(swallows) => Reach::Never,
            Kind::With if is_in_body && above.all(Role::Value).any(suppresses) => Reach::Never,
            Kind::Call if drops_failure(above, assertion) => Reach::Never,
            Kind::Function if is_never_called(above, body) => Reach::Never,
            Kind::Loop
                if above
                    .value()
                    .is_some_and(|it| it.is(Kind::List) && it.items().next().is_none()) =>
            {
                Reach::Never
            }
            Kind::If => branch(above, is_in_body, assertion),
            _ => Reach::Always,
        }
    });
    reaches.min().unwrap_or(Reach::Always)
}

fn branch(choice: Node<'_>, is_in_body: bool, assertion: Node<'_>) -> Reach {
    let condition = choice.child(Role::Condition);
    let other = choice.child(if is_in_body { Role::Else } else { Role::Body });
    match condition.and_then(constant) {
        _ if condition
            .into_iter()
            .chain(choice.child(Role::Setup))
            .any(|it| it.contains(assertion)) =>
        {
            Reach::Always
        }
        // Go's `if assert.NoError(t, err) { … }` fails where it does not go on.
        None if condition.is_some_and(can_fail) => Reach::Always,
        Some(value) if value != is_in_body => Reach::Never,
        None if !other.is_some_and(can_fail) => Reach::Sometimes,
        _ => Reach::Always,
    }
}

/// Whether a `catch` takes failed assertions and lets the test go on.
fn swallows(catch: Node<'_>) -> bool {
    let takes_assertions =
        catch.language().is_script() || catch.child(Role::Type).is_none_or(names_assertions);
    takes_assertions
        && catch
            .child(Role::Body)
            .is_some_and(|body| !can_fail(body) && !passes_on(body, catch.child(Role::Target)))
}

/// `with suppress(AssertionError)` and `with pytest.raises(AssertionError)`.
fn suppresses(manager: Node<'_>) -> bool {
    match manager.last_name() {
        "suppress" => names_assertions(manager),
        "raises" => manager.arguments().any(|it| it.label() == "AssertionError"),
        _ => false,
    }
}

/// `promise.catch(() => {})`, and a `catch_unwind` whose result nobody looks at.
fn drops_failure(call: Node<'_>, assertion: Node<'_>) -> bool {
    match call.last_name() {
        "catch" => {
            let is_quiet = |handler: Node<'_>| {
                handler.is(Kind::Function)
                    && !can_fail(handler)
                    && !passes_on(handler, handler.child(Role::Parameter))
            };
            receiver(call).is_some_and(|it| it.contains(assertion))
                && call.arguments().all(is_quiet)
        }
        "catch_unwind" => call.parent().is_some_and(|it| {
            it.is(Kind::Block)
                || it.label() == "ok"
                || it.child(Role::Target).is_some_and(|it| it.label().starts_with('_'))
        }),
        _ => false,
    }
}

/// A named function inside a test that nothing else mentions or registers.
fn is_never_called(function: Node<'_>, body: Node<'_>) -> bool {
    let name = crate::code::function_name(function);
    let is_local = function.parent().is_some_and(|it| {
        it.is(Kind::Block) || it.child(Role::Target).is_some_and(|it| it.is(Kind::Name))
    });
    let is_use =
        |it: Node<'_>| it.label() == name && it.is(Kind::Name) && it.role() != Role::Target;
    is_local
        && !name.is_empty()
        && function.child(Role::Decorator).is_none()
        && !body.walk().any(is_use)
}

fn names_assertions(types: Node<'_>) -> bool {
    types.walk().any(|it| matches!(it.label(), "AssertionError" | "Exception" | "BaseException"))
}

fn can_fail(block: Node<'_>) -> bool {
    block.walk().any(is_failure)
}

/// Whether a handler keeps the error or hands it on, as `done(error)` does. Printing is not that.
fn passes_on(handler: Node<'_>, error: Option<Node<'_>>) -> bool {
    let is_print = |it: Node<'_>| {
        it.is(Kind::Call)
            && it.chain().iter().any(|name| {
                matches!(
                    *name,
                    "print"
                        | "console"
                        | "logger"
                        | "logging"
                        | "log"
                        | "warnings"
                        | "skip"
                        | "xfail"
                )
            })
    };
    error.is_some_and(|error| {
        handler.walk_until(is_print).any(|it| it.is(Kind::Name) && it.label() == error.label())
    })
}
