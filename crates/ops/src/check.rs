//! `check`: judge a change.

use std::path::PathBuf;
use std::sync::Arc;

use pawl_check::Context;
pub use pawl_check::Progress;
use pawl_core::{Error, Gate, Result, Settings, TestScope, Verdict};
use pawl_git::{Selection, Start};
use pawl_tools::Checkout;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::ci::Ci;
use crate::{Workspace, allow, files, settings};

/// Which change to judge, and how. The default is all work since the trunk, by every gate.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Request {
    /// Judge the index against `HEAD`.
    pub staged: bool,
    /// Judge the whole work tree, to show the debt.
    pub all: bool,
    /// Judge what happened since the merge base with this revision.
    pub base: Option<String>,
    /// With `base`: judge this revision, and not the work tree.
    pub head: Option<String>,
    /// Run only the built-in gates.
    pub fast: bool,
    /// Fail on warnings too.
    pub strict: bool,
    /// Hold the change to these specs in full, drafts too. Each is an id or a path.
    pub specs: Vec<String>,
    pub only: Vec<Gate>,
    pub skip: Vec<Gate>,
    /// Which tests to run, if not those that the configuration says.
    pub tests: Option<TestScope>,
}

/// Who asks for a check, and how they follow or end it.
#[derive(Clone)]
pub struct Caller {
    is_person: bool,
    /// Whether a maintainer has approved the very change that CI is checking.
    pub has_approval: bool,
    pub progress: Arc<Progress>,
}

impl Caller {
    /// Somebody who typed the command, and so means the project's code to run.
    pub fn person(progress: Arc<Progress>) -> Self {
        Self { is_person: true, has_approval: false, progress }
    }

    /// Project code runs for an agent only in a sandbox, or in a repository that the user trusts.
    pub fn agent(progress: Arc<Progress>) -> Self {
        Self { is_person: false, has_approval: false, progress }
    }

    pub(crate) fn checkout(
        &self,
        workspace: &Workspace,
        selection: &Selection,
        settings: &Settings,
    ) -> Result<Checkout> {
        Ok(Checkout {
            repo: workspace.repo()?.clone(),
            is_head: selection.is_work_tree(),
            is_trusted: self.is_person || settings::is_trusted(workspace.repo()?),
            variables: settings.pass_env.clone(),
            cancelled: self.progress.cancelled.clone(),
        })
    }
}

pub fn run(workspace: &Workspace, request: &Request, caller: &Caller) -> Result<Verdict> {
    let Some(ci) = Ci::of(workspace)? else {
        return judge(workspace, request, &request.selection()?, caller, false);
    };
    let selection = match (request.selection()?, ci.base.clone()) {
        (Selection::Work, Some(base)) => Selection::Since { base, head: None },
        (selection, _) => selection,
    };
    judge(workspace, request, &selection, caller, ci.awaits_approval && !caller.has_approval)
        .map_err(|error| ci.explain(error))
}

/// Judges all that happened since `start`, or else since the trunk.
pub(crate) fn since(
    workspace: &Workspace,
    request: &Request,
    start: Option<Start>,
    caller: &Caller,
) -> Result<Verdict> {
    judge(workspace, request, &start.map_or(Selection::Work, Selection::After), caller, false)
}

fn judge(
    workspace: &Workspace,
    request: &Request,
    selection: &Selection,
    caller: &Caller,
    awaits_approval: bool,
) -> Result<Verdict> {
    let settings = if request.fast { Settings::default() } else { settings::load()? };
    let checkout = caller.checkout(workspace, selection, &settings)?;
    let context = Context {
        tests: request.tests,
        checkout: Some(checkout),
        only: request.only.clone(),
        skip: request.skip.clone(),
        fast: request.fast,
        strict: request.strict,
        specs: request.specs.iter().map(|name| crate::spec::from_root(workspace, name)).collect(),
        settings,
        allowances: allow::in_work_tree(workspace)?,
        awaits_approval,
        progress: caller.progress.clone(),
    };
    if !Gate::ALL.iter().any(|&gate| context.selects(gate)) {
        return Err(Error::usage("no gate is left to run")
            .hint("skip fewer gates; `--fast` skips all that run tools"));
    }
    let (sides, reader) = workspace.compare(selection)?;
    let verdict = pawl_check::check(sides, &reader, &context)?;
    remember(workspace, &verdict);
    crate::goal::remember(workspace, &verdict);
    Ok(verdict)
}

impl Request {
    fn selection(&self) -> Result<Selection> {
        match (self.staged, self.all, self.base.clone(), self.head.clone()) {
            (false, false, None, None) => Ok(Selection::Work),
            (true, false, None, None) => Ok(Selection::Staged),
            (false, true, None, None) => Ok(Selection::All),
            (false, false, Some(base), head) => Ok(Selection::Since { base, head }),
            _ => Err(Error::usage("these options name more than one change")
                .hint("give one of `staged`, `all` and `base`; `head` needs `base`")),
        }
    }
}

/// Keeps a verdict that has ids in it, so that `allow` finds them whichever change was judged.
fn remember(workspace: &Workspace, verdict: &Verdict) {
    if !(verdict.findings.is_empty() && verdict.unverified.is_empty())
        && let (Some(path), Ok(json)) = (latest_path(workspace), serde_json::to_string(verdict))
    {
        // A read-only `.git` only means that `allow` has to check again.
        _ = files::write(&path, &json);
    }
}

/// The latest verdict in this worktree that had something to report.
pub(crate) fn latest(workspace: &Workspace) -> Option<Verdict> {
    serde_json::from_slice(&std::fs::read(latest_path(workspace)?).ok()?).ok()
}

fn latest_path(workspace: &Workspace) -> Option<PathBuf> {
    Some(workspace.repo().ok()?.local_dir().join("latest-verdict.json"))
}
