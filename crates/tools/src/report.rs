//! What a tool said about one snapshot.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// An adapter gives paths as the tool printed them. The workshop makes them relative to the
/// repository's root, and masks secrets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    pub tests: Vec<TestResult>,
    /// `None` if it was not measured.
    pub coverage: Option<Coverage>,
    /// The output of a command that is run for that alone.
    pub printed: String,
}

/// For each file, its executable lines and whether a test ran them.
pub type Coverage = BTreeMap<String, BTreeMap<u32, bool>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Diagnostic {
    /// Empty if it is about the project as a whole.
    pub path: String,
    /// From 1; 0 if it is about the file as a whole.
    pub line: u32,
    /// From 1; 0 if unknown.
    pub column: u32,
    /// The tool's name for the rule, if it has one.
    pub code: String,
    pub message: String,
    /// The tool itself would not fail for it.
    pub is_warning: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    /// The test's file, if the runner says.
    pub path: String,
    /// From 1; 0 if unknown.
    pub line: u32,
    /// Unique within its file. It has the test's name as the source writes it.
    pub name: String,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    Skipped,
    /// With the runner's words: the cause first, then any detail. A file that cannot be loaded is
    /// one failed test.
    Failed(String),
    /// It failed in these words, and passed when it was run again.
    Flaky(String),
}

/// Why a tool gave no report.
#[derive(Clone, Debug)]
pub struct Failure {
    /// What happened, to follow the tool's name: `is not installed`.
    pub what: String,
    /// The tool's own words.
    pub words: String,
    pub cure: String,
}

impl From<Vec<Diagnostic>> for Report {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, ..Self::default() }
    }
}

impl FromIterator<Diagnostic> for Report {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Vec::from_iter(diagnostics).into()
    }
}

impl TestResult {
    /// How the words of a failure start if the tests could not be built.
    pub const UNCOMPILED: &str = "cannot compile";

    /// The failed test that stands for all those that a compiler's error kept from running.
    pub(crate) fn uncompiled(Diagnostic { path, line, message, .. }: Diagnostic) -> Self {
        let outcome = Outcome::Failed(format!("{}: {message}", Self::UNCOMPILED));
        Self { path, line, name: "the build".to_owned(), outcome }
    }
}

impl From<Vec<TestResult>> for Report {
    fn from(tests: Vec<TestResult>) -> Self {
        Self { tests, ..Self::default() }
    }
}

impl Report {
    pub fn failures(&self) -> impl Iterator<Item = (&TestResult, &str)> {
        self.tests.iter().filter_map(|test| match &test.outcome {
            Outcome::Failed(words) => Some((test, &**words)),
            _ => None,
        })
    }

    pub fn outcome(&self, path: &str, name: &str) -> Option<&Outcome> {
        self.tests
            .iter()
            .find(|test| test.path == path && test.name == name)
            .map(|test| &test.outcome)
    }

    pub(crate) fn has_faults(&self) -> bool {
        !self.diagnostics.is_empty() || self.failures().next().is_some()
    }

    /// Rewrites every path with `place`, and every text with `clean`.
    pub(crate) fn map(
        mut self,
        place: impl Fn(&str) -> String,
        clean: impl Fn(&str) -> String,
    ) -> Self {
        for it in &mut self.diagnostics {
            (it.path, it.message) = (place(&it.path), clean(&it.message));
        }
        for it in &mut self.tests {
            (it.path, it.name) = (place(&it.path), clean(&it.name));
            if let Outcome::Failed(words) = &mut it.outcome {
                *words = clean(words);
            }
        }
        self.coverage = self
            .coverage
            .map(|files| files.into_iter().map(|(path, lines)| (place(&path), lines)).collect());
        self
    }
}

impl Failure {
    pub(crate) fn new(what: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { what: what.into(), words: String::new(), cure: cure.into() }
    }
}
