//! The smallest things that a spec promises.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use pawl_routes::RateLimit;
use sha2::{Digest, Sha256};

use crate::{Cli, Endpoint, FileGoal, Goal, Http, Spec, Verification, fields};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Promise {
    Route(Endpoint, Term),
    File(String, FileTerm),
    Symbol(String),
    /// A command, and one thing that it does.
    Command(String, String),
    Judged(String),
    Waiting(String),
}

/// What is promised of a route.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    Served,
    Status(u16),
    Guard(bool),
    RateLimit(RateLimit),
    RequestField(String),
    ResponseField(String),
    /// What only a real request can show.
    Behaviour(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileTerm {
    Exists(bool),
    Contains(String),
    Lacks(String),
}

impl Spec {
    pub fn promises(&self) -> impl Iterator<Item = (&Goal, Promise)> {
        self.goals.iter().flat_map(|goal| goal.promises().into_iter().map(move |it| (goal, it)))
    }

    /// A hash of what is promised, which order, layout, comments and spelling do not change.
    pub fn hash(&self) -> String {
        let keys: BTreeSet<_> = self.promises().map(|(_, promise)| promise.key()).collect();
        let digest = Sha256::digest(keys.into_iter().collect::<Vec<_>>().join("\0"));
        digest.iter().fold("sha256:".to_owned(), |mut hash, byte| {
            _ = write!(hash, "{byte:02x}");
            hash
        })
    }
}

impl Goal {
    pub fn promises(&self) -> Vec<Promise> {
        let promises = self.verifications.iter().flat_map(|verification| match verification {
            Verification::Http(http) => terms(http)
                .into_iter()
                .map(|it| Promise::Route(http.endpoint.clone(), it))
                .collect(),
            Verification::Cli(cli) => of_command(cli),
            Verification::File(file) => of_file(file),
            Verification::Symbol { symbol } => vec![Promise::Symbol(symbol.clone())],
            Verification::Judge { question } => vec![Promise::Judged(one_line(question))],
            Verification::Waiting => vec![Promise::Waiting(one_line(&self.description))],
        });
        promises.collect()
    }

    /// Whether this is the goal that `promise` was while it waited for a verification.
    pub fn settles(&self, promise: &Promise) -> bool {
        matches!(promise, Promise::Waiting(sentence) if *sentence == one_line(&self.description))
    }
}

fn terms(http: &Http) -> Vec<Term> {
    let expect = &http.expect;
    // A request that must fail says nothing of the route's own status and body.
    let failure = expect.status.filter(|&status| status >= 400);
    let mut terms = Vec::new();
    let mut behaviours = Vec::new();
    terms.extend((!matches!(failure, Some(404 | 405 | 410))).then_some(Term::Served));
    terms.extend(expect.status.filter(|_| failure.is_none()).map(Term::Status));
    terms.extend(http.requires_auth.map(Term::Guard));
    terms.extend(http.rate_limit.map(Term::RateLimit));
    if let Some(schema) = &http.request_schema {
        terms.extend(fields::required(schema, schema).into_iter().map(Term::RequestField));
        behaviours.extend(fields::constraints(schema, "takes request_schema"));
    }
    if let Some(schema) = &expect.schema {
        terms.extend(fields::required(schema, schema).into_iter().map(|field| match failure {
            Some(status) => Term::Behaviour(format!("answers {status} with `{field}`")),
            None => Term::ResponseField(field),
        }));
        behaviours.extend(fields::constraints(schema, "answers with response_schema"));
    }
    if let Some(status) = failure {
        let query = http.url.as_ref().and_then(|url| url.split_once('?'));
        let query = query.map(|(_, query)| format!(" to `?{query}`")).unwrap_or_default();
        behaviours.push(format!("answers {status}{query}"));
    }
    behaviours.extend(http.headers.iter().map(|(name, it)| format!("is sent `{name}: {it}`")));
    behaviours.extend(http.body.iter().map(|it| format!("is sent `{}`", fields::canonical(it))));
    behaviours
        .extend(expect.body_contains.iter().map(|it| format!("answers with the text `{it}`")));
    behaviours.extend(expect.body_regex.iter().map(|it| format!("answers with a match of `{it}`")));
    behaviours.extend(expect.content_type.iter().map(|it| format!("answers in `{it}`")));
    let headers = expect.headers_contain.iter();
    behaviours.extend(headers.map(|(name, it)| format!("answers with the header `{name}: {it}`")));
    terms.extend(behaviours.into_iter().map(Term::Behaviour));
    terms
}

fn of_command(cli: &Cli) -> Vec<Promise> {
    let mut effects = vec![format!("exits with {}", cli.exit_code)];
    effects.extend(cli.stdout_contains.iter().map(|text| format!("prints `{text}`")));
    effects.extend(cli.stdout_regex.iter().map(|regex| format!("prints a match of `{regex}`")));
    effects.extend(cli.stdout_lines_min.map(|lines| format!("prints at least {lines} lines")));
    effects.into_iter().map(|effect| Promise::Command(cli.command.clone(), effect)).collect()
}

fn of_file(file: &FileGoal) -> Vec<Promise> {
    let terms = [FileTerm::Exists(file.exists)]
        .into_iter()
        .chain(file.contains.iter().cloned().map(FileTerm::Contains))
        .chain(file.lacks.iter().cloned().map(FileTerm::Lacks));
    terms.map(|term| Promise::File(file.path.clone(), term)).collect()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Promise {
    /// The same text for the same promise. Approvals store its hash, so it may never change, and
    /// neither may the sentences that it is made of.
    pub fn key(&self) -> String {
        match self {
            Self::Route(endpoint, term) => {
                format!("{} {} {term}", endpoint.method, endpoint.shape())
            }
            _ => self.to_string(),
        }
    }

    /// Whether making this promise makes `other` too.
    pub fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Route(endpoint, term), Self::Route(other_endpoint, other)) => {
                let is_any_limit = *other == Term::RateLimit(RateLimit::default());
                (term == other || is_any_limit && matches!(term, Term::RateLimit(_)))
                    && endpoint.is_like(other_endpoint)
            }
            _ => self == other,
        }
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        match self {
            Self::Route(endpoint, _) => Some(endpoint),
            _ => None,
        }
    }
}

