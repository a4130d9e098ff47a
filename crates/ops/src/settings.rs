//! Where a user's settings are kept.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use pawl_core::{Result, Settings, parse_toml};
use pawl_git::Repo;

use crate::files;

pub(crate) fn path() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("pawl/settings.toml"))
}

pub(crate) fn load() -> Result<Settings> {
    let Some(path) = path() else { return Ok(Settings::default()) };
    parse_toml(&path.to_string_lossy(), &files::read_text(&path)?.unwrap_or_default())
}

/// Whether the user lets this repository's code run for agents where there is no sandbox.
pub(crate) fn is_trusted(repo: &Repo) -> bool {
    load().is_ok_and(|settings| settings.trusted.iter().any(|path| path == repo.common_dir()))
}
