//! What a repository has decided about its checks.
//!
//! A change cannot weaken its own check, so both sides are read and the stricter one holds.

mod patterns;

use std::collections::BTreeMap;
use std::time::Duration;

use pawl_core::{Code, Config, Error, Gate, Result, Rule, Severity, TestScope, ToolConfig};
use pawl_git::Blobs;
use pawl_index::{Cache, File, Index, Reader, paths};
use pawl_tools::{TOOLS, Terms};

pub(crate) use self::patterns::{List, Pattern, Patterns};
use crate::table;

/// In seconds, for one run of a tool.
pub const DEFAULT_TIMEOUT: u64 = 900;

/// Where a file comes from, and so which gates read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Written by people and their agents. Every gate reads it.
    Written,
    /// Generated or vendored. It is searched for secrets and conflict markers, and can be imported.
    Generated,
    /// Named in `.pawlignore`. It can be imported, and that is all.
    Ignored,
}

pub(crate) struct Policy {
    pub(crate) base: Side,
    pub(crate) head: Side,
}

/// The policy as one snapshot has it.
#[derive(Clone, Default)]
pub(crate) struct Side {
    pub(crate) config: Config,
    pub(crate) patterns: Patterns,
}

impl Policy {
    pub(crate) fn read(base: &Index, head: &Index) -> Result<Self> {
        let side = Side::read(head)?;
        let is_same = base.snapshot().entries().is_empty() || sources(base).eq(sources(head));
        // A base that cannot be read must not block the change that mends it. The defaults are
        // the strictest stand-in.
        let base = if is_same { side.clone() } else { Side::read(base).unwrap_or_default() };
        Ok(Self { base, head: side })
    }

    pub(crate) fn enables(&self, gate: Gate) -> bool {
        self.sides().iter().any(|side| side.config.enables(gate))
    }

    /// The severity of a finding that `rule` gave `severity`; `None` if the rule is off.
    pub(crate) fn severity(&self, rule: &Rule, severity: Severity) -> Option<Severity> {
        self.sides().iter().filter_map(|side| side.severity(rule, severity)).max()
    }

    /// The base's tools, and the commands that the head adds.
    pub(crate) fn tools(&self) -> BTreeMap<String, ToolConfig> {
        let added = self
            .head
            .config
            .tools
            .iter()
            .filter(|(name, it)| it.get_ref().run.is_some() && !is_known_tool(name));
        let is_restored = |(name, it): &(&String, &toml::Spanned<ToolConfig>)| {
            !it.get_ref().enabled
                && self.head.config.tools.get(*name).is_none_or(|now| now.get_ref().enabled)
        };
        let kept = self.base.config.tools.iter().filter(|entry| !is_restored(entry));
        added.chain(kept).map(|(name, it)| (name.clone(), it.get_ref().clone())).collect()
    }

    pub(crate) fn terms(&self) -> Terms {
        // More time weakens nothing.
        let seconds =
            self.head.config.timeout.max(self.base.config.timeout).unwrap_or(DEFAULT_TIMEOUT);
        let network = self.sides().iter().all(|side| side.config.sandbox.network);
        Terms {
            setup: self.base.config.setup.clone(),
            network,
            timeout: Duration::from_secs(seconds),
            coverage: false,
        }
    }

    pub(crate) fn coverage(&self) -> Option<u8> {
        self.base.config.coverage.max(self.head.config.coverage)
    }

    pub(crate) fn tests(&self) -> TestScope {
        self.base.config.tests.max(self.head.config.tests)
    }

    pub(crate) fn ignores(&self, path: &str) -> bool {
        self.sides().iter().all(|side| side.patterns.covers(List::Ignored, path))
    }

    /// Where `file` comes from. `before` is its version in the base, if it has one.
    pub(crate) fn origin(&self, file: &File<'_>, before: Option<&File<'_>>) -> Origin {
        let path = file.path();
        if self.ignores(path) {
            Origin::Ignored
        } else if self.sides().iter().all(|side| side.calls_generated(path))
            || says_generated(file) && before.is_none_or(says_generated)
        {
            Origin::Generated
        } else {
            Origin::Written
        }
    }

    fn sides(&self) -> [&Side; 2] {
        [&self.base, &self.head]
    }
}

impl Side {
    fn read(index: &Index) -> Result<Self> {
        let file = index.file(Config::PATH);
        let config =
            file.as_ref().map(|file| Config::parse(file.text())).transpose()?.unwrap_or_default();
        for name in config.rules.keys() {
            table::rule(name.get_ref()).map_err(|error| {
                let line = file.as_ref().map_or(1, |file| file.line_at(name.span().start as u32));
                Error { hint: error.hint, ..invalid(Config::PATH, line).cause(error.message) }
            })?;
        }
        for (name, tool) in &config.tools {
            if let Some(fault) = fault_of(name, tool.get_ref()) {
                let line = file.as_ref().map_or(1, |file| file.line_at(tool.span().start as u32));
                return Err(invalid(Config::PATH, line)
                    .cause(format!("the tool `{name}` {fault}"))
                    .hint("give it a `run`, and a `gate` such as `lint` or `tests`"));
            }
        }
        Ok(Self { patterns: Patterns::read(index, &config)?, config })
    }

