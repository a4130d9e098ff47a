//! Data formats. Each reads its text into [`Datum`]s, which are then written as one tree.
//!
//! The form in between exists because a TOML table may be spread over a file, and a YAML alias
//! repeats what came before it.

mod ini;
mod json;
mod toml;
mod yaml;

use std::borrow::Cow;
use std::rc::Rc;

use crate::builder::Builder;
use crate::{Kind, Language, Role, Span, TooDeep, Tree};

pub(crate) fn parse(language: Language, text: &str) -> Result<Tree, TooDeep> {
    let tree = lower(language, text)?;
    // JSON allows half a surrogate pair, which no Rust string can hold. Other escapes of the same
    // length stand in, so that spans stay true.
    if language != Language::Yaml && tree.errors().iter().any(|it| it.message.contains("surrogate"))
    {
        return lower(language, &text.replace("\\uD", "\\uA").replace("\\ud", "\\uA"));
    }
    Ok(tree)
}

fn lower(language: Language, text: &str) -> Result<Tree, TooDeep> {
    let mut builder = Builder::new(language, text, "");
    let documents = match language {
        Language::Yaml => yaml::read(text, &mut builder)?,
        Language::Toml => toml::read(text, &mut builder)?,
        Language::Ini => ini::read(text),
        _ => json::read(text, language == Language::Jsonc, &mut builder)?,
    };
    for document in &documents {
        document.write(Role::Item, &mut builder);
    }
    builder.finish()
}

/// A scalar, list, map or pair.
#[derive(Clone)]
struct Datum<'a> {
    kind: Kind,
    label: Cow<'a, str>,
    span: Span,
    children: Rc<[Datum<'a>]>,
}

impl<'a> Datum<'a> {
    fn scalar(kind: Kind, label: impl Into<Cow<'a, str>>, span: impl Into<Span>) -> Self {
        Self { kind, label: label.into(), span: span.into(), children: Rc::default() }
    }

    /// A list or map, whose span grows to cover its children.
    fn group(kind: Kind, span: impl Into<Span>, children: impl IntoIterator<Item = Self>) -> Self {
        let children: Rc<[Self]> = children.into_iter().collect();
        let mut span = span.into();
        span.end = children.iter().map(|child| child.span.end).fold(span.end, u32::max);
        Self { kind, label: Cow::default(), span, children }
    }

    fn pair(key: impl Into<Cow<'a, str>>, key_span: impl Into<Span>, value: Self) -> Self {
        Self { label: key.into(), ..Self::group(Kind::Pair, key_span, [value]) }
    }

    fn write(&self, role: Role, builder: &mut Builder) {
        if builder.is_too_deep() {
            return;
        }
        builder.open(role, self.kind, &self.label, self.span);
        for (index, child) in self.children.iter().enumerate() {
            let role = match self.kind {
                Kind::Pair if index + 1 < self.children.len() => Role::Target,
                Kind::Pair => Role::Value,
                _ => Role::Item,
            };
            child.write(role, builder);
        }
        builder.close();
    }
}

#[cfg(test)]
mod tests;
