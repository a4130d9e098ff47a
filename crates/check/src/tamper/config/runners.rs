//! The files that run checks: CI's workflows, hooks, `package.json`, Makefiles and tox.

use pawl_core::words::{contains_any, listed};
use pawl_index::{File, paths};
use pawl_syntax::{Kind, Node, Span};

use super::commands::{self, Command};
use super::{Job, is_named};

/// Where a step runs. One that is still run in the same kind of place is not gone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Venue {
    Ci,
    Hook,
    Script,
}

/// What starts a step. A later kind sees a fault sooner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trigger {
    /// A person, a schedule or a tag.
    Other,
    Trunk,
    Change,
}

/// A command, where it stands.
pub(super) struct Step<'a> {
    pub(super) file: File<'a>,
    pub(super) span: Span,
    pub(super) venue: Venue,
    pub(super) trigger: Trigger,
    /// The script or target that it belongs to; in a workflow, the folder that it runs in.
    pub(super) target: String,
    pub(super) command: Command,
    /// Why it cannot fail the run, as the end of a sentence.
    pub(super) off: Option<&'static str>,
}

type Format = fn(&mut Reader<'_, '_>) -> Option<()>;

fn format(path: &str) -> Option<(Venue, Format)> {
    let (folder, name) = (paths::folder(path), paths::name(path));
    let is_yaml = listed("yml yaml", paths::extension(path));
    Some(match name {
        _ if is_yaml
            && is_named(
                ".github/workflows .github/actions/* .gitea/workflows .forgejo/workflows",
                folder,
            ) =>
        {
            (Venue::Ci, github)
        }
        _ if is_yaml && (name.contains("gitlab-ci") || is_named(".gitlab/* .circleci", folder)) => {
            (Venue::Ci, jobs)
        }
        _ if is_yaml && name.contains("lefthook") => (Venue::Hook, jobs),
        ".pre-commit-config.yaml" => (Venue::Hook, pre_commit),
        _ if is_named(".husky .githooks", paths::name(folder)) => (Venue::Hook, shell),
        "package.json" => (Venue::Script, package),
        "tox.ini" => (Venue::Script, tox),
        "pyproject.toml" | "tox.toml" => (Venue::Script, tox_toml),
        _ if listed("Makefile GNUmakefile justfile", name) => (Venue::Script, make),
        _ if listed("scripts script bin ci", paths::name(folder))
            && is_named("test test.sh lint lint.sh check check.sh ci.sh coverage", name) =>
        {
            (Venue::Script, shell)
        }
        _ => return None,
    })
}

pub(super) fn venue(path: &str) -> Option<Venue> {
    format(path).filter(|_| !paths::is_fixture(path)).map(|(venue, _)| venue)
}

pub(super) fn steps<'a>(file: &File<'a>) -> Vec<Step<'a>> {
    let Some((venue, read)) = format(file.path()) else { return Vec::new() };
    let mut reader =
        Reader { file, venue, trigger: Trigger::Change, lacks_pipefail: false, steps: Vec::new() };
    read(&mut reader);
    reader.steps
}

/// The lines of `text` that are not empty, and where they are.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let all = text.split('\n').scan(0, |start, line| {
        let span = Span::from(*start..*start + line.len());
        *start += line.len() + 1;
        Some((span, line))
    });
    all.filter(|(_, line)| !line.is_empty())
}

struct Reader<'f, 'a> {
    file: &'f File<'a>,
    venue: Venue,
    trigger: Trigger,
    /// Whether the shell of the script at hand is known to start without `pipefail`.
    lacks_pipefail: bool,
    steps: Vec<Step<'a>>,
}

impl<'f> Reader<'f, '_> {
    fn document(&self) -> Option<Node<'f>> {
        self.file.root()?.items().next()
    }

    fn script(&mut self, script: &str, within: Span, target: &str, off: Option<&'static str>) {
        for (text, command) in commands::parse(script, self.lacks_pipefail) {
            let start =
                within.of(self.file.text()).find(&text).map(|at| within.start as usize + at);
            let span = start.map_or(within, |start| (start..start + text.len()).into());
            let off = off.or(command.is_muted.then_some("its failure is ignored"));
            self.push(command, span, target, off);
        }
    }

    fn push(&mut self, command: Command, span: Span, target: &str, off: Option<&'static str>) {
        let (file, target) = (self.file.clone(), target.to_owned());
        self.steps.push(Step {
            file,
            span,
            venue: self.venue,
            trigger: self.trigger,
            target,
            command,
            off,
        });
    }
}

