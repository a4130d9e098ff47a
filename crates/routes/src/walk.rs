//! Follows mounts from a router down to its routes, with their paths and layers.

use rustc_hash::FxHashMap;

use crate::detail::dependency;
use crate::eval::{Evaluator, Site, Value};
use crate::graph::{Endpoint, Item, Mounting, Nature, Override, RouterId};
use crate::path::{self, UNRESOLVED};
use crate::table::{Cause, Unresolved};

/// The most entries that are visited. Mounts can multiply.
const MAX_VISITS: usize = 200_000;
const MAX_MOUNT_DEPTH: usize = 64;

/// A route as one app serves it, before its details are known.
pub(crate) struct Found<'a> {
    pub(crate) endpoint: Endpoint<'a>,
    pub(crate) router: RouterId,
    /// Its `prefix` is the whole path, with the marks of its parameters.
    pub(crate) way: Way<'a>,
}

/// How a request comes to some point.
#[derive(Clone, Default)]
pub(crate) struct Way<'a> {
    /// The entry point; `None` if nothing serves the router that the walk started at.
    pub(crate) app: Option<RouterId>,
    /// The nearest router that the table lists.
    pub(crate) owner: Option<RouterId>,
    pub(crate) prefix: String,
    /// Each with the path that it is limited to.
    pub(crate) layers: Vec<(Value<'a>, String)>,
    /// Those of the nearest app.
    pub(crate) overrides: Vec<Override<'a>>,
    pub(crate) is_conditional: bool,
}

#[derive(Default)]
pub(crate) struct Walk<'a> {
    pub(crate) found: Vec<Found<'a>>,
    pub(crate) unresolved: Vec<Unresolved>,
    /// Each way to a listed router, up to and with its own prefix.
    pub(crate) ways: FxHashMap<RouterId, Vec<Way<'a>>>,
    stack: Vec<RouterId>,
    visits: usize,
}

impl<'a> Way<'a> {
    fn add(&mut self, layers: &[Value<'a>], scope: &str) {
        self.layers.extend(layers.iter().map(|&it| (it, scope.to_owned())));
    }
}

impl<'a> Walk<'a> {
    pub(crate) fn note(&mut self, cause: Cause, site: Site<'a>, prefix: Option<&str>) {
        let prefix = prefix.filter(|it| !it.contains(UNRESOLVED)).map(path::public);
        self.unresolved.push(Unresolved {
            file: site.path().to_owned(),
            line: site.line(),
            cause,
            prefix,
        });
    }

    pub(crate) fn visit(
        &mut self,
        evaluator: &Evaluator<'a>,
        id: RouterId,
        how: Mounting,
        mut way: Way<'a>,
    ) {
        let (router, join) = (&evaluator.routers[id], evaluator.routers[id].framework.join);
        if self.stack.contains(&id) || self.stack.len() > MAX_MOUNT_DEPTH {
            return;
        }
        match how {
            Mounting::Replacing => {}
            _ => way.prefix = join.apply(&way.prefix, &router.prefix),
        }
        way.layers.retain(|it| how != Mounting::Apart || dependency::target(it.0).is_none());
        if router.nature == Nature::App {
            way.overrides.clone_from(&router.overrides);
        }
        if router.nature != Nature::Part {
            way.owner = Some(id);
            self.ways.entry(id).or_default().push(way.clone());
        }
        way.add(&router.layers, "");
        self.stack.push(id);
        for entry in router.entries.iter().filter(|it| evaluator.stands(it.run)) {
            self.visits += 1;
            if self.visits >= MAX_VISITS {
                self.note(Cause::Bound, router.site, None);
                break;
            }
            let prefix = join.apply(&way.prefix, &entry.path);
            let mut inner = Way {
                prefix,
                is_conditional: way.is_conditional || entry.is_conditional,
                ..way.clone()
            };
            inner.add(&entry.layers, "");
            match entry.item {
                Item::Use => way.add(&entry.layers, &inner.prefix),
                Item::Unresolved if way.app.is_none() => {}
                Item::Unresolved => {
                    self.note(Cause::Mount, entry.site, Some(&join.finish(&inner.prefix)));
                }
                Item::Mount(target, how) => self.visit(evaluator, target, how, inner),
                Item::Route(endpoint) => {
                    inner.prefix = join.finish(&inner.prefix);
                    inner.layers.retain(|it| path::is_below(&inner.prefix, &it.1));
                    self.found.push(Found { endpoint, router: id, way: inner });
                }
            }
        }
        self.stack.pop();
    }
}
