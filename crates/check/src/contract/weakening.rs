//! What the change did to the specs themselves.

use pawl_core::Severity;
use pawl_spec::{Outcome, Problem, Promise, Spec, Status};
use rustc_hash::FxHashMap;

use super::rules::{SPEC_UNAPPROVED, SPEC_WEAKENED};
use super::{Contract, binds};
use crate::candidate::Candidate;

/// The promises of some specs.
pub(super) struct Ledger<'a> {
    by_key: FxHashMap<String, Vec<(&'a Spec, Promise)>>,
    specs: Vec<&'a Spec>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(specs: impl Iterator<Item = &'a Spec>) -> Self {
        let specs: Vec<_> = specs.collect();
        let mut by_key: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &spec in &specs {
            spec.promises()
                .for_each(|(_, it)| by_key.entry(it.key()).or_default().push((spec, it)));
        }
        Self { by_key, specs }
    }

    /// Whether these specs make a promise of `of`, in any spelling or a tighter one.
    pub(super) fn makes(&self, of: &Spec, promise: &Promise) -> bool {
        let is_it = |spec: &Spec, made: &Promise| {
            made.implies(promise) && is_of_one_app((spec, made), (of, promise))
        };
        self.alike(promise).any(|(spec, made)| is_it(spec, made))
            || self
                .specs
                .iter()
                .flat_map(|spec| spec.goals.iter().map(move |goal| (spec, goal)))
                .any(|(spec, goal)| {
                    let is_near =
                        |endpoint| goal.requests().any(|http| http.endpoint.is_like(endpoint));
                    goal.settles(promise)
                        || promise.endpoint().is_some_and(is_near)
                            && goal.promises().iter().any(|made| is_it(spec, made))
                })
    }

    /// Whether they make it, but not in just these words.
    pub(super) fn respells(&self, of: &Spec, promise: &Promise) -> bool {
        !self.alike(promise).any(|(_, made)| made == promise) && self.makes(of, promise)
    }

    fn alike(&self, promise: &Promise) -> impl Iterator<Item = &(&'a Spec, Promise)> {
        self.by_key.get(&promise.key()).into_iter().flatten()
    }
}

/// Two apps may each promise `GET /health`, and then the one promise is not the other.
fn is_of_one_app(a: (&Spec, &Promise), b: (&Spec, &Promise)) -> bool {
    let [first, second] =
        [a.1, b.1].map(|promise| promise.endpoint().and_then(|it| it.file.as_ref()));
    a.0.id == b.0.id || first.zip(second).is_none_or(|(first, second)| first == second)
}

impl Contract<'_> {
    /// `problems` are the head's specs that cannot be read, and already fail.
    pub(super) fn edits(&self, problems: &[Problem]) -> Vec<Candidate> {
        let is_binding = |spec: &&Spec| binds(self.change, spec);
        let is_legible =
            |spec: &&Spec| problems.iter().all(|it| it.path != self.change.moved(&spec.path));
        let weakened: Vec<_> = self
            .base
            .specs
            .iter()
            .filter(is_binding)
            .filter(is_legible)
            .filter_map(|spec| Some((&spec.id, self.weakened(spec)?)))
            .collect();
        let others =
            self.head.specs.iter().filter(|spec| weakened.iter().all(|(id, _)| **id != spec.id));
        let unapproved: Vec<_> = others.filter_map(|spec| self.unapproved(spec)).collect();
        weakened.into_iter().map(|(_, candidate)| candidate).chain(unapproved).collect()
    }

    /// One finding for all that `spec` has lost. Its id does not depend on the code, so a person can
    /// let a promise go before the code follows.
    fn weakened(&self, spec: &Spec) -> Option<Candidate> {
        let dropped =
            spec.promises().filter(|(_, promise)| !self.head.binding.makes(spec, promise));
        let dropped: Vec<_> = dropped.collect();
        let broken = dropped.iter().find_map(|(goal, promise)| {
            match self.head.code.judge_since(promise, Some(&self.base.code)) {
                Outcome::Broken(instead)
                    if !matches!(self.base.code.judge(promise), Outcome::Broken(_)) =>
                {
                    Some((goal, promise, format!(", and the code no longer keeps it: {instead}")))
                }
                _ => None,
            }
        });
        let severity = if broken.is_some() { Severity::Error } else { Severity::Review };
        let (goal, promise, code) =
            broken.or_else(|| dropped.first().map(|(goal, it)| (goal, it, String::new())))?;

        let path = self.change.moved(&spec.path);
        let verb = match self.head.specs.iter().find(|it| it.path == path).map(|it| it.status) {
            None => "deletes",
            Some(Status::Retired) => "retires",
            Some(Status::Draft) if spec.status == Status::Active => "demotes",
            Some(_) => "weakens",
        };
        let more = if dropped.len() > 1 {
            format!(" (and {} more)", dropped.len() - 1)
        } else {
            String::new()
        };
        let message = format!(
            "this change {verb} the spec `{}`, which promised that {promise}{more}{code}",
            spec.id
        );
        // An allowance stays in the repository, and must not cover the same loss after a new approval.
        let since = spec.approval.as_ref().map_or("", |approval| &approval.approved_at);
        let keys: Vec<_> = dropped.iter().map(|(_, promise)| promise.key()).collect();
        let candidate =
            Candidate::new(&SPEC_WEAKENED, &self.change.base.file(&spec.path)?, goal.span, message);
        Some(
            candidate.key(format!("{since} {} {}", spec.hash(), keys.join("\n"))).at_most(severity),
        )
    }

    fn unapproved(&self, spec: &Spec) -> Option<Candidate> {
        let approved =
            |spec: &Spec| spec.approval.as_ref().and_then(|approval| approval.hash.clone());
        let mut earlier = self.base.specs.iter().filter(|it| it.status == Status::Active);
        let before =
            earlier.find(|it| it.id == spec.id || self.change.moved(&it.path) == spec.path);
        let is_erased = approved(spec).is_none() && before.is_some_and(|it| approved(it).is_some());
        if spec.status != Status::Active || !(is_erased || spec.differs_from_approval()) {
            return None;
        }
        let (what, severity) = match before.filter(|it| approved(it) == approved(spec)) {
            Some(before) if before.hash() == spec.hash() => return None,
            Some(_) => ("promises more than was approved", Severity::Warning),
            None if is_erased => ("has lost the hash of its approval", Severity::Review),
            None => ("does not promise what was approved", Severity::Review),
        };
        let message = format!("the spec `{}` {what}", spec.id);
        let candidate = Candidate::new(
            &SPEC_UNAPPROVED,
            &self.change.head.file(&spec.path)?,
            spec.span,
            message,
        );
        Some(
            candidate
                .key(spec.hash())
                .at_most(severity)
                .help(format!("have a person run `pawl spec approve {}`", spec.id)),
        )
    }
}
