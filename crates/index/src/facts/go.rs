//! The facts of a Go file.

use pawl_syntax::{Flags, Kind, Node, Role, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{self, member_of};
use super::{Exports, Form, Import, Style, Use};

const PREDECLARED: &str = "_ any append bool byte cap clear close comparable complex complex128 \
    complex64 copy delete error float32 float64 imag int int16 int32 int64 int8 iota len make max \
    min new panic print println real recover rune string uint uint16 uint32 uint64 uint8 uintptr \
    false nil true";

pub(super) fn exports(root: Node<'_>, text: &str) -> Exports {
    let is_generating = text.contains("//go:generate");
    let mut exports = Exports { is_generating, ..Exports::default() };
    let mut define =
        |name: &str| exports.define(name, name.starts_with(char::is_uppercase), Form::Item);
    for item in root.items().filter(|item| item.child(Role::Receiver).is_none()) {
        match item.kind() {
            Kind::Function | Kind::Class => define(item.label()),
            Kind::Assign => bindings::pattern(item, &mut define),
            _ => {}
        }
    }
    exports
}

pub(super) fn imports(root: Node<'_>) -> Vec<Import> {
    let mut imports = Vec::new();
    let mut packages = FxHashMap::default();
    for node in root.find(Kind::Import) {
        let name = node.child(Role::Alias).map_or_else(|| usual_name(node.label()), Node::label);
        packages.insert(name, imports.len());
        imports.push(Import {
            module: node.label().into(),
            span: node.span(),
            ..Import::default()
        });
    }
    let (bound, members) = bound_names(root);
    let mut free = Vec::new();
    for name in root.find(Kind::Name) {
        let label = name.label();
        if name.role() == Role::Alias || bound.contains(label) || members.contains(&name.span()) {
            continue;
        }
        match (packages.get(label), member_of(name)) {
            (Some(&position), Some(member)) => {
                imports[position].uses.push(Use::new(member.label(), member.span()));
            }
            _ => free.push(name),
        }
    }
    // A package's name need not follow from its path, so an import that seems unused may be any name.
    let is_unused = |(name, &position): (&&str, &usize)| {
        imports[position].uses.is_empty() && *name != "_" && !bound.contains(name)
    };
    let has_stranger = packages.iter().any(is_unused);
    let predeclared: FxHashSet<_> = PREDECLARED.split(' ').collect();
    free.retain(|&name| {
        !(predeclared.contains(name.label()) || has_stranger && member_of(name).is_some())
    });
    if !packages.contains_key(".") {
        let uses = free.iter().map(|name| Use::new(name.label(), name.span())).collect();
        imports.push(Import { style: Style::Free, uses, ..Import::default() });
    }
    imports.iter_mut().for_each(|import| bindings::dedup(&mut import.uses));
    imports
}

/// The names that the file declares, and the places of the fields, which bind nothing.
fn bound_names(root: Node<'_>) -> (FxHashSet<&str>, FxHashSet<Span>) {
    let (mut bound, mut fields) = (FxHashSet::default(), FxHashSet::default());
    for node in root.walk() {
        let Some(parent) = node.parent() else { continue };
        let is_member = parent.is(Kind::Class) || node.child(Role::Receiver).is_some();
        match node.kind() {
            Kind::Assign if is_member => {
                fields.extend(node.all(Role::Target).flat_map(Node::walk).map(Node::span));
            }
            Kind::Assign if node.has(Flags::DECLARES) => {
                bindings::pattern(node, &mut |name| _ = bound.insert(name));
            }
            // The `T` of `func (l List[T])`.
            Kind::Index if parent.role() == Role::Receiver => {
                bound.extend(node.all(Role::Argument).map(Node::label));
            }
            Kind::Function if is_member => {}
            _ if parent.is(Kind::Assign) => {}
            _ => bindings::bound_by(node, &mut |name| _ = bound.insert(name)),
        }
    }
    (bound, fields)
}

/// The name that a package at `path` has by convention.
fn usual_name(path: &str) -> &str {
    let is_version = |part: &str| {
        part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok_and(|it| it > 1))
    };
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let last = last.strip_prefix("go-").unwrap_or(last);
    last.split(['.', '-']).next().unwrap_or(last)
}
