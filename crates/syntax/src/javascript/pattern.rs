//! What stands left of `=`. A default inside a pattern is an `Assign`.

use oxc_ast::ast::*;

use super::{Lowering, span};
use crate::{Kind, Role, Span};

impl Lowering<'_> {
    pub(super) fn pattern(&mut self, role: Role, pattern: &BindingPattern) {
        let at = span(pattern);
        let rest = |this: &mut Self, rest: Option<&BindingRestElement>| {
            if let Some(it) = rest {
                this.node(Role::Item, Kind::Spread, "...", span(it), |this| {
                    this.pattern(Role::Value, &it.argument);
                });
            }
        };
        match pattern {
            BindingPattern::BindingIdentifier(it) => self.out.leaf(role, Kind::Name, &it.name, at),
            BindingPattern::ObjectPattern(it) => self.node(role, Kind::Map, "", at, |this| {
                for property in &it.properties {
                    this.pair(span(property), &property.key, |this| {
                        this.pattern(Role::Value, &property.value);
                    });
                }
                rest(this, it.rest.as_deref());
            }),
            BindingPattern::ArrayPattern(it) => self.node(role, Kind::List, "", at, |this| {
                this.elements(at, &it.elements, Self::pattern);
                rest(this, it.rest.as_deref());
            }),
            BindingPattern::AssignmentPattern(it) => {
                self.node(role, Kind::Assign, "=", at, |this| {
                    this.pattern(Role::Target, &it.left);
                    this.expression(Role::Value, &it.right);
                });
            }
        }
    }

    /// The elements of an array pattern, where a hole is a `Null`.
    fn elements<T>(
        &mut self,
        at: Span,
        elements: &[Option<T>],
        lower: impl Fn(&mut Self, Role, &T),
    ) {
        for element in elements {
            match element {
                Some(element) => lower(self, Role::Item, element),
                None => self.out.leaf(Role::Item, Kind::Null, "", Span { end: at.start, ..at }),
            }
        }
    }

    pub(super) fn target(&mut self, role: Role, target: &AssignmentTarget) {
        let at = span(target);
        let rest = |this: &mut Self, rest: Option<&AssignmentTargetRest>| {
            if let Some(it) = rest {
                this.node(Role::Item, Kind::Spread, "...", span(it), |this| {
                    this.target(Role::Value, &it.target);
                });
            }
        };
        match target {
            AssignmentTarget::ArrayAssignmentTarget(it) => {
                self.node(role, Kind::List, "", at, |this| {
                    this.elements(at, &it.elements, Self::defaulted_target);
                    rest(this, it.rest.as_deref());
                });
            }
            AssignmentTarget::ObjectAssignmentTarget(it) => {
                self.node(role, Kind::Map, "", at, |this| {
                    it.properties.iter().for_each(|property| this.target_property(property));
                    rest(this, it.rest.as_deref());
                });
            }
            _ => self.simple_target(role, target.to_simple_assignment_target()),
        }
    }

    fn target_property(&mut self, property: &AssignmentTargetProperty) {
        let at = span(property);
        match property {
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                self.pair(at, &it.name, |this| this.defaulted_target(Role::Value, &it.binding));
            }
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                self.node(Role::Item, Kind::Pair, &it.binding.name, at, |this| match &it.init {
                    Some(default) => this.node(Role::Value, Kind::Assign, "=", at, |this| {
                        this.word(Role::Target, Kind::Name, span(&it.binding));
                        this.expression(Role::Value, default);
                    }),
                    None => this.word(Role::Value, Kind::Name, span(&it.binding)),
                });
            }
        }
    }

    fn defaulted_target(&mut self, role: Role, target: &AssignmentTargetMaybeDefault) {
        match target {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                self.node(role, Kind::Assign, "=", span(target), |this| {
                    this.target(Role::Target, &it.binding);
                    this.expression(Role::Value, &it.init);
                });
            }
            _ => self.target(role, target.to_assignment_target()),
        }
    }

    pub(super) fn simple_target(&mut self, role: Role, target: &SimpleAssignmentTarget) {
        use SimpleAssignmentTarget as Target;
        let at = span(target);
        match target {
            Target::AssignmentTargetIdentifier(it) => self.out.leaf(role, Kind::Name, &it.name, at),
            Target::TSAsExpression(it) => {
                self.cast(role, "as", at, &it.expression, &it.type_annotation);
            }
            Target::TSTypeAssertion(it) => {
                self.cast(role, "as", at, &it.expression, &it.type_annotation);
            }
            Target::TSSatisfiesExpression(it) => {
                self.cast(role, "satisfies", at, &it.expression, &it.type_annotation);
            }
            Target::TSNonNullExpression(it) => self.expression(role, &it.expression),
            _ => self.member(role, target.to_member_expression()),
        }
    }
}
