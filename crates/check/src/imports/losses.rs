//! What a change took away, and which files may have relied on it.

use pawl_index::{
    Definition, Ecosystem, Exports, File, Format, Import, Manifest, Mention, Mentions, Resolution,
    Resolver, paths, words_of,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::distributions;
use crate::change::{Change, Edit};

/// Files other than source code that scripts import.
const IMPORTABLE: &[&str] = &["json", "vue", "svelte", "astro", "css", "scss", "svg", "png"];

/// Beyond this many pairs of a Python module and a name, any user of the modules is a suspect.
const MAX_PAIRS: usize = 100_000;

#[derive(Default)]
pub(super) struct Losses {
    /// Names that a module had.
    names: FxHashSet<String>,
    /// Words that name a lost module or package in an import.
    modules: FxHashSet<String>,
    /// What a file would mention if it used one of those, by the folder that such a file is below.
    clues: FxHashMap<(Ecosystem, String), FxHashSet<Mention>>,
    /// The paths of the Python modules that lost names, and those names.
    python: (FxHashSet<String>, FxHashSet<String>),
    /// Folders where any import may now mean something else.
    shaken: FxHashSet<(Ecosystem, String)>,
}

/// One thing that an edit took away.
enum Loss<'a> {
    /// A name of the module at this path, and whether only its neighbours could see it.
    Name(&'a str, String, bool),
    /// The module at this path.
    Module(Ecosystem, &'a str),
    /// A word that names a package in imports.
    Package(Ecosystem, String),
    /// The meaning of imports below this folder.
    Layout(Ecosystem, &'a str),
}

impl Losses {
    pub(super) fn of<'a>(change: &Change<'a>, base: &Resolver<'a>) -> Self {
        let edits: Vec<_> = change.all_edits().filter(|edit| edit.base.is_some()).collect();
        let found: Vec<_> =
            edits.into_par_iter().flat_map_iter(|edit| of_edit(base, &edit)).collect();
        let mut losses = Self::default();
        found.into_iter().for_each(|loss| losses.add(base, loss));
        losses
    }

    fn add(&mut self, base: &Resolver<'_>, loss: Loss<'_>) {
        match loss {
            Loss::Name(path, name, is_private) => {
                match Ecosystem::of_source(path) {
                    Some(Ecosystem::Python) => {
                        self.python.0.insert(path.to_owned());
                        self.python.1.insert(name.clone());
                    }
                    // A default import does not say `default`.
                    Some(Ecosystem::Npm) if name == "default" => {
                        self.add(base, Loss::Module(Ecosystem::Npm, path));
                    }
                    Some(ecosystem) => self.clue(
                        ecosystem,
                        if is_private { neighbourhood(path) } else { "" },
                        &name,
                    ),
                    None => {}
                }
                self.names.insert(name);
            }
            Loss::Module(ecosystem, path) => {
                let mut words = Vec::from_iter(module_word(path).map(str::to_owned));
                if is_index(path) && ecosystem == Ecosystem::Npm {
                    // It may be imported as `..`, or by the name of its package.
                    self.shaken.insert((ecosystem, paths::folder(path).into()));
                    let package = base
                        .projects_above(path, ecosystem)
                        .find_map(|it| it.manifest.name.clone());
                    words.extend(
                        package.iter().filter_map(|it| words_of(it).next_back()).map(str::to_owned),
                    );
                }
                words.into_iter().for_each(|word| self.add(base, Loss::Package(ecosystem, word)));
            }
            Loss::Package(ecosystem, word) => {
                self.clue(ecosystem, "", &word);
                self.modules.insert(word);
            }
            Loss::Layout(ecosystem, folder) => _ = self.shaken.insert((ecosystem, folder.into())),
        }
    }

    fn clue(&mut self, ecosystem: Ecosystem, folder: &str, word: &str) {
        self.clues.entry((ecosystem, folder.into())).or_default().insert(Mention::word(word));
    }

    /// The files of the head that may use something that was lost, in order of path.
    pub(super) fn suspects<'a>(&self, head: &Resolver<'a>) -> Vec<File<'a>> {
        let index = head.index();
        let sources = |ecosystem, folder: &str| {
            index.files(folder).filter(move |it| Ecosystem::of_source(it.path()) == Some(ecosystem))
        };
        let mut files: Vec<_> = self
            .shaken
            .iter()
            .flat_map(|(ecosystem, folder)| sources(*ecosystem, folder))
            .collect();
        files.extend(self.clues.iter().flat_map(|((ecosystem, folder), clues)| {
            match folder.as_str() {
                "" => mentioning(head, *ecosystem, |it| it.has_any(clues)),
                _ => sources(*ecosystem, folder)
                    .filter(|it| it.clone().mentions().has_any(clues))
                    .collect(),
            }
        }));
        files.extend(self.python_suspects(head));
        files.sort_by_key(File::path);
        files.dedup_by_key(|file| file.path());
        files
    }

    /// Removing an import from a Python module removes a name, and often a very common one. So the
    /// suspects are only those that take it from that module, or from one that passes it on with `*`.
    fn python_suspects<'a>(&self, head: &Resolver<'a>) -> Vec<File<'a>> {
        let (paths, names) = &self.python;
        if names.is_empty() {
            return Vec::new();
        }
        let paths = with_star_importers(head, paths.iter().map(String::as_str).collect());
        let modules: FxHashSet<_> =
            paths.iter().filter_map(|path| module_word(path)).chain([".."]).collect();
        let is_many = modules.len() * names.len() > MAX_PAIRS;
        let pairs = modules
            .iter()
            .flat_map(|module| names.iter().map(move |name| Mention::taken(module, name)));
        let pairs = pairs.take(MAX_PAIRS).collect();
        let members = names.iter().map(|name| Mention::member(name)).collect();
        let owners = modules
            .iter()
            .flat_map(|module| [Mention::word(module), Mention::member(module)])
            .collect();
        mentioning(head, Ecosystem::Python, |it| {
            it.has_any(&pairs) || (is_many || it.has_any(&members)) && it.has_any(&owners)
        })
    }

    /// Whether any import of the file at `path` may have changed its meaning.
    pub(super) fn shakes(&self, path: &str) -> bool {
        let ecosystem = Ecosystem::of_source(path).filter(|_| !self.shaken.is_empty());
        ecosystem.is_some_and(|it| {
            paths::folders(path).any(|folder| self.shaken.contains(&(it, folder.into())))
        })
    }

    pub(super) fn touches_module(&self, path: &str, import: &Import) -> bool {
        // A Rust path leads through names.
        let is_rust = Ecosystem::of_source(path) == Some(Ecosystem::Cargo);
        words_of(&import.module)
            .any(|word| self.modules.contains(word) || is_rust && self.names.contains(word))
    }

    pub(super) fn touches_name(&self, name: &str) -> bool {
        name.split('.').any(|part| self.names.contains(part) || self.modules.contains(part))
    }
}

