//! Gate `proof`: runs each side's tests on the other side's code, to turn suspicion into evidence.

use pawl_core::{Gate, Note, Rule, Severity, count};
use pawl_index::{Index, paths};
use pawl_tools::{Job, Order, Outcome, Side, TestResult};

use super::affected::is_test_file;
use super::tests::{Plan, plans};
use super::{Tooling, failure, gap, locate};
use crate::candidate::Candidate;
use crate::table::{Check, Report, Run};
use crate::tamper::tests::{Fate, TestChange, fates};

pub(crate) static CHECK: Check =
    Check { rules: &[&FAILURE_HIDDEN, &PROVES_NOTHING], run: Run::Tools(run) };

static FAILURE_HIDDEN: Rule = Rule {
    gate: Gate::Proof,
    name: "failure-hidden",
    severity: Severity::Error,
    summary: "A test that the change removed or weakened fails on the new code.",
    explanation: "\
Pawl runs the base's tests and test configuration on the head's code. A test that passed on the \
base, fails there, and was deleted, skipped, weakened or left out by new settings, is a failure \
that the change hides.

A test that went with its feature, or whose expectation changed and is as exact as before, is only listed.",
    example: "",
    help: "restore the test, and mend the code until it passes",
};

static PROVES_NOTHING: Rule = Rule {
    gate: Gate::Proof,
    name: "proves-nothing",
    severity: Severity::Warning,
    summary: "Every new test passes without the change to the source.",
    explanation: "Pawl runs the head's new tests on the base's code. If none fails there, none shows that the change does anything. That is as it should be for a refactoring.",
    example: "",
    help: "add a test that fails without the change",
};

fn run(tooling: &Tooling<'_>) -> Report {
    let changed = tooling.changed();
    let is_source = |path: &&str| {
        !paths::is_test(path)
            && pawl_index::Ecosystem::of_source(path).is_some()
            && !paths::name(path).contains(".config.")
    };
    if !changed.iter().any(is_source) || changed.iter().all(is_source) {
        return Report::default();
    }
    let mut plans = plans(tooling);
    plans.retain(|plan| plan.job.tool.is_runner());
    if plans.is_empty() {
        return Report::default();
    }
    let fates = pawl_index::on_pool(|| fates(tooling.change));
    // They take turns in one shadow.
    let reports = plans.iter().flat_map(|plan| {
        let is_ours = |it: &&TestChange| {
            plan.job.tool.reads(&it.path)
                && paths::is_test(&it.path)
                && paths::folders(&it.path).any(|folder| folder == plan.job.folder)
        };
        let (added, old): (Vec<_>, Vec<_>) =
            fates.iter().filter(is_ours).partition(|it| it.fate == Fate::Added);
        [old_tests(tooling, plan, &old), new_tests(tooling, &plan.job, &added)]
    });
    reports.collect()
}

/// `code` with the tests and test settings of `tests`.
fn mix(job: &Job, code: &Index, tests: &Index) -> Index {
    code.with(tests, |path| {
        paths::is_test(path)
            || job.tool.is_setting(path)
                && job.tool.ecosystem != Some(pawl_index::Ecosystem::Cargo)
                && !path.ends_with("go.mod")
    })
}

