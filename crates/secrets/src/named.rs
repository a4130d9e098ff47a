//! Random values under secret-like names.
//!
//! No language is parsed. Between a name and its value, every syntax puts only signs and a few
//! words, such as a type or an environment look-up. The value is the first thing that is neither.

use std::ops::Range;

use pawl_core::words::listed;

use crate::names::{self, Meaning};
use crate::text::{around, is_quote, is_word, leading, trailing};
use crate::{Kind, Secret, value};

/// Every secret-like name holds one of these, in some case.
pub(crate) const KEYWORDS: &[&str] =
    &["key", "secret", "token", "pass", "pwd", "auth", "cred", "bearer", "_pat"];

const LONGEST_NAME: usize = 80;

/// How many words and signs may stand between a name and its value.
const MAX_STEPS: usize = 24;

/// The secret under the name whose keyword is at `at`. In a file that exists to hold credentials,
/// a value need not be random.
pub(crate) fn find(text: &str, at: usize, holds_credentials: bool) -> Option<Secret> {
    let rest = &text.as_bytes()[at..];
    let starts = |word: &&str| {
        rest.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
    };
    if !KEYWORDS.iter().any(starts) {
        return None;
    }
    let end = at + rest.iter().take(LONGEST_NAME).position(|&byte| !is_word(byte))?;
    let (span, gap) = value_after(text, end)?;
    let value = &text[span.clone()];
    if !holds_credentials && !value::is_random(value) {
        return None;
    }
    let name = trailing(&text[..end], |byte| is_word(byte) || byte == b'.');
    let meaning = names::meaning(name).filter(|_| name.len() < LONGEST_NAME && binds(name, gap))?;
    let is_in_list = gap.contains(',') && value.len() < 16;
    let is_after_slot = gap == ">" && !text[span.end..].starts_with('<');
    // Algolia's search keys ship in every page.
    if is_in_list || is_after_slot || around(text, at, 200).contains("indexName") {
        return None;
    }
    let is_secret = match meaning {
        Meaning::Password | Meaning::Key | Meaning::Token if holds_credentials => {
            value::is_credential(value) || value::is_chosen_password(value)
        }
        Meaning::Password => value.len() >= 10 && value::is_credential(value),
        Meaning::Key => value.len() >= 16 && value::is_credential(value),
        Meaning::Token => {
            value.len() >= 16 && !value::is_uuid(value) && value::is_credential(value)
        }
        Meaning::Unclear => {
            value.len() >= 24 && !value::is_uuid(value) && value::is_credential(value)
        }
    };
    let name = end - trailing(name, is_word).len()..end;
    is_secret.then_some(Secret { span, kind: Kind::Named(name) })
}

/// The long random values of a `.env` file, whatever their names.
pub(crate) fn in_dotenv(text: &str) -> impl Iterator<Item = Secret> {
    text.match_indices('=').filter_map(|(at, _)| {
        let name = trailing(&text[..at], is_word);
        let (span, gap) = value_after(text, at)?;
        let value = &text[span.clone()];
        let is_setting = name.starts_with(char::is_uppercase)
            && !name.contains(char::is_lowercase)
            && gap.len() <= 2
            && !gap.contains('\n');
        let is_secret =
            value.len() >= 32 && value::is_random_base64(value) && value::is_credential(value);
        (is_setting && is_secret && !names::is_harmless(name))
            .then(|| Secret { span, kind: Kind::Named(at - name.len()..at) })
    })
}

