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
        let depth = if self.path.is_empty() { 0 } else { self.path.len() + 1 };
        self.index.files(self.path).filter(move |file| !file.path()[depth..].contains('/'))
    }

    /// Whether the name of a file here starts with any of `starts`.
    pub(crate) fn has(&self, starts: &[&str]) -> bool {
        self.files().any(|file| starts.iter().any(|start| file.name().starts_with(start)))
    }

    /// Whether the data file `name` has a value under these nested keys.
    pub(crate) fn sets(&self, name: &str, keys: &[&str]) -> bool {
        let file = self.file(name).filter(|file| keys.iter().all(|key| file.text().contains(key)));
        let top = file.as_ref().and_then(File::root).and_then(|root| root.items().next());
        top.and_then(|top| keys.iter().try_fold(top, |map: Node<'_>, key| map.get(key))).is_some()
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

    /// Whether a script, task or hook of the project has `words` in it.
    pub(crate) fn runs(&self, words: &str) -> bool {
        const RUNNERS: &[&str] = &[
            "package.json",
            "Makefile",
            "justfile",
            "Justfile",
            "tox.ini",
            "noxfile.py",
            "pyproject.toml",
            ".pre-commit-config.yaml",
            "lefthook.yml",
            ".gitlab-ci.yml",
        ];
        let folders = [".github/workflows", "scripts", ".ci"]
            .into_iter()
            .filter_map(|folder| paths::join(self.path, folder));
        let mut files = RUNNERS
            .iter()
            .filter_map(|name| self.file(name))
            .chain(folders.flat_map(|folder| self.index.files(&folder).take(40)));
        files.any(|file| {
            file.text()
                .lines()
                .any(|line| line.contains(words) && !line.trim_start().starts_with('#'))
        })
    }
}
