//! Githeri's specs, approvals and ignore file.

use pawl_core::{Error, Result, count};
use pawl_index::paths;
use pawl_spec::{Code, FOLDER, Repair, Spec, Status};
use serde_json::Value;

use super::Import;
use crate::routes;
use crate::spec::log::Action;

const APPROVALS: &str = ".githeri/runs/audit_log.jsonl";
const IGNORE: &str = ".githeriignore";

pub(super) fn convert(import: &mut Import<'_>) -> Result<()> {
    let sources = import.list(".githeri/specs");
    if !sources.is_empty() {
        let table = routes::in_code(import.index)?;
        let code = Code::new(import.index, &table);
        let approvals = import.read(APPROVALS)?.unwrap_or_default();
        let approvals: Vec<Value> =
            approvals.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        for source in sources.iter().filter(|path| pawl_spec::is_spec_path(path)) {
            if is_superseded(source) {
                import.leave(source, "it is an earlier version, which Githeri does not enforce");
            } else if let Some(spec) = convert_spec(import, source, &code)? {
                record(import, &spec, &approvals)?;
            }
        }
    }
    let plans = import.list(".githeri/plans").len();
    if plans > 0 {
        import.leave(".githeri/plans", format!("no equivalent for {}", count(plans, "plan")));
    }
    let patterns = import.read(IGNORE)?.unwrap_or_default();
    import.ignore(IGNORE, patterns.lines())
}

/// Whether `path` ends as `orders.v2.spec.yaml` does.
fn is_superseded(path: &str) -> bool {
    let mut parts = path.rsplit('.').skip(1);
    parts.next() == Some("spec")
        && parts
            .next()
            .and_then(|it| it.strip_prefix('v'))
            .is_some_and(|it| it.parse::<u32>().is_ok())
}

/// The new spec, if there is one.
fn convert_spec(import: &mut Import<'_>, source: &str, code: &Code<'_>) -> Result<Option<Spec>> {
    let text = import.read(source)?.unwrap_or_default();
    let Repair { text, moved, dropped, unmatched } = match pawl_spec::repair(source, &text, code) {
        Ok(repair) => repair,
        Err(Error { message, cause, .. }) => {
            import.leave(source, format!("{message}: {}", cause.unwrap_or_default()));
            return Ok(None);
        }
    };
    let spec = Spec::parse(&format!("{FOLDER}/{}", paths::name(source)), &text)?;
    if spec.goals.is_empty() {
        import.leave(source, "it promises nothing, or names no real path");
        return Ok(None);
    }
    if !import.create(source, &spec.path, text)? {
        return Ok(None);
    }
    import.converted(
        source,
        format!("`{}` is {}, with {}", spec.path, spec.status, count(spec.goals.len(), "goal")),
    );
    for (endpoint, whole) in moved {
        import.converted(source, format!("`{endpoint}` is `{} {whole}`", endpoint.method));
    }
    for entry in dropped {
        import.leave(source, format!("`{entry}` is no route"));
    }
    for (endpoint, routes) in unmatched {
        let doubt = match &routes[..] {
            [] => "no route serves it".to_owned(),
            routes => format!("it may mean `{}`", routes.join("` or `")),
        };
        import.leave(source, format!("`{endpoint}` is copied as it was: {doubt}"));
    }
    if spec.status == Status::Draft {
        import.leave(
            source,
            format!("here a draft only warns; `pawl spec approve {}` makes it bind", spec.id),
        );
    }
    Ok(Some(spec))
}

/// Carries over who approved `spec`, and when.
fn record(import: &mut Import<'_>, spec: &Spec, approvals: &[Value]) -> Result<()> {
    let is_approval = |line: &&Value| {
        line["task_id"] == spec.id
            && line["action"].as_str().is_some_and(|it| it.contains("approve"))
    };
    let text = |line: &Value, key| line[key].as_str().map(str::to_owned);
    let mut past: Vec<_> = (approvals.iter().filter(is_approval))
        .map(|line| (text(line, "approved_by"), text(line, "timestamp"), text(line, "commit")))
        .collect();
    if let Some(it) = spec.approval.clone().filter(|_| past.is_empty()) {
        past.push((Some(it.approved_by), Some(it.approved_at), it.approved_commit));
    }
    if past.is_empty() {
        return import.log.add(Action::Draft, spec, None, false).map(drop);
    }
    past.into_iter().try_for_each(|(person, timestamp, commit)| {
        let mut entry = import.log.entry(Action::Approve, spec, person.as_deref());
        entry.timestamp = timestamp.unwrap_or(entry.timestamp);
        entry.commit = commit;
        import.log.push(entry).map(drop)
    })
}
