//! `init --agent`.

use insta::assert_snapshot;
use pawl_testkit::Scratch;

use crate::repo;

const AGENTS: &str = "claude,claude-desktop,chatgpt,cursor,gemini,antigravity,opencode,copilot,windsurf,hermes,deepseek,pi,aider";

/// Every file of the repository and the home folder, with a checksum.
fn files(scratch: &Scratch) -> String {
    scratch.sh("find . ../home -name .git -prune -o -type f -exec cksum {} + | sort -k3")
}

#[test]
fn claude() {
    let scratch = repo(&[
        ("AGENTS.md", "# Ours\n"),
        (".mcp.json", "{\n\t\"mcpServers\": {\n\t\t\"db\": {\"command\": \"db\"} // Ours.\n\t}\n}"),
    ]);
    assert_snapshot!(scratch.run("pawl init --agent claude; cat .mcp.json AGENTS.md CLAUDE.md; head -n 26 .claude/settings.json"), @r#"
       created .claude/settings.json
       created .claude/skills/pawl/SKILL.md
        edited .mcp.json
       created .pawl/INSTRUCTIONS.md
        edited AGENTS.md
       created CLAUDE.md
    {
    	"mcpServers": {
    		"pawl": {
    			"command": "pawl",
    			"args": [
    				"mcp"
    			]
    		},
    		"db": {"command": "db"} // Ours.
    	}
    }# Ours
    <!-- pawl -->
    Pawl checks every change here. Read @.pawl/INSTRUCTIONS.md before you edit.
    <!-- /pawl -->
    <!-- pawl -->
    @AGENTS.md
    Pawl checks every change here. Read @.pawl/INSTRUCTIONS.md before you edit.
    <!-- /pawl -->
    {
      "hooks": {
        "SessionStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "pawl hook agent claude start",
                "timeout": 60
              }
            ]
          }
        ],
        "PreToolUse": [
          {
            "matcher": "Bash|Edit|Write|MultiEdit|NotebookEdit",
            "hooks": [
              {
                "type": "command",
                "command": "pawl hook agent claude before",
                "timeout": 60
              }
            ]
          }
        ],
        "PostToolUse": [
    [exit 0]
    "#);
    assert_eq!(scratch.run("pawl check").code, 0);
}

#[test]
fn the_installed_hook_sends_the_agent_back() {
    let scratch = repo(&[]);
    scratch.sh("pawl init --agent claude");
    let settings: serde_json::Value =
        serde_json::from_str(&scratch.read(".claude/settings.json")).unwrap();
    let fire = |event: &str| {
        scratch.sh(&format!(
            "echo '{{\"session_id\": \"s\"}}' | {}",
            settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap()
        ))
    };
    fire("SessionStart");
    scratch.write("a.py", "def broken(:\n");
    assert!(fire("PostToolUse").contains("a.py") && fire("Stop").contains("block"));
}

#[test]
fn a_second_run_changes_nothing_and_removal_restores_every_byte() {
    let theirs = [
        (
            ".claude/settings.json",
            "\u{feff}{\r\n    // Ours.\r\n    \"hooks\": {\"Stop\": [{\"hooks\": []},]},\r\n}\r\n",
        ),
        (".mcp.json", "{\"mcpServers\":{\"db\":{\"url\":\"http://localhost\"}}}"),
        (
            ".cursor/hooks.json",
            "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [{ \"command\": \"ours\" }] /* Ours. */\n  }\n}\n",
        ),
        (".codex/config.toml", "# Ours.\nmodel = \"m\""),
        ("AGENTS.md", "# Ours"),
        (".aider.conf.yml", "read:\n- OURS.md\n"),
        ("../home/.hermes/config.yaml", "# Ours.\nhooks:\n  pre_verify:\n    - command: ours\n"),
    ];
    for (existing, flags) in [(&theirs[..], ""), (&[], ""), (&theirs, "--global")] {
        let scratch = repo(existing);
        let before = files(&scratch);
        scratch.sh(&format!("pawl init --agent {AGENTS} {flags} --dry-run"));
        assert_eq!(files(&scratch), before);
        scratch.sh(&format!("pawl init --agent {AGENTS} {flags}"));
        let connected = files(&scratch);
        scratch.sh(&format!("pawl init --agent {AGENTS} {flags}"));
        assert_eq!(files(&scratch), connected);
        scratch.sh(&format!("pawl init --agent all {flags} --remove"));
        assert_eq!(files(&scratch), before);
    }
}

#[test]
fn what_two_agents_share_goes_with_the_last() {
    let scratch = repo(&[]);
    scratch.sh("pawl init --agent codex");
    let codex_alone = files(&scratch);
    scratch.sh("pawl init --agent cursor; pawl init --agent cursor --remove");
    assert_eq!(files(&scratch), codex_alone);
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_alone_and_named() {
    let scratch = repo(&[
        (".mcp.json", "{\n\"mcpServers\": }"),
        (".aider.conf.yml", "test-cmd: make test\n"),
    ]);
    let outcome = scratch.run("pawl init --agent claude,aider");
    assert!(
        outcome.code == 2
            && outcome.stdout.contains("left alone .mcp.json: it does not parse at line 2"),
        "{outcome}"
    );
    assert!(
        outcome.stdout.contains("left alone .aider.conf.yml")
            && outcome.stdout.contains("created .claude/settings.json"),
        "{outcome}"
    );
    scratch.sh("git diff --quiet");
}

#[test]
fn all_means_those_on_this_machine() {
    let scratch = repo(&[("../home/.cursor/settings", "")]);
    let outcome = scratch.sh("PATH=$(dirname $(command -v pawl)):$(dirname $(command -v git)) pawl init --agent all --json");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&outcome).unwrap()["agents"],
        serde_json::json!(["cursor"])
    );
}
