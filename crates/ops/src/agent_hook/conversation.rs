//! What Pawl remembers of one agent's conversation, above all how the work tree was when it began.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use pawl_core::{Id, Result};
use pawl_git::{Blob, Mode, ObjectId, Selection, Start};
use pawl_index::digest;
use serde::{Deserialize, Serialize};

use crate::{Workspace, files};

/// A conversation that has been silent for this long is forgotten.
const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) struct Conversation {
    /// Less its extension. The beginning is written once, and the state often.
    path: PathBuf,
    pub(super) state: State,
    saved: State,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    /// The findings that the agent has been told of.
    pub(super) heard: Vec<Id>,
    /// How often in a row it has been sent back.
    pub(super) blocks: u32,
    /// The failing tree on which it was last allowed to stop.
    pub(super) let_go: Option<String>,
}

/// `HEAD`, and the person's uncommitted work.
#[derive(Serialize, Deserialize)]
struct Beginning {
    commit: Option<ObjectId>,
    branches: Vec<ObjectId>,
    removed: Vec<String>,
    written: Vec<Written>,
}

#[derive(Serialize, Deserialize)]
struct Written {
    path: String,
    mode: Mode,
    id: ObjectId,
    /// `None` for what is not text. Nothing that Pawl stores may repeat a secret, so each one is a
    /// hole after its piece of text, with a hash by which the file on disk can fill it again.
    pieces: Option<Vec<(String, Option<u32>)>>,
}

impl Conversation {
    pub(super) fn open(workspace: &Workspace, id: &str) -> Result<Self> {
        let path = workspace
            .repo()?
            .local_dir()
            .join("conversations")
            .join(format!("{:032x}", digest(id)));
        let state: State = fs::read(path.with_extension("state"))
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok())
            .unwrap_or_default();
        Ok(Self { path, saved: state.clone(), state })
    }

    pub(super) fn forget(&mut self) {
        _ = fs::remove_file(self.path.with_extension("start"));
        self.state = State::default();
    }

    /// Records the work tree, unless the conversation has begun already.
    pub(super) fn begin(&self, workspace: &Workspace) -> Result<()> {
        let path = self.path.with_extension("start");
        if path.exists() {
            return Ok(());
        }
        self.forget_idle_ones();
        let commit = workspace.repo()?.head()?;
        let (sides, reader) =
            workspace.compare(&Selection::After(Start { commit, ..Start::default() }))?;
        let branches = workspace.repo()?.branches()?;
        let mut beginning =
            Beginning { commit, branches, removed: Vec::new(), written: Vec::new() };
        for (old, new) in sides.base.differences(&sides.head) {
            let Some(entry) = new else {
                beginning.removed.extend(old.map(|it| it.path().to_owned()));
                continue;
            };
            let text = match entry.mode.is_file().then(|| reader.blobs().read(entry)).transpose()? {
                Some(Blob::Whole(bytes)) if bytes.len() <= pawl_index::MAX_PARSE_SIZE => {
                    String::from_utf8(bytes).ok()
                }
                _ => None,
            };
            let pieces = text.map(|text| without_secrets(entry.path(), &text));
            beginning.written.push(Written {
                path: entry.path().to_owned(),
                mode: entry.mode,
                id: entry.id,
                pieces,
            });
        }
        files::write(&path, &serde_json::to_string(&beginning).unwrap_or_default())
    }

    /// The work tree as it was when the conversation began, if that was seen.
    pub(super) fn start(&self, workspace: &Workspace) -> Option<Start> {
        let Beginning { commit, branches, removed, written } =
            serde_json::from_slice(&fs::read(self.path.with_extension("start")).ok()?).ok()?;
        let written = written.into_iter().map(|Written { path, mode, id, pieces }| {
            let content = pieces.map(|pieces| refilled(workspace, &path, pieces).into_bytes());
            pawl_git::Earlier { path, mode, id, content }
        });
        Some(Start { commit, branches, removed, written: written.collect() })
    }

    pub(super) fn save(&self) -> Result<()> {
        if self.state == self.saved {
            return Ok(());
        }
        files::write(
            &self.path.with_extension("state"),
            &serde_json::to_string(&self.state).unwrap_or_default(),
        )
    }

    fn forget_idle_ones(&self) {
        for file in self
            .path
            .parent()
            .and_then(|folder| fs::read_dir(folder).ok())
            .into_iter()
            .flatten()
            .flatten()
        {
            if file
                .metadata()
                .ok()
                .and_then(|it| it.modified().ok()?.elapsed().ok())
                .is_some_and(|idle| idle > MAX_IDLE)
            {
                _ = fs::remove_file(file.path());
            }
        }
    }
}

fn without_secrets(path: &str, text: &str) -> Vec<(String, Option<u32>)> {
    let mut done = 0;
    let mut pieces: Vec<_> = pawl_secrets::scan(path, text)
        .into_iter()
        .map(|secret| {
            (
                text[std::mem::replace(&mut done, secret.span.end)..secret.span.start].to_owned(),
                Some(hash(&text[secret.span])),
            )
        })
        .collect();
    pieces.push((text[done..].to_owned(), None));
    pieces
}

/// A secret that the file no longer has cannot be a finding, so its hole may stay empty.
fn refilled(workspace: &Workspace, path: &str, pieces: Vec<(String, Option<u32>)>) -> String {
    let has_holes = pieces.len() > 1;
    let now = has_holes
        .then(|| fs::read_to_string(workspace.root().join(path)).ok())
        .flatten()
        .unwrap_or_default();
    let secrets: Vec<_> =
        pawl_secrets::scan(path, &now).into_iter().map(|secret| &now[secret.span]).collect();
    let fill = |hole: Option<u32>| {
        secrets.iter().copied().find(|secret| Some(hash(secret)) == hole).unwrap_or_default()
    };
    pieces.into_iter().map(|(text, hole)| text + fill(hole)).collect()
}

/// Too short to tell anything about the secret.
fn hash(secret: &str) -> u32 {
    digest(secret) as u32
}
