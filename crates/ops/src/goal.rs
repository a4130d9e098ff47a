//! `goal`: try the specs' commands and requests, and see what happened.

use std::path::PathBuf;

pub use pawl_check::probe;
use pawl_core::{Error, Gate, GoalResult, Result, Verdict};
use pawl_exec::Environment;
use schemars::JsonSchema;
use serde::Serialize;

use crate::check::{self, Caller, Request};
use crate::{Workspace, files, settings};

/// What a goal's command finds around it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Surroundings {
    /// The sandbox, or why there is none.
    pub sandbox: String,
    pub network: bool,
    /// In seconds, for all goals together.
    pub timeout: u64,
    pub setup: Option<String>,
    pub serve: Option<String>,
    /// The names of the variables that it inherits.
    pub variables: Vec<String>,
    /// The names of those that are kept from it.
    pub withheld: Vec<String>,
}

/// Tries the goals of the active specs, and of the drafts in `specs`, on the work tree. Nothing is debt.
pub fn run(workspace: &Workspace, specs: Vec<String>, caller: &Caller) -> Result<Verdict> {
    let verdict = check::run(
        workspace,
        &Request { all: true, only: vec![Gate::Goals], specs, ..Request::default() },
        caller,
    )?;
    if verdict.goals.is_empty() && verdict.unverified.is_empty() {
        return Err(Error::usage("there is no goal to run").hint("a goal of type `cli` or `http` runs if its spec is active or named; `http` needs `goals.serve`"));
    }
    Ok(verdict)
}

/// The latest results in this worktree, of the goals or specs that `name` names.
pub fn logs(workspace: &Workspace, name: Option<&str>) -> Result<Vec<GoalResult>> {
    let stored =
        files::read(&logs_path(workspace)?)?.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut results: Vec<GoalResult> = stored
        .ok_or_else(|| Error::usage("no goal has run here yet").hint("run `pawl goal run`"))?;
    let names: Vec<_> = results.iter().map(|it| format!("{}/{}", it.spec, it.goal)).collect();
    results.retain(|it| {
        name.is_none_or(|name| {
            [&it.spec, &it.goal, &format!("{}/{}", it.spec, it.goal)].iter().any(|it| *it == name)
        })
    });
    match name.filter(|_| results.is_empty()) {
        Some(name) => Err(Error::unknown(
            "log of a goal",
            name,
            &names,
            &format!("there are {}", names.join(", ")),
        )),
        None => Ok(results),
    }
}

pub fn surroundings(workspace: &Workspace) -> Result<Surroundings> {
    let config = workspace.read(pawl_check::config)?;
    let environment = Environment::inherited(&settings::load()?.pass_env);
    let mut names: Vec<_> =
        std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned()).collect();
    names.sort();
    let (variables, withheld) = names.into_iter().partition(|name| environment.get(name).is_some());
    let redacted = |command: Option<String>| command.map(|it| crate::redact(&it).into_owned());
    Ok(Surroundings {
        sandbox: pawl_exec::bubblewrap(|_| false)
            .map_or_else(|why| format!("none: {why}"), |_| "bubblewrap".to_owned()),
        network: config.sandbox.network,
        timeout: config.timeout.unwrap_or(pawl_check::DEFAULT_TIMEOUT),
        setup: redacted(config.setup),
        serve: redacted(config.goals.serve),
        variables,
        withheld,
    })
}

/// Keeps the logs of a verdict's goals, if the git folder can be written.
pub(crate) fn remember(workspace: &Workspace, verdict: &Verdict) {
    if !verdict.goals.is_empty() {
        _ = logs_path(workspace)
            .and_then(|path| files::write(&path, &serde_json::json!(verdict.goals).to_string()));
    }
}

fn logs_path(workspace: &Workspace) -> Result<PathBuf> {
    Ok(workspace.repo()?.local_dir().join("goal-logs.json"))
}
