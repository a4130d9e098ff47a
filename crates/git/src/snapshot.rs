//! One side of a change: a map of path to blob id.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use pawl_core::Result;
use serde::{Deserialize, Serialize};

use crate::command::{garbled, os_path, split};
use crate::{Format, ObjectId, Repo};

#[derive(Clone, Debug)]
pub struct Snapshot {
    format: Format,
    /// Sorted by path.
    entries: Vec<Entry>,
    tree_id: OnceLock<ObjectId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(crate) name: Name,
    pub mode: Mode,
    pub id: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    File,
    Executable,
    /// The blob holds the link's target.
    Symlink,
    /// The id is a commit of another repository.
    Submodule,
}

/// A path as text, with its true bytes in the rare case that they are not UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name {
    text: Arc<str>,
    bytes: Option<Arc<[u8]>>,
}

impl Name {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        if let Ok(text) = str::from_utf8(bytes) {
            return Self { text: text.into(), bytes: None };
        }
        // Escapes keep two such names apart, which replacement characters would not.
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
        }
        Self { text: text.into(), bytes: Some(bytes.into()) }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or(self.text.as_bytes())
    }

    pub(crate) fn to_path(&self) -> PathBuf {
        os_path(self.as_bytes())
    }
}

impl Mode {
    /// `None` for git's `000000`, which stands for no file.
    pub(crate) fn parse(octal: &[u8]) -> Option<Self> {
        match octal {
            b"000000" => None,
            b"100755" => Some(Self::Executable),
            b"120000" => Some(Self::Symlink),
            b"160000" => Some(Self::Submodule),
            _ => Some(Self::File),
        }
    }

    fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

impl Entry {
    /// From the repository's root, with forward slashes.
    pub fn path(&self) -> &str {
        &self.name.text
    }
}

impl Snapshot {
    pub(crate) fn new(format: Format, mut entries: Vec<Entry>) -> Self {
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Self { format, entries, tree_id: OnceLock::new() }
    }

    /// The files of a commit or a tree.
    pub(crate) fn of_tree(repo: &Repo, tree: ObjectId) -> Result<Self> {
        let listing = repo.git(["ls-tree", "-r", "-z", "--full-tree", &tree.to_string()]).run()?;
        let entries = split(&listing, 0).map(|record| {
            // `<mode> <type> <id>\t<path>`
            let tab = memchr::memchr(b'\t', record)?;
            let id = ObjectId::parse(&record[memchr::memrchr(b' ', &record[..tab])? + 1..tab])?;
            let mode = Mode::parse(record.get(..6)?)?;
            Some(Entry { name: Name::new(&record[tab + 1..]), mode, id })
        });
        let entries = entries.collect::<Option<_>>().ok_or_else(|| garbled("ls-tree"))?;
        Ok(Self::new(repo.format, entries))
    }

    /// This snapshot with some paths removed and some written. A path that is both is written.
    pub(crate) fn patched(&self, mut removed: Vec<Name>, written: Vec<Entry>) -> Self {
        removed.extend(written.iter().map(|entry| entry.name.clone()));
        removed.sort();
        let kept = self.entries.iter().filter(|entry| removed.binary_search(&entry.name).is_err());
        Self::new(self.format, kept.cloned().chain(written).collect())
    }

    /// This snapshot, but as `other` has it at the paths that `is_taken` accepts.
    pub fn with(&self, other: &Self, is_taken: impl Fn(&str) -> bool) -> Self {
        let ours = self.entries.iter().filter(|entry| !is_taken(entry.path()));
        let theirs = other.entries.iter().filter(|entry| is_taken(entry.path()));
        Self::new(self.format, ours.chain(theirs).cloned().collect())
    }

    /// This snapshot with only the paths that `is_kept` accepts.
    pub fn filtered(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        Self::new(
            self.format,
            self.entries.iter().filter(|it| is_kept(it.path())).cloned().collect(),
        )
    }

    /// In order of path.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        let index = self.entries.binary_search_by(|entry| entry.path().cmp(path)).ok()?;
        Some(&self.entries[index])
    }

    /// The entries at any depth below `folder`, which has no trailing slash and is empty for the root.
    pub fn below(&self, folder: &str) -> &[Entry] {
        if folder.is_empty() {
            return &self.entries;
        }
        let prefix = format!("{folder}/");
        let rest = &self.entries[self.entries.partition_point(|entry| *entry.path() < *prefix)..];
        &rest[..rest.partition_point(|entry| entry.path().starts_with(&prefix))]
    }

    /// The entries of `self` and of `other` at each path where the two differ.
    pub fn differences<'a>(
        &'a self,
        other: &'a Self,
    ) -> Vec<(Option<&'a Entry>, Option<&'a Entry>)> {
        let (mut ours, mut theirs) =
            (self.entries.iter().peekable(), other.entries.iter().peekable());
        let pairs = std::iter::from_fn(|| {
            let order = match (ours.peek(), theirs.peek()) {
                (Some(a), Some(b)) => a.name.cmp(&b.name),
                (None, None) => return None,
                (a, _) => a.map_or(std::cmp::Ordering::Greater, |_| std::cmp::Ordering::Less),
            };
            Some((ours.next_if(|_| order.is_le()), theirs.next_if(|_| order.is_ge())))
        });
        pairs.filter(|(a, b)| a != b).collect()
    }

    /// The id that `git write-tree` would give, computed without writing anything.
    pub fn tree_id(&self) -> ObjectId {
        *self.tree_id.get_or_init(|| {
            let mut entries: Vec<_> = self.entries.iter().collect();
            entries.sort_by_key(|entry| entry.name.as_bytes());
            hash_tree(self.format, &entries, 0)
        })
    }
}

/// Hashes the folder whose path, with its slash, is the first `depth` bytes of every entry's.
fn hash_tree(format: Format, mut entries: &[&Entry], depth: usize) -> ObjectId {
    let mut content = Vec::with_capacity(1024);
    while let Some(first) = entries.first() {
        let path = &first.name.as_bytes()[depth..];
        let (mode, name, id, taken) = match memchr::memchr(b'/', path) {
            None => (first.mode.octal(), path, first.id, 1),
            Some(slash) => {
                let inside =
                    |entry: &&Entry| entry.name.as_bytes()[depth..].starts_with(&path[..=slash]);
                let taken = entries.partition_point(inside);
                let id = hash_tree(format, &entries[..taken], depth + slash + 1);
                ("40000", &path[..slash], id, taken)
            }
        };
        for part in [mode.as_bytes(), b" ", name, b"\0", id.as_bytes()] {
            content.extend_from_slice(part);
        }
        entries = &entries[taken..];
    }
    format.hash("tree", &content)
}
