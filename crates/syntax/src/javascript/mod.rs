//! Lowers JavaScript, TypeScript and JSX, as parsed by oxc.

mod declaration;
mod expression;
mod jsx;
mod nesting;
mod pattern;
mod statement;
#[cfg(test)]
mod tests;
mod types;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};

use crate::builder::Builder;
use crate::{Kind, Language, Role, Span, TooDeep, Tree};

pub(crate) fn parse(language: Language, text: &str) -> Result<Tree, TooDeep> {
    nesting::check(text)?;
    let is_flow = language == Language::JavaScript && has_flow_pragma(text);
    let source_type = match language {
        // Flow has no parser here, and TypeScript's reads most of it.
        _ if is_flow => SourceType::tsx(),
        Language::TypeScript => SourceType::ts(),
        Language::Tsx => SourceType::tsx(),
        Language::Declarations => SourceType::d_ts(),
        _ => SourceType::jsx(),
    };
    let options = ParseOptions {
        // CommonJS wraps a file in a function.
        allow_return_outside_function: language == Language::JavaScript,
        allow_v8_intrinsics: true,
        preserve_parens: false,
        enable_ident_hashes: false,
        ..ParseOptions::default()
    };
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, source_type.with_unambiguous(true))
        .with_options(options)
        .parse();

    let mut lowering =
        Lowering { out: Builder::new(language, text, ""), text, is_checked: !is_flow };
    for comment in &parsed.program.comments {
        lowering.out.comment(span(&comment.span));
    }
    for error in parsed.diagnostics.errors() {
        let label = error.labels.iter().find(|label| label.primary()).or(error.labels.first());
        lowering.refuse(label.map(|label| span(&label.span())).unwrap_or_default(), &error.message);
    }
    lowering.body(&parsed.program.directives, &parsed.program.body);
    lowering.out.finish()
}

/// Whether a comment above the first statement says `@flow` or `@noflow`.
fn has_flow_pragma(text: &str) -> bool {
    let mut rest = text.trim_start();
    loop {
        let end = match rest.get(..2) {
            Some("//" | "#!") => "\n",
            Some("/*") => "*/",
            Some("'u" | "\"u") if rest[1..].starts_with("use ") => "\n",
            _ => return false,
        };
        let (comment, after) = rest.split_once(end).unwrap_or((rest, ""));
        if comment.contains("@flow") || comment.contains("@noflow") {
            return true;
        }
        rest = after.trim_start();
    }
}

fn span(node: &impl GetSpan) -> Span {
    let span = node.span();
    Span { start: span.start, end: span.end }
}

struct Lowering<'a> {
    out: Builder,
    text: &'a str,
    /// Whether the parser knows this dialect well enough for its errors to count.
    is_checked: bool,
}

impl Lowering<'_> {
    fn node(
        &mut self,
        role: Role,
        kind: Kind,
        label: &str,
        at: Span,
        children: impl FnOnce(&mut Self),
    ) {
        self.out.open(role, kind, label, at);
        if !self.out.is_too_deep() {
            children(self);
        }
        self.out.close();
    }

    /// A leaf whose label is its own text.
    fn word(&mut self, role: Role, kind: Kind, at: Span) {
        self.out.leaf(role, kind, at.of(self.text), at);
    }

    fn refuse(&mut self, at: Span, message: impl ToString) {
        if self.is_checked {
            self.out.error(at, message);
        }
    }
}
