//! Names that are one slip away from a popular package's.
//!
//! Many real packages are one letter from another, so each kind of slip counts only against names
//! that are popular and long enough for chance to be the less likely cause.

use pawl_index::Ecosystem;

use super::popular;

/// The popular package that `name`, in its normal form, seems to be meant for.
pub(super) fn intended(ecosystem: Ecosystem, name: &str) -> Option<&'static str> {
    if popular::rank(ecosystem, name).is_some() {
        return None;
    }
    let mut popular = popular::names(ecosystem).enumerate();
    let found = popular
        .find(|&(rank, known)| slip(name, known).is_some_and(|slip| slip.counts(rank, known)));
    found.map(|(_, known)| known)
}

#[derive(Clone, Copy)]
enum Slip {
    /// Two neighbours swapped, a letter doubled or undoubled, or a character that looks like another.
    Typical,
    /// A letter left out.
    Omission,
    /// A letter added or replaced, separators changed, or two words swapped.
    Other,
    /// A change of the first letter, a digit or a short word, as in `preact` and `pytest-qt`.
    Faint,
    /// A word such as `python` or `js` added.
    Decoration,
}

impl Slip {
    fn counts(self, rank: usize, known: &str) -> bool {
        // Each pair is a least length, and the rank up to which names of that length count.
        let limits: &[_] = match self {
            Self::Typical => &[(3, 300), (4, 2_000), (6, usize::MAX)],
            Self::Omission => &[(5, 2_000), (6, 5_000), (9, usize::MAX)],
            Self::Other => &[(5, 1_000), (6, 2_500), (8, 6_000)],
            Self::Faint => &[(7, 500)],
            Self::Decoration => &[(5, 300)],
        };
        limits.iter().any(|&(length, limit)| known.len() >= length && rank < limit)
    }
}

fn slip(name: &str, known: &str) -> Option<Slip> {
    // Only a scope's owner can publish in it.
    let scope = |name: &'_ str| name.split_once('/').map(|(scope, _)| scope.to_owned());
    if name.len().abs_diff(known.len()) > 7 || name.starts_with('@') && scope(name) == scope(known)
    {
        return None;
    }
    edit(name.as_bytes(), known.as_bytes()).or_else(|| rewording(name, known))
}

fn edit(name: &[u8], known: &[u8]) -> Option<Slip> {
    let start = name.iter().zip(known).take_while(|(a, b)| a == b).count();
    let end = name[start..]
        .iter()
        .rev()
        .zip(known[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let (wrote, meant) = (&name[start..name.len() - end], &known[start..known.len() - end]);
    let repeats = |letter: u8| start > 0 && known[start - 1] == letter;

    let word = known[..start].iter().rev().take_while(|it| it.is_ascii_alphanumeric()).count()
        + known[start..].iter().take_while(|it| it.is_ascii_alphanumeric()).count();
    let is_distinct = start == 0 || word < 4 || wrote.iter().chain(meant).any(u8::is_ascii_digit);
    match (wrote, meant) {
        ([a, b], [c, d]) if (a, b) == (d, c) && word >= 3 => Some(Slip::Typical),
        (&[letter], []) | ([], &[letter]) if repeats(letter) => Some(Slip::Typical),
        (b"1" | b"I", b"l") | (b"1", b"i") | (b"0", b"o") | (b"rn", b"m") if word >= 4 => {
            Some(Slip::Typical)
        }
        ([_], [_]) if is_distinct && word < 4 => None,
        ([_], []) if start == 0 => None,
        ([] | [_], [] | [_]) if is_distinct => Some(Slip::Faint),
        ([], [_]) => Some(Slip::Omission),
        ([_], [] | [_]) => Some(Slip::Other),
        _ => None,
    }
}

fn rewording(name: &str, known: &str) -> Option<Slip> {
    let letters = |name: &'_ str| {
        name.bytes().filter(|it| !matches!(it, b'-' | b'_' | b'.')).collect::<Vec<_>>()
    };
    let is_swapped =
        name.split_once('-').is_some_and(|(a, b)| known.split_once('-') == Some((b, a)));
    if is_swapped
        || name.len().abs_diff(known.len()) < 3
            && name.get(..1) == known.get(..1)
            && letters(name) == letters(known)
    {
        return Some(Slip::Other);
    }
    let is_decorated = name
        .strip_prefix(known)
        .is_some_and(|it| matches!(it, "js" | ".js" | "-js" | "-py" | "-python"))
        || name
            .strip_prefix("python3-")
            .is_some_and(|it| known.strip_prefix("python-") == Some(it));
    is_decorated.then_some(Slip::Decoration)
}
