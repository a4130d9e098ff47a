//! Which files a change can affect, by the import graph.
//!
//! The graph only ever rules tests out. Whatever it cannot account for makes the whole suite run.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use pawl_index::{Ecosystem, File, Format, Index, Resolution, Resolver, paths};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::change::Change;

/// Stands for every file, as what a file imports when that cannot be told.
const ANYTHING: &str = "";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Affected {
    /// The files of the head that changed or lead to one that did, each with why.
    reached: BTreeMap<String, String>,
    /// The changed files whose effect the graph cannot follow, each with why.
    unexplained: BTreeMap<String, String>,
    /// The changed files that a test imports.
    tested: BTreeSet<String>,
}

impl Affected {
    pub(super) fn by(change: &Change<'_>, changed: &[&str]) -> Self {
        let key = (
            "affected",
            change.head.snapshot().tree_id(),
            change.base.snapshot().tree_id(),
            changed,
        );
        change.head.reader().cache().memo(key, || {
            let (sources, others): (Vec<&str>, Vec<&str>) =
                changed.iter().partition(|path| is_followed(path));
            let mut affected = Self::default();
            for path in others.into_iter().filter(|path| !is_inert(change.head, path)) {
                let why = if path.ends_with(".rs") {
                    "a crate's tests run together"
                } else {
                    "no import leads to it"
                };
                affected
                    .unexplained
                    .insert(path.to_owned(), format!("`{path}` changed, and {why}"));
            }
            let mut importers = graph(change.head, change.base, &sources);
            // What imported a removed file is known only to the base.
            let removed: Vec<_> =
                sources.iter().copied().filter(|path| change.head.file(path).is_none()).collect();
            let mut earlier = graph(change.base, change.base, &removed);
            importers.extend(removed.iter().filter_map(|path| earlier.remove_entry(path)));
            affected.follow(change.head, &importers, &sources);
            affected
        })
    }

    fn follow(&mut self, head: &Index, importers: &Graph<'_>, sources: &[&str]) {
        for &source in sources {
            let reached = reach(importers, source);
            let is_tested = is_test_file(source) || reached.keys().any(|path| is_test_file(path));
            let setup = reached.keys().find(|path| is_setup(path));
            let unnamed = reached
                .keys()
                .find(|path| head.file(path).is_some_and(|it| has_unnamed_tests(&it)));
            self.tested.extend((is_tested || setup.is_some()).then(|| source.to_owned()));
            match setup.or(unnamed) {
                Some(setup) => self.unexplained.insert(
                    source.to_owned(),
                    format!("`{source}` changed, which the runner may load through `{setup}`"),
                ),
                None if !is_tested => self.unexplained.insert(
                    source.to_owned(),
                    format!("`{source}` changed, and no test imports it"),
                ),
                None => None,
            };
            for (path, through) in reached.into_iter().filter(|(path, _)| head.file(path).is_some())
            {
                self.reached.entry(path.to_owned()).or_insert_with(|| match through {
                    _ if sources.contains(&path) => "it changed".to_owned(),
                    _ if through == source => format!("it depends on `{source}`"),
                    _ => format!("it depends on `{source}` through `{through}`"),
                });
            }
        }
        if sources.iter().any(|path| !is_test_file(path)) {
            for (path, through) in
                reach(importers, ANYTHING).into_iter().filter(|(path, _)| *path != ANYTHING)
            {
                let loader =
                    if through == ANYTHING { "it".to_owned() } else { format!("`{through}`") };
                self.reached.entry(path.to_owned()).or_insert_with(|| {
                    format!("{loader} may load code in a way that no import shows")
                });
            }
        }
    }

    pub(super) fn importers(&self) -> impl Iterator<Item = &str> {
        self.reached.keys().map(String::as_str)
    }

    pub(super) fn tests(&self) -> impl Iterator<Item = &str> {
        self.importers().filter(|path| is_test_file(path))
    }

    pub(super) fn is_tested(&self, path: &str) -> bool {
        self.tested.contains(path)
    }

    pub(super) fn unexplained(&self) -> impl Iterator<Item = &str> {
        self.unexplained.keys().map(String::as_str)
    }

    /// Why this file is among the tests, or makes them all run.
    pub(super) fn reason(&self, path: &str) -> &str {
        self.unexplained.get(path).or(self.reached.get(path)).map_or("", String::as_str)
    }
}

/// For each file, those that depend on it.
type Graph<'a> = FxHashMap<&'a str, Vec<&'a str>>;

