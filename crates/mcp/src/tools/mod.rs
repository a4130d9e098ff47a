//! The table of tools. An operation that takes a request and a caller needs only its line here.

mod adapters;
mod approvals;

use std::sync::Arc;

use pawl_core::{Error, Result};
use pawl_ops::Workspace;
use pawl_ops::check::{self, Caller, Request};

use crate::resources::Resources;
use crate::tool::Effect::{Adds, Reads, Rewrites};
use crate::tool::Tool;

/// A model reads every description in every conversation, so the rest must be asked for.
const DEFAULT: [&str; 3] = ["check", "understand", "promise"];

#[rustfmt::skip]
fn table(resources: Arc<Resources>) -> Vec<(&'static str, Vec<Tool>)> {
    use {adapters::*, approvals::*};
    let check = move |workspace: &Workspace, request: &Request, caller: &Caller| {
        check::run(workspace, request, caller).inspect(|verdict| resources.note(verdict))
    };
    vec![
        ("check", vec![
            Tool::new("check", Reads, check, "Judge a change: by default all work since the trunk, by every gate. Findings come in the order in which to fix them."),
            Tool::new("explain", Reads, explain, "Say what a rule finds, why, and what to do."),
            Tool::new("fix", Rewrites, fix, "Apply the project's formatters and safe lint fixes to the changed files."),
            Tool::asking("allow", Adds, allow, "Ask the person to let findings through that are wrong or harmless."),
        ]),
        ("understand", vec![
            Tool::new("map", Reads, map, "Read this first: frameworks, routes, models and the central symbols."),
            Tool::new("symbols", Reads, symbols, "Find functions, types, routes, tables, keys and headings by name."),
            Tool::new("routes", Reads, routes, "List the HTTP routes as served, with their guards and fields."),
        ]),
        ("promise", vec![
            Tool::new("spec_list", Reads, spec_list, "List the specs, and count their broken goals."),
            Tool::new("spec_show", Reads, spec_show, "Show a spec's goals, the broken ones first."),
            Tool::new("spec_lint", Reads, spec_lint, "Find mistakes in spec files."),
            Tool::new("spec_draft", Adds, spec_draft, "Draft specs for the routes that have none."),
            Tool::asking("spec_approve", Adds, spec_approve, "Ask the person to make specs binding."),
            Tool::asking("spec_retire", Rewrites, spec_retire, "Ask the person to let specs' promises go."),
            Tool::new("goal_run", Reads, goal_run, "Run the commands and requests that active specs promise."),
            Tool::new("mount", Adds, mount, "Make the app serve a file's router."),
        ]),
        ("report", vec![
            Tool::new("audit", Reads, audit, "Report what is served, what is promised, and what has no guard."),
            Tool::new("config", Reads, config, "List the repository's configuration, with the defaults."),
            Tool::new("doctor", Reads, doctor, "Say what a check here would use, and what is missing."),
        ]),
    ]
}

/// The tools of the groups called `wanted`.
pub(crate) fn of(wanted: &[String], resources: &Arc<Resources>) -> Result<Vec<Tool>> {
    let mut table = table(resources.clone());
    let names: Vec<_> = table.iter().map(|(group, _)| *group).chain(["default", "all"]).collect();
    if let Some(stray) = wanted.iter().find(|it| !names.contains(&it.trim())) {
        let hint = format!("the groups are {}", names.join(", "));
        return Err(Error::unknown("group of tools", stray, &names, &hint));
    }
    let is_wanted = |name: &str| wanted.iter().any(|it| it.trim() == name);
    table.retain(|(group, _)| {
        is_wanted(group) || is_wanted("all") || is_wanted("default") && DEFAULT.contains(group)
    });
    Ok(table.into_iter().flat_map(|(_, tools)| tools).collect())
}
