use std::path::PathBuf;

use pawl_core::Result;
use pawl_ops::mount;

use crate::Exit;
use crate::report::printable;
use crate::ui::{BOLD, GOOD, Ui};

/// Add the import and the mount that make an app serve a file's router
///
/// For FastAPI, Flask, Express and Hono. Nothing is written unless the routes are then served.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file that creates the router
    file: PathBuf,
    /// The path to mount it at
    #[arg(long, value_name = "PATH")]
    prefix: Option<String>,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let mounted = mount::run(&ui.workspace()?, &args.file, args.prefix.as_deref())?;
    ui.show(&mounted, |f| {
        match &mounted.edited {
            Some(path) => writeln!(f, "edited `{}`", printable(path))?,
            None => writeln!(f, "it is mounted already")?,
        }
        mounted.lines.iter().try_for_each(|line| writeln!(f, "  {GOOD}+{GOOD:#} {line}"))?;
        let mut served = mounted.routes.iter().filter(|it| it.mounted);
        served.try_for_each(|route| writeln!(f, "serves {BOLD}{route}{BOLD:#}"))
    })?;
    Ok(Exit::Done)
}
