//! INI files as Python's `configparser` reads them.
//!
//! A section is a map and every value is a string, with its continuation lines joined by line
//! feeds. Dialects differ too much for any line to be called an error.

use std::ops::Range;

use super::Datum;
use crate::Kind;

struct Line<'a> {
    indent: usize,
    text: &'a str,
    span: Range<usize>,
}

impl<'a> Line<'a> {
    fn section(&self) -> Option<&'a str> {
        Some(self.text.strip_prefix('[')?.rsplit_once(']')?.0.trim())
    }
}

pub(super) fn read(text: &str) -> Vec<Datum<'_>> {
    let lines = lines(text);
    let mut rest = lines.as_slice();
    let mut pairs = options(&mut rest);
    while let Some(header) = rest.split_off_first() {
        let section = Datum::group(Kind::Map, header.span.clone(), options(&mut rest));
        pairs.push(Datum::pair(header.section().unwrap_or_default(), header.span.clone(), section));
    }
    vec![Datum::group(Kind::Map, 0..text.len(), pairs)]
}

/// The lines that are neither blank nor a comment.
fn lines(text: &str) -> Vec<Line<'_>> {
    let lines = text.split_inclusive('\n').scan(0, |offset, line| {
        let indent = line.len() - line.trim_start().len();
        let (start, text) = (*offset + indent, line.trim());
        *offset += line.len();
        Some(Line { indent, text, span: start..start + text.len() })
    });
    lines.filter(|line| !line.text.is_empty() && !line.text.starts_with(['#', ';'])).collect()
}

/// Takes the options that stand before the next section.
fn options<'a>(rest: &mut &[Line<'a>]) -> Vec<Datum<'a>> {
    let mut pairs = Vec::new();
    while let [line, after @ ..] = *rest
        && line.section().is_none()
    {
        let continued = after.iter().take_while(|next| next.indent > line.indent).count();
        let (more, after) = after.split_at(continued);
        let (key, first) = line.text.split_once(['=', ':']).unwrap_or((line.text, ""));
        let first = first.trim_start();
        let parts: Vec<_> = [first].into_iter().chain(more.iter().map(|it| it.text)).collect();
        let span = line.span.end - first.len()..more.last().unwrap_or(line).span.end;
        let value = Datum::scalar(Kind::String, parts.join("\n").trim_start().to_owned(), span);
        pairs.push(Datum::pair(key.trim_end(), line.span.clone(), value));
        *rest = after;
    }
    pairs
}
