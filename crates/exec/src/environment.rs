//! The variables that a project's programs get to see.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

#[derive(Clone, Debug, Hash)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    /// This process's variables, less credentials and all that ties it to a git hook or a terminal.
    ///
    /// The variables named in `kept` stay whatever they hold.
    pub fn inherited(kept: &[String]) -> Self {
        let variables = std::env::vars_os().filter(|(name, value)| {
            let name = name.to_string_lossy();
            kept.iter().any(|it| *it == name)
                || !is_local(&name) && !is_credential(&name, &value.to_string_lossy())
        });
        // `NO_COLOR` is not set, since the tests of a program that prints colours would fail.
        Self(variables.collect())
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.0.insert(name.into(), value.into());
    }

    /// The folders in a variable such as `PATH`.
    pub fn folders(&self, name: &str) -> Vec<PathBuf> {
        self.get(name)
            .into_iter()
            .flat_map(std::env::split_paths)
            .filter(|it| !it.as_os_str().is_empty())
            .collect()
    }

    /// Puts `folders` first in a variable such as `PATH`.
    pub fn prepend(&mut self, name: &str, folders: impl IntoIterator<Item = PathBuf>) {
        if let Ok(joined) = std::env::join_paths(folders.into_iter().chain(self.folders(name))) {
            self.set(name, joined);
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }
}

/// A hook's `GIT_INDEX_FILE` would let a test write into the commit, and colour would garble output.
fn is_local(name: &str) -> bool {
    const PREFIXES: &[&str] = &[
        "GIT_",
        "SSH_",
        "GPG_",
        "DBUS_",
        "CLICOLOR",
        "FORCE_COLOR",
        "PYTEST_CURRENT",
        "NODE_TEST_",
        "PAWL_",
    ];
    matches!(name, "_" | "PWD" | "OLDPWD" | "SHLVL")
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn is_credential(name: &str, value: &str) -> bool {
    const WORDS: &[&str] =
        &["TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "APIKEY", "PASSPHRASE", "COOKIE"];
    const PARTS: &[&str] = &["KEY", "KEYS", "PASS", "PWD", "AUTH", "PAT", "DSN", "JWT"];
    let name = name.to_ascii_uppercase();
    WORDS.iter().any(|word| name.contains(word))
        || name.split(['_', '-', ':']).any(|part| PARTS.contains(&part))
        || !pawl_secrets::scan("", value).is_empty()
}
