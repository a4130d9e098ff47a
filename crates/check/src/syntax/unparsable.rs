//! Files that their own language refuses.

use pawl_core::words::{contains_any, listed};
use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::{Language, Span, SyntaxError, Tree};

use super::conflicts;
use crate::candidate::Candidate;
use crate::change::Edit;
use crate::table::{Check, Run};

pub(crate) static CHECK: Check = Check { rules: &[&UNPARSABLE], run: Run::File(in_file) };
pub(crate) static TEST_DATA: Check = Check { rules: &[&UNPARSABLE], run: Run::Edit(in_test_data) };

static UNPARSABLE: Rule = Rule {
    gate: Gate::Syntax,
    name: "unparsable",
    severity: Severity::Error,
    summary: "A source, JSON, YAML or TOML file does not parse.",
    explanation: "\
Nothing can run or read the file, and the other gates cannot see into it. Only the first error is \
shown. A file that did not parse before the change is debt.

Templates, JSON Lines, empty files and comments in the JSON files whose tools accept them pass. \
Input for tests may be invalid on purpose, so it counts only if it is data that parsed before.",
    example: "\
--- pricing.py
 def total(lines):
-    return sum(line.price for line in lines)
+    return sum(line.price * line.quantity for line in lines",
    help: "mend the file so that it parses",
};

fn in_file(file: &File<'_>) -> Vec<Candidate> {
    fault(file).filter(|_| !is_test_input(file)).into_iter().collect()
}

fn in_test_data(edit: &Edit<'_>) -> Vec<Candidate> {
    let Some((base, head)) = edit.both() else { return Vec::new() };
    let is_data = head.language().is_some_and(|language| !language.is_code());
    let was_sound = || is_test_input(head) && !says_invalid(head.path()) && base.root().is_some();
    is_data.then(|| fault(head)).flatten().filter(|_| was_sound()).into_iter().collect()
}

fn fault(file: &File<'_>) -> Option<Candidate> {
    // With the usual `skipLibCheck`, TypeScript lets these pass in a declaration file.
    let is_real = |error: &&SyntaxError| {
        file.language() != Some(Language::Declarations) || !error.message.contains("ambient")
    };
    let (span, cause) = match file.tree()?.errors().iter().find(is_real) {
        Some(error) => (error.span, error.message.lines().next().unwrap_or_default()),
        None if file.name() == "package.json" && file.text().trim().is_empty() => {
            (Span::default(), "it is empty")
        }
        None => return None,
    };
    let line = file.line_span(span.start).of(file.text());
    let is_excused =
        is_template(file, line) || is_dialect(file) || !conflicts::find(file).is_empty();
    // With one key for every error, a broken file stays debt however it is broken.
    let message = format!("the file does not parse: {cause}");
    (!is_excused).then(|| Candidate::new(&UNPARSABLE, file, span, message).key(""))
}

fn is_test_input(file: &File<'_>) -> bool {
    const FOLDERS: &str = "data cases resources samples inputs corpus ui compile-fail compile_fail";
    let path = file.path();
    let is_data = file.language().is_some_and(|language| !language.is_code());
    let is_test_itself = paths::is_test(file.name());
    let is_set_apart =
        || path.split('/').any(|folder| listed(FOLDERS, folder)) || says_invalid(path);
    paths::is_fixture(path)
        || paths::is_test(path) && (is_data || !is_test_itself) && is_set_apart()
}

fn says_invalid(path: &str) -> bool {
    const WORDS: &str = "invalid bad broken malformed corrupt corrupted truncated fail unparsable \
        unparseable syntax err error errors";
    path.to_ascii_lowercase().split(['/', '.', '_', '-']).any(|word| listed(WORDS, word))
}

/// Whether the file only takes on its language once it is rendered. `line` holds the first error.
fn is_template(file: &File<'_>, line: &str) -> bool {
    const FOLDERS: &str = "template templates _templates tmpl tpl j2 jinja skeleton boilerplate";
    let (path, text) = (file.path(), file.text());
    let is_statement =
        |line: &str| ["{%", "<%", "{{", "%{"].iter().any(|it| line.trim_start().starts_with(it));
    let has_slots =
        || contains_any(&text.replace("${{", ""), "{{ {% <%") || contains_any(line, "${ $( @ %");
    let is_named = path.split(['/', '.', '-']).any(|part| listed(FOLDERS, part));
    if contains_any(path, "{{ {%") || text.contains("cookiecutter.") && has_slots() {
        return true;
    }
    match file.language() {
        Some(Language::Yaml) => {
            is_named && has_slots()
                || text.lines().any(is_statement)
                || contains_any(line, "<%= {{- {{.")
                || line.contains("{{ .")
        }
        Some(language) if language.is_code() => {
            is_named && (contains_any(line, "{{ {% <% ${") || text.lines().any(is_statement))
        }
        _ => is_named && has_slots() || has_bare_slot(line),
    }
}

/// Whether a line of JSON or TOML has a slot outside its strings.
fn has_bare_slot(line: &str) -> bool {
    line.split('"')
        .step_by(2)
        .any(|bare| contains_any(bare, "{% <% ${") || bare.contains("{{") && bare.contains("}}"))
}

/// Whether the file is in another language that shares the extension.
fn is_dialect(file: &File<'_>) -> bool {
    let text = file.text();
    match file.language() {
        Some(Language::Json) => {
            let is_record = |line: &str| {
                line.starts_with(['{', '['])
                    && Tree::parse(Language::Json, line).is_ok_and(|it| it.errors().is_empty())
            };
            text.lines().filter(|line| !line.is_empty()).all(is_record) && !text.trim().is_empty()
        }
        Some(Language::JavaScript) => {
            text.contains("@flow") || file.index().file(".flowconfig").is_some()
        }
        // Qt keeps translations in `.ts` files.
        Some(Language::TypeScript) => text.starts_with("<?xml"),
        _ => false,
    }
}
