//! TOML. Tables and dotted keys become nested maps, and a date is a string.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::Datum;
use crate::builder::Builder;
use crate::{Kind, TooDeep};

pub(super) fn read<'a>(text: &'a str, builder: &mut Builder) -> Result<Vec<Datum<'a>>, TooDeep> {
    let (table, errors) = DeTable::parse_recoverable(text);
    // The parser tells of its depth limit only in words.
    if errors.iter().any(|error| error.message().contains("recursion")) {
        return Err(TooDeep);
    }
    for error in errors {
        builder.error(error.span().unwrap_or_default().into(), error.message());
    }
    Ok(vec![lower(DeValue::Table(table.into_inner()), 0..text.len(), text)])
}

fn lower<'a>(value: DeValue<'a>, span: Range<usize>, text: &'a str) -> Datum<'a> {
    let written = text.get(span.clone()).unwrap_or_default();
    let inner = |value: toml::Spanned<DeValue<'a>>| {
        let span = value.span();
        lower(value.into_inner(), span, text)
    };
    match value {
        DeValue::String(string) => Datum::scalar(Kind::String, string, span),
        DeValue::Datetime(_) => Datum::scalar(Kind::String, written, span),
        DeValue::Integer(_) | DeValue::Float(_) => Datum::scalar(Kind::Number, written, span),
        DeValue::Boolean(_) => Datum::scalar(Kind::Bool, written, span),
        DeValue::Array(items) => Datum::group(Kind::List, span, items.into_iter().map(inner)),
        DeValue::Table(table) => {
            let mut pairs: Vec<_> = table
                .into_iter()
                .map(|(key, value)| Datum::pair(key.get_ref().clone(), key.span(), inner(value)))
                .collect();
            pairs.sort_by_key(|pair| pair.span);
            Datum::group(Kind::Map, span, pairs)
        }
    }
}
