//! Whether a package is one that the repository has asked for.

use std::sync::Arc;

use pawl_git::Entry;
use pawl_index::{
    Ecosystem, File, Format, Guard, Import, Memo, Mention, Project, Resolution, Resolver, paths,
    words_of,
};

use super::distributions;
use crate::packages::popular;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing<'a> {
    Declared,
    /// It need not be declared.
    Excused,
    /// No manifest is there to declare it.
    Ungoverned,
    /// Only its `@types` package is declared.
    Typed,
    /// Only this lock file has it.
    Locked(&'a Entry),
    /// Only a manifest that does not govern the importer declares it, or a script installs it.
    Nearby,
    /// A little-known distribution might provide it.
    Possible,
    Undeclared,
}

pub(super) struct Declarations<'r, 'a> {
    pub(super) resolver: &'r Resolver<'a>,
    standings: Memo<(&'a str, Ecosystem, String), Standing<'a>>,
    habits: Memo<(Ecosystem, String), bool>,
    everywhere: Memo<Ecosystem, Arc<[String]>>,
    ambient: Memo<(), Arc<[String]>>,
}

impl<'r, 'a> Declarations<'r, 'a> {
    pub(super) fn new(resolver: &'r Resolver<'a>) -> Self {
        Self {
            resolver,
            standings: Memo::default(),
            habits: Memo::default(),
            everywhere: Memo::default(),
            ambient: Memo::default(),
        }
    }

    pub(super) fn standing(&self, file: &File<'a>, import: &Import, package: &str) -> Standing<'a> {
        let path = file.path();
        let Some(ecosystem) = Ecosystem::of_source(path) else { return Standing::Excused };
        // All the files of a project share one answer.
        let folder =
            self.resolver.projects_above(path, ecosystem).next().map_or("", |it| it.folder());
        let key = (folder, ecosystem, package.to_owned());
        let path = &paths::join(folder, "_").unwrap_or_default();
        match self.standings.get(key, || self.in_folder(path, ecosystem, package)) {
            found @ (Standing::Declared | Standing::Excused | Standing::Ungoverned) => found,
            _ if ecosystem == Ecosystem::Python && is_in_script(file, package) => {
                Standing::Declared
            }
            _ if ecosystem == Ecosystem::Npm && self.is_ambient(&import.module) => {
                Standing::Excused
            }
            found => found,
        }
    }

    fn in_folder(&self, path: &str, ecosystem: Ecosystem, package: &str) -> Standing<'a> {
        let mut own = self.with_includes(self.resolver.projects_above(path, ecosystem).collect());
        let is_strict = matches!(ecosystem, Ecosystem::Go | Ecosystem::Cargo);
        if is_strict {
            // Only the nearest manifest counts, and a Go workspace's other modules.
            let nearest = own.iter().find(|it| it.format != Format::GoWork).map(|it| it.entry);
            let has_workspace = own.iter().any(|it| it.format == Format::GoWork);
            own.retain(|it| has_workspace || Some(it.entry) == nearest);
        }
        let declared = names(&own, ecosystem);
        let provides = |name: &String| distributions::provides(ecosystem, name, package);
        if declared.iter().any(provides) {
            return Standing::Declared;
        }
        if distributions::is_implied(ecosystem, &declared, package) {
            return Standing::Excused;
        }
        if !is_governed(&own) {
            return Standing::Ungoverned;
        }
        if is_strict {
            let is_own = own.iter().any(|it| {
                it.manifest.aliases.first().is_some_and(|(library, _)| library == package)
            });
            return if is_own && ecosystem == Ecosystem::Cargo {
                Standing::Declared
            } else {
                Standing::Undeclared
            };
        }
        if !self.resolver.projects_named(ecosystem, package).is_empty()
            || ecosystem == Ecosystem::Npm && self.is_aliased(path, package)
        {
            return Standing::Excused;
        }

        let everywhere = self.everywhere.get(ecosystem, || {
            names(&self.with_includes(self.resolver.projects(ecosystem)), ecosystem).into()
        });
        let types = format!("@types/{}", package.trim_start_matches('@').replace('/', "__"));
        if everywhere.contains(&types) && !everywhere.iter().any(provides) {
            Standing::Typed
        } else if let Some(lock) = self.lock_with(path, ecosystem, package) {
            Standing::Locked(lock)
        } else if everywhere.iter().any(provides)
            || ecosystem == Ecosystem::Python
                && self.installed_by_scripts(path).iter().any(provides)
        {
            Standing::Nearby
        } else if ecosystem == Ecosystem::Python && may_hide(&declared, package) {
            Standing::Possible
        } else {
            Standing::Undeclared
        }
    }

