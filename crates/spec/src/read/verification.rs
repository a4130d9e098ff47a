//! Reading how a goal is verified.

use pawl_index::paths;
use pawl_routes::RateLimit;
use pawl_syntax::{Kind, Node};

use super::mapping::{Mapping, Reader, Result, flag, slip_for};
use crate::endpoint::{self, METHODS};
use crate::keys::{self, TYPES};
use crate::{Cli, Endpoint, FileGoal, Http, Response, Verification, yaml};

pub(super) fn read<'d>(
    reader: &'d Reader<'d>,
    node: Node<'d>,
    sentence: &str,
) -> Result<Verification> {
    if node.is(Kind::String) {
        return Ok(match endpoint::split_method(node.label()) {
            Some((method, url)) => Verification::Http(Box::new(served(method, url))),
            None => Verification::Judge { question: format!("{sentence}: {}", node.label()) },
        });
    }
    let written =
        node.get("type").map(|it| reader.text(it)).transpose()?.map(|it| it.trim().to_lowercase());
    let has = |keys: &[&str]| keys.iter().any(|key| node.get(key).is_some());
    let name = match &written {
        Some(name) => name,
        None if has(&["http", "url", "method", "request"]) => "http",
        None if has(&["command"]) => "cli",
        None => return Err(reader.error(node, "this verification has no `type`", type_help(""))),
    };
    let Some((names, keys)) = TYPES.iter().find(|(names, _)| pawl_core::words::listed(names, name))
    else {
        let problem = reader.error(
            node.get("type").unwrap_or(node),
            format!("`{name}` is no type of verification"),
            type_help(name),
        );
        if slip_for(name, type_names()).is_some()
            || has(&["url", "method", "path", "command", "symbol"])
        {
            return Err(problem);
        }
        reader.warnings.borrow_mut().push(problem);
        return Ok(Verification::Waiting);
    };
    let mapping = reader.mapping(node, keys)?;
    Ok(match names.split(' ').next() {
        Some("http") => Verification::Http(Box::new(http(&mapping, name == "http")?)),
        Some("cli") => Verification::Cli(cli(&mapping)?),
        Some("file") => Verification::File(file(&mapping)?),
        Some("symbol") => symbol(&mapping)?,
        Some("judge") => Verification::Judge {
            question: mapping.text("description")?.unwrap_or_else(|| sentence.to_owned()),
        },
        _ => Verification::Waiting,
    })
}

fn type_names() -> impl Iterator<Item = &'static str> {
    TYPES.iter().flat_map(|(names, _)| names.split(' '))
}

fn type_help(name: &str) -> String {
    let all = "write `type:` with `http`, `cli`, `file`, `symbol`, `judge` or `waiting`";
    slip_for(name, type_names()).map_or(all.to_owned(), |near| format!("did you mean `{near}`?"))
}

/// An entry of `endpoints`.
pub(super) fn endpoint<'d>(reader: &'d Reader<'d>, node: Node<'d>) -> Result<Http> {
    match node.as_str().and_then(endpoint::split_method) {
        Some((method, url)) => Ok(served(method, url)),
        None => http(&reader.mapping(node, keys::HTTP)?, false),
    }
}

fn served(method: &str, url: &str) -> Http {
    let endpoint = Endpoint { method: method.to_owned(), path: endpoint::path_of(url), file: None };
    Http { endpoint, ..Http::default() }
}

fn http(mapping: &Mapping<'_>, is_request: bool) -> Result<Http> {
    let invalid = |key, message: String, help: &str| {
        mapping.reader.error(mapping.get(key).unwrap_or(mapping.node), message, help)
    };
    let url = mapping.required("url")?;
    let (default, url) = endpoint::split_method(&url).unwrap_or(("GET", &url));
    let written = mapping.text("method")?.unwrap_or_else(|| default.to_owned());
    let method = endpoint::method(&written).ok_or_else(|| {
        let help = slip_for(&written, METHODS)
            .map_or("write one method, such as `POST`".to_owned(), |near| {
                format!("did you mean `{near}`?")
            });
        invalid("method", format!("`{written}` is no HTTP method"), &help)
    })?;
    let status = mapping.number("status_code")?;
    if let Some(status) = status.filter(|status| !(100..600).contains(status)) {
        return Err(invalid(
            "status_code",
            format!("{status} is no HTTP status"),
            "write a number from 100 to 599",
        ));
    }
    Ok(Http {
        endpoint: Endpoint {
            file: mapping.text("file")?.map(|it| from_root(&it).unwrap_or(it)),
            ..served(method, url).endpoint
        },
        url: is_request.then(|| url.to_owned()),
        headers: mapping.headers("headers")?,
        body: mapping.get("body").map(yaml::json),
        requires_auth: mapping.flag("requires_auth")?,
        rate_limit: mapping.get("rate_limit").and_then(|node| rate_limit(mapping.reader, node)),
        request_schema: mapping.schema("request_schema")?,
        expect: Response {
            status,
            schema: mapping.schema("response_schema")?,
            body_contains: mapping.texts("body_contains")?,
            body_regex: mapping.texts("body_regex")?,
            headers_contain: mapping.headers("headers_contain")?,
            content_type: mapping.text("content_type")?,
        },
    })
}

