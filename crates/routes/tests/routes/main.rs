//! Runs the cases in `tests/cases`, and the evaluator's properties.
//!
//! A case is `=== name`, then each file after `--- path`, then after `>>>` one line for each route
//! and each unresolved place, as [`line`] writes them.

mod bounds;
mod changes;
mod openapi;

use std::fmt::Write;
use std::sync::Arc;

use pawl_core::RoutesConfig;
use pawl_git::Blobs;
use pawl_index::{Cache, Index, Reader, on_pool};
use pawl_routes::{Field, Route, Table};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Snapshots that share a cache.
fn indexes<const N: usize>(sides: [Files<'_>; N]) -> [Index; N] {
    let mut blobs = Blobs::default();
    let snapshots =
        sides.map(|files| blobs.hold(files.iter().map(|(path, text)| (*path, text.as_bytes()))));
    let reader = Arc::new(Reader::new(blobs, Cache::default()));
    snapshots.map(|snapshot| Index::new(reader.clone(), snapshot))
}

fn table(files: Files<'_>) -> Table {
    let [index] = indexes([files]);
    on_pool(|| pawl_routes::table(&index, &RoutesConfig::default()))
}

/// `POST /a 201 guard=b in=c!,d`, with only what is known. `!` marks a required field.
fn line(route: &Route) -> String {
    let mut line = route.to_string();
    let mut add = |label: &str, words: Vec<String>| _ = write!(line, " {label}{}", words.join(","));
    let names = |fields: &[Field]| {
        fields
            .iter()
            .map(|it| format!("{}{}", it.name, if it.required { "!" } else { "" }))
            .collect()
    };
    route.status.iter().for_each(|it| add("", vec![it.to_string()]));
    match route.auth {
        Some(false) => {}
        known => add(if known.is_some() { "guard=" } else { "maybe=" }, route.guards.clone()),
    }
    for (label, fields) in
        [("in=", &route.request), ("query=", &route.query), ("out=", &route.response)]
    {
        fields.iter().filter(|it| !it.is_empty()).for_each(|it| add(label, names(it)));
    }
    route.rate_limit.iter().for_each(|it| add("limit=", vec![it.to_string()]));
    let flags = [
        (!route.mounted, "unmounted"),
        (route.shadowed_by.is_some(), "shadowed"),
        (!route.untaken_parameters.is_empty(), "untaken"),
    ];
    flags.iter().filter(|it| it.0).for_each(|it| add(it.1, Vec::new()));
    line
}

fn lines(table: &Table) -> Vec<String> {
    let unresolved = table
        .unresolved
        .iter()
        .map(|it| format!("unresolved {:?} {}:{}", it.cause, it.file, it.line));
    table.routes.iter().map(line).chain(unresolved).collect()
}

fn verify(cases: &str) {
    let mut failures = String::new();
    for case in format!("\n{cases}").split("\n=== ").skip(1) {
        let (source, expected) = case.split_once("\n>>>").unwrap();
        let mut parts = source.split("\n--- ");
        let name = parts.next().unwrap();
        let files: Vec<_> = parts.map(|it| it.split_once('\n').unwrap_or((it, ""))).collect();
        let found = lines(&table(&files)).join("\n");
        if found != expected.trim() {
            _ = writeln!(failures, "=== {name}\n{found}\n>>> wanted\n{}\n", expected.trim());
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn python() {
    verify(include_str!("../cases/python.txt"));
}

#[test]
fn script() {
    verify(include_str!("../cases/script.txt"));
}

#[test]
fn go_and_rust() {
    verify(include_str!("../cases/go-and-rust.txt"));
}

#[test]
fn the_configuration_names_guards() {
    let app = "from flask import Flask\nfrom house import gate\napp = Flask(__name__)\n@app.get('/a')\n@gate\ndef a(): pass";
    let [index] = indexes([&[("app.py", app)]]);
    for (guards, auth) in [(vec![], false), (vec!["gate".to_owned()], true)] {
        let config = RoutesConfig { guards, openapi: None };
        assert_eq!(on_pool(|| pawl_routes::table(&index, &config)).routes[0].auth, Some(auth));
    }
}

#[test]
fn a_secret_in_a_path_is_not_kept() {
    let token: String = std::iter::repeat_with(fastrand::alphanumeric).take(36).collect();
    let app = format!(
        "from flask import Flask\napp = Flask(__name__)\n@app.post('/hook/ghp_{token}')\ndef a(): pass"
    );
    assert_eq!(table(&[("app.py", &app)]).routes[0].path, "/hook/[redacted]");
}
