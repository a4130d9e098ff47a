//! Lowers Go, as tree-sitter parses it.
//!
//! The grammar's parser keeps its stack on the heap, so the builder's bound on depth is enough here.

mod declarations;
mod expressions;
mod grammar;
mod statements;

use tree_sitter::Node;

use crate::builder::Builder;
use crate::{Flags, Kind, Language, Role, Span, TooDeep, Tree};

pub(crate) fn parse(text: &str) -> Result<Tree, TooDeep> {
    let tree = match grammar::parse(text) {
        Ok(tree) => tree,
        Err(offset) => {
            let mut builder = Builder::new(Language::Go, text, "");
            let offset = text.floor_char_boundary(offset);
            builder.error((offset..offset).into(), "invalid syntax");
            return builder.finish();
        }
    };
    let top = parts(tree.root_node());
    let clause = top.iter().find(|node| node.kind() == "package_clause");
    let package = clause.and_then(|clause| first(*clause)).map(|name| span(name, text).of(text));
    let mut builder = Builder::new(Language::Go, text, package.unwrap_or_default());
    grammar::report(&tree, text, &mut builder);
    // The grammar accepts statements at the top, for the sake of snippets.
    let is_statement = |node: &&Node| {
        node.kind().ends_with("_statement") && node.kind() != "empty_statement"
            || matches!(node.kind(), "short_var_declaration" | "block")
    };
    if let Some(statement) = top.iter().find(is_statement).filter(|_| !builder.has_errors()) {
        builder.error(span(*statement, text), "statement outside a function");
    }
    let mut lowering = Lowering { builder, text, next_flags: Flags::empty() };
    top.into_iter().for_each(|node| lowering.statement(Role::Item, node));
    lowering.builder.finish()
}

struct Lowering<'t> {
    builder: Builder,
    text: &'t str,
    /// Flags for the next node that opens.
    next_flags: Flags,
}

impl<'t> Lowering<'t> {
    fn node(
        &mut self,
        role: Role,
        kind: Kind,
        label: &str,
        node: Node,
        children: impl FnOnce(&mut Self),
    ) {
        if self.builder.is_too_deep() {
            return;
        }
        self.builder.open(role, kind, label, span(node, self.text));
        self.builder.flag(std::mem::take(&mut self.next_flags));
        children(self);
        self.builder.close();
    }

    fn leaf(&mut self, role: Role, kind: Kind, label: &str, node: Node) {
        self.node(role, kind, label, node, |_| {});
    }

    fn text(&self, node: Node) -> &'t str {
        span(node, self.text).of(self.text)
    }

    fn field_text(&self, node: Node, field: &str) -> &'t str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    /// Writes the expression or type in a field of `node`, if there is one.
    fn field(&mut self, role: Role, node: Node, field: &str) {
        if let Some(child) = node.child_by_field_name(field) {
            self.expression(role, child);
        }
    }

    /// Writes every part of `node` as an expression.
    fn each(&mut self, role: Role, node: Node) {
        parts(node).into_iter().for_each(|part| self.expression(role, part));
    }
}

/// The parser reads one line break more than `text` has.
fn span(node: Node, text: &str) -> Span {
    (node.start_byte().min(text.len())..node.end_byte().min(text.len())).into()
}

/// The children that are neither punctuation nor comments.
fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

fn first(node: Node) -> Option<Node> {
    parts(node).first().copied()
}

fn fields<'n>(node: Node<'n>, field: &str) -> Vec<Node<'n>> {
    node.children_by_field_name(field, &mut node.walk()).filter(Node::is_named).collect()
}

#[cfg(test)]
mod tests;
