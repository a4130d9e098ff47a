//! `pawl mcp`, on the wire. `mcp_clients.rs` has what a well-behaved client sees.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use insta::assert_snapshot;
use pawl_testkit::{Scratch, expand};
use serde_json::{Value, json};

use crate::docs::assert_current;
use crate::{project, repo, verdict};

pub(crate) const APP: &str = "from fastapi import FastAPI\n\napp = FastAPI()\n\n\n@app.get(\"/health\")\ndef health():\n    return 1\n";
pub(crate) const BROKEN: &str = "def broken(:\n";

/// A configuration with this command as its linter.
pub(crate) fn linted_by(command: &str) -> String {
    format!("[tools.slow]\ngate = 'lint'\nrun = '{command}'\n")
}

/// A program that reads and writes lines of JSON, until it is dropped.
pub(crate) struct Lines(Child, BufReader<ChildStdout>);

impl Lines {
    pub(crate) fn of(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        Self(child, stdout)
    }

    pub(crate) fn send(&mut self, line: &Value) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub(crate) fn receive(&mut self) -> Value {
        serde_json::from_str(&(&mut self.1).lines().next().expect("it has ended").unwrap()).unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&request(method, params));
        self.receive()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        let mut reply = self.request("tools/call", json!({ "name": name, "arguments": arguments }));
        reply["result"]["structuredContent"].take()
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        _ = self.0.wait();
    }
}

