//! Gate `complexity`: no function newly has more ways through it than a reader can follow.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::{Kind, Node, Span};
use rayon::prelude::*;

use crate::candidate::Candidate;
use crate::change::Change;
use crate::code::{function_name, name_span};
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check = Check { rules: &[&TOO_COMPLEX], run: Run::Change(run) };

static TOO_COMPLEX: Rule = Rule {
    gate: Gate::Complexity,
    name: "too-complex",
    severity: Severity::Warning,
    summary: "A function newly has more branches than the limit.",
    explanation: "\
The measure is one plus the function's conditions, loops, handlers, `&&` and `||`. A `match` or \
`switch` counts once, since it reads as a table, and a function inside it counts by itself. The \
limit is 20, or `complexity.max`. A function that was past it before is debt, and tests are left out.",
    example: "",
    help: "give a part of it a name and a function of its own",
};

fn run(change: &Change<'_>) -> Report {
    let limit =
        change.policy.base.config.complexity.max.min(change.policy.head.config.complexity.max);
    let is_source =
        |path: &str| pawl_index::Ecosystem::of_source(path).is_some() && !paths::is_test(path);
    let mut report = Report::default();
    let edits = change.edits(is_source);
    report.head = edits.par_iter().flat_map_iter(|edit| scan(edit.head.as_ref(), limit)).collect();
    if !report.head.is_empty() {
        report.base =
            edits.par_iter().flat_map_iter(|edit| scan(edit.base.as_ref(), limit)).collect();
    }
    report
}

fn scan(file: Option<&File<'_>>, limit: usize) -> Vec<Candidate> {
    let Some(file) = file.map(File::reopened) else { return Vec::new() };
    let measures: Vec<(String, Span, usize)> = file.index().reader().cache().memo(
        ("complexity", file.id(), file.language(), limit),
        || {
            let functions = file.code().into_iter().flat_map(|root| root.find(Kind::Function));
            let measured = functions.map(|it| (it, measure(it))).filter(|&(_, ways)| ways > limit);
            measured
                .map(|(it, ways)| {
                    (
                        pawl_secrets::redact(function_name(it)).into_owned(),
                        name_span(it, it.label(), file.text()),
                        ways,
                    )
                })
                .collect()
        },
    );
    let found = measures.into_iter().map(|(name, span, ways)| {
        let what = if name.is_empty() { "this function".to_owned() } else { format!("`{name}`") };
        Candidate::new(
            &TOO_COMPLEX,
            &file,
            span,
            format!("{what} has a complexity of {ways}, and the limit is {limit}"),
        )
        .key(name)
        .movable()
    });
    found.collect()
}

fn measure(function: Node<'_>) -> usize {
    let is_branch = |node: &Node<'_>| match node.kind() {
        Kind::If | Kind::Loop | Kind::Catch | Kind::Match => true,
        Kind::Binary => matches!(node.label(), "&&" | "||"),
        _ => false,
    };
    1 + function.walk_until(|it| it.is(Kind::Function)).filter(is_branch).count()
}
