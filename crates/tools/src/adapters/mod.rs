//! One file for each tool.

pub(crate) mod custom;
mod openapi;
mod pytest;
mod ruff;

use crate::Tool;

pub static TOOLS: &[&Tool] = &[
    // One line each, grouped by gate.
    &ruff::FORMAT,
    &ruff::LINT,
    &pytest::TESTS,
];
