//! Edits JSON by span, so that comments, order and layout stay, and removal undoes insertion exactly.

use pawl_core::{Error, Result};
use pawl_syntax::{Kind, Language, Node, Span};
use serde::Serialize;
use serde_json::{Value, json};

use super::part::parse;

/// What a file that Pawl creates starts as, and is removed at.
const EMPTY: &str = "{}\n";

/// Only a list's item that has this in it is Pawl's.
const SIGN: &str = "hook agent";

/// `text` with `value` under `keys`. What is there already stays, since the user may have tuned it.
pub(super) fn with_member(text: &str, keys: &[&str], value: &Value) -> Result<String> {
    add(text, keys, value, |_, _| Ok(None))
}

/// `text` with `value` in the list under `keys`, unless Pawl has an item there.
pub(super) fn with_item(text: &str, keys: &[&str], value: &Value) -> Result<String> {
    add(text, keys, &json!([value]), |text, list| {
        if !list.is(Kind::List) {
            return Err(Error::usage(format!("`{}` is no list", keys.join("."))));
        }
        Ok(list.items().all(|it| !is_ours(it)).then(|| inserted(text, list, None, value)))
    })
}

fn add(
    text: &str,
    keys: &[&str],
    value: &Value,
    extend: impl FnOnce(&str, Node<'_>) -> Result<Option<String>>,
) -> Result<String> {
    let text = if text.trim().is_empty() { EMPTY } else { text };
    let tree = parse(Language::Jsonc, text)?;
    let path = descend(tree.root(), keys);
    let (&deepest, missing) =
        (path.last().ok_or_else(|| Error::usage("it holds no object"))?, &keys[path.len() - 1..]);
    let Some((key, inner)) = missing.split_first() else {
        return Ok(extend(text, deepest)?.unwrap_or(text.to_owned()));
    };
    if !deepest.is(Kind::Map) {
        return Err(Error::usage(format!("it has no object where `{key}` belongs")));
    }
    Ok(inserted(
        text,
        deepest,
        Some(key),
        &inner.iter().rev().fold(value.clone(), |value, key| json!({ *key: value })),
    ))
}

/// `text` without the member under `keys`, or Pawl's item of the list there, and without what that leaves empty.
pub(super) fn without(text: &str, keys: &[&str], is_item: bool) -> Result<String> {
    if !text.contains("pawl") {
        return Ok(text.to_owned());
    }
    let tree = parse(Language::Jsonc, text)?;
    let found = descend(tree.root(), keys).get(keys.len()).copied();
    let entry =
        found.and_then(|it| if is_item { it.items().find(|it| is_ours(*it)) } else { it.parent() });
    let Some(entry) = entry else { return Ok(text.to_owned()) };
    let holder = |entry: &Node<'_>| {
        let container = entry.parent().filter(|it| it.items().count() == 1)?;
        let has_comment = tree.comments().iter().any(|it| container.span().contains(*it));
        container
            .parent()
            .filter(|it| it.is(Kind::Pair) && !has_comment)
            .map(pawl_syntax::Node::span)
    };
    let outermost = [entry]
        .into_iter()
        .chain(entry.ancestors().filter(|it| it.is(Kind::Pair)))
        .find(|it| holder(it).is_none())
        .unwrap_or(entry);
    let rest = removed(text, outermost);
    Ok(if rest == EMPTY { String::new() } else { rest })
}

pub(super) fn has_only(text: &str, key: &str) -> bool {
    serde_json::from_str::<serde_json::Map<_, _>>(text).is_ok_and(|map| map.keys().eq([key]))
}

/// The document, and the value under each of `keys` as far as they go.
fn descend<'t>(root: Node<'t>, keys: &[&str]) -> Vec<Node<'t>> {
    let mut keys = keys.iter();
    std::iter::successors(root.items().next(), |map| map.get(keys.next()?)).collect()
}

fn is_ours(item: Node<'_>) -> bool {
    item.find(Kind::String).any(|it| it.label().contains("pawl") && it.label().contains(SIGN))
}

/// The entry goes last, or first if a comment on the last one's line would then be torn from it.
fn inserted(text: &str, container: Node<'_>, key: Option<&str>, value: &Value) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let unit = text.lines().map(indent_of).find(|it| !it.is_empty()).unwrap_or("  ");
    let open = container.span().start as usize + 1;
    let outer = indent_of(&text[text[..open].rfind('\n').map_or(0, |end| end + 1)..]);

    let mut pretty = Vec::new();
    _ = value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut pretty,
        serde_json::ser::PrettyFormatter::with_indent(unit.as_bytes()),
    ));
    let key = key.map(|key| format!("{}: ", json!(key))).unwrap_or_default();
    let entry = format!("\n{key}{}", String::from_utf8_lossy(&pretty))
        .replace('\n', &format!("{newline}{outer}{unit}"));

    let (at, words) = match container.items().last().map(|last| last.span().end as usize) {
        None => (open, format!("{entry}{newline}{outer}")),
        Some(end) if text[end..].trim_start_matches([' ', ',']).starts_with('/') => {
            (open, format!("{entry},"))
        }
        Some(end) => (end, format!(",{entry}")),
    };
    format!("{}{words}{}", &text[..at], &text[at..])
}

fn removed(text: &str, entry: Node<'_>) -> String {
    let Span { start, end } = entry.span();
    let (before, after) = (text[..start as usize].trim_end(), &text[end as usize..]);
    // A line comment must keep the line end that closes it.
    let is_after_comment = before
        .lines()
        .last()
        .is_some_and(|line| line.contains("//") && !line.ends_with([',', '{', '[']));
    let before = if is_after_comment { &text[..start as usize] } else { before };
    match (before.strip_suffix(','), after.trim_start().strip_prefix(',')) {
        (_, Some(after)) => format!("{before}{after}"),
        (Some(before), None) => format!("{before}{after}"),
        (None, None) => format!(
            "{before}{}",
            after
                .strip_prefix("\r\n")
                .or(after.strip_prefix('\n'))
                .unwrap_or(after)
                .trim_start_matches([' ', '\t'])
        ),
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
