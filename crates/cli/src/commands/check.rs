use clap::builder::{PossibleValuesParser, TypedValueParser};
use pawl_core::{Gate, Result, TestScope};
use pawl_ops::check::{self, Request};
use pawl_ops::ci::Ci;

use crate::Exit;
use crate::report::{self, Format};
use crate::ui::{self, Ui};

/// Judge a change: by default, all work since the trunk, committed or not
///
/// Exits with 0 for `pass`, 1 for `fail`, 4 for `unverified`, and 2 if the call or an input is wrong.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Judge what is about to be committed
    #[arg(long, conflicts_with_all = ["all", "base"])]
    staged: bool,
    /// Judge what happened since the merge base with REV
    #[arg(long, value_name = "REV", conflicts_with = "all")]
    base: Option<String>,
    /// Judge REV, and not the work tree
    #[arg(long, value_name = "REV", requires = "base")]
    head: Option<String>,
    /// Judge every file, to show the debt
    #[arg(long)]
    all: bool,
    /// Run only the built-in gates: no project code, no program but git, no network
    #[arg(long)]
    fast: bool,
    /// Run only these gates
    #[arg(long, value_name = "GATES", value_delimiter = ',')]
    only: Vec<Gate>,
    /// Leave these gates out
    #[arg(long, value_name = "GATES", value_delimiter = ',')]
    skip: Vec<Gate>,
    /// Run all tests, or those that the change affects
    #[arg(long, value_name = "WHICH", value_parser = scope())]
    tests: Option<TestScope>,
    /// Hold the change to this spec in full, even if it is a draft
    #[arg(long = "spec", value_name = "ID|PATH")]
    specs: Vec<String>,
    /// Fail on warnings too, and on new routes that no spec covers
    #[arg(long)]
    strict: bool,
    /// In a pull request's CI: the maintainer who approved this very commit, so that its own allowances count
    #[arg(long, value_name = "NAME")]
    approved_by: Option<String>,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let Args {
        staged,
        base,
        head,
        all,
        fast,
        only,
        skip,
        tests,
        specs,
        strict,
        approved_by,
        format,
    } = args;
    let request = Request { staged, all, base, head, fast, strict, specs, only, skip, tests };
    let workspace = ui.workspace()?;
    let has_approval = approved_by.is_some_and(|name| !name.trim().is_empty());
    let verdict = ui::with_checking(|mut caller| {
        caller.has_approval = has_approval;
        check::run(&workspace, &request, &caller)
    })?;
    let format = if ui.json { Format::Json } else { format };
    report::print(&verdict, format)?;
    Ci::of(&workspace)?.map_or(Ok(()), |ci| report::publish(&verdict, format, &ci))?;
    Ok(verdict.verdict.into())
}

fn scope() -> impl TypedValueParser<Value = TestScope> {
    PossibleValuesParser::new(["affected", "full"])
        .map(|it| if it == "full" { TestScope::Full } else { TestScope::Affected })
}
