//! The symbols of a file that has a tree.

use pawl_syntax::{Flags, Kind, Node, Role, Span};

use super::{Found, NameUse, SymbolKind, UseForm};
use crate::File;

/// Keys below this depth are data, and so is a file with more than [`MAX_KEYS`].
const MAX_KEY_DEPTH: usize = 4;
const MAX_KEYS: usize = 2_000;

pub(super) fn declarations(file: &File<'_>) -> Vec<Found> {
    let Some(root) = file.tree().map(pawl_syntax::Tree::root) else { return Vec::new() };
    let outside =
        root.walk_until(|it| matches!(it.kind(), Kind::Function | Kind::Assign | Kind::Call));
    let mut found: Vec<_> = outside
        .flat_map(|node| declared(node).into_iter().map(move |(name, kind)| (node, name, kind)))
        .map(|(node, name, kind)| Found {
            name: qualified(node, name),
            kind,
            span: node.span(),
            head: head(node, kind),
        })
        .collect();
    found.extend(root.walk().filter_map(embedded));
    found
}

/// The names that a statement declares.
fn declared(node: Node<'_>) -> Vec<(&str, SymbolKind)> {
    let mut names = match node.kind() {
        Kind::Function => vec![(node.label(), SymbolKind::Function)],
        Kind::Class if !node.has(Flags::EXTENDS) => vec![(node.label(), SymbolKind::Type)],
        Kind::Assign
            if matches!(node.label(), "=" | ":=" | "")
                && node.value().is_none_or(|it| it.chain().first() != Some(&"require")) =>
        {
            let kind = match node.value().map(Node::kind) {
                Some(Kind::Function) => SymbolKind::Function,
                _ if node.has(Flags::TYPE_ONLY) => SymbolKind::Type,
                _ => SymbolKind::Variable,
            };
            let targets = node.all(Role::Target).flat_map(|target| target.items().chain([target]));
            // `exports.total = () => …` declares, and `settings.debug = true` does not.
            let is_new = |it: &Node<'_>| {
                it.is(Kind::Name) || it.is(Kind::Member) && kind == SymbolKind::Function
            };
            targets.filter(is_new).map(|it| (it.label(), kind)).collect()
        }
        _ => Vec::new(),
    };
    names.retain(|(name, _)| !matches!(*name, "" | "_"));
    names
}

fn qualified(node: Node<'_>, name: &str) -> String {
    let holders = node
        .ancestors()
        .filter(|it| it.is(Kind::Class) || it.is(Kind::Module) && it.parent().is_some());
    let receiver =
        node.child(Role::Receiver).and_then(|it| it.child(Role::Type)?.find(Kind::Name).next());
    let mut names: Vec<_> = [name]
        .into_iter()
        .chain(receiver.into_iter().chain(holders).map(Node::label))
        .filter(|it| !it.is_empty())
        .collect();
    names.reverse();
    names.join(".")
}

/// From after the decorators up to the body. A variable's value is left out, since it may be anything.
fn head(node: Node<'_>, kind: SymbolKind) -> Span {
    let function = node.value().filter(|_| kind == SymbolKind::Function).unwrap_or(node);
    let body = function
        .child(Role::Body)
        .or_else(|| function.items().next())
        .or_else(|| node.value().filter(|_| kind == SymbolKind::Variable));
    let end = body.map_or(node.span().end, |it| it.span().start);
    let declared = node.children().filter(|it| {
        !matches!(it.role(), Role::Decorator | Role::Body | Role::Item) && it.span().end <= end
    });
    let decorators = node
        .all(Role::Decorator)
        .map(|it| it.span().end)
        .filter(|&it| declared.clone().all(|part| it <= part.span().start) && it <= end);
    Span { start: decorators.max().unwrap_or(node.span().start), end }
}

/// The tables that code defines, and the ids in JSX.
fn embedded(node: Node<'_>) -> Option<Found> {
    let first = || node.arguments().next().and_then(Node::as_str);
    let (name, kind) = match node.kind() {
        Kind::Assign
            if matches!(node.child(Role::Target)?.label(), "__tablename__" | "db_table") =>
        {
            (node.value()?.as_str()?.to_owned(), SymbolKind::Table)
        }
        Kind::Class if is_model(node) => (node.label().to_lowercase(), SymbolKind::Table),
        Kind::Call if node.has(Flags::JSX) => (
            format!(
                "#{}",
                node.get("id")
                    .or_else(|| node.arguments().find_map(|it| it.get("id")))?
                    .as_str()?
            ),
            SymbolKind::HtmlId,
        ),
        Kind::Call
            if matches!(
                node.last_name(),
                "create_table"
                    | "createTable"
                    | "pgTable"
                    | "sqliteTable"
                    | "mysqlTable"
                    | "Entity"
            ) =>
        {
            (first()?.to_owned(), SymbolKind::Table)
        }
        Kind::Call if node.last_name() == "Table" && node.arguments().nth(2).is_some() => {
            (first()?.to_owned(), SymbolKind::Table)
        }
        _ => return None,
    };
    Some(Found { name, kind, span: node.span(), head: Span::default() })
}

/// A Django, Flask-SQLAlchemy or SQLModel class that leaves its table's name to the library.
fn is_model(class: Node<'_>) -> bool {
    let is_mapped =
        class.all(Role::Base).any(|base| matches!(base.chain()[..], ["models" | "db", "Model"]))
            || class.get("table").is_some();
    is_mapped
        && !class.walk().any(|it| {
            it.role() == Role::Target
                && matches!(it.label(), "__tablename__" | "db_table" | "abstract")
        })
}

pub(super) fn keys(file: &File<'_>) -> Vec<Found> {
    let pairs = file
        .tree()
        .into_iter()
        .flat_map(|tree| tree.root().walk_until(|it| it.is(Kind::List)))
        .filter(|it| it.is(Kind::Pair));
    let found = pairs.filter_map(|pair| {
        let mut names: Vec<_> = [pair]
            .into_iter()
            .chain(pair.ancestors())
            .filter(|it| it.is(Kind::Pair))
            .map(Node::label)
            .collect();
        names.reverse();
        (names.len() <= MAX_KEY_DEPTH).then(|| Found {
            name: names.join("."),
            kind: SymbolKind::ConfigKey,
            span: pair.span(),
            head: Span::default(),
        })
    });
    Some(found.take(MAX_KEYS + 1).collect::<Vec<_>>())
        .filter(|all| all.len() <= MAX_KEYS)
        .unwrap_or_default()
}

pub(super) fn uses(file: &File<'_>) -> Vec<NameUse> {
    let nodes = file.tree().into_iter().flat_map(|tree| tree.root().walk());
    let uses = nodes.flat_map(|node| {
        let is_required = || {
            node.ancestors()
                .take(4)
                .any(|it| it.value().is_some_and(|value| value.last_name() == "require"))
        };
        let form = match node.kind() {
            Kind::Import | Kind::Binding => Some(UseForm::Imported),
            Kind::Name
                if node.role() == Role::Alias || node.language().is_script() && is_required() =>
            {
                Some(UseForm::Imported)
            }
            Kind::Name if node.role() != Role::Target => Some(UseForm::Bare),
            Kind::Member => Some(UseForm::Member),
            _ => None,
        };
        let names = form.into_iter().flat_map(move |form| {
            node.label().split(['.', '/', ':']).map(move |name| (name, form))
        });
        names.map(move |(name, form)| NameUse {
            line: file.line_at(node.span().start),
            name: NameUse::hash(name),
            form,
        })
    });
    uses.collect()
}
