//! `allow`: let one finding through, on a person's word.

use std::fs;
use std::sync::Arc;

use pawl_core::{Allowance, Code, Error, Id, Result, Verdict, parse_toml};

use crate::check::{self, Caller, Request};
use crate::{Workspace, files, redact};

/// An allowance that no person has approved yet.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub id: Id,
    pub rule: String,
    pub path: Option<String>,
    pub message: String,
    reason: String,
}

impl Proposal {
    pub(crate) fn of(finding: pawl_core::Finding, reason: &str) -> Self {
        let pawl_core::Finding { id, gate, rule, path, message, .. } = finding;
        let reason = redact(reason).into_owned();
        Self { id, rule: format!("{gate}/{rule}"), path: Some(path), message, reason }
    }
}

/// Finds what `id` names, for a person to look at.
pub fn propose(workspace: &Workspace, id: Id, reason: &str) -> Result<Proposal> {
    if reason.trim().is_empty() {
        return Err(Error::usage("an allowance needs a reason")
            .hint("say why the finding is wrong or does no harm"));
    }
    let reason = redact(reason.trim()).into_owned();
    let find = |verdict: Verdict| {
        let findings = verdict
            .findings
            .into_iter()
            .map(|it| (it.id, format!("{}/{}", it.gate, it.rule), Some(it.path), it.message));
        let gaps = verdict
            .unverified
            .into_iter()
            .map(|it| (it.id, it.gate.to_string(), it.path, it.message));
        let (id, rule, path, message) = findings.chain(gaps).find(|found| found.0 == id)?;
        Some(Proposal { id, rule, path, message, reason: reason.clone() })
    };
    if let Some(proposal) = check::latest(workspace).and_then(find) {
        return Ok(proposal);
    }
    if workspace.root().join(Allowance::path(id)).exists() {
        return Err(Error::usage(format!("`{id}` is already allowed"))
            .hint(format!("see `{}`", Allowance::path(id))));
    }
    for request in [Request::default(), Request { staged: true, ..Request::default() }] {
        if let Some(proposal) =
            find(check::run(workspace, &request, &Caller::agent(Arc::default()))?)
        {
            return Ok(proposal);
        }
    }
    Err(Error::usage(format!("there is no finding `{id}`"))
        .hint("run `pawl check` to see the present ids"))
}

/// Writes the allowance into the work tree, where it counts at once.
pub fn approve(workspace: &Workspace, proposal: Proposal, person: &str) -> Result<Allowance> {
    if person.trim().is_empty() {
        return Err(Error::new(Code::NeedsPerson, "an allowance needs the name of who gave it"));
    }
    let Proposal { id, rule, path, message, reason } = proposal;
    let approved_at = format!("{:.0}", jiff::Timestamp::now());
    let allowance = Allowance {
        id,
        rule,
        path,
        message,
        reason,
        approved_by: person.trim().to_owned(),
        approved_at,
    };
    let path = workspace.root().join(Allowance::path(id));
    let text = toml::to_string(&allowance).map_err(|cause| Error::io("write", &path, cause))?;
    files::write(&path, &format!("version = 1\n{text}"))?;
    Ok(allowance)
}

/// The allowances on disk, staged or not.
pub(crate) fn in_work_tree(workspace: &Workspace) -> Result<Vec<Allowance>> {
    let entries =
        fs::read_dir(workspace.root().join(Allowance::FOLDER)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|it| it == "toml"))
        .collect();
    paths.sort();
    let read = |path: &std::path::PathBuf| {
        let name = path.strip_prefix(workspace.root()).unwrap_or(path).to_string_lossy();
        parse_toml(&name, &files::read_text(path)?.unwrap_or_default())
    };
    paths.iter().map(read).collect()
}
