//! TypeScript's compiler, under any of its names.

use pawl_core::Gate;
use pawl_index::Ecosystem;

use super::SCRIPT;
use crate::tool::Call;
use crate::{Diagnostic, Folder, Needs, Report, Tool};

const NATIVE: &str = "@typescript/native-preview";

pub(super) static TYPES: Tool = Tool {
    name: "tsc",
    gate: Gate::Types,
    install: "npm install --save-dev typescript",
    settings: &["tsconfig", "package.json"],
    needs: Needs::OwnShadow,
    is_used,
    command,
    read: |_, output| read(&output.stdout),
    ..SCRIPT
};

/// A `tsconfig.json` in a mere subfolder of a project serves the editor, or that project's own.
fn is_used(folder: &Folder<'_>) -> bool {
    let is_configured = |it: &Folder<'_>| it.file("tsconfig.json").is_some();
    is_configured(folder)
        && (folder.file("package.json").is_some()
            || !folder.upwards().skip(1).any(|it| is_configured(&it)))
        && (declares(folder, "typescript") || declares(folder, NATIVE))
}

fn declares(folder: &Folder<'_>, package: &str) -> bool {
    folder.upwards().any(|it| it.declares(Ecosystem::Npm, package))
}

fn command(call: &Call<'_>) -> Vec<String> {
    let (folder, scripts) = (call.folder, call.folder.scripts());
    let scripted =
        ["vue-tsc", "tsgo"].into_iter().find(|it| scripts.iter().flatten().any(|word| word == it));
    let program = scripted.unwrap_or(if declares(folder, "typescript") { "tsc" } else { "tsgo" });
    let check = format!(
        "{program} --pretty false --noEmit --incremental --tsBuildInfoFile {{cache}}/state"
    );
    if !folder.sets("tsconfig.json", &["references"]) {
        return call.words(&check);
    }
    // Of the projects that a solution lists, the scripts may check only one.
    let named =
        scripts.iter().filter(|words| words.iter().any(|it| it == program)).find_map(|words| {
            words.iter().skip_while(|it| !matches!(it.as_str(), "-p" | "--project")).nth(1)
        });
    match named.filter(|name| folder.file(name).is_some() && !folder.sets(name, &["references"])) {
        Some(name) => [call.words(&check), vec!["--project".to_owned(), name.clone()]].concat(),
        None => call.words(&format!("{program} --build --force --pretty false")),
    }
}

/// Reads `file(line,column): error TS1234: message`, and the indented lines after it.
fn read(output: &str) -> Option<Report> {
    let mut found: Vec<Diagnostic> = Vec::new();
    for line in output.lines() {
        if let Some((place, rest)) = line.split_once("): error TS") {
            let ((path, position), (code, message)) =
                (place.rsplit_once('(')?, rest.split_once(": ")?);
            let (line, column) = position.split_once(',')?;
            found.push(Diagnostic {
                path: path.to_owned(),
                line: line.parse().ok()?,
                column: column.parse().ok()?,
                code: format!("TS{code}"),
                message: message.to_owned(),
                is_warning: false,
            });
        } else if let Some(last) = found.last_mut().filter(|_| line.starts_with(' ')) {
            last.message.extend(["\n", line]);
        }
    }
    // After an error in its settings, it checks no types.
    found
        .iter()
        .all(|it| !pawl_index::paths::name(&it.path).starts_with("tsconfig"))
        .then(|| found.into())
}
