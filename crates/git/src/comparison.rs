//! From "what the user asked to check" to snapshots.
//!
//! Every head is built in the same way: list the base, and apply git's diff against it.

use std::thread;

use pawl_core::{Error, Result};

use crate::diff::{self, Delta, RAW};
use crate::snapshot::Name;
use crate::{Blobs, Entry, Mode, ObjectId, Repo, Snapshot, Start, trunk, work_tree};

/// Which change is meant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    /// The work tree, against the commit where it left the trunk.
    #[default]
    Work,
    /// The index, against `HEAD`.
    Staged,
    /// `head`, or else the work tree, against its merge base with `base`.
    Since { base: String, head: Option<String> },
    /// The work tree, against an earlier one.
    After(Start),
    /// The work tree, against nothing.
    All,
}

/// The snapshots of a change.
#[derive(Clone, Debug)]
pub struct Sides {
    pub base: Snapshot,
    pub head: Snapshot,
    /// The other parents of a merge in progress. What any of them has is not the change's doing.
    pub merged: Vec<Snapshot>,
    /// What the commits between base and head wrote, oldest first, that the head no longer has.
    pub history: Vec<PastEdit>,
}

/// One commit's version of a file.
#[derive(Clone, Debug)]
pub struct PastEdit {
    pub commit: ObjectId,
    pub before: Option<Entry>,
    pub after: Entry,
}

/// A change, and the means to read it.
pub struct Comparison {
    pub sides: Sides,
    pub blobs: Blobs,
}

#[derive(Clone, Copy)]
enum Head {
    Commit(ObjectId),
    Index,
    WorkTree,
}

impl Comparison {
    pub fn of(repo: &Repo, selection: &Selection) -> Result<Self> {
        if !repo.has_work_tree && !matches!(selection, Selection::Since { head: Some(_), .. }) {
            return Err(
                Error::usage("there is no work tree here").hint("pass `--base` and `--head`")
            );
        }
        thread::scope(|scope| {
            // The search for untracked files takes longest, so it starts first.
            let untracked =
                selection.is_work_tree().then(|| scope.spawn(|| work_tree::untracked(repo)));
            let mut blobs = Blobs::of_repo(repo)?;
            let (base, tip, head) = endpoints(repo, &blobs, selection)?;

            let tree = base.unwrap_or_else(|| repo.format.empty_tree());
            let listing = scope.spawn(move || Snapshot::of_tree(repo, tree));
            let mut merging = match (selection, head) {
                (Selection::All, _) | (_, Head::Commit(_)) => Vec::new(),
                _ => repo.merge_heads(),
            };
            if let (Selection::After(start), Some(tip)) = (selection, tip) {
                merging.extend(start.pulled(repo, &blobs, tip)?);
                merging.extend(start.visited(repo, tip));
            }
            let known: Vec<_> = base.iter().chain(&merging).copied().collect();
            let history = tip.filter(|&tip| Some(tip) != base && *selection != Selection::All);
            let history = history.map(|tip| scope.spawn(move || history_of(repo, tip, &known)));

            let (removed, mut written, unread) = sort(deltas(repo, tree, head)?, head)?;
            written.extend(work_tree::identify(repo, unread)?);
            written.extend(work_tree::identify(repo, untracked.map_or(Ok(Vec::new()), join)?)?);

            let base = join(listing)?;
            let head = base.patched(removed, written);
            let base = match selection {
                Selection::After(start) => start.snapshot(repo, &mut blobs, &base, &head),
                _ => base,
            };
            let mut history = history.map_or(Ok(Vec::new()), join)?;
            history.retain(|edit| {
                head.get(edit.after.path()).is_none_or(|now| now.id != edit.after.id)
            });
            let merged = merging.iter().map(|&commit| Snapshot::of_tree(repo, commit));
            let sides = match selection {
                Selection::All => Sides::new(Snapshot::new(repo.format, Vec::new()), head),
                _ => Sides { base, head, merged: merged.collect::<Result<_>>()?, history },
            };
            Ok(Self { sides, blobs })
        })
    }
}

impl Selection {
    /// Whether the head is the work tree.
    pub fn is_work_tree(&self) -> bool {
        !matches!(self, Self::Staged | Self::Since { head: Some(_), .. })
    }
}

impl Sides {
    pub fn new(base: Snapshot, head: Snapshot) -> Self {
        Self { base, head, merged: Vec::new(), history: Vec::new() }
    }
}

