//! One file for each command: its arguments, and how its result reads.

mod allow;
mod audit;
mod check;
mod commit;
mod completions;
mod config;
mod doctor;
mod explain;
mod fix;
mod goal;
mod hook;
mod import;
mod init;
mod map;
mod mcp;
mod mount;
mod routes;
mod spec;
mod symbols;
mod watch;

use std::fmt::Write;

use pawl_core::Result;

use crate::Exit;
use crate::ui::{BOLD, Ui};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Check(check::Args),
    Watch(watch::Args),
    Allow(allow::Args),
    Explain(explain::Args),
    Fix(fix::Args),
    Commit(commit::Args),
    Routes(routes::Args),
    Symbols(symbols::Args),
    Map(map::Args),
    Audit(audit::Args),
    Spec(spec::Args),
    Goal(goal::Args),
    Mount(mount::Args),
    Init(init::Args),
    Hook(hook::Args),
    Doctor(doctor::Args),
    Config(config::Args),
    Mcp(mcp::Args),
    Import(import::Args),
    Completions(completions::Args),
}

/// How `pawl --help` lists the commands.
const GROUPS: &[(&str, &[&str])] = &[
    // One line each.
    ("Check", &["check", "watch", "allow", "explain", "fix", "commit"]),
    ("Understand", &["routes", "symbols", "map", "audit"]),
    ("Promise", &["spec", "goal", "mount"]),
    ("Set up", &["init", "hook", "doctor", "config", "mcp", "import", "completions"]),
];

impl Command {
    pub(crate) fn run(self, ui: &Ui) -> Result<Exit> {
        match self {
            Self::Check(args) => check::run(args, ui),
            Self::Watch(args) => watch::run(args, ui),
            Self::Allow(args) => allow::run(args, ui),
            Self::Explain(args) => explain::run(args, ui),
            Self::Fix(args) => fix::run(args, ui),
            Self::Routes(args) => routes::run(args, ui),
            Self::Audit(args) => audit::run(args, ui),
            Self::Spec(args) => spec::run(args, ui),
            Self::Symbols(args) => symbols::run(args, ui),
            Self::Map(args) => map::run(args, ui),
            Self::Mount(args) => mount::run(args, ui),
            Self::Commit(args) => commit::run(args, ui),
            Self::Init(args) => init::run(args, ui),
            Self::Doctor(args) => doctor::run(args, ui),
            Self::Config(args) => config::run(args, ui),
            Self::Import(args) => import::run(args, ui),
            Self::Completions(args) => completions::run(args, ui),
            Self::Goal(args) => goal::run(args, ui),
            Self::Mcp(args) => mcp::run(args, ui),
            Self::Hook(args) => hook::run(args, ui),
        }
    }
}

/// `cli` with its commands under headings, which clap has only for options.
pub(crate) fn grouped(cli: clap::Command) -> clap::Command {
    let heading = BOLD.underline();
    let mut help = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (group, names) in GROUPS {
        _ = writeln!(help, "{heading}{group}:{heading:#}");
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            _ = writeln!(help, "  {BOLD}{:12}{BOLD:#}{about}", command.get_name());
        }
        help.push('\n');
    }
    _ = write!(help, "{heading}Options:{heading:#}\n{{options}}");
    cli.help_template(help)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_is_in_one_group() {
        let cli = crate::Cli::command();
        let mut commands: Vec<_> = cli.get_subcommands().map(clap::Command::get_name).collect();
        let mut grouped: Vec<_> =
            super::GROUPS.iter().flat_map(|(_, names)| *names).copied().collect();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(commands, grouped);
    }
}
