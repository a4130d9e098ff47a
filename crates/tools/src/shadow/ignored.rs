//! The work tree's ignored files, which every shadow sees too: installed packages, `.env`, built output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pawl_core::Result;
use pawl_git::Repo;

use super::{BUILD_CACHES, Item, Stamp};
use crate::toolchain::entries;

/// A folder with more files or bytes than this is linked, and so cannot be written in.
const MAX_COPIED_FILES: usize = 2_000;
const MAX_COPIED_BYTES: u64 = 32 << 20;

#[derive(Default, Hash)]
pub(crate) struct Ignored {
    pub(super) items: BTreeMap<String, Item>,
    /// The parts of the work tree that links lead to, and when each last changed.
    pub(crate) linked: Vec<(PathBuf, Stamp)>,
}

impl Ignored {
    pub(crate) fn of(repo: &Repo) -> Result<Self> {
        let mut ignored = Self::default();
        for path in repo.ignored()? {
            let source = repo.root().join(&path);
            let name = pawl_index::paths::name(&path);
            let is_output =
                matches!(name, ".coverage" | "coverage" | "htmlcov" | ".eslintcache" | ".DS_Store")
                    || name.ends_with(".tsbuildinfo")
                    || name.ends_with(".pyc");
            if is_output
                || path.split('/').any(|part| BUILD_CACHES.contains(&part))
                || source.join("CACHEDIR.TAG").exists() && !is_venv(&source)
            {
                continue;
            }
            if name == "node_modules" {
                ignored.packages(repo.root(), &path);
            } else if name.starts_with(".env") || is_venv(&source) || !ignored.copy(&source, &path)
            {
                ignored.items.insert(path, Item::Link(source.clone()));
            } else {
                continue;
            }
            let stamp = source.metadata().map(|it| Stamp::of(&it)).unwrap_or_default();
            ignored.linked.push((source, stamp));
        }
        Ok(ignored)
    }

    /// Links each package by itself, so that the repository's own packages are the shadow's.
    fn packages(&mut self, root: &Path, folder: &str) {
        for source in entries(&root.join(folder)) {
            let name = source.file_name().unwrap_or_default().to_string_lossy();
            let path = format!("{folder}/{name}");
            if name.starts_with('@') {
                self.packages(root, &path);
            } else if !BUILD_CACHES.contains(&&*name) {
                let real = source.is_symlink().then(|| source.canonicalize().ok()).flatten();
                let own = real
                    .as_deref()
                    .and_then(|it| it.strip_prefix(root).ok())
                    .filter(|it| it.iter().all(|part| part != "node_modules"));
                let target = own.map_or(source.clone(), |own| {
                    Path::new(&"../".repeat(path.matches('/').count())).join(own)
                });
                self.items.insert(path, Item::Link(target));
            }
        }
    }

    /// Plans copies of a file or a folder, so that tests can write there. False if it is too large.
    fn copy(&mut self, source: &Path, path: &str) -> bool {
        let (mut copies, mut bytes) = (Vec::new(), 0);
        let mut pending = vec![(source.to_owned(), path.to_owned())];
        while let Some((source, path)) = pending.pop() {
            let Ok(metadata) = source.symlink_metadata() else { continue };
            if metadata.is_dir() {
                let inside = entries(&source)
                    .filter_map(|it| Some((format!("{path}/{}", it.file_name()?.to_str()?), it)));
                pending.extend(
                    inside
                        .filter(|(_, it)| !it.ends_with("__pycache__"))
                        .map(|(path, it)| (it, path)),
                );
            } else if metadata.is_file() {
                bytes += metadata.len();
                copies.push((path, Item::Copy(Stamp::of(&metadata))));
            } else if let Ok(target) = source.read_link() {
                copies.push((path, Item::Link(target)));
            }
            if copies.len() + pending.len() > MAX_COPIED_FILES || bytes > MAX_COPIED_BYTES {
                return false;
            }
        }
        self.items.extend(copies);
        true
    }
}

fn is_venv(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").exists()
}
