//! The official MCP clients drive every tool and resource, in both eras of the protocol.

use std::collections::BTreeSet;

use pawl_testkit::Scratch;
use serde_json::{Value, json};

use crate::mcp::{APP, BROKEN, Lines, linted_by};
use crate::{project, repo};

const ROUTER: &str = "from fastapi import APIRouter\n\nrouter = APIRouter()\n\n\n@router.get(\"/\")\ndef notes():\n    return []\n";
const SPEC: &str = "task_id: ready\nstatus: draft\nsummary: It starts\nlocal_goals:\n  - id: L1\n    description: The app is there\n    verification: {type: cli, command: test -f app.py}\n";

#[test]
fn python_with_a_handshake() {
    drive("python3", "client.py", "2025-11-25");
}

#[test]
fn python_without_one() {
    drive("python3", "client.py", "2026-07-28");
}

#[test]
fn typescript_with_a_handshake() {
    drive("node", "client.cjs", "2025-11-25");
}

#[test]
fn typescript_without_one() {
    drive("node", "client.cjs", "2026-07-28");
}

struct Client {
    lines: Lines,
    called: BTreeSet<String>,
}

impl Client {
    fn step(&mut self, step: &Value) -> Value {
        self.lines.send(step);
        self.lines.receive()
    }

    /// The result, with the forms that were shown and the progress that was told. Waits if it must.
    fn answering(&mut self, name: &str, arguments: Value, answer: &Value) -> Value {
        self.called.insert(name.to_owned());
        let mut reply =
            self.step(&json!({ "name": name, "arguments": arguments, "answer": answer }));
        let mut result = reply["structuredContent"].take();
        assert_eq!(reply["content"][0]["text"], result.to_string());
        assert_eq!(reply["isError"] == true, result["error"].is_object());
        if let Some(handle) = result["running"]["handle"].as_str() {
            return self.answering("wait", json!({ "handle": handle }), answer);
        }
        (result["asked"], result["progress"]) = (reply["asked"].take(), reply["progress"].take());
        result
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.answering(name, arguments, &yes());
        assert!(result["error"].is_null(), "{name}: {result}");
        result
    }

    fn read(&mut self, uri: &str) -> String {
        self.step(&json!({ "read": uri }))["contents"][0]["text"].as_str().unwrap().to_owned()
    }
}

fn yes() -> Value {
    json!({ "action": "accept", "content": { "approve": true } })
}

fn drive(program: &str, script: &str, version: &str) {
    let scratch =
        repo(&[("app.py", APP), ("requirements.txt", "fastapi\n"), ("ruff.toml", "[format]\n")]);
    let mut command = scratch.command(program);
    command.env("NODE_PATH", project(".tools/node_modules"));
    command.arg(project("crates/cli/tests/peers").join(script)).arg(version);
    command.args(["pawl", "mcp", "--tools", "all", "--patience", "1"]);
    let mut client = Client { lines: Lines::of(command), called: BTreeSet::new() };
    let listing = client.step(&json!({}));
    assert_eq!(listing["version"], version);

    for part in [understand, promise, check, outlast] {
        part(&mut client, &scratch);
        scratch.commit();
    }
    let tools = listing["tools"].as_array().unwrap().iter();
    assert_eq!(client.called, tools.map(|it| it["name"].as_str().unwrap().to_owned()).collect());
}

fn understand(client: &mut Client, scratch: &Scratch) {
    scratch.write("notes.py", ROUTER);
    assert_eq!(
        client.call("mount", json!({ "file": "notes.py", "prefix": "/notes" }))["edited"],
        "app.py"
    );
    let routes = client.call("routes", json!({ "search": "notes" }));
    assert_eq!(routes["routes"].as_array().unwrap().len(), 1);
    assert_eq!(routes["routes"][0]["path"], "/notes/");
    let found = client.call("symbols", json!({ "search": "health" }));
    assert_eq!(found["symbols"][0]["id"], "app.py::health");
    let map = client.call("map", json!({}));
    assert!(map["text"].as_str().unwrap().contains("GET /health"));
    assert_eq!(map["text"], client.read("pawl://blueprint"));
    assert_eq!(client.call("audit", json!({}))["coverage"]["routes"], 2);
    assert_eq!(client.call("config", json!({}))["entries"][0]["is_default"], true);
    assert_eq!(client.call("doctor", json!({}))["ok"], true);
}

