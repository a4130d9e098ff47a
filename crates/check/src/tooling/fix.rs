//! Which tools may mend which of the changed files.

use std::sync::Arc;

use pawl_core::{Gap, Gate, Result};
use pawl_git::Sides;
use pawl_index::{Index, Reader, on_pool};
use pawl_tools::Fixed;

use super::{Tooling, gap};
use crate::Context;
use crate::change::Change;
use crate::policy::Policy;

/// What the tools' safe fixes would make of the changed files, and the tools that failed. It writes
/// nothing to the work tree, which must be the head.
pub fn fixes(
    sides: Sides,
    reader: &Arc<Reader>,
    context: &Context,
) -> Result<(Vec<Fixed>, Vec<Gap>)> {
    let Some(checkout) = &context.checkout else { return Ok(Default::default()) };
    let [base, head] =
        [sides.base, sides.head].map(|snapshot| Index::new(reader.clone(), snapshot));
    let policy = Policy::read(&base, &head)?;
    let change = on_pool(|| Change::new(&base, &head, &[], &policy, context));
    let tooling = Tooling::new(&change, checkout);

    let written = change.edits(|_| true).into_iter().filter_map(|edit| edit.head);
    let paths: Vec<_> =
        written.filter(|file| file.entry().mode.is_file()).map(|file| file.path()).collect();
    // A linter's fixes may need formatting.
    let gates = [Gate::Lint, Gate::Format].into_iter().filter(|&gate| policy.enables(gate));
    let mut jobs: Vec<_> = gates.flat_map(|gate| tooling.jobs(gate, &paths)).collect();
    jobs.retain_mut(|(job, paths)| {
        paths.retain(|path| job.tool.reads(path));
        job.tool.can_fix() && !paths.is_empty()
    });
    let (fixed, failures) = tooling.workshop.fix(&jobs);
    reader.finish()?;
    Ok((fixed, failures.into_iter().map(|(job, failure)| gap(job, failure)).collect()))
}
