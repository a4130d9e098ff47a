//! What Go's own toolchain checks, but for tests.

use pawl_core::Gate;
use pawl_exec::Output;
use pawl_index::Ecosystem;

use crate::formats::{diff, lines};
use crate::tool::DEFAULT;
use crate::{Diagnostic, Needs, Report, Takes, Tool};

pub(super) static BUILD: Tool = Tool {
    name: "go",
    gate: Gate::Build,
    ecosystem: Some(Ecosystem::Go),
    install: "brew install go",
    extensions: &["go"],
    settings: &["go.mod", "go.sum", "go.work"],
    // Go's cache is keyed by the folder, so here it serves the tests too.
    needs: Needs::Shadow,
    is_used: |folder| folder.file("go.mod").is_some(),
    // Unlike `go build`, this compiles the tests too. It runs none.
    command: |call| call.words("go test -vet=off -exec=true ./..."),
    read: |_, output| read(output),
    is_clean: |output| output.code() == Some(0) || output.stderr.contains("matched no packages"),
    ..DEFAULT
};

pub(super) static LINT: Tool =
    Tool { name: "go-vet", gate: Gate::Lint, command: |call| call.words("go vet ./..."), ..BUILD };

pub(super) static FORMAT: Tool = Tool {
    name: "gofmt",
    gate: Gate::Format,
    settings: &[],
    takes: Takes::Files,
    needs: Needs::Files,
    command: |call| call.line("gofmt -d", "."),
    read: |_, output| {
        let mut unparsed = lines::read(&output.stderr);
        unparsed.dedup_by(|a, b| a.path == b.path);
        Some([diff::read(&output.stdout), unparsed].concat().into())
    },
    fix: Some(|call| call.line("gofmt -w", "")),
    ..BUILD
};

fn read(output: &Output) -> Option<Report> {
    // A module that is not downloaded is reported at the line that imports it.
    let is_lacking = ["module lookup disabled", "read-only file system"]
        .iter()
        .any(|it| output.stderr.contains(it));
    (!is_lacking).then(|| diagnostics(&output.stderr).into())
}

/// Indented lines only point at related places.
pub(super) fn diagnostics(text: &str) -> Vec<Diagnostic> {
    let own = text.lines().filter(|line| !line.starts_with(['\t', ' ']));
    own.filter_map(|line| lines::diagnostic(line.trim_start_matches("vet: "))).collect()
}
