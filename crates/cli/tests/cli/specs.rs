//! From code to an approved spec to a blocked commit, and the ways in which a promise then changes.

use insta::assert_snapshot;
use pawl_testkit::Scratch;
use serde_json::Value;

use crate::{repo, verdict};

const FASTAPI: &str = r#"from fastapi import Depends, FastAPI, Header, HTTPException
from pydantic import BaseModel

app = FastAPI()


class Order(BaseModel):
    order_id: int


def user(authorization: str = Header("")):
    if not authorization:
        raise HTTPException(status_code=401)


@app.get("/health")
def health():
    return 1


@app.post("/orders", status_code=201, response_model=Order, dependencies=[Depends(user)])
def order():
    return {"order_id": 1}
"#;

const EXPRESS: &str = "const express = require('express');
const app = express();
function requireAuth(req, res, next) {
  if (!req.get('Authorization')) return res.sendStatus(401);
  return next();
}
app.get('/health', (req, res) => res.json({}));
app.delete('/notes/:id', requireAuth, (req, res) => res.sendStatus(204));
app.listen(3000);
";

const PACKAGE: &str = r#"{"name": "web", "dependencies": {"express": "^4"}}"#;
const SPEC: &str = ".pawl/specs/app.spec.yaml";
const APPROVE: &str =
    "pawl spec from-code; pawl spec review --batch; pawl spec approve --all --approved-by Dev";

fn fastapi() -> Scratch {
    repo(&[("app.py", FASTAPI), ("requirements.txt", "fastapi\npydantic\n")])
}

fn monorepo() -> Scratch {
    repo(&[
        ("api/app.py", FASTAPI),
        ("api/requirements.txt", "fastapi\npydantic\n"),
        ("web/app.js", EXPRESS),
        ("web/package.json", PACKAGE),
    ])
}

fn approved() -> Scratch {
    let scratch = fastapi();
    scratch.sh(APPROVE);
    scratch.commit();
    scratch
}

fn json(scratch: &Scratch, command: &str) -> Value {
    serde_json::from_str(&scratch.sh(&format!("{command} --json"))).unwrap()
}

/// Runs `command` at a terminal, and types `answers` there.
fn typing(scratch: &Scratch, answers: &str, command: &str) -> String {
    let call = "import pty, sys; pty.spawn(['bash', '-c', sys.argv[1]])";
    scratch.sh(&format!("printf '%s\\n' {answers} | timeout 60 python3 -c \"{call}\" '{command}'"))
}

fn rules(scratch: &Scratch, args: &str) -> Vec<String> {
    let verdict = verdict(scratch, &format!("--only contract {args}"));
    let findings = verdict["findings"].as_array().unwrap().iter();
    findings.map(|it| format!("{} {}", it["severity"], it["rule"]).replace('"', "")).collect()
}

#[test]
fn drift_cannot_be_committed() {
    let express = repo(&[("app.js", EXPRESS), ("package.json", PACKAGE)]);
    let flows = [
        (
            fastapi(),
            "s/, dependencies=.*]//' app.py",
            "`POST /orders` has a guard, but it has none",
        ),
        (express, "s|/notes/|/note/|' app.js", "the closest is `DELETE /note/{id}`"),
        (
            monorepo(),
            "/health/d' web/app.js",
            "the spec `web-app` promises that `GET /health` is served",
        ),
    ];
    for (scratch, drift, words) in flows {
        scratch.sh(&format!(
            "{APPROVE}; pawl hook install --fast; git add -A; git commit -qm Promise"
        ));
        let outcome = scratch.run(&format!("sed -i '{drift}; git commit -qam Drift"));
        assert!(outcome.code != 0 && outcome.to_string().contains(words), "{outcome}");
        assert_eq!(scratch.sh("git log -1 --format=%s"), "Promise\n");
    }
}

