//! One addition to one file.

use std::path::PathBuf;

use pawl_core::{Error, Result};
use pawl_syntax::{Kind, Language, Node, Tree};
use serde_json::Value;

use super::json;
use crate::block::{Block, first_line};

/// Every file that is Pawl's alone has this in it.
pub(super) const MARK: &str = "Written by `pawl init`";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub(crate) path: PathBuf,
    pub(crate) content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    /// The whole file.
    File(String),
    /// The value under these nested keys of a JSON file.
    Member(Vec<&'static str>, Value),
    /// One more item of the list under these keys.
    Item(Vec<&'static str>, Value),
    /// A member that the file must have, and that goes only with all else.
    Required(&'static str, Value),
    /// Marked lines at the end of a Markdown or TOML file.
    Lines(String),
    /// Marked lines under these nested keys of a YAML file.
    Yaml(Vec<&'static str>, String),
}

impl Part {
    pub(crate) fn is_present(&self) -> bool {
        let text = std::fs::read_to_string(&self.path).unwrap_or_default();
        matches!(self.content, Content::Required(..))
            || pawl_index::on_pool(|| self.removed(&text)).is_ok_and(|rest| rest != text)
    }

    pub(super) fn added(&self, text: &str) -> Result<String> {
        let (mark, text) = split_mark(text);
        let new = match &self.content {
            // People add their own rules to instructions.
            Content::File(_) if text.contains(MARK) && self.block().is_markdown => text.to_owned(),
            Content::File(content) if text.is_empty() || text.contains(MARK) => content.clone(),
            Content::File(_) => return Err(Error::usage("it is somebody else's")),
            Content::Member(keys, value) => json::with_member(text, keys, value)?,
            Content::Required(key, value) => json::with_member(text, &[key], value)?,
            Content::Item(keys, value) => json::with_item(text, keys, value)?,
            Content::Lines(_) | Content::Yaml(..) if self.block().body(text).is_some() => {
                text.to_owned()
            }
            Content::Lines(lines) => {
                self.sound(text, self.block().inserted(text, text.len(), 0, lines))?
            }
            Content::Yaml(keys, lines) => self.sound(text, self.below(text, keys, lines)?)?,
        };
        Ok(format!("{mark}{new}"))
    }

    /// Empty if nothing else is left.
    pub(super) fn removed(&self, text: &str) -> Result<String> {
        let (mark, text) = split_mark(text);
        let new = match &self.content {
            Content::File(_) if text.contains(MARK) => String::new(),
            Content::File(_) => text.to_owned(),
            Content::Member(keys, _) => json::without(text, keys, false)?,
            Content::Item(keys, _) => json::without(text, keys, true)?,
            Content::Required(key, _) => {
                if json::has_only(text, key) {
                    String::new()
                } else {
                    text.to_owned()
                }
            }
            Content::Lines(_) | Content::Yaml(..) => self.block().removed(text),
        };
        Ok(format!("{mark}{new}"))
    }

    /// One file may have a block for each of several keys.
    fn block(&self) -> Block<'_> {
        let owner = match &self.content {
            Content::Yaml(keys, _) => keys.last().copied(),
            _ => None,
        };
        Block { owner, is_markdown: self.path.extension().is_some_and(|it| it == "md") }
    }

    /// Puts `lines` first below the deepest of `keys` that is there, with the keys that are not.
    fn below(&self, text: &str, keys: &[&str], lines: &str) -> Result<String> {
        let tree = parse(Language::Yaml, text)?;
        let top = tree.root().items().next();
        let mut path = Vec::<Node<'_>>::new();
        while let Some(next) =
            keys.get(path.len()).and_then(|key| path.last().copied().or(top)?.get(key))
        {
            path.push(next);
        }
        let body = keys[path.len()..].iter().rev().fold(lines.to_owned(), |body, key| {
            format!("{key}:\n  {}", body.replace('\n', "\n  "))
        });
        let place = path.last().map_or(Some((text.len(), 0)), |parent| first_line(text, *parent));
        let (offset, indent) = place.ok_or_else(|| {
            Error::usage(format!(
                "`{}` is not written one entry to a line",
                keys[..path.len()].join(".")
            ))
        })?;
        Ok(self.block().inserted(text, offset, indent, &body))
    }

    /// `new`, if `old` parses and the addition clashes with nothing in it.
    fn sound(&self, old: &str, new: String) -> Result<String> {
        let Some(language) = Language::of(&self.path.to_string_lossy()) else { return Ok(new) };
        let repeats = |tree: Tree| {
            let is_repeated = |pair: &Node<'_>| {
                pair.parent().is_some_and(|map| {
                    map.items().filter(|it| it.label() == pair.label()).count() > 1
                })
            };
            tree.root().find(Kind::Pair).filter(is_repeated).count()
        };
        let before = repeats(parse(language, old)?);
        let is_sound = parse(language, &new).is_ok_and(|tree| repeats(tree) == before);
        is_sound
            .then_some(new)
            .ok_or_else(|| Error::usage("it has other values for what Pawl would set"))
    }
}

pub(super) fn parse(language: Language, text: &str) -> Result<Tree> {
    let tree = Tree::parse(language, text).map_err(|_| Error::usage("it nests too deeply"))?;
    let Some(error) = tree.errors().first() else { return Ok(tree) };
    let line = 1 + text[..error.span.start as usize].matches('\n').count();
    Err(Error::usage(format!("it does not parse at line {line}")).cause(&error.message))
}

fn split_mark(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches('\u{feff}').len())
}
