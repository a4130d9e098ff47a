//! Walks the routers from each entry point, and writes the table.

use rustc_hash::FxHashSet;

use crate::detail::{self, guard::Guard};
use crate::eval::Evaluator;
use crate::graph::{Mounting, Nature, RouterId};
use crate::path::{self, UNRESOLVED};
use crate::reach::{Reach, starts};
use crate::shadow::{self, Turn};
use crate::splice::{Seam, Seams};
use crate::table::{Cause, Route, Router, Table, Unresolved};
use crate::walk::{Found, Walk, Way};

pub(crate) fn table(evaluator: &mut Evaluator<'_>) -> (Table, Seams) {
    let starts = starts(evaluator);
    let walk = walk(evaluator, &starts);
    let listed = listed(evaluator, &walk);
    let position = |id: Option<RouterId>| listed.binary_search(&id?).ok();

    let routes = walk.found.iter().map(|found| {
        let route = described(evaluator, found, &[]);
        Route { router: position(found.way.owner), app: position(found.way.app), ..route }
    });
    let mut routes: Vec<_> = routes.collect();
    let turns: Vec<_> = walk.found.iter().map(|it| Turn::of(evaluator, it)).collect();
    for position in 0..routes.len() {
        routes[position].shadowed_by = shadow::first(&routes, &turns, 0..position, position);
    }
    let routers = listed.iter().map(|&id| {
        let router = &evaluator.routers[id];
        let way = walk.ways[&id].iter().find(|it| it.app.is_some());
        Router {
            framework: router.framework.name.to_owned(),
            file: router.site.path().to_owned(),
            line: router.site.line(),
            variable: router.variable.map(|it| path::without_secret(it).into_owned()),
            is_entry_point: starts.contains(&(id, Reach::Root)),
            prefix: way.map(|it| path::public(&router.framework.join.finish(&it.prefix))),
        }
    });
    let mut table = Table { routers: routers.collect(), routes, unresolved: Vec::new() };
    table.unresolved = unresolved(evaluator, &walk, &table);
    let seams = listed
        .iter()
        .enumerate()
        .filter_map(|(position, &id)| Seam::of(evaluator, &walk, id, position))
        .collect();
    (table, Seams { seams, turns, guards: evaluator.memos.dependencies.clone() })
}

fn walk<'a>(evaluator: &Evaluator<'a>, starts: &[(RouterId, Reach)]) -> Walk<'a> {
    let mut walk = Walk::default();
    for &(id, reach) in starts {
        let prefix = if reach == Reach::Unknown { UNRESOLVED } else { "" }.to_owned();
        let before = walk.found.len();
        walk.visit(
            evaluator,
            id,
            Mounting::Nested,
            Way { app: (reach != Reach::Unserved).then_some(id), prefix, ..Way::default() },
        );
        if reach == Reach::Unknown && walk.found.len() > before {
            walk.note(Cause::Router, evaluator.routers[id].site, None);
        }
    }
    remove_repeats(&mut walk.found);
    walk
}

/// Keeps one of routes that are alike, and drops a doubtful one if its declaration is surely served.
pub(crate) fn remove_repeats<'a>(found: &mut Vec<Found<'a>>) {
    let is_sure = |it: &Found<'a>| it.way.app.is_some() && !it.way.prefix.contains(UNRESOLVED);
    let key = |it: &Found<'a>| it.endpoint.call.site.key();
    let sure: FxHashSet<_> = found.iter().filter(|it| is_sure(it)).map(key).collect();
    let mut seen = FxHashSet::default();
    found.retain(|it| {
        (is_sure(it) || !sure.contains(&key(it)))
            && seen.insert((key(it), it.endpoint.method, it.way.prefix.clone()))
    });
}

/// The routers that the table lists, in order: those that are served or have routes.
fn listed(evaluator: &Evaluator<'_>, walk: &Walk<'_>) -> Vec<RouterId> {
    let owners: FxHashSet<_> = walk.found.iter().filter_map(|it| it.way.owner).collect();
    let is_served =
        |id| walk.ways.get(&id).is_some_and(|ways| ways.iter().any(|it| it.app.is_some()));
    let routers = evaluator.routers.iter().enumerate().filter(|it| it.1.nature != Nature::Part);
    routers
        .filter(|&(id, it)| owners.contains(&id) || is_served(id) && !it.is_assumed)
        .map(|it| it.0)
        .collect()
}

/// A route with nothing but its method, its path and its place.
pub(crate) fn declared<'a>(evaluator: &Evaluator<'a>, found: &Found<'a>) -> Route {
    let site = found.endpoint.call.site;
    Route {
        method: found.endpoint.method.to_owned(),
        path: path::public(&found.way.prefix),
        file: site.path().to_owned(),
        line: site.line(),
        framework: evaluator.routers[found.router].framework.name.to_owned(),
        mounted: found.way.app.is_some(),
        ..Route::default()
    }
}

/// A route with its details. `guards` are those that come before the layers of its way.
pub(crate) fn described<'a>(
    evaluator: &mut Evaluator<'a>,
    found: &Found<'a>,
    guards: &[Guard],
) -> Route {
    let (mut route, framework) =
        (declared(evaluator, found), evaluator.routers[found.router].framework);
    let layers = found.way.layers.iter().map(|it| it.0).collect();
    evaluator.memos.overrides.clone_from(&found.way.overrides);
    evaluator.bounded(found.endpoint.call.site, |this| {
        detail::describe(this, framework, found.endpoint, layers, guards, &mut route);
    });
    evaluator.memos.overrides.clear();
    route
}

fn unresolved(evaluator: &Evaluator<'_>, walk: &Walk<'_>, table: &Table) -> Vec<Unresolved> {
    // The routes of a router whose place is unknown have been reported with it.
    let is_placed = |it: &&Route| it.app.is_some_and(|app| table.routers[app].is_entry_point);
    let paths = table.routes.iter().filter(is_placed).filter(|it| !it.is_served());
    let paths = paths.map(|it| Unresolved {
        file: it.file.clone(),
        line: it.line,
        cause: Cause::Path,
        prefix: None,
    });
    let noted = evaluator.unresolved.iter().filter(|it| evaluator.stands(it.1)).map(|it| &it.0);
    let mut all: Vec<_> = paths.chain(noted.chain(&walk.unresolved).cloned()).collect();
    all.sort();
    all.dedup();
    all
}
