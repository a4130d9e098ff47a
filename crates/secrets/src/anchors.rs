//! Finding the few places in a text where a secret could be.
//!
//! Every prefix and keyword is entered, by its first three bytes, in a table that the compiler
//! builds. An automaton over the same words would cost more to build than a file does to scan.

use crate::providers::PROVIDERS;
use crate::{named, private_keys, urls};

/// Bits that say which matchers to try at a place.
pub(crate) const TOKEN: u8 = 1;
pub(crate) const NAME: u8 = 2;
pub(crate) const URL: u8 = 4;
pub(crate) const KEY: u8 = 8;

const BITS: u32 = 15;

static TABLE: [u8; 1 << BITS] = {
    let mut table = [0; 1 << BITS];
    let mut row = 0;
    while row < PROVIDERS.len() {
        enter(&mut table, PROVIDERS[row].1, TOKEN);
        row += 1;
    }
    enter(&mut table, &["eyJ", "-us"], TOKEN);
    enter(&mut table, &["KEY", private_keys::ENCODED], KEY);
    enter(&mut table, named::KEYWORDS, NAME);
    enter(&mut table, urls::MARKS, URL);
    table
};

const fn enter(table: &mut [u8], mut words: &[&str], matcher: u8) {
    while let [word, rest @ ..] = words {
        let word = word.as_bytes();
        let mut third = 0;
        while third < 128 {
            if word.len() == 2 || word[2] == third {
                table[slot([word[0], word[1], third, 0])] |= matcher;
            }
            third += 1;
        }
        words = rest;
    }
}

/// A hash of the first three bytes that ignores their case.
const fn slot(bytes: [u8; 4]) -> usize {
    const MULTIPLIER: u32 = 0x9E37_79B1 << 8;
    ((u32::from_le_bytes(bytes) | 0x0020_2020).wrapping_mul(MULTIPLIER) >> (32 - BITS)) as usize
}

/// Calls `visit` with each place that may start a prefix or keyword, and the matchers to try.
/// `visit` returns the place from which to go on.
pub(crate) fn each(text: &str, mut visit: impl FnMut(usize, u8) -> usize) {
    let mut from = 0;
    while let Some((at, matchers)) = next(text.as_bytes(), from) {
        from = if text.is_char_boundary(at) { visit(at, matchers) } else { at + 1 };
    }
}

fn next(bytes: &[u8], from: usize) -> Option<(usize, u8)> {
    let windows = bytes.get(from..)?.array_windows();
    let (offset, matchers) = windows.map(|it| TABLE[slot(*it)]).enumerate().find(|it| it.1 != 0)?;
    Some((from + offset, matchers))
}
