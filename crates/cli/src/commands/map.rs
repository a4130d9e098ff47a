use pawl_core::Result;
use pawl_ops::map::{self, Request};

use crate::Exit;
use crate::ui::Ui;

/// Print the repository's blueprint and its most central symbols, for a model to read
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The most that the map may take
    #[arg(long, value_name = "N", default_value_t = Request::default().tokens)]
    tokens: usize,
    /// Files, folders or names, whose surroundings then rank highest
    focus: Vec<String>,
}

pub(crate) fn run(Args { tokens, focus }: Args, ui: &Ui) -> Result<Exit> {
    let map = map::run(&ui.workspace()?, &Request { tokens, focus })?;
    ui.show(&map, |f| f.write_str(&map.text))?;
    Ok(Exit::Done)
}
