//! How specs read in a terminal.

use std::fmt;

use pawl_core::{Result, count};
use pawl_ops::spec::Problem;
use pawl_ops::spec::inspect::{GoalSheet, Lint, Listing, Sheet, State};

use super::{heading, table};
use crate::Exit;
use crate::report::printable;
use crate::ui::{BAD, BOLD, DIM, GOOD, UNSURE, Ui};

pub(super) fn list(ui: &Ui, listing: &Listing) -> Result<Exit> {
    let mut rows = vec![heading("spec, status, goals, kept, broken, unknown, approved by")];
    rows.extend(listing.specs.iter().map(|sheet| {
        let mut row =
            vec![sheet.id.clone(), sheet.status.to_string(), sheet.goals.len().to_string()];
        row.extend(
            [State::Kept, State::Broken, State::Unknown]
                .map(|state| sheet.count(state).to_string()),
        );
        let person = sheet.approval.as_ref().map_or("-", |approval| &approval.approved_by);
        row.push(format!(
            "{person}{}",
            if sheet.differs_from_approval { " (edited since)" } else { "" }
        ));
        row
    }));
    ui.show(listing, |f| {
        match (&listing.specs[..], &listing.unreadable[..]) {
            ([], []) => writeln!(f, "there is no spec yet; `pawl spec from-code` drafts some")?,
            ([], _) => {}
            _ => table(f, &rows)?,
        }
        listing.unreadable.iter().try_for_each(|it| problem(f, "error", it))
    })?;
    Ok(if listing.unreadable.is_empty() { Exit::Done } else { Exit::BadInput })
}

pub(super) fn show(ui: &Ui, sheet: &Sheet) -> Result<()> {
    ui.show(sheet, |f| {
        writeln!(
            f,
            "{BOLD}{}{BOLD:#} ({}): {}",
            printable(&sheet.id),
            sheet.status,
            printable(&sheet.summary)
        )?;
        writeln!(f, "{DIM}{}{DIM:#}", printable(&sheet.path))?;
        if let Some(approval) = &sheet.approval {
            let since = if sheet.differs_from_approval { ", and edited since" } else { "" };
            writeln!(
                f,
                "approved by {} at {}{since}",
                printable(&approval.approved_by),
                printable(&approval.approved_at)
            )?;
        }
        sheet.goals.iter().try_for_each(|it| writeln!(f).and_then(|()| goal(f, it)))
    })
}

pub(super) fn goal(f: &mut fmt::Formatter<'_>, goal: &GoalSheet) -> fmt::Result {
    let description = Some(&goal.description).filter(|it| !it.is_empty() && **it != goal.id);
    let description = description.map(|it| format!(": {}", printable(it))).unwrap_or_default();
    writeln!(f, "{BOLD}{}{BOLD:#}{description}", printable(&goal.id))?;
    for route in &goal.routes {
        let mut details = vec![format!("{}:{}", route.file, route.line)];
        details.extend(
            route
                .handler
                .iter()
                .filter(|it| !it.name.is_empty())
                .map(|it| format!("handler {}", it.name)),
        );
        details.push(match route.auth {
            Some(true) => format!("guard {}", route.guards.join(" and ")),
            Some(false) => "no guard".to_owned(),
            None => "guard unknown".to_owned(),
        });
        details.push(
            route.status.map_or("status unknown".to_owned(), |status| format!("status {status}")),
        );
        details.extend(route.rate_limit.map(|limit| limit.to_string()));
        writeln!(f, "  {DIM}{:9}  {}{DIM:#}", "code", printable(&details.join(", ")))?;
    }
    for held in &goal.promises {
        let (style, word) = match held.state {
            State::Kept => (GOOD, "kept"),
            State::NeedsRun => (DIM, "needs run"),
            State::Unknown => (UNSURE, "unknown"),
            State::Broken => (BAD, "broken"),
        };
        let promise =
            held.promise.strip_prefix(&format!("`{}` ", goal.id)).unwrap_or(&held.promise);
        let detail =
            held.detail.as_ref().map(|it| format!(": {}", printable(it))).unwrap_or_default();
        writeln!(f, "  {style}{word:9}{style:#}  {}{detail}", printable(promise))?;
    }
    Ok(())
}

pub(super) fn lint(ui: &Ui, lint: &Lint) -> Result<Exit> {
    ui.show(lint, |f| {
        lint.errors.iter().try_for_each(|it| problem(f, "error", it))?;
        lint.warnings.iter().try_for_each(|it| problem(f, "warning", it))?;
        let [errors, warnings] =
            [count(lint.errors.len(), "error"), count(lint.warnings.len(), "warning")];
        writeln!(f, "{errors} and {warnings} in {}", count(lint.specs, "spec"))
    })?;
    Ok(if lint.errors.is_empty() { Exit::Done } else { Exit::Fail })
}

fn problem(f: &mut fmt::Formatter<'_>, level: &str, problem: &Problem) -> fmt::Result {
    let style = if level == "error" { BAD } else { UNSURE };
    let [path, message, help] =
        [&problem.path, &problem.message, &problem.help].map(|it| printable(&pawl_ops::redact(it)));
    writeln!(
        f,
        "{style}{level}{style:#}: {path}:{}: {message}\n  {BOLD}help{BOLD:#}: {help}",
        problem.line
    )
}
