//! A tool's settings as a flat list, whatever the format of their file.

use pawl_core::words::{contains_any, listed};
use pawl_index::{File, paths};
use pawl_syntax::{Kind, Language, Node, Role, Span};

/// The key of whatever settings are taken from elsewhere: a preset, an import or a base file.
pub(super) const INHERITED: &str = "extends";

/// How many names or base files are followed in a row.
const MAX_HOPS: usize = 4;

/// One scalar. A list gives an entry for each of its items.
#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub(super) file: File<'a>,
    pub(super) span: Span,
    /// As `tools.rs` writes keys.
    pub(super) key: String,
    /// The last part of the key, as the file writes it.
    pub(super) name: String,
    /// The files or modules that an override is for; empty if it is for all.
    pub(super) scope: String,
    pub(super) value: String,
    /// Whether this follows another item of its list.
    pub(super) is_later: bool,
}

impl Entry<'_> {
    pub(super) fn says_the_same(&self, other: &Entry<'_>) -> bool {
        (&self.key, &self.value) == (&other.key, &other.value)
    }
}

/// The settings in `section`, where a last `*` takes in its subsections. `None` if it is absent.
pub(super) fn read<'a>(file: &File<'a>, section: &str) -> Option<Vec<Entry<'a>>> {
    let mut entries = with_bases(file, MAX_HOPS);
    if section.is_empty() {
        return Some(entries);
    }
    let mut is_present = false;
    entries.retain_mut(|entry| {
        let rest = match section.strip_suffix('*') {
            Some(prefix) => entry.key.strip_prefix(prefix).and_then(|it| it.rsplit('.').next()),
            None => entry.key.strip_prefix(section).and_then(|it| it.strip_prefix('.')),
        };
        let key = rest.map(str::to_owned);
        is_present |= key.is_some();
        key.map(|key| entry.key = key).is_some() || entry.key == INHERITED
    });
    is_present.then_some(entries)
}

/// The entries of `file`, after those of the files that it extends and does not override.
fn with_bases<'a>(file: &File<'a>, hops: usize) -> Vec<Entry<'a>> {
    let own = flatten(file);
    let bases = own.iter().filter(|entry| hops > 0 && entry.key == INHERITED).filter_map(|entry| {
        let path = paths::join(paths::folder(file.path()), &entry.value)?;
        file.index().file(&path).or_else(|| file.index().file(&format!("{path}.json")))
    });
    let inherited = bases.take(MAX_HOPS).flat_map(|base| with_bases(&base, hops - 1));
    let kept: Vec<_> = inherited.filter(|it| own.iter().all(|entry| entry.key != it.key)).collect();
    [kept, own].concat()
}

fn flatten<'a>(file: &File<'a>) -> Vec<Entry<'a>> {
    let place = Entry {
        file: file.clone(),
        span: Span::default(),
        key: String::new(),
        name: String::new(),
        scope: String::new(),
        value: String::new(),
        is_later: false,
    };
    let mut entries = Vec::new();
    match file.root() {
        Some(root) if root.language().is_script() => {
            let exported = root.items().filter(|it| {
                it.is(Kind::Export)
                    || it.is(Kind::Assign)
                        && it.child(Role::Target).is_some_and(|it| it.last_name() == "exports")
            });
            for value in exported.filter_map(Node::value) {
                visit(value, &place, MAX_HOPS, &mut entries);
            }
        }
        Some(root) => root.items().for_each(|it| visit(it, &place, 0, &mut entries)),
        None if file.name().ends_with("ignore") => {
            let lines =
                super::runners::lines(file.text()).filter(|(_, line)| !line.starts_with('#'));
            entries.extend(lines.map(|(span, line)| Entry {
                span,
                value: line.to_owned(),
                ..below(&place, "ignores")
            }));
        }
        None => {}
    }
    entries
}

