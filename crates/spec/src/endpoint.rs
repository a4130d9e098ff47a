//! A method and a path, from a URL as people write one.

use std::fmt;

use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) const METHODS: [&str; 10] =
    ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT", "ANY"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Endpoint {
    /// In capitals, or `ANY`.
    pub method: String,
    /// With no host or query, and with parameters in braces.
    pub path: String,
    /// The file that declares it, which tells apart two apps that serve the same path.
    pub file: Option<String>,
}

impl Endpoint {
    pub(crate) fn shape(&self) -> String {
        shape(&self.path)
    }

    /// Whether both are the same route, but for a value that one has in a parameter's place.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_like =
            |(a, b): (&str, &str)| a == b || a == "{}" && is_value(b) || b == "{}" && is_value(a);
        let count = |it: &Self| it.path.trim_end_matches('/').matches('/').count();
        self.method == other.method
            && count(self) == count(other)
            && self.shape().split('/').zip(other.shape().split('/')).all(is_like)
    }
}

/// `GET /menu`.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

/// The method that `text` names, in any case.
pub(crate) fn method(text: &str) -> Option<&'static str> {
    let text = if text == "*" || text.eq_ignore_ascii_case("all") { "ANY" } else { text };
    METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(text))
}

/// The method and the URL of `GET /menu`.
pub(crate) fn split_method(text: &str) -> Option<(&'static str, &str)> {
    let (first, rest) = text.trim().split_once(char::is_whitespace)?;
    Some((method(first)?, rest.trim_start()))
}

/// The path of `url`, with its parameters in braces.
pub(crate) fn path_of(url: &str) -> String {
    let (mut path, mut rest) =
        (String::from("/"), without_host(url.trim()).trim_start_matches('/'));
    while let Some(first) = rest.chars().next().filter(|first| !matches!(first, '?' | '#')) {
        if let Some((name, after)) = parameter(rest, path.ends_with(['/', '.', '-'])) {
            path.extend(["{", name, "}"]);
            rest = after;
        } else {
            path.extend((first != '/' || !path.ends_with('/')).then_some(first));
            rest = &rest[first.len_utf8()..];
        }
    }
    // A browser's address bar escapes braces and letters outside ASCII.
    percent_decode_str(&path.replace("%2F", "%252F")).decode_utf8_lossy().into_owned()
}

pub(crate) fn without_host(url: &str) -> &str {
    let first = url.split(['/', '?']).next().unwrap_or_default();
    let is_variable = first.starts_with('$') || first.starts_with("{{");
    let names_host = first.to_lowercase().contains("url") && first.starts_with(['{', '<']);
    let has_port = first.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let is_domain = first.contains('.') && url.contains('/') && !first.starts_with('.');
    let host = match url[first.len()..].strip_prefix("//") {
        Some(host) if first.ends_with(':') => host,
        _ if is_variable || names_host || has_port || is_domain || first == "localhost" => url,
        _ => return url,
    };
    host.find(['/', '?']).map_or("", |end| &host[end..])
}

/// The name of the parameter that `text` starts with, and what follows it.
fn parameter(text: &str, is_at_start: bool) -> Option<(&str, &str)> {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let (inside, rest) = match text.as_bytes() {
        [b'{', ..] => bracketed(text, '{', '}')?,
        [b'$', b'{', ..] => bracketed(&text[1..], '{', '}')?,
        [b'[', ..] if is_at_start => bracketed(text, '[', ']')?,
        [b'<', ..] => {
            let (inside, rest) = bracketed(text, '<', '>')?;
            (inside.rsplit(':').next()?, rest)
        }
        [b':', next, ..] if is_at_start && is_in_name(char::from(*next)) => {
            let (name, rest) =
                text.split_at(1 + text[1..].find(|it| !is_in_name(it)).unwrap_or(text.len() - 1));
            (name, bracketed(rest, '(', ')').map_or(rest, |(_, rest)| rest))
        }
        [b'*', ..] if is_at_start => text.split_at(text.find('/').unwrap_or(text.len())),
        _ => return None,
    };
    let mut names = inside.split(|it| !is_in_name(it) && it != '-');
    Some((names.find(|name| !name.is_empty()).unwrap_or("id"), rest))
}

/// What the brackets at the start of `text` hold, and what follows them.
fn bracketed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let mut depth = 1;
    let inside = text.strip_prefix(open)?;
    let end = inside.find(|it| {
        depth += i32::from(it == open) - i32::from(it == close);
        depth == 0
    })?;
    Some((&inside[..end], &inside[end + 1..]))
}

/// `path` with each parameter as `{}` and no slash at its end.
pub fn shape(path: &str) -> String {
    let mut parts = path.trim_end_matches('/').split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |shape, part| shape + "{}" + part.split_once('}').map_or(part, |it| it.1))
}

/// The names of the parameters of `path`.
pub(crate) fn parameters(path: &str) -> impl Iterator<Item = &str> {
    path.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0))
}

/// Whether a segment is an id, a date or the like, and not a word that a route would spell out.
pub(crate) fn is_value(segment: &str) -> bool {
    let is_version = segment.strip_prefix('v').is_some_and(|rest| rest.parse::<f32>().is_ok());
    !is_version && segment.contains(|it: char| it.is_ascii_digit() || it == '@')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_one_path() {
        let urls = r"/a/{id} a/{id} /a/:id /a/<id> /a/<int:id> /a/{id:int} /a/[id] /a/${id} /a/{{id}}
            /a/:id(\d+) /a/{id:[0-9]{2}} /a/%7Bid%7D //a//{id} /a/{id}?b=/c /a/:id#top /a/[...id]
            http://localhost:8000/a/:id HTTPS://example.com/a/{id} localhost:8000/a/{id}
            example.com/a/{id} $BASE_URL/a/{id} ${BASE}/a/{id} {{host}}/a/{id} {base_url}/a/{id}
            http://localhost:{port}/a/{id}";
        urls.split_whitespace().for_each(|url| assert_eq!(path_of(url), "/a/{id}", "{url}"));
        assert_eq!(path_of("http://localhost:8000?a=1"), "/");
        assert_eq!(path_of("/jobs/{id}:cancel"), "/jobs/{id}:cancel");
        assert_eq!(path_of("/go?to=http://a/b"), "/go");
        assert_eq!(path_of("robots.txt"), "/robots.txt");
    }

    #[test]
    fn no_text_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<_> = "{}()[]<>:*?/.$%aé".chars().collect();
        for _ in 0..20_000 {
            let url: String =
                (0..random.usize(..9)).filter_map(|_| random.choice(&alphabet)).collect();
            assert!(path_of(&url).starts_with('/'));
        }
    }
}
