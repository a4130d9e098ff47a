//! Bounds how deep a file can take `syn`. Its lexer does not recurse, so the tokens can be measured.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::TooDeep;
use crate::depth::Gauge;

/// `syn`'s frames are large, so each token weighs as much as several of another language.
const WEIGHT: usize = 3;

pub(super) fn check(tokens: TokenStream) -> Result<(), TooDeep> {
    measure(tokens, &mut Gauge::default())
}

fn measure(tokens: TokenStream, gauge: &mut Gauge) -> Result<(), TooDeep> {
    let (mut after_braces, mut previous) = (false, ' ');
    // Generic arguments and the parameters of closures hold commas that end nothing.
    let mut commas_nest = false;
    for token in tokens {
        let character = if let TokenTree::Punct(punct) = &token { punct.as_char() } else { ' ' };
        let starts_statement = match &token {
            TokenTree::Ident(word) => {
                after_braces && !["else", "as", "in"].iter().any(|it| word == it)
            }
            _ => after_braces && character == '#',
        };
        if starts_statement || character == ';' || (previous, character) == ('=', '>') {
            gauge.end_statement();
            commas_nest = false;
        }
        commas_nest |= matches!(character, '<' | '|');
        (after_braces, previous) = (false, character);
        match token {
            TokenTree::Group(group) => {
                after_braces = group.delimiter() == Delimiter::Brace;
                gauge.open();
                gauge.check()?;
                measure(group.stream(), gauge)?;
                gauge.close();
            }
            TokenTree::Literal(_) => {}
            _ if character == ',' && !commas_nest => gauge.separator(),
            _ if matches!(character, ',' | ':' | '#') => {}
            _ => (0..WEIGHT).for_each(|_| gauge.operator()),
        }
        gauge.check()?;
    }
    Ok(())
}
