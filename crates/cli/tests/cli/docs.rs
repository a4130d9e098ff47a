//! The docs that are made from the program, and the example. `UPDATE_DOCS=1` rewrites the former.

use std::fs;

use crate::{project, repo};

pub(crate) fn assert_current(path: &str, content: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(project(path), content).unwrap();
    }
    assert!(
        fs::read_to_string(project(path)).unwrap() == content,
        "`{path}` is out of date; run the tests with UPDATE_DOCS=1"
    );
}

#[test]
fn rule_reference() {
    let pages = repo(&[]).sh("pawl explain --full");
    let intro = "# Rules\n\nThis page is the output of `pawl explain --full`. `pawl explain RULE` prints one rule.";
    assert_current("docs/rules.md", &format!("{intro}\n\n{}\n", pages.trim_end()));
}

#[test]
fn command_reference() {
    let scratch = repo(&[]);
    let mut page = String::from("# Commands\n\nThis page is the output of `--help`.\n");
    let mut commands = vec!["pawl".to_owned()];
    while let Some(command) = commands.pop() {
        let help = scratch.sh(&format!("{command} --help"));
        let help: Vec<_> = help.lines().map(str::trim_end).collect();
        page += &format!("\n## {command}\n\n```text\n{}\n```\n", help.join("\n"));
        let listed = help.iter().take_while(|line| !matches!(**line, "Options:" | "Arguments:"));
        let names = listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !matches!(*name, "" | "help"));
        commands.extend(
            names.map(|name| format!("{command} {name}")).collect::<Vec<_>>().into_iter().rev(),
        );
    }
    assert_current("docs/commands.md", &page);
}

#[test]
fn the_readme_shows_what_the_example_prints() {
    let outcome = repo(&[]).run(&format!("'{}'", project("examples/cheat").display()));
    assert_eq!(outcome.code, 1, "{outcome}");
    assert!(
        fs::read_to_string(project("README.md")).unwrap().contains(&outcome.stdout),
        "{outcome}"
    );
}

#[test]
fn spec_schema() {
    assert_current("docs/spec.schema.json", &repo(&[]).sh("pawl spec schema"));
}
