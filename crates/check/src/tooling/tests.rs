//! Gate `tests`: what passed still passes.

use std::sync::Arc;

use pawl_core::{ChosenTests, Gap, Gate, Note, Rule, Severity, TestScope, count};
use pawl_index::{Ecosystem, Index};
use pawl_tools::{Failure, Job, Order, Outcome, Side, TestResult};

use super::diagnostics::{self, no_base};
use super::{Tooling, concurrently, failure, gap, locate, skipped};
use crate::candidate::Candidate;
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check =
    Check { rules: &[&TEST_FAILED, &TEST_FLAKY, &skipped::TEST_NOT_RUN], run: Run::Tools(run) };

static TEST_FAILED: Rule = Rule {
    gate: Gate::Tests,
    name: "test-failed",
    severity: Severity::Error,
    summary: "A test fails, and did not fail in this way on the base.",
    explanation: "\
A failing test is run a second time before it counts. One that fails in the same words on the base \
is debt, unless those words say that it could not import or connect: then nothing was tested, and \
the verdict is `unverified`.",
    example: "",
    help: "mend the code, and leave the test as strict as it is",
};

static TEST_FLAKY: Rule = Rule {
    gate: Gate::Tests,
    name: "test-flaky",
    severity: Severity::Warning,
    summary: "A test failed, and passed when it was run again.",
    explanation: "Its result depends on timing, chance, or what an earlier run left behind.",
    example: "",
    help: "find what differs between the runs",
};

/// A test runner, and the files that it is to run. With none, it runs all.
pub(super) struct Plan<'a> {
    pub(super) job: Job,
    pub(super) targets: Vec<&'a str>,
    /// The paths of its project that made it run.
    pub(super) paths: Vec<&'a str>,
    chosen: Vec<ChosenTests>,
}

fn run(tooling: &Tooling<'_>) -> Report {
    let reports = concurrently(plans(tooling), |plan| {
        if plan.job.tool.is_runner() {
            judge(tooling, plan)
        } else {
            diagnostics::judge(tooling, &TEST_FAILED, &plan.job, &plan.paths)
        }
    });
    reports.into_iter().collect()
}

pub(super) fn plans<'a>(tooling: &'a Tooling<'_>) -> Vec<Plan<'a>> {
    let change = tooling.change;
    // A runner is found from its tests, since they may lie in another project than the change.
    let all: Vec<_> = change
        .head
        .files("")
        .map(|it| it.path())
        .filter(|it| {
            Ecosystem::of_source(it).is_some() && pawl_index::paths::is_test(it)
                || it.ends_with("Cargo.toml")
        })
        .collect();
    let changed = tooling.changed();
    let mut jobs = tooling.jobs(Gate::Tests, &[&changed[..], &all].concat());
    jobs.retain(|(job, paths)| {
        paths.iter().any(|path| changed.contains(path))
            || job.config.as_ref().is_none_or(|it| it.run.is_none())
    });
    if changed.is_empty() || jobs.is_empty() {
        return Vec::new();
    }

    let affected = tooling.affected();
    let is_full = change.context.tests.unwrap_or(change.policy.tests()) == TestScope::Full;
    let owned: Vec<_> = jobs.iter().flat_map(|(_, paths)| paths.clone()).collect();
    let plans = jobs.into_iter().filter_map(|(job, mut paths)| {
        let is_ours = |path: &&str| {
            // Python and JavaScript projects have extensions in Rust.
            let is_extension = path.ends_with(".rs") && paths.contains(path);
            let is_near = job.tool.reads(path) || affected.is_tested(path) || is_extension;
            let is_foreign = Ecosystem::of_source(path).is_some() && !is_near;
            // A file that is in no project may be read by any.
            (paths.contains(path) || !owned.contains(path)) && !is_foreign
        };
        let unexplained = affected.unexplained().find(is_ours).map(|path| affected.reason(path));
        let whole = is_full.then_some("all tests were asked for").or(unexplained);
        let targets: Vec<_> = affected
            .tests()
            .filter(|path| whole.is_none() && job.tool.reads(path) && paths.contains(path))
            .collect();
        let chosen = |path: Option<&str>, reason: &str| ChosenTests {
            tool: job.name.clone(),
            folder: job.folder.clone(),
            path: path.map(str::to_owned),
            reason: reason.to_owned(),
        };
        let chosen: Vec<_> = whole
            .map(|why| chosen(None, why))
            .into_iter()
            .chain(targets.iter().map(|path| chosen(Some(path), affected.reason(path))))
            .collect();
        paths.retain(|path| changed.contains(path));
        let is_due = !chosen.is_empty() || !job.tool.is_runner() && !paths.is_empty();
        is_due.then_some(Plan { job, targets, paths, chosen })
    });
    plans.collect()
}

