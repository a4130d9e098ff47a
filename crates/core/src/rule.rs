//! A rule's page: what `pawl explain` prints and the rule reference is made of.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Gate, Severity};

#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Rule {
    pub gate: Gate,
    /// Unique among all gates.
    pub name: &'static str,
    /// The highest severity that the rule gives by default.
    pub severity: Severity,
    /// One sentence that says what is found.
    pub summary: &'static str,
    /// Markdown: why that matters, and what looks alike but passes.
    pub explanation: &'static str,
    /// A change that the rule flags: a `--- path` line for each file, then its lines, each after
    /// ` `, `-` or `+`. A test holds the rule to it. Empty if no small change can show the rule.
    pub example: &'static str,
    /// What to do about a finding, unless the finding knows better.
    pub help: &'static str,
}

/// `gate/name`.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.gate, self.name)
    }
}