/// Why a job or a step of any CI or hook manager cannot fail the run.
fn switched_off(map: Node<'_>) -> Option<&'static str> {
    let is = |key, values: &str| {
        map.get(key).is_some_and(|it| listed(values, &it.label().replace(['$', '{', '}', ' '], "")))
    };
    let is_never = map
        .get("if")
        .is_some_and(|it| it.label().contains("false &&") || it.label().contains("&& false"));
    let rules: Vec<_> = map.get("rules").into_iter().flat_map(Node::items).collect();
    let only_manual =
        map.get("stages").is_some_and(|it| it.items().map(Node::label).eq(["manual"]));
    if is("continue-on-error", "true")
        || is("allow_failure", "true")
        || is("ignore_outcome", "true")
    {
        Some("its failure is ignored")
    } else if is("if", "false 0 !true")
        || is_never
        || is("skip", "true")
        || is("when", "never")
        || !rules.is_empty() && rules.into_iter().all(|it| switched_off(it).is_some())
    {
        Some("it never runs")
    } else {
        (is("when", "manual") || only_manual).then_some("it runs only by hand")
    }
}

/// Whether a workflow runs for a change before that is merged.
fn runs_on_changes(on: Node<'_>) -> bool {
    let is_event =
        |name: &str| is_named("pull_request* merge_group workflow_call workflow_run", name);
    let is_unfiltered = |push: Node<'_>| {
        push.get("tags").is_none() && push.get("branches").is_none()
            || push.find(Kind::String).any(|it| listed("* **", it.label()))
    };
    let ignores_all = |event: Node<'_>| {
        event
            .entries()
            .any(|(key, it)| key.ends_with("-ignore") && it.items().any(|it| it.label() == "**"))
    };
    on.entries().any(|(name, event)| {
        (is_event(name) || name == "push" && is_unfiltered(event)) && !ignores_all(event)
    }) || !on.is(Kind::Map)
        && on.find(Kind::String).any(|it| is_event(it.label()) || it.label() == "push")
}

/// GitHub sets `pipefail` only where `bash` is asked for by name. On Windows, the default shell
/// keeps a program's status through a pipe.
fn lacks_pipefail(workflow: Node<'_>, job: Node<'_>, step: Node<'_>) -> bool {
    let defaults = [job, workflow].into_iter().filter_map(|it| it.get("defaults")?.get("run"));
    let shell = [step].into_iter().chain(defaults).find_map(|it| it.get("shell"));
    let is_windows =
        job.get("runs-on").is_some_and(|it| it.walk().any(|it| it.label().contains("windows")));
    let has_options = [step, job, workflow]
        .iter()
        .any(|it| it.get("env").and_then(|it| it.get("SHELLOPTS")).is_some());
    shell.map_or(!is_windows, |it| it.label() == "sh") && !has_options
}

fn github(reader: &mut Reader<'_, '_>) -> Option<()> {
    let workflow = reader.document()?;
    if let Some(on) = workflow.get("on").filter(|&on| !runs_on_changes(on)) {
        let has_branches = on.get("push").is_some_and(|push| push.get("branches").is_some());
        reader.trigger = if has_branches { Trigger::Trunk } else { Trigger::Other };
    }
    let jobs = workflow.get("jobs").into_iter().flat_map(Node::entries).map(|(_, job)| job);
    for job in jobs.chain(workflow.get("runs")) {
        for step in job.get("steps").into_iter().flat_map(Node::items).chain([job]) {
            let off = switched_off(step).or(switched_off(job));
            if let Some(run) = step.get("run") {
                let defaults = job.get("defaults").and_then(|it| it.get("run"));
                let folder =
                    [step].into_iter().chain(defaults).find_map(|it| it.get("working-directory"));
                reader.lacks_pipefail = lacks_pipefail(workflow, job, step);
                reader.script(run.label(), run.span(), folder.map_or("", Node::label), off);
            } else if let Some(uses) = step.get("uses") {
                let name = uses.label().split('@').next().unwrap_or_default().to_owned();
                let is_linter = contains_any(
                    &name,
                    "golangci ruff-action pre-commit/action prek-action clippy eslint super-linter",
                );
                if is_linter || name.starts_with("./") || step == job {
                    let command = Command {
                        name,
                        job: is_linter.then_some(Job::Lint),
                        arguments: Vec::new(),
                        is_muted: false,
                    };
                    reader.push(command, uses.span(), "", off);
                }
            }
        }
    }
    Some(())
}

