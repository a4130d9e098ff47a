//! Paths: each framework's way of writing them, and how they join and overlap.
//!
//! Inside this crate a parameter is `{name}` if it takes any one segment, `{name*}` if it takes
//! the rest of the path, and `{name!}` if it takes only some values. [`public`] drops the marks.

use std::borrow::Cow;

/// What stands for a part of a string that cannot be known.
pub(crate) const UNRESOLVED: &str = "{?}";

/// How a framework puts a prefix and a path together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Join {
    /// As they are written.
    Verbatim,
    /// With one slash between them.
    OneSlash,
    /// With one slash between them, and none at the end.
    NoTrailingSlash,
}

impl Join {
    pub(crate) fn apply(self, prefix: &str, path: &str) -> String {
        if self == Self::Verbatim || path.is_empty() {
            return [prefix, path].concat();
        }
        [prefix.trim_end_matches('/'), "/", path.trim_start_matches('/')].concat()
    }

    /// A whole path, once nothing more will be joined to it.
    pub(crate) fn finish(self, path: &str) -> String {
        let path = if self == Self::NoTrailingSlash { path.trim_end_matches('/') } else { path };
        if path.starts_with('/') { path.to_owned() } else { format!("/{path}") }
    }
}

fn parameter(name: &str, mark: &str) -> String {
    format!("{{{name}{mark}}}")
}

/// Splits `text`, which starts with `open`, into what the brackets hold and what follows them.
fn bracketed(text: &str, open: u8, close: u8) -> (&str, &str) {
    let (mut depth, mut is_escaped, mut in_class) = (0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'[' | b']' if open != b'[' => in_class = byte == b'[',
            _ if in_class => {}
            _ if byte == open => depth += 1,
            _ if byte == close && depth == 1 => return (&text[1..at], &text[at + 1..]),
            _ if byte == close => depth -= 1,
            _ => {}
        }
    }
    (&text[1..], "")
}

/// Copies `path`, but lets `special` replace the start of what is left and say what then follows.
fn rewrite(path: &str, special: impl Fn(&str) -> Option<(String, &str)>) -> String {
    let (mut done, mut rest) = (String::new(), path);
    while let Some(first) = rest.chars().next() {
        if let Some(after) = rest.strip_prefix(UNRESOLVED) {
            done.push_str(UNRESOLVED);
            rest = after;
        } else if let Some((replacement, after)) = special(rest) {
            done.push_str(&replacement);
            rest = after;
        } else {
            done.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    done
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len()))
}

fn mark_of_converter(converter: &str) -> &'static str {
    match converter {
        "" | "str" | "string" => "",
        "path" => "*",
        _ => "!",
    }
}

fn braced(text: &str) -> Option<(String, &str)> {
    let (inside, rest) = text.starts_with('{').then(|| bracketed(text, b'{', b'}'))?;
    let (name, converter) = inside.split_once(':').unwrap_or((inside, ""));
    let bare = name.trim_start_matches('*').trim_end_matches("...");
    let mark = if bare == name { mark_of_converter(converter) } else { "*" };
    Some((if name == "$" { String::new() } else { parameter(bare, mark) }, rest))
}

fn colon(text: &str) -> Option<(String, &str)> {
    if let Some(rest) = text.strip_prefix("::").or_else(|| text.strip_prefix("\\:")) {
        return Some((":".into(), rest));
    }
    if let Some(rest) = text.strip_prefix('*').or_else(|| text.strip_prefix("(.*)")) {
        let (name, rest) = split_name(rest);
        return Some((parameter(if name.is_empty() { "rest" } else { name }, "*"), rest));
    }
    let (name, rest) = Some(split_name(text.strip_prefix(':')?)).filter(|it| !it.0.is_empty())?;
    let (mark, rest) = match rest.as_bytes() {
        [b'(', ..] => ("!", bracketed(rest, b'(', b')').1),
        [b'{', next, ..] if !b"/?".contains(next) && !rest.starts_with("{.:") => {
            ("!", bracketed(rest, b'{', b'}').1)
        }
        [b'*' | b'+', ..] => ("*", &rest[1..]),
        _ => ("", rest),
    };
    Some((parameter(name, mark), rest))
}

/// `/a/{id}`, `/a/{id:path}` and `/a/{rest...}`.
pub(crate) fn from_braces(path: &str) -> String {
    rewrite(path, braced)
}

/// `/a/:id`, `/a/:id(\d+)` and `/a/*`. Optional parts count as present.
pub(crate) fn from_colons(path: &str) -> String {
    rewrite(path, |text| {
        colon(text).or_else(|| Some((String::new(), text.strip_prefix(['?', '{', '}', '(', ')'])?)))
    })
}

/// Either of the above, for frameworks that have had both.
pub(crate) fn from_braces_or_colons(path: &str) -> String {
    rewrite(path, |text| braced(text).or_else(|| colon(text)))
}

/// `/a/<id>` and `/a/<int:id>`.
pub(crate) fn from_angles(path: &str) -> String {
    rewrite(path, |text| {
        let (inside, rest) = text.starts_with('<').then(|| bracketed(text, b'<', b'>'))?;
        let (converter, name) = inside.rsplit_once(':').unwrap_or(("", inside));
        Some((parameter(name.trim(), mark_of_converter(converter)).replace(UNRESOLVED, "id"), rest))
    })
}

