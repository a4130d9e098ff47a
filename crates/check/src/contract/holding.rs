//! Holds the head's code to the promises of both sides.

use pawl_core::{Gap, Gate, Note, Severity, count};
use pawl_index::Index;
use pawl_spec::{Goal, Outcome, Promise, Spec, Status};
use rustc_hash::FxHashSet;

use super::rules::PROMISE_BROKEN;
use super::weakening::Ledger;
use super::{Contract, binds, is_named};
use crate::candidate::Candidate;
use crate::table::Report;

/// A promise, and where it is made.
struct Held<'a> {
    index: &'a Index,
    spec: &'a Spec,
    goal: &'a Goal,
    promise: Promise,
    /// Whether the base made it too, so that its being broken there is debt.
    is_old: bool,
}

impl Contract<'_> {
    pub(super) fn hold(&self) -> Report {
        let mut held = Vec::new();
        let drafted =
            Ledger::new(self.base.specs.iter().filter(|spec| spec.status == Status::Draft));
        for spec in self.head.specs.iter().filter(|spec| spec.status != Status::Retired) {
            let earlier = if spec.status == Status::Active { &self.base.binding } else { &drafted };
            held.extend(spec.promises().map(|(goal, promise)| {
                let is_old = !is_named(self.change, spec) && earlier.makes(spec, &promise);
                Held { index: self.change.head, spec, goal, promise, is_old }
            }));
        }
        // The head may spell a promise so that other code keeps it.
        for spec in self.base.specs.iter().filter(|spec| spec.status == Status::Active) {
            let respelt = spec.promises().filter(|(_, it)| self.head.binding.respells(spec, it));
            held.extend(respelt.map(|(goal, promise)| Held {
                index: self.change.base,
                spec,
                goal,
                promise,
                is_old: true,
            }));
        }
        held.sort_by_key(|it| !binds(self.change, it.spec));

        let mut report = Report::default();
        let mut said = FxHashSet::default();
        for held in held.iter().filter(|it| !it.is_old || self.may_have_changed(&it.promise)) {
            let outcome = self.head.code.judge_since(&held.promise, Some(&self.base.code));
            let is_news = matches!(outcome, Outcome::Broken(_) | Outcome::Unknown(_));
            if is_news
                && said.insert((
                    held.promise.key(),
                    held.is_old,
                    held.promise.endpoint().map(|it| &it.file),
                ))
            {
                self.report(held, outcome, &mut report);
            }
        }
        report.notes.extend(self.head.specs.iter().filter_map(|spec| self.left_out(spec)));
        report
    }

    fn may_have_changed(&self, promise: &Promise) -> bool {
        match promise {
            Promise::Route(..) => self.has_routes,
            // Looking for a symbol may read the whole repository.
            Promise::Symbol(symbol) => {
                let name =
                    symbol.rsplit(|it: char| !it.is_alphanumeric()).next().unwrap_or_default();
                self.change
                    .all_edits()
                    .any(|edit| edit.base.is_some_and(|file| file.text().contains(name)))
            }
            _ => true,
        }
    }

    fn report(&self, held: &Held<'_>, outcome: Outcome, report: &mut Report) {
        let Held { index, spec, goal, promise, is_old } = held;
        let Some(file) = index.file(&spec.path) else { return };
        let before = self.base.code.judge(promise);
        let kind = if spec.status == Status::Active { "spec" } else { "draft" };
        let promised = format!("the {kind} `{}` promises that {promise}", spec.id);
        match outcome {
            Outcome::Broken(instead) => {
                let candidate = Candidate::new(
                    &PROMISE_BROKEN,
                    &file,
                    goal.span,
                    format!("{promised}, but {instead}"),
                );
                let candidate = match binds(self.change, spec) {
                    true => candidate.key(promise.key()),
                    false => candidate
                        .key(format!("draft {}", promise.key()))
                        .at_most(Severity::Warning)
                        .help(format!(
                            "build it, and check it with `pawl check --spec {}`",
                            spec.id
                        )),
                };
                if *is_old && matches!(before, Outcome::Broken(_)) {
                    report.base.push(candidate.clone());
                }
                report.head.push(candidate);
            }
            Outcome::Unknown(why) if binds(self.change, spec) => {
                let message = format!("{promised}, and that cannot be told: {why}");
                let message = pawl_secrets::redact(&message).into_owned();
                if is_named(self.change, spec) || !matches!(before, Outcome::Unknown(_)) {
                    let help = "write the code so that it shows this without being run";
                    report.gaps.push(Gap::new(Gate::Contract, Some(&spec.path), message, help));
                } else if !is_old {
                    report.notes.push(Note { gate: Gate::Contract, message });
                }
            }
            _ => {}
        }
    }

    /// Says which goals of a named spec this gate has no word on.
    fn left_out(&self, spec: &Spec) -> Option<Note> {
        let goals = spec.goals.iter().filter(|_| is_named(self.change, spec));
        let needs_run = |goal: &&Goal| {
            goal.promises().iter().any(|it| self.head.code.judge(it) == Outcome::NeedsRun)
        };
        let ids: Vec<_> = goals.filter(needs_run).map(|goal| &*goal.id).collect();
        (!ids.is_empty()).then(|| Note {
            gate: Gate::Contract,
            message: format!(
                "reading code cannot settle {} of `{}`: {}",
                count(ids.len(), "goal"),
                spec.id,
                ids.join(", ")
            ),
        })
    }
}
