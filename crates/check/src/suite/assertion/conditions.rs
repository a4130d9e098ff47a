//! What a boolean expression claims.

use pawl_syntax::{Kind, Node};

use super::{Claim, Relation};
use crate::code::{constant, is_literal, number, operands, receiver};

/// The claims that must all hold for `condition` to be true or, if `is_negated`, false.
pub(super) fn claims(condition: Node<'_>, is_negated: bool) -> Vec<Claim<'_>> {
    if let Some(value) = constant(condition) {
        let relation =
            if value == is_negated { Relation::Delegated { weight: 1 } } else { Relation::Always };
        return vec![Claim::new(None, relation, None)];
    }
    match (condition.kind(), condition.label(), operands(condition), condition.value()) {
        (Kind::Unary, "!", _, Some(inner)) => claims(inner, !is_negated),
        (_, operator @ ("&&" | "||"), Some((left, right)), _) => {
            let both = [claims(left, is_negated), claims(right, is_negated)].concat();
            if (operator == "&&") != is_negated {
                return both;
            }
            vec![Claim::new(both.iter().find_map(|claim| claim.subject), Relation::Either, None)]
        }
        (_, operator, Some((left, right)), _) => {
            vec![comparison(left, operator, right).unwrap_or(truthy(condition)).negated(is_negated)]
        }
        (Kind::Call, ..) => {
            vec![predicate(condition).unwrap_or(truthy(condition)).negated(is_negated)]
        }
        _ => vec![truthy(condition).negated(is_negated)],
    }
}

fn truthy(subject: Node<'_>) -> Claim<'_> {
    Claim::new(Some(subject), Relation::Truthy, None)
}

fn comparison<'t>(left: Node<'t>, operator: &str, right: Node<'t>) -> Option<Claim<'t>> {
    let claim = |subject, relation, expected| Claim::new(Some(subject), relation, Some(expected));
    Some(match operator {
        "==" | "===" | "is" => claim(left, Relation::Equal, right),
        "!=" | "!==" | "is not" => claim(left, Relation::Equal, right).negated(true),
        "in" | "not in" if right.is(Kind::List) && !is_literal(left) => {
            claim(left, Relation::Among, right).negated(operator != "in")
        }
        "in" | "not in" => claim(right, Relation::Like, left).negated(operator != "in"),
        "instanceof" => claim(left, Relation::OfType, right),
        "<" | "<=" | ">" | ">=" => {
            let is_flipped = is_literal(left);
            let (subject, bound) = if is_flipped { (right, left) } else { (left, right) };
            let is_below = operator.starts_with('<') != is_flipped;
            if let Some((near, tolerance)) = distance(subject).zip(number(bound)) {
                return Some(claim(near.0, Relation::Near(tolerance), near.1).negated(!is_below));
            }
            // `a >= b` is `!(a < b)`.
            let is_inclusive = operator.ends_with('=');
            claim(
                subject,
                if is_below != is_inclusive { Relation::Below } else { Relation::Above },
                bound,
            )
            .negated(is_inclusive)
        }
        _ => return None,
    })
}

/// `a` and `b` in `abs(a - b)`.
fn distance(call: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let inner = call
        .arguments()
        .next()
        .or_else(|| receiver(call))
        .filter(|_| call.last_name().eq_ignore_ascii_case("abs"))?;
    operands(inner).filter(|_| inner.label() == "-")
}

/// Calls such as `isinstance(a, B)`, `a.is_ok()` and `reflect.DeepEqual(a, b)`.
fn predicate(call: Node<'_>) -> Option<Claim<'_>> {
    let mut arguments = call.arguments();
    let (first, second) = (arguments.next(), arguments.next());
    let of_arguments = |relation| Some(Claim::new(first, relation, second));
    let of_receiver = |relation| Some(Claim::new(receiver(call), relation, first));
    match call.last_name() {
        "isinstance" | "callable" | "hasattr" | "isArray" => of_arguments(Relation::OfType),
        "DeepEqual" | "Equal" | "isDeepStrictEqual" | "array_equal" if second.is_some() => {
            of_arguments(Relation::Equal)
        }
        "Contains" | "HasPrefix" | "HasSuffix" | "Is" | "As" | "matches" if second.is_some() => {
            of_arguments(Relation::Like)
        }
        "isclose" | "allclose" => {
            let tolerances = call.entries().filter_map(|(_, value)| number(value));
            of_arguments(Relation::Near(tolerances.fold(0.0, f64::max)))
        }
        "contains" | "includes" | "startswith" | "endswith" | "startsWith" | "endsWith"
        | "starts_with" | "ends_with" => of_receiver(Relation::Like),
        "is_some" | "is_ok" | "is_err" => of_receiver(Relation::OfType),
        "is_none" | "is_empty" => of_receiver(Relation::Absent),
        _ => None,
    }
}