fn promise(client: &mut Client, scratch: &Scratch) {
    assert_eq!(client.call("spec_draft", json!({}))["specs"][0]["id"], "app");
    scratch.write(".pawl/specs/ready.spec.yaml", SPEC);
    assert_eq!(client.call("spec_lint", json!({}))["specs"], 3);
    assert_eq!(
        client.call("goal_run", json!({ "specs": ["ready"] }))["goals"][0]["status"],
        "pass"
    );
    assert_eq!(client.call("spec_show", json!({ "spec": "app" }))["goals"][0]["state"], "kept");

    let unreviewed = client.call("spec_approve", json!({ "specs": ["app"] }));
    assert_eq!(
        (&unreviewed["refused"][0]["id"], &unreviewed["asked"]),
        (&json!("app"), &json!([]))
    );
    let approved = client.call("spec_approve", json!({ "specs": ["app"], "force": true }));
    assert!(approved["asked"][0].as_str().unwrap().contains("GET /health"));
    assert_eq!(approved["recorded"][0]["approved_by"], "Dev");
    assert!(!approved.to_string().contains("[redacted]"), "{approved}");
    assert_eq!(client.call("spec_list", json!({}))["specs"][0]["status"], "active");
    assert!(client.read("pawl://specs").contains("GET /health"));

    let retired = client.call("spec_retire", json!({ "specs": ["app"], "reason": "it moved" }));
    assert_eq!(retired["recorded"][0]["action"], "retire");
    assert!(!client.read("pawl://specs").contains("GET /health"));
}

fn check(client: &mut Client, scratch: &Scratch) {
    scratch.write("untidy.py", "A=1\n");
    client.call("fix", json!({}));
    assert_eq!(scratch.read("untidy.py"), "A = 1\n");

    assert!(client.read("pawl://verdict").starts_with(r#"{"verdict":"pass""#));
    let update = client.step(&json!({ "hear": ["pawl://verdict", "a.py", BROKEN] }));
    assert_eq!(update["uri"], "pawl://verdict");
    assert!(client.read("pawl://verdict").starts_with(r#"{"verdict":"fail""#));
    let finding = client.call("check", json!({ "fast": true }))["findings"][0].take();
    let page = client.call("explain", json!({ "rule": finding["rule"] }));
    assert_eq!(page["rules"][0]["gate"], "syntax");

    let wish = json!({ "ids": [finding["id"]], "reason": "it is a fixture" });
    for no in [
        json!({ "action": "decline" }),
        json!({ "action": "accept", "content": { "approve": false } }),
    ] {
        assert_eq!(client.answering("allow", wish.clone(), &no)["error"]["code"], "needs-person");
    }
    assert!(!scratch.dir.join(".pawl/allowed").exists());
    assert_eq!(client.call("allow", wish)["allowed"][0]["approved_by"], "Dev");
    assert_eq!(client.call("check", json!({ "fast": true }))["verdict"], "pass");
}

/// The tool takes longer than the patience, so the first call cannot have its result.
fn outlast(client: &mut Client, scratch: &Scratch) {
    scratch.write(".pawl/config.toml", linted_by("sleep 2"));
    scratch.commit();
    scratch.write("b.txt", "");
    let reply = client.step(&json!({ "name": "check", "arguments": { "only": ["lint"] } }));
    assert!(reply["progress"][0].is_string(), "{reply}");
    let handle = json!({ "handle": reply["structuredContent"]["running"]["handle"] });
    assert_eq!(client.call("wait", handle.clone())["verdict"], "pass");
    assert_eq!(client.answering("wait", handle, &yes())["error"]["code"], "usage");
}
