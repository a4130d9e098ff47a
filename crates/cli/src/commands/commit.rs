use pawl_core::Result;
use pawl_ops::commit;

use crate::Exit;
use crate::report::{self, Format};
use crate::ui::{self, Ui};

/// Check what is staged, and commit it if it passes
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The commit's message. Several make paragraphs
    #[arg(short, long, required = true, allow_hyphen_values = true)]
    message: Vec<String>,
    /// Run only the built-in gates
    #[arg(long)]
    fast: bool,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let workspace = ui.workspace()?;
    let done = ui::with_checking(|caller| {
        commit::run(&workspace, &args.message.join("\n\n"), args.fast, &caller)
    })?;
    if !ui.json {
        report::print(&done.verdict, Format::Text)?;
    }
    ui.show(&done, |f| match &done.commit {
        Some(id) => writeln!(f, "committed {id:.12}"),
        None => writeln!(f, "nothing was committed"),
    })?;
    Ok(done.verdict.verdict.into())
}
