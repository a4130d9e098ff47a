//! `init`: write a short configuration that says what Pawl found here.

use std::fmt::Write;

use pawl_core::{Config, Gate, Result, count};
use schemars::JsonSchema;
use serde::Serialize;

use crate::check::{self, Caller, Request};
use crate::{Workspace, doctor, files};

const EXAMPLES: &str = "\
# setup = \"npm run generate\"  # runs before any tool does
# tests = \"full\"              # and not only those that a change affects

# [gates]
# privacy = false

# [sandbox]
# network = true              # for tests that need the network or a local database

# [tools.house-lint]          # any command can join a gate
# gate = \"lint\"
# run = \"scripts/lint\"
";

#[derive(Debug, Serialize, JsonSchema)]
pub struct Initialized {
    pub path: &'static str,
    /// False in a dry run, and if the file was there already.
    pub written: bool,
    /// What became of trying each tool.
    pub tools: Vec<String>,
    pub text: String,
}

/// Tries every tool on the whole work tree. An existing configuration is left as it is.
pub fn run(workspace: &Workspace, dry_run: bool, caller: &Caller) -> Result<Initialized> {
    let jobs = workspace.read(doctor::jobs)?;
    let only =
        Gate::ALL.iter().copied().filter(|&gate| jobs.iter().any(|job| job.gate == gate)).collect();
    let trial = (!jobs.is_empty())
        .then(|| check::run(workspace, &Request { all: true, only, ..Request::default() }, caller))
        .transpose()?;
    let (findings, gaps) = trial.map(|it| (it.findings, it.unverified)).unwrap_or_default();
    let tools = jobs.iter().map(|job| {
        let debt = findings.iter().filter(|it| {
            it.gate == job.gate
                && it.path.starts_with(&job.folder)
                && (job.gate == Gate::Tests || it.message.starts_with(&job.name))
        });
        let outcome = match (
            gaps.iter().find(|it| it.gate == job.gate && it.message.contains(&job.to_string())),
            debt.count(),
        ) {
            (Some(gap), _) => return format!("{}: {}; {}", job.gate, gap.message, gap.help),
            (None, 0) => "passes".to_owned(),
            (None, debt) => format!("runs; its {} will not block", count(debt, "old finding")),
        };
        format!("{}: {job} {outcome}", job.gate)
    });
    let tools: Vec<_> = tools.collect();

    let mut text = String::from(
        "# Every key is optional. Pawl finds the project's tools by itself, on each run.\n",
    );
    tools.iter().for_each(|line| _ = writeln!(text, "#   {}", line.replace(['\r', '\n'], " ")));
    _ = write!(text, "\nversion = 1\n{EXAMPLES}");
    let path = workspace.root().join(Config::PATH);
    let written = !dry_run && !path.exists();
    written.then(|| files::write(&path, &text)).transpose()?;
    Ok(Initialized { path: Config::PATH, written, tools, text })
}
