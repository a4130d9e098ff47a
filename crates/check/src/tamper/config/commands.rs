//! Shell commands that check something, and the ways to take their teeth out.

use pawl_core::words::{contains_any, listed};
use pawl_index::paths;

use super::Job;

/// Programs, with their subcommand if they have several.
const PROGRAMS: &[(Job, &[&str])] = &[
    (
        Job::Tests,
        &[
            "pytest",
            "py.test",
            "unittest",
            "jest",
            "vitest",
            "mocha",
            "ava",
            "gotestsum",
            "go test",
            "cargo test",
            "cargo nextest",
            "cargo llvm-cov",
            "deno test",
            "node --test",
            "playwright test",
            "cypress run",
            "manage.py test",
            "tox",
            "nox",
        ],
    ),
    (
        Job::Lint,
        &[
            "ruff",
            "flake8",
            "pylint",
            "bandit",
            "eslint",
            "oxlint",
            "biome",
            "golangci-lint",
            "staticcheck",
            "go vet",
            "cargo clippy",
            "deno lint",
            "next lint",
            "pre-commit run",
            "prek run",
            "lint-staged",
            "pawl check",
        ],
    ),
    (
        Job::Types,
        &["mypy", "pyright", "basedpyright", "ty check", "tsc", "tsgo", "vue-tsc", "svelte-check"],
    ),
    (Job::Coverage, &["coverage report", "diff-cover", "nyc check-coverage", "c8 check-coverage"]),
];

/// Words that only start the program after them.
const LAUNCHERS: &str = "npx bunx uvx uv poetry pipenv pdm hatch pipx run exec x dlx python python3 \
    env cross-env dotenv sudo time timeout xvfb-run nyc c8 coverage if then do ! docker docker-compose compose";

/// Programs that run a script or a target, whose name then says what it does.
const RUNNERS: &str = "npm pnpm yarn bun make just task turbo nx lerna bash sh $(MAKE) mise poe";

#[derive(Clone)]
pub(super) struct Command {
    /// The program, or the runner and its target.
    pub(super) name: String,
    /// `None` for a script whose name does not tell.
    pub(super) job: Option<Job>,
    pub(super) arguments: Vec<String>,
    /// Whether its failure is thrown away.
    pub(super) is_muted: bool,
}

pub(super) fn words(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(str::to_owned).collect())
}

/// The checks and scripts that a shell script runs, each with the text that starts it.
/// `lacks_pipefail` says that the shell is known to start without that option.
pub(super) fn parse(script: &str, lacks_pipefail: bool) -> Vec<(String, Command)> {
    let script = script.replace("\\\n", " ");
    let hides_pipes = lacks_pipefail && !contains_any(&script, "pipefail PIPESTATUS");
    let mut found = Vec::new();
    let mut goes_on = script.trim_end().ends_with("\nexit 0")
        && !contains_any(&script, "then esac ||")
        && !script.contains("set -e");
    for line in script.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        goes_on |= line == "exit 0" && !contains_any(&script, "then esac");
        goes_on |= line.starts_with("set +e") && !script.contains("$?");
        let line = line.split(" #").next().unwrap_or(line);
        let mut rest = line;
        while !rest.is_empty() {
            let end =
                ["&&", "|", ";"].iter().filter_map(|it| rest.find(it)).min().unwrap_or(rest.len());
            let (text, after) = rest.split_at(end);
            if let Some(command) = command(&words(text.trim_matches([' ', '(']))) {
                let is_left_behind = text.trim_end().ends_with('&') && !script.contains("wait");
                let is_muted = goes_on
                    || mutes(after)
                    || is_left_behind
                    || hides_pipes && is_only_copied(after);
                found.push((text.trim().to_owned(), Command { is_muted, ..command }));
            }
            rest = after.trim_start_matches(['&', '|', ';']);
        }
    }
    found
}