fn rate_limit(reader: &Reader<'_>, node: Node<'_>) -> Option<RateLimit> {
    let label = node.label();
    if flag(label) == Some(false) || label.eq_ignore_ascii_case("none") {
        return None;
    }
    let first = |keys: &[&str]| keys.iter().find_map(|key| node.get(key)).map(Node::label);
    let parts = first(&["requests", "limit", "max"]).zip(first(&[
        "seconds",
        "window_seconds",
        "window",
        "per",
    ]));
    let limit = parse_rate(
        &parts.map_or(label.to_owned(), |(requests, window)| format!("{requests}/{window}")),
    );
    if limit.is_none() && flag(label).is_none() {
        reader.warn(
            node,
            "this rate cannot be read, so any limit keeps the promise",
            "write it as `10/minute` or `100 per 15 minutes`",
        );
    }
    Some(limit.unwrap_or_default())
}

/// `10/minute`, `100 requests per 15 min`, `5/30s` or `5/30`.
fn parse_rate(text: &str) -> Option<RateLimit> {
    let text = text.to_lowercase();
    let (requests, window) =
        ["/", " per ", " in "].iter().find_map(|mark| text.split_once(mark))?;
    let window = window.trim();
    let (count, unit) =
        window.split_at(window.find(|it: char| !it.is_ascii_digit()).unwrap_or(window.len()));
    let unit = match unit.trim().trim_end_matches('s') {
        "" | "sec" | "second" if !window.is_empty() => 1,
        "m" | "min" | "minute" if unit.trim() != "ms" => 60,
        "h" | "hr" | "hour" => 3_600,
        "d" | "day" => 86_400,
        _ => return None,
    };
    let count: u32 = if count.is_empty() { 1 } else { count.parse().ok()? };
    let requests = requests.split_whitespace().next()?.parse().ok()?;
    Some(RateLimit { requests: Some(requests), seconds: Some(count.checked_mul(unit)?) })
}

fn cli(mapping: &Mapping<'_>) -> Result<Cli> {
    Ok(Cli {
        command: mapping.required("command")?,
        exit_code: mapping.number("exit_code")?.unwrap_or(0),
        stdout_contains: mapping.texts("stdout_contains")?,
        stdout_regex: mapping.texts("stdout_regex")?,
        stdout_lines_min: mapping.number("stdout_lines_min")?,
    })
}

fn file(mapping: &Mapping<'_>) -> Result<FileGoal> {
    let path = mapping.required("path")?;
    Ok(FileGoal {
        path: from_root(&path).ok_or_else(|| {
            let node = mapping.get("path").unwrap_or(mapping.node);
            mapping.reader.error(
                node,
                format!("`{path}` is outside the repository"),
                "write the path from the repository's root",
            )
        })?,
        exists: mapping.flag("exists")?.unwrap_or(true),
        contains: [mapping.texts("content_contains")?, mapping.texts("content")?].concat(),
        lacks: mapping.texts("content_not_contains")?,
    })
}

fn symbol(mapping: &Mapping<'_>) -> Result<Verification> {
    let name = mapping.required("symbol")?;
    Ok(match (endpoint::split_method(&name), mapping.text("path")?) {
        (Some((method, url)), _) => Verification::Http(Box::new(served(method, url))),
        (None, Some(path)) => {
            Verification::Symbol { symbol: format!("{}::{name}", from_root(&path).unwrap_or(path)) }
        }
        (None, None) => Verification::Symbol { symbol: name.trim_start_matches("./").to_owned() },
    })
}

fn from_root(path: &str) -> Option<String> {
    paths::join("", &path.replace('\\', "/"))
}

/// The routes that a goal's sample code declares, below the prefix of its router.
pub(super) fn of_blueprint(code: &str) -> impl Iterator<Item = Verification> {
    fn quoted(text: &str) -> Option<&str> {
        text.trim_start().strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    }
    let prefix = code.split_once("prefix=").and_then(|(_, rest)| quoted(rest)).unwrap_or_default();
    code.split('@').skip(1).filter_map(move |decorator| {
        let (callee, arguments) = decorator.split_once('(')?;
        let (receiver, method) = callee.split_once('.')?;
        let prefix = match receiver {
            "app" => "",
            "router" | "api" | "bp" => prefix,
            _ => return None,
        };
        let http = served(endpoint::method(method)?, &format!("{prefix}{}", quoted(arguments)?));
        Some(Verification::Http(Box::new(http)))
    })
}
