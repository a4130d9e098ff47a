//! Pawl's operations as the tools and resources of an MCP server, on standard input and output.
//!
//! `tools/mod.rs` is the table of tools. The rest knows no tool by name: it runs them, shortens
//! what they give, and puts their questions to the person.

mod job;
mod person;
mod resources;
mod schema;
mod server;
mod short;
mod tool;
mod tools;

use std::path::PathBuf;
use std::time::Duration;

use pawl_core::{Code, Error, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::server::Server;

pub struct Options {
    /// Where a tool works unless its call names a `repo`.
    pub dir: PathBuf,
    /// The groups of tools to offer. `default` and `all` stand for several.
    pub groups: Vec<String>,
    /// Offer only the tools that change nothing.
    pub read_only: bool,
    /// How long a call may take before it returns a handle.
    pub patience: Duration,
}

/// Serves one client, until it closes standard input.
pub fn serve(options: Options) -> Result<()> {
    let server = Server::new(options)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.map_err(broken)?;
    let outcome = runtime.block_on(async {
        match server.serve((tokio::io::stdin(), tokio::io::stdout())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(broken),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(broken(cause)),
        }
    });
    // Every job is cancelled by now, and gets a moment to end the programs that it started.
    runtime.shutdown_timeout(Duration::from_secs(2));
    outcome
}

fn broken(cause: impl ToString) -> Error {
    Error::new(Code::Io, "cannot talk to the MCP client")
        .cause(pawl_ops::redact(&cause.to_string()))
}
