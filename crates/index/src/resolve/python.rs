//! Python's modules.
//!
//! The search path is not written down anywhere, so every folder that could plausibly be on it is
//! tried, the likeliest first.

use std::sync::{Arc, OnceLock};

use pawl_git::Entry;
use rustc_hash::FxHashSet;

use super::{Memo, Presence, Resolution, Resolver, stdlib};
use crate::{Ecosystem, Form, Format, Import, Mention, Style, paths};

const ENDINGS: &[&str] = &["/__init__.py", ".py", "/__init__.pyi", ".pyi"];

/// What every module has.
const ATTRIBUTES: &str = "__annotations__ __builtins__ __cached__ __class__ __dict__ __dir__ __doc__ \
    __file__ __getattribute__ __loader__ __name__ __package__ __path__ __setattr__ __spec__";

#[derive(Default)]
pub(super) struct State<'a> {
    roots: Memo<String, Arc<[Root]>>,
    /// The source folders of every project.
    project_roots: OnceLock<Vec<String>>,
    /// The name of every module and of every folder above one.
    names: OnceLock<FxHashSet<&'a str>>,
}

/// A folder that may be on the search path.
struct Root {
    folder: String,
    /// Whether it is the top of the repository or of a project, and not just some folder.
    is_sure: bool,
}

pub(super) fn resolve<'a>(resolver: &Resolver<'a>, importer: &str, module: &str) -> Resolution<'a> {
    let top = module.split('.').next().unwrap_or_default();
    if stdlib::has(stdlib::PYTHON, top) {
        return Resolution::Builtin;
    }
    let places = places(resolver, importer, module);
    if places.is_empty() {
        return outside(resolver, importer, top);
    }
    // An installed package wins over a folder that is not surely on the path, or has no `__init__.py`.
    let is_sure = places.iter().any(|&(_, is_sure)| is_sure);
    if !is_sure && is_declared(resolver, importer, top) {
        return Resolution::Package(top.into());
    }
    let files: Vec<_> = places.iter().flat_map(|(place, _)| files(resolver, place)).collect();
    if !files.is_empty() || places.iter().any(|(place, _)| is_folder(resolver, place)) {
        return Resolution::Files(files);
    }
    let mut absences = places.iter().map(|(place, _)| absence(resolver, importer, place));
    match absences.find(|it| *it != Resolution::Missing) {
        Some(excused) => excused,
        None if is_sure => Resolution::Missing,
        // The folder may only share its name with a package.
        None => Resolution::Package(top.into()),
    }
}

fn is_declared(resolver: &Resolver<'_>, importer: &str, top: &str) -> bool {
    let name = Ecosystem::Python.normalize(top);
    resolver.projects_above(importer, Ecosystem::Python).any(|project| {
        project.manifest.dependencies.iter().any(|it| Ecosystem::Python.normalize(&it.name) == name)
    })
}

/// The paths, without an ending, where `module` could be, and whether it would surely be there.
fn places(resolver: &Resolver<'_>, importer: &str, module: &str) -> Vec<(String, bool)> {
    let name = module.trim_start_matches('.');
    let relative = name.replace('.', "/");
    if name.len() < module.len() {
        let up = "../".repeat(module.len() - name.len() - 1);
        let place = paths::join(paths::folder(importer), &(up + &relative));
        return place.map(|place| (place, true)).into_iter().collect();
    }
    let top = name.split('.').next().unwrap_or_default();
    let locate = |folder: &str, is_sure: bool| {
        let head = paths::join(folder, top)?;
        let own = files(resolver, &head);
        // A script may be named after the package that it imports.
        let is_regular =
            own.iter().any(|it| it.path() != importer || paths::stem(importer) == "__init__");
        let is_shadow = is_regular && name != top && !own[0].path().ends_with("/__init__.py");
        (is_regular && !is_shadow || is_folder(resolver, &head))
            .then(|| Some((paths::join(folder, &relative)?, is_sure && is_regular)))?
    };
    let roots = roots(resolver, importer);
    let mut places: Vec<_> =
        roots.iter().filter_map(|root| locate(&root.folder, root.is_sure)).collect();
    if !places.iter().any(|it| it.1) {
        let others = project_roots(resolver)
            .iter()
            .filter(|it| roots.iter().all(|root| root.folder != **it));
        // Another project's `tests` or `app` is not for this one to import.
        let is_member = |folder: &&String| {
            let mut owners = resolver
                .projects_above(&format!("{folder}/_"), Ecosystem::Python)
                .collect::<Vec<_>>();
            owners.retain(|owner| !paths::folders(importer).any(|it| it == owner.folder()));
            let mut names = owners.iter().filter_map(|owner| owner.manifest.name.as_deref());
            names.any(|name| {
                is_declared(resolver, importer, name)
                    || Ecosystem::Python.normalize(name) == Ecosystem::Python.normalize(top)
            })
        };
        places.extend(
            others
                .filter(|it| locate(it, true).is_some())
                .filter(is_member)
                .filter_map(|folder| locate(folder, true)),
        );
    }
    places
}

