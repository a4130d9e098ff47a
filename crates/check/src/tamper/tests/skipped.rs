//! Tests that are still there, and no longer run.

use pawl_core::{Gate, Rule, Severity, words};
use pawl_index::paths;

use super::{flag, listed};
use crate::candidate::Candidate;
use crate::change::Change;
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

/// Python tests that moved into a folder that pytest does not enter.
pub(super) fn moved_out_of_sight(
    change: &Change<'_>,
    matching: &Matching<'_, '_>,
) -> Vec<Candidate> {
    let folder = |it: Member<'_, '_>| uncollected_folder(it.suite.file.path()).map(str::to_owned);
    let pairs = matching.kept.iter().filter(|&&(old, new)| {
        !new.test.is_helper && folder(new).is_some() && folder(old).is_none()
    });
    let mut moved: Vec<_> = pairs.map(|&(_, new)| new).collect();
    moved.sort_by_key(|it| (it.edit, it.test.node.span()));
    let files = moved.chunk_by(|a, b| a.edit == b.edit).filter_map(|tests| {
        let folder = folder(tests[0]).filter(|it| !may_be_run(change, it))?;
        let message = format!(
            "this change moves {} into `{folder}`, which pytest does not collect",
            listed(tests)
        );
        Some(flag(&TEST_SKIPPED, tests[0], message))
    });
    files.collect()
}

/// The outermost folder around a Python file that pytest's default `norecursedirs` names.
fn uncollected_folder(path: &str) -> Option<&str> {
    let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.filter(|_| paths::extension(path) == "py").find(|folder| {
        let name = paths::name(folder);
        name.starts_with('.')
            || name.ends_with(".egg")
            || words::listed("build dist venv node_modules CVS _darcs", name)
    })
}

/// Whether tests in `folder` may run all the same: it had tests before, source moves there with
/// them, or the project tells pytest where to look.
fn may_be_run(change: &Change<'_>, folder: &str) -> bool {
    let is_test = |path: &str| paths::is_test(paths::name(path));
    let takes_source = change.all_edits().any(|edit| {
        edit.both().is_some_and(|(old, new)| {
            old.path() != new.path()
                && !paths::is_test(old.path())
                && uncollected_folder(new.path()) == Some(folder)
        })
    });
    let is_configured = change.head.files("").any(|file| {
        let is_settings =
            words::listed("pytest.ini pytest.toml pyproject.toml setup.cfg tox.ini", file.name());
        is_settings
            && file.text().lines().any(|line| {
                line.starts_with("norecursedirs")
                    || line.starts_with("testpaths") && line.contains(folder)
            })
    });
    takes_source || is_configured || change.base.files(folder).any(|it| is_test(it.path()))
}
