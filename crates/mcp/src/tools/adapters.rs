//! Arguments for the operations that have no request of their own, and less of the wordiest results.

use std::cmp::Reverse;
use std::path::PathBuf;

use pawl_core::{Error, Result, Rule, Verdict};
use pawl_ops::check::Caller;
use pawl_ops::spec::draft::{self, Drafted};
use pawl_ops::spec::inspect::{self, Lint, Sheet, State};
use pawl_ops::spec::{Problem, Status};
use pawl_ops::{Workspace, audit, config, doctor, explain, fix, goal, map, mount, routes, symbols};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Explain {
    /// A rule, such as `tamper/test-skipped`, or a gate.
    rule: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Rules {
    rules: Vec<&'static Rule>,
}

pub(super) fn explain(_: &Workspace, input: &Explain, _: &Caller) -> Result<Rules> {
    Ok(Rules { rules: explain::run(Some(&input.rule))? })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Fix {
    dry_run: bool,
}

pub(super) fn fix(workspace: &Workspace, input: &Fix, caller: &Caller) -> Result<fix::Outcome> {
    fix::run(workspace, input.dry_run, caller)
}

/// The map's other fields only repeat its text.
#[derive(Serialize, JsonSchema)]
pub(super) struct Map {
    text: String,
}

pub(super) fn map(workspace: &Workspace, request: &map::Request, _: &Caller) -> Result<Map> {
    Ok(Map { text: map::run(workspace, request)?.text })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Symbols {
    /// Words of the name or the file's path.
    search: Option<String>,
}

pub(super) fn symbols(
    workspace: &Workspace,
    input: &Symbols,
    _: &Caller,
) -> Result<symbols::Symbols> {
    symbols::run(workspace, input.search.as_deref())
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Routes {
    /// Part of the route's path or file.
    search: String,
    /// Run no project code.
    fast: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Served {
    routes: Vec<routes::Route>,
    unresolved: Vec<routes::Unresolved>,
}

pub(super) fn routes(workspace: &Workspace, input: &Routes, caller: &Caller) -> Result<Served> {
    let routes::Table { mut routes, unresolved, .. } = routes::run(workspace, input.fast, caller)?;
    routes.retain(|it| it.path.contains(&input.search) || it.file.contains(&input.search));
    for route in &mut routes {
        // These are positions in lists that the result does not have whole.
        (route.router, route.app) = (None, None);
        route.shadowed_by = route.shadowed_by.filter(|_| input.search.is_empty());
    }
    Ok(Served { routes, unresolved })
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Listing {
    specs: Vec<Listed>,
    unreadable: Vec<Problem>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    goals: usize,
    broken: usize,
    id: String,
    status: Status,
    summary: String,
}

pub(super) fn spec_list(workspace: &Workspace, _: &Nothing, _: &Caller) -> Result<Listing> {
    let inspect::Listing { mut specs, unreadable } = inspect::list(workspace)?;
    specs.sort_by_key(|sheet| (sheet.status != Status::Active, sheet.count(State::Broken) == 0));
    let specs = specs.into_iter().map(|sheet| Listed {
        goals: sheet.goals.len(),
        broken: sheet.count(State::Broken),
        id: sheet.id,
        status: sheet.status,
        summary: sheet.summary,
    });
    Ok(Listing { specs: specs.collect(), unreadable })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OneSpec {
    /// An id or a path.
    spec: String,
}

pub(super) fn spec_show(workspace: &Workspace, input: &OneSpec, _: &Caller) -> Result<Sheet> {
    let mut sheet = inspect::show(workspace, &input.spec)?;
    sheet.goals.sort_by_key(|goal| Reverse(goal.state));
    sheet.goals.iter_mut().for_each(|goal| goal.routes.clear());
    Ok(sheet)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Specs {
    /// Ids or paths, of drafts too.
    specs: Vec<String>,
}

pub(super) fn spec_lint(workspace: &Workspace, input: &Specs, _: &Caller) -> Result<Lint> {
    inspect::lint(workspace, &input.specs)
}

pub(super) fn goal_run(workspace: &Workspace, input: &Specs, caller: &Caller) -> Result<Verdict> {
    let mut verdict = goal::run(workspace, input.specs.clone(), caller)?;
    verdict.goals.sort_by_key(|goal| Reverse(goal.status));
    Ok(verdict)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Draft {
    /// Draft from this OpenAPI file, and not from the code.
    openapi: Option<PathBuf>,
    /// With `openapi`: what its paths are served below.
    prefix: Option<String>,
    dry_run: bool,
}

pub(super) fn spec_draft(workspace: &Workspace, input: &Draft, _: &Caller) -> Result<Drafted> {
    let mut drafted = match (&input.openapi, input.prefix.as_deref()) {
        (Some(file), prefix) => draft::from_openapi(workspace, file, None, prefix, input.dry_run),
        (None, None) => draft::from_code(workspace, input.dry_run),
        (None, Some(_)) => Err(Error::usage("`prefix` needs `openapi`").hint("leave it out")),
    }?;
    drafted.specs.iter_mut().for_each(|draft| draft.text.clear());
    Ok(drafted)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Mount {
    file: PathBuf,
    /// Such as `/v1/orders`.
    prefix: Option<String>,
}

pub(super) fn mount(workspace: &Workspace, input: &Mount, _: &Caller) -> Result<mount::Mounted> {
    mount::run(workspace, &input.file, input.prefix.as_deref())
}

pub(super) fn audit(workspace: &Workspace, _: &Nothing, _: &Caller) -> Result<audit::Audit> {
    audit::run(workspace, None)
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Config {
    entries: Vec<config::Entry>,
}

pub(super) fn config(workspace: &Workspace, _: &Nothing, _: &Caller) -> Result<Config> {
    Ok(Config { entries: config::list(workspace, config::Target::Repository)? })
}

pub(super) fn doctor(workspace: &Workspace, _: &Nothing, _: &Caller) -> Result<doctor::Diagnosis> {
    doctor::run(workspace)
}
