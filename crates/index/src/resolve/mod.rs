//! From an import to the file that it means, and from a name to whether that file has it.
//!
//! Only the snapshot is looked at. Whatever a build, an installer or a bundler might add to it is
//! [`Resolution::Unknown`] or [`Resolution::Unseen`], and never [`Resolution::Missing`].

mod crates;
mod go;
mod memo;
mod python;
mod rust;
mod script;
mod stdlib;

use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use pawl_git::Entry;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::memo::Memo;
use crate::{Ecosystem, Exports, File, Format, Import, Index, Manifest, Mentions, Style, paths};

/// What an import names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution<'a> {
    /// The files of a Go package. Elsewhere, the module's file, then any others that may stand for
    /// it, such as its type declarations. Empty for a Python package that is only a folder.
    Files(Vec<&'a Entry>),
    /// A package from outside: its top module in Python, its import path in Go, else its name.
    Package(String),
    /// Part of the language or its runtime.
    Builtin,
    /// It would have to be in the snapshot, and is not.
    Missing,
    /// It is not in the snapshot, but could be built or installed.
    Unseen,
    Unknown,
}

/// Whether a module has a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Presence {
    Present,
    /// Defined, but out of the importer's reach.
    Private,
    /// The first this many dotted parts of the name are one too many.
    Missing(usize),
    /// Not in the snapshot, but a generator could add it.
    Unseen,
    Unknown,
}

/// A manifest, and where it is.
#[derive(Clone)]
pub struct Project<'a> {
    pub entry: &'a Entry,
    pub format: Format,
    pub manifest: Arc<Manifest>,
}

