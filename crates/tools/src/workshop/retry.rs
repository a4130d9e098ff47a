//! Tells a test that fails from one that is flaky.

use super::Order;
use super::bench::Bench;
use crate::{Failure, Outcome, Report, Side, Takes, TestResult};

/// The order's report. Tests that failed on the head have been tried a second time.
pub(super) fn settled(bench: &Bench<'_>, order: Order<'_>) -> Result<Report, Failure> {
    let mut report = bench.run(order.job, order.targets)?;
    let mut files: Vec<_> = report.failures().map(|(test, _)| &*test.path).collect();
    let is_uncompiled =
        report.failures().all(|(_, words)| words.starts_with(TestResult::UNCOMPILED));
    if is_uncompiled || !matches!(order.side, Side::Head) {
        return Ok(report);
    }
    files.sort_unstable();
    files.dedup();
    let is_narrower = order.job.tool.takes != Takes::Suite
        && files.iter().all(|path| bench.index.file(path).is_some())
        && files != order.targets;
    let has_recovered = |again: &Report| {
        report
            .failures()
            .any(|(test, _)| again.outcome(&test.path, &test.name) == Some(&Outcome::Passed))
    };
    // A test that passes alone may be broken by those before it, so only the same run can clear it.
    if is_narrower && !bench.run(order.job, &files).is_ok_and(|again| has_recovered(&again)) {
        return Ok(report);
    }
    let again = bench.run(order.job, order.targets).unwrap_or_default();
    for test in &mut report.tests {
        if let (Outcome::Failed(words), Some(Outcome::Passed)) =
            (&test.outcome, again.outcome(&test.path, &test.name))
        {
            test.outcome = Outcome::Flaky(words.clone());
        }
    }
    Ok(report)
}