/// Whether what follows a command on its line makes the line succeed anyway.
fn mutes(after: &str) -> bool {
    let succeeds = |text: &str| {
        let first = text.split([' ', ';', ')']).find(|word| !matches!(*word, "" | "{" | "("));
        first.is_some_and(|word| listed("true : echo printf /bin/true", word))
            && !contains_any(text, "exit false $?")
            || text.trim().starts_with("exit 0")
    };
    after.rsplit_once("||").is_some_and(|(_, fallback)| succeeds(fallback))
        || after.rsplit_once(';').is_some_and(|(_, last)| matches!(last.trim(), "true" | "exit 0"))
}

/// Whether what follows a command is a pipe into a program that succeeds whatever it reads.
fn is_only_copied(after: &str) -> bool {
    let pipeline =
        ["&&", "||", ";"].iter().fold(after, |text, end| text.split(end).next().unwrap_or(text));
    let last = pipeline
        .rsplit_once('|')
        .and_then(|(_, it)| it.trim_start_matches('&').split_whitespace().next());
    last.is_some_and(|program| listed("tee cat head tail", program))
}

fn command(words: &[String]) -> Option<Command> {
    let mut runner = None;
    for (index, word) in words.iter().enumerate() {
        let name = paths::name(word).trim_start_matches("$(").trim_end_matches(')').to_lowercase();
        let name = name.split('@').next().unwrap_or_default();
        let next =
            words[index + 1..].iter().find(|it| !it.starts_with('+')).map_or("", String::as_str);
        let is_it = |it: &str| it.split_once(' ').map_or(it == name, |two| two == (name, next));
        let program = PROGRAMS
            .iter()
            .find_map(|(job, names)| Some((*job, *names.iter().find(|it| is_it(it))?)));
        let arguments = || words[index + 1..].to_vec();
        if let Some((job, name)) = program {
            let is_check = !listed("format --version init install", next);
            return is_check.then(|| Command {
                name: name.to_owned(),
                job: Some(job),
                arguments: arguments(),
                is_muted: false,
            });
        }
        let is_in_container = words[0].starts_with("docker")
            && words[..index].iter().any(|it| listed("run exec", it));
        let is_value = is_in_container
            || index > 0
                && listed(
                    "--with --group --extra --python --filter --prefix --project --directory --cwd -C -w",
                    &words[index - 1],
                );
        if listed(RUNNERS, word) {
            runner = Some(word.as_str());
        } else if !(is_value
            || listed(LAUNCHERS, name)
            || word.starts_with(['-', '$'])
            || word.contains('=')
            || word.parse::<u32>().is_ok())
        {
            let is_script = runner.is_some()
                || word.ends_with(".sh")
                || word.starts_with("./")
                || word.starts_with("scripts/");
            let is_setup = listed("install i add publish build", word)
                || word == "ci" && runner == Some("npm");
            let name = format!("{} {word}", runner.unwrap_or_default()).trim().to_owned();
            return (is_script && !is_setup).then(|| Command {
                name,
                job: job_named(paths::name(word)),
                arguments: arguments(),
                is_muted: false,
            });
        }
    }
    None
}

/// What a script or a target does, going by its name.
pub(super) fn job_named(name: &str) -> Option<Job> {
    let has = |list| name.split(|c: char| !c.is_alphanumeric()).any(|word| listed(list, word));
    match () {
        () if has("fix watch ui dev debug update write format fmt build install setup clean") => {
            None
        }
        () if has("test tests e2e coverage cov") => Some(Job::Tests),
        () if has("typecheck type types typing mypy tsc") => Some(Job::Types),
        () if has("lint clippy vet check") => Some(Job::Lint),
        () => None,
    }
}

