//! Runs other people's programs within limits, in a sandbox where there is one.

mod environment;
mod process;
mod sandbox;

pub use environment::Environment;
pub use process::{Ending, Output, Process, without_colors};
pub use sandbox::{Sandbox, bubblewrap};
