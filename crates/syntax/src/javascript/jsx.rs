//! JSX. An element is a call of its tag, with attributes as keywords and children as arguments.

use oxc_ast::ast::*;

use super::{Lowering, span};
use crate::{Flags, Kind, Role};

impl Lowering<'_> {
    pub(super) fn element(&mut self, role: Role, element: &JSXElement) {
        let opening = &element.opening_element;
        self.node(role, Kind::Call, "", span(element), |this| {
            this.out.flag(Flags::JSX);
            match &opening.name {
                JSXElementName::MemberExpression(it) => this.dotted_tag(Role::Callee, it),
                name => this.word(Role::Callee, Kind::Name, span(name)),
            }
            this.type_arguments(Role::Type, opening.type_arguments.as_deref());
            opening.attributes.iter().for_each(|attribute| this.attribute(attribute));
            this.children(&element.children);
        });
    }

    pub(super) fn fragment(&mut self, role: Role, fragment: &JSXFragment) {
        self.node(role, Kind::Call, "", span(fragment), |this| {
            this.out.flag(Flags::JSX);
            this.out.leaf(Role::Callee, Kind::Name, "Fragment", span(&fragment.opening_fragment));
            this.children(&fragment.children);
        });
    }

    fn dotted_tag(&mut self, role: Role, tag: &JSXMemberExpression) {
        self.node(role, Kind::Member, &tag.property.name, span(tag), |this| match &tag.object {
            JSXMemberExpressionObject::MemberExpression(it) => this.dotted_tag(Role::Value, it),
            name => this.word(Role::Value, Kind::Name, span(name)),
        });
    }

    fn attribute(&mut self, attribute: &JSXAttributeItem) {
        let at = span(attribute);
        match attribute {
            JSXAttributeItem::SpreadAttribute(it) => {
                self.wrap(Role::Argument, Kind::Spread, "...", at, &it.argument);
            }
            JSXAttributeItem::Attribute(it) => {
                self.node(Role::Argument, Kind::Pair, span(&it.name).of(self.text), at, |this| {
                    match &it.value {
                        None => this.out.boolean(Role::Value, true, at),
                        Some(JSXAttributeValue::StringLiteral(it)) => this.string(Role::Value, it),
                        Some(JSXAttributeValue::Element(it)) => this.element(Role::Value, it),
                        Some(JSXAttributeValue::Fragment(it)) => this.fragment(Role::Value, it),
                        Some(JSXAttributeValue::ExpressionContainer(it)) => {
                            this.optional(Role::Value, it.expression.as_expression());
                        }
                    }
                });
            }
        }
    }

    fn children(&mut self, children: &[JSXChild]) {
        for child in children {
            match child {
                JSXChild::Text(it) if it.value.trim().is_empty() => {}
                JSXChild::Text(it) => {
                    self.out.leaf(Role::Argument, Kind::String, it.value.trim(), span(child));
                }
                JSXChild::Element(it) => self.element(Role::Argument, it),
                JSXChild::Fragment(it) => self.fragment(Role::Argument, it),
                JSXChild::ExpressionContainer(it) => {
                    self.optional(Role::Argument, it.expression.as_expression());
                }
                JSXChild::Spread(it) => {
                    self.wrap(Role::Argument, Kind::Spread, "...", span(child), &it.expression);
                }
            }
        }
    }
}
