//! `doctor`: what a check here would use, and what is missing.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use pawl_core::{Gate, Result};
use pawl_exec::{Environment, Process};
use pawl_index::Index;
use pawl_tools::Job;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::connect::{AGENTS, Agent, Scope};
use crate::{Workspace, hook, spec};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    /// Whether nothing is broken.
    pub ok: bool,
    pub items: Vec<Item>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Item {
    /// `tools`, `sandbox`, `hooks`, `agents` or `specs`.
    pub topic: &'static str,
    pub name: String,
    pub health: Health,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Not set up, and not needed.
    Absent,
    Broken,
}

pub fn run(workspace: &Workspace) -> Result<Diagnosis> {
    let mut items = workspace.read(|index| {
        Ok(jobs(index)?.iter().map(|job| tool(workspace, index, job)).collect::<Vec<_>>())
    })?;
    if items.is_empty() {
        items.push(item(
            "tools",
            "none",
            Health::Absent,
            "the repository configures no tool that Pawl knows",
        ));
    }
    items.push(match pawl_exec::bubblewrap(|_| false) {
        Ok(path) => item("sandbox", "bubblewrap", Health::Ok, path.display()),
        Err(why) => item(
            "sandbox",
            "none",
            Health::Absent,
            format!("{why}; install the package `bubblewrap`, or agents need `pawl config trust`"),
        ),
    });
    items.push(match hook::status(workspace)? {
        status if status.installed => {
            item("hooks", "pre-commit", Health::Ok, status.path.display())
        }
        _ => item("hooks", "pre-commit", Health::Absent, "`pawl hook install` adds it"),
    });
    items.extend(agents(workspace)?);
    items.extend(specs(workspace)?);
    Ok(Diagnosis { ok: items.iter().all(|it| it.health != Health::Broken), items })
}

/// Every job that some change could call for.
pub(crate) fn jobs(index: &Index) -> Result<Vec<Job>> {
    let (config, is_ignored) = (pawl_check::config(index)?, pawl_check::ignored(index)?);
    let tools =
        config.tools.iter().map(|(name, tool)| (name.clone(), tool.get_ref().clone())).collect();
    let paths: Vec<_> = index
        .files("")
        .map(|it| it.path())
        .filter(|it| !is_ignored(it) && !pawl_index::paths::is_vendored(it))
        .collect();
    let gates = Gate::ALL.iter().filter(|gate| !gate.is_built_in() && config.enables(**gate));
    Ok(gates.flat_map(|&gate| Job::find(index, gate, &tools, &paths)).map(|(job, _)| job).collect())
}

fn tool(workspace: &Workspace, index: &Index, job: &Job) -> Item {
    let name = format!("{}: {job}", job.gate);
    match job.program(workspace.root(), index) {
        Ok(path) => item(
            "tools",
            name,
            Health::Ok,
            path.strip_prefix(workspace.root()).unwrap_or(&path).display(),
        ),
        Err(failure) => {
            item("tools", name, Health::Broken, format!("{}; {}", failure.what, failure.cure))
        }
    }
}

fn agents(workspace: &Workspace) -> Result<Vec<Item>> {
    let scopes = [Scope::new(workspace, false)?, Scope::new(workspace, true)?];
    let connected = AGENTS
        .iter()
        .filter_map(|agent| Some((agent, scopes.iter().find(|scope| agent.is_connected(scope))?)));
    let mut items: Vec<_> = connected
        .map(|(agent, scope)| match fault(workspace, agent, scope) {
            None => item(
                "agents",
                agent.name,
                Health::Ok,
                "its files are in place, and Pawl answers as they call it",
            ),
            Some(fault) => item(
                "agents",
                agent.name,
                Health::Broken,
                format!("{fault}; run `pawl init --agent {}` again", agent.name),
            ),
        })
        .collect();
    if items.is_empty() {
        items.push(item("agents", "none", Health::Absent, "`pawl init --agent NAME` connects one"));
    }
    Ok(items)
}

/// Calls Pawl as the agent would. A repository's files are not trusted to say what to run.
fn fault(workspace: &Workspace, agent: &Agent, scope: &Scope) -> Option<String> {
    if let Some(part) = (agent.parts)(scope).iter().find(|part| !part.is_present()) {
        return Some(format!("`{}` lacks its part", part.path.display()));
    }
    let Ok(program) = which::which(scope.program()) else {
        return Some("`pawl` is not on the PATH".to_owned());
    };
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": { "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "doctor", "version": "1" } } });
    let shortcut = json!({ "tool_input": { "command": "git commit --no-verify" } });
    let calls = [("mcp", hello, "serverInfo"), ("hook agent claude before", shortcut, "deny")];
    let failed = calls
        .into_iter()
        .find(|(call, input, sign)| !reply(workspace, &program, call, input).contains(sign));
    failed.map(|(call, ..)| format!("`{} {call}` does not answer", program.display()))
}

fn reply(workspace: &Workspace, program: &Path, call: &str, input: &Value) -> String {
    let words = [
        "sh".into(),
        "-c".into(),
        format!("echo \"$1\" | \"$0\" {call}").into(),
        program.as_os_str().to_owned(),
        input.to_string().into(),
    ];
    let cancelled = AtomicBool::default();
    let process = Process {
        words: words.into(),
        dir: workspace.root().to_owned(),
        environment: Environment::inherited(&[]),
        sandbox: None,
        timeout: Duration::from_secs(10),
        cancelled: &cancelled,
    };
    process.run().map(|output| output.stdout).unwrap_or_default()
}

fn specs(workspace: &Workspace) -> Result<Vec<Item>> {
    let listing = spec::inspect::list(workspace)?;
    let unreadable = listing.unreadable.iter().map(|problem| {
        item("specs", "unreadable", Health::Broken, pawl_core::Error::from(problem.clone()))
    });
    let read = listing.specs.iter().map(|sheet| match sheet.differs_from_approval {
        true => item(
            "specs",
            &sheet.id,
            Health::Broken,
            "it promises something other than what was approved",
        ),
        false => item("specs", &sheet.id, Health::Ok, sheet.status),
    });
    let items: Vec<_> = unreadable.chain(read).collect();
    Ok(if items.is_empty() {
        vec![item("specs", "none", Health::Absent, "`pawl spec from-code` drafts some")]
    } else {
        items
    })
}

fn item(topic: &'static str, name: impl ToString, health: Health, detail: impl ToString) -> Item {
    Item { topic, name: name.to_string(), health, detail: detail.to_string() }
}
