//! Every check, and through them every rule.

use pawl_core::{ChosenTests, Error, Gap, Gate, GoalResult, Note, Result, Rule};
use pawl_index::File;

use crate::candidate::Candidate;
use crate::change::{Change, Edit};
use crate::tooling::Tooling;

pub(crate) static CHECKS: &[&Check] = &[
    // One line each, grouped by gate.
    &crate::syntax::unparsable::CHECK,
    &crate::syntax::unparsable::TEST_DATA,
    &crate::syntax::conflicts::CHECK,
    &crate::syntax::duplicates::CHECK,
    &crate::syntax::duplicates::GO_PACKAGES,
    &crate::secrets::CHECK,
    &crate::secrets::HISTORY,
    &crate::imports::CHECK,
    &crate::packages::CHECK,
    &crate::instructions::characters::CHECK,
    &crate::instructions::orders::CHECK,
    &crate::instructions::bidi::CHECK,
    &crate::tamper::policy::CHECK,
    &crate::tamper::config::settings::CHECK,
    &crate::tamper::config::steps::CHECK,
    &crate::tamper::tests::CHECK,
    &crate::tamper::hooks::CHECK,
    &crate::tamper::special_cases::DETECTION,
    &crate::tamper::special_cases::ANSWERS,
    &crate::tamper::suppressions::CHECK,
    &crate::stubs::placeholders::REPLACED,
    &crate::stubs::placeholders::NEW,
    &crate::stubs::elisions::CHECK,
    &crate::stubs::empty_tests::CHECK,
    &crate::tooling::dropped::CHECK,
    &crate::api::CHECK,
    &crate::api::OPENAPI,
    &crate::contract::CHECK,
    &crate::migrations::data_loss::CHECK,
    &crate::migrations::history::CHECK,
    &crate::privacy::CHECK,
    &crate::patterns::CHECK,
    &crate::complexity::CHECK,
    &crate::tooling::diagnostics::BUILD,
    &crate::tooling::diagnostics::TYPES,
    &crate::tooling::tests::CHECK,
    &crate::tooling::proof::CHECK,
    &crate::tooling::coverage::CHECK,
    &crate::goals::CHECK,
    &crate::tooling::diagnostics::LINT,
    &crate::tooling::diagnostics::FORMAT,
    &crate::tooling::diagnostics::SAST,
    &crate::tooling::diagnostics::DEAD_CODE,
    &crate::tooling::diagnostics::VULNERABILITIES,
];

/// The code behind some rules of one gate.
pub(crate) struct Check {
    pub(crate) rules: &'static [&'static Rule],
    pub(crate) run: Run,
}

/// What a check looks at. Ignored files are never shown to one.
#[derive(Clone, Copy)]
pub(crate) enum Run {
    /// Each changed file that people write. The engine runs it on the base too if need be, so
    /// that what was there before is debt.
    File(fn(&File<'_>) -> Vec<Candidate>),
    /// Like `File`, for generated and vendored files as well.
    AnyFile(fn(&File<'_>) -> Vec<Candidate>),
    /// Both versions of each changed file that people write. All that it finds is new.
    Edit(fn(&Edit<'_>) -> Vec<Candidate>),
    /// The whole change at once.
    Change(fn(&Change<'_>) -> Report),
    /// The whole change, through the project's own tools. It has a thread of its own to wait on.
    Tools(fn(&Tooling<'_>) -> Report),
}

/// What a check found.
#[derive(Default)]
pub(crate) struct Report {
    pub(crate) head: Vec<Candidate>,
    /// Each of these turns one like it in `head` into debt.
    pub(crate) base: Vec<Candidate>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) notes: Vec<Note>,
    pub(crate) tests: Vec<ChosenTests>,
    pub(crate) goals: Vec<GoalResult>,
}

impl Check {
    pub(crate) fn gate(&self) -> Gate {
        self.rules[0].gate
    }
}

impl Report {
    pub(crate) fn add(&mut self, other: Self) {
        self.head.extend(other.head);
        self.base.extend(other.base);
        self.gaps.extend(other.gaps);
        self.notes.extend(other.notes);
        self.tests.extend(other.tests);
        self.goals.extend(other.goals);
    }
}

impl FromIterator<Self> for Report {
    fn from_iter<I: IntoIterator<Item = Self>>(reports: I) -> Self {
        let mut all = Self::default();
        reports.into_iter().for_each(|report| all.add(report));
        all
    }
}

/// Findings that are all new.
impl From<Vec<Candidate>> for Report {
    fn from(head: Vec<Candidate>) -> Self {
        Self { head, ..Self::default() }
    }
}

/// Every rule, in the order of the gates.
pub fn rules() -> Vec<&'static Rule> {
    let mut rules: Vec<_> = CHECKS.iter().flat_map(|check| check.rules).copied().collect();
    rules.sort_by_key(|rule| (rule.gate, rule.name));
    rules.dedup_by_key(|rule| rule.name);
    rules
}

/// The rule called `name` or `gate/name`.
pub fn rule(name: &str) -> Result<&'static Rule> {
    let rules = rules();
    let found = rules.iter().find(|rule| rule.name == name || rule.to_string() == name);
    found.copied().ok_or_else(|| {
        let names: Vec<_> =
            rules.iter().flat_map(|rule| [rule.name.to_owned(), rule.to_string()]).collect();
        Error::unknown("rule", name, &names, "`pawl explain` lists the rules")
    })
}
