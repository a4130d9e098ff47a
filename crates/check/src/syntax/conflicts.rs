//! What a merge left behind.

use std::ops::Range;

use memchr::memmem;
use pawl_core::words::{contains_any, listed};
use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::Span;

use crate::candidate::Candidate;
use crate::table::{Check, Run};

pub(crate) static CHECK: Check = Check { rules: &[&CONFLICT_MARKER], run: Run::AnyFile(find) };

static CONFLICT_MARKER: Rule = Rule {
    gate: Gate::Syntax,
    name: "conflict-marker",
    severity: Severity::Error,
    summary: "A merge's conflict markers are left in a file.",
    explanation: "\
Any text file counts, lock files included, and so does one marker left alone.

Underlined headings pass. So do markers in patches and fixtures, and those that a code block or a \
string quotes in a file that speaks of conflicts.",
    example: "\
--- notes.txt
+<<<<<<< HEAD
 Retry three times.
+=======
+Retry five times.
+>>>>>>> backoff",
    help: "finish the merge: keep the right lines and delete the markers",
};

/// One candidate for each conflict.
pub(super) fn find(file: &File<'_>) -> Vec<Candidate> {
    let mut markers: Vec<_> =
        ["<<<<<<< ", ">>>>>>> "].iter().flat_map(|it| lines_with(file, it)).collect();
    if markers.is_empty()
        || paths::is_fixture(file.path())
        || listed("patch diff rej snap golden", paths::extension(file.path()))
    {
        return Vec::new();
    }
    markers.sort_unstable();
    let quoted = quoted(file);
    let mut is_open = false;
    markers.retain(|span| {
        let opens = span.of(file.text()).starts_with('<');
        let was_open = std::mem::replace(&mut is_open, opens);
        (opens || !was_open) && !quoted.iter().any(|part| part.contains(&(span.start as usize)))
    });
    let message = "a conflict marker is left in the file";
    markers.into_iter().map(|span| Candidate::new(&CONFLICT_MARKER, file, span, message)).collect()
}

fn lines_with(file: &File<'_>, marker: &str) -> Vec<Span> {
    let text = file.text();
    let starts = memmem::find_iter(text.as_bytes(), marker)
        .filter(|&at| at == 0 || text[..at].ends_with('\n'));
    // Agents' edit blocks borrow git's markers.
    let is_edit = |span: &Span| {
        listed("SEARCH REPLACE ORIGINAL UPDATED", span.of(text)[marker.len()..].trim())
    };
    starts.map(|at| file.line_span(at as u32)).filter(|span| !is_edit(span)).collect()
}

/// Where the file may show markers without being in conflict.
fn quoted(file: &File<'_>) -> Vec<Range<usize>> {
    let prose = file.text().lines().filter(|line| !line.starts_with(['<', '>']));
    let on_topic = prose
        .chain([file.path()])
        .any(|line| contains_any(&line.to_ascii_lowercase(), "conflict marker merge"));
    match file.code() {
        // A marker in code that parses can only be in a string or a comment.
        Some(root) if on_topic || paths::is_test(file.path()) => vec![root.span().range()],
        _ if on_topic && listed("md mdx markdown", paths::extension(file.path())) => {
            pawl_syntax::markdown::code(file.text())
        }
        _ => Vec::new(),
    }
}
