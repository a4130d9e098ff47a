//! Gate `coverage`: tests run the lines that changed.

use std::collections::BTreeMap;

use pawl_core::{Gap, Gate, Note, Rule, Severity, count};
use pawl_index::{Ecosystem, File, paths};
use pawl_syntax::{Kind, Role};
use pawl_tools::{Coverage, Job, Order, Side};
use similar::{Algorithm, DiffTag};

use super::tests::plans;
use super::{Tooling, concurrently, gap};
use crate::candidate::Candidate;
use crate::change::Edit;
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check = Check { rules: &[&UNTESTED_LINES], run: Run::Tools(run) };

static UNTESTED_LINES: Rule = Rule {
    gate: Gate::Coverage,
    name: "untested-lines",
    severity: Severity::Review,
    summary: "Tests run too few of the lines that the change adds or alters.",
    explanation: "\
The share is taken over the executable lines that changed outside tests, and held against \
`coverage` in the configuration. With no such key, the gate is silent.",
    example: "",
    help: "add tests that run these lines",
};

fn run(tooling: &Tooling<'_>) -> Report {
    let change = tooling.change;
    let Some(threshold) = change.policy.coverage() else { return Report::default() };
    let mut edits =
        change.edits(|path| Ecosystem::of_source(path).is_some() && !paths::is_test(path));
    edits.retain(|edit| edit.head.is_some());
    if edits.is_empty() {
        return Report::default();
    }
    let measured = match measure(tooling, &edits) {
        Ok(measured) => measured,
        Err(gap) => return Report { gaps: vec![*gap], ..Report::default() },
    };

    let (mut total, mut untested) = (0, Vec::new());
    for (edit, file) in edits.iter().filter_map(|edit| Some((edit, edit.head.as_ref()?))) {
        let lines = match measured.get(file.path()) {
            Some(lines) => lines.clone(),
            // A test loads it, so the project's settings leave it out.
            None if tooling.affected().is_tested(file.path()) => continue,
            None => statements(file),
        };
        let mut changed = changed_lines(edit, file);
        changed.retain(|line| lines.contains_key(line));
        total += changed.len();
        changed.retain(|line| !lines[line]);
        untested.extend((!changed.is_empty()).then_some((file, changed)));
    }
    let tested = total - untested.iter().map(|(_, lines)| lines.len()).sum::<usize>();
    let Some(share) = (100 * tested).checked_div(total) else { return Report::default() };
    let message = format!(
        "tests run {tested} of {} ({share}%), and {threshold}% must be",
        count(total, "changed line")
    );
    untested.retain(|_| share < usize::from(threshold));
    Report {
        head: untested.iter().map(|(file, lines)| candidate(file, lines)).collect(),
        notes: vec![Note { gate: Gate::Coverage, message }],
        ..Report::default()
    }
}

/// What the gate's own commands report or, with none, the runs of gate `tests`.
fn measure(tooling: &Tooling<'_>, edits: &[Edit<'_>]) -> Result<Coverage, Box<Gap>> {
    let unmeasured = |what: String| {
        let cure = "add a tool with `gate = \"coverage\"` whose command writes LCOV or Cobertura to `{report}`";
        Box::new(Gap::new(Gate::Coverage, None, what, cure))
    };
    let sources: Vec<_> = edits.iter().map(Edit::path).collect();
    let own = tooling.jobs(Gate::Coverage, &sources);
    let runs: Vec<(Job, _)> = if own.is_empty() {
        let mut plans = plans(tooling);
        plans.retain(|plan| sources.iter().any(|path| plan.job.tool.reads(path)));
        concurrently(plans, |mut plan| {
            let answer = plan.run(tooling);
            (plan.job, answer)
        })
    } else {
        concurrently(own, |(job, _)| {
            let answer = tooling.workshop.run(Order { job: &job, side: Side::Head, targets: &[] });
            (job, answer)
        })
    };
    if runs.is_empty() {
        return Err(unmeasured("no test runner measures the changed files".to_owned()));
    }
    let mut measured = Coverage::new();
    for (job, answer) in runs {
        let report =
            answer.map_err(|failure| Gap { gate: Gate::Coverage, ..gap(&job, failure) })?;
        let files = report
            .coverage
            .as_ref()
            .ok_or_else(|| unmeasured(format!("{job} measured no coverage")))?;
        for (path, lines) in files {
            let all = measured.entry(path.clone()).or_default();
            lines.iter().for_each(|(&line, &is_run)| *all.entry(line).or_default() |= is_run);
        }
    }
    Ok(measured)
}

fn changed_lines(edit: &Edit<'_>, head: &File<'_>) -> Vec<u32> {
    let [old, new] = [edit.base.as_ref().map_or("", File::text), head.text()]
        .map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let steps = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let added = steps
        .iter()
        .filter(|step| step.tag() != DiffTag::Equal)
        .flat_map(similar::DiffOp::new_range);
    added.map(|line| line as u32 + 1).collect()
}

/// The executable lines of a file that no test loads, which most reports then leave out.
fn statements(file: &File<'_>) -> BTreeMap<u32, bool> {
    let bodies = file
        .code()
        .into_iter()
        .flat_map(|root| root.find(Kind::Function))
        .filter_map(|it| it.child(Role::Body));
    let statements =
        bodies.flat_map(|body| body.find(Kind::Block)).flat_map(pawl_syntax::Node::items);
    statements.map(|it| (file.line_at(it.span().start), false)).collect()
}

fn candidate(file: &File<'_>, lines: &[u32]) -> Candidate {
    let ranges = lines.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let message = format!(
        "no test runs {}: {}",
        count(lines.len(), "changed line"),
        ranges.collect::<Vec<_>>().join(", ")
    );
    let texts: Vec<_> = lines.iter().map(|&line| file.span_at(line, 0).of(file.text())).collect();
    Candidate::new(&UNTESTED_LINES, file, file.span_at(lines[0], 0), message).key(texts.join("\n"))
}
