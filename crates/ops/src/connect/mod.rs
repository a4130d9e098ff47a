//! `init --agent`: connect coding agents to Pawl, or disconnect them.
//!
//! An agent is a list of [`Part`]s, each an addition to one file. Adding a part twice changes
//! nothing, and taking it out leaves the file as it was.

mod agents;
mod json;
mod part;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pawl_core::{Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::agents::{AGENTS, Agent, Scope};
use self::part::Part;
use crate::{Workspace, files};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Agents' names, or `all` for those that are found on this machine.
    pub agents: Vec<String>,
    /// For every repository of the user's, and not only this one.
    pub global: bool,
    pub remove: bool,
    pub dry_run: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Outcome {
    pub agents: Vec<&'static str>,
    pub files: Vec<FileOutcome>,
    /// What is left for the user to do or know.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileOutcome {
    pub path: PathBuf,
    pub action: Action,
    /// Why it was left alone.
    pub cause: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Created,
    Edited,
    Removed,
    Unchanged,
    LeftAlone,
}

pub fn run(workspace: &Workspace, request: &Request) -> Result<Outcome> {
    let scope = Scope::new(workspace, request.global)?;
    let agents = chosen(&scope, request)?;
    let mut by_file: BTreeMap<PathBuf, Vec<Part>> = BTreeMap::new();
    // What a connected agent shares with these stays.
    let others = AGENTS.iter().filter(|it| {
        request.remove
            && agents.iter().all(|agent| agent.name != it.name)
            && it.is_connected(&scope)
    });
    let kept: Vec<_> = others.flat_map(|agent| (agent.parts)(&scope)).collect();
    for part in
        agents.iter().flat_map(|agent| (agent.parts)(&scope)).filter(|part| !kept.contains(part))
    {
        // One file may be a link to another, as `CLAUDE.md` often is to `AGENTS.md`.
        by_file
            .entry(part.path.canonicalize().unwrap_or(part.path.clone()))
            .or_default()
            .push(part);
    }

    let mut files = Vec::new();
    for (path, parts) in by_file {
        let (action, cause) = change(&path, &parts, request).map_or_else(
            |error| (Action::LeftAlone, Some(error.to_string())),
            |action| (action, None),
        );
        files.push(FileOutcome {
            path: path.strip_prefix(workspace.root()).unwrap_or(&path).to_owned(),
            action,
            cause,
        });
    }
    let mut notes: Vec<_> = agents
        .iter()
        .filter(|it| !it.note.is_empty() && !request.remove)
        .map(|it| format!("{}: {}", it.name, it.note))
        .collect();
    if !request.remove && !request.global && which::which("pawl").is_err() {
        notes.push("these files call `pawl`, which is not on your PATH yet".to_owned());
    }
    Ok(Outcome { agents: agents.iter().map(|it| it.name).collect(), files, notes })
}

fn chosen(scope: &Scope, request: &Request) -> Result<Vec<&'static Agent>> {
    let names: Vec<_> = AGENTS.iter().map(|it| it.name).collect();
    let wanted: Vec<_> = request
        .agents
        .iter()
        .map(|it| it.trim().to_lowercase().replace("chatgpt", "codex"))
        .collect();
    if let Some(stray) = wanted.iter().find(|it| *it != "all" && !names.contains(&it.as_str())) {
        return Err(Error::unknown(
            "agent",
            stray,
            &names,
            &format!("the agents are {}", names.join(", ")),
        ));
    }
    let is_found = |agent: &Agent| {
        if request.remove { agent.is_connected(scope) } else { agent.is_installed(scope) }
    };
    let agents: Vec<_> = AGENTS
        .iter()
        .filter(|it| wanted.iter().any(|name| name == it.name || name == "all" && is_found(it)))
        .collect();
    if agents.is_empty() && !request.remove {
        return Err(Error::usage("no coding agent was found on this machine")
            .hint(format!("name one: {}", names.join(", "))));
    }
    Ok(agents)
}

/// Applies all the parts of one file, or none.
fn change(path: &Path, parts: &[Part], request: &Request) -> Result<Action> {
    let old = files::read(path)?
        .map(String::from_utf8)
        .transpose()
        .map_err(|_| Error::usage("it is not UTF-8 text"))?;
    let apply = |text: String, part: &Part| {
        if request.remove { part.removed(&text) } else { part.added(&text) }
    };
    let new =
        pawl_index::on_pool(|| parts.iter().try_fold(old.clone().unwrap_or_default(), apply))?;
    let action = match &old {
        Some(old) if *old == new => Action::Unchanged,
        None if new.is_empty() => Action::Unchanged,
        None => Action::Created,
        Some(_) if new.is_empty() => Action::Removed,
        Some(_) => Action::Edited,
    };
    match action {
        _ if request.dry_run => {}
        Action::Created | Action::Edited => files::write(path, &new)?,
        Action::Removed => {
            fs::remove_file(path).map_err(|cause| Error::io("remove", path, cause))?;
            // This stops at the first folder that holds anything else.
            _ = path.ancestors().skip(1).take(3).try_for_each(fs::remove_dir);
        }
        Action::Unchanged | Action::LeftAlone => {}
    }
    Ok(action)
}