/// Adds the Python files that take every name of one of `paths`, at any remove.
fn with_star_importers<'p, 'a: 'p>(
    head: &Resolver<'a>,
    mut paths: FxHashSet<&'p str>,
) -> FxHashSet<&'p str> {
    loop {
        let modules = paths.iter().filter_map(|path| module_word(path)).chain([".."]);
        let stars = modules.map(|module| Mention::taken(module, "*")).collect();
        let is_known = |star: &Resolution<'_>| matches!(star, Resolution::Files(files) if files.iter().any(|it| paths.contains(it.path())));
        let mut found = mentioning(head, Ecosystem::Python, |it| it.has_any(&stars));
        found.retain(|file| {
            !paths.contains(file.path()) && head.stars(file.entry()).iter().any(is_known)
        });
        if found.is_empty() {
            return paths;
        }
        paths.extend(found.iter().map(File::path));
    }
}

fn mentioning<'a>(
    head: &Resolver<'a>,
    ecosystem: Ecosystem,
    holds: impl Fn(&Mentions) -> bool,
) -> Vec<File<'a>> {
    let all = head.mentions(ecosystem);
    all.iter()
        .filter(|(_, mentions)| holds(mentions))
        .filter_map(|(entry, _)| head.index().open(entry))
        .collect()
}

