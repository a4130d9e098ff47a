//! The facts of a JavaScript or TypeScript file, as an ES module or as CommonJS.

use pawl_syntax::{Flags, Kind, Language, Node, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{self, local_name, member_of};
use super::{Exports, Form, Guard, Import, Star, Style, Use};

pub(super) fn exports(root: Node<'_>, text: &str) -> Exports {
    let mut exports = Exports::default();
    // A declaration file exports whatever it declares.
    let is_open = root.language() == Language::Declarations;
    for item in root.items() {
        let is_exported = is_open || item.has(Flags::EXPORTED | Flags::DEFAULT);
        match item.kind() {
            Kind::Class if item.has(Flags::EXTERNAL) => exports.ambient.push(item.label().into()),
            Kind::Export if item.label() == "=" => exports.is_dynamic = true,
            Kind::Export if item.label() == "default" => {
                exports.define("default", true, Form::Item);
            }
            Kind::Import if !item.has(Flags::EXPORTED) => {}
            Kind::Import | Kind::Export => {
                for name in
                    item.items().map(local_name).chain(item.child(Role::Alias).map(Node::label))
                {
                    match specifier(item.label()).filter(|_| name == "*") {
                        Some(module) => exports.stars.push(Star { scope: String::new(), module }),
                        None => exports.define(name, true, Form::Item),
                    }
                }
            }
            _ if item.has(Flags::DEFAULT) => {
                exports.define("default", true, Form::Item);
                exports.define(item.label(), false, Form::Item);
            }
            Kind::Function | Kind::Class => exports.define(item.label(), is_exported, Form::Item),
            Kind::Assign if item.has(Flags::DECLARES) => {
                bindings::pattern(item, &mut |name| exports.define(name, is_exported, Form::Item));
            }
            _ => {}
        }
    }
    // TypeScript takes types from the comments of a JavaScript file.
    exports.is_dynamic |= root.language() == Language::JavaScript
        && (text.contains("@typedef") || text.contains("@callback"));
    let is_module = root.items().any(|it| {
        matches!(it.kind(), Kind::Import | Kind::Export) || it.has(Flags::EXPORTED | Flags::DEFAULT)
    });
    let is_common = common_exports(root, &mut exports);
    if is_common || is_open {
        exports.define("default", true, Form::Item);
    }
    // A plain script may be wrapped for any module system.
    exports.is_dynamic |=
        !is_module && !is_common && (is_open || root.language() == Language::JavaScript);
    exports.is_dynamic |= exports.names.iter().any(|it| it.name == "*");
    exports
}

/// Adds what is assigned to `exports` or `module.exports`, and says whether there is any.
fn common_exports(root: Node<'_>, exports: &mut Exports) -> bool {
    let is_exports = |node: &Node<'_>| {
        node.label() == "exports"
            && (node.is(Kind::Name)
                || node.is(Kind::Member) && node.chain() == ["module", "exports"])
    };
    let mut is_common = false;
    for object in root.walk().filter(is_exports) {
        is_common = true;
        if let Some(member) = member_of(object) {
            exports.define(member.label(), true, Form::Item);
            continue;
        }
        let assignment =
            object.parent().filter(|it| object.role() == Role::Target && it.role() == Role::Item);
        let map = assignment.and_then(Node::value).filter(|it| it.is(Kind::Map));
        exports.is_dynamic |= map.is_none();
        for pair in map.iter().flat_map(|map| map.items()) {
            exports.is_dynamic |= !pair.is(Kind::Pair) || !is_identifier(pair.label());
            if is_identifier(pair.label()) {
                exports.define(pair.label(), true, Form::Item);
            }
        }
    }
    is_common
}

fn is_identifier(key: &str) -> bool {
    !key.is_empty() && key.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '$'))
}

/// The module that `text` names. A URL or a query may hold a secret, and names nothing checkable.
fn specifier(text: &str) -> Option<String> {
    (!text.is_empty() && !text.contains("//") && !text.contains(['?', '!'])).then(|| text.into())
}

