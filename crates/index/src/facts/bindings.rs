//! Which names a file binds, and where it uses them.
//!
//! Scopes are ignored. A name that is bound twice anywhere in a file is one that facts are silent on.

use pawl_syntax::{Kind, Language, Node, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Use;

/// How many times the code below `root` binds each name, other than by an import statement.
pub(super) fn count(root: Node<'_>) -> FxHashMap<&str, usize> {
    let mut counts = FxHashMap::default();
    root.walk().for_each(|node| bound_by(node, &mut |name| *counts.entry(name).or_default() += 1));
    counts
}

/// Reports the names that `node` itself binds.
pub(super) fn bound_by<'t>(node: Node<'t>, found: &mut impl FnMut(&'t str)) {
    match node.kind() {
        Kind::Function | Kind::Class | Kind::Parameter if !node.label().is_empty() => {
            found(node.label());
        }
        _ if node.role() == Role::Target && binds_target(node) => pattern(node, found),
        _ => {}
    }
}

fn binds_target(target: Node<'_>) -> bool {
    target.parent().is_some_and(|parent| match parent.kind() {
        Kind::Pair => false,
        Kind::Case => target.language() == Language::Python,
        _ => true,
    })
}

/// Reports the names in a pattern.
pub(super) fn pattern<'t>(node: Node<'t>, found: &mut impl FnMut(&'t str)) {
    match node.kind() {
        Kind::Name => found(node.label()),
        Kind::Member | Kind::Index => {}
        Kind::Assign => node.all(Role::Target).for_each(|target| pattern(target, found)),
        _ => {
            let parts =
                node.children().filter(|it| !matches!(it.role(), Role::Callee | Role::Type));
            parts.for_each(|part| pattern(part, found));
        }
    }
}

/// The name that an import or one of its bindings has in the file.
pub(super) fn local_name(node: Node<'_>) -> &str {
    node.child(Role::Alias).unwrap_or(node).label()
}

/// The member that is taken from `node`, if any.
pub(super) fn member_of(node: Node<'_>) -> Option<Node<'_>> {
    node.parent().filter(|parent| parent.is(Kind::Member) && node.role() == Role::Value)
}

/// Keeps the first use of each name.
pub(super) fn dedup(uses: &mut Vec<Use>) {
    let mut seen = FxHashSet::default();
    uses.retain(|it| seen.insert(it.name.clone()));
}
