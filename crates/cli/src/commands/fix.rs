use pawl_core::Result;
use pawl_ops::fix;

use crate::Exit;
use crate::report::printable;
use crate::ui::{self, BOLD, GOOD, Ui};

/// Apply the tools' safe fixes and formatting to the changed files
///
/// The tools work on copies. A file is replaced only if it has not been edited meanwhile, and the
/// index is left as it is.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only list the files that would change
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(Args { dry_run }: Args, ui: &Ui) -> Result<Exit> {
    let workspace = ui.workspace()?;
    let outcome = ui::with_checking(|caller| fix::run(&workspace, dry_run, &caller))?;
    ui.show(&outcome, |f| {
        let verb = if dry_run { "would fix" } else { "fixed" };
        for file in &outcome.fixed {
            writeln!(
                f,
                "{GOOD}{verb}{GOOD:#} {} ({})",
                printable(&file.path),
                file.tools.join(", ")
            )?;
        }
        for gap in &outcome.unfixed {
            writeln!(f, "{BOLD}not fixed:{BOLD:#} {}", printable(&gap.message))?;
            gap.detail
                .iter()
                .flat_map(|it| it.lines())
                .try_for_each(|line| writeln!(f, "  {}", printable(line)))?;
            writeln!(f, "  help: {}", gap.help)?;
        }
        if outcome.fixed.is_empty() && outcome.unfixed.is_empty() {
            writeln!(f, "nothing to fix")?;
        }
        Ok(())
    })?;
    Ok(if outcome.unfixed.is_empty() { Exit::Done } else { Exit::Unverified })
}
