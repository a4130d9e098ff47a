//! The bound on nesting that stands before a parser runs.
//!
//! The tree's own bound is exact, but comes too late for a parser that recurses, or whose result
//! recurses when it is dropped. A [`Gauge`] is fed a file's tokens first, and overestimates how
//! deep they can take a parser. Its limit is far beyond real code and well within the stack.

use crate::{MAX_DEPTH, TooDeep};

/// The most operators that may be waiting for their expression to end.
const MAX_OPERATORS: usize = 50_000;

/// What has piled up since a bracket opened.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Operators, which a separator ends.
    operators: usize,
    /// Constructs that may hold separators of their own, such as `lambda a, b:`.
    clauses: usize,
}

#[derive(Default)]
pub(crate) struct Gauge {
    outer: Vec<Level>,
    level: Level,
    total: usize,
}

impl Gauge {
    /// An opening bracket.
    pub(crate) fn open(&mut self) {
        self.operator();
        self.outer.push(std::mem::take(&mut self.level));
    }

    /// A closing bracket.
    pub(crate) fn close(&mut self) {
        if let Some(outer) = self.outer.pop() {
            self.end_statement();
            self.level = outer;
        }
    }

    /// A token that may nest what follows it, or what came before, until the next separator.
    pub(crate) fn operator(&mut self) {
        self.level.operators += 1;
        self.total += 1;
    }

    /// A token that may nest what follows it until the statement ends.
    pub(crate) fn clause(&mut self) {
        self.level.clauses += 1;
        self.total += 1;
    }

    /// A comma, or anything else that ends an expression.
    pub(crate) fn separator(&mut self) {
        self.total -= std::mem::take(&mut self.level.operators);
    }

    pub(crate) fn end_statement(&mut self) {
        self.separator();
        self.total -= std::mem::take(&mut self.level.clauses);
    }

    /// How many brackets are open.
    pub(crate) fn brackets(&self) -> usize {
        self.outer.len()
    }

    /// Call this after each token.
    pub(crate) fn check(&self) -> Result<(), TooDeep> {
        if self.brackets() > MAX_DEPTH || self.total > MAX_OPERATORS {
            Err(TooDeep)
        } else {
            Ok(())
        }
    }
}

/// Whether `open`, repeated far too often, then `middle`, then as many `close` are refused.
#[cfg(test)]
pub(crate) fn is_refused(language: crate::Language, [open, middle, close]: [&str; 3]) -> bool {
    // The smaller counts pass the gauge, and show that what it lets through fits the stack.
    [MAX_DEPTH - 1, 7_000, MAX_OPERATORS / 2 - 9, MAX_OPERATORS - 9, 200_000].map(|count| {
        let text = [&open.repeat(count), middle, &close.repeat(count)].concat();
        let thread = std::thread::Builder::new().stack_size(crate::STACK_SIZE);
        thread.spawn(move || language.parse(&text).is_err()).unwrap().join().unwrap()
    })[4]
}
