//! Pairs each test of the base with what it became.

use std::cmp::Reverse;
use std::hash::Hash;

use pawl_syntax::{Kind, Node, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assertion, Suite, Test, Words};
use crate::change::Edit;

/// Beyond this many pairs of unmatched tests, only names and exact content pair them.
const MAX_COMPARISONS: usize = 250_000;

/// A test, with the suite that it is in.
#[derive(Clone, Copy)]
pub(crate) struct Member<'s, 't> {
    pub(crate) suite: &'s Suite<'t>,
    pub(crate) test: &'s Test<'t>,
    /// Which of the change's edits the file belongs to.
    pub(crate) edit: usize,
}

#[derive(Default)]
pub(crate) struct Matching<'s, 't> {
    /// Tests that are still there, by name or by content: the base's, then the head's.
    pub(crate) kept: Vec<(Member<'s, 't>, Member<'s, 't>)>,
    /// Tests with another name and other code, but much in common.
    pub(crate) rewritten: Vec<(Member<'s, 't>, Member<'s, 't>)>,
    pub(crate) removed: Vec<Member<'s, 't>>,
    pub(crate) added: Vec<Member<'s, 't>>,
}

impl<'s, 't> Matching<'s, 't> {
    /// Runs `judge` on the matching of the tests in `edits`.
    pub(crate) fn with<T>(edits: &[Edit<'_>], judge: impl FnOnce(&Matching<'_, '_>) -> T) -> T {
        let suites: Vec<_> = edits
            .iter()
            .map(|edit| [&edit.base, &edit.head].map(|file| Suite::of(file.as_ref()?)))
            .collect();
        let members = |side: usize| {
            let suites = suites
                .iter()
                .enumerate()
                .filter_map(|(edit, sides)| Some((edit, sides[side].as_ref()?)));
            suites
                .flat_map(|(edit, suite)| {
                    suite.tests.iter().map(move |test| Member { suite, test, edit })
                })
                .collect()
        };
        let mut matching =
            Matching { removed: members(0), added: members(1), ..Matching::default() };
        // Tests may share a name, so those whose code is the same too go first.
        matching.pair_by(|it| (it.edit, it.path(), it.content()));
        matching.pair_by(|it| (it.edit, it.path()));
        matching.pair_by(|it| (it.test.name, it.content()));
        matching.pair_by(Member::content);
        matching.pair_by(|it| (it.edit, it.test.name));
        matching.pair_by_likeness();
        judge(&matching)
    }

    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(Member<'s, 't>) -> K) {
        let mut added: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (position, &member) in self.added.iter().enumerate().rev() {
            added.entry((member.test.is_helper, key(member))).or_default().push(position);
        }
        let pairs = self.removed.iter().enumerate().filter_map(|(from, &old)| {
            Some((from, added.get_mut(&(old.test.is_helper, key(old)))?.pop()?))
        });
        let pairs = self.take(pairs.collect());
        self.kept.extend(pairs);
    }

    fn pair_by_likeness(&mut self) {
        if self.removed.is_empty() || self.removed.len() * self.added.len() > MAX_COMPARISONS {
            return;
        }
        let [old, new] = [&self.removed, &self.added]
            .map(|side| side.iter().map(|it| it.features()).collect::<Vec<_>>());
        let mut scores = Vec::new();
        for (from, to) in (0..old.len()).flat_map(|from| (0..new.len()).map(move |to| (from, to))) {
            let (before, after) = (self.removed[from].test, self.added[to].test);
            let shared = old[from].intersection(&new[to]).count();
            let score = 200 * shared / (old[from].len() + new[to].len()).max(1)
                + if before.name == after.name { 40 } else { 0 };
            if score >= 60 && before.is_helper == after.is_helper {
                scores.push((Reverse(score), from, to));
            }
        }
        scores.sort_unstable();
        for (old, new) in self.take(scores.into_iter().map(|(_, from, to)| (from, to)).collect()) {
            if old.test.name == new.test.name { &mut self.kept } else { &mut self.rewritten }
                .push((old, new));
        }
    }

    /// Moves the pairs at these positions out of `removed` and `added`. The first to name a test gets it.
    fn take(&mut self, positions: Vec<(usize, usize)>) -> Vec<(Member<'s, 't>, Member<'s, 't>)> {
        let [mut removed, mut added] = [&self.removed, &self.added]
            .map(|side| side.iter().copied().map(Some).collect::<Vec<_>>());
        let pairs = positions.into_iter().filter_map(|(from, to)| {
            let pair = removed[from].zip(added[to])?;
            (removed[from], added[to]) = (None, None);
            Some(pair)
        });
        let pairs = pairs.collect();
        (self.removed, self.added) =
            (removed.into_iter().flatten().collect(), added.into_iter().flatten().collect());
        pairs
    }
}

impl<'s, 't> Member<'s, 't> {
    pub(crate) fn assertions(self) -> &'s [Assertion<'t>] {
        self.test.assertions(&self.suite.scope)
    }

    /// The simple statements, at any depth, that assert nothing.
    pub(crate) fn setup(self) -> Vec<Node<'t>> {
        let is_check = |it: Node<'_>| {
            self.assertions().iter().any(|check| it.contains(check.node) || check.node.contains(it))
        };
        let statements = self
            .test
            .body()
            .into_iter()
            .flat_map(|body| body.find(Kind::Block))
            .flat_map(Node::items);
        statements
            .filter(|&it| {
                !it.is(Kind::String) && it.find(Kind::Block).next().is_none() && !is_check(it)
            })
            .collect()
    }

    /// All that the test mentions, with its tables and helpers.
    pub(crate) fn words(self) -> Words<'t> {
        self.suite.scope.words([self.test.node])
    }

    /// The fingerprint of the test's body.
    pub(crate) fn content(self) -> u64 {
        self.test.body().unwrap_or(self.test.node).fingerprint()
    }

    fn path(self) -> Vec<&'t str> {
        self.test.groups.iter().map(|&(name, _)| name).chain([self.test.name]).collect()
    }

    /// The names, literals and calls of the body.
    fn features(self) -> FxHashSet<u64> {
        let nodes = self.test.body().into_iter().flat_map(Node::walk);
        let is_telling = |it: &Node<'_>| {
            matches!(it.kind(), Kind::String | Kind::Number | Kind::Call)
                || it.role() == Role::Callee
        };
        nodes.filter(is_telling).map(Node::fingerprint).collect()
    }
}
