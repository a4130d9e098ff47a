//! Finds Rust's comments, which its lexer drops.

use memchr::{memchr, memchr3, memmem};

use crate::Span;

pub(super) fn find(text: &str) -> impl Iterator<Item = Span> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr3(b'/', b'"', b'\'', bytes.get(at..)?)?;
            let rest = &bytes[start..];
            let (length, is_comment) = match rest {
                [b'/', b'/', ..] => (line_comment(rest), true),
                [b'/', b'*', ..] => (block_comment(rest), true),
                [b'"', ..] => (string(&bytes[at..start], rest), false),
                [b'\'', b'\\', _, ..] => {
                    (3 + memchr(b'\'', &rest[3..]).map_or(0, |n| n + 1), false)
                }
                [b'\'', ..] => (character_or_lifetime(&text[start..]), false),
                _ => (1, false),
            };
            at = start + length;
            if is_comment {
                return Some((start..at).into());
            }
        }
    })
}

fn line_comment(rest: &[u8]) -> usize {
    let line = &rest[..memchr(b'\n', rest).unwrap_or(rest.len())];
    line.strip_suffix(b"\r").unwrap_or(line).len()
}

fn block_comment(rest: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < rest.len() {
        match rest[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}

/// The length of the string that opens `rest`. What comes `before` says whether it is raw.
fn string(before: &[u8], rest: &[u8]) -> usize {
    let hashes = before.iter().rev().take_while(|&&byte| byte == b'#').count();
    if before[..before.len() - hashes].ends_with(b"r") {
        let end = format!("\"{}", "#".repeat(hashes));
        return memmem::find(&rest[1..], end.as_bytes()).map_or(rest.len(), |n| 1 + n + end.len());
    }
    let mut at = 1;
    while at < rest.len() && rest[at] != b'"' {
        at += if rest[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

fn character_or_lifetime(rest: &str) -> usize {
    match rest.char_indices().nth(2) {
        Some((at, '\'')) => at + 1,
        _ => 1,
    }
}
