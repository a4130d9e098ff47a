//! One side of a change.

use std::sync::Arc;

use pawl_git::{Entry, Snapshot};

use crate::{File, Reader};

/// A snapshot whose files can be read.
pub struct Index {
    reader: Arc<Reader>,
    snapshot: Snapshot,
}

impl Index {
    pub fn new(reader: Arc<Reader>, snapshot: Snapshot) -> Self {
        Self { reader, snapshot }
    }

    /// This side, but as `other` has it at the paths that `is_taken` accepts.
    pub fn with(&self, other: &Self, is_taken: impl Fn(&str) -> bool) -> Self {
        Self::new(self.reader.clone(), self.snapshot.with(&other.snapshot, is_taken))
    }

    /// This side with only the paths that `is_kept` accepts.
    pub fn filtered(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        Self::new(self.reader.clone(), self.snapshot.filtered(is_kept))
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The regular file at `path`. Links and submodules are only in the [`snapshot`](Self::snapshot).
    pub fn file(&self, path: &str) -> Option<File<'_>> {
        self.open(self.snapshot.get(path)?)
    }

    /// The regular files at any depth below `folder`, which is empty for the root, in order of path.
    pub fn files<'s>(&'s self, folder: &str) -> impl Iterator<Item = File<'s>> + use<'s> {
        self.snapshot.below(folder).iter().filter_map(|entry| self.open(entry))
    }

    /// The file that `entry` names, if it is a regular one.
    pub fn open<'s>(&'s self, entry: &'s Entry) -> Option<File<'s>> {
        entry.mode.is_file().then(|| File::new(self, entry))
    }
}
