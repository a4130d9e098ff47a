//! Finds a project's own linters and tests, and runs them on a snapshot.
//!
//! This crate says what a tool reported about one snapshot. Whether that is new is for the engine.
//!
//! To add a tool, write its [`Tool`] in a file under `adapters`, and add one line to the table there.

mod adapters;
mod folder;
mod formats;
mod job;
mod report;
mod shadow;
mod tool;
mod toolchain;
mod workshop;

pub use adapters::TOOLS;
pub use folder::Folder;
pub use job::Job;
pub use report::{Coverage, Diagnostic, Failure, Outcome, Report, TestResult};
pub use tool::{Needs, Takes, Tool};
pub use workshop::{Checkout, Fixed, Order, Side, Terms, Workshop};
