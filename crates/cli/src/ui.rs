//! The terminal. Results go to standard output, and all else to standard error.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use pawl_core::{Code, Error, Result};
use pawl_ops::check::{Caller, Progress};
use pawl_ops::{Workspace, redact};
use serde::Serialize;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const UNSURE: Style = AnsiColor::Yellow.on_default().bold();

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(400);

/// What every command is given.
pub(crate) struct Ui {
    pub(crate) dir: PathBuf,
    pub(crate) json: bool,
}

impl Ui {
    pub(crate) fn workspace(&self) -> Result<Workspace> {
        Workspace::open(&self.dir)
    }

    /// Prints a result: as JSON if that was asked for, and else as `text` writes it.
    pub(crate) fn show<T: Serialize>(
        &self,
        value: &T,
        text: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result,
    ) -> Result<()> {
        if self.json { print_json(value) } else { print(fmt::from_fn(text)) }
    }

    pub(crate) fn fail(&self, error: &Error) {
        let clean = |text: &String| redact(text).into_owned();
        let Error { code, message, cause, hint } = error;
        let error = Error {
            code: *code,
            message: clean(message),
            cause: cause.as_ref().map(clean),
            hint: hint.as_ref().map(clean),
        };
        print_error(&error);
        if self.json {
            _ = print_json(&serde_json::json!({ "error": error }));
        }
    }

    /// Who stands behind `action`: the person named on the command line, or the one at the
    /// terminal if they say yes.
    pub(crate) fn approval(
        &self,
        workspace: &Workspace,
        named: Option<&str>,
        action: &str,
    ) -> Result<String> {
        if let Some(name) = named {
            return Ok(name.to_owned());
        }
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return Err(Error::new(Code::NeedsPerson, format!("only a person can {action}"))
                .hint("have them run this in a terminal; in their own scripts they pass `--approved-by NAME`"));
        }
        if !matches!(&*ask(&format!("Do you {action}? [y/N]"))?.to_lowercase(), "y" | "yes") {
            return Err(Error::new(Code::NeedsPerson, "nothing was approved"));
        }
        workspace.user()?.map_or_else(|| ask("Your name:"), Ok)
    }
}

/// One line from the person at the terminal.
pub(crate) fn ask(question: &str) -> Result<String> {
    _ = write!(anstream::stderr(), "{BOLD}{question}{BOLD:#} ");
    let answer = io::stdin().lines().next().unwrap_or(Ok(String::new()));
    Ok(answer
        .map_err(|cause| Error::io("read", Path::new("standard input"), cause))?
        .trim()
        .to_owned())
}

/// Prints text, without its styles under `NO_COLOR` or into a pipe.
pub(crate) fn print(text: impl Display) -> Result<()> {
    written(anstream::stdout().write_all(text.to_string().as_bytes()))
}

/// Prints one line of many, and says whether anybody is still reading.
pub(crate) fn print_line(line: impl Display) -> bool {
    anstream::stdout().write_all(format!("{line}\n").as_bytes()).is_ok()
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(io::Error::other);
    written(json.and_then(|json| io::stdout().write_all((json + "\n").as_bytes())))
}

/// A reader that has seen enough is no failure.
fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write", Path::new("standard output"), cause))
        }
        _ => Ok(()),
    }
}

pub(crate) fn print_error(error: &Error) {
    let mut out = anstream::stderr();
    _ = writeln!(out, "{BAD}error{BAD:#}{BOLD}: {}{BOLD:#}", error.message);
    for (label, text) in [("cause", &error.cause), ("hint", &error.hint)] {
        if let Some(text) = text {
            _ = writeln!(out, "  {BOLD}{label}{BOLD:#}: {}", text.replace('\n', "\n    "));
        }
    }
}

/// Runs `work`, which checks for the person who typed the command, and shows how far it is.
pub(crate) fn with_checking<T>(work: impl FnOnce(Caller) -> T) -> T {
    let progress = Arc::new(Progress::default());
    with_progress(|| progress.to_string(), || work(Caller::person(progress.clone())))
}

/// Runs `work`. If it takes long and a person is watching, shows what `progress` says meanwhile.
pub(crate) fn with_progress<T>(
    progress: impl Fn() -> String + Send,
    work: impl FnOnce() -> T,
) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut wait = PATIENCE;
            let mut spinner = None;
            while finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let spinner = spinner.get_or_insert_with(|| {
                    ProgressBar::new_spinner().with_style(ProgressStyle::default_spinner())
                });
                spinner.set_message(progress());
                spinner.tick();
                wait = Duration::from_millis(80);
            }
            spinner.inspect(ProgressBar::finish_and_clear);
        });
        let _working = working;
        work()
    })
}
