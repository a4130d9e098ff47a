//! Where a mount belongs: beside those of the router's neighbours, or else below an app.

use pawl_index::{File, Index, Resolution, Resolver, paths};
use pawl_routes::{Router, Table};
use pawl_syntax::{Kind, Node, Role};

use super::Insertion;

pub(super) struct Place<'f> {
    pub(super) host: &'f File<'f>,
    /// The statement that the mount follows.
    pub(super) after: Node<'f>,
    /// The router to mount on, as the host writes it.
    pub(super) receiver: &'f str,
    pub(super) method: &'static str,
    /// The path below which the receiver is served.
    pub(super) prefix: String,
    /// The statement that imports a router which is mounted here already.
    pub(super) model: Option<Node<'f>>,
    pub(super) score: usize,
}

pub(super) fn method(framework: &str) -> Option<&'static str> {
    let methods = [
        ("fastapi", "include_router"),
        ("flask", "register_blueprint"),
        ("express", "use"),
        ("hono", "route"),
    ];
    methods.into_iter().find_map(|(name, method)| (name == framework).then_some(method))
}

pub(super) fn is_main(path: &str) -> bool {
    matches!(paths::stem(path), "index" | "app" | "main" | "server")
}

/// The files that create a served router of the same framework, or mount one.
pub(super) fn hosts<'i>(
    index: &'i Index,
    table: &Table,
    router: &Router,
    method: &str,
) -> Vec<File<'i>> {
    let creates = |path: &str| {
        table
            .routers
            .iter()
            .any(|it| it.file == path && it.framework == router.framework && it.prefix.is_some())
    };
    let is_peer = |file: &File<'_>| {
        file.language().is_some_and(pawl_syntax::Language::is_code)
            && file.path().ends_with(".py") == router.file.ends_with(".py")
    };
    let files = index.files("").filter(|it| {
        it.path() != router.file
            && is_peer(it)
            && !paths::is_test(it.path())
            && !paths::is_vendored(it.path())
    });
    files
        .filter(|it| creates(it.path()) || it.reopened().text().contains(&format!(".{method}(")))
        .collect()
}

pub(super) fn within<'f>(
    host: &'f File<'f>,
    table: &Table,
    router: &Router,
    method: &'static str,
) -> Vec<Place<'f>> {
    let Some(root) = host.code() else { return Vec::new() };
    let own = || {
        table.routers.iter().filter(|it| it.file == host.path() && it.framework == router.framework)
    };
    let place = |after, receiver: &'f str, model, score| {
        let prefix = own()
            .find(|it| it.variable.as_deref() == Some(receiver))
            .and_then(|it| it.prefix.clone());
        Place {
            host,
            after,
            receiver,
            method,
            prefix: prefix.unwrap_or_default().trim_end_matches('/').to_owned(),
            model,
            score,
        }
    };
    let is_plain = |node: &Node<'_>| {
        node.role() == Role::Item
            && node.ancestors().all(|it| {
                matches!(
                    it.kind(),
                    Kind::Module | Kind::Block | Kind::Function | Kind::Export | Kind::Assign
                )
            })
    };

    let mounts = root
        .find(Kind::Call)
        .filter(|call| call.last_name() == method)
        .filter(is_plain)
        .filter_map(|call| {
            let receiver = call
                .child(Role::Callee)?
                .value()
                .filter(|it| it.find(Kind::Call).next().is_none())?;
            let (model, neighbour) =
                call.arguments().find_map(|argument| source(host, argument, table))?;
            Some(place(
                call,
                receiver.span().of(host.text()),
                Some(model),
                2 + 2 * nearness(neighbour, &router.file),
            ))
        });
    // Among equals the last one wins, so that the new mount ends the list.
    let mut places: Vec<_> = mounts.collect();
    places.reverse();
    places.extend(own().filter(|it| it.is_entry_point).filter_map(|app| {
        let creation = root.find(Kind::Assign).find(|it| {
            it.child(Role::Target).map(Node::label) == app.variable.as_deref()
                && host.line_at(it.span().end) >= app.line
        })?;
        let receiver = creation.child(Role::Target)?.label();
        // Middleware such as a body parser must come first, and a handler for all that is left last.
        let is_middleware = |it: &Node<'_>| {
            it.chain().first() == Some(&receiver)
                && (matches!(it.last_name(), "set" | "disable")
                    || it.arguments().last().is_some_and(|it| it.is(Kind::Call)))
        };
        let later = creation
            .parent()?
            .items()
            .skip_while(|it| *it != creation)
            .skip(1)
            .filter(|it| it.is(Kind::Call));
        Some(place(
            later.take_while(is_middleware).last().unwrap_or(creation),
            receiver,
            None,
            usize::from(is_main(host.path())),
        ))
    }));
    places
}

