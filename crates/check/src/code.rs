//! Small questions about code that several gates ask.

use pawl_index::File;
use pawl_syntax::{Flags, Kind, Node, Role, Span};

/// Where `name` is first written in the declaration `node`, past its decorators.
pub(crate) fn name_span(node: Node<'_>, name: &str, text: &str) -> Span {
    let Span { start, end } = node.span();
    let decorators = node.all(Role::Decorator).map(|it| it.span().end);
    let body = node.child(Role::Body).map_or(end, |body| body.span().start);
    let start = decorators.filter(|&end| end <= body).max().unwrap_or(start);
    let found = Span { start, end }.of(text).find(name).filter(|_| !name.is_empty());
    found.map_or(node.span(), |offset| {
        (start as usize + offset..start as usize + offset + name.len()).into()
    })
}

/// A function's own name, or that of the variable or key that it is given to.
pub(crate) fn function_name(function: Node<'_>) -> &str {
    let holder = function.parent().filter(|_| function.role() == Role::Value);
    match holder.map(|holder| (holder.kind(), holder)) {
        Some((Kind::Pair, pair)) => pair.label(),
        Some((Kind::Assign, assign)) => assign.child(Role::Target).map_or("", Node::last_name),
        _ => function.label(),
    }
}

pub(crate) fn enclosing_function(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().find(|above| above.is(Kind::Function))
}

/// `a` in `a.b(c)`.
pub(crate) fn receiver(call: Node<'_>) -> Option<Node<'_>> {
    call.child(Role::Callee).filter(|callee| callee.is(Kind::Member))?.value()
}

/// The two sides of a binary operation.
pub(crate) fn operands(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut items = node.is(Kind::Binary).then(|| node.items())?;
    items.next().zip(items.next())
}

/// What a block's statement gives back: the value of a `return`, or Rust's last expression.
pub(crate) fn returned(statement: Node<'_>) -> Option<Node<'_>> {
    if statement.is(Kind::Return) {
        statement.value()
    } else {
        statement.has(Flags::TAIL).then_some(statement)
    }
}

/// Whether the expression is written out in full, with no name in it.
pub(crate) fn is_literal(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::String | Kind::Number | Kind::Bool | Kind::Null => true,
        Kind::List | Kind::Map => node.items().all(is_literal),
        Kind::Pair | Kind::Unary | Kind::Cast => node.value().is_some_and(is_literal),
        _ => false,
    }
}

/// Whether a condition always or never holds.
pub(crate) fn constant(node: Node<'_>) -> Option<bool> {
    match (node.kind(), node.label(), operands(node)) {
        (Kind::Bool, value, _) => Some(value == "true"),
        (Kind::Null, ..) => Some(false),
        (Kind::Number, ..) => number(node).map(|value| value != 0.0),
        (Kind::String, value, _) => Some(!value.is_empty()),
        (Kind::Unary, "!", _) => constant(node.value()?).map(|value| !value),
        (_, operator @ ("&&" | "||"), Some((left, right))) => {
            let (deciding, sides) = (operator == "||", [constant(left), constant(right)]);
            if sides.contains(&Some(deciding)) { Some(deciding) } else { sides[0].and(sides[1]) }
        }
        (_, operator @ ("==" | "===" | "!=" | "!=="), Some((left, right)))
            if is_literal(left) && is_literal(right) =>
        {
            Some((left.fingerprint() == right.fingerprint()) == operator.starts_with('='))
        }
        _ => None,
    }
}

pub(crate) fn number(node: Node<'_>) -> Option<f64> {
    match (node.kind(), node.label()) {
        (Kind::Number, digits) => digits.replace('_', "").parse().ok(),
        (Kind::Unary, "-") => number(node.value()?).map(|value| -value),
        _ => None,
    }
}

/// Each comment's span, and its text without delimiters.
pub(crate) fn comments<'f>(file: &'f File<'_>) -> impl Iterator<Item = (Span, &'f str)> {
    comments_within(file, Span { start: 0, end: u32::MAX })
}

/// Like [`comments`], for those that start in `span`.
pub(crate) fn comments_within<'f>(
    file: &'f File<'_>,
    span: Span,
) -> impl Iterator<Item = (Span, &'f str)> {
    let all = file.code().and(file.tree()).map(pawl_syntax::Tree::comments).unwrap_or_default();
    let within = all[all.partition_point(|it| it.start < span.start)..]
        .iter()
        .take_while(move |it| it.start <= span.end);
    within.map(|&comment| {
        let text = comment.of(file.text());
        (
            comment,
            text.strip_suffix("*/").unwrap_or(text).trim_start_matches(['#', '/', '*', '!']).trim(),
        )
    })
}

/// The words of a name or a sentence, in lower case: `user`, `id` for `userID` and `user_id`.
pub(crate) fn words(text: &str) -> Vec<String> {
    let parts = text.split(|c: char| !c.is_ascii_alphanumeric()).map(str::as_bytes);
    let humps = parts.flat_map(|part| {
        let starts_word = |at: usize| {
            part[at].is_ascii_uppercase()
                && (!part[at - 1].is_ascii_uppercase()
                    || part.get(at + 1).is_some_and(u8::is_ascii_lowercase))
        };
        let ends: Vec<_> =
            (1..=part.len()).filter(|&at| at == part.len() || starts_word(at)).collect();
        ends.into_iter().scan(0, move |start, end| Some(&part[std::mem::replace(start, end)..end]))
    });
    humps.map(|word| String::from_utf8_lossy(word).to_ascii_lowercase()).collect()
}

/// Whether `text` has any of `phrases` in it, whatever its case.
pub(crate) fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}
