//! The format: what is read, what is refused, and what edits and OpenAPI keep.

use std::collections::BTreeSet;

use fastrand::Rng;
use pawl_routes::RateLimit;
use pawl_spec::{Editor, Endpoint, Http, Response, Spec, Status, draft, openapi};
use serde_json::{Value, json};

const EVERYTHING: &str = include_str!("everything.spec.yaml");

fn parse(text: &str) -> Spec {
    Spec::parse("a.spec.yaml", text).unwrap_or_else(|problem| panic!("{problem:?} in\n{text}"))
}

fn promises(text: &str) -> Vec<String> {
    parse(text).promises().map(|(_, promise)| promise.to_string()).collect()
}

fn keys(spec: &Spec) -> BTreeSet<String> {
    spec.promises().map(|(_, promise)| promise.key()).collect()
}

#[test]
fn every_kind_of_goal_is_read() {
    let wanted = include_str!("everything.txt");
    assert_eq!(promises(EVERYTHING).join("\n"), wanted.trim_end());
    assert_eq!(parse(EVERYTHING).warnings, []);
}

/// Approvals in users' repositories hold these hashes.
#[test]
fn the_hash_never_changes() {
    assert_eq!(
        parse(EVERYTHING).hash(),
        "sha256:2698d231670bfbdc57d546c25b9b62d3cd5a53a42c05bc65d4090693ca96d355"
    );
}

#[test]
fn spelling_does_not_change_the_hash() {
    let clean =
        "endpoints: [{method: DELETE, path: '/a/{id}', requires_auth: true, expected_status: 204}]";
    let spellings = [
        "\u{feff}endpoints:\r\n- method: delete\r\n  route: /a/:key/\r\n  requires_auth: yes\r\n  status: '204'\r\n",
        "tasks:\n- verification:\n  - http:\n      request: {method: Delete, path: '/a/<int:n>?x=1'}\n      requires_auth: true\n      expect: {status_code: 204 No Content}",
        "goals: [{description: other words, verification: {type: route_exists, url: 'DELETE http://localhost/a/{b}', expect: {status: 204, requires_auth: true}}}]",
        "x-shared: &shared {requires_auth: true, status: 204}\nendpoints: [{<<: *shared, method: DELETE, path: '/a/[id]'}]",
    ];
    for text in spellings {
        assert_eq!(parse(text).hash(), parse(clean).hash(), "{text}");
    }
    assert_ne!(parse(&clean.replace("204", "200")).hash(), parse(clean).hash());
}

#[test]
fn a_mistake_has_a_line_and_a_cause() {
    let goal = |verification: &str| {
        format!("task_id: a\nlocal_goals:\n- verification:\n    {verification}")
    };
    let mistakes = [
        (String::new(), 1, "it is empty"),
        ("- a".into(), 1, "a spec takes a mapping"),
        ("name: a".into(), 1, "it has no goals"),
        ("task_id: a\nsummary: [b\nstatus: active".into(), 3, ""),
        ("task_id: a\n---\ntask_id: b".into(), 3, "a second document"),
        ("task_id: a\nformat_version: 2\nnovelty: 1".into(), 2, "format version 2"),
        ("task_id: a\nstatus: activ".into(), 2, "did you mean `active`?"),
        ("task_id: a\nstatus: on".into(), 2, "is no status"),
        ("task_id: a\nstaus: active".into(), 2, "did you mean `status`?"),
        ("task_id: a\nstatus: active\nstatus: draft".into(), 3, "already set"),
        ("task_id: a\nlocalGoals: []".into(), 2, "did you mean `local_goals`?"),
        ("task_id: a\nroutes: [GET /a]".into(), 2, "did you mean `endpoints`?"),
        ("task_id: a\ngoals:\n- id: L1\n  requires_auth: true".into(), 4, "indentation"),
        (
            "task_id: a\ngoals:\n- id: L1\n  verfication: {}".into(),
            4,
            "did you mean `verification`?",
        ),
        (goal("type: htp"), 4, "did you mean `http`?"),
        (goal("{type: rest, url: /a}"), 4, "no type of verification"),
        (goal("{url: /a, requires_auth:true}"), 4, "space after the colon"),
        ("task_id: a\nstatus:\u{a0}active\nsummary: b".into(), 2, "no-break space"),
        ("```yaml\ntask_id: a\n```".into(), 1, "Markdown fence"),
        (goal("{type: http}"), 4, "`url` is missing"),
        (goal("{url: /a, method: PSOT}"), 4, "did you mean `POST`?"),
        (goal("{url: /a, method: [GET, PUT]}"), 4, "`method` takes text"),
        (goal("{url: /a, auth: true}"), 4, "did you mean `requires_auth`?"),
        (goal("{url: /a, requires_auth: maybe}"), 4, "`true` or `false`"),
        (goal("{url: /a, expect: {stauts_code: 201}}"), 4, "did you mean `status_code`?"),
        (goal("{url: /a, expect: {status: 20}}"), 4, "no HTTP status"),
        (goal("{url: /a, expect: {status: 200 or 201}}"), 4, "a whole number"),
        (goal("{url: /a, expect: {status: 200, status_code: 201}}"), 4, "already set"),
        (goal("{url: /a, expect: {json_schema: {requried: [a]}}}"), 4, "did you mean `required`?"),
        (goal("{url: /a, expect: {json_schema: {required: a}}}"), 4, "takes a list"),
        (goal("{command: make, expect: {body_contains: a}}"), 4, "`type` of its verification"),
        (goal("{type: file, path: ../a}"), 4, "outside the repository"),
    ];
    for (text, line, words) in mistakes {
        let problem = Spec::parse("a.yaml", &text).expect_err(&text);
        let said = format!("{}; {}", problem.message, problem.help);
        assert!(problem.line == line && said.contains(words), "{text}\n{problem:?}");
    }
}

