use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use pawl_core::{Finding, Result};
use pawl_ops::check::{Caller, Request};
use pawl_ops::watch::{self, Update};

use crate::Exit;
use crate::report::{printable, status_style, summary};
use crate::ui::{self, BAD, DIM, GOOD, Ui};

/// Check again at each save, and say what became new or got fixed
///
/// With `--json`, each update is one line of JSON.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run the project's tools too, and not only the built-in gates
    #[arg(long)]
    full: bool,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let request = Request { fast: !args.full, ..Request::default() };
    watch::run(&ui.workspace()?, &request, &Caller::person(Arc::default()), |update| {
        let is_read = match update {
            Ok(update) if ui.json => ui::print_line(serde_json::json!(update)),
            Ok(update) => ui::print_line(fmt::from_fn(|f| describe(f, &update))),
            Err(error) => {
                ui::print_error(&error);
                true
            }
        };
        if is_read { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(Exit::Done)
}

fn describe(f: &mut fmt::Formatter<'_>, update: &Update) -> fmt::Result {
    let saved = match &update.saved[..] {
        [] => String::new(),
        [path] => format!("{}: ", printable(path)),
        paths => format!("{} files: ", paths.len()),
    };
    let style = status_style(update.verdict);
    write!(f, "{DIM}{saved}{DIM:#}{style}{}{style:#}: {}", update.verdict, summary(&update.whole))?;
    for (word, style, findings) in [("new", BAD, &update.new), ("fixed", GOOD, &update.fixed)] {
        for Finding { path, line, severity, gate, rule, message, .. } in findings {
            write!(
                f,
                "\n  {style}{word}{style:#} {}:{line}: {severity}[{gate}/{rule}] {message}",
                printable(path)
            )?;
        }
    }
    update
        .whole
        .unverified
        .iter()
        .try_for_each(|gap| write!(f, "\n  unverified[{}] {}", gap.gate, printable(&gap.message)))
}