/// In the newer era, from a client that shows forms only if `params` says so.
fn request(method: &str, mut params: Value) -> Value {
    let meta = &mut params["_meta"];
    meta["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    meta.as_object_mut()
        .unwrap()
        .entry("io.modelcontextprotocol/clientCapabilities")
        .or_insert(json!({}));
    json!({ "jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params })
}

fn server(scratch: &Scratch, args: &str) -> Lines {
    let mut command = scratch.command("pawl");
    command.arg("mcp").args(args.split_whitespace());
    Lines::of(command)
}

fn tools(args: &str) -> Vec<Value> {
    let listing = server(&repo(&[]), args).request("tools/list", json!({}));
    listing["result"]["tools"].as_array().unwrap().clone()
}

fn names(args: &str) -> String {
    tools(args).iter().map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_default_tools_are_few_and_short() {
    let tools = tools("");
    // Tokenizers get a little over four bytes of such JSON into a token.
    let tokens = json!(tools).to_string().len() / 4;
    assert!(tools.len() <= 25 && tokens <= 6_000 * tools.len() / 25, "{tokens} tokens");
}

#[test]
fn options_choose_the_tools() {
    assert_snapshot!(names("--tools check --read-only"), @"check explain wait");
    assert_eq!(names("--tools default,report"), names("--tools all"));
    let scratch = repo(&[]);
    let refusal = server(&scratch, "--read-only").request("tools/call", json!({ "name": "mount" }));
    assert_eq!(refusal["error"]["code"], -32602);
    assert!(scratch.run("pawl mcp --tools chek").stderr.contains("did you mean `check`?"));
}

#[test]
fn tool_reference() {
    let page = std::fs::read_to_string(project("docs/mcp.md")).unwrap();
    let mut page = page.split_inclusive("\n## Tools\n").next().unwrap().to_owned();
    page += "\nThis part is made from what the server lists. Every tool but `wait` also takes `repo`.\n";
    for group in ["check", "understand", "promise", "report"] {
        _ = writeln!(page, "\n### Group `{group}`");
        let tools = tools(&format!("--tools {group}"));
        let own = tools.iter().filter(|it| group == "check" || it["name"] != "wait");
        own.for_each(|tool| page += &entry(tool));
    }
    assert!(names("--tools all").split(' ').all(|name| page.contains(&format!("**`{name}`**"))));
    assert_current("docs/mcp.md", &page);
}

fn entry(tool: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let fields = |schema: &str| tool[schema]["properties"].as_object().into_iter().flatten();
    let effect = if tool["annotations"]["readOnlyHint"] == true { "" } else { " (writes)" };
    let mut entry =
        format!("\n**`{}`**{effect}: {}", text(&tool["name"]), text(&tool["description"]));
    let given: Vec<_> = fields("outputSchema").map(|(name, _)| format!("`{name}`")).collect();
    entry.extend((!given.is_empty()).then(|| format!(" Gives {}.", given.join(", "))));
    entry.push('\n');
    for (name, field) in fields("inputSchema").filter(|(name, _)| *name != "repo") {
        let is_required =
            tool["inputSchema"]["required"].as_array().is_some_and(|it| it.contains(&json!(name)));
        let need = if is_required { ", required" } else { "" };
        let line =
            format!("- `{name}` ({}{need}) {}", text(&field["type"]), text(&field["description"]));
        _ = writeln!(entry, "{}", line.trim_end());
    }
    entry
}

#[test]
fn a_client_that_hangs_up_at_once_has_its_answer() {
    let scratch = repo(&[]);
    scratch.sh("pawl init --agent claude; pawl doctor; pawl mcp");
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": { "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": { "name": "old", "version": "1" } } });
    let replies = scratch.sh(&format!("printf '%s\\n' 'no JSON' '{hello}' | pawl mcp"));
    assert!(replies.contains(r#""protocolVersion":"2024-11-05""#), "{replies}");
}

#[test]
fn a_long_verdict_keeps_its_beginning_and_counts_the_rest() {
    let scratch = repo(&[]);
    (0..200).for_each(|n| scratch.write(&format!("{n}.py"), BROKEN));
    let (short, whole) = (server(&scratch, "").call("check", json!({})), verdict(&scratch, ""));
    let ids = |verdict: &Value| -> Vec<_> {
        verdict["findings"].as_array().unwrap().iter().map(|it| it["id"].clone()).collect()
    };
    assert!(short.to_string().len() < 15_000 && ids(&whole).starts_with(&ids(&short)));
    assert_eq!(short["left_out"], json!({ "findings": 200 - ids(&short).len() }));
    assert_eq!((&short["verdict"], &short["head"]), (&whole["verdict"], &whole["head"]));
}

#[test]
fn errors_have_a_code_and_a_cure() {
    let scratch = repo(&[]);
    let mut server = server(&scratch, "-C ../home");
    assert_snapshot!(server.call("map", json!({})), @r#"{"error":{"code":"no-repository","message":"the server was not started in a git repository","hint":"pass a repository's absolute path as `repo`"}}"#);
    let call = json!({ "repo": scratch.dir, "base": null, "fast": null, "head": "" });
    assert_eq!(server.call("check", call)["verdict"], "pass");
    for wrong in [
        json!({ "repo": 1 }),
        json!({ "repo": "gone" }),
        json!({ "repo": scratch.dir, "fats": true }),
    ] {
        let error = server.call("check", wrong)["error"].take();
        assert!(error["code"].is_string() && error["hint"].is_string(), "{error}");
    }
    let missing = server.request("resources/read", json!({ "uri": "pawl://spec" }));
    assert_eq!(missing["error"]["data"]["hint"], "did you mean `pawl://specs`?");
}

#[test]
fn no_result_has_a_secret() {
    let token = expand("ghp_{{alnum 36}}", 1);
    let scratch = repo(&[(".pawl/config.toml", &format!("setup = \"true {token}\"\n"))]);
    scratch.write(
        "app.py",
        format!("{}KEY = '{token}'\n", APP.replace("/health", &format!("/{token}"))),
    );
    let mut server = server(&scratch, "--tools all");
    let mut replies = vec![server.request("tools/call", json!({ "name": token }))];
    for tool in ["check", "routes", "symbols", "map", "spec_draft", "audit", "config"] {
        replies.push(server.call(tool, json!({})));
    }
    replies.push(server.call("spec_show", json!({ "spec": token })));
    replies.push(server.request("resources/read", json!({ "uri": "pawl://blueprint" })));
    for reply in replies.iter().map(Value::to_string) {
        assert!(reply.len() > 50 && !reply.contains(&token[4..]), "{reply}");
    }
}

#[test]
fn an_agent_cannot_give_the_approval_itself() {
    let scratch = repo(&[]);
    scratch.write("a.py", BROKEN);
    let mut server = server(&scratch, "");
    let id = server.call("check", json!({}))["findings"][0]["id"].take();
    let wish = json!({ "ids": [id], "reason": "it's fine" });
    let named = json!({ "ids": [id], "reason": "fine", "approved_by": "Dev" });
    assert_eq!(server.call("allow", named)["error"]["code"], "usage");

    // A yes counts only with the ticket of a form, and a ticket counts once.
    let mut answer = |ticket: &Value, action: &str| {
        let call = json!({
            "name": "allow", "arguments": wish, "requestState": ticket,
            "inputResponses": { "approval": { "action": action, "content": { "approve": true } } },
            "_meta": { "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} } },
        });
        server.request("tools/call", call)["result"].take()
    };
    let ticket = answer(&json!("made up"), "accept")["requestState"].take();
    assert_eq!(answer(&ticket, "decline")["isError"], true);
    assert_eq!(answer(&ticket, "accept")["resultType"], "input_required");
    assert!(!scratch.dir.join(".pawl").exists());

    // A client without forms is told a command, which works as it stands.
    let error = server.call("allow", wish)["error"].take();
    assert_eq!(error["code"], "needs-person");
    let command = error["hint"].as_str().unwrap().split('`').nth(1).unwrap();
    scratch.sh(&format!("cd /; {command} --approved-by Dev"));
    assert_eq!(server.call("check", json!({}))["verdict"], "pass");
}

#[test]
fn project_code_needs_a_sandbox_or_trust() {
    let goal = "task_id: a\nstatus: active\nsummary: A\nlocal_goals:\n  - {id: L1, description: A, verification: {type: cli, command: 'true'}}\n";
    let config = r#"
        setup = 'touch "$MARK"'
        routes.openapi = '''echo '{"openapi": "3.0.0", "paths": {}}' '''
    "#;
    let scratch = repo(&[
        (".pawl/config.toml", config),
        (".pawl/specs/a.spec.yaml", goal),
        ("ruff.toml", ""),
    ]);
    scratch
        .sh("printf '#!/bin/sh\\nexit 1' > ../bin/bwrap; chmod +x ../bin/bwrap; echo A=1 > a.py");
    let mark = scratch.dir.with_file_name("ran");
    scratch.sh(&format!(
        "sed -i.old 's|$MARK|{}|' .pawl/config.toml; git commit -qam mark",
        mark.display()
    ));
    let mut server = server(&scratch, "");
    for tool in ["check", "fix", "routes", "goal_run"] {
        let result = server.call(tool, json!({})).to_string();
        assert!(result.contains("pawl config trust") && !mark.exists(), "{tool}: {result}");
    }
    scratch.sh("pawl config trust --approved-by Dev");
    assert!(server.call("routes", json!({}))["error"].is_null() && mark.exists());
}

#[test]
fn a_cancelled_call_ends_its_tools_and_has_no_answer() {
    let marker = format!("sleep 300.{}", fastrand::u32(..));
    let scratch = repo(&[(".pawl/config.toml", &linted_by(&marker))]);
    scratch.write("a.txt", "");
    let until_running = |wanted: bool| {
        let is_running = || scratch.sh("ps axww").contains(&marker);
        let mut turns = (0..600).inspect(|_| std::thread::sleep(Duration::from_millis(100)));
        assert!(turns.any(|_| is_running() == wanted));
    };
    let mut server = server(&scratch, "");
    let call = request("tools/call", json!({ "name": "check" }));
    server.send(&call);
    until_running(true);
    server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": call["id"] } }));
    until_running(false);
    assert_eq!(server.call("check", json!({ "fast": true }))["verdict"], "pass");

    // So does a client that leaves.
    server.send(&request("tools/call", json!({ "name": "check" })));
    until_running(true);
    drop(server);
    until_running(false);
}