#[test]
fn what_is_passed_over_is_warned_of() {
    let spec =
        parse("status: draft\nowner: me\nx-team: a\ngoals: [{verification: {type: benchmark}}]");
    assert_eq!(spec.warnings.iter().map(|it| it.line).collect::<Vec<_>>(), [2, 4]);
}

/// A slip in any key is refused or warned of, and no cut or slip panics.
#[test]
fn no_slip_in_a_key_is_silent() {
    let clean = parse(EVERYTHING);
    for (at, _) in EVERYTHING.match_indices(": ").chain(EVERYTHING.match_indices(":\n")) {
        _ = Spec::parse("a.yaml", &EVERYTHING[..at]);
        let text = format!("{}{}", &EVERYTHING[..at - 1], &EVERYTHING[at..]);
        let Ok(spec) = Spec::parse("a.yaml", &text) else { continue };
        let is_whole =
            spec.promises().count() >= clean.promises().count() && spec.status == clean.status;
        assert!(is_whole || !spec.warnings.is_empty(), "{}", &text[..at]);
    }
}

#[test]
fn the_schema_takes_what_the_reader_takes() {
    let validator = jsonschema::validator_for(&pawl_spec::schema()).unwrap();
    let of = |verification: Value| json!({ "status": "draft", "local_goals": [{ "verification": verification }] });
    let specs = [
        of(
            json!({ "type": "http", "url": "/a", "expect": { "status": 201, "body_contains": ["a"] } }),
        ),
        of(
            json!([{ "type": "cli", "command": "make", "expect": { "exit_code": 1 } }, { "type": "manual" }]),
        ),
        of(
            json!({ "type": "content", "path": "a", "expect": { "content_contains": "b" }, "x-mine": 1 }),
        ),
        json!({ "status": "active", "endpoints": ["GET /a", { "route": "/b", "rate_limit": "1/s" }] }),
        of(json!({ "type": "htp", "url": "/a" })),
        of(json!({ "type": "http", "url": "/a", "expect": { "stauts": 201 } })),
        of(json!({ "type": "http", "url": "/a", "requires_auth": 3 })),
        json!({ "status": "activ", "endpoints": ["GET /a"] }),
        json!({ "status": "active", "endpoints": ["GET /a"], "format_version": 2 }),
    ];
    for (position, spec) in specs.iter().enumerate() {
        let is_clean =
            Spec::parse("a.yaml", &spec.to_string()).is_ok_and(|it| it.warnings.is_empty());
        assert_eq!((validator.is_valid(spec), is_clean), (position < 4, position < 4), "{spec}");
    }
}

#[test]
fn edits_keep_comments_and_line_ends() {
    let before = "# Why.\nstatus: 'draft'  # For now.\napproval:\n  # Who.\n  approved_by: A\nendpoints:\n- GET /a # First.\n# Last.";
    let after = "# Why.\nstatus: active  # For now.\napproval:\n  # Who.\n  approved_by: \"B: b\"\n  hash: h\nendpoints:\n- GET /a # First.\n- path: /b\nreviewed: {approved_endpoints: [GET /a]}\n# Last.";
    for save in [
        |text: &str| text.to_owned(),
        |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ] {
        let mut editor = Editor::new("a.yaml", &save(before));
        editor.set("status", &json!("active")).unwrap();
        editor.set("approval", &json!({ "approved_by": "B: b", "hash": "h" })).unwrap();
        editor.append("endpoints", &[json!({ "path": "/b" })]).unwrap();
        editor.set("reviewed", &json!({ "approved_endpoints": ["GET /a"] })).unwrap();
        assert_eq!(editor.finish(), save(after));
    }
}

