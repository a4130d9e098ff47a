//! The facts of a Rust file.

use pawl_syntax::{Flags, Kind, Node, Role};
use rustc_hash::FxHashSet;

use super::bindings::{self, local_name, member_of};
use super::{Exports, Form, Guard, Import, Star, Style, Use};

/// Attributes and derives that are known to add no name to their module.
const INERT: &str = "Args Clone Copy Debug Default Deserialize Display Eq Error Hash JsonSchema Ord \
    Parser PartialEq PartialOrd Serialize Subcommand ValueEnum allow arg async_trait cfg clap cold \
    command deny deprecated derive doc expect feature forbid ignore inline instrument macro_export \
    macro_use main must_use no_mangle no_std non_exhaustive path repr serde should_panic skip test \
    track_caller warn";

/// What may stand before `::` without being a module or a crate.
const PRIMITIVES: &str =
    "_ bool char f16 f32 f64 f128 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize";

pub(super) fn exports(root: Node<'_>) -> Exports {
    let mut exports = Exports::default();
    root.items().for_each(|item| add_item(item, "", &mut exports));
    exports
}

fn add_item(item: Node<'_>, scope: &str, exports: &mut Exports) {
    exports.is_generating |= item.all(Role::Decorator).any(may_generate);
    let mut define =
        |name: &str, form| exports.define(&join(scope, name), item.has(Flags::EXPORTED), form);

    match item.kind() {
        Kind::Module if item.has(Flags::EXTERNAL) => {
            define(item.label(), Form::FileModule(explicit_path(item)));
        }
        Kind::Module => {
            define(item.label(), Form::InlineModule);
            item.items().for_each(|inner| add_item(inner, &join(scope, item.label()), exports));
        }
        Kind::Function | Kind::Class if !item.has(Flags::EXTENDS) => {
            define(item.label(), Form::Item);
        }
        Kind::Assign => bindings::pattern(item, &mut |name| define(name, Form::Item)),
        Kind::Import if item.has(Flags::EXTERNAL) => {
            define(local_name(item), Form::Crate(item.label().into()));
        }
        Kind::Import => {
            for (name, path) in imported_names(item) {
                define(name, Form::Imported(path));
            }
            if item.items().any(|binding| binding.label() == "*") {
                exports.stars.push(Star { scope: scope.into(), module: item.label().into() });
            }
        }
        Kind::Other if item.label() == "extern" => {
            item.items().for_each(|it| add_item(it, scope, exports));
        }
        Kind::Other if item.label() == "macro_rules" => {
            item.all(Role::Target)
                .for_each(|name| exports.define(&join(scope, name.label()), true, Form::Item));
        }
        Kind::Call | Kind::Other => add_macro(item, scope, exports),
        _ => {}
    }
}

/// Most macros among items pass on the items that they are given, or define names that they are given.
fn add_macro(call: Node<'_>, scope: &str, exports: &mut Exports) {
    let is_item = |it: &Node<'_>| {
        it.has(Flags::MACRO | Flags::DECLARES)
            || matches!(it.kind(), Kind::Module | Kind::Class | Kind::Function | Kind::Import)
    };
    let (items, rest): (Vec<_>, Vec<_>) = call
        .children()
        .filter(|it| matches!(it.role(), Role::Argument | Role::Item))
        .partition(is_item);
    let names: Vec<_> = rest
        .iter()
        .flat_map(|it| it.walk())
        .filter(|it| {
            matches!(
                it.kind(),
                Kind::Name
                    | Kind::Member
                    | Kind::Module
                    | Kind::Class
                    | Kind::Function
                    | Kind::Binding
            )
        })
        .collect();
    let is_blind = call.last_name().starts_with("include")
        || rest.iter().any(|it| it.is(Kind::Pair))
        || items.is_empty() && names.is_empty() && call.last_name() != "compile_error";
    if is_blind {
        exports.define(&join(scope, "*"), true, Form::InMacro);
    }
    exports.stars.push(Star { scope: scope.into(), module: String::new() });
    items.into_iter().for_each(|item| add_item(item, scope, exports));
    for name in names {
        exports.define(&join(scope, name.label()), true, Form::InMacro);
    }
}

fn may_generate(attribute: Node<'_>) -> bool {
    let is_inert = |node: Node<'_>| INERT.split(' ').any(|name| name == node.last_name());
    match attribute.last_name() {
        "cfg_attr" => attribute.all(Role::Argument).skip(1).any(may_generate),
        "derive" => !attribute.arguments().all(is_inert),
        _ => !is_inert(attribute),
    }
}

/// The `#[path]` of a module; empty if that depends on the configuration.
fn explicit_path(module: Node<'_>) -> Option<String> {
    module.all(Role::Decorator).find_map(|attribute| match attribute.last_name() {
        "path" => {
            Some(attribute.arguments().next().and_then(Node::as_str).unwrap_or_default().into())
        }
        "cfg_attr" => attribute.get("path").map(|_| String::new()),
        _ => None,
    })
}

/// Each name that `import` binds, with its path.
fn imported_names(import: Node<'_>) -> Vec<(&str, String)> {
    let module = import.label();
    let own = module.rsplit("::").next().unwrap_or(module);
    if import.items().next().is_none() {
        return vec![(import.child(Role::Alias).map_or(own, Node::label), module.into())];
    }
    let names = import.items().filter_map(|binding| match (binding.label(), local_name(binding)) {
        ("*", _) => None,
        ("self", local) => Some((if local == "self" { own } else { local }, module.into())),
        (name, local) => Some((local, join(module, name))),
    });
    names.collect()
}

