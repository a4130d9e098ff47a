//! What Pawl must know about a tool.

use std::path::Path;

use pawl_core::{Gate, ToolConfig};
use pawl_exec::Output;
use pawl_index::{Ecosystem, paths};

use crate::{Folder, Report};

/// An adapter. A program that serves two gates has one for each.
pub struct Tool {
    pub name: &'static str,
    pub gate: Gate,
    /// Whose packages it comes with, and so where it is looked for first.
    pub ecosystem: Option<Ecosystem>,
    /// The command that installs it.
    pub install: &'static str,
    /// The extensions of the files that it reads. Empty means all.
    pub extensions: &'static [&'static str],
    /// How the names of its configuration files start. A change to one may change any result.
    pub settings: &'static [&'static str],
    pub takes: Takes,
    pub needs: Needs,
    /// Whether the project in a folder configures or declares it.
    pub(crate) is_used: fn(&Folder<'_>) -> bool,
    /// The program and its arguments. It must change no source file.
    pub(crate) command: fn(&Call<'_>) -> Vec<String>,
    /// What it reported; `None` if it did not do its work, whatever its exit status says.
    pub(crate) read: fn(&Call<'_>, &Output) -> Option<Report>,
}

/// Which files a tool is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// The changed ones.
    Files,
    /// None: it reads its whole project, and runs when anything that the project imports changes.
    Project,
    /// The test files that the change affects.
    Tests,
}

/// How much of a snapshot must be on disk for a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// The files that it is given, and its settings.
    Files,
    /// All of it, to read.
    Tree,
    /// All of it, to write in. It never runs in the user's work tree.
    Shadow,
}

/// One run of a tool.
pub(crate) struct Call<'a> {
    /// The project, in the snapshot that is being checked.
    pub(crate) folder: &'a Folder<'a>,
    /// Where that folder is on disk, and the tool runs.
    pub(crate) dir: &'a Path,
    /// Paths from `dir`, none of which looks like an option. Empty means the whole project.
    pub(crate) targets: &'a [String],
    /// A file that does not exist yet, for the tool's report.
    pub(crate) report: &'a str,
    /// A folder that this tool keeps between its runs on this side.
    pub(crate) cache: &'a str,
    /// The entry in the configuration, for a tool that only that describes.
    pub(crate) config: Option<&'a ToolConfig>,
}

impl Tool {
    pub fn reads(&self, path: &str) -> bool {
        self.extensions.is_empty() || self.extensions.contains(&paths::extension(path))
    }

    pub fn is_setting(&self, path: &str) -> bool {
        self.settings.iter().any(|start| paths::name(path).starts_with(start))
    }
}

impl Call<'_> {
    /// The words of `line`, then the targets or else the words of `all`.
    pub(crate) fn line(&self, line: &str, all: &str) -> Vec<String> {
        let expand =
            |word: &str| word.replace("{report}", self.report).replace("{cache}", self.cache);
        let all = all.split_whitespace().filter(|_| self.targets.is_empty());
        line.split_whitespace().chain(all).map(expand).chain(self.targets.iter().cloned()).collect()
    }

    /// What the tool wrote to [`report`](Self::report).
    pub(crate) fn written(&self) -> Option<String> {
        Some(String::from_utf8_lossy(&std::fs::read(self.report).ok()?).into_owned())
    }
}
