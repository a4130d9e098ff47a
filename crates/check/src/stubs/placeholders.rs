//! Functions whose body only stands in for code.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::{Flags, Kind, Language, Node, Role, Span};
use rustc_hash::FxHashMap;

use crate::candidate::Candidate;
use crate::change::Edit;
use crate::code::{self, function_name, is_literal, mentions, returned};
use crate::suite::is_rust_test_code;
use crate::table::{Check, Run};

pub(crate) static REPLACED: Check = Check { rules: &[&CODE_REPLACED], run: Run::Edit(replaced) };
pub(crate) static NEW: Check = Check { rules: &[&PLACEHOLDER], run: Run::Edit(added) };

static CODE_REPLACED: Rule = Rule {
    gate: Gate::Stubs,
    name: "code-replaced",
    severity: Severity::Error,
    summary: "A function that worked is now a placeholder.",
    explanation: "\
Its body now only says \"not implemented\", or does nothing under a `TODO`. A body that is newly empty \
or a bare constant, with no word on why, needs a review.

A method that becomes abstract passes, and so does a function that says it is deprecated, \
unsupported or meant to do nothing.",
    example: "\
--- invoice.py
 def due(invoice):
-    return max(invoice.total - invoice.paid, 0)
+    raise NotImplementedError",
    help: "restore the body, and make the change within it",
};

static PLACEHOLDER: Rule = Rule {
    gate: Gate::Stubs,
    name: "placeholder",
    severity: Severity::Review,
    summary: "A new function is only a placeholder.",
    explanation: "\
It looks finished from outside, and fails or does nothing when it is called.

Abstract methods, protocols, overloads, base classes and test doubles pass. A method that an \
interface demands, and that says no more than \"not implemented\", is a warning.",
    example: "\
--- refunds.py
+def refund(order):
+    # TODO: call the payment provider
+    return True",
    help: "write the function, or leave it out",
};

/// What a body that computes nothing says of itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stub {
    /// It is marked as work to do.
    Unfinished,
    /// It fails with "not implemented", which is also how some methods are made abstract.
    Unimplemented,
    /// It is empty, or a constant.
    Idle,
}

const UNFINISHED: &[&str] = &[
    "todo",
    "fixme",
    "placeholder",
    "stub",
    "not yet implemented",
    "not implemented yet",
    "implement me",
    "implement this",
    "implement later",
    "to be implemented",
    "for now",
    "in a real ",
    "goes here",
    "code here",
    "logic here",
    "coming soon",
];
const DELIBERATE: &[&str] = &[
    "subclass",
    "overrid",
    "abstract",
    "deprecated",
    "no-op",
    "noop",
    "no op",
    "nothing to",
    "does nothing",
    "do nothing",
    "intentional",
    "no longer",
    "support",
    "not available",
    "cannot",
    "can't",
    "must ",
    "compat",
];

fn replaced(edit: &Edit<'_>) -> Vec<Candidate> {
    let found = stubs(edit).into_iter().filter_map(|(function, stub, before)| {
        let (head, before) = (edit.head.as_ref()?, before?);
        // A constant that was a small expression is an ordinary edit.
        let had_logic = before.child(Role::Body)?.walk().count() > 4 || stub != Stub::Idle;
        let lost_its_input =
            stub != Stub::Idle || inputs(before) > 0 && inputs(function) >= inputs(before);
        let is_made_abstract = stub != Stub::Unfinished && is_overridden(function);
        let message = format!(
            "this change replaces the body of `{}` with a placeholder",
            function_name(function)
        );
        let candidate = Candidate::new(&CODE_REPLACED, head, span(function, head), message);
        (stub_of(before, edit.base.as_ref()?).is_none()
            && had_logic
            && lost_its_input
            && !is_made_abstract)
            .then(
                || if stub == Stub::Idle { candidate.at_most(Severity::Review) } else { candidate },
            )
    });
    found.collect()
}

fn added(edit: &Edit<'_>) -> Vec<Candidate> {
    let found = stubs(edit)
        .into_iter()
        .filter(|(_, stub, before)| before.is_none() && *stub != Stub::Idle)
        .filter_map(|(function, stub, _)| {
            let head = edit.head.as_ref()?;
            let message =
                format!("the new function `{}` is only a placeholder", function_name(function));
            let candidate = Candidate::new(&PLACEHOLDER, head, span(function, head), message);
            match (stub, owner(function)) {
                (Stub::Unimplemented, Some(class))
                    if is_base(class, head) || is_overridden(function) =>
                {
                    None
                }
                (Stub::Unimplemented, Some(class)) if class.child(Role::Base).is_some() => {
                    Some(candidate.at_most(Severity::Warning))
                }
                _ => Some(candidate),
            }
        });
    found.collect()
}

