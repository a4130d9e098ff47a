//! `node --test`.

use ignore::overrides::OverrideBuilder;
use pawl_core::Gate;
use pawl_exec::Output;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::SCRIPT;
use crate::formats::json::{self, number, text};
use crate::formats::{coverage, jest};
use crate::tool::Call;
use crate::{Folder, Needs, Outcome, Report, Takes, TestResult, Tool};

pub(super) static TESTS: Tool = Tool {
    name: "node-test",
    gate: Gate::Tests,
    install: "npm install",
    takes: Takes::Tests,
    needs: Needs::Shadow,
    is_used: |folder| script(folder).is_some(),
    command,
    read,
    ..SCRIPT
};

/// The project's own command, which alone says how its tests are loaded and where they are.
fn script(folder: &Folder<'_>) -> Option<Vec<String>> {
    let commands = folder.scripts().into_iter().map(|words| {
        words.into_iter().skip_while(|it| it != "node" && it != "tsx").collect::<Vec<_>>()
    });
    commands.into_iter().find(|words| words.iter().any(|it| it == "--test"))
}

fn command(call: &Call<'_>) -> Vec<String> {
    const WITH_VALUE: &[&str] = &[
        "--import",
        "--require",
        "-r",
        "--loader",
        "--env-file",
        "--conditions",
        "--test-reporter",
        "--test-reporter-destination",
        "--test-concurrency",
        "--test-timeout",
    ];
    const DROPPED: &[&str] =
        &["--watch", "--test-reporter", "--test-coverage", "--experimental-test-coverage"];
    let mut script = script(call.folder).unwrap_or_default().into_iter();
    let mut words = vec![script.next().unwrap_or_else(|| "node".to_owned())];
    let mut patterns = Vec::new();
    while let Some(word) = script.next() {
        let value = WITH_VALUE.contains(&&*word).then(|| script.next()).flatten();
        if !word.starts_with('-') {
            patterns.push(word);
        } else if !DROPPED.iter().any(|it| word.starts_with(it)) {
            words.extend([word].into_iter().chain(value));
        }
    }
    let reporter = utf8_percent_encode(include_str!("node_test.mjs"), NON_ALPHANUMERIC);
    words.push(format!("--test-reporter=data:text/javascript,{reporter}"));
    words.extend(call.words("--test-reporter-destination={report}"));
    if call.coverage.is_some() {
        words.extend(call.words("--experimental-test-coverage --test-reporter=lcov --test-reporter-destination={coverage}/lcov.info"));
    }
    [words, files(call, patterns)].concat()
}

/// The targets that the script would run, or else all that it would. Node 20 expands no patterns.
fn files(call: &Call<'_>, patterns: Vec<String>) -> Vec<String> {
    let mut builder = OverrideBuilder::new("");
    for pattern in &patterns {
        let path = pattern.trim_start_matches("./").trim_end_matches('/');
        let is_folder = call.folder.holds(path) && call.folder.file(path).is_none();
        _ = builder.add(&format!("/{path}{}", if is_folder { "/**/*.{js,cjs,mjs}" } else { "" }));
    }
    let Some(wanted) = builder.build().ok().filter(|it| !it.is_empty()) else {
        return call.targets.to_vec();
    };
    let is_wanted = |path: &&str| wanted.matched(path, false).is_whitelist();
    let chosen =
        call.targets.iter().map(String::as_str).filter(is_wanted).map(str::to_owned).collect();
    let all = call.folder.paths().filter(is_wanted).map(str::to_owned).collect();
    [chosen, all].into_iter().find(|it: &Vec<_>| !it.is_empty()).unwrap_or(patterns)
}

fn read(call: &Call<'_>, _: &Output) -> Option<Report> {
    let written = call.written()?;
    let tests = json::lines(&written).map(|it| TestResult {
        path: text(&it["file"]),
        line: number(&it["line"]),
        name: text(&it["name"]),
        outcome: match it["error"].as_str() {
            _ if it["skipped"] == true => Outcome::Skipped,
            Some(error) => Outcome::Failed(jest::cause(&error.replacen(":\n\n", ": ", 1))),
            None => Outcome::Passed,
        },
    });
    let coverage = call.measured("lcov.info").and_then(|it| coverage::read(&it));
    Some(Report { tests: tests.collect(), coverage, ..Report::default() })
}
