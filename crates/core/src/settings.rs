//! A user's settings.

use serde::Deserialize;

/// `pawl/settings.toml` in the user's configuration folder.
///
/// Whatever decides where data is sent belongs here, out of any repository's reach.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether a check may ask package registries about new dependencies.
    pub network: bool,
    pub registries: Registries,
    /// Variables that a project's tools get although they look like credentials.
    pub pass_env: Vec<String>,
    /// The git folders of the repositories whose code may run for agents where there is no sandbox.
    pub trusted: Vec<std::path::PathBuf>,
}

/// The address of each package registry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Registries {
    /// A simple index, as pip's `index-url` names it.
    pub pypi: Option<String>,
    pub npm: Option<String>,
}
