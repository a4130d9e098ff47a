//! Just enough SQL, of any dialect, to see what a statement does to data.
//!
//! A full parser refuses a whole file for one construct that it does not know, and migrations are
//! full of those.

use pawl_syntax::Span;

#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub(super) text: &'s str,
    pub(super) span: Span,
}

/// What a statement does to a table, which is named in lower case and without its schema.
#[derive(PartialEq)]
pub(super) enum Step {
    Create(String),
    /// Its rows are inserted into another table.
    Copy(String),
    /// Another table or column takes this name.
    RenameTo(String),
    Drop(String),
    Empty(String),
    DropColumn(String, String),
}

/// The words, strings and signs of a script, up to the marker that starts its way down.
pub(super) fn tokens(sql: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = sql[start..].chars().next() {
        let rest = &sql[start..];
        let through = |skip: usize, end: &str| {
            rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len())
        };
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let (length, is_token) = match first {
            '-' if rest.starts_with("--") => (through(2, "\n"), false),
            '/' if rest.starts_with("/*") => (through(2, "*/"), false),
            '\'' | '"' | '`' => (through(1, &rest[..1]), true),
            _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        if is_token {
            tokens.push(Token { text: &rest[..length], span: (start..start + length).into() });
        } else if first == '-' && starts_way_down(&rest[..length]) {
            break;
        }
        start += length;
    }
    tokens
}

fn starts_way_down(comment: &str) -> bool {
    let words = crate::code::words(comment);
    matches!(
        &*words.join(" "),
        "goose down" | "migrate down" | "down" | "down migration" | "downs" | "undo" | "rollback"
    )
}

/// The steps of a script, each with the span of the words that take it.
pub(super) fn steps(sql: &str) -> Vec<(Step, Span)> {
    let tokens = tokens(sql);
    let statements = tokens.split(|token| token.text == ";").flat_map(|statement| {
        let words: Vec<_> = statement
            .iter()
            .map(|token| token.text.trim_matches(['"', '`']).to_lowercase())
            .collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        // What a routine or a trigger would do is not done by defining it.
        let is_definition = words.first() == Some(&"create")
            && words.iter().take(5).any(|word| {
                matches!(*word, "function" | "procedure" | "trigger" | "rule" | "policy")
            });
        let steps = (0..words.len()).filter(|_| !is_definition).filter_map(|at| {
            let end = statement[(at + 1).min(words.len() - 1)].span.end;
            Some((step(&words[..at], &words[at..])?, Span { start: statement[at].span.start, end }))
        });
        steps.collect::<Vec<_>>()
    });
    statements.collect()
}

/// The step that starts with `words`, which follow `before` in their statement.
fn step(before: &[&str], words: &[&str]) -> Option<Step> {
    const NOT_COLUMNS: &[&str] = &[
        "constraint",
        "index",
        "key",
        "primary",
        "foreign",
        "default",
        "not",
        "check",
        "identity",
        "expression",
        "unique",
        "trigger",
        "system",
    ];
    let starts_statement =
        matches!(before.last(), None | Some(&("begin" | "then" | "else" | "go")));
    Some(match words {
        ["create", "table", rest @ ..] | ["create", "temp" | "temporary", "table", rest @ ..] => {
            Step::Create(name(rest)?)
        }
        ["from", rest @ ..] if matches!(before.first(), Some(&("insert" | "create"))) => {
            Step::Copy(name(rest)?)
        }
        ["rename", "to", rest @ ..] | ["rename", "column", _, "to", rest @ ..] => {
            Step::RenameTo(name(rest)?)
        }
        ["drop", "table" | "schema" | "database", rest @ ..] => Step::Drop(name(rest)?),
        ["truncate", rest @ ..] if starts_statement => Step::Empty(name(rest)?),
        ["delete", "from", rest @ ..] if starts_statement && !rest.contains(&"where") => {
            Step::Empty(name(rest)?)
        }
        ["drop", kind, ..] if !NOT_COLUMNS.contains(kind) => {
            let table = before.windows(2).position(|pair| pair == ["alter", "table"])?;
            Step::DropColumn(name(&before[table + 2..])?, name(&words[1..])?)
        }
        _ => return None,
    })
}

/// The last part of the dotted name that `words` start with, past any keywords.
fn name(words: &[&str]) -> Option<String> {
    let is_filler = |word: &&str| {
        matches!(*word, "if" | "not" | "exists" | "only" | "table" | "column" | "[" | "]")
    };
    let words: Vec<_> = words.iter().copied().take(16).filter(|word| !is_filler(word)).collect();
    let qualifiers = words.iter().skip(1).step_by(2).take_while(|word| **word == ".").count();
    words.get(2 * qualifiers).map(|&name| name.to_owned())
}
