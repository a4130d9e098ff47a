use pawl_core::Result;
use pawl_ops::doctor::{self, Health};

use crate::Exit;
use crate::report::printable;
use crate::ui::{BAD, BOLD, DIM, GOOD, Ui};

/// Show the tools, sandbox, hooks, agents and specs that a check here relies on
///
/// Exits with 4 if something is broken, as a check that needs it would.
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(Args {}: Args, ui: &Ui) -> Result<Exit> {
    let diagnosis = doctor::run(&ui.workspace()?)?;
    ui.show(&diagnosis, |f| {
        for items in diagnosis.items.chunk_by(|a, b| a.topic == b.topic) {
            writeln!(f, "{BOLD}{}{BOLD:#}", items[0].topic)?;
            for item in items {
                let (style, word) = match item.health {
                    Health::Ok => (GOOD, "ok"),
                    Health::Absent => (DIM, "absent"),
                    Health::Broken => (BAD, "broken"),
                };
                writeln!(
                    f,
                    "  {style}{word:6}{style:#}  {}  {}",
                    printable(&item.name),
                    printable(&item.detail)
                )?;
            }
        }
        Ok(())
    })?;
    Ok(if diagnosis.ok { Exit::Done } else { Exit::Unverified })
}
