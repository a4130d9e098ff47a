//! What a check needs to know beyond the two snapshots.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use pawl_core::{Allowance, Gate, Settings};

#[derive(Debug, Default)]
pub struct Context {
    /// The gates to run. If empty, all that the policy enables.
    pub only: Vec<Gate>,
    pub skip: Vec<Gate>,
    /// Run no project code and no program but git, and use no network.
    pub fast: bool,
    /// Fail on warnings too.
    pub strict: bool,
    pub settings: Settings,
    /// Allowances that count although the head does not hold them.
    pub allowances: Vec<Allowance>,
    pub progress: Arc<Progress>,
}

/// How far a check has come, for another thread to show.
#[derive(Debug, Default)]
pub struct Progress {
    pub files_done: AtomicUsize,
    pub files: AtomicUsize,
}

impl Context {
    pub fn selects(&self, gate: Gate) -> bool {
        (self.only.is_empty() || self.only.contains(&gate)) && !self.skip.contains(&gate)
    }
}
