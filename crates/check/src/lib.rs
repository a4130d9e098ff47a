//! Pawl's engine. [`check`] is the only place where a change is judged.
//!
//! Each gate has a folder, and each of its files declares rules and the [`Check`](table::Check)
//! that finds them. `table.rs` lists the checks.

mod allowances;
mod api;
mod candidate;
mod change;
mod code;
mod complexity;
mod context;
mod contract;
mod debt;
mod engine;
mod excerpt;
mod goals;
mod imports;
mod instructions;
mod migrations;
mod packages;
mod patterns;
mod policy;
mod privacy;
mod renames;
mod runner;
mod secrets;
mod stubs;
mod suite;
mod syntax;
mod table;
mod tamper;
mod tooling;

pub use context::{Context, Progress};
pub use engine::check;
pub use goals::probe;
pub use policy::{DEFAULT_TIMEOUT, config, ignored, validate_config, written_files};
pub use table::{rule, rules};
pub use tooling::fix::fixes;
