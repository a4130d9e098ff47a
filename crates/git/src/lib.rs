//! Snapshots of a git repository, read without changing it.
//!
//! Everything goes through the user's own `git`, which knows every repository format, filter and
//! kind of checkout. Calls are few, batched and run side by side. None writes an object, the index
//! or a ref.

mod blobs;
mod command;
mod comparison;
mod diff;
mod id;
mod repo;
mod snapshot;
mod start;
mod trunk;
mod work_tree;

pub use blobs::{Blob, Blobs, MAX_BLOB_SIZE};
pub use comparison::{Comparison, PastEdit, Selection, Sides};
pub use id::{Format, ObjectId};
pub use repo::Repo;
pub use snapshot::{Entry, Mode, Snapshot};
pub use start::{Earlier, Start};
