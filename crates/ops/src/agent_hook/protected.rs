//! The files that decide how an agent is checked, which are a person's to change.

use std::path::{Component, Path, PathBuf};

const POLICY: &str = "is part of Pawl's policy";
const ALLOWANCE: &str = "holds what people have allowed";
const HOOK: &str = "decides whether Pawl's hooks run";

/// Runs of path components. A file is protected if its path has one, or ends with the start of one
/// that is marked as a whole, since removing a folder removes what is in it.
const PATHS: &[(&str, &str)] = &[
    (".pawl/config.toml", POLICY),
    (".pawl/rules", POLICY),
    (".pawl/audit.jsonl", POLICY),
    (".pawlignore", POLICY),
    ("pawl/settings.toml", POLICY),
    (".git/info/exclude", POLICY),
    (".git/pawl", POLICY),
    (".pawl/allowed", ALLOWANCE),
    (".git/hooks", HOOK),
    (".git/config", HOOK),
    (".claude/settings.json", HOOK),
    (".claude/settings.local.json", HOOK),
    (".codex/hooks.json", HOOK),
    (".cursor/hooks.json", HOOK),
    (".gemini/settings.json", HOOK),
    (".agents/hooks.json", HOOK),
    (".devin/hooks.v1.json", HOOK),
];

/// Why an agent may not write or remove `path`, which is relative to `dir`.
pub(super) fn reason(dir: &Path, path: &Path) -> Option<&'static str> {
    let path = normal(&dir.join(path));
    // A link to a protected file, or to its folder, is that file.
    let real = path
        .ancestors()
        .find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    [Some(&path), real.as_ref()]
        .into_iter()
        .flatten()
        .find_map(|path| by_name(path))
        .or_else(|| by_content(&path))
}

fn by_name(path: &Path) -> Option<&'static str> {
    let text = format!(
        "{}/",
        path.to_string_lossy()
            .replace('\\', "/")
            .to_lowercase()
            .trim_end_matches(['/', '*'])
            .trim_end_matches('/')
    );
    let found = PATHS.iter().find(|(name, _)| {
        let is_its_folder = name.split_once('/').is_some_and(|(folder, _)| {
            folder.starts_with('.') && folder != ".git" && text.ends_with(&format!("/{folder}/"))
        });
        text.contains(&format!("/{name}/")) || is_its_folder && path.exists()
    });
    found.map(|&(_, reason)| reason)
}

/// Other files are protected only once they hold a hook of Pawl's or an approved promise.
fn by_content(path: &Path) -> Option<&'static str> {
    let name = path.to_string_lossy();
    let text = || std::fs::read_to_string(path).unwrap_or_default();
    if name.contains(".pawl/specs") {
        let is_active = |line: &str| {
            line.trim_start_matches('\u{feff}')
                .strip_prefix("status:")
                .is_some_and(|it| it.contains("active") || it.contains("approved"))
        };
        return (path.is_dir() || text().lines().any(is_active))
            .then_some("holds promises that a person approved");
    }
    let may_hold_hooks =
        ["hook", "pre-commit", "plugin", "extension", ".hermes", ".dsh", ".aider", "devin"]
            .iter()
            .any(|it| name.contains(it));
    (may_hold_hooks
        && path.is_file()
        && text().lines().any(|line| {
            line.trim_start().starts_with("# >>> pawl") || line.contains("pawl hook agent ")
        }))
    .then_some(HOOK)
}

fn normal(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut normal, component| {
        match component {
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
        normal
    })
}
