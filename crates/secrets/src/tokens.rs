//! Matching the formats of [`PROVIDERS`], and JSON Web Tokens.

use pawl_core::words::contains_any;

use crate::providers::{PROVIDERS, Provider};
use crate::text::{around, is_base64, is_word, leading, trailing};
use crate::{Kind, Secret, value};

/// No format is shorter.
const SHORTEST: usize = 16;

/// For the first and the second byte, a bit for each row of [`PROVIDERS`] that has it there, so
/// that only a row or two are tried at a place. Rows that lie 128 apart share a bit.
static ROWS: [[u128; 256]; 2] = {
    let mut rows = [[0; 256]; 2];
    let mut row = 0;
    while row < PROVIDERS.len() {
        let mut prefixes = PROVIDERS[row].1;
        while let [prefix, rest @ ..] = prefixes {
            rows[0][prefix.as_bytes()[0] as usize] |= 1 << (row % 128);
            rows[1][prefix.as_bytes()[1] as usize] |= 1 << (row % 128);
            prefixes = rest;
        }
        row += 1;
    }
    rows
};

fn rows_for(first: u8, second: u8) -> impl Iterator<Item = &'static Provider> {
    let bits = ROWS[0][usize::from(first)] & ROWS[1][usize::from(second)];
    let remaining = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
    let rows = remaining.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize);
    rows.flat_map(|row| PROVIDERS[row..].iter().step_by(128))
}

/// The token that starts at `at`.
pub(crate) fn find(text: &str, at: usize) -> Option<Secret> {
    let rest = &text[at..];
    if rest.starts_with("-us") {
        return mailchimp_key(text, at);
    }
    let head = rest.as_bytes().first_chunk::<SHORTEST>()?;
    if head[0].is_ascii_alphanumeric() && !starts_a_word(&text[..at])
        || head.iter().any(|byte| matches!(byte, 0..=b'#' | b'\''..=b')' | b','))
    {
        return None;
    }
    rows_for(head[0], head[1])
        .find_map(|&(name, prefixes, shape)| {
            let prefix = prefixes.iter().find(|prefix| rest.starts_with(**prefix))?;
            let body = take(&rest[prefix.len()..], shape)?;
            let real = value::is_random(body) && !value::is_placeholder(body);
            (real && !is_firebase_key(text, at)).then(|| Secret {
                span: at..at + prefix.len() + body.len(),
                kind: Kind::Token(name),
            })
        })
        .or_else(|| {
            json_web_token(rest)
                .map(|length| Secret { span: at..at + length, kind: Kind::Token("JSON Web Token") })
        })
}

/// Whether a token may follow `before`, which is not so in the middle of a name or of base64.
fn starts_a_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'2' | b'3', _] => true,
        [.., last] if last.is_ascii_alphanumeric() => false,
        [.., previous, b'_' | b'-' | b'+'] => !previous.is_ascii_alphanumeric(),
        [.., b'/'] => before.bytes().rev().take(48).filter(|&byte| is_base64(byte)).count() < 48,
        _ => true,
    }
}

/// The start of `text` that has `shape`.
fn take<'t>(text: &'t str, mut shape: &str) -> Option<&'t str> {
    let mut rest = text;
    while let Some((literal, field)) = shape.split_once('{') {
        let (field, after) = field.split_once('}')?;
        rest = rest.strip_prefix(literal)?;
        let run = leading(rest, |byte| is_in(field.as_bytes()[0], byte)).trim_end_matches('.');
        let length: usize = field[1..].trim_end_matches('+').parse().ok()?;
        if run.len() < length || run.len() > length && !field.ends_with('+') {
            return None;
        }
        (rest, shape) = (&rest[run.len()..], after);
    }
    rest = rest.strip_prefix(shape)?;
    let ends = !rest.starts_with(|c: char| c.is_ascii_alphanumeric());
    ends.then(|| &text[..text.len() - rest.len()])
}

fn is_in(alphabet: u8, byte: u8) -> bool {
    match alphabet {
        b'a' => byte.is_ascii_alphanumeric(),
        b'b' => is_base64(byte),
        b'd' => byte.is_ascii_digit(),
        b'h' => byte.is_ascii_hexdigit(),
        b'u' => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
        b'w' => is_word(byte),
        _ => is_word(byte) || is_base64(byte) || byte == b'.',
    }
}

/// Mailchimp's keys have no prefix, and end in the data centre that starts at `at`.
fn mailchimp_key(text: &str, at: usize) -> Option<Secret> {
    let body = trailing(&text[..at], |byte| byte.is_ascii_alphanumeric());
    let centre = take(&text[at..], "-us{d1+}")?;
    let span = at - take(body, "{h32}")?.len()..at + centre.len();
    value::is_credential(body).then_some(Secret { span, kind: Kind::Token("Mailchimp key") })
}

/// Firebase's keys have Google's format, but ship in every client.
fn is_firebase_key(text: &str, at: usize) -> bool {
    text[at..].starts_with("AIza")
        && contains_any(around(text, at, 300), "authDomain firebase Firebase FIREBASE current_key")
}

/// The length of the signed token, from a real issuer, at the start of `text`.
fn json_web_token(text: &str) -> Option<usize> {
    let token = text.starts_with("eyJ").then(|| take(text, "{w16+}.{w16+}.{w40+}"))??;
    (token.contains(".eyJ") && value::is_credential(token)).then_some(token.len())
}
