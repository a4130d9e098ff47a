//! Lowers Go's expressions and types.

use tree_sitter::Node;

use super::{Lowering, first, parts};
use crate::{Flags, Kind, Role};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, role: Role, node: Node) {
        let node = self.innermost(node);
        match node.kind() {
            "identifier" | "type_identifier" | "field_identifier" | "package_identifier"
            | "blank_identifier" | "iota" => self.leaf(role, Kind::Name, self.text(node), node),
            "int_literal" | "float_literal" | "imaginary_literal" => {
                self.leaf(role, Kind::Number, self.text(node), node);
            }
            "true" | "false" => self.leaf(role, Kind::Bool, self.text(node), node),
            "nil" => self.leaf(role, Kind::Null, "nil", node),
            "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => {
                self.leaf(role, Kind::String, &unquote(self.text(node)), node);
            }
            "selector_expression" => self.member(role, node, "operand", "field"),
            "qualified_type" => self.member(role, node, "package", "name"),
            "call_expression" => self.node(role, Kind::Call, "", node, |this| {
                this.field(Role::Callee, node, "function");
                for (role, field) in [(Role::Type, "type_arguments"), (Role::Argument, "arguments")]
                {
                    node.child_by_field_name(field).into_iter().for_each(|it| this.each(role, it));
                }
            }),
            "type_conversion_expression" => self.node(role, Kind::Call, "", node, |this| {
                this.field(Role::Callee, node, "type");
                this.field(Role::Argument, node, "operand");
            }),
            "index_expression"
            | "slice_expression"
            | "generic_type"
            | "type_instantiation_expression" => self.index(role, node),
            "type_assertion_expression" => self.node(role, Kind::Cast, "", node, |this| {
                this.field(Role::Value, node, "operand");
                this.field(Role::Type, node, "type");
            }),
            "binary_expression" => {
                let operator = self.field_text(node, "operator");
                self.node(role, Kind::Binary, operator, node, |this| this.each(Role::Item, node));
            }
            "unary_expression" => {
                self.wrap(role, Kind::Unary, self.field_text(node, "operator"), node);
            }
            "variadic_argument" => self.wrap(role, Kind::Spread, "...", node),
            "func_literal" => self.function(role, node),
            "composite_literal" | "literal_value" => self.composite(role, node),
            "keyed_element" => self.pair(role, node),
            "struct_type" | "interface_type" => self.class(role, "", node, node),
            "parameter_declaration" | "variadic_parameter_declaration" => {
                self.parameter(role, node);
            }
            "expression_list" | "parameter_list" => {
                self.node(role, Kind::List, "", node, |this| this.each(Role::Item, node));
            }
            other => {
                let label = other.trim_end_matches("_type");
                self.node(role, Kind::Other, label, node, |this| this.each(Role::Item, node));
            }
        }
    }

    /// Passes through what leaves no node: parentheses, pointer types and lists of one.
    fn innermost<'n>(&mut self, mut node: Node<'n>) -> Node<'n> {
        loop {
            match node.kind() {
                "pointer_type" => self.next_flags |= Flags::OPTIONAL,
                "parenthesized_expression"
                | "parenthesized_type"
                | "literal_element"
                | "expression_list"
                | "type_elem" => {}
                _ => return node,
            }
            let [only] = parts(node)[..] else { return node };
            node = only;
        }
    }

    fn member(&mut self, role: Role, node: Node, owner: &str, name: &str) {
        self.node(role, Kind::Member, self.field_text(node, name), node, |this| {
            this.field(Role::Value, node, owner);
        });
    }

    fn index(&mut self, role: Role, node: Node) {
        self.node(role, Kind::Index, "", node, |this| {
            for (position, part) in parts(node).into_iter().enumerate() {
                match part.kind() {
                    _ if position == 0 => this.expression(Role::Value, part),
                    "type_arguments" => this.each(Role::Argument, part),
                    _ => this.expression(Role::Argument, part),
                }
            }
        });
    }

    fn composite(&mut self, role: Role, node: Node) {
        let body = node.child_by_field_name("body").unwrap_or(node);
        let ty = node.child_by_field_name("type").map_or("", |ty| ty.kind());
        let is_list = match first(body) {
            Some(element) => element.kind() != "keyed_element",
            None => ty == "slice_type" || ty.ends_with("array_type"),
        };
        self.node(role, if is_list { Kind::List } else { Kind::Map }, "", node, |this| {
            this.field(Role::Type, node, "type");
            this.each(Role::Item, body);
        });
    }

    fn pair(&mut self, role: Role, node: Node) {
        let key = node.child_by_field_name("key").and_then(first);
        let label = key.and_then(|key| match key.kind() {
            "identifier" | "int_literal" | "true" | "false" => Some(self.text(key).into()),
            "interpreted_string_literal" | "raw_string_literal" => Some(unquote(self.text(key))),
            _ => None,
        });
        self.node(role, Kind::Pair, label.as_deref().unwrap_or_default(), node, |this| {
            if label.is_none() {
                this.field(Role::Target, node, "key");
            }
            this.field(Role::Value, node, "value");
        });
    }
}

/// The value of a string or rune literal.
fn unquote(literal: &str) -> String {
    let mut inner = literal.get(1..literal.len().saturating_sub(1)).unwrap_or_default();
    if literal.starts_with('`') {
        return inner.replace('\r', "");
    }
    let mut value = String::with_capacity(inner.len());
    while let Some((before, escape)) = inner.split_once('\\') {
        let (character, length) = unescape(escape).unwrap_or(('\\', 0));
        value.push_str(before);
        value.push(character);
        inner = &escape[length..];
    }
    value + inner
}

/// The character that `escape` starts with, after its backslash, and the bytes that spell it.
fn unescape(escape: &str) -> Option<(char, usize)> {
    let (digits, radix) = match escape.chars().next()? {
        'x' => (1..3, 16),
        'u' => (1..5, 16),
        'U' => (1..9, 16),
        '0'..='7' => (0..3, 8),
        letter => {
            let control = "abfnrtv".find(letter).map(|at| b"\x07\x08\x0c\n\r\t\x0b"[at].into());
            return Some((control.unwrap_or(letter), letter.len_utf8()));
        }
    };
    let code = u32::from_str_radix(escape.get(digits.clone())?, radix).ok()?;
    Some((char::from_u32(code)?, digits.end))
}