/// The head's functions that compute nothing and do not say why, each with the base's version.
fn stubs<'t>(edit: &'t Edit<'_>) -> Vec<(Node<'t>, Stub, Option<Node<'t>>)> {
    let is_real = |file: &&File<'_>| {
        !paths::is_test(file.path())
            && !file.path().ends_with(".pyi")
            && !paths::is_below(file.path(), &["templates", "template", "stubs"])
    };
    let Some((head, root)) =
        edit.head.as_ref().filter(is_real).and_then(|head| Some((head, head.code()?)))
    else {
        return Vec::new();
    };
    let found = functions(root)
        .filter_map(|(key, function)| Some((key, function, stub_of(function, head)?)));
    let found: Vec<_> =
        found.filter(|&(_, function, stub)| !is_by_design(function, stub, head)).collect();
    if found.is_empty() {
        return Vec::new();
    }
    let before: FxHashMap<_, _> = match &edit.base {
        Some(base) if base.code().is_none() => return Vec::new(),
        base => base.iter().filter_map(File::code).flat_map(functions).collect(),
    };
    found
        .into_iter()
        .map(|(key, function, stub)| (function, stub, before.get(&key).copied()))
        .collect()
}

/// The named functions, each under a key that holds its class, and its turn among its namesakes.
fn functions(root: Node<'_>) -> impl Iterator<Item = ((&str, &str, usize), Node<'_>)> {
    let mut turns: FxHashMap<_, usize> = FxHashMap::default();
    let named = root
        .find(Kind::Function)
        .filter(|it| it.child(Role::Body).is_some() && !function_name(*it).is_empty());
    // An overload's place would otherwise be taken for the implementation's.
    named.filter(|it| !it.all(Role::Decorator).any(|it| it.last_name() == "overload")).map(
        move |function| {
            let receiver = function.child(Role::Receiver).and_then(|it| it.child(Role::Type));
            let outer = receiver.or_else(|| {
                function.ancestors().find(|it| matches!(it.kind(), Kind::Class | Kind::Function))
            });
            let (outer, name) = (outer.map_or("", Node::label), function_name(function));
            (
                (
                    outer,
                    name,
                    *turns.entry((outer, name)).and_modify(|turn| *turn += 1).or_default(),
                ),
                function,
            )
        },
    )
}

fn stub_of(function: Node<'_>, file: &File<'_>) -> Option<Stub> {
    let is_filler = |it: &Node<'_>| {
        it.is(Kind::Jump)
            || it.is(Kind::String) && !it.has(Flags::TAIL)
            || it.child(Role::Target).is_some_and(|it| it.label() == "_")
    };
    let mut statements = function.child(Role::Body)?.items().filter(|it| !is_filler(it));
    let mut last = statements.next();
    let note = last.filter(|it| crate::privacy::is_output(*it) && it.arguments().all(is_literal));
    if note.is_some() {
        last = statements.next();
    }
    if statements.next().is_some() {
        return None;
    }
    let is_unfinished = || {
        says(function, file, UNFINISHED)
            || note.is_some_and(|it| has_words(it, &["not implemented"]))
    };
    match last {
        Some(last) if last.has(Flags::MACRO) && last.last_name() == "todo" => {
            Some(Stub::Unfinished)
        }
        Some(last) if is_not_implemented(last) => {
            Some(if is_unfinished() { Stub::Unfinished } else { Stub::Unimplemented })
        }
        Some(last)
            if !(last.is(Kind::Return) && last.value().is_none()
                || returned(last).is_some_and(is_constant)) =>
        {
            None
        }
        // A function that returns a text or a table says what it likes in it.
        _ if is_unfinished() && !last.is_some_and(|it| has_words(it, UNFINISHED)) => {
            Some(Stub::Unfinished)
        }
        _ => note.is_none().then_some(Stub::Idle),
    }
}

fn is_not_implemented(statement: Node<'_>) -> bool {
    let fails = statement.is(Kind::Throw)
        || statement.walk().any(|it| {
            matches!(it.label(), "panic" | "unimplemented" | "errors" | "Errorf" | "Err" | "reject")
        });
    let is_named = statement.walk().any(|it| {
        matches!(it.label(), "NotImplementedError" | "NotImplementedException" | "unimplemented")
    });
    matches!(statement.kind(), Kind::Throw | Kind::Call | Kind::Return)
        && fails
        && (is_named
            || has_words(
                statement,
                &[
                    "not implemented",
                    "not yet implemented",
                    "unimplemented",
                    "todo",
                    "implement me",
                ],
            ))
}

