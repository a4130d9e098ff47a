//! Writing a tree. A lowering opens a node, writes its children, and closes it.

use crate::tree::Data;
use crate::{Flags, Kind, Language, MAX_DEPTH, Role, Span, SyntaxError, TooDeep, Tree};

pub(crate) struct Builder {
    tree: Tree,
    open: Vec<u32>,
    too_deep: bool,
}

impl Builder {
    /// Starts a tree whose root, labelled `label`, is open.
    pub(crate) fn new(language: Language, text: &str, label: &str) -> Self {
        let tree = Tree {
            language,
            // Real code has about one node in sixteen bytes.
            nodes: Vec::with_capacity(text.len() / 16),
            labels: String::with_capacity(text.len() / 2),
            comments: Vec::new(),
            errors: Vec::new(),
        };
        let mut builder = Self { tree, open: Vec::new(), too_deep: false };
        builder.open(Role::Item, Kind::Module, label, (0..text.len()).into());
        builder
    }

    pub(crate) fn open(&mut self, role: Role, kind: Kind, label: &str, span: Span) {
        let Tree { nodes, labels, .. } = &mut self.tree;
        let label_start = labels.len();
        labels.push_str(label);
        let label = (label_start..labels.len()).into();
        let parent = self.open.last().copied().unwrap_or_default();
        self.open.push(nodes.len() as u32);
        nodes.push(Data { kind, role, flags: Flags::empty(), span, label, parent, end: 0 });
        self.too_deep |= self.open.len() > MAX_DEPTH;
    }

    /// Adds `flags` to the innermost open node.
    pub(crate) fn flag(&mut self, flags: Flags) {
        if let Some(&index) = self.open.last() {
            self.tree.nodes[index as usize].flags |= flags;
        }
    }

    pub(crate) fn flag_if(&mut self, condition: bool, flags: Flags) {
        if condition {
            self.flag(flags);
        }
    }

    /// Adds `flags` to the first child of the innermost open node.
    pub(crate) fn flag_first_child(&mut self, flags: Flags) {
        if let Some(child) =
            self.open.last().and_then(|&index| self.tree.nodes.get_mut(index as usize + 1))
        {
            child.flags |= flags;
        }
    }

    pub(crate) fn boolean(&mut self, role: Role, value: bool, span: Span) {
        self.leaf(role, Kind::Bool, if value { "true" } else { "false" }, span);
    }

    pub(crate) fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.tree.nodes[index as usize].end = self.tree.nodes.len() as u32;
        }
    }

    /// Makes the innermost open node cover `span` too.
    pub(crate) fn widen(&mut self, span: Span) {
        if let Some(&index) = self.open.last() {
            let own = &mut self.tree.nodes[index as usize].span;
            *own = Span { start: own.start.min(span.start), end: own.end.max(span.end) };
        }
    }

    /// Closes a node, and makes its parent cover it.
    pub(crate) fn close_and_widen(&mut self) {
        if let Some(&index) = self.open.last() {
            self.close();
            self.widen(self.tree.nodes[index as usize].span);
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.tree.errors.is_empty()
    }

    pub(crate) fn leaf(&mut self, role: Role, kind: Kind, label: &str, span: Span) {
        self.open(role, kind, label, span);
        self.close();
    }

    /// Whether the tree has passed [`MAX_DEPTH`]. A lowering then stops descending.
    pub(crate) fn is_too_deep(&self) -> bool {
        self.too_deep
    }

    pub(crate) fn comment(&mut self, span: Span) {
        self.tree.comments.push(span);
    }

    pub(crate) fn error(&mut self, span: Span, message: impl ToString) {
        self.tree.errors.push(SyntaxError { span, message: message.to_string() });
    }

    pub(crate) fn finish(mut self) -> Result<Tree, TooDeep> {
        while !self.open.is_empty() {
            self.close();
        }
        self.tree.errors.sort_by_key(|error| error.span);
        if self.too_deep { Err(TooDeep) } else { Ok(self.tree) }
    }
}
