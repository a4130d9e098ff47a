//! Finds and redacts credentials in text. This crate does no I/O.
//!
//! One pass finds the places where a prefix or keyword may start, and a matcher looks closer at
//! each. Nothing is built at run time, so a scan of one line costs as little as the line.

mod anchors;
mod named;
mod names;
mod private_keys;
mod providers;
mod redact;
mod text;
mod tokens;
mod urls;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use pawl_core::words::contains_any;

pub use providers::{PROVIDERS, Provider};
pub use redact::{MASK, redact};

/// Where a credential stands. It does not hold the credential, so it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Range<usize>,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A token in a provider's format, and what the provider calls it.
    Token(&'static str),
    PrivateKey,
    UrlPassword,
    /// A value under the secret-like name at this span.
    Named(Range<usize>),
}

impl Secret {
    /// The credential in the scanned `text`, the same however a file wraps or quotes it.
    pub fn value<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let written = &text[self.span.clone()];
        if self.kind == Kind::PrivateKey {
            private_keys::body(written).into()
        } else {
            written.into()
        }
    }
}

/// The secrets in the file at `path`, in order and without overlap.
pub fn scan(path: &str, text: &str) -> Vec<Secret> {
    find_all(text, Place::of(path))
}

/// What kind of file a text is in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// A `.env` file or an agent's MCP configuration, where a value is meant for use.
    Credentials,
    /// A lock file, where digests stand under names such as `js-tokens`.
    Digests,
    Other,
}

impl Place {
    fn of(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        let is_dotenv = name.starts_with(".env") || name.ends_with(".env");
        let is_mcp = name.ends_with(".json") && contains_any(&name, "mcp claude_desktop");
        if contains_any(&name, ".lock -lock. shrinkwrap. .sum .secrets.baseline") {
            Self::Digests
        } else if (is_dotenv || is_mcp)
            && !contains_any(&name, "example sample template tpl dist default schema test dev ci")
        {
            Self::Credentials
        } else {
            Self::Other
        }
    }
}

fn find_all(text: &str, place: Place) -> Vec<Secret> {
    let mut secrets = Vec::new();
    anchors::each(text, |at, matchers| {
        let wants = |matcher| matchers & matcher != 0;
        let found = (wants(anchors::KEY).then(|| private_keys::find(text, at)).flatten())
            .or_else(|| wants(anchors::TOKEN).then(|| tokens::find(text, at))?);
        if let Some(secret) = found {
            let end = secret.span.end;
            secrets.push(secret);
            return end;
        }
        let url = wants(anchors::URL).then(|| urls::find(text, at));
        let named = (wants(anchors::NAME) && place != Place::Digests)
            .then(|| named::find(text, at, place == Place::Credentials));
        secrets.extend([url, named].into_iter().flatten().flatten());
        at + 1
    });
    if place == Place::Credentials {
        secrets.extend(named::in_dotenv(text));
    }
    secrets.sort_by_key(|secret| secret.span.start);
    secrets.into_iter().fold(Vec::new(), add)
}

/// Adds `new`. Of two that overlap, the one that says more gives the kind, and both are covered.
fn add(mut secrets: Vec<Secret>, mut new: Secret) -> Vec<Secret> {
    let overlaps =
        |old: &Secret, new: &Range<usize>| old.span.start < new.end && new.start < old.span.end;
    while let Some(old) = secrets.pop_if(|old| overlaps(old, &new.span)) {
        new.span = old.span.start.min(new.span.start)..old.span.end.max(new.span.end);
        if matches!(new.kind, Kind::Named(_)) {
            new.kind = old.kind;
        }
    }
    secrets.push(new);
    secrets
}
