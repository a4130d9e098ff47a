//! What a rule found, before the engine knows whether it is new.

use pawl_core::{Rule, Severity};
use pawl_git::Entry;
use pawl_index::File;
use pawl_syntax::Span;

#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    /// The version of the file that `span` is in. For something removed, that is the base's.
    pub(crate) entry: Entry,
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) detail: Option<String>,
    pub(crate) key: Option<String>,
    pub(crate) is_movable: bool,
    /// The tool that reported it, if one did, and on which line.
    pub(crate) source: Option<(String, u32)>,
}

impl Candidate {
    /// `message` is one clause in lower case, with names in backquotes. The engine masks secrets in it.
    pub(crate) fn new(
        rule: &'static Rule,
        file: &File<'_>,
        span: Span,
        message: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            severity: rule.severity,
            entry: file.entry().clone(),
            span,
            message: message.into(),
            help: None,
            detail: None,
            key: None,
            is_movable: false,
            source: None,
        }
    }

    /// Sets what makes this the same finding as one in the base, and gives it its id. It is never
    /// shown, and holds no line number and no path of the file. By default it is the message.
    pub(crate) fn key(self, key: impl ToString) -> Self {
        Self { key: Some(key.to_string()), ..self }
    }

    /// Lets the same key in any changed file of the base make this debt, and not only in this file.
    pub(crate) fn movable(self) -> Self {
        Self { is_movable: true, ..self }
    }

    /// Says what to do more exactly than the rule can.
    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Adds more of a tool's own words.
    pub(crate) fn detail(self, detail: Option<String>) -> Self {
        Self { detail, ..self }
    }

    /// Whether it is about no particular part of its file.
    pub(crate) fn is_unplaced(&self) -> bool {
        self.span == Span::default()
    }

    /// Lowers the severity, for the part of a rule that is less sure.
    pub(crate) fn at_most(self, severity: Severity) -> Self {
        Self { severity: self.severity.min(severity), ..self }
    }

    pub(crate) fn path(&self) -> &str {
        self.entry.path()
    }

    pub(crate) fn identity(&self) -> (&'static str, &str) {
        (self.rule.name, self.key.as_deref().unwrap_or(&self.message))
    }
}