fn join(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.into() } else { format!("{scope}::{name}") }
}

pub(super) fn imports(root: Node<'_>, text: &str) -> Vec<Import> {
    let (local, has_local_star) = local_names(root);
    let is_checkable = |node: Node<'_>, head: &str| {
        let is_anchored = matches!(head, "crate" | "self" | "super");
        let in_block = || node.ancestors().any(|it| it.is(Kind::Block));
        is_anchored
            || !(head.starts_with(char::is_uppercase)
                || (has_local_star || local.contains(head)) && in_block())
    };
    let mut seen = FxHashSet::default();
    let mut imports = Vec::new();
    for node in root.walk() {
        let found = match node.kind() {
            Kind::Import => Some(statement(node)),
            Kind::Module if node.has(Flags::EXTERNAL) => Some(Import {
                module: node.label().into(),
                style: Style::Declaration,
                ..Import::default()
            }),
            Kind::Name => path(node, text),
            _ => None,
        };
        let Some(mut import) = found else { continue };
        let head = import.module.trim_start_matches("::").split("::").next().unwrap_or_default();
        let Some(scope) = scope(node).filter(|_| is_checkable(node, head)) else { continue };
        (import.scope, import.guard) = (scope, guard(node));
        import.span = import
            .uses
            .first()
            .filter(|_| import.style == Style::Path)
            .map_or(node.span(), |it| it.span);
        let is_repeat = import.style == Style::Path
            && !seen.insert((
                import.scope.clone(),
                import.module.clone(),
                import.uses[0].name.clone(),
            ));
        if !is_repeat {
            imports.push(import);
        }
    }
    imports
}

fn statement(import: Node<'_>) -> Import {
    let named = import.items().filter(|it| !matches!(it.label(), "*" | "self"));
    let uses = named.map(|it| Use::new(it.label(), it.span())).collect();
    let root = if import.has(Flags::EXTERNAL) && import.label() != "self" { "::" } else { "" };
    Import { module: format!("{root}{}", import.label()), uses, ..Import::default() }
}

/// The path that starts at `name`, as a use of its last segment.
fn path<'t>(name: Node<'t>, text: &str) -> Option<Import> {
    let is_segment = |member: &Node<'_>| {
        let before = text.get(..(member.span().end as usize).saturating_sub(member.label().len()));
        before.is_some_and(|it| it.ends_with("::"))
    };
    let next = |node: Node<'t>| member_of(node).filter(is_segment);
    let segments: Vec<_> = std::iter::successors(Some(name), |&node| next(node)).collect();
    let (last, before) = segments.split_last().filter(|(_, before)| !before.is_empty())?;
    if PRIMITIVES.split(' ').any(|it| it == name.label()) {
        return None;
    }
    let is_global = text.get(..name.span().start as usize).is_some_and(|it| it.ends_with("::"));
    let module = is_global.then_some("").into_iter().chain(before.iter().map(|it| it.label()));
    let module = module.collect::<Vec<_>>().join("::");
    let uses = vec![Use::new(last.label(), last.span())];
    Some(Import { module, style: Style::Path, uses, ..Import::default() })
}

/// The inline module that `node` is in. `None` where a path may mean something else: in the input of
/// a macro that is not an ordinary expression, in most attributes, or in a function's own module.
fn scope(node: Node<'_>) -> Option<String> {
    const EXPRESSIONS: &str = "assert assert_eq assert_ne bail debug ensure eprint eprintln error \
        format info matches panic print println trace vec warn write writeln";
    let mut modules = Vec::new();
    for above in std::iter::once(node).chain(node.ancestors()).filter(|it| it.parent().is_some()) {
        let is_callee = || above.child(Role::Callee).is_some_and(|callee| callee.contains(node));
        let is_opaque = match above.kind() {
            _ if above.role() == Role::Decorator => {
                above.chain() != ["derive"]
                    && !matches!(above.last_name(), "main" | "test" | "instrument" | "async_trait")
            }
            Kind::Call if above.has(Flags::MACRO) => {
                !is_callee() && !EXPRESSIONS.split(' ').any(|it| it == above.last_name())
            }
            Kind::Function => !modules.is_empty() || node.is(Kind::Module),
            _ => false,
        };
        if is_opaque {
            return None;
        }
        if above.is(Kind::Module) && above != node {
            modules.push(above.label());
        }
    }
    modules.reverse();
    Some(modules.join("::"))
}

/// The names that blocks bring into scope, and whether one of them takes a whole module.
fn local_names(root: Node<'_>) -> (FxHashSet<&str>, bool) {
    let (mut names, mut has_star) = (FxHashSet::default(), false);
    for item in root.find(Kind::Block).flat_map(Node::items) {
        match item.kind() {
            Kind::Module | Kind::Class => _ = names.insert(item.label()),
            Kind::Import => {
                names.extend(imported_names(item).into_iter().map(|(name, _)| name));
                has_star |= item.items().any(|binding| binding.label() == "*");
            }
            _ => {}
        }
    }
    (names, has_star)
}

fn guard(node: Node<'_>) -> Guard {
    let attributes = std::iter::once(node)
        .chain(node.ancestors())
        .flat_map(|it| it.children().take_while(|child| child.role() == Role::Decorator));
    let mut conditions =
        attributes.filter(|it| it.last_name() == "cfg").flat_map(|it| it.all(Role::Argument));
    if conditions.any(|it| it.label() != "test") { Guard::Conditional } else { Guard::None }
}
