//! For people, in the manner of rustc: the code, the cause, what to do.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Message, Origin, Renderer, Snippet};
use pawl_core::{Allowance, Excerpt, Finding, Severity, Verdict};

use super::{allowance, printable, status_style, summary};
use crate::ui::{BOLD, DIM};

pub(super) fn write(f: &mut fmt::Formatter<'_>, verdict: &Verdict) -> fmt::Result {
    for finding in &verdict.findings {
        writeln!(f, "{}\n", render(finding, finding.blocks(verdict.strict)))?;
    }
    for gap in &verdict.unverified {
        let title = Level::WARNING
            .with_name("unverified")
            .primary_title(printable(&gap.message))
            .id(gap.gate.name());
        let group = Group::with_title(title)
            .elements(gap.detail.as_deref().map(words))
            .element(Level::HELP.message(&gap.help))
            .element(Level::NOTE.message(way_out(gap.id)));
        writeln!(f, "{}\n", Renderer::styled().render(&[group]))?;
    }
    for note in &verdict.notes {
        writeln!(f, "{DIM}note[{}]: {}{DIM:#}", note.gate, printable(&note.message))?;
    }
    for allowed in &verdict.allowed {
        writeln!(
            f,
            "{DIM}allowed[{}]: {}{DIM:#}",
            printable(&allowed.allowance.rule),
            allowance(&allowed.allowance)
        )?;
        if !allowed.in_head {
            writeln!(
                f,
                "  it counts elsewhere only once `{}` is committed",
                Allowance::path(allowed.allowance.id)
            )?;
        }
    }
    let style = status_style(verdict.verdict);
    writeln!(f, "{style}{}{style:#}{BOLD}: {}{BOLD:#}", verdict.verdict, summary(verdict))
}

fn render(finding: &Finding, blocks: bool) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Review => Level::ERROR.with_name("review"),
        Severity::Warning => Level::WARNING,
    };
    let (path, line) = (printable(&finding.path), finding.line as usize);
    let mut group = Group::with_title(
        level.primary_title(&finding.message).id(format!("{}/{}", finding.gate, finding.rule)),
    );
    group = match &finding.excerpt {
        Some(Excerpt { before, marked, after, removed }) => {
            let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
            let mark = mark.label(removed.then_some("in an earlier version"));
            group.element(
                Snippet::source(format!("{before}{marked}{after}"))
                    .path(path)
                    .line_start(line)
                    .annotation(mark),
            )
        }
        None => group.element(Origin::path(path).line(line)),
    };
    group = group
        .elements(finding.detail.as_deref().map(words))
        .element(Level::HELP.message(&finding.help));
    if blocks {
        group = group.element(Level::NOTE.message(way_out(finding.id)));
    }
    Renderer::styled().render(&[group])
}

fn words(detail: &str) -> Message<'_> {
    Level::NOTE.with_name("output").message(detail)
}

fn way_out(id: pawl_core::Id) -> String {
    format!("a person can let this through: pawl allow {id} --reason \"…\"")
}
