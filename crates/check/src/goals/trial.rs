//! One command to run or request to send, and what must come of it.

use std::collections::BTreeMap;

use pawl_spec::{Cli, Http, Verification};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Trial {
    pub(super) action: Action,
    /// Any of these exit codes or statuses will do; if none is named, any success.
    codes: Vec<i32>,
    contains: Vec<String>,
    matches: Vec<String>,
    lines: Option<u32>,
    headers: BTreeMap<String, String>,
    schema: Option<Value>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Action {
    Run(String),
    /// `target` is a path and a query. A host in the spec is dropped: only the application is asked.
    Send {
        method: String,
        target: String,
        headers: BTreeMap<String, String>,
        body: Option<Value>,
    },
}

/// What came of an action.
#[derive(Default)]
pub(super) struct Observed {
    pub(super) code: i32,
    pub(super) headers: Vec<(String, String)>,
    /// Standard output, or the body.
    pub(super) text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Tried {
    /// How it fell short, if it did.
    pub(super) fault: Option<String>,
    /// The command or the application did not start.
    pub(super) never_ran: bool,
    pub(super) log: String,
}

impl Trial {
    pub(super) fn of(verification: &Verification) -> Option<Self> {
        match verification {
            Verification::Cli(cli) => Some(Self::command(cli)),
            Verification::Http(http) => Self::request(http),
            _ => None,
        }
    }

    fn new(action: Action, codes: Vec<i32>) -> Self {
        Self {
            action,
            codes,
            contains: Vec::new(),
            matches: Vec::new(),
            lines: None,
            headers: BTreeMap::new(),
            schema: None,
        }
    }

    fn command(cli: &Cli) -> Self {
        let trial = Self::new(Action::Run(cli.command.clone()), vec![cli.exit_code]);
        Self {
            contains: cli.stdout_contains.clone(),
            matches: cli.stdout_regex.clone(),
            lines: cli.stdout_lines_min,
            ..trial
        }
    }

    /// `None` for a goal that names a route, and no request that could be sent.
    fn request(http: &Http) -> Option<Self> {
        let url = http.url.as_deref()?.trim();
        let rest = url
            .split_once("://")
            .filter(|(scheme, _)| !scheme.contains('/'))
            .map_or(url, |(_, rest)| rest);
        let target = &rest[rest.find('/').unwrap_or(rest.len())..];
        let path = target.split('?').next().unwrap_or_default();
        if path.contains(['{', '<']) || path.contains("/:") {
            return None;
        }
        let action = Action::Send {
            method: http.endpoint.method.replace("ANY", "GET"),
            target: format!("/{}", target.trim_start_matches('/')),
            headers: http.headers.clone(),
            body: http.body.clone(),
        };
        // With no credentials to send, what can be shown of a guarded route is that it refuses.
        let has_credentials = http
            .headers
            .keys()
            .any(|name| !matches!(&*name.to_lowercase(), "content-type" | "accept"));
        if http.requires_auth == Some(true) && !has_credentials {
            return Some(Self::new(action, vec![401, 403]));
        }
        let expect = &http.expect;
        let content_type = expect.content_type.clone().map(|it| ("content-type".to_owned(), it));
        Some(Self {
            contains: expect.body_contains.clone(),
            matches: expect.body_regex.clone(),
            headers: expect.headers_contain.clone().into_iter().chain(content_type).collect(),
            schema: expect.schema.clone(),
            ..Self::new(action, expect.status.map(i32::from).into_iter().collect())
        })
    }

    pub(super) fn is_request(&self) -> bool {
        matches!(self.action, Action::Send { .. })
    }

    /// Whether it expects something that no reading of the code can show.
    pub(super) fn needs_an_answer(&self) -> bool {
        !(self.contains.is_empty() && self.matches.is_empty() && self.headers.is_empty())
    }

    /// The first way in which `observed` falls short.
    pub(super) fn fault(&self, observed: &Observed) -> Option<String> {
        let (verb, noun) =
            if self.is_request() { ("answers", "body") } else { ("exits with", "output") };
        let Observed { code, headers, text } = observed;
        let is_expected = if self.codes.is_empty() {
            (200..400).contains(code)
        } else {
            self.codes.contains(code)
        };
        if !is_expected {
            let wanted =
                self.codes.iter().map(i32::to_string).reduce(|all, it| format!("{all} or {it}"));
            return Some(format!(
                "it {verb} {code}, not {}",
                wanted.as_deref().unwrap_or("a success")
            ));
        }
        let has_header = |(name, part): &(&String, &String)| {
            headers.iter().any(|(it, value)| it.eq_ignore_ascii_case(name) && value.contains(*part))
        };
        let mismatch =
            |pattern: &String| match regex::RegexBuilder::new(pattern).multi_line(true).build() {
                Ok(regex) => (!regex.is_match(text))
                    .then(|| format!("its {noun} does not match `{pattern}`")),
                Err(_) => Some(format!("`{pattern}` is no regular expression that Pawl reads")),
            };
        (self
            .headers
            .iter()
            .find(|it| !has_header(it))
            .map(|(name, part)| format!("it has no header `{name}` with `{part}`")))
        .or_else(|| {
            self.contains
                .iter()
                .find(|it| !text.contains(*it))
                .map(|it| format!("its {noun} lacks `{it}`"))
        })
        .or_else(|| self.matches.iter().find_map(mismatch))
        .or_else(|| {
            self.lines
                .filter(|&least| text.lines().count() < least as usize)
                .map(|least| format!("it prints fewer than {least} lines"))
        })
        .or_else(|| violation(self.schema.as_ref()?, text))
    }
}

fn violation(schema: &Value, text: &str) -> Option<String> {
    let Ok(body) = serde_json::from_str(text) else {
        return Some("its body is not JSON".to_owned());
    };
    match jsonschema::validator_for(schema) {
        Ok(validator) => validator.validate(&body).err().map(|error| {
            format!("at `{}` its body breaks the schema: {}", error.instance_path(), error.masked())
        }),
        Err(error) => Some(format!("its schema is not valid: {error}")),
    }
}