pub(super) fn imports(root: Node<'_>) -> Vec<Import> {
    let bound = bindings::count(root);
    let called: FxHashSet<_> =
        root.find(Kind::Call).filter_map(|call| call.chain().first().copied()).collect();
    let mocked = virtual_mocks(root);
    let mut imports = Vec::new();
    let mut namespaces = FxHashMap::default();
    for node in root.walk() {
        let Some(module) = module_of(node).and_then(specifier) else { continue };
        let guard = if mocked.contains(&*module) { Guard::Optional } else { guard(node) };
        let mut import = Import { module, span: node.span(), guard, ..Import::default() };
        let namespace = if node.is(Kind::Import) {
            let is_run = |binding| called.contains(local_name(binding));
            let may_be_types =
                node.language() != Language::JavaScript && node.items().next().is_some();
            if node.has(Flags::TYPE_ONLY) || may_be_types && !node.items().any(is_run) {
                import.style = Style::Types;
            }
            let (stars, named): (Vec<_>, Vec<_>) = node.items().partition(|it| it.label() == "*");
            import.uses.extend(named.iter().map(|it| Use::new(it.label(), it.span())));
            let alias = stars.first().unwrap_or(&node).child(Role::Alias);
            alias
                .map(Node::label)
                .filter(|name| !bound.contains_key(name) && !node.has(Flags::EXPORTED))
        } else {
            if node.has(Flags::TYPE_ONLY) {
                import.style = Style::Types;
            }
            call_uses(node, &mut import.uses).filter(|name| bound.get(name) == Some(&1))
        };
        namespaces.extend(namespace.map(|name| (name, imports.len())));
        imports.push(import);
    }
    if !namespaces.is_empty() {
        let assigned = root.find(Kind::Member).filter(|it| it.role() == Role::Target);
        let assigned: FxHashSet<_> = assigned.map(Node::label).collect();
        for name in root.find(Kind::Name) {
            if let Some(&position) = namespaces.get(name.label()) {
                imports[position]
                    .uses
                    .extend(member_use(name).filter(|it| !assigned.contains(&*it.name)));
            }
        }
    }
    imports.iter_mut().for_each(|import| bindings::dedup(&mut import.uses));
    imports
}

fn module_of(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        Kind::Import => Some(node.label()),
        Kind::Call => {
            let callee = node.child(Role::Callee).filter(|it| it.is(Kind::Name))?;
            let loads = matches!(callee.label(), "require" | "import");
            node.arguments().next().filter(|_| loads)?.as_str()
        }
        _ => None,
    }
}

/// Adds the names that are taken straight from a `require` or `import()`, and returns the variable
/// that holds a required module.
fn call_uses<'t>(call: Node<'t>, uses: &mut Vec<Use>) -> Option<&'t str> {
    uses.extend(member_use(call));
    let target = call
        .parent()
        .filter(|it| it.has(Flags::DECLARES) && call.role() == Role::Value)?
        .child(Role::Target)?;
    let has_default = |pair: &Node<'_>| pair.value().is_some_and(|it| it.is(Kind::Assign));
    let pairs = target
        .items()
        .filter(|it| it.is(Kind::Pair) && is_identifier(it.label()) && !has_default(it));
    uses.extend(pairs.map(|pair| Use::new(pair.label(), pair.span())));
    target.is(Kind::Name).then(|| target.label())
}

/// The member that is taken from the module `owner`, unless the code only asks whether it is there.
fn member_use(owner: Node<'_>) -> Option<Use> {
    const INHERITED: &[&str] =
        &["then", "catch", "finally", "default", "hasOwnProperty", "toString", "__esModule"];
    let member = member_of(owner).filter(|it| !INHERITED.contains(&it.label()))?;
    let user = member.parent()?;
    let is_probe = match user.kind() {
        Kind::Unary => true,
        Kind::Binary => matches!(user.label(), "&&" | "||" | "??" | "==" | "===" | "!=" | "!=="),
        Kind::Call => member.role() == Role::Argument && user.last_name() == "expect",
        _ => member.role() == Role::Condition,
    };
    (!is_probe).then(|| Use::new(member.label(), member.span()))
}

/// The modules that a test replaces with a factory of its own.
fn virtual_mocks(root: Node<'_>) -> FxHashSet<&str> {
    let mocks = root.find(Kind::Call).filter(|call| matches!(call.last_name(), "mock" | "doMock"));
    mocks
        .filter(|call| call.arguments().nth(2).is_some())
        .filter_map(|call| call.arguments().next()?.as_str())
        .collect()
}

fn guard(import: Node<'_>) -> Guard {
    if member_of(import).is_some_and(|it| it.label() == "catch") {
        return Guard::Optional;
    }
    let guards = import.ancestors().map(|above| match above.kind() {
        Kind::Try => Guard::Optional,
        Kind::Class if above.has(Flags::EXTERNAL) => Guard::Optional,
        Kind::Call if above.last_name() == "expect" || above.last_name() == "throws" => {
            Guard::Optional
        }
        Kind::If | Kind::Binary | Kind::Match => Guard::Conditional,
        _ => Guard::None,
    });
    guards.max().unwrap_or_default()
}
