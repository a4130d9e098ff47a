use pawl_core::Gate;
use pawl_index::Ecosystem;

use super::PYTHON;
use crate::formats::json::{self, number, text};
use crate::tool::Call;
use crate::{Diagnostic, Folder, Tool};

pub(super) static TYPES: Tool = Tool {
    name: "mypy",
    gate: Gate::Types,
    install: "pip install mypy",
    settings: &["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"],
    is_used: |folder| sets(folder, None) || folder.declares(Ecosystem::Python, "mypy"),
    command,
    read: |_, output| {
        let found = json::lines(&output.stdout).filter(|it| it["severity"] == "error");
        let found = found.map(|it| Diagnostic {
            path: text(&it["file"]),
            line: number(&it["line"]),
            column: it["column"].as_u64().map_or(0, |column| column as u32 + 1),
            code: text(&it["code"]),
            message: format!("{}\n{}", text(&it["message"]), text(&it["hint"])),
            is_warning: false,
        });
        // With 2, one error kept it from checking anything else.
        (output.code()? < 2).then(|| found.collect())
    },
    ..PYTHON
};

/// Whether the project has settings for mypy, with `key` among them.
fn sets(folder: &Folder<'_>, key: Option<&str>) -> bool {
    let keys = |table: &[&'static str]| table.iter().copied().chain(key).collect::<Vec<_>>();
    folder.sets("pyproject.toml", &keys(&["tool", "mypy"]))
        || ["mypy.ini", ".mypy.ini", "setup.cfg"]
            .iter()
            .any(|name| folder.sets(name, &keys(&["mypy"])))
}

fn command(call: &Call<'_>) -> Vec<String> {
    // The program may be from outside the environment whose packages it must see.
    let words = call.words(
        "mypy --output json --no-pretty --cache-dir {cache}/mypy --python-executable python3",
    );
    if ["files", "packages", "modules"].into_iter().any(|key| sets(call.folder, Some(key))) {
        return words;
    }
    let mut targets = call.folder.arguments("mypy");
    targets.retain(|it| PYTHON.reads(it) || call.folder.file(it).is_none());
    if targets.is_empty() {
        targets.push(if call.folder.holds("src") { "src" } else { "." }.to_owned());
    }
    [words, targets].concat()
}
