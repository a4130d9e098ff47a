//! Which route a promise is about, and what to say when there is none.

use std::collections::HashMap;

use pawl_index::Index;
use pawl_routes::{Cause, Route, Table, Unresolved};

use super::{Outcome, package_of};
use crate::Endpoint;
use crate::endpoint::{is_value, shape};

const UNRESOLVED: &str = "{?}";

pub(super) struct Routes<'a> {
    index: &'a Index,
    pub(super) table: &'a Table,
    by_shape: HashMap<String, Vec<&'a Route>>,
}

/// How a promised path fits a route's, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Same,
    /// It has a value in a parameter's place, as `/orders/42` has.
    Value,
    /// It has a word in an id's place. `/orders/export` may mean a route that nobody has built.
    Word,
}

impl<'a> Routes<'a> {
    pub(super) fn new(index: &'a Index, table: &'a Table) -> Self {
        let mut by_shape: HashMap<_, Vec<_>> = HashMap::new();
        for route in table.routes.iter().filter(|route| route.is_served()) {
            by_shape.entry(shape(&route.path)).or_default().push(route);
        }
        Self { index, table, by_shape }
    }

    /// The route of each app that fits `endpoint` best.
    pub(super) fn find(&self, endpoint: &Endpoint, before: Option<&Self>) -> (Fit, Vec<&'a Route>) {
        let (fit, mut found) = self.fitting(endpoint);
        if let Some(before) = before {
            // `/users/{name}` takes the requests of a `/users/me` that is gone, and another app has
            // its own `/health`. Neither is the promised route.
            let (old_fit, promised) = before.find(endpoint, None);
            let is_other =
                |route: &Route| before.has(route) && !promised.iter().any(|it| is_same(it, route));
            let has_moved =
                |route: &Route| endpoint.file.as_ref().is_some_and(|file| *file != route.file);
            found.retain(|route| {
                promised.is_empty() || !((fit > old_fit || has_moved(route)) && is_other(route))
            });
        }
        if let Some(file) = &endpoint.file {
            prefer(&mut found, |route| route.file == *file);
        }
        prefer(&mut found, |route| route.shadowed_by.is_none());
        prefer(&mut found, |route| route.path.ends_with('/') == endpoint.path.ends_with('/'));
        prefer(&mut found, |route| route.method == endpoint.method);
        (fit, found)
    }

    fn fitting(&self, endpoint: &Endpoint) -> (Fit, Vec<&'a Route>) {
        let is_candidate = |route: &&Route| {
            route.takes(&endpoint.method) && self.is_in_scope(endpoint, &route.file)
        };
        let wanted = endpoint.shape();
        let same: Vec<_> = self
            .by_shape
            .get(&wanted)
            .into_iter()
            .flatten()
            .copied()
            .filter(is_candidate)
            .collect();
        if !same.is_empty() {
            return (Fit::Same, same);
        }
        let served =
            self.table.routes.iter().filter(|route| route.is_served()).filter(is_candidate);
        let fits: Vec<_> =
            served.filter_map(|route| Some((fit(&wanted, &route.path)?, route))).collect();
        let best = fits.iter().map(|&(rank, _)| rank).min();
        let found = fits.iter().filter(|&&(rank, _)| Some(rank) == best).map(|&(_, route)| route);
        (best.map_or(Fit::Same, |(fit, _)| fit), found.collect())
    }

    /// A route may move between files, but another package's route is another route.
    fn is_in_scope(&self, endpoint: &Endpoint, file: &str) -> bool {
        endpoint.file.as_deref().filter(|&promised| promised != file).is_none_or(|promised| {
            let package = package_of(self.index, promised);
            package.is_empty() || package == package_of(self.index, file)
        })
    }

    /// What to say of an endpoint that no route serves.
    pub(super) fn explain_absence(&self, endpoint: &Endpoint, before: Option<&Self>) -> Outcome {
        // What was unresolved while the promised route stood beside it has not become that route.
        let beside = before.filter(|before| !before.find(endpoint, None).1.is_empty());
        if let Some(why) = self.doubt(endpoint, beside) {
            return Outcome::Unknown(why);
        }
        Outcome::Broken(match self.closest(endpoint, before) {
            Some(route) if !route.mounted => format!("no app mounts `{route}` {}", place(route)),
            Some(route) => format!("it is not; the closest is `{route}` {}", place(route)),
            None => "it is not".to_owned(),
        })
    }

