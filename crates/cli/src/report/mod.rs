//! One verdict, in many formats.

mod github;
pub(crate) mod markdown;
mod sarif;
mod text;

use std::fmt;
use std::io::Write;

use pawl_core::{Allowance, Error, Result, Severity, Status, Verdict, count};
use pawl_ops::ci::{Ci, Service};

use crate::ui;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Format {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// For a pull request or a step summary
    Markdown,
}

pub(crate) fn print(verdict: &Verdict, format: Format) -> Result<()> {
    let write = match format {
        Format::Json => return ui::print_json(verdict),
        Format::Sarif => return ui::print_json(&sarif::log(verdict)),
        Format::Text => text::write,
        Format::Github => github::write,
        Format::Markdown => markdown::write,
    };
    ui::print(fmt::from_fn(|f| write(f, verdict)))
}

/// Adds the verdict to a CI job's page, and annotates the code beside any text that was printed.
pub(crate) fn publish(verdict: &Verdict, format: Format, ci: &Ci) -> Result<()> {
    if ci.service == Service::GitHub && matches!(format, Format::Text) {
        ui::print(fmt::from_fn(|f| github::annotate(f, verdict)))?;
    }
    let Some(path) = ci.summary() else { return Ok(()) };
    let mut page = fmt::from_fn(|f| markdown::write(f, verdict)).to_string();
    // GitHub drops a summary of more than 1 MiB.
    page.truncate(page.floor_char_boundary(900_000));
    let file = std::fs::File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| writeln!(file, "{page}"))
        .map_err(|cause| Error::io("write", &path, cause))
}

pub(crate) fn status_style(status: Status) -> anstyle::Style {
    match status {
        Status::Pass => ui::GOOD,
        Status::Fail => ui::BAD,
        Status::Unverified | Status::Skipped => ui::UNSURE,
    }
}

/// What follows the verdict's word: `1 new finding in 2 changed files (1 old, not counted)`.
pub(crate) fn summary(verdict: &Verdict) -> String {
    if verdict.files == 0 {
        return "nothing has changed".to_owned();
    }
    let warnings = verdict.findings.iter().filter(|it| it.severity == Severity::Warning).count();
    let counts = [(verdict.findings.len() - warnings, "new finding"), (warnings, "warning")];
    let found: Vec<_> =
        counts.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| count(n, noun)).collect();
    let found = if found.is_empty() { "no new findings".to_owned() } else { found.join(" and ") };

    let skipped = verdict.gates.iter().filter(|gate| gate.status == Status::Skipped).count();
    let is_fast = verdict
        .gates
        .iter()
        .all(|gate| gate.name.is_built_in() == (gate.status != Status::Skipped));
    let notes = [
        (
            verdict.unverified.len(),
            format!("{} not checked", count(verdict.unverified.len(), "thing")),
        ),
        (verdict.allowed.len(), format!("{} allowed", verdict.allowed.len())),
        (verdict.debt, format!("{} old, not counted", verdict.debt)),
        (
            skipped,
            if is_fast {
                "built-in gates only".to_owned()
            } else {
                format!("{} skipped", count(skipped, "gate"))
            },
        ),
    ];
    let notes: Vec<_> = notes.into_iter().filter(|(n, _)| *n > 0).map(|(_, note)| note).collect();
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    format!("{found} in {}{notes}", count(verdict.files, "changed file"))
}

/// One line that says what was allowed, by whom and why.
fn allowance(allowance: &Allowance) -> String {
    let Allowance { path, message, approved_by, reason, .. } = allowance;
    let place = path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default();
    printable(&format!("{place}{message}; {approved_by}: \"{reason}\""))
}

/// Users' text on one line, with nothing in it that a terminal or a CI runner would obey.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
