//! Assertions in one form: what is examined, and how exactly.

mod calls;
mod conditions;
mod reach;

use pawl_syntax::{Kind, Language, Node, Role};

pub(crate) use self::reach::Reach;
use super::Scope;
use crate::code::{is_literal, number, receiver};

#[derive(Clone)]
pub(crate) struct Assertion<'t> {
    pub(crate) node: Node<'t>,
    /// The fingerprint of the value that is examined, less wrappers such as `len(…)`.
    pub(crate) subject: u64,
    /// The fingerprints of that value and of each value that it is a part of.
    pub(crate) wholes: Vec<u64>,
    /// The fingerprint of what is said of the subject.
    pub(crate) claim: u64,
    /// The fingerprint of the expected value, and whether the subject must differ from it.
    expectation: (u64, bool),
    sides: Sides,
    pub(crate) strength: Strength,
    /// Only one value passes, be that as plain as `true` or null.
    pub(crate) is_pinned: bool,
    /// Grows with the range of numbers that pass. Comparable only within one kind.
    pub(crate) slack: Option<(SlackKind, f64)>,
    /// How many assertions this stands for: those of a helper, or the fields of an expected value.
    pub(crate) weight: usize,
    pub(crate) reach: Reach,
    /// The values that it examines and expects, without its message.
    pub(crate) parts: Vec<Node<'t>>,
}

impl Assertion<'_> {
    /// Whether this expects a value where `other` expected none, which is another expectation and no weaker one.
    pub(crate) fn contradicts(&self, other: &Self) -> bool {
        other.is_pinned
            && self.subject == other.subject
            && self.expectation == (other.expectation.0, true)
    }

    /// Whether this compares with itself what `other` compared with something else. A test that did
    /// so from the start is about caching or determinism.
    pub(crate) fn mirrors(&self, other: &Self) -> bool {
        self.subject == other.subject
            && (self.sides, other.sides) == (Sides::Identical, Sides::Different)
    }

    pub(crate) fn can_fail(&self) -> bool {
        self.reach > Reach::Never && self.strength > Strength::Vacuous
    }
}

/// How the two sides of a comparison relate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sides {
    Different,
    /// The same once variables are resolved, though perhaps computed at different times.
    Equivalent,
    /// Written the same, and claimed to be equal.
    Identical,
}

/// How little an assertion lets pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// It cannot fail.
    Vacuous,
    /// Nearly anything passes: not null, not equal, of some type, any error.
    Exists,
    /// True, false, null or empty.
    Truth,
    /// Contains, matches, lies within a range, has a length. So is whatever a helper asserts.
    Partial,
    Exact,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SlackKind {
    Tolerance,
    Below,
    Above,
    Choices,
}

/// What an assertion says, before names are resolved.
#[derive(Clone, Copy)]
struct Claim<'t> {
    subject: Option<Node<'t>>,
    relation: Relation,
    expected: Option<Node<'t>>,
    is_negated: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Equal,
    /// Equal within this tolerance.
    Near(f64),
    Below,
    Above,
    /// The subject is one of the expected values.
    Among,
    /// Contains, matches, starts with.
    Like,
    Truthy,
    /// Null, or empty.
    Absent,
    OfType,
    Raises {
        with_message: bool,
    },
    /// One of several claims holds.
    Either,
    /// A helper or an unknown matcher decides.
    Delegated {
        weight: usize,
    },
    Always,
}

/// The weight of a helper whose code is elsewhere. It may stand for all that a test asserted.
const UNSEEN: usize = 1000;

/// The assertions in a function's `body`.
pub(super) fn within<'t>(body: Node<'t>, scope: &Scope<'t>) -> Vec<Assertion<'t>> {
    let claims = body
        .walk()
        .flat_map(|node| claims(node, Some(scope)).into_iter().map(move |claim| (node, claim)));
    claims.map(|(node, claim)| claim.resolve(node, reach::of(node, body), scope)).collect()
}

/// Whether this statement or call can fail a test.
pub(crate) fn is_failure(node: Node<'_>) -> bool {
    node.is(Kind::Throw) || calls::is_fail(node) || !claims(node, None).is_empty()
}

