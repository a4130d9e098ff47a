use std::fmt;

use pawl_core::Result;
use pawl_ops::connect::{self, Action, Outcome, Request};
use pawl_ops::init;

use crate::Exit;
use crate::ui::{self, BAD, DIM, GOOD, Ui};

/// Write a configuration from what is found here, or connect a coding agent
///
/// An agent gets the MCP server, hooks, a skill and short instructions. Existing files keep their
/// content, and a second run changes nothing.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// claude, claude-desktop, codex, cursor, gemini, antigravity, opencode, copilot, windsurf, hermes, deepseek, pi, aider, or all that are found
    #[arg(long = "agent", value_name = "NAME", value_delimiter = ',')]
    agents: Vec<String>,
    /// Connect it for all your repositories
    #[arg(long, requires = "agents")]
    global: bool,
    /// Take out what this command added
    #[arg(long, requires = "agents")]
    remove: bool,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(Args { agents, global, remove, dry_run }: Args, ui: &Ui) -> Result<Exit> {
    let workspace = ui.workspace()?;
    if agents.is_empty() {
        let done = ui::with_checking(|caller| init::run(&workspace, dry_run, &caller))?;
        ui.show(&done, |f| {
            if dry_run {
                return f.write_str(&done.text);
            }
            done.tools.iter().try_for_each(|line| writeln!(f, "{line}"))?;
            writeln!(f, "{} `{}`", if done.written { "wrote" } else { "kept your" }, done.path)?;
            writeln!(f, "next: `pawl hook install` checks each commit, and `pawl init --agent NAME` connects an agent")
        })?;
        return Ok(Exit::Done);
    }
    let outcome = connect::run(&workspace, &Request { agents, global, remove, dry_run })?;
    ui.show(&outcome, |f| describe(f, &outcome, dry_run))?;
    Ok(if outcome.files.iter().any(|it| it.action == Action::LeftAlone) {
        Exit::BadInput
    } else {
        Exit::Done
    })
}

fn describe(f: &mut fmt::Formatter<'_>, outcome: &Outcome, dry_run: bool) -> fmt::Result {
    for file in &outcome.files {
        let (style, word) = match file.action {
            Action::Created => (GOOD, "created"),
            Action::Edited => (GOOD, "edited"),
            Action::Removed => (GOOD, "removed"),
            Action::Unchanged => (DIM, "unchanged"),
            Action::LeftAlone => (BAD, "left alone"),
        };
        let cause = file
            .cause
            .as_ref()
            .map(|it| format!(": {it}; mend it and run this again"))
            .unwrap_or_default();
        writeln!(f, "{style}{word:>10}{style:#} {}{cause}", file.path.display())?;
    }
    outcome.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
    if outcome.agents.is_empty() {
        writeln!(f, "no agent is connected")?;
    }
    if dry_run { writeln!(f, "this was a dry run, and nothing was written") } else { Ok(()) }
}
