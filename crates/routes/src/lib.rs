//! Finds the routes that an application serves, without running it.
//!
//! `signs` picks the files that hold set-up code, `eval` runs them, and the models in `frameworks`
//! turn their calls into a `graph` of routers. `serve` walks that graph into a [`Table`], and asks
//! `detail` for each route's guard, status and fields. A `trace` of what was read spares most
//! changes all of this, and `splice` spares most of the rest.

mod detail;
mod eval;
mod frameworks;
mod graph;
mod openapi;
mod path;
mod reach;
mod serve;
mod shadow;
mod signs;
mod splice;
mod table;
mod trace;
mod walk;

use std::hash::Hash;

use pawl_core::RoutesConfig;
use pawl_index::{File, Format, Index};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3Default;

pub use detail::evidence::checks_caller;
pub use table::{Cause, Field, Handler, RateLimit, Route, Router, Table, Unresolved};

use crate::eval::{Evaluator, Heap};
use crate::signs::{Family, Signs};
use crate::splice::Seams;
use crate::trace::Trace;

const TABLE: &str = "route table";
const SEAMS: &str = "route seams";
const TRACE: &str = "route trace";

/// The routes of a snapshot. Call this on the pool, whose stacks are deep enough.
pub fn table(index: &Index, config: &RoutesConfig) -> Table {
    stored(index, config, TABLE)
}

/// The routes of both sides of a change. This is often much faster than asking for each.
pub fn tables(base: &Index, head: &Index, config: &RoutesConfig) -> [Table; 2] {
    let before = table(base, config);
    let after = spliced(base, head, config, &before).unwrap_or_else(|| table(head, config));
    [before, after]
}

/// Whether `head` surely has the same routes as `base`, but for their lines. Once `base` has been
/// evaluated, this reads only the files that differ.
pub fn is_unchanged(base: &Index, head: &Index, config: &RoutesConfig) -> bool {
    let edits = edits(base, head);
    if edits.is_empty() {
        return true;
    }
    let trace: Trace = stored(base, config, TRACE);
    let is_unchanged =
        edits.into_par_iter().all(|(old, new)| trace.survives(old.as_ref(), new.as_ref()));
    // The head is likely to be the next base.
    let cache = head.reader().cache();
    if let Some(key) = is_unchanged
        .then(|| (TRACE, key(head, config)))
        .filter(|key| cache.get::<()>(key).is_none())
    {
        cache.put(key, &trace);
    }
    is_unchanged
}

fn spliced(base: &Index, head: &Index, config: &RoutesConfig, before: &Table) -> Option<Table> {
    /// With more files of routes than this, one evaluation of them all costs less.
    const MAX_SPLICES: usize = 8;
    let (trace, mut seams): (Trace, Seams) =
        (stored(base, config, TRACE), stored(base, config, SEAMS));
    let (mut table, mut splices) = (before.clone(), 0);
    for (old, new) in edits(base, head) {
        let is_listed = old.as_ref().is_some_and(|it| before.mentions(it.path()));
        if is_listed && splices < MAX_SPLICES {
            splices += 1;
            splice::apply(&mut table, &mut seams, &trace, [&old?, &new?], config)?;
        } else if is_listed || !trace.survives(old.as_ref(), new.as_ref()) {
            return None;
        }
    }
    Some(table)
}

/// Both versions of each changed file that a table can depend on.
fn edits<'a>(base: &'a Index, head: &'a Index) -> Vec<(Option<File<'a>>, Option<File<'a>>)> {
    let differences = base.snapshot().differences(head.snapshot()).into_iter();
    let edits = differences.filter(|(old, new)| old.or(*new).is_some_and(|it| matters(it.path())));
    edits
        .map(|(old, new)| (old.and_then(|it| base.open(it)), new.and_then(|it| head.open(it))))
        .collect()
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

/// One part of what evaluating `index` gives. Each is stored apart, since most checks need only one.
fn stored<T: DeserializeOwned>(index: &Index, config: &RoutesConfig, part: &str) -> T {
    let (cache, key) = (index.reader().cache(), key(index, config));
    cache.get((part, key)).unwrap_or_else(|| {
        evaluate(index, config, key);
        cache.get((part, key)).expect("the cache should hold what was just put into it")
    })
}

fn evaluate(index: &Index, config: &RoutesConfig, key: u128) {
    let (families, roots) = roots(index);
    let heap = Heap::default();
    let mut evaluator = Evaluator::new(&heap, index);
    evaluator.memos.configured_guards = &config.guards;
    evaluator.run_all(roots);
    let (table, seams) = serve::table(&mut evaluator);
    let cache = index.reader().cache();
    cache.put((TABLE, key), &table);
    cache.put((SEAMS, key), &seams);
    cache.put((TRACE, key), &Trace::new(families, &evaluator.reads));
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