    /// Adds the requirements files and Go modules that `projects` take in.
    fn with_includes(&self, mut projects: Vec<Project<'a>>) -> Vec<Project<'a>> {
        let mut next = 0;
        while let Some(project) = projects.get(next).cloned() {
            next += 1;
            let (ending, format) = match project.format {
                Format::GoWork => ("/go.mod", Format::GoMod),
                Format::Tsconfig => continue,
                _ => ("", Format::Requirements),
            };
            for include in &project.manifest.includes {
                let file = project
                    .path(&format!("{include}{ending}"))
                    .and_then(|it| self.resolver.index().file(&it));
                let new = file.filter(|file| projects.iter().all(|it| it.entry != file.entry()));
                projects.extend(new.map(|file| self.resolver.project(file.entry(), format)));
            }
        }
        projects
    }

    fn lock_with(&self, path: &str, ecosystem: Ecosystem, package: &str) -> Option<&'a Entry> {
        let (locks, needles): (&[_], Vec<_>) = match ecosystem {
            Ecosystem::Python => (
                &["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"],
                distributions::providers(package)
                    .iter()
                    .map(|name| format!("\"{name}\""))
                    .collect(),
            ),
            _ => (
                &["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"],
                ["node_modules/{}\"", "\n{}@", "\"{}@", " {}@", "'{}@", " /{}@", " /{}/"]
                    .map(|it| it.replace("{}", package))
                    .into(),
            ),
        };
        let places = paths::folders(path)
            .flat_map(|folder| locks.iter().filter_map(move |lock| paths::join(folder, lock)));
        let mut files = places.filter_map(|place| self.resolver.index().file(&place));
        files
            .find(|lock| needles.iter().any(|needle| lock.text().contains(needle)))
            .map(|lock| lock.entry())
    }

    /// The distributions that workflows, images and test runners install by name.
    fn installed_by_scripts(&self, path: &str) -> Vec<String> {
        const NAMES: &[&str] =
            &["Dockerfile", "Makefile", "tox.ini", "noxfile.py", ".gitlab-ci.yml"];
        let index = self.resolver.index();
        let places = paths::folders(path)
            .flat_map(|folder| NAMES.iter().filter_map(move |name| paths::join(folder, name)));
        let mut found = Vec::new();
        for file in
            places.filter_map(|place| index.file(&place)).chain(index.files(".github/workflows"))
        {
            let text = file.text().replace("\\\n", " ");
            let lines = text.lines().filter(|line| {
                file.name() == "tox.ini"
                    || line.contains("pip install")
                    || line.contains(".install(")
            });
            let words = lines.flat_map(|line| {
                line.split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it))
            });
            found.extend(words.map(|word| Ecosystem::Python.normalize(word)));
        }
        found
    }

    /// Whether a bundler may give this name to something of the project's own.
    fn is_aliased(&self, path: &str, package: &str) -> bool {
        let index = self.resolver.index();
        let first = package.split('/').next().unwrap_or(package);
        let bare = first.trim_start_matches('@');
        let quoted = ['"', '\'', '^']
            .iter()
            .flat_map(|before| [package, first].map(|name| format!("{before}{name}")));
        let needles: Vec<_> = quoted
            .flat_map(|it| ['"', '\'', '$'].map(|after| format!("{it}{after}")))
            .chain([format!(" {first}:"), format!("^{first}/")])
            .collect();
        let is_setting = |file: &File<'_>| {
            ["config.", "babelrc", "webpack"].iter().any(|it| file.name().contains(it))
                && !file.name().starts_with("tsconfig")
        };
        let names_it = |file: File<'_>| {
            let text = file.text();
            ["alias", "moduleNameMapper", "external", "remotes"].iter().any(|it| text.contains(it))
                && needles.iter().any(|it| text.contains(it))
        };
        let packages = self
            .resolver
            .projects_above(path, Ecosystem::Npm)
            .filter(|it| it.format == Format::PackageJson);
        packages.map(|it| it.folder()).any(|folder| {
            let has = |relative: String| {
                paths::join(folder, &relative)
                    .is_some_and(|it| !index.snapshot().below(&it).is_empty())
            };
            let depth = |file: &File<'_>| {
                file.path()[folder.len()..].trim_start_matches('/').matches('/').count()
            };
            let is_known = popular::rank(Ecosystem::Npm, package).is_some_and(|rank| rank < 3_000);
            has(format!("node_modules/{package}"))
                || !is_known && ["", "src/", "app/"].iter().any(|root| has(format!("{root}{bare}")))
                || index.files(folder).filter(|it| is_setting(it) && depth(it) <= 1).any(names_it)
        })
    }

    /// Whether a declaration file says that `module` exists.
    fn is_ambient(&self, module: &str) -> bool {
        let patterns = self.ambient.get((), || {
            let files = self.resolver.index().files("").filter(|it| it.path().ends_with(".d.ts"));
            files.flat_map(|it| it.exports().ambient).collect()
        });
        patterns.iter().any(|pattern| match pattern.split_once('*') {
            Some((before, after)) => {
                pattern != "*" && module.starts_with(before) && module.ends_with(after)
            }
            None => pattern == module,
        })
    }

    /// Whether files like `path` already import `package` without a guard or a declaration.
    pub(super) fn is_habit(&self, path: &str, package: &str) -> bool {
        let Some(ecosystem @ (Ecosystem::Python | Ecosystem::Npm)) = Ecosystem::of_source(path)
        else {
            return false;
        };
        self.habits.get((ecosystem, package.to_owned()), || {
            let words: Vec<_> = words_of(package).map(Mention::word).collect();
            let mentions = self.resolver.mentions(ecosystem);
            let users = mentions.iter().filter(|(entry, it)| {
                super::is_checked(entry.path()) && words.iter().all(|&word| it.has(word))
            });
            users.filter_map(|(entry, _)| self.resolver.index().open(entry)).any(|file| {
                file.imports()
                    .iter()
                    .filter(|it| it.guard == Guard::None && it.module.starts_with(package))
                    .any(|import| {
                        self.resolver.resolve_import(file.path(), import)
                            == Resolution::Package(package.into())
                            && !matches!(
                                self.standing(&file, import, package),
                                Standing::Declared | Standing::Excused
                            )
                    })
            })
        })
    }
}