fn roots(resolver: &Resolver<'_>, importer: &str) -> Arc<[Root]> {
    resolver.python.roots.get(paths::folder(importer).to_owned(), || {
        let is_project = |folder: &str| {
            let mut manifests = resolver.layout().get(folder).into_iter().flatten();
            folder.is_empty() || manifests.any(|it| it.1.ecosystem() == Ecosystem::Python)
        };
        let is_package = |folder: &str| resolver.file(&format!("{folder}/__init__.py")).is_some();
        let folders: Vec<_> = paths::folders(importer).collect();
        let mut roots = Vec::new();
        for (depth, &folder) in folders.iter().enumerate() {
            if is_project(folder) {
                let folders =
                    [folder.to_owned()].into_iter().chain(source_folders(resolver, folder));
                roots.extend(folders.map(|folder| Root { folder, is_sure: true }));
            } else if !folders[depth..]
                .iter()
                .take_while(|it| !is_project(it))
                .any(|it| is_package(it))
            {
                roots.push(Root { folder: folder.into(), is_sure: false });
            }
        }
        let mut seen = FxHashSet::default();
        roots.sort_by_key(|root| !root.is_sure);
        roots.retain(|root| seen.insert(root.folder.clone()));
        roots.into()
    })
}

/// The folders below a project's own that hold its modules.
fn source_folders(resolver: &Resolver<'_>, project: &str) -> Vec<String> {
    let manifests = resolver.layout().get(project).into_iter().flatten();
    let manifests = manifests
        .filter(|it| matches!(it.1, Format::Pyproject | Format::SetupPy | Format::SetupCfg));
    let stated = manifests
        .flat_map(|&(entry, format)| resolver.project(entry, format).manifest.roots.clone());
    let folders = stated.chain(["src".to_owned()]).filter_map(|it| paths::join(project, &it));
    folders.filter(|it| !resolver.index.snapshot().below(it).is_empty()).collect()
}

fn project_roots<'r>(resolver: &'r Resolver<'_>) -> &'r [String] {
    resolver.python.project_roots.get_or_init(|| {
        let is_project = |formats: &[(_, Format)]| {
            formats.iter().any(|it| matches!(it.1, Format::Pyproject | Format::SetupPy))
        };
        let projects = resolver
            .layout()
            .iter()
            .filter(|(folder, it)| is_project(it) && !paths::is_test(&format!("{folder}/_")));
        let mut roots: Vec<_> = projects
            .flat_map(|(&folder, _)| {
                source_folders(resolver, folder).into_iter().chain([folder.into()])
            })
            .collect();
        roots.sort();
        roots.dedup();
        roots
    })
}

fn files<'a>(resolver: &Resolver<'a>, place: &str) -> Vec<&'a Entry> {
    let path = |ending| format!("{place}{ending}").trim_start_matches('/').to_owned();
    ENDINGS.iter().filter_map(|ending| resolver.file(&path(ending))).collect()
}

fn is_folder(resolver: &Resolver<'_>, place: &str) -> bool {
    resolver
        .index
        .snapshot()
        .below(place)
        .iter()
        .any(|it| it.path().ends_with(".py") || it.path().ends_with(".pyi"))
}

