//! Agents' hooks, on payloads written from their docs.

use insta::assert_snapshot;
use pawl_testkit::{Scratch, expand};
use serde_json::{Value, json};

use crate::repo;

const BROKEN: &str = "def broken(:\n";

fn send(scratch: &Scratch, call: &str, payload: &Value) -> Value {
    scratch.write("../payload", payload.to_string());
    let stdout = scratch.sh(&format!("pawl hook agent {call} < ../payload"));
    if stdout.is_empty() { Value::Null } else { serde_json::from_str(&stdout).unwrap() }
}

fn claude(scratch: &Scratch, moment: &str) -> Value {
    send(scratch, &format!("claude {moment}"), &json!({ "session_id": "one", "cwd": scratch.dir }))
}

fn begun(files: &[(&str, &str)]) -> Scratch {
    let scratch = repo(files);
    assert_eq!(claude(&scratch, "start"), Value::Null);
    scratch
}

#[test]
fn an_agent_hears_of_each_fault_once() {
    let scratch = begun(&[]);
    let news = || {
        claude(&scratch, "after")["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    scratch.write("a.py", BROKEN);
    assert_snapshot!(news(), @"
    Pawl found this in your change so far:

    - a.py:1: error[syntax/unparsable] the file does not parse: Expected a parameter or the end of the parameter list (4f052afd)
      fix: mend the file so that it parses
    ");
    scratch.write("b.py", BROKEN);
    assert!(matches!(news(), words if words.contains("b.py") && !words.contains("a.py")));
    scratch.write("a.py", "A = 1\n");
    assert_eq!(news(), "");
    scratch.write("a.py", BROKEN);
    assert!(news().contains("a.py"));
}

#[test]
fn what_does_not_fit_is_told_next_time() {
    let scratch = begun(&[]);
    (0..60).for_each(|n| scratch.write(&format!("{n}.py"), BROKEN));
    let told = |_| claude(&scratch, "after").to_string();
    let answers: Vec<_> = (0..4).map(told).collect();
    assert!(answers[0].len() < 10_000 && answers[0].contains("left out"));
    assert_eq!(answers.concat().matches("syntax/unparsable").count(), 60);
}

#[test]
fn it_is_sent_back_three_times_and_then_the_person_is_told() {
    let scratch = begun(&[]);
    scratch.write("a.py", BROKEN);
    scratch.commit();
    // A conversation that resumes has not begun anew.
    claude(&scratch, "start");
    for _ in 0..3 {
        assert_eq!(claude(&scratch, "stop")["decision"], "block");
    }
    for _ in 0..2 {
        let answer = claude(&scratch, "stop");
        assert!(
            answer["decision"].is_null()
                && answer["systemMessage"].as_str().unwrap().contains("does NOT pass")
        );
    }
    scratch.write("b.py", "B = 1\n");
    assert_eq!(claude(&scratch, "stop")["decision"], "block");
    scratch.sh("rm a.py");
    assert_eq!(claude(&scratch, "stop"), Value::Null);
}

#[test]
fn the_persons_earlier_work_is_not_the_agents() {
    let scratch = repo(&[("gone.py", "A = 1\n"), ("uses.py", "from gone import A\n")]);
    let token = expand("TOKEN = 'ghp_{{alnum 36}}'\n", 1);
    scratch.sh("rm gone.py");
    scratch.write("draft.py", BROKEN);
    scratch.write("keys.py", &token);
    claude(&scratch, "start");
    assert_eq!(claude(&scratch, "stop"), Value::Null);
    assert_eq!(scratch.run(&expand("grep -rlF '{{alnum 36}}' ..", 1)).stdout, "../repo/keys.py\n");

    scratch.write("draft.py", format!("A = 1\n{BROKEN}"));
    scratch.write("keys.py", format!("A = 1\n{token}"));
    assert_eq!(claude(&scratch, "stop"), Value::Null);
    scratch.write("keys.py", token + &expand("OTHER = 'ghp_{{alnum 36}}'\n", 2));
    assert!(claude(&scratch, "stop")["reason"].as_str().unwrap().contains("keys.py:2"));
}

#[test]
fn pulling_other_peoples_work_brings_no_blame() {
    let mut scratch = repo(&[]);
    scratch.sh("git clone -q . ../clone; echo 'def old(:' > old.py; git add -A; git -c user.email=other@example.com commit -qm old");
    scratch.dir.push("../clone");
    claude(&scratch, "start");
    scratch.sh("git pull -q");
    assert_eq!(claude(&scratch, "stop"), Value::Null);
    scratch.write("a.py", BROKEN);
    scratch.sh("git add -A; git commit -qm new; git update-ref refs/remotes/origin/main HEAD");
    assert_eq!(claude(&scratch, "stop")["decision"], "block");
}

#[test]
fn a_fault_of_pawls_neither_traps_nor_passes() {
    let scratch = begun(&[]);
    scratch.write(".pawl/config.toml", "[gates\n");
    assert_snapshot!(claude(&scratch, "stop"), @r#"{"systemMessage":"Pawl could not check this work, so it is NOT verified: cannot read `.pawl/config.toml:1`: unclosed table, expected `]` (mend or remove that line)"}"#);
    // With nowhere to count the attempts, it does not send back at all.
    scratch.sh("rm -r .pawl .git/pawl; touch .git/pawl; echo 'def broken(:' > a.py");
    assert!(claude(&scratch, "stop")["systemMessage"].as_str().unwrap().contains("a.py"));
    assert!(
        scratch
            .sh("rm .git/pawl; echo '{not json' | pawl hook agent claude stop")
            .contains("block")
    );
    assert_eq!(scratch.sh("cd ../home; pawl hook agent claude stop"), "");
}

#[test]
fn project_code_needs_a_sandbox_or_trust() {
    let scratch = begun(&[(
        ".pawl/config.toml",
        "[tools.own]\ngate = \"lint\"\nrun = \"test ! -e a.txt\"\n",
    )]);
    scratch.sh("printf '#!/bin/sh\\nexit 1' > ../bin/bwrap; chmod +x ../bin/bwrap; touch a.txt");
    assert!(
        claude(&scratch, "stop")["systemMessage"].as_str().unwrap().contains("pawl config trust")
    );
    scratch.write(
        "../home/.config/pawl/settings.toml",
        format!("trusted = [{:?}]", scratch.dir.canonicalize().unwrap().join(".git")),
    );
    assert_eq!(claude(&scratch, "stop")["decision"], "block");
}

#[test]
fn policy_may_be_read_and_not_written() {
    let scratch = begun(&[
        (".pawl/specs/a.spec.yaml.txt", "status: active\n"),
        (".pawl/specs/b.txt", "status: draft\n"),
    ]);
    scratch.sh("ln -s .pawl policy");
    let is_refused = |tool: &str, path: &str| {
        !send(
            &scratch,
            "claude before",
            &json!({ "tool_name": tool, "tool_input": { "file_path": path } }),
        )
        .is_null()
    };
    assert!(
        is_refused("Write", "policy/config.toml")
            && is_refused("Edit", ".pawl/specs/a.spec.yaml.txt")
    );
    assert!(
        !is_refused("Read", ".pawl/config.toml")
            && !is_refused("Edit", ".pawl/specs/b.txt")
            && !is_refused("Write", "src/pawl.py")
    );
}

#[test]
fn every_dialect() {
    let skip = "git commit --no-verify";
    let dialects = [
        (
            "codex",
            json!({ "session_id": "s", "tool_name": "Bash", "tool_input": { "command": ["bash", "-lc", skip] } }),
            [
                "/hookSpecificOutput/permissionDecisionReason",
                "/hookSpecificOutput/additionalContext",
                "/reason",
            ],
        ),
        (
            "cursor",
            json!({ "conversation_id": "s", "command": skip }),
            ["/agent_message", "/additional_context", "/followup_message"],
        ),
        (
            "gemini",
            json!({ "session_id": "s", "tool_name": "run_shell_command", "tool_input": { "command": skip } }),
            ["/reason", "/hookSpecificOutput/additionalContext", "/reason"],
        ),
        (
            "antigravity",
            json!({ "conversationId": "s", "toolCall": { "name": "run_command", "args": { "CommandLine": skip } } }),
            ["/reason", "/injectSteps/0/ephemeralMessage", "/reason"],
        ),
        (
            "copilot",
            json!({ "sessionId": "s", "timestamp": 1, "toolName": "bash", "toolArgs": json!({ "command": skip }).to_string() }),
            ["/permissionDecisionReason", "/additionalContext", "/reason"],
        ),
        (
            "copilot",
            json!({ "sessionId": "s", "timestamp": "now", "hookEventName": "Stop", "tool_input": { "command": skip } }),
            [
                "/hookSpecificOutput/permissionDecisionReason",
                "/hookSpecificOutput/additionalContext",
                "/hookSpecificOutput/reason",
            ],
        ),
        (
            "windsurf",
            json!({ "session_id": "s", "tool_name": "exec", "tool_input": { "command": skip } }),
            ["/reason", "/hookSpecificOutput/additionalContext", "/reason"],
        ),
        (
            "hermes",
            json!({ "session_id": "s", "tool_name": "terminal", "tool_input": { "command": skip } }),
            ["/reason", "/context", "/reason"],
        ),
    ];
    for (dialect, payload, fields) in dialects {
        let scratch = repo(&[]);
        // Cursor needs JSON even when there is nothing to say, and Antigravity must have none.
        let nothing = if dialect == "cursor" { json!({}) } else { Value::Null };
        assert_eq!(send(&scratch, &format!("{dialect} start"), &payload), nothing);
        scratch.write("a.py", BROKEN);
        for ((moment, words), field) in
            [("before", "skip the checks"), ("after", "a.py"), ("stop", "a.py")]
                .into_iter()
                .zip(fields)
        {
            let answer = send(&scratch, &format!("{dialect} {moment}"), &payload);
            assert!(
                answer.pointer(field).and_then(Value::as_str).is_some_and(|it| it.contains(words)),
                "{dialect} {moment}: {answer}"
            );
        }
    }
}

#[test]
fn aider_answers_for_what_it_has_committed_since_its_start() {
    let scratch = repo(&[]);
    scratch.sh("pawl hook agent aider start");
    scratch.write("a.py", BROKEN);
    scratch.commit();
    let outcome = scratch.run("pawl hook agent aider stop");
    assert!(outcome.code == 1 && outcome.stderr.contains("a.py"), "{outcome}");
    scratch.sh("pawl hook agent aider start; pawl hook agent aider stop");
}

#[test]
fn looking_at_another_branch_brings_no_blame() {
    let scratch = repo(&[]);
    scratch.sh("git switch -qc other; echo 'def old(:' > old.py; git add -A; git commit -qm old; git switch -q -");
    claude(&scratch, "start");
    scratch.sh("git switch -q other");
    assert_eq!(claude(&scratch, "stop"), Value::Null);
    scratch.write("a.py", BROKEN);
    scratch.commit();
    assert_eq!(claude(&scratch, "stop")["decision"], "block");
}
