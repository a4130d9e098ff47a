//! `watch`: check again whenever a file is saved.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use pawl_core::{Error, Finding, Result, Status, Verdict};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Workspace;
use crate::check::{self, Caller, Request};

/// An editor saves in several steps, which this much quiet ends.
const SETTLE: Duration = Duration::from_millis(3);

/// How one verdict differs from the one before it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Update {
    pub verdict: Status,
    /// The files whose saving led to it.
    pub saved: Vec<String>,
    pub new: Vec<Finding>,
    pub fixed: Vec<Finding>,
    #[serde(skip)]
    pub whole: Verdict,
}

/// Gives `report` the first verdict and each that follows a change, until it says to stop.
///
/// An error, such as a configuration that is half typed, is reported and ends nothing.
pub fn run(
    workspace: &Workspace,
    request: &Request,
    caller: &Caller,
    mut report: impl FnMut(Result<Update>) -> ControlFlow<()>,
) -> Result<()> {
    let root = workspace.repo()?.root();
    let cannot_watch = |cause: notify::Error| {
        Error::io("watch", root, cause)
            .hint("raise `fs.inotify.max_user_watches`, or ignore large folders in `.gitignore`")
    };
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // A check reads files itself.
        if !event.as_ref().is_ok_and(|it| matches!(it.kind, EventKind::Access(_))) {
            _ = sender.send(event.map(|it| it.paths).unwrap_or_default());
        }
    })
    .map_err(cannot_watch)?;
    watch_below(&mut watcher, root).map_err(cannot_watch)?;
    // A commit or a switch of branches moves the base.
    _ = watcher.watch(workspace.repo()?.git_dir(), RecursiveMode::NonRecursive);

    let (mut last, mut saved): (Option<Verdict>, Vec<String>) = (None, Vec::new());
    loop {
        let flow = match check::run(workspace, request, caller) {
            Ok(verdict)
                if last.as_ref().is_some_and(|last| {
                    (&last.base, &last.head) == (&verdict.base, &verdict.head)
                }) =>
            {
                ControlFlow::Continue(())
            }
            Ok(verdict) => report(Ok(update(last.replace(verdict.clone()), verdict, saved))),
            Err(error) => report(Err(error)),
        };
        let Some(mut paths) = flow.continue_value().and_then(|()| events.recv().ok()) else {
            return Ok(());
        };
        // The bound keeps a file that is written without pause from holding up every check.
        paths
            .extend(std::iter::from_fn(|| events.recv_timeout(SETTLE).ok()).take(10_000).flatten());
        paths.retain(|path| path.starts_with(root) && !path.starts_with(root.join(".git")));
        paths.sort();
        paths.dedup();
        paths
            .iter()
            .filter(|path| path.is_dir())
            .for_each(|folder| _ = watch_new(&mut watcher, folder));
        saved = paths
            .iter()
            .filter(|path| path.is_file())
            .filter_map(|path| Some(path.strip_prefix(root).ok()?.to_string_lossy().into_owned()))
            .collect();
    }
}

fn update(before: Option<Verdict>, after: Verdict, saved: Vec<String>) -> Update {
    let before = before.map(|it| it.findings).unwrap_or_default();
    let only_in = |these: &[Finding], those: &[Finding]| {
        these.iter().filter(|it| those.iter().all(|other| other.id != it.id)).cloned().collect()
    };
    Update {
        verdict: after.verdict,
        saved,
        new: only_in(&after.findings, &before),
        fixed: only_in(&before, &after.findings),
        whole: after,
    }
}

/// Watches each folder by itself, so that ignored ones such as `node_modules` cost nothing.
fn watch_below(watcher: &mut RecommendedWatcher, top: &Path) -> notify::Result<()> {
    folders(top, None).try_for_each(|folder| watcher.watch(&folder, RecursiveMode::NonRecursive))
}

/// A walk never skips the folder that it starts in, so whether that is ignored is asked of its parent.
fn watch_new(watcher: &mut RecommendedWatcher, folder: &Path) -> notify::Result<()> {
    let is_seen =
        folder.parent().is_some_and(|parent| folders(parent, Some(1)).any(|it| it == folder));
    if is_seen { watch_below(watcher, folder) } else { Ok(()) }
}

fn folders(top: &Path, depth: Option<usize>) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.hidden(false)
        .ignore(false)
        .max_depth(depth)
        .filter_entry(|entry| entry.file_name() != ".git");
    walk.build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|it| it.is_dir()))
        .map(ignore::DirEntry::into_path)
}
