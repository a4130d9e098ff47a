//! `routes`: what the work tree's applications serve.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use pawl_core::{Code, Config, Error, Result};
use pawl_index::Index;
pub use pawl_routes::{Route, Table};
use pawl_tools::{Checkout, Job, Order, Side, Terms, Workshop};

use crate::{Workspace, settings};

/// In seconds, for the command that prints OpenAPI.
const DEFAULT_TIMEOUT: u64 = 120;

/// With `fast`, the routes come from the code even if a command is configured to print them.
pub fn run(workspace: &Workspace, fast: bool) -> Result<Table> {
    workspace.read(|index| {
        let config = index.file(Config::PATH).map(|file| Config::parse(file.text())).transpose()?;
        let config = config.unwrap_or_default();
        let table = pawl_routes::table(index, &config.routes);
        match config.routes.openapi.as_deref().filter(|_| !fast) {
            Some(command) => {
                table.replaced_by_openapi(&printed(workspace, index, &config, command)?)
            }
            None => Ok(table),
        }
    })
}

fn printed(workspace: &Workspace, index: &Index, config: &Config, command: &str) -> Result<String> {
    let checkout = Checkout {
        repo: workspace.repo()?.clone(),
        is_head: true,
        is_trusted: true,
        variables: settings::load()?.pass_env,
        cancelled: Arc::default(),
    };
    let timeout = Duration::from_secs(config.timeout.unwrap_or(DEFAULT_TIMEOUT));
    let terms = Terms { setup: config.setup.clone(), network: config.sandbox.network, timeout };
    let (job, running) = (Job::openapi(command), Mutex::default());
    let order = Order { job: &job, side: Side::Head, targets: &[] };
    let report =
        Workshop::new(&checkout, index, terms, &running).run(order).map_err(|failure| {
            let error = Error::new(Code::Io, format!("{job} {}", failure.what));
            error.cause(failure.words).hint(format!("{}, or pass `--fast`", failure.cure))
        })?;
    Ok(report.printed.clone())
}

/// The routes that the code shows, without running anything.
pub(crate) fn in_code(index: &Index) -> Result<Table> {
    Ok(pawl_routes::table(index, &pawl_check::config(index)?.routes))
}
