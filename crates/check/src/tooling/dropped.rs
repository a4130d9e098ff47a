//! A tool that the base uses, and that the head would keep from having its say.

use pawl_core::{Gate, Rule, Severity, ToolConfig};
use pawl_index::{Ecosystem, paths};
use pawl_syntax::Span;
use pawl_tools::Job;

use crate::candidate::Candidate;
use crate::change::Change;
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check = Check { rules: &[&TOOL_DROPPED], run: Run::Change(run) };

static TOOL_DROPPED: Rule = Rule {
    gate: Gate::Tamper,
    name: "tool-dropped",
    severity: Severity::Review,
    summary: "The project stops using a test runner, type checker or linter.",
    explanation: "\
Pawl runs the tools that the head uses, so removing a tool's settings would switch its gate off. \
Replacing it with another passes. Editing the script behind a `[tools]` command counts too.",
    example: "\
--- pytest.ini
-[pytest]
--- test_cart.py
 def test_total():
     assert total([1, 2]) == 3",
    help: "restore it, and mend what it finds",
};

fn run(change: &Change<'_>) -> Report {
    let tools = change.policy.tools();
    let edited = change.all_edits().filter_map(|edit| Some(edit.base?.path()));
    let edited: Vec<_> = edited.collect();
    let mut found: Vec<_> = (change.policy.base.config.tools.iter())
        .filter_map(|(name, tool)| {
            let path = script(tool.get_ref()).filter(|path| edited.contains(&&**path))?;
            flag(change, &path, format!("this change alters the script of the tool `{name}`"))
        })
        .collect();

    let may_be_setting =
        |path: &&str| Ecosystem::of_source(path).is_none() || paths::name(path).contains("conf");
    let settings: Vec<_> = edited.into_iter().filter(may_be_setting).collect();
    for gate in [Gate::Tests, Gate::Types, Gate::Lint] {
        for (job, paths) in Job::find(change.base, gate, &tools, &settings) {
            let Some(path) = paths.iter().find(|path| job.tool.is_setting(path)) else { continue };
            if job.config.is_some() || job.applies_to(change.head) {
                continue;
            }
            let files = change.head.files(&job.folder).map(|file| file.path());
            let is_read =
                |path: &&str| job.tool.reads(path) && (gate != Gate::Tests || paths::is_test(path));
            let left: Vec<_> = files.filter(is_read).collect();
            if !left.is_empty() && Job::find(change.head, gate, &tools, &left).is_empty() {
                found.extend(flag(
                    change,
                    path,
                    format!("after this change, {job} no longer runs"),
                ));
            }
        }
    }
    found.into()
}

fn flag(change: &Change<'_>, path: &str, message: String) -> Option<Candidate> {
    let file = change.head.file(path).or_else(|| change.base.file(path))?;
    Some(Candidate::new(&TOOL_DROPPED, &file, Span::default(), message))
}

/// The path of the program that `tool` starts, by itself or through an interpreter.
fn script(tool: &ToolConfig) -> Option<String> {
    let is_interpreter =
        |word| pawl_core::words::listed("sh bash python python3 node uv run", word);
    let mut words = tool.run.as_deref().filter(|_| tool.enabled)?.split_whitespace();
    let program = words.find(|&word| !is_interpreter(word) && !word.contains('='))?;
    paths::join(tool.dir.as_deref().unwrap_or_default(), program)
}
