use std::path::Path;

use pawl_core::Gate;
use pawl_index::Ecosystem;

use super::PYTHON;
use crate::formats::{coverage, junit};
use crate::tool::Call;
use crate::{Needs, Report, Takes, Tool};

pub(super) static TESTS: Tool = Tool {
    name: "pytest",
    gate: Gate::Tests,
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
    command,
    read: |call, output| {
        let mut tests = junit::read(&call.written()?)?;
        tests.iter_mut().for_each(|test| test.line += 1);
        let coverage = call.measured("lcov.info").and_then(|it| coverage::read(&it));
        matches!(output.code()?, 0 | 1 | 5).then(|| Report { tests, coverage, ..Report::default() })
    },
    // 5 is for no tests. The project's own threshold of coverage is for its whole suite.
    is_clean: |output| {
        matches!(output.code(), Some(0 | 5)) || output.stdout.contains("Required test coverage of")
    },
    ..PYTHON
};

fn command(call: &Call<'_>) -> Vec<String> {
    let coverage = call.coverage.map_or("", |_| "--cov --cov-report=lcov:{coverage}/lcov.info");
    // One old failure must not hide the tests after it, and only `xunit1` names each test's file.
    let line = format!(
        "pytest {coverage} -q --maxfail=0 --continue-on-collection-errors --rootdir=. -o junit_family=xunit1 --junitxml={{report}}"
    );
    // Given a file by name, it would run one that is no part of the project's suite.
    let suite = test_paths(call);
    let is_in_suite = |path: &&String| {
        suite.is_empty()
            || suite.iter().any(|it| {
                it.contains('*')
                    || it == "."
                    || Path::new(path).starts_with(it.trim_start_matches("./"))
            })
    };
    call.words(&line).into_iter().chain(call.targets.iter().filter(is_in_suite).cloned()).collect()
}

fn test_paths(call: &Call<'_>) -> Vec<String> {
    const PLACES: &[(&str, &[&str])] = &[
        ("pytest.toml", &["pytest", "testpaths"]),
        ("pytest.ini", &["pytest", "testpaths"]),
        ("pyproject.toml", &["tool", "pytest", "ini_options", "testpaths"]),
        ("pyproject.toml", &["tool", "pytest", "testpaths"]),
        ("tox.ini", &["pytest", "testpaths"]),
        ("setup.cfg", &["tool:pytest", "testpaths"]),
    ];
    PLACES.iter().find_map(|(name, keys)| call.folder.list(name, keys)).unwrap_or_default()
}