/// The graph of the languages that `sources` are in.
///
/// While the same source files exist and no manifest differs, what another file imports is as it was
/// in `base`. So the edges of the base serve a whole run of edits.
fn graph<'a>(index: &'a Index, base: &'a Index, sources: &[&str]) -> Graph<'a> {
    let differences = base.snapshot().differences(index.snapshot());
    let edited: Option<Vec<_>> = differences
        .into_iter()
        .filter(|(old, new)| old.is_some() || new.is_some_and(|it| can_steer_imports(it.path())))
        .map(|(old, new)| {
            let (old, new) = old.zip(new)?;
            (old.mode == new.mode && Format::of(new.path()).is_none()).then(|| new.path())
        })
        .collect();
    let (known, edited) = edited.map_or((index, Vec::new()), |edited| (base, edited));

    let (entries, resolver) = (known.snapshot().entries(), Resolver::new(index));
    let path_at = |position: usize| entries.get(position).map_or(ANYTHING, |entry| entry.path());
    let mut graph = Graph::default();
    for ecosystem in [Ecosystem::Python, Ecosystem::Npm, Ecosystem::Go] {
        if !sources.iter().any(|path| Ecosystem::of_source(path) == Some(ecosystem)) {
            continue;
        }
        for (position, imported) in edges(known, ecosystem) {
            let path = path_at(position);
            let imported = match index.file(path).filter(|_| edited.binary_search(&path).is_ok()) {
                Some(file) => dependencies(&resolver, &file),
                None => imported.into_iter().map(path_at).collect(),
            };
            imported.into_iter().for_each(|it| graph.entry(it).or_default().push(path));
        }
    }
    graph
}

fn can_steer_imports(path: &str) -> bool {
    is_followed(path) || Format::of(path).is_some()
}

/// Each source file and what it depends on, as positions in the snapshot. One past its end is anything.
fn edges(index: &Index, ecosystem: Ecosystem) -> Vec<(usize, Vec<usize>)> {
    index.reader().cache().memo(("edges", index.snapshot().tree_id(), ecosystem), || {
        let (entries, resolver) = (index.snapshot().entries(), Resolver::new(index));
        let position = |path: &str| {
            entries.binary_search_by(|it| it.path().cmp(path)).unwrap_or(entries.len())
        };
        let files = index.files("").filter(|it| {
            !paths::is_vendored(it.path()) && Ecosystem::of_source(it.path()) == Some(ecosystem)
        });
        let edges = files.collect::<Vec<_>>().into_par_iter().map(|file| {
            (
                position(file.path()),
                dependencies(&resolver, &file).into_iter().map(position).collect(),
            )
        });
        edges.collect()
    })
}

fn dependencies<'a>(resolver: &Resolver<'a>, file: &File<'a>) -> Vec<&'a str> {
    let (index, path) = (resolver.index(), file.path());
    let mut found = Vec::new();
    for import in file.imports() {
        // Python's `from a import b` may take the module `a.b`.
        let dot = if import.module.ends_with('.') { "" } else { "." };
        let members = import.uses.iter().filter(|_| path.ends_with(".py")).map(|it| {
            format!("{}{dot}{}", import.module, it.name.split('.').next().unwrap_or_default())
        });
        let modules = members
            .map(|module| resolver.resolve(path, &module))
            .filter(|it| matches!(it, Resolution::Files(_)));
        for resolution in modules.chain([resolver.resolve_import(path, &import)]) {
            match resolution {
                Resolution::Files(entries) => found.extend(
                    entries
                        .iter()
                        .map(|it| it.path())
                        .map(|it| if hides_imports(it) { ANYTHING } else { it }),
                ),
                Resolution::Unknown | Resolution::Unseen => found.push(ANYTHING),
                Resolution::Package(_) | Resolution::Builtin | Resolution::Missing => {}
            }
        }
    }
    let beside = |name: &'static str| {
        paths::folders(path)
            .filter_map(move |folder| index.file(&paths::join(folder, name)?))
            .map(|it| it.path())
    };
    match Ecosystem::of_source(path) {
        Some(Ecosystem::Python) => found.extend(
            beside("__init__.py").chain(beside("conftest.py").filter(|_| is_test_file(path))),
        ),
        Some(Ecosystem::Go) => found.extend(
            index
                .files(paths::folder(path))
                .map(|it| it.path())
                .filter(|it| paths::folder(it) == paths::folder(path) && it.ends_with(".go")),
        ),
        _ => {}
    }
    if is_test_file(path) {
        found.extend(named_sources(file));
    }
    // Importing a Go package does not compile its tests.
    found.retain(|it| {
        !it.ends_with("_test.go")
            || paths::folder(it) == paths::folder(path) && path.ends_with("_test.go")
    });
    found.extend(loads_unseen(file).then_some(ANYTHING));
    found.sort_unstable();
    found.dedup();
    found
}

/// The source files whose paths a test has in quotes, as for a server or a worker that it starts.
fn named_sources<'a>(file: &File<'a>) -> Vec<&'a str> {
    let quoted = file.text().split(['"', '\'', '`']).filter(|it| is_followed(it));
    let paths = quoted.flat_map(|it| {
        paths::folders(file.path()).filter_map(move |folder| paths::join(folder, it))
    });
    paths.filter_map(|path| Some(file.index().file(&path)?.path())).collect()
}

