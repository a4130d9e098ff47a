//! Typed values out of a mapping, with a place and a cause for each that is wrong.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::str::FromStr;

use pawl_syntax::{Kind, Node};
use serde_json::Value;

use crate::Problem;
use crate::keys::{self, Keys};
use crate::yaml::{self, Document};

pub(super) type Result<T> = std::result::Result<T, Problem>;

pub(super) struct Reader<'d> {
    pub(super) document: &'d Document<'d>,
    pub(super) warnings: RefCell<Vec<Problem>>,
}

/// The pairs of a mapping, and of those inside it that only group keys, such as `expect`.
pub(super) struct Mapping<'d> {
    pub(super) reader: &'d Reader<'d>,
    pub(super) node: Node<'d>,
    keys: Keys,
    pairs: Vec<Node<'d>>,
}

impl<'d> Reader<'d> {
    pub(super) fn error(
        &self,
        node: Node<'_>,
        message: impl ToString,
        help: impl ToString,
    ) -> Problem {
        self.document.problem(node.span(), message, help)
    }

    pub(super) fn warn(&self, node: Node<'_>, message: impl ToString, help: impl ToString) {
        self.warnings.borrow_mut().push(self.error(node, message, help));
    }

    pub(super) fn mapping(&'d self, node: Node<'d>, keys: Keys) -> Result<Mapping<'d>> {
        let mut mapping = Mapping { reader: self, node, keys, pairs: Vec::new() };
        mapping.take(node)?;
        Ok(mapping)
    }

    fn wrong(&self, node: Node<'_>, wanted: &str) -> Problem {
        let pair = node.ancestors().find(|above| above.is(Kind::Pair));
        let key = pair.map_or("a spec".to_owned(), |pair| format!("`{}`", pair.label()));
        let found = match node.kind() {
            Kind::Map => "a mapping".to_owned(),
            Kind::List => "a list".to_owned(),
            _ => format!("`{}`", node.label().chars().take(40).collect::<String>()),
        };
        let help = match (node.kind(), wanted) {
            (Kind::Map | Kind::List, "text") => "put the text in quotes",
            _ => "mend the value, or its indentation",
        };
        self.error(node, format!("{key} takes {wanted}, and not {found}"), help)
    }

    pub(super) fn text(&self, node: Node<'_>) -> Result<String> {
        match node.kind() {
            Kind::String | Kind::Number | Kind::Bool => Ok(node.label().to_owned()),
            _ => Err(self.wrong(node, "text")),
        }
    }
}

impl<'d> Mapping<'d> {
    fn take(&mut self, node: Node<'d>) -> Result<()> {
        if !node.is(Kind::Map) {
            return Err(self.reader.wrong(node, "a mapping"));
        }
        for pair in node.items() {
            let Some(usual) = self.usual_name(pair.label()) else {
                self.unknown(pair)?;
                continue;
            };
            let value = pair.value().filter(|value| !value.is(Kind::Null));
            let Some(value) = value else { continue };
            if matches!(usual, "expect" | "request" | "http") {
                self.take(value)?;
            } else if let Some(earlier) = self.rival(pair, usual) {
                let line = self.reader.document.line(earlier.span());
                let message = format!(
                    "`{}` is already set by `{}` on line {line}",
                    pair.label(),
                    earlier.label()
                );
                return Err(self.reader.error(pair, message, "keep one of the two"));
            } else {
                self.pairs.push(pair);
            }
        }
        Ok(())
    }

