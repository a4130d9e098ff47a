//! What a client can read without a call, and hear of when it changes.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once};

use pawl_core::{Result, Verdict};
use pawl_ops::check::{self, Caller, Request};
use pawl_ops::spec::{self, inspect};
use pawl_ops::{Workspace, map, redact};
use serde_json::json;
use tokio::sync::watch;

use crate::job::Job;
use crate::{short, tool};

pub(crate) struct Resource {
    pub(crate) uri: &'static str,
    name: &'static str,
    pub(crate) mime_type: &'static str,
    description: &'static str,
    read: fn(&Resources, &Workspace, &Caller) -> Result<String>,
}

pub(crate) static RESOURCES: &[Resource] = &[
    Resource {
        uri: "pawl://specs",
        name: "specs",
        mime_type: "application/json",
        description: "The active specs, and whether the code keeps each promise.",
        read: specs,
    },
    Resource {
        uri: "pawl://blueprint",
        name: "blueprint",
        mime_type: "text/markdown",
        description: "Frameworks, routes, models, guards and the central symbols.",
        read: blueprint,
    },
    Resource {
        uri: "pawl://verdict",
        name: "verdict",
        mime_type: "application/json",
        description: "The latest verdict on the work as it now is.",
        read: verdict,
    },
];

/// The resources of the repository that the server was started in.
pub(crate) struct Resources {
    dir: PathBuf,
    /// The last verdict that a call of `check` gave.
    checked: Mutex<Option<Verdict>>,
    /// What the client last read.
    read: Mutex<Texts>,
    /// Fires whenever a resource may have changed.
    changes: watch::Sender<()>,
    watching: Once,
}

/// Some resources, each with the text that the client last heard of.
pub(crate) struct Subscription {
    resources: Arc<Resources>,
    changes: watch::Receiver<()>,
    wanted: Vec<&'static Resource>,
    texts: Texts,
}

/// By URI.
type Texts = BTreeMap<&'static str, Result<String>>;

impl Resource {
    pub(crate) fn find(uri: &str) -> Option<&'static Self> {
        RESOURCES.iter().find(|it| it.uri == uri)
    }

    pub(crate) fn describe(&self) -> rmcp::model::Resource {
        rmcp::model::Resource::new(self.uri, self.name)
            .with_description(self.description)
            .with_mime_type(self.mime_type)
    }
}

impl Resources {
    pub(crate) fn new(dir: PathBuf) -> Self {
        let changes = watch::Sender::new(());
        Self {
            dir,
            checked: Mutex::default(),
            read: Mutex::default(),
            changes,
            watching: Once::new(),
        }
    }

    /// Reads for the client, which then needs to hear of no change before this.
    pub(crate) async fn read(self: &Arc<Self>, resource: &'static Resource) -> Result<String> {
        let text = self.text(resource).await;
        _ = self.read.lock().map(|mut read| read.insert(resource.uri, text.clone()));
        text
    }

    async fn text(self: &Arc<Self>, resource: &'static Resource) -> Result<String> {
        let this = self.clone();
        let read = move |caller: &_| (resource.read)(&this, &tool::repository(&this.dir)?, caller);
        Job::start(read).result().await
    }

    pub(crate) fn note(&self, verdict: &Verdict) {
        _ = self.checked.lock().map(|mut checked| *checked = Some(verdict.clone()));
        self.changes.send_replace(());
    }

    /// It starts from what the client last read, since a file may change before it is watched.
    pub(crate) fn subscribe(self: &Arc<Self>, wanted: Vec<&'static Resource>) -> Subscription {
        if !wanted.is_empty() {
            self.watching.call_once(|| {
                let (dir, changes) = (self.dir.clone(), self.changes.clone());
                std::thread::spawn(move || watch_files(&dir, &changes));
            });
        }
        let mut changes = self.changes.subscribe();
        changes.mark_changed();
        let texts = self.read.lock().map(|it| it.clone()).unwrap_or_default();
        Subscription { resources: self.clone(), changes, wanted, texts }
    }
}

impl Subscription {
    /// Waits until files change, and returns the URIs of the resources that then read differently.
    pub(crate) async fn changed(&mut self) -> Vec<&'static str> {
        _ = self.changes.changed().await;
        let mut uris = Vec::new();
        for resource in &self.wanted {
            let text = self.resources.text(resource).await;
            if self.texts.insert(resource.uri, text.clone()) != Some(text) {
                uris.push(resource.uri);
            }
        }
        uris
    }
}

fn watch_files(dir: &Path, changes: &watch::Sender<()>) -> Result<()> {
    pawl_ops::watch::run(&Workspace::open(dir)?, &fast(), &Caller::agent(Arc::default()), |_| {
        changes.send_replace(());
        ControlFlow::Continue(())
    })
}

fn specs(_: &Resources, workspace: &Workspace, _: &Caller) -> Result<String> {
    let mut listing = inspect::list(workspace)?;
    listing.specs.retain(|sheet| sheet.status == spec::Status::Active);
    Ok(short::of(json!(listing)).to_string())
}

fn blueprint(_: &Resources, workspace: &Workspace, _: &Caller) -> Result<String> {
    Ok(redact(&map::run(workspace, &map::Request::default())?.text).into_owned())
}

/// That of the built-in gates, unless `check` has judged this very change and was no milder.
fn verdict(resources: &Resources, workspace: &Workspace, caller: &Caller) -> Result<String> {
    let fresh = check::run(workspace, &fast(), caller)?;
    let checked = resources.checked.lock().ok().and_then(|it| it.clone()).filter(|it| {
        (&it.base, &it.head) == (&fresh.base, &fresh.head) && it.verdict >= fresh.verdict
    });
    Ok(short::of(json!(checked.unwrap_or(fresh))).to_string())
}

fn fast() -> Request {
    Request { fast: true, ..Request::default() }
}