/// The commit to diff against, the newest commit of the change, and the head.
fn endpoints(
    repo: &Repo,
    blobs: &Blobs,
    selection: &Selection,
) -> Result<(Option<ObjectId>, Option<ObjectId>, Head)> {
    let current = blobs.object("HEAD")?.map(|(commit, _)| commit);
    Ok(match selection {
        // `All` diffs against `HEAD` too, which is the cheapest way to list the work tree.
        Selection::All => (current, current, Head::WorkTree),
        Selection::Staged => (current, current, Head::Index),
        Selection::After(start) => (start.commit, current, Head::WorkTree),
        Selection::Work => {
            let base = current.map(|commit| trunk::fork_point(repo, blobs, commit)).transpose()?;
            (base.flatten(), current, Head::WorkTree)
        }
        Selection::Since { base: name, head } => {
            let base = commit(repo, blobs, name)?;
            let tip = commit(repo, blobs, head.as_deref().unwrap_or("HEAD"))?;
            let base = trunk::merge_base(repo, tip, &[base])?;
            let base = base.ok_or_else(|| trunk::no_common_history(repo, name))?;
            (Some(base), Some(tip), head.as_ref().map_or(Head::WorkTree, |_| Head::Commit(tip)))
        }
    })
}

/// The commit that a user's revision names.
fn commit(repo: &Repo, blobs: &Blobs, revision: &str) -> Result<ObjectId> {
    let found = match revision.contains('\n') {
        true => None,
        // Git gives up altogether on some revisions, such as an upstream that is not set.
        false => blobs.object(revision).ok().flatten(),
    };
    let peeled = found.map(|(id, _)| blobs.object(&format!("{id}^{{commit}}"))).transpose()?;
    peeled.flatten().map(|(id, _)| id).ok_or_else(|| {
        let error = Error::usage(format!("`{revision}` names no commit"));
        if repo.is_shallow {
            error.cause("this shallow clone may not reach it").hint("run `git fetch --unshallow`")
        } else {
            error.hint("check the spelling, or fetch it first")
        }
    })
}

fn deltas(repo: &Repo, base: ObjectId, head: Head) -> Result<Vec<Delta>> {
    let base = base.to_string();
    let git = match head {
        Head::Commit(commit) => {
            repo.git(["diff-tree", "-r"]).args(RAW).args([base, commit.to_string()])
        }
        Head::Index => {
            repo.git(["diff-index", "--cached", "--ita-invisible-in-index"]).args(RAW).args([base])
        }
        Head::WorkTree => repo.git(["diff-index"]).args(RAW).args([base]),
    };
    diff::parse(&git.args(["--"]).run()?)
}

/// The paths that are gone, the entries that git knows, and the files that it has not read.
type Sorted = (Vec<Name>, Vec<Entry>, Vec<(Name, Mode)>);

fn sort(deltas: Vec<Delta>, head: Head) -> Result<Sorted> {
    let (mut removed, mut written, mut unread) = Sorted::default();
    for delta in deltas {
        if delta.is_unmerged && matches!(head, Head::Index) {
            let path = delta.name.to_path();
            return Err(Error::usage(format!("`{}` has an unresolved conflict", path.display()))
                .hint("resolve it and `git add` it, or check without `--staged`"));
        }
        match (delta.after(), delta.mode) {
            (Some(entry), _) => written.push(entry),
            (None, Some(mode)) => unread.push((delta.name, mode)),
            (None, None) => removed.push(delta.name),
        }
    }
    Ok((removed, written, unread))
}

/// The files that the commits up to `tip` wrote, but for commits that `known` ones contain.
fn history_of(repo: &Repo, tip: ObjectId, known: &[ObjectId]) -> Result<Vec<PastEdit>> {
    let range = known.iter().map(|commit| format!("^{commit}"));
    let commits =
        repo.git(["rev-list", "--reverse", &tip.to_string()]).args(range).args(["--"]).run()?;
    // With `-c`, a merge shows only what none of its parents has.
    let log = repo.git(["diff-tree", "--stdin", "--root", "-r", "-c"]).args(RAW).feed(&commits)?;
    let edits = diff::parse(&log)?.into_iter().filter_map(|delta| {
        let after = delta.after().filter(|entry| entry.mode.is_file())?;
        Some(PastEdit { commit: delta.commit?, before: delta.before, after })
    });
    Ok(edits.collect())
}

fn join<T>(handle: thread::ScopedJoinHandle<'_, T>) -> T {
    handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
