//! Tests that are skipped at run time, with nothing in their own file to show it.

use pawl_core::{Gate, Rule, Severity};
use pawl_tools::{Job, Order, Outcome, Side, TestResult};

use super::{Tooling, locate};
use crate::candidate::Candidate;

pub(super) static TEST_NOT_RUN: Rule = Rule {
    gate: Gate::Tests,
    name: "test-not-run",
    severity: Severity::Review,
    summary: "A test that passed on the base is now skipped, though its file is as it was.",
    explanation: "The code under test, a fixture or a setting makes the runner skip it.",
    example: "",
    help: "remove what skips it, and make it pass",
};

pub(super) fn find(tooling: &Tooling<'_>, job: &Job, head: &[TestResult]) -> Vec<Candidate> {
    let change = tooling.change;
    // Gate `tamper` answers for a test whose file changed.
    let is_unchanged = |path| {
        let [before, after] = [change.base, change.head].map(|side| side.snapshot().get(path));
        before.is_some() && before == after
    };
    let is_skipped = |test: &&TestResult| test.outcome == Outcome::Skipped;
    let skipped: Vec<_> =
        head.iter().filter(is_skipped).filter(|it| is_unchanged(&it.path)).collect();
    let mut targets: Vec<_> = skipped.iter().map(|test| &*test.path).collect();
    targets.sort_unstable();
    targets.dedup();
    if targets.is_empty() || !job.applies_to(change.base) {
        return Vec::new();
    }
    let order = Order { job, side: Side::Other(change.base), targets: &targets };
    let base = tooling.workshop.run(order).unwrap_or_default();
    let lost =
        skipped.iter().filter(|it| base.outcome(&it.path, &it.name) == Some(&Outcome::Passed));
    lost.filter_map(|test| {
        let (file, span) = locate(change.head, &test.path, test.line, 0, &[])?;
        let message = format!("`{}` passed before, and is now skipped", test.name);
        Some(Candidate::new(&TEST_NOT_RUN, &file, span, message).key(&test.name))
    })
    .collect()
}
