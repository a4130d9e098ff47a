//! What an audit says, for Markdown and HTML alike. In its text only backquotes mean anything.

use std::collections::BTreeMap;

use pawl_core::count;
use pawl_ops::audit::{Audit, Coverage};
use pawl_ops::spec::Status;
use pawl_ops::spec::inspect::State;
use pawl_ops::spec::log::{Action, Entry};

pub(super) struct Section {
    pub(super) title: &'static str,
    pub(super) note: String,
    pub(super) heading: Vec<&'static str>,
    pub(super) rows: Vec<Vec<String>>,
    /// Empty, or a bar for each row.
    pub(super) bars: Vec<Bar>,
}

/// The parts of a whole: each one's name and size.
pub(super) type Bar = Vec<(&'static str, usize)>;

pub(super) fn summary(audit: &Audit) -> String {
    let Coverage { routes, active, draft, guarded } = audit.coverage;
    let cut = match audit.files_left_out {
        0 => String::new(),
        files => {
            format!(" `--max-files` left out {}, so routes may be missing.", count(files, "file"))
        }
    };
    format!(
        "{} served from {}. Active specs cover {active} ({}%), drafts {draft}, and {guarded} have a guard.{cut}",
        count(routes, "route"),
        count(audit.files, "source file"),
        percent(active, routes),
    )
}

/// Rounded down, so that 100 means all.
pub(super) fn percent(part: usize, whole: usize) -> usize {
    (100 * part).checked_div(whole).unwrap_or(0)
}

pub(super) fn bar(coverage: &Coverage) -> Bar {
    vec![
        ("active", coverage.active),
        ("draft", coverage.draft),
        ("uncovered", coverage.routes - coverage.active - coverage.draft),
    ]
}

/// The sections that have something to say.
pub(super) fn sections(audit: &Audit) -> Vec<Section> {
    let entry_points = audit.entry_points.iter().map(|it| {
        vec![
            it.framework.clone(),
            place(&it.file, it.line),
            it.variable.as_ref().map(code).unwrap_or_default(),
        ]
    });
    let unreadable = audit
        .unreadable_specs
        .iter()
        .map(|it| vec![place(&it.path, it.line), pawl_ops::redact(&it.message).into_owned()]);
    let unresolved =
        audit.unresolved.iter().map(|it| vec![place(&it.file, it.line), it.cause.to_string()]);
    let mut sections = vec![
        section("Specs that cannot be read", "where, cause", unreadable),
        broken(audit),
        coverage("Frameworks", "framework", &audit.frameworks),
        section("Entry points", "framework, where, variable", entry_points),
        specs(audit),
        coverage("Coverage by area", "area", &audit.areas),
    ];
    sections.extend(
        (audit.packages.len() > 1)
            .then(|| coverage("Coverage by package", "package", &audit.packages)),
    );
    sections.extend([
        mutations(audit),
        history(audit),
        section("Not resolved", "where, cause", unresolved),
    ]);
    sections.retain(|it| !(it.rows.is_empty() && it.note.is_empty()));
    sections
}

fn section(
    title: &'static str,
    heading: &'static str,
    rows: impl Iterator<Item = Vec<String>>,
) -> Section {
    Section {
        title,
        note: String::new(),
        heading: heading.split(", ").collect(),
        rows: rows.collect(),
        bars: Vec::new(),
    }
}

fn coverage(
    title: &'static str,
    name: &'static str,
    groups: &BTreeMap<String, Coverage>,
) -> Section {
    let mut groups: Vec<_> = groups.iter().collect();
    groups.sort_by_key(|(_, coverage)| std::cmp::Reverse(coverage.routes));
    let rows = groups.iter().map(|(name, it)| {
        let counts = [it.routes, it.active, it.draft, it.routes - it.active - it.draft, it.guarded];
        [code(name)].into_iter().chain(counts.map(|count| count.to_string())).collect()
    });
    let mut section = section(title, "routes, active, draft, uncovered, guarded", rows);
    section.heading.insert(0, name);
    Section { bars: groups.iter().map(|(_, it)| bar(it)).collect(), ..section }
}

fn specs(audit: &Audit) -> Section {
    let states = [
        ("kept", State::Kept),
        ("broken", State::Broken),
        ("unknown", State::Unknown),
        ("unrun", State::NeedsRun),
    ];
    let sheets = || audit.specs.iter().filter(|sheet| sheet.status != Status::Retired);
    let rows = sheets().map(|sheet| {
        let status = format!(
            "{}{}",
            sheet.status,
            if sheet.differs_from_approval { ", edited since its approval" } else { "" }
        );
        let counts = states.map(|(_, state)| sheet.count(state).to_string());
        [code(&sheet.id), status, sheet.goals.len().to_string()].into_iter().chain(counts).collect()
    });
    Section {
        note: if audit.specs.is_empty() {
            "There is no spec yet. `pawl spec from-code` drafts some."
        } else {
            ""
        }
        .to_owned(),
        bars: sheets()
            .map(|sheet| states.map(|(name, state)| (name, sheet.count(state))).to_vec())
            .collect(),
        ..section(
            "Coverage by spec",
            "spec, status, goals, kept, broken, unknown, need a run",
            rows,
        )
    }
}

fn broken(audit: &Audit) -> Section {
    let sheets = audit.specs.iter().filter(|sheet| sheet.status != Status::Retired);
    let rows = sheets.flat_map(|sheet| {
        let promises = sheet
            .goals
            .iter()
            .flat_map(|goal| &goal.promises)
            .filter(|it| it.state == State::Broken);
        promises.map(|it| {
            vec![
                code(&sheet.id),
                sheet.status.to_string(),
                it.promise.clone(),
                it.detail.clone().unwrap_or_default(),
            ]
        })
    });
    section("Broken promises", "spec, status, promise, but", rows)
}

fn mutations(audit: &Audit) -> Section {
    let rows = audit.unguarded_mutations.iter().map(|route| {
        let guard = match route.auth {
            None => "unknown",
            Some(_) if route.public => "open on purpose",
            Some(_) => "none",
        };
        vec![code(route), place(&route.file, route.line), guard.to_owned()]
    });
    let note = match audit.unguarded_mutations.len() {
        0 => "None was found.",
        _ => {
            "These change something, and are not known to ask who is calling. A login or a sign-up belongs here."
        }
    };
    Section { note: note.to_owned(), ..section("Unguarded mutations", "route, where, guard", rows) }
}

fn history(audit: &Audit) -> Section {
    let rows = audit.history.iter().enumerate().map(|(position, entry)| {
        let last = audit.history[..position].iter().rfind(|it| it.task_id == entry.task_id);
        let commit = entry.commit.as_ref().map(|id| code(id.chars().take(8).collect::<String>()));
        let what = match (entry.action, last.map(|it| it.action)) {
            (Action::Retire, _) => "retired",
            (_, Some(Action::Approve)) if entry.dropped == 0 && !entry.added.is_empty() => {
                "tightened"
            }
            (_, Some(Action::Approve)) => "changed",
            _ if entry.forced => "activated without review",
            _ => "activated",
        };
        let person = entry.approved_by.clone().unwrap_or_default();
        vec![
            minute(&entry.timestamp),
            code(&entry.task_id),
            what.to_owned(),
            person,
            commit.unwrap_or_default(),
            changes(entry),
        ]
    });
    let note = audit
        .baseline
        .as_ref()
        .map(|time| format!("The first spec was drafted at {}. Times are in UTC.", minute(time)));
    Section {
        note: note.unwrap_or_default(),
        ..section("Since the baseline", "when, spec, what, by, commit, promises", rows)
    }
}

fn changes(entry: &Entry) -> String {
    let mut parts = vec![format!("{} in all", entry.promises.len())];
    parts.extend(entry.added.iter().map(|promise| format!("new: {promise}")));
    parts.extend((entry.dropped > 0).then(|| format!("{} taken back", entry.dropped)));
    parts.join("; ")
}

/// `2027-01-02 16:05`, from RFC 3339.
fn minute(timestamp: &str) -> String {
    timestamp.get(..16).unwrap_or(timestamp).replace('T', " ")
}

fn code(text: impl ToString) -> String {
    format!("`{}`", text.to_string().replace('`', "'"))
}

fn place(path: &str, line: u32) -> String {
    code(format!("{path}:{line}"))
}
