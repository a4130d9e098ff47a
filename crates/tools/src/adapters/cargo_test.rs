//! `cargo test`, whose results are text on a stable compiler.

use pawl_core::Gate;
use pawl_exec::Output;
use serde_json::Value;

use super::{cargo, nextest};
use crate::formats::json::text;
use crate::formats::rustc;
use crate::tool::Call;
use crate::{Outcome, Report, Takes, TestResult, Tool};

pub(super) static TESTS: Tool = Tool {
    name: "cargo-test",
    gate: Gate::Tests,
    takes: Takes::Suite,
    is_used: |folder| cargo::is_workspace(folder) && !nextest::is_chosen(folder),
    command: |call| {
        call.words("RUST_BACKTRACE=0 RUST_TEST_NOCAPTURE=0 CARGO_TERM_COLOR=never CARGO_TERM_QUIET=false cargo test --workspace --no-fail-fast --message-format=json")
    },
    read,
    is_interleaved: true,
    ..cargo::BUILD
};

fn read(call: &Call<'_>, output: &Output) -> Option<Report> {
    let mut tests = uncompiled(output)?;
    let artifacts = rustc::artifacts(&output.stdout);
    for section in
        output.stdout.split("\n     Running ").flat_map(|it| it.split("\n   Doc-tests ")).skip(1)
    {
        let heading = section.lines().next().unwrap_or_default();
        let is_run = |it: &&Value| {
            heading.ends_with(&format!("/{})", pawl_index::paths::name(&text(&it["executable"]))))
        };
        tests.extend(program(call, artifacts.iter().find(is_run), section));
    }
    Some(tests.into())
}

/// A failed test for each of the compiler's errors; `None` if cargo never got to build.
pub(super) fn uncompiled(output: &Output) -> Option<Vec<TestResult>> {
    let errors = rustc::diagnostics(&output.stdout)?.into_iter().filter(|it| !it.is_warning);
    Some(errors.map(TestResult::uncompiled).collect())
}

/// The results in what one test program printed.
fn program(call: &Call<'_>, artifact: Option<&Value>, printed: &str) -> Vec<TestResult> {
    // A test's child processes can garble its own line, but not the closing list of failures.
    let failed = printed.rsplit_once("\nfailures:\n").map_or("", |(_, list)| list);
    let failed = failed.lines().map_while(|line| line.strip_prefix("    ")).map(|name| {
        let said =
            printed.split_once(&format!("---- {name} stdout ----\n")).map_or("", |(_, it)| it);
        let said = said.split("\n---- ").flat_map(|it| it.split("\nfailures:\n")).next();
        (name, Outcome::Failed(rustc::cause(said.unwrap_or_default())))
    });
    let others = printed.lines().filter_map(|line| {
        let (name, result) = line.strip_prefix("test ")?.split_once(" ... ")?;
        let outcome = [("ok", Outcome::Passed), ("ignored", Outcome::Skipped)]
            .into_iter()
            .find(|(word, _)| result.starts_with(word));
        Some((name.trim_end_matches(" - should panic"), outcome?.1))
    });
    let mut results: Vec<_> = failed.collect();
    // It crashed, or has a harness of its own.
    if results.is_empty()
        && let Some((before, _)) = printed.split_once("error: test failed")
    {
        let last = before.lines().rfind(|line| !line.is_empty()).unwrap_or_default();
        results.push(("the test program", Outcome::Failed(last.to_owned())));
    }
    let results = results.into_iter().chain(others);
    results
        .map(|(name, outcome)| {
            doctest(name, &outcome).unwrap_or_else(|| rustc::test(call, artifact, name, outcome))
        })
        .collect()
}

/// Reads a name such as `src/lib.rs - parse (line 12)`.
fn doctest(name: &str, outcome: &Outcome) -> Option<TestResult> {
    let (path, rest) = name.split_once(" - ")?;
    let (item, line) = rest.split_once("(line ")?;
    let line = line.split(')').next()?.parse().ok()?;
    let name = format!(
        "the example of {}",
        Some(item.trim()).filter(|it| !it.is_empty()).unwrap_or("the module")
    );
    Some(TestResult { path: path.to_owned(), line, name, outcome: outcome.clone() })
}
