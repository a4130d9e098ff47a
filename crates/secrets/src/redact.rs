//! Masking secrets in what is shown or stored.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{is_base64, is_word};
use crate::{Place, find_all, value};

/// What stands in place of a secret.
pub const MASK: &str = "[redacted]";

/// `text` with every secret masked, and its line breaks kept.
///
/// A line is often shown without those around it, so this also masks what could be a line of a
/// private key, or a value whose name is on the line above.
pub fn redact(text: &str) -> Cow<'_, str> {
    let secrets = find_all(text, Place::Credentials).into_iter().map(|secret| secret.span);
    let mut spans: Vec<_> = secrets.chain(strays(text)).collect();
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let (mut masked, mut done) = (String::new(), 0);
    for span in spans {
        if span.start >= done {
            masked.push_str(&text[done..span.start]);
            masked.push_str(MASK);
        }
        masked.extend(text[done.clamp(span.start, span.end)..span.end].matches('\n'));
        done = done.max(span.end);
    }
    Cow::Owned(masked + &text[done..])
}

/// The random runs that fill a line, or are as long as a line of a key.
fn strays(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_part = |byte: &u8| is_base64(*byte) || is_word(*byte);
    let runs = text.as_bytes().split(move |byte| !is_part(byte)).scan(0, |start, run| {
        let span = *start..*start + run.len();
        *start = span.end + 1;
        Some(span)
    });
    runs.filter(|span| span.len() >= 12).filter(|span| {
        let run = &text[span.clone()];
        let is_alone = || {
            let before = text[..span.start].chars().rev().take_while(|&c| c != '\n');
            let after =
                text[span.end..].trim_start_matches("\\n").chars().take_while(|&c| c != '\n');
            !before.chain(after).any(char::is_alphanumeric)
        };
        run.len() >= 48 && value::is_random_base64(run) || value::is_random(run) && is_alone()
    })
}
