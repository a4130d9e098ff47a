//! Runs the checks and makes a verdict of what they found.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pawl_core::{
    Allowance, ChosenTests, Finding, Gap, Gate, GateResult, GoalResult, Id, Note, Result, Status,
    Verdict,
};
use pawl_git::Sides;
use pawl_index::{Index, Reader, on_pool};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::allowances::Allowances;
use crate::candidate::Candidate;
use crate::change::Change;
use crate::excerpt::{Censor, censor};
use crate::policy::Policy;
use crate::table::{CHECKS, Check};
use crate::{Context, debt, runner};

/// Judges a change.
pub fn check(sides: Sides, reader: &Arc<Reader>, context: &Context) -> Result<Verdict> {
    let [base, head] =
        [sides.base, sides.head].map(|snapshot| Index::new(reader.clone(), snapshot));
    let policy = Policy::read(&base, &head)?;
    let against =
        |base, policy| on_pool(|| Change::new(base, &head, &sides.history, policy, context));
    let change = against(&base, &policy);
    on_pool(|| crate::contract::validate(&change))?;
    context.progress.files.store(change.len(), Relaxed);
    let mut outcome = Outcome::of(&change);

    let parents: Vec<_> =
        sides.merged.into_iter().map(|parent| Index::new(reader.clone(), parent)).collect();
    let policies =
        parents.iter().map(|parent| Policy::read(parent, &head)).collect::<Result<Vec<_>>>()?;
    for (parent, policy) in parents.iter().zip(&policies) {
        outcome.keep_shared(&Outcome::of(&against(parent, policy)));
    }

    let mut allowances = Allowances::new(&base, &head, context);
    let findings = allowances.filter(outcome.findings, |finding| Some(finding.id))?;
    // What goes unchecked is never debt, so an allowance for it would otherwise hold for ever.
    let is_for_this_change = |id: &Id| base.file(&Allowance::path(*id)).is_none();
    let mut unverified =
        allowances.filter(outcome.gaps, |gap| Some(gap.id).filter(is_for_this_change))?;
    reader.finish()?;
    for Allowance { id, approved_by, reason, .. } in &allowances.waiting {
        let gate = findings
            .iter()
            .find(|it| it.id == *id)
            .map(|it| it.gate)
            .or(unverified.iter().find(|it| it.id == *id).map(|it| it.gate));
        let message = format!(
            "this change allows {id} ({approved_by}: \"{reason}\"), which counts once a maintainer approves it"
        );
        outcome.notes.extend(gate.map(|gate| Note { gate, message }));
    }

    let gaps = unverified.iter_mut();
    let words =
        gaps.flat_map(|it| [&mut it.message, &mut it.help].into_iter().chain(&mut it.detail));
    words.chain(outcome.notes.iter_mut().map(|it| &mut it.message)).for_each(censor);

    let gates = Gate::ALL.iter().map(|&gate| {
        let duration = outcome.durations.get(&gate);
        let status = if findings.iter().any(|it| it.gate == gate && it.blocks(context.strict)) {
            Status::Fail
        } else if unverified.iter().any(|gap| gap.gate == gate) {
            Status::Unverified
        } else {
            duration.map_or(Status::Skipped, |_| Status::Pass)
        };
        GateResult {
            name: gate,
            status,
            duration_ms: duration.map_or(0, |it| it.as_millis() as u64),
        }
    });
    let gates: Vec<_> = gates.collect();
    Ok(Verdict {
        verdict: gates.iter().map(|gate| gate.status).fold(Status::Pass, Status::max),
        base: base.snapshot().tree_id().to_string(),
        head: head.snapshot().tree_id().to_string(),
        files: change.len(),
        gates,
        findings,
        unverified,
        allowed: allowances.used(),
        notes: outcome.notes,
        tests: outcome.tests,
        goals: outcome.goals,
        debt: outcome.debt,
        strict: context.strict,
    })
}

/// What is new against one base.
#[derive(Default)]
struct Outcome {
    findings: Vec<Finding>,
    gaps: Vec<Gap>,
    notes: Vec<Note>,
    tests: Vec<ChosenTests>,
    goals: Vec<GoalResult>,
    debt: usize,
    /// Has every gate that ran.
    durations: FxHashMap<Gate, Duration>,
}

