//! The formats that several tools report in.

pub(crate) mod diff;
pub(crate) mod junit;
pub(crate) mod lines;
pub(crate) mod sarif;
