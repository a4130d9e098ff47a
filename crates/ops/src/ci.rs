//! What a CI service says about the change that it is building.

use std::path::{Path, PathBuf};

use pawl_core::{Error, Result};
use pawl_git::Repo;
use serde_json::Value;

use crate::{Workspace, files};

pub struct Ci {
    pub service: Service,
    /// The revision that the change starts from; `None` if that is where it left the trunk.
    pub(crate) base: Option<String>,
    /// Whether the change is still asking to be merged, and no person is known to have approved it.
    pub(crate) awaits_approval: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    GitHub,
    GitLab,
}

impl Ci {
    /// `None` outside CI, and for any repository but the one that CI checked out.
    pub fn of(workspace: &Workspace) -> Result<Option<Self>> {
        let is_here = |name| {
            variable(name)
                .and_then(|dir| Path::new(&dir).canonicalize().ok())
                .is_none_or(|dir| workspace.root().starts_with(dir))
        };
        if variable("GITHUB_ACTIONS").is_some() && is_here("GITHUB_WORKSPACE") {
            github(workspace.repo()?).map(Some)
        } else {
            Ok((variable("GITLAB_CI").is_some() && is_here("CI_PROJECT_DIR")).then(gitlab))
        }
    }

    /// The file to which a job appends Markdown for its page.
    pub fn summary(&self) -> Option<PathBuf> {
        variable("GITHUB_STEP_SUMMARY")
            .filter(|_| self.service == Service::GitHub)
            .map(PathBuf::from)
    }

    /// `error`, with the setting that cures a shallow clone on this service.
    pub(crate) fn explain(&self, error: Error) -> Error {
        match self.service {
            _ if !error.cause.as_ref().is_some_and(|cause| cause.contains("shallow")) => error,
            Service::GitHub => error.hint("set `fetch-depth: 0` on the checkout step"),
            Service::GitLab => error.hint("set the variable `GIT_DEPTH: 0` for the job"),
        }
    }
}

fn github(repo: &Repo) -> Result<Ci> {
    let payload = variable("GITHUB_EVENT_PATH")
        .map(|path| files::read(Path::new(&path)))
        .transpose()?
        .flatten();
    let event: Value =
        payload.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let text = |pointer: &str| event.pointer(pointer).and_then(Value::as_str).and_then(commit);
    let name = variable("GITHUB_EVENT_NAME").unwrap_or_default();
    let is_pull_request = name.starts_with("pull_request");
    let is_on_trunk = event
        .pointer("/repository/default_branch")
        .and_then(Value::as_str)
        .is_none_or(|trunk| variable("GITHUB_REF_NAME").is_none_or(|it| it == trunk));

    let base = match (&*name, &repo.parents("HEAD")?[..]) {
        // GitHub checks out a merge of the branch into its target, whose payload may name an older one.
        (_, [target, branch])
            if is_pull_request && text("/pull_request/head/sha").is_none_or(|it| it == *branch) =>
        {
            Some(target.clone())
        }
        _ if is_pull_request => {
            let target = variable("GITHUB_BASE_REF").map(|name| format!("origin/{name}"));
            target
                .clone()
                .filter(|it| repo.has_commit(it))
                .or(text("/pull_request/base/sha"))
                .or(target)
        }
        ("merge_group", _) => text("/merge_group/base_sha"),
        // After a forced push, the earlier tip may be gone for good.
        ("push", parents) if is_on_trunk => text("/before")
            .filter(|it| repo.has_commit(it) || event["forced"] != true)
            .or(parents.first().cloned()),
        // In a shallow clone the trunk is out of sight, and the branch would be compared with itself.
        ("push", _) => event
            .pointer("/repository/default_branch")
            .and_then(Value::as_str)
            .map(|trunk| format!("origin/{trunk}")),
        _ => None,
    };
    Ok(Ci { service: Service::GitHub, base, awaits_approval: is_pull_request })
}

fn gitlab() -> Ci {
    let id = |name| variable(name).as_deref().and_then(commit);
    let request =
        id("CI_MERGE_REQUEST_TARGET_BRANCH_SHA").or_else(|| id("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
    let awaits_approval =
        request.is_some() && variable("CI_MERGE_REQUEST_APPROVED").is_none_or(|it| it != "true");
    let other_trunk = variable("CI_DEFAULT_BRANCH")
        .filter(|trunk| variable("CI_COMMIT_BRANCH").is_some_and(|it| it != *trunk));
    let base = request
        .or(other_trunk.map(|trunk| format!("origin/{trunk}")))
        .or_else(|| id("CI_COMMIT_BEFORE_SHA"));
    Ci { service: Service::GitLab, base, awaits_approval }
}

/// Both services write zeros for "none".
fn commit(id: &str) -> Option<String> {
    id.bytes().any(|digit| digit != b'0').then(|| id.to_owned())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
