//! An audit as one page. Every bar stands beside its numbers, so colour carries nothing alone.

use std::fmt::{self, Formatter};

use pawl_ops::audit::Audit;

use super::outline::{self, Bar, Section};
use crate::report::printable;

pub(super) fn write(f: &mut Formatter<'_>, audit: &Audit) -> fmt::Result {
    let name = escaped(&audit.name);
    writeln!(f, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
    writeln!(f, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    writeln!(
        f,
        r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#
    )?;
    writeln!(f, "<title>Audit of {name}</title>\n<style>\n{}</style>", include_str!("page.css"))?;
    writeln!(f, "<main>\n<h1>Audit of {name}</h1>\n<p>{}</p>", inline(&outline::summary(audit)))?;

    let total = &audit.coverage;
    let open = audit.unguarded_mutations.len();
    let guards = vec![
        ("guarded", total.guarded),
        ("unguarded mutations", open),
        ("other", total.routes - total.guarded - open),
    ];
    if total.routes > 0 {
        writeln!(f, r#"<div class="rings">"#)?;
        ring(f, "Routes that an active spec covers", &outline::bar(total))?;
        ring(f, "Routes with a guard", &guards)?;
        writeln!(f, "</div>")?;
    }
    outline::sections(audit).iter().try_for_each(|it| section(f, it))?;
    writeln!(f, "</main>\n</html>")
}

/// A ring whose middle gives the share of the first part.
fn ring(f: &mut Formatter<'_>, title: &str, parts: &Bar) -> fmt::Result {
    let whole = size(parts);
    let share = outline::percent(parts[0].1, whole);
    writeln!(f, r#"<figure><svg viewBox="0 0 40 40" role="img" aria-label="{title}: {share}%">"#)?;
    for (name, start, length) in spans(parts) {
        writeln!(
            f,
            r#"<circle class="{name}" cx="20" cy="20" r="16" pathLength="{whole}" stroke-dasharray="{length} {whole}" stroke-dashoffset="-{start}" transform="rotate(-90 20 20)"/>"#
        )?;
    }
    writeln!(f, r#"<text x="20" y="22.5">{share}%</text></svg>"#)?;
    write!(f, "<figcaption><b>{title}</b>")?;
    parts.iter().try_for_each(|(name, size)| {
        write!(f, r#"<span><i class="{name}"></i>{size} {name}</span>"#)
    })?;
    writeln!(f, "</figcaption></figure>")
}

fn section(f: &mut Formatter<'_>, section: &Section) -> fmt::Result {
    writeln!(f, "<h2>{}</h2>", section.title)?;
    if !section.note.is_empty() {
        writeln!(f, "<p>{}</p>", inline(&section.note))?;
    }
    let Some(first) = section.rows.first() else { return Ok(()) };
    let is_count =
        |column: usize| !section.bars.is_empty() && first[column].parse::<usize>().is_ok();
    let class = |column| if is_count(column) { r#" class="count""# } else { "" };
    write!(f, r#"<div class="table"><table><tr>"#)?;
    for (column, name) in section.heading.iter().enumerate() {
        write!(f, "<th{}>{name}</th>", class(column))?;
    }
    writeln!(f, "{}</tr>", if section.bars.is_empty() { "" } else { r#"<td class="bar"></td>"# })?;
    let longest = section.bars.iter().map(size).max().unwrap_or_default().max(1);
    for (position, row) in section.rows.iter().enumerate() {
        write!(f, "<tr>")?;
        row.iter().enumerate().try_for_each(|(column, cell)| {
            write!(f, "<td{}>{}</td>", class(column), inline(cell))
        })?;
        if let Some(bar) = section.bars.get(position) {
            write!(
                f,
                r#"<td class="bar"><svg viewBox="0 0 {longest} 1" preserveAspectRatio="none" aria-hidden="true">"#
            )?;
            for (name, start, length) in spans(bar) {
                write!(
                    f,
                    r#"<rect class="{name}" x="{start}" width="{length}" height="1"><title>{length} {name}</title></rect>"#
                )?;
            }
            write!(f, "</svg></td>")?;
        }
        writeln!(f, "</tr>")?;
    }
    writeln!(f, "</table></div>")
}

fn size(bar: &Bar) -> usize {
    bar.iter().map(|(_, size)| size).sum()
}

/// The name, start and length of each part that is not empty.
fn spans(bar: &Bar) -> impl Iterator<Item = (&'static str, usize, usize)> {
    bar.iter().filter(|(_, length)| *length > 0).scan(0, |end, &(name, length)| {
        *end += length;
        Some((name, *end - length, length))
    })
}

/// Text in which only pairs of backquotes mean anything.
fn inline(text: &str) -> String {
    let (mut html, text) = (String::new(), escaped(text));
    let mut rest = &*text;
    while let Some((before, (code, after))) =
        rest.split_once('`').and_then(|(a, b)| Some((a, b.split_once('`')?)))
    {
        html.extend([before, "<code>", code, "</code>"]);
        rest = after;
    }
    html + rest
}

fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
