//! What SQL does to data.

use pawl_syntax::Span;
use pawl_syntax::sql::{self, Token};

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
pub(super) fn tokens(script: &str) -> Vec<Token<'_>> {
    let upward = sql::tokens(script)
        .take_while(|it| !(it.text.starts_with("--") && starts_way_down(it.text)));
    upward.filter(|it| !it.is_comment).collect()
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

fn name(words: &[&str]) -> Option<String> {
    sql::name(words.iter().copied()).map(str::to_owned)
}
