//! The audit log: one line of JSON for each time that a spec was drafted, approved or retired.

use pawl_core::{Code, Error, Id, Result};
use pawl_spec::Spec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Workspace, files, redact};

pub const PATH: &str = ".pawl/audit.jsonl";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub version: u32,
    /// RFC 3339.
    pub timestamp: String,
    pub action: Action,
    pub task_id: String,
    pub spec_file: String,
    /// `None` for a draft, which a machine makes.
    pub approved_by: Option<String>,
    pub commit: Option<String>,
    /// Whether it was approved with no review.
    pub forced: bool,
    pub hash: String,
    /// The promises that are new since the spec's last entry.
    pub added: Vec<String>,
    /// How many of that entry's promises are gone.
    pub dropped: usize,
    /// An id for each promise, for the next entry to compare with.
    pub promises: Vec<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Draft,
    Approve,
    Retire,
}

pub(crate) struct Log {
    text: String,
    pub(crate) entries: Vec<Entry>,
    commit: Option<String>,
}

impl Log {
    pub(crate) fn read(workspace: &Workspace) -> Result<Self> {
        let text = files::read_text(&workspace.root().join(PATH))?.unwrap_or_default();
        let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
        let entries = lines.map(|(index, line)| {
            let invalid =
                Error::new(Code::InvalidFile, format!("cannot read `{PATH}:{}`", index + 1));
            match serde_json::from_str::<Entry>(line) {
                Ok(entry) if entry.version == VERSION => Ok(entry),
                Ok(entry) => Err(invalid
                    .cause(format!("it has format version {}", entry.version))
                    .hint("upgrade Pawl")),
                Err(cause) => Err(invalid
                    .cause(cause)
                    .hint("mend that line; after a merge, keep the lines of both sides")),
            }
        });
        let commit = workspace.repo().ok().map(pawl_git::Repo::head).transpose()?.flatten();
        let commit = commit.map(|id| id.to_string());
        Ok(Self { entries: entries.collect::<Result<_>>()?, text, commit })
    }

    pub(super) fn commit(&self) -> Option<&str> {
        self.commit.as_deref()
    }

    /// The promises of `spec` that its last entry lacks, and how many of that entry's it lacks.
    pub(crate) fn difference(&self, spec: &Spec) -> (Vec<String>, usize) {
        let Some(last) = self.entries.iter().rfind(|entry| entry.task_id == spec.id) else {
            return (Vec::new(), 0);
        };
        let ids = ids(spec);
        let added = spec.promises().zip(&ids).filter(|(_, id)| !last.promises.contains(id));
        let added = added.map(|((_, promise), _)| redact(&promise.to_string()).into_owned());
        (added.collect(), last.promises.iter().filter(|id| !ids.contains(id)).count())
    }

    pub(crate) fn add(
        &mut self,
        action: Action,
        spec: &Spec,
        person: Option<&str>,
        forced: bool,
    ) -> Result<Entry> {
        self.push(Entry { forced, ..self.entry(action, spec, person) })
    }

    /// What the log would say of this action, here and now.
    pub(crate) fn entry(&self, action: Action, spec: &Spec, person: Option<&str>) -> Entry {
        let (added, dropped) = self.difference(spec);
        Entry {
            version: VERSION,
            timestamp: super::now(),
            action,
            task_id: spec.id.clone(),
            spec_file: spec.path.clone(),
            approved_by: person.map(str::to_owned),
            commit: self.commit.clone(),
            forced: false,
            hash: spec.hash(),
            added,
            dropped,
            promises: ids(spec),
        }
    }

    pub(crate) fn push(&mut self, entry: Entry) -> Result<Entry> {
        let line = serde_json::to_string(&entry)
            .map_err(|cause| Error::io("write", PATH.as_ref(), cause))?;
        let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
        self.text.extend([gap, &line, "\n"]);
        self.entries.push(entry.clone());
        Ok(entry)
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn save(&self, workspace: &Workspace) -> Result<()> {
        files::write(&workspace.root().join(PATH), &self.text)
    }
}

fn ids(spec: &Spec) -> Vec<Id> {
    spec.promises().map(|(_, promise)| Id::of(&[&promise.key()])).collect()
}