    /// Why `endpoint` may be served although no route says so. What `old` has too is no reason.
    fn doubt(&self, endpoint: &Endpoint, old: Option<&Self>) -> Option<String> {
        let wanted = endpoint.shape();
        let mut unknown = self
            .in_scope(endpoint)
            .filter(|it| it.mounted && !it.is_served() && it.takes(&endpoint.method));
        if let Some(route) = unknown
            .find(|route| old.is_none_or(|old| !old.has(route)) && may_be(&route.path, &wanted))
        {
            return Some(format!(
                "the path of `{route}` in `{}` is known only at run time",
                route.file
            ));
        }
        let count = |routes: &Self, of: &Unresolved| {
            routes
                .table
                .unresolved
                .iter()
                .filter(|it| (&it.file, it.cause) == (&of.file, of.cause))
                .count()
        };
        let is_above = |prefix: &String| {
            may_be(&format!("{}{UNRESOLVED}", prefix.trim_end_matches('/')), &wanted)
        };
        let hiding = self.table.unresolved.iter().find(|it| {
            it.cause != Cause::Path
                && self.is_in_scope(endpoint, &it.file)
                && it.prefix.as_ref().is_none_or(is_above)
                && old.is_none_or(|old| count(old, it) < count(self, it))
        });
        let is_automatic = matches!(&*endpoint.method, "HEAD" | "OPTIONS")
            && old.is_none()
            && self.by_shape.contains_key(&wanted);
        hiding.map(|it| format!("in `{}`, {}", it.file, it.cause)).or_else(|| {
            is_automatic.then(|| "the framework may answer that method by itself".to_owned())
        })
    }

    /// A route that `before` lacks is likely what was built instead, however little it is alike.
    fn closest(&self, endpoint: &Endpoint, before: Option<&Self>) -> Option<&'a Route> {
        const ALIKE: f64 = 0.5;
        let wanted = endpoint.shape();
        let novelty =
            |route| if before.is_some_and(|before| !before.has(route)) { ALIKE } else { 0.0 };
        let scored = self
            .in_scope(endpoint)
            .map(|route| (likeness(endpoint, &wanted, route) + novelty(route), route));
        scored
            .filter(|&(score, _)| score >= ALIKE)
            .min_by(|a, b| b.0.total_cmp(&a.0))
            .map(|(_, route)| route)
    }

    fn in_scope(&self, endpoint: &Endpoint) -> impl Iterator<Item = &'a Route> {
        self.table.routes.iter().filter(|route| self.is_in_scope(endpoint, &route.file))
    }

    fn has(&self, route: &Route) -> bool {
        match route.is_served() {
            true => self
                .by_shape
                .get(&shape(&route.path))
                .into_iter()
                .flatten()
                .any(|it| is_same(it, route)),
            false => self.table.routes.iter().any(|it| is_same(it, route)),
        }
    }
}

/// Whether two snapshots' routes are one.
fn is_same(a: &Route, b: &Route) -> bool {
    (&a.method, &a.path, &a.file, a.mounted) == (&b.method, &b.path, &b.file, b.mounted)
}

pub(super) fn place(route: &Route) -> String {
    format!("at `{}:{}`", route.file, route.line)
}

/// Keeps the routes that pass `test`, if any does.
fn prefer(routes: &mut Vec<&Route>, test: impl Fn(&Route) -> bool) {
    if routes.iter().any(|route| test(route)) {
        routes.retain(|route| test(route));
    }
}

/// How the shape `wanted` fits `path`, and how many parameters it fills.
fn fit(wanted: &str, path: &str) -> Option<(Fit, usize)> {
    let path = path.trim_end_matches('/');
    if wanted.matches('/').count() != path.matches('/').count() {
        return None;
    }
    wanted.split('/').zip(path.split('/')).try_fold(
        (Fit::Same, 0),
        |(fit, filled), (given, segment)| {
            if given == shape(segment) {
                return Some((fit, filled));
            }
            let (start, rest) = segment.split_once('{')?;
            let (name, end) = rest.rsplit_once('}')?;
            let value = given.strip_prefix(start)?.strip_suffix(end).filter(|it| !it.is_empty())?;
            let takes_words = pawl_core::words::contains_any(
                &name.to_lowercase(),
                "name slug code key tag lang locale token handle",
            );
            let here = if is_value(value) || takes_words { Fit::Value } else { Fit::Word };
            Some((fit.max(here), filled + 1))
        },
    )
}

/// Whether some text in place of each unresolved part makes `path` the shape `wanted`.
fn may_be(path: &str, wanted: &str) -> bool {
    let pattern = shape(&path.replace(UNRESOLVED, "\0"));
    // Whether a slash stands beside an unresolved part depends on that part.
    let parts: Vec<_> = pattern.split('\0').map(|part| part.trim_matches('/')).collect();
    let [first, middle @ .., last] = &parts[..] else { return pattern == wanted };
    let wanted: Vec<_> = wanted
        .split('/')
        .skip(1)
        .map(|it| if it.parse::<u64>().is_ok() { "{}" } else { it })
        .collect();
    let wanted = wanted.join("/");
    let rest = wanted.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    rest.and_then(|rest| middle.iter().try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// From 0 to a little over 1. A wrong prefix is the most common miss, and counts for little.
fn likeness(endpoint: &Endpoint, wanted: &str, route: &Route) -> f64 {
    let other = shape(&route.path);
    let has_word = |path: &str| path.contains(char::is_alphabetic);
    let lacks_prefix = wanted.ends_with(&other) && (has_word(&other) || !route.mounted)
        || other.ends_with(wanted) && has_word(wanted);
    let path = strsim::normalized_levenshtein(wanted, &other);
    let path = if lacks_prefix { 0.8 + path / 5.0 } else { path };
    path + if route.takes(&endpoint.method) { 0.05 } else { 0.0 }
}
