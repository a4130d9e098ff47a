//! For a pull request or a step summary.

use std::fmt;

use pawl_core::{Finding, Verdict};

use super::{allowance, printable, summary};

pub(super) fn write(f: &mut fmt::Formatter<'_>, verdict: &Verdict) -> fmt::Result {
    writeln!(f, "## Pawl: {}\n\n{}", verdict.verdict, summary(verdict))?;
    if !verdict.findings.is_empty() {
        writeln!(
            f,
            "\n| severity | rule | where | finding | what to do | id |\n|---|---|---|---|---|---|"
        )?;
    }
    for Finding { id, gate, rule, severity, path, line, message, help, .. } in &verdict.findings {
        let [place, message, help] =
            [&format!("`{path}:{line}`"), message, help].map(|text| inline(text));
        writeln!(
            f,
            "| {severity} | {gate}/{} | {place} | {message} | {help} | `{id}` |",
            inline(rule)
        )?;
    }
    if !verdict.unverified.is_empty() {
        writeln!(f, "\n### Not checked\n")?;
    }
    for gap in &verdict.unverified {
        writeln!(
            f,
            "- {}: {}; {} (`{}`)",
            gap.gate,
            inline(&gap.message),
            inline(&gap.help),
            gap.id
        )?;
    }
    for note in &verdict.notes {
        writeln!(f, "\n{}: {}", note.gate, inline(&note.message))?;
    }
    if !verdict.allowed.is_empty() {
        writeln!(f, "\n### Allowed\n")?;
    }
    for allowed in &verdict.allowed {
        writeln!(
            f,
            "- {}: {}",
            inline(&allowed.allowance.rule),
            inline(&allowance(&allowed.allowance))
        )?;
    }
    Ok(())
}

/// Text in which only backquotes mean anything. Tags stand for them, since a table cell cannot
/// hold every code span.
pub(crate) fn inline(text: &str) -> String {
    let text = printable(text);
    let parts: Vec<_> = text.split('`').collect();
    let parts = parts.iter().enumerate().map(|(position, part)| match position % 2 {
        0 => escaped(part),
        _ if position + 1 == parts.len() => escaped(&format!("`{part}")),
        _ => format!("<code>{}</code>", escaped(part)),
    });
    parts.collect()
}

fn escaped(text: &str) -> String {
    let is_markup = |c: char| "\\`*_[]<>|&~@#$".contains(c);
    text.chars().map(|c| if is_markup(c) { format!("\\{c}") } else { c.to_string() }).collect()
}
