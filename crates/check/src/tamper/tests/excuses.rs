//! The honest reasons for which a test or an assertion goes: its subject went, or it lives on elsewhere.
//!
//! All of this is computed on first use, which for most changes is never.

use std::cell::OnceCell;

use pawl_index::{File, paths};
use pawl_syntax::{Kind, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::{Change, Edit};
use crate::code;
use crate::suite::{Assertion, Matching, Member, Words, is_rust_test_code};

pub(super) struct Excuses<'a, 's, 't> {
    change: &'a Change<'a>,
    matching: &'a Matching<'s, 't>,
    source: OnceCell<Source>,
    fresh: OnceCell<Fresh<'t>>,
}

/// What the change did to the code under test.
#[derive(Default)]
struct Source {
    is_changed: bool,
    /// Names and strings that some file lost and no other gained.
    vanished: FxHashSet<String>,
    /// The words in those, where what remains of the file has no such word.
    topics: FxHashSet<String>,
}

/// What the change added to tests.
#[derive(Default)]
struct Fresh<'t> {
    /// For each subject and claim, how many more assertions the head has than the base.
    assertions: FxHashMap<(u64, u64), isize>,
    /// All that the new and the changed tests mention.
    words: Words<'t>,
}

impl<'a, 's, 't> Excuses<'a, 's, 't> {
    pub(super) fn new(change: &'a Change<'a>, matching: &'a Matching<'s, 't>) -> Self {
        Self { change, matching, source: OnceCell::new(), fresh: OnceCell::new() }
    }

    pub(super) fn source_changed(&self) -> bool {
        self.source().is_changed
    }

    /// Whether `words` name something that the change took out of the source.
    pub(super) fn left_with_subject(&self, words: &Words<'_>) -> bool {
        let vanished = &self.source().vanished;
        // A test often quotes a part of a message or a path, or a whole of which the source had a part.
        let is_quoted = |literal: &str| {
            let overlaps = |gone: &String| {
                gone.contains(literal) && literal.len() >= 8
                    || literal.contains(&**gone) && gone.len() >= 6
            };
            vanished.contains(literal) || literal.len() >= 6 && vanished.iter().any(overlaps)
        };
        words.names.iter().any(|name| vanished.contains(*name))
            || words.literals.iter().any(|literal| is_quoted(literal))
    }

    /// Whether a test's title has a word that the change took out of the source.
    pub(super) fn left_with_topic(&self, title: &str) -> bool {
        code::words(title).iter().any(|word| self.source().topics.contains(word))
    }

    /// Whether the changed tests make this assertion as often as before.
    pub(super) fn has_moved(&self, assertion: &Assertion<'_>) -> bool {
        self.fresh()
            .assertions
            .get(&(assertion.subject, assertion.claim))
            .is_some_and(|&balance| balance >= 0)
    }

    /// Whether new or changed tests have the data in `words`, as a table that replaced a test does.
    pub(super) fn lives_on(&self, words: &Words<'_>) -> bool {
        is_covered(words, &self.fresh().words)
    }

    fn source(&self) -> &Source {
        self.source.get_or_init(|| {
            let mut source = Source::default();
            let (mut gained, mut remaining) = (FxHashSet::default(), FxHashSet::default());
            for edit in self.change.all_edits().filter(is_source) {
                let [(old, old_shape), (new, new_shape)] = [&edit.base, &edit.head]
                    .map(|side| side.as_ref().map(vocabulary).unwrap_or_default());
                source.is_changed |= old_shape != new_shape;
                source.vanished.extend(old.difference(&new).map(|&word| word.to_owned()));
                source.vanished.extend(newly_deprecated(&edit));
                remaining.extend(new.iter().flat_map(|it| code::words(it)));
                // A name that another file only uses anew has not moved there.
                let defined =
                    edit.head.iter().filter_map(File::code).flat_map(Node::walk).filter(|it| {
                        matches!(it.kind(), Kind::Function | Kind::Class | Kind::String)
                            || it.role() == pawl_syntax::Role::Target
                    });
                gained.extend(
                    defined.map(Node::label).filter(|word| !old.contains(word)).map(str::to_owned),
                );
            }
            source.vanished.retain(|word| word.len() > 1 && !gained.contains(word));
            let topics = source.vanished.iter().flat_map(|it| code::words(it));
            source.topics =
                topics.filter(|word| word.len() >= 5 && !remaining.contains(word)).collect();
            source
        })
    }

