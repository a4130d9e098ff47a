//! GitReins' configuration, and its open tasks.

use pawl_core::{Result, count};
use pawl_git::Selection;
use pawl_index::Index;
use pawl_spec::{FOLDER, draft};
use serde_json::Value;

use super::{Import, items};

const CONFIG: &str = ".gitreins/config.yaml";
const TASKS: &str = ".gitreins/tasks.yaml";
const HISTORY: &str = ".gitreins/history";
/// Where it also keeps [`HISTORY`], now and in older repositories.
const REFS: &str = "refs/gitreins/history refs/remotes/origin/gitreins/history refs/heads/gitreins refs/remotes/origin/gitreins";

pub(super) fn convert(import: &mut Import<'_>) -> Result<()> {
    let config = yaml(import, CONFIG)?;
    guards(import, &config["guards"])?;
    items(&config["pipeline"]["stages"]).try_for_each(|it| stage(import, it))?;
    import.leave_keys(CONFIG, "", &config, "guards pipeline");

    let verdicts = verdicts(import)?;
    items(&yaml(import, TASKS)?["tasks"]).try_for_each(|it| task(import, it, &verdicts))?;
    if !verdicts.is_empty() {
        import
            .leave(HISTORY, format!("no equivalent for {}", count(verdicts.len(), "past verdict")));
    }
    Ok(())
}

fn yaml(import: &Import<'_>, path: &str) -> Result<Value> {
    pawl_spec::Editor::new(path, &import.read(path)?.unwrap_or_default()).value()
}

fn guards(import: &mut Import<'_>, guards: &Value) -> Result<()> {
    // The gates behind the last five run wherever the project has their tools.
    const HANDLED: &str = "secrets lint tests test_mode test_command test_timeout \
                           dead_code static_analysis static_analysis_tools security_scan lsp";
    for gate in ["secrets", "lint", "tests"] {
        if import.understand(CONFIG, guards, gate, flag) == Some(false) {
            import.configure(CONFIG, &format!("gates.{gate}"), false)?;
        }
    }
    let mode =
        |it: &Value| ["full", "diff"].into_iter().find(|mode| text(it).eq_ignore_ascii_case(mode));
    if import.understand(CONFIG, guards, "test_mode", mode) == Some("full") {
        import.configure(CONFIG, "tests", "full")?;
    }
    if let Some(seconds) = import.understand(CONFIG, guards, "test_timeout", seconds) {
        import.configure(CONFIG, "timeout", seconds)?;
    }
    if let Some(command) = guards["test_command"].as_str().filter(|it| !it.trim().is_empty()) {
        test_command(import, command.trim())?;
    }
    import.leave_keys(CONFIG, "guards.", guards, HANDLED);
    Ok(())
}

/// Pawl's own adapter is kept where it would run the same tests. Else the command takes its place.
fn test_command(import: &mut Import<'_>, command: &str) -> Result<()> {
    let Some((name, arguments)) = runner(command) else {
        return import.add_tool(CONFIG, "test-command", "tests", command);
    };
    let selects_nothing = |word: &str| {
        word.starts_with("--tb")
            || pawl_core::words::listed("-x -q -v -vv run ./... --workspace", word)
    };
    if arguments.split_whitespace().all(selects_nothing) {
        import
            .leave(CONFIG, format!("Pawl finds that runner itself, so `{command}` is not copied"));
        return Ok(());
    }
    let report = if name == "pytest" { " --junitxml={report}" } else { "" };
    import.add_tool(CONFIG, name, "tests", &format!("{command}{report}"))
}

/// The test runner that `command` consists of, and its arguments.
fn runner(command: &str) -> Option<(&'static str, &str)> {
    let mut runners = ["pytest", "vitest", "jest", "go test", "cargo test"].into_iter().rev();
    let found = runners.find_map(|name| Some((name, command.split_once(name)?.1)));
    found.filter(|_| !command.contains(['&', ';', '|']))
}

