//! A repository's configuration.

use std::collections::BTreeMap;

use schemars::JsonSchema;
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
    /// A command that prepares a shadow before any tool runs there.
    pub setup: Option<String>,
    /// How many seconds one run of a tool may take.
    pub timeout: Option<u64>,
    pub tests: TestScope,
    /// The share of changed lines that tests must run, in percent.
    #[serde(deserialize_with = "percent")]
    pub coverage: Option<u8>,
    pub sandbox: SandboxConfig,
    pub tools: BTreeMap<String, Spanned<ToolConfig>>,
    pub routes: RoutesConfig,
    pub goals: GoalsConfig,
    pub complexity: ComplexityConfig,
}

/// What the code alone does not say about its routes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoutesConfig {
    /// More functions, decorators or classes that are guards, by name.
    pub guards: Vec<String>,
    /// A command that prints OpenAPI as JSON, for routes that are made at run time.
    pub openapi: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GoalsConfig {
    /// A command that starts the application on the port in `$PORT`.
    pub serve: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ComplexityConfig {
    pub max: usize,
}

impl Default for ComplexityConfig {
    fn default() -> Self {
        Self { max: 20 }
    }
}

/// Which tests run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TestScope {
    /// Those that the change can affect.
    #[default]
    Affected,
    Full,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxConfig {
    /// Whether the project's tools reach the network and this machine's services.
    pub network: bool,
}

/// A command that joins a gate or, without `run`, a setting for a tool that Pawl knows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolConfig {
    pub gate: Option<Gate>,
    /// For the shell. `{files}` stands for the changed files, and `{report}` for a file to write to.
    pub run: Option<String>,
    /// By default, whichever the output is in.
    pub format: Option<ReportFormat>,
    /// It runs only if one of these changed, as `.gitignore` patterns.
    #[serde(default)]
    pub files: Vec<String>,
    /// The folder to run in.
    pub dir: Option<String>,
    pub timeout: Option<u64>,
    #[serde(default = "yes")]
    pub enabled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReportFormat {
    Sarif,
    Junit,
    /// `file:line: message`.
    Lines,
    ExitCode,
}

fn percent<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<u8>, D::Error> {
    let percent = u8::deserialize(value).ok().filter(|&it| it <= 100);
    percent
        .map(Some)
        .ok_or_else(|| serde::de::Error::custom("expected a whole number from 0 to 100"))
}

fn yes() -> bool {
    true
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
