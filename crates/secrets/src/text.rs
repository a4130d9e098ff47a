//! Small steps over text that the matchers share.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// The most that a matcher reads at one place, so that no text makes a scan quadratic.
const REACH: usize = 8 << 10;

/// The start of `text` whose bytes are ASCII and pass `test`.
pub(crate) fn leading(text: &str, test: impl Fn(u8) -> bool) -> &str {
    &text[..text.bytes().take(REACH).take_while(|&b| b.is_ascii() && test(b)).count()]
}

/// The end of `text` whose bytes are ASCII and pass `test`.
pub(crate) fn trailing(text: &str, test: impl Fn(u8) -> bool) -> &str {
    let length = text.bytes().rev().take(REACH).take_while(|&b| b.is_ascii() && test(b)).count();
    &text[text.len() - length..]
}

/// The text within `distance` bytes of `at`.
pub(crate) fn around(text: &str, at: usize, distance: usize) -> &str {
    let start = text.floor_char_boundary(at.saturating_sub(distance));
    &text[start..text.floor_char_boundary(at + distance)]
}

pub(crate) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

pub(crate) fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

pub(crate) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// The readable text that `encoded` holds in either base64 alphabet.
pub(crate) fn decode(encoded: &str) -> Option<String> {
    let standard = encoded.trim_end_matches('=').replace('-', "+").replace('_', "/");
    let text = String::from_utf8(STANDARD_NO_PAD.decode(standard).ok()?).ok()?;
    text.chars().all(|c| !c.is_control() || c.is_whitespace()).then_some(text)
}
