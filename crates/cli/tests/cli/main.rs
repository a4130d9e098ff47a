//! The command as users meet it: its words, its exit codes, and what it leaves behind.

mod action;
mod adapters;
mod agent_hooks;
mod allow;
mod bad_input;
mod cache;
mod ci;
mod connect;
mod coverage;
mod docs;
mod fix;
mod formats;
mod goals;
mod hooks;
mod import;
mod mcp;
mod mcp_clients;
mod mount;
mod real_agent;
mod set_up;
mod specs;
mod symbols;
mod tools;
mod watch;

use std::path::{Path, PathBuf};

use pawl_testkit::Scratch;

/// A repository with one commit of these files, and `pawl` on its PATH.
fn repo(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new(&[env!("CARGO_BIN_EXE_pawl")]);
    files.iter().for_each(|(path, text)| scratch.write(path, text));
    scratch.commit();
    scratch
}

/// A path in this project.
fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The verdict of `pawl check --fast ARGS`.
fn verdict(scratch: &Scratch, args: &str) -> serde_json::Value {
    let outcome = scratch.run(&format!("pawl check --fast --json {args}"));
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome}"))
}

#[test]
fn no_test_file_is_forgotten() {
    let main = include_str!("main.rs");
    for file in std::fs::read_dir(project("crates/cli/tests/cli")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let module = name.strip_suffix(".rs").filter(|&module| module != "main");
        assert!(module.is_none_or(|module| main.contains(&format!("mod {module};"))), "{name}");
    }
}
