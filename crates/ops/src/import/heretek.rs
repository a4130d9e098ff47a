//! Heretek's configuration.

use pawl_core::{Gate, Result};
use pawl_index::paths;
use serde_json::Value;

use super::{Import, items};

const CONFIG: &str = ".heretek.toml";

const STAGES: [(&str, Gate); 9] = [
    ("syntax", Gate::Syntax),
    ("format", Gate::Format),
    ("typecheck", Gate::Types),
    ("tests", Gate::Tests),
    ("ast_grep", Gate::Patterns),
    ("secrets", Gate::Secrets),
    ("sast", Gate::Sast),
    ("dead_code", Gate::DeadCode),
    ("deps", Gate::Vulnerabilities),
];

pub(super) fn convert(import: &mut Import<'_>) -> Result<()> {
    const HANDLED: &str =
        "stages stage_timeout_secs allow_network ignore ast_grep_rules semgrep_config";
    let config: Value = pawl_core::parse_toml(CONFIG, &import.read(CONFIG)?.unwrap_or_default())?;
    let gate = &config["gate"];
    for (stage, name) in STAGES {
        if import.understand(CONFIG, &gate["stages"], stage, Value::as_bool) == Some(false) {
            import.configure(CONFIG, &format!("gates.{name}"), false)?;
        }
    }
    let seconds = |value: &Value| value.as_i64().filter(|&it| it > 0);
    if let Some(seconds) = import.understand(CONFIG, gate, "stage_timeout_secs", seconds) {
        import.configure(CONFIG, "timeout", seconds)?;
    }
    if import.understand(CONFIG, gate, "allow_network", Value::as_bool) == Some(true) {
        import.configure(CONFIG, "sandbox.network", true)?;
    }
    import.ignore(CONFIG, items(&gate["ignore"]).filter_map(Value::as_str))?;
    gate["ast_grep_rules"].as_str().map(|path| structural_rules(import, path)).transpose()?;
    gate["semgrep_config"].as_str().map(|path| security_rules(import, path)).transpose()?;
    import.leave_keys(CONFIG, "gate.", gate, HANDLED);
    import.leave_keys(CONFIG, "", &config, "gate");
    Ok(())
}

/// Copies the rules at `path`, which is a file or a folder.
fn structural_rules(import: &mut Import<'_>, path: &str) -> Result<()> {
    let (index, path) = (import.index, paths::join("", path).unwrap_or(path.to_owned()));
    let has_own =
        |name| index.file(name).is_some_and(|it| it.path() == path || it.text().contains(&path));
    if ["sgconfig.yml", "sgconfig.yaml"].into_iter().any(has_own) {
        return Ok(());
    }
    let rules = index.file(&path).into_iter().chain(index.files(&path));
    let rules: Vec<_> =
        rules.filter(|it| matches!(paths::extension(it.path()), "yml" | "yaml")).collect();
    if rules.is_empty() {
        import.leave(CONFIG, format!("`{path}` has no rules"));
    }
    for file in rules {
        let below = file.path().strip_prefix(&format!("{path}/")).unwrap_or(file.name());
        let copy = format!(".pawl/rules/{below}");
        if import.create(file.path(), &copy, file.text().to_owned())? {
            import.converted(file.path(), format!("copied to `{copy}`"));
        }
    }
    Ok(())
}

fn security_rules(import: &mut Import<'_>, written: &str) -> Result<()> {
    let (snapshot, path) = (import.index.snapshot(), paths::join("", written).unwrap_or_default());
    let is_local =
        !path.is_empty() && (snapshot.get(&path).is_some() || !snapshot.below(&path).is_empty());
    match shlex::try_quote(&path).ok().filter(|_| is_local) {
        // Gate `sast` looks there by itself.
        Some(_) if path.trim_start_matches('.').split('.').next() == Some("semgrep") => Ok(()),
        Some(path) => {
            let command = format!(
                "semgrep scan --sarif --quiet --metrics=off --disable-version-check --config {path} {{files}}"
            );
            import.add_tool(CONFIG, "semgrep-rules", "sast", &command)
        }
        None => {
            import.leave(
                CONFIG,
                format!("`{written}` is not in the repository; save its rules as `.semgrep.yml`"),
            );
            Ok(())
        }
    }
}
