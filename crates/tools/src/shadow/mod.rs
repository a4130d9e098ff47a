//! A folder that is made to hold a snapshot, for tools to run in.
//!
//! A shadow is reused, so a sync writes only what differs, and build caches stay warm.

mod ignored;
mod location;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use pawl_git::{Blob, Blobs, Entry, Mode, ObjectId, Repo, Snapshot};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use self::ignored::Ignored;
pub(crate) use self::location::home;
use crate::toolchain::entries;

/// What tools build for themselves. A shadow keeps its own, and never sees the work tree's.
const BUILD_CACHES: &[&str] = &[
    "target",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".tox",
    ".nox",
    ".next",
    ".turbo",
    ".cache",
    ".vite",
    ".vite-temp",
];

pub(crate) struct Shadow {
    /// Named like the work tree, since some tests care.
    pub(crate) root: PathBuf,
    record_path: PathBuf,
    record: Record,
    /// Another check waits for this shadow until this is dropped.
    _lock: File,
}

/// What the last sync left.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    files: BTreeMap<String, Written>,
    /// The latest time stamp that was given to a file.
    clock: Duration,
}

#[derive(Clone, Serialize, Deserialize)]
struct Written {
    item: Item,
    stamp: Stamp,
    has_secret: bool,
}

/// What should be at a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Item {
    Blob(ObjectId, bool),
    /// A copy of the work tree's file at the same path, as it was then.
    Copy(Stamp),
    Link(PathBuf),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp(u64, Duration);

impl Stamp {
    pub(crate) fn of(metadata: &fs::Metadata) -> Self {
        let modified =
            metadata.modified().ok().and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok());
        Self(metadata.len(), modified.unwrap_or_default())
    }
}

impl Shadow {
    /// Waits for the shadow in `folder` to be free, and takes it.
    pub(crate) fn open(folder: &Path, repo: &Repo) -> io::Result<Self> {
        let root = folder.join("tree").join(repo.root().file_name().unwrap_or("root".as_ref()));
        fs::create_dir_all(&root)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let record_path = folder.join("record");
        let record =
            fs::read(&record_path).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        Ok(Self { root, record_path, record: record.unwrap_or_default(), _lock: lock })
    }

    /// Makes the shadow hold `snapshot` and the work tree's ignored files, and else only build caches.
    pub(crate) fn sync(
        &mut self,
        repo: &Repo,
        blobs: &Blobs,
        snapshot: &Snapshot,
        ignored: &Ignored,
    ) -> io::Result<()> {
        let mut wanted: BTreeMap<&str, (Item, Option<&Entry>)> =
            ignored.items.iter().map(|(path, item)| (&**path, (item.clone(), None))).collect();
        // A link would lead the snapshot's files into the work tree.
        wanted.retain(|path, _| snapshot.below(path).is_empty());
        wanted.extend(snapshot.entries().iter().map(|entry| {
            let item = match entry.mode {
                Mode::Submodule => Item::Link(repo.root().join(entry.path())),
                mode => Item::Blob(entry.id, mode == Mode::Executable),
            };
            (entry.path(), (item, Some(entry)))
        }));

        let old = std::mem::take(&mut self.record.files);
        let is_current = |path: &str, stamp| {
            old.get(path)
                .zip(wanted.get(path))
                .is_some_and(|(old, (item, _))| old.item == *item && old.stamp == stamp)
        };
        let mut kept = Vec::new();
        sweep(&self.root, "", &is_current, &|path| !snapshot.below(path).is_empty(), &mut kept)?;
        self.record.files = kept
            .into_iter()
            .filter_map(|path| Some((path.clone(), old.get(&path)?.clone())))
            .collect();
        wanted.retain(|path, _| !self.record.files.contains_key(*path));

        if !wanted.is_empty() {
            // Python and mypy take a file of the same size and second for the same file.
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            self.record.clock = now.max(Duration::from_secs(self.record.clock.as_secs() + 1));
            let written = wanted.into_par_iter().map(|(path, (item, entry))| {
                let content = content(repo, blobs, path, &item, entry)?;
                // A file that was only taken out for its secret keeps its time, or it would be compiled anew.
                let before = old.get(path).filter(|old| old.has_secret && old.item == item);
                let time = before.map_or(self.record.clock, |old| old.stamp.1);
                Ok((path.to_owned(), self.write(path, item, content, time)?))
            });
            self.record.files.extend(written.collect::<io::Result<Vec<_>>>()?);
            fs::write(
                &self.record_path,
                postcard::to_stdvec(&self.record).map_err(io::Error::other)?,
            )?;
        }
        repo.lend_history(&self.root).map_err(io::Error::other)
    }

