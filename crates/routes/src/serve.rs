//! Walks the routers from each entry point, and writes the table.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::detail::{self, dependency};
use crate::eval::{Evaluator, Site, SiteKey, Value};
use crate::graph::{Endpoint, Item, Mounting, Nature, RouterId};
use crate::path::{self, UNRESOLVED};
use crate::reach::{Reach, starts};
use crate::table::{self, Cause, Route, Table, Unresolved};

/// The most routers and routes that are visited. Mounts can multiply.
const MAX_VISITS: usize = 200_000;

/// A route as one app serves it, before its details are known.
struct Found<'a> {
    endpoint: Endpoint<'a>,
    /// With the marks of its parameters.
    path: String,
    layers: Vec<Value<'a>>,
    router: RouterId,
    way: Way,
    is_conditional: bool,
}

/// How the walk came to a router.
#[derive(Clone, Copy)]
struct Way {
    /// The entry point; `None` if nothing serves the router that the walk started at.
    app: Option<RouterId>,
    /// The nearest router that the table lists.
    owner: Option<RouterId>,
    is_conditional: bool,
}

struct Walk<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    found: Vec<Found<'a>>,
    unresolved: Vec<Unresolved>,
    prefixes: FxHashMap<RouterId, String>,
    stack: Vec<RouterId>,
    visits: usize,
}

pub(crate) fn table(evaluator: &mut Evaluator<'_>) -> Table {
    let starts = starts(evaluator);
    let mut walk = Walk {
        evaluator,
        found: Vec::new(),
        unresolved: Vec::new(),
        prefixes: FxHashMap::default(),
        stack: Vec::new(),
        visits: 0,
    };
    for &(id, reach) in &starts {
        let (way, before) = (
            Way {
                app: (reach != Reach::Unserved).then_some(id),
                owner: None,
                is_conditional: false,
            },
            walk.found.len(),
        );
        walk.visit(
            id,
            if reach == Reach::Unknown { UNRESOLVED } else { "" },
            true,
            Vec::new(),
            way,
        );
        if reach == Reach::Unknown && walk.found.len() > before {
            walk.note(Cause::Router, walk.evaluator.routers[id].site, None);
        }
    }
    let Walk { found, mut unresolved, prefixes, .. } = walk;
    let found = without_repeats(found);

    let is_used = |id: &RouterId| {
        prefixes.contains_key(id) && !evaluator.routers[*id].is_assumed
            || found.iter().any(|it| it.way.owner == Some(*id))
    };
    let listed: Vec<_> = (0..evaluator.routers.len())
        .filter(|&id| evaluator.routers[id].nature != Nature::Part)
        .filter(is_used)
        .collect();
    let position = |id: Option<RouterId>| listed.binary_search(&id?).ok();
    let routes = found.iter().enumerate().map(|(number, it)| {
        let (framework, site) = (evaluator.routers[it.router].framework, it.endpoint.call.site);
        let mut route = Route {
            method: it.endpoint.method.to_owned(),
            path: path::public(&it.path),
            file: site.path().to_owned(),
            line: site.line(),
            framework: framework.name.to_owned(),
            mounted: it.way.app.is_some(),
            shadowed_by: shadow(evaluator, &found[..number], it),
            router: position(it.way.owner),
            app: position(it.way.app),
            ..Route::default()
        };
        evaluator.bounded(site, |this| {
            detail::describe(this, framework, it.endpoint, it.layers.clone(), &mut route)
        });
        route
    });
    let routes: Vec<_> = routes.collect();

    let is_placed =
        |route: &&Route| route.mounted && route.path.rfind(UNRESOLVED).is_some_and(|at| at > 1);
    unresolved.extend(routes.iter().filter(is_placed).map(|it| Unresolved {
        file: it.file.clone(),
        line: it.line,
        cause: Cause::Path,
        prefix: None,
    }));
    unresolved.extend(
        evaluator.unresolved.iter().filter(|it| evaluator.stands(it.1)).map(|it| it.0.clone()),
    );
    unresolved.sort();
    unresolved.dedup();
    let routers = listed.iter().map(|&id| {
        let router = &evaluator.routers[id];
        table::Router {
            framework: router.framework.name.to_owned(),
            file: router.site.path().to_owned(),
            line: router.site.line(),
            variable: router.variable.map(|it| path::without_secret(it).into_owned()),
            is_entry_point: starts.contains(&(id, Reach::Root)),
            prefix: prefixes.get(&id).map(|it| path::public(it)),
        }
    });
    Table { routers: routers.collect(), routes, unresolved }
}

