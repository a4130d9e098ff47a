//! How Rust's files make up modules and crates.

use pawl_git::Entry;

use super::{Memo, Project, Resolver};
use crate::{Ecosystem, Form, Format, Source, paths};

#[derive(Default)]
pub(super) struct State<'a> {
    parents: Memo<&'a str, Option<Module<'a>>>,
}

/// A file, or an inline module of one.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Module<'a> {
    pub(super) file: &'a Entry,
    pub(super) scope: String,
}

impl<'a> Module<'a> {
    pub(super) fn of(file: &'a Entry) -> Self {
        Self { file, scope: String::new() }
    }

    pub(super) fn key(&self, name: &str) -> String {
        if self.scope.is_empty() { name.into() } else { format!("{}::{name}", self.scope) }
    }
}

/// `module`, its parent, and so on.
pub(super) fn lineage<'a>(
    resolver: &Resolver<'a>,
    module: &Module<'a>,
) -> impl Iterator<Item = Module<'a>> {
    std::iter::successors(Some(module.clone()), |module| parent(resolver, module))
}

pub(super) fn parent<'a>(resolver: &Resolver<'a>, module: &Module<'a>) -> Option<Module<'a>> {
    if !module.scope.is_empty() {
        let scope = module.scope.rsplit_once("::").map_or("", |(outer, _)| outer);
        return Some(Module { file: module.file, scope: scope.into() });
    }
    let path = module.file.path();
    resolver.crates.parents.get(path, || {
        let own = path
            .strip_suffix("/mod.rs")
            .or(path.strip_suffix(".rs"))
            .filter(|_| !is_root(resolver, path))?;
        let (folder, name) = (paths::folder(own), paths::name(own));
        let owners = [format!("{folder}/mod.rs"), format!("{folder}.rs")];
        let beside = resolver
            .index
            .snapshot()
            .below(folder)
            .iter()
            .filter(|it| paths::folder(it.path()) == folder && it.path().ends_with(".rs"));
        let mut candidates = owners
            .iter()
            .filter_map(|it| resolver.file(it))
            .chain(beside.filter(|it| is_root(resolver, it.path())));
        let declares = |file: &&'a Entry| {
            resolver.exports(file).get(name).iter().any(|it| it.form == Form::FileModule(None))
        };
        candidates.find(|file| *file != module.file && declares(file)).map(Module::of)
    })
}

/// Whether Cargo builds a crate from the file at `path`.
pub(super) fn is_root(resolver: &Resolver<'_>, path: &str) -> bool {
    let Some(package) = resolver.nearest(path, Format::Cargo).filter(|it| it.manifest.is_complete)
    else {
        return false;
    };
    let relative = path[package.folder().len()..].trim_start_matches('/');
    let mut targets = ["src/bin/", "tests/", "examples/", "benches/"]
        .iter()
        .filter_map(|it| relative.strip_prefix(it));
    let is_main = |folder: &str| resolver.file(&format!("{folder}.rs")).is_none();
    matches!(relative, "src/main.rs" | "build.rs")
        || package.manifest.roots.iter().any(|root| root.trim_start_matches("./") == relative)
        || targets.any(|rest| match rest.split_once('/') {
            Some((_, name)) => name == "main.rs" && is_main(paths::folder(path)),
            // A manifest that lists its targets may use the files beside them as modules.
            None => {
                rest != "mod.rs"
                    && !package.manifest.roots.iter().any(|root| {
                        paths::folder(root.trim_start_matches("./")) == paths::folder(relative)
                    })
            }
        })
}

/// The root file of the crate `name`, if it is `package`'s own library or a dependency in the repository.
pub(super) fn local_library<'a>(
    resolver: &Resolver<'a>,
    package: &Project<'a>,
    name: &str,
) -> Option<&'a Entry> {
    let library = |project: &Project<'a>| {
        let (_, files) =
            project.manifest.aliases.first().filter(|_| project.manifest.is_complete)?;
        resolver.file(&project.path(files.first()?)?)
    };
    let dependency = package
        .manifest
        .dependencies
        .iter()
        .find(|it| Ecosystem::Cargo.normalize(&it.name) == name);
    let Some(dependency) = dependency else {
        return package
            .manifest
            .aliases
            .first()
            .filter(|(own, _)| own == name)
            .and_then(|_| library(package));
    };
    let folder = match &dependency.source {
        Source::Local(folder) if folder.is_empty() => {
            let key = format!("workspace.{}", dependency.name);
            resolver.projects_above(package.entry.path(), Ecosystem::Cargo).find_map(|workspace| {
                workspace.path(workspace.manifest.aliases.iter().find(|it| it.0 == key)?.1.first()?)
            })
        }
        Source::Local(folder) => package.path(folder),
        _ => None,
    };
    library(&resolver.project(resolver.file(&paths::join(&folder?, "Cargo.toml")?)?, Format::Cargo))
}
