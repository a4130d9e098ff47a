//! One program, from its start until the last of its children is gone.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::{Environment, Sandbox};

/// A program that prints more than this is stopped.
const MAX_OUTPUT: u64 = 128 << 20;

const POLL: Duration = Duration::from_millis(50);

/// Runs its arguments, and kills their process group once standard input closes.
///
/// The kernel closes that pipe however Pawl ends, so not even `kill -9` leaves a test running.
const WATCHDOG: &str =
    r#"exec 3<&0; ( (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & ); exec "$@" </dev/null 3<&-"#;

pub struct Process<'a> {
    /// The program, then its arguments.
    pub words: Vec<OsString>,
    pub dir: PathBuf,
    pub environment: Environment,
    pub sandbox: Option<Sandbox>,
    pub timeout: Duration,
    /// Stops the program when it is set.
    pub cancelled: &'a AtomicBool,
}

pub struct Output {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Killed,
    TimedOut(Duration),
    TooMuchOutput,
    Cancelled,
}

impl Process<'_> {
    pub fn run(&self) -> io::Result<Output> {
        // With pipes, a daemon that inherited one could keep Pawl waiting for ever.
        let mut outputs = [tempfile::tempfile()?, tempfile::tempfile()?];
        let mut command = self.command();
        command
            .stdin(Stdio::piped())
            .stdout(outputs[0].try_clone()?)
            .stderr(outputs[1].try_clone()?);
        let mut child = command.spawn()?;
        let lifeline = child.stdin.take();

        let (sender, exited) = mpsc::channel();
        let start = Instant::now();
        let ending = std::thread::scope(|scope| {
            scope.spawn(move || sender.send(child.wait()));
            let _lifeline = lifeline;
            loop {
                if let Ok(status) = exited.recv_timeout(POLL) {
                    return status
                        .map(|status| status.code().map_or(Ending::Killed, Ending::Exited));
                }
                if let Some(ending) = self.overrun(start, &outputs) {
                    return Ok(ending);
                }
            }
        })?;
        let [stdout, stderr] = outputs.each_mut().map(text);
        Ok(Output { ending, stdout: stdout?, stderr: stderr? })
    }

    fn overrun(&self, start: Instant, outputs: &[File]) -> Option<Ending> {
        let size: u64 = outputs.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        [
            (self.cancelled.load(Relaxed), Ending::Cancelled),
            (start.elapsed() > self.timeout, Ending::TimedOut(self.timeout)),
            (size > MAX_OUTPUT, Ending::TooMuchOutput),
        ]
        .into_iter()
        .find_map(|(is_over, ending)| is_over.then_some(ending))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(if cfg!(unix) { "/bin/sh" } else { "sh" });
        command.args(["-c", WATCHDOG, "sh"]);
        command.args(
            self.sandbox.iter().flat_map(|sandbox| sandbox.words(&self.dir, &self.environment)),
        );
        command.args(&self.words).current_dir(&self.dir);
        command.env_clear().envs(self.environment.iter()).env("PWD", &self.dir);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }
}

fn text(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
    Ok(without_colors(&String::from_utf8_lossy(&bytes)))
}

/// `text` without the terminal's escape sequences, which some programs print even into a file.
pub fn without_colors(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let first = parts.next();
    let rest = parts.map(|part| {
        part.split_once(|c: char| c.is_ascii_alphabetic()).map_or(part, |(_, rest)| rest)
    });
    first.into_iter().chain(rest).collect()
}

impl Output {
    /// The exit status, if the program ended by itself.
    pub fn code(&self) -> Option<i32> {
        match self.ending {
            Ending::Exited(code) => Some(code),
            _ => None,
        }
    }

    /// The start and the end of what it printed, where the cause of a failure is.
    pub fn digest(&self) -> String {
        const KEPT: usize = 8;
        let lines = self
            .stdout
            .lines()
            .chain(self.stderr.lines())
            .map(str::trim_end)
            .filter(|line| !line.is_empty());
        let mut lines: Vec<String> =
            lines.map(|line| pawl_secrets::redact(line).chars().take(300).collect()).collect();
        if let Some(cut) = lines.len().checked_sub(2 * KEPT).filter(|&cut| cut > 1) {
            lines.splice(KEPT..KEPT + cut, [format!("… {cut} lines left out …")]);
        }
        lines.join("\n")
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with status {code}"),
            Self::Killed => write!(f, "was killed by a signal"),
            Self::TimedOut(limit) => write!(f, "did not finish in {} s", limit.as_secs()),
            Self::TooMuchOutput => write!(f, "printed more than {} MiB", MAX_OUTPUT >> 20),
            Self::Cancelled => write!(f, "was cancelled"),
        }
    }
}
