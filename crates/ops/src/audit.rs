//! `audit`: what a repository serves, how much of that is promised, and who promised it.

use std::collections::{BTreeMap, BTreeSet};

use pawl_core::Result;
use pawl_index::{Ecosystem, Index};
use pawl_routes::{Route, Router, Unresolved};
use pawl_spec::{Code, Problem, Spec, Status, package_of};
use schemars::JsonSchema;
use serde::Serialize;

use crate::spec::Shelf;
use crate::spec::inspect::{Sheet, State};
use crate::spec::log::{Action, Entry, Log};
use crate::{Workspace, routes};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Audit {
    /// The name of the repository's folder.
    pub name: String,
    /// How many source files were in sight.
    pub files: usize,
    /// How many more `max_files` left out.
    pub files_left_out: usize,
    pub coverage: Coverage,
    pub frameworks: BTreeMap<String, Coverage>,
    /// By the first telling segment of the path.
    pub areas: BTreeMap<String, Coverage>,
    /// By the folder of the nearest manifest; `.` is the root.
    pub packages: BTreeMap<String, Coverage>,
    pub entry_points: Vec<Router>,
    pub specs: Vec<Sheet>,
    pub unreadable_specs: Vec<Problem>,
    /// Routes that change something and have no known guard.
    pub unguarded_mutations: Vec<Route>,
    /// Routes that no spec has.
    pub uncovered: Vec<String>,
    pub unresolved: Vec<Unresolved>,
    /// When the first spec was drafted.
    pub baseline: Option<String>,
    /// Approvals and retirements since then, oldest first.
    pub history: Vec<Entry>,
}

/// Counts of served routes.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Coverage {
    pub routes: usize,
    /// Promised by an active spec.
    pub active: usize,
    /// Promised only by a draft.
    pub draft: usize,
    pub guarded: usize,
}

/// `max_files` caps the source files that are read; those nearest the root come first.
pub fn run(workspace: &Workspace, max_files: Option<usize>) -> Result<Audit> {
    let log = Log::read(workspace)?;
    workspace.read(|whole| {
        let is_ignored = pawl_check::ignored(whole)?;
        let sources = whole.files("").map(|file| file.path());
        let mut sources: Vec<_> = sources
            .filter(|path| Ecosystem::of_source(path).is_some() && !is_ignored(path))
            .collect();
        sources.sort_by_key(|path| (pawl_index::paths::is_test(path), path.matches('/').count()));
        let left_out: BTreeSet<_> =
            sources.iter().skip(max_files.unwrap_or(usize::MAX)).copied().collect();
        let index = &whole.filtered(|path| !left_out.contains(path));

        let (shelf, table) = (Shelf::read(workspace, index)?, routes::in_code(index)?);
        let code = Code::new(index, &table);
        let mut audit = Audit {
            name: workspace
                .root()
                .canonicalize()
                .ok()
                .and_then(|root| Some(root.file_name()?.display().to_string()))
                .unwrap_or_default(),
            files: sources.len() - left_out.len(),
            files_left_out: left_out.len(),
            coverage: Coverage::default(),
            frameworks: BTreeMap::new(),
            areas: BTreeMap::new(),
            packages: BTreeMap::new(),
            entry_points: table
                .routers
                .iter()
                .filter(|it| it.is_entry_point && !is_ignored(&it.file))
                .cloned()
                .collect(),
            specs: shelf.specs.iter().map(|spec| sheet(spec, &code, left_out.is_empty())).collect(),
            unreadable_specs: shelf.unreadable.clone(),
            unguarded_mutations: Vec::new(),
            uncovered: Vec::new(),
            unresolved: table
                .unresolved
                .iter()
                .filter(|it| !is_ignored(&it.file))
                .cloned()
                .collect(),
            baseline: log
                .entries
                .iter()
                .find(|it| it.action == Action::Draft)
                .map(|it| it.timestamp.clone()),
            history: log.entries.iter().filter(|it| it.action != Action::Draft).cloned().collect(),
        };
        let [not_active, not_drafted] = [Status::Active, Status::Draft].map(|status| {
            let specs = shelf.specs.iter().filter(|spec| spec.status == status);
            let routes = code.uncovered(specs.flat_map(Spec::endpoints));
            routes.into_iter().map(std::ptr::from_ref).collect::<BTreeSet<_>>()
        });
        for route in code.served().filter(|route| !is_ignored(&route.file)) {
            let [is_active, is_drafted] = [&not_active, &not_drafted]
                .map(|routes| !routes.contains(&std::ptr::from_ref(route)));
            audit.count(index, route, is_active, is_drafted);
        }
        Ok(audit)
    })
}

/// If files were left out, what seems broken may only be out of sight.
fn sheet(spec: &Spec, code: &Code<'_>, is_whole: bool) -> Sheet {
    let mut sheet = Sheet::new(spec, code);
    for goal in sheet.goals.iter_mut().filter(|goal| !is_whole && goal.state == State::Broken) {
        goal.state = State::Unknown;
        for held in goal.promises.iter_mut().filter(|held| held.state == State::Broken) {
            (held.state, held.detail) =
                (State::Unknown, Some("not all files were read".to_owned()));
        }
    }
    sheet
}

impl Audit {
    fn count(&mut self, index: &Index, route: &Route, is_active: bool, is_drafted: bool) {
        let package =
            Some(package_of(index, &route.file)).filter(|it| !it.is_empty()).unwrap_or(".");
        let tallies = [
            &mut self.coverage,
            self.frameworks.entry(route.framework.clone()).or_default(),
            self.areas.entry(area(&route.path)).or_default(),
            self.packages.entry(package.to_owned()).or_default(),
        ];
        for tally in tallies {
            tally.routes += 1;
            tally.active += usize::from(is_active);
            tally.draft += usize::from(is_drafted && !is_active);
            tally.guarded += usize::from(route.auth == Some(true));
        }
        if route.is_mutation() && route.auth != Some(true) {
            self.unguarded_mutations.push(route.clone());
        }
        if !(is_active || is_drafted) {
            self.uncovered.push(route.to_string());
        }
    }
}

/// `/orders` for `/api/v1/orders/{id}`.
fn area(path: &str) -> String {
    let is_version = |it: &str| {
        it.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut segments = path.split('/');
    let telling =
        segments.find(|it| !(matches!(*it, "" | "api") || is_version(it) || it.starts_with('{')));
    format!("/{}", telling.unwrap_or_default())
}
