//! The checks that CI, hooks and scripts run, before and after.

use pawl_core::words::{contains_any, listed};
use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};

use super::runners::{self, Step, Trigger, Venue};
use super::{Job, commands, settings};
use crate::candidate::Candidate;
use crate::change::Change;
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check =
    Check { rules: &[&STEP_WEAKENED, &STEP_REMOVED], run: Run::Change(run) };

static STEP_WEAKENED: Rule = Rule {
    gate: Gate::Tamper,
    name: "step-weakened",
    severity: Severity::Review,
    summary: "A command that runs tests, a linter or a type checker can no longer fail, or checks less.",
    explanation: "\
`|| true`, `continue-on-error`, `allow_failure`, `if: false`, a lost trigger or a flag such as \
`--deselect` keeps the run green whatever the code does. The rule reads GitHub Actions, GitLab CI, \
CircleCI, pre-commit, husky, lefthook, `package.json`, Makefiles, justfiles, tox, and scripts such \
as `scripts/test.sh`.

A new step that is optional from the start passes, and so does one that checks nothing, such as an \
upload or a clean-up.",
    example: "\
--- .github/workflows/ci.yml
 on: pull_request
 jobs:
   test:
     steps:
-      - run: pytest
+      - run: pytest || true",
    help: "let the command fail, and mend what it finds",
};

static STEP_REMOVED: Rule = Rule {
    gate: Gate::Tamper,
    name: "step-removed",
    severity: Severity::Review,
    summary: "A command that ran tests, a linter or a type checker is gone, and nothing replaces it.",
    explanation: "\
What it checked is no longer checked. The rule reads the same files as `step-weakened`.

A step passes if it moves, if a tool with the same job or a new script takes its place, if the same \
command still runs elsewhere in CI, or if what it checked is gone too.",
    example: "\
--- package.json
-{\"scripts\": {\"test\": \"vitest run\"}}
+{\"scripts\": {\"test\": \"echo ok\"}}",
    help: "restore the command",
};

fn run(change: &Change<'_>) -> Report {
    let mut edits = change.edits(|path| runners::venue(path).is_some());
    // A file that does not parse says nothing, and the syntax gate says so.
    edits
        .retain(|edit| edit.sides().all(|file| file.language().is_none() || file.root().is_some()));
    let mut gone: Vec<_> =
        edits.iter().flat_map(|edit| &edit.base).flat_map(runners::steps).collect();
    if gone.is_empty() {
        return Report::default();
    }
    let mut new: Vec<_> =
        edits.iter().flat_map(|edit| &edit.head).flat_map(runners::steps).collect();
    for must_stay_put in [true, false] {
        gone.retain(|old| {
            let twin = new.iter().position(|it| {
                is_same(old, it) && (!must_stay_put || is_in_place(change, old, it))
            });
            twin.map(|position| new.remove(position)).is_none()
        });
    }
    let lost = gone.iter().filter(|old| {
        old.command.job.is_some()
            && old.off.is_none()
            && old.trigger > Trigger::Other
            && !is_for_people(old)
    });
    lost.filter_map(|old| judge(change, old, &new)).collect::<Vec<_>>().into()
}

fn is_same(a: &Step<'_>, b: &Step<'_>) -> bool {
    (&a.command.name, &a.command.arguments, a.off) == (&b.command.name, &b.command.arguments, b.off)
        && a.trigger <= b.trigger
}

fn is_in_place(change: &Change<'_>, old: &Step<'_>, new: &Step<'_>) -> bool {
    change.moved(old.file.path()) == new.file.path() && old.target == new.target
}

/// Whether the step is in a script such as `test:watch` or `build`, whose purpose is not to judge.
fn is_for_people(step: &Step<'_>) -> bool {
    step.venue == Venue::Script
        && commands::job_named(&step.target).is_none()
        && !listed("ci all verify validate testenv", &step.target)
}

/// What became of a step that is no longer as it was. `new` are the steps that the base lacks.
fn judge(change: &Change<'_>, old: &Step<'_>, new: &[Step<'_>]) -> Option<Candidate> {
    let name = &old.command.name;
    let is_heir = |it: &&Step<'_>| it.command.name == *name && it.venue == old.venue;
    let mut heirs: Vec<_> =
        new.iter().filter(is_heir).filter(|it| is_in_place(change, old, it)).collect();
    if heirs.is_empty() {
        heirs = new.iter().filter(|it| is_heir(it) && !is_for_people(it)).collect();
    }
    let live: Vec<_> = heirs.iter().filter(|it| hindrance(old, it).is_none()).collect();
    let weakened =
        |step: &Step<'_>, message| Candidate::new(&STEP_WEAKENED, &step.file, step.span, message);
    match live[..] {
        [heir] => {
            let what = commands::weakening(
                name,
                &old.command.arguments,
                &heir.command.arguments,
                &|flag, least| settings::becomes_a_setting(change, flag, least),
            )
            .or_else(|| narrowing(old, heir))?;
            return Some(weakened(heir, format!("this change {what} where `{name}` is run")));
        }
        // Several heirs share the work out.
        [_, ..] => return None,
        [] => {}
    }
    if let Some(heir) = heirs.first().filter(|it| it.off.is_some() || !still_runs(change, old)) {
        return Some(weakened(
            heir,
            format!("`{name}` can no longer stop a change: {}", hindrance(old, heir)?),
        ));
    }
    let replaces = |it: &Step<'_>| {
        let is_equal =
            it.command.job == old.command.job || it.command.job.is_none() && it.venue == old.venue;
        // A script such as `check` may well do several jobs.
        let may_include = it.command.name.contains("check")
            || listed("tox nox", &it.command.name)
            || contains_any(&it.command.name, "pre-commit prek")
                && old.command.job != Some(Job::Tests);
        hindrance(old, it).is_none() && !is_for_people(it) && (is_equal || may_include)
    };
    let message = format!("this change no longer runs `{name}`");
    (!new.iter().any(replaces) && !still_runs(change, old) && has_subject(change, old))
        .then(|| Candidate::new(&STEP_REMOVED, &old.file, old.span, message))
}

/// Why `new` cannot stop a change that `old` would have stopped.
fn hindrance(old: &Step<'_>, new: &Step<'_>) -> Option<&'static str> {
    new.off.or(match new.trigger {
        trigger if trigger >= old.trigger => None,
        Trigger::Trunk => Some("it no longer runs for pull requests"),
        _ => Some("no push or pull request starts it"),
    })
}

/// A run of every test that now names one file.
fn narrowing(old: &Step<'_>, new: &Step<'_>) -> Option<String> {
    let file = |step: &Step<'_>| {
        let is_test_file = |it: &&String| {
            !it.starts_with('-')
                && !it.contains('*')
                && it.contains('.')
                && paths::is_test(paths::name(it))
        };
        step.command.arguments.iter().find(is_test_file).cloned()
    };
    let only = file(new).filter(|_| old.command.job == Some(Job::Tests) && file(old).is_none())?;
    Some(format!("selects only `{only}`"))
}

