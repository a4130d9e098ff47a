//! Changing a spec's text in place, so that its comments, order and line ends stay.

use std::ops::Range;

use pawl_core::{Code, Error, Result};
use pawl_syntax::{Kind, Language, Node};
use serde_json::{Value, json};

use crate::yaml::{self, Document};

pub struct Editor<'p> {
    path: &'p str,
    /// With `\n` for line ends, if the file has no others but `\r\n`.
    text: String,
    has_mark: bool,
    has_crlf: bool,
}

type Splice = (Range<usize>, String);

impl<'p> Editor<'p> {
    pub fn new(path: &'p str, text: &str) -> Self {
        let bare = text.trim_start_matches('\u{feff}');
        let has_crlf =
            bare.contains('\n') && bare.matches("\r\n").count() == bare.matches('\n').count();
        let lines = if has_crlf { bare.replace("\r\n", "\n") } else { bare.to_owned() };
        Self { path, text: lines, has_mark: bare != text, has_crlf }
    }

    /// Gives the top-level `key` this value. A mapping is merged into the one that is there.
    pub fn set(&mut self, key: &str, value: &Value) -> Result<()> {
        let is_there = self.value()?[key].is_object();
        match value.as_object().filter(|_| is_there) {
            Some(map) => {
                map.iter().try_for_each(|(inner, value)| self.replace(&[key, inner], value))
            }
            None => self.replace(&[key], value),
        }
    }

    /// Adds `items` to the top-level list `key`.
    pub fn append(&mut self, key: &str, items: &[Value]) -> Result<()> {
        let mut all = crate::fields::list(&self.value()?[key]).to_vec();
        all.extend_from_slice(items);
        self.replace(&[key], &all.into())
    }

    pub fn finish(self) -> String {
        let text = if self.has_crlf { self.text.replace('\n', "\r\n") } else { self.text };
        if self.has_mark { format!("\u{feff}{text}") } else { text }
    }

    /// What the file now says.
    pub fn value(&self) -> Result<Value> {
        Ok(Document::parse(self.path, &self.text, Language::Yaml)?
            .root()
            .map(yaml::json)
            .unwrap_or_default())
    }

    /// Makes the edit, and keeps it only if the file then says just what it should.
    fn replace(&mut self, keys: &[&str], value: &Value) -> Result<()> {
        let refused = || {
            Error::new(
                Code::InvalidFile,
                format!("cannot set `{}` in `{}`", keys.join("."), self.path),
            )
            .cause("the edit would change something else too")
            .hint("write that key out plainly, with no anchor, alias or merge")
        };
        let document = Document::parse(self.path, &self.text, Language::Yaml)?;
        let root = document.root().filter(|root| root.is(Kind::Map)).ok_or_else(refused)?;
        let (key, above) = keys.split_last().ok_or_else(refused)?;
        let map = above.iter().try_fold(root, |map, key| map.get(key)).ok_or_else(refused)?;
        let mut wanted = yaml::json(root);
        *keys.iter().fold(&mut wanted, |map, key| &mut map[key]) = value.clone();

        let (range, new) = match map.items().find(|pair| pair.label() == *key) {
            Some(pair) => self.overwrite(pair, value).ok_or_else(refused)?,
            None => self.add(map, &json!({ *key: value })),
        };
        let mut edited = Self { text: self.text.clone(), ..*self };
        edited.text.replace_range(range, &new);
        if edited.value().ok() != Some(wanted) {
            return Err(refused());
        }
        *self = edited;
        Ok(())
    }

    fn overwrite(&self, pair: Node<'_>, value: &Value) -> Option<Splice> {
        let (old, start) = (pair.value()?, pair.span().start as usize);
        if let (Value::Array(before), Value::Array(after)) = (yaml::json(old), value)
            && after.starts_with(&before)
            && !before.is_empty()
        {
            return Some(self.add(old, &after[before.len()..].into()));
        }
        let end = match old.span().of(&self.text) {
            "" => start + self.text[start..].find(':')? + 1,
            _ => self.end(old),
        };
        let entry = json!({ pair.label(): value });
        let new = match self.is_in_brackets(pair.parent()?) {
            true => unbracketed(&entry),
            false => yaml::block(&entry, self.column(start)).trim().to_owned(),
        };
        Some((start..end, new))
    }

    /// Adds the entries of `more` at the end of a mapping or list.
    fn add(&self, group: Node<'_>, more: &Value) -> Splice {
        let last = group.items().map(|item| self.end(item)).max();
        if self.is_in_brackets(group) {
            let at = last.unwrap_or(group.span().start as usize + 1);
            let new = unbracketed(more);
            return (
                at..at,
                if last.is_none() || new.is_empty() { new } else { format!(", {new}") },
            );
        }
        let last = last.unwrap_or_default();
        let at = self.text[last..].find('\n').map_or(self.text.len(), |end| last + end);
        let first = group.items().next().map_or(0, |item| item.span().start as usize);
        let dash = || self.text[..first].rfind('-').filter(|_| group.is(Kind::List));
        let lines = yaml::block(more, self.column(dash().unwrap_or(first)));
        (at..at, format!("\n{lines}").trim_end().to_owned())
    }

    fn is_in_brackets(&self, group: Node<'_>) -> bool {
        group.span().of(&self.text).starts_with(['{', '['])
    }

    /// The end of the last thing written in `node`. A block of text takes in the blank lines below it.
    fn end(&self, node: Node<'_>) -> usize {
        self.text[..node.span().end as usize].trim_end().len()
    }

    fn column(&self, offset: usize) -> usize {
        offset - self.text[..offset].rfind('\n').map_or(0, |end| end + 1)
    }
}

fn unbracketed(group: &Value) -> String {
    let line = yaml::inline(group);
    line[1..line.len() - 1].to_owned()
}
