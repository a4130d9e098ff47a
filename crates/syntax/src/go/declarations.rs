//! Lowers Go's declarations. A capitalized name is flagged `EXPORTED`.

use tree_sitter::Node;

use super::{Lowering, fields, parts};
use crate::{Flags, Kind, Role};

/// Each name in `a, b T` gets a copy of a type up to this long. Copies of any type could multiply.
const MAX_COPIED_TYPE: usize = 80;

impl Lowering<'_> {
    pub(super) fn import(&mut self, role: Role, node: Node) {
        let path = self.field_text(node, "path").trim_matches(['"', '`']);
        self.node(role, Kind::Import, path, node, |this| {
            if let Some(alias) = node.child_by_field_name("name") {
                this.leaf(Role::Alias, Kind::Name, this.text(alias), alias);
            }
        });
    }

    pub(super) fn function(&mut self, role: Role, node: Node) {
        let name = self.field_text(node, "name");
        self.node(role, Kind::Function, name, node, |this| {
            this.export(name);
            this.type_parameters(node);
            for (role, field) in [(Role::Receiver, "receiver"), (Role::Parameter, "parameters")] {
                let list = node.child_by_field_name(field).map(parts).unwrap_or_default();
                list.into_iter().for_each(|parameter| this.parameter(role, parameter));
            }
            this.field(Role::Type, node, "result");
            node.child_by_field_name("body").into_iter().for_each(|it| this.block(Role::Body, it));
        });
    }

    pub(super) fn parameter(&mut self, role: Role, node: Node) {
        let names = fields(node, "name");
        let count = names.len().max(1);
        let copies_type = count > 1 && self.field_text(node, "type").len() <= MAX_COPIED_TYPE;
        for index in 0..count {
            let name = names.get(index).map_or("", |name| self.text(*name));
            self.node(role, Kind::Parameter, name, node, |this| {
                if node.kind() == "variadic_parameter_declaration" {
                    this.builder.flag(Flags::VARIADIC);
                }
                if copies_type || index + 1 == count {
                    this.field(Role::Type, node, "type");
                }
            });
        }
    }

    fn type_parameters(&mut self, node: Node) {
        if let Some(list) = node.child_by_field_name("type_parameters") {
            return parts(list).into_iter().for_each(|it| self.parameter(Role::Setup, it));
        }
        // Those of a method were hidden from the grammar, and are only text.
        let ends = node.child_by_field_name("name").zip(node.child_by_field_name("parameters"));
        let Some((name, next)) = ends else { return };
        let hidden = self.text.get(name.end_byte()..next.start_byte()).unwrap_or_default();
        for parameter in hidden.trim().strip_prefix('[').into_iter().flat_map(|it| it.split(',')) {
            let label = parameter.split_whitespace().next().unwrap_or_default();
            self.leaf(Role::Setup, Kind::Parameter, label, name);
        }
    }

    /// Writes a variable, constant or named field.
    pub(super) fn variable(&mut self, role: Role, node: Node) {
        let names = fields(node, "name");
        self.node(role, Kind::Assign, "=", node, |this| {
            this.builder.flag(Flags::DECLARES);
            names.iter().for_each(|name| this.export(this.text(*name)));
            match names[..] {
                [name] => this.expression(Role::Target, name),
                _ => this.node(Role::Target, Kind::List, "", node, |this| {
                    names.iter().for_each(|name| this.expression(Role::Item, *name));
                }),
            }
            this.field(Role::Type, node, "type");
            this.field(Role::Decorator, node, "tag");
            this.field(Role::Value, node, "value");
        });
    }

    pub(super) fn type_declaration(&mut self, role: Role, node: Node) {
        let name = self.field_text(node, "name");
        match node.child_by_field_name("type") {
            Some(ty) if matches!(ty.kind(), "struct_type" | "interface_type") => {
                self.class(role, name, node, ty);
            }
            _ => self.node(role, Kind::Assign, "=", node, |this| {
                this.builder.flag(Flags::DECLARES | Flags::TYPE_ONLY);
                this.export(name);
                this.field(Role::Target, node, "name");
                this.type_parameters(node);
                this.field(Role::Value, node, "type");
            }),
        }
    }

    /// Writes the struct or interface `ty`. What it embeds are its bases.
    pub(super) fn class(&mut self, role: Role, name: &str, whole: Node, ty: Node) {
        self.node(role, Kind::Class, name, whole, |this| {
            this.export(name);
            this.type_parameters(whole);
            let mut members = parts(ty);
            if ty.kind() == "interface_type" {
                this.builder.flag(Flags::TYPE_ONLY);
            } else {
                members = members.into_iter().flat_map(parts).collect();
            }
            for member in members {
                match member.kind() {
                    "method_elem" => this.function(Role::Item, member),
                    "type_elem" => this.each(Role::Base, member),
                    _ if member.child_by_field_name("name").is_some() => {
                        this.variable(Role::Item, member);
                    }
                    _ => this.field(Role::Base, member, "type"),
                }
            }
        });
    }

    fn export(&mut self, name: &str) {
        if name.starts_with(char::is_uppercase) {
            self.builder.flag(Flags::EXPORTED);
        }
    }
}
