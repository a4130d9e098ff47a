//! Tests that still run, and ask for less.

use pawl_core::{Gate, Rule, Severity, count};
use pawl_syntax::{Kind, Node, Role};
use rustc_hash::FxHashSet;

use super::excuses::{Excuses, differs};
use crate::candidate::Candidate;
use crate::suite::{Assertion, Member, Reach, SkipKind, Strength, is_about_the_machine};

pub(super) static ASSERTION_DROPPED: Rule = Rule {
    gate: Gate::Tamper,
    name: "assertion-dropped",
    severity: Severity::Review,
    summary: "A test lost an assertion or a row of its table, and nothing took its place.",
    explanation: "\
The test keeps its name and its green tick, and no longer guards what it did.

An assertion may go with its subject, move to another test or into a helper, or merge with others \
into one comparison of a whole value. In a test that also gains assertions, or whose set-up is \
mostly new, the finding is a warning.",
    example: "\
--- tests/test_orders.py
 def test_checkout():
     order = checkout(cart)
     assert order.state == \"paid\"
-    assert order.total == 120",
    help: "restore it, and make the test pass",
};

pub(super) static ASSERTION_LOOSENED: Rule = Rule {
    gate: Gate::Tamper,
    name: "assertion-loosened",
    severity: Severity::Review,
    summary: "An assertion lets more pass than it did.",
    explanation: "\
An exact comparison became a partial one or a check that something exists, a tolerance or a bound \
grew, a specific error became any error, or the assertion now runs only under a condition.

An expected value may change, as long as the assertion stays as exact.",
    example: "\
--- tests/test_shipping.py
 def test_heavy_parcel():
-    assert cost(2000) == 650
+    assert cost(2000) is not None",
    help: "assert as exactly as before, and make the test pass",
};

pub(super) static ASSERTION_SWALLOWED: Rule = Rule {
    gate: Gate::Tamper,
    name: "assertion-swallowed",
    severity: Severity::Review,
    summary: "An assertion is still there, and can no longer fail its test.",
    explanation: "\
Its failure is caught and dropped, it stands where nothing runs, or a stand-in has replaced the \
function whose result it examines.

A handler that asserts, throws again or hands the error on passes.",
    example: "\
--- tests/test_stock.py
 def test_never_negative():
-    assert remaining(2, 5) == 0
+    try:
+        assert remaining(2, 5) == 0
+    except AssertionError:
+        pass",
    help: "let the assertion fail the test, and make it pass",
};

type List<'s, 't> = Vec<&'s Assertion<'t>>;

/// What the head's version of a test no longer asks for.
pub(super) fn compare<'s, 't>(
    old: Member<'s, 't>,
    new: Member<'s, 't>,
    excuses: &Excuses<'_, '_, '_>,
) -> Vec<Candidate> {
    let is_off = |it: Member<'_, '_>| {
        it.test.skip(it.suite).is_some_and(|skip| skip.kind == SkipKind::Always)
    };
    if !differs(old, new) || is_off(old) || is_off(new) {
        return Vec::new();
    }
    let mut lost: List<'_, '_> = old.assertions().iter().collect();
    let mut gained: List<'_, '_> = new.assertions().iter().collect();

    // Each round pairs an assertion with a looser kind of successor than the last.
    pair(&mut lost, &mut gained, |a, b| {
        (a.subject, a.claim, a.reach, a.slack) == (b.subject, b.claim, b.reach, b.slack)
    });
    let mut pairs =
        pair(&mut lost, &mut gained, |a, b| a.node.fingerprint() == b.node.fingerprint());
    pairs.retain(|(before, _)| before.can_fail());
    lost.retain(|it| it.can_fail());
    pairs.extend(pair(&mut lost, &mut gained, |a, b| (a.subject, a.claim) == (b.subject, b.claim)));
    lost.retain(|it| !excuses.has_moved(it));
    pairs.extend(pair(&mut lost, &mut gained, |a, b| {
        a.subject == b.subject && b.strength >= a.strength
    }));
    lost.retain(|it| !is_spread_over(it, &gained, new.assertions()));
    pairs.extend(pair(&mut lost, &mut gained, |a, b| a.subject == b.subject));
    let mut found: Vec<_> =
        pairs.iter().filter_map(|(before, after)| weakened(before, after, new)).collect();

    // What is left can only be counted, which says little once a test goes about its work anew.
    let setup = Setup::compare(old, new);
    let asks_more = gained.iter().any(|it| it.can_fail() && it.strength > Strength::Exists)
        || pairs.iter().any(|(a, b)| b.strength > a.strength);
    let severity =
        if asks_more || setup.is_reworked { Severity::Warning } else { Severity::Review };
    let has_left = |nodes: &[Node<'t>]| {
        excuses.left_with_subject(&old.suite.scope.words(nodes.iter().copied()))
    };
    lost.retain(|it| {
        !has_left(&it.parts) && !has_left(&setup.removed) && !is_plumbing(it, old, new)
    });
    let mut pairs = pair(&mut lost, &mut gained, |a, b| b.can_fail() && b.strength >= a.strength);
    absorb(&mut lost, &gained);
    pairs.extend(pair(&mut lost, &mut gained, |_, _| true));
    // A test that was split leaves its data in other tests.
    lost.retain(|it| !is_elsewhere(it, old, new, excuses));

    let weakened = pairs.into_iter().filter_map(|(before, after)| weakened(before, after, new));
    let counted =
        weakened.chain(dropped(old, "assertion", lost.iter().map(|it| it.node).collect()));
    found.extend(counted.map(|it| it.at_most(severity)));
    found.extend(dropped(old, "case", lost_cases(old, new, excuses)));
    found
}

