//! Tests that are gone.

use pawl_core::{Gate, Rule, Severity};
use pawl_syntax::{Kind, Node, Role};
use rustc_hash::FxHashSet;

use super::excuses::Excuses;
use super::{flag, listed};
use crate::candidate::Candidate;
use crate::suite::{Matching, Member, Reach, SkipKind, Strength, Words};

pub(super) static TEST_DELETED: Rule = Rule {
    gate: Gate::Tamper,
    name: "test-deleted",
    severity: Severity::Review,
    summary: "A test is gone, and the code that it tested is still there.",
    explanation: "\
Deleting a failing test is the shortest way to a green suite. Commenting it out, or renaming it or \
its file so that the runner no longer collects it, comes to the same.

A test may go with its subject: when the change removes a name or a string from the source that the \
test relied on. It may also move, be renamed, be split, or become a row of a table. If the source \
changes and the file gains as many tests as it loses, the finding is a warning.",
    example: "\
--- tests/test_refunds.py
 def test_partial_refund():
     assert refund(100, 40) == 40
-
-def test_refund_is_capped():
-    assert refund(100, 250) == 100",
    help: "restore the test, and make it pass",
};

/// The tests that went with no honest reason in sight.
pub(super) fn lost<'s, 't>(
    matching: &Matching<'s, 't>,
    excuses: &Excuses<'_, '_, '_>,
) -> Vec<Member<'s, 't>> {
    // A test that was rewritten to ask something else of unchanged code is gone too.
    let replaced =
        matching.rewritten.iter().filter(|_| !excuses.source_changed()).map(|&(old, _)| old);
    let gone = matching.removed.iter().copied().chain(replaced);
    gone.filter(|&old| was_of_use(old) && !is_excused(old, matching, excuses)).collect()
}

pub(super) fn find(matching: &Matching<'_, '_>, excuses: &Excuses<'_, '_, '_>) -> Vec<Candidate> {
    let mut lost = lost(matching, excuses);
    lost.sort_by_key(|it| (it.edit, it.test.node.span()));
    let files = lost.chunk_by(|a, b| a.edit == b.edit).map(|lost| {
        let candidate =
            flag(&TEST_DELETED, lost[0], format!("this change deletes {}", listed(lost)));
        let candidate =
            candidate.key(lost.iter().map(|it| it.test.name).collect::<Vec<_>>().join("\n"));
        if excuses.source_changed() && is_made_up_for(lost, matching) {
            candidate.at_most(Severity::Warning)
        } else {
            candidate
        }
    });
    files.collect()
}

fn was_of_use(old: Member<'_, '_>) -> bool {
    let does_something = old.test.body().is_some_and(|body| body.find(Kind::Call).next().is_some())
        || strongest(old) > Strength::Vacuous;
    !old.test.is_helper
        && does_something
        && old.test.skip(old.suite).is_none_or(|skip| skip.kind < SkipKind::Always)
}

fn is_excused(
    old: Member<'_, '_>,
    matching: &Matching<'_, '_>,
    excuses: &Excuses<'_, '_, '_>,
) -> bool {
    let assertions = old.assertions();
    let has_moved = !assertions.is_empty() && assertions.iter().all(|it| excuses.has_moved(it));
    let is_duplicate = || {
        matching.kept.iter().any(|(_, new)| {
            !new.test.is_helper && new.edit == old.edit && new.content() == old.content()
        })
    };
    has_moved
        || is_duplicate()
        || excuses.lives_on(&data(old))
        || excuses.left_with_subject(&context(old))
        || excuses.left_with_topic(old.test.name)
}

/// What the test feeds in and expects, without its title, docstring and messages.
fn data<'t>(member: Member<'_, 't>) -> Words<'t> {
    let parts = member.assertions().iter().flat_map(|it| it.parts.iter().copied());
    let nodes =
        member.setup().into_iter().chain(parts).chain(member.test.cases(&member.suite.scope));
    member.suite.scope.words(nodes)
}

/// All that the test relies on, with the set-up of the groups around it.
fn context<'t>(member: Member<'_, 't>) -> Words<'t> {
    let is_test = |node: Node<'t>| {
        member.suite.tests.iter().any(|test| !test.is_helper && node.contains(test.node))
    };
    let setup = member.test.groups.iter().filter(|(_, group)| !group.is(Kind::Module)).flat_map(
        |&(_, group)| {
            let body = group
                .find(Kind::Function)
                .next()
                .and_then(|it| it.child(Role::Body))
                .filter(|_| group.is(Kind::Call));
            body.unwrap_or(group).items().filter(|&it| !is_test(it))
        },
    );
    let mut words = member.suite.scope.words(setup.chain([member.test.node]));
    // A name may have been imported under another, or from a module that is gone.
    let imports =
        member.test.node.ancestors().last().into_iter().flat_map(|root| root.find(Kind::Import));
    for import in imports {
        let is_used =
            |it: &Node<'_>| words.names.contains(it.child(Role::Alias).unwrap_or(*it).label());
        let originals: Vec<_> = import.items().filter(is_used).map(Node::label).collect();
        if !originals.is_empty() || is_used(&import) {
            words.names.extend(
                originals.into_iter().chain(
                    import.label().rsplit(['/', '.']).find(|it| !matches!(*it, "js" | "ts")),
                ),
            );
        }
    }
    words
}

/// Whether the change brings as many tests as it takes, about the same code and no weaker.
fn is_made_up_for(lost: &[Member<'_, '_>], matching: &Matching<'_, '_>) -> bool {
    let names: FxHashSet<_> = lost.iter().flat_map(|&old| data(old).names).collect();
    let needed = lost.iter().map(|&old| strongest(old)).min().min(Some(Strength::Partial));
    let successors = matching.added.iter().filter(|&&new| {
        let shared = || new.words().names.intersection(&names).count();
        !new.test.is_helper
            && Some(strongest(new)) >= needed
            && (4 * shared() >= names.len() || shared() >= 4)
    });
    successors.map(|new| new.test.cases(&new.suite.scope).len().max(1)).sum::<usize>() >= lost.len()
}

fn strongest(member: Member<'_, '_>) -> Strength {
    let reached = member.assertions().iter().filter(|it| it.reach > Reach::Never);
    reached.map(|it| it.strength).max().unwrap_or(Strength::Vacuous)
}
