//! What a check needs to know beyond the two snapshots.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

use pawl_core::{Allowance, Gate, Settings, TestScope};
use pawl_tools::Checkout;

#[derive(Debug, Default)]
pub struct Context {
    /// The gates to run. If empty, all that the policy enables.
    pub only: Vec<Gate>,
    pub skip: Vec<Gate>,
    /// Run no project code and no program but git, and use no network.
    pub fast: bool,
    /// Fail on warnings too.
    pub strict: bool,
    /// The specs whose every promise the head must keep, drafts too.
    pub specs: Vec<String>,
    /// Which tests to run, if not those that the policy says.
    pub tests: Option<TestScope>,
    /// Where the project's tools run. With none, only the built-in gates do.
    pub checkout: Option<Checkout>,
    pub settings: Settings,
    /// Allowances that count although the head does not hold them.
    pub allowances: Vec<Allowance>,
    /// Whether allowances that the change itself brings do not count yet.
    pub awaits_approval: bool,
    pub progress: Arc<Progress>,
}

/// How far a check has come, for another thread to show.
#[derive(Debug, Default)]
pub struct Progress {
    pub files_done: AtomicUsize,
    pub files: AtomicUsize,
    /// The names of the tools that are running.
    pub running: Mutex<Vec<String>>,
    /// Set it to end the tools that are running, and with them the check.
    pub cancelled: Arc<AtomicBool>,
}

impl Context {
    pub fn selects(&self, gate: Gate) -> bool {
        (self.only.is_empty() || self.only.contains(&gate))
            && !self.skip.contains(&gate)
            && (gate.is_built_in() || !self.fast && self.checkout.is_some())
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(running) = self.running.lock().ok().filter(|it| !it.is_empty()) {
            return write!(f, "running {}", running.join(", "));
        }
        match (self.files_done.load(Relaxed), self.files.load(Relaxed)) {
            (_, 0) => f.write_str("looking for changes"),
            (done, files) if done < files => write!(f, "checking file {done} of {files}"),
            _ => f.write_str("checking across files"),
        }
    }
}