impl Outcome {
    fn of(change: &Change<'_>) -> Self {
        let is_on = |check: &&Check| {
            change.context.selects(check.gate()) && change.policy.enables(check.gate())
        };
        let checks: Vec<_> = CHECKS.iter().copied().filter(is_on).collect();
        let mut outcome = Self::default();
        let mut new = Vec::new();
        for (check, (report, duration)) in checks.iter().zip(runner::run(change, &checks)) {
            *outcome.durations.entry(check.gate()).or_default() += duration;
            outcome.gaps.extend(report.gaps);
            outcome.notes.extend(report.notes);
            outcome.tests.extend(report.tests);
            outcome.goals.extend(report.goals);
            let head = report.head.into_iter().filter_map(|candidate| {
                let severity = change.policy.severity(candidate.rule, candidate.severity)?;
                Some(Candidate { severity, ..candidate })
            });
            let head: Vec<_> = head.collect();
            let found = head.len();
            let fresh = debt::subtract(change, head, &report.base);
            outcome.debt += found - fresh.len();
            new.extend(fresh);
        }
        crate::tooling::drop_echoes(&mut new);
        outcome.findings =
            if new.is_empty() { Vec::new() } else { on_pool(|| findings(change, new)) };
        // Every check stumbles over the same file.
        let mut seen = FxHashSet::default();
        outcome.gaps.retain(|gap| seen.insert(gap.id));
        outcome
    }

    /// Keeps what is new against another parent of the merge too.
    fn keep_shared(&mut self, other: &Self) {
        let ids: FxHashSet<_> = other
            .findings
            .iter()
            .map(|it| it.id)
            .chain(other.gaps.iter().map(|it| it.id))
            .collect();
        let found = self.findings.len();
        self.findings.retain(|finding| ids.contains(&finding.id));
        self.gaps.retain(|gap| ids.contains(&gap.id));
        self.debt += found - self.findings.len();
    }
}

/// The findings that `candidates` stand for, the most urgent first.
fn findings(change: &Change<'_>, mut candidates: Vec<Candidate>) -> Vec<Finding> {
    candidates.sort_by(|a, b| {
        (a.path(), a.entry.id, a.span, a.identity()).cmp(&(
            b.path(),
            b.entry.id,
            b.span,
            b.identity(),
        ))
    });
    candidates
        .dedup_by(|a, b| (&a.entry, a.span, a.identity()) == (&b.entry, b.span, b.identity()));

    // Findings that are alike in every way differ by their turn in the file.
    let mut turns: FxHashMap<_, usize> = FxHashMap::default();
    let named = candidates.iter().map(|candidate| {
        let (rule, key) = candidate.identity();
        let turn =
            turns.entry((rule, key, candidate.path())).and_modify(|turn| *turn += 1).or_default();
        (Id::of(&[rule, candidate.path(), key, &turn.to_string()]), candidate)
    });
    let named: Vec<_> = named.collect();
    let files = named.par_chunk_by(|(_, a), (_, b)| a.entry == b.entry);
    let mut findings: Vec<_> = files.flat_map_iter(|file| findings_of_file(change, file)).collect();
    findings.sort_by(|a, b| {
        let order = |it: &Finding| (Reverse(it.severity), it.gate);
        (order(a), &a.path, a.line).cmp(&(order(b), &b.path, b.line))
    });
    findings
}

fn findings_of_file(change: &Change<'_>, candidates: &[(Id, &Candidate)]) -> Vec<Finding> {
    let entry = &candidates[0].1.entry;
    let Some(file) = change.head.open(entry) else { return Vec::new() };
    let removed = change.head.snapshot().get(entry.path()) != Some(entry);
    let censor = Censor::new(&file);
    let findings = candidates.iter().map(|&(id, candidate)| {
        let Candidate { rule, severity, span, .. } = *candidate;
        let line_start = file.line_span(span.start).start as usize;
        let indent = file.text().get(line_start..span.start as usize).unwrap_or_default();
        Finding {
            id,
            gate: rule.gate,
            rule: rule.name.to_owned(),
            severity,
            path: entry.path().to_owned(),
            line: file.line_at(span.start),
            column: indent.chars().count() as u32 + 1,
            message: censor.message(&candidate.message),
            help: censor.message(candidate.help.as_deref().unwrap_or(rule.help)),
            excerpt: censor.excerpt(span, removed),
            detail: candidate.detail.as_ref().map(|it| {
                it.lines().map(|line| censor.message(line)).collect::<Vec<_>>().join("\n")
            }),
        }
    });
    findings.collect()
}
