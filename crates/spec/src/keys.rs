//! Every key of the format. The reader and the published JSON Schema both go by these tables.

use serde_json::{Map, Value, json};

/// The newest format. A spec that names none has the first.
pub(crate) const FORMAT_VERSION: u32 = 1;

/// A key's names, the usual one first; the name of its value's definition in the schema; and what
/// it means.
pub(crate) struct Key(pub(crate) &'static str, &'static str, &'static str);

/// The keys that one kind of mapping may have.
pub(crate) type Keys = &'static [&'static [Key]];

const UNREAD: &str = "For people and other tools. It promises nothing.";

pub(crate) const SPEC: Keys = &[&[
    Key("format_version", "version", "The version of this format."),
    Key("task_id id", "text", "The name that commands know the spec by."),
    Key("summary", "text", "What the spec is for, in one sentence."),
    Key("status", "status", "An active spec binds every change; a draft warns."),
    Key("local_goals", "goals", "What must hold, and how it is verified."),
    Key("goals", "goals", "The same as `local_goals`."),
    Key("tasks", "goals", "The same as `local_goals`."),
    Key("endpoints", "endpoints", "Routes that must be served."),
    Key("global_verification", "texts", "Commands that must succeed."),
    Key("reviewed", "review", "Written by `pawl spec review`."),
    Key("approval", "approval", "Written by `pawl spec approve`."),
    Key(
        "context depends_on global_goals_refs business_rules test_fixtures environment entrypoint \
         test_config integration generated generated_by intake requirements acceptance_criteria \
         scope assumptions out_of_scope provenance metadata feature_id version supersedes \
         completed_stages title description notes",
        "any",
        UNREAD,
    ),
]];

pub(crate) const REVIEW: Keys = &[&[
    Key("approved_endpoints", "texts", "The goals that were approved."),
    Key("skipped_endpoints", "texts", "The goals that were passed over."),
    Key("reviewed_at reviewed_by", "any", UNREAD),
]];

pub(crate) const APPROVAL: Keys = &[&[
    Key("approved_by", "text", "Who approved it."),
    Key("approved_at", "text", "When, in RFC 3339."),
    Key("approved_commit", "text", "The commit that was checked out."),
    Key("hash", "text", "A hash of what was promised."),
]];

pub(crate) const GOAL: Keys = &[&[
    Key("id", "text", "Unique in its spec."),
    Key("description", "text", "The sentence that must hold."),
    Key("verification", "verifications", "How it is verified. With none, the goal waits."),
    Key("blueprint", "text", "Code. With no `http` verification, the routes in it must be served."),
    Key("type target_file acceptance_criteria depends_on title name notes", "any", UNREAD),
]];

const COMMON: &[Key] = &[
    Key("type", "type", "The kind of verification."),
    Key("description", "text", "For `judge`, the question."),
    Key("name notes summary", "any", UNREAD),
];

const REQUEST: &[Key] = &[
    Key("method", "text", "In any case. `GET` by default; `ANY` for a route that takes all."),
    Key("url path route", "text", "A parameter is `{id}`, `:id`, `<int:id>` or a value."),
    Key("headers", "map", "Sent with the request."),
    Key("body", "any", "Sent with the request."),
];

const ROUTE: &[Key] = &[
    Key("file", "text", "The file that declares it, where two apps serve one path."),
    Key("requires_auth", "flag", "Whether it has a guard."),
    Key("rate_limit", "any", "`true`, `10/minute`, or `{requests: 10, seconds: 60}`."),
    Key("request_schema", "map", "The route must take the fields that this JSON Schema requires."),
    Key("status_code status expected_status", "number", "The status of the response."),
    Key(
        "response_schema json_schema",
        "map",
        "The response must have the fields that this requires.",
    ),
    Key("body_contains", "texts", "Text in the response."),
    Key("body_regex", "texts", "A pattern that the response matches."),
    Key("headers_contain", "any", "Headers of the response, and text in each."),
    Key("content_type", "text", "The response's media type."),
];

const OUTPUT: &[Key] = &[
    Key("exit_code", "number", "0 by default."),
    Key("stdout_contains", "texts", "Text that the command prints."),
    Key("stdout_regex", "texts", "A pattern that its output matches."),
    Key("stdout_lines_min", "number", "The fewest lines that it prints."),
];

