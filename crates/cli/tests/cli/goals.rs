//! Gate `goals`, against a real server.

use insta::assert_snapshot;
use pawl_testkit::Scratch;

use crate::repo;

const SERVER: &str = r#"import http.server, json, os

class Shop(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        order = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        status = 201 if self.path == "/orders?notify=1" else 401
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": 7, "sku": order.get("sku")}).encode())

    def log_message(self, *_):
        print("served", flush=True)

http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Shop).serve_forever()
"#;

const SPEC: &str = "\
task_id: shop
status: active
summary: Orders
local_goals:
  - id: L1
    description: Ordering works
    verification:
      type: http
      method: post
      url: http://localhost:8000/orders?notify=1
      body: {sku: tea}
      expect: {status: 201, content_type: json, body_contains: tea, json_schema: {type: object, properties: {id: {type: integer}}}}
  - id: L2
    description: Refunds need a login
    verification: {type: http, method: POST, url: /refunds, requires_auth: true, expect: {status: 201}}
  - id: L3
    description: The price is printed
    verification: {type: cli, command: cat price.txt, expect: {exit_code: 0, stdout_regex: '^\\d+$'}}
";

fn shop(serve: &str) -> Scratch {
    let config = format!("[goals]\nserve = \"{serve}\"\n");
    repo(&[
        ("server.py", SERVER),
        ("price.txt", "5\n"),
        (".pawl/specs/shop.spec.yaml", SPEC),
        (".pawl/config.toml", &config),
    ])
}

fn fault(scratch: &Scratch, edit: &str) -> String {
    scratch.sh(&format!("git checkout -q .; {edit}"));
    let verdict: serde_json::Value =
        serde_json::from_str(&scratch.run("pawl check --only goals --json").stdout).unwrap();
    verdict["findings"][0]["message"].as_str().or(verdict["verdict"].as_str()).unwrap().to_owned()
}

#[test]
fn run_and_logs() {
    let scratch = shop("python3 server.py");
    assert_snapshot!(scratch.run("pawl goal run; pawl goal logs L1"), @r#"
    pass shop/L1 Ordering works
    pass shop/L2 Refunds need a login
    pass shop/L3 The price is printed
    pass shop/L1 Ordering works
      served
      > POST /orders?notify=1
      < 201
      {"id": 7, "sku": "tea"}
    [exit 0]
    "#);
    let env = scratch.sh("MAIL_TOKEN=x pawl goal env");
    assert!(
        env.contains("serve    python3 server.py")
            && env.lines().last().unwrap().contains("MAIL_TOKEN"),
        "{env}"
    );
}

#[test]
fn each_expectation_can_fail() {
    let scratch = shop("python3 server.py");
    for (edit, words) in [
        (
            "sed -i 's/= 201/= 200/' server.py",
            "L1 of `shop` does not hold: it answers 200, not 201",
        ),
        ("sed -i 's|application/json|text/plain|' server.py", "no header `content-type`"),
        ("sed -i 's/get(\"sku\")/get(\"name\")/' server.py", "lacks `tea`"),
        ("sed -i 's/: 7/: \"7\"/' server.py", "at `/id` its body breaks the schema"),
        (
            "sed -i 's/else 401/else 201/' server.py",
            "L2 of `shop` does not hold: it answers 201, not 401 or 403",
        ),
        ("echo 'raise SystemExit(1)' > server.py", "does not listen"),
        ("echo five > price.txt", "L3 of `shop` does not hold: its output does not match"),
        ("rm price.txt; sed -i 's/cat price.txt/echo 5/' .pawl/specs/*", "exits with 1, not 0"),
        ("echo 6 > price.txt", "pass"),
    ] {
        let found = fault(&scratch, edit);
        assert!(found.contains(words), "{edit}: {found}");
    }
}

#[test]
fn an_old_miss_is_debt_unless_its_spec_is_named() {
    let scratch = shop("python3 server.py");
    scratch.write("price.txt", "five\n");
    scratch.commit();
    assert_eq!(fault(&scratch, "echo six > price.txt"), "pass");
    assert_eq!(scratch.run("pawl check --only goals --spec shop").code, 1);
}

#[test]
fn an_application_that_never_started_verifies_nothing() {
    assert_eq!(fault(&shop("no-such-server"), "echo 6 > price.txt"), "unverified");
    let scratch = shop("");
    scratch.sh("rm .pawl/config.toml");
    scratch.commit();
    assert_eq!(fault(&scratch, "echo 6 > price.txt"), "unverified");
}

#[test]
fn a_gap_repeats_no_secret() {
    let token = pawl_testkit::expand("ghp_{{alnum 36}}", 1);
    let scratch = shop(&format!("no-such-server --token {token}"));
    scratch.sh(&format!(
        "echo '[tools.house]\ngate = \"lint\"\nrun = \"no-such-tool {token}\"' >> .pawl/config.toml"
    ));
    scratch.commit();
    let outcome = scratch.run("echo 6 > price.txt; pawl check --json");
    assert_eq!(outcome.code, 4);
    assert!(!outcome.stdout.contains(&token), "{}", outcome.stdout);
}
