//! `hook`: run the check before each commit, beside whatever else runs then.
//!
//! Pawl adds one marked block to one file and changes nothing else, so that removing the block
//! restores every byte.

mod managers;
mod script;

use std::path::PathBuf;

use pawl_core::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::managers::Manager;
use self::managers::Site;
use crate::block::Block;
use crate::{Workspace, files};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Refuse a commit that does not pass.
    #[default]
    Block,
    /// Show the verdict, and commit anyway.
    Warn,
    /// Refuse a commit with warnings too.
    Strict,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Options {
    pub mode: Mode,
    /// Run only the built-in gates.
    pub fast: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Status {
    pub installed: bool,
    /// Whether this call changed a file.
    pub changed: bool,
    /// The file that holds the hook, or would.
    pub path: PathBuf,
    pub manager: Manager,
    #[serde(flatten)]
    pub options: Option<Options>,
}

pub fn status(workspace: &Workspace) -> Result<Status> {
    let sites = Site::active(workspace.repo()?)?;
    for site in &sites {
        if let Some(options) = site.options()? {
            return Ok(site.status(workspace, Some(options), false));
        }
    }
    Ok(sites[0].status(workspace, None, false))
}

pub fn install(workspace: &Workspace, options: Options) -> Result<Status> {
    let sites = Site::active(workspace.repo()?)?;
    for site in &sites {
        if let Some(changed) = site.install(options)? {
            let others = Site::all(workspace.repo()?)?;
            others
                .iter()
                .filter(|other| other.path != site.path)
                .try_for_each(|other| other.remove().map(drop))?;
            return Ok(site.status(workspace, Some(options), changed));
        }
    }
    unreachable!("the last site is git's own hook, which takes any block")
}

pub fn remove(workspace: &Workspace) -> Result<Status> {
    let mut status = status(workspace)?;
    for site in Site::all(workspace.repo()?)? {
        status.changed |= site.remove()?;
    }
    Ok(Status { installed: false, options: None, ..status })
}

impl Site {
    /// The file's text, if it is text that can be written back unchanged.
    fn text(&self) -> Result<Option<String>> {
        Ok(files::read(&self.path)?.and_then(|bytes| String::from_utf8(bytes).ok()))
    }

    fn block(&self) -> Block<'_> {
        Block { owner: self.owner.as_deref(), is_markdown: false }
    }

    fn options(&self) -> Result<Option<Options>> {
        Ok(self.text()?.and_then(|text| self.block().body(&text).map(Options::of_command)))
    }

    /// Whether the file changed; `None` if its layout leaves no safe place for the block.
    fn install(&self, options: Options) -> Result<Option<bool>> {
        if !self.manager.reads_yaml() {
            return script::install(self, options).map(Some);
        }
        let Some(old) = self.text()? else { return Ok(None) };
        let Some(new) = managers::add_to_yaml(self, &self.block().removed(&old), options) else {
            return Ok(None);
        };
        if new != old {
            files::write(&self.path, &new)?;
        }
        Ok(Some(new != old))
    }

    /// Whether there was a block to remove.
    fn remove(&self) -> Result<bool> {
        let Some(text) = self.text()?.filter(|text| self.block().body(text).is_some()) else {
            return Ok(false);
        };
        script::restore(&self.path, &self.block().removed(&text))?;
        Ok(true)
    }

    fn status(&self, workspace: &Workspace, options: Option<Options>, changed: bool) -> Status {
        let path = self.path.strip_prefix(workspace.root()).unwrap_or(&self.path).to_owned();
        Status { installed: options.is_some(), changed, path, manager: self.manager, options }
    }
}

impl Options {
    /// The shell command that checks a commit with `program`.
    fn command(self, program: &str) -> String {
        let fast = if self.fast { " --fast" } else { "" };
        let mode = match self.mode {
            Mode::Block => "",
            Mode::Warn => " || true",
            Mode::Strict => " --strict",
        };
        format!("{program} check --staged{fast}{mode}")
    }

    fn of_command(command: &str) -> Self {
        let flags = command.rsplit(" check --staged").next().unwrap_or_default();
        let modes = [("|| true", Mode::Warn), ("--strict", Mode::Strict)];
        let mode = modes.into_iter().find(|(sign, _)| flags.contains(sign));
        Self { mode: mode.map_or(Mode::Block, |(_, mode)| mode), fast: flags.contains("--fast") }
    }
}