    fn write(
        &self,
        path: &str,
        item: Item,
        content: Content,
        time: Duration,
    ) -> io::Result<Written> {
        let target = self.root.join(path);
        fs::create_dir_all(target.parent().unwrap_or(&self.root))?;
        // What is in a build cache was not swept.
        _ = fs::remove_file(&target);
        let mut has_secret = false;
        match content {
            Content::Link(to) => link(&to, &target)?,
            Content::Bytes(bytes, is_executable) => {
                has_secret = str::from_utf8(&bytes)
                    .is_ok_and(|text| !pawl_secrets::scan(path, text).is_empty());
                let mut options = File::options();
                #[cfg(unix)]
                std::os::unix::fs::OpenOptionsExt::mode(
                    &mut options,
                    if is_executable { 0o777 } else { 0o666 },
                );
                let mut file = options.write(true).create_new(true).open(&target)?;
                io::Write::write_all(&mut file, &bytes)?;
                file.set_modified(SystemTime::UNIX_EPOCH + time)?;
            }
        }
        Ok(Written { item, stamp: Stamp::of(&target.symlink_metadata()?), has_secret })
    }
}

/// Nothing that Pawl keeps may repeat a secret, so a file that has one is there only while it is needed.
impl Drop for Shadow {
    fn drop(&mut self) {
        for (path, _) in self.record.files.iter().filter(|(_, written)| written.has_secret) {
            let file = self.root.join(path);
            let compiled = format!("{}.", pawl_index::paths::stem(path));
            let is_compiled = |it: &PathBuf| {
                it.file_name()
                    .is_some_and(|name| name.as_encoded_bytes().starts_with(compiled.as_bytes()))
            };
            let copies = entries(&file.with_file_name("__pycache__")).filter(is_compiled);
            copies.chain([file]).for_each(|path| _ = fs::remove_file(path));
        }
    }
}

enum Content {
    Bytes(Vec<u8>, bool),
    Link(PathBuf),
}

fn content(
    repo: &Repo,
    blobs: &Blobs,
    path: &str,
    item: &Item,
    entry: Option<&Entry>,
) -> io::Result<Content> {
    let original = repo.root().join(path);
    Ok(match (item, entry) {
        (Item::Link(to), _) => Content::Link(to.clone()),
        (Item::Blob(_, is_executable), Some(entry)) => {
            match blobs.read(entry).map_err(io::Error::other)? {
                Blob::Whole(target) if entry.mode == Mode::Symlink => {
                    Content::Link(String::from_utf8_lossy(&target).into_owned().into())
                }
                // Tests need what a pointer of Git LFS stands for.
                Blob::Whole(bytes) if !bytes.starts_with(b"version https://git-lfs") => {
                    Content::Bytes(bytes, *is_executable)
                }
                _ => Content::Link(original),
            }
        }
        _ => Content::Bytes(fs::read(&original)?, which::which(&original).is_ok()),
    })
}

/// Removes all below `folder` that is not current, and lists the rest. Says whether anything is left.
fn sweep(
    root: &Path,
    folder: &str,
    is_current: &dyn Fn(&str, Stamp) -> bool,
    is_tracked: &dyn Fn(&str) -> bool,
    kept: &mut Vec<String>,
) -> io::Result<bool> {
    let mut is_occupied = false;
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = if folder.is_empty() { name.clone() } else { format!("{folder}/{name}") };
        let metadata = entry.metadata()?;
        if !metadata.is_dir() {
            let stays = is_current(&path, Stamp::of(&metadata));
            is_occupied |= stays;
            if stays { kept.push(path) } else { fs::remove_file(entry.path())? }
        } else if path == ".git" || BUILD_CACHES.contains(&&*name) && !is_tracked(&path) {
            continue;
        } else if sweep(root, &path, is_current, is_tracked, kept)? || is_tracked(&path) {
            is_occupied = true;
        } else {
            // Python would import an empty folder as a package.
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(is_occupied)
}

fn link(to: &Path, at: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(to, at);
    #[cfg(windows)]
    return if to.is_dir() {
        std::os::windows::fs::symlink_dir(to, at)
    } else {
        std::os::windows::fs::symlink_file(to, at)
    };
}
