//! The patterns that take files out of the gates' sight.

use std::collections::BTreeMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use pawl_core::{Config, Result};
use pawl_index::{File, Index, paths};
use pawl_syntax::Span;

use super::invalid;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum List {
    /// From `.pawlignore` files.
    Ignored,
    /// From the configuration and from `.gitattributes` files.
    Generated,
}

/// One pattern in the syntax of `.gitignore`, and where it is written.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub(crate) list: List,
    pub(crate) text: String,
    pub(crate) path: String,
    pub(crate) span: Span,
}

#[derive(Clone, Default)]
pub(crate) struct Patterns {
    pub(crate) all: Vec<Pattern>,
    /// By the folder that the patterns are relative to.
    matchers: BTreeMap<(List, String), Gitignore>,
}

impl List {
    /// The list that the file at `path` adds to.
    pub(super) fn of_file(path: &str) -> Option<Self> {
        [(".pawlignore", Self::Ignored), (".gitattributes", Self::Generated)].into_iter().find_map(
            |(name, list)| (path.ends_with(name) && paths::name(path) == name).then_some(list),
        )
    }
}

impl Patterns {
    pub(super) fn read(index: &Index, config: &Config) -> Result<Self> {
        let configured = config.generated.iter().map(|pattern| Pattern {
            list: List::Generated,
            text: pattern.get_ref().clone(),
            path: Config::PATH.to_owned(),
            span: pattern.span().into(),
        });
        let files = index.files("").filter_map(|file| Some((List::of_file(file.path())?, file)));
        let all: Vec<_> =
            files.flat_map(|(list, file)| read_file(list, &file)).chain(configured).collect();

        let mut builders = BTreeMap::new();
        for pattern in &all {
            let builder = builders.entry((pattern.list, pattern.folder().to_owned()));
            let builder = builder.or_insert_with(|| GitignoreBuilder::new(""));
            // `.gitattributes` is git's file, and git skips what it cannot read there.
            if let (Err(cause), false) =
                (builder.add_line(None, &pattern.text), pattern.is_attribute())
            {
                let line =
                    index.file(&pattern.path).map_or(1, |file| file.line_at(pattern.span.start));
                return Err(invalid(&pattern.path, line)
                    .cause(cause)
                    .hint("mend or remove that pattern"));
            }
        }
        let matchers =
            builders.into_iter().filter_map(|(key, builder)| Some((key, builder.build().ok()?)));
        Ok(Self { matchers: matchers.collect(), all })
    }

    /// As in git, the deepest file with a word on `path` decides.
    pub(crate) fn covers(&self, list: List, path: &str) -> bool {
        let matchers = self.matchers.iter().rev().filter(|((of, _), _)| *of == list);
        let mut answers = matchers.filter_map(|((_, folder), matcher)| {
            let inside = if folder.is_empty() {
                path
            } else {
                path.strip_prefix(folder)?.strip_prefix('/')?
            };
            let answer = matcher.matched_path_or_any_parents(inside, false);
            (!answer.is_none()).then(|| answer.is_ignore())
        });
        answers.next().unwrap_or(false)
    }
}

impl Pattern {
    pub(crate) fn folder(&self) -> &str {
        if self.path == Config::PATH { "" } else { paths::folder(&self.path) }
    }

    pub(crate) fn is_attribute(&self) -> bool {
        self.path.ends_with(".gitattributes")
    }
}

fn read_file(list: List, file: &File<'_>) -> Vec<Pattern> {
    let mut start = 0;
    let lines = file.text().split('\n').filter_map(|line| {
        let span = (start..start + line.len()).into();
        start += line.len() + 1;
        let line = Some(line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'))?;
        let text = match list {
            List::Ignored => line.to_owned(),
            List::Generated => attribute_pattern(line)?,
        };
        Some(Pattern { list, text, path: file.path().to_owned(), span })
    });
    lines.collect()
}

/// The pattern of a `.gitattributes` line that says whether files are generated or vendored.
fn attribute_pattern(line: &str) -> Option<String> {
    let mut words = line.split_whitespace();
    let pattern = words.next()?;
    let attribute = words
        .find(|word| word.contains("linguist-generated") || word.contains("linguist-vendored"))?;
    let is_unset = attribute.starts_with(['-', '!']) || attribute.ends_with("=false");
    Some(format!("{}{pattern}", if is_unset { "!" } else { "" }))
}
