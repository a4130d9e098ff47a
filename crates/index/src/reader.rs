//! What the sides of a change share: content, and all that follows from content alone.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pawl_core::{Error, Result};
use pawl_git::{Blob, Blobs, Entry, ObjectId};
use pawl_syntax::Language;
use rustc_hash::FxHashMap;

use crate::Cache;
use crate::source::Source;

/// How much text stays in memory once its [`File`](crate::File) is dropped. With its trees that is
/// enough for any ordinary change, and a check of a whole repository stays small.
const MEMORY_BUDGET: usize = 24 << 20;

pub struct Reader {
    blobs: Blobs,
    cache: Cache,
    memory: Mutex<Memory>,
    failure: OnceLock<Error>,
}

#[derive(Default)]
struct Memory {
    sources: FxHashMap<(ObjectId, Option<Language>), Arc<Source>>,
    size: usize,
}

impl Reader {
    pub fn new(blobs: Blobs, cache: Cache) -> Self {
        Self { blobs, cache, memory: Mutex::default(), failure: OnceLock::new() }
    }

    pub fn blobs(&self) -> &Blobs {
        &self.blobs
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// Ends a piece of work: fails if any file could not be read, and otherwise saves the cache.
    ///
    /// An unreadable file looks empty to those who asked for it, so that they need no error path.
    /// Nothing that they concluded may be used or kept unless this succeeds.
    pub fn finish(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)?;
        self.cache.save();
        Ok(())
    }

    pub(crate) fn source(&self, entry: &Entry, language: Option<Language>) -> Arc<Source> {
        let key = (entry.id, language);
        let memory = || self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(source) = memory().sources.get(&key) {
            return source.clone();
        }
        let blob = self.blobs.read(entry).unwrap_or_else(|error| {
            self.failure.get_or_init(|| error);
            Blob::Whole(Vec::new())
        });
        let source = Arc::new(Source::new(blob, language));
        let mut memory = memory();
        if memory.size + source.text().len() > MEMORY_BUDGET {
            return source;
        }
        memory.size += source.text().len();
        memory.sources.entry(key).or_insert(source).clone()
    }
}
