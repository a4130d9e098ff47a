//! The tools that need a person. None has an argument that could stand in for their word.

use pawl_core::{Allowance, Error, Id, Result};
use pawl_ops::spec::approve::{self, Decision, Proposal, Proposed};
use pawl_ops::{Workspace, allow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::person::Question;

/// A form shows this many of a spec's goals.
const MAX_GOALS: usize = 12;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Allow {
    /// From `check`.
    ids: Vec<Id>,
    reason: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Allowed {
    allowed: Vec<Allowance>,
}

pub(super) fn allow(workspace: &Workspace, input: &Allow) -> Result<Question<Allowed>> {
    let Allow { ids, reason } = input;
    require("ids", ids)?;
    let proposals = ids.iter().map(|&id| allow::propose(workspace, id, reason));
    let proposals = proposals.collect::<Result<Vec<_>>>()?;
    let lines = proposals.iter().map(|it| {
        let place = it.path.as_deref().map(|path| format!(" in {path}")).unwrap_or_default();
        format!("- {}{}: {}\n", it.rule, line(&place), line(&it.message))
    });
    let words = format!("Let this through?\n\n{}\n{}", lines.collect::<String>(), plea(reason));
    let command = ["allow".to_owned(), format!("--reason={}", line(reason))];
    let command = command.into_iter().chain(ids.iter().map(Id::to_string)).collect();
    Ok(Question::new(workspace, Some(words), command, |workspace, person| {
        let allowed = proposals.into_iter().map(|it| allow::approve(workspace, it, person));
        Ok(Allowed { allowed: allowed.collect::<Result<_>>()? })
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Approve {
    specs: Vec<String>,
    /// Ask even if nobody has reviewed them.
    #[serde(default)]
    force: bool,
}

pub(super) fn spec_approve(workspace: &Workspace, input: &Approve) -> Result<Question<Decision>> {
    require("specs", &input.specs)?;
    let proposal = approve::propose(workspace, &input.specs, input.force)?;
    let (heading, command) = match input.force {
        true => {
            ("Make this bind every change, even without a review?", &["approve", "--force"][..])
        }
        false => ("Make this bind every change?", &["approve"][..]),
    };
    Ok(about_specs(workspace, proposal, heading, command, None))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Retire {
    specs: Vec<String>,
    reason: String,
}

pub(super) fn spec_retire(workspace: &Workspace, input: &Retire) -> Result<Question<Decision>> {
    let Retire { specs, reason } = input;
    require("specs", specs)?;
    let proposal = approve::propose_retirement(workspace, specs)?;
    let heading = format!("Let these promises go? {}", plea(reason));
    let command = ["retire", &format!("--reason={}", line(reason))];
    Ok(about_specs(workspace, proposal, &heading, &command, Some(reason.clone())))
}

fn about_specs(
    workspace: &Workspace,
    proposal: Proposal,
    heading: &str,
    command: &[&str],
    reason: Option<String>,
) -> Question<Decision> {
    let sheets: Vec<_> = proposal.specs.iter().map(sheet).collect();
    let words = (!sheets.is_empty()).then(|| format!("{heading}\n\n{}", sheets.join("\n\n")));
    let paths = proposal.specs.iter().map(|it| it.spec.path.as_str());
    let command = ["spec"].iter().chain(command).copied().chain(paths).map(str::to_owned).collect();
    Question::new(workspace, words, command, move |workspace, person| {
        approve::decide(workspace, proposal, person, reason.as_deref())
    })
}

/// The promises themselves, since an agent may have written a description that says otherwise.
fn sheet(Proposed { spec, cautions, .. }: &Proposed) -> String {
    let mut lines = vec![format!("{} ({})", spec.id, spec.path)];
    lines.extend(cautions.iter().map(|caution| format!("! {caution}")));
    lines.extend(spec.goals.iter().take(MAX_GOALS).map(|goal| {
        let promises: Vec<_> = goal.promises().iter().map(ToString::to_string).collect();
        format!("- {}: {}", goal.id, promises.join("; "))
    }));
    let left = spec.goals.len().saturating_sub(MAX_GOALS);
    lines.extend((left > 0).then(|| format!("- and {left} more, which are in the file")));
    lines.iter().map(|it| line(it)).collect::<Vec<_>>().join("\n")
}

fn plea(reason: &str) -> String {
    format!("The agent's reason: {}", line(reason))
}

/// What an agent wrote cannot then pose as a line of Pawl's.
fn line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn require<T>(name: &str, list: &[T]) -> Result<()> {
    match list {
        [] => {
            Err(Error::usage(format!("`{name}` is empty"))
                .hint("name what the person is to decide"))
        }
        _ => Ok(()),
    }
}
