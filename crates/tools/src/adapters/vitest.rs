use pawl_core::Gate;
use pawl_exec::Output;
use pawl_index::Ecosystem;

use super::SCRIPT;
use crate::formats::jest;
use crate::tool::Call;
use crate::{Folder, Needs, Outcome, Takes, TestResult, Tool};

pub(super) static TESTS: Tool = Tool {
    name: "vitest",
    gate: Gate::Tests,
    install: "npm install --save-dev vitest",
    settings: &["vitest.config.", "vitest.workspace.", "vite.config."],
    takes: Takes::Tests,
    needs: Needs::Shadow,
    is_used: |folder| is_package_of(folder, "vitest"),
    command,
    read: |call, output| {
        let mut report = jest::read(call)?;
        report.tests.extend(unhandled(output));
        Some(report)
    },
    ..SCRIPT
};

/// Whether the folder is a package that configures, runs or declares `runner`.
pub(super) fn is_package_of(folder: &Folder<'_>, runner: &str) -> bool {
    folder.file("package.json").is_some()
        && (folder.has(&[&format!("{runner}.config.")])
            || folder.sets("package.json", &[runner])
            || folder.scripts().iter().flatten().any(|word| word == runner)
            // Other runners, such as `react-scripts`, want the package and bring their own settings.
            || folder.declares(Ecosystem::Npm, runner) && !folder.sets("package.json", &["scripts", "test"]))
}

/// The project's own thresholds of coverage are for its whole suite.
fn command(call: &Call<'_>) -> Vec<String> {
    let coverage = match call.coverage {
        Some(_) => {
            "--coverage.enabled --coverage.reporter=lcovonly --coverage.reportsDirectory={coverage} --coverage.reportOnFailure --coverage.thresholds.lines=0 --coverage.thresholds.functions=0 --coverage.thresholds.branches=0 --coverage.thresholds.statements=0"
        }
        None => "--coverage.enabled=false",
    };
    call.line(&format!("vitest run --passWithNoTests {coverage} --bail=0 --reporter=dot --reporter=json --outputFile.json={{report}}"), "")
}

/// Errors outside any test fail the run, and are not in its JSON.
fn unhandled(output: &Output) -> Vec<TestResult> {
    let is_heading = |line: &str| {
        line.starts_with('⎯')
            && [" Unhandled Rejection ", " Uncaught Exception ", " Unhandled Error "]
                .iter()
                .any(|it| line.contains(it))
    };
    let lines: Vec<_> = output.stderr.lines().collect();
    let errors = lines.windows(2).filter(|pair| is_heading(pair[0])).map(|pair| TestResult {
        path: String::new(),
        line: 0,
        name: "code outside the tests".to_owned(),
        outcome: Outcome::Failed(pair[1].to_owned()),
    });
    errors.collect()
}
