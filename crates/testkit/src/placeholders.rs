//! Lets a test spell a credential or an invisible character without this repository holding one.

const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const DIGITS: &str = "0123456789";

/// Replaces `{{u+202E}}` by that character, and `{{alnum 36}}` by random ones.
///
/// The other alphabets are `hex`, `base32`, `base64` and `digits`. The same words and `seed` draw
/// the same characters. Anything else in double braces stays as it is.
pub fn expand(text: &str, seed: u64) -> String {
    let mut parts = text.split("{{");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |done, part| {
        let expanded =
            part.split_once("}}").and_then(|(words, rest)| Some(draw(words, seed)? + rest));
        done + &expanded.unwrap_or_else(|| format!("{{{{{part}"))
    })
}

fn draw(words: &str, seed: u64) -> Option<String> {
    if let Some(code) = words.strip_prefix("u+") {
        return char::from_u32(u32::from_str_radix(code, 16).ok()?).map(String::from);
    }
    let (name, length) = words.split_once(' ')?;
    let alphabet = match name {
        "alnum" => [UPPER, LOWER, DIGITS].concat(),
        "hex" => [DIGITS, "abcdef"].concat(),
        "base32" => [UPPER, "234567"].concat(),
        "base64" => [UPPER, LOWER, DIGITS, "+/"].concat(),
        "digits" => DIGITS.to_owned(),
        _ => return None,
    };
    let seed =
        words.bytes().fold(seed, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length.parse().ok()?)
        .map(|_: usize| random.choice(alphabet.bytes()).map(char::from))
        .collect()
}
