//! What a folder's manifests and configuration files say about the tools in use there.

use pawl_index::{Ecosystem, File, Format, Index, paths};
use pawl_syntax::Node;

pub struct Folder<'a> {
    pub(crate) index: &'a Index,
    /// From the repository's root, for which it is empty.
    pub(crate) path: &'a str,
}

impl<'a> Folder<'a> {
    pub(crate) fn file(&self, name: &str) -> Option<File<'a>> {
        self.index.file(&paths::join(self.path, name)?)
    }

    /// The files in this very folder.
    pub(crate) fn files(&self) -> impl Iterator<Item = File<'a>> {
        let (index, depth) = (self.index, self.depth());
        let mut rest = index.snapshot().below(self.path);
        let entries = std::iter::from_fn(move || {
            loop {
                let (entry, after) = rest.split_first()?;
                let Some(slash) = entry.path()[depth..].find('/') else {
                    rest = after;
                    return Some(entry);
                };
                // Every adapter asks, so a subfolder is passed over in one step.
                let inner = &entry.path()[..=depth + slash];
                rest = &rest[rest.partition_point(|it| it.path().starts_with(inner))..];
            }
        });
        entries.filter_map(move |entry| index.open(entry))
    }

    /// Where the part of a path that is below this folder starts.
    fn depth(&self) -> usize {
        if self.path.is_empty() { 0 } else { self.path.len() + 1 }
    }

    /// Whether the name of a file here starts with any of `starts`.
    pub(crate) fn has(&self, starts: &[&str]) -> bool {
        self.files().any(|file| starts.iter().any(|start| file.name().starts_with(start)))
    }

    /// Whether the data file `name` has a value under these nested keys.
    pub(crate) fn sets(&self, name: &str, keys: &[&str]) -> bool {
        self.list(name, keys).is_some()
    }

    /// The words or items that the data file `name` has under these nested keys.
    pub(crate) fn list(&self, name: &str, keys: &[&str]) -> Option<Vec<String>> {
        let file =
            self.file(name).filter(|file| keys.iter().all(|key| file.text().contains(key)))?;
        let top = file.root()?.items().next()?;
        let value = keys.iter().try_fold(top, |map: Node<'_>, key| map.get(key))?;
        let items = value.items().map(Node::label).chain(value.label().split_whitespace());
        Some(items.map(str::to_owned).collect())
    }

    /// Whether a manifest here lists `package` among any of its dependencies.
    pub(crate) fn declares(&self, ecosystem: Ecosystem, package: &str) -> bool {
        let lists = paths::join(self.path, "requirements")
            .into_iter()
            .flat_map(|folder| self.index.files(&folder));
        self.files().chain(lists).any(|file| {
            let format = Format::of(file.path()).filter(|format| format.ecosystem() == ecosystem);
            format.is_some_and(|format| {
                file.manifest(format)
                    .dependencies
                    .iter()
                    .any(|it| ecosystem.normalize(&it.name) == package)
            })
        })
    }

    /// This folder, and each one above it.
    pub(crate) fn upwards(&self) -> impl Iterator<Item = Self> + use<'a> {
        let index = self.index;
        let above = paths::folders(self.path).filter(|_| !self.path.is_empty());
        let all: Vec<_> = [self.path].into_iter().chain(above).collect();
        all.into_iter().map(move |path| Self { index, path })
    }

    /// The paths from here of all files below, but for fixtures and other people's code.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let depth = self.depth();
        let all = self.index.files(self.path).map(move |file| &file.path()[depth..]);
        all.filter(|path| !paths::is_fixture(path) && !paths::is_vendored(path))
    }

    /// Whether `path` leads from here to a file or a folder.
    pub(crate) fn holds(&self, path: &str) -> bool {
        let snapshot = self.index.snapshot();
        paths::join(self.path, path)
            .is_some_and(|path| snapshot.get(&path).is_some() || !snapshot.below(&path).is_empty())
    }

    /// The commands in the scripts of `package.json`, each as its words.
    pub(crate) fn scripts(&self) -> Vec<Vec<String>> {
        let manifest = self.file("package.json").and_then(|file| {
            serde_json::from_str::<serde_json::Value>(file.text().trim_start_matches('\u{feff}'))
                .ok()
        });
        let scripts = manifest.as_ref().and_then(|it| it["scripts"].as_object());
        let mut scripts: Vec<_> = scripts.into_iter().flatten().collect();
        scripts.sort_by_key(|(name, _)| (*name != "test", name.len()));
        let lines = scripts.into_iter().filter_map(|(_, line)| line.as_str());
        lines.flat_map(|line| line.split(['&', ';', '|'])).map(words).collect()
    }

    /// Whether a script, task, hook or CI step of the project has any of `commands` in it.
    pub(crate) fn runs(&self, commands: &[&str]) -> bool {
        self.runners().any(|file| {
            commands.iter().any(|command| lines_with(file.text(), command).next().is_some())
        })
    }

    /// The files and folders that the project's scripts give to `program`.
    pub(crate) fn arguments(&self, program: &str) -> Vec<String> {
        let paths_in = |line: &str| {
            let after = words(line).into_iter().skip_while(|word| word != program).skip(1);
            let own = after.take_while(|word| !matches!(&**word, "&&" | "||" | "|" | ";"));
            let values = own.map(|word| word.rsplit('=').next().unwrap_or_default().to_owned());
            values.filter(|it| !it.is_empty() && self.holds(it)).collect::<Vec<_>>()
        };
        let mut found = self.runners().filter_map(|file| {
            lines_with(file.text(), program).map(paths_in).find(|paths| !paths.is_empty())
        });
        found.next().unwrap_or_default()
    }

    /// The files that say how the project is checked. A monorepo keeps its CI at the root.
    fn runners(&self) -> impl Iterator<Item = File<'a>> {
        const FILES: &[&str] = &[
            "package.json",
            "Makefile",
            "justfile",
            "Justfile",
            "Taskfile.yml",
            "tox.ini",
            "noxfile.py",
            "pyproject.toml",
            ".pre-commit-config.yaml",
            "lefthook.yml",
            ".gitlab-ci.yml",
        ];
        const FOLDERS: &[&str] = &[".github/workflows", ".circleci", ".ci", "ci", "scripts"];
        self.upwards().flat_map(|it| {
            let folders = FOLDERS.iter().filter_map(|folder| paths::join(it.path, folder));
            let files = FILES.iter().filter_map(|name| it.file(name));
            files
                .chain(folders.flat_map(|folder| it.index.files(&folder).take(40)))
                .collect::<Vec<_>>()
        })
    }
}

fn lines_with<'t>(text: &'t str, words: &'t str) -> impl Iterator<Item = &'t str> {
    let lines = text.contains(words).then(|| text.lines()).into_iter().flatten();
    lines.filter(move |line| line.contains(words) && !line.trim_start().starts_with('#'))
}

/// The words of a command, without the quotes of the shell or of the file that holds it.
fn words(line: &str) -> Vec<String> {
    let bare = line.split_whitespace().map(|word| word.trim_matches(['"', '\'', ',', '[', ']']));
    bare.map(str::to_owned).collect()
}
