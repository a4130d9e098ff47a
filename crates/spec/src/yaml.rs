//! One YAML document as a tree with places, and new YAML that any reader takes the same way.

use std::borrow::Cow;
use std::fmt::Write;

use pawl_syntax::{Kind, Language, Node, Span, Tree};
use serde_json::Value;

use crate::Problem;

/// How many texts with stray backslashes are mended in one file.
const MAX_REPAIRS: usize = 100;
/// The longest list or mapping that is written on one line.
const MAX_INLINE: usize = 72;

pub(crate) struct Document<'t> {
    pub(crate) path: &'t str,
    pub(crate) text: &'t str,
    tree: Tree,
    line_ends: Vec<usize>,
}

impl<'t> Document<'t> {
    pub(crate) fn parse(path: &'t str, text: &'t str, language: Language) -> Result<Self, Problem> {
        let parse = |text: &str| {
            Tree::parse(language, text).map_err(|_| Problem {
                path: path.to_owned(),
                line: 1,
                message: "it nests too deeply".to_owned(),
                help: "simplify it".to_owned(),
                span: Span::default(),
            })
        };
        let mut tree = parse(text)?;
        let mut mended = Cow::Borrowed(text);
        for _ in 0..MAX_REPAIRS {
            let stray = tree.errors().first().filter(|error| error.message.contains("escape"));
            let Some(better) =
                stray.and_then(|it| in_single_quotes(&mended, it.span.start as usize))
            else {
                break;
            };
            tree = parse(&better)?;
            mended = better.into();
        }
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let document = Self { path, text, tree, line_ends };
        if let Some(error) = document.tree.errors().first() {
            return Err(document.problem(error.span, &error.message, syntax_help(text)));
        }
        if let Some(second) = document.values().nth(1) {
            let help = "put each in a file of its own";
            return Err(document.problem(second.span(), "a second document starts here", help));
        }
        Ok(document)
    }

    pub(crate) fn root(&self) -> Option<Node<'_>> {
        self.values().next()
    }

    fn values(&self) -> impl Iterator<Item = Node<'_>> {
        self.tree.root().items().filter(|item| !item.is(Kind::Null))
    }

    pub(crate) fn line(&self, span: Span) -> u32 {
        1 + self.line_ends.partition_point(|&end| end < span.start as usize) as u32
    }

    pub(crate) fn problem(
        &self,
        span: Span,
        message: impl ToString,
        help: impl ToString,
    ) -> Problem {
        let start = (span.start as usize).min(self.text.trim_end().len());
        let line = self.text.get(start..).and_then(|rest| rest.lines().next()).unwrap_or_default();
        let span = Span::from(start..(start + line.len()).min(span.end as usize).max(start));
        let (message, help) = (message.to_string(), help.to_string());
        Problem { path: self.path.to_owned(), line: self.line(span), message, help, span }
    }
}

/// Text that was pasted from a chat or a page brings faults that a parser names badly.
fn syntax_help(text: &str) -> &'static str {
    if text.trim_start().starts_with("```") {
        "remove the Markdown fence around it"
    } else if text.contains('\u{a0}') {
        "the file has a no-break space; replace it with a plain one"
    } else {
        "mend the syntax at or above that line"
    }
}

/// People put regular expressions in double quotes, where `\d` is an error. Single quotes around
/// the text at `offset` say what they meant, and keep every span true.
fn in_single_quotes(text: &str, offset: usize) -> Option<String> {
    let open = text.get(..=offset)?.rfind('"')?;
    let (inside, rest) = text[open + 1..].split_once('"')?;
    (!inside.contains(['\'', '\n']) && !inside.ends_with('\\'))
        .then(|| format!("{}'{inside}'{rest}", &text[..open]))
}

pub(crate) fn json(node: Node<'_>) -> Value {
    match node.kind() {
        Kind::Map => node.entries().map(|(key, value)| (key, json(value))).collect(),
        Kind::List => node.items().map(json).collect(),
        Kind::Null => Value::Null,
        Kind::Bool | Kind::Number => node.label().parse().unwrap_or_else(|_| node.label().into()),
        _ => node.label().into(),
    }
}

/// The lines of a mapping or list, each after `indent` spaces.
pub(crate) fn block(value: &Value, indent: usize) -> String {
    let mut lines = String::new();
    let margin = " ".repeat(indent);
    for (key, value) in value.as_object().into_iter().flatten() {
        let line = inline(value);
        let is_short = line.len() <= MAX_INLINE && !value[0].is_object();
        _ = match value {
            Value::Object(_) | Value::Array(_) if !is_short => {
                write!(lines, "{margin}{}:\n{}", scalar(key, false), block(value, indent + 2))
            }
            Value::String(text) => {
                writeln!(lines, "{margin}{}: {}", scalar(key, false), scalar(text, false))
            }
            _ => writeln!(lines, "{margin}{}: {line}", scalar(key, false)),
        };
    }
    for item in value.as_array().into_iter().flatten() {
        _ = match item {
            Value::Object(map) if !map.is_empty() => {
                write!(lines, "{margin}- {}", block(item, indent + 2).trim_start())
            }
            Value::String(text) => writeln!(lines, "{margin}- {}", scalar(text, false)),
            _ => writeln!(lines, "{margin}- {}", inline(item)),
        };
    }
    lines
}

/// A value on one line.
pub(crate) fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text, true),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Object(map) => {
            let pairs =
                map.iter().map(|(key, value)| format!("{}: {}", scalar(key, true), inline(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

/// Quotes all that YAML 1.1 or 1.2 could read as anything but this text.
fn scalar(text: &str, is_in_brackets: bool) -> String {
    let marks = if is_in_brackets { "_-./ " } else { "_-./ {},()" };
    let is_plain = text
        .starts_with(|first: char| first.is_ascii_alphabetic() || "/_".contains(first))
        && text.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it))
        && !text.ends_with(' ')
        && !pawl_core::words::listed("true false yes no on off y n null", text);
    if is_plain {
        return text.to_owned();
    }
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        '\u{2028}'
        | '\u{2029}'
        | '\u{feff}'
        | '\u{fffe}'
        | '\u{ffff}'
        | '\0'..='\x1f'
        | '\x7f'..='\u{9f}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(random: &mut fastrand::Rng, depth: usize) -> Value {
        let pieces = [
            "no", "a", " ", ": ", " #", "{", "}", ",", "\n", "\"", "\\", "é", "1", "-", "/", "~",
            "\u{85}",
        ];
        let mut word =
            || (0..random.usize(..4)).filter_map(|_| random.choice(pieces)).collect::<String>();
        let words = [word(), word(), word()];
        match random.usize(..if depth == 0 { 2 } else { 4 }) {
            0 => words[0].clone().into(),
            1 => random.u8(..).into(),
            2 => (0..random.usize(..9)).map(|_| draw(random, depth - 1)).collect(),
            _ => words.into_iter().map(|key| (key, draw(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn what_is_written_reads_back() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..1_000 {
            let value = serde_json::json!({ "key": draw(&mut random, 3) });
            let text = block(&value, 0);
            let document = Document::parse("", &text, Language::Yaml).expect(&text);
            assert_eq!(json(document.root().unwrap()), value, "{text}");
        }
    }
}
