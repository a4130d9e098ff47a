//! Go's packages. Files count whatever their build constraints, since any may be the one that is built.

use std::sync::Arc;

use pawl_git::Entry;

use super::{Memo, Presence, Project, Resolution, Resolver, stdlib};
use crate::{Ecosystem, File, Format, Import, Mention, Mentions, Style, paths};

/// The endings of files that generators commonly write and repositories ignore.
const GENERATED: &[&str] =
    &["_gen.go", ".gen.go", ".pb.go", "_templ.go", "_generated.go", "_string.go", "_mock.go"];

#[derive(Default)]
pub(super) struct State<'a> {
    mentions: Memo<&'a str, Arc<Mentions>>,
    packages: Memo<String, Vec<&'a Entry>>,
}

pub(super) fn resolve<'a>(resolver: &Resolver<'a>, importer: &str, path: &str) -> Resolution<'a> {
    let top = path.split('/').next().unwrap_or_default();
    let Some(module) =
        resolver.nearest(importer, Format::GoMod).filter(|it| it.manifest.is_complete)
    else {
        return if stdlib::has(stdlib::GO, top) {
            Resolution::Builtin
        } else {
            Resolution::Unknown
        };
    };
    let required = module.manifest.dependencies.iter().filter(|it| below(path, &it.name).is_some());
    let outside = required.map(|it| it.name.len()).max().unwrap_or(0);
    let local = local_modules(resolver, importer, &module)
        .into_iter()
        .filter(|(name, _)| below(path, name).is_some());
    let Some((name, folder)) =
        local.max_by_key(|(name, _)| name.len()).filter(|(name, _)| name.len() >= outside)
    else {
        return match top.contains('.') || outside > 0 {
            true => Resolution::Package(path.into()),
            false if stdlib::has(stdlib::GO, top) => Resolution::Builtin,
            false => Resolution::Missing,
        };
    };
    let Some(folder) = below(path, &name).and_then(|rest| paths::join(&folder, rest)) else {
        return Resolution::Unknown;
    };
    let mut files = package(resolver, &folder);
    // A package's tests may add names to it, for its other tests alone.
    files.retain(|it| !it.path().ends_with("_test.go") || folder == paths::folder(importer));
    if !files.is_empty() {
        Resolution::Files(files)
    } else if resolver.is_hidden(&format!("{folder}/_"), &[".go"]) {
        Resolution::Unknown
    } else if is_generated(resolver, &folder)
        || folder.split('/').any(|it| matches!(it, "gen" | "generated" | "mocks" | "pb" | "docs"))
    {
        Resolution::Unseen
    } else {
        Resolution::Missing
    }
}

/// What is left of `path` below `module`.
fn below<'p>(path: &'p str, module: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(module)?;
    rest.strip_prefix('/').or(rest.is_empty().then_some(rest))
}

/// The name and folder of each module that `importer` takes from the repository.
fn local_modules(
    resolver: &Resolver<'_>,
    importer: &str,
    own: &Project<'_>,
) -> Vec<(String, String)> {
    let workspace = resolver.nearest(importer, Format::GoWork);
    let mut modules =
        Vec::from_iter(own.manifest.name.clone().map(|name| (name, own.folder().to_owned())));
    for project in workspace.iter().chain([own]) {
        let replaced = project.manifest.aliases.iter();
        modules.extend(
            replaced.filter_map(|(name, folders)| {
                Some((name.clone(), project.path(folders.first()?)?))
            }),
        );
        modules.extend(project.manifest.includes.iter().filter_map(|folder| {
            let member = resolver.project(
                resolver.file(&project.path(&format!("{folder}/go.mod"))?)?,
                Format::GoMod,
            );
            Some((member.manifest.name.clone()?, member.folder().to_owned()))
        }));
    }
    modules
}

/// The files whose names `importer` can use without an import.
pub(super) fn own_package<'a>(resolver: &Resolver<'a>, importer: &str) -> Resolution<'a> {
    let mut files = package(resolver, paths::folder(importer));
    files.retain(|it| !it.path().ends_with("_test.go") || importer.ends_with("_test.go"));
    if resolver.nearest(importer, Format::GoMod).is_some() {
        Resolution::Files(files)
    } else {
        Resolution::Unknown
    }
}

fn package<'a>(resolver: &Resolver<'a>, folder: &str) -> Vec<&'a Entry> {
    resolver.go.packages.get(folder.to_owned(), || {
        let is_source = |it: &&Entry| Ecosystem::of_source(it.path()) == Some(Ecosystem::Go);
        in_folder(resolver, folder).filter(is_source).collect()
    })
}

fn in_folder<'a>(resolver: &Resolver<'a>, folder: &str) -> impl Iterator<Item = &'a Entry> {
    resolver
        .index
        .snapshot()
        .below(folder)
        .iter()
        .filter(move |it| paths::folder(it.path()) == folder)
}

/// Whether a generator may write Go files into `folder` that the snapshot lacks.
fn is_generated(resolver: &Resolver<'_>, folder: &str) -> bool {
    in_folder(resolver, folder)
        .any(|it| matches!(paths::extension(it.path()), "proto" | "templ" | "y" | "swig"))
        || resolver.is_hidden(format!("{folder}/_").trim_start_matches('/'), GENERATED)
}

pub(super) fn presence<'a>(
    resolver: &Resolver<'a>,
    import: &Import,
    files: &[&'a Entry],
    name: &str,
) -> Presence {
    let mentioning = |word: &str| {
        let word = Mention::word(word);
        files.iter().filter(move |file| {
            resolver
                .go
                .mentions
                .get(file.path(), || Arc::new(File::new(resolver.index, file).mentions()))
                .has(word)
        })
    };
    let found = Presence::best(mentioning(name).map(|file| {
        let exports = resolver.exports(file);
        match exports.get(name).first() {
            Some(it) if it.is_exported || import.style == Style::Free => Presence::Present,
            Some(_) => Presence::Private,
            None if exports.is_dynamic => Presence::Unknown,
            None => Presence::Missing(1),
        }
    }));
    let Some(first) = files.first().filter(|_| found == Presence::Missing(1)) else { return found };
    if files.iter().any(|it| !it.mode.is_file()) {
        return Presence::Unknown;
    }
    let generates = mentioning("generate").any(|file| resolver.exports(file).is_generating);
    if generates || is_generated(resolver, paths::folder(first.path())) {
        Presence::Unseen
    } else {
        found
    }
}
