//! Which commit the present work set out from.

use pawl_core::{Config, Error, Result};

use crate::command::{garbled, split};
use crate::{Blob, Blobs, ObjectId, Repo};

const REMOTE: &str = "refs/remotes/origin/";

struct Ref {
    name: String,
    commit: ObjectId,
    is_current: bool,
    upstream: String,
    /// The ref that this one points to, if it is symbolic.
    target: String,
}

/// A branch, here and on `origin`.
struct Branch<'r> {
    local: Option<&'r Ref>,
    remote: Option<&'r Ref>,
}

/// The merge base of `head` with the trunk; on the trunk, with its upstream. `None` if the two
/// share no history, which makes all of `head` new.
pub(crate) fn fork_point(repo: &Repo, blobs: &Blobs, head: ObjectId) -> Result<Option<ObjectId>> {
    let configured = configured_trunk(blobs, head)?;
    let mut names = vec!["HEAD", "main", "master"];
    names.extend(configured.as_deref());
    let mut refs = list(repo, &names)?;
    let published = branch(&refs, "HEAD").remote.map(|head| head.target.replace(REMOTE, ""));
    if let Some(name) = published.as_deref().filter(|name| !names.contains(name)) {
        refs.extend(list(repo, &[name])?);
    }

    let exists = |name: &&str| branch(&refs, name).tip().is_some();
    let usual = published.as_deref().into_iter().chain(["main", "master"]).find(exists);
    let name = match configured.as_deref() {
        Some(name) if !exists(&name) => return Err(missing_trunk(name)),
        Some(name) if is_credible(blobs, &refs, name, usual)? => name,
        _ => match usual {
            Some(name) => name,
            None => return Ok(Some(upstream_fork_point(repo).unwrap_or(head))),
        },
    };

    let Branch { local, remote } = branch(&refs, name);
    let upstream = local.map(|local| &local.upstream).filter(|name| !name.is_empty());
    let upstream = upstream.map(|name| blobs.object(name)).transpose()?.flatten().map(|(id, _)| id);
    let tips: Vec<_> = if local.is_some_and(|local| local.is_current) {
        vec![upstream.unwrap_or(head)]
    } else {
        // Commits on the local trunk count as merged only if `origin` does not name the trunk.
        let local = local.filter(|_| published.as_deref() != Some(name));
        local.into_iter().chain(remote).map(|it| it.commit).chain(upstream).collect()
    };
    match merge_base(repo, head, &tips)? {
        None if repo.is_shallow => Err(no_common_history(repo, name)),
        base => Ok(base),
    }
}

/// With no trunk in sight, the current branch is taken for it.
fn upstream_fork_point(repo: &Repo) -> Option<ObjectId> {
    let base = repo.git(["merge-base", "HEAD", "@{upstream}"]).run().ok()?;
    ObjectId::parse(base.trim_ascii_end())
}

/// The newest commit that `head` shares with any of `others`.
pub(crate) fn merge_base(
    repo: &Repo,
    head: ObjectId,
    others: &[ObjectId],
) -> Result<Option<ObjectId>> {
    if others.contains(&head) {
        return Ok(Some(head));
    }
    let commits = [&head].into_iter().chain(others).map(ObjectId::to_string);
    let output = repo.git(["merge-base"]).args(commits).ask()?;
    Ok(output.and_then(|hex| ObjectId::parse(hex.trim_ascii_end())))
}

pub(crate) fn no_common_history(repo: &Repo, base: &str) -> Error {
    let error = Error::usage(format!("cannot compare this change with `{base}`"));
    if repo.is_shallow {
        error
            .cause("this shallow clone has no common ancestor")
            .hint("run `git fetch --unshallow`, or pass `--base <commit>`")
    } else {
        error.cause("they share no history").hint("pass an ancestor as `--base`, or use `--all`")
    }
}

fn missing_trunk(name: &str) -> Error {
    Error::usage(format!(
        "cannot find the trunk `{name}`, which the committed `{}` names",
        Config::PATH
    ))
    .hint(format!("run `git fetch origin {name}:{name}`, or pass `--base <commit>`"))
}

/// A branch may not hide its commits by calling itself the trunk. The usual trunk or the branch's
/// published copy must say so too.
fn is_credible(blobs: &Blobs, refs: &[Ref], name: &str, usual: Option<&str>) -> Result<bool> {
    let Branch { local, remote } = branch(refs, name);
    let Some(usual) = usual.filter(|_| local.is_some_and(|local| local.is_current)) else {
        return Ok(true);
    };
    for witness in remote.into_iter().chain(branch(refs, usual).tip()) {
        if configured_trunk(blobs, witness.commit)?.as_deref() == Some(name) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn configured_trunk(blobs: &Blobs, commit: ObjectId) -> Result<Option<String>> {
    let Some((_, Blob::Whole(content))) = blobs.object(&format!("{commit}:{}", Config::PATH))?
    else {
        return Ok(None);
    };
    // The engine reads this file again, and reports what is wrong with it.
    let trunk =
        Config::parse(&String::from_utf8_lossy(&content)).ok().and_then(|config| config.trunk);
    Ok(trunk.map(|name| name.trim_start_matches("origin/").to_owned()))
}

fn list(repo: &Repo, branches: &[&str]) -> Result<Vec<Ref>> {
    let patterns =
        branches.iter().flat_map(|name| [format!("refs/heads/{name}"), format!("{REMOTE}{name}")]);
    let format = "--format=%(HEAD):%(refname):%(objectname):%(upstream):%(symref)";
    let output = repo.git(["for-each-ref", format]).args(patterns).run()?;
    let refs = split(&output, b'\n').map(|line| {
        let line = String::from_utf8_lossy(line);
        let [mark, name, commit, upstream, target] = line.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Ref {
            name: name.to_owned(),
            commit: ObjectId::parse(commit.as_bytes())?,
            is_current: mark == "*",
            upstream: upstream.to_owned(),
            target: target.to_owned(),
        })
    });
    refs.collect::<Option<_>>().ok_or_else(|| garbled("for-each-ref"))
}

fn branch<'r>(refs: &'r [Ref], name: &str) -> Branch<'r> {
    let find = |prefix: &str| refs.iter().find(|it| it.name.strip_prefix(prefix) == Some(name));
    Branch { local: find("refs/heads/"), remote: find(REMOTE) }
}

impl<'r> Branch<'r> {
    fn tip(&self) -> Option<&'r Ref> {
        self.remote.or(self.local)
    }
}
