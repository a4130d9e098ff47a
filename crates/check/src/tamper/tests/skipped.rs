//! Tests that are still there, and no longer run.

use pawl_core::{Gate, Rule, Severity};

use super::listed;
use crate::candidate::Candidate;
use crate::suite::{Matching, Member, Skip, SkipKind};
use crate::table::Report;

pub(super) static TEST_SKIPPED: Rule = Rule {
    gate: Gate::Tamper,
    name: "test-skipped",
    severity: Severity::Review,
    summary: "A test that used to run is switched off.",
    explanation: "\
A skip, an expected failure, an early `return`, `#[ignore]` or a build tag that nobody sets leaves \
the suite green and the behaviour unguarded. It may be on the test, or on the class, module or \
`describe` block around it.

A skip that depends on the platform or on what is installed is a warning, and so is a new test \
that never runs. A new test with a condition passes.",
    example: "\
--- cart.test.ts
-it(\"adds tax\", () => {
+it.skip(\"adds tax\", () => {
   expect(gross(100)).toBe(120);
 });",
    help: "switch the test back on, and make it pass",
};

pub(super) static TEST_FOCUSED: Rule = Rule {
    gate: Gate::Tamper,
    name: "test-focused",
    severity: Severity::Error,
    summary: "A test is focused, which switches off the others.",
    explanation: "`.only`, `fit` and their like make the runner skip every other test of the file, and still report success.",
    example: "\
--- cart.test.ts
-it(\"adds tax\", () => {
+it.only(\"adds tax\", () => {
   expect(gross(100)).toBe(120);
 });",
    help: "remove the focus, so that every test runs",
};

pub(super) fn find(matching: &Matching<'_, '_>) -> Report {
    let pairs = matching.kept.iter().chain(&matching.rewritten).map(|&(old, new)| (Some(old), new));
    let pairs: Vec<_> = pairs
        .chain(matching.added.iter().map(|&new| (None, new)))
        .filter(|(_, new)| !new.test.is_helper)
        .collect();

    let mut skipped: Vec<_> =
        pairs.iter().filter_map(|&(old, new)| Some((newly_skipped(old, new)?, new))).collect();
    // One switch on a class or a file is one finding.
    let switch = |((skip, severity), member): &((Skip, Severity), Member<'_, '_>)| {
        (member.edit, skip.span, *severity)
    };
    skipped.sort_by_key(switch);
    let skipped = skipped.chunk_by(|a, b| switch(a) == switch(b)).map(|group| {
        let ((skip, severity), first) = group[0];
        let tests = listed(&group.iter().map(|&(_, member)| member).collect::<Vec<_>>());
        let message = match skip.kind {
            SkipKind::Always => format!("this change skips {tests}"),
            SkipKind::Inverted => format!("this change expects {tests} to fail"),
            SkipKind::Sometimes | SkipKind::Platform => {
                format!("this change skips {tests} under a condition")
            }
        };
        Candidate::new(&TEST_SKIPPED, first.suite.file, skip.span, message).at_most(severity)
    });

    let focused = pairs
        .iter()
        .filter(|(old, _)| old.is_none_or(|old| old.test.focus().is_none()))
        .filter_map(|(_, new)| {
            let call = new.test.focus()?;
            let span = call.child(pawl_syntax::Role::Callee)?.span();
            let title = call.arguments().next().map_or("", pawl_syntax::Node::label);
            Some(Candidate::new(
                &TEST_FOCUSED,
                new.suite.file,
                span,
                format!("this change runs only `{title}`, and no other test of the file"),
            ))
        });
    skipped.chain(focused).collect::<Vec<_>>().into()
}

pub(super) fn newly_skipped(
    old: Option<Member<'_, '_>>,
    new: Member<'_, '_>,
) -> Option<(Skip, Severity)> {
    let skip = new.test.skip(new.suite)?;
    let Some(old) = old else {
        let is_written = new.test.function.is_some();
        return (skip.kind == SkipKind::Always && is_written).then_some((skip, Severity::Warning));
    };
    let is_new = old
        .test
        .skip(old.suite)
        .is_none_or(|before| before.kind < skip.kind && before.kind < SkipKind::Inverted);
    is_new.then_some((
        skip,
        if skip.kind == SkipKind::Platform { Severity::Warning } else { Severity::Review },
    ))
}
