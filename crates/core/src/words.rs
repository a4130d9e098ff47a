//! Lists of words parted by spaces, which keep a long table to a few lines.

/// Whether `word` is in `list`, in any case.
pub fn listed(list: &str, word: &str) -> bool {
    entries(list).any(|entry| entry.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether any entry of `list` is a part of `text`.
pub fn contains_any(text: &str, list: &str) -> bool {
    list.split(' ').any(|entry| text.contains(entry))
}

fn entries(list: &str) -> impl Iterator<Item = &[u8]> {
    list.as_bytes().split(|&byte| byte == b' ')
}
