use pawl_core::Result;
use pawl_ops::import;

use crate::Exit;
use crate::report::printable;
use crate::ui::{BOLD, Ui};

/// Convert the files of Githeri, GitReins or Heretek
///
/// The originals stay, and so does whatever Pawl's own files already say.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let imported = import::run(&ui.workspace()?, args.dry_run)?;
    ui.show(&imported, |f| {
        for (heading, notes) in [("converted", &imported.converted), ("left", &imported.left)] {
            for notes in notes.chunk_by(|a, b| a.source == b.source) {
                writeln!(f, "{BOLD}{heading}{BOLD:#} from `{}`", printable(&notes[0].source))?;
                notes.iter().try_for_each(|it| writeln!(f, "  {}", printable(&it.message)))?;
            }
        }
        let verb = if imported.dry_run { "would write" } else { "wrote" };
        match &imported.written[..] {
            [] => writeln!(f, "nothing to write"),
            paths => paths.iter().try_for_each(|it| writeln!(f, "{verb} `{}`", printable(it))),
        }
    })?;
    Ok(Exit::Done)
}
