use pawl_core::Result;
use pawl_ops::hook::{self, Mode, Options, Status};

use crate::Exit;
use crate::ui::Ui;

/// Check each commit before git makes it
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
    let workspace = ui.workspace()?;
    let status = match args.action {
        Action::Install { mode, fast } => {
            hook::install(&workspace, Options { mode: mode.into(), fast })
        }
        Action::Status => hook::status(&workspace),
        Action::Remove => hook::remove(&workspace),
    }?;
    ui.show(&status, |f| writeln!(f, "{}", describe(&status)))?;
    Ok(Exit::Done)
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
