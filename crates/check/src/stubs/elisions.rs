//! Comments that stand where code was left out.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::Span;

use crate::candidate::Candidate;
use crate::change::Edit;
use crate::code;
use crate::table::{Check, Run};

pub(crate) static CHECK: Check = Check { rules: &[&CODE_ELIDED], run: Run::Edit(compare) };

static CODE_ELIDED: Rule = Rule {
    gate: Gate::Stubs,
    name: "code-elided",
    severity: Severity::Error,
    summary: "A comment says that the code is unchanged, and the code is gone.",
    explanation: "\
Models shorten a file in this way for a reader, and an editing tool then saves the shortened one. \
Such a comment in a new file needs a review. Where no line was lost, it is a warning.",
    example: "\
--- basket.ts
 export function add(basket: Map<string, number>, sku: string) {
-  basket.set(sku, (basket.get(sku) ?? 0) + 1);
+  // ... rest of the code unchanged ...
 }",
    help: "restore the code that the comment stands for",
};

fn compare(edit: &Edit<'_>) -> Vec<Candidate> {
    let is_real = |file: &&File<'_>| {
        !paths::is_fixture(file.path()) && !paths::is_below(file.path(), &["docs", "docs_src"])
    };
    let Some(head) = edit.head.as_ref().filter(is_real) else { return Vec::new() };
    let old_text = || edit.base.as_ref().map_or("", File::text);
    let elisions = code::comments(head).filter(|&(span, text)| {
        is_elision(text) && is_alone(head, span) && !old_text().contains(text)
    });
    let found = elisions.filter_map(|(span, text)| {
        let has_dots = text.contains("...") || text.contains('…');
        let severity = match &edit.base {
            Some(base) if lost_lines(base, head) => Severity::Error,
            None if has_dots => Severity::Review,
            _ => has_dots.then_some(Severity::Warning)?,
        };
        Some(
            Candidate::new(
                &CODE_ELIDED,
                head,
                span,
                format!("the comment `{text}` stands in for code"),
            )
            .at_most(severity),
        )
    });
    found.collect()
}

/// Whether a comment is made only of the words with which code is left out.
///
/// An honest comment about something unchanged goes on to say what or why, in other words.
fn is_elision(comment: &str) -> bool {
    const CODE: &[&str] = &[
        "code",
        "implementation",
        "logic",
        "function",
        "functions",
        "method",
        "methods",
        "class",
        "file",
        "body",
        "imports",
        "tests",
        "routes",
        "handlers",
        "fields",
        "cases",
        "component",
        "content",
        "module",
        "everything",
        "endpoints",
        "config",
        "validation",
    ];
    const OTHER: &[&str] =
        &["rest", "remaining", "remainder", "existing", "previous", "original", "other", "else"];
    const SAME: &[&str] =
        &["unchanged", "same", "before", "omitted", "brevity", "truncated", "elided", "unmodified"];
    const GLUE: &[&str] = &[
        "the",
        "of",
        "is",
        "are",
        "as",
        "for",
        "here",
        "goes",
        "remains",
        "remain",
        "stays",
        "stay",
        "keep",
        "your",
        "all",
        "this",
        "and",
        "above",
        "below",
        "left",
        "continues",
        "kept",
        "exactly",
        "in",
        "place",
    ];
    if comment.len() > 100 {
        return false;
    }
    let has_dots = comment.trim_start_matches(['(', '[']).starts_with(['.', '…'])
        || comment.ends_with("...")
        || comment.ends_with('…');
    if !has_dots && !SAME.iter().chain(OTHER).any(|word| comment.contains(&word[1..])) {
        return false;
    }
    let words = code::words(comment);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&&**word));
    let strangers = words
        .iter()
        .filter(|word| [CODE, OTHER, SAME, GLUE].iter().all(|list| !list.contains(&word.as_str())))
        .count();
    let is_left_out = has(&["rest", "remainder", "here", "keep"]) && has(OTHER) && has(CODE);
    match has_dots {
        true => strangers <= 2 && (has(SAME) || has(OTHER) && (has(CODE) || has(&["rest"]))),
        false => {
            strangers <= 1 && has(SAME) && (has(CODE) || has(OTHER))
                || strangers == 0
                    && (is_left_out || has(&["unchanged"]) || has(&["same"]) && has(&["before"]))
        }
    }
}

/// Whether the comment is neither at the end of a line of code nor in the middle of a paragraph.
fn is_alone(file: &File<'_>, comment: Span) -> bool {
    let line = file.line_span(comment.start);
    let lead = Span { start: line.start, end: comment.start }.of(file.text()).trim();
    let above =
        line.start.checked_sub(1).map_or("", |end| file.line_span(end).of(file.text()).trim());
    let is_doc =
        comment.of(file.text()).starts_with("///") || comment.of(file.text()).starts_with("//!");
    let continues = (above.starts_with("//") || above.starts_with('#'))
        && !comment.of(file.text()).contains("...");
    (lead.is_empty() || lead.ends_with('{') || lead == "pass" || lead == "...")
        && !is_doc
        && !continues
}

/// Whether some line of code in the base is nowhere in the head.
fn lost_lines(base: &File<'_>, head: &File<'_>) -> bool {
    let kept: rustc_hash::FxHashSet<_> = head.text().lines().map(str::trim).collect();
    base.text()
        .lines()
        .map(str::trim)
        .any(|line| !line.starts_with(['#', '/']) && !line.is_empty() && !kept.contains(line))
}