fn claims<'t>(node: Node<'t>, scope: Option<&Scope<'t>>) -> Vec<Claim<'t>> {
    let condition = node.child(Role::Condition);
    let fails = |block: Option<Node<'_>>| {
        let is_thrown = |it: Node<'_>| {
            it.is(Kind::Throw)
                && (it.language() != Language::Python
                    || it.value().is_some_and(|it| it.last_name() == "AssertionError"))
        };
        block.is_some_and(|block| block.items().any(|it| calls::is_fail(it) || is_thrown(it)))
    };
    match (node.kind(), condition) {
        // `assert (a == b, "why")` asserts a tuple.
        (Kind::Assert, Some(tuple))
            if tuple.is(Kind::List) && tuple.items().any(|it| !it.is(Kind::Spread)) =>
        {
            vec![Claim::new(None, Relation::Always, None)]
        }
        (Kind::Assert, Some(condition)) => conditions::claims(condition, false),
        // This is how Go asserts, and others now and then.
        (Kind::If, Some(condition)) if fails(node.child(Role::Body)) => {
            conditions::claims(condition, true)
        }
        (Kind::Call, _) if calls::is_fail(node) => {
            let is_guarded = node.role() == Role::Item
                && node
                    .ancestors()
                    .nth(1)
                    .is_some_and(|it| it.is(Kind::If) && it.child(Role::Body) == node.parent());
            if is_guarded {
                Vec::new()
            } else {
                vec![Claim::new(None, Relation::Delegated { weight: 1 }, None)]
            }
        }
        (Kind::Call | Kind::Member, _) => calls::claims(node, scope),
        _ => Vec::new(),
    }
}

impl<'t> Claim<'t> {
    fn new(subject: Option<Node<'t>>, relation: Relation, expected: Option<Node<'t>>) -> Self {
        Self { subject, relation, expected, is_negated: false }
    }

    fn negated(self, is_negated: bool) -> Self {
        Self { is_negated: self.is_negated != is_negated, ..self }
    }

    fn resolve(mut self, node: Node<'t>, reach: Reach, scope: &Scope<'t>) -> Assertion<'t> {
        let parts = self.subject.into_iter().chain(self.expected).collect();
        let resolve = |side: Option<Node<'t>>| side.map(|it| scope.resolve(it));
        // Frameworks and people disagree on which side of a comparison is the expected one.
        let is_expectation =
            |side| resolve(side).is_some_and(|it| is_literal(it) || it.last_name() == "approx");
        if self.relation == Relation::Equal
            && self.expected.is_some()
            && is_expectation(self.subject)
            && !is_expectation(self.expected)
        {
            std::mem::swap(&mut self.subject, &mut self.expected);
        }
        let sides = self.sides(scope);
        let is_circular = sides == Sides::Identical
            && self.subject.is_some_and(|it| it.find(Kind::Call).next().is_none());
        (self.subject, self.expected) = (resolve(self.subject), resolve(self.expected));
        if let (Relation::Equal, Some(approx)) = (
            self.relation,
            self.expected.filter(|it| it.is(Kind::Call) && it.last_name() == "approx"),
        ) {
            let tolerances = ["abs", "rel"]
                .into_iter()
                .filter_map(|name| approx.get(name))
                .chain(approx.arguments().skip(1));
            (self.relation, self.expected) = (
                Relation::Near(tolerances.filter_map(number).fold(0.0, f64::max)),
                approx.arguments().next(),
            );
        }

