//! Runs checks in parallel, so that each changed file is read and parsed once.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use pawl_core::{Gap, Gate, Note};
use pawl_index::File;
use rayon::prelude::*;

use crate::change::{Change, Edit};
use crate::table::{Check, Report, Run};
use crate::tooling::{Tooling, concurrently};

/// A file of this size takes about a millisecond to parse.
const WORTH_A_CORE: usize = 64 << 10;

/// Each check's report, and the time that it took.
pub(crate) fn run(change: &Change<'_>, checks: &[&Check]) -> Vec<(Report, Duration)> {
    let jobs: Vec<_> = checks.iter().map(|check| Job { check, result: Mutex::default() }).collect();
    let (with_tools, built_in): (Vec<_>, Vec<_>) =
        jobs.iter().partition(|job| matches!(job.check.run, Run::Tools(_)));
    std::thread::scope(|scope| {
        if let Some(checkout) = change
            .context
            .checkout
            .as_ref()
            .filter(|_| !change.context.fast && !with_tools.is_empty() && change.len() > 0)
        {
            scope.spawn(|| run_tools(&Tooling::new(change, checkout), with_tools));
        }
        pawl_index::on_pool(|| run_built_in(change, &built_in));
    });

    let mut results: Vec<_> = jobs.iter().map(|job| std::mem::take(&mut *job.result())).collect();
    for (report, _) in &mut results {
        // Threads finish in any order, and which of two twins is the debt must not depend on that.
        report.head.sort_by(|a, b| (a.path(), a.span).cmp(&(b.path(), b.span)));
        report.base.sort_by(|a, b| (a.path(), a.span).cmp(&(b.path(), b.span)));
        report.gaps.sort_by(|a, b| (&a.path, &a.message).cmp(&(&b.path, &b.message)));
    }
    results
}

fn run_built_in(change: &Change<'_>, jobs: &[&Job<'_>]) {
    for_each_edit(change, jobs, |job, edit| match (job.check.run, &edit.head) {
        (Run::File(scan) | Run::AnyFile(scan), Some(file)) => Report {
            head: scan(file),
            gaps: job.gap(file).into_iter().collect(),
            ..Report::default()
        },
        (Run::Edit(compare), _) => compare(edit).into(),
        _ => Report::default(),
    });
    let judge = |job: &&Job<'_>| {
        if let Run::Change(judge) = job.check.run {
            job.record(|| judge(change));
        }
    };
    // `contract` waits for the tables of routes that `api` leaves in the cache.
    jobs.par_iter().filter(|job| job.check.gate() != Gate::Contract).for_each(judge);
    jobs.iter().filter(|job| job.check.gate() == Gate::Contract).for_each(judge);

    // The base matters only to the checks that found something, and mostly none did.
    let scans =
        jobs.iter().copied().filter(|job| matches!(job.check.run, Run::File(_) | Run::AnyFile(_)));
    let with_findings: Vec<_> = scans.filter(|job| !job.result().0.head.is_empty()).collect();
    for_each_edit(change, &with_findings, |job, edit| match (job.check.run, &edit.base) {
        (Run::File(scan) | Run::AnyFile(scan), Some(file)) => {
            Report { base: scan(file), ..Report::default() }
        }
        _ => Report::default(),
    });
}

fn run_tools(tooling: &Tooling<'_>, jobs: Vec<&Job<'_>>) {
    let first = jobs[0];
    concurrently(jobs, |job| {
        if let Run::Tools(judge) = job.check.run {
            job.record(|| judge(tooling));
        }
    });
    if let Some(why) = tooling.workshop.lack_of_sandbox() {
        let message = format!("the project's tools had no sandbox: {why}");
        first.result().0.notes.push(Note { gate: first.check.gate(), message });
    }
}

/// Gives each job the edits that it looks at, while they are in memory.
fn for_each_edit(
    change: &Change<'_>,
    jobs: &[&Job<'_>],
    work: impl Fn(&Job<'_>, &Edit<'_>) -> Report + Sync,
) {
    if jobs.is_empty() {
        return;
    }
    change.context.progress.files_done.store(0, Relaxed);
    let wants_written = jobs.iter().any(|job| matches!(job.check.run, Run::File(_) | Run::Edit(_)));
    let edits: Vec<_> = change.all_edits().collect();
    edits.into_par_iter().with_max_len(8).for_each(|edit| {
        if let Some(any) = change.unignored(&edit) {
            let written = wants_written.then(|| change.written(&any)).flatten();
            // With a core to spare, the base is parsed beside the head, in case a check asks for it.
            if let Some((base, head)) = written
                .as_ref()
                .and_then(Edit::both)
                .filter(|_| change.len() < rayon::current_num_threads())
            {
                rayon::join(
                    || head.tree(),
                    || (head.text().len() > WORTH_A_CORE).then(|| base.tree()),
                );
            }
            jobs.par_iter().for_each(|job| match (job.check.run, &written) {
                (Run::AnyFile(_), _) => job.record(|| work(job, &any)),
                (Run::File(_) | Run::Edit(_), Some(written)) => job.record(|| work(job, written)),
                _ => {}
            });
        }
        change.context.progress.files_done.fetch_add(1, Relaxed);
    });
}

struct Job<'a> {
    check: &'a Check,
    result: Mutex<(Report, Duration)>,
}

impl Job<'_> {
    fn result(&self) -> std::sync::MutexGuard<'_, (Report, Duration)> {
        self.result.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, work: impl FnOnce() -> Report) {
        let start = Instant::now();
        let found = work();
        let (report, duration) = &mut *self.result();
        report.add(found);
        *duration += start.elapsed();
    }

    /// Names a file that is past a limit, and so would pass unseen.
    fn gap(&self, file: &File<'_>) -> Option<Gap> {
        let gate = self.check.gate();
        let needs_tree = gate != Gate::Secrets && matches!(self.check.run, Run::File(_));
        let limit = file.text_limit().or_else(|| needs_tree.then(|| file.tree_limit())?)?;
        let help = "split or simplify the file; if a program writes it, list it in `.pawlignore`";
        Some(Gap::new(gate, Some(file.path()), format!("`{}` {limit}", file.path()), help))
    }
}
