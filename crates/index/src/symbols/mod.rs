//! The named things of a file. Routes are the one kind of symbol that no single file knows.

mod code;
mod text;

use std::fmt;

use pawl_syntax::{Language, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{File, paths};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Symbol {
    /// With the names of what holds it: `Cart.total`.
    pub name: String,
    pub kind: SymbolKind,
    pub line: u32,
    pub end_line: u32,
    /// How its declaration starts, on one line, with any secret masked. A key has none.
    pub signature: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SymbolKind {
    Function,
    Type,
    /// A constant, a variable outside any function, or a field.
    Variable,
    Route,
    Table,
    ConfigKey,
    HtmlId,
    CssRule,
    Heading,
}

/// A symbol as its reader finds it.
struct Found {
    name: String,
    kind: SymbolKind,
    span: Span,
    /// The part of `span` that makes its signature.
    head: Span,
}

impl File<'_> {
    /// In source order. A file that does not parse has those that its parser could recover.
    pub fn symbols(&self) -> Vec<Symbol> {
        let extension = paths::extension(self.path());
        let read: fn(&File<'_>) -> Vec<Found> = match (self.language(), extension) {
            (Some(language), _) if language.is_code() => code::declarations,
            (Some(_), _) => code::keys,
            (_, "sql" | "prisma") => text::tables,
            (_, "html" | "htm" | "vue" | "svelte" | "astro" | "jinja" | "j2") => text::html_ids,
            (_, "css" | "scss" | "less") => text::css_rules,
            (_, "md" | "mdx" | "rst") => text::headings,
            _ => return Vec::new(),
        };
        self.index().reader().cache().memo(
            ("symbols", self.id(), self.language(), extension),
            || {
                let mut found = read(self);
                found.sort_by_key(|it| it.span.start);
                found.into_iter().map(|it| self.symbol(it)).collect()
            },
        )
    }

    fn symbol(&self, Found { name, kind, span, head }: Found) -> Symbol {
        // The span of a Rust attribute ends before its bracket.
        let text = head.of(self.text()).trim_start_matches(']');
        let words: Vec<_> = pawl_secrets::redact(&text[..text.floor_char_boundary(2_000)])
            .split_whitespace()
            .map(str::to_owned)
            .collect();
        let signature = words.join(" ").replace("( ", "(").replace(", )", ")").replace(" )", ")");
        Symbol {
            name: pawl_secrets::redact(&name).into_owned(),
            kind,
            line: self.line_at(span.start),
            end_line: self.line_at(span.end.saturating_sub(1).max(span.start)),
            signature: signature
                .trim_end_matches([':', '{', '=', ' ', ';'])
                .trim_end_matches(" =>")
                .chars()
                .take(240)
                .collect(),
        }
    }

    /// Every mention of a name in the code, in source order.
    pub fn uses(&self) -> Vec<NameUse> {
        let language = self.language().filter(|it| Language::is_code(*it));
        language.map_or_else(Vec::new, |language| {
            self.index().reader().cache().memo(("uses", self.id(), language), || code::uses(self))
        })
    }
}

/// One mention of a name in code. The name is hashed, since even one can be a secret.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct NameUse {
    pub line: u32,
    pub name: u32,
    pub form: UseForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UseForm {
    Bare,
    /// After a dot.
    Member,
    /// In an import, as a name or as a part of the module's.
    Imported,
}

impl NameUse {
    pub fn hash(name: &str) -> u32 {
        xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32
    }
}

impl Symbol {
    /// The name without those of what holds it.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

impl fmt::Display for SymbolKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Function => "function",
            Self::Type => "type",
            Self::Variable => "variable",
            Self::Route => "route",
            Self::Table => "table",
            Self::ConfigKey => "config-key",
            Self::HtmlId => "html-id",
            Self::CssRule => "css-rule",
            Self::Heading => "heading",
        })
    }
}
