//! A handle on one file of one snapshot.

use std::sync::{Arc, OnceLock};

use pawl_git::{Entry, ObjectId};
use pawl_syntax::{Language, Node, Span, Tree};

use crate::source::Source;
use crate::{Index, Limit, paths};

/// A regular file. It costs nothing until its content is asked for, and then keeps that in memory.
#[derive(Clone)]
pub struct File<'a> {
    index: &'a Index,
    entry: &'a Entry,
    source: OnceLock<Arc<Source>>,
}

impl<'a> File<'a> {
    pub(crate) fn new(index: &'a Index, entry: &'a Entry) -> Self {
        Self { index, entry, source: OnceLock::new() }
    }

    /// The same file, without holding on to its content.
    pub fn reopened(&self) -> Self {
        Self::new(self.index, self.entry)
    }

    /// The side of the change that this file is on.
    pub fn index(&self) -> &'a Index {
        self.index
    }

    pub fn entry(&self) -> &'a Entry {
        self.entry
    }

    pub fn id(&self) -> ObjectId {
        self.entry.id
    }

    pub fn path(&self) -> &'a str {
        self.entry.path()
    }

    /// The last part of the path.
    pub fn name(&self) -> &'a str {
        paths::name(self.path())
    }

    pub fn language(&self) -> Option<Language> {
        Language::of(self.path())
    }

    /// The content, with no byte-order mark and `\n` for line ends. Spans refer to this text.
    /// It is empty if the file is binary or too large.
    pub fn text(&self) -> &str {
        self.source().text()
    }

    /// `None` if the file is binary, in no known language, or past a [`Limit`].
    pub fn tree(&self) -> Option<&Tree> {
        self.language()?;
        self.source().tree()?.as_ref().ok()
    }

    /// The root of the tree, if the file parses without errors.
    ///
    /// Half a tree looks as if the other half had been removed, so most rules want this.
    pub fn root(&self) -> Option<Node<'_>> {
        self.tree().filter(|tree| tree.errors().is_empty()).map(Tree::root)
    }

    /// Like [`root`](Self::root), for programming languages only.
    pub fn code(&self) -> Option<Node<'_>> {
        self.language().filter(|language| language.is_code()).and_then(|_| self.root())
    }

    /// The limit that keeps [`text`](Self::text) empty, if any.
    pub fn text_limit(&self) -> Option<Limit> {
        self.source().is_too_large().then_some(Limit::Reading)
    }

    /// The limit that leaves the file without a [`tree`](Self::tree), if any.
    pub fn tree_limit(&self) -> Option<Limit> {
        self.language()?;
        self.source().tree()?.as_ref().err().copied()
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn line_at(&self, offset: u32) -> u32 {
        self.source().line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// The whole line that holds the byte at `offset`, without its end.
    pub fn line_span(&self, offset: u32) -> Span {
        let starts = self.source().line_starts();
        let line = self.line_at(offset) as usize;
        let end = starts.get(line).map_or(self.text().len() as u32, |next| next - 1);
        Span { start: starts[line - 1], end }
    }

    /// The word at this line and column, which count from 1. With no column it is the line's
    /// text, and with no such line it is empty.
    pub fn span_at(&self, line: u32, column: u32) -> Span {
        let start =
            (line as usize).checked_sub(1).and_then(|line| self.source().line_starts().get(line));
        let Some(line) = start.map(|&start| self.line_span(start)) else { return Span::default() };
        let text = line.of(self.text());
        let at =
            (column as usize).checked_sub(1).and_then(|column| text.char_indices().nth(column));
        let (start, length) =
            at.map_or((text.len() - text.trim_start().len(), text.trim().len()), |(at, first)| {
                let word = text[at..]
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .next()
                    .unwrap_or_default();
                (at, word.len().max(first.len_utf8()))
            });
        (line.start as usize + start..line.start as usize + start + length).into()
    }

    fn source(&self) -> &Source {
        self.source.get_or_init(|| self.index.reader().source(self.entry, self.language()))
    }
}
