//! `mount`: make an app serve a router that nothing serves yet.
//!
//! Each likely place is tried in memory, and only an edit after which the routes are served is written.

mod places;
mod python;
mod script;

use std::path::Path;

use pawl_core::{Error, Result};
use pawl_index::{File, Index, paths};
use pawl_routes::{Route, Router, Table};
use schemars::JsonSchema;
use serde::Serialize;

use self::places::Place;
use crate::{Workspace, files, routes};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Mounted {
    /// The file that was edited; `None` if the routes were served already.
    pub edited: Option<String>,
    /// The lines that are new or changed there.
    pub lines: Vec<String>,
    /// The file's routes, as they are now served.
    pub routes: Vec<Route>,
}

/// Text to insert at an offset of a file's [text](File::text).
type Insertion = (u32, String);

/// `file` is relative to the folder that the workspace was opened in.
pub fn run(workspace: &Workspace, file: &Path, prefix: Option<&str>) -> Result<Mounted> {
    let path = workspace.path_of(file)?;
    let prefix = prefix.map(normal).transpose()?;
    let mut mounted = Mounted { edited: None, lines: Vec::new(), routes: Vec::new() };
    let (before, attempts) = workspace.read(|index| {
        let table = routes::in_code(index)?;
        let attempts = attempts(index, &table, &path, prefix.as_deref())?;
        Ok((table, attempts))
    })?;
    let own = |table: Table| table.routes.into_iter().filter(|it| it.file == path).collect();
    let Some(attempts) = attempts else { return Ok(Mounted { routes: own(before), ..mounted }) };

    for (host, insertions) in attempts {
        let on_disk = workspace.root().join(&host);
        let Some(old) = files::read(&on_disk)?.and_then(|bytes| String::from_utf8(bytes).ok())
        else {
            continue;
        };
        let new = apply(&old, insertions);
        let after = workspace.read_edited(&[(&host, new.as_bytes())], routes::in_code)?;
        if is_improvement(&before, &after, &path) {
            files::write(&on_disk, &new)?;
            mounted.lines = new
                .lines()
                .filter(|line| !old.lines().any(|it| it == *line))
                .map(|line| line.trim().to_owned())
                .collect();
            return Ok(Mounted { edited: Some(host), routes: own(after), ..mounted });
        }
    }
    Err(Error::usage(format!("cannot find a place where `{path}` would be served"))
        .cause("no app of its framework takes it without hiding a route or being hidden by one")
        .hint("pass another `--prefix`, or mount it by hand; `pawl routes` shows the apps"))
}

/// A file, and what to insert into it.
type Attempt = (String, Vec<Insertion>);

/// The edits to try, the likeliest first; `None` if there is nothing to mount.
fn attempts(
    index: &Index,
    table: &Table,
    path: &str,
    prefix: Option<&str>,
) -> Result<Option<Vec<Attempt>>> {
    let routers: Vec<_> = table.routers.iter().filter(|it| it.file == path).collect();
    let Some(file) = index.file(path).filter(|_| !routers.is_empty()) else {
        return Err(Error::usage(format!("`{path}` has no router"))
            .hint("it must create a FastAPI or Express router, a Flask blueprint or a Hono app"));
    };
    // A Hono app that nothing mounts looks like an entry point, unless a likelier one is there.
    let is_stray_app = |it: &Router| {
        it.framework == "hono"
            && it.is_entry_point
            && !places::is_main(path)
            && table.routers.iter().any(|other| other.is_entry_point && other.file != path)
    };
    let loose: Vec<_> =
        routers.into_iter().filter(|it| it.prefix.is_none() || is_stray_app(it)).collect();
    if loose.is_empty() {
        return Ok(None);
    }
    let mut attempts = Vec::new();
    for router in loose {
        let Some(method) = places::method(&router.framework) else {
            return Err(Error::usage(format!("cannot mount a router of {}", router.framework))
                .hint("Pawl mounts those of FastAPI, Flask, Express and Hono"));
        };
        let hosts = places::hosts(index, table, router, method);
        let places = hosts.iter().flat_map(|host| places::within(host, table, router, method));
        let mut places: Vec<_> = places.collect();
        places.sort_by_key(|place| std::cmp::Reverse(place.score));
        attempts.extend(places.iter().take(6).filter_map(|place| {
            Some((place.host.path().to_owned(), edit(place, &file, router, prefix)?))
        }));
    }
    Ok(Some(attempts))
}

fn edit(
    place: &Place<'_>,
    file: &File<'_>,
    router: &Router,
    prefix: Option<&str>,
) -> Option<Vec<Insertion>> {
    // People give the prefix as it is served, which may start with that of the place.
    let prefix = prefix.map(|it| {
        it.strip_prefix(&place.prefix)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))
            .unwrap_or(it)
    });
    let write =
        if paths::extension(file.path()) == "py" { python::insertions } else { script::insertions };
    write(place, file, router, prefix.filter(|it| !it.is_empty()))
}

/// Whether the file's routes are now served and can be reached, and all others are as they were.
fn is_improvement(before: &Table, after: &Table, path: &str) -> bool {
    let reachable = |table: &Table, is_own: bool| {
        let routes = table
            .routes
            .iter()
            .filter(|it| it.mounted && it.shadowed_by.is_none() && (it.file == path) == is_own);
        routes
            .map(|it| (it.to_string(), it.app.map(|app| table.routers[app].file.clone())))
            .collect::<Vec<_>>()
    };
    let is_clear = after.routes.iter().all(|it| {
        it.file != path || it.shadowed_by.is_none_or(|earlier| after.routes[earlier].file == path)
    });
    let (others, own) = (reachable(after, false), reachable(after, true));
    is_clear
        && !own.is_empty()
        && own != reachable(before, true)
        && reachable(before, false).iter().all(|it| others.contains(it))
}

/// `original` as it is on disk, whose byte-order mark and line ends stay.
fn apply(original: &str, mut insertions: Vec<Insertion>) -> String {
    let newline = if original.contains("\r\n") { "\r\n" } else { "\n" };
    let mark = original.len() - original.trim_start_matches('\u{feff}').len();
    let offsets: Vec<_> = (mark..=original.len())
        .filter(|&at| {
            !(original.as_bytes()[..at].ends_with(b"\r")
                && original.as_bytes()[at..].starts_with(b"\n"))
        })
        .collect();
    insertions.sort_by_key(|(offset, _)| *offset);
    insertions.iter().rev().fold(original.to_owned(), |mut text, (offset, words)| {
        text.insert_str(offsets[*offset as usize], &words.replace('\n', newline));
        text
    })
}

fn normal(prefix: &str) -> Result<String> {
    if !prefix.chars().all(|c| c.is_alphanumeric() || "/-_.~:{}<>".contains(c)) {
        return Err(Error::usage(format!("`{prefix}` is no prefix of a path"))
            .hint("give one like `/v1/bookings`"));
    }
    Ok(format!("/{}", prefix.trim_matches('/')).trim_end_matches('/').to_owned())
}
