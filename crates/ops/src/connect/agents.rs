//! Where each coding agent looks for MCP servers, hooks, skills and instructions.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use pawl_core::{Error, Result};
use serde_json::{Value, json};

use super::part::{Content, Part};
use crate::Workspace;

/// In seconds. The full check may run a whole test suite.
const QUICK: u32 = 60;
const FULL: u32 = 1800;

pub(crate) struct Agent {
    pub(crate) name: &'static str,
    /// A program on the PATH or a folder in the home folder, either of which shows that it is installed.
    signs: &'static [&'static str],
    /// The first is the agent's alone.
    pub(crate) parts: fn(&Scope) -> Vec<Part>,
    pub(super) note: &'static str,
}

pub(crate) static AGENTS: &[Agent] = &[
    Agent { name: "claude", signs: &["claude", ".claude"], parts: claude, note: "" },
    Agent {
        name: "claude-desktop",
        signs: &["Library/Application Support/Claude", "AppData/Roaming/Claude", ".config/Claude"],
        parts: claude_desktop,
        note: "it has no hooks, so it is checked only when it asks; restart it",
    },
    Agent {
        name: "codex",
        signs: &["codex", ".codex"],
        parts: codex,
        note: "it skips new hooks until you trust them in `/hooks`",
    },
    Agent {
        name: "cursor",
        signs: &["cursor-agent", "cursor", ".cursor"],
        parts: cursor,
        note: "",
    },
    Agent { name: "gemini", signs: &["gemini", ".gemini/settings.json"], parts: gemini, note: "" },
    Agent {
        name: "antigravity",
        signs: &["agy", "antigravity", ".gemini/antigravity"],
        parts: antigravity,
        note: "",
    },
    Agent { name: "opencode", signs: &["opencode", ".config/opencode"], parts: opencode, note: "" },
    Agent { name: "copilot", signs: &["copilot", ".copilot", ".vscode"], parts: copilot, note: "" },
    Agent {
        name: "windsurf",
        signs: &["windsurf", "devin", ".codeium/windsurf", ".config/devin"],
        parts: windsurf,
        note: "",
    },
    Agent {
        name: "hermes",
        signs: &["hermes", ".hermes"],
        parts: hermes,
        note: "its settings are the user's, and it asks once before it runs a new hook",
    },
    Agent {
        name: "deepseek",
        signs: &["dsh", ".dsh"],
        parts: deepseek,
        note: "its settings are the user's",
    },
    Agent {
        name: "pi",
        signs: &[".pi"],
        parts: pi,
        note: "it loads a project's files once you trust the project",
    },
    Agent {
        name: "aider",
        signs: &["aider"],
        parts: aider,
        note: "it has no MCP and no hook before a command",
    },
];

/// One repository, or all of the user's.
pub(crate) struct Scope {
    /// `None` for all of them.
    root: Option<PathBuf>,
    home: PathBuf,
}

impl Agent {
    pub(super) fn is_installed(&self, scope: &Scope) -> bool {
        self.signs.iter().any(|sign| {
            if sign.contains(['.', '/']) {
                scope.home.join(sign).exists()
            } else {
                which::which(sign).is_ok()
            }
        })
    }

    pub(crate) fn is_connected(&self, scope: &Scope) -> bool {
        (self.parts)(scope)[0].is_present()
    }
}

impl Scope {
    pub(crate) fn new(workspace: &Workspace, is_global: bool) -> Result<Self> {
        let home = etcetera::home_dir()
            .map_err(|cause| Error::usage("cannot find your home folder").cause(cause))?;
        Ok(Self {
            root: (!is_global)
                .then(|| workspace.repo().map(|repo| repo.root().to_owned()))
                .transpose()?,
            home,
        })
    }

    /// The same user's, for an agent that has no settings in a project.
    fn global(&self) -> Self {
        Self { root: None, home: self.home.clone() }
    }

    fn path(&self, in_project: &str, in_home: &str) -> PathBuf {
        self.root.as_ref().map_or_else(|| self.home.join(in_home), |root| root.join(in_project))
    }

    /// A file that may be committed cannot name a path of this machine. Elsewhere the path is safer,
    /// since desktop programs have a bare PATH.
    pub(crate) fn program(&self) -> String {
        let path = std::env::current_exe().ok().filter(|_| self.root.is_none());
        path.map_or("pawl".to_owned(), |it| it.to_string_lossy().into_owned())
    }

    fn hook(&self, dialect: &str, moment: &str) -> String {
        format!(
            "{} hook agent {dialect} {moment}",
            shlex::try_quote(&self.program()).unwrap_or_default()
        )
    }