/// A regular expression, with a parameter for each group and each run of wildcards.
pub(crate) fn from_regex(pattern: &str) -> String {
    rewrite(pattern, |text| {
        let wildcard = |rest| Some((parameter("rest", "!"), without_quantifier(rest)));
        match text.as_bytes() {
            [b'^' | b'$' | b'?', ..] => Some((String::new(), &text[1..])),
            [b'\\', b'A' | b'Z' | b'b', ..] => Some((String::new(), &text[2..])),
            [b'\\', b'd' | b'w' | b'S', ..] => wildcard(&text[2..]),
            [b'\\', escaped, ..] if escaped.is_ascii() => Some((text[1..2].into(), &text[2..])),
            [b'.', b'*' | b'+', ..] => wildcard(&text[1..]),
            [b'[', ..] => wildcard(bracketed(text, b'[', b']').1),
            [b'(', ..] => {
                let (inside, rest) = bracketed(text, b'(', b')');
                Some((group(inside), without_quantifier(rest)))
            }
            _ => None,
        }
    })
}

fn group(inside: &str) -> String {
    if let Some(plain) = inside.strip_prefix("?:") {
        let has_choice = plain.split('(').next().is_some_and(|start| start.contains('|'));
        let choices = plain.splitn(if has_choice { 2 } else { 1 }, '|');
        // The length bounds how deep this recurses.
        return choices
            .filter(|it| it.len() < 500)
            .map(from_regex)
            .max_by_key(String::len)
            .unwrap_or_default();
    }
    match inside.strip_prefix("?P<").or_else(|| inside.strip_prefix("?<")).map(split_name) {
        Some((name, ">[^/]+" | ">[^/.]+")) => parameter(name, ""),
        Some((name, _)) if !name.is_empty() => parameter(name, "!"),
        _ if inside.starts_with('?') => String::new(),
        _ => parameter("group", "!"),
    }
}

fn without_quantifier(text: &str) -> &str {
    let is_count = text.starts_with('{') && !text.starts_with(UNRESOLVED);
    if is_count { bracketed(text, b'{', b'}').1 } else { text }.trim_start_matches(['*', '+', '?'])
}

/// The path as it is shown. A secret can be part of a path, and tables are stored.
pub(crate) fn public(path: &str) -> String {
    without_secrets(&path.replace("*}", "}").replace("!}", "}"))
}

pub(crate) fn without_secrets(path: &str) -> String {
    path.split('/').map(without_secret).collect::<Vec<_>>().join("/")
}

/// A segment of a path, or a name that was a string in the code.
pub(crate) fn without_secret(word: &str) -> Cow<'_, str> {
    const SHORTEST_SECRET: usize = 20;
    if word.len() < SHORTEST_SECRET { word.into() } else { pawl_secrets::redact(word) }
}

pub(crate) fn shape(path: &str) -> String {
    let (mut shape, mut rest) = (String::with_capacity(path.len()), path);
    while let Some((before, (name, after))) =
        rest.split_once('{').and_then(|it| Some((it.0, it.1.split_once('}')?)))
    {
        shape.extend([before, if name == "?" { UNRESOLVED } else { "{}" }]);
        rest = after;
    }
    shape + rest
}

/// The names of the parameters in a public path.
pub(crate) fn parameters(path: &str) -> impl Iterator<Item = &str> {
    path.split('{')
        .skip(1)
        .filter_map(|part| Some(part.split_once('}')?.0))
        .filter(|name| *name != "?")
}

/// Whether every request that matches `path` surely matches `pattern` too.
pub(crate) fn covers(pattern: &str, path: &str) -> bool {
    let mut segments = path.split('/');
    let mut patterns = pattern.split('/').peekable();
    while let Some(pattern) = patterns.next() {
        let Some(segment) = segments.next() else { return false };
        let name = pattern.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
        let is_covered = match name.filter(|name| !name.contains('{')) {
            Some(name) if name.ends_with('*') => return patterns.peek().is_none(),
            Some(name) if !name.ends_with(['!', '?']) => {
                !segment.is_empty() && !segment.contains("*}")
            }
            _ => pattern == segment && !pattern.contains('{'),
        };
        if !is_covered {
            return false;
        }
    }
    segments.next().is_none()
}

/// Whether `path` is `prefix` or lies below it.
pub(crate) fn is_below(path: &str, prefix: &str) -> bool {
    let mut segments = path.split('/').filter(|it| !it.is_empty());
    prefix.split('/').filter(|it| !it.is_empty() && !it.ends_with("*}")).all(|pattern| {
        segments.next().is_some_and(|segment| segment == pattern || pattern.starts_with('{'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_syntax_becomes_braces() {
        assert_eq!(from_braces("/a/{b}/{c:int}/{d:path}{$}"), "/a/{b}/{c!}/{d*}");
        assert_eq!(from_colons(r"/:a/:b(\d+)/:c?{/:d}/*"), "/{a}/{b!}/{c}/{d}/{rest*}");
        assert_eq!(from_colons("{?}/:id{[0-9]{2}}"), "{?}/{id!}");
        assert_eq!(from_angles("/<a>/<int:b>/<path:c>"), "/{a}/{b!}/{c*}");
        assert_eq!(from_regex(r"^a\.b/(?P<c>[0-9]{4})(?:/(\w+))?/?$"), "a.b/{c!}/{group!}/");
    }

    #[test]
    fn only_a_sure_match_covers() {
        assert!(covers("/a/{id}", "/a/new") && covers("/{rest*}", "/a/b"));
        assert!(
            !covers("/a/{id!}", "/a/new")
                && !covers("/a/{id}", "/a/")
                && !covers("/a/new", "/a/{id}")
        );
    }

    #[test]
    fn no_text_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<_> = r"{}()[]<>:*?\/|.$Pé".chars().collect();
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(..9)).filter_map(|_| random.choice(&alphabet)).collect();
            for syntax in [from_braces, from_colons, from_braces_or_colons, from_angles, from_regex]
            {
                let path = syntax(&text);
                assert_eq!(shape(&shape(&path)), shape(&path));
            }
        }
    }
}
