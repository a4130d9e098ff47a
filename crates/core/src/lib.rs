//! The values that every part of Pawl shares. Nothing here does I/O.

mod config;
mod error;
mod finding;
mod gate;
mod rule;
mod settings;
mod toml_file;
mod verdict;
pub mod words;

pub use config::{Config, Level, ReportFormat, RoutesConfig, TestScope, ToolConfig};
pub use error::{Code, Error, Result, nearest};
pub use finding::{Allowance, Excerpt, Finding, Gap, Id, Severity};
pub use gate::Gate;
pub use rule::Rule;
pub use settings::Settings;
pub use toml_file::parse_toml;
pub use verdict::{Allowed, ChosenTests, GateResult, GoalResult, Note, Status, Verdict};

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