/// A clause: "`GET /menu` has a guard".
impl fmt::Display for Promise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Route(endpoint, term) => write!(f, "`{endpoint}` {term}"),
            Self::File(path, FileTerm::Exists(true)) => write!(f, "`{path}` exists"),
            Self::File(path, FileTerm::Exists(false)) => write!(f, "`{path}` does not exist"),
            Self::File(path, FileTerm::Contains(text)) => write!(f, "`{path}` contains `{text}`"),
            Self::File(path, FileTerm::Lacks(text)) => {
                write!(f, "`{path}` does not contain `{text}`")
            }
            Self::Symbol(symbol) => write!(f, "`{symbol}` is defined"),
            Self::Command(command, effect) => write!(f, "`{command}` {effect}"),
            Self::Judged(sentence) => write!(f, "\"{sentence}\" is judged to hold"),
            Self::Waiting(sentence) => write!(f, "\"{sentence}\" holds"),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Served => f.write_str("is served"),
            Self::Status(status) => write!(f, "answers {status}"),
            Self::Guard(true) => f.write_str("has a guard"),
            Self::Guard(false) => f.write_str("has no guard"),
            Self::RateLimit(RateLimit { requests: Some(requests), seconds: Some(seconds) }) => {
                write!(f, "is limited to {requests} in {seconds} s")
            }
            Self::RateLimit(_) => f.write_str("has a rate limit"),
            Self::RequestField(name) => write!(f, "takes `{name}`"),
            Self::ResponseField(name) => write!(f, "answers with `{name}`"),
            Self::Behaviour(clause) => f.write_str(clause),
        }
    }
}
