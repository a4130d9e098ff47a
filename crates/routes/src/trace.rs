//! What an evaluation read and looked for, which tells whether a change can alter its table.

use std::hash::Hash;
use std::ops::RangeInclusive;

use pawl_core::words::listed;
use pawl_index::{File, Format, paths};
use pawl_syntax::{Flags, Kind, Node, Role};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64, xxh3_64_with_seed};

use crate::eval::{Reads, is_small};
use crate::signs::{self, Family, Signs};

/// Holds only hashes, so that no text of a file is stored.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    /// The languages in which some file names a framework.
    families: Vec<Family>,
    /// Sorted: each name, each file, and each function body with its file.
    hashes: Vec<u32>,
    depends_on_listing: bool,
}

/// A top-level statement, as far as an evaluation saw it.
pub(crate) struct Statement {
    /// Of itself, and of each statement above it that does more than declare routes.
    pub(crate) hash: u128,
    pub(crate) lines: RangeInclusive<u32>,
    declares_routes: bool,
}

/// Whether a statement is a handler under a route's decorator, or a chain of calls that add routes.
fn only_declares_routes(statement: Node<'_>) -> bool {
    let is_verb =
        |name: &str| listed("get post put patch delete head options route api_route", name);
    match statement.kind() {
        Kind::Function => {
            statement.all(Role::Decorator).any(|it| it.is(Kind::Call) && is_verb(it.last_name()))
        }
        Kind::Call => {
            matches!(&statement.chain()[..], [_, verbs @ ..] if !verbs.is_empty() && verbs.iter().all(|it| is_verb(it)))
        }
        _ => false,
    }
}

fn hash(path: &str, name: &str) -> u32 {
    xxh3_64_with_seed(name.as_bytes(), xxh3_64(path.as_bytes())) as u32
}

/// What stands in the place of a function's name for the file itself.
const WHOLE_FILE: &str = "/";

impl Trace {
    pub(crate) fn new(families: Vec<Family>, reads: &Reads<'_>) -> Self {
        let files = reads.files.iter().flat_map(|(path, bodies)| {
            bodies.iter().chain([&WHOLE_FILE]).map(|name| hash(path, name))
        });
        let mut hashes: Vec<_> =
            files.chain(reads.names.iter().map(|name| hash("", name))).collect();
        hashes.extend(reads.asked.iter().map(|(path, name)| !hash(path, name)));
        hashes.sort_unstable();
        Self { families, hashes, depends_on_listing: reads.depends_on_listing }
    }

    fn has(&self, path: &str, name: &str) -> bool {
        self.hashes.binary_search(&hash(path, name)).is_ok()
    }

    fn was_asked(&self, path: &str, name: &str) -> bool {
        self.has("", name) || self.hashes.binary_search(&!hash(path, name)).is_ok()
    }

    /// Whether the table stays the same, but for its lines, when a file goes from `old` to `new`.
    pub(crate) fn survives(&self, old: Option<&File<'_>>, new: Option<&File<'_>>) -> bool {
        let Some(path) = old.or(new).map(File::path) else { return true };
        let Some(family) = Family::of(path) else {
            return Format::of(path).is_none()
                || self.families.is_empty() && !path.ends_with("package.json");
        };
        let is_active = self.families.contains(&family);
        let signs = [old, new].map(|file| file.map(|it| Signs::of(it, family)).unwrap_or_default());
        let is_root = signs::may_be_root(path);
        if !is_active {
            return !(is_root && signs[1].names_framework);
        }
        match old.zip(new) {
            _ if is_root && signs[0].names_framework && !signs[1].names_framework => false,
            Some((old, new)) if self.has(path, WHOLE_FILE) => {
                signs[0].is_set_up == signs[1].is_set_up
                    && self.digest(old, family) == self.digest(new, family)
            }
            _ if is_root && signs[1].is_set_up || self.has(path, WHOLE_FILE) => false,
            Some(_) => true,
            None => !self.may_look_for(path, family),
        }
    }

    /// Whether a file that comes or goes at `path` may change what an import names.
    fn may_look_for(&self, path: &str, family: Family) -> bool {
        let is_test = paths::is_test(path) && paths::stem(path).contains("test");
        let is_index = matches!(paths::stem(path), "index" | "__init__" | "mod" | "lib");
        let is_named = self.has("", paths::stem(path))
            || is_index && self.has("", paths::name(paths::folder(path)));
        !is_test && (self.depends_on_listing || is_named || family == Family::Go)
    }

