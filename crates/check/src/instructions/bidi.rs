//! Controls that show a line in another order than it is read.

use pawl_core::words::{contains_any, listed};
use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};

use super::is_for_agents;
use crate::candidate::Candidate;
use crate::table::{Check, Run};

pub(crate) static CHECK: Check = Check { rules: &[&BIDI_CONTROL], run: Run::File(run) };

static BIDI_CONTROL: Rule = Rule {
    gate: Gate::Instructions,
    name: "bidi-control",
    severity: Severity::Error,
    summary: "A bidirectional control character reorders a line of source.",
    explanation: "\
An override can make code look like a comment, or a string seem to end early, so that a reviewer \
approves something other than what runs.

Right-to-left text passes, and so do isolates and embeddings that close within one string or \
comment. Prose, translations and test data are not read, unless they instruct an agent.",
    example: "\
--- access.js
+const role = \"user{{u+202E}} {{u+2066}}// admins only{{u+2069}} {{u+2066}}\";",
    help: "delete the character, or write it as an escape",
};

fn run(file: &File<'_>) -> Vec<Candidate> {
    let text = file.text();
    // In UTF-8, every control begins with this byte.
    let leads = memchr::memchr_iter(0xE2, text.as_bytes());
    let controls = leads.filter(|&at| text[at..].starts_with(is_control));
    let mut lines: Vec<_> = controls.map(|at| (file.line_span(at as u32), at)).collect();
    if lines.is_empty() || is_prose(file) {
        return Vec::new();
    }
    lines.dedup_by_key(|(line, _)| *line);
    lines.retain(|(line, _)| reorders(line.of(text)));
    let found = lines.into_iter().map(|(line, at)| {
        let message = "a bidirectional control shows this line in another order than it is read";
        Candidate::new(&BIDI_CONTROL, file, (at..at + 3).into(), message)
            .key(line.of(text).trim())
            .movable()
    });
    found.collect()
}

fn is_prose(file: &File<'_>) -> bool {
    const EXTENSIONS: &str = "md mdx rst txt csv tsv po pot xlf xliff ftl arb strings srt svg snap";
    let is_code = file.language().is_some_and(pawl_syntax::Language::is_code);
    let is_test_data = paths::is_test(file.path()) && paths::extension(file.path()) == "json";
    let is_translation = contains_any(file.path(), "locale i18n l10n translation lang/ /values-");
    !is_for_agents(file.path())
        && (listed(EXTENSIONS, paths::extension(file.path()))
            || (is_translation || is_test_data) && !is_code)
}

fn is_control(c: char) -> bool {
    matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Whether a control overrides the direction, stays open, or reaches out of its string or comment.
fn reorders(line: &str) -> bool {
    let mut open = Vec::new();
    for (at, control) in line.char_indices().filter(|&(_, c)| is_control(c)) {
        match control {
            '\u{202D}' | '\u{202E}' => return true,
            '\u{202C}' | '\u{2069}' => {
                if open.pop().is_some_and(|from| contains_any(&line[from..at], "\" ' ` */ /* // #"))
                {
                    return true;
                }
            }
            _ => open.push(at),
        }
    }
    !open.is_empty()
}
