//! The gate `contract`: code keeps what its specs promise, and specs keep their promises too.

mod holding;
mod rules;
mod scope;
mod weakening;

use pawl_core::{Error, Gap, Gate, Result, Severity};
use pawl_index::Index;
use pawl_spec::{Code, FOLDER, Problem, Spec, Status};

use self::rules::{
    PROMISE_BROKEN, ROUTE_UNCOVERED, SPEC_UNAPPROVED, SPEC_UNREADABLE, SPEC_WEAKENED,
};
use self::scope::Scope;
use self::weakening::Ledger;
use crate::candidate::Candidate;
use crate::change::Change;
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check = Check {
    rules: &[&PROMISE_BROKEN, &SPEC_WEAKENED, &SPEC_UNAPPROVED, &SPEC_UNREADABLE, &ROUTE_UNCOVERED],
    run: Run::Change(run),
};

/// One side of the change.
struct Side<'a> {
    specs: &'a [Spec],
    code: Code<'a>,
    /// The promises that bind.
    binding: Ledger<'a>,
}

struct Contract<'a> {
    change: &'a Change<'a>,
    base: Side<'a>,
    head: Side<'a>,
    /// Whether the two sides have tables of routes. If not, no promise about one is in question.
    has_routes: bool,
}

/// Refuses a `--spec` that would hold the change to nothing.
pub(crate) fn validate(change: &Change<'_>) -> Result<()> {
    if change.context.specs.is_empty() {
        return Ok(());
    }
    let runs = |gate| change.context.selects(gate) && change.policy.enables(gate);
    if !(runs(Gate::Contract) || change.context.only == [Gate::Goals]) {
        return Err(Error::usage("a spec is named, but the gate `contract` does not run")
            .hint("leave that gate on, and do not skip it"));
    }
    let specs = pawl_spec::read_all(change.head);
    for name in &change.context.specs {
        match Spec::find(specs.iter().flatten(), name) {
            Ok(spec) if spec.status == Status::Retired => {
                return Err(Error::usage(format!("the spec `{name}` is retired"))
                    .hint("name a draft or an active spec"));
            }
            // It may be the one that cannot be read, which fails the verdict.
            Err(error) if specs.iter().all(Result::is_ok) => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

fn run(change: &Change<'_>) -> Report {
    let [old, new] = [change.base, change.head].map(|side| side.snapshot().below(FOLDER));
    if old.is_empty() && new.is_empty() {
        return Report::default();
    }
    // As in `api`, a guard that the change itself names would let it through.
    let config =
        &if old.is_empty() { &change.policy.head } else { &change.policy.base }.config.routes;
    let has_same_specs = old == new && change.context.specs.is_empty();
    let has_same_routes = pawl_routes::is_unchanged(change.base, change.head, config);
    let has_routes = !(has_same_specs && has_same_routes);
    let [base_table, head_table] = &match has_routes {
        true => pawl_routes::tables(change.base, change.head, config),
        false => Default::default(),
    };

    let scope = match (has_same_specs, has_same_routes) {
        (true, true) => Scope::NoRoutes,
        (true, false) if !change.context.strict => Scope::between(base_table, head_table),
        _ => Scope::All,
    };
    let (head_specs, problems) = scope.read(change.head);
    let changed = (old != new).then(|| scope.read(change.base).0);
    let base_specs = changed.as_ref().unwrap_or(&head_specs);
    let side = |index, specs, table| Side {
        specs,
        code: Code::new(index, table),
        binding: Ledger::new(specs.iter().filter(|spec| binds(change, spec))),
    };
    let (base, head) =
        (side(change.base, base_specs, base_table), side(change.head, &head_specs, head_table));
    let contract = Contract { change, base, head, has_routes };

    let mut report = contract.hold();
    if old != new {
        report.head.extend(contract.edits(&problems));
        report.head.extend(head_specs.iter().flat_map(|spec| doubts(change.head, spec)));
        report.base.extend(base_specs.iter().flat_map(|spec| doubts(change.base, spec)));
    }
    if change.context.strict && has_routes && !head_specs.is_empty() {
        report.head.extend(contract.uncovered(&contract.head, change.head));
        report.base.extend(contract.uncovered(&contract.base, change.base));
    }
    for problem in problems {
        match unreadable(change.head, &problem) {
            Some(candidate) => report.head.push(candidate),
            None => {
                let message = format!("`{}` cannot be read: {}", problem.path, problem.message);
                report.gaps.push(Gap::new(
                    Gate::Contract,
                    Some(&problem.path),
                    message,
                    problem.help,
                ));
            }
        }
    }
    report
}

pub(crate) fn binds(change: &Change<'_>, spec: &Spec) -> bool {
    spec.status == Status::Active || spec.status == Status::Draft && is_named(change, spec)
}

pub(crate) fn is_named(change: &Change<'_>, spec: &Spec) -> bool {
    change.context.specs.iter().any(|name| spec.is_called(name))
}

fn unreadable(index: &Index, problem: &Problem) -> Option<Candidate> {
    let file = index.file(&problem.path)?;
    Some(
        Candidate::new(&SPEC_UNREADABLE, &file, problem.span, &problem.message).help(&problem.help),
    )
}

/// What the reader passed over.
fn doubts<'a>(index: &'a Index, spec: &'a Spec) -> impl Iterator<Item = Candidate> {
    spec.warnings
        .iter()
        .filter_map(|problem| Some(unreadable(index, problem)?.at_most(Severity::Warning)))
}

impl Contract<'_> {
    fn uncovered(&self, side: &Side<'_>, index: &Index) -> Vec<Candidate> {
        let specs = side.specs.iter().filter(|spec| spec.status != Status::Retired);
        let routes = side.code.uncovered(specs.flat_map(Spec::endpoints));
        let found = routes
            .into_iter()
            .filter(|route| !self.change.policy.ignores(&route.file))
            .filter_map(|route| {
                let file = index.file(&route.file)?;
                let span = file.span_at(route.line, 0);
                let candidate = Candidate::new(
                    &ROUTE_UNCOVERED,
                    &file,
                    span,
                    format!("no spec covers `{route}`"),
                );
                Some(candidate.key(format!("{} {}", route.method, route.shape())).movable())
            });
        found.collect()
    }
}