const CONTENT: &[Key] = &[
    Key("exists", "flag", "`true` by default."),
    Key("content_contains", "texts", "Text in the file."),
    Key("content", "texts", "The same as `content_contains`."),
    Key("content_not_contains", "texts", "Text that the file does not have."),
];

const EXPECT: &[Key] = &[Key("expect", "expect", "What must come of it.")];
const NESTED: &[Key] = &[
    Key("http", "verification", "Holds the keys of an `http` verification."),
    Key("request", "verification", "Holds the method, URL, headers and body."),
];

pub(crate) const HTTP: Keys = &[COMMON, REQUEST, ROUTE, EXPECT, NESTED];
pub(crate) const CLI: Keys =
    &[COMMON, &[Key("command", "text", "A shell command.")], OUTPUT, EXPECT];
pub(crate) const FILE: Keys =
    &[COMMON, &[Key("path file", "text", "From the repository's root.")], CONTENT, EXPECT];
pub(crate) const SYMBOL: Keys = &[
    &[
        Key("symbol name", "text", "`cart.py::total`, `GET /menu`, or a bare name."),
        Key("path file", "text", "The file that defines it."),
    ],
    COMMON,
];
pub(crate) const WORDS: Keys = &[COMMON];

/// Each kind of verification, by its names.
pub(crate) const TYPES: &[(&str, Keys)] = &[
    ("http endpoint_exists route_exists route", HTTP),
    ("cli command", CLI),
    ("file file_exists content", FILE),
    ("symbol", SYMBOL),
    ("judge manual", WORDS),
    ("waiting", WORDS),
];

impl Key {
    /// Whether its names are so many different keys, of which none is read.
    pub(crate) fn is_unread(&self) -> bool {
        self.2 == UNREAD
    }
}

/// Whether a key of this name, in the wrong place, is a promise gone astray.
pub(crate) fn promises_something(name: &str) -> bool {
    const KEYS: Keys = &[ROUTE, OUTPUT, CONTENT, EXPECT];
    let is_everyday = matches!(name, "file" | "status" | "content");
    matches!(name, "verification" | "url" | "local_goals" | "endpoints")
        || !is_everyday && names(KEYS).any(|it| it == name)
}

pub(crate) fn names(keys: Keys) -> impl Iterator<Item = &'static str> {
    keys.iter().copied().flatten().flat_map(|key| key.0.split(' '))
}

/// The JSON Schema of a spec, for editors. It refuses all that `pawl spec lint` would call an
/// unknown key.
pub fn schema() -> Value {
    let of = |name: &str| json!({ "$ref": format!("#/$defs/{name}") });
    let list = |items: Value| json!({ "type": ["array", "null"], "items": items });
    let types: Vec<_> = TYPES.iter().flat_map(|(names, _)| names.split(' ')).collect();
    let verifications: Vec<_> = TYPES.iter().flat_map(|(_, keys)| *keys).copied().collect();
    let mut schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Pawl spec",
        "allOf": [object(SPEC)],
    });
    schema["$defs"] = json!({
        "any": true,
        "text": { "type": ["string", "number", "null"] },
        "texts": { "anyOf": [of("text"), list(of("text"))] },
        "number": { "type": ["integer", "string", "null"], "pattern": "^-?[0-9]+( .*)?$" },
        "flag": { "enum": [true, false, "yes", "no", null] },
        "map": { "type": ["object", "null"] },
        "version": { "const": FORMAT_VERSION },
        "status": { "enum": ["draft", "active", "approved", "retired"] },
        "type": { "enum": types },
        "review": object(REVIEW),
        "approval": object(APPROVAL),
        "goals": list(json!({ "anyOf": [{ "type": "string" }, object(GOAL)] })),
        "endpoints": list(json!({ "anyOf": [{ "type": "string" }, of("verification")] })),
        "verifications": { "anyOf": [of("verification"), list(of("verification"))] },
        "verification": object(&verifications),
        "expect": object(&[ROUTE, OUTPUT, CONTENT]),
    });
    schema
}

fn object(keys: &[&[Key]]) -> Value {
    let mut properties = Map::new();
    for Key(names, value, meaning) in keys.iter().copied().flatten() {
        for name in names.split(' ') {
            let property = json!({ "$ref": format!("#/$defs/{value}"), "description": meaning });
            properties.entry(name).or_insert(property);
        }
    }
    json!({
        "type": "object",
        "properties": properties,
        "patternProperties": { "^x-": true },
        "additionalProperties": false,
    })
}
