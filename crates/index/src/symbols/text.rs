//! The symbols of files that Pawl reads as text: SQL, markup, style sheets and prose.

use std::ops::Range;

use pawl_syntax::{Span, markdown, sql};

use super::{Found, SymbolKind};
use crate::File;

fn found(name: String, kind: SymbolKind, range: Range<usize>) -> Found {
    Found { name, kind, span: range.into(), head: Span::default() }
}

/// SQL's `CREATE TABLE`, and Prisma's `model`.
pub(super) fn tables(file: &File<'_>) -> Vec<Found> {
    let tokens: Vec<_> = sql::tokens(file.text()).filter(|it| !it.is_comment).collect();
    let starts = tokens.windows(3).enumerate().filter_map(|(at, words)| {
        let is = |position: usize, word: &str| words[position].text.eq_ignore_ascii_case(word);
        let (name, last) = match () {
            () if is(0, "create") && is(1, "table") => {
                (sql::name(tokens[at + 2..].iter().map(|it| it.text))?, ";")
            }
            () if is(0, "model") && is(2, "{") => (words[1].text, "}"),
            () => return None,
        };
        let end = tokens[at..]
            .iter()
            .find(|it| it.text == last)
            .map_or(file.text().len(), |it| it.span.end as usize);
        Some(found(name.to_owned(), SymbolKind::Table, words[0].span.start as usize..end))
    });
    starts.collect()
}

pub(super) fn html_ids(file: &File<'_>) -> Vec<Found> {
    let text = file.text();
    let is_attribute = |&(at, _): &(usize, &str)| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(2_000))..at];
        before.ends_with(char::is_whitespace)
            && before.rfind('<') > before.rfind('>')
            && before.rfind("<!--") <= before.rfind("-->")
    };
    let ids = text.match_indices("id=").filter(is_attribute).filter_map(|(at, _)| {
        let value = text[at + 3..]
            .trim_start_matches(['"', '\''])
            .split(['"', '\'', '>', ' ', '\n'])
            .next()?;
        // A template computes any other.
        let is_fixed =
            !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "-_:.".contains(c));
        is_fixed.then(|| found(format!("#{value}"), SymbolKind::HtmlId, at..at + 3))
    });
    ids.collect()
}

pub(super) fn css_rules(file: &File<'_>) -> Vec<Found> {
    let text = file.text();
    let (mut rules, mut open) = (Vec::new(), Vec::<(Range<usize>, bool)>::new());
    let (mut start, mut at) = (0, 0);
    while let Some(next) = text[at..].find(['{', '}', ';', '"', '\'', '/']) {
        let (position, rest) = (at + next, &text[at + next..]);
        let through = |skip: usize, end: &str| {
            position + rest[skip..].find(end).map_or(rest.len(), |it| skip + it + end.len())
        };
        at = position + 1;
        match &rest[..1] {
            quote @ ("\"" | "'") => at = through(1, quote),
            "/" if rest.starts_with("/*") => (at, start) = (through(2, "*/"), through(2, "*/")),
            "/" if rest.starts_with("//") && text[start..position].trim().is_empty() => {
                (at, start) = (through(2, "\n"), through(2, "\n"));
            }
            "/" => {}
            "{" => {
                let selector = position - text[start..position].trim_start().len()..position;
                let is_frames = text[selector.clone()].contains("keyframes")
                    || open.last().is_some_and(|(_, is_frames)| *is_frames);
                open.push((selector, is_frames));
                start = at;
            }
            sign => {
                let closed =
                    (sign == "}").then(|| open.pop()).flatten().filter(|(selector, is_frames)| {
                        !is_frames && !text[selector.clone()].starts_with('@')
                    });
                rules.extend(closed.map(|(selector, _)| {
                    let name =
                        text[selector.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
                    found(name, SymbolKind::CssRule, selector.start..at)
                }));
                start = at;
            }
        }
    }
    rules
}

/// A heading reaches to the next one.
pub(super) fn headings(file: &File<'_>) -> Vec<Found> {
    let (text, is_markdown) = (file.text(), !file.path().ends_with(".rst"));
    let mut skipped = if is_markdown { markdown::code(text) } else { Vec::new() };
    skipped.extend(
        text.strip_prefix("---\n").and_then(|rest| rest.find("\n---")).map(|end| 0..end + 8),
    );
    let lines: Vec<_> = text
        .split_inclusive('\n')
        .scan(0, |start, line| {
            Some((std::mem::replace(start, *start + line.len()), line.trim_end()))
        })
        .collect();
    let is_rule = |line: &str| {
        line.len() >= 3 && ['=', '-', '~', '^'].iter().any(|&sign| line.chars().all(|c| c == sign))
    };
    let titles = lines.iter().enumerate().filter_map(|(position, &(start, line))| {
        let marked = line
            .trim_start_matches('#')
            .strip_prefix(' ')
            .filter(|_| is_markdown && line.starts_with('#'));
        let is_underlined = lines.get(position + 1).is_some_and(|(_, next)| is_rule(next))
            && !line.is_empty()
            && !is_rule(line)
            && !line.starts_with(' ');
        let title = marked.or(is_underlined.then_some(line))?;
        let is_code = skipped
            .iter()
            .any(|range| range.contains(&start) && range.contains(&(start + line.len())));
        (!is_code).then(|| (start, title.trim_matches(['#', ' '])))
    });
    let titles: Vec<_> = titles.collect();
    let ends = titles.iter().skip(1).map(|&(start, _)| start).chain([text.len()]);
    titles
        .iter()
        .zip(ends)
        .map(|(&(start, title), end)| found(title.to_owned(), SymbolKind::Heading, start..end))
        .collect()
}
