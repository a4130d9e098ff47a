//! YAML 1.2, in which `on` and `no` are strings. Tags are ignored.
//!
//! An alias is a copy of its anchor, with the anchor's spans inside it, and `<<` merges maps.
//! Once copies have used up [`ALIAS_BUDGET`], an alias is a [`Kind::Other`].

use std::collections::{HashMap, HashSet};

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle};

use super::Datum;
use crate::builder::Builder;
use crate::{Kind, MAX_DEPTH, Span, TooDeep};

/// How many bytes of nodes and labels the aliases of one file may add.
const ALIAS_BUDGET: usize = 4 << 20;
const NODE_BYTES: usize = 32;

pub(super) fn read<'a>(text: &'a str, builder: &mut Builder) -> Result<Vec<Datum<'a>>, TooDeep> {
    let options = granit_parser::options! {
        emit_comments: false,
        flow_nesting_limit: MAX_DEPTH / 4,
        block_nesting_limit: MAX_DEPTH / 4,
    };
    let mut reader = Reader::default();
    for event in Parser::new_from_str_with_options(text, options) {
        match event {
            Ok((event, span)) => reader.take(event, span.byte_range().unwrap_or_default().into()),
            Err(error) if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) => {
                return Err(TooDeep);
            }
            Err(error) => {
                let at = error.marker().byte_offset().unwrap_or_default().min(text.len());
                builder.error((at..at).into(), error.info());
                break;
            }
        }
    }
    Ok(reader.documents)
}

#[derive(Default)]
struct Reader<'a> {
    documents: Vec<Datum<'a>>,
    open: Vec<Open<'a>>,
    /// What each anchor names, and its weight.
    anchors: HashMap<usize, (Datum<'a>, usize)>,
    /// The weight, in bytes, of everything read so far.
    weight: usize,
    copied: usize,
}

/// A list or map whose end is still to come.
struct Open<'a> {
    anchor: usize,
    span: Span,
    weight_before: usize,
    children: Vec<Datum<'a>>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, event: Event<'a>, span: Span) {
        let weight_before = self.weight;
        self.weight += NODE_BYTES;
        match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                self.weight += value.len();
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let kind = if plain { kind_of_plain(&value) } else { Kind::String };
                let label = if kind == Kind::Bool { value.to_lowercase().into() } else { value };
                self.add(Datum::scalar(kind, label, span), anchor_id, weight_before);
            }
            Event::Alias { anchor_id, .. } => {
                let copy = self.copy(anchor_id, span);
                self.add(copy, 0, weight_before);
            }
            Event::SequenceStart { anchor_id: anchor, .. }
            | Event::MappingStart { anchor_id: anchor, .. } => {
                self.open.push(Open { anchor, span, weight_before, children: Vec::new() });
            }
            Event::SequenceEnd { .. } => self.close(Kind::List, span),
            Event::MappingEnd { .. } => self.close(Kind::Map, span),
            _ => {}
        }
    }

    fn copy(&mut self, anchor: usize, span: Span) -> Datum<'a> {
        match self.anchors.get(&anchor) {
            Some((datum, weight)) if self.copied + weight <= ALIAS_BUDGET => {
                self.copied += weight;
                self.weight += weight;
                Datum { span, ..datum.clone() }
            }
            _ => Datum::scalar(Kind::Other, "alias", span),
        }
    }

    fn close(&mut self, kind: Kind, end: Span) {
        let Some(Open { anchor, mut span, weight_before, children }) = self.open.pop() else {
            return;
        };
        // Only a bracket has width. The end of a block lies wherever the next token does.
        if end.start < end.end {
            span.end = end.end;
        }
        let children = if kind == Kind::Map { pairs(&children) } else { children };
        self.add(Datum::group(kind, span, children), anchor, weight_before);
    }

    fn add(&mut self, datum: Datum<'a>, anchor: usize, weight_before: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, (datum.clone(), self.weight - weight_before));
        }
        self.open.last_mut().map_or(&mut self.documents, |open| &mut open.children).push(datum);
    }
}

/// Pairs keys with their values, then adds the merged pairs that those do not override.
fn pairs<'a>(keys_and_values: &[Datum<'a>]) -> Vec<Datum<'a>> {
    let mut pairs = Vec::with_capacity(keys_and_values.len() / 2);
    let mut merged = Vec::new();
    for [key, value] in keys_and_values.as_chunks().0 {
        match (key.kind, value.kind) {
            (Kind::String, Kind::Map) if key.label == "<<" => merged.push(value),
            (Kind::String, Kind::List) if key.label == "<<" => merged.extend(&*value.children),
            (Kind::List | Kind::Map | Kind::Other, _) => {
                pairs.push(Datum::group(Kind::Pair, key.span, [key.clone(), value.clone()]));
            }
            _ => pairs.push(Datum::pair(key.label.clone(), key.span, value.clone())),
        }
    }
    if !merged.is_empty() {
        let mut taken: HashSet<_> = pairs.iter().map(|pair| pair.label.clone()).collect();
        let offered = merged.iter().filter(|it| it.kind == Kind::Map).flat_map(|it| &*it.children);
        pairs.extend(offered.filter(|pair| taken.insert(pair.label.clone())).cloned());
    }
    pairs
}

fn kind_of_plain(text: &str) -> Kind {
    let starts_like_a_number = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Kind::Bool,
        _ if starts_like_a_number && text.parse::<f64>().is_ok() => Kind::Number,
        _ => Kind::String,
    }
}
