//! The configuration of other tools, loosened.
//!
//! `settings` compares what linters, type checkers and test runners are told, by the table in
//! `tools`. `steps` compares the commands that CI, hooks and scripts run.

mod commands;
mod entries;
mod knobs;
mod runners;
pub(crate) mod settings;
pub(crate) mod steps;
mod tools;

/// What a tool is for. Tools with one job can stand in for each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    Lint,
    Types,
    Tests,
    Coverage,
}

/// Whether `name` is in a list of names, where one that ends in `*` is a prefix.
fn is_named(list: &str, name: &str) -> bool {
    list.split(' ')
        .any(|it| it.strip_suffix('*').map_or(it == name, |prefix| name.starts_with(prefix)))
}
