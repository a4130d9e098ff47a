//! `import`: turn the files of Githeri, GitReins and Heretek into Pawl's.
//!
//! It only adds. The originals stay, and so does whatever Pawl's own files already say.

mod githeri;
mod gitreins;
mod heretek;

use std::collections::BTreeMap;
use std::fs;

use ignore::gitignore::GitignoreBuilder;
use pawl_core::{Config, Error, Result};
use pawl_index::{Index, paths};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::config::{self, Target};
use crate::spec::log::Log;
use crate::{Workspace, files, redact};

const IGNORE: &str = ".pawlignore";

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Imported {
    /// The files that are new or have grown.
    pub written: Vec<String>,
    pub converted: Vec<Note>,
    /// What has no equivalent, or needs a person.
    pub left: Vec<Note>,
    pub dry_run: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Note {
    /// The other tool's file.
    pub source: String,
    pub message: String,
}

pub fn run(workspace: &Workspace, dry_run: bool) -> Result<Imported> {
    const SOURCES: [&str; 4] = [".githeri", ".githeriignore", ".gitreins", ".heretek.toml"];
    if !SOURCES.iter().any(|name| workspace.root().join(name).exists()) {
        return Err(Error::usage("there is nothing to import")
            .cause("the repository has no `.githeri`, `.gitreins` or `.heretek.toml`"));
    }
    let (new, imported) = workspace.read(|index| {
        let (log, imported) = (Log::read(workspace)?, Imported::default());
        let mut import = Import { workspace, index, new: BTreeMap::new(), log, imported };
        let logged = import.log.entries.len();
        githeri::convert(&mut import)?;
        gitreins::convert(&mut import)?;
        heretek::convert(&mut import)?;
        if import.log.entries.len() > logged {
            import.new.insert(crate::spec::log::PATH.to_owned(), import.log.text().to_owned());
        }
        Ok((import.new, import.imported))
    })?;
    if !dry_run {
        new.iter().try_for_each(|(path, text)| files::write(&workspace.root().join(path), text))?;
    }
    Ok(Imported { written: new.into_keys().collect(), dry_run, ..imported })
}

/// An import under way. Nothing is written until all of it has been read.
struct Import<'a> {
    workspace: &'a Workspace,
    index: &'a Index,
    new: BTreeMap<String, String>,
    log: Log,
    imported: Imported,
}

