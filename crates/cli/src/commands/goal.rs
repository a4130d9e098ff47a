use std::fmt;

use pawl_core::{GoalResult, Result};
use pawl_ops::goal::{self, Surroundings};

use crate::Exit;
use crate::report::{printable, status_style};
use crate::ui::{self, BOLD, Ui};

/// Try the specs' commands and requests, and see what happened
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Try the goals of the active specs on the work tree
    Run {
        /// Drafts whose goals to try too
        #[arg(value_name = "SPEC")]
        specs: Vec<String>,
    },
    /// Print what the goals printed when they last ran
    Logs {
        /// A spec, a goal, or `SPEC/GOAL`
        name: Option<String>,
    },
    /// Describe what a goal's command finds around it
    Env,
    /// The gate's own half inside the sandbox
    #[command(hide = true)]
    Probe { serve: String, trials: Vec<String> },
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    match args.action {
        Action::Run { specs } => {
            let workspace = ui.workspace()?;
            let verdict = ui::with_checking(|caller| goal::run(&workspace, specs, &caller))?;
            ui.show(&verdict, |f| {
                verdict.goals.iter().try_for_each(|result| line(f, result))?;
                verdict.unverified.iter().try_for_each(|gap| {
                    writeln!(f, "unverified: {}; {}", printable(&gap.message), gap.help)
                })
            })?;
            return Ok(verdict.verdict.into());
        }
        Action::Logs { name } => {
            let results = goal::logs(&ui.workspace()?, name.as_deref())?;
            ui.show(&serde_json::json!({ "goals": results }), |f| {
                results.iter().try_for_each(|result| {
                    line(f, result).and_then(|()| {
                        result.log.lines().try_for_each(|it| {
                            writeln!(f, "  {}", printable(&it.replace('\t', "    ")))
                        })
                    })
                })
            })?;
        }
        Action::Env => {
            let surroundings = goal::surroundings(&ui.workspace()?)?;
            ui.show(&surroundings, |f| describe(f, &surroundings))?;
        }
        Action::Probe { serve, trials } => ui::print(goal::probe(&serve, &trials)?)?,
    }
    Ok(Exit::Done)
}

fn line(
    f: &mut fmt::Formatter<'_>,
    GoalResult { spec, goal, description, status, fault, .. }: &GoalResult,
) -> fmt::Result {
    let (style, fault) =
        (status_style(*status), fault.as_ref().map(|it| format!(": {it}")).unwrap_or_default());
    writeln!(
        f,
        "{style}{status}{style:#} {}",
        printable(&format!("{spec}/{goal} {description}{fault}"))
    )
}

fn describe(f: &mut fmt::Formatter<'_>, it: &Surroundings) -> fmt::Result {
    let rows = [
        ("folder", "a shadow of the work tree, with its ignored files".to_owned()),
        ("sandbox", it.sandbox.clone()),
        ("network", if it.network { "this machine's" } else { "a loopback of its own" }.to_owned()),
        ("timeout", format!("{} s", it.timeout)),
        ("setup", it.setup.clone().unwrap_or("none".to_owned())),
        ("serve", it.serve.clone().unwrap_or("none".to_owned())),
        ("inherits", it.variables.join(" ")),
        ("withheld", it.withheld.join(" ")),
    ];
    rows.iter().try_for_each(|(name, value)| writeln!(f, "{BOLD}{name:9}{BOLD:#}{value}"))
}