/// Every file that leads to `start`, with the next file on its way there.
fn reach<'a>(graph: &Graph<'a>, start: &'a str) -> BTreeMap<&'a str, &'a str> {
    let mut reached = BTreeMap::from([(start, start)]);
    let mut pending = VecDeque::from([start]);
    while let Some(path) = pending.pop_front() {
        for &importer in graph.get(path).into_iter().flatten() {
            reached.entry(importer).or_insert_with(|| {
                pending.push_back(importer);
                path
            });
        }
    }
    reached
}

/// Whether the file loads code by a name that it computes or, as a test, starts programs or reads files.
fn loads_unseen(file: &File<'_>) -> bool {
    const ANYWHERE: &[&str] = &[
        "import_module",
        "__import__",
        "import_string",
        "pkgutil",
        "runpy",
        "entry_points",
        "import.meta.glob",
        "require.context",
        "spec_from_file",
    ];
    const IN_TESTS: &[&str] = &[
        "subprocess",
        "child_process",
        "execa",
        "os/exec",
        "os.system",
        "pytester",
        "pytest_plugins",
        "importorskip",
        "django",
        "patch(\"",
        "patch('",
        "setattr(\"",
        "setattr('",
        "importActual",
        "requireActual",
        "new Worker",
        "readFile",
        "esbuild",
    ];
    let is_test = paths::is_test(file.path());
    file.index().reader().cache().memo(("loads unseen", file.id(), is_test), || {
        let text = file.text();
        let is_computed = |call: &str| {
            text.match_indices(call)
                .any(|(at, _)| !text[at + call.len()..].trim_start().starts_with(['"', '\'']))
        };
        let is_script = file.language().is_some_and(pawl_syntax::Language::is_script);
        ANYWHERE.iter().chain(IN_TESTS.iter().filter(|_| is_test)).any(|sign| text.contains(sign))
            || is_script && (is_computed("import(") || is_computed("require("))
    })
}

/// Whether a runner would collect this file, by the usual names.
pub(super) fn is_test_file(path: &str) -> bool {
    let (name, stem) = (paths::name(path), paths::stem(path));
    let is_named = match Ecosystem::of_source(path) {
        Some(Ecosystem::Python) => {
            stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests"
        }
        Some(Ecosystem::Go) => stem.ends_with("_test"),
        Some(Ecosystem::Npm) => {
            name.contains(".test.")
                || name.contains(".spec.")
                || stem == "test"
                || paths::is_below(path, &["__tests__"])
        }
        _ => false,
    };
    is_named && !paths::is_fixture(path)
}

/// Whether the file has tests that a runner could collect only by the project's own pattern.
fn has_unnamed_tests(file: &File<'_>) -> bool {
    let is_test = |line: &str| {
        ["def test", "async def test", "test(", "it(", "describe("]
            .iter()
            .any(|start| line.trim_start().starts_with(start))
    };
    paths::is_test(file.path())
        && !is_test_file(file.path())
        && !paths::is_fixture(file.path())
        && file.name() != "conftest.py"
        && file.text().lines().any(is_test)
}

fn is_followed(path: &str) -> bool {
    matches!(Ecosystem::of_source(path), Some(Ecosystem::Python | Ecosystem::Npm | Ecosystem::Go))
}

/// Whether a runner may load this file for every test.
fn is_setup(path: &str) -> bool {
    let name = paths::name(path).to_lowercase();
    Ecosystem::of_source(path) == Some(Ecosystem::Npm)
        && !is_test_file(path)
        && (name.contains("setup") || name.contains(".config."))
}

/// Whether a file is code whose own imports Pawl does not read.
fn hides_imports(path: &str) -> bool {
    matches!(paths::extension(path), "vue" | "svelte" | "astro" | "mdx")
}

/// Whether the file is prose or the settings of something else, which no code of the head names.
fn is_inert(head: &Index, path: &str) -> bool {
    let is_prose = matches!(paths::extension(path), "md" | "rst" | "adoc")
        || paths::name(path).starts_with("LICENSE")
        || paths::is_below(path, &["docs"]);
    let is_about_the_repository = [
        ".pawl",
        ".github/",
        ".gitignore",
        ".gitattributes",
        ".vscode/",
        ".claude/",
        ".editorconfig",
    ]
    .iter()
    .any(|it| path.starts_with(it));
    let is_named = || {
        let readers = head.files("").filter(|it| {
            Ecosystem::of_source(it.path())
                .is_some_and(|language| language == Ecosystem::Cargo || paths::is_test(it.path()))
        });
        let quoted = ['"', '\''].map(|quote| format!("{}{quote}", paths::name(path)));
        readers
            .collect::<Vec<_>>()
            .into_par_iter()
            .any(|file| quoted.iter().any(|it| file.text().contains(it)))
    };
    is_about_the_repository || is_prose && !paths::is_test(path) && !is_named()
}