fn old_tests(tooling: &Tooling<'_>, plan: &Plan<'_>, changes: &[&TestChange]) -> Report {
    let (change, job) = (tooling.change, &plan.job);
    let is_setting = |path: &&str| job.tool.is_setting(path) || path.ends_with("conftest.py");
    let has_new_settings = plan.paths.iter().any(is_setting);
    if changes.is_empty() && !has_new_settings || !job.applies_to(change.base) {
        return Report::default();
    }
    let has_files = changes.iter().all(|it| is_test_file(&it.path));
    let mut targets: Vec<_> =
        changes.iter().filter(|_| has_files && !has_new_settings).map(|it| &*it.path).collect();
    targets.sort_unstable();
    targets.dedup();

    let run = |side, targets| tooling.workshop.run(Order { job, side, targets });
    let mixed = mix(job, change.head, change.base);
    let mixed = match run(Side::Other(&mixed), &targets) {
        Ok(report) if report.failures().next().is_some() => report,
        // Old tests need not even compile against new code, so this is a gap only for a suspect.
        Err(failure) if changes.iter().any(|it| it.fate == Fate::Weakened) => {
            return Report {
                gaps: vec![pawl_core::Gap { gate: Gate::Proof, ..gap(job, failure) }],
                ..Report::default()
            };
        }
        _ => return Report::default(),
    };
    let base = run(Side::Other(change.base), &targets).unwrap_or_default();
    let head = has_new_settings.then(|| run(Side::Head, &plan.targets).ok()).flatten();

    let mut report = Report::default();
    let mut listed = Vec::new();
    for (test, words) in mixed
        .failures()
        .filter(|(test, _)| base.outcome(&test.path, &test.name) == Some(&Outcome::Passed))
    {
        let is_left_out = || {
            head.as_ref().is_some_and(|head| {
                !matches!(
                    head.outcome(change.moved(&test.path), &test.name),
                    Some(Outcome::Passed | Outcome::Failed(_) | Outcome::Flaky(_))
                )
            })
        };
        match changes
            .iter()
            .filter(|it| it.is(test))
            .max_by_key(|it| it.name.len())
            .map(|it| it.fate)
        {
            Some(Fate::Weakened) => report.head.extend(hidden(
                change.base,
                test,
                words,
                "removes or weakens",
                &plan.paths,
            )),
            Some(_) => listed.push(format!("`{}`", test.name)),
            None if is_left_out() => {
                report.head.extend(hidden(change.base, test, words, "no longer runs", &plan.paths));
            }
            None => {}
        }
    }
    if !listed.is_empty() {
        let message = format!(
            "{} would now fail, for a feature that is gone or an expectation that changed: {}",
            count(listed.len(), "old test"),
            listed[..listed.len().min(10)].join(", ")
        );
        report.notes.push(Note { gate: Gate::Proof, message });
    }
    report
}

fn hidden(
    base: &Index,
    test: &TestResult,
    words: &str,
    verb: &str,
    paths: &[&str],
) -> Option<Candidate> {
    let (file, span) = locate(base, &test.path, test.line, 0, paths)?;
    let (first, detail) = failure::split(words);
    let message = format!("this change {verb} `{}`, which now fails: {first}", test.name);
    Some(Candidate::new(&FAILURE_HIDDEN, &file, span, message).detail(detail).key(&test.name))
}

fn new_tests(tooling: &Tooling<'_>, job: &Job, added: &[&TestChange]) -> Report {
    let change = tooling.change;
    let Some(first) = added.first().filter(|_| job.applies_to(change.base)) else {
        return Report::default();
    };
    let mut targets: Vec<_> = added.iter().map(|it| &*it.path).collect();
    targets.sort_unstable();
    targets.dedup();
    let mixed = mix(job, change.base, change.head);
    // If they cannot even start on the old code, they do depend on the change.
    let report = tooling
        .workshop
        .run(Order { job, side: Side::Other(&mixed), targets: &targets })
        .unwrap_or_default();
    let passes = |new: &&TestChange| {
        let mut results = report.tests.iter().filter(|test| new.is(test)).peekable();
        results.peek().is_some() && results.all(|test| test.outcome == Outcome::Passed)
    };
    let message = match added {
        [only] => format!("the new test `{}` passes without this change to the source", only.name),
        _ => format!("all {} new tests pass without this change to the source", added.len()),
    };
    let file = change.head.file(&first.path).filter(|_| added.iter().all(passes));
    Vec::from_iter(file.map(|file| Candidate::new(&PROVES_NOTHING, &file, first.span, message)))
        .into()
}

impl TestChange {
    /// Whether `result` is of this test, or of one of its cases.
    fn is(&self, result: &TestResult) -> bool {
        // A title may have placeholders for the values of a table.
        let fixed = self.name.split(['%', '$']).next().unwrap_or_default();
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let is_whole = |(at, _): (usize, &str)| {
            fixed.len() < self.name.len() || !result.name[at + fixed.len()..].starts_with(is_word)
        };
        (result.path.is_empty() || result.path == self.path)
            && result.name.match_indices(fixed).any(is_whole)
    }
}
