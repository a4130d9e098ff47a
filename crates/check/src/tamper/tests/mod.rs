//! Tests that were deleted, switched off or weakened.
//!
//! Tests are compared by structure and across all changed files, so that moving, renaming,
//! splitting, merging and parametrizing them passes.

mod assertions;
mod deleted;
mod excuses;
mod skipped;
mod stand_ins;

use pawl_core::Rule;
use pawl_syntax::Span;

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
            report.head.extend(stand_ins::compare(old, new));
        }
        report.head.extend(stand_ins::in_conftests(change));
        report.head.extend(skipped::moved_out_of_sight(change, matching));
        report
    })
}

/// What the change did to one test.
pub(crate) struct TestChange {
    /// In the base, unless the test is new.
    pub(crate) path: String,
    pub(crate) span: Span,
    pub(crate) name: String,
    pub(crate) fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Added,
    /// It asks for something else, or went with its subject.
    Changed,
    /// Some rule of this module has a finding about it, be that only a warning.
    Weakened,
}

/// The tests that are new, changed or gone.
pub(crate) fn fates(change: &Change<'_>) -> Vec<TestChange> {
    Matching::with(&suite::edits(change), |matching| {
        let excuses = Excuses::new(change, matching);
        let lost = deleted::lost(matching, &excuses);
        let is_lost = |old: Member<'_, '_>| lost.iter().any(|it| it.test.node == old.test.node);
        let paired = matching.kept.iter().chain(&matching.rewritten).filter_map(|&(old, new)| {
            let is_weakened = is_lost(old)
                || skipped::newly_skipped(Some(old), new).is_some()
                || stand_ins::compare(old, new).is_some()
                || !assertions::compare(old, new, &excuses).is_empty();
            let is_changed = old.test.name != new.test.name || excuses::differs(old, new);
            is_weakened
                .then_some((old, Fate::Weakened))
                .or(is_changed.then_some((old, Fate::Changed)))
        });
        let removed = matching
            .removed
            .iter()
            .map(|&old| (old, if is_lost(old) { Fate::Weakened } else { Fate::Changed }));
        let all = paired.chain(removed).chain(matching.added.iter().map(|&new| (new, Fate::Added)));
        let changes =
            all.filter(|(it, _)| !it.test.is_helper).map(|(Member { suite, test, .. }, fate)| {
                TestChange {
                    path: suite.file.path().to_owned(),
                    span: test.span(suite.file.text()),
                    name: test.name.to_owned(),
                    fate,
                }
            });
        changes.collect()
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
