//! Times Pawl beside its peers, in turns, and prints a Markdown table. `scripts/bench` sets it up.
//!
//! Before each timed run the change is made anew with other content, so a warm run has a cache of
//! the repository but has never seen the edit. Arguments pick the rows whose name contains one.

#![expect(clippy::print_stdout, reason = "the table is the result")]

mod agents;

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use pawl_testkit::Scratch;

/// The two files are of median size and among the largest.
const SMALL: &str = "litellm/budget_manager.py";
const LARGE: &str = "litellm/main.py";
const ROUTES: &str = "litellm/proxy/management_endpoints/budget_management_endpoints.py";

struct Row {
    name: &'static str,
    /// The file to edit before each run, and what to run after that.
    edit: (&'static str, &'static str),
    pawl: &'static str,
    peer: &'static str,
    /// The highest ratio of Pawl's time to the peer's that meets the target.
    target: f64,
}

/// Rows for which the tree gets some files first, and so uses tools.
struct Project {
    files: &'static [(&'static str, &'static str)],
    rows: &'static [Row],
    /// How many milliseconds more than the peer meet the target too.
    slack: f64,
}

const STAGE: &str = "git add -u";
const FORGET: &str = "rm -rf .git/pawl";
const ADD_ROUTE: &str =
    r#"sed -i 's,^def added,@router.get("/added")\n&,' $(git diff --name-only)"#;
const RUFF: &str = "ruff check --no-cache --select E9 .";
const KINGFISHER: &str =
    "kingfisher scan . --no-validate --git-history none --no-update-check --exclude .git --quiet";

#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row { name: "warm", edit: (SMALL, ""), pawl: "check --fast", peer: "git status", target: 2.0 },
    Row { name: "warm, 380 kB file", edit: (LARGE, ""), pawl: "check --fast", peer: "git status", target: 2.0 },
    Row { name: "staged", edit: (SMALL, STAGE), pawl: "check --fast --staged", peer: "gitreins guard", target: 0.1 },
    Row { name: "staged", edit: (SMALL, STAGE), pawl: "check --fast --staged", peer: "checkwash check", target: 0.02 },
    Row { name: "no cache", edit: (SMALL, FORGET), pawl: "check --fast", peer: RUFF, target: 2.0 },
    Row { name: "secrets, whole tree", edit: (SMALL, FORGET), pawl: "check --all --only secrets", peer: KINGFISHER, target: 1.0 / 3.0 },
    Row { name: "warm, a new route", edit: (ROUTES, ADD_ROUTE), pawl: "check --fast", peer: "git status", target: 3.0 },
    Row { name: "routes, no cache", edit: (SMALL, FORGET), pawl: "routes", peer: "githeri verify", target: 1.0 / 12.0 },
];

const RUFF_SETTINGS: (&str, &str) = ("ruff.toml", "[lint]\nselect = [\"E9\", \"F\"]\n");
const PREK: (&str, &str) = (
    ".pre-commit-config.yaml",
    "repos: [{repo: local, hooks: [{id: ruff, name: ruff, entry: ruff check --force-exclude, language: system, types: [python]}]}]\n",
);
const GITREINS: (&str, &str) = (
    ".gitreins/config.yaml",
    "guards: {secrets: true, lint: true, tests: false}\ndefaults: {check_for_updates: false}\n",
);
const PYTEST: (&str, &str) = ("pytest.ini", "[pytest]\ntestpaths = suite\n");
const TEST: (&str, &str) =
    ("suite/test_sum.py", "def test_sum():\n    assert sum(range(4)) == 6\n");
const DIRECT: (&str, &str) = ("direct.sh", "ruff check litellm/budget_manager.py; pytest -q\n");

#[rustfmt::skip]
const PROJECTS: &[Project] = &[
    Project { files: &[], rows: ROWS, slack: 0.0 },
    Project { files: &[RUFF_SETTINGS, PREK, GITREINS], slack: 0.0, rows: &[
        Row { name: "tools: staged, ruff", edit: (SMALL, STAGE), pawl: "check --staged", peer: "prek run", target: 1.5 },
        Row { name: "tools: staged, ruff", edit: (SMALL, STAGE), pawl: "check --staged", peer: "gitreins guard", target: 0.2 },
    ] },
    Project { files: &[RUFF_SETTINGS, PYTEST, TEST, DIRECT], slack: 50.0, rows: &[
        Row { name: "tools: ruff and pytest", edit: (SMALL, ""), pawl: "check", peer: "sh direct.sh", target: 1.05 },
    ] },
    Project { files: &[RUFF_SETTINGS, PYTEST, TEST], slack: 0.0, rows: &[
        Row { name: "tools: unchanged tree", edit: (SMALL, "pawl check"), pawl: "check", peer: "pawl check --fast", target: 2.0 },
    ] },
];