    /// A configured level replaces the rule's own. Raising it leaves the rule's less sure findings
    /// as they are, unless they are all that the rule has.
    pub(crate) fn severity(&self, rule: &Rule, severity: Severity) -> Option<Severity> {
        let names = |key: &str| key.rsplit('/').next() == Some(rule.name);
        match self.config.rules.iter().find(|(key, _)| names(key.get_ref())) {
            Some((_, level)) if severity < rule.severity => level.severity().min(Some(severity)),
            Some((_, level)) => level.severity(),
            None => Some(severity),
        }
    }

    pub(crate) fn calls_generated(&self, path: &str) -> bool {
        paths::is_generated(path)
            || paths::is_vendored(path)
            || self.patterns.covers(List::Generated, path)
    }
}

pub(crate) fn is_known_tool(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.name == name)
}

/// Why an entry under `[tools]` could never run.
fn fault_of(name: &str, tool: &ToolConfig) -> Option<&'static str> {
    match (&tool.run, tool.gate) {
        (None, _) if !is_known_tool(name) => Some("is none that Pawl knows, and has no command"),
        (None, Some(_)) => Some("has a gate and no command"),
        (None, _) if tool.format.is_some() || tool.dir.is_some() || !tool.files.is_empty() => {
            Some("describes a command and has none")
        }
        (Some(_), None) => Some("has a command and no gate"),
        (Some(_), Some(gate)) if gate.is_built_in() || gate == Gate::Proof => {
            Some("names a gate that takes no commands")
        }
        _ => None,
    }
}

/// The configuration of one snapshot.
pub fn config(index: &Index) -> Result<Config> {
    Side::read(index).map(|side| side.config)
}

/// Fails as a check would if this were the configuration.
pub fn validate_config(text: &str) -> Result<()> {
    let mut blobs = Blobs::default();
    let snapshot = blobs.hold([(Config::PATH, text.as_bytes())]);
    config(&Index::new(Reader::new(blobs, Cache::default()).into(), snapshot)).map(drop)
}

/// Tells which files of one snapshot people write.
pub fn written_files(index: &Index) -> Result<impl Fn(&File<'_>) -> bool + use<>> {
    let policy = Policy::read(index, index)?;
    Ok(move |file: &File<'_>| policy.origin(file, None) == Origin::Written)
}

/// Tells which paths of one snapshot its `.pawlignore` files hide.
pub fn ignored(index: &Index) -> Result<impl Fn(&str) -> bool + use<>> {
    let patterns = Side::read(index)?.patterns;
    Ok(move |path: &str| patterns.covers(List::Ignored, path))
}

/// The files that policy is read from.
fn sources(index: &Index) -> impl Iterator<Item = &pawl_git::Entry> {
    let entries = index.snapshot().entries().iter();
    entries.filter(|entry| entry.path() == Config::PATH || List::of_file(entry.path()).is_some())
}

fn invalid(path: &str, line: u32) -> Error {
    Error::new(Code::InvalidFile, format!("cannot read `{path}:{line}`"))
}

/// Whether a comment at the top of the file says that a program wrote it, or it is minified.
pub(crate) fn says_generated(file: &File<'_>) -> bool {
    const SURE: &[&str] = &[
        "@generated",
        "code generated by",
        "file is auto-generated",
        "file was auto-generated",
        "file is autogenerated",
        "file was autogenerated",
        "file is automatically generated",
        "file was automatically generated",
        "file is @generated",
        "auto-generated file",
        "<auto-generated",
    ];
    const WARNINGS: &[&str] = &[
        "do not edit",
        "don't edit",
        "do not modify",
        "do not change",
        "do no edit",
        "will be overwritten",
        "will be lost",
    ];
    let text = file.text();
    let top = text[..text.floor_char_boundary(1500)].lines().map(str::trim_start).take(20);
    let is_comment = |line: &&str| {
        ["#", "//", "/*", "*", "--", "<!--", "\"\"\""].iter().any(|start| line.starts_with(start))
    };
    let header = top.filter(is_comment).collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| header.contains(phrase));
    let is_minified = || {
        matches!(paths::extension(file.path()), "js" | "mjs" | "cjs" | "css")
            && text.len() > 4096
            && text.len() / (1 + memchr::memchr_iter(b'\n', text.as_bytes()).count()) > 500
    };
    says(SURE) || says(&["generated"]) && says(WARNINGS) || is_minified()
}
