//! Brings a table up to date after an edit to one router's routes, by running only its file.
//!
//! This is the commonest change to set-up code, and a large application takes a hundred times as
//! long to evaluate. The result must be just what that would give, so at any doubt this gives up.

use std::collections::BTreeMap;
use std::ops::Range;

use pawl_core::RoutesConfig;
use pawl_index::File;
use serde::{Deserialize, Serialize};

use crate::detail::{self, guard::Guard};
use crate::eval::{Evaluator, Heap};
use crate::graph::{self, Item, Mounting, Nature, RouterId};
use crate::path;
use crate::serve;
use crate::shadow::{self, Turn};
use crate::table::{Route, Table};
use crate::trace::{Statement, Trace};
use crate::walk::{Found, Walk, Way};

/// What a table needs beside itself for a part of it to be replaced.
#[derive(Serialize, Deserialize)]
pub(crate) struct Seams {
    pub(crate) seams: Vec<Seam>,
    /// One for each route.
    pub(crate) turns: Vec<Turn>,
    /// What is known of each dependency, so that its files need not be opened.
    pub(crate) guards: BTreeMap<(String, String), Vec<Guard>>,
}

/// The one way to a router that is all in one file.
#[derive(Serialize, Deserialize)]
pub(crate) struct Seam {
    /// Its position in the table.
    router: usize,
    prefix: String,
    /// Those that it is behind.
    guards: Vec<Guard>,
    own_layers: usize,
    is_conditional: bool,
}

impl Seam {
    pub(crate) fn of<'a>(
        evaluator: &mut Evaluator<'a>,
        walk: &Walk<'a>,
        id: RouterId,
        position: usize,
    ) -> Option<Self> {
        let [way] = &walk.ways[&id][..] else { return None };
        if way.app.is_none_or(|app| app == id)
            || !way.overrides.is_empty()
            || !is_in_one_file(evaluator, id)
            || path::without_secrets(&way.prefix) != way.prefix
        {
            return None;
        }
        let mut layers = Vec::new();
        for (layer, scope) in &way.layers {
            if path::is_below(&way.prefix, scope) {
                layers.push(*layer);
            } else if path::is_below(scope, &way.prefix) || scope.contains('{') {
                return None;
            }
        }
        let guards = evaluator
            .bounded(evaluator.routers[id].site, |this| detail::inherited(this, &layers))?;
        let own_layers = evaluator.routers[id].layers.len();
        Some(Self {
            router: position,
            prefix: way.prefix.clone(),
            guards,
            own_layers,
            is_conditional: way.is_conditional,
        })
    }
}

/// Whether a router mounts no other, and gets all that it has from its own file.
fn is_in_one_file(evaluator: &Evaluator<'_>, id: RouterId) -> bool {
    let path = evaluator.routers[id].site.path();
    graph::reachable(&evaluator.routers, vec![id]).into_iter().all(|part| {
        let router = &evaluator.routers[part];
        let mut entries = router.entries.iter();
        (part == id || router.nature == Nature::Part)
            && router.run == 0
            && entries.all(|it| {
                it.run == 0 && it.site.path() == path && !matches!(it.item, Item::Unresolved)
            })
    })
}

