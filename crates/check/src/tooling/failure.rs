//! What the words of a failure say.

/// `words` without what differs from one run to the next: addresses, times, ports, temporary names
/// and places in files.
pub(crate) fn signature(words: &str) -> String {
    let is_volatile = |word: &str| {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_id = word.len() >= 12
            && word.bytes().all(|byte| byte.is_ascii_hexdigit() || matches!(byte, b'-' | b'.'));
        is_id
            || word.starts_with("0x")
            || word.contains("tmp")
            || word.contains("pytest-")
            || unit.len() < word.len() && matches!(unit, "s" | "ms" | "µs" | "ns")
    };
    let mut signature = String::new();
    let mut rest = words;
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || matches!(c, '.' | '-' | '_');
        let (word, after) =
            rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(first.len_utf8()));
        let is_place = word.starts_with(|c: char| c.is_ascii_digit())
            && [":", "line ", "' ("].iter().any(|before| signature.ends_with(before));
        signature += if is_place || is_volatile(word) { "#" } else { word };
        rest = after;
    }
    signature
}

/// What a test lacked, if its failure shows that it never got to test anything, and how to cure that.
pub(crate) fn lack(words: &str) -> Option<(&'static str, &'static str)> {
    const PACKAGES: &[&str] = &[
        "ModuleNotFoundError",
        "ImportError",
        "Cannot find module",
        "Cannot find package",
        "ERR_MODULE_NOT_FOUND",
        "Failed to resolve import",
        "Failed to load url",
        "module lookup disabled",
        "no required module provides",
        "PackageNotFoundError",
    ];
    const NETWORK: &[&str] = &[
        "Connection refused",
        "connection refused",
        "ECONNREFUSED",
        "Network is unreachable",
        "network is unreachable",
        "ENETUNREACH",
        "ENOTFOUND",
        "EAI_AGAIN",
        "in name resolution",
        "Name or service not known",
        "no such host",
        "could not connect",
        "could not translate host",
        "fetch failed",
        "Is the server running",
        "failed to lookup address",
    ];
    let says = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));
    if says(NETWORK) {
        Some((
            "cannot connect",
            "if they need the network or a local database, set `network = true` under `[sandbox]` in `.pawl/config.toml`",
        ))
    } else if words.starts_with(pawl_tools::TestResult::UNCOMPILED) && !says(PACKAGES) {
        Some(("cannot be compiled", "mend the build"))
    } else {
        says(PACKAGES).then_some(("cannot import what they need", "install the project's dependencies, or name a command that does as `setup` in `.pawl/config.toml`"))
    }
}

/// The first line that says something, and the rest if there is more.
pub(super) fn split(words: &str) -> (String, Option<String>) {
    let mut lines = words.lines().skip_while(|line| line.trim().is_empty());
    let first = lines.next().unwrap_or_default().trim().chars().take(300).collect();
    let rest: Vec<_> = lines.filter(|line| !line.trim().is_empty()).take(16).collect();
    (first, (!rest.is_empty()).then(|| rest.join("\n")))
}