/// The first literal after `from`, and what stands before it.
fn value_after(text: &str, from: usize) -> Option<(Range<usize>, &str)> {
    let mut at = from;
    let mut in_lookup = false;
    for _ in 0..MAX_STEPS {
        at += leading(&text[at..], |byte| byte.is_ascii_whitespace()).len();
        let rest = &text[at..];
        let word = leading(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_variable =
            in_lookup && !word.is_empty() && !word.bytes().any(|b| b.is_ascii_lowercase());
        if is_lookup(word) || is_filler(word) || is_variable && !value::is_random(word) {
            in_lookup |= is_lookup(word);
            at += word.len();
            continue;
        }
        let gap = &text[from..at];
        if let Some(literal) = literal(gap, rest) {
            return Some((at..at + literal.len(), gap));
        }
        match rest.as_bytes().first()? {
            b'"' | b'\'' | b'`' | b'=' | b':' | b',' | b'(' | b')' | b'[' | b']' | b'>' | b'|'
            | b'?' | b'&' | b'.' | b'-' | b'\\' | b'!' | b'+' => at += 1,
            _ => return None,
        }
    }
    None
}

fn is_lookup(word: &str) -> bool {
    matches!(
        word,
        "os" | "environ" | "getenv" | "Getenv" | "getEnv" | "process" | "env" | "config" | "std"
    )
}

/// Whether `word` is a type, a wrapper or a scheme, which leave the value to come.
fn is_filler(word: &str) -> bool {
    matches!(word, "str" | "string" | "String" | "static" | "byte" | "bytes" | "u8")
        || matches!(word, "b" | "r" | "f" | "Final" | "Optional" | "None" | "SecretStr" | "Field")
        || matches!(word, "Some" | "Buffer" | "new" | "from" | "to_string" | "base64" | "_")
        || matches!(word, "value" | "Value" | "default" | "or" | "get" | "var")
        || matches!(word, "unwrap_or" | "unwrap_or_else")
        || matches!(word, "Bearer" | "bearer" | "Basic" | "Token" | "token" | "Bot" | "ApiKey")
}

/// The value at the start of `rest`, if it is long enough to be a secret.
fn literal<'t>(gap: &str, rest: &'t str) -> Option<&'t str> {
    const SHORTEST: usize = 8;
    let opens = match gap.as_bytes() {
        // A quote that follows the name at once closes it.
        [_, .., quote] if is_quote(*quote) => Some(*quote),
        _ => None,
    };
    if let Some(quote) = opens {
        let value = leading(rest, |byte| byte.is_ascii_graphic() && !is_quote(byte));
        let is_closed = rest.as_bytes().get(value.len()) == Some(&quote);
        let value = value.trim_end_matches('\\');
        let is_code =
            value.starts_with([',', ')', ']', ':', '.', '}', ';']) || value.contains(").");
        return (is_closed && !is_code && value.len() >= SHORTEST).then_some(value);
    }
    let is_default = gap.ends_with(':') && rest.starts_with('-');
    if is_default || rest.starts_with(['=', '.', '!']) {
        return None;
    }
    let value = leading(rest, |byte| is_word(byte) || b"+/=.~!@#$%^*".contains(&byte));
    let is_code = rest[value.len()..].starts_with(['(', '[', ':'])
        || value.trim_end_matches('=').contains('=')
        || value.split('.').all(|part| part.len() < SHORTEST);
    (!is_code).then(|| value.trim_end_matches('.'))
}

/// Whether `gap` gives `name` its value, and does not just part two things that follow each other.
fn binds(name: &str, gap: &str) -> bool {
    let is_quoted_name = gap.trim_start_matches('\\').bytes().next().is_some_and(is_quote);
    let signs = gap.trim_start_matches(['"', '\'', '`', '\\', ' ', '\t']);
    if let Some((first, next)) = gap.split_once('\n') {
        let continues = first.trim_end().ends_with(['=', ':', '(', ',', '\\', '|', '>', '-', '?']);
        let is_literal = next.bytes().any(is_quote) || first.contains(['|', '>']);
        let is_flag = name.starts_with("--");
        return next.contains("value") && !next.contains("- ")
            || is_flag
            || continues && is_literal && (is_quoted_name || !signs.starts_with(','));
    }
    match signs.bytes().next() {
        Some(b',') => is_quoted_name,
        Some(b')' | b']') => is_quoted_name && !signs.contains(',') || signs.contains("unwrap_or"),
        Some(b'.') => false,
        Some(_) => !signs.contains(',') || signs.contains('('),
        // Only spaces and quotes: a flag, a scheme, or a directive such as Docker's `ENV`.
        None => {
            !gap.is_empty()
                && (name.starts_with("--")
                    || listed("bearer password requirepass", name)
                    || !name.bytes().any(|byte| byte.is_ascii_lowercase()))
        }
    }
}
