//! A change, as the gates see it.

use pawl_git::{Entry, ObjectId, PastEdit};
use pawl_index::{File, Index};
use rustc_hash::FxHashMap;

use crate::policy::{Origin, Policy};
use crate::{Context, renames};

pub(crate) struct Change<'a> {
    pub(crate) base: &'a Index,
    pub(crate) head: &'a Index,
    pub(crate) policy: &'a Policy,
    pub(crate) context: &'a Context,
    pairs: Vec<renames::Pair<'a>>,
    /// The head's path for each of the base's that moved.
    moves: FxHashMap<&'a str, &'a str>,
    history: &'a [PastEdit],
}

/// A file before and after. The two have different paths if it moved, and one is `None` if it was
/// added or removed.
#[derive(Clone)]
pub(crate) struct Edit<'a> {
    pub(crate) base: Option<File<'a>>,
    pub(crate) head: Option<File<'a>>,
}

impl<'a> Change<'a> {
    pub(crate) fn new(
        base: &'a Index,
        head: &'a Index,
        history: &'a [PastEdit],
        policy: &'a Policy,
        context: &'a Context,
    ) -> Self {
        let pairs = renames::pair(base, head);
        let both = pairs.iter().filter_map(|&(old, new)| Some((old?.path(), new?.path())));
        let moves = both.filter(|(old, new)| old != new).collect();
        Self { base, head, policy, context, pairs, moves, history }
    }

    /// How many files differ, whatever their origin.
    pub(crate) fn len(&self) -> usize {
        self.pairs.len()
    }

    /// Every changed file, ignored ones included. Nothing is read yet.
    pub(crate) fn all_edits(&self) -> impl Iterator<Item = Edit<'a>> {
        self.pairs.iter().map(|&(old, new)| self.edit(old, new))
    }

    /// The changed files that people write and whose path `wanted` accepts on either side.
    ///
    /// Telling who writes a file takes reading it, so ask only for what is needed.
    pub(crate) fn edits(&self, wanted: impl Fn(&str) -> bool) -> Vec<Edit<'a>> {
        let edits = self.all_edits().filter(|edit| edit.sides().any(|file| wanted(file.path())));
        // The edits are opened afresh, so that a large change is never all in memory.
        let kept = edits.filter_map(|edit| self.written(&edit));
        kept.map(|edit| self.edit(edit.base.map(|it| it.entry()), edit.head.map(|it| it.entry())))
            .collect()
    }

    /// The versions of files that commits of the change wrote and that the head no longer has,
    /// oldest first, each with the version before it. Ignored files are left out.
    pub(crate) fn history(&self) -> impl Iterator<Item = (ObjectId, Edit<'a>)> {
        self.history.iter().filter_map(|past| {
            let edit = self.edit(past.before.as_ref(), Some(&past.after));
            Some((past.commit, self.unignored(&edit)?))
        })
    }

    /// Whether people write this file of the head, changed or not. Findings belong only in such files.
    pub(crate) fn is_written(&self, file: &File<'_>) -> bool {
        self.policy.origin(file, self.base.file(file.path()).as_ref()) == Origin::Written
    }

    /// Where the base's file at `path` is in the head, if it is there at all.
    pub(crate) fn moved<'p>(&'p self, path: &'p str) -> &'p str {
        self.moves.get(path).copied().unwrap_or(path)
    }

    /// The sides of `edit` that people write. A file that moves out of sight counts as removed.
    pub(crate) fn written(&self, edit: &Edit<'a>) -> Option<Edit<'a>> {
        edit.filter(|file| self.policy.origin(file, edit.base.as_ref()) == Origin::Written)
    }

    /// The sides of `edit` that are not ignored.
    pub(crate) fn unignored(&self, edit: &Edit<'a>) -> Option<Edit<'a>> {
        edit.filter(|file| !self.policy.ignores(file.path()))
    }

    fn edit(&self, old: Option<&'a Entry>, new: Option<&'a Entry>) -> Edit<'a> {
        Edit {
            base: old.and_then(|entry| self.base.open(entry)),
            head: new.and_then(|entry| self.head.open(entry)),
        }
    }
}

impl<'a> Edit<'a> {
    /// The path in the head, or else in the base.
    pub(crate) fn path(&self) -> &'a str {
        self.head.as_ref().or(self.base.as_ref()).map_or("", File::path)
    }

    pub(crate) fn sides(&self) -> impl Iterator<Item = &File<'a>> {
        self.base.iter().chain(&self.head)
    }

    /// Base and head, if the file is in both.
    pub(crate) fn both(&self) -> Option<(&File<'a>, &File<'a>)> {
        self.base.as_ref().zip(self.head.as_ref())
    }

    fn filter(&self, is_kept: impl Fn(&File<'a>) -> bool) -> Option<Self> {
        let [base, head] =
            [&self.base, &self.head].map(|side| side.as_ref().filter(|it| is_kept(it)).cloned());
        (base.is_some() || head.is_some()).then_some(Self { base, head })
    }
}