impl<'a> Walk<'_, 'a> {
    fn note(&mut self, cause: Cause, site: Site<'a>, prefix: Option<&str>) {
        let prefix = prefix.filter(|it| !it.contains(UNRESOLVED)).map(path::public);
        self.unresolved.push(Unresolved {
            file: site.path().to_owned(),
            line: site.line(),
            cause,
            prefix,
        });
    }

    fn visit(
        &mut self,
        id: RouterId,
        above: &str,
        takes_prefix: bool,
        mut layers: Vec<(Value<'a>, String)>,
        mut way: Way,
    ) {
        let evaluator = self.evaluator;
        let (router, join) = (&evaluator.routers[id], evaluator.routers[id].framework.join);
        if self.stack.contains(&id) || self.stack.len() > 64 {
            return;
        }
        let prefix = join.apply(above, if takes_prefix { &router.prefix } else { "" });
        if router.nature != Nature::Part {
            way.owner = Some(id);
            if way.app.is_some() {
                self.prefixes.entry(id).or_insert_with(|| join.finish(&prefix));
            }
        }
        let scoped = |own: &[Value<'a>], scope: &str| {
            own.iter().map(|&it| (it, scope.to_owned())).collect::<Vec<_>>()
        };
        layers.extend(scoped(&router.layers, ""));
        self.stack.push(id);
        for entry in router.entries.iter().filter(|it| evaluator.stands(it.run)) {
            self.visits += 1;
            if self.visits >= MAX_VISITS {
                self.note(Cause::Bound, router.site, None);
                break;
            }
            let path = join.apply(&prefix, &entry.path);
            let is_conditional = way.is_conditional || entry.is_conditional;
            let with_own = || [layers.clone(), scoped(&entry.layers, "")].concat();
            match entry.item {
                Item::Use => layers.extend(scoped(&entry.layers, &path)),
                Item::Unresolved if way.app.is_some() => {
                    self.note(Cause::Mount, entry.site, Some(&join.finish(&path)))
                }
                Item::Unresolved => {}
                Item::Mount(inner, how) => {
                    let mut layers = with_own();
                    layers
                        .retain(|it| how != Mounting::Apart || dependency::target(it.0).is_none());
                    self.visit(
                        inner,
                        &path,
                        how != Mounting::Replacing,
                        layers,
                        Way { is_conditional, ..way },
                    );
                }
                Item::Route(endpoint) => {
                    let path = join.finish(&path);
                    let layers = with_own()
                        .into_iter()
                        .filter(|it| path::is_below(&path, &it.1))
                        .map(|it| it.0)
                        .collect();
                    self.found.push(Found {
                        endpoint,
                        path,
                        layers,
                        router: id,
                        way,
                        is_conditional,
                    });
                }
            }
        }
        self.stack.pop();
    }
}

/// Keeps one of routes that are alike, and drops a doubtful one if its declaration is surely served.
fn without_repeats(mut found: Vec<Found<'_>>) -> Vec<Found<'_>> {
    let is_sure = |it: &Found<'_>| it.way.app.is_some() && !it.path.contains(UNRESOLVED);
    let sure: FxHashSet<SiteKey<'_>> =
        found.iter().filter(|it| is_sure(it)).map(|it| it.endpoint.call.site.key()).collect();
    let mut seen = FxHashSet::default();
    found.retain(|it| {
        let key = it.endpoint.call.site.key();
        (is_sure(it) || !sure.contains(&key))
            && seen.insert((key, it.endpoint.method, it.path.clone()))
    });
    found
}

/// The first of `earlier` that takes every request for `route`.
fn shadow<'a>(
    evaluator: &mut Evaluator<'a>,
    earlier: &[Found<'a>],
    route: &Found<'a>,
) -> Option<usize> {
    let framework = evaluator.routers[route.router].framework;
    let is_exact = |it: &Found<'a>| path::covers(&route.path, &it.path);
    earlier.iter().position(|it| {
        let takes_method =
            it.endpoint.method == route.endpoint.method || it.endpoint.method == "ANY";
        takes_method
            && it.way.app == route.way.app
            && route.way.app.is_some()
            && !it.is_conditional
            && path::covers(&it.path, &route.path)
            && (framework.matches_in_order || framework.name == "flask" && is_exact(it))
            && !may_pass_on(evaluator, it)
    })
}

/// Whether a route's handler may hand a request to the next route that matches.
fn may_pass_on<'a>(evaluator: &mut Evaluator<'a>, route: &Found<'a>) -> bool {
    let next = match evaluator.routers[route.router].framework.name {
        "express" => 2,
        "hono" => 1,
        _ => return false,
    };
    let Value::Function(handler) = evaluator.unwrap(route.endpoint.handler).inner else {
        return true;
    };
    let Some(next) = evaluator.parameters(handler).get(next).map(|it| it.label()) else {
        return false;
    };
    evaluator.read(handler.site);
    // `next(error)` ends the search for a route.
    let mut calls =
        handler.site.node.find(pawl_syntax::Kind::Call).filter(|it| it.last_name() == next);
    calls.any(|it| it.arguments().all(|it| it.as_str().is_some()))
}
