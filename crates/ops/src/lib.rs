//! Each of Pawl's operations once, with typed input and output.
//!
//! Nothing here prints or prompts. A front end parses its call, runs an operation and renders the
//! value, so that every front end gives the same answer. This program goes from a spec to a verdict:
//!
//! ```no_run
#![doc = include_str!("../examples/spec_to_verdict.rs")]
//! ```

pub mod agent_hook;
pub mod allow;
pub mod audit;
mod block;
pub mod brief;
pub mod check;
pub mod ci;
pub mod commit;
pub mod config;
pub mod connect;
pub mod doctor;
pub mod explain;
mod files;
pub mod fix;
pub mod goal;
pub mod hook;
pub mod import;
pub mod init;
pub mod map;
pub mod mount;
pub mod routes;
mod settings;
pub mod spec;
pub mod symbols;
pub mod watch;
mod workspace;

pub use pawl_core::{Error, Finding, Gate, Result, Severity, Status, Verdict};
pub use pawl_secrets::redact;
pub use workspace::Workspace;
