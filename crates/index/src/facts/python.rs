//! The facts of a Python file.

use pawl_syntax::{Kind, Node, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{self, local_name, member_of};
use super::{Exports, Form, Guard, Import, Star, Style, Use};

pub(super) fn exports(root: Node<'_>) -> Exports {
    let mut exports = Exports::default();
    let listed = listed_names(root);
    let mut names = Vec::new();
    for node in root.walk_until(|node| matches!(node.kind(), Kind::Function | Kind::Class)) {
        bindings::bound_by(node, &mut |name| names.push((name, Form::Item)));
        if !node.is(Kind::Import) {
            continue;
        }
        if node.items().next().is_none() {
            names.push((module_name(node), Form::Item));
        }
        for binding in node.items() {
            let module = node.label().to_owned();
            match (binding.label(), local_name(binding)) {
                ("*", _) => exports.stars.push(Star { scope: String::new(), module }),
                (name, local) if name == local => names.push((name, Form::Imported(module))),
                (_, local) => names.push((local, Form::Item)),
            }
        }
    }
    for node in root.walk() {
        match (node.kind(), node.label()) {
            (Kind::Other, "global") => {
                names.extend(node.items().map(|it| (it.label(), Form::Item)));
            }
            (Kind::Name | Kind::Member, _) => {
                exports.has_dynamic_modules |= alters_modules(node);
                exports.is_dynamic |= alters_names(node);
            }
            _ => {}
        }
    }
    for (name, form) in names {
        exports.is_dynamic |= name == "__getattr__";
        exports.define(name, listed.as_ref().is_none_or(|listed| listed.contains(name)), form);
    }
    exports.is_dynamic |= exports.has_dynamic_modules;
    exports
}

/// `__all__`, if it is one plain list.
fn listed_names(root: Node<'_>) -> Option<FxHashSet<&str>> {
    let mut mentions = root.find(Kind::Name).filter(|name| name.label() == "__all__");
    let only =
        mentions.next().filter(|it| it.role() == Role::Target && mentions.next().is_none())?;
    only.parent()?.value().filter(|list| list.is(Kind::List))?.items().map(Node::as_str).collect()
}

fn alters_names(node: Node<'_>) -> bool {
    let is_called = node.is(Kind::Name) && node.role() == Role::Callee;
    let at_top = || !node.ancestors().any(|it| it.is(Kind::Function));
    match node.label() {
        "globals" => is_called,
        "locals" | "vars" | "exec" => is_called && at_top(),
        "__name__" => node.role() == Role::Argument && at_top() && is_given_to_exporter(node),
        "global_enum" | "_convert_" => true,
        _ => false,
    }
}

/// Whether a call is made only for its effect on the module that it is given.
fn is_given_to_exporter(argument: Node<'_>) -> bool {
    argument.parent().is_some_and(|call| call.role() == Role::Item && call.is(Kind::Call))
}

fn alters_modules(node: Node<'_>) -> bool {
    match node.label() {
        "__path__" => node.is(Kind::Name) && node.role() != Role::Argument,
        "meta_path" | "declare_namespace" => true,
        "modules" if node.chain() == ["sys", "modules"] => node.parent().is_some_and(|user| {
            let is_own = user.find(Kind::Name).any(|it| it.label() == "__name__");
            is_own || user.role() == Role::Target || matches!(user.label(), "setdefault" | "update")
        }),
        _ => false,
    }
}

/// The name that `import a.b` or `import a.b as c` binds.
fn module_name(import: Node<'_>) -> &str {
    local_name(import).split('.').next().unwrap_or_default()
}

/// What a local name stands for: one of the file's imports, and the name taken from it.
type Meaning<'t> = (usize, Option<&'t str>);

