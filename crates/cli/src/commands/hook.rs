use std::io::{IsTerminal, Read, Write};

use pawl_core::Result;
use pawl_ops::agent_hook::{self, Reply};
use pawl_ops::hook::{self, Mode, Options, Status};

use crate::Exit;
use crate::dialect::{Answer, Dialect, Moment, Payload};
use crate::ui::{self, Ui};

/// Check each commit before git makes it, and answer agents' hooks
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add Pawl to the pre-commit hook, beside what is there already
    Install {
        /// What a verdict that does not pass does to the commit
        #[arg(long, value_enum, default_value_t)]
        mode: ModeArg,
        /// Run only the built-in gates
        #[arg(long)]
        fast: bool,
    },
    /// Say whether and how commits are checked
    Status,
    /// Take Pawl out of the hook, and leave the rest as it was
    Remove,
    /// Answer a coding agent's hook, whose payload is on standard input
    ///
    /// `pawl init --agent` sets this up. It exits with 0 even if Pawl itself fails, so that it never traps the agent.
    Agent {
        #[arg(value_enum)]
        dialect: Dialect,
        #[arg(value_enum)]
        moment: Moment,
    },
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ModeArg {
    /// Refuse the commit
    #[default]
    Block,
    /// Show the verdict, and commit anyway
    Warn,
    /// Refuse the commit, for warnings too
    Strict,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let status = match args.action {
        Action::Install { mode, fast } => {
            hook::install(&ui.workspace()?, Options { mode: mode.into(), fast })
        }
        Action::Status => hook::status(&ui.workspace()?),
        Action::Remove => hook::remove(&ui.workspace()?),
        Action::Agent { dialect, moment } => return answer(dialect, moment, ui),
    }?;
    ui.show(&status, |f| writeln!(f, "{}", describe(&status)))?;
    Ok(Exit::Done)
}

fn answer(dialect: Dialect, moment: Moment, ui: &Ui) -> Result<Exit> {
    // Aider has no payload, and leaves its terminal on standard input.
    let sends_payload = dialect != Dialect::Aider && !std::io::stdin().is_terminal();
    let mut bytes = Vec::new();
    _ = sends_payload.then(|| std::io::stdin().read_to_end(&mut bytes));
    // With a payload that cannot be read, the work is still checked, against the trunk.
    let payload = Payload(
        serde_json::from_str(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))
            .unwrap_or_default(),
    );
    let dir = payload.dir().filter(|dir| dir.is_dir()).unwrap_or_else(|| ui.dir.clone());
    let event = payload.event(moment);
    let reply = crate::survive(|| agent_hook::answer(&dir, payload.conversation(), &event));
    let reply = reply.unwrap_or_else(|| {
        Reply::Warn("Pawl failed by a bug of its own, so this work is NOT verified.".to_owned())
    });

    let Answer { stdout, stderr, fails } = dialect.answer(&payload, reply);
    stdout.map(ui::print_line);
    stderr.map(|words| writeln!(std::io::stderr(), "{words}"));
    Ok(if fails { Exit::Fail } else { Exit::Done })
}

fn describe(status: &Status) -> String {
    let (path, manager) = (status.path.display(), status.manager);
    let Some(Options { mode, fast }) = status.options else {
        return match status.changed {
            true => format!("removed the hook from `{path}`"),
            false => "the hook is not installed; `pawl hook install` adds it".to_owned(),
        };
    };
    let effect = match mode {
        Mode::Block => "block a commit that does not pass",
        Mode::Warn => "warn, and block nothing",
        Mode::Strict => "block a commit with any finding",
    };
    let state = if status.changed { "installed the hook" } else { "the hook is installed" };
    let gates = if fast { "the built-in gates" } else { "all gates" };
    format!("{state} in `{path}`, which {manager} runs: {gates} {effect}")
}

impl From<ModeArg> for Mode {
    fn from(mode: ModeArg) -> Self {
        match mode {
            ModeArg::Block => Self::Block,
            ModeArg::Warn => Self::Warn,
            ModeArg::Strict => Self::Strict,
        }
    }
}
