//! The formats that several tools report in.

pub(crate) mod coverage;
pub(crate) mod diff;
pub(crate) mod jest;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod lines;
pub(crate) mod rustc;
pub(crate) mod sarif;
