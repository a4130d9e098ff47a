//! The `pawl` command. It parses a call, runs an operation and renders the value.

mod commands;
mod dialect;
mod report;
mod ui;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use pawl_core::{Code, Error, Status};

use crate::commands::Command;
use crate::ui::Ui;

// Parsers allocate a great deal, and from every thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Says whether a change does what was promised without breaking or weakening anything.
#[derive(Parser)]
#[command(name = "pawl", version, max_term_width = 100, disable_help_subcommand = true)]
struct Cli {
    /// Run as if started in DIR
    #[arg(
        short = 'C',
        value_name = "DIR",
        global = true,
        default_value = ".",
        hide_default_value = true,
        display_order = 100
    )]
    dir: PathBuf,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

/// How the process ends.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Fail = 1,
    BadInput = 2,
    Unverified = 4,
}

impl From<Status> for Exit {
    fn from(verdict: Status) -> Self {
        match verdict {
            Status::Pass => Self::Done,
            Status::Fail => Self::Fail,
            Status::Unverified | Status::Skipped => Self::Unverified,
        }
    }
}

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        // A panic's own message may quote a user's file, and so a secret.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let error = Error::new(Code::Internal, "Pawl failed, and has no result")
            .cause(format!("a bug at {place}"));
        ui::print_error(&error.hint("please report it"));
    }));

    let matches = commands::grouped(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let ui = Ui { dir: cli.dir, json: cli.json };
    let exit =
        survive(|| cli.command.run(&ui)).unwrap_or(Ok(Exit::BadInput)).unwrap_or_else(|error| {
            ui.fail(&error);
            Exit::BadInput
        });
    ExitCode::from(exit as u8)
}

/// `None` if `work` panics, which the hook above has then reported.
fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).ok()
}
