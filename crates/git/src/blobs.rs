//! Reading the content that an entry names.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout};
use std::sync::{Mutex, PoisonError};

use pawl_core::{Code, Error, Result};
use rustc_hash::FxHashMap;

use crate::command::garbled;
use crate::snapshot::Name;
use crate::{Entry, Format, Mode, ObjectId, Repo, Snapshot, work_tree};

/// The largest file that is read whole.
pub const MAX_BLOB_SIZE: u64 = 128 << 20;

/// How much of a larger file is read, to tell text from the rest.
const START_SIZE: u64 = 8 << 10;

pub enum Blob {
    Whole(Vec<u8>),
    /// The start of a file that is larger than [`MAX_BLOB_SIZE`].
    TooLarge(Vec<u8>),
}

/// Where the content of snapshots comes from.
#[derive(Default)]
pub struct Blobs {
    folder: Option<PathBuf>,
    database: Option<(Repo, Mutex<Batch>)>,
    memory: FxHashMap<ObjectId, Vec<u8>>,
}

impl Blobs {
    /// The work tree and the object database of `repo`.
    pub fn of_repo(repo: &Repo) -> Result<Self> {
        Ok(Self {
            folder: repo.has_work_tree.then(|| repo.root().to_owned()),
            database: Some((repo.clone(), Mutex::new(Batch::start(repo)?))),
            ..Self::default()
        })
    }

    /// The files of a folder that is in no repository.
    pub fn of_folder(folder: &Path) -> Result<(Self, Snapshot)> {
        Ok((Self { folder: Some(folder.to_owned()), ..Self::default() }, work_tree::walk(folder)?))
    }

    /// A snapshot of files that exist only in memory.
    pub fn hold<'a>(&mut self, files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Snapshot {
        let entries = files.into_iter().map(|(path, content)| {
            let id = self.keep(Format::Sha1, content.to_vec());
            Entry { name: Name::new(path.as_bytes()), mode: Mode::File, id }
        });
        Snapshot::new(Format::Sha1, entries.collect())
    }

    pub(crate) fn keep(&mut self, format: Format, content: Vec<u8>) -> ObjectId {
        let id = format.hash("blob", &content);
        self.memory.insert(id, content);
        id
    }

    /// Exactly the content that `entry.id` names, or an error.
    pub fn read(&self, entry: &Entry) -> Result<Blob> {
        if let Some(content) = self.memory.get(&entry.id) {
            return Ok(Blob::Whole(content.clone()));
        }
        // Reading and hashing a file is several times faster than unpacking it, and any thread can.
        let on_disk = self.folder.as_ref().and_then(|folder| read_from_disk(folder, entry));
        if let Some(blob @ Blob::Whole(_)) = on_disk {
            return Ok(blob);
        }
        let mut blob = self.object(&entry.id.to_string())?.map(|(_, blob)| blob).or(on_disk);
        if let (None, Some((repo, _))) = (&blob, &self.database) {
            blob = read_filtered(repo, entry);
        }
        blob.ok_or_else(|| {
            Error::new(Code::Git, format!("cannot read `{}`", entry.path()))
                .cause("it changed while it was being checked, or git has lost its content")
                .hint("try again")
        })
    }

    /// Whether the work tree has this very content at the entry's path.
    pub fn is_on_disk(&self, entry: &Entry) -> bool {
        matches!(
            self.folder.as_ref().and_then(|folder| read_from_disk(folder, entry)),
            Some(Blob::Whole(_))
        )
    }

    /// The object that a revision such as `HEAD^{commit}` or `main:README.md` names, if any.
    pub(crate) fn object(&self, revision: &str) -> Result<Option<(ObjectId, Blob)>> {
        let Some((_, batch)) = &self.database else { return Ok(None) };
        batch.lock().unwrap_or_else(PoisonError::into_inner).read(revision)
    }
}

fn read_from_disk(folder: &Path, entry: &Entry) -> Option<Blob> {
    let path = folder.join(entry.name.to_path());
    // Opening a pipe that has taken the file's place would never return.
    let metadata = fs::symlink_metadata(&path).ok();
    let metadata = metadata.filter(|it| it.is_file() || entry.mode == Mode::Symlink)?;
    if metadata.len() > MAX_BLOB_SIZE {
        let mut start = Vec::new();
        fs::File::open(path).ok()?.take(START_SIZE).read_to_end(&mut start).ok()?;
        return Some(Blob::TooLarge(start));
    }
    let content = work_tree::read(&path, entry.mode).ok()?;
    if entry.id.names(&content) {
        return Some(Blob::Whole(content));
    }
    memchr::memchr(b'\r', &content)?;
    let is_kept =
        |(index, byte): &(usize, &u8)| **byte != b'\r' || content.get(index + 1) != Some(&b'\n');
    let content: Vec<u8> =
        content.iter().enumerate().filter(is_kept).map(|(_, &byte)| byte).collect();
    entry.id.names(&content).then_some(Blob::Whole(content))
}

/// What a filter such as Git LFS makes of an unstaged file. Git tells that only by storing it, so
/// it gets a database that lasts for this call.
fn read_filtered(repo: &Repo, entry: &Entry) -> Option<Blob> {
    let scratch = tempfile::tempdir().ok()?;
    let git = |args: [&str; 2]| repo.git(args).env("GIT_OBJECT_DIRECTORY", scratch.path());
    work_tree::hash_files(git(["hash-object", "-w"]), [&entry.name].into_iter()).ok()?;
    git(["cat-file", "blob"]).args([entry.id.to_string()]).run().ok().map(Blob::Whole)
}

/// A running `git cat-file --batch`.
struct Batch {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Batch {
    fn start(repo: &Repo) -> Result<Self> {
        let mut child = repo.git(["cat-file", "--batch"]).quiet().spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| garbled("cat-file"))?;
        Ok(Self { child, input, output: BufReader::with_capacity(64 << 10, output) })
    }

    fn read(&mut self, revision: &str) -> Result<Option<(ObjectId, Blob)>> {
        self.exchange(revision).map_err(|cause| {
            Error::new(Code::Git, format!("git cannot read `{revision}`"))
                .cause(cause)
                .hint("run `git fsck`")
        })
    }

    fn exchange(&mut self, revision: &str) -> io::Result<Option<(ObjectId, Blob)>> {
        self.input.write_all(format!("{revision}\n").as_bytes())?;
        let mut header = String::new();
        if self.output.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // `<id> <type> <size>`, or else `<revision> missing`.
        let id = header.split(' ').next().and_then(|hex| ObjectId::parse(hex.as_bytes()));
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let Some((id, size)) = id.zip(size) else { return Ok(None) };

        let wanted = if size > MAX_BLOB_SIZE { START_SIZE } else { size };
        let mut content = vec![0; wanted as usize];
        self.output.read_exact(&mut content)?;
        io::copy(&mut (&mut self.output).take(size - wanted + 1), &mut io::sink())?;
        Ok(Some((id, if wanted == size { Blob::Whole(content) } else { Blob::TooLarge(content) })))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
