//! Pairs each changed file with its earlier self, wherever that was.

use std::cmp::Reverse;

use pawl_git::Entry;
use pawl_index::{Index, paths};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// A regular file in the base and in the head. At least one is there.
pub(crate) type Pair<'a> = (Option<&'a Entry>, Option<&'a Entry>);

/// The share of lines, in percent, that two files must have in common to be one file. Git's too.
const SIMILARITY: usize = 50;

/// A line in more removed files than this says nothing about where a file came from. Skipping it
/// also keeps the search linear.
const COMMON_LINE: usize = 32;

pub(crate) fn pair<'a>(base: &'a Index, head: &'a Index) -> Vec<Pair<'a>> {
    let (mut pairs, mut removed, mut added) = (Vec::new(), Vec::new(), Vec::new());
    let regular = |entry: Option<&'a Entry>| entry.filter(|entry| entry.mode.is_file());
    for (old, new) in base.snapshot().differences(head.snapshot()) {
        match (regular(old), regular(new)) {
            (Some(old), None) => removed.push(Some(old)),
            (None, Some(new)) => added.push(Some(new)),
            (None, None) => {}
            both => pairs.push(both),
        }
    }
    // Each pass takes the files that it pairs out of the two lists.
    for pass in [identical, similar] {
        if removed.iter().any(Option::is_some) && added.iter().any(Option::is_some) {
            for (from, to) in pass(base, &removed, &added) {
                if removed[from].is_some() && added[to].is_some() {
                    pairs.push((removed[from].take(), added[to].take()));
                }
            }
        }
    }
    pairs.extend(removed.into_iter().flatten().map(|old| (Some(old), None)));
    pairs.extend(added.into_iter().flatten().map(|new| (None, Some(new))));
    pairs.sort_by_key(|(old, new)| new.or(*old).map(Entry::path));
    pairs
}

type Unpaired<'a> = [Option<&'a Entry>];

/// Positions of removed and added files with the same content, those with the same name first.
fn identical(_: &Index, removed: &Unpaired<'_>, added: &Unpaired<'_>) -> Vec<(usize, usize)> {
    let by = |part: fn(&str) -> &str| {
        let mut sources: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (from, old) in present(removed).rev() {
            sources.entry((old.id, part(old.path()))).or_default().push(from);
        }
        present(added).filter_map(move |(to, new)| {
            Some((sources.get_mut(&(new.id, part(new.path())))?.pop()?, to))
        })
    };
    by(paths::name).chain(by(|_| "")).collect()
}

/// Positions of removed and added files that share most of their lines, the most alike first.
fn similar(index: &Index, removed: &Unpaired<'_>, added: &Unpaired<'_>) -> Vec<(usize, usize)> {
    let lines = |files: &Unpaired<'_>| -> Vec<_> {
        files
            .par_iter()
            .map(|entry| entry.map(|entry| line_hashes(index, entry)).unwrap_or_default())
            .collect()
    };
    let (old_lines, new_lines) = (lines(removed), lines(added));
    let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (from, lines) in old_lines.iter().enumerate() {
        lines.iter().for_each(|&line| holders.entry(line).or_default().push(from));
    }

    let mut matches = Vec::new();
    for (to, lines) in new_lines.iter().enumerate() {
        let telling =
            lines.iter().filter_map(|line| holders.get(line)).filter(|it| it.len() <= COMMON_LINE);
        let mut votes: Vec<_> = telling.flatten().copied().collect();
        votes.sort_unstable();
        let mut sources: Vec<_> = votes.chunk_by(|a, b| a == b).collect();
        sources.sort_by_key(|votes| Reverse(votes.len()));
        for from in sources.iter().take(COMMON_LINE).map(|votes| votes[0]) {
            let shared =
                lines.iter().filter(|line| old_lines[from].binary_search(line).is_ok()).count();
            let score = 100 * shared / lines.len().max(old_lines[from].len());
            let [old, new] =
                [removed[from], added[to]].map(|entry| entry.map(|it| paths::name(it.path())));
            // Keeping its name is as good a sign as half of the lines that would be needed.
            let score = score + if old == new { SIMILARITY / 2 } else { 0 };
            matches.extend((score >= SIMILARITY).then_some((Reverse(score), from, to)));
        }
    }
    matches.sort_unstable();
    matches.into_iter().map(|(_, from, to)| (from, to)).collect()
}

fn present<'a>(files: &Unpaired<'a>) -> impl DoubleEndedIterator<Item = (usize, &'a Entry)> {
    files.iter().enumerate().filter_map(|(position, entry)| Some((position, (*entry)?)))
}

/// The distinct lines of a file, sorted, whatever their indentation.
fn line_hashes(index: &Index, entry: &Entry) -> Vec<u64> {
    let Some(file) = index.open(entry) else { return Vec::new() };
    let lines = file.text().lines().map(str::trim).filter(|line| !line.is_empty());
    let mut hashes: Vec<_> = lines.map(|line| xxh3_64(line.as_bytes())).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}
