use pawl_core::Gate;
use pawl_exec::Output;
use serde_json::Value;

use super::{cargo, cargo_test};
use crate::formats::json::{self, text};
use crate::formats::rustc;
use crate::tool::Call;
use crate::{Folder, Outcome, Report, Takes, Tool};

pub(super) static TESTS: Tool = Tool {
    name: "nextest",
    gate: Gate::Tests,
    install: "cargo install cargo-nextest --locked",
    settings: &["Cargo.toml", "Cargo.lock", "rust-toolchain", "nextest.toml"],
    takes: Takes::Suite,
    is_used: |folder| cargo::is_workspace(folder) && is_chosen(folder),
    command: |call| {
        call.words("NEXTEST_EXPERIMENTAL_LIBTEST_JSON=1 RUST_BACKTRACE=0 cargo-nextest nextest run --workspace --no-fail-fast --no-tests=pass --cargo-message-format=json --message-format=libtest-json")
    },
    read,
    ..cargo::BUILD
};

/// A project that only runs it in CI, and sets nothing, is served as well by `cargo test`.
pub(super) fn is_chosen(folder: &Folder<'_>) -> bool {
    folder.file(".config/nextest.toml").is_some()
}

fn read(call: &Call<'_>, output: &Output) -> Option<Report> {
    let mut tests = cargo_test::uncompiled(output)?;
    let artifacts = rustc::artifacts(&output.stdout);
    for event in json::lines(&output.stdout).filter(|it| it["type"] == "test") {
        let outcome = match event["event"].as_str()? {
            "ok" => Outcome::Passed,
            "ignored" => Outcome::Skipped,
            "failed" => Outcome::Failed(rustc::cause(&text(&event["stdout"]))),
            _ => continue,
        };
        // A name reads `package::program$module::test`, and then `#2` for a second try.
        let (program, name) = event["name"].as_str()?.split_once('$')?;
        let (package, program) = program.split_once("::")?;
        let named = artifacts.iter().filter(|it| it["target"]["name"] == program);
        let is_in_package = |it: &&Value| {
            text(&it["package_id"]).split(['/', '#', '@']).rev().take(2).any(|it| it == package)
        };
        tests.push(rustc::test(
            call,
            named.max_by_key(is_in_package),
            name.split('#').next()?,
            outcome,
        ));
    }
    Some(tests.into())
}
