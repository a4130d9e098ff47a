use pawl_core::Result;
use pawl_ops::symbols::{self, Located};

use crate::Exit;
use crate::report::printable;
use crate::ui::{DIM, Ui};

/// List functions, types, routes, tables, config keys, HTML ids, CSS rules and headings
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only those whose file and name have all these words
    search: Vec<String>,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let search = Some(args.search.join(" ")).filter(|it| !it.is_empty());
    let found = symbols::run(&ui.workspace()?, search.as_deref())?;
    ui.show(&found, |f| {
        found.symbols.iter().try_for_each(|Located { id, file, symbol }| {
            let file =
                if id.starts_with(file) { "line " } else { &format!("{}:", printable(file)) };
            writeln!(
                f,
                "{DIM}{:10}{DIM:#} {}  {DIM}{file}{}{DIM:#}",
                symbol.kind,
                printable(id),
                symbol.line
            )
        })
    })?;
    Ok(Exit::Done)
}