        let aspect = self.subject.and_then(aspect);
        let subject = aspect.map(|(_, whole)| scope.resolve(whole)).or(self.subject);
        let is_constant =
            |side: Option<Node<'_>>| side.is_some_and(|it| is_literal(it) && node.contains(it));
        let is_constant =
            is_constant(self.subject) && (self.expected.is_none() || is_constant(self.expected));
        let strength = match is_circular || is_constant {
            true => Strength::Vacuous,
            false => self.strength(aspect.map(|(aspect, _)| aspect)),
        };
        let wholes =
            std::iter::successors(subject, |part| whole(*part).map(|it| scope.resolve(it)));
        let expected = self.expected.map_or(0, |it| scope.hash(it));
        Assertion {
            node,
            subject: subject.map_or(0, |it| scope.hash(it)),
            wholes: wholes.take(6).map(|it| scope.hash(it)).collect(),
            claim: expected ^ (strength as u64) << 1 ^ u64::from(self.is_negated),
            expectation: (expected, self.is_negated),
            sides,
            strength,
            is_pinned: strength == Strength::Truth
                && self.relation != Relation::Truthy
                && !self.is_negated,
            slack: self.slack(),
            weight: match (self.relation, self.expected) {
                (Relation::Delegated { weight }, _) => weight,
                (_, Some(expected)) => expected
                    .walk()
                    .filter(|it| it.role() == Role::Item || it.role() == Role::Argument)
                    .count()
                    .max(1),
                _ => 1,
            },
            reach,
            parts,
        }
    }

    fn sides(&self, scope: &Scope<'t>) -> Sides {
        let Some((a, b)) = self.subject.zip(self.expected) else { return Sides::Different };
        let hash = |side| scope.hash(scope.resolve(side));
        if self.relation == Relation::Equal
            && !self.is_negated
            && a.fingerprint() == b.fingerprint()
        {
            Sides::Identical
        } else if hash(a) == hash(b) {
            Sides::Equivalent
        } else {
            Sides::Different
        }
    }

    fn strength(&self, aspect: Option<Aspect>) -> Strength {
        use Relation::*;
        let bound = self.expected.and_then(number);
        let is_blank = self.expected.is_some_and(|it| {
            it.is(Kind::Null)
                || matches!(it.kind(), Kind::List | Kind::Map | Kind::String)
                    && it.label().is_empty()
                    && it.items().next().is_none()
        });
        let is_wildcard = |it: Node<'_>| {
            matches!(it.last_name(), "ANY" | "anything" | "Anything")
                || it.chain() == ["expect", "any"]
        };
        match (self.relation, self.is_negated, aspect) {
            (Always, ..) => Strength::Vacuous,
            (Above, false, Some(Aspect::Size)) if bound.is_some_and(|it| it < 0.0) => {
                Strength::Vacuous
            }
            (Below, true, Some(Aspect::Size)) if bound == Some(0.0) => Strength::Vacuous,
            (Delegated { .. }, ..) => Strength::Partial,
            (_, _, Some(Aspect::Type))
            | (OfType, ..)
            | (Equal | Near(_) | Absent | Among | Raises { .. }, true, _) => Strength::Exists,
            (Above, false, Some(Aspect::Size)) | (Below, true, Some(Aspect::Size))
                if bound.is_some_and(|it| it <= 1.0) =>
            {
                Strength::Exists
            }
            (Truthy | Absent, ..) => Strength::Truth,
            (Equal, _, Some(Aspect::Size)) => {
                if bound == Some(0.0) {
                    Strength::Truth
                } else {
                    Strength::Partial
                }
            }
            (Equal, ..) if is_blank || self.expected.is_some_and(|it| it.is(Kind::Bool)) => {
                Strength::Truth
            }
            (Equal, ..) if self.expected.is_some_and(is_wildcard) => Strength::Exists,
            (Equal, ..)
                if self.expected.is_some_and(|it| {
                    it.walk().any(|it| is_wildcard(it) || it.last_name().ends_with("Containing"))
                }) =>
            {
                Strength::Partial
            }
            (Equal | Near(_) | Raises { with_message: true }, ..) => Strength::Exact,
            (Raises { .. }, ..)
                if self.expected.is_none_or(|it| {
                    it.walk()
                        .any(|it| matches!(it.label(), "Exception" | "BaseException" | "Error"))
                }) =>
            {
                Strength::Exists
            }
            (Like, false, _) if is_blank => Strength::Vacuous,
            (Below | Above | Among | Like | Either | Raises { .. }, ..) => Strength::Partial,
        }
    }

    fn slack(&self) -> Option<(SlackKind, f64)> {
        let choices = || {
            self.expected.map(|it| {
                (
                    SlackKind::Choices,
                    if it.is(Kind::List) { it.items().count() as f64 } else { 1.0 },
                )
            })
        };
        match (self.relation, self.is_negated) {
            (Relation::Equal, false) => Some((SlackKind::Tolerance, 0.0)),
            // Up to here, a tolerance only absorbs the rounding of floats.
            (Relation::Near(tolerance), false) => {
                Some((SlackKind::Tolerance, if tolerance <= 0.01 { 0.0 } else { tolerance }))
            }
            (Relation::Below, false) | (Relation::Above, true) => {
                Some((SlackKind::Below, number(self.expected?)?))
            }
            (Relation::Above, false) | (Relation::Below, true) => {
                Some((SlackKind::Above, -number(self.expected?)?))
            }
            (Relation::Among | Relation::Raises { .. }, false) => choices(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Aspect {
    Size,
    Type,
    /// The value itself, unwrapped or copied.
    Same,
}

/// Sees through `len(x)`, `x.length`, `typeof x` and `x.unwrap()` to `x`.
fn aspect(node: Node<'_>) -> Option<(Aspect, Node<'_>)> {
    let inner = match node.kind() {
        Kind::Call => receiver(node).or_else(|| node.arguments().next()),
        Kind::Member | Kind::Unary => node.value(),
        _ => None,
    };
    let aspect = match if node.is(Kind::Unary) { node.label() } else { node.last_name() } {
        "len" | "length" => Aspect::Size,
        "type" | "typeof" if !node.is(Kind::Member) => Aspect::Type,
        "unwrap" | "unwrap_err" | "clone" | "to_string" | "as_str" => Aspect::Same,
        _ => return None,
    };
    Some((aspect, inner?))
}

/// `a` for `a.b`, `a[b]` and `a.b()`.
fn whole(part: Node<'_>) -> Option<Node<'_>> {
    match part.kind() {
        Kind::Member | Kind::Index | Kind::Cast => part.value(),
        Kind::Call => receiver(part),
        _ => None,
    }
}
