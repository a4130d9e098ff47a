//! What Pawl must know about a tool.

use std::path::Path;

use pawl_core::{Gate, ToolConfig};
use pawl_exec::Output;
use pawl_index::{Ecosystem, File, paths};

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
    /// Any variables as `NAME=value`, the program and its arguments. It must change no source file.
    pub(crate) command: fn(&Call<'_>) -> Vec<String>,
    /// What it reported; `None` if it did not do its work, whatever its exit status says.
    pub(crate) read: fn(&Call<'_>, &Output) -> Option<Report>,
    /// Whether a run that reported no fault was a good one. A tool that failed must have said why.
    pub(crate) is_clean: fn(&Output) -> bool,
    /// The command that applies its safe fixes to the targets.
    pub(crate) fix: Option<fn(&Call<'_>) -> Vec<String>>,
    /// Whether its two streams make sense only together, and so both go to `stdout`.
    pub(crate) is_interleaved: bool,
}

/// What an adapter need not say.
pub(crate) const DEFAULT: Tool = Tool {
    name: "",
    gate: Gate::Lint,
    ecosystem: None,
    install: "",
    extensions: &[],
    settings: &[],
    takes: Takes::Project,
    needs: Needs::Tree,
    is_used: |_| true,
    command: |_| Vec::new(),
    read: |_, _| None,
    is_clean: |output| output.code() == Some(0),
    fix: None,
    is_interleaved: false,
};

/// Which files a tool is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// The changed ones.
    Files,
    /// None: it reads its whole project, and runs when anything that the project imports changes.
    Project,
    /// The test files that the change affects.
    Tests,
    /// None: it runs all of its project's tests, or none.
    Suite,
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
    /// A shadow to itself, since it writes output among the sources.
    OwnShadow,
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
    /// If a test runner is to measure coverage, an empty folder for that report.
    pub(crate) coverage: Option<&'a str>,
    pub(crate) has_network: bool,
}

impl Tool {
    /// Whether it reports test by test.
    pub fn is_runner(&self) -> bool {
        matches!(self.takes, Takes::Tests | Takes::Suite)
    }

    pub fn can_fix(&self) -> bool {
        self.fix.is_some()
    }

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
        let all = if self.targets.is_empty() { all } else { "" };
        [self.words(line), self.words(all), self.targets.to_vec()].concat()
    }

    /// The words of `line`, in which `{report}`, `{cache}` and `{coverage}` stand for those paths.
    pub(crate) fn words(&self, line: &str) -> Vec<String> {
        let expand = |word: &str| {
            let word = word.replace("{report}", self.report).replace("{cache}", self.cache);
            word.replace("{coverage}", self.coverage.unwrap_or_default())
        };
        line.split_whitespace().map(expand).collect()
    }

    /// The project's file at a path that the tool printed.
    pub(crate) fn file(&self, path: &str) -> Option<File<'_>> {
        self.folder.file(self.relative(path))
    }

    /// A path that the tool printed, from the project's folder if it is in there.
    pub(crate) fn relative<'p>(&self, path: &'p str) -> &'p str {
        let path = path.strip_prefix("file://").unwrap_or(path);
        Path::new(path).strip_prefix(self.dir).ok().and_then(Path::to_str).unwrap_or(path)
    }

    /// The file `name` that the runner wrote into the [`coverage`](Self::coverage) folder.
    pub(crate) fn measured(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(Path::new(self.coverage?).join(name)).ok()
    }

    /// What the tool wrote to [`report`](Self::report).
    pub(crate) fn written(&self) -> Option<String> {
        Some(String::from_utf8_lossy(&std::fs::read(self.report).ok()?).into_owned())
    }
}