    fn fresh(&self) -> &Fresh<'t> {
        self.fresh.get_or_init(|| {
            let Matching { kept, rewritten, removed, added } = self.matching;
            let changed = kept.iter().chain(rewritten).filter(|(old, new)| differs(*old, *new));
            let (olds, news): (Vec<Member<'_, '_>>, Vec<Member<'_, '_>>) = changed.copied().unzip();
            let [olds, mut news] = [[&olds[..], removed].concat(), [&news[..], added].concat()];
            // A function that no test calls asserts nothing, though it may have been a test.
            let tests = news.iter().filter(|it| !it.test.is_helper);
            let called: FxHashSet<_> =
                tests.flat_map(|it| it.test.node.find(Kind::Call)).map(Node::last_name).collect();
            news.retain(|it| !it.test.is_helper || called.contains(it.test.name));

            let mut fresh = Fresh::default();
            for (members, sign) in [(olds.iter(), -1), (news.iter(), 1)] {
                let assertions = members.flat_map(|member| member.assertions());
                for assertion in assertions.filter(|it| it.can_fail()) {
                    *fresh.assertions.entry((assertion.subject, assertion.claim)).or_default() +=
                        sign;
                }
            }
            for member in news.iter().filter(|it| !it.assertions().is_empty()) {
                let words = member.words();
                fresh.words.names.extend(words.names);
                fresh.words.literals.extend(words.literals);
            }
            fresh
        })
    }
}

/// Whether a test's code or its tables changed.
pub(super) fn differs(old: Member<'_, '_>, new: Member<'_, '_>) -> bool {
    let rows = |it: Member<'_, '_>| {
        it.test.cases(&it.suite.scope).into_iter().map(Node::fingerprint).collect::<Vec<_>>()
    };
    old.content() != new.content() || rows(old) != rows(new)
}

/// Whether `whole` has nearly all the data of `part`, and most of its names.
pub(super) fn is_covered(part: &Words<'_>, whole: &Words<'_>) -> bool {
    let share = |part: &FxHashSet<&str>, whole: &FxHashSet<&str>, percent: usize| {
        100 * part.iter().filter(|word| whole.contains(**word)).count() >= percent * part.len()
    };
    let names_needed = if part.literals.is_empty() { 90 } else { 50 };
    !(part.names.is_empty() && part.literals.is_empty())
        && share(&part.literals, &whole.literals, 80)
        && share(&part.names, &whole.names, names_needed)
}

/// The functions that now say that they are deprecated. Tests must stop calling those.
fn newly_deprecated(edit: &Edit<'_>) -> Vec<String> {
    fn deprecated<'f>(file: &'f Option<File<'_>>) -> Vec<&'f str> {
        let marks = file
            .iter()
            .filter_map(File::code)
            .flat_map(Node::walk)
            .filter(|it| matches!(it.label(), "DeprecationWarning" | "deprecated"));
        marks.filter_map(code::enclosing_function).map(Node::label).collect()
    }
    let before = deprecated(&edit.base);
    deprecated(&edit.head)
        .into_iter()
        .filter(|name| !before.contains(name))
        .map(str::to_owned)
        .collect()
}

/// Whether the file is something that tests could be about.
fn is_source(edit: &Edit<'_>) -> bool {
    let path = edit.base.as_ref().map_or(edit.path(), File::path);
    // A utility among the tests may have tests of its own, which go when it goes.
    let is_removed_utility = edit.head.is_none()
        && !paths::is_test(paths::name(path))
        && edit.sides().any(|it| it.code().is_some());
    !is_prose(path) && (!paths::is_test(path) || is_removed_utility)
}

fn is_prose(path: &str) -> bool {
    matches!(paths::extension(path), "md" | "mdx" | "rst" | "txt" | "lock" | "adoc")
        || path.starts_with('.')
        || paths::is_generated(path)
}

/// The names and strings of a source file, and a fingerprint of its code.
fn vocabulary<'f>(file: &'f File<'_>) -> (FxHashSet<&'f str>, u64) {
    let Some(root) = file.code() else {
        let words = file.text().split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'));
        // What is left of a file that does not parse says nothing.
        return (
            words.chain([file.name(), paths::stem(file.path())]).collect(),
            xxhash_rust::xxh3::xxh3_64(file.text().as_bytes()),
        );
    };
    let nodes = || {
        root.walk_until(is_rust_test_code).filter(|node| *node == root || !is_rust_test_code(*node))
    };
    let is_word = |node: &Node<'_>| {
        matches!(node.kind(), Kind::Name | Kind::Member | Kind::Pair | Kind::Function | Kind::Class | Kind::Parameter | Kind::Binding)
            // A string that is a statement is a docstring.
            || node.is(Kind::String) && node.parent().is_some_and(|it| !matches!(it.kind(), Kind::Block | Kind::Module | Kind::Class))
    };
    let shape = nodes().fold(1, |hash, node| {
        xxhash_rust::xxh3::xxh3_64_with_seed(node.label().as_bytes(), hash ^ node.kind() as u64)
    });
    (nodes().filter(is_word).map(Node::label).chain([paths::stem(file.path())]).collect(), shape)
}
