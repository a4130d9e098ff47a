//! Gate `api`: what a change does to the routes that are served. It needs no spec.

mod breaking;
mod openapi;
mod uncalled;
mod unsound;

use pawl_core::{Gap, Gate, RoutesConfig, Rule};
use pawl_index::{File, Index};
use pawl_routes::{Cause, Route, Table};
use rustc_hash::FxHashMap;

use crate::candidate::Candidate;
use crate::change::Change;
use crate::table::{Check, Report, Run};

pub(crate) use self::openapi::CHECK as OPENAPI;

pub(crate) static CHECK: Check = Check { rules: RULES, run: Run::Change(run) };

static RULES: &[&Rule] = &[
    &breaking::ROUTE_REMOVED,
    &breaking::GUARD_DROPPED,
    &breaking::STATUS_CHANGED,
    &breaking::FIELD_REMOVED,
    &breaking::FIELD_REQUIRED,
    &unsound::UNGUARDED_MUTATION,
    &unsound::ROUTER_UNMOUNTED,
    &unsound::ROUTE_SHADOWED,
    &unsound::PARAMETER_UNTAKEN,
];

fn run(change: &Change<'_>) -> Report {
    let config = config(change);
    if pawl_routes::is_unchanged(change.base, change.head, &config) {
        return Report::default();
    }
    let [base, head] = pawl_routes::tables(change.base, change.head, &config);
    let (base, head) = (Side::new(change.base, &base), Side::new(change.head, &head));
    let gaps = unreadable(change, &base, &head);
    if !gaps.is_empty() {
        // Half a table looks as if the other half had been removed.
        return Report { gaps, ..Report::default() };
    }
    let mut report = unsound::find(change, &base, &head);
    // The application's own account of itself is better, where it can be had.
    if config.openapi.is_none() || change.context.fast || change.context.checkout.is_none() {
        report.add(breaking::find(change, &base, &head));
        report.head.extend(uncalled::find(&base, &head));
    }
    report
}

/// A guard that the change itself names would let it through, so only the base's names count.
fn config(change: &Change<'_>) -> RoutesConfig {
    change.policy.base.config.routes.clone()
}

/// The files that the evaluator could read in the base and cannot in the head.
fn unreadable(change: &Change<'_>, base: &Side<'_>, head: &Side<'_>) -> Vec<Gap> {
    let is_unreadable =
        |it: &&pawl_routes::Unresolved| matches!(it.cause, Cause::Syntax | Cause::Bound);
    let was_so = |file: &str| {
        base.table.unresolved.iter().filter(is_unreadable).any(|it| change.moved(&it.file) == file)
    };
    let has_loss = base.served().any(|it| head.counterpart(it).is_none());
    let new = head
        .table
        .unresolved
        .iter()
        .filter(is_unreadable)
        .filter(|it| has_loss && !was_so(&it.file));
    let gaps = new.map(|it| {
        let message =
            format!("the routes that depend on `{}` are not known: {}", it.file, it.cause);
        Gap::new(Gate::Api, Some(&it.file), message, "mend or simplify the file")
    });
    gaps.collect()
}

/// The routes of one side of the change.
struct Side<'a> {
    index: &'a Index,
    table: &'a Table,
    /// The served routes, by the shape of their path.
    by_shape: FxHashMap<String, Vec<&'a Route>>,
}

impl<'a> Side<'a> {
    fn new(index: &'a Index, table: &'a Table) -> Self {
        let mut by_shape: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for route in table.routes.iter().filter(|it| it.is_served()) {
            by_shape.entry(route.shape()).or_default().push(route);
        }
        Self { index, table, by_shape }
    }

    /// The routes that answer requests.
    fn served(&self) -> impl Iterator<Item = &'a Route> {
        self.table.routes.iter().filter(|it| it.is_served() && it.shadowed_by.is_none())
    }

    /// The route that takes the requests of `route`, which is the other side's. Several apps may
    /// have one path, so the nearest file decides.
    fn counterpart(&self, route: &Route) -> Option<&'a Route> {
        let alike = self
            .by_shape
            .get(&route.shape())?
            .iter()
            .filter(|it| it.takes(&route.method) || route.method == "ANY");
        let shared = |it: &Route| {
            it.file.bytes().zip(route.file.bytes()).take_while(|(a, b)| a == b).count()
        };
        let is_twin = |it: &Route| {
            (&it.guards, it.status, &it.response) == (&route.guards, route.status, &route.response)
        };
        alike
            .rev()
            .max_by_key(|it| {
                (it.shadowed_by.is_none(), it.method == route.method, shared(it), is_twin(it))
            })
            .copied()
    }

    /// The file that declares `route`, if people write it.
    fn file(&self, change: &Change<'_>, route: &Route) -> Option<File<'a>> {
        self.index.file(&route.file).filter(|file| change.is_written(file))
    }

    /// A finding at the declaration of `route`, which is the same finding wherever that moves.
    fn flag(
        &self,
        change: &Change<'_>,
        rule: &'static Rule,
        route: &Route,
        message: String,
    ) -> Option<Candidate> {
        let file = self.file(change, route)?;
        let candidate = Candidate::new(rule, &file, file.span_at(route.line, 0), message);
        Some(candidate.key(format!("{} {}", route.method, route.shape())).movable())
    }
}

/// `` `GET /a` ``, or `` `GET /a` and 2 more routes ``.
fn named(routes: &[&Route]) -> String {
    match routes {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [first, rest @ ..] => {
            format!("`{first}` and {}", pawl_core::count(rest.len(), "more route"))
        }
    }
}
