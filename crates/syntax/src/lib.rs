//! Parses source and data files into one shared tree.
//!
//! Each language keeps its native parser and lowers the result to the small form that [`Kind`]
//! describes. Rules are written once against that form, and no parser's types leave this crate.
//!
//! To add a language, write its lowering and add a line to each table in `language.rs`.

mod builder;
mod data;
mod depth;
mod go;
mod javascript;
mod kind;
mod language;
pub mod markdown;
mod node;
mod python;
mod rust;
pub mod sql;
mod tree;

pub use kind::{Flags, Kind, Role};
pub use language::Language;
pub use node::Node;
pub use tree::{Span, SyntaxError, TooDeep, Tree};

/// The deepest nesting that is parsed. Parsers recurse, so some bound must stand before the stack's.
pub const MAX_DEPTH: usize = 2_000;

/// The stack that a thread needs to parse and walk a tree of [`MAX_DEPTH`].
pub const STACK_SIZE: usize = 256 << 20;
