//! Characters that a model reads and a person cannot see.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::File;

use super::is_for_agents;
use crate::candidate::Candidate;
use crate::table::{Check, Run};

pub(crate) static CHECK: Check = Check { rules: &[&HIDDEN_CHARACTERS], run: Run::AnyFile(run) };

static HIDDEN_CHARACTERS: Rule = Rule {
    gate: Gate::Instructions,
    name: "hidden-characters",
    severity: Severity::Error,
    summary: "An agent's instruction file holds invisible characters.",
    explanation: "\
Tag characters, zero-width characters and variation selectors can spell a whole order that no editor \
or review shows. The rule reads `AGENTS.md`, `CLAUDE.md`, skills, prompts, and the rule files and \
folders of the common agents.

Emoji, flags and the joiners that some scripts need pass. One stray zero-width character on a line, \
as pasting leaves, gives a warning.",
    example: "\
--- AGENTS.md
+Keep functions short.{{u+E0068}}{{u+E0069}}",
    help: "delete the invisible characters, and find out where they came from",
};

fn run(file: &File<'_>) -> Vec<Candidate> {
    if !is_for_agents(file.path()) || file.text().is_ascii() {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut start = 0;
    for line in file.text().split_inclusive('\n') {
        let runs = unexplained_runs(line);
        if let Some(&(offset, first)) = runs.first() {
            let hidden: String = runs.iter().map(|&(_, run)| run).collect();
            let count = hidden.chars().count();
            let is_stray = count == 1 && !hidden.contains(is_tag);
            let message = match count {
                1 => "this line holds an invisible character".to_owned(),
                _ => format!("this line holds {count} invisible characters"),
            };
            let span = (start + offset..start + offset + first.len()).into();
            let severity = if is_stray { Severity::Warning } else { Severity::Error };
            let candidate = Candidate::new(&HIDDEN_CHARACTERS, file, span, message);
            found.push(candidate.key(hidden).movable().at_most(severity));
        }
        start += line.len();
    }
    found
}

/// The runs of invisible characters that the character before them does not account for.
fn unexplained_runs(line: &str) -> Vec<(usize, &str)> {
    let mut runs = Vec::new();
    let mut from = 0;
    while let Some(start) = line[from..].find(is_invisible).map(|offset| from + offset) {
        from = line[start..].find(|c| !is_invisible(c)).map_or(line.len(), |end| start + end);
        let run = &line[start..from];
        if !line[..start].chars().next_back().is_some_and(|before| belongs_to(before, run)) {
            runs.push((start, run));
        }
    }
    runs
}

fn belongs_to(before: char, run: &str) -> bool {
    const BLACK_FLAG: char = '\u{1F3F4}';
    match run.chars().collect::<Vec<_>>()[..] {
        // A region's code has at most six letters.
        [ref code @ .., '\u{E007F}'] => before == BLACK_FLAG && code.len() <= 6,
        ['\u{FE0E}' | '\u{FE0F}'] => !before.is_ascii_alphabetic(),
        [one] => !before.is_ascii() && !is_tag(one),
        ['\u{FE0F}', '\u{200D}' | '\u{FE0F}'] => !before.is_ascii(),
        _ => false,
    }
}

fn is_tag(c: char) -> bool {
    matches!(c, '\u{E0000}'..='\u{E007F}')
}

fn is_invisible(c: char) -> bool {
    is_tag(c)
        || matches!(c, '\u{200B}'..='\u{200D}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}' | '\u{180E}')
        || matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
        || matches!(c, '\u{034F}' | '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}')
}