    /// The hash of each of [`statements`](Self::statements); `None` if the file does not parse.
    fn digest(&self, file: &File<'_>, family: Family) -> Option<Vec<u128>> {
        Some(self.statements(file, family)?.into_iter().map(|it| it.hash).collect())
    }

    /// The statements of both versions of a file, if all but those that declare routes are alike.
    pub(crate) fn statements_if_only_routes_differ(
        &self,
        old: &File<'_>,
        new: &File<'_>,
    ) -> Option<[Vec<Statement>; 2]> {
        let family = Family::of(old.path())?;
        let (before, after) = (self.statements(old, family)?, self.statements(new, family)?);
        let rest = |all: &[Statement]| all.iter().rfind(|it| !it.declares_routes).map(|it| it.hash);
        (rest(&before) == rest(&after) && Signs::of(new, family).is_set_up)
            .then_some([before, after])
    }

    /// The top-level statements of `file` that the evaluation can have seen.
    fn statements(&self, file: &File<'_>, family: Family) -> Option<Vec<Statement>> {
        let (path, mut context) = (file.path(), 0_u128);
        let seen = file.root()?.items().filter(|&it| !self.is_unseen(it, path, family));
        let statements = seen.map(|node| {
            let mut hasher = Xxh3Default::new();
            context.hash(&mut hasher);
            self.add(node, path, family, &mut hasher);
            let (hash, span) = (hasher.digest128(), node.span());
            let is_named = node.is(Kind::Function) && self.was_asked(path, node.label());
            let declares_routes = only_declares_routes(node) && !is_named;
            context = if declares_routes { context } else { hash };
            Statement {
                hash,
                lines: file.line_at(span.start)..=file.line_at(span.end),
                declares_routes,
            }
        });
        Some(statements.collect())
    }

    /// Whether a top-level statement has no effect, and defines nothing that was looked for.
    fn is_unseen(&self, statement: Node<'_>, path: &str, family: Family) -> bool {
        let is_asked = |node: Node<'_>| self.was_asked(path, node.label());
        let is_plain = |it: Node<'_>| !it.is(Kind::Call) && !it.is(Kind::Function);
        match statement.kind() {
            _ if family == Family::Script && statement.has(Flags::EXPORTED) => false,
            Kind::String => true,
            Kind::Function | Kind::Class => {
                !is_asked(statement)
                    && statement.child(Role::Decorator).is_none()
                    && !signs::is_set_up(statement, family)
            }
            Kind::Assign => {
                statement.walk().all(is_plain)
                    && statement.all(Role::Target).all(|it| it.is(Kind::Name) && !is_asked(it))
            }
            Kind::Import if matches!(family, Family::Python | Family::Script) => {
                match statement.children().next() {
                    Some(_) => statement.children().all(|it| self.is_unused(it, path)),
                    None => !self
                        .was_asked(path, statement.label().split('.').next().unwrap_or_default()),
                }
            }
            _ => false,
        }
    }

    /// Whether nothing looked for the name that a part of an import binds.
    fn is_unused(&self, binding: Node<'_>, path: &str) -> bool {
        let name = binding.child(Role::Alias).unwrap_or(binding).label();
        name != "*" && !self.was_asked(path, name)
    }

    /// Hashes `node`, with only the signs of each function body that was not read.
    fn add(&self, node: Node<'_>, path: &str, family: Family, hasher: &mut Xxh3Default) {
        (node.kind(), node.role(), node.flags(), node.label()).hash(hasher);
        let is_local_import =
            node.is(Kind::Import) && !node.has(Flags::EXPORTED) && family != Family::Rust;
        for child in node
            .children()
            .filter(|&it| !(is_local_import && it.is(Kind::Binding) && self.is_unused(it, path)))
        {
            if !node.is(Kind::Function) || child.role() != Role::Body {
                self.add(child, path, family, hasher);
            } else if self.has(path, node.label()) {
                (
                    child.fingerprint(),
                    child
                        .walk()
                        .fold(0_u64, |all, it| all.rotate_left(7) ^ u64::from(it.flags().bits())),
                )
                    .hash(hasher);
            } else {
                // A decorated function is a handler, and nothing calls it for being small.
                let is_small = node.child(Role::Decorator).is_none() && is_small(node);
                (signs::is_set_up(node, family), is_small).hash(hasher);
            }
        }
        hasher.update(b")");
    }
}