    fn server(&self, path: PathBuf) -> Part {
        part(
            path,
            Content::Member(
                vec!["mcpServers", "pawl"],
                json!({ "command": self.program(), "args": ["mcp"] }),
            ),
        )
    }

    /// Hooks in Claude Code's shape, below `keys`. `unit` is how many of the agent's make a second.
    fn nested_hooks(
        &self,
        path: &Path,
        keys: &[&'static str],
        dialect: &str,
        events: [&'static str; 4],
        tools: &str,
        unit: u32,
    ) -> Vec<Part> {
        let hooks = MOMENTS.iter().zip(events).filter(|(_, event)| !event.is_empty()).map(|(&(moment, seconds), event)| {
            let hooks = json!([{ "type": "command", "command": self.hook(dialect, moment), "timeout": seconds * unit }]);
            let item = if matches!(moment, "before" | "after") { json!({ "matcher": tools, "hooks": hooks }) } else { json!({ "hooks": hooks }) };
            part(path.to_owned(), Content::Item([keys, &[event]].concat(), item))
        });
        hooks.collect()
    }

    /// Hooks that are a plain list for each event, in a file with a version.
    fn flat_hooks(
        &self,
        path: &Path,
        events: [&'static str; 4],
        item: impl Fn(&str, u32) -> Value,
    ) -> Vec<Part> {
        let hooks = MOMENTS.iter().zip(events).map(|(&(moment, seconds), event)| {
            Content::Item(vec!["hooks", event], item(moment, seconds))
        });
        hooks
            .chain([Content::Required("version", json!(1))])
            .map(|content| part(path.to_owned(), content))
            .collect()
    }

    /// The skill, the instructions, and a pointer to them in the file that the agent reads first.
    fn guidance(&self, skills: (&str, &str), pointer: (&str, &str)) -> Vec<Part> {
        let instructions = self.path(".pawl/INSTRUCTIONS.md", ".config/pawl/INSTRUCTIONS.md");
        let name = if self.root.is_some() {
            ".pawl/INSTRUCTIONS.md"
        } else {
            "~/.config/pawl/INSTRUCTIONS.md"
        };
        let mut parts =
            vec![part(instructions, Content::File(include_str!("instructions.md").to_owned()))];
        parts.extend((!skills.0.is_empty()).then(|| {
            part(
                self.path(skills.0, skills.1).join("pawl/SKILL.md"),
                Content::File(include_str!("skill.md").to_owned()),
            )
        }));
        let files = [pointer.0, "AGENTS.md"]
            .into_iter()
            .filter(|_| self.root.is_some() || !pointer.1.is_empty());
        for file in files {
            // Claude Code reads `AGENTS.md` by itself only while there is no `CLAUDE.md`.
            let imports_agents = file == "CLAUDE.md"
                && self.root.as_ref().is_some_and(|root| {
                    !root.join(file).exists() && root.join("AGENTS.md").exists()
                });
            let lines = format!(
                "{}Pawl checks every change here. Read @{name} before you edit.",
                if imports_agents { "@AGENTS.md\n" } else { "" }
            );
            parts.push(part(self.path(file, pointer.1), Content::Lines(lines)));
        }
        parts
    }
}

const MOMENTS: [(&str, u32); 4] =
    [("start", QUICK), ("before", QUICK), ("after", QUICK), ("stop", FULL)];
const CLAUDE_EVENTS: [&str; 4] = ["SessionStart", "PreToolUse", "PostToolUse", "Stop"];
const SHARED_SKILLS: (&str, &str) = (".agents/skills", ".agents/skills");

fn part(path: PathBuf, content: Content) -> Part {
    Part { path, content }
}

fn claude(scope: &Scope) -> Vec<Part> {
    let settings = scope.path(".claude/settings.json", ".claude/settings.json");
    let hooks = scope.nested_hooks(
        &settings,
        &["hooks"],
        "claude",
        CLAUDE_EVENTS,
        "Bash|Edit|Write|MultiEdit|NotebookEdit",
        1,
    );
    [
        hooks,
        vec![scope.server(scope.path(".mcp.json", ".claude.json"))],
        scope.guidance((".claude/skills", ".claude/skills"), ("CLAUDE.md", ".claude/CLAUDE.md")),
    ]
    .concat()
}

fn claude_desktop(scope: &Scope) -> Vec<Part> {
    let folder = etcetera::base_strategy::choose_native_strategy()
        .map(|it| if cfg!(target_os = "macos") { it.data_dir() } else { it.config_dir() });
    vec![scope.global().server(
        folder.unwrap_or(scope.home.join(".config")).join("Claude/claude_desktop_config.json"),
    )]
}

fn codex(scope: &Scope) -> Vec<Part> {
    let folder = scope.path(".codex", ".codex");
    let server =
        format!("[mcp_servers.pawl]\ncommand = {}\nargs = [\"mcp\"]", json!(scope.program()));
    let hooks = scope.nested_hooks(
        &folder.join("hooks.json"),
        &["hooks"],
        "codex",
        CLAUDE_EVENTS,
        "Bash|apply_patch|Edit|Write",
        1,
    );
    [
        hooks,
        vec![part(folder.join("config.toml"), Content::Lines(server))],
        scope.guidance(SHARED_SKILLS, ("AGENTS.md", ".codex/AGENTS.md")),
    ]
    .concat()
}

fn cursor(scope: &Scope) -> Vec<Part> {
    let folder = scope.path(".cursor", ".cursor");
    let events = ["sessionStart", "preToolUse", "postToolUse", "stop"];
    let hooks = scope.flat_hooks(
        &folder.join("hooks.json"),
        events,
        |moment, seconds| json!({ "command": scope.hook("cursor", moment), "timeout": seconds }),
    );
    [
        hooks,
        vec![scope.server(folder.join("mcp.json"))],
        scope.guidance(SHARED_SKILLS, ("AGENTS.md", "")),
    ]
    .concat()
}

fn gemini(scope: &Scope) -> Vec<Part> {
    let settings = scope.path(".gemini/settings.json", ".gemini/settings.json");
    let events = ["SessionStart", "BeforeTool", "AfterTool", "AfterAgent"];
    let hooks = scope.nested_hooks(
        &settings,
        &["hooks"],
        "gemini",
        events,
        "run_shell_command|write_file|replace",
        1000,
    );
    [
        hooks,
        vec![scope.server(settings)],
        scope.guidance(SHARED_SKILLS, ("GEMINI.md", ".gemini/GEMINI.md")),
    ]
    .concat()
}

fn antigravity(scope: &Scope) -> Vec<Part> {
    let folder = scope.path(".agents", ".gemini/config");
    let hook = |moment, seconds: u32| json!({ "type": "command", "command": scope.hook("antigravity", moment), "timeout": seconds });
    // What it hears must come before the model's next turn, since nothing can follow a tool.
    let hooks = json!({
        "PreToolUse": [{ "matcher": ".*(command|write|replace|edit).*", "hooks": [hook("before", QUICK)] }],
        "PreInvocation": [hook("after", QUICK)],
        "Stop": [hook("stop", FULL)],
    });
    let own = vec![
        part(folder.join("hooks.json"), Content::Member(vec!["pawl"], hooks)),
        scope.server(folder.join("mcp_config.json")),
    ];
    [own, scope.guidance(SHARED_SKILLS, ("AGENTS.md", ".gemini/GEMINI.md"))].concat()
}

fn opencode(scope: &Scope) -> Vec<Part> {
    let plugin =
        include_str!("opencode.js").replace("\"pawl\"", &json!(scope.program()).to_string());
    let with_comments = scope.path("opencode.jsonc", ".config/opencode/opencode.jsonc");
    let settings =
        if with_comments.exists() { with_comments } else { with_comments.with_extension("json") };
    let own = vec![
        part(
            scope.path(".opencode/plugins/pawl.js", ".config/opencode/plugins/pawl.js"),
            Content::File(plugin),
        ),
        part(
            settings,
            Content::Member(
                vec!["mcp", "pawl"],
                json!({ "type": "local", "command": [scope.program(), "mcp"] }),
            ),
        ),
    ];
    [
        own,
        scope.guidance(
            (".opencode/skills", ".config/opencode/skills"),
            ("AGENTS.md", ".config/opencode/AGENTS.md"),
        ),
    ]
    .concat()
}

fn copilot(scope: &Scope) -> Vec<Part> {
    let events = ["sessionStart", "preToolUse", "postToolUse", "agentStop"];
    let hooks = scope.flat_hooks(&scope.path(".github/hooks/pawl.json", ".copilot/hooks/pawl.json"), events, |moment, seconds| {
        let command = scope.hook("copilot", moment);
        json!({ "type": "command", "bash": command, "powershell": command, "timeoutSec": seconds })
    });
    // In a project, VS Code and the CLI each have a file of their own.
    let mut servers =
        vec![scope.server(scope.path(".github/mcp.json", ".copilot/mcp-config.json"))];
    servers.extend(scope.root.as_ref().map(|root| {
        let server = json!({ "type": "stdio", "command": scope.program(), "args": ["mcp"] });
        part(root.join(".vscode/mcp.json"), Content::Member(vec!["servers", "pawl"], server))
    }));
    let guidance = scope.guidance(
        (".github/skills", ".copilot/skills"),
        ("AGENTS.md", ".copilot/copilot-instructions.md"),
    );
    [hooks, servers, guidance].concat()
}

fn windsurf(scope: &Scope) -> Vec<Part> {
    let folder = scope.path(".devin", ".config/devin");
    // Only a project has a file for hooks alone.
    let (file, keys) = if scope.root.is_some() {
        ("hooks.v1.json", &[][..])
    } else {
        ("config.json", &["hooks"][..])
    };
    let tools = "exec|edit|write|apply_patch";
    let hooks = scope.nested_hooks(&folder.join(file), keys, "windsurf", CLAUDE_EVENTS, tools, 1);
    [
        hooks,
        vec![scope.server(folder.join("mcp_config.json"))],
        scope.guidance((".devin/skills", ".config/devin/skills"), ("AGENTS.md", "")),
    ]
    .concat()
}

fn hermes(scope: &Scope) -> Vec<Part> {
    let (user, config) = (scope.global(), scope.home.join(".hermes/config.yaml"));
    let yaml = |keys, lines| part(config.clone(), Content::Yaml(keys, lines));
    let mut parts = vec![yaml(
        vec!["mcp_servers"],
        format!("pawl: {}", json!({ "command": user.program(), "args": ["mcp"] })),
    )];
    // Its hook after a tool cannot speak to the model.
    for (event, moment, seconds) in
        [("pre_tool_call", "before", QUICK), ("pre_verify", "stop", 300)]
    {
        parts.push(yaml(
            vec!["hooks", event],
            format!("- {}", json!({ "command": user.hook("hermes", moment), "timeout": seconds })),
        ));
    }
    parts.push(part(
        scope.home.join(".hermes/skills/pawl/SKILL.md"),
        Content::File(include_str!("skill.md").to_owned()),
    ));
    [parts, scope.guidance(("", ""), ("AGENTS.md", ""))].concat()
}

fn deepseek(scope: &Scope) -> Vec<Part> {
    let (user, hooks) = (scope.global(), scope.home.join(".dsh/pawl-hooks.json"));
    let plugins = json!([
        { "id": "pawl-mcp", "name": "@deepseek-ai/dsh-mcp-client", "config": { "serverName": "pawl", "transport": "stdio", "command": user.program(), "args": ["mcp"] } },
        { "id": "pawl-hooks", "name": "@deepseek-ai/dsh-hooks-claude-code", "config": { "configPath": hooks } },
    ]);
    let patch = part(
        scope.home.join(".dsh/cordis.patch.yml"),
        Content::Yaml(Vec::new(), format!("- insert: {plugins}")),
    );
    [
        vec![patch],
        user.nested_hooks(&hooks, &["hooks"], "deepseek", CLAUDE_EVENTS, ".*", 1),
        scope.guidance(SHARED_SKILLS, ("AGENTS.md", "")),
    ]
    .concat()
}

fn pi(scope: &Scope) -> Vec<Part> {
    let folder = scope.path(".pi", ".pi/agent");
    let extension = include_str!("pi.js").replace("\"pawl\"", &json!(scope.program()).to_string());
    // It hides a server's tools from the model unless told otherwise.
    let server = Content::Member(
        vec!["mcpServers", "pawl"],
        json!({ "command": scope.program(), "args": ["mcp"], "exposure": "direct" }),
    );
    let own = vec![
        part(folder.join("extensions/pawl.ts"), Content::File(extension)),
        part(folder.join("mcp.json"), server),
    ];
    [own, scope.guidance(SHARED_SKILLS, ("AGENTS.md", ".pi/agent/AGENTS.md"))].concat()
}

fn aider(scope: &Scope) -> Vec<Part> {
    let config = scope.path(".aider.conf.yml", ".aider.conf.yml");
    let folder = scope.path(".pawl", ".config/pawl");
    let named =
        |file| json!(if scope.root.is_some() { Path::new(".pawl") } else { &folder }.join(file));
    // It commits before it tests, so only a hook at its start can tell which commits are its own.
    // `/run` would ask whether to add the output to the chat.
    let at_start = format!("# Written by `pawl init`.\n/test {}\n", scope.hook("aider", "start"));
    // By default it commits with `--no-verify`.
    let settings = format!(
        "load: {}\ntest-cmd: {}\nauto-test: true\ngit-commit-verify: true",
        named("aider-hook.txt"),
        json!(scope.hook("aider", "stop"))
    );
    let own = vec![
        part(config.clone(), Content::Yaml(Vec::new(), settings)),
        part(config, Content::Yaml(vec!["read"], format!("- {}", named("INSTRUCTIONS.md")))),
        part(folder.join("aider-hook.txt"), Content::File(at_start)),
    ];
    [own, scope.guidance(("", ""), ("AGENTS.md", ""))].concat()
}
