//! The words that a file mentions, for finding its users without parsing a whole repository.
//!
//! A file that uses a name mentions it; the reverse need not hold. Python files bind every name that
//! they import, so there a mention is narrower than a word: a name from a module, or a member.

use std::hash::Hasher;

use memchr::memmem;
use pawl_syntax::Language;
use rustc_hash::{FxHashSet, FxHasher};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::File;

/// The hash of something that a file may mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mention([u8; 4]);

impl Mention {
    /// A word. In Python, only one in an import statement.
    pub fn word(word: &str) -> Self {
        Self::of(b"", word.as_bytes())
    }

    /// Python's `.name`, or any word of a file that has `import *`.
    pub fn member(name: &str) -> Self {
        Self::of(b".", name.as_bytes())
    }

    /// Python's `.name = …`.
    pub(crate) fn assigned(name: &str) -> Self {
        Self::of(b"=", name.as_bytes())
    }

    /// Python's `from a.module import name`. The module is `..` if it has only dots.
    pub fn taken(module: &str, name: &str) -> Self {
        Self::of(module.as_bytes(), name.as_bytes())
    }

    fn of(context: &[u8], word: &[u8]) -> Self {
        let mut hasher = FxHasher::default();
        hasher.write(context);
        hasher.write(word);
        Self((hasher.finish() as u32).to_le_bytes())
    }
}

/// Sorted hashes.
pub struct Mentions(Vec<[u8; 4]>);

impl Mentions {
    pub fn has(&self, mention: Mention) -> bool {
        self.0.binary_search_by_key(&key(&mention.0), key).is_ok()
    }

    pub fn has_any(&self, wanted: &FxHashSet<Mention>) -> bool {
        // A binary search costs about as much as eight look-ups in a table.
        match 8 * wanted.len() < self.0.len() {
            true => wanted.iter().any(|&mention| self.has(mention)),
            false => self.0.iter().any(|&hash| wanted.contains(&Mention(hash))),
        }
    }
}

fn key(hash: &[u8; 4]) -> u32 {
    u32::from_le_bytes(*hash)
}

impl File<'_> {
    pub fn mentions(&self) -> Mentions {
        let is_python = self.language() == Some(Language::Python);
        self.index().reader().cache().memo(("mentions", self.id(), is_python), || {
            let text = self.text().as_bytes();
            let found = if is_python {
                python(text)
            } else {
                words(text).map(|it| Mention::of(b"", it)).collect()
            };
            let mut hashes: Vec<_> = found.into_iter().map(|mention| mention.0).collect();
            hashes.sort_unstable_by_key(key);
            hashes.dedup();
            Mentions(hashes)
        })
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 128..)
}

fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty())
}

/// The words of `text`, as mentions divide it.
pub fn words_of(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    words(text.as_bytes()).filter_map(|word| str::from_utf8(word).ok())
}

fn python(text: &[u8]) -> Vec<Mention> {
    let mut found = Vec::new();
    let (mut done, mut has_star) = (0, false);
    for at in memmem::find_iter(text, b"import") {
        if at < done || text.get(at + 6).is_some_and(|&byte| is_word_byte(byte)) {
            continue;
        }
        let line =
            &text[memchr::memrchr(b'\n', &text[done..at]).map_or(done, |end| done + end + 1)..at];
        let names = &text[at + 6..at + 6 + statement_length(&text[at + 6..])];
        done = at + 6 + names.len();
        let is_only_dots = line.trim_ascii_end().ends_with(b".");
        let module = words(line).next_back().filter(|_| !is_only_dots).unwrap_or(b"..");
        let star = names.trim_ascii_start().starts_with(b"*").then_some(&b"*"[..]);
        has_star |= star.is_some();
        found.extend(words(line).chain(words(names)).map(|word| Mention::of(b"", word)));
        found.extend(words(names).chain(star).map(|name| Mention::of(module, name)));
    }
    for dot in memchr::memchr_iter(b'.', text) {
        let rest = &text[dot + 1..];
        let (name, after) =
            rest.split_at(rest.iter().take_while(|&&byte| is_word_byte(byte)).count());
        found.push(Mention::of(b".", name));
        if matches!(after, [b' ', b'=', next, ..] | [b'=', next, ..] if *next != b'=') {
            found.push(Mention::of(b"=", name));
        }
    }
    if has_star {
        found.extend(words(text).map(|word| Mention::of(b".", word)));
    }
    found
}

/// How far the names after `import` go: to the end of the line, or of their parentheses.
fn statement_length(rest: &[u8]) -> usize {
    let is_bracketed = rest.trim_ascii_start().starts_with(b"(");
    let mut length = 0;
    for line in rest.split_inclusive(|&byte| byte == b'\n') {
        length += line.len();
        let code = line.split(|&byte| byte == b'#').next().unwrap_or(line);
        if if is_bracketed { code.contains(&b')') } else { !code.ends_with(b"\\\n") } {
            break;
        }
    }
    length
}

/// As plain bytes, which are read back many times faster than a sequence of numbers.
impl Serialize for Mentions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_flattened())
    }
}

impl<'de> Deserialize<'de> for Mentions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self(bytes.as_chunks().0.to_vec()))
    }
}