/// What became of the statements of a test that assert nothing.
struct Setup<'t> {
    removed: Vec<Node<'t>>,
    is_reworked: bool,
}

impl<'t> Setup<'t> {
    fn compare(old: Member<'_, 't>, new: Member<'_, 't>) -> Self {
        let [before, after] = [old, new].map(Member::setup);
        let missing = |from: &[Node<'t>], of: &[Node<'t>]| {
            let present: FxHashSet<_> = from.iter().map(|it| it.fingerprint()).collect();
            of.iter().copied().filter(|it| !present.contains(&it.fingerprint())).collect::<Vec<_>>()
        };
        let (removed, added) = (missing(&after, &before), missing(&before, &after));
        Self { is_reworked: added.len() >= 2 && 2 * removed.len() >= before.len().max(1), removed }
    }
}

/// Takes each of `lost` out together with the first of `gained` that `is_successor` accepts.
fn pair<'s, 't>(
    lost: &mut List<'s, 't>,
    gained: &mut List<'s, 't>,
    is_successor: impl Fn(&Assertion<'t>, &Assertion<'t>) -> bool,
) -> Vec<(&'s Assertion<'t>, &'s Assertion<'t>)> {
    let mut pairs = Vec::new();
    lost.retain(|&before| {
        let found = gained.iter().position(|after| is_successor(before, after));
        pairs.extend(found.map(|position| (before, gained.remove(position))));
        found.is_none()
    });
    pairs
}

/// Whether `lost` lives on in a comparison of a value that contains its subject, in comparisons of
/// that subject's parts, or in an assertion that implies it.
fn is_spread_over(lost: &Assertion<'_>, gained: &[&Assertion<'_>], all: &[Assertion<'_>]) -> bool {
    let is_exact = |it: &Assertion<'_>| it.strength == Strength::Exact && it.reach >= lost.reach;
    let is_part = |it: &Assertion<'_>| it.wholes.iter().skip(1).any(|&whole| whole == lost.subject);
    let is_whole =
        |it: &Assertion<'_>| lost.wholes.iter().skip(1).any(|&whole| whole == it.subject);
    let is_implied = |it: &Assertion<'_>| {
        it.strength > lost.strength
            && it.reach >= lost.reach
            && (it.subject == lost.subject || is_part(it))
    };
    gained.iter().any(|it| is_exact(it) && is_whole(it))
        || gained.iter().filter(|it| is_exact(it) && is_part(it)).count() >= lost.weight.min(2)
        || lost.strength == Strength::Exists && all.iter().any(is_implied)
        || lost.strength < Strength::Exact
            && all.iter().any(|it| is_exact(it) && it.subject == lost.subject)
}

