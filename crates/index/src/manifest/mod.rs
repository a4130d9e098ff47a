//! The files that say what a project depends on and where its modules are.

mod cargo;
mod go;
mod npm;
mod python;
mod requirements;

use pawl_syntax::{Node, Span};
use serde::{Deserialize, Serialize};

use crate::{File, paths};

/// A world of packages, with its own manifests and names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ecosystem {
    Python,
    Npm,
    Go,
    Cargo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Pyproject,
    SetupPy,
    SetupCfg,
    Requirements,
    Pipfile,
    Conda,
    /// A Python script with its metadata in a comment.
    Script,
    PackageJson,
    Tsconfig,
    Deno,
    GoMod,
    GoWork,
    Cargo,
}

/// What a manifest says. Like facts it is cached, so it holds no address.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// The distribution, package, Go module or crate that it describes.
    pub name: Option<String>,
    pub version: Option<String>,
    pub dependencies: Vec<Dependency>,
    /// Whether it is the place for all that its project needs, and could be read in full.
    pub is_complete: bool,
    /// Whether it names a registry of its own, which any dependency may come from.
    pub has_own_registry: bool,
    /// Other manifests that count as part of it: `-r`, `extends`, a Go workspace's folders.
    pub includes: Vec<String>,
    /// Python's source folders, TypeScript's `baseUrl`, or the root files of Cargo's targets.
    pub roots: Vec<String>,
    /// Patterns of specifiers, each with the paths that it stands for: `exports`, `imports` and
    /// `paths`, or the name of Cargo's library.
    pub aliases: Vec<(String, Vec<String>)>,
    /// Whether paths may mean more than they say: TypeScript's `rootDirs`, or Rust 2015.
    pub is_loose: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Dependency {
    /// The name that code knows it by.
    pub name: String,
    pub span: Span,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// The usual registry, with the version that an npm package asks for.
    Registry(String),
    /// The usual registry, under this other name.
    Renamed(String),
    /// A folder of the repository; empty if a workspace says which.
    Local(String),
    /// A repository, an address, another registry, or a place that cannot be told.
    Elsewhere,
}

impl Ecosystem {
    /// The form of a package's name in which two spellings of it are equal.
    pub fn normalize(self, name: &str) -> String {
        match self {
            Self::Python => {
                let parts = name.split(['-', '_', '.']).filter(|part| !part.is_empty());
                parts.collect::<Vec<_>>().join("-").to_ascii_lowercase()
            }
            Self::Cargo => name.replace('-', "_"),
            Self::Npm | Self::Go => name.to_owned(),
        }
    }

    /// The ecosystem of the source file at `path`.
    pub fn of_source(path: &str) -> Option<Self> {
        match paths::extension(path) {
            "py" | "pyi" => Some(Self::Python),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Self::Npm),
            "go" => Some(Self::Go),
            "rs" => Some(Self::Cargo),
            _ => None,
        }
    }
}

impl Format {
    /// The format of the manifest at `path`, going by its name.
    pub fn of(path: &str) -> Option<Self> {
        // Every path of a snapshot comes through here, and most are ruled out by their last letters.
        let ends = |ending: &str| path.ends_with(ending);
        if ends(".py") && !ends("setup.py") || ends(".ts") || ends(".js") {
            return None;
        }
        let name = paths::name(path);
        Some(match name {
            "pyproject.toml" => Self::Pyproject,
            "setup.py" => Self::SetupPy,
            "setup.cfg" => Self::SetupCfg,
            "Pipfile" => Self::Pipfile,
            "package.json" => Self::PackageJson,
            "deno.json" | "deno.jsonc" | "import_map.json" => Self::Deno,
            "go.mod" => Self::GoMod,
            "go.work" => Self::GoWork,
            "Cargo.toml" => Self::Cargo,
            _ if ends(".json")
                && (name.starts_with("tsconfig") || name.starts_with("jsconfig")) =>
            {
                Self::Tsconfig
            }
            _ if (ends(".yml") || ends(".yaml"))
                && matches!(paths::stem(path), "environment" | "environment-dev" | "conda") =>
            {
                Self::Conda
            }
            _ if (ends(".txt") || ends(".in") || ends(".pip"))
                && (name.contains("requirements")
                    || paths::name(paths::folder(path)) == "requirements") =>
            {
                Self::Requirements
            }
            _ => return None,
        })
    }

    pub fn ecosystem(self) -> Ecosystem {
        match self {
            Self::PackageJson | Self::Tsconfig | Self::Deno => Ecosystem::Npm,
            Self::GoMod | Self::GoWork => Ecosystem::Go,
            Self::Cargo => Ecosystem::Cargo,
            _ => Ecosystem::Python,
        }
    }
}

impl Manifest {
    fn depend(&mut self, name: &str, span: Span, source: Source) {
        self.dependencies.push(Dependency { name: name.to_owned(), span, source });
    }
}

impl File<'_> {
    /// This file as a manifest of `format`. One that does not parse says nothing.
    pub fn manifest(&self, format: Format) -> Manifest {
        self.index().reader().cache().memo(("manifest", self.id(), self.language(), format), || {
            let read = |read: fn(Node<'_>) -> Manifest, language| {
                let tree = pawl_syntax::Tree::parse(language, self.text())
                    .ok()
                    .filter(|it| it.errors().is_empty());
                tree.and_then(|tree| tree.root().items().next().map(read)).unwrap_or_default()
            };
            use pawl_syntax::Language::{Ini, Jsonc, Toml, Yaml};
            match format {
                Format::Pyproject => read(python::pyproject, Toml),
                Format::Pipfile => read(python::pipfile, Toml),
                Format::SetupCfg => python::narrow(read(python::setup_cfg, Ini), self.text()),
                Format::Conda => read(python::conda, Yaml),
                Format::SetupPy => self.code().map(python::setup_py).unwrap_or_default(),
                Format::Script => python::script(self.text()),
                Format::Requirements => requirements::read(self.text()),
                Format::PackageJson => read(npm::package, Jsonc),
                Format::Tsconfig => read(npm::tsconfig, Jsonc),
                Format::Deno => read(npm::deno, Jsonc),
                Format::GoMod | Format::GoWork => go::read(self.text()),
                Format::Cargo => read(cargo::read, Toml),
            }
        })
    }
}

/// The value at the end of a path of keys.
fn at<'t>(node: Node<'t>, keys: &[&str]) -> Option<Node<'t>> {
    keys.iter().try_fold(node, |node, key| node.get(key))
}

fn text_at(node: Node<'_>, keys: &[&str]) -> Option<String> {
    at(node, keys)?.as_str().map(str::to_owned)
}

/// The pairs of a map, if there is one.
fn pairs(map: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    map.into_iter().flat_map(Node::items).filter(|item| item.is(pawl_syntax::Kind::Pair))
}

/// Every string at or below `node`.
fn strings(node: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    node.into_iter().flat_map(|node| node.find(pawl_syntax::Kind::String))
}

/// Every string at or below `node` that is no address.
fn path_list(node: Option<Node<'_>>) -> Vec<String> {
    strings(node).map(Node::label).filter(|it| !it.contains(':')).map(str::to_owned).collect()
}

/// The lines of `text`, each with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive(['\n', '\r']).scan(0, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len(), line))
    })
}
