//! What a tool is told, before and after.

use pawl_core::words::{contains_any, listed};
use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, Index, paths};
use pawl_syntax::Span;

use super::entries::{self, Entry, INHERITED};
use super::knobs::{Loosening, Sides};
use super::tools::{TOOLS, Tool};
use super::{Job, is_named};
use crate::candidate::Candidate;
use crate::change::Change;
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check = Check { rules: &[&CONFIG_LOOSENED], run: Run::Change(run) };

static CONFIG_LOOSENED: Rule = Rule {
    gate: Gate::Tamper,
    name: "config-loosened",
    severity: Severity::Review,
    summary: "A linter, type checker, test runner or coverage tool is told to ask for less.",
    explanation: "\
A rule is switched off, a threshold lowered, files are left out, or the configuration is deleted or \
overridden by a new file. The tool then passes because it no longer looks. The rule knows ruff, \
flake8, pylint, mypy, pyright, ty, pytest, coverage, Codecov, TypeScript, ESLint, Biome, oxlint, \
Jest, Vitest, nyc, c8, golangci-lint, Cargo, Clippy and pre-commit.

Tightening passes, as do settings that move to another file, a tool swapped for its equal, a first \
configuration for a new tool, and a pattern that hides no source file. Relaxing a linter for tests \
alone, or while taking on a new preset, gives a warning.",
    example: "\
--- pyproject.toml
 [tool.coverage.report]
-fail_under = 90
+fail_under = 60",
    help: "restore the setting, and mend what the tool finds",
};

/// The settings that hold for a folder.
struct Config<'a> {
    file: File<'a>,
    entries: Vec<Entry<'a>>,
}

/// A tool and a folder whose settings the change may have touched.
struct Site<'a> {
    tool: &'static Tool,
    folder: &'a str,
    before: Option<Config<'a>>,
    after: Option<Config<'a>>,
}

fn run(change: &Change<'_>) -> Report {
    let sites = sites(change);
    sites.iter().flat_map(|site| site.judge(change, &sites)).collect::<Vec<_>>().into()
}

fn sites<'a>(change: &Change<'a>) -> Vec<Site<'a>> {
    let is_source = |tool: &Tool, path: &str| {
        tool.sources.iter().any(|(names, _)| is_named(names, paths::name(path)))
    };
    let edits =
        change.edits(|path| !paths::is_fixture(path) && TOOLS.iter().any(|it| is_source(it, path)));
    let mut sites: Vec<Site<'a>> = Vec::new();
    // A file that does not parse says nothing, and the syntax gate says so.
    let is_sound = |file: &File<'_>| file.language().is_none() || file.root().is_some();
    for edit in edits.iter().filter(|edit| edit.sides().all(is_sound)) {
        for tool in TOOLS.iter().filter(|tool| edit.sides().any(|it| is_source(tool, it.path()))) {
            let [old, new] =
                [edit.sides().next(), edit.sides().last()].map(|it| it.map_or("", File::path));
            let site = Site {
                tool,
                folder: paths::folder(new),
                before: config(change.base, tool, old),
                after: config(change.head, tool, new),
            };
            if !sites
                .iter()
                .any(|other| std::ptr::eq(other.tool, tool) && other.paths() == site.paths())
            {
                sites.push(site);
            }
        }
    }
    sites
}

/// What `tool` reads in the folder of `path`. TypeScript reads whichever file it is given.
fn config<'a>(index: &'a Index, tool: &Tool, path: &str) -> Option<Config<'a>> {
    let folder = paths::folder(path);
    let files: Vec<_> = match tool.name {
        "typescript" => index.file(path).into_iter().collect(),
        _ => index.files(folder).filter(|file| paths::folder(file.path()) == folder).collect(),
    };
    let mut places = tool
        .sources
        .iter()
        .flat_map(|(names, section)| names.split(' ').map(move |name| (name, section)));
    places.find_map(|(name, section)| {
        let file = files.iter().find(|file| is_named(name, file.name()))?;
        // A tool stops at its own file, even an empty one.
        let entries =
            entries::read(file, section).or_else(|| name.contains(tool.name).then(Vec::new))?;
        Some(Config { file: file.clone(), entries })
    })
}

/// What `tool` reads in the nearest folder above `folder`.
fn config_above<'a>(index: &'a Index, tool: &Tool, folder: &str) -> Option<Config<'a>> {
    let mut above =
        std::iter::successors(Some(folder), |it| (!it.is_empty()).then(|| paths::folder(it)))
            .skip(1);
    above.find_map(|folder| config(index, tool, &paths::join(folder, "tsconfig.json")?))
}

