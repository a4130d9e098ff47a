//! Which specs a change can concern. The others are not even parsed.

use pawl_index::Index;
use pawl_routes::{Route, Table};
use pawl_spec::{FOLDER, Problem, Promise, Spec, is_spec_path};
use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A spec about files or symbols, or one that cannot be read, is in every scope.
pub(super) enum Scope {
    All,
    /// Leaves out the specs that are only about these routes, which are as they were.
    Beside(FxHashSet<u64>),
    NoRoutes,
}

impl Scope {
    pub(super) fn between(base: &Table, head: &Table) -> Self {
        let (before, after) = (by_path(base), by_path(head));
        let same = head.routes.iter().filter(|route| route.is_served()).filter_map(|route| {
            let path = path_key(&route.path);
            let (old, new) = (before.get(&path)?, after.get(&path)?);
            let is_same =
                old.len() == new.len() && old.iter().zip(new).all(|(a, b)| keeps_the_same(a, b));
            is_same.then(|| route_key(&route.method, &route.path))
        });
        Self::Beside(same.collect())
    }

    pub(super) fn read(&self, index: &Index) -> (Vec<Spec>, Vec<Problem>) {
        let cache = index.reader().cache();
        let entries =
            index.snapshot().below(FOLDER).par_iter().filter(|it| is_spec_path(it.path()));
        let specs = entries.filter_map(|entry| {
            let key = ("routes of a spec", entry.id, entry.mode.is_file());
            let known = cache.get::<Option<Vec<u64>>>(key);
            if known.iter().flatten().any(|routes| self.leaves_out(routes)) {
                return None;
            }
            let spec = Spec::read(index, entry.path());
            let routes =
                known.unwrap_or_else(|| cache.memo(key, || spec.as_ref().ok().and_then(routes)));
            routes.is_none_or(|routes| !self.leaves_out(&routes)).then_some(spec)
        });
        specs.partition_map(|spec| spec.map_or_else(Either::Right, Either::Left))
    }

    fn leaves_out(&self, routes: &[u64]) -> bool {
        match self {
            Self::All => false,
            Self::Beside(same) => routes.iter().all(|route| same.contains(route)),
            Self::NoRoutes => true,
        }
    }
}

/// The routes that `spec` is about, unless it is about files too.
fn routes(spec: &Spec) -> Option<Vec<u64>> {
    let reads_files =
        spec.promises().any(|(_, it)| matches!(it, Promise::File(..) | Promise::Symbol(_)));

    (!reads_files).then(|| spec.endpoints().map(|it| route_key(&it.method, &it.path)).collect())
}

fn by_path(table: &Table) -> FxHashMap<u64, Vec<&Route>> {
    let mut routes: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for route in table.routes.iter().filter(|route| route.is_served()) {
        routes.entry(path_key(&route.path)).or_default().push(route);
    }
    routes
}

fn path_key(path: &str) -> u64 {
    xxh3_64(pawl_spec::shape(path).as_bytes())
}

fn route_key(method: &str, path: &str) -> u64 {
    xxh3_64_with_seed(method.as_bytes(), path_key(path))
}

/// Whether no promise can tell the two apart.
fn keeps_the_same(a: &Route, b: &Route) -> bool {
    let flags = |it: &Route| (it.auth, it.status, it.rate_limit, it.shadowed_by.is_some());
    flags(a) == flags(b)
        && (&a.method, &a.path, &a.file) == (&b.method, &b.path, &b.file)
        && (&a.request, &a.response) == (&b.request, &b.response)
}