fn visit<'a>(node: Node<'_>, place: &Entry<'a>, hops: usize, entries: &mut Vec<Entry<'a>>) {
    let at = |value: &str| Entry { span: node.span(), value: value.to_owned(), ..place.clone() };
    match node.kind() {
        Kind::Map => {
            let place = Entry { scope: scope(node, place), is_later: false, ..place.clone() };
            node.items().for_each(|item| visit(item, &place, hops, entries));
        }
        Kind::Pair => node
            .value()
            .into_iter()
            .for_each(|it| visit(it, &below(place, node.label()), hops, entries)),
        // Selecting nothing differs from selecting the default.
        Kind::List if place.name == "select" && node.items().next().is_none() => {
            entries.push(at(""));
        }
        Kind::List => {
            for (position, item) in node.items().enumerate() {
                visit(item, &Entry { is_later: position > 0, ..place.clone() }, hops, entries);
            }
        }
        Kind::String if node.language() == Language::Ini => {
            entries.extend(ini_items(node, place).map(at));
        }
        Kind::String | Kind::Number | Kind::Bool => entries.push(at(node.label())),
        Kind::Name | Kind::Member => match definition(node).filter(|_| hops > 0) {
            Some(value) => visit(value, place, hops - 1, entries),
            None if place.key.is_empty()
                || node.parent().is_some_and(|it| !it.is(Kind::Pair))
                    && place.key.matches('.').count() == 0 =>
            {
                entries.push(Entry { key: INHERITED.to_owned(), ..at(&node.chain().join(".")) });
            }
            None => entries.push(at(&node.chain().join("."))),
        },
        Kind::Call => {
            let place = match node.last_name() {
                name @ ("globalIgnores" | "extends") => &below(place, name),
                _ => place,
            };
            let callee = node.chain().join(".");
            if place.key.is_empty() && !contains_any(&callee, "onfig extends") {
                entries.push(Entry { key: INHERITED.to_owned(), ..at(&callee) });
            }
            node.arguments().for_each(|argument| visit(argument, place, hops, entries));
        }
        _ => {
            let parts = node
                .children()
                .filter(|it| !matches!(it.role(), Role::Type | Role::Parameter | Role::Condition));
            parts.for_each(|part| visit(part, place, hops, entries));
        }
    }
}

/// The place under `name`.
fn below<'a>(place: &Entry<'a>, name: &str) -> Entry<'a> {
    let mut place = Entry { name: name.to_owned(), ..place.clone() };
    let (name, modules) =
        name.strip_prefix("mypy-").map_or((name, ""), |modules| ("mypy", modules));
    place.scope += modules;
    // These only group settings, which mean the same without them.
    if !listed("lint overrides compilerOptions executionEnvironments", name) {
        let name = if name == "extend" { INHERITED } else { name };
        let dot = if place.key.is_empty() { "" } else { "." };
        place.key += &format!("{dot}{}", name.to_lowercase().replace('-', "_"));
    }
    place
}

/// What the settings in `map` are for, if it is one of a list of overrides.
fn scope(map: Node<'_>, place: &Entry<'_>) -> String {
    let is_override =
        map.parent().is_some_and(|parent| matches!(parent.kind(), Kind::List | Kind::Call));
    let limits = map
        .entries()
        .filter(|(key, _)| is_override && listed("files module include includes path root", key));
    let limits = limits.flat_map(|(_, value)| value.find(Kind::String)).map(Node::label);
    limits.fold(place.scope.clone(), |scope, limit| {
        if scope.is_empty() { limit.to_owned() } else { format!("{scope}, {limit}") }
    })
}

/// The items of an INI value. Only the tool knows which are lists, and the few that are not say so.
fn ini_items<'t>(value: Node<'t>, place: &Entry<'_>) -> impl Iterator<Item = &'t str> {
    let is_text = listed("addopts filterwarnings", &place.name);
    let lines = value.label().lines().map(|line| line.split(" #").next().unwrap_or(line));
    lines
        .flat_map(move |line| line.split(move |c| !is_text && matches!(c, ',' | ' ')))
        .map(move |it| if is_text { it } else { it.trim_matches(['"', '\'']) })
        .filter(|it| !it.is_empty())
}

/// The value that the file gives to a name.
fn definition(name: Node<'_>) -> Option<Node<'_>> {
    let mut statements = name.ancestors().last().filter(|_| name.is(Kind::Name))?.items();
    let defines =
        |it: &Node<'_>| it.child(Role::Target).is_some_and(|it| it.label() == name.label());
    statements.find(defines)?.value()
}
