//! Lowers Rust's macro calls and attributes, whose arguments are only tokens to the language.
//!
//! Each argument that reads as an expression becomes one. The others leave their names and literals.

use proc_macro2::{Ident, Span as Token, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Block, Expr, Lit, LitStr, Macro, MacroDelimiter, Meta, Token};

use super::{Lowering, label, span};
use crate::{Flags, Kind, Role};

/// Each level of nested macros reads its tokens again, so only this many are read as expressions.
const MAX_NESTED_MACROS: usize = 8;

/// A failed attempt may have read far ahead, so a call gets only this many.
const MAX_FAILED_ARGUMENTS: usize = 4;

enum Argument {
    Plain(Expr),
    Keyword(String, Token, Expr),
    Tokens(TokenStream),
}

impl Lowering<'_> {
    pub(super) fn attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            let pound = attribute.pound_token.span;
            let is_doc_comment = span(pound).of(self.text).starts_with('/');
            if is_doc_comment {
                continue;
            }
            let end = attribute.bracket_token.span.close();
            self.cover(pound);
            self.cover(end);
            if let Meta::Path(path) = &attribute.meta {
                self.path(Role::Decorator, None, path);
                continue;
            }
            self.node(Role::Decorator, Kind::Call, "", pound, |this| {
                this.cover(end);
                this.path(Role::Callee, None, attribute.path());
                match &attribute.meta {
                    Meta::List(it) => this.arguments(&it.tokens, &it.delimiter),
                    Meta::NameValue(it) => this.expression(Role::Argument, &it.value),
                    Meta::Path(_) => {}
                }
            });
        }
    }

    pub(super) fn macro_call(&mut self, role: Role, attributes: &[Attribute], call: &Macro) {
        self.node(role, Kind::Call, "", call.delimiter.span().close(), |this| {
            this.builder.flag(Flags::MACRO);
            this.attributes(attributes);
            this.path(Role::Callee, None, &call.path);
            this.arguments(&call.tokens, &call.delimiter);
        });
    }

    fn arguments(&mut self, tokens: &TokenStream, delimiter: &MacroDelimiter) {
        self.macros += 1;
        if self.macros > MAX_NESTED_MACROS {
            self.tokens(Role::Argument, tokens.clone());
        } else if matches!(delimiter, MacroDelimiter::Brace(_))
            && let Ok(statements) = Block::parse_within.parse2(tokens.clone())
        {
            statements.iter().for_each(|statement| self.statement(Role::Argument, statement));
        } else if let Ok(arguments) = parse_arguments.parse2(tokens.clone()) {
            arguments.into_iter().for_each(|argument| self.argument(argument));
        } else {
            self.tokens(Role::Argument, tokens.clone());
        }
        self.macros -= 1;
    }

    fn argument(&mut self, argument: Argument) {
        match argument {
            Argument::Plain(value) => self.expression(Role::Argument, &value),
            Argument::Keyword(key, token, value) => {
                self.wrap(Role::Argument, Kind::Pair, &key, token, Some(&value));
            }
            Argument::Tokens(tokens) => self.verbatim(Role::Argument, &tokens),
        }
    }

    /// Writes syntax that has no tree as one node.
    pub(super) fn verbatim(&mut self, role: Role, tokens: &TokenStream) {
        if let Some(first) = tokens.clone().into_iter().next() {
            self.node(role, Kind::Other, "tokens", first.span(), |this| {
                this.tokens(Role::Item, tokens.clone());
            });
        }
    }

    /// Writes the names and literals among `tokens`.
    pub(super) fn tokens(&mut self, role: Role, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => self.name(role, &name),
                TokenTree::Literal(literal) => self.literal(role, &Lit::new(literal)),
                TokenTree::Group(group) => {
                    self.cover(group.span());
                    self.tokens(role, group.stream());
                }
                TokenTree::Punct(_) => {}
            }
        }
    }
}

fn parse_arguments(input: ParseStream) -> syn::Result<Vec<Argument>> {
    let (mut arguments, mut failures) = (Vec::new(), 0);
    while !input.is_empty() {
        let attempt = input.fork();
        if failures < MAX_FAILED_ARGUMENTS
            && let Ok(argument) = parse_argument(&attempt)
            && ends_argument(&attempt)
        {
            input.advance_to(&attempt);
            arguments.push(argument);
        } else {
            failures += 1;
            let rest =
                std::iter::from_fn(|| (!ends_argument(input)).then(|| input.parse::<TokenTree>()));
            arguments.push(Argument::Tokens(rest.collect::<syn::Result<_>>()?));
        }
        input.parse::<Option<TokenTree>>()?;
    }
    Ok(arguments)
}

fn ends_argument(input: ParseStream) -> bool {
    input.is_empty() || input.peek(Token![,]) || input.peek(Token![;])
}

fn parse_argument(input: ParseStream) -> syn::Result<Argument> {
    let attempt = input.fork();
    let key = parse_key(&attempt).inspect(|_| input.advance_to(&attempt));
    // `tracing` marks how to format a value with a sigil.
    input.parse::<Option<Token![?]>>()?;
    input.parse::<Option<Token![%]>>()?;
    let value = input.parse()?;
    Ok(match key {
        Some((key, token)) => Argument::Keyword(key, token, value),
        None => Argument::Plain(value),
    })
}

/// Reads `key =`, `a.b =`, `"key" =` or `key:`.
fn parse_key(input: ParseStream) -> Option<(String, Token)> {
    let token = input.span();
    let mut key = match input.peek(LitStr) {
        true => input.parse::<LitStr>().ok()?.value(),
        false => label(&Ident::parse_any(input).ok()?),
    };
    while input.parse::<Option<Token![.]>>().ok()?.is_some() {
        key.push('.');
        key.push_str(&label(&Ident::parse_any(input).ok()?));
    }
    let is_operator = input.peek(Token![==]) || input.peek(Token![=>]) || input.peek(Token![::]);
    let separates = !is_operator && (input.peek(Token![=]) || input.peek(Token![:]));
    (separates && input.parse::<TokenTree>().is_ok()).then_some((key, token))
}
