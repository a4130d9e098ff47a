//! One file for each tool.

mod biome;
mod cargo;
mod cargo_test;
pub(crate) mod custom;
mod eslint;
mod go;
mod go_test;
mod goals;
mod golangci_lint;
mod jest;
mod knip;
mod mypy;
mod nextest;
mod node_test;
mod openapi;
mod osv_scanner;
mod oxlint;
mod prettier;
mod pyright;
mod pytest;
mod ruff;
mod rustfmt;
mod semgrep;
mod tsc;
mod ty;
mod vitest;
mod vulture;

use pawl_index::Ecosystem;

use crate::Tool;
use crate::tool::DEFAULT;

/// Where two tools of a gate report one line, the earlier one speaks for both.
pub static TOOLS: &[&Tool] = &[
    // One line each, grouped by gate.
    &ruff::FORMAT,
    &biome::FORMAT,
    &prettier::FORMAT,
    &go::FORMAT,
    &rustfmt::FORMAT,
    &ruff::LINT,
    &biome::LINT,
    &eslint::LINT,
    &oxlint::LINT,
    &go::LINT,
    &golangci_lint::LINT,
    &cargo::LINT,
    &mypy::TYPES,
    &pyright::TYPES,
    &ty::TYPES,
    &tsc::TYPES,
    &go::BUILD,
    &cargo::BUILD,
    &pytest::TESTS,
    &vitest::TESTS,
    &jest::TESTS,
    &node_test::TESTS,
    &go_test::TESTS,
    &cargo_test::TESTS,
    &nextest::TESTS,
    &semgrep::SAST,
    &knip::DEAD_CODE,
    &vulture::DEAD_CODE,
    &osv_scanner::VULNERABILITIES,
];

const PYTHON: Tool =
    Tool { ecosystem: Some(Ecosystem::Python), extensions: &["py", "pyi"], ..DEFAULT };

const SCRIPT: Tool = Tool {
    ecosystem: Some(Ecosystem::Npm),
    extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro"],
    ..DEFAULT
};
