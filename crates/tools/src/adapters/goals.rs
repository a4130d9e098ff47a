//! The program that tries a spec's goals, which is Pawl itself.

use pawl_core::Gate;

use super::custom::ON_PROJECT;
use crate::{Job, Report, Tool};

static TOOL: Tool = Tool {
    gate: Gate::Goals,
    install: "the command in Pawl's README",
    command: |call| call.config.and_then(|it| shlex::split(it.run.as_deref()?)).unwrap_or_default(),
    read: |_, output| Some(Report { printed: output.stdout.clone(), ..Report::default() }),
    ..ON_PROJECT
};

impl Job {
    /// Runs `words`, a program and its arguments, and reports what it prints.
    pub fn goals(words: &[String]) -> Self {
        let command = shlex::Quoter::new()
            .allow_nul(true)
            .join(words.iter().map(String::as_str))
            .unwrap_or_default();
        Self { tool: &TOOL, name: "goals".to_owned(), gate: Gate::Goals, ..Self::openapi(&command) }
    }
}
