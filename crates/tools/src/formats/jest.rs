//! Jest's JSON, which vitest writes too.

use serde_json::Value;

use super::coverage;
use super::json::{self, items, text};
use crate::tool::Call;
use crate::{Outcome, Report, TestResult};

pub(crate) fn read(call: &Call<'_>) -> Option<Report> {
    let results = json::parse(&call.written()?)?;
    let tests = results["testResults"].as_array()?.iter().flat_map(|file| tests_of(call, file));
    let coverage = call.measured("lcov.info").map(|it| coverage::read(&it).unwrap_or_default());
    Some(Report { tests: tests.collect(), coverage, ..Report::default() })
}

fn tests_of(call: &Call<'_>, result: &Value) -> Vec<TestResult> {
    let path = text(&result["name"]);
    let file = call.file(&path);
    let tests = items(&result["assertionResults"]).map(|test| {
        let titles = items(&test["ancestorTitles"]).chain([&test["title"]]).map(text);
        let titles: Vec<_> = titles.filter(|it| !it.is_empty()).collect();
        let outcome = match test["status"].as_str() {
            Some("passed") => Outcome::Passed,
            Some("failed") => Outcome::Failed(cause(&text(&test["failureMessages"][0]))),
            _ => Outcome::Skipped,
        };
        let line = file.as_ref().map_or(0, |file| line_of(file, &titles));
        TestResult { path: path.clone(), line, name: titles.join(" > "), outcome }
    });
    let mut tests: Vec<_> = tests.collect();
    // The file could not be loaded, or one of its hooks threw.
    if result["status"] == "failed"
        && !tests.iter().any(|it| matches!(it.outcome, Outcome::Failed(_)))
    {
        let outcome = Outcome::Failed(cause(&text(&result["message"])));
        tests.push(TestResult { path, line: 0, name: "the file".to_owned(), outcome });
    }
    tests
}

/// The line of the last of these nested titles that the file spells out.
fn line_of(file: &pawl_index::File<'_>, titles: &[String]) -> u32 {
    let source = file.text();
    let is_quoted = |&(at, title): &(usize, &str)| {
        let quotes = ['"', '\'', '`'];
        source[..at].ends_with(quotes) && source[at + title.len()..].starts_with(quotes)
    };
    let offset = titles.iter().fold(None, |outer: Option<usize>, title| {
        let mut places = source.match_indices(title).filter(is_quoted).map(|(at, _)| at);
        places.find(|&at| Some(at) > outer).or(outer)
    });
    offset.map_or(0, |offset| file.line_at(offset as u32))
}

/// The words of an error, without its stack and with what was compared on the first line.
pub(crate) fn cause(error: &str) -> String {
    let error = pawl_exec::without_colors(error);
    let is_said =
        |line: &&str| !line.is_empty() && !line.starts_with("at ") && !line.starts_with('●');
    let (compared, mut lines): (Vec<_>, Vec<_>) = error
        .lines()
        .map(str::trim)
        .filter(is_said)
        .partition(|line| line.starts_with("Expected: ") || line.starts_with("Received: "));
    let rest = lines.split_off(lines.len().min(1));
    format!("{}\n{}", [lines, compared].concat().join("; "), rest.join("\n"))
}
