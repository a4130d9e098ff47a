//! Finds the routes that an application serves, without running it.
//!
//! `signs` picks the files that hold set-up code, `eval` runs them, and the models in `frameworks`
//! turn their calls into a `graph` of routers. `serve` walks that graph into a [`Table`], and asks
//! `detail` for each route's guard, status and fields. A `trace` of what was read spares most
//! changes all of this.

mod detail;
mod eval;
mod frameworks;
mod graph;
mod openapi;
mod path;
mod reach;
mod serve;
mod signs;
mod table;
mod trace;

use std::hash::Hash;

use pawl_core::RoutesConfig;
use pawl_index::{File, Format, Index};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

pub use detail::guard::checks_caller;
pub use table::{Cause, Field, Handler, RateLimit, Route, Router, Table, Unresolved};

use crate::eval::{Evaluator, Heap};
use crate::signs::{Family, Signs};
use crate::trace::Trace;

/// The routes of a snapshot. Call this on the pool, whose stacks are deep enough.
pub fn table(index: &Index, config: &RoutesConfig) -> Table {
    let key = key(index, config);
    index
        .reader()
        .cache()
        .get(("route table", key))
        .unwrap_or_else(|| evaluate(index, config, key).0)
}

/// Whether `head` surely has the same routes as `base`, but for their lines. Once `base` has been
/// evaluated, this reads only the files that differ.
pub fn is_unchanged(base: &Index, head: &Index, config: &RoutesConfig) -> bool {
    let differences = base.snapshot().differences(head.snapshot());
    let edits =
        differences.iter().filter(|(old, new)| old.or(*new).is_some_and(|it| matters(it.path())));
    let edits: Vec<_> = edits
        .map(|(old, new)| (old.and_then(|it| base.open(it)), new.and_then(|it| head.open(it))))
        .collect();
    if edits.is_empty() {
        return true;
    }
    let (cache, base_key) = (base.reader().cache(), key(base, config));
    let trace: Trace =
        cache.get(("route trace", base_key)).unwrap_or_else(|| evaluate(base, config, base_key).1);
    let is_unchanged =
        edits.into_par_iter().all(|(old, new)| trace.survives(old.as_ref(), new.as_ref()));
    // The head is likely to be the next base.
    let head_key = ("route trace", key(head, config));
    if is_unchanged && cache.get::<()>(head_key).is_none() {
        cache.put(head_key, &trace);
    }
    is_unchanged
}

/// Whether a table can depend on the file at `path`.
fn matters(path: &str) -> bool {
    Family::of(path).is_some() || Format::of(path).is_some()
}

fn key(index: &Index, config: &RoutesConfig) -> u128 {
    let mut hasher = Xxh3Default::new();
    config.guards.hash(&mut hasher);
    for entry in index.snapshot().entries() {
        (entry.path(), entry.id).hash(&mut hasher);
    }
    hasher.digest128()
}

fn evaluate(index: &Index, config: &RoutesConfig, key: u128) -> (Table, Trace) {
    let (families, roots) = roots(index);
    let heap = Heap::default();
    let mut evaluator = Evaluator::new(&heap, index);
    evaluator.memos.configured_guards = &config.guards;
    evaluator.run_all(roots);
    let table = serve::table(&mut evaluator);
    let trace = Trace::new(families, &evaluator.reads);
    let cache = index.reader().cache();
    cache.put(("route table", key), &table);
    cache.put(("route trace", key), &trace);
    (table, trace)
}

/// The languages in which a framework is used, and their set-up files, parsed.
fn roots(index: &Index) -> (Vec<Family>, Vec<File<'_>>) {
    let entries = index.snapshot().entries().par_iter().with_max_len(32);
    let scanned = entries.filter_map(|entry| {
        let family = Family::of(entry.path()).filter(|_| signs::may_be_root(entry.path()))?;
        let file = index.open(entry)?;
        let signs = Signs::of(&file, family);
        Some((signs.names_framework.then_some(family), signs.is_set_up.then_some((family, file))))
    });
    let (families, roots): (Vec<_>, Vec<_>) = scanned.unzip();
    let mut families: Vec<_> = families.into_iter().flatten().collect();
    families.sort_by_key(|&it| it as u8);
    families.dedup();
    let mut roots: Vec<_> =
        roots.into_iter().flatten().filter(|it| families.contains(&it.0)).map(|it| it.1).collect();
    roots.par_iter().with_max_len(1).for_each(|file| _ = file.tree());
    // Settings come first, and then the likeliest entry points.
    roots.sort_by_key(|it| (!it.path().contains("settings"), it.path().matches('/').count()));
    (families, roots)
}
