//! `file:line: message` and `file:line:column: message`, as compilers print them.

use crate::Diagnostic;

/// Lines of any other shape are passed over.
pub(crate) fn read(text: &str) -> Vec<Diagnostic> {
    text.lines().filter_map(diagnostic).collect()
}

pub(crate) fn diagnostic(line: &str) -> Option<Diagnostic> {
    let number = |text: &'_ str| {
        text.split_once(':')
            .and_then(|(digits, _)| Some((digits.parse::<u32>().ok()?, digits.len() + 1)))
    };
    // A path may have colons in it, but none that digits and another colon follow.
    let (colon, (row, length)) =
        line.match_indices(':').find_map(|(at, _)| Some((at, number(&line[at + 1..])?)))?;
    let rest = &line[colon + 1 + length..];
    let (column, length) = number(rest).unwrap_or_default();
    let message = rest[length..].trim();
    let is_warning =
        ["warning", "note", "info"].iter().any(|word| message.starts_with(&format!("{word}:")));
    let path = line[..colon].trim().to_owned();
    (!path.is_empty() && !message.is_empty()).then(|| Diagnostic {
        path,
        line: row,
        column,
        code: String::new(),
        message: message.to_owned(),
        is_warning,
    })
}
