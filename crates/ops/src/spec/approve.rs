//! `spec approve` and `spec retire`, on a person's word.
//!
//! A check holds a change to the base's specs, so taking back a promise is a finding. Both
//! operations write the allowance for it, which later verdicts list like any other.

use std::sync::Arc;

use pawl_core::{Allowance, Code as ErrorCode, Error, Finding, Gate, Result, count};
use pawl_spec::{Code, Outcome, Promise, Spec, Status, Term};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::log::{Action, Entry, Log};
use super::{Shelf, edited, now, with_code};
use crate::{Workspace, allow, check, files, redact};

/// What a person is about to be asked.
#[derive(Debug, Default)]
pub struct Proposal {
    pub specs: Vec<Proposed>,
    pub refused: Vec<Refusal>,
    /// The ids of the specs that already are as was asked.
    pub unchanged: Vec<String>,
    is_retirement: bool,
}

#[derive(Debug)]
pub struct Proposed {
    pub spec: Spec,
    /// What a person should know before saying yes.
    pub cautions: Vec<String>,
    is_forced: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Refusal {
    pub id: String,
    pub path: String,
    pub reasons: Vec<String>,
    pub help: String,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Decision {
    /// What was added to the audit log.
    pub recorded: Vec<Entry>,
    /// For the promises that were taken back.
    pub allowed: Vec<Allowance>,
    pub refused: Vec<Refusal>,
    pub unchanged: Vec<String>,
}

/// Looks at the specs called `names` or, with none, at all that wait for an approval. `force`
/// does without a review, but never without the code.
pub fn propose(workspace: &Workspace, names: &[String], force: bool) -> Result<Proposal> {
    let weakenings = weakenings(workspace)?;
    with_code(workspace, |shelf, code| {
        let mut proposal = Proposal::default();
        let is_current = |spec: &Spec| {
            let approved = spec.approval.as_ref().and_then(|approval| approval.hash.clone());
            spec.status == Status::Active
                && approved == Some(spec.hash())
                && !weakenings.iter().any(|it| is_about(it, spec))
        };
        let specs = match names {
            [] => shelf
                .all()?
                .iter()
                .filter(|spec| spec.status != Status::Retired && !is_current(spec))
                .collect(),
            _ => named(workspace, shelf, names)?,
        };
        for spec in specs {
            let is_unseen =
                spec.status == Status::Draft || spec.is_generated && spec.approval.is_none();
            let is_unreviewed = is_unseen && spec.unreviewed().next().is_some();
            if is_current(spec) {
                proposal.unchanged.push(spec.id.clone());
            } else if let Some(refusal) =
                unmet(spec, code).or_else(|| (is_unreviewed && !force).then(|| unreviewed(spec)))
            {
                proposal.refused.push(refusal);
            } else {
                let unknown =
                    spec.promises().filter_map(|(_, promise)| match code.judge(&promise) {
                        Outcome::Unknown(why) => {
                            Some(format!("it cannot be told whether {promise}: {why}"))
                        }
                        _ => None,
                    });
                let lost = weakenings
                    .iter()
                    .filter(|it| is_about(it, spec))
                    .take(1)
                    .map(|it| it.message.clone());
                proposal.specs.push(Proposed {
                    spec: spec.clone(),
                    cautions: lost.chain(unknown).collect(),
                    is_forced: is_unreviewed,
                });
            }
        }
        Ok(proposal)
    })
}

pub fn propose_retirement(workspace: &Workspace, names: &[String]) -> Result<Proposal> {
    let weakenings = weakenings(workspace)?;
    workspace.read(|index| {
        let mut proposal = Proposal { is_retirement: true, ..Proposal::default() };
        for spec in named(workspace, &Shelf::read(workspace, index)?, names)? {
            if spec.status == Status::Retired && !weakenings.iter().any(|it| is_about(it, spec)) {
                proposal.unchanged.push(spec.id.clone());
            } else {
                proposal.specs.push(Proposed {
                    spec: spec.clone(),
                    cautions: Vec::new(),
                    is_forced: false,
                });
            }
        }
        Ok(proposal)
    })
}

fn named<'s>(workspace: &Workspace, shelf: &'s Shelf, names: &[String]) -> Result<Vec<&'s Spec>> {
    let mut specs =
        names.iter().map(|name| shelf.find(workspace, name)).collect::<Result<Vec<_>>>()?;
    specs.sort_by_key(|spec| &spec.path);
    specs.dedup_by_key(|spec| &spec.path);
    Ok(specs)
}

