use std::io::{self, IsTerminal, Write};
use std::process::Command;
use std::{env, fmt, fs};

use pawl_core::{Code, Error, Result};
use pawl_ops::Workspace;
use pawl_ops::spec::inspect::{GoalSheet, Sheet};
use pawl_ops::spec::review;

use super::{heading, inspect, table};
use crate::report::printable;
use crate::ui::{self, DIM, Ui};

/// Walk through the goals of the drafts, beside what the code does
///
/// For each: approve it, edit its spec in $EDITOR, skip it, approve the rest of its file, or quit.
/// Each answer is saved at once. A review never makes a spec active.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Mark every goal as reviewed, and ask nothing
    #[arg(long)]
    batch: bool,
    /// Review only this spec
    #[arg(long, value_name = "ID|PATH")]
    file: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Approve,
    Edit,
    Skip,
    File,
    Quit,
}

pub(super) fn run(args: &Args, ui: &Ui, workspace: &Workspace) -> Result<()> {
    let sheets = review::sheets(workspace, args.file.as_deref())?;
    let has_work = sheets.iter().flat_map(|sheet| &sheet.goals).any(|goal| !goal.is_reviewed);
    if has_work && !args.batch && !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return Err(Error::new(Code::NeedsPerson, "a review needs a terminal")
            .hint("run it in one, or pass `--batch` to mark every goal as reviewed"));
    }
    for sheet in &sheets {
        if walk(workspace, sheet.clone(), args.batch)? == Answer::Quit {
            break;
        }
    }
    let progress = sheets
        .iter()
        .map(|sheet| review::progress(workspace, &sheet.path))
        .collect::<Result<Vec<_>>>()?;
    let mut rows = vec![heading("spec, approved, skipped, left")];
    rows.extend(progress.iter().map(|it| {
        vec![it.id.clone(), it.approved.to_string(), it.skipped.to_string(), it.left.to_string()]
    }));
    ui.show(&serde_json::json!({ "specs": progress }), |f| {
        if progress.is_empty() {
            return writeln!(f, "there is no draft to review; `pawl spec from-code` makes some");
        }
        table(f, &rows)?;
        writeln!(f, "a review activates nothing; `pawl spec approve` does")
    })
}

/// Asks about each goal of one spec, and gives the last answer.
fn walk(workspace: &Workspace, mut sheet: Sheet, is_batch: bool) -> Result<Answer> {
    let mut answered: Vec<String> = Vec::new();
    loop {
        let left: Vec<_> = sheet
            .goals
            .iter()
            .filter(|goal| !goal.is_reviewed && !answered.contains(&goal.id))
            .collect();
        let Some(goal) = left.first() else { return Ok(Answer::File) };
        let answer = if is_batch { Answer::File } else { ask(&sheet, goal)? };
        let decided = match answer {
            Answer::Quit => return Ok(answer),
            Answer::Approve | Answer::Skip => &left[..1],
            Answer::File => &left[..],
            Answer::Edit => {
                edit(workspace, &sheet.path)?;
                sheet = review::sheets(workspace, Some(&sheet.path))?.pop().unwrap_or(sheet);
                continue;
            }
        };
        let ids: Vec<_> = decided.iter().map(|goal| &*goal.id).collect();
        review::record(workspace, &sheet.path, &ids, answer != Answer::Skip)?;
        answered.extend(ids.into_iter().map(str::to_owned));
    }
}

fn ask(sheet: &Sheet, goal: &GoalSheet) -> Result<Answer> {
    // The end of input reads like an empty answer, and must not be asked again for ever.
    const TRIES: usize = 3;
    let position = 1 + sheet
        .goals
        .iter()
        .position(|it| it.line == goal.line && it.id == goal.id)
        .unwrap_or_default();
    let place = format!(
        "{}:{}, goal {position} of {}",
        printable(&sheet.path),
        goal.line,
        sheet.goals.len()
    );
    _ = write!(
        anstream::stderr(),
        "\n{DIM}{place}{DIM:#}\n{}",
        fmt::from_fn(|f| inspect::goal(f, goal))
    );
    for _ in 0..TRIES {
        return Ok(
            match &*ui::ask("[a]pprove, [e]dit, [s]kip, approve the [f]ile, [q]uit?")?
                .to_lowercase()
            {
                "a" | "approve" => Answer::Approve,
                "e" | "edit" => Answer::Edit,
                "s" | "skip" => Answer::Skip,
                "f" | "file" => Answer::File,
                "q" | "quit" => Answer::Quit,
                _ => continue,
            },
        );
    }
    Ok(Answer::Quit)
}

/// Opens a copy of the spec, which replaces it only once it can be read.
fn edit(workspace: &Workspace, path: &str) -> Result<()> {
    let failed = |cause| Error::io("edit", path.as_ref(), cause);
    let copy =
        tempfile::Builder::new().suffix(".spec.yaml").tempfile().map_err(failed)?.into_temp_path();
    fs::write(&copy, review::text(workspace, path)?).map_err(failed)?;
    let mut editors = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env::var(name).ok());
    let editor =
        editors.find(|editor| !editor.trim().is_empty()).unwrap_or_else(|| "vi".to_owned());
    loop {
        // As in git, the editor is a piece of shell, so it may have arguments.
        let status = Command::new("sh")
            .args(["-c", &format!("{editor} \"$@\""), "sh"])
            .arg(&copy)
            .status()
            .map_err(failed)?;
        if !status.success() {
            ui::print_error(
                &Error::usage(format!("`{editor}` failed, so the spec is as it was"))
                    .hint("set `EDITOR`"),
            );
            return Ok(());
        }
        let Err(error) =
            review::rewrite(workspace, path, &fs::read_to_string(&copy).map_err(failed)?)
        else {
            return Ok(());
        };
        ui::print_error(&error);
        if !matches!(
            &*ui::ask("Edit again? If not, the edit is dropped. [y/N]")?.to_lowercase(),
            "y" | "yes"
        ) {
            return Ok(());
        }
    }
}
