//! `commit`: check what is staged, and commit it if it passes.

use pawl_core::{Error, Result, Status, Verdict};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Workspace;
use crate::check::{self, Caller, Request};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Committed {
    /// The new commit; `None` if the verdict did not pass.
    pub commit: Option<String>,
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// The repository's own hooks run as for any commit.
pub fn run(workspace: &Workspace, message: &str, fast: bool, caller: &Caller) -> Result<Committed> {
    if message.trim().is_empty() {
        return Err(Error::usage("a commit needs a message"));
    }
    if crate::redact(message) != message {
        return Err(Error::usage("the message has a secret in it"));
    }
    let verdict =
        check::run(workspace, &Request { staged: true, fast, ..Request::default() }, caller)?;
    if verdict.base == verdict.head && !workspace.repo()?.is_merging() {
        return Err(Error::usage("nothing is staged").hint("`git add` what belongs in the commit"));
    }
    let commit = (verdict.verdict == Status::Pass)
        .then(|| workspace.repo()?.commit(&verdict.head, message))
        .transpose()?;
    Ok(Committed { commit: commit.map(|id| id.to_string()), verdict })
}