fn unmet(spec: &Spec, code: &Code<'_>) -> Option<Refusal> {
    let reasons =
        spec.promises().filter_map(|(_, promise)| match (code.judge(&promise), &promise) {
            (Outcome::Broken(instead), _) => {
                Some(format!("it promises that {promise}, but {instead}"))
            }
            (Outcome::Unknown(why), Promise::Route(_, Term::Served)) => {
                Some(format!("it cannot be told whether {promise}: {why}"))
            }
            _ => None,
        });
    let mut reasons: Vec<_> = reasons.map(|reason| redact(&reason).into_owned()).collect();
    reasons.extend(spec.goals.is_empty().then(|| "it promises nothing".to_owned()));
    let help = format!("build it first; `pawl check --spec {}` holds a change to a draft", spec.id);
    (!reasons.is_empty()).then(|| Refusal {
        id: spec.id.clone(),
        path: spec.path.clone(),
        reasons,
        help,
    })
}

fn unreviewed(spec: &Spec) -> Refusal {
    let reason = match spec.unreviewed().collect::<Vec<_>>()[..] {
        _ if spec.review.approved.is_empty() && spec.review.skipped.is_empty() => {
            "nobody has reviewed it".to_owned()
        }
        [only] => format!("no review has approved `{}`", only.id),
        ref goals => format!("no review has approved {} of it", count(goals.len(), "goal")),
    };
    let help = format!("run `pawl spec review --file {}`, or pass `--force`", spec.path);
    Refusal { id: spec.id.clone(), path: spec.path.clone(), reasons: vec![reason], help }
}

/// Carries out `proposal`. `reason` goes into the allowances for promises that are taken back.
pub fn decide(
    workspace: &Workspace,
    proposal: Proposal,
    person: &str,
    reason: Option<&str>,
) -> Result<Decision> {
    let Proposal { specs, refused, unchanged, is_retirement } = proposal;
    let mut decision = Decision { refused, unchanged, ..Decision::default() };
    if specs.is_empty() {
        return Ok(decision);
    }
    let person = Some(person.trim()).filter(|person| !person.is_empty());
    let person = person
        .ok_or_else(|| Error::new(ErrorCode::NeedsPerson, "this needs the name of who decided"))?;
    let mut log = Log::read(workspace)?;
    let mut texts = Vec::new();
    for Proposed { spec, is_forced, .. } in &specs {
        let approval = json!({ "approved_by": person, "approved_at": now(), "approved_commit": log.commit(), "hash": spec.hash() });
        let text = edited(workspace, &spec.path, |editor| match is_retirement {
            true => editor.set("status", &json!("retired")),
            false => editor
                .set("status", &json!("active"))
                .and_then(|()| editor.set("approval", &approval)),
        })?;
        if Spec::parse(&spec.path, &text)?.hash() != spec.hash() {
            return Err(Error::usage(format!(
                "`{}` changed while it waited for an answer",
                spec.path
            ))
            .hint("look at it again"));
        }
        texts.push((workspace.root().join(&spec.path), text));
        let action = if is_retirement { Action::Retire } else { Action::Approve };
        decision.recorded.push(log.add(action, spec, Some(person), *is_forced)?);
    }
    texts.iter().try_for_each(|(path, text)| files::write(path, text))?;
    log.save(workspace)?;

    let usual =
        if is_retirement { "the spec was retired" } else { "the changed spec was approved" };
    let reason = reason.map(str::trim).filter(|reason| !reason.is_empty()).unwrap_or(usual);
    for finding in weakenings(workspace)? {
        if specs.iter().any(|it| is_about(&finding, &it.spec)) {
            decision.allowed.push(allow::approve(
                workspace,
                allow::Proposal::of(finding, reason),
                person,
            )?);
        }
    }
    Ok(decision)
}

/// The promises that the work tree takes back, as the next commit and as the branch would show it.
fn weakenings(workspace: &Workspace) -> Result<Vec<Finding>> {
    let mut found: Vec<Finding> = Vec::new();
    if workspace.repo().is_err() || workspace.repo()?.head()?.is_none() {
        return Ok(found);
    }
    for base in [None, Some("HEAD".to_owned())] {
        let request = check::Request {
            base,
            fast: true,
            only: vec![Gate::Contract],
            ..check::Request::default()
        };
        for finding in
            check::run(workspace, &request, &check::Caller::agent(Arc::default()))?.findings
        {
            if finding.rule == "spec-weakened" && found.iter().all(|it| it.id != finding.id) {
                found.push(finding);
            }
        }
    }
    Ok(found)
}

/// A finding has the path of the base, where the spec may have had another.
fn is_about(finding: &Finding, spec: &Spec) -> bool {
    finding.path == spec.path || finding.message.contains(&format!(" the spec `{}`, ", spec.id))
}