fn of_edit<'a>(base: &Resolver<'a>, edit: &Edit<'a>) -> Vec<Loss<'a>> {
    let Some(old) = &edit.base else { return Vec::new() };
    let path = old.path();
    let new = edit.head.as_ref().filter(|new| new.path() == path);
    let mut losses = Vec::new();
    if let Some(format) = Format::of(path) {
        let after = new.map(|new| new.manifest(format)).unwrap_or_default();
        losses.extend(of_manifest(path, format, &old.manifest(format), &after));
    }
    match Ecosystem::of_source(path) {
        Some(ecosystem) => {
            let after = new.map(File::exports).unwrap_or_default();
            let before = old.exports();
            if new.is_none() {
                losses.push(Loss::Module(ecosystem, path));
            }
            // The users of a removed file are found by its name, but for Go's, which name no file.
            if !after.is_dynamic && (new.is_some() || ecosystem == Ecosystem::Go || is_index(path))
            {
                losses.extend(lost_names(base, path, &before, &after));
            }
        }
        None if new.is_none() && IMPORTABLE.contains(&paths::extension(path)) => {
            losses.push(Loss::Module(Ecosystem::Npm, path));
        }
        None => {}
    }
    losses
}

fn lost_names<'a>(
    base: &Resolver<'a>,
    path: &'a str,
    before: &Exports,
    after: &Exports,
) -> Vec<Loss<'a>> {
    let ecosystem = Ecosystem::of_source(path);
    let is_kept = |old: &Definition| {
        let is_like = |new: &Definition| {
            new.is_exported >= old.is_exported
                && (ecosystem != Some(Ecosystem::Cargo) || new.form == old.form)
        };
        after.get(&old.name).iter().any(is_like)
            || ecosystem == Some(Ecosystem::Npm) && !old.is_exported
    };
    let loss = |it: &Definition| {
        Loss::Name(path, it.name.rsplit("::").next().unwrap_or_default().into(), !it.is_exported)
    };
    let mut losses: Vec<_> = before.names.iter().filter(|it| !is_kept(it)).map(loss).collect();

    // A star that is gone takes all that came through it.
    let lost = before.stars.iter().filter(|star| !after.stars.contains(star));
    let mut stars: Vec<_> = lost.map(|star| (path, star.module.clone())).collect();
    let mut seen = FxHashSet::default();
    while let Some((importer, module)) = stars.pop() {
        let Resolution::Files(files) = base.resolve(importer, &module) else { continue };
        for file in files.into_iter().filter(|file| seen.insert(file.path())) {
            let exports = base.exports(file);
            losses.extend(exports.names.iter().filter(|it| it.is_exported).map(loss));
            stars.extend(exports.stars.iter().map(|star| (file.path(), star.module.clone())));
        }
    }
    losses
}

fn of_manifest<'a>(
    path: &'a str,
    format: Format,
    before: &Manifest,
    after: &Manifest,
) -> Vec<Loss<'a>> {
    let ecosystem = format.ecosystem();
    let kept: FxHashSet<_> =
        after.dependencies.iter().map(|it| ecosystem.normalize(&it.name)).collect();
    let removed = before
        .dependencies
        .iter()
        .map(|it| ecosystem.normalize(&it.name))
        .filter(|it| !kept.contains(it));
    let is_rearranged = before.name != after.name
        || before.aliases.iter().any(|it| !after.aliases.contains(it))
        || before.roots.iter().any(|it| !after.roots.contains(it))
        || before.includes.iter().any(|it| !after.includes.contains(it));
    let own = before.name.iter().filter(|_| is_rearranged).map(|it| ecosystem.normalize(it));
    let words = removed.chain(own).flat_map(|name| distributions::words(ecosystem, &name));
    let layout = is_rearranged.then(|| Loss::Layout(ecosystem, paths::folder(path)));
    words.map(|word| Loss::Package(ecosystem, word)).chain(layout).collect()
}

/// Whether the file stands for its folder.
fn is_index(path: &str) -> bool {
    matches!(paths::stem(path), "__init__" | "index")
        || paths::name(path) == "mod.rs"
        || path.ends_with(".go")
}

/// A word that an import of the module at `path` has.
fn module_word(path: &str) -> Option<&str> {
    let name = if is_index(path) { paths::name(paths::folder(path)) } else { paths::stem(path) };
    words_of(name).max_by_key(|word| word.len())
}

/// The folder of the files that can see a private name of the Go or Rust file at `path`.
fn neighbourhood(path: &str) -> &str {
    let owns_folder = is_index(path) || matches!(paths::name(path), "lib.rs" | "main.rs");
    if owns_folder { paths::folder(path) } else { path.trim_end_matches(".rs") }
}
