//! A blob as text, and as a tree.

use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use encoding_rs::Encoding;
use pawl_git::{Blob, MAX_BLOB_SIZE};
use pawl_syntax::{Language, MAX_DEPTH, TooDeep, Tree};

/// The largest file that is parsed.
pub const MAX_PARSE_SIZE: usize = 16 << 20;

/// A stated limit that a file is past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Reading,
    Parsing,
    Nesting,
}

pub(crate) struct Source {
    text: String,
    is_too_large: bool,
    language: Option<Language>,
    tree: OnceLock<Result<Tree, Limit>>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub(crate) fn new(blob: Blob, language: Option<Language>) -> Self {
        let (bytes, is_whole) = match blob {
            Blob::Whole(bytes) => (bytes, true),
            Blob::TooLarge(start) => (start, false),
        };
        let text = decode(bytes);
        Self {
            is_too_large: !is_whole && text.is_some(),
            language: language.filter(|_| is_whole && text.is_some()),
            text: text.filter(|_| is_whole).unwrap_or_default(),
            tree: OnceLock::new(),
            line_starts: OnceLock::new(),
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn is_too_large(&self) -> bool {
        self.is_too_large
    }

    pub(crate) fn tree(&self) -> Option<&Result<Tree, Limit>> {
        let language = self.language?;
        Some(self.tree.get_or_init(|| {
            if self.text.len() > MAX_PARSE_SIZE {
                return Err(Limit::Parsing);
            }
            Tree::parse(language, &self.text).map_err(|TooDeep| Limit::Nesting)
        }))
    }

    pub(crate) fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
            [0].into_iter().chain(ends.map(|end| end as u32 + 1)).collect()
        })
    }
}

/// The text without its byte-order mark and with `\n` for line ends; `None` for binary content.
fn decode(bytes: Vec<u8>) -> Option<String> {
    let is_malformed = || Encoding::for_bom(&bytes).is_none() && str::from_utf8(&bytes).is_err();
    // Either sign alone occurs in real source files, and must not hide one from the gates.
    if memchr::memchr(0, &bytes).is_some() && is_malformed() {
        return None;
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Some(match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n"),
        None => Cow::into_owned(text),
    })
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reading => {
                write!(f, "is larger than the {} MiB that Pawl reads", MAX_BLOB_SIZE >> 20)
            }
            Self::Parsing => {
                write!(f, "is larger than the {} MiB that Pawl parses", MAX_PARSE_SIZE >> 20)
            }
            Self::Nesting => write!(f, "nests deeper than the {MAX_DEPTH} levels that Pawl parses"),
        }
    }
}
