//! Runs other people's programs within limits, in a sandbox where there is one.

mod environment;
mod process;
mod sandbox;

pub use environment::Environment;
pub use process::{Ending, Output, Process};
pub use sandbox::{Sandbox, bubblewrap};
