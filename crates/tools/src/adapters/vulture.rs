use std::collections::BTreeSet;

use pawl_core::Gate;
use pawl_index::Ecosystem;

use super::PYTHON;
use crate::Tool;
use crate::formats::lines;
use crate::tool::Call;

pub(super) static DEAD_CODE: Tool = Tool {
    name: "vulture",
    gate: Gate::DeadCode,
    install: "pip install vulture",
    settings: &["pyproject.toml"],
    is_used: |folder| {
        folder.sets("pyproject.toml", &["tool", "vulture"])
            || folder.declares(Ecosystem::Python, "vulture")
    },
    command: |call| [call.words("vulture"), targets(call)].concat(),
    read: |_, output| matches!(output.code()?, 0 | 3).then(|| lines::read(&output.stdout).into()),
    ..PYTHON
};

fn targets(call: &Call<'_>) -> Vec<String> {
    if call.folder.sets("pyproject.toml", &["tool", "vulture", "paths"]) {
        return Vec::new();
    }
    let named = call.folder.arguments("vulture");
    if !named.is_empty() {
        return named;
    }
    // Given the whole folder, it would read the virtual environment too.
    let sources = call.folder.paths().filter(|path| path.ends_with(".py"));
    let tops: BTreeSet<_> = sources.filter_map(|path| path.split('/').next()).collect();
    tops.into_iter().map(|top| format!("./{top}")).collect()
}
