//! Finding a repository, and small questions about it.

use std::path::{Path, PathBuf};

use pawl_core::{Code, Error, Result};

use crate::command::{Git, garbled, os_path, split};
use crate::{Format, ObjectId};

#[derive(Clone, Debug)]
pub struct Repo {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    pub(crate) format: Format,
    pub(crate) is_shallow: bool,
    pub(crate) has_work_tree: bool,
}

impl Repo {
    /// The repository that holds `dir`.
    pub fn open(dir: &Path) -> Result<Self> {
        let dir = dir.canonicalize().map_err(|cause| Error::io("open", dir, cause))?;
        let questions = "rev-parse --show-object-format --is-shallow-repository \
                         --path-format=absolute --git-dir --git-common-dir --show-cdup";
        let output = Git::new(&dir).args(questions.split(' ')).run().map_err(|error| {
            if !error.cause.as_ref().is_some_and(|cause| cause.contains("not a git repository")) {
                return error;
            }
            Error::new(Code::NoRepository, format!("`{}` is in no git repository", dir.display()))
                .hint("run `git init`, or pass `-C <dir>`")
        })?;
        let lines: Vec<_> = split(&output, b'\n').collect();
        // A bare repository has no line for the way up to its work tree.
        let [format, shallow, git_dir, common_dir, up @ ..] = &lines[..] else {
            return Err(garbled("rev-parse"));
        };
        let root = dir.join(os_path(up.first().unwrap_or(git_dir)));
        Ok(Self {
            root: root.canonicalize().map_err(|cause| Error::io("open", &root, cause))?,
            git_dir: os_path(git_dir),
            common_dir: os_path(common_dir),
            format: if *format == b"sha256" { Format::Sha256 } else { Format::Sha1 },
            is_shallow: *shallow == b"true",
            has_work_tree: !up.is_empty(),
        })
    }

    /// The top of the work tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The git folder that all worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// This worktree's own git folder.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// Where Pawl keeps what all worktrees share.
    pub fn shared_dir(&self) -> PathBuf {
        self.common_dir.join("pawl")
    }

    /// Where Pawl keeps what concerns this worktree alone.
    pub fn local_dir(&self) -> PathBuf {
        self.git_dir.join("pawl")
    }

    /// The folder from which git runs hooks, `core.hooksPath` considered.
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        let output =
            self.git(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]).run()?;
        Ok(os_path(output.trim_ascii_end()))
    }

    /// The value of a key in git's configuration.
    pub fn config(&self, key: &str) -> Result<Option<String>> {
        let output = self.git(["config", "--get", key]).ask()?;
        Ok(output.map(|value| String::from_utf8_lossy(value.trim_ascii_end()).into_owned()))
    }

    /// The current commit; `None` before the first.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        let hex = self.git(["rev-parse", "--verify", "--quiet", "HEAD"]).ask()?;
        Ok(hex.and_then(|hex| ObjectId::parse(hex.trim_ascii_end())))
    }

    pub fn has_commit(&self, revision: &str) -> bool {
        self.git(["cat-file", "-e", "--end-of-options", &format!("{revision}^{{commit}}")])
            .run()
            .is_ok()
    }

    /// The parents that a commit names, even if a shallow clone lacks them.
    pub fn parents(&self, revision: &str) -> Result<Vec<String>> {
        let commit = self.git(["cat-file", "commit", revision]).run()?;
        let header = split(&commit, b'\n').take_while(|line| !line.is_empty());
        Ok(header
            .filter_map(|line| {
                Some(String::from_utf8_lossy(line.strip_prefix(b"parent ")?).into_owned())
            })
            .collect())
    }

    /// The address under which commits are made here.
    pub(crate) fn committer(&self) -> Option<String> {
        let identity =
            String::from_utf8(self.git(["var", "GIT_COMMITTER_IDENT"]).run().ok()?).ok()?;
        Some(identity.split(['<', '>']).nth(1)?.to_owned())
    }

    /// The files that git ignores. A folder that is ignored as a whole stands for all in it.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let listing = self
            .git("ls-files -z --others --ignored --exclude-standard --directory".split(' '))
            .run()?;
        let paths: Vec<_> = split(&listing, 0).map(String::from_utf8_lossy).collect();
        // A folder that only happens to hold nothing else is listed along with its content.
        let is_leaf = |(position, path): &(usize, &std::borrow::Cow<'_, str>)| {
            !(path.ends_with('/')
                && paths.get(position + 1).is_some_and(|next| next.starts_with(&***path)))
        };
        Ok(paths
            .iter()
            .enumerate()
            .filter(is_leaf)
            .map(|(_, path)| path.trim_end_matches('/').to_owned())
            .collect())
    }

    /// Makes `folder` a repository of its own that reads this one's objects and is at its `HEAD`,
    /// for builds and tests that ask git. Nothing that they do there reaches this repository.
    pub fn lend_history(&self, folder: &Path) -> Result<()> {
        let head = self.head()?.map(|id| id.to_string());
        let git_dir = folder.join(".git");
        if head.is_some() && std::fs::read_to_string(git_dir.join("HEAD")).ok() == head {
            return Ok(());
        }
        let git = |args: &[&str]| Git::apart(folder).args(args).run();
        let format = if self.format == Format::Sha256 { "sha256" } else { "sha1" };
        _ = std::fs::remove_dir_all(&git_dir);
        git(&[
            "-c",
            "init.defaultRefFormat=files",
            "init",
            "--quiet",
            "--template=",
            "--object-format",
            format,
        ])?;
        let write = |path: &str, content: &[u8]| {
            std::fs::write(git_dir.join(path), content)
                .map_err(|cause| Error::io("write", &git_dir, cause))
        };
        write(
            "objects/info/alternates",
            self.common_dir.join("objects").as_os_str().as_encoded_bytes(),
        )?;
        let Some(head) = head else { return Ok(()) };
        git(&["read-tree", &head])?;
        write("HEAD", head.as_bytes())
    }

    /// Commits the index, if it is still the tree `checked`.
    pub fn commit(&self, checked: &str, message: &str) -> Result<ObjectId> {
        if self.git(["write-tree"]).run()?.trim_ascii_end() != checked.as_bytes() {
            return Err(
                Error::usage("what is staged changed while it was being checked").hint("try again")
            );
        }
        self.git(["commit", "--quiet", "--file", "-"]).feed(message.as_bytes())?;
        self.head()?.ok_or_else(|| garbled("rev-parse"))
    }

    pub fn is_merging(&self) -> bool {
        !self.merge_heads().is_empty()
    }

    /// The commits that a merge in progress brings in.
    pub(crate) fn merge_heads(&self) -> Vec<ObjectId> {
        // This ref is a plain file whatever the format of the others.
        let text = std::fs::read(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        split(&text, b'\n').filter_map(ObjectId::parse).collect()
    }

    /// Git, at the top of the work tree.
    ///
    /// A hook's `GIT_INDEX_FILE` is inherited on purpose: under `git commit -a` it names the index
    /// that is about to be committed.
    pub(crate) fn git<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Git {
        let mut git = Git::new(&self.root).args(args);
        // These may be relative to the folder that Pawl was started in.
        for (name, path) in [("GIT_DIR", &self.git_dir), ("GIT_WORK_TREE", &self.root)] {
            if std::env::var_os(name).is_some() {
                git = git.env(name, path);
            }
        }
        git
    }
}