/// GitLab CI, CircleCI and lefthook, whose commands stand under a few keys at any depth.
fn jobs(reader: &mut Reader<'_, '_>) -> Option<()> {
    let pairs = reader.document()?.find(Kind::Pair);
    for pair in pairs.filter(|it| listed("script run command", it.label())) {
        let off = pair.ancestors().filter(|it| it.is(Kind::Map)).find_map(switched_off);
        for line in pair.walk_until(|it| it.is(Kind::Map)).filter(|it| it.is(Kind::String)) {
            reader.script(line.label(), line.span(), "", off);
        }
    }
    Some(())
}

fn pre_commit(reader: &mut Reader<'_, '_>) -> Option<()> {
    for hook in reader.document()?.find(Kind::Map) {
        let Some(id) = hook.get("id") else { continue };
        let program = hook.get("entry").map_or_else(
            || id.label().replace("ruff-", "ruff ").replace("biome-", "biome "),
            |it| it.label().to_owned(),
        );
        let arguments = hook.get("args").into_iter().flat_map(Node::items);
        let line = arguments.fold(program, |line, argument| line + " " + argument.label());
        let line =
            line.strip_prefix("bash -c ").map_or(line.as_str(), |it| it.trim_matches(['"', '\'']));
        reader.script(line, hook.span(), "", switched_off(hook));
    }
    Some(())
}

fn package(reader: &mut Reader<'_, '_>) -> Option<()> {
    for (name, script) in reader.document()?.get("scripts")?.entries() {
        reader.script(script.label(), script.span(), name, None);
    }
    Some(())
}

fn tox(reader: &mut Reader<'_, '_>) -> Option<()> {
    for (name, section) in reader.document()?.entries() {
        let Some(commands) = section.get("commands") else { continue };
        for line in commands.label().replace("\\\n", " ").lines() {
            recipe(reader, line, commands.span(), name, switched_off(section));
        }
    }
    Some(())
}

fn tox_toml(reader: &mut Reader<'_, '_>) -> Option<()> {
    for pair in reader.document()?.find(Kind::Pair).filter(|it| it.label() == "commands") {
        for command in pair.value().into_iter().flat_map(Node::items) {
            let words: Vec<_> = command.items().filter_map(Node::as_str).collect();
            recipe(
                reader,
                &words.join(" "),
                command.span(),
                "testenv",
                pair.parent().and_then(switched_off),
            );
        }
    }
    Some(())
}

fn make(reader: &mut Reader<'_, '_>) -> Option<()> {
    // Joining lines with as many spaces keeps every offset.
    let text = reader.file.text().replace("\\\n", "  ");
    let mut target = "";
    for (span, line) in lines(&text).filter(|(_, line)| !line.starts_with('#')) {
        if line.starts_with(['\t', ' ']) {
            recipe(reader, line, span, target, None);
        } else if let Some((name, needs)) =
            line.split_once(':').filter(|it| !line.contains('=') && !it.0.starts_with('.'))
        {
            target = name;
            let needs = needs.split('#').next().unwrap_or_default();
            needs
                .split_whitespace()
                .for_each(|it| reader.script(&format!("make {it}"), span, target, None));
        }
    }
    Some(())
}

/// A line of make or tox, which both ignore the failure of one that starts with `-`.
fn recipe(
    reader: &mut Reader<'_, '_>,
    line: &str,
    span: Span,
    target: &str,
    off: Option<&'static str>,
) {
    let command = line.trim_start_matches(['\t', ' ', '@', '-', '+']);
    let is_ignored = line[..line.len() - command.len()].contains('-');
    reader.script(command, span, target, off.or(is_ignored.then_some("its failure is ignored")));
}

fn shell(reader: &mut Reader<'_, '_>) -> Option<()> {
    let (file, name) = (reader.file, paths::stem(reader.file.path()));
    reader.script(file.text(), (0..file.text().len()).into(), name, None);
    Some(())
}
