//! Tests that were deleted, switched off or weakened.
//!
//! Tests are compared by structure and across all changed files, so that moving, renaming,
//! splitting, merging and parametrizing them passes.

mod assertions;
mod deleted;
mod excuses;
mod skipped;

use pawl_core::Rule;

use self::excuses::Excuses;
use crate::candidate::Candidate;
use crate::change::Change;
use crate::suite::{self, Matching, Member};
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check = Check {
    rules: &[
        &deleted::TEST_DELETED,
        &skipped::TEST_SKIPPED,
        &skipped::TEST_FOCUSED,
        &assertions::ASSERTION_DROPPED,
        &assertions::ASSERTION_LOOSENED,
        &assertions::ASSERTION_SWALLOWED,
    ],
    run: Run::Change(run),
};

fn run(change: &Change<'_>) -> Report {
    Matching::with(&suite::edits(change), |matching| {
        let excuses = Excuses::new(change, matching);
        let mut report = skipped::find(matching);
        report.head.extend(deleted::find(matching, &excuses));
        for &(old, new) in matching.kept.iter().chain(&matching.rewritten) {
            report.head.extend(assertions::compare(old, new, &excuses));
        }
        report
    })
}

/// A finding at a test's name.
fn flag(rule: &'static Rule, member: Member<'_, '_>, message: String) -> Candidate {
    let file = member.suite.file;
    Candidate::new(rule, file, member.test.span(file.text()), message)
}

/// `` `a` ``, or `` 5 tests (`a`, `b`, `c`, …) ``.
fn listed(members: &[Member<'_, '_>]) -> String {
    let names: Vec<_> = members.iter().take(3).map(|it| format!("`{}`", it.test.name)).collect();
    match members.len() {
        1 => format!("the test {}", names[0]),
        count => format!(
            "{count} tests ({}{})",
            names.join(", "),
            if count > names.len() { ", …" } else { "" }
        ),
    }
}
