//! The gates whose tools report faults at places in files.

use pawl_core::{Config, Gate, Note, Rule, Severity};
use pawl_index::Index;
use pawl_tools::{Job, Order, Side, Takes};

use super::{Tooling, concurrently, failure, gap, locate};
use crate::candidate::Candidate;
use crate::table::{Check, Report, Run};

macro_rules! gate {
    ($check:ident, $gate:ident, $name:literal, $severity:ident, $summary:literal, $explanation:literal, $help:literal) => {
        pub(crate) static $check: Check = {
            static RULE: Rule = Rule {
                gate: Gate::$gate,
                name: $name,
                severity: Severity::$severity,
                summary: $summary,
                explanation: $explanation,
                example: "",
                help: $help,
            };
            Check { rules: &[&RULE], run: Run::Tools(|tooling| run(tooling, &RULE)) }
        };
    };
}

gate!(
    FORMAT,
    Format,
    "unformatted",
    Error,
    "The project's formatter would change a file.",
    "A file that was not formatted before either is debt.",
    "run `pawl fix`"
);
gate!(
    LINT,
    Lint,
    "lint-finding",
    Error,
    "The project's linter reports something new.",
    "What the linter itself only warns about is a warning.",
    "mend it; `pawl fix` applies the linter's safe fixes"
);
gate!(
    TYPES,
    Types,
    "type-error",
    Error,
    "The project's type checker reports something new.",
    "It reads the whole project, so the error may be in a file that the change did not touch.",
    "mend the code or its types, and do not silence the checker"
);
gate!(
    BUILD,
    Build,
    "build-error",
    Error,
    "The project no longer compiles.",
    "Tests are compiled too. A warning of the compiler is a warning.",
    "mend it"
);
gate!(
    SAST,
    Sast,
    "weakness",
    Review,
    "The project's security rules match new code.",
    "Only rules that the repository holds are used, so nothing is downloaded.",
    "mend it, as the rule says"
);
gate!(
    DEAD_CODE,
    DeadCode,
    "unused-code",
    Review,
    "Code or a dependency is newly unused.",
    "That may be new code that nothing calls, or old code whose last caller went.",
    "use it, or remove it"
);
gate!(
    VULNERABILITIES,
    Vulnerabilities,
    "known-vulnerability",
    Review,
    "A new version of a dependency has a known vulnerability.",
    "An advisory for a version that the base has too is debt.",
    "move to a version that has the fix"
);

fn run(tooling: &Tooling<'_>, rule: &'static Rule) -> Report {
    let changed = tooling.changed();
    let mut jobs = tooling.jobs(rule.gate, &changed);
    // A project's types also break through what it imports from another.
    if jobs.iter().any(|(job, _)| job.tool.takes == Takes::Project && !job.folder.is_empty()) {
        let importers: Vec<_> = tooling.affected().importers().collect();
        let further = tooling
            .jobs(rule.gate, &importers)
            .into_iter()
            .filter(|(job, _)| job.tool.takes == Takes::Project && job.config.is_none());
        let further: Vec<_> = further
            .filter(|(job, _)| {
                !jobs
                    .iter()
                    .any(|(known, _)| (&known.name, &known.folder) == (&job.name, &job.folder))
            })
            .collect();
        jobs.extend(further);
    }
    concurrently(jobs, |(job, paths)| judge(tooling, rule, &job, &paths)).into_iter().collect()
}

/// What one job finds, given the changed `paths` of its project.
pub(super) fn judge(
    tooling: &Tooling<'_>,
    rule: &'static Rule,
    job: &Job,
    paths: &[&str],
) -> Report {
    let change = tooling.change;
    let is_whole =
        job.tool.takes != Takes::Files || paths.iter().any(|path| job.tool.is_setting(path));
    let is_target = |path: &&str| {
        !is_whole
            && job.tool.reads(path)
            && change.head.file(path).is_some_and(|file| change.is_written(&file))
    };
    let targets: Vec<_> = paths.iter().copied().filter(is_target).collect();
    if targets.is_empty() && !is_whole {
        return Report::default();
    }
    let mut report = match tooling.workshop.run(Order { job, side: Side::Head, targets: &targets })
    {
        Ok(found) => Report::from(candidates(change.head, rule, job, &found, paths)),
        Err(failure) => return Report { gaps: vec![gap(job, failure)], ..Report::default() },
    };
    report.head.retain(|it| {
        it.is_unplaced() || change.head.open(&it.entry).is_some_and(|file| change.is_written(&file))
    });

    // Findings may have moved here from any changed file.
    let earlier: Vec<_> = paths
        .iter()
        .copied()
        .filter(|path| !is_whole && job.tool.reads(path) && change.base.file(path).is_some())
        .collect();
    let has_base =
        !change.base.snapshot().below(&job.folder).is_empty() && (is_whole || !earlier.is_empty());
    if !report.head.is_empty() && has_base {
        match tooling.workshop.run(Order { job, side: Side::Other(change.base), targets: &earlier })
        {
            Ok(found) => report.base = candidates(change.base, rule, job, &found, paths),
            Err(failure) => report.notes.push(no_base(job, &failure.what)),
        }
    }
    report
}

pub(super) fn no_base(job: &Job, what: &str) -> Note {
    Note {
        gate: job.gate,
        message: format!(
            "on the base, {job} {what}, so all that it finds in the head counts as new"
        ),
    }
}

fn candidates(
    index: &Index,
    rule: &'static Rule,
    job: &Job,
    report: &pawl_tools::Report,
    paths: &[&str],
) -> Vec<Candidate> {
    let is_custom = job.config.as_ref().is_some_and(|it| it.run.is_some());
    let paths = if is_custom { &[Config::PATH] } else { paths };
    let failures = report.failures().map(|(test, words)| pawl_tools::Diagnostic {
        path: test.path.clone(),
        line: test.line,
        message: format!("{}: {words}", test.name),
        ..Default::default()
    });
    let found = report.diagnostics.iter().cloned().chain(failures).filter_map(|it| {
        let (file, span) = locate(index, &it.path, it.line, it.column, paths)?;
        let (first, detail) = failure::split(&it.message);
        let source = [&*job.name, &it.code].join(" ");
        let candidate =
            Candidate::new(rule, &file, span, format!("{}: {first}", source.trim())).detail(detail);
        let candidate = Candidate { source: Some((job.name.clone(), it.line)), ..candidate };
        let is_placed = file.path() == it.path;
        // With no place to go by, only the very same words are the same failure.
        let candidate = candidate.key(format!(
            "{source} {}",
            failure::signature(if is_placed { &first } else { &it.message })
        ));
        let candidate =
            if it.is_warning { candidate.at_most(Severity::Warning) } else { candidate };
        Some(if rule.gate == Gate::Format && is_placed { candidate } else { candidate.movable() })
    });
    found.collect()
}
