//! `pawl import`.

use insta::assert_snapshot;

use crate::repo;

const APP: [(&str, &str); 4] = [
    (
        "app/main.py",
        "from fastapi import FastAPI\nfrom app import items, users\napp = FastAPI()\napp.include_router(items.router, prefix='/v1/items')\napp.include_router(users.router, prefix='/v1/users')\n",
    ),
    (
        "app/items.py",
        "from fastapi import APIRouter\nrouter = APIRouter()\n@router.get('/')\ndef all(): return []\n@router.get('/{id}')\ndef one(id): return id\n@router.get('/count/now')\ndef count(): return 0\n",
    ),
    (
        "app/users.py",
        "from fastapi import APIRouter\nrouter = APIRouter()\n@router.get('/')\ndef all(): return []\n@router.post('/signup')\ndef signup(): return 1\n@router.get('/count/now')\ndef count(): return 0\n",
    ),
    ("tests/test_app.py", "def test_it():\n    assert len('a') == 1\n"),
];

const BASELINE: &str = "\
task_id: baseline-items  # from the code
status: active
endpoints:
- {method: GET, path: /, file: app/items.py}
- {method: get, route: '/{item}', file: items.py}
- {method: GET, path: env, file: app/items.py}
reviewed: {approved_endpoints: [GET /]}
approval: {approved_by: Owner, approved_at: '2026-01-02T03:04:05Z', approved_commit: null}
";

const GOALS: &str = "\
task_id: signup
local_goals:
- id: L1
  verification: {type: http, method: POST, url: 'http://localhost:8000/signup?plan=free'}
- id: L2
  verification: [{type: route_exists, path: /count/now}, {type: route_exists, path: /gone}]
";