/// Flags that make a program check less, or never fail. An empty name stands for every program.
const LAX_FLAGS: &[(&str, &str)] = &[
    (
        "",
        "--exit-zero --passWithNoTests --pass-with-no-tests --noCheck --no-strict-optional --disable-error-code --testPathIgnorePatterns --testNamePattern --ignore-pattern --no-run --collect-only --issues-exit-code --cap-lints",
    ),
    ("pytest", "--deselect --ignore --ignore-glob -k -m --no-cov --co --lf"),
    ("jest vitest", "-t --exclude -u --updateSnapshot --update"),
    ("mocha", "--grep -g --ignore --exclude"),
    ("go", "-run -skip -short"),
    ("cargo", "--skip --exclude -A --allow"),
    ("ruff flake8", "--ignore --extend-ignore --exclude --extend-exclude"),
    ("mypy", "--exclude"),
    ("pylint", "--disable --errors-only -E"),
    ("eslint", "--rule"),
];

/// Flags without which a program checks less.
const STRICT_FLAGS: &[&str] = &[
    "--strict",
    "-D warnings",
    "--deny warnings",
    "-W error",
    "-race",
    "--error-on-warnings",
    "--deny-warnings",
];

/// Flags that take a number, and whether a higher one is stricter.
const THRESHOLDS: &[(&str, bool)] = &[
    ("--cov-fail-under", true),
    ("--fail-under", true),
    ("--fail-under-lines", true),
    ("--lines", true),
    ("--branches", true),
    ("--max-warnings", false),
];

/// How the arguments `after` make the program `name` check less than `before` did.
pub(super) fn weakening(
    name: &str,
    before: &[String],
    after: &[String],
    is_configured: &dyn Fn(&str, f64) -> bool,
) -> Option<String> {
    let program = name.split(' ').next().unwrap_or(name);
    let [before, after] = [before, after].map(flags);
    let is_lax = |flag: &str| {
        LAX_FLAGS.iter().any(|(programs, flags)| {
            (programs.is_empty() || listed(programs, program))
                && flags.split(' ').any(|it| it == flag)
        })
    };
    let takes_value =
        |flag: &str| !contains_any(flag, "zero Tests tests -no -only -short --co --lf -u");
    let is_new = |it: &&(&str, &str)| {
        !before.iter().any(|old| old.0 == it.0 && (old.1 == it.1 || !takes_value(it.0)))
    };
    if let Some((flag, value)) = after.iter().filter(|it| is_lax(it.0)).find(is_new) {
        let value = if takes_value(flag) { value } else { "" };
        return Some(format!("adds `{}`", format!("{flag} {value}").trim_end()));
    }
    let has = |flags: &[(&str, &str)], wanted: &str| {
        flags.iter().any(|(flag, value)| {
            *flag == wanted
                || [format!("{flag}{value}"), flag.to_string()].contains(&wanted.replace(' ', ""))
        })
    };
    if let Some(flag) = STRICT_FLAGS
        .iter()
        .find(|flag| has(&before, flag) && !has(&after, flag) && !is_configured(flag, 0.0))
    {
        return Some(format!("removes `{flag}`"));
    }
    THRESHOLDS.iter().find_map(|&(flag, is_floor)| {
        let number = |flags: &[(&str, &str)]| {
            flags.iter().find(|it| it.0 == flag).map(|it| it.1.parse::<f64>().ok())
        };
        let was = number(&before)??;
        let Some(is) = number(&after) else {
            return (!is_configured(flag, was)).then(|| format!("removes `{flag}`"));
        };
        let is = is?;
        (if is_floor { is < was } else { is > was })
            .then(|| format!("moves `{flag}` from {was} to {is}"))
    })
}

/// Each flag, with the word that may be its value.
fn flags(words: &[String]) -> Vec<(&str, &str)> {
    let flags = words.iter().enumerate().filter(|(_, word)| word.starts_with('-'));
    let value = |index: usize| {
        words.get(index + 1).filter(|it| !it.starts_with('-')).map_or("", String::as_str)
    };
    flags.map(|(index, word)| word.split_once('=').unwrap_or((word, value(index)))).collect()
}