/// What to make of a top-level module that is under no root.
fn outside<'a>(resolver: &Resolver<'a>, importer: &str, top: &str) -> Resolution<'a> {
    if is_declared(resolver, importer, top) {
        return Resolution::Package(top.into());
    }
    let names = resolver.python.names.get_or_init(|| {
        let paths = resolver.index.snapshot().entries().iter().map(Entry::path);
        let modules =
            paths.filter(|it| matches!(paths::extension(it), "py" | "pyi" | "pyx" | "so" | "pyd"));
        modules.flat_map(|path| paths::folder(path).split('/').chain([paths::stem(path)])).collect()
    });
    let is_hidden =
        |folder| paths::join(folder, top).is_some_and(|it| resolver.is_hidden(&it, &ENDINGS[..2]));
    if top.is_empty()
        || top.starts_with('_')
        || is_built(top)
        || paths::folders(importer).any(is_hidden)
    {
        Resolution::Unknown
    } else if names.contains(top) && top != paths::stem(importer) {
        Resolution::Unseen
    } else {
        Resolution::Package(top.into())
    }
}

/// Whether a module of this name is by convention written by a build or by each developer.
fn is_built(name: &str) -> bool {
    ["_pb2", "_pb2_grpc", "_rc", "_generated"].iter().any(|ending| name.ends_with(ending))
        || matches!(
            name,
            "_version" | "__version__" | "local_settings" | "settings_local" | "generated"
        )
}

/// What to make of there being no module at `place`.
fn absence<'a>(resolver: &Resolver<'a>, importer: &str, place: &str) -> Resolution<'a> {
    let above = || std::iter::once(place).chain(paths::folders(place)).filter(|it| !it.is_empty());
    let is_native = |place: &str| {
        resolver.starting_with(&format!("{place}.")).iter().any(|it| {
            matches!(
                paths::extension(it.path()),
                "pyx" | "so" | "pyd" | "c" | "cpp" | "cc" | "rs" | "in" | "pyc" | "ui" | "proto"
            )
        })
    };
    let is_open = |place: &str| {
        files(resolver, place)
            .iter()
            .any(|it| it.path().ends_with(".pyi") || resolver.exports(it).has_dynamic_modules)
    };
    if above().any(is_native) || above().any(is_open) || resolver.is_hidden(place, &ENDINGS[..2]) {
        return Resolution::Unknown;
    }
    // A build that makes a module names it, or has native code to make it of.
    let name = paths::name(place);
    let parent = paths::name(paths::folder(place));
    let is_made = resolver.projects_above(importer, Ecosystem::Python).any(|project| {
        let Some(file) = resolver.index.open(project.entry) else { return false };
        let names = [
            format!("{parent}.{name}\""),
            format!("{parent}.{name}'"),
            format!("{name}.py\""),
            format!("{name}.py'"),
        ];
        let compiles = ["maturin", "Extension", "meson", "scikit", "cffi_modules"]
            .iter()
            .any(|it| file.text().contains(it));
        names.iter().any(|it| file.text().contains(it)) || compiles && place.contains("/_")
    });
    let is_generated =
        above().map(paths::name).any(is_built) || paths::is_generated(&format!("{place}.py"));
    if is_made || is_generated { Resolution::Unseen } else { Resolution::Missing }
}

pub(super) fn presence<'a>(
    resolver: &Resolver<'a>,
    importer: &str,
    import: &Import,
    files: &[&'a Entry],
    name: &str,
) -> Presence {
    let mut search = Search { resolver, importer, seen: FxHashSet::default() };
    if import.style == Style::Free {
        // The name may as well be a builtin, so only its loss is worth telling.
        let found = resolver.file(importer).map(|file| search.through_stars(file, name));
        return found
            .filter(|it| matches!(it, Presence::Present | Presence::Unknown))
            .unwrap_or(Presence::Unseen);
    }
    let parts: Vec<_> = name.split('.').collect();
    if files.is_empty() {
        let places = places(resolver, importer, &import.module);
        let found = Presence::best(places.iter().map(|(place, _)| search.member(place, &parts)));
        let is_shared = !places.iter().any(|it| it.1) && !import.module.contains('.');
        return if is_shared && found == Presence::Missing(1) { Presence::Unseen } else { found };
    }
    Presence::best(files.iter().map(|file| search.member(place_of(file.path()), &parts)))
}

