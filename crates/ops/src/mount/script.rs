//! The import and the mount, for Express and Hono.

use pawl_index::{File, paths};
use pawl_routes::Router;
use pawl_syntax::{Flags, Kind, Node, Role};

use super::Insertion;
use super::places::{Place, topic};

pub(super) fn insertions(
    place: &Place<'_>,
    file: &File<'_>,
    router: &Router,
    prefix: Option<&str>,
) -> Option<Vec<Insertion>> {
    let root = place.host.code()?;
    let is_required =
        |it: &Node<'_>| it.value().is_some_and(|it| it.chain().first() == Some(&"require"));
    let imports: Vec<_> = root
        .items()
        .filter(|it| {
            (it.is(Kind::Import) || is_required(it)) && it.span().start < place.after.span().start
        })
        .collect();
    let last = place.model.filter(|it| imports.contains(it)).or(imports.last().copied())?;

    let exported = export(file.code()?, router.variable.as_deref());
    let capital = |word: &String| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect::<String>()
    };
    let words = [topic(file.path()), vec!["router".to_owned()]].concat();
    let own_name = words
        .iter()
        .enumerate()
        .map(|(at, word)| if at == 0 { word.clone() } else { capital(word) })
        .collect::<String>();
    let name =
        place.fresh(exported.filter(|it| !matches!(*it, "router" | "app")).unwrap_or(&own_name));
    let binding = |renames: &str| {
        exported.map_or(name.clone(), |it| {
            if it == name { format!("{{ {name} }}") } else { format!("{{ {it}{renames}{name} }}") }
        })
    };

    let from = place.quoted(&specifier(place, file, &imports));
    let end = if place.host.line_span(last.span().end).of(place.host.text()).contains(';') {
        ";"
    } else {
        ""
    };
    let import = match last.is(Kind::Import) {
        true => format!("import {} from {from}{end}", binding(" as ")),
        false => format!("const {} = require({from}){end}", binding(": ")),
    };
    let prefix = prefix
        .or((router.framework == "hono").then_some("/"))
        .map(|it| format!("{}, ", place.quoted(it)))
        .unwrap_or_default();
    Some(vec![
        place.line_after(last, &import),
        place.line_after(
            place.after,
            &format!("{}.{}({prefix}{name}){end}", place.receiver, place.method),
        ),
    ])
}

/// The name under which the file exports `variable`; `None` if it is the default export.
fn export<'t>(root: Node<'t>, variable: Option<&str>) -> Option<&'t str> {
    let is_it = |node: Option<Node<'_>>| node.map(Node::label) == variable;
    root.items().find_map(|statement| {
        let target = statement.child(Role::Target);
        match (statement.kind(), &target.map(Node::chain).unwrap_or_default()[..]) {
            (Kind::Assign, &[name]) if statement.has(Flags::EXPORTED) && is_it(target) => {
                Some(name)
            }
            (Kind::Assign, &[.., "exports", name]) if is_it(statement.value()) => Some(name),
            (Kind::Assign, ["module", "exports"]) => statement
                .value()?
                .entries()
                .find(|(_, value)| is_it(Some(*value)))
                .map(|(name, _)| name),
            (Kind::Export, _) => statement
                .items()
                .find(|it| is_it(Some(*it)))
                .map(|it| it.child(Role::Alias).unwrap_or(it).label())
                .filter(|it| *it != "default"),
            _ => None,
        }
    })
}

/// The relative path to `file`, with an extension if the host's other imports have one or Node needs it.
fn specifier(place: &Place<'_>, file: &File<'_>, imports: &[Node<'_>]) -> String {
    let from: Vec<_> =
        paths::folder(place.host.path()).split('/').filter(|it| !it.is_empty()).collect();
    let (stem, extension) = file.path().rsplit_once('.').unwrap_or((file.path(), ""));
    let to: Vec<_> = stem.split('/').collect();
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    let up = if shared == from.len() { "./".to_owned() } else { "../".repeat(from.len() - shared) };

    let mut modules = imports.iter().filter_map(|it| {
        if it.is(Kind::Import) {
            Some(it.label())
        } else {
            it.find(Kind::String).next().map(Node::label)
        }
    });
    let is_node_next = || {
        paths::folders(file.path())
            .filter_map(|it| file.index().file(&paths::join(it, "tsconfig.json")?))
            .any(|it| {
                ["nodenext", "node16"].iter().any(|name| it.text().to_lowercase().contains(name))
            })
    };
    let compiled = extension.replace("tsx", "js").replace("ts", "js");
    let ending = match modules.find(|it| it.starts_with('.')).map(paths::extension) {
        Some("ts" | "tsx") => extension,
        Some("js" | "mjs" | "cjs") => &compiled,
        None if imports.iter().any(|it| it.is(Kind::Import))
            && (compiled == extension || is_node_next()) =>
        {
            &compiled
        }
        _ if matches!(extension, "cjs" | "mjs") => extension,
        _ => "",
    };
    format!("{up}{}{}{ending}", to[shared..].join("/"), if ending.is_empty() { "" } else { "." })
}
