use std::fmt;

use pawl_core::{Result, count};
use pawl_ops::routes::{self, Route, Table};

use crate::Exit;
use crate::ui::{self, BOLD, DIM, UNSURE, Ui};

/// List the routes that the code serves, with their guards
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Read only the code, even if a command is configured to print OpenAPI
    #[arg(long)]
    fast: bool,
}

/// A longer path does not widen its column.
const MAX_WIDTH: usize = 60;

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let workspace = ui.workspace()?;
    let table = ui::with_checking(|caller| routes::run(&workspace, args.fast, &caller))?;
    ui.show(&table, |f| list(f, &table))?;
    Ok(Exit::Done)
}

fn list(f: &mut fmt::Formatter<'_>, table: &Table) -> fmt::Result {
    let width = |text: fn(&Route) -> &str| {
        let lengths = table.routes.iter().map(|it| text(it).chars().count());
        lengths.filter(|&it| it <= MAX_WIDTH).max().unwrap_or_default()
    };
    let (method_width, path_width, guard_width) =
        (width(|it| &it.method), width(|it| &it.path), width(guard));
    for route in &table.routes {
        let Route { method, path, file, line, .. } = route;
        let status = route.status.map_or("?".to_owned(), |it| it.to_string());
        write!(f, "{BOLD}{method:method_width$} {path:path_width$}{BOLD:#}  {status:3}  ")?;
        write!(f, "{:guard_width$}  {DIM}{file}:{line}{DIM:#}", guard(route))?;
        route.rate_limit.iter().try_for_each(|limit| write!(f, "  {limit}"))?;
        if !route.mounted {
            write!(f, "  {UNSURE}not mounted{UNSURE:#}")?;
        } else if let Some(earlier) = route.shadowed_by {
            write!(f, "  {UNSURE}shadowed by {}{UNSURE:#}", table.routes[earlier])?;
        }
        writeln!(f)?;
    }
    for it in &table.unresolved {
        writeln!(f, "{UNSURE}unresolved{UNSURE:#}: {}:{}: {}", it.file, it.line, it.cause)?;
    }
    let served = || table.routes.iter().filter(|it| it.mounted);
    let guarded = served().filter(|it| it.auth == Some(true)).count();
    let gap = if table.routes.is_empty() && table.unresolved.is_empty() { "" } else { "\n" };
    writeln!(f, "{gap}{} served, {guarded} with a guard", count(served().count(), "route"))
}

fn guard(route: &Route) -> &str {
    match route.auth {
        Some(true) => route.guards.first().map_or("guarded", String::as_str),
        Some(false) => "-",
        None => "?",
    }
}
