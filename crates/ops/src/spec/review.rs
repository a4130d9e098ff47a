//! `spec review`: records which goals a person has looked at. Nothing here activates a spec.

use pawl_core::{Error, Result};
use pawl_spec::{Spec, Status};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::inspect::Sheet;
use super::{edited, now, with_code};
use crate::{Workspace, files};

/// How far the review of one spec has come.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Progress {
    pub id: String,
    pub path: String,
    pub approved: usize,
    pub skipped: usize,
    pub left: usize,
}

/// The spec called `name`, or else every draft.
pub fn sheets(workspace: &Workspace, name: Option<&str>) -> Result<Vec<Sheet>> {
    with_code(workspace, |shelf, code| {
        let specs = match name {
            Some(name) => vec![shelf.find(workspace, name)?],
            None => shelf.all()?.iter().filter(|spec| spec.status == Status::Draft).collect(),
        };
        Ok(specs.into_iter().map(|spec| Sheet::new(spec, code)).collect())
    })
}

/// Records that the goals with these ids were approved, or else skipped.
pub fn record(workspace: &Workspace, path: &str, ids: &[&str], are_approved: bool) -> Result<()> {
    let mut review = read(workspace, path)?.review;
    let before = review.clone();
    let (joined, left) = match are_approved {
        true => (&mut review.approved, &mut review.skipped),
        false => (&mut review.skipped, &mut review.approved),
    };
    left.retain(|id| !ids.contains(&&**id));
    for id in ids.iter().map(|&id| id.to_owned()) {
        if !joined.contains(&id) {
            joined.push(id);
        }
    }
    if review == before {
        return Ok(());
    }
    let value = json!({ "reviewed_at": now(), "approved_endpoints": review.approved, "skipped_endpoints": review.skipped });
    files::write(
        &workspace.root().join(path),
        &edited(workspace, path, |editor| editor.set("reviewed", &value))?,
    )
}

pub fn progress(workspace: &Workspace, path: &str) -> Result<Progress> {
    let spec = read(workspace, path)?;
    let unreviewed = spec.unreviewed().count();
    let skipped = spec.unreviewed().filter(|goal| spec.review.skipped.contains(&goal.id)).count();
    Ok(Progress {
        approved: spec.goals.len() - unreviewed,
        skipped,
        left: unreviewed - skipped,
        id: spec.id,
        path: spec.path,
    })
}

/// The text of the spec at `path`, for a person to edit.
pub fn text(workspace: &Workspace, path: &str) -> Result<String> {
    super::text(workspace, path)
}

/// Replaces the spec at `path`, if `text` is a spec with the same status and approval.
pub fn rewrite(workspace: &Workspace, path: &str, text: &str) -> Result<()> {
    let (old, new) = (read(workspace, path)?, Spec::parse(path, text)?);
    if (old.status, &old.approval) != (new.status, &new.approval) {
        return Err(Error::usage("a review cannot change `status` or `approval`")
            .hint("that is for `pawl spec approve` and `pawl spec retire`"));
    }
    files::write(&workspace.root().join(path), text)
}

fn read(workspace: &Workspace, path: &str) -> Result<Spec> {
    Ok(Spec::parse(path, &text(workspace, path)?)?)
}
