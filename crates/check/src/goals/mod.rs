//! Gate `goals`: a spec's commands succeed, and its requests get the promised answers.

mod probe;
mod trial;

use pawl_core::{Config, Gap, Gate, GoalResult, Rule, Severity, Status};
use pawl_index::Index;
use pawl_spec::{Goal, Spec, Verification};
use pawl_tools::{Failure, Job, Order, Side};

pub use self::probe::probe;
use self::trial::{Trial, Tried};
use crate::candidate::Candidate;
use crate::change::Change;
use crate::contract::{binds, is_named};
use crate::table::{Check, Report, Run};
use crate::tooling::{Tooling, failure, gap};

pub(crate) static CHECK: Check = Check { rules: &[&GOAL_UNMET], run: Run::Tools(run) };

static GOAL_UNMET: Rule = Rule {
    gate: Gate::Goals,
    name: "goal-unmet",
    severity: Severity::Error,
    summary: "A spec's command or request does not give what the spec promises.",
    explanation: "\
The `cli` goals of the active specs run in a shadow, and their `http` goals are sent to the \
application that `goals.serve` starts. A goal that the base misses in the same way is debt, unless \
`--spec` names its spec.",
    example: "",
    help: "make the goal hold; `pawl goal logs` shows what happened",
};

/// One verification of one goal.
struct Due<'a> {
    /// The side whose spec this is.
    index: &'a Index,
    spec: &'a Spec,
    goal: &'a Goal,
    trial: Trial,
}

fn run(tooling: &Tooling<'_>) -> Report {
    let change = tooling.change;
    // Gate `contract` reports the specs that cannot be read.
    let specs = [change.head, change.base].map(|side| {
        pawl_index::on_pool(|| pawl_spec::read_all(side).into_iter().flatten().collect::<Vec<_>>())
    });
    let serve = change.policy.base.config.goals.serve.as_ref().or(change
        .policy
        .head
        .config
        .goals
        .serve
        .as_ref());
    let (due, unsendable): (Vec<_>, Vec<_>) =
        due(change, &specs).into_iter().partition(|it| serve.is_some() || !it.trial.is_request());
    let mut report = Report::default();
    report.gaps.extend(unsendable.iter().find(|it| it.trial.needs_an_answer()).map(|it| {
        let help = format!("set `serve` under `[goals]` in `{}` to a command that starts the application on `$PORT`", Config::PATH);
        Gap::new(Gate::Goals, Some(&it.spec.path), format!("only the running application can show goal {} of `{}`", it.goal.id, it.spec.id), help)
    }));
    if due.is_empty() {
        return report;
    }

    let job = job(serve, &due);
    let on = |side| {
        tooling
            .workshop
            .run(Order { job: &job, side, targets: &[] })
            .and_then(|it| results(&it.printed, due.len()))
    };
    let head = match on(Side::Head) {
        Ok(head) => head,
        Err(failure) => return Report { gaps: vec![gap(&job, failure)], ..report },
    };
    let has_base =
        head.iter().any(|it| it.fault.is_some()) && !change.base.snapshot().entries().is_empty();
    let base = has_base.then(|| on(Side::Other(change.base)).ok()).flatten();
    for (position, (due, tried)) in due.iter().zip(head).enumerate() {
        let before = base.as_ref().map(|base| &base[position]);
        let status = judge(change, due, &tried, before, &mut report);
        let Due { spec, goal, .. } = due;
        report.goals.push(GoalResult {
            spec: spec.id.clone(),
            goal: goal.id.clone(),
            description: goal.description.clone(),
            status,
            fault: tried.fault,
            log: tried.log,
        });
    }
    report
}