/// The statement that imports `argument`, and the file of routes that it comes from.
fn source<'f, 't>(
    host: &'f File<'f>,
    argument: Node<'f>,
    table: &'t Table,
) -> Option<(Node<'f>, &'t str)> {
    let name = *argument.chain().first()?;
    let statements = host.code()?.walk().filter(|it| {
        it.is(Kind::Import)
            || it.is(Kind::Assign)
                && it.value().is_some_and(|it| it.chain().first() == Some(&"require"))
    });
    let binds = |it: &Node<'_>| {
        it.walk()
            .skip(1)
            .any(|it| it.label() == name && (it.is(Kind::Name) || it.child(Role::Alias).is_none()))
    };
    let statement = if name == "require" { argument } else { statements.filter(binds).last()? };
    let module = if statement.is(Kind::Import) {
        statement.label()
    } else {
        statement.find(Kind::String).next()?.label()
    };
    let resolver = Resolver::new(host.index());
    let modules = [
        module.to_owned(),
        format!("{module}{}{name}", if module.ends_with('.') { "" } else { "." }),
    ];
    let files =
        modules.iter().rev().flat_map(|module| match resolver.resolve(host.path(), module) {
            Resolution::Files(entries) => entries,
            _ => Vec::new(),
        });
    let router = files
        .into_iter()
        .find_map(|entry| table.routers.iter().find(|it| it.file == entry.path()))?;
    Some((statement, &router.file))
}

/// Grows with the folders that two paths share, and is highest for two in one folder.
fn nearness(a: &str, b: &str) -> usize {
    let (a, b) = (paths::folder(a), paths::folder(b));
    2 * a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count() + usize::from(a == b)
}

impl Place<'_> {
    /// A new line below `statement`, indented like it.
    pub(super) fn line_after(&self, statement: Node<'_>, text: &str) -> Insertion {
        let first = self.host.line_span(statement.span().start).of(self.host.text());
        (
            self.host.line_span(statement.span().end).end,
            format!("\n{}{text}", &first[..first.len() - first.trim_start().len()]),
        )
    }

    /// `wanted`, or else a name like it that the host does not use.
    pub(super) fn fresh(&self, wanted: &str) -> String {
        let is_free = |name: &String| {
            self.host
                .code()
                .is_some_and(|root| root.walk().all(|it| it.is(Kind::String) || it.label() != name))
        };
        [wanted.to_owned()]
            .into_iter()
            .chain((2..).map(|turn| format!("{wanted}{turn}")))
            .find(is_free)
            .unwrap_or_default()
    }

    /// `text` in the quotes that the host prefers.
    pub(super) fn quoted(&self, text: &str) -> String {
        let count = |quote: char| self.host.text().matches(quote).count();
        let quote = if count('\'') > count('"') { '\'' } else { '"' };
        format!("{quote}{text}{quote}")
    }
}

/// The words that name a file of routes: its own, or its folder's if that says more.
pub(super) fn topic(path: &str) -> Vec<String> {
    let stem = paths::stem(path);
    let is_generic = matches!(stem, "__init__" | "index" | "router" | "routes" | "views" | "api")
        && path.contains('/');
    let name = if is_generic { paths::name(paths::folder(path)) } else { stem };
    let words =
        name.trim_start_matches(|c: char| !c.is_alphabetic()).split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !matches!(*word, "" | "router" | "routes")).map(str::to_owned).collect()
}