fn names(projects: &[Project<'_>], ecosystem: Ecosystem) -> Vec<String> {
    let dependencies = projects.iter().flat_map(|project| &project.manifest.dependencies);
    let mut names: Vec<_> = dependencies.map(|it| ecosystem.normalize(&it.name)).collect();
    names.sort();
    names.dedup();
    names
}

/// Whether the manifests above a file are meant to list all that it needs.
fn is_governed(projects: &[Project<'_>]) -> bool {
    const SIDE: &[&str] = &[
        "dev", "test", "tests", "testing", "doc", "docs", "lint", "ci", "build", "tools",
        "optional", "extra",
    ];
    let is_main = |project: &Project<'_>| {
        let mut words = paths::stem(project.entry.path()).split(['-', '_']);
        project.format != Format::Requirements || !words.any(|word| SIDE.contains(&word))
    };
    // A manifest that does not parse, or computes its list, may be the one that has the package.
    let is_unread = |it: &Project<'_>| {
        !it.manifest.is_complete
            && it.manifest.name.is_none()
            && it.format == Format::PackageJson
            && it.manifest.aliases.is_empty()
    };
    projects.iter().any(|it| it.manifest.is_complete && is_main(it))
        && !projects.iter().any(is_unread)
}

fn is_in_script(file: &File<'_>, package: &str) -> bool {
    let script = file.manifest(Format::Script);
    let declared: Vec<_> =
        script.dependencies.iter().map(|it| Ecosystem::Python.normalize(&it.name)).collect();
    declared.iter().any(|name| distributions::provides(Ecosystem::Python, name, package))
        || script.is_complete && distributions::is_implied(Ecosystem::Python, &declared, package)
}

/// Whether `module` could belong to one of the `declared` distributions, for all that is known of them.
fn may_hide(declared: &[String], module: &str) -> bool {
    let rank = |name: &str| popular::rank(Ecosystem::Python, name);
    let is_familiar =
        |name: &String| rank(name).is_some_and(|rank| rank < 500) || distributions::is_listed(name);
    !distributions::providers(module).iter().any(|name| rank(name).is_some())
        && !declared.iter().all(is_familiar)
}
