//! The folder that an operation works in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pawl_core::{Code, Result};
use pawl_git::{Blobs, Comparison, Repo, Selection, Sides};
use pawl_index::{Cache, Index, Reader};

pub struct Workspace {
    dir: PathBuf,
    /// Operations that only read code work without a repository.
    repo: Result<Repo>,
}

impl Workspace {
    pub fn open(dir: &Path) -> Result<Self> {
        match Repo::open(dir) {
            Err(error) if error.code != Code::NoRepository => Err(error),
            repo => Ok(Self { dir: dir.to_owned(), repo }),
        }
    }

    /// The top of the work tree, or the folder itself if it is in no repository.
    pub fn root(&self) -> &Path {
        self.repo.as_ref().map_or(&self.dir, Repo::root)
    }

    /// The user's name, as git has it.
    pub fn user(&self) -> Result<Option<String>> {
        self.repo()?.config("user.name")
    }

    pub(crate) fn repo(&self) -> Result<&Repo> {
        self.repo.as_ref().map_err(Clone::clone)
    }

    /// The snapshots of a change, and their reader.
    pub(crate) fn compare(&self, selection: &Selection) -> Result<(Sides, Arc<Reader>)> {
        let repo = self.repo()?;
        let Comparison { sides, blobs } = pawl_index::on_pool(|| Comparison::of(repo, selection))?;
        Ok((sides, Arc::new(Reader::new(blobs, Cache::at(repo.shared_dir().join("cache"))))))
    }

    /// Runs `read` on the files as they now are on disk.
    pub fn read<T: Send>(&self, read: impl FnOnce(&Index) -> Result<T> + Send) -> Result<T> {
        pawl_index::on_pool(|| {
            let index = if self.repo.is_ok() {
                let (sides, reader) = self.compare(&Selection::All)?;
                Index::new(reader, sides.head)
            } else {
                let (blobs, snapshot) = Blobs::of_folder(&self.dir)?;
                Index::new(Arc::new(Reader::new(blobs, Cache::default())), snapshot)
            };
            let value = read(&index);
            index.reader().finish().and(value)
        })
    }
}
