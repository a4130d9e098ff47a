//! The tokens of SQL, in any dialect.
//!
//! A full parser refuses a whole file for one construct that it does not know, and migrations are
//! full of those.

use crate::Span;

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub text: &'s str,
    pub span: Span,
    pub is_comment: bool,
}

/// The words, strings, signs and comments of a script.
pub fn tokens(sql: &str) -> impl Iterator<Item = Token<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = sql[end..].trim_start();
        let (start, first) = (sql.len() - rest.len(), rest.chars().next()?);
        let through = |skip: usize, last: &str| {
            rest[skip..].find(last).map_or(rest.len(), |at| skip + at + last.len())
        };
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let (length, is_comment) = match first {
            '-' if rest.starts_with("--") => (through(2, "\n"), true),
            '/' if rest.starts_with("//") => (through(2, "\n"), true),
            '/' if rest.starts_with("/*") => (through(2, "*/"), true),
            '\'' | '"' | '`' => (through(1, &rest[..1]), false),
            _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), false),
            _ => (first.len_utf8(), false),
        };
        end = start + length;
        Some(Token { text: &rest[..length], span: (start..end).into(), is_comment })
    })
}

/// The last part of the dotted name that `words` start with, past any keywords and without quotes.
pub fn name<'s>(words: impl Iterator<Item = &'s str>) -> Option<&'s str> {
    let is_filler = |word: &str| {
        ["if", "not", "exists", "only", "table", "column", "[", "]"]
            .iter()
            .any(|it| word.eq_ignore_ascii_case(it))
    };
    let words: Vec<_> = words.take(16).filter(|word| !is_filler(word)).collect();
    let qualifiers = words.iter().skip(1).step_by(2).take_while(|word| **word == ".").count();
    Some(words.get(2 * qualifiers)?.trim_matches(['"', '`']))
}
