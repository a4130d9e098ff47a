//! The import and the mount, for FastAPI and Flask.

use pawl_index::{File, Resolution, Resolver, paths};
use pawl_routes::Router;
use pawl_syntax::{Kind, Node, Role, Span};

use super::Insertion;
use super::places::{Place, topic};

pub(super) fn insertions(
    place: &Place<'_>,
    file: &File<'_>,
    router: &Router,
    prefix: Option<&str>,
) -> Option<Vec<Insertion>> {
    let variable = router.variable.as_deref()?;
    let module = module(place, file)?;
    let (package, name) = module.rsplit_once('.').unwrap_or(("", &module));
    let (import, value) = match place.model.filter(|it| {
        it.label().trim_end_matches('.') == package.trim_end_matches('.')
            && place.fresh(name) == name
    }) {
        Some(list) => (add_to_list(place, list, name)?, format!("{name}.{variable}")),
        None => {
            let is_generic = matches!(variable, "router" | "bp" | "blueprint");
            let alias = place.fresh(&if is_generic {
                [topic(file.path()), vec![variable.to_owned()]].concat().join("_")
            } else {
                variable.to_owned()
            });
            let renaming = if alias == variable { String::new() } else { format!(" as {alias}") };
            (import(place, &module, &format!("from {module} import {variable}{renaming}"))?, alias)
        }
    };
    let keyword = if router.framework == "flask" { "url_prefix" } else { "prefix" };
    let prefix = prefix.map(|it| format!(", {keyword}={}", place.quoted(it))).unwrap_or_default();
    Some(vec![
        import,
        place.line_after(
            place.after,
            &format!("{}.{}({value}{prefix})", place.receiver, place.method),
        ),
    ])
}

/// The name by which the host imports `file`, in the style of its other imports.
fn module(place: &Place<'_>, file: &File<'_>) -> Option<String> {
    let (host, index) = (place.host.path(), file.index());
    let parts: Vec<_> =
        file.path().trim_end_matches(".py").trim_end_matches("/__init__").split('/').collect();
    let is_package =
        |end: usize| index.file(&format!("{}/__init__.py", parts[..end].join("/"))).is_some();
    // The top package is the likeliest start.
    let top = (1..parts.len())
        .find(|&end| is_package(end))
        .map_or(usize::from(parts[0] == "src"), |end| end - 1);
    let mut names: Vec<_> =
        (top..parts.len()).chain(0..top).map(|start| parts[start..].join(".")).collect();

    let from: Vec<_> = paths::folder(host).split('/').filter(|it| !it.is_empty()).collect();
    let shared = from.iter().zip(&parts).take_while(|(a, b)| a == b).count();
    names.push(format!("{}{}", ".".repeat(1 + from.len() - shared), parts[shared..].join(".")));
    let start = |name: &str| name.split('.').next().map(str::to_owned);
    names.sort_by_key(|name| place.model.is_some_and(|it| start(it.label()) != start(name)));

    let resolver = Resolver::new(index);
    names.into_iter().find(|name| matches!(resolver.resolve(host, name), Resolution::Files(files) if files.iter().any(|it| it.path() == file.path())))
}

/// Adds `name` to `from package import a, b`, in order.
fn add_to_list(place: &Place<'_>, import: Node<'_>, name: &str) -> Option<Insertion> {
    let last = import.items().last()?;
    let lead =
        Span { start: place.host.line_span(last.span().start).start, end: last.span().start }
            .of(place.host.text());
    let separator = if lead.trim().is_empty() { format!(",\n{lead}") } else { ", ".to_owned() };
    Some(match import.items().find(|it| it.label() > name) {
        Some(next) => (next.span().start, format!("{name}{separator}")),
        None => (last.span().end, format!("{separator}{name}")),
    })
}

/// Puts `line` among the imports of its kind, in order.
fn import(place: &Place<'_>, module: &str, line: &str) -> Option<Insertion> {
    let block = place.model.and_then(Node::parent).or(place.host.code())?;
    let imports: Vec<_> = block
        .items()
        .filter(|it| it.is(Kind::Import) && it.span().start < place.after.span().start)
        .collect();
    let is_alike = |it: &&Node<'_>| {
        it.label().split('.').next() == module.split('.').next() && it.child(Role::Item).is_some()
    };
    Some(
        match (
            imports.iter().filter(is_alike).find(|it| it.label() > module),
            imports.iter().rfind(is_alike),
        ) {
            (Some(next), _) => {
                let indent = Span {
                    start: place.host.line_span(next.span().start).start,
                    end: next.span().start,
                };
                (next.span().start, format!("{line}\n{}", indent.of(place.host.text())))
            }
            (None, Some(&last)) => place.line_after(last, line),
            // The project's own imports are a paragraph of their own.
            (None, None) => {
                let (offset, text) = place.line_after(*imports.last()?, line);
                (offset, format!("\n{text}"))
            }
        },
    )
}