/// Adds to `report` what one goal's result means, given the base's if that was tried.
fn judge(
    change: &Change<'_>,
    due: &Due<'_>,
    tried: &Tried,
    before: Option<&Tried>,
    report: &mut Report,
) -> Status {
    let Due { index, spec, goal, .. } = due;
    let (Some(fault), Some(file)) = (&tried.fault, index.file(&spec.path)) else {
        return Status::Pass;
    };
    let detail = Some(tail(&tried.log)).filter(|it| !it.is_empty());
    let lack = |tried: &Tried| {
        tried.never_ran.then_some("install what it needs, or mend the command").or(tried
            .fault
            .as_ref()
            .and(failure::lack(&tried.log))
            .map(|(_, cure)| cure))
    };
    if let Some(cure) = lack(tried).filter(|_| before.is_none_or(|it| lack(it).is_some())) {
        let gap = Gap::new(
            Gate::Goals,
            Some(&spec.path),
            format!("goal {} of `{}` could not be tried: {fault}", goal.id, spec.id),
            cure,
        );
        report.gaps.push(Gap { detail, ..gap });
        return Status::Unverified;
    }
    let candidate = |fault: &str| {
        let candidate = Candidate::new(
            &GOAL_UNMET,
            &file,
            goal.span,
            format!("goal {} of `{}` does not hold: {fault}", goal.id, spec.id),
        );
        candidate.key(format!("{} {} {}", spec.id, goal.id, failure::signature(fault))).movable()
    };
    report.head.push(candidate(fault).detail(detail));
    let is_old = !is_named(change, spec) && change.base.file(&spec.path).is_some();
    report.base.extend(before.and_then(|it| it.fault.as_deref()).filter(|_| is_old).map(candidate));
    Status::Fail
}

/// What the head's specs ask for, and then what else the base's did.
fn due<'a>(change: &Change<'a>, [head, base]: &'a [Vec<Spec>; 2]) -> Vec<Due<'a>> {
    let is_reapproved = |old: &Spec| {
        head.iter().any(|new| {
            new.id == old.id
                && (new.approval != old.approval || new.status == pawl_spec::Status::Retired)
        })
    };
    let specs = head
        .iter()
        .map(|it| (change.head, it))
        .chain(base.iter().filter(|it| !is_reapproved(it)).map(|it| (change.base, it)));
    let mut due: Vec<Due<'_>> = Vec::new();
    for (index, spec) in specs.filter(|(_, spec)| binds(change, spec)) {
        let verifications =
            spec.goals.iter().flat_map(|goal| goal.verifications.iter().map(move |it| (goal, it)));
        for (goal, trial) in
            verifications.filter_map(|(goal, it): (_, &Verification)| Some((goal, Trial::of(it)?)))
        {
            let is_known = std::ptr::eq(index, change.base)
                && due.iter().any(|it| it.spec.id == spec.id && it.trial == trial);
            due.extend((!is_known).then_some(Due { index, spec, goal, trial }));
        }
    }
    due
}

/// Pawl runs itself in the sandbox, since only there can it reach the application.
fn job(serve: Option<&String>, due: &[Due<'_>]) -> Job {
    let own =
        std::env::current_exe().ok().filter(|it| it.file_stem().is_some_and(|name| name == "pawl"));
    let program = own.map_or("pawl".to_owned(), |it| it.to_string_lossy().into_owned());
    let trials = due.iter().map(|it| serde_json::json!(it.trial).to_string());
    let words =
        [program, "goal".into(), "probe".into(), "--".into(), serve.cloned().unwrap_or_default()];
    Job::goals(&words.into_iter().chain(trials).collect::<Vec<_>>())
}

fn results(printed: &str, count: usize) -> Result<Vec<Tried>, Failure> {
    let results = serde_json::from_str::<Vec<Tried>>(printed).ok().filter(|it| it.len() == count);
    results.ok_or_else(|| Failure {
        what: "gave no result".into(),
        words: String::new(),
        cure: "put the same version of `pawl` on the PATH".into(),
    })
}

fn tail(log: &str) -> String {
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(12)..].join("\n")
}
