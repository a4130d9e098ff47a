//! PageRank over the graph in which a symbol points to those that it uses.

use std::collections::{HashMap, HashSet};

use pawl_index::{Ecosystem, File, NameUse, Symbol, SymbolKind, UseForm, paths};
use rayon::prelude::*;

const DAMPING: f64 = 0.85;
const ROUNDS: usize = 30;

/// A name that more symbols than this have says nothing about which one is meant.
const MAX_NAMESAKES: usize = 40;

pub(super) struct Ranked<'a> {
    pub(super) path: &'a str,
    pub(super) symbol: Symbol,
}

impl Ranked<'_> {
    /// Whether `focus` names this symbol, its file, or a folder above that.
    pub(super) fn matches(&self, focus: &str) -> bool {
        let (path, name) =
            focus.split_once("::").map_or((None, focus), |(path, name)| (Some(path), name));
        let place = focus.trim_start_matches("./").trim_end_matches('/');
        let is_named = self.symbol.name == name || self.symbol.short_name() == name;
        is_named && path.is_none_or(|it| self.path.ends_with(it))
            || self.path == place
            || paths::name(self.path) == place
            || paths::folders(self.path).any(|it| it == place)
    }
}

/// The symbols of `files`, the highest ranked first.
pub(super) fn symbols<'a>(files: Vec<File<'a>>, focus: &[String]) -> Vec<Ranked<'a>> {
    let is_wanted = |file: &File<'_>| {
        Ecosystem::of_source(file.path()).is_some()
            || matches!(paths::extension(file.path()), "sql" | "prisma")
    };
    let facts: Vec<_> = files
        .into_par_iter()
        .filter(is_wanted)
        .map(|file| (file.path(), file.symbols(), file.uses()))
        .collect();
    let (mut all, mut files) = (Vec::new(), Vec::new());
    for (path, symbols, uses) in facts {
        files.push((all.len()..all.len() + symbols.len(), uses));
        all.extend(symbols.into_iter().map(|symbol| Ranked { path, symbol }));
    }
    let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
    for (position, it) in
        all.iter().enumerate().filter(|(_, it)| it.symbol.kind != SymbolKind::Table)
    {
        namesakes.entry(NameUse::hash(it.symbol.short_name())).or_default().push(position);
    }
    let edges: Vec<_> = files
        .par_iter()
        .flat_map_iter(|(own, uses)| edges(&all, own.clone(), uses, &namesakes))
        .collect();

    let interest = all.iter().map(|it| match focus.iter().any(|focus| it.matches(focus)) {
        true => 1.0,
        false => {
            (if focus.is_empty() { 1.0 } else { 1e-4 })
                * if paths::is_test(it.path) { 0.01 } else { 1.0 }
        }
    });
    let ranks = page_rank(&interest.collect::<Vec<_>>(), &edges);
    let mut ranked: Vec<_> = ranks.into_iter().zip(all).collect();
    // A field is mentioned often, and says little.
    let worth = |(rank, it): &(f64, Ranked<'_>)| {
        rank * if it.symbol.kind == SymbolKind::Variable { 0.2 } else { 1.0 }
    };
    ranked.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    ranked.into_iter().map(|(_, it)| it).collect()
}

/// From the symbols at `own`, which are one file's, to those that they use.
fn edges(
    all: &[Ranked<'_>],
    own: std::ops::Range<usize>,
    uses: &[NameUse],
    namesakes: &HashMap<u32, Vec<usize>>,
) -> Vec<(usize, usize)> {
    let Some(path) = all[own.clone()].first().map(|it| it.path) else { return Vec::new() };
    let names = |wanted: fn(UseForm) -> bool| {
        uses.iter().filter(|it| wanted(it.form)).map(|it| it.name).collect::<HashSet<_>>()
    };
    let (imported, mentioned) = (names(|form| form == UseForm::Imported), names(|_| true));
    let is_meant = |usage: &NameUse, target: &Ranked<'_>| {
        let is_near = target.path == path
            || path.ends_with(".go") && paths::folder(target.path) == paths::folder(path);
        let has_module = || {
            [paths::stem(target.path), paths::name(paths::folder(target.path))]
                .iter()
                .any(|it| imported.contains(&NameUse::hash(it)))
        };
        Ecosystem::of_source(target.path) == Ecosystem::of_source(path)
            && match (usage.form, target.symbol.name.rsplit('.').nth(1)) {
                (UseForm::Bare, None) => is_near || imported.contains(&usage.name),
                (UseForm::Member, None) => !is_near && has_module(),
                (UseForm::Member, Some(holder)) => {
                    is_near || mentioned.contains(&NameUse::hash(holder))
                }
                _ => false,
            }
    };
    let mut edges = Vec::new();
    for usage in uses {
        let started =
            own.start + all[own.clone()].partition_point(|it| it.symbol.line <= usage.line);
        let user =
            (own.start..started).rev().take(200).find(|&it| all[it].symbol.end_line >= usage.line);
        let Some((user, targets)) =
            user.zip(namesakes.get(&usage.name).filter(|it| it.len() <= MAX_NAMESAKES))
        else {
            continue;
        };
        let meant = targets.iter().copied().filter(|&it| is_meant(usage, &all[it]));
        let has_own = meant.clone().any(|it| own.contains(&it));
        edges.extend(
            meant
                .filter(|it| *it != user && own.contains(it) == has_own)
                .map(|target| (user, target)),
        );
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// `interest` says how likely a reader is to start at each node.
fn page_rank(interest: &[f64], edges: &[(usize, usize)]) -> Vec<f64> {
    let mut degrees = vec![0.0; interest.len()];
    edges.iter().for_each(|&(from, _)| degrees[from] += 1.0);
    // What reaches a dead end would start afresh by interest, which scales all ranks alike.
    (0..ROUNDS).fold(interest.to_vec(), |ranks, _| {
        let mut next = interest.to_vec();
        edges.iter().for_each(|&(from, to)| next[to] += DAMPING * ranks[from] / degrees[from]);
        next
    })
}
