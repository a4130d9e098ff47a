mod html;
mod outline;

use std::fmt;
use std::path::PathBuf;

use pawl_core::{Error, Result};
use pawl_ops::audit::{self, Audit};

use self::outline::Section;
use crate::Exit;
use crate::report::markdown::inline;
use crate::ui::{self, Ui};

/// Report what is served, what is promised and by whom, and what has no guard
#[derive(clap::Args)]
pub(crate) struct Args {
    /// By default, what the ending of the output's name says, or else Markdown
    #[arg(long, short, value_enum, conflicts_with = "json")]
    format: Option<Format>,
    /// Write the report to FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Read at most N source files, from the root down
    #[arg(long, value_name = "N")]
    max_files: Option<std::num::NonZeroUsize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "md")]
    Markdown,
    Json,
    /// One page that needs no other file and runs no script
    Html,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let workspace = ui.workspace()?;
    let audit = ui::with_progress(
        || "reading routes".to_owned(),
        || audit::run(&workspace, args.max_files.map(Into::into)),
    )?;
    let ending = args.output.as_ref().and_then(|path| path.extension()?.to_str());
    let implied = ending.and_then(|ending| clap::ValueEnum::from_str(ending, true).ok());
    let report = match args
        .format
        .or(ui.json.then_some(Format::Json))
        .or(implied)
        .unwrap_or(Format::Markdown)
    {
        Format::Markdown => fmt::from_fn(|f| markdown(f, &audit)).to_string(),
        Format::Html => fmt::from_fn(|f| html::write(f, &audit)).to_string(),
        Format::Json => format!("{:#}\n", serde_json::json!(audit)),
    };
    match args.output.map(|path| ui.dir.join(path)) {
        Some(path) => {
            std::fs::write(&path, report).map_err(|cause| Error::io("write", &path, cause))?;
        }
        None => ui::print(report)?,
    }
    Ok(Exit::Done)
}

fn markdown(f: &mut fmt::Formatter<'_>, audit: &Audit) -> fmt::Result {
    writeln!(f, "# Audit of {}\n\n{}", inline(&audit.name), inline(&outline::summary(audit)))?;
    for Section { title, note, heading, rows, .. } in outline::sections(audit) {
        writeln!(f, "\n## {title}")?;
        if !note.is_empty() {
            writeln!(f, "\n{}", inline(&note))?;
        }
        if !rows.is_empty() {
            writeln!(f, "\n| {} |\n|{}", heading.join(" | "), "---|".repeat(heading.len()))?;
        }
        for row in rows {
            writeln!(
                f,
                "| {} |",
                row.iter().map(|cell| inline(cell)).collect::<Vec<_>>().join(" | ")
            )?;
        }
    }
    Ok(())
}
