//! Workflow commands, which GitHub Actions shows beside the code.

use std::fmt;

use pawl_core::{Finding, Verdict};

use super::{allowance, summary};

pub(super) fn write(f: &mut fmt::Formatter<'_>, verdict: &Verdict) -> fmt::Result {
    annotate(f, verdict)?;
    writeln!(f, "{}: {}", verdict.verdict, summary(verdict))
}

pub(super) fn annotate(f: &mut fmt::Formatter<'_>, verdict: &Verdict) -> fmt::Result {
    for finding in &verdict.findings {
        let Finding { id, gate, rule, line, column, message, help, .. } = finding;
        let level = if finding.blocks(verdict.strict) { "error" } else { "warning" };
        let (file, title) =
            (property(&finding.path), property(&format!("pawl: {gate}/{rule} ({id})")));
        let text = data(&format!("{message}\nhelp: {help}"));
        writeln!(f, "::{level} file={file},line={line},col={column},title={title}::{text}")?;
    }
    for gap in &verdict.unverified {
        let file =
            gap.path.as_ref().map(|path| format!("file={},", property(path))).unwrap_or_default();
        let title = property(&format!("pawl: {} is unverified ({})", gap.gate, gap.id));
        writeln!(
            f,
            "::error {file}title={title}::{}",
            data(&format!("{}\nhelp: {}", gap.message, gap.help))
        )?;
    }
    for allowed in &verdict.allowed {
        let title = property(&format!("pawl: allowed {}", allowed.allowance.rule));
        writeln!(f, "::notice title={title}::{}", data(&allowance(&allowed.allowance)))?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
