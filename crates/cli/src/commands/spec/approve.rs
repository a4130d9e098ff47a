use std::fmt;
use std::io::Write;

use pawl_core::{Allowance, Result, count};
use pawl_ops::spec::approve::{self, Decision, Proposal};
use pawl_ops::spec::log::{self, Action};
use pawl_ops::{Workspace, redact};

use crate::Exit;
use crate::report::printable;
use crate::ui::{BAD, BOLD, GOOD, UNSURE, Ui};

/// Make a spec bind every change, or accept an edit to one that does
///
/// Records who, when, at which commit, and a hash of the promises. A spec that the code does not
/// meet is always refused. Exits with 2 if all were refused, and with 1 if some were.
#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(value_name = "ID|PATH", required_unless_present = "all", conflicts_with = "all")]
    specs: Vec<String>,
    /// Every draft, and every active spec that was edited since its approval
    #[arg(long)]
    all: bool,
    /// Approve even what nobody has reviewed
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    word: Word,
}

/// Let a spec's promises go, and keep its file as a record
#[derive(clap::Args)]
pub(super) struct RetireArgs {
    #[arg(value_name = "ID|PATH", required = true)]
    specs: Vec<String>,
    #[command(flatten)]
    word: Word,
}

#[derive(clap::Args)]
struct Word {
    /// The person who decided, where there is no terminal to ask at
    #[arg(long, value_name = "NAME")]
    approved_by: Option<String>,
    /// Why a promise is taken back, for its allowance
    #[arg(long)]
    reason: Option<String>,
}

pub(super) fn run(args: &Args, ui: &Ui, workspace: &Workspace) -> Result<Exit> {
    decide(
        ui,
        workspace,
        approve::propose(workspace, &args.specs, args.force)?,
        "approve",
        &args.word,
    )
}

pub(super) fn retire(args: &RetireArgs, ui: &Ui, workspace: &Workspace) -> Result<Exit> {
    decide(
        ui,
        workspace,
        approve::propose_retirement(workspace, &args.specs)?,
        "retire",
        &args.word,
    )
}

fn decide(
    ui: &Ui,
    workspace: &Workspace,
    proposal: Proposal,
    verb: &str,
    word: &Word,
) -> Result<Exit> {
    let mut names = Vec::new();
    for proposed in &proposal.specs {
        let id = printable(&proposed.spec.id);
        for caution in &proposed.cautions {
            _ = writeln!(
                anstream::stderr(),
                "{UNSURE}note{UNSURE:#}: `{id}`: {}",
                printable(&redact(caution))
            );
        }
        names.push(format!("`{id}` ({})", count(proposed.spec.goals.len(), "goal")));
    }
    let person = match names.is_empty() {
        true => String::new(),
        false => ui.approval(
            workspace,
            word.approved_by.as_deref(),
            &format!("{verb} {}", names.join(", ")),
        )?,
    };
    let decision = approve::decide(workspace, proposal, &person, word.reason.as_deref())?;
    ui.show(&decision, |f| describe(f, &decision, verb))?;
    Ok(match (decision.refused.is_empty(), decision.recorded.is_empty()) {
        (true, _) => Exit::Done,
        (false, false) => Exit::Fail,
        (false, true) => Exit::BadInput,
    })
}

fn describe(f: &mut fmt::Formatter<'_>, decision: &Decision, verb: &str) -> fmt::Result {
    for entry in &decision.recorded {
        let done = if entry.action == Action::Retire { "retired" } else { "approved" };
        writeln!(
            f,
            "{GOOD}{done}{GOOD:#} {}: {}",
            printable(&entry.task_id),
            count(entry.promises.len(), "promise")
        )?;
    }
    for allowance in &decision.allowed {
        writeln!(
            f,
            "{GOOD}allowed{GOOD:#} {}, in `{}`",
            allowance.rule,
            Allowance::path(allowance.id)
        )?;
    }
    decision
        .unchanged
        .iter()
        .try_for_each(|id| writeln!(f, "{} is already {verb}d", printable(id)))?;
    for refusal in &decision.refused {
        writeln!(f, "{BAD}refused{BAD:#} {}", printable(&refusal.id))?;
        refusal.reasons.iter().try_for_each(|reason| writeln!(f, "  {}", printable(reason)))?;
        writeln!(f, "  {BOLD}help{BOLD:#}: {}", printable(&refusal.help))?;
    }
    match (&decision.recorded[..], &decision.refused[..], &decision.unchanged[..]) {
        ([], [], []) => writeln!(f, "no spec waits for an approval"),
        ([], ..) => Ok(()),
        _ => writeln!(f, "recorded in `{}`; commit `.pawl` with the change", log::PATH),
    }
}
