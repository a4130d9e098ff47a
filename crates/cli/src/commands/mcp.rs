use std::time::Duration;

use pawl_core::Result;

use crate::Exit;
use crate::ui::Ui;

/// Serve Pawl's operations to a coding agent, by MCP on standard input and output
///
/// `pawl init --agent` sets this up.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The groups of tools to offer: check, understand, promise, report, default or all
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', default_value = "default")]
    tools: Vec<String>,
    /// Offer only the tools that change nothing
    #[arg(long)]
    read_only: bool,
    /// How long a call may take before it returns a handle to wait on
    #[arg(long, value_name = "SECONDS", default_value_t = 45)]
    patience: u32,
}

pub(crate) fn run(Args { tools, read_only, patience }: Args, ui: &Ui) -> Result<Exit> {
    let patience = Duration::from_secs(patience.into());
    pawl_mcp::serve(pawl_mcp::Options { dir: ui.dir.clone(), groups: tools, read_only, patience })?;
    Ok(Exit::Done)
}
