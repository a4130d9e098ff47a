//! JSON, and JSON with comments and trailing commas.

use jsonc_parser::ast::{ObjectProp, ObjectPropName, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::Datum;
use crate::builder::Builder;
use crate::{Kind, Span, TooDeep};

/// An empty file has no document, and no error.
pub(super) fn read<'a>(
    text: &'a str,
    with_comments: bool,
    builder: &mut Builder,
) -> Result<Vec<Datum<'a>>, TooDeep> {
    let options = ParseOptions {
        allow_comments: with_comments,
        allow_trailing_commas: with_comments,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        // Python writes and reads `NaN` by default.
        allow_non_finite_numbers: true,
        allow_extended_string_escapes: false,
    };
    match parse_to_ast(text, &CollectOptions::default(), &options) {
        Ok(parsed) => Ok(parsed.value.into_iter().map(|it| lower(it, text, builder)).collect()),
        Err(error) if matches!(error.kind(), ParseErrorKind::NestingDepthExceeded) => Err(TooDeep),
        Err(error) => {
            builder.error((error.range().start..error.range().end).into(), error.kind());
            Ok(Vec::new())
        }
    }
}

fn lower<'a>(value: Value<'a>, text: &str, builder: &mut Builder) -> Datum<'a> {
    let span = Span::from(value.start()..value.end());
    match value {
        Value::StringLit(string) => {
            if span.of(text).contains('\n') {
                builder.error(span, "A string cannot hold a line break");
            }
            Datum::scalar(Kind::String, string.value, span)
        }
        Value::NumberLit(number) => Datum::scalar(Kind::Number, number.value, span),
        Value::BooleanLit(flag) => Datum::scalar(Kind::Bool, flag.value.to_string(), span),
        Value::NullKeyword(_) => Datum::scalar(Kind::Null, "", span),
        Value::Array(array) => {
            let items = array.elements.into_iter().map(|item| lower(item, text, builder));
            Datum::group(Kind::List, span, items)
        }
        Value::Object(object) => {
            let pairs = object.properties.into_iter().map(|ObjectProp { name, value, .. }| {
                let key_span = name.start()..name.end();
                let key = match name {
                    ObjectPropName::String(string) => string.value,
                    ObjectPropName::Word(word) => word.value.into(),
                };
                Datum::pair(key, key_span, lower(value, text, builder))
            });
            Datum::group(Kind::Map, span, pairs)
        }
    }
}