/// Answers questions about one snapshot, and remembers the answers. It costs nothing to make.
pub struct Resolver<'a> {
    index: &'a Index,
    layout: OnceLock<FxHashMap<&'a str, Vec<(&'a Entry, Format)>>>,
    manifests: Memo<(&'a str, Format), Arc<Manifest>>,
    exports: Memo<&'a str, Arc<Exports>>,
    stars: Memo<&'a str, Arc<[Resolution<'a>]>>,
    mentions: Memo<Ecosystem, Arc<[(&'a Entry, Mentions)]>>,
    named: Memo<Ecosystem, Arc<FxHashMap<String, Vec<Project<'a>>>>>,
    ignores: Memo<&'a str, Option<Arc<Gitignore>>>,
    python: python::State<'a>,
    go: go::State<'a>,
    crates: crates::State<'a>,
    script: script::State<'a>,
}

impl<'a> Resolver<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self {
            index,
            layout: OnceLock::new(),
            manifests: Memo::default(),
            exports: Memo::default(),
            stars: Memo::default(),
            mentions: Memo::default(),
            named: Memo::default(),
            ignores: Memo::default(),
            python: python::State::default(),
            go: go::State::default(),
            crates: crates::State::default(),
            script: script::State::default(),
        }
    }

    pub fn index(&self) -> &'a Index {
        self.index
    }

    /// What `module`, as written at the top of the file at `importer`, names.
    pub fn resolve(&self, importer: &str, module: &str) -> Resolution<'a> {
        self.resolve_import(importer, &Import { module: module.into(), ..Import::default() })
    }

    pub fn resolve_import(&self, importer: &str, import: &Import) -> Resolution<'a> {
        match Ecosystem::of_source(importer) {
            Some(Ecosystem::Go) if import.style == Style::Free => go::own_package(self, importer),
            _ if import.style == Style::Free => Resolution::Files(Vec::new()),
            Some(Ecosystem::Python) => python::resolve(self, importer, &import.module),
            Some(Ecosystem::Npm) => script::resolve(self, importer, &import.module),
            Some(Ecosystem::Go) => go::resolve(self, importer, &import.module),
            Some(Ecosystem::Cargo) => rust::resolve(self, importer, import),
            None => Resolution::Unknown,
        }
    }

    /// Whether the module that `import` names, which resolved to `files`, has `name`.
    pub fn presence(
        &self,
        importer: &str,
        import: &Import,
        files: &[&'a Entry],
        name: &str,
    ) -> Presence {
        match Ecosystem::of_source(importer) {
            Some(Ecosystem::Python) => python::presence(self, importer, import, files, name),
            Some(Ecosystem::Npm) => script::presence(self, files, name),
            Some(Ecosystem::Go) => go::presence(self, import, files, name),
            Some(Ecosystem::Cargo) => rust::presence(self, importer, import, name),
            None => Presence::Unknown,
        }
    }

    pub fn exports(&self, entry: &'a Entry) -> Arc<Exports> {
        self.exports.get(entry.path(), || Arc::new(File::new(self.index, entry).exports()))
    }

    /// The modules that a Python or JavaScript file takes all names from.
    pub fn stars(&self, entry: &'a Entry) -> Arc<[Resolution<'a>]> {
        self.stars.get(entry.path(), || {
            self.exports(entry)
                .stars
                .iter()
                .map(|it| self.resolve(entry.path(), &it.module))
                .collect()
        })
    }

    /// What each source file of `ecosystem` mentions, in order of path. With no cache, this reads them all.
    pub fn mentions(&self, ecosystem: Ecosystem) -> Arc<[(&'a Entry, Mentions)]> {
        self.mentions.get(ecosystem, || {
            let entries = self.index.snapshot().entries().par_iter().with_min_len(64);
            let sources = entries.filter(|it| {
                Ecosystem::of_source(it.path()) == Some(ecosystem)
                    && !it.path().contains("node_modules/")
            });
            sources
                .filter_map(|entry| Some((entry, self.index.open(entry)?.mentions())))
                .collect::<Vec<_>>()
                .into()
        })
    }

    /// The manifests of `ecosystem` that govern `path`, nearest first.
    pub fn projects_above(
        &self,
        path: &str,
        ecosystem: Ecosystem,
    ) -> impl Iterator<Item = Project<'a>> {
        let found =
            self.manifests_above(path).filter(move |(_, format)| format.ecosystem() == ecosystem);
        found.map(|(entry, format)| self.project(entry, format))
    }

    /// Every manifest of `ecosystem`, in order of path.
    pub fn projects(&self, ecosystem: Ecosystem) -> Vec<Project<'a>> {
        let all =
            self.layout().values().flatten().filter(|(_, format)| format.ecosystem() == ecosystem);
        let mut projects: Vec<_> =
            all.map(|&(entry, format)| self.project(entry, format)).collect();
        projects.sort_by_key(|project| project.entry.path());
        projects
    }

    /// The repository's own packages that are called `name`.
    pub fn projects_named(&self, ecosystem: Ecosystem, name: &str) -> Vec<Project<'a>> {
        let named = self.named.get(ecosystem, || {
            let mut named: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for project in self.projects(ecosystem) {
                if let Some(name) = &project.manifest.name {
                    named.entry(ecosystem.normalize(name)).or_default().push(project);
                }
            }
            Arc::new(named)
        });
        named.get(&ecosystem.normalize(name)).cloned().unwrap_or_default()
    }

    pub fn project(&self, entry: &'a Entry, format: Format) -> Project<'a> {
        let read = || Arc::new(File::new(self.index, entry).manifest(format));
        Project { entry, format, manifest: self.manifests.get((entry.path(), format), read) }
    }

    fn nearest(&self, path: &str, format: Format) -> Option<Project<'a>> {
        self.manifests_above(path)
            .find(|it| it.1 == format)
            .map(|(entry, format)| self.project(entry, format))
    }

    fn manifests_above(&self, path: &str) -> impl Iterator<Item = (&'a Entry, Format)> {
        paths::folders(path).filter_map(|folder| self.layout().get(folder)).flatten().copied()
    }

    /// The manifests, by the folder that each governs.
    fn layout(&self) -> &FxHashMap<&'a str, Vec<(&'a Entry, Format)>> {
        self.layout.get_or_init(|| {
            let mut layout: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for entry in self.index.snapshot().entries().iter().filter(|it| it.mode.is_file()) {
                if let Some(format) =
                    Format::of(entry.path()).filter(|_| !entry.path().contains("node_modules/"))
                {
                    layout.entry(governed(entry.path())).or_default().push((entry, format));
                }
            }
            layout
        })
    }

    fn file(&self, path: &str) -> Option<&'a Entry> {
        self.index.snapshot().get(path).filter(|entry| entry.mode.is_file())
    }

    /// The entries whose path starts with `prefix`.
    fn starting_with(&self, prefix: &str) -> &'a [Entry] {
        let entries = self.index.snapshot().entries();
        let rest = &entries[entries.partition_point(|entry| entry.path() < prefix)..];
        &rest[..rest.partition_point(|entry| entry.path().starts_with(prefix))]
    }

    /// Whether a snapshot cannot show what is at `stem` with one of `endings`: git ignores it, or
    /// it lies behind a link or in a submodule.
    fn is_hidden(&self, stem: &str, endings: &[&str]) -> bool {
        let is_opaque =
            |path: &str| self.index.snapshot().get(path).is_some_and(|it| !it.mode.is_file());
        endings.iter().map(|ending| format!("{stem}{ending}")).any(|path| {
            is_opaque(&path) || paths::folders(&path).any(is_opaque) || self.is_ignored(&path)
        })
    }

    fn is_ignored(&self, path: &str) -> bool {
        let mut verdicts = paths::folders(path).filter_map(|folder| {
            let entry = self.file(&paths::join(folder, ".gitignore")?)?;
            let rules = self.ignores.get(entry.path(), || {
                let mut builder = GitignoreBuilder::new("");
                File::new(self.index, entry)
                    .text()
                    .lines()
                    .for_each(|line| _ = builder.add_line(None, line));
                builder.build().ok().map(Arc::new)
            })?;
            let verdict = rules
                .matched_path_or_any_parents(path[folder.len()..].trim_start_matches('/'), false);
            (!verdict.is_none()).then(|| verdict.is_ignore())
        });
        verdicts.next().unwrap_or(false)
    }
}

impl<'a> Project<'a> {
    /// The folder whose code this manifest governs.
    pub fn folder(&self) -> &'a str {
        governed(self.entry.path())
    }

    /// The path from the root that `relative` has, as written in this manifest.
    pub fn path(&self, relative: &str) -> Option<String> {
        paths::join(paths::folder(self.entry.path()), relative)
    }
}

fn governed(manifest: &str) -> &str {
    let folder = paths::folder(manifest);
    if paths::name(folder) == "requirements" { paths::folder(folder) } else { folder }
}

impl Presence {
    /// The most hopeful of several answers; `Missing` if there is none.
    fn best(answers: impl IntoIterator<Item = Self>) -> Self {
        let mut best = Self::Missing(1);
        let hope = |answer: &Self| match *answer {
            Self::Present | Self::Unknown => usize::MAX,
            Self::Unseen => usize::MAX - 1,
            Self::Private => usize::MAX - 2,
            Self::Missing(parts) => parts,
        };
        for answer in answers {
            if answer == Self::Present {
                return answer;
            }
            best = std::cmp::max_by_key(best, answer, hope);
        }
        best
    }
}
