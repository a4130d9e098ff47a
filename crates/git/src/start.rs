//! The work tree as it once was, as the base of all that happened since.

use pawl_core::Result;

use crate::snapshot::Name;
use crate::{Blobs, Entry, Mode, ObjectId, Repo, Snapshot, trunk};

/// A commit, and the uncommitted work on top of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Start {
    /// `None` before the first commit.
    pub commit: Option<ObjectId>,
    /// Where the branches were. What they held is nobody's new work.
    pub branches: Vec<ObjectId>,
    pub removed: Vec<String>,
    pub written: Vec<Earlier>,
}

/// A file that git never stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Earlier {
    pub path: String,
    pub mode: Mode,
    pub id: ObjectId,
    /// As much of it as was kept. It is needed only if the file has changed since.
    pub content: Option<Vec<u8>>,
}

impl Start {
    /// The snapshot of that time, given that of its commit and the present one.
    pub(crate) fn snapshot(
        &self,
        repo: &Repo,
        blobs: &mut Blobs,
        committed: &Snapshot,
        now: &Snapshot,
    ) -> Snapshot {
        let written = self.written.iter().map(|Earlier { path, mode, id, content }| {
            let is_unchanged = now.get(path).is_some_and(|entry| entry.id == *id);
            let id = if is_unchanged {
                *id
            } else {
                blobs.keep(repo.format, content.clone().unwrap_or_default())
            };
            let name = now
                .get(path)
                .map_or_else(|| Name::new(path.as_bytes()), |entry| entry.name.clone());
            Entry { name, mode: *mode, id }
        });
        let removed =
            self.removed.iter().filter_map(|path| Some(committed.get(path)?.name.clone()));
        committed.patched(removed.collect(), written.collect())
    }

    /// The newest commit of another branch that was checked out or merged since.
    pub(crate) fn visited(&self, repo: &Repo, tip: ObjectId) -> Option<ObjectId> {
        let start = self.commit.filter(|&start| start != tip)?;
        let known = [&[start], &self.branches[..]].concat();
        trunk::merge_base(repo, tip, &known).ok()?.filter(|&commit| commit != start)
    }

    /// The newest commit of the trunk that was pulled or merged since, if it is all other people's.
    pub(crate) fn pulled(
        &self,
        repo: &Repo,
        blobs: &Blobs,
        tip: ObjectId,
    ) -> Result<Option<ObjectId>> {
        let Some(start) = self.commit.filter(|&start| start != tip) else { return Ok(None) };
        let Some(fork) = trunk::fork_point(repo, blobs, tip).ok().flatten() else {
            return Ok(None);
        };
        let Some(me) = repo.committer() else { return Ok(None) };
        let log = repo
            .git(["log", "--no-show-signature", "--format=%ce", &format!("{start}..{fork}"), "--"])
            .run()?;
        let committers = String::from_utf8_lossy(&log);
        Ok((!committers.is_empty() && committers.lines().all(|it| it != me)).then_some(fork))
    }
}

impl Repo {
    /// The tips of the branches that moved last, as many as fit on a command line.
    pub fn branches(&self) -> Result<Vec<ObjectId>> {
        let options = ["--count=500", "--sort=-committerdate", "--format=%(objectname)"];
        let arguments = [&["for-each-ref"], &options[..], &["refs/heads", "refs/remotes"]].concat();
        let listing = self.git(arguments).run()?;
        Ok(listing.split(|&byte| byte == b'\n').filter_map(ObjectId::parse).collect())
    }
}
