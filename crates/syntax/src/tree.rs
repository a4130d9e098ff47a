//! A parsed file.

use serde::{Deserialize, Serialize};

use crate::{Flags, Kind, Language, Node, Role};

/// A range of bytes in a file's text.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The text that this span covers.
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// A place where the language's own compiler would refuse the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

/// The file nests deeper than [`MAX_DEPTH`](crate::MAX_DEPTH), and was not parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooDeep;

/// A file in the shared form. A file with errors has whatever its parser could recover.
///
/// Nodes lie in one vector in source order, each before its children, so that a walk over a
/// subtree is a walk over a slice.
#[derive(Debug)]
pub struct Tree {
    pub(crate) language: Language,
    pub(crate) nodes: Vec<Data>,
    pub(crate) labels: String,
    pub(crate) comments: Vec<Span>,
    pub(crate) errors: Vec<SyntaxError>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Data {
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) flags: Flags,
    pub(crate) span: Span,
    /// A range of [`Tree::labels`].
    pub(crate) label: Span,
    pub(crate) parent: u32,
    /// The index after this node's last descendant.
    pub(crate) end: u32,
}

impl Tree {
    /// Parses `text`, which has no byte-order mark, on a stack of [`STACK_SIZE`](crate::STACK_SIZE).
    pub fn parse(language: Language, text: &str) -> Result<Self, TooDeep> {
        language.parse(text)
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// The [`Kind::Module`] that holds everything else.
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// Every comment in source order, with its delimiters.
    pub fn comments(&self) -> &[Span] {
        &self.comments
    }

    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }
}
