//! The files of a snapshot, their facts, and the questions that span files.
//!
//! Everything is lazy: a file is read when its text is asked for and parsed when its tree is, so
//! cost follows the change. Nothing here looks at the disk except through a snapshot.

mod cache;
mod file;
mod index;
pub mod paths;
mod pool;
mod reader;
mod source;

pub use cache::Cache;
pub use file::File;
pub use index::Index;
pub use pool::on_pool;
pub use reader::Reader;
pub use source::{Limit, MAX_PARSE_SIZE};