pub(super) fn imports(root: Node<'_>) -> Vec<Import> {
    let floor = file_guard(root);
    let mut imports: Vec<Import> = Vec::new();
    let mut meanings: FxHashMap<&str, Option<Meaning<'_>>> = FxHashMap::default();
    let mut has_star = false;
    for node in root.find(Kind::Import) {
        let guard =
            guard(node).max(if node.label().starts_with('.') { Guard::None } else { floor });
        let import = |module: &str, style| Import {
            module: module.into(),
            span: node.span(),
            style,
            guard,
            ..Import::default()
        };
        let position = imports.len();
        imports.push(import(node.label(), Style::Statement));
        let mut bound = Vec::new();
        for binding in node.items() {
            has_star |= binding.label() == "*";
            if binding.label() != "*" {
                imports[position].uses.push(Use::new(binding.label(), binding.span()));
                bound.push((local_name(binding), (position, Some(binding.label()))));
            }
        }
        if node.items().next().is_none() {
            if node.child(Role::Alias).is_none() && node.label().contains('.') {
                imports.push(import(module_name(node), Style::Path));
            }
            bound.push((module_name(node), (imports.len() - 1, None)));
        }
        for (name, new) in bound {
            let is_same = |old: &Meaning<'_>| {
                old.1 == new.1 && imports[old.0].module == imports[new.0].module
            };
            meanings.entry(name).and_modify(|old| *old = old.filter(is_same)).or_insert(Some(new));
        }
    }

    let bound = bindings::count(root);
    let probed = probed_members(root);
    let mut free = Vec::new();
    for name in root.find(Kind::Name) {
        match meanings.get(name.label()) {
            Some(&Some((position, taken))) if !bound.contains_key(name.label()) => {
                imports[position].uses.extend(member_use(name, taken, &probed));
            }
            None if has_star && !bound.contains_key(name.label()) => {
                free.push(Use::new(name.label(), name.span()));
            }
            _ => {}
        }
    }
    if has_star {
        imports.push(Import { style: Style::Free, uses: free, ..Import::default() });
    }
    imports.iter_mut().for_each(|import| bindings::dedup(&mut import.uses));
    imports
}

/// The chain of members that starts at `name`, up to the first that the file may itself provide.
fn member_use(name: Node<'_>, taken: Option<&str>, probed: &FxHashSet<&str>) -> Option<Use> {
    let members = std::iter::successors(member_of(name), |&member| member_of(member));
    let members: Vec<_> = members.take(4).take_while(|it| !probed.contains(it.label())).collect();
    let last = members.last().filter(|_| !is_handled(name, &["AttributeError"]))?;
    let path: Vec<_> = taken.into_iter().chain(members.iter().map(|it| it.label())).collect();
    Some(Use::new(path.join("."), last.span()))
}

/// The members that the file assigns, or asks about by name.
fn probed_members(root: Node<'_>) -> FxHashSet<&str> {
    let probes = root.walk().filter_map(|node| match node.kind() {
        Kind::Member if node.role() == Role::Target => Some(node.label()),
        Kind::Call if matches!(node.last_name(), "hasattr" | "setattr" | "getattr") => {
            node.arguments().nth(1)?.as_str()
        }
        Kind::Call if node.last_name() == "object" => {
            node.get("create").and(node.arguments().nth(1)?.as_str())
        }
        _ => None,
    });
    probes.collect()
}

/// The guard that a file puts on all its absolute imports.
fn file_guard(root: Node<'_>) -> Guard {
    let is_guard = |node: Node<'_>| match node.label() {
        "importorskip" | "addsitedir" | "syspath_prepend" | "find_spec" => true,
        "path" | "modules" => node.value().is_some_and(|owner| owner.label() == "sys"),
        _ => false,
    };
    let mut names = root.walk().filter(|it| it.is(Kind::Member) || it.role() == Role::Callee);
    if names.any(is_guard) { Guard::Conditional } else { Guard::None }
}

fn guard(import: Node<'_>) -> Guard {
    if is_handled(import, &["ImportError", "ModuleNotFoundError"]) {
        return Guard::Optional;
    }
    let guards = import.ancestors().map(|above| match above.kind() {
        Kind::Try | Kind::Match => Guard::Conditional,
        Kind::With if above.all(Role::Value).any(|it| !it.is(Kind::Assign)) => Guard::Conditional,
        Kind::If => match above.child(Role::Condition) {
            Some(test) if test.last_name() == "TYPE_CHECKING" => Guard::Typing,
            Some(test) if test.walk().any(|it| it.label() == "__main__") => Guard::None,
            _ => Guard::Conditional,
        },
        _ => Guard::None,
    });
    guards.max().unwrap_or_default()
}

/// Whether a `try` or `with` around `node` expects one of `errors`. A handler for every error counts
/// around a few statements, but not around all of a function's work.
fn is_handled(node: Node<'_>, errors: &[&str]) -> bool {
    let names_error = |it: Node<'_>| it.walk().any(|name| errors.contains(&name.label()));
    node.ancestors().take_while(|it| !it.is(Kind::Function)).any(|above| match above.kind() {
        Kind::With => above.all(Role::Value).any(names_error),
        Kind::Try => above.items().any(|catch| match catch.child(Role::Type) {
            Some(caught) if !matches!(caught.label(), "Exception" | "BaseException") => {
                names_error(caught)
            }
            _ => above.child(Role::Body).is_some_and(|body| {
                body.items().nth(2).is_none() || body.items().all(|it| it.is(Kind::Import))
            }),
        }),
        _ => false,
    })
}
