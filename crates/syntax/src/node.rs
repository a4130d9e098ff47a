//! Reading a tree.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::tree::Data;
use crate::{Flags, Kind, Language, Role, Span, Tree};

/// A place in a [`Tree`].
#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(crate) tree: &'t Tree,
    pub(crate) index: u32,
}

impl<'t> Node<'t> {
    fn data(self) -> &'t Data {
        &self.tree.nodes[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { tree: self.tree, index }
    }

    pub fn language(self) -> Language {
        self.tree.language
    }

    pub fn kind(self) -> Kind {
        self.data().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn role(self) -> Role {
        self.data().role
    }

    pub fn flags(self) -> Flags {
        self.data().flags
    }

    /// Whether any of `flags` is set.
    pub fn has(self, flags: Flags) -> bool {
        self.data().flags.intersects(flags)
    }

    pub fn span(self) -> Span {
        self.data().span
    }

    /// The name, value or operator that [`Kind`] gives this node; empty if there is none.
    pub fn label(self) -> &'t str {
        &self.tree.labels[self.data().label.range()]
    }

    pub fn parent(self) -> Option<Self> {
        (self.index != 0).then(|| self.at(self.data().parent))
    }

    /// The parent, its parent, and so on.
    pub fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |index: u32| (index < self.data().end).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.data().end))
    }

    /// The children that play `role`.
    pub fn all(self, role: Role) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.role() == role)
    }

    /// The first child that plays `role`.
    pub fn child(self, role: Role) -> Option<Self> {
        self.all(role).next()
    }

    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.all(Role::Item)
    }

    pub fn value(self) -> Option<Self> {
        self.child(Role::Value)
    }

    /// This node and everything below it, in source order.
    pub fn walk(self) -> impl Iterator<Item = Self> + Clone {
        (self.index..self.data().end).map(move |index| self.at(index))
    }

    /// Like [`walk`](Self::walk), but does not go below a descendant for which `stop` holds.
    pub fn walk_until(self, stop: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |&node| {
            let next = if node != self && stop(node) { node.data().end } else { node.index + 1 };
            (next < self.data().end).then(|| self.at(next))
        })
    }

    /// The nodes of one kind in [`walk`](Self::walk).
    pub fn find(self, kind: Kind) -> impl Iterator<Item = Self> + Clone {
        self.walk().filter(move |node| node.is(kind))
    }

    /// Whether `other` is this node or lies below it.
    pub fn contains(self, other: Self) -> bool {
        (self.index..self.data().end).contains(&other.index)
    }

    /// The value of a string with no substitutions.
    pub fn as_str(self) -> Option<&'t str> {
        self.is(Kind::String).then(|| self.label())
    }

    /// The value under `key` in a map, or of the keyword argument `key` in a call.
    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().filter(|(name, _)| *name == key).last().map(|(_, value)| value)
    }

    /// The keys and values of a map, or the keyword arguments of a call.
    pub fn entries(self) -> impl Iterator<Item = (&'t str, Self)> + Clone {
        let pairs = self.children().filter(|child| child.is(Kind::Pair));
        pairs.filter_map(|pair| Some((pair.label(), pair.value()?)))
    }

    /// The positional arguments of a call.
    pub fn arguments(self) -> impl Iterator<Item = Self> + Clone {
        self.all(Role::Argument).filter(|argument| !argument.is(Kind::Pair))
    }

    /// The last name of what a call calls, or of a name or member itself: `c` for `a.b.c(d)`.
    pub fn last_name(self) -> &'t str {
        match self.kind() {
            Kind::Name | Kind::Member => self.label(),
            Kind::Call => self.child(Role::Callee).map_or("", Self::last_name),
            _ => "",
        }
    }

    /// The names along a chain of members and calls: `[a, b, c]` for `a.b(x).c()`. A chain that
    /// starts at anything but a name starts with `""`.
    pub fn chain(self) -> Vec<&'t str> {
        let inner = |node: &Self| match node.kind() {
            Kind::Member | Kind::Index => node.value(),
            Kind::Call => node.child(Role::Callee),
            _ => None,
        };
        let mut names: Vec<_> =
            std::iter::successors(Some(self), inner)
                .filter(|node| !matches!(node.kind(), Kind::Call | Kind::Index))
                .map(|node| {
                    if matches!(node.kind(), Kind::Name | Kind::Member) { node.label() } else { "" }
                })
                .collect();
        names.reverse();
        names
    }

    /// A hash of this subtree that layout, comments and the style of quotes do not change.
    pub fn fingerprint(self) -> u64 {
        self.walk().fold(0, |hash, node| {
            let Data { kind, role, end, .. } = *node.data();
            let role = if node == self { Role::Item } else { role };
            let shape = u64::from(end - node.index) << 16 | (kind as u64) << 8 | role as u64;
            xxh3_64_with_seed(node.label().as_bytes(), hash ^ shape)
        })
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.tree, other.tree)
    }
}

impl Eq for Node<'_> {}

/// One line for each node of the subtree, indented by depth.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for node in self.walk() {
            let depth = node.ancestors().take_while(|&above| self.contains(above)).count();
            write!(f, "{:1$}", "", 2 * depth)?;
            if node.role() != Role::Item {
                write!(f, "{:?}: ", node.role())?;
            }
            write!(f, "{:?}", node.kind())?;
            if !node.label().is_empty() {
                write!(f, " {:?}", node.label())?;
            }
            for (name, _) in node.data().flags.iter_names() {
                write!(f, " {name}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
