//! The one way in which git is run.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use pawl_core::{Code, Error, Result};

pub(crate) struct Git(Command);

impl Git {
    pub(crate) fn new(dir: &Path) -> Self {
        let mut command = Command::new("git");
        command.arg("-C").arg(dir).stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        // Without this, git may rewrite the index to refresh its time stamps.
        command.env("GIT_OPTIONAL_LOCKS", "0");
        // Pawl tells some failures apart by git's words.
        command.env("LC_ALL", "C");
        Self(command)
    }

    /// Git in another repository, which the variables of a hook must not steer.
    pub(crate) fn apart(dir: &Path) -> Self {
        let mut git = Self::new(dir);
        for name in
            ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"]
        {
            git.0.env_remove(name);
        }
        git
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(args);
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    /// Drops git's warnings, which would otherwise fill a pipe that nobody reads.
    pub(crate) fn quiet(mut self) -> Self {
        self.0.stderr(Stdio::null());
        self
    }

    /// Starts git with a pipe to its input.
    pub(crate) fn spawn(&mut self) -> Result<Child> {
        self.0.stdin(Stdio::piped()).spawn().map_err(not_started)
    }

    /// What git printed. Any status but 0 is an error that repeats git's own words.
    pub(crate) fn run(mut self) -> Result<Vec<u8>> {
        let output = self.0.output().map_err(not_started)?;
        self.succeeded(output)
    }

    /// Like [`run`](Self::run), for the commands that answer "no" with status 1.
    pub(crate) fn ask(mut self) -> Result<Option<Vec<u8>>> {
        let output = self.0.output().map_err(not_started)?;
        if output.status.code() == Some(1) { Ok(None) } else { self.succeeded(output).map(Some) }
    }

    /// Like [`run`](Self::run), with `input` on git's standard input.
    pub(crate) fn feed(mut self, input: &[u8]) -> Result<Vec<u8>> {
        let mut child = self.spawn()?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // If git stops reading, its status says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        });
        self.succeeded(output.map_err(not_started)?)
    }

    fn succeeded(&self, output: Output) -> Result<Vec<u8>> {
        if output.status.success() {
            return Ok(output.stdout);
        }
        let name = self.0.get_args().nth(2).unwrap_or_default().display();
        let words = String::from_utf8_lossy(&output.stderr);
        let error = Error::new(Code::Git, format!("`git {name}` failed"));
        Err(match words.trim() {
            "" => error.cause(output.status),
            words => error.cause(words.trim_start_matches("fatal: ")),
        })
    }
}

fn not_started(cause: std::io::Error) -> Error {
    Error::new(Code::Git, "cannot run git").cause(cause).hint("install git and put it on PATH")
}

/// The error for output that no known git prints.
pub(crate) fn garbled(command: &str) -> Error {
    Error::new(Code::Git, format!("cannot read what `git {command}` printed"))
        .hint("Pawl needs git 2.31 or newer")
}

/// The records of `-z` output, or the lines of other output.
pub(crate) fn split(output: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(separator, output)
        .map(move |end| &output[std::mem::replace(&mut start, end + 1)..end])
}

/// A path as git prints it, as the platform names it.
pub(crate) fn os_path(bytes: &[u8]) -> std::path::PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
