use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;
use pawl_core::{Error, Result};

use crate::ui::{self, Ui};
use crate::{Cli, Exit};

/// Print a shell's completions, or write the man pages
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Args {
    /// The shell to print completions for
    shell: Option<Shell>,
    /// Write a man page for each command into DIR
    #[arg(long, value_name = "DIR")]
    man: Option<PathBuf>,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    if let Some(shell) = args.shell {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Cli::command(), "pawl", &mut script);
        ui::print(String::from_utf8_lossy(&script))?;
    }
    if let Some(folder) = args.man.map(|folder| ui.dir.join(folder)) {
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(|cause| Error::io("write to", &folder, cause))?;
    }
    Ok(Exit::Done)
}