#[test]
fn githeri() {
    let own = [
        (".githeri/specs/items.spec.yaml", BASELINE),
        (".githeri/specs/items.v1.spec.yaml", BASELINE),
        (".githeri/specs/signup.yml", GOALS),
        (".githeri/specs/broken.yaml", "a: [\n"),
        (".githeri/plans/signup.plan.md", "# Phase 1\n"),
        (".githeriignore", "# not ours\ntests/\nlegacy/\nnode_modules/\n"),
        ("legacy/old.py", ""),
    ];
    let scratch = repo(&[&APP[..], &own].concat());
    scratch.sh("pawl import --dry-run");
    assert_eq!(scratch.sh("git status --short"), "");
    assert_snapshot!(scratch.sh("pawl import; git status --short; cat .pawl/specs/*"), @r#"
    converted from `.githeri/specs/items.spec.yaml`
      `.pawl/specs/items.spec.yaml` is active, with 2 goals
      `GET /` is `GET /v1/items/`
      `GET /{item}` is `GET /v1/items/{id}`
    converted from `.githeri/specs/signup.yml`
      `.pawl/specs/signup.yml` is draft, with 2 goals
      `POST /signup` is `POST /v1/users/signup`
    converted from `.githeriignore`
      `legacy/` is in `.pawlignore`
    left from `.githeri/specs/broken.yaml`
      cannot read `.githeri/specs/broken.yaml:1`: unclosed bracket '['
    left from `.githeri/specs/items.spec.yaml`
      `GET env` is no route
    left from `.githeri/specs/items.v1.spec.yaml`
      it is an earlier version, which Githeri does not enforce
    left from `.githeri/specs/signup.yml`
      `GET /count/now` is copied as it was: it may mean `GET /v1/items/count/now` or `GET /v1/users/count/now`
      `GET /gone` is copied as it was: no route serves it
      here a draft only warns; `pawl spec approve signup` makes it bind
    left from `.githeri/plans`
      no equivalent for 1 plan
    left from `.githeriignore`
      `tests/` would hide tests or settings from every gate
      `node_modules/` matches no file that git sees
    wrote `.pawl/audit.jsonl`
    wrote `.pawl/specs/items.spec.yaml`
    wrote `.pawl/specs/signup.yml`
    wrote `.pawlignore`
    ?? .pawl/
    ?? .pawlignore
    task_id: baseline-items  # from the code
    status: active
    endpoints:
      - method: GET
        path: /v1/items/
        file: app/items.py
      - method: get
        route: /v1/items/{id}
        file: items.py
    reviewed: {approved_endpoints: [GET /v1/items/]}
    approval: {approved_by: Owner, approved_at: '2026-01-02T03:04:05Z', approved_commit: null}
    task_id: signup
    local_goals:
      - id: L1
        verification:
          type: http
          method: POST
          url: "http://localhost:8000/v1/users/signup?plan=free"
      - id: L2
        verification:
          - type: route_exists
            path: /count/now
          - type: route_exists
            path: /gone
    "#);
    assert!(scratch.read(".pawl/audit.jsonl").contains(r#""timestamp":"2026-01-02T03:04:05Z""#));

    scratch.commit();
    assert!(scratch.sh("pawl import").ends_with("nothing to write\n"));
    let outcome =
        scratch.run("sed -i 's,/{id},/by/{id},' app/items.py; pawl check --only contract");
    assert!(outcome.stdout.contains("error[contract/"), "{}", outcome.stdout);
}

const GITREINS: &str = "\
defaults: {model: any}
guards: {lint: no, secrets: true, test_mode: full, test_command: make check, test_timeout: 5m, skylos: true}
pipeline:
  stages:
  - {id: tier1, on: [pre-commit], steps: [{id: house style, type: script, run: scripts/style}, {id: tests, run: pytest -x}]}
  - {id: tier2, on: [pre-eval], type: ai_eval}
";

const TASKS: &str = "\
tasks:
- {id: refunds, title: 'Refunds: capped', status: complete, criteria: [never above the price], depends_on: [refunds]}
- {id: 7, title: Menu, status: complete, criteria: [it lists tea]}
";

#[test]
fn gitreins_and_its_history() {
    let verdict = |task, passed, day| {
        format!(
            r#"{{"task_id": "{task}", "passed": {passed}, "evaluated_at": "2026-01-0{day}T00:00:00"}}"#
        )
    };
    let scratch = repo(&[(".gitreins/history/2026-01-01/aa/verdict.json", &verdict("7", true, 1))]);
    scratch.sh("git update-ref refs/gitreins/history HEAD; git rm -rq .gitreins");
    scratch.write(".gitreins/history/2026-01-01/ff/verdict.json", verdict("refunds", true, 1));
    scratch.write(".gitreins/history/2026-01-02/00/verdict.json", verdict("refunds", false, 2));
    scratch.write(".gitreins/config.yaml", GITREINS);
    scratch.write(".gitreins/tasks.yaml", TASKS);
    assert_snapshot!(scratch.sh("pawl import; cat .pawl/config.toml .pawl/specs/*; pawl spec lint"), @r#"
    converted from `.gitreins/config.yaml`
      `gates.lint = false`
      `tests = "full"`
      `timeout = 300`
      `tools.test-command = { gate = "tests", run = "make check" }`
      `tools.step-house-style = { gate = "lint", run = "scripts/style" }`
    converted from `.gitreins/tasks.yaml`
      the open task `refunds` is the draft `.pawl/specs/refunds.spec.yaml`
    left from `.gitreins/config.yaml`
      no equivalent for `guards.skylos`
      no equivalent for the step `tier2`
      no equivalent for `defaults`
    left from `.gitreins/tasks.yaml`
      the task `7` has passed
    left from `.gitreins/history`
      no equivalent for 3 past verdicts
    wrote `.pawl/config.toml`
    wrote `.pawl/specs/refunds.spec.yaml`
    tests = "full"
    timeout = 300
    [gates]
    lint = false

    [tools]
    test-command = { gate = "tests", run = "make check" }
    step-house-style = { gate = "lint", run = "scripts/style" }
    format_version: 1
    task_id: refunds
    status: draft
    summary: "Refunds: capped"
    local_goals:
      - id: L1
        description: never above the price
        verification: {type: judge}
    depends_on: [refunds]
    0 errors and 0 warnings in 1 spec
    "#);
}

#[test]
fn heretek_beside_a_configuration() {
    let heretek = "default_lane = 'fast'\n[gate]\nstage_timeout_secs = 90\nallow_network = true\nast_grep_rules = './rules'\nsemgrep_config = 'p/python'\n[gate.stages]\ntypecheck = false\ntests = true\n";
    let scratch = repo(&[
        (".heretek.toml", heretek),
        ("rules/py/no-eval.yml", "id: no-eval\nlanguage: python\nrule: {pattern: eval($A)}\n"),
        (".pawl/config.toml", "timeout = 30 # ours\n"),
    ]);
    assert_snapshot!(scratch.sh("pawl import; cat .pawl/config.toml"), @"
    converted from `.heretek.toml`
      `gates.types = false`
      `sandbox.network = true`
    converted from `rules/py/no-eval.yml`
      copied to `.pawl/rules/py/no-eval.yml`
    left from `.heretek.toml`
      `timeout` stays 30, and is not set to 90
      `p/python` is not in the repository; save its rules as `.semgrep.yml`
      no equivalent for `default_lane`
    wrote `.pawl/config.toml`
    wrote `.pawl/rules/py/no-eval.yml`
    timeout = 30 # ours

    [gates]
    types = false

    [sandbox]
    network = true
    ");
}

#[test]
fn a_file_that_cannot_be_read_stops_all_of_it() {
    let scratch = repo(&[(".gitreins/config.yaml", GITREINS), (".heretek.toml", "[gate\n")]);
    assert!(scratch.run("pawl import").stderr.contains(".heretek.toml"));
    assert_eq!(scratch.sh("git status --short"), "");
}

#[test]
fn completions_and_man_pages_know_the_commands() {
    let scratch = repo(&[("a", "")]);
    let complete =
        "COMP_WORDS=(pawl check --sta); COMP_CWORD=2; _pawl pawl --sta check; echo $COMPREPLY";
    assert_eq!(
        scratch.sh(&format!("bash -c 'source <(pawl completions bash); {complete}'")),
        "--staged\n"
    );
    scratch.sh("pawl completions --man man");
    assert!(scratch.read("man/pawl-spec-approve.1").contains("approved\\-by"));
}

#[test]
fn nothing_is_dropped_without_a_word_and_no_secret_is_copied() {
    let token = pawl_testkit::expand("ghp_{{alnum 36}}", 1);
    let config = format!(
        "guards: {{test_mode: whole, lint: maybe, test_command: pytest -m 'not slow'}}\n\
         pipeline: {{stages: [{{id: scan, run: 'scan --token {token}'}}]}}\n"
    );
    let heretek = "[gate]\nstage_timeout_secs = '120'\n[gate.stages]\ntests = 'false'\n";
    let scratch = repo(&[(".gitreins/config.yaml", &config), (".heretek.toml", heretek)]);
    assert_snapshot!(scratch.sh("pawl import; cat .pawl/config.toml"), @r#"
    converted from `.gitreins/config.yaml`
      `tools.pytest = { gate = "tests", run = "pytest -m 'not slow' --junitxml={report}" }`
    left from `.gitreins/config.yaml`
      no equivalent for "maybe" as `lint`
      no equivalent for "whole" as `test_mode`
      `scan --token [redacted]` holds a secret, and is not copied
    left from `.heretek.toml`
      no equivalent for "false" as `tests`
      no equivalent for "120" as `stage_timeout_secs`
    wrote `.pawl/config.toml`
    [tools]
    pytest = { gate = "tests", run = "pytest -m 'not slow' --junitxml={report}" }
    "#);
}
