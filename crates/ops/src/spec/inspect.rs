//! `spec list`, `show`, `lint` and `export`, which change nothing.

use pawl_core::{Error, Result};
use pawl_routes::Route;
use pawl_spec::{Approval, Code, Goal, Outcome, Problem, Spec, Status, openapi};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Shelf, from_root, with_code};
use crate::{Workspace, files, redact};

/// A spec beside the code.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Sheet {
    pub id: String,
    pub path: String,
    pub summary: String,
    pub status: Status,
    pub hash: String,
    pub approval: Option<Approval>,
    /// Whether it promises something other than what was approved.
    pub differs_from_approval: bool,
    pub goals: Vec<GoalSheet>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct GoalSheet {
    pub id: String,
    pub description: String,
    pub line: u32,
    /// The worst of its promises' states.
    pub state: State,
    pub is_reviewed: bool,
    pub promises: Vec<Held>,
    /// The routes that it is about, with all that was detected of them.
    pub routes: Vec<Route>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Held {
    pub promise: String,
    pub state: State,
    /// What is there instead, or why that cannot be told.
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Kept,
    /// Only a run, or the judge, can show it.
    NeedsRun,
    Unknown,
    Broken,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listing {
    pub specs: Vec<Sheet>,
    pub unreadable: Vec<Problem>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Lint {
    /// How many files were read.
    pub specs: usize,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

pub struct Export {
    pub document: Value,
    pub yaml: String,
}

impl Sheet {
    pub(crate) fn new(spec: &Spec, code: &Code<'_>) -> Self {
        Self {
            id: spec.id.clone(),
            path: spec.path.clone(),
            summary: redact(&spec.summary).into_owned(),
            status: spec.status,
            hash: spec.hash(),
            approval: spec.approval.clone(),
            differs_from_approval: spec.status == Status::Active && spec.differs_from_approval(),
            goals: spec.goals.iter().map(|goal| GoalSheet::new(spec, goal, code)).collect(),
        }
    }

    /// How many goals are in `state`.
    pub fn count(&self, state: State) -> usize {
        self.goals.iter().filter(|goal| goal.state == state).count()
    }
}

impl GoalSheet {
    fn new(spec: &Spec, goal: &Goal, code: &Code<'_>) -> Self {
        let promises = goal.promises().into_iter().filter_map(|promise| {
            let (state, detail) = match code.judge(&promise) {
                Outcome::Kept => (State::Kept, None),
                Outcome::Broken(instead) => (State::Broken, Some(instead)),
                Outcome::Unknown(why) => (State::Unknown, Some(why)),
                Outcome::NeedsRun => (State::NeedsRun, None),
                Outcome::Moot => return None,
            };
            Some(Held { promise: redact(&promise.to_string()).into_owned(), state, detail })
        });
        let promises: Vec<_> = promises.collect();
        Self {
            id: goal.id.clone(),
            description: redact(&goal.description).into_owned(),
            line: goal.line,
            state: promises.iter().map(|held| held.state).max().unwrap_or(State::NeedsRun),
            is_reviewed: spec.review.approved.contains(&goal.id),
            promises,
            routes: goal
                .requests()
                .flat_map(|http| code.serving(&http.endpoint))
                .cloned()
                .collect(),
        }
    }
}

pub fn list(workspace: &Workspace) -> Result<Listing> {
    with_code(workspace, |shelf, code| {
        let specs = shelf.specs.iter().map(|spec| Sheet::new(spec, code)).collect();
        Ok(Listing { specs, unreadable: shelf.unreadable.clone() })
    })
}

pub fn show(workspace: &Workspace, name: &str) -> Result<Sheet> {
    with_code(workspace, |shelf, code| Ok(Sheet::new(shelf.find(workspace, name)?, code)))
}

/// Reads the specs that `names` mean, or all. A name may be the path of any file.
pub fn lint(workspace: &Workspace, names: &[String]) -> Result<Lint> {
    workspace.read(|index| {
        let shelf = Shelf::read(workspace, index)?;
        let mut read: Vec<Result<Spec, Problem>> = Vec::new();
        for name in names {
            let file = workspace.dir().join(name);
            read.push(match file.is_file() {
                true => Spec::parse(
                    &from_root(workspace, name),
                    &files::read_text(&file)?.unwrap_or_default(),
                ),
                false => Ok(shelf.find(workspace, name)?.clone()),
            });
        }
        if names.is_empty() {
            read.extend(
                shelf
                    .specs
                    .iter()
                    .cloned()
                    .map(Ok)
                    .chain(shelf.unreadable.iter().cloned().map(Err)),
            );
        }
        let mut lint = Lint { specs: read.len(), ..Lint::default() };
        for spec in read {
            match spec {
                Ok(spec) => {
                    lint.warnings
                        .extend(doubts(&spec, &shelf).chain(spec.warnings.iter().cloned()));
                }
                Err(problem) => lint.errors.push(problem),
            }
        }
        for problem in lint.errors.iter_mut().chain(&mut lint.warnings) {
            problem.message = redact(&problem.message).into_owned();
        }
        Ok(lint)
    })
}

/// What is doubtful about a spec as a whole.
fn doubts(spec: &Spec, shelf: &Shelf) -> impl Iterator<Item = Problem> {
    let approve = format!("have a person run `pawl spec approve {}`", spec.id);
    let is_active = spec.status == Status::Active;
    let twin = shelf.specs.iter().find(|it| it.id == spec.id && it.path < spec.path);
    let doubts = [
        twin.map(|twin| {
            (
                format!("`{}` is called `{}` too", twin.path, spec.id),
                "give each its own `task_id`".to_owned(),
            )
        }),
        (is_active && spec.approval.is_none())
            .then(|| ("it binds, but nobody has approved it".to_owned(), approve.clone())),
        (is_active && spec.differs_from_approval())
            .then(|| ("it does not promise what was approved".to_owned(), approve)),
    ];
    let path = spec.path.clone();
    doubts.into_iter().flatten().map(move |(message, help)| Problem {
        path: path.clone(),
        line: 1,
        message,
        help,
        span: Default::default(),
    })
}

/// The routes that the specs called `names` promise; with no name, those of all but retired specs.
pub fn export(workspace: &Workspace, names: &[String]) -> Result<Export> {
    workspace.read(|index| {
        let shelf = Shelf::read(workspace, index)?;
        let specs: Vec<_> = match names {
            [] => shelf.all()?.iter().filter(|spec| spec.status != Status::Retired).collect(),
            _ => names.iter().map(|name| shelf.find(workspace, name)).collect::<Result<_>>()?,
        };
        if specs.iter().all(|spec| spec.endpoints().next().is_none()) {
            return Err(Error::usage("no spec promises a route")
                .hint("draft some with `pawl spec from-code`"));
        }
        let title = match specs[..] {
            [only] => only.id.as_str().into(),
            _ => {
                workspace.root().file_name().map_or("api".into(), std::ffi::OsStr::to_string_lossy)
            }
        };
        let (document, yaml) = openapi::export(&title, &specs);
        Ok(Export { document, yaml })
    })
}
