use pawl_core::Gate;

use super::SCRIPT;
use crate::tool::Call;
use crate::{Needs, Takes, Tool};

pub(super) static TESTS: Tool = Tool {
    name: "jest",
    gate: Gate::Tests,
    install: "npm install --save-dev jest",
    settings: &["jest.config."],
    takes: Takes::Tests,
    needs: Needs::Shadow,
    is_used: |folder| super::vitest::is_package_of(folder, "jest"),
    command,
    read: |call, _| crate::formats::jest::read(call),
    ..SCRIPT
};

fn command(call: &Call<'_>) -> Vec<String> {
    let coverage = match call.coverage {
        Some(_) => {
            "--coverage --coverageReporters=lcovonly --coverageDirectory={coverage} --coverageThreshold={}"
        }
        None => "--coverage=false",
    };
    // Tests that are ES modules need a flag of node's.
    let flag = "--experimental-vm-modules";
    let start = if call.folder.runs(&[flag]) {
        format!("NODE_OPTIONS={flag} jest")
    } else {
        "jest".to_owned()
    };
    let paths = if call.targets.is_empty() { "" } else { "--runTestsByPath" };
    call.line(&format!("{start} {coverage} --json --outputFile={{report}} --cacheDirectory={{cache}}/jest --bail=0 --watchman=false --passWithNoTests --forceExit {paths}"), "")
}
