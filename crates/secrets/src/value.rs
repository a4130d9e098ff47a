//! Telling a credential from a word, a placeholder or a hash.

use pawl_core::words::{contains_any, listed};

use crate::text::{decode, leading};

/// For each letter, those that often follow it in English words and in identifiers.
const FOLLOWERS: [&str; 26] = [
    "bcdgilmnprstuvy",
    "aeilouy",
    "acehiklortu",
    "abdeio",
    "acdeflmnprstvxy",
    "aefioru",
    "aehinoru",
    "aeiot",
    "acdefglmnoprstvz",
    "eos",
    "e",
    "adeilostuy",
    "abeimopu",
    "acdegiostv",
    "bcdfgklmnoprstuvw",
    "aeiloprtu",
    "u",
    "adeimorstuy",
    "acehiopstu",
    "aehiorstuy",
    "belmnprst",
    "aei",
    "aehio",
    "pt",
    "ps",
    "e",
];

/// Words that mark a value as made up.
const MADE_UP: &str = "example sample dummy fake mock placeholder changeme change-me change_me \
    changethis replace redacted your xxxx insert invalid notreal foobar deadbeef abc123 testkey \
    testtoken qwerty";

/// Fragments of keys that providers and standards print in their own documentation.
const DOCUMENTED: &str = "4eC39HqLyjWD BQokikJOvBiI 26PHem9AhJZv Eby8vdM02xNO C2y6yDjf5/R+ \
    16C7e42F292c dGhlIHNhbXBsZSBub25jZQ 2YotnFZFEjr1 tGzv3JOkF0XG mF_9.B5f-4 7Fjfp0ZBr1Kt \
    09d25e094faa6ca2 6LeIxAcTAAAA JBSWY3DPEHPK 192b9bdd22ab9ed4 _5#y2L AAHdqTcvCH1v \
    ac0974bec39a17e3 550e8400-e29b 123e4567-e89b MfKQ9r8GKYqr 5f352379324c";

/// How digests, ciphertexts and keys that are meant to be published begin.
const PUBLIC_PREFIXES: &str = "$1$ $2a$ $2b$ $2y$ $5$ $6$ $argon2 $pbkdf2 $scrypt $apr1$ pbkdf2 \
    scrypt: argon2 bcrypt sha1 sha256 sha384 sha512 md5 h1: ENC[ ENC( encrypted: vault: AgA AgB \
    AgC pk_ pk. pk- phc_ sb_publishable_ pub rzp_ ssh- age1 AAAAB3Nza AAAAC3Nza MIIBIjAN MFkwEwYH \
    AIza data: arn: price_ tok_ pm_";

/// Whether `value` reads as drawn at random, and not as words.
pub(crate) fn is_random(value: &str) -> bool {
    let (mut natural, mut odd) = (0, 0);
    for &[a, b] in value.as_bytes().array_windows() {
        if a.is_ascii_alphabetic() && b.is_ascii_alphabetic() {
            let followers = FOLLOWERS[usize::from(a.to_ascii_lowercase() - b'a')];
            let hump = a.is_ascii_lowercase() && b.is_ascii_uppercase();
            let common = !hump && followers.as_bytes().contains(&b.to_ascii_lowercase());
            *(if common { &mut natural } else { &mut odd }) += 1;
        } else if a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() {
            odd += usize::from(a.is_ascii_digit() != b.is_ascii_digit());
        }
    }
    odd >= 4 && odd >= natural && !is_snake_case(value)
}

/// Abbreviations, as in `smtp_use_tls`, pair letters as oddly as chance does.
fn is_snake_case(value: &str) -> bool {
    let is_all = |test: fn(&u8) -> bool| value.bytes().all(|b| test(&b) || b"_-./".contains(&b));
    value.contains(['_', '-', '.', '/'])
        && (is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase))
}

