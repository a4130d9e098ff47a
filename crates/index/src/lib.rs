//! The files of a snapshot, their facts, and the questions that span files.
//!
//! Everything is lazy: a file is read when its text is asked for and parsed when its tree is, so
//! cost follows the change. Nothing here looks at the disk except through a snapshot.

mod cache;
mod facts;
mod file;
mod index;
mod manifest;
mod mentions;
pub mod paths;
mod pool;
mod reader;
mod resolve;
mod source;
mod symbols;

pub use cache::{Cache, digest};
pub use facts::{Definition, Exports, Form, Guard, Import, Star, Style, Use};
pub use file::File;
pub use index::Index;
pub use manifest::{Dependency, Ecosystem, Format, Manifest, Source};
pub use mentions::{Mention, Mentions, words_of};
pub use pool::on_pool;
pub use reader::Reader;
pub use resolve::{Memo, Presence, Project, Resolution, Resolver};
pub use source::{Limit, MAX_PARSE_SIZE};
pub use symbols::{NameUse, Symbol, SymbolKind, UseForm};
