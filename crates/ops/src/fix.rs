//! `fix`: apply the tools' safe fixes and formatting to the changed files.

use pawl_check::Context;
use pawl_core::{Gap, Gate, Result};
use pawl_git::Selection;
use schemars::JsonSchema;
use serde::Serialize;

use crate::check::Caller;
use crate::{Workspace, files, settings};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Outcome {
    pub fixed: Vec<FixedFile>,
    /// The tools that could not run, and the files that were left as they are.
    pub unfixed: Vec<Gap>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FixedFile {
    pub path: String,
    pub tools: Vec<String>,
}

/// With `dry_run`, it only says what would change.
pub fn run(workspace: &Workspace, dry_run: bool, caller: &Caller) -> Result<Outcome> {
    let checkout = caller.checkout(workspace, &Selection::Work, &settings::load()?)?;
    let context = Context { checkout: Some(checkout), ..Context::default() };
    let (sides, reader) = workspace.compare(&Selection::Work)?;
    let (fixes, unfixed) = pawl_check::fixes(sides, &reader, &context)?;

    let mut outcome = Outcome { fixed: Vec::new(), unfixed };
    for fix in fixes {
        let target = workspace.root().join(&fix.path);
        if files::read(&target)? != Some(fix.before) {
            let message = format!("`{}` changed while the tools ran", fix.path);
            outcome.unfixed.push(Gap::new(
                Gate::Format,
                Some(&fix.path),
                message,
                "run `pawl fix` again",
            ));
            continue;
        }
        if !dry_run {
            files::write_bytes(&target, &fix.after)?;
        }
        outcome.fixed.push(FixedFile { path: fix.path, tools: fix.tools });
    }
    Ok(outcome)
}
