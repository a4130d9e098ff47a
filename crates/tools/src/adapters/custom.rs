//! A command that only `[tools.NAME]` describes.

use ignore::gitignore::GitignoreBuilder;
use pawl_core::{Gate, ReportFormat, ToolConfig};
use pawl_exec::Output;

use crate::formats::{coverage, junit, lines, sarif};
use crate::tool::{Call, DEFAULT};
use crate::{Diagnostic, Needs, Report, Takes, Tool};

pub(super) static ON_PROJECT: Tool =
    Tool { name: "custom", needs: Needs::Shadow, command, read, ..DEFAULT };

static ON_FILES: Tool = Tool { takes: Takes::Files, ..ON_PROJECT };

pub(crate) fn tool(config: &ToolConfig) -> &'static Tool {
    if config.run.as_ref().is_some_and(|run| run.contains("{files}")) {
        &ON_FILES
    } else {
        &ON_PROJECT
    }
}

/// Tells the paths that the tool is for.
pub(crate) fn filter(config: &ToolConfig) -> impl Fn(&str) -> bool + use<> {
    let mut builder = GitignoreBuilder::new("");
    let is_valid = config.files.iter().all(|pattern| builder.add_line(None, pattern).is_ok());
    // With patterns that cannot be read, it is for all.
    let patterns = builder.build().ok().filter(|it| is_valid && !it.is_empty());
    move |path| {
        patterns.as_ref().is_none_or(|it| it.matched_path_or_any_parents(path, false).is_ignore())
    }
}

/// Paths are passed as arguments of the shell, so that none is ever read as code.
fn command(call: &Call<'_>) -> Vec<String> {
    let run = call.config.and_then(|it| it.run.as_deref()).unwrap_or_default();
    let script = format!(
        "report=$1; shift; {}",
        run.replace("{files}", "\"$@\"").replace("{report}", "\"$report\"")
    );
    let all = call.targets.is_empty().then_some(".");
    let words = ["sh", "-c", &script, "sh", call.report].into_iter().chain(all).map(str::to_owned);
    words.chain(call.targets.iter().cloned()).collect()
}

fn read(call: &Call<'_>, output: &Output) -> Option<Report> {
    let text = call.written().unwrap_or_else(|| output.stdout.clone());
    if call.config?.gate == Some(Gate::Coverage) {
        return Some(Report { coverage: Some(coverage::read(&text)?), ..Report::default() });
    }
    let by_lines = || {
        let mut found = lines::read(&format!("{text}\n{}", output.stderr));
        found.retain(|it| call.dir.join(&it.path).is_file());
        found.iter_mut().for_each(|it| it.is_warning |= output.code() == Some(0));
        found
    };
    let by_status = || {
        let message = format!("it {}\n{}", output.ending, output.digest());
        Vec::from_iter(
            (output.code() != Some(0)).then(|| Diagnostic { message, ..Diagnostic::default() }),
        )
        .into()
    };
    match call.config?.format {
        Some(ReportFormat::Sarif) => sarif::read(&text).map(Report::from),
        Some(ReportFormat::Junit) => junit::read(&text).map(Report::from),
        Some(ReportFormat::Lines) => Some(by_lines().into()),
        Some(ReportFormat::ExitCode) => Some(by_status()),
        None => {
            let known = sarif::read(&text)
                .map(Report::from)
                .or_else(|| junit::read(&text).map(Report::from));
            known
                .or_else(|| Some(by_lines()).filter(|it| !it.is_empty()).map(Report::from))
                .or_else(|| Some(by_status()))
        }
    }
}