/// Replaces the routes of `old` by those of `new`. After `None`, the table is of no more use.
pub(crate) fn apply(
    table: &mut Table,
    seams: &mut Seams,
    trace: &Trace,
    [old, new]: [&File<'_>; 2],
    config: &RoutesConfig,
) -> Option<()> {
    let (seam, block) = find(table, &seams.seams, old.path())?;
    let [before, after] = trace.statements_if_only_routes_differ(old, new)?;

    let heap = Heap::default();
    let mut evaluator = Evaluator::new(&heap, new.index());
    evaluator.memos.configured_guards = &config.guards;
    evaluator.memos.dependencies = seams.guards.clone();
    evaluator.run_alone(new.clone())?;
    let (id, found) = walk(&evaluator, seam, new.path())?;

    let hash_at = |statements: &[Statement], line| {
        statements.iter().find(|it| it.lines.contains(&line)).map(|it| it.hash)
    };
    let mut kept: Vec<_> =
        table.routes[block.clone()].iter().map(|it| (hash_at(&before, it.line), it)).collect();
    kept.retain(|it| after.iter().any(|statement| Some(statement.hash) == it.0));
    let mut routes = Vec::new();
    for found in &found {
        let bare = serve::declared(&evaluator, found);
        let hash = hash_at(&after, bare.line);
        let route = match kept
            .iter()
            .position(|it| it.0 == hash && it.1.method == bare.method && it.1.path == bare.path)
        {
            Some(position) => moved(&mut evaluator, found, kept.remove(position).1, bare.line),
            // What the router is behind may take a parameter too.
            None => Some(serve::described(&mut evaluator, found, &seam.guards))
                .filter(|it| it.untaken_parameters.is_empty() && it.is_served())?,
        };
        routes.push(Route {
            router: Some(seam.router),
            app: table.routes[block.start].app,
            ..route
        });
    }
    let turns: Vec<_> = found.iter().map(|it| Turn::of(&mut evaluator, it)).collect();
    if !kept.is_empty() || !evaluator.unresolved.is_empty() {
        return None;
    }

    table.routers[seam.router].line = evaluator.routers[id].site.line();
    let fresh = block.start..block.start + routes.len();
    table.routes.splice(block.clone(), routes);
    seams.turns.splice(block.clone(), turns);
    update_shadows(&mut table.routes, &seams.turns, &block, &fresh);
    Some(())
}

/// The seam of the file at `path`, and where its routes are, if the table has nothing else of it.
fn find<'s>(table: &Table, seams: &'s [Seam], path: &str) -> Option<(&'s Seam, Range<usize>)> {
    let seam = seams.iter().find(|it| table.routers[it.router].file == path)?;
    let is_own = |it: &Route| it.router == Some(seam.router);
    let block = table.routes.iter().position(is_own)?..table.routes.iter().rposition(is_own)? + 1;
    let is_apart = |(position, it): (usize, &Route)| {
        if block.contains(&position) { is_own(it) } else { !it.lies_in(path) }
    };
    let is_alone = table.routers.iter().filter(|it| it.file == path).count() == 1
        && table.unresolved.iter().all(|it| it.file != path);
    (is_alone && table.routes.iter().enumerate().all(is_apart)).then_some((seam, block))
}

/// The router of the file at `path` and its routes, if the file adds to no other.
fn walk<'a>(
    evaluator: &Evaluator<'a>,
    seam: &Seam,
    path: &str,
) -> Option<(RouterId, Vec<Found<'a>>)> {
    let id = evaluator
        .routers
        .iter()
        .position(|it| it.site.path() == path && it.nature != Nature::Part)?;
    let own = graph::reachable(&evaluator.routers, vec![id]);
    let mut others = evaluator.routers.iter().enumerate().filter(|it| !own.contains(&it.0));
    if others
        .any(|(_, it)| it.site.path() == path || it.entries.iter().any(|it| it.site.path() == path))
        || !is_in_one_file(evaluator, id)
        || evaluator.routers[id].layers.len() != seam.own_layers
    {
        return None;
    }
    let way = Way {
        app: Some(id),
        prefix: seam.prefix.clone(),
        is_conditional: seam.is_conditional,
        ..Way::default()
    };
    let mut walk = Walk::default();
    walk.visit(evaluator, id, Mounting::Replacing, way);
    serve::remove_repeats(&mut walk.found);
    Some((id, walk.found))
}

/// A route that is as it was, but for its lines.
fn moved<'a>(evaluator: &mut Evaluator<'a>, found: &Found<'a>, old: &Route, line: u32) -> Route {
    let mut route = Route { line, ..old.clone() };
    if route.handler.as_ref().is_some_and(|it| it.file == route.file) {
        route.handler = detail::handler(evaluator.unwrap(found.endpoint.handler).inner);
    }
    route
}

/// Mends what shadows each route, now that `fresh` stands in the place of `block`.
fn update_shadows(
    routes: &mut [Route],
    turns: &[Turn],
    block: &Range<usize>,
    fresh: &Range<usize>,
) {
    for position in fresh.start..routes.len() {
        let among = |earlier| shadow::first(routes, turns, earlier, position);
        routes[position].shadowed_by = match routes[position].shadowed_by {
            _ if fresh.contains(&position) => among(0..position),
            Some(earlier) if earlier < block.start => Some(earlier),
            Some(_) => among(fresh.start..position),
            None => among(fresh.clone()),
        };
    }
}
