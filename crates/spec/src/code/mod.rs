//! Whether a snapshot keeps a promise, as far as reading it can tell.

mod routes;
mod symbols;
mod terms;

use pawl_index::{Index, paths};
use pawl_routes::{Route, Table};

use self::routes::Routes;
use crate::{Endpoint, FileTerm, Promise};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Kept,
    /// With a clause that says what is there instead.
    Broken(String),
    /// With a clause that says why it cannot be told.
    Unknown(String),
    /// It is about a route or file that is not there, which another promise says.
    Moot,
    /// Reading code cannot show it: it needs a run, or the judge.
    NeedsRun,
}

/// One snapshot, as promises see it.
pub struct Code<'a> {
    index: &'a Index,
    routes: Routes<'a>,
}

impl<'a> Code<'a> {
    pub fn new(index: &'a Index, table: &'a Table) -> Self {
        Self { index, routes: Routes::new(index, table) }
    }

    pub fn judge(&self, promise: &Promise) -> Outcome {
        self.judge_since(promise, None)
    }

    /// Like [`judge`](Self::judge), but a route that `before` had beside the promised one cannot
    /// stand in for it.
    pub fn judge_since(&self, promise: &Promise, before: Option<&Self>) -> Outcome {
        match promise {
            Promise::Route(endpoint, term) => {
                terms::judge(&self.routes, endpoint, term, before.map(|code| &code.routes))
            }
            Promise::File(path, term) => self.file(path, term),
            Promise::Symbol(symbol) => symbols::judge(self.index, symbol),
            Promise::Command(..) | Promise::Judged(_) | Promise::Waiting(_) => Outcome::NeedsRun,
        }
    }

    /// The routes that a request to `endpoint` reaches: at most one in each app.
    pub fn serving(&self, endpoint: &Endpoint) -> Vec<&'a Route> {
        self.routes.find(endpoint, None).1
    }

    /// The served routes that none of `endpoints` means.
    pub fn uncovered<'e>(&self, endpoints: impl Iterator<Item = &'e Endpoint>) -> Vec<&'a Route> {
        let covered = endpoints.flat_map(|endpoint| self.serving(endpoint)).map(std::ptr::from_ref);
        let covered: std::collections::BTreeSet<_> = covered.collect();
        self.served().filter(|&route| !covered.contains(&std::ptr::from_ref(route))).collect()
    }

    /// The routes that a spec can promise: those that requests reach, at a path that is known.
    pub fn served(&self) -> impl Iterator<Item = &'a Route> + use<'a> {
        self.routes
            .table
            .routes
            .iter()
            .filter(|route| route.is_served() && route.shadowed_by.is_none())
    }

    fn file(&self, path: &str, term: &FileTerm) -> Outcome {
        let snapshot = self.index.snapshot();
        let exists = snapshot.get(path).is_some() || !snapshot.below(path).is_empty();
        let (text, is_wanted) = match term {
            FileTerm::Exists(wanted) if *wanted == exists => return Outcome::Kept,
            FileTerm::Exists(false) => return Outcome::Broken("it does".to_owned()),
            FileTerm::Exists(true) => {
                let namesake = self.index.files("").find(|file| file.name() == paths::name(path));
                let closest = namesake.map(|file| format!("; the closest is `{}`", file.path()));
                return Outcome::Broken(format!("it does not{}", closest.unwrap_or_default()));
            }
            _ if !exists => return Outcome::Moot,
            FileTerm::Contains(text) => (text, true),
            FileTerm::Lacks(text) => (text, false),
        };
        let Some(file) = self.index.file(path) else {
            return Outcome::Unknown("it is a folder or a link".to_owned());
        };
        match (file.text_limit(), file.text().contains(text)) {
            (Some(limit), _) => Outcome::Unknown(format!("it {limit}")),
            (None, has) if has == is_wanted => Outcome::Kept,
            (None, true) => Outcome::Broken("it does".to_owned()),
            (None, false) => Outcome::Broken("it does not".to_owned()),
        }
    }
}

/// The nearest folder above `path` that has a manifest; empty for the root.
pub fn package_of<'p>(index: &Index, path: &'p str) -> &'p str {
    const MANIFESTS: [&str; 7] = [
        "package.json",
        "pyproject.toml",
        "go.mod",
        "Cargo.toml",
        "requirements.txt",
        "setup.py",
        "Pipfile",
    ];
    let has = |folder: &str, name| index.snapshot().get(&format!("{folder}/{name}")).is_some();
    let mut folders = paths::folders(path);
    folders.find(|folder| MANIFESTS.iter().any(|name| has(folder, name))).unwrap_or_default()
}