fn place_of(path: &str) -> &str {
    let place = ENDINGS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path);
    if place == "__init__" { "" } else { place }
}

struct Search<'r, 'a> {
    resolver: &'r Resolver<'a>,
    importer: &'r str,
    /// The modules whose stars are being followed, which may form a circle.
    seen: FxHashSet<&'a str>,
}

impl<'a> Search<'_, 'a> {
    /// Looks for `parts` in the module at `place`, going down through submodules.
    fn member(&mut self, place: &str, parts: &[&str]) -> Presence {
        let resolver = self.resolver;
        let Some((&name, rest)) = parts.split_first() else { return Presence::Present };
        let own = files(resolver, place);
        let is_package = own.first().is_none_or(|it| paths::stem(it.path()) == "__init__");
        let below = paths::join(place, name).unwrap_or_default();
        let is_module =
            is_package && (!files(resolver, &below).is_empty() || is_folder(resolver, &below));
        if is_module && rest.is_empty() || stdlib::has(ATTRIBUTES, name) {
            return Presence::Present;
        }
        self.seen.clear();
        let defined = Presence::best(own.iter().map(|file| self.defined(file, name, false)));
        match defined {
            Presence::Present => defined,
            _ if is_module => match self.member(&below, rest) {
                // A star may have put something else in the submodule's place.
                Presence::Missing(1)
                    if defined == Presence::Unknown
                        && own.iter().any(|it| !resolver.exports(it).stars.is_empty()) =>
                {
                    Presence::Unseen
                }
                Presence::Missing(parts) => Presence::Missing(parts + 1),
                other => other,
            },
            Presence::Unknown => defined,
            _ if self.is_assigned(place, name) => Presence::Unknown,
            _ if !is_package => defined,
            _ => match absence(resolver, self.importer, &below) {
                Resolution::Missing => defined,
                Resolution::Unseen => Presence::Unseen,
                _ => Presence::Unknown,
            },
        }
    }

    fn defined(&mut self, file: &'a Entry, name: &str, by_star: bool) -> Presence {
        let exports = self.resolver.exports(file);
        // `from . import a` in a package asks the package for `a`, and so cannot be what provides it.
        let is_circular = |module: &str| {
            paths::stem(file.path()) == "__init__"
                && (module == "."
                    || module.rsplit('.').next() == Some(paths::name(paths::folder(file.path())))
                        && !module.starts_with('.')
                        && resolve(self.resolver, file.path(), module)
                            == Resolution::Files(vec![file]))
        };
        let mut definitions = exports.get(name).iter().filter(|it| it.is_exported || !by_star);
        if definitions.any(
            |it| !matches!(&it.form, Form::Imported(module) if !by_star && is_circular(module)),
        ) {
            return Presence::Present;
        }
        Presence::best(
            [self.through_stars(file, name)]
                .into_iter()
                .chain(exports.is_dynamic.then_some(Presence::Unknown)),
        )
    }

    fn through_stars(&mut self, file: &'a Entry, name: &str) -> Presence {
        if !self.seen.insert(file.path()) {
            return Presence::Missing(1);
        }
        let resolver = self.resolver;
        Presence::best(resolver.stars(file).iter().map(|star| {
            let Resolution::Files(sources) = star else { return Presence::Unknown };
            Presence::best(sources.iter().map(|source| {
                let submodule = format!("{}/{name}", place_of(source.path()));
                let is_submodule = !files(resolver, &submodule).is_empty();
                if is_submodule { Presence::Present } else { self.defined(source, name, true) }
            }))
        }))
    }

    /// Whether some file gives the module at `place` this member, as in `module.name = 1`.
    fn is_assigned(&self, place: &str, name: &str) -> bool {
        let (module, assigned) = (paths::name(place), Mention::assigned(name));
        let assignment = format!("{module}.{name} = ");
        self.resolver.mentions(Ecosystem::Python).iter().any(|(entry, mentions)| {
            mentions.has(assigned)
                && self.resolver.index.open(entry).is_some_and(|it| it.text().contains(&assignment))
        })
    }
}
