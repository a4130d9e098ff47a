//! `go test`.

use std::collections::{BTreeMap, BTreeSet};

use pawl_core::Gate;
use pawl_exec::Output;
use pawl_index::{File, Format, paths};

use super::go;
use crate::formats::json::{self, text};
use crate::formats::{coverage, lines};
use crate::tool::Call;
use crate::{Coverage, Outcome, Report, Takes, TestResult, Tool};

/// Go says this of a package that only other platforms or tags have.
const EXCLUDED: &str = "build constraints exclude all Go files";

pub(super) static TESTS: Tool = Tool {
    name: "go-test",
    gate: Gate::Tests,
    takes: Takes::Tests,
    command,
    read,
    is_clean: |output| (go::BUILD.is_clean)(output) || output.stdout.contains(EXCLUDED),
    ..go::BUILD
};

fn command(call: &Call<'_>) -> Vec<String> {
    let coverage = call.coverage.map_or("", |_| "-coverpkg=./... -coverprofile={coverage}/profile");
    let is_in_suite = |folder: &&str| !folder.split('/').any(|part| part.starts_with('_'));
    let folders = call.targets.iter().map(|path| paths::folder(path)).filter(is_in_suite);
    let mut packages: BTreeSet<_> = folders.map(|folder| format!("./{folder}")).collect();
    if packages.is_empty() {
        packages.insert("./...".to_owned());
    }
    call.words(&format!("go test -json -vet=off {coverage}")).into_iter().chain(packages).collect()
}

/// A test or, with no name, a package.
#[derive(Default)]
struct Run {
    printed: String,
    ending: String,
}

fn read(call: &Call<'_>, output: &Output) -> Option<Report> {
    // Before Go 1.24, the compiler's words are not among the events.
    let mut compiled = output.stderr.clone();
    let mut runs: BTreeMap<(String, String), Run> = BTreeMap::new();
    for event in json::lines(&output.stdout) {
        let key = (text(&event["Package"]), text(&event["Test"]));
        match event["Action"].as_str()? {
            "build-output" => compiled += &text(&event["Output"]),
            "output" => runs.entry(key).or_default().printed += &text(&event["Output"]),
            ending @ ("pass" | "fail" | "skip") => {
                ending.clone_into(&mut runs.entry(key).or_default().ending);
            }
            _ => {}
        }
    }
    let mut tests: Vec<_> =
        go::diagnostics(&compiled).into_iter().map(TestResult::uncompiled).collect();
    let module = call.folder.file("go.mod")?.manifest(Format::GoMod).name.unwrap_or_default();
    let mut sources = BTreeMap::new();
    for ((package, name), run) in &runs {
        let is_inner = |inner: &str| {
            inner != name && (name.is_empty() || inner.starts_with(&format!("{name}/")))
        };
        let mut inner = runs
            .range((package.clone(), name.clone())..)
            .take_while(|((other, _), _)| other == package);
        let outcome = match &*run.ending {
            "pass" | "skip" if name.is_empty() => continue,
            "pass" => Outcome::Passed,
            "skip" => Outcome::Skipped,
            // Each fault is reported once, by the innermost test that has it.
            _ if inner.any(|((_, other), it)| {
                is_inner(other) && !matches!(&*it.ending, "pass" | "skip")
            }) =>
            {
                continue;
            }
            _ if run.printed.contains(" failed]")
                && (!tests.is_empty() || compiled.contains(EXCLUDED)) =>
            {
                continue;
            }
            _ => Outcome::Failed(cause(&run.printed, &compiled)),
        };
        let files =
            sources.entry(package).or_insert_with(|| test_files(call, within(&module, package)));
        tests.push(place(call, files, name, outcome));
    }
    let coverage = call.measured("profile").and_then(|it| profile(&it, &module));
    Some(Report { tests, coverage, ..Report::default() })
}

/// The path from the module's folder, for an import path.
fn within<'p>(module: &str, path: &'p str) -> &'p str {
    path.strip_prefix(module).unwrap_or(path).trim_start_matches('/')
}

fn test_files<'c>(call: &'c Call<'_>, folder: &str) -> Vec<File<'c>> {
    let is_test = |path: &&str| path.ends_with("_test.go") && paths::folder(path) == folder;
    call.folder.paths().filter(is_test).filter_map(|path| call.file(path)).collect()
}

fn place(call: &Call<'_>, files: &[File<'_>], name: &str, outcome: Outcome) -> TestResult {
    let declaration = format!("func {}(", name.split('/').next().unwrap_or_default());
    let found =
        files.iter().find_map(|it| Some((it, it.line_at(it.text().find(&declaration)? as u32))));
    let (path, line) =
        found.or(files.first().map(|it| (it, 0))).map_or(("", 0), |(it, line)| (it.path(), line));
    let name = if name.is_empty() { "the package" } else { name }.to_owned();
    TestResult { path: within(call.folder.path, path).to_owned(), line, name, outcome }
}

/// What a test printed, without the runner's own lines and the places in files.
fn cause(printed: &str, compiled: &str) -> String {
    let is_said = |line: &&str| !["=== ", "--- ", "FAIL"].iter().any(|it| line.starts_with(it));
    let all: Vec<_> = printed.lines().map(str::trim).filter(is_said).collect();
    // What a test logs through `t` says more than what the code under test printed before it.
    let first = all.iter().position(|it| it.starts_with("panic: ") || it.contains("_test.go:"));
    let said = all[first.unwrap_or_default()..]
        .iter()
        .filter(|it| !it.ends_with(':') && !it.starts_with("Error Trace:"));
    let bare = said.map(|line| {
        lines::diagnostic(line)
            .filter(|it| it.path.ends_with(".go"))
            .map_or((*line).to_owned(), |it| it.message)
    });
    Some(bare.collect::<Vec<_>>().join("\n"))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| compiled.to_owned())
}

/// Reads lines such as `module/file.go:3.14,5.2 1 0`: a block, its statements and its count.
fn profile(text: &str, module: &str) -> Option<Coverage> {
    let mut covered = Coverage::new();
    for line in text.lines().skip(1) {
        let (path, block) = line.rsplit_once(':')?;
        let fields: Vec<_> = block.split(['.', ',', ' ']).collect();
        let &[first, _, last, _, statements, hits] = &fields[..] else { return None };
        for line in (first.parse().ok()?..=last.parse().ok()?).filter(|_| statements != "0") {
            coverage::mark(&mut covered, within(module, path), line, hits);
        }
    }
    Some(covered)
}
