//! How each coding agent spells a hook's payload and its answer.

use std::path::PathBuf;

use pawl_ops::agent_hook::{Event, Reply};
use serde_json::{Value, json};

/// Most agents copy Claude Code's.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Dialect {
    #[value(aliases = ["codex", "deepseek", "opencode", "pi"])]
    Claude,
    Cursor,
    Gemini,
    Antigravity,
    /// The Copilot CLI and VS Code
    Copilot,
    Hermes,
    /// Windsurf and Devin
    Windsurf,
    /// Plain text and an exit status
    Aider,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Moment {
    /// The conversation begins
    Start,
    /// Before a command or an edit
    Before,
    /// After one
    After,
    /// The agent wants to stop
    Stop,
}

/// A payload. Some agents load each other's hook files, so every spelling is read in every dialect.
pub(crate) struct Payload(pub(crate) Value);

/// What to print, and how to exit.
#[derive(Default)]
pub(crate) struct Answer {
    pub(crate) stdout: Option<Value>,
    pub(crate) stderr: Option<String>,
    pub(crate) fails: bool,
}

impl Payload {
    pub(crate) fn conversation(&self) -> &str {
        first(
            &self.0,
            &["session_id", "sessionId", "conversation_id", "conversationId", "trajectory_id"],
        )
        .unwrap_or_default()
    }

    pub(crate) fn dir(&self) -> Option<PathBuf> {
        let roots = ["workspace_roots", "workspacePaths"]
            .into_iter()
            .find_map(|key| self.0[key][0].as_str());
        first(&self.0, &["cwd"]).or(roots).map(PathBuf::from)
    }

    pub(crate) fn event(&self, moment: Moment) -> Event {
        match moment {
            Moment::Start => Event::Start,
            Moment::Before => self.action(),
            Moment::After => Event::After,
            Moment::Stop => Event::Stop,
        }
    }

    fn action(&self) -> Event {
        const COMMANDS: &[&str] =
            &["command", "cmd", "CommandLine", "command_line", "patchText", "patch", "input"];
        const PATHS: &[&str] = &[
            "file_path",
            "filePath",
            "path",
            "notebook_path",
            "target_file",
            "TargetFile",
            "absolute_path",
        ];
        let Self(payload) = self;
        let inputs = [
            &payload["tool_input"],
            &payload["toolArgs"],
            &payload["toolCall"]["args"],
            &payload["tool_info"],
        ];
        // The Copilot CLI sends its arguments as JSON in a string, and Cursor its command at the top.
        let input = match inputs.into_iter().find(|it| !it.is_null()).unwrap_or(payload) {
            Value::String(text) => {
                serde_json::from_str(text).unwrap_or_else(|_| json!({ "command": text }))
            }
            input => input.clone(),
        };
        let tool = first(payload, &["tool_name", "toolName"])
            .or(payload["toolCall"]["name"].as_str())
            .unwrap_or_default()
            .to_lowercase();
        let is_reader = ["read", "view", "grep", "glob", "search", "list", "find"]
            .iter()
            .any(|it| tool.contains(it))
            && !tool.contains("replace")
            || tool == "ls"
            || input["command"] == "view";

        let edits =
            ["edits", "replacements"].into_iter().flat_map(|key| input[key].as_array()).flatten();
        let paths = [&input]
            .into_iter()
            .chain(edits)
            .filter_map(|it| first(it, PATHS))
            .filter(|_| !is_reader);
        let commands = COMMANDS.iter().filter_map(|&key| match &input[key] {
            Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).ok(),
            other => other.as_str().map(str::to_owned),
        });
        Event::Before { commands: commands.collect(), paths: paths.map(PathBuf::from).collect() }
    }

    /// VS Code reads Claude Code's and the Copilot CLI's files, and wants its own spelling back.
    fn is_from_vs_code(&self) -> bool {
        self.0["timestamp"].is_string()
            && first(&self.0, &["hookEventName", "hook_event_name"]).is_some()
    }
}

impl Dialect {
    pub(crate) fn answer(self, payload: &Payload, reply: Reply) -> Answer {
        use Dialect::*;
        let is_vs_code = matches!(self, Claude | Copilot) && payload.is_from_vs_code();
        let specific = |event: &str, mut fields: Value| {
            fields["hookEventName"] = event.into();
            json!({ "hookSpecificOutput": fields })
        };
        let stdout = match (if is_vs_code { Claude } else { self }, &reply) {
            (Aider, Reply::Inform(words) | Reply::SendBack(words) | Reply::Refuse(words)) => {
                return Answer { stderr: Some(words.clone()), fails: true, stdout: None };
            }
            (Claude, Reply::Refuse(why)) => specific(
                "PreToolUse",
                json!({ "permissionDecision": "deny", "permissionDecisionReason": why }),
            ),
            (Claude | Windsurf, Reply::Inform(words)) => {
                specific("PostToolUse", json!({ "additionalContext": words }))
            }
            (Claude, Reply::SendBack(why)) if is_vs_code => {
                specific("Stop", json!({ "decision": "block", "reason": why }))
            }
            (Claude | Copilot | Hermes | Windsurf, Reply::SendBack(why))
            | (Hermes | Windsurf, Reply::Refuse(why)) => {
                json!({ "decision": "block", "reason": why })
            }
            (Claude | Gemini, Reply::Warn(words)) => json!({ "systemMessage": words }),
            (Cursor, Reply::Refuse(why)) => {
                json!({ "permission": "deny", "agent_message": why, "user_message": why })
            }
            (Cursor, Reply::Inform(words)) => json!({ "additional_context": words }),
            (Cursor, Reply::SendBack(why)) => json!({ "followup_message": why }),
            (Gemini, Reply::Inform(words)) => {
                specific("AfterTool", json!({ "additionalContext": words }))
            }
            (Gemini, Reply::Refuse(why) | Reply::SendBack(why))
            | (Antigravity, Reply::Refuse(why)) => json!({ "decision": "deny", "reason": why }),
            (Antigravity, Reply::Inform(words)) => {
                json!({ "injectSteps": [{ "ephemeralMessage": words }] })
            }
            (Antigravity, Reply::SendBack(why)) => json!({ "decision": "continue", "reason": why }),
            (Copilot, Reply::Refuse(why)) => {
                json!({ "permissionDecision": "deny", "permissionDecisionReason": why })
            }
            (Copilot, Reply::Inform(words)) => json!({ "additionalContext": words }),
            (Hermes, Reply::Inform(words)) => json!({ "context": words }),
            // These have no field for the person.
            (_, Reply::Warn(words)) => {
                return Answer {
                    stderr: Some(words.clone()),
                    ..self.answer(payload, Reply::Proceed)
                };
            }
            // Cursor blocks on an answer that is no JSON. An explicit `allow` would skip its own prompt.
            (Cursor, Reply::Proceed) => json!({}),
            // Antigravity, by contrast, reads `{}` as a refusal.
            (_, Reply::Proceed) => return Answer::default(),
        };
        Answer { stdout: Some(stdout), ..Answer::default() }
    }
}

fn first<'v>(value: &'v Value, keys: &[&str]) -> Option<&'v str> {
    keys.iter().find_map(|&key| value[key].as_str().filter(|it| !it.is_empty()))
}
