//! What the tests of several crates share.

mod placeholders;
mod scratch;

pub use placeholders::expand;
pub use scratch::{Outcome, Scratch};
