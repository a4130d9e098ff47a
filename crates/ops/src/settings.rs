//! Where a user's settings are kept.

use etcetera::BaseStrategy;
use pawl_core::{Result, Settings, parse_toml};

use crate::files;

pub(crate) fn load() -> Result<Settings> {
    let Ok(folders) = etcetera::choose_base_strategy() else { return Ok(Settings::default()) };
    let path = folders.config_dir().join("pawl/settings.toml");
    parse_toml(&path.to_string_lossy(), &files::read_text(&path)?.unwrap_or_default())
}
