//! The folder that an operation works in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pawl_core::{Code, Error, Result};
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

    /// The folder that paths in a call are relative to.
    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    /// The user's name, as git has it.
    pub fn user(&self) -> Result<Option<String>> {
        self.repo()?.config("user.name")
    }

    pub fn is_repository(&self) -> bool {
        self.repo.is_ok()
    }

    pub(crate) fn repo(&self) -> Result<&Repo> {
        self.repo.as_ref().map_err(Clone::clone)
    }

    /// The path from the root of a file that a call names.
    pub(crate) fn path_of(&self, file: &Path) -> Result<String> {
        let real =
            |path: &Path| path.canonicalize().map_err(|cause| Error::io("find", file, cause));
        let (path, root) = (real(&self.dir.join(file))?, real(self.root())?);
        let inside = path
            .strip_prefix(root)
            .map_err(|_| Error::usage(format!("`{}` is outside the repository", file.display())))?;
        Ok(inside.to_string_lossy().replace('\\', "/"))
    }

    /// The snapshots of a change, and their reader.
    pub(crate) fn compare(&self, selection: &Selection) -> Result<(Sides, Arc<Reader>)> {
        let Comparison { sides, blobs } =
            pawl_index::on_pool(|| Comparison::of(self.repo()?, selection))?;
        Ok((sides, self.reader(blobs)))
    }

    /// Runs `read` on the files as they now are on disk.
    pub fn read<T: Send>(&self, read: impl FnOnce(&Index) -> Result<T> + Send) -> Result<T> {
        self.read_edited(&[], read)
    }

    /// Like [`read`](Self::read), as if these paths had this content.
    pub(crate) fn read_edited<T: Send>(
        &self,
        edits: &[(&str, &[u8])],
        read: impl FnOnce(&Index) -> Result<T> + Send,
    ) -> Result<T> {
        pawl_index::on_pool(|| {
            let (mut blobs, mut snapshot) = match &self.repo {
                Ok(repo) => {
                    Comparison::of(repo, &Selection::All).map(|it| (it.blobs, it.sides.head))?
                }
                Err(_) => Blobs::of_folder(&self.dir)?,
            };
            if !edits.is_empty() {
                snapshot = snapshot.with(&blobs.hold(edits.iter().copied()), |path| {
                    edits.iter().any(|(edited, _)| *edited == path)
                });
            }
            let index = Index::new(self.reader(blobs), snapshot);
            let value = read(&index);
            index.reader().finish().and(value)
        })
    }

    fn reader(&self, blobs: Blobs) -> Arc<Reader> {
        let cache = self.repo.as_ref().map(|repo| Cache::at(repo.shared_dir().join("cache")));
        Arc::new(Reader::new(blobs, cache.unwrap_or_default()))
    }
}
