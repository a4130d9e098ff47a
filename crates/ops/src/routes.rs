//! `routes`: what the work tree's applications serve.

use pawl_core::{Config, Result};
pub use pawl_routes::{Route, Table};

use crate::Workspace;

pub fn run(workspace: &Workspace) -> Result<Table> {
    workspace.read(|index| {
        let config = index.file(Config::PATH).map(|file| Config::parse(file.text())).transpose()?;
        Ok(pawl_routes::table(index, &config.unwrap_or_default().routes))
    })
}
