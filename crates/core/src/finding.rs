//! What a rule found, what could not be checked, and what a person let through.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Gate};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth a look. Fails only under `--strict`.
    Warning,
    /// May be right, but somebody must say why.
    Review,
    /// The change is wrong.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Warning => "warning",
            Self::Review => "review",
            Self::Error => "error",
        })
    }
}

/// One thing that a rule found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub id: Id,
    pub gate: Gate,
    pub rule: String,
    pub severity: Severity,
    /// From the repository's root.
    pub path: String,
    /// From 1. For something that the change removed, the line in the base.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    pub message: String,
    pub help: String,
    pub excerpt: Option<Excerpt>,
    /// More of a tool's own words.
    pub detail: Option<String>,
}

/// A finding's line, in three parts. Secrets are masked and invisible characters spelt out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    pub before: String,
    pub marked: String,
    pub after: String,
    /// The line is no longer in the head.
    pub removed: bool,
}

/// Something that was meant to be checked and could not be. It makes the verdict `unverified`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub id: Id,
    pub gate: Gate,
    pub path: Option<String>,
    pub message: String,
    pub help: String,
    /// A tool's own words.
    pub detail: Option<String>,
}

impl Gap {
    pub fn new(gate: Gate, path: Option<&str>, message: String, help: impl Into<String>) -> Self {
        let id = Id::of(&[path.unwrap_or_default(), &message]);
        Self { id, gate, path: path.map(str::to_owned), message, help: help.into(), detail: None }
    }
}

/// A person's word that one finding may pass. Stored as `.pawl/allowed/<id>.toml`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allowance {
    pub id: Id,
    /// `gate/rule`, or the gate alone for what could not be checked.
    pub rule: String,
    pub path: Option<String>,
    pub message: String,
    pub reason: String,
    pub approved_by: String,
    /// RFC 3339.
    pub approved_at: String,
}

impl Allowance {
    pub const FOLDER: &str = ".pawl/allowed";

    pub fn path(id: Id) -> String {
        format!("{}/{id}.toml", Self::FOLDER)
    }
}

/// Names a finding by its rule, file and content, so that it outlasts edits around it.
///
/// It is too short to tell anything about a secret that went into it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String")]
pub struct Id(u32);

impl Id {
    /// Allowances store ids, so this hash may never change.
    pub fn of(parts: &[&str]) -> Self {
        Self(xxh3_64(parts.join("\0").as_bytes()) as u32)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = u32::from_str_radix(text, 16).ok().filter(|_| text.len() == 8);
        number.map(Self).ok_or_else(|| {
            Error::usage(format!("`{text}` is not the id of a finding"))
                .hint("an id has eight hexadecimal digits, and `pawl check` prints it")
        })
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
