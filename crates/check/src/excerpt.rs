//! What a finding may show of a file. All text that leaves the engine passes through here.

use std::ops::Range;

use pawl_core::Excerpt;
use pawl_index::File;
use pawl_syntax::Span;

const MASK: &str = "********";

/// How many characters of each part of a line are shown.
const WIDTH: usize = 100;

/// Masks the secrets of one file.
pub(crate) struct Censor<'f> {
    file: &'f File<'f>,
    /// In order. The whole file is scanned, since a line alone may not show that it holds one.
    secrets: Vec<Range<usize>>,
}

impl<'f> Censor<'f> {
    pub(crate) fn new(file: &'f File<'f>) -> Self {
        let secrets = pawl_secrets::scan(file.path(), file.text());
        Self { file, secrets: secrets.into_iter().map(|secret| secret.span).collect() }
    }

    /// The first line of `span`.
    pub(crate) fn excerpt(&self, span: Span, removed: bool) -> Option<Excerpt> {
        let line = self.file.line_span(span.start).range();
        if span == Span::default() || line.is_empty() {
            return None;
        }
        let start = (span.start as usize).min(line.end);
        let end = (span.end as usize).clamp(start, line.end);
        let before = self.masked(line.start..start);
        let cut = before.char_indices().rev().nth(WIDTH).map_or(0, |(offset, _)| offset);
        Some(Excerpt {
            before: format!("{}{}", if cut > 0 { "…" } else { "" }, visible(&before[cut..])),
            marked: shortened(&self.masked(start..end)),
            after: shortened(&self.masked(end..line.end)),
            removed,
        })
    }

    /// A message about this file.
    pub(crate) fn message(&self, message: &str) -> String {
        let values = self.secrets.iter().filter_map(|secret| self.file.text().get(secret.clone()));
        let quoted = values.filter(|value| value.len() <= message.len() && message.contains(value));
        visible(&quoted.fold(message.to_owned(), |message, value| message.replace(value, MASK)))
    }

    fn masked(&self, range: Range<usize>) -> String {
        let text = |range: Range<usize>| self.file.text().get(range).unwrap_or_default();
        let (mut masked, mut done) = (String::new(), range.start);
        let first = self.secrets.partition_point(|secret| secret.end <= range.start);
        for secret in self.secrets[first..].iter().take_while(|secret| secret.start < range.end) {
            masked += text(done..secret.start.max(done));
            masked += MASK;
            done = secret.end.clamp(done, range.end);
        }
        masked + text(done..range.end)
    }
}

/// Masks text that is about no one file, such as a gap that quotes a command.
pub(crate) fn censor(text: &mut String) {
    *text = pawl_secrets::redact(text).lines().map(visible).collect::<Vec<_>>().join("\n");
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(WIDTH) {
        Some((offset, _)) => visible(&text[..offset]) + "…",
        None => visible(text),
    }
}

/// Spells out the characters that could steer a terminal or a model without being seen.
fn visible(text: &str) -> String {
    let is_hidden = |c: char| {
        c.is_control() && c != '\t'
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
            || matches!(c, '\u{e0000}'..='\u{e01ef}')
    };
    text.chars().fold(String::new(), |mut shown, c| {
        match is_hidden(c) {
            true => shown.extend(c.escape_default()),
            false => shown.push(c),
        }
        shown
    })
}
