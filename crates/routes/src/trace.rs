//! What an evaluation read and looked for, which tells whether a change can alter its table.

use std::hash::Hash;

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
        hashes.sort_unstable();
        Self { families, hashes, depends_on_listing: reads.depends_on_listing }
    }

    fn has(&self, path: &str, name: &str) -> bool {
        self.hashes.binary_search(&hash(path, name)).is_ok()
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

    /// A hash of all in `file` that the evaluation can have seen; `None` if it does not parse.
    fn digest(&self, file: &File<'_>, family: Family) -> Option<u128> {
        let mut hasher = Xxh3Default::new();
        for statement in file.root()?.items().filter(|&it| !self.is_unseen(it, family)) {
            self.add(statement, file.path(), family, &mut hasher);
        }
        Some(hasher.digest128())
    }

    /// Whether a top-level statement has no effect, and defines nothing that was looked for.
    fn is_unseen(&self, statement: Node<'_>, family: Family) -> bool {
        let is_asked = |node: Node<'_>| self.has("", node.label());
        let is_exported = family == Family::Script && statement.has(Flags::EXPORTED);
        !is_exported
            && match statement.kind() {
                Kind::String => true,
                Kind::Function | Kind::Class => {
                    !is_asked(statement)
                        && statement.child(Role::Decorator).is_none()
                        && !signs::is_set_up(statement, family)
                }
                Kind::Assign => {
                    statement.walk().all(|it| !it.is(Kind::Call) && !it.is(Kind::Function))
                        && statement.all(Role::Target).all(|it| it.is(Kind::Name) && !is_asked(it))
                }
                Kind::Import => {
                    let first = statement.label().split('.').next().unwrap_or_default();
                    let is_bare = statement.children().next().is_none();
                    matches!(family, Family::Python | Family::Script)
                        && !(is_bare && self.has("", first))
                        && statement.walk().skip(1).all(|it| !is_asked(it) && it.label() != "*")
                }
                _ => false,
            }
    }

    /// Hashes `node`, with only the signs of each function body that was not read.
    fn add(&self, node: Node<'_>, path: &str, family: Family, hasher: &mut Xxh3Default) {
        (node.kind(), node.role(), node.flags(), node.label()).hash(hasher);
        for child in node.children() {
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