#[test]
fn any_layout_can_be_edited() {
    let layouts = [
        EVERYTHING,
        "{\"task_id\": \"a\", \"endpoints\": [\"GET /a\"]}",
        "---\n  endpoints: [GET /a,]\n  approval:\n  status:\n...\n",
        "endpoints:\n  -\n    path: /a\napproval: {}\nsummary: |\n  Two\n  lines.\n\n\n",
        "x-one: &one {path: /a}\nendpoints:\n  - *one\napproval: null\nsummary: >-\n  Folded",
        "endpoints:\r\n- GET /a\nreviewed:\n  approved_endpoints:\n  - x\n  - y\n  skipped_endpoints: []\r\n",
    ];
    for text in layouts {
        let mut editor = Editor::new("a.yaml", text);
        for round in ["one", "two"] {
            editor.set("status", &json!("active")).expect(text);
            editor
                .set("approval", &json!({ "approved_by": round, "approved_commit": null }))
                .expect(text);
            editor
                .set("reviewed", &json!({ "approved_endpoints": [round], "skipped_endpoints": [] }))
                .expect(text);
            editor.append("endpoints", &[json!({ "path": "/new/{id}" })]).expect(text);
        }
        let (old, new) = (parse(text), parse(&editor.finish()));
        assert_eq!(
            (new.status, &new.summary, new.goals.len()),
            (Status::Active, &old.summary, old.goals.len() + 2)
        );
        assert_eq!(
            (new.approval.unwrap().approved_by, new.review.approved),
            ("two".into(), vec!["two".into()])
        );
    }
}

fn draw(random: &mut Rng, position: usize) -> Http {
    let schema = |random: &mut Rng| {
        let inner = json!({ "required": ["no", "b c"] });
        let schemas = [
            json!({ "required": ["id"] }),
            json!({ "required": ["a", "on"], "properties": { "a": inner } }),
        ];
        random.choice(schemas).filter(|_| random.bool())
    };
    let tail = random.choice(["", "/", "/{id}", "/{a}/b/{c}", "/{name}.json", "/é:x"]).unwrap();
    let limits = [RateLimit::default(), RateLimit { requests: Some(5), seconds: Some(90) }];
    Http {
        endpoint: Endpoint {
            method: random.choice(["GET", "POST", "DELETE", "ANY"]).unwrap().into(),
            path: format!("/{}{tail}", "r".repeat(position + 1)),
            file: None,
        },
        requires_auth: random.choice([None, Some(true), Some(false)]).unwrap(),
        rate_limit: random.choice(limits).filter(|_| random.bool()),
        request_schema: schema(random),
        expect: Response {
            status: random.choice([None, Some(200), Some(204), Some(302)]).unwrap(),
            schema: schema(random),
            ..Response::default()
        },
        ..Http::default()
    }
}

#[test]
fn openapi_keeps_the_promises() {
    let mut random = Rng::with_seed(3);
    for _ in 0..100 {
        let endpoints: Vec<_> =
            (0..random.usize(1..6)).map(|position| draw(&mut random, position)).collect();
        let spec = parse(&draft::text("a", "A", "test", &endpoints));
        let (document, yaml) = openapi::export("a", &[&spec]);
        for text in [document.to_string(), yaml] {
            let api = openapi::import("a", &text, None).unwrap();
            assert_eq!(
                keys(&parse(&draft::text("a", "A", "test", &api.endpoints))),
                keys(&spec),
                "{text}"
            );
        }
    }
}

#[test]
fn openapi_as_services_write_it() {
    let imported = |text: &str| {
        promises(&draft::text(
            "a",
            "A",
            "test",
            &openapi::import("a", text, None).unwrap().endpoints,
        ))
    };
    let modern = r##"
openapi: 3.0.3
servers: [{url: "https://example.com/{version}/", variables: {version: {default: v2}}}]
security: [{key: []}]
paths:
  /nodes:
    parameters: []
    get:
      security: [{}, {key: []}]
      responses: {200: {$ref: "#/components/responses/Nodes"}, 404: {description: none}}
    put:
      responses: {200: {$ref: "#/components/responses/Nodes"}, 204: {description: same}}
components:
  responses:
    Nodes: {content: {application/json: {schema: {items: {$ref: "#/components/schemas/Node"}}}}}
  schemas:
    Node:
      allOf: [{required: [id]}]
      required: [parent]
      properties: {parent: {$ref: "#/components/schemas/Node"}, note: {required: [text]}}
"##;
    let wanted = ["is served", "answers 200", "answers with `parent`", "answers with `id`"]
        .map(|it| format!("`GET /v2/nodes` {it}"));
    assert_eq!(
        imported(modern),
        [&wanted[..], &["`PUT /v2/nodes` is served".into(), "`PUT /v2/nodes` has a guard".into()]]
            .concat()
    );
    let swagger = r#"{"swagger": "2.0", "basePath": "/", "paths": {"/a": {"post": {"security": [],
        "parameters": [{"in": "body", "schema": {"required": ["b"]}}]}}}}"#;
    assert_eq!(
        imported(swagger),
        ["is served", "has no guard", "takes `b`"].map(|it| format!("`POST /a` {it}"))
    );
}
