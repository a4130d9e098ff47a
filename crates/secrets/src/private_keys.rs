//! Private keys in PEM's armour, however the lines are quoted, escaped or indented.

use pawl_core::words::contains_any;

use crate::text::{decode, is_base64, leading, trailing};
use crate::{Kind, Secret, value};

/// How armour begins once a whole file has been encoded, as in a kubeconfig.
pub(crate) const ENCODED: &str = "LS0tLS1CRUdJTi";

/// The body of an Ed25519 key, which is the smallest.
const SHORTEST_BODY: usize = 64;

/// A shorter run of base64 is more likely a word of the code around the key.
const SHORTEST_LINE: usize = 32;

/// The key whose header has its word `KEY` at `at`, or whose encoded form starts there.
pub(crate) fn find(text: &str, at: usize) -> Option<Secret> {
    let (before, rest) = text.split_at(at);
    if rest.starts_with(ENCODED) {
        let encoded = leading(rest, is_base64);
        let is_key = decode(encoded)?.contains("PRIVATE KEY");
        return is_key.then(|| Secret { span: at..at + encoded.len(), kind: Kind::PrivateKey });
    }
    if !rest.starts_with("KEY") || !before.ends_with("PRIVATE ") {
        return None;
    }
    let header = trailing(before, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let start = at - header.len() + header.rfind("BEGIN ")?;
    let (mut end, mut body) = (at, 0);
    while let Some((offset, line)) = next_line(&text[end..], if body == 0 { 160 } else { 64 }) {
        end += offset + line.len();
        body += if value::is_random_base64(line) { line.len() } else { 0 };
    }
    let is_cut = text[end..].starts_with("...") && body < 3 * SHORTEST_BODY;
    let tail = leading(&text[end..], |byte| byte != b'-');
    if tail.len() < 2 * SHORTEST_LINE && text[end + tail.len()..].starts_with("-----END") {
        end += tail.trim_end().len();
    }
    (body >= SHORTEST_BODY && !is_cut)
        .then_some(Secret { span: start..end, kind: Kind::PrivateKey })
}

/// The next line of a body and its offset, if one starts within `distance` and before the footer.
fn next_line(text: &str, distance: usize) -> Option<(usize, &str)> {
    let (offset, line) = (0..text.len().min(distance))
        .filter_map(|offset| Some((offset, leading(text.get(offset..)?, is_base64))))
        .find(|(offset, line)| line.len() >= SHORTEST_LINE && !text[..*offset].ends_with('\\'))?;
    (!contains_any(&text[..offset], "END BEGIN")).then_some((offset, line))
}

/// The long lines of a key, without what quotes and joins them.
pub(crate) fn body(key: &str) -> String {
    let key = key.replace("\\n", "\n");
    let runs = key.split(|c| !u8::try_from(c).is_ok_and(is_base64));
    runs.filter(|run| run.len() >= SHORTEST_LINE).collect()
}
