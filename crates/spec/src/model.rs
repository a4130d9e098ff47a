//! What a spec says, in one form for all the ways of writing it.

use std::collections::BTreeMap;
use std::fmt;

use pawl_core::{Code, Error};
use pawl_routes::RateLimit;
use pawl_syntax::Span;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::Endpoint;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Spec {
    pub id: String,
    pub path: String,
    pub summary: String,
    pub status: Status,
    /// Whether a program drafted it.
    pub is_generated: bool,
    pub goals: Vec<Goal>,
    pub review: Review,
    pub approval: Option<Approval>,
    /// What was read past, and may not be what its writer meant.
    pub warnings: Vec<Problem>,
    /// Where the status is written.
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Warns, and binds only a check that names it.
    #[default]
    Draft,
    /// Binds every change.
    Active,
    Retired,
}

/// The goals that a person has looked at, by their ids.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Review {
    pub approved: Vec<String>,
    pub skipped: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Approval {
    pub approved_by: String,
    /// RFC 3339.
    pub approved_at: String,
    pub approved_commit: Option<String>,
    /// The [`Spec::hash`] that was approved.
    pub hash: Option<String>,
}

/// A sentence that must hold, and how it is verified.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Goal {
    /// As written; for an entry of `endpoints`, its method and path.
    pub id: String,
    pub description: String,
    /// Never empty.
    pub verifications: Vec<Verification>,
    pub line: u32,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Verification {
    Http(Box<Http>),
    Cli(Cli),
    File(FileGoal),
    /// `cart.py::total`, or a bare name.
    Symbol {
        symbol: String,
    },
    /// The judge, or a person, answers it.
    Judge {
        question: String,
    },
    /// Nobody has said yet how it is verified.
    Waiting,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Http {
    #[serde(flatten)]
    pub endpoint: Endpoint,
    /// The URL as written, with its host and query, if this is a request to send and not only a
    /// route to have.
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    pub body: Option<Value>,
    pub requires_auth: Option<bool>,
    pub rate_limit: Option<RateLimit>,
    pub request_schema: Option<Value>,
    pub expect: Response,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Response {
    pub status: Option<u16>,
    pub schema: Option<Value>,
    pub body_contains: Vec<String>,
    pub body_regex: Vec<String>,
    /// Text that each header must contain; empty if it need only be there.
    pub headers_contain: BTreeMap<String, String>,
    pub content_type: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Cli {
    pub command: String,
    pub exit_code: i32,
    pub stdout_contains: Vec<String>,
    pub stdout_regex: Vec<String>,
    pub stdout_lines_min: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct FileGoal {
    /// From the repository's root.
    pub path: String,
    pub exists: bool,
    pub contains: Vec<String>,
    pub lacks: Vec<String>,
}

/// Something wrong or doubtful at one place of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Problem {
    pub path: String,
    pub line: u32,
    pub message: String,
    pub help: String,
    #[serde(skip)]
    pub span: Span,
}

impl Spec {
    /// Whether `name` is this spec's id, its path, or its file's name with or without endings.
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.trim_start_matches("./");
        let stem = pawl_index::paths::stem(&self.path);
        [&*self.id, &self.path, stem].contains(&name)
            || self.path.strip_suffix(name).is_some_and(|start| start.ends_with('/'))
    }

    /// The one of `specs` that `name` means.
    pub fn find<'s>(
        specs: impl Iterator<Item = &'s Self> + Clone,
        name: &str,
    ) -> Result<&'s Self, Error> {
        let mut found: Vec<_> = specs.clone().filter(|spec| spec.is_called(name)).collect();
        if found.iter().any(|spec| spec.id == name) {
            found.retain(|spec| spec.id == name);
        }
        match found[..] {
            [spec] => Ok(spec),
            [] => {
                let ids: Vec<_> = specs.map(|spec| &spec.id).collect();
                Err(Error::unknown("spec", name, &ids, "`pawl spec list` lists the specs"))
            }
            [first, second, ..] => Err(Error::usage(format!("`{name}` names several specs"))
                .hint(format!("give a path, such as `{}` or `{}`", first.path, second.path))),
        }
    }

    /// The routes that its goals are about.
    pub fn endpoints(&self) -> impl Iterator<Item = &Endpoint> {
        self.goals.iter().flat_map(Goal::requests).map(|http| &http.endpoint)
    }

    /// The goals that no review has approved.
    pub fn unreviewed(&self) -> impl Iterator<Item = &Goal> {
        self.goals.iter().filter(|goal| !self.review.approved.contains(&goal.id))
    }

    /// Whether it promises something other than what was approved.
    pub fn differs_from_approval(&self) -> bool {
        let approved = self.approval.as_ref().and_then(|approval| approval.hash.as_ref());
        approved.is_some_and(|hash| *hash != self.hash())
    }
}

impl Goal {
    pub fn requests(&self) -> impl Iterator<Item = &Http> {
        self.verifications.iter().filter_map(|verification| match verification {
            Verification::Http(http) => Some(&**http),
            _ => None,
        })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Draft => "draft",
            Self::Active => "active",
            Self::Retired => "retired",
        })
    }
}

impl From<Problem> for Error {
    fn from(Problem { path, line, message, help, .. }: Problem) -> Self {
        Self::new(Code::InvalidFile, format!("cannot read `{path}:{line}`"))
            .cause(message)
            .hint(help)
    }
}