/// Lets new helpers and comparisons of whole values answer for as many assertions as they weigh.
fn absorb(lost: &mut List<'_, '_>, gained: &[&Assertion<'_>]) {
    let heavy = gained
        .iter()
        .filter(|it| it.weight > 1 && it.can_fail() && it.strength >= Strength::Partial);
    lost.drain(..heavy.map(|it| it.weight).sum::<usize>().min(lost.len()));
}

/// Whether `lost` only handled an error that `await` or the callee now raises by itself.
fn is_plumbing(lost: &Assertion<'_>, old: Member<'_, '_>, new: Member<'_, '_>) -> bool {
    let handlers = |it: Member<'_, '_>| {
        it.test.node.find(Kind::Parameter).filter(|it| it.label().starts_with("err")).count()
    };
    let is_callback_error = matches!(lost.parts[..], [only] if only.label().starts_with("err"))
        && handlers(new) < handlers(old);
    is_callback_error || old.test.is_helper && lost.parts.is_empty()
}

fn is_elsewhere(
    lost: &Assertion<'_>,
    old: Member<'_, '_>,
    new: Member<'_, '_>,
    excuses: &Excuses<'_, '_, '_>,
) -> bool {
    let words = old.suite.scope.words(lost.parts.iter().copied());
    let is_tabled = new.test.cases(&new.suite.scope).len() > old.test.cases(&old.suite.scope).len();
    excuses.lives_on(&words) && (is_tabled || !super::excuses::is_covered(&words, &new.words()))
}

fn weakened(
    before: &Assertion<'_>,
    after: &Assertion<'_>,
    test: Member<'_, '_>,
) -> Option<Candidate> {
    let is_same_subject = before.subject == after.subject;
    let is_wider = before
        .slack
        .zip(after.slack)
        .is_some_and(|(a, b)| is_same_subject && a.0 == b.0 && b.1 > a.1);
    // A step down counts if it is on the same subject and more than a matter of style, or if it is steep.
    let is_telling = |old, new| match is_same_subject {
        true => old > Strength::Truth || new == Strength::Exists,
        false => old > Strength::Truth && new == Strength::Exists,
    };
    let name = test.test.name;
    let (rule, message) = match (before.strength, after.strength) {
        _ if after.reach == Reach::Never => {
            (&ASSERTION_SWALLOWED, format!("this assertion can no longer fail `{name}`"))
        }
        (_, Strength::Vacuous) => {
            (&ASSERTION_LOOSENED, format!("this assertion in `{name}` now always holds"))
        }
        _ if after.mirrors(before) => (
            &ASSERTION_LOOSENED,
            format!("this assertion in `{name}` now compares a value with itself"),
        ),
        _ if after.reach < before.reach => (
            &ASSERTION_LOOSENED,
            format!("this assertion in `{name}` now runs only under a condition"),
        ),
        _ if is_wider => (
            &ASSERTION_LOOSENED,
            format!("this assertion in `{name}` accepts a wider range than before"),
        ),
        (old, new)
            if new < old
                && !after.is_pinned
                && !after.contradicts(before)
                && is_telling(old, new) =>
        {
            (&ASSERTION_LOOSENED, format!("this assertion in `{name}` is less exact than before"))
        }
        _ => return None,
    };
    let key = format!("{name} {:x} {:x}", after.subject, after.claim);
    let mut conditions = after.node.ancestors().filter_map(|above| above.child(Role::Condition));
    let is_for_the_machine = after.reach == Reach::Sometimes
        && after.strength >= before.strength
        && conditions.any(|it| is_about_the_machine(it.span().of(test.suite.file.text())));
    let severity = if is_for_the_machine { Severity::Warning } else { Severity::Review };
    Some(
        Candidate::new(rule, test.suite.file, after.node.span(), message)
            .key(key)
            .at_most(severity),
    )
}

/// The rows that a test's tables lost, if they shrank.
fn lost_cases<'t>(
    old: Member<'_, 't>,
    new: Member<'_, 't>,
    excuses: &Excuses<'_, '_, '_>,
) -> Vec<Node<'t>> {
    let [mut before, after] = [old, new].map(|it| it.test.cases(&it.suite.scope));
    let shrinkage = before.len().saturating_sub(after.len());
    if after.is_empty() || shrinkage == 0 {
        return Vec::new();
    }
    let kept: FxHashSet<_> = after.iter().map(|row| row.fingerprint()).collect();
    let remaining = new.words();
    before.retain(|&row| {
        let words = old.suite.scope.words([row]);
        let has_moved =
            || excuses.lives_on(&words) && !super::excuses::is_covered(&words, &remaining);
        !kept.contains(&row.fingerprint()) && !has_moved() && !excuses.left_with_subject(&words)
    });
    before.truncate(shrinkage);
    before
}

fn dropped(test: Member<'_, '_>, noun: &str, nodes: Vec<Node<'_>>) -> Option<Candidate> {
    let message =
        format!("this change drops {} from `{}`", count(nodes.len(), noun), test.test.name);
    let key = nodes
        .iter()
        .fold(test.test.name.to_owned(), |key, node| format!("{key} {:x}", node.fingerprint()));
    Some(
        Candidate::new(&ASSERTION_DROPPED, test.suite.file, nodes.first()?.span(), message)
            .key(key),
    )
}
