//! A verdict in few words, for a model: what to fix first comes first, and what is left out is counted.

use pawl_core::{Finding, Gap, Id, Verdict, count};

/// Agents cut a hook's words at 10,000 characters.
const BUDGET: usize = 6_000;

/// The words, and the ids of what they tell.
pub fn of(verdict: &Verdict) -> (String, Vec<Id>) {
    let findings = verdict.findings.iter().map(|it| (it.id, finding(it)));
    let entries = findings.chain(verdict.unverified.iter().map(|it| (it.id, gap(it))));
    let mut size = 0;
    let (ids, mut told): (Vec<_>, Vec<_>) = entries
        .take_while(|(_, words)| {
            let is_first = size == 0;
            size += words.len();
            is_first || size <= BUDGET
        })
        .unzip();
    let left = verdict.findings.len() + verdict.unverified.len() - ids.len();
    told.extend(
        (left > 0)
            .then(|| format!("{} left out; `pawl check` shows all.", count(left, "more finding"))),
    );
    (told.join("\n"), ids)
}

fn finding(
    Finding { id, gate, rule, severity, path, line, message, help, detail, .. }: &Finding,
) -> String {
    format!(
        "- {}:{line}: {severity}[{gate}/{rule}] {message} ({id}){}\n  fix: {help}",
        path.escape_debug(),
        indented(detail.as_deref())
    )
}

fn gap(Gap { gate, message, help, detail, .. }: &Gap) -> String {
    format!("- unverified[{gate}] {message}{}\n  fix: {help}", indented(detail.as_deref()))
}

fn indented(detail: Option<&str>) -> String {
    detail.into_iter().flat_map(str::lines).take(8).map(|line| format!("\n  | {line}")).collect()
}
