//! The answer to a check.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Allowance, Finding, Gap, Gate, Severity};

/// Every gate's result for one exact pair of snapshots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// Never `skipped`.
    pub verdict: Status,
    /// The base's tree id.
    pub base: String,
    /// The head's tree id.
    pub head: String,
    /// How many files differ.
    pub files: usize,
    pub gates: Vec<GateResult>,
    /// New findings that nobody has allowed, in the order in which they are best fixed.
    pub findings: Vec<Finding>,
    /// What could not be checked.
    pub unverified: Vec<Gap>,
    /// What would be listed above if a person had not let it through.
    pub allowed: Vec<Allowed>,
    /// What is worth knowing about how the gates ran.
    pub notes: Vec<Note>,
    /// Which tests ran, and why.
    pub tests: Vec<ChosenTests>,
    /// The goals that were tried.
    pub goals: Vec<GoalResult>,
    /// How many findings in the changed files the base has too.
    pub debt: usize,
    /// Whether warnings fail.
    pub strict: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GateResult {
    pub name: Gate,
    pub status: Status,
    pub duration_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub gate: Gate,
    pub message: String,
}

/// One test file or, with no `path`, a whole suite.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChosenTests {
    pub tool: String,
    /// The project's folder, which is empty for the root.
    pub folder: String,
    pub path: Option<String>,
    pub reason: String,
}

/// What came of one command or request of a spec.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GoalResult {
    pub spec: String,
    pub goal: String,
    pub description: String,
    pub status: Status,
    /// How it fell short.
    pub fault: Option<String>,
    /// The end of what it printed.
    pub log: String,
}

/// An allowance that a verdict relied on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Allowed {
    #[serde(flatten)]
    pub allowance: Allowance,
    /// Whether the head holds the allowance's file. If not, it counts in this checkout alone.
    pub in_head: bool,
}

/// Ordered so that the status of a whole is the greatest among its parts.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Skipped,
    Pass,
    Unverified,
    Fail,
}

impl Finding {
    /// Whether this finding fails the verdict.
    pub fn blocks(&self, strict: bool) -> bool {
        strict || self.severity > Severity::Warning
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Skipped => "skipped",
            Self::Pass => "pass",
            Self::Unverified => "unverified",
            Self::Fail => "fail",
        })
    }
}