fn stage(import: &mut Import<'_>, stage: &Value) -> Result<()> {
    let stage_id = text(&stage["id"]);
    // A program that reads YAML 1.1 and writes it back turns the key `on` into `true`.
    let moments = stage.get("on").or(stage.get("true"));
    let runs_on_commit = moments.is_none_or(|it| it.to_string().contains("pre-commit"));
    let steps: Vec<_> =
        if stage["steps"].is_array() { items(&stage["steps"]).collect() } else { vec![stage] };
    for step in steps {
        let name = step.get("id").map_or(stage_id.clone(), text);
        let is_plain = runs_on_commit
            && step["on_fail"] != "continue"
            && stage["condition"].is_null()
            && step["env"].is_null();
        match step["run"].as_str().filter(|it| is_plain && !it.contains("gitreins")) {
            Some(command) if runner(command).is_some() => {}
            Some(command) => {
                import.add_tool(CONFIG, &format!("step {name}"), "lint", command.trim())?;
            }
            None => import.leave(CONFIG, format!("no equivalent for the step `{name}`")),
        }
    }
    Ok(())
}

/// Drafts a spec from the criteria of a task that has not passed. Its `status` does not say whether it has.
fn task(import: &mut Import<'_>, task: &Value, verdicts: &[Value]) -> Result<()> {
    let id = text(&task["id"]);
    let own = verdicts.iter().filter(|verdict| text(&verdict["task_id"]) == id);
    let newest = own.max_by_key(|verdict| verdict["evaluated_at"].as_str());
    let criteria: Vec<_> = items(&task["criteria"]).map(text).collect();
    let name = draft::slug(&id);
    if newest.is_some_and(|verdict| verdict["passed"] == true) {
        import.leave(TASKS, format!("the task `{id}` has passed"));
    } else if criteria.is_empty() || name.is_empty() {
        import.leave(TASKS, format!("the task `{id}` lacks criteria or an id"));
    } else {
        let (path, needs) = (format!("{FOLDER}/{name}.spec.yaml"), items(&task["depends_on"]));
        let needs: Vec<_> = needs.map(|it| draft::slug(&text(it))).collect();
        let spec = draft::of_sentences(&name, &text(&task["title"]), &criteria, &needs);
        if import.create(TASKS, &path, crate::redact(&spec).into_owned())? {
            import.converted(TASKS, format!("the open task `{id}` is the draft `{path}`"));
        }
    }
    Ok(())
}

fn verdicts(import: &Import<'_>) -> Result<Vec<Value>> {
    let runs = import.list(HISTORY).into_iter().flat_map(|day| import.list(&day));
    let mut texts = Vec::new();
    for run in runs {
        texts.extend(import.read(&format!("{run}/verdict.json"))?);
    }
    let is_there = |name: &&str| import.workspace.repo().is_ok_and(|repo| repo.has_commit(name));
    for name in REFS.split(' ').filter(is_there) {
        let selection = Selection::Since { base: name.to_owned(), head: Some(name.to_owned()) };
        let (sides, reader) = import.workspace.compare(&selection)?;
        let index = Index::new(reader, sides.head);
        let files = index.files(HISTORY).filter(|file| file.name() == "verdict.json");
        texts.extend(files.map(|file| file.text().to_owned()));
    }
    texts.sort();
    texts.dedup();
    let verdicts = texts.iter().filter_map(|text| serde_json::from_str::<Value>(text).ok());
    Ok(verdicts.filter(|verdict| verdict["kind"] != "resolution").collect())
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn flag(value: &Value) -> Option<bool> {
    match &*text(value).to_lowercase() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// Of `300`, `"300s"`, `5m` or `1h`. `None` for `-1`, which is no limit.
fn seconds(value: &Value) -> Option<i64> {
    let text = text(value);
    let seconds =
        text.parse().ok().or_else(|| Some(text.parse::<jiff::SignedDuration>().ok()?.as_secs()));
    seconds.filter(|&seconds| seconds > 0)
}