fn main() {
    let Some(source) = std::env::var_os("PAWL_BENCH_TREE") else {
        return println!("run `scripts/bench`");
    };
    let scratch = repository(Path::new(&source));
    let filters: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    println!(
        "| case | `pawl` | ms | peak MB | peer | ms | ratio | target |\n|---|---|--:|--:|---|--:|--:|---|"
    );
    let is_named = |name: &str| filters.is_empty() || filters.iter().any(|it| name.contains(it));
    let is_wanted = |row: &&Row| is_named(row.name);
    for project in PROJECTS.iter().filter(|it| it.rows.iter().any(|row| is_wanted(&row))) {
        project.files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch.commit();
        project.rows.iter().filter(is_wanted).for_each(|row| compare(&scratch, row, project.slack));
        scratch.sh("git reset -q --hard HEAD^");
    }
    agents::print(&scratch, is_named);
}

fn compare(scratch: &Scratch, row: &Row, slack: f64) {
    let pawl = format!("pawl {}", row.pawl);
    let [ours, theirs] = medians(scratch, row, [&pawl, row.peer]);
    let (ratio, peer) = (ours / theirs, row.peer.split(" --n").next().unwrap_or_default());
    let outcome = if ratio <= row.target || slack > 0.0 && ours <= theirs + slack {
        "met"
    } else {
        "**missed**"
    };
    let or = if slack > 0.0 { format!(" or +{slack} ms") } else { String::new() };
    let memory = peak_megabytes(scratch, row, &pawl);
    println!(
        "| {} | `{}` | {ours:.1} | {memory} | `{peer}` | {theirs:.1} | {ratio:.3} | {:.3}{or}, {outcome} |",
        row.name, row.pawl, row.target
    );
}

fn repository(source: &Path) -> Scratch {
    let scratch = Scratch::new(&[env!("CARGO_BIN_EXE_pawl")]);
    let guards = "guards: {secrets: true, lint: false, tests: false}\ndefaults: {check_for_updates: false}\n";
    scratch.write(".gitreins/config.yaml", guards);
    scratch.write(".githeri/specs/health.yaml", "task_id: health\nendpoints: [{path: /health}]\n");
    scratch.write(".gitignore", ".gitreins/*/\n.githeri/\n");
    scratch.sh(&format!("cp -r '{}'/. .; git config gc.auto 0", source.display()));
    scratch.commit();
    // Git reads a file again for as long as it is as young as the index.
    scratch.sh("git gc -q; sleep 2; git update-index -q --really-refresh; git status");
    scratch
}

/// Each command's median time in milliseconds, over runs that take turns.
fn medians(scratch: &Scratch, row: &Row, commands: [&str; 2]) -> [f64; 2] {
    let mut times = [Vec::new(), Vec::new()];
    let start = Instant::now();
    while times[0].len() < 6 || times[0].len() < 61 && start.elapsed() < Duration::from_secs(15) {
        for (command, times) in commands.iter().zip(&mut times) {
            edit(scratch, row);
            times.push(time(scratch, command));
        }
    }
    times.map(|mut times| {
        // The first run only warms up.
        times.remove(0);
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    })
}

fn edit(scratch: &Scratch, row: &Row) {
    let (path, then) = row.edit;
    scratch.sh(&format!("git reset -q --hard; printf '\\n\\ndef added(x):\\n    return x + %s\\n' $RANDOM$RANDOM >> {path}\n{then}"));
}

fn time(scratch: &Scratch, line: &str) -> Duration {
    let (program, args) = line.split_once(' ').unwrap_or((line, ""));
    // With a full path, no run pays for the search.
    let mut command = scratch.command(scratch.sh(&format!("command -v {program}")).trim());
    command.args(args.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status().expect("the program starts");
    let time = start.elapsed();
    // Findings are 1, and 200 for kingfisher.
    assert!(matches!(status.code(), Some(0 | 1 | 200)), "`{line}` ended with {status}");
    time
}

fn peak_megabytes(scratch: &Scratch, row: &Row, line: &str) -> u64 {
    edit(scratch, row);
    let kilobytes = scratch.run(&format!("/usr/bin/time -q -f %M {line} >/dev/null")).stderr;
    kilobytes.trim().parse::<u64>().expect("GNU time prints a number") / 1024
}
