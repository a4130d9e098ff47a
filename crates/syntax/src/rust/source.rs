//! Reads a Rust file in each way that the compiler might, before calling it broken.

use std::borrow::Cow;

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

use super::span;
use crate::SyntaxError;

pub(super) enum Source {
    File(syn::File),
    /// One expression, for `include!`.
    Fragment(syn::Expr),
}

pub(super) fn lex(text: &str) -> Result<TokenStream, SyntaxError> {
    blank_preamble(text).parse().map_err(|error: proc_macro2::LexError| SyntaxError {
        span: span(error.span()),
        message: "unbalanced delimiter, unclosed literal or stray character".into(),
    })
}

pub(super) fn parse(tokens: TokenStream, text: &str) -> Result<Source, SyntaxError> {
    let error = match syn::parse2(tokens.clone()) {
        Ok(file) => return Ok(Source::File(file)),
        Err(error) => error,
    };
    if let Ok(expression) = syn::parse2(tokens.clone()) {
        return Ok(Source::Fragment(expression));
    }
    let as_2015 = |keywords| syn::parse2(modernize(tokens.clone(), keywords, false)).ok();
    if let Some(file) = as_2015(false).or_else(|| as_2015(true)) {
        return Ok(Source::File(file));
    }
    // A nightly feature may bring syntax of its own, so only the delimiters can be judged.
    if text.contains("#![feature(") {
        let empty = syn::parse2(TokenStream::new());
        return empty.map(Source::File).map_err(|error| located(&error, text));
    }
    Err(located(&error, text))
}

fn located(error: &syn::Error, text: &str) -> SyntaxError {
    // An error at the end of the input has no place of its own.
    let end = text.trim_end().len();
    let at = Some(span(error.span())).filter(|at| at.end > 0).unwrap_or((end..end).into());
    SyntaxError { span: at, message: error.to_string() }
}

/// Replaces a script's `#!` line and front matter with spaces, which keeps every offset.
fn blank_preamble(text: &str) -> Cow<'_, str> {
    let is_script = text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    let mut end = if is_script { text.find('\n').unwrap_or(text.len()) } else { 0 };
    if let Some(matter) = text[end..].trim_start().strip_prefix("---")
        && let Some((_, after)) = matter.split_once("\n---")
    {
        end = text.len() - after.trim_start_matches('-').len();
    }
    if end == 0 { text.into() } else { (" ".repeat(end) + &text[end..]).into() }
}

/// Rewrites what only the 2015 edition allows: parameters of trait methods that have no name and,
/// if `keywords` is set, names that have since become keywords.
fn modernize(tokens: TokenStream, keywords: bool, in_trait: bool) -> TokenStream {
    let (mut after_trait, mut after_fn) = (false, false);
    let mut angles = Angles::default();
    let rewritten = without_const_traits(tokens).into_iter().map(|token| match token {
        TokenTree::Ident(name) => {
            after_trait |= name == "trait";
            if in_trait && name == "fn" {
                (after_fn, angles) = (true, Angles::default());
            }
            let is_new = keywords && ["async", "await", "dyn", "try"].iter().any(|new| name == new);
            if is_new { Ident::new_raw(&name.to_string(), name.span()) } else { name }.into()
        }
        TokenTree::Group(group) => {
            let is_body = group.delimiter() == Delimiter::Brace && std::mem::take(&mut after_trait);
            let mut inner = modernize(group.stream(), keywords, is_body);
            if angles.depth == 0 && std::mem::take(&mut after_fn) {
                inner = name_parameters(inner);
            }
            let mut rewritten = Group::new(group.delimiter(), inner);
            rewritten.set_span(group.span());
            rewritten.into()
        }
        other => {
            angles.see(&other);
            other
        }
    });
    rewritten.collect()
}

/// Drops the marks of nightly's const traits: `impl const`, `const trait`, `~const` and `[const]`.
fn without_const_traits(tokens: TokenStream) -> Vec<TokenTree> {
    let is_word = |token: &TokenTree, word| matches!(token, TokenTree::Ident(it) if it == word);
    let mut kept = Vec::new();
    for token in tokens {
        if is_word(&token, "trait") || is_word(&token, "impl") {
            kept.pop_if(|last| is_word(last, "const"));
        }
        let is_mark = match &token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => {
                let mut inner = group.stream().into_iter();
                inner.next().is_some_and(|it| is_word(&it, "const")) && inner.next().is_none()
            }
            _ if is_word(&token, "const") => {
                kept.pop_if(|last| is(last, '~')).is_some()
                    || kept.last().is_some_and(|last| is_word(last, "impl") || is(last, '>'))
            }
            _ => false,
        };
        if !is_mark {
            kept.push(token);
        }
    }
    kept
}

fn name_parameters(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut angles = Angles::default();
    let mut named = TokenStream::new();
    for parameter in tokens.split_inclusive(|token| angles.see(token) == 0 && is(token, ',')) {
        let colons = parameter.chunk_by(|a, b| is(a, ':') && is(b, ':'));
        let has_name = colons.into_iter().any(|run| match run {
            [TokenTree::Ident(name)] => name == "self",
            [token] => is(token, ':'),
            _ => false,
        });
        if !has_name {
            let name = Ident::new("_", parameter[0].span());
            named.extend([TokenTree::from(name), Punct::new(':', Spacing::Alone).into()]);
        }
        named.extend(parameter.iter().cloned());
    }
    named
}

/// Counts the open angle brackets along a signature.
#[derive(Default)]
struct Angles {
    depth: usize,
    after_dash: bool,
}

impl Angles {
    fn see(&mut self, token: &TokenTree) -> usize {
        let closes = is(token, '>') && !self.after_dash;
        self.depth = (self.depth + usize::from(is(token, '<'))).saturating_sub(closes.into());
        self.after_dash = is(token, '-');
        self.depth
    }
}

fn is(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}
