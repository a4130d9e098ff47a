//! The routes of one snapshot. What could not be known is `None`, or listed as unresolved.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::path;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Table {
    /// In the order in which each app matches them; those that no app serves come last.
    pub routes: Vec<Route>,
    pub routers: Vec<Router>,
    /// Where routes may be missing from this table.
    pub unresolved: Vec<Unresolved>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    /// In capitals, or `ANY`.
    pub method: String,
    /// As served, with parameters in braces. A part that cannot be resolved reads `{?}`.
    pub path: String,
    /// Where the route is declared.
    pub file: String,
    pub line: u32,
    pub framework: String,
    /// Whether an app serves it. If none does, `path` lacks the prefix of a mount.
    pub mounted: bool,
    /// Whether it has a guard.
    pub auth: Option<bool>,
    /// The status of a success.
    pub status: Option<u16>,
    /// The names of its guards, outermost first; if `auth` is unknown, of what may be one.
    pub guards: Vec<String>,
    /// Whether the code says that it is open on purpose, as `AllowAny` does.
    pub public: bool,
    pub handler: Option<Handler>,
    /// The position in `routes` of an earlier route that takes every request for this one.
    pub shadowed_by: Option<usize>,
    pub rate_limit: Option<RateLimit>,
    /// The fields of the request's body, where a type declares them.
    pub request: Option<Vec<Field>>,
    /// The parameters of the query string, where they are declared.
    pub query: Option<Vec<Field>>,
    pub response: Option<Vec<Field>>,
    /// The parameters of `path` that the handler does not take.
    pub untaken_parameters: Vec<String>,
    /// The position in `routers` of the router that declares it.
    pub router: Option<usize>,
    /// The position in `routers` of the entry point that serves it.
    pub app: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Handler {
    /// Empty for a function with no name.
    pub name: String,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RateLimit {
    pub requests: Option<u32>,
    /// The length of the window.
    pub seconds: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Field {
    /// As it is sent. A field of a nested object reads `owner.name`.
    pub name: String,
    /// Whether the object that holds it must have it.
    pub required: bool,
    /// Whether its own fields are listed too.
    pub is_expanded: bool,
}

/// An app, or a router, blueprint or group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Router {
    pub framework: String,
    /// Where it is created.
    pub file: String,
    pub line: u32,
    /// The variable that it is first assigned to.
    pub variable: Option<String>,
    /// Whether requests start here.
    pub is_entry_point: bool,
    /// The path below which it is first served; `None` if nothing serves it.
    pub prefix: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Unresolved {
    pub file: String,
    pub line: u32,
    pub cause: Cause,
    /// The path below which routes may be missing, if that is known.
    pub prefix: Option<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Syntax,
    Bound,
    Mount,
    Import,
    Path,
    Method,
    Router,
}

impl Table {
    /// Whether any place in the table is in the file at `path`.
    pub(crate) fn mentions(&self, path: &str) -> bool {
        self.routes.iter().any(|it| it.lies_in(path))
            || self.routers.iter().any(|it| it.file == path)
            || self.unresolved.iter().any(|it| it.file == path)
    }
}

impl Route {
    /// Whether its declaration or its handler is in the file at `path`.
    pub(crate) fn lies_in(&self, path: &str) -> bool {
        self.file == path || self.handler.as_ref().is_some_and(|it| it.file == path)
    }

    /// Whether an app serves it at a path that is fully known.
    pub fn is_served(&self) -> bool {
        self.mounted && !self.path.contains(path::UNRESOLVED)
    }

    /// The path with each parameter as `{}`, since a parameter's name is no part of a URL.
    pub fn shape(&self) -> String {
        path::shape(&self.path)
    }

    /// Whether a request with this method reaches it.
    pub fn takes(&self, method: &str) -> bool {
        self.method == method || self.method == "ANY"
    }

    /// Whether its method is one that changes something.
    pub fn is_mutation(&self) -> bool {
        matches!(&*self.method, "POST" | "PUT" | "PATCH" | "DELETE")
    }
}

/// `GET /menu`.
impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

impl fmt::Display for RateLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.requests, self.seconds) {
            (Some(requests), Some(seconds)) => write!(f, "{requests} in {seconds} s"),
            _ => f.write_str("rate-limited"),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Syntax => "the file cannot be parsed",
            Self::Bound => "evaluation ran past its bound",
            Self::Mount => "what is mounted here is known only at run time",
            Self::Import => "what is imported here is known only at run time",
            Self::Path => "a path is known only at run time",
            Self::Method => "the methods are known only at run time",
            Self::Router => "where this router is mounted is known only at run time",
        })
    }
}
