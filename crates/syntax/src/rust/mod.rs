//! Lowers Rust, as `syn` parses it.
//!
//! Asking `syn` for the span of a node prints the whole node. So a node here opens with the span of
//! one of its tokens, and widens to cover the other tokens and the children that it is given.

mod comments;
mod expressions;
mod items;
mod macros;
mod nesting;
mod source;
mod types;

use proc_macro2::{Ident, Span as Token};
use syn::ext::IdentExt;

use crate::builder::Builder;
use crate::{Flags, Kind, Language, Role, Span, TooDeep, Tree};
use source::Source;

pub(crate) fn parse(text: &str) -> Result<Tree, TooDeep> {
    let tree = lower(text);
    // The lexer keeps a copy of every text that a thread has given it, until told to forget them.
    proc_macro2::extra::invalidate_current_thread_spans();
    tree
}

fn lower(text: &str) -> Result<Tree, TooDeep> {
    let builder = Builder::new(Language::Rust, text, "");
    let mut lowering = Lowering { builder, text, next_flags: Flags::empty(), macros: 0, copied: 0 };
    comments::find(text).for_each(|span| lowering.builder.comment(span));
    let tokens = source::lex(text);
    tokens.iter().try_for_each(|tokens| nesting::check(tokens.clone()))?;
    match tokens.and_then(|tokens| source::parse(tokens, text)) {
        Ok(Source::File(file)) => {
            lowering.attributes(&file.attrs);
            file.items.iter().for_each(|item| lowering.item(Role::Item, item));
        }
        Ok(Source::Fragment(expression)) => lowering.expression(Role::Item, &expression),
        Err(error) => lowering.builder.error(error.span, error.message),
    }
    if lowering.copied > items::MAX_COPIED { Err(TooDeep) } else { lowering.builder.finish() }
}

struct Lowering<'t> {
    builder: Builder,
    text: &'t str,
    /// Flags for the next node that opens.
    next_flags: Flags,
    /// How many macro calls enclose the current node.
    macros: usize,
    /// How many bytes flattening `use` trees has repeated.
    copied: usize,
}

impl Lowering<'_> {
    fn node(
        &mut self,
        role: Role,
        kind: Kind,
        label: &str,
        token: Token,
        children: impl FnOnce(&mut Self),
    ) {
        if self.builder.is_too_deep() {
            return;
        }
        self.builder.open(role, kind, label, span(token));
        self.builder.flag(std::mem::take(&mut self.next_flags));
        children(self);
        self.builder.close_and_widen();
    }

    fn leaf(&mut self, role: Role, kind: Kind, label: &str, token: Token) {
        self.node(role, kind, label, token, |_| {});
    }

    fn name(&mut self, role: Role, ident: &Ident) {
        self.leaf(role, Kind::Name, &label(ident), ident.span());
    }

    /// Makes the open node cover `token`.
    fn cover(&mut self, token: Token) {
        self.builder.widen(span(token));
    }
}

fn span(token: Token) -> Span {
    token.byte_range().into()
}

fn label(ident: &Ident) -> String {
    ident.unraw().to_string()
}

#[cfg(test)]
mod tests;