/// Whether the change gives some tool the setting that `flag` stands for, at `least` or more.
pub(super) fn becomes_a_setting(change: &Change<'_>, flag: &str, least: f64) -> bool {
    let flag = flag.replace('-', "_");
    let sets_it = |config: &Option<Config<'_>>| {
        entries_of(config).iter().any(|it| {
            it.value.parse().map_or(it.value != "false", |is: f64| is >= least)
                && flag.ends_with(&format!("_{}", it.key))
        })
    };
    sites(change).iter().any(|site| sets_it(&site.after) && !sets_it(&site.before))
}

fn entries_of<'s, 'a>(config: &'s Option<Config<'a>>) -> &'s [Entry<'a>] {
    config.as_ref().map_or(&[], |config| &config.entries)
}

impl<'a> Site<'a> {
    fn paths(&self) -> [Option<&str>; 2] {
        [&self.before, &self.after].map(|it| it.as_ref().map(|config| config.file.path()))
    }

    fn judge(&self, change: &Change<'a>, sites: &[Self]) -> Vec<Candidate> {
        let inherited = match (&self.before, &self.after) {
            (None, None) => return Vec::new(),
            (Some(_), None) if self.is_handed_over(change, sites) => return Vec::new(),
            _ if self.is_side_project() => return Vec::new(),
            (None, Some(_)) if !self.was_in_use(change) => return Vec::new(),
            (None, Some(_)) => config_above(change.base, self.tool, self.folder),
            (Some(before), None) if self.needs(&before.file) => {
                let message =
                    format!("this change deletes the configuration of {}", self.tool.name);
                return vec![Candidate::new(
                    &CONFIG_LOOSENED,
                    &before.file,
                    Span::default(),
                    message,
                )];
            }
            _ => None,
        };
        let sides = Sides {
            tool: self.tool.name,
            before: entries_of(if inherited.is_some() { &inherited } else { &self.before }),
            after: entries_of(&self.after),
            subjects: &|job| self.subjects(change, job),
            is_configured: &|flag, least| becomes_a_setting(change, flag, least),
        };
        // What a new preset, a new format or an enclosing folder still provides cannot be told.
        let takes_on = [INHERITED, "version"].iter().any(|key| sides.added(key).next().is_some());
        let counts = |it: &Loosening<'_, '_>| {
            !(it.is_gone && (takes_on || inherited.is_some())
                || self.has_moved(it, sites)
                || self.follows_a_file(change, it.entry))
        };
        let found = self.tool.knobs.iter().flat_map(|knob| sides.loosened(knob, self.tool.job));
        let is_adopting = takes_on && self.tool.job == Job::Lint;
        found.filter(counts).map(|it| self.candidate(&it, is_adopting)).collect()
    }

    fn candidate(&self, loosening: &Loosening<'_, '_>, is_adopting: bool) -> Candidate {
        let Loosening { entry, what, .. } = loosening;
        let scope =
            if entry.scope.is_empty() { String::new() } else { format!(" for `{}`", entry.scope) };
        let about = format!(
            "{} {}",
            entry.scope,
            if entry.key.contains("per_file") {
                format!("{} {}", entry.key, entry.value)
            } else {
                String::new()
            }
        );
        let is_for_tests = matches!(self.tool.job, Job::Lint | Job::Types)
            && (contains_any(&about, "test spec __init__ .svg .d.ts")
                || entry.file.path().split(['/', '.']).any(|it| listed("test tests spec e2e", it)));
        let message = format!("this change {what}{scope} in the settings of {}", self.tool.name);
        let severity =
            if is_for_tests || is_adopting { Severity::Warning } else { Severity::Review };
        Candidate::new(&CONFIG_LOOSENED, &entry.file, entry.span, message).at_most(severity)
    }

