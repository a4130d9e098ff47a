//! The command that `routes.openapi` names, which prints an application's routes.

use pawl_core::{Gate, ToolConfig};

use super::custom::ON_PROJECT;
use crate::{Job, Report, Tool};

static TOOL: Tool = Tool {
    gate: Gate::Api,
    read: |call, output| {
        let text = call.written().unwrap_or_else(|| output.stdout.clone());
        // Reports are stored, and a document's examples may hold anything.
        let printed = pawl_secrets::redact(&text).into_owned();
        (output.code() == Some(0)).then(|| Report { printed, ..Report::default() })
    },
    ..ON_PROJECT
};

impl Job {
    pub fn openapi(command: &str) -> Self {
        let config = ToolConfig {
            gate: None,
            run: Some(command.to_owned()),
            format: None,
            files: Vec::new(),
            dir: None,
            timeout: None,
            enabled: true,
        };
        Self {
            tool: &TOOL,
            name: "routes.openapi".to_owned(),
            gate: Gate::Api,
            folder: String::new(),
            config: Some(config),
        }
    }
}