#[test]
fn a_draft_says_all_that_is_known() {
    let scratch = fastapi();
    let before = scratch.state();
    scratch.sh("pawl spec from-code --dry-run");
    assert_eq!(scratch.state(), before);
    scratch.sh("pawl spec from-code");
    assert_snapshot!(scratch.read(SPEC), @"
    format_version: 1
    task_id: app
    status: draft
    summary: The routes of app.py
    generated: true
    generated_by: pawl spec from-code
    endpoints:
      - method: GET
        path: /health
        file: app.py
        expected_status: 200
      - method: POST
        path: /orders
        file: app.py
        requires_auth: true
        expected_status: 201
        response_schema: {required: [order_id]}
    ");
}

/// Over random apps: what is drafted is kept, and drafting again only adds.
#[test]
fn drafts_hold_and_only_grow() {
    let mut random = fastrand::Rng::with_seed(4);
    let scratch = fastapi();
    let (mut code, mut before) = (FASTAPI.to_owned(), String::new());
    for round in 0..6 {
        for number in 0..random.usize(1..5) {
            let method = random.choice(["get", "put", "delete"]).unwrap();
            let tail =
                random.choice(["", "/", "/{key}", "/7", "/{key}.json", "/é", "/a:b"]).unwrap();
            let more = random
                .choice([
                    "",
                    ", status_code=202",
                    ", response_model=list[Order]",
                    ", dependencies=[Depends(user)]",
                ])
                .unwrap();
            code += &format!(
                "\n@app.{method}(\"/r{round}{tail}\"{more})\ndef f{round}_{number}(key: str):\n    return 1\n"
            );
        }
        scratch.write("app.py", &code);
        scratch
            .sh("pawl spec from-code; pawl check --fast --only contract --strict --all --spec app");
        assert!(scratch.read(SPEC).starts_with(&before));
        before = scratch.read(SPEC);
        assert_eq!(json(&scratch, "pawl spec from-code")["specs"], Value::Array(Vec::new()));
    }
}

#[test]
fn new_routes_get_a_draft_beside_an_active_spec() {
    let scratch = approved();
    scratch.write("app.py", format!("{FASTAPI}\n@app.get('/hours')\ndef hours():\n    return 1\n"));
    assert_eq!(
        (rules(&scratch, ""), rules(&scratch, "--strict")),
        (vec![], vec!["warning route-uncovered".into()])
    );
    assert_eq!(verdict(&scratch, "--strict")["verdict"], "fail");
    assert_eq!(json(&scratch, "pawl spec from-code")["specs"][0]["id"], "app-2");
    scratch.sh("git diff --exit-code .pawl/specs; pawl check --fast --strict");
}

#[test]
fn approval_takes_a_review_the_code_and_a_person() {
    let scratch = fastapi();
    scratch.sh("pawl spec from-code");
    let refused = |command: &str, words: &str| {
        let before = scratch.state();
        let outcome = scratch.run(command);
        assert!(outcome.code == 2 && outcome.to_string().contains(words), "{outcome}");
        assert_eq!(scratch.state(), before);
    };
    refused("pawl spec approve app --approved-by Dev", "nobody has reviewed it");
    refused("pawl spec approve app --force", "only a person");
    refused("pawl spec approve app --force --approved-by ' '", "the name");
    refused("pawl spec approve ap --force --approved-by Dev", "did you mean `app`?");
    refused("pawl spec review", "needs a terminal");
    scratch.sh("sed -i s/201/200/ app.py");
    refused("pawl spec approve --all --force --approved-by Dev", "but it answers 200");
    scratch.sh(&format!("git checkout -q app.py; sed -i '1i # Mine.' {SPEC}"));
    scratch.sh("cd .pawl; pawl spec approve specs/app.spec.yaml --force --approved-by Dev");

    let (sheet, entry) =
        (json(&scratch, "pawl spec show app"), &json(&scratch, "pawl audit")["history"][0]);
    assert!(scratch.read(SPEC).starts_with("# Mine.\n"));
    assert_eq!(sheet["approval"]["approved_commit"], scratch.sh("git rev-parse HEAD").trim());
    assert_eq!((&sheet["status"], &sheet["approval"]["hash"]), (&"active".into(), &sheet["hash"]));
    assert_eq!((&entry["approved_by"], &entry["forced"]), (&"Dev".into(), &true.into()));
}

#[test]
fn a_review_at_a_terminal() {
    let scratch = monorepo();
    scratch.sh("pawl spec from-code");
    let screen = typing(&scratch, "s huh a q", "NO_COLOR=1 pawl spec review");
    assert!(screen.contains("api/app.py:21, handler order, guard user, status 201"), "{screen}");
    assert!(
        screen.contains("api-app  1         1        0\r\nweb-app  0         0        2"),
        "{screen}"
    );
    assert!(
        scratch
            .run("pawl spec approve api-app --approved-by Dev")
            .stdout
            .contains("no review has approved `GET /health`")
    );

    typing(&scratch, "f f", "pawl spec review");
    assert!(!scratch.sh("pawl spec list").contains("active"));
    typing(&scratch, "y", "pawl spec approve --all");
    assert_eq!(json(&scratch, "pawl spec show web-app")["approval"]["approved_by"], "Dev");
}

#[test]
fn an_edit_in_a_review_is_validated() {
    let scratch = fastapi();
    scratch.sh("pawl spec from-code");
    let before = scratch.read(SPEC);
    let edit = |script: &str, answers| {
        typing(&scratch, answers, &format!("EDITOR=\"sed -i {script}\" pawl spec review"))
    };
    assert!(
        edit("s/requires_auth/require_auth/", "e n q").contains("did you mean `requires_auth`?")
    );
    assert!(edit("s/draft/active/", "e n q").contains("cannot change `status`"));
    assert_eq!(scratch.read(SPEC), before);
    assert!(edit("s/200/202/", "e q").contains("answers 202: it answers 200"));
    assert_eq!(scratch.read(SPEC), before.replace("200", "202"));
}

#[test]
fn a_person_changes_a_promise_with_the_code() {
    let scratch = approved();
    let change = format!("sed -i 's/\\b201\\b/202/' app.py {SPEC}");
    scratch.sh(&format!("git checkout -qb work; {change}"));
    assert_eq!(rules(&scratch, ""), ["error spec-weakened"]);
    scratch.sh("pawl spec approve app --approved-by Dev --reason queued; git add -A");
    assert_eq!((rules(&scratch, ""), rules(&scratch, "--staged")), (vec![], vec![]));
    assert_eq!(verdict(&scratch, "--only contract")["allowed"][0]["reason"], "queued");

    // The allowance covers that loss and no other.
    scratch.sh(&format!("git commit -qm Queue; sed -i /requires_auth/d {SPEC}"));
    assert_eq!(rules(&scratch, "--base HEAD"), ["review spec-weakened"]);
    assert_eq!(rules(&scratch, ""), ["error spec-weakened"]);
    scratch.sh("pawl spec approve --all --approved-by Dev; git add -A");
    assert_eq!((rules(&scratch, ""), rules(&scratch, "--staged")), (vec![], vec![]));
}

#[test]
fn a_person_retires_a_spec_before_the_code_goes() {
    let scratch = approved();
    assert_eq!(scratch.run("pawl spec retire app").code, 2);
    scratch.sh("pawl spec retire app --approved-by Dev; rm app.py");
    assert_eq!(rules(&scratch, ""), [""; 0]);
}

#[test]
fn an_edit_between_approval_and_commit_is_noticed() {
    let scratch = fastapi();
    scratch.sh(&format!("{APPROVE}; sed -i /requires_auth/d {SPEC}"));
    assert_eq!(rules(&scratch, ""), ["review spec-unapproved"]);
    assert!(scratch.sh("pawl spec lint").contains("does not promise what was approved"));
}

#[test]
fn a_named_draft_has_no_debt_and_cannot_be_bent() {
    let scratch = fastapi();
    scratch.write(SPEC, "status: draft\nendpoints: [GET /health, POST /bookings]\n");
    scratch.commit();
    assert_eq!(
        (rules(&scratch, ""), rules(&scratch, "--spec app")),
        (vec![], vec!["error promise-broken".into()])
    );
    scratch.write(SPEC, "status: draft\nendpoints: [GET /health]\n");
    assert_eq!(rules(&scratch, "--spec app"), ["review spec-weakened"]);
    for args in ["--spec nothing", "--spec app --skip contract"] {
        assert_eq!(scratch.run(&format!("pawl check --fast {args}")).code, 2);
    }
}

#[test]
fn a_promise_that_can_no_longer_be_told_is_unverified() {
    let scratch = approved();
    scratch.sh(r#"sed -i -e '1i import os' -e 's|"/health"|os.environ["HEALTH"]|' app.py"#);
    let outcome = scratch.run("pawl check --fast --only contract");
    assert!(outcome.code == 4 && outcome.stdout.contains("known only at run time"), "{outcome}");
    scratch.commit();
    scratch.sh("printf '\\n@app.get(\"/b\")\\ndef b():\\n    return 1\\n' >> app.py; pawl check --fast --only contract");
}

#[test]
fn no_spec_is_passed_over() {
    let scratch = approved();
    scratch.sh("ln -s app.spec.yaml .pawl/specs/link.yaml");
    assert_eq!(verdict(&scratch, "")["verdict"], "unverified");
    scratch.sh("rm .pawl/specs/link.yaml; echo 'endpoints: [' > .pawl/specs/bad.yml");
    for (command, code) in [
        ("check --fast", 1),
        ("spec lint", 1),
        ("spec list", 2),
        ("spec from-code", 2),
        ("spec export", 2),
    ] {
        let outcome = scratch.run(&format!("pawl {command}"));
        assert!(outcome.code == code && outcome.to_string().contains("bad.yml:1"), "{outcome}");
    }
    scratch.write(".gitignore", "bad.yml\n");
    assert!(scratch.run("pawl spec list").stderr.contains("git ignores"));
}

#[test]
fn what_is_exported_can_be_drafted_again() {
    let scratch = approved();
    let hash = json(&scratch, "pawl spec show app")["hash"].clone();
    scratch.sh("pawl spec export > api.yaml");
    assert_eq!(json(&scratch, "pawl spec from-openapi api.yaml")["covered"], 2);
    scratch.sh("rm -r .pawl; pawl spec from-openapi api.yaml --id again");
    assert_eq!(json(&scratch, "pawl spec show again")["hash"], hash);
    assert_eq!(scratch.run("pawl spec from-openapi app.py").code, 2);
}

#[test]
fn an_audit_counts_what_is_in_sight() {
    let scratch = monorepo();
    scratch.sh("sed -i 's/ requireAuth, (/ (/' web/app.js; pawl spec from-code");
    scratch.sh("sed -i '0,/    expected_status/s//    requires_auth: false\\n&/' .pawl/specs/api-app.spec.yaml");
    scratch.sh("pawl spec approve api-app --force --approved-by '<script>x|y'");
    let audit = json(&scratch, "pawl audit");
    assert_eq!(
        audit["coverage"],
        serde_json::json!({ "routes": 4, "active": 2, "draft": 2, "guarded": 1 })
    );
    assert_eq!(
        (&audit["packages"]["web"]["draft"], &audit["areas"]["/health"]["routes"]),
        (&2.into(), &2.into())
    );
    assert_eq!(audit["unguarded_mutations"][0]["path"], "/notes/{id}");
    assert_eq!(audit["history"][0]["added"][0], "`GET /health` has no guard");

    assert!(scratch.sh("pawl audit").contains(r"| \<script\>x\|y |"));
    let page = scratch.sh("pawl audit -o ../audit.html; cat ../audit.html");
    assert!(page.contains("&lt;script&gt;") && page.contains("<svg") && !page.contains("<script"));

    let capped = json(&scratch, "pawl audit --max-files 1");
    assert_eq!((&capped["files_left_out"], &capped["coverage"]["routes"]), (&1.into(), &2.into()));
    assert_eq!(capped["specs"][1]["goals"][0]["state"], "unknown");
    scratch.write(".pawlignore", "web\n");
    assert_eq!(json(&scratch, "pawl audit")["coverage"]["routes"], 2);
}