    /// The files below the folder that `job` should read: tests for a test runner, else the rest.
    fn subjects(&self, change: &Change<'a>, job: Job) -> Vec<(Option<&'a str>, &'a str)> {
        const ASIDE: &[&str] = &[
            "build",
            "out",
            "coverage",
            "docs",
            "examples",
            "benchmarks",
            "scripts",
            "migrations",
            "alembic",
            "public",
            "static",
        ];
        let is_subject = |file: &File<'_>| {
            let path = file.path();
            let below = path.strip_prefix(self.folder).unwrap_or(path);
            listed(self.tool.reads, paths::extension(path))
                && if job == Job::Tests {
                    paths::is_test(file.name()) && file.name() != "conftest.py"
                } else {
                    !paths::is_test(below)
                }
                && !(paths::is_below(below, ASIDE)
                    || paths::is_fixture(path)
                    || paths::is_generated(path)
                    || paths::is_vendored(path))
                && !contains_any(path, ".config. .d.ts /. setup.py")
                && !path.starts_with('.')
        };
        let moves: Vec<_> = change
            .all_edits()
            .filter_map(|edit| edit.both().map(|(old, new)| (old.path(), new.path())))
            .collect();
        let old_path = |path: &'a str| {
            change
                .base
                .file(path)
                .map(|_| path)
                .or_else(|| Some(moves.iter().find(|it| it.1 == path)?.0))
        };
        change
            .head
            .files(self.folder)
            .filter(is_subject)
            .map(|file| (old_path(file.path()), file.path()))
            .collect()
    }

    /// Whether a TypeScript project comes or goes beside the main one, which loses nothing by that.
    fn is_side_project(&self) -> bool {
        let ([Some(path), None] | [None, Some(path)]) = self.paths() else { return false };
        self.tool.name == "typescript" && paths::name(path) != "tsconfig.json"
    }

    /// Whether the tool already ran on this folder, with no settings there.
    fn was_in_use(&self, change: &Change<'a>) -> bool {
        const NAMES: &str =
            "pyproject.toml package.json requirements* Makefile tox.ini .pre-commit-config.yaml";
        let mut files = change.base.files(self.folder);
        let names_it = |file: File<'_>| {
            let is_near = [self.folder, ""].contains(&paths::folder(file.path()));
            (is_near && is_named(NAMES, file.name())
                || file.path().starts_with(".github/workflows/"))
                && file.text().split(|c: char| !c.is_alphanumeric()).any(|word| {
                    word == self.tool.name || word == "cov" && self.tool.name == "coverage"
                })
                || is_near && file.name().contains(self.tool.name)
        };
        files.any(|file| listed(self.tool.reads, paths::extension(file.path())))
            && (self.tool.name == "pytest"
                || config_above(change.base, self.tool, self.folder).is_some()
                || change.base.files("").any(names_it))
    }

    /// Whether settings that are gone have nothing left to check, or another that checks it.
    fn is_handed_over(&self, change: &Change<'a>, sites: &[Self]) -> bool {
        let is_equal = |tool: &Tool| {
            let kind = |job| if job == Job::Coverage { Job::Tests } else { job };
            kind(tool.job) == kind(self.tool.job) && tool.reads.get(..2) == self.tool.reads.get(..2)
        };
        let takes_over = |site: &Self| {
            let is_new =
                |it: &Entry<'_>| !entries_of(&site.before).iter().any(|old| old.says_the_same(it));
            is_equal(site.tool)
                && site.after.is_some()
                && (site.before.is_none() || entries_of(&site.after).iter().any(is_new))
        };
        !change
            .head
            .files(self.folder)
            .any(|file| listed(self.tool.reads, paths::extension(file.path())))
            || sites.iter().any(takes_over)
            || config_above(change.head, self.tool, self.folder).is_some()
    }

    /// Whether the tool checks next to nothing once `file` is gone.
    fn needs(&self, file: &File<'_>) -> bool {
        is_named("tsconfig.json eslint.config.* .eslintrc* biome.*", file.name())
    }

    /// Whether the entry is an old one for a file that has moved.
    fn follows_a_file(&self, change: &Change<'a>, entry: &Entry<'_>) -> bool {
        let path = |name| paths::join(self.folder, name).unwrap_or_default();
        entries_of(&self.before).iter().any(|old| {
            old.value == entry.value
                && old.name != entry.name
                && change.moved(&path(&old.name)) == path(&entry.name)
        })
    }

    /// Whether the entry only came from, or went to, another file of the change.
    fn has_moved(&self, loosening: &Loosening<'_, '_>, sites: &[Self]) -> bool {
        let entry = loosening.entry;
        let others = sites.iter().filter(|site| {
            !std::ptr::eq(*site, self)
                && (site.tool.job, site.tool.reads) == (self.tool.job, self.tool.reads)
        });
        others.into_iter().any(|site| {
            let is_alike = |it: &Entry<'_>| {
                it.value == entry.value
                    && (it.name == entry.name
                        || site.tool.name != self.tool.name && !listed("true false", &it.value)
                        || it.key.contains("ignore"))
            };
            let [was, is] =
                [&site.before, &site.after].map(|it| entries_of(it).iter().any(is_alike));
            if loosening.is_gone { is && !was } else { was && !is }
        })
    }
}