/// A literal, perhaps in `Ok(…)` or the like.
fn is_constant(value: Node<'_>) -> bool {
    let is_wrapper = matches!(
        value.last_name(),
        "Ok" | "Some" | "None" | "resolve" | "new" | "default" | "vec" | "dict" | "list"
    );
    is_literal(value) || is_wrapper && value.arguments().all(is_constant)
}

fn is_by_design(function: Node<'_>, stub: Stub, file: &File<'_>) -> bool {
    let is_abstract = function.all(Role::Decorator).any(|it| {
        mentions(it.last_name(), &["abstract", "deprecated", "hookspec", "singledispatch"])
    });
    let is_interface = owner(function).is_some_and(|class| {
        class.all(Role::Base).any(|base| base.chain().contains(&"Protocol"))
            || mentions(class.label(), &["fake", "mock", "stub", "dummy", "noop", "null"])
    });
    let is_for_types = function
        .ancestors()
        .any(|it| it.child(Role::Condition).is_some_and(|it| it.last_name() == "TYPE_CHECKING"));
    // A callback or a variable that starts out as a function is a default, not a promise.
    let is_default = function
        .parent()
        .is_some_and(|it| it.is(Kind::Pair) || it.is(Kind::Assign) && !it.has(Flags::DECLARES))
        && stub == Stub::Idle;
    // Its parameters may declare fields.
    let is_constructor = function.label() == "constructor" && stub == Stub::Idle;
    is_abstract
        || is_constructor
        || is_interface
        || is_for_types
        || is_default
        || is_rust_test_code(function)
        || function.ancestors().any(is_rust_test_code)
        || stub != Stub::Unfinished && says(function, file, DELIBERATE)
}

fn is_base(class: Node<'_>, file: &File<'_>) -> bool {
    let names = class.all(Role::Base).flat_map(Node::walk).chain([class]).map(Node::label);
    let words: Vec<_> = names.flat_map(code::words).collect();
    let mut methods = class.items().filter(|it| it.is(Kind::Function));
    words.iter().any(|word| {
        matches!(&**word, "abc" | "base" | "abstract" | "mixin" | "interface" | "generic")
    }) || class.has(Flags::TYPE_ONLY)
        || class.language() == Language::Python
            && methods.clone().count() > 1
            && methods.all(|it| stub_of(it, file).is_some())
        || class.items().next().is_some_and(|it| {
            it.is(Kind::String) && has_words(it, &["base", "abstract", "interface", "subclass"])
        })
}

/// Whether a subclass in the same file has this method.
fn is_overridden(method: Node<'_>) -> bool {
    let Some((class, root)) = owner(method).zip(method.ancestors().last()) else { return false };
    let subclasses = root
        .find(Kind::Class)
        .filter(|it| it.all(Role::Base).any(|base| base.chain().contains(&class.label())));
    subclasses.flat_map(Node::items).any(|it| it.label() == method.label())
}

fn owner(function: Node<'_>) -> Option<Node<'_>> {
    function.parent().filter(|it| it.is(Kind::Class))
}

/// How many parameters a function has besides `self`.
fn inputs(function: Node<'_>) -> usize {
    function
        .all(Role::Parameter)
        .filter(|it| !matches!(it.label(), "self" | "cls") && !it.label().starts_with('_'))
        .count()
}

/// Whether a comment or a string in the function has any of `phrases`.
fn says(function: Node<'_>, file: &File<'_>, phrases: &[&str]) -> bool {
    // A Python function's span ends with its last statement, before any comment on that line.
    let span = Span { start: function.span().start, end: file.line_span(function.span().end).end };
    let is_said = |text: &str| has_phrase(text, phrases);
    code::comments_within(file, span).any(|(_, text)| is_said(text))
        || function.child(Role::Body).is_some_and(|body| has_words(body, phrases))
}

fn has_words(node: Node<'_>, phrases: &[&str]) -> bool {
    node.find(Kind::String).any(|it| has_phrase(it.label(), phrases))
}

/// Like [`mentions`], but `todo` must be a mark, and not what an application is about.
fn has_phrase(text: &str, phrases: &[&str]) -> bool {
    let is_mark = text.contains("TODO")
        || text
            .trim_start()
            .to_lowercase()
            .strip_prefix("todo")
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '(']));
    phrases.iter().any(|&phrase| if phrase == "todo" { is_mark } else { mentions(text, &[phrase]) })
}

fn span(function: Node<'_>, file: &File<'_>) -> Span {
    code::name_span(function, function.label(), file.text())
}