/// Whether `value` is random and has both cases, which a hexadecimal digest has not.
pub(crate) fn is_random_base64(value: &str) -> bool {
    value.contains(char::is_uppercase) && value.contains(char::is_lowercase) && is_random(value)
}

/// Whether `value` only stands where a credential would.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    // A long random value spells a short word now and then, but hardly ever in one case.
    let spells = |word: &str| {
        lower.match_indices(word).any(|(at, _)| {
            let tail = &value[at + 1..at + word.len()];
            tail == &word[1..] || tail == word[1..].to_ascii_uppercase()
        })
    };
    MADE_UP.split(' ').any(spells)
        || lower.split(['-', '_']).any(|word| listed("test testing demo here", word))
        || contains_any(value, DOCUMENTED)
        || contains_any(value, "... *** ${ {{ $( %(")
        || is_pattern(&lower.as_bytes()[..lower.len().min(48)])
}

/// Whether the bytes count or repeat, as in `123456`, `000000` and `a1b2c3d4`.
fn is_pattern(bytes: &[u8]) -> bool {
    let steps = |length: usize, stride: usize, step: u8| {
        let follows =
            |run: &[u8]| run.iter().zip(&run[stride..]).all(|(a, b)| a.wrapping_add(step) == *b);
        bytes.windows(length).any(follows)
    };
    steps(6, 1, 1) || steps(7, 1, 0) || steps(8, 2, 1) || (2..=8).any(|n| steps(n + 8, n, 0))
}

/// Whether `value` is random, and nothing in it says that it may be public.
pub(crate) fn is_credential(value: &str) -> bool {
    if !is_random(value) || is_placeholder(value) || is_public(value) {
        return false;
    }
    if let Some(claims) = jwt_claims(value) {
        return is_issued(&claims);
    }
    // Basic authentication and Kubernetes encode what they hold, which makes any word look random.
    decode(value).is_none_or(|plain| {
        let password = plain.rsplit(':').next().unwrap_or_default().trim();
        password.len() >= 10 && is_credential(password)
    })
}

/// Whether `value` could be a password that a person chose and meant.
pub(crate) fn is_chosen_password(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let names_itself =
        contains_any(&value.to_ascii_lowercase(), "pass pwd secret token key admin dev local");
    let strong = value.len() >= 12 && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    value.len() >= 8
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_alphabetic)
        && (strong || !names_itself)
        && !is_placeholder(value)
        && !is_public(value)
}

pub(crate) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Whether `value` is a digest, an address, a path, a reference or a pattern.
fn is_public(value: &str) -> bool {
    let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|name| {
        leading(name, |b| b.is_ascii_uppercase() || b.is_ascii_digit() || b"_%".contains(&b))
            == name
    });
    let is_wallet = value.starts_with("0x") && value.len() == 42;
    PUBLIC_PREFIXES.split(' ').any(|prefix| value.starts_with(prefix))
        || is_variable
        || is_wallet
        || value.starts_with(['<', '{', '[', '/']) && value.ends_with(['>', '}', ']', '/'])
        || contains_any(value, ":// ./ \\ a-z 0-9")
        || listed("com org net io js ts css json pem key txt png svg html py yaml yml", extension)
        || value.bytes().filter(u8::is_ascii_alphanumeric).count() * 2 < value.len()
}

/// The claims of a JSON Web Token.
fn jwt_claims(value: &str) -> Option<String> {
    decode(value.strip_prefix("eyJ")?.split('.').nth(1)?)
}

/// Whether a real issuer made these claims, for a holder who is meant to keep them private.
fn is_issued(claims: &str) -> bool {
    let standard = [r#""iss""#, r#""sub""#, r#""aud""#, r#""exp""#, r#""jti""#, r#""role""#];
    standard.iter().filter(|claim| claims.contains(**claim)).count() >= 2
        && !contains_any(claims, r#""anon" localhost 1516239022 1300819380"#)
        && !contains_any(&claims.to_ascii_lowercase(), "example test demo john 123456")
}
