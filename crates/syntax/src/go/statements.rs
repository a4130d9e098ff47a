//! Lowers Go's statements.

use tree_sitter::Node;

use super::{Lowering, fields, first, parts};
use crate::{Flags, Kind, Role};

impl Lowering<'_> {
    pub(super) fn statement(&mut self, role: Role, mut node: Node) {
        while node.kind() == "labeled_statement" {
            let Some(&labelled) = parts(node).get(1) else { return };
            node = labelled;
        }
        match node.kind() {
            "package_clause" | "empty_statement" => {}
            "statement_list"
            | "expression_statement"
            | "import_declaration"
            | "import_spec_list"
            | "var_declaration"
            | "var_spec_list"
            | "const_declaration"
            | "type_declaration" => {
                parts(node).into_iter().for_each(|part| self.statement(role, part));
            }
            "import_spec" => self.import(role, node),
            "var_spec" | "const_spec" => self.variable(role, node),
            "type_spec" | "type_alias" => self.type_declaration(role, node),
            "function_declaration" | "method_declaration" => self.function(role, node),
            "block" => self.block(role, node),
            "short_var_declaration" | "assignment_statement" => self.assignment(role, node),
            "receive_statement" if node.child_by_field_name("left").is_some() => {
                self.assignment(role, node);
            }
            "receive_statement" => self.field(role, node, "right"),
            "send_statement" => {
                self.node(role, Kind::Binary, "<-", node, |this| this.each(Role::Item, node));
            }
            "inc_statement" => self.wrap(role, Kind::Unary, "++", node),
            "dec_statement" => self.wrap(role, Kind::Unary, "--", node),
            "go_statement" => self.wrap(role, Kind::Unary, "go", node),
            "defer_statement" => self.wrap(role, Kind::Unary, "defer", node),
            "return_statement" => self.wrap(role, Kind::Return, "return", node),
            kind @ ("break_statement"
            | "continue_statement"
            | "goto_statement"
            | "fallthrough_statement") => {
                self.leaf(role, Kind::Jump, kind.trim_end_matches("_statement"), node);
            }
            "if_statement" => self.node(role, Kind::If, "", node, |this| {
                this.clause(Role::Setup, node, "initializer");
                this.field(Role::Condition, node, "condition");
                this.clause(Role::Body, node, "consequence");
                this.clause(Role::Else, node, "alternative");
            }),
            "for_statement" => self.for_loop(role, node),
            "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
                self.switch(role, node);
            }
            _ => self.expression(role, node),
        }
    }

    pub(super) fn block(&mut self, role: Role, node: Node) {
        self.node(role, Kind::Block, "", node, |this| {
            parts(node).into_iter().for_each(|part| this.statement(Role::Item, part));
        });
    }

    /// Writes the statement in a field of `node`, if there is one.
    fn clause(&mut self, role: Role, node: Node, field: &str) {
        if let Some(child) = node.child_by_field_name(field) {
            self.statement(role, child);
        }
    }

    /// Writes a node whose only part is its `Value`.
    pub(super) fn wrap(&mut self, role: Role, kind: Kind, label: &str, node: Node) {
        self.node(role, kind, label, node, |this| this.each(Role::Value, node));
    }

    fn assignment(&mut self, role: Role, node: Node) {
        let operator = node.children(&mut node.walk()).find(|child| !child.is_named());
        let operator = operator.map_or("=", |operator| self.text(operator));
        self.node(role, Kind::Assign, operator, node, |this| {
            if operator == ":=" {
                this.builder.flag(Flags::DECLARES);
            }
            this.field(Role::Target, node, "left");
            this.field(Role::Value, node, "right");
        });
    }

    fn for_loop(&mut self, role: Role, node: Node) {
        let head = first(node).filter(|head| head.kind() != "block");
        let is_for = head.is_some_and(|head| head.kind().ends_with("_clause"));
        self.node(role, Kind::Loop, if is_for { "for" } else { "while" }, node, |this| {
            match head {
                Some(head) if is_for => {
                    this.field(Role::Target, head, "left");
                    this.field(Role::Value, head, "right");
                    this.clause(Role::Setup, head, "initializer");
                    this.field(Role::Condition, head, "condition");
                    this.clause(Role::Setup, head, "update");
                }
                Some(condition) => this.expression(Role::Condition, condition),
                None => {}
            }
            this.clause(Role::Body, node, "body");
        });
    }

    fn switch(&mut self, role: Role, node: Node) {
        self.node(role, Kind::Match, "", node, |this| {
            this.clause(Role::Setup, node, "initializer");
            this.field(Role::Target, node, "alias");
            this.field(Role::Value, node, "value");
            let cases = parts(node).into_iter().filter(|part| part.kind().ends_with("_case"));
            cases.for_each(|case| this.case(case));
        });
    }

    fn case(&mut self, node: Node) {
        self.node(Role::Item, Kind::Case, "", node, |this| {
            node.child_by_field_name("value")
                .into_iter()
                .for_each(|it| this.each(Role::Target, it));
            fields(node, "type").into_iter().for_each(|ty| this.expression(Role::Target, ty));
            this.clause(Role::Target, node, "communication");
            match parts(node).pop().filter(|last| last.kind() == "statement_list") {
                Some(body) => this.block(Role::Body, body),
                None => this.leaf(Role::Body, Kind::Block, "", node),
            }
        });
    }
}
