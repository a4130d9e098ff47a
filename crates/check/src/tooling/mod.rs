//! The gates that run the project's own tools.
//!
//! Each runs the head, runs the base only if the head has findings, and leaves the rest to the
//! engine's one notion of debt.

mod affected;
pub(crate) mod coverage;
pub(crate) mod diagnostics;
pub(crate) mod dropped;
pub(crate) mod failure;
pub(crate) mod fix;
pub(crate) mod proof;
mod skipped;
pub(crate) mod tests;

use std::sync::OnceLock;

use pawl_core::{Gap, Gate, Severity};
use pawl_index::{File, Index};
use pawl_syntax::{STACK_SIZE, Span};
use pawl_tools::{Checkout, Failure, Job, Terms, Workshop};
use rustc_hash::FxHashMap;

use self::affected::Affected;
use crate::candidate::Candidate;
use crate::change::Change;

/// What the gates share in one check.
pub(crate) struct Tooling<'a> {
    pub(crate) change: &'a Change<'a>,
    pub(crate) workshop: Workshop<'a>,
    affected: OnceLock<Affected>,
}

impl<'a> Tooling<'a> {
    pub(crate) fn new(change: &'a Change<'a>, checkout: &'a Checkout) -> Self {
        let (policy, context) = (change.policy, change.context);
        let has_own_command =
            || policy.tools().values().any(|it| it.enabled && it.gate == Some(Gate::Coverage));
        let coverage = policy.coverage().is_some()
            && policy.enables(Gate::Coverage)
            && context.selects(Gate::Coverage)
            && !has_own_command();
        let terms = Terms { coverage, ..policy.terms() };
        let workshop = Workshop::new(checkout, change.head, terms, &context.progress.running);
        Self { change, workshop, affected: OnceLock::new() }
    }

    /// The paths that changed and are not ignored, on either side.
    fn changed(&self) -> Vec<&'a str> {
        let edits = self.change.all_edits().filter_map(|edit| self.change.unignored(&edit));
        let mut paths: Vec<_> = edits
            .flat_map(|edit| [edit.base, edit.head])
            .flatten()
            .map(|file| file.path())
            .collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// The gate's jobs for `paths`.
    fn jobs<'p>(&self, gate: Gate, paths: &[&'p str]) -> Vec<(Job, Vec<&'p str>)> {
        Job::find(self.change.head, gate, &self.change.policy.tools(), paths)
    }

    fn affected(&self) -> &Affected {
        self.affected
            .get_or_init(|| pawl_index::on_pool(|| Affected::by(self.change, &self.changed())))
    }

    /// Where the head's file at `path` was in the base, if it was there.
    fn earlier(&self, path: &str) -> Option<&'a str> {
        let moved = self
            .change
            .all_edits()
            .find(|edit| edit.head.as_ref().is_some_and(|it| it.path() == path));
        moved.map_or_else(|| self.change.base.file(path), |edit| edit.base).map(|file| file.path())
    }
}

/// Runs `work` on each item at once. It mostly waits for a process, so a pool's threads are too few.
pub(crate) fn concurrently<I: Send, T: Send>(
    items: Vec<I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let width = std::thread::available_parallelism().map_or(1, usize::from).max(16);
    let mut items = items.into_iter().peekable();
    let mut results = Vec::new();
    while items.peek().is_some() {
        std::thread::scope(|scope| {
            let spawn = |item| {
                std::thread::Builder::new()
                    .stack_size(STACK_SIZE)
                    .spawn_scoped(scope, || work(item))
            };
            let threads: Vec<_> = items
                .by_ref()
                .take(width)
                .map(|item| spawn(item).expect("the system should be able to start threads"))
                .collect();
            results.extend(threads.into_iter().map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }));
        });
    }
    results
}

/// Keeps one finding where several tools stumble over one line: two of one gate, or any after the
/// compiler. `new` is in the order of the checks.
pub(crate) fn drop_echoes(new: &mut Vec<Candidate>) {
    let mut firsts: FxHashMap<_, Vec<(Gate, String, Severity)>> = FxHashMap::default();
    new.retain(|it| {
        let (tool, line) = match &it.source {
            Some((tool, line)) if !it.is_unplaced() => (tool, *line),
            _ => return true,
        };
        let earlier = firsts.entry((it.path().to_owned(), line)).or_default();
        let is_echo = earlier.iter().any(|(gate, other, severity)| {
            other != tool
                && *severity >= it.severity
                && (*gate == it.rule.gate || *gate == Gate::Build && it.rule.gate != Gate::Format)
        });
        earlier.extend((!is_echo).then(|| (it.rule.gate, tool.clone(), it.severity)));
        !is_echo
    });
}

/// A tool that gave no report.
pub(crate) fn gap(job: &Job, Failure { what, words, cure }: Failure) -> Gap {
    Gap {
        detail: Some(words).filter(|it| !it.is_empty()),
        ..Gap::new(job.gate, None, format!("{job} {what}"), cure)
    }
}

/// The file that a tool's report is about. One that names none in the snapshot is put on the first
/// of `paths` that is there.
fn locate<'i>(
    index: &'i Index,
    path: &str,
    line: u32,
    column: u32,
    paths: &[&str],
) -> Option<(File<'i>, Span)> {
    let Some(file) = index.file(path) else {
        let file =
            paths.iter().find_map(|path| index.file(path)).or_else(|| index.files("").next())?;
        return Some((file, Span::default()));
    };
    let span = file.span_at(line, column);
    Some((file, span))
}