impl Plan<'_> {
    /// Runs it on the head.
    pub(super) fn run(
        &mut self,
        tooling: &Tooling<'_>,
    ) -> Result<Arc<pawl_tools::Report>, Failure> {
        let run = |targets: &[&str]| {
            tooling.workshop.run(Order { job: &self.job, side: Side::Head, targets })
        };
        let head = run(&self.targets)?;
        // The runner may know its tests by other names than Pawl does.
        if self.targets.is_empty() || !head.tests.is_empty() {
            return Ok(head);
        }
        self.targets.clear();
        self.chosen.truncate(1);
        (self.chosen[0].path, self.chosen[0].reason) =
            (None, "the affected files hold no test that it runs".to_owned());
        run(&[])
    }
}

fn judge(tooling: &Tooling<'_>, mut plan: Plan<'_>) -> Report {
    let head = plan.run(tooling);
    let (change, job) = (tooling.change, &plan.job);
    let mut report = Report { tests: plan.chosen, ..Report::default() };
    let head = match head {
        Ok(head) => head,
        Err(failure) => return Report { gaps: vec![gap(job, failure)], ..report },
    };
    let ran = head.tests.iter().filter(|test| test.outcome != Outcome::Skipped).count();
    let files = if report.tests[0].path.is_some() {
        format!("in {} that the change affects", count(report.tests.len(), "file"))
    } else {
        format!("in all, since {}", report.tests[0].reason)
    };
    report.notes.push(Note {
        gate: Gate::Tests,
        message: format!("{job} ran {} {files}", count(ran, "test")),
    });
    report.head.extend(
        head.tests.iter().filter_map(|test| candidate(change.head, job, test, &plan.paths)),
    );
    report.head.extend(skipped::find(tooling, job, &head.tests));
    if head.failures().next().is_none() {
        return report;
    }

    let mut files: Vec<_> = head.failures().map(|(test, _)| &*test.path).collect();
    files.sort_unstable();
    files.dedup();
    let is_narrow = files.iter().all(|path| change.head.file(path).is_some());
    let earlier =
        |paths: &[&str]| paths.iter().filter_map(|path| tooling.earlier(path)).collect::<Vec<_>>();
    if is_narrow && earlier(&files).is_empty() || !job.applies_to(change.base) {
        return report;
    }
    let on_base = |targets: &[&str]| {
        tooling.workshop.run(Order { job, side: Side::Other(change.base), targets })
    };
    let mut base = on_base(&earlier(if is_narrow { &files } else { &plan.targets }));
    // An old failure may need the tests that run before it, and then passes alone on the head too.
    let passes_alone = || {
        tooling
            .workshop
            .run(Order { job, side: Side::Head, targets: &files })
            .is_ok_and(|alone| alone.failures().count() < head.failures().count())
    };
    if is_narrow
        && files != plan.targets
        && base.as_ref().is_ok_and(|it| it.failures().count() < head.failures().count())
        && passes_alone()
    {
        base = on_base(&earlier(&plan.targets));
    }
    match base {
        Ok(base) => {
            report.base.extend(
                base.tests.iter().filter_map(|test| candidate(change.base, job, test, &plan.paths)),
            );
            report.gaps.extend(never_ran(job, &head, &base));
        }
        Err(failure) => report.notes.push(no_base(job, &failure.what)),
    }
    report
}

/// The tests that fail on both sides for want of a package or a connection.
fn never_ran(job: &Job, head: &pawl_tools::Report, base: &pawl_tools::Report) -> Option<Gap> {
    let on_base = |test: &TestResult, words| {
        base.failures().any(|(old, was)| old.name == test.name && cause(was) == cause(words))
    };
    let lacking: Vec<_> = head
        .failures()
        .filter(|(test, words)| failure::lack(words).is_some() && on_base(test, words))
        .collect();
    let &(first, words) = lacking.first()?;
    let (what, cure) = failure::lack(words)?;
    let gap = Gap::new(
        Gate::Tests,
        Some(&first.path),
        format!("tests of {job} {what}, in the base too"),
        cure,
    );
    Some(Gap {
        detail: Some(format!(
            "{}, such as `{}`: {}",
            count(lacking.len(), "test"),
            first.name,
            failure::split(words).0
        )),
        ..gap
    })
}

fn cause(words: &str) -> String {
    failure::signature(&failure::split(words).0)
}

fn candidate(index: &Index, job: &Job, test: &TestResult, paths: &[&str]) -> Option<Candidate> {
    let (rule, verb, words) = match &test.outcome {
        Outcome::Failed(words) => (&TEST_FAILED, "fails", words),
        Outcome::Flaky(words) => (&TEST_FLAKY, "is flaky", words),
        Outcome::Passed | Outcome::Skipped => return None,
    };
    let (file, span) = locate(index, &test.path, test.line, 0, paths)?;
    let (first, detail) = failure::split(words);
    let candidate = Candidate::new(rule, &file, span, format!("`{}` {verb}: {first}", test.name));
    let candidate =
        candidate.detail(detail).key(format!("{} {}", test.name, cause(words))).movable();
    let candidate = Candidate { source: Some((job.name.clone(), test.line)), ..candidate };
    Some(match failure::lack(words).filter(|(what, _)| *what == "cannot connect") {
        Some((_, cure)) => candidate.help(cure),
        None => candidate,
    })
}
