//! Expressions.

use std::borrow::Cow;

use oxc_ast::ast::*;

use super::{Lowering, span};
use crate::{Flags, Kind, Role, Span};

impl Lowering<'_> {
    pub(super) fn optional(&mut self, role: Role, expression: Option<&Expression>) {
        if let Some(expression) = expression {
            self.expression(role, expression);
        }
    }

    pub(super) fn wrap(
        &mut self,
        role: Role,
        kind: Kind,
        label: &str,
        at: Span,
        value: &Expression,
    ) {
        self.node(role, kind, label, at, |this| this.expression(Role::Value, value));
    }

    pub(super) fn string(&mut self, role: Role, string: &StringLiteral) {
        self.out.leaf(role, Kind::String, &string.value, span(string));
    }

    pub(super) fn expression(&mut self, role: Role, expression: &Expression) {
        let expression = bare(expression);
        let at = span(expression);
        match expression {
            Expression::Identifier(it) if it.name.as_str() == "undefined" => {
                self.out.leaf(role, Kind::Null, "", at);
            }
            Expression::Identifier(it) => self.out.leaf(role, Kind::Name, &it.name, at),
            Expression::ThisExpression(_) | Expression::Super(_) => self.word(role, Kind::Name, at),
            Expression::NullLiteral(_) => self.out.leaf(role, Kind::Null, "", at),
            Expression::BooleanLiteral(it) => self.out.boolean(role, it.value, at),
            Expression::NumericLiteral(_) | Expression::BigIntLiteral(_) => {
                self.word(role, Kind::Number, at);
            }
            Expression::StringLiteral(it) => self.string(role, it),
            Expression::RegExpLiteral(_) => {
                self.node(role, Kind::Other, "regex", at, |this| {
                    this.word(Role::Item, Kind::String, at);
                });
            }
            Expression::TemplateLiteral(it) => self.template_literal(role, it),
            Expression::ArrayExpression(it) => self.node(role, Kind::List, "", at, |this| {
                for element in &it.elements {
                    match element {
                        ArrayExpressionElement::SpreadElement(it) => this.spread(Role::Item, it),
                        ArrayExpressionElement::Elision(it) => {
                            this.out.leaf(Role::Item, Kind::Null, "", span(&**it));
                        }
                        _ => this.expression(Role::Item, element.to_expression()),
                    }
                }
            }),
            Expression::ObjectExpression(it) => {
                self.node(role, Kind::Map, "", at, |this| this.properties(it));
            }
            Expression::ArrowFunctionExpression(it) => self.arrow(role, it),
            Expression::FunctionExpression(it) => self.function(role, it, at, Flags::empty()),
            Expression::ClassExpression(it) => self.class(role, it, at, Flags::empty()),
            Expression::AssignmentExpression(it) => {
                self.node(role, Kind::Assign, it.operator.as_str(), at, |this| {
                    this.target(Role::Target, &it.left);
                    this.expression(Role::Value, &it.right);
                });
            }
            Expression::BinaryExpression(it) => {
                self.binary(role, it.operator.as_str(), at, &it.left, &it.right);
            }
            Expression::LogicalExpression(it) => {
                self.binary(role, it.operator.as_str(), at, &it.left, &it.right);
            }
            Expression::PrivateInExpression(it) => {
                self.node(role, Kind::Binary, "in", at, |this| {
                    this.word(Role::Item, Kind::Name, span(&it.left));
                    this.expression(Role::Item, &it.right);
                });
            }
            Expression::UnaryExpression(it) => {
                self.wrap(role, Kind::Unary, it.operator.as_str(), at, &it.argument);
            }
            Expression::UpdateExpression(it) => {
                self.node(role, Kind::Unary, it.operator.as_str(), at, |this| {
                    this.simple_target(Role::Value, &it.argument);
                });
            }
            Expression::ConditionalExpression(it) => self.node(role, Kind::If, "", at, |this| {
                this.expression(Role::Condition, &it.test);
                this.expression(Role::Body, &it.consequent);
                this.expression(Role::Else, &it.alternate);
            }),
            Expression::SequenceExpression(it) => self.node(role, Kind::Other, ",", at, |this| {
                it.expressions.iter().for_each(|it| this.expression(Role::Item, it));
            }),
            Expression::YieldExpression(it) => self.node(role, Kind::Return, "yield", at, |this| {
                this.optional(Role::Value, it.argument.as_ref());
            }),
            Expression::CallExpression(it) => self.call(role, it),
            Expression::NewExpression(it) => self.node(role, Kind::Call, "", at, |this| {
                this.out.flag(Flags::NEW);
                this.expression(Role::Callee, &it.callee);
                this.type_arguments(Role::Type, it.type_arguments.as_deref());
                this.arguments(&it.arguments);
            }),
            Expression::TaggedTemplateExpression(it) => {
                self.node(role, Kind::Call, "", at, |this| {
                    this.expression(Role::Callee, &it.tag);
                    this.type_arguments(Role::Type, it.type_arguments.as_deref());
                    this.template_literal(Role::Argument, &it.quasi);
                });
            }
            Expression::ImportExpression(it) => self.node(role, Kind::Call, "", at, |this| {
                this.keyword(Role::Callee, "import", at);
                this.expression(Role::Argument, &it.source);
                this.optional(Role::Argument, it.options.as_ref());
            }),
            Expression::V8IntrinsicExpression(it) => self.node(role, Kind::Call, "", at, |this| {
                this.word(Role::Callee, Kind::Name, span(&it.name));
                this.arguments(&it.arguments);
            }),
            Expression::ChainExpression(it) => match &it.expression {
                ChainElement::CallExpression(it) => self.call(role, it),
                ChainElement::TSNonNullExpression(it) => self.expression(role, &it.expression),
                member => self.member(role, member.to_member_expression()),
            },
            Expression::ImportMeta(_) => {
                self.node(role, Kind::Member, "meta", at, |this| {
                    this.keyword(Role::Value, "import", at);
                });
            }
            Expression::NewTarget(_) => {
                self.node(role, Kind::Member, "target", at, |this| {
                    this.keyword(Role::Value, "new", at);
                });
            }
            Expression::JSXElement(it) => self.element(role, it),
            Expression::JSXFragment(it) => self.fragment(role, it),
            Expression::TSAsExpression(it) => {
                self.cast(role, "as", at, &it.expression, &it.type_annotation);
            }
            Expression::TSTypeAssertion(it) => {
                self.cast(role, "as", at, &it.expression, &it.type_annotation);
            }
            Expression::TSSatisfiesExpression(it) => {
                self.cast(role, "satisfies", at, &it.expression, &it.type_annotation);
            }
            Expression::TSInstantiationExpression(it) => {
                self.generic(role, at, Some(&it.type_arguments), |this, role| {
                    this.expression(role, &it.expression);
                });
            }
            _ => {
                if let Some(member) = expression.as_member_expression() {
                    self.member(role, member);
                }
            }
        }
    }

    /// The keyword at the start of `whole`, as a name.
    pub(super) fn keyword(&mut self, role: Role, keyword: &str, whole: Span) {
        self.out.leaf(
            role,
            Kind::Name,
            keyword,
            Span { end: whole.start + keyword.len() as u32, ..whole },
        );
    }

    fn binary(
        &mut self,
        role: Role,
        operator: &str,
        at: Span,
        left: &Expression,
        right: &Expression,
    ) {
        self.node(role, Kind::Binary, operator, at, |this| {
            this.expression(Role::Item, left);
            this.expression(Role::Item, right);
        });
    }

    pub(super) fn cast(
        &mut self,
        role: Role,
        keyword: &str,
        at: Span,
        value: &Expression,
        ty: &TSType,
    ) {
        self.node(role, Kind::Cast, keyword, at, |this| {
            this.expression(Role::Value, value);
            this.ty(Role::Type, ty);
        });
    }

    pub(super) fn member(&mut self, role: Role, member: &MemberExpression) {
        let at = span(member);
        match member {
            MemberExpression::StaticMemberExpression(it) => {
                self.wrap(role, Kind::Member, &it.property.name, at, &it.object);
            }
            MemberExpression::PrivateFieldExpression(it) => {
                self.wrap(role, Kind::Member, span(&it.field).of(self.text), at, &it.object);
            }
            MemberExpression::ComputedMemberExpression(it) => {
                self.node(role, Kind::Index, "", at, |this| {
                    this.expression(Role::Value, &it.object);
                    this.expression(Role::Argument, &it.expression);
                });
            }
        }
    }

    fn call(&mut self, role: Role, call: &CallExpression) {
        self.node(role, Kind::Call, "", span(call), |this| {
            this.expression(Role::Callee, &call.callee);
            this.type_arguments(Role::Type, call.type_arguments.as_deref());
            this.arguments(&call.arguments);
        });
    }

    fn arguments(&mut self, arguments: &[Argument]) {
        for argument in arguments {
            match argument {
                Argument::SpreadElement(it) => self.spread(Role::Argument, it),
                _ => self.expression(Role::Argument, argument.to_expression()),
            }
        }
    }

    fn spread(&mut self, role: Role, spread: &SpreadElement) {
        self.wrap(role, Kind::Spread, "...", span(spread), &spread.argument);
    }

    fn properties(&mut self, object: &ObjectExpression) {
        for property in &object.properties {
            match property {
                ObjectPropertyKind::SpreadProperty(it) => self.spread(Role::Item, it),
                ObjectPropertyKind::ObjectProperty(it) => {
                    self.pair(span(property), &it.key, |this| match &it.value {
                        Expression::FunctionExpression(accessor)
                            if it.kind != PropertyKind::Init =>
                        {
                            this.function(Role::Value, accessor, span(&it.value), Flags::ACCESSOR);
                        }
                        value => this.expression(Role::Value, value),
                    });
                }
            }
        }
    }

    pub(super) fn pair(&mut self, at: Span, key: &PropertyKey, value: impl FnOnce(&mut Self)) {
        let label = self.key(key);
        self.node(Role::Item, Kind::Pair, &label, at, |this| {
            this.computed_key(&label, key);
            value(this);
        });
    }

    /// The name that `key` spells; empty if it is computed.
    pub(super) fn key<'k>(&self, key: &PropertyKey<'k>) -> Cow<'k, str> {
        match key {
            PropertyKey::PrivateIdentifier(_) => span(key).of(self.text).to_owned().into(),
            _ => key.static_name().unwrap_or_default(),
        }
    }

    pub(super) fn computed_key(&mut self, label: &str, key: &PropertyKey) {
        self.optional(Role::Target, key.as_expression().filter(|_| label.is_empty()));
    }

    pub(super) fn template_literal(&mut self, role: Role, template: &TemplateLiteral) {
        self.template(
            role,
            span(template),
            &template.quasis,
            &template.expressions,
            Self::expression,
        );
    }

    pub(super) fn template<T>(
        &mut self,
        role: Role,
        at: Span,
        texts: &[TemplateElement],
        substitutions: &[T],
        lower: impl Fn(&mut Self, Role, &T),
    ) {
        if let [only] = texts {
            return self.out.leaf(role, Kind::String, cooked(only), at);
        }
        self.node(role, Kind::Template, "", at, |this| {
            for (index, text) in texts.iter().enumerate() {
                if !cooked(text).is_empty() {
                    this.out.leaf(Role::Item, Kind::String, cooked(text), span(text));
                }
                if let Some(substitution) = substitutions.get(index) {
                    lower(this, Role::Item, substitution);
                }
            }
        });
    }
}

fn cooked<'a>(text: &TemplateElement<'a>) -> &'a str {
    text.value.cooked.unwrap_or(text.value.raw).as_str()
}

/// The expression inside any wrappers that leave no node.
fn bare<'e, 'a>(mut expression: &'e Expression<'a>) -> &'e Expression<'a> {
    loop {
        expression = match expression {
            Expression::AwaitExpression(it) => &it.argument,
            Expression::ParenthesizedExpression(it) => &it.expression,
            Expression::TSNonNullExpression(it) => &it.expression,
            _ => return expression,
        };
    }
}
