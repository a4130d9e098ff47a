//! `routes`: what the work tree's applications serve.

use std::time::Duration;

use pawl_core::{Code, Config, Error, Result};
use pawl_git::Selection;
use pawl_index::Index;
pub use pawl_routes::{Route, Table, Unresolved};
use pawl_tools::{Job, Order, Side, Terms, Workshop};

use crate::check::Caller;
use crate::{Workspace, settings};

/// In seconds, for the command that prints OpenAPI.
const DEFAULT_TIMEOUT: u64 = 120;

/// With `fast`, the routes come from the code even if a command is configured to print them.
pub fn run(workspace: &Workspace, fast: bool, caller: &Caller) -> Result<Table> {
    workspace.read(|index| {
        let config = index.file(Config::PATH).map(|file| Config::parse(file.text())).transpose()?;
        let config = config.unwrap_or_default();
        let table = pawl_routes::table(index, &config.routes);
        match config.routes.openapi.as_deref().filter(|_| !fast) {
            Some(command) => {
                table.replaced_by_openapi(&printed(workspace, index, &config, command, caller)?)
            }
            None => Ok(table),
        }
    })
}

fn printed(
    workspace: &Workspace,
    index: &Index,
    config: &Config,
    command: &str,
    caller: &Caller,
) -> Result<String> {
    let checkout = caller.checkout(workspace, &Selection::Work, &settings::load()?)?;
    let timeout = Duration::from_secs(config.timeout.unwrap_or(DEFAULT_TIMEOUT));
    let terms = Terms {
        setup: config.setup.clone(),
        network: config.sandbox.network,
        timeout,
        coverage: false,
    };
    let job = Job::openapi(command);
    let order = Order { job: &job, side: Side::Head, targets: &[] };
    let report = Workshop::new(&checkout, index, terms, &caller.progress.running)
        .run(order)
        .map_err(|failure| {
            let error = Error::new(Code::Io, format!("{job} {}", failure.what));
            error.cause(failure.words).hint(format!("{}, or pass `--fast`", failure.cure))
        })?;
    Ok(report.printed.clone())
}

/// The routes that the code shows, without running anything.
pub(crate) fn in_code(index: &Index) -> Result<Table> {
    Ok(pawl_routes::table(index, &pawl_check::config(index)?.routes))
}
