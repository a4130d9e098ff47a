mod approve;
mod inspect;
mod review;

use std::fmt;
use std::path::PathBuf;

use pawl_core::{Result, count};
use pawl_ops::spec::draft::{self, Drafted};
use pawl_ops::spec::{self, inspect as read};

use crate::Exit;
use crate::report::printable;
use crate::ui::{self, BOLD, GOOD, UNSURE, Ui};

/// Draft, review and approve the specs that code must keep
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Draft a spec for each source file with routes that no spec has
    FromCode {
        /// Say what would be drafted, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Draft a spec from an OpenAPI 3 or Swagger 2 document
    FromOpenapi {
        /// In JSON or YAML
        file: PathBuf,
        /// The spec's id, if not the document's title
        #[arg(long)]
        id: Option<String>,
        /// The path that the routes are served below, if not that of the document's server
        #[arg(long, value_name = "PATH")]
        prefix: Option<String>,
        /// Say what would be drafted, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// List the specs, and how the code keeps them
    List,
    /// Show each promise of a spec beside the code
    Show {
        #[arg(value_name = "ID|PATH")]
        spec: String,
    },
    /// Find what is malformed or doubtful in specs
    Lint {
        /// By default, all
        #[arg(value_name = "ID|PATH")]
        specs: Vec<String>,
    },
    Review(review::Args),
    Approve(approve::Args),
    Retire(approve::RetireArgs),
    /// Print the promised routes as OpenAPI 3.1, in YAML or with --json
    Export {
        /// By default, all that are not retired
        #[arg(value_name = "ID|PATH")]
        specs: Vec<String>,
    },
    /// Print the JSON Schema of a spec
    Schema,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let workspace = &ui.workspace()?;
    let show = |drafted: Drafted| ui.show(&drafted, |f| describe(f, &drafted));
    match args.action {
        Action::FromCode { dry_run } => show(draft::from_code(workspace, dry_run)?)?,
        Action::FromOpenapi { file, id, prefix, dry_run } => {
            show(draft::from_openapi(
                workspace,
                &file,
                id.as_deref(),
                prefix.as_deref(),
                dry_run,
            )?)?;
        }
        Action::List => return inspect::list(ui, &read::list(workspace)?),
        Action::Show { spec } => inspect::show(ui, &read::show(workspace, &spec)?)?,
        Action::Lint { specs } => return inspect::lint(ui, &read::lint(workspace, &specs)?),
        Action::Review(args) => review::run(&args, ui, workspace)?,
        Action::Approve(args) => return approve::run(&args, ui, workspace),
        Action::Retire(args) => return approve::retire(&args, ui, workspace),
        Action::Export { specs } => {
            let export = read::export(workspace, &specs)?;
            ui.show(&export.document, |f| f.write_str(&export.yaml))?;
        }
        Action::Schema => ui::print_json(&spec::schema())?,
    }
    Ok(Exit::Done)
}

fn describe(f: &mut fmt::Formatter<'_>, drafted: &Drafted) -> fmt::Result {
    for draft in &drafted.specs {
        let verb = match (drafted.dry_run, draft.is_new) {
            (true, true) => "would draft",
            (true, false) => "would add to",
            (false, true) => "drafted",
            (false, false) => "added to",
        };
        writeln!(f, "{GOOD}{verb}{GOOD:#} {}", printable(&draft.path))?;
        draft.endpoints.iter().try_for_each(|endpoint| writeln!(f, "  {}", printable(endpoint)))?;
    }
    for warning in &drafted.warnings {
        writeln!(f, "{UNSURE}left out{UNSURE:#}: {}", printable(warning))?;
    }
    let new = drafted.specs.iter().map(|draft| draft.endpoints.len()).sum();
    let next = match (new, drafted.covered) {
        (0, 0) => {
            return writeln!(f, "no served route was found; `pawl routes` shows what Pawl sees");
        }
        _ if new == 0 || drafted.dry_run => "nothing was written",
        _ => "`pawl spec review` is next",
    };
    writeln!(f, "{}, {} already in a spec; {next}", count(new, "new endpoint"), drafted.covered)
}

/// Rows in columns. The first row is the heading.
fn table(f: &mut fmt::Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let width =
        |column: usize| rows.iter().map(|row| printable(&row[column]).chars().count()).max();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width).collect();
    for (position, row) in rows.iter().enumerate() {
        let cells =
            row.iter().zip(&widths).map(|(cell, width)| format!("{:width$}", printable(cell)));
        let style = if position == 0 { BOLD } else { anstyle::Style::new() };
        writeln!(f, "{style}{}{style:#}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

fn heading(words: &str) -> Vec<String> {
    words.split(", ").map(str::to_owned).collect()
}
