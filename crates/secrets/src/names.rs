//! What a name says about the value under it.

use pawl_core::words::listed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// A person may have chosen the value, so it can be short.
    Password,
    /// An API key or a secret, which some providers issue as a UUID.
    Key,
    /// A token, under which a UUID is more often an id.
    Token,
    /// Perhaps a credential, as with `STRIPE_KEY` or `SECRET_FOR_BILLING`.
    Unclear,
}

/// Words that, anywhere in a name, say that the value is public, derived or made up.
const HARMLESS: &str = "public pub publishable anon site example sample fake dummy mock invalid \
    wrong bad expired expected placeholder hash hashed digest checksum sha sha1 sha256 sha512 md5 \
    fingerprint thumbprint encrypted sealed csrf csrftoken csrfmiddlewaretoken xsrf lock websocket bucket page next continuation cursor pagination \
    idempotency cache verification docsearch search";

/// Words that, after the secret-like one, say that the value is something about the secret.
const ABOUT: &str = "id ids name names url uri path file dir header field param prefix suffix type \
    regex pattern re chars charset alphabet address addr contract mint arn ref version format \
    label class commit rev uuid guid endpoint nonce iv signature sig program alias tag icon";

/// Words that may follow the secret-like one and change nothing.
const NEUTRAL: &str = "prod production live dev staging test value val str string bytes b64 base64 \
    hex base default fallback old new v 1 2 3";

/// Words that make a key a credential.
const PRIVATE: &str = "api secret private priv access signing sign encryption encrypt crypto master \
    auth app application client license account service admin hmac jwt aes session subscription \
    shared fernet webhook consumer deploy role write cookie";

/// Words that make a key an index, or the public half of a pair.
const INDEX: &str = "primary foreign sort partition row range object s3 storage redis map lookup \
    index unique group item record entity node message msg query route file project issue gpg pgp \
    ssh host verify verifying translation i18n dedup deleted routing data instrumentation";

pub(crate) fn meaning(name: &str) -> Option<Meaning> {
    let words = words(name);
    let position = (0..words.len()).rfind(|&index| of_word(&words, index).is_some())?;
    let after = &words[position + 1..];
    if words.iter().any(|word| listed(HARMLESS, word)) || after.iter().any(|it| listed(ABOUT, it)) {
        return None;
    }
    let meaning = of_word(&words, position)?;
    if after.iter().all(|word| listed(NEUTRAL, word)) {
        Some(meaning)
    } else {
        (meaning != Meaning::Unclear && !listed("pass auth pat", &words[position]))
            .then_some(Meaning::Unclear)
    }
}

/// Whether a name that need not be secret-like says that its value is no secret.
pub(crate) fn is_harmless(name: &str) -> bool {
    words(name).iter().any(|word| listed(HARMLESS, word) || listed(ABOUT, word))
}

fn of_word(words: &[String], index: usize) -> Option<Meaning> {
    let word = words[index].trim_end_matches(|c: char| c.is_ascii_digit());
    let word = if word.ends_with("ss") { word } else { word.trim_end_matches('s') };
    let ends = |list: &str| list.split(' ').any(|ending| word.ends_with(ending));
    if ends("password passwd passphrase pwd") || listed("pass dbpass requirepass storepass", word) {
        Some(Meaning::Password)
    } else if ends("secret") || word.strip_suffix("key").is_some_and(|it| listed(PRIVATE, it)) {
        Some(Meaning::Key)
    } else if ends("token") || listed("auth authorization bearer credential cred pat", word) {
        Some(Meaning::Token)
    } else if word == "key" {
        let before = words[..index].last()?;
        let unclear = (!listed(INDEX, before)).then_some(Meaning::Unclear);
        if listed(PRIVATE, before) { Some(Meaning::Key) } else { unclear }
    } else {
        None
    }
}

/// The words of a name in any case convention, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let bytes = name.as_bytes();
    for (index, &byte) in bytes.iter().enumerate() {
        let after_lower = index > 0 && !bytes[index - 1].is_ascii_uppercase();
        let before_lower = bytes.get(index + 1).is_some_and(u8::is_ascii_lowercase);
        if byte.is_ascii_uppercase() && (after_lower || before_lower) {
            spaced.push('_');
        }
        spaced.push(char::from(byte.to_ascii_lowercase()));
    }
    spaced.split(['_', '-', '.']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