    fn usual_name(&self, name: &str) -> Option<&'static str> {
        let mut keys = self.keys.iter().copied().flatten();
        let key = keys.find(|key| key.0.split(' ').any(|it| it == name))?;
        key.0.split(' ').find(|&it| it == name || !key.is_unread())
    }

    /// An earlier pair that gives the same key another value.
    fn rival(&self, pair: Node<'d>, usual: &str) -> Option<Node<'d>> {
        let value = |pair: Node<'_>| pair.value().map(Node::fingerprint);
        let mut pairs = self.pairs.iter().copied();
        pairs.find(|&it| self.usual_name(it.label()) == Some(usual) && value(it) != value(pair))
    }

    /// Other tools add keys of their own, so only one that looks like a slip is an error.
    fn unknown(&self, pair: Node<'_>) -> Result<()> {
        let name = pair.label();
        let message = format!("`{name}` is no key here");
        if name.starts_with("x-") {
            Ok(())
        } else if let Some(meant) =
            slip_for(name, keys::names(self.keys)).or_else(|| self.synonym(name))
        {
            Err(self.reader.error(pair, message, format!("did you mean `{meant}`?")))
        } else if name.contains(':') {
            Err(self.reader.error(pair, message, "put a plain space after the colon"))
        } else if keys::promises_something(name) {
            Err(self.reader.error(
                pair,
                message,
                "check its indentation, and the `type` of its verification",
            ))
        } else {
            let help = "remove it, or start its name with `x-`";
            self.reader.warn(pair, format!("{message}, so it promises nothing"), help);
            Ok(())
        }
    }

    /// The key that people mean by a word that is not its name.
    fn synonym(&self, name: &str) -> Option<&'static str> {
        const SYNONYMS: [(&str, &str); 4] = [
            (
                "requires_auth",
                "auth auth_required authenticated authentication guard guarded secured",
            ),
            ("verification", "verify check checks"),
            ("endpoints", "routes"),
            ("status", "state"),
        ];
        let mut known = SYNONYMS.into_iter().filter(|(key, _)| self.usual_name(key).is_some());
        known.find(|(_, words)| pawl_core::words::listed(words, name)).map(|(key, _)| key)
    }

    /// The value of the key whose usual name is `key`, unless it is null.
    pub(super) fn get(&self, key: &str) -> Option<Node<'d>> {
        self.pairs.iter().find(|pair| self.usual_name(pair.label()) == Some(key))?.value()
    }

    pub(super) fn text(&self, key: &str) -> Result<Option<String>> {
        let text = self.get(key).map(|node| self.reader.text(node)).transpose()?;
        Ok(text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
    }

    pub(super) fn required(&self, key: &str) -> Result<String> {
        self.text(key)?.ok_or_else(|| {
            self.reader.error(
                self.node,
                format!("`{key}` is missing"),
                format!("add `{key}:` with a value"),
            )
        })
    }

    /// The items of a list. Any other value is a list of one.
    pub(super) fn list(&self, key: &str) -> Vec<Node<'d>> {
        match self.get(key) {
            Some(list) if list.is(Kind::List) => {
                list.items().filter(|it| !it.is(Kind::Null)).collect()
            }
            other => other.into_iter().collect(),
        }
    }

    pub(super) fn texts(&self, key: &str) -> Result<Vec<String>> {
        self.list(key).into_iter().map(|node| self.reader.text(node)).collect()
    }

    /// A whole number, which words may follow, as in `201 Created`.
    pub(super) fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let number = |node: Node<'_>| {
            let mut words = node.label().split_whitespace();
            let number = words.next().and_then(|first| first.parse().ok());
            let is_alone = words.all(|word| word.chars().all(char::is_alphabetic));
            number.filter(|_| is_alone).ok_or_else(|| self.reader.wrong(node, "a whole number"))
        };
        self.get(key).map(number).transpose()
    }

    pub(super) fn flag(&self, key: &str) -> Result<Option<bool>> {
        let read = |node: Node<'_>| {
            flag(node.label()).ok_or_else(|| self.reader.wrong(node, "`true` or `false`"))
        };
        self.get(key).map(read).transpose()
    }

    pub(super) fn schema(&self, key: &str) -> Result<Option<Value>> {
        let Some(node) = self.get(key) else { return Ok(None) };
        if !node.is(Kind::Map) {
            self.reader.warn(
                node,
                format!("`{key}` is no JSON Schema, so it promises nothing"),
                "write `{required: [a, b]}`",
            );
            return Ok(None);
        }
        for pair in node.find(Kind::Pair) {
            let is_field =
                pair.ancestors().nth(1).is_some_and(|above| above.label() == "properties");
            let value = pair.value().filter(|_| !is_field);
            match (pair.label(), value) {
                ("required", Some(value)) if value.is(Kind::String) => {
                    return Err(self.reader.wrong(value, "a list"));
                }
                (name, Some(value)) if value.is(Kind::List) || value.is(Kind::Map) => {
                    if let Some(meant) =
                        slip_for(name, ["required", "properties"]).filter(|it| *it != name)
                    {
                        return Err(self.reader.error(
                            pair,
                            format!("`{name}` is no key of JSON Schema"),
                            format!("did you mean `{meant}`?"),
                        ));
                    }
                }
                _ => {}
            }
        }
        Ok(Some(yaml::json(node)))
    }

    /// Headers by their names in lower case, from a mapping or from `Name: value` texts.
    pub(super) fn headers(&self, key: &str) -> Result<BTreeMap<String, String>> {
        let mut headers = BTreeMap::new();
        for node in self.list(key) {
            for (name, value) in node.entries() {
                let value =
                    if value.is(Kind::Null) { String::new() } else { self.reader.text(value)? };
                headers.insert(name.to_lowercase(), value);
            }
            if !node.is(Kind::Map) {
                let line = self.reader.text(node)?;
                let (name, value) = line.split_once(':').unwrap_or((&line, ""));
                headers.insert(name.trim().to_lowercase(), value.trim().to_owned());
            }
        }
        Ok(headers)
    }
}

pub(super) fn flag(text: &str) -> Option<bool> {
    let is_in = |list| pawl_core::words::listed(list, text.trim());
    is_in("true yes on").then_some(true).or(is_in("false no off").then_some(false))
}

/// The one of `known` that `word` is a slip of the fingers for, or another style of.
pub(super) fn slip_for<'k>(
    word: &str,
    known: impl IntoIterator<Item = &'k str>,
) -> Option<&'k str> {
    let bare = |word: &str| word.to_lowercase().replace(['_', '-', ' '], "");
    let word = bare(word);
    let limit = if word.len() < 7 { 1 } else { 2 };
    let distances = known.into_iter().map(|it| (strsim::osa_distance(&word, &bare(it)), it));
    distances.filter(|&(distance, _)| distance <= limit).min_by_key(|it| it.0).map(|(_, it)| it)
}
