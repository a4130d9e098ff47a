//! A repository's configuration.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use crate::{Gate, Result, Severity, parse_toml};

/// `.pawl/config.toml`. Every key is optional, and an unknown one is an error.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The branch that work is merged into.
    pub trunk: Option<String>,
    /// More files that a program writes, as `.gitignore` patterns.
    pub generated: Vec<Spanned<String>>,
    pub gates: BTreeMap<Gate, bool>,
    /// Keyed by a rule's name, with or without its gate.
    pub rules: BTreeMap<Spanned<String>, Level>,
}

/// The severity that the configuration gives a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warning,
    Review,
    Error,
}

impl Config {
    pub const PATH: &str = ".pawl/config.toml";

    pub fn parse(text: &str) -> Result<Self> {
        parse_toml(Self::PATH, text)
    }

    pub fn enables(&self, gate: Gate) -> bool {
        self.gates.get(&gate).copied().unwrap_or(true)
    }
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Warning => Some(Severity::Warning),
            Self::Review => Some(Severity::Review),
            Self::Error => Some(Severity::Error),
        }
    }
}
