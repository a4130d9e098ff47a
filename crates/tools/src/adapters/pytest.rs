use pawl_core::Gate;
use pawl_index::Ecosystem;

use crate::formats::junit;
use crate::{Needs, Takes, Tool};

pub(super) static TESTS: Tool = Tool {
    name: "pytest",
    gate: Gate::Tests,
    ecosystem: Some(Ecosystem::Python),
    install: "pip install pytest",
    extensions: &["py"],
    settings: &[
        "pytest.ini",
        ".pytest.ini",
        "pytest.toml",
        "pyproject.toml",
        "tox.ini",
        "setup.cfg",
    ],
    takes: Takes::Tests,
    needs: Needs::Shadow,
    is_used: |folder| {
        folder.has(&["pytest.ini", ".pytest.ini", "pytest.toml"])
            || folder.sets("pyproject.toml", &["tool", "pytest"])
            || folder.sets("setup.cfg", &["tool:pytest"])
            || folder.sets("tox.ini", &["pytest"])
            || folder.declares(Ecosystem::Python, "pytest")
            || folder.path.is_empty()
                && ["conftest.py", "tests/conftest.py"]
                    .iter()
                    .any(|name| folder.file(name).is_some())
    },
    // One old failure must not hide the tests after it, and only `xunit1` names each test's file.
    command: |call| {
        call.line("pytest -q --maxfail=0 --continue-on-collection-errors --rootdir=. -o junit_family=xunit1 --junitxml={report}", "")
    },
    read: |call, output| {
        let mut tests = junit::read(&call.written()?)?;
        tests.iter_mut().for_each(|test| test.line += 1);
        matches!(output.code()?, 0 | 1 | 5).then(|| tests.into())
    },
};