impl Import<'_> {
    /// From the disk, since these tools have git ignore some of their files.
    fn read(&self, path: &str) -> Result<Option<String>> {
        match self.new.get(path) {
            Some(text) => Ok(Some(text.clone())),
            None => files::read_text(&self.workspace.root().join(path)),
        }
    }

    /// The paths of what is directly in `folder`, in order.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.workspace.root().join(folder)).into_iter().flatten();
        let mut paths: Vec<_> =
            entries.flatten().map(|it| format!("{folder}/{}", it.file_name().display())).collect();
        paths.sort();
        paths
    }

    fn converted(&mut self, source: &str, message: impl AsRef<str>) {
        self.imported.converted.push(note(source, message.as_ref()));
    }

    fn leave(&mut self, source: &str, message: impl AsRef<str>) {
        self.imported.left.push(note(source, message.as_ref()));
    }

    /// Adds a file, unless there is one at `path`, and says whether it did.
    fn create(&mut self, source: &str, path: &str, text: String) -> Result<bool> {
        let old = self.read(path)?;
        match &old {
            Some(old) if *old == text => {}
            Some(_) => self.leave(source, format!("`{path}` is there already, and differs")),
            None => _ = self.new.insert(path.to_owned(), text),
        }
        Ok(old.is_none())
    }

    /// Sets a key of the configuration, unless it is set.
    fn configure(
        &mut self,
        source: &str,
        key: &str,
        value: impl Into<toml_edit::Value>,
    ) -> Result<()> {
        let (text, value) = (self.read(Config::PATH)?.unwrap_or_default(), value.into());
        let document: Value = pawl_core::parse_toml(Config::PATH, &text)?;
        let wanted: Value = pawl_core::parse_toml(source, &format!("it = {value}"))?;
        match key.split('.').try_fold(&document, |table, key| table.get(key)) {
            Some(old) if *old == wanted["it"] => {}
            Some(old) => {
                self.leave(source, format!("`{key}` stays {old}, and is not set to {value}"));
            }
            None => {
                self.converted(source, format!("`{key} = {value}`"));
                self.new.insert(
                    Config::PATH.to_owned(),
                    config::with(Target::Repository, &text, key, value)?,
                );
            }
        }
        Ok(())
    }

    /// Makes `command` join `gate`.
    fn add_tool(&mut self, source: &str, name: &str, gate: &str, command: &str) -> Result<()> {
        if redact(command) != command {
            self.leave(source, format!("`{command}` holds a secret, and is not copied"));
            return Ok(());
        }
        let tool = toml_edit::InlineTable::from_iter([("gate", gate), ("run", command)]);
        self.configure(source, &format!("tools.{}", pawl_spec::draft::slug(name)), tool)
    }

    /// Adds `patterns` to `.pawlignore`. That hides files from every gate, so tests stay in sight.
    fn ignore<'p>(&mut self, source: &str, patterns: impl Iterator<Item = &'p str>) -> Result<()> {
        let is_pattern = |line: &&str| !line.is_empty() && !line.starts_with('#');
        for pattern in patterns.map(str::trim).filter(is_pattern) {
            let mut text = self.read(IGNORE)?.unwrap_or_default();
            if text.lines().any(|line| line.trim() == pattern) {
                continue;
            }
            match self.objection(pattern) {
                Some(why) => self.leave(source, format!("`{pattern}` {why}")),
                None => {
                    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                    text.extend([gap, pattern, "\n"]);
                    self.new.insert(IGNORE.to_owned(), text);
                    self.converted(source, format!("`{pattern}` is in `{IGNORE}`"));
                }
            }
        }
        Ok(())
    }

    fn objection(&self, pattern: &str) -> Option<&'static str> {
        let mut builder = GitignoreBuilder::new("");
        let Ok(matcher) = builder.add_line(None, pattern).and_then(|it| it.build()) else {
            return Some("is no pattern");
        };
        let files = self.index.files("").map(|file| file.path());
        let mut hidden = files
            .filter(|path| !matcher.matched_path_or_any_parents(path, false).is_none())
            .peekable();
        if hidden.peek().is_none() {
            return Some("matches no file that git sees");
        }
        let is_watched =
            |path: &str| paths::is_test(path) && !paths::is_vendored(path) || path.starts_with('.');
        hidden.any(is_watched).then_some("would hide tests or settings from every gate")
    }

    /// What `read` makes of the value of `key`. One that it does not understand is listed.
    fn understand<T>(
        &mut self,
        source: &str,
        table: &Value,
        key: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Option<T> {
        let value = table.get(key).filter(|it| !it.is_null())?;
        read(value).or_else(|| {
            self.leave(source, format!("no equivalent for {value} as `{key}`"));
            None
        })
    }

    /// Lists the keys of `table`, but for those that `handled` names.
    fn leave_keys(&mut self, source: &str, prefix: &str, table: &Value, handled: &str) {
        let keys = table.as_object().into_iter().flat_map(|table| table.keys());
        let rest = keys.filter(|key| !pawl_core::words::listed(handled, key));
        let rest: Vec<_> = rest.map(|key| format!("`{prefix}{key}`")).collect();
        if !rest.is_empty() {
            self.leave(source, format!("no equivalent for {}", rest.join(", ")));
        }
    }
}

fn note(source: &str, message: &str) -> Note {
    Note { source: source.to_owned(), message: redact(message).into_owned() }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