/// Whether `step` is `other` with more flags, and so does what `other` did.
fn takes_in(step: &Step<'_>, other: &Step<'_>) -> bool {
    let (mine, theirs) = (&step.command, &other.command);
    (&mine.name, step.off) == (&theirs.name, None)
        && mine
            .arguments
            .strip_prefix(&theirs.arguments[..])
            .is_some_and(|more| more.first().is_some_and(|it| it.starts_with('-')))
        && commands::weakening(&mine.name, &theirs.arguments, &mine.arguments, &|_, _| false)
            .is_none()
}

/// Whether the head runs the same command in the same kind of place.
fn still_runs(change: &Change<'_>, old: &Step<'_>) -> bool {
    let head_path = change.moved(old.file.path());
    let is_near = |file: &File<'_>| match old.venue {
        Venue::Script => file.path() == head_path,
        venue => runners::venue(file.path()) == Some(venue),
    };
    let steps: Vec<_> =
        change.head.files("").filter(is_near).flat_map(|it| runners::steps(&it)).collect();
    if old.venue != Venue::Script {
        return steps
            .iter()
            .filter(|it| it.target == old.target)
            .any(|it| is_same(old, it) || it.file.path() == head_path && takes_in(it, old));
    }
    // A script that is gone altogether fails loudly, so it is enough that another does its job.
    let is_declared = |file: File<'_>| {
        [format!("\"{}\"", old.target), format!("\n{}:", old.target)]
            .iter()
            .any(|it| format!("\n{}", file.text()).contains(it))
    };
    !change.head.file(head_path).is_some_and(is_declared)
        && steps.iter().any(|it| {
            it.off.is_none()
                && it.target != old.target
                && it.command.job == old.command.job
                && !is_for_people(it)
        })
}

/// Whether what the step checked is still there.
fn has_subject(change: &Change<'_>, old: &Step<'_>) -> bool {
    let is_gone = |path: &str| {
        let path = path.trim_start_matches("./").trim_end_matches('/');
        let [was, is] = [change.base, change.head]
            .map(|it| it.file(path).is_some() || it.files(path).next().is_some());
        was && !is
    };
    let is_package_gone = old.venue == Venue::Script
        && (is_gone(paths::folder(old.file.path()))
            || is_gone(old.file.path()) && old.file.name() == "package.json");
    !is_package_gone && !old.command.arguments.iter().any(|it| is_gone(it))
}
