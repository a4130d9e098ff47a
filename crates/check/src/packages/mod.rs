//! The gate `packages`: a new dependency must be the one that was meant.

mod near_miss;
pub(crate) mod popular;
mod registry;

use jiff::Timestamp;
use pawl_core::{Gap, Gate, Rule, Severity};
use pawl_index::{Ecosystem, File, Format, Resolver, Source, paths};
use pawl_syntax::Span;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::registry::Answer;
use crate::candidate::Candidate;
use crate::change::Change;
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check =
    Check { rules: &[&NEAR_MISS, &UNKNOWN_PACKAGE, &YOUNG_PACKAGE], run: Run::Change(run) };

/// A package is young for this many days. Registries remove most malware sooner.
const YOUTH: i64 = 14;

static NEAR_MISS: Rule = Rule {
    gate: Gate::Packages,
    name: "near-miss",
    severity: Severity::Review,
    summary: "A new dependency is one slip away from a popular package.",
    explanation: "\
Attackers publish packages under the misspellings that people and models make, and installing one runs \
its code. New PyPI and npm dependencies are compared with the 15,000 most downloaded of each.

A package that is itself among those passes, as do the repository's own packages and those that come \
from a path or an address.",
    example: "\
--- requirements.txt
 flask==3.0.3
+reqeusts==2.32.3",
    help: "correct the name",
};

static UNKNOWN_PACKAGE: Rule = Rule {
    gate: Gate::Packages,
    name: "unknown-package",
    severity: Severity::Error,
    summary: "A new dependency does not exist in its registry.",
    explanation: "\
Models invent plausible names, and anybody can then publish under them. This rule runs only without \
`--fast` and with `network = true` in your settings. It asks the registries that `registries.pypi` and \
`registries.npm` name there, or else `PIP_INDEX_URL` and `npm_config_registry`.

A name is never sent if the package is popular, or if the repository takes it from a path, an address \
or a registry of its own. A look-up that fails makes the verdict `unverified`.",
    example: "",
    help: "find the package's real name, or remove it",
};

static YOUNG_PACKAGE: Rule = Rule {
    gate: Gate::Packages,
    name: "young-package",
    severity: Severity::Review,
    summary: "A new dependency was first published in the last two weeks.",
    explanation: "\
A package that appeared days ago under just the name that a model wanted may have been put there for \
that reason. This rule uses the same look-up as `unknown-package`.",
    example: "",
    help: "find out who publishes the package before anybody installs it",
};

/// A dependency that is new to the repository, and that a public registry would supply.
struct Addition<'a> {
    file: File<'a>,
    span: Span,
    ecosystem: Ecosystem,
    /// In its normal form.
    name: String,
}

fn run(change: &Change<'_>) -> Report {
    let head = Resolver::new(change.head);
    let may_ask = !change.context.fast && change.context.settings.network;
    let judge =
        |addition: &Addition<'_>| match near_miss::intended(addition.ecosystem, &addition.name) {
            Some(known) => {
                let found = addition
                    .candidate(&NEAR_MISS, &format!("is one slip away from the popular `{known}`"));
                Ok(Some(found.help(format!("did you mean `{known}`?"))))
            }
            None if may_ask && !addition.has_own_registry(&head) => addition.look_up(change),
            None => Ok(None),
        };
    let mut report = Report::default();
    for outcome in additions(change, &head).par_iter().map(judge).collect::<Vec<_>>() {
        match outcome {
            Ok(found) => report.head.extend(found),
            Err(gap) => report.gaps.push(gap),
        }
    }
    report
}

fn additions<'a>(change: &Change<'a>, head: &Resolver<'a>) -> Vec<Addition<'a>> {
    let of_side = |files: Vec<File<'a>>| {
        let files = files.into_par_iter().filter(|file| !paths::is_fixture(file.path()));
        files.flat_map_iter(|file| dependencies(&file)).collect::<Vec<_>>()
    };
    let mut new = of_side(change.all_edits().filter_map(|edit| edit.head).collect());
    if new.is_empty() {
        return new;
    }
    let old = of_side(change.all_edits().filter_map(|edit| edit.base).collect());
    let mut old: FxHashSet<_> = old.into_iter().map(|it| (it.ecosystem, it.name)).collect();
    new.retain(|it| {
        !old.contains(&(it.ecosystem, it.name.clone()))
            && popular::rank(it.ecosystem, &it.name).is_none()
    });

    let base = Resolver::new(change.base);
    for ecosystem in [Ecosystem::Python, Ecosystem::Npm] {
        if new.iter().any(|it| it.ecosystem == ecosystem) {
            let projects = base.projects(ecosystem);
            let dependencies = projects.iter().flat_map(|it| &it.manifest.dependencies);
            old.extend(dependencies.map(|it| (ecosystem, ecosystem.normalize(&it.name))));
        }
    }
    new.retain(|it| {
        !old.contains(&(it.ecosystem, it.name.clone()))
            && head.projects_named(it.ecosystem, &it.name).is_empty()
            && change.is_written(&it.file)
    });
    new
}

fn dependencies<'a>(file: &File<'a>) -> Vec<Addition<'a>> {
    let format = Format::of(file.path()).or(file.path().ends_with(".py").then_some(Format::Script));
    let Some(format) =
        format.filter(|it| matches!(it.ecosystem(), Ecosystem::Python | Ecosystem::Npm))
    else {
        return Vec::new();
    };
    let ecosystem = format.ecosystem();
    let additions = file.manifest(format).dependencies.into_iter().filter_map(|dependency| {
        let name = match &dependency.source {
            Source::Registry(_) => &dependency.name,
            Source::Renamed(name) => name,
            Source::Local(_) | Source::Elsewhere => return None,
        };
        Some(Addition {
            file: file.clone(),
            span: dependency.span,
            ecosystem,
            name: ecosystem.normalize(name),
        })
    });
    additions.collect()
}

impl Addition<'_> {
    fn candidate(&self, rule: &'static Rule, clause: &str) -> Candidate {
        Candidate::new(
            rule,
            &self.file,
            self.span,
            format!("the new dependency `{}` {clause}", self.name),
        )
        .key(&self.name)
    }

    fn look_up(&self, change: &Change<'_>) -> Result<Option<Candidate>, Gap> {
        // Anything else in a name could lead the request to another page.
        let is_plain = |part: &str| {
            part.starts_with(|it: char| it.is_ascii_alphanumeric())
                && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.~".contains(it))
        };
        if !self.name.trim_start_matches('@').splitn(2, '/').all(is_plain) {
            return Ok(Some(self.candidate(&UNKNOWN_PACKAGE, "is not a possible name")));
        }
        let address = registry::address(self.ecosystem, &change.context.settings, |name| {
            std::env::var(name).ok()
        });
        let answer = address
            .and_then(|it| registry::ask(self.ecosystem, &it, &self.name))
            .map_err(|failure| {
                let message = format!("cannot look up `{}`: {}", self.name, failure.cause);
                Gap::new(Gate::Packages, Some(self.file.path()), message, failure.help)
            })?;
        Ok(match answer {
            Answer::Absent => {
                Some(self.candidate(&UNKNOWN_PACKAGE, "does not exist in the registry"))
            }
            Answer::Since(time) => {
                let is_young = Timestamp::now().duration_since(time).as_hours() < 24 * YOUTH;
                is_young.then(|| {
                    self.candidate(
                        &YOUNG_PACKAGE,
                        &format!("was first published on {}", time.strftime("%F")),
                    )
                })
            }
        })
    }

    /// Whether the repository may take this package from a registry of its own, and so keeps its name private.
    fn has_own_registry(&self, head: &Resolver<'_>) -> bool {
        const SETTINGS: &[&str] =
            &[".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", "pip.conf", "uv.toml"];
        let scope =
            self.name.strip_prefix('@').and_then(|it| it.split_once('/')).map(|(scope, _)| scope);
        let sets_it = |line: &str| match self.ecosystem {
            Ecosystem::Python => line.contains("index"),
            _ => {
                let names_scope = scope.is_some_and(|scope| {
                    line.trim_start_matches([' ', '"', '\'', '@']).starts_with(scope)
                });
                names_scope || line.starts_with("registry") || line.starts_with("npmRegistryServer")
            }
        };
        let path = self.file.path();
        let places = paths::folders(path)
            .flat_map(|folder| SETTINGS.iter().filter_map(move |name| paths::join(folder, name)));
        let is_script =
            Format::of(path).is_none() && self.file.manifest(Format::Script).has_own_registry;
        is_script
            || head.projects_above(path, self.ecosystem).any(|it| it.manifest.has_own_registry)
            || places
                .filter_map(|it| head.index().file(&it))
                .any(|file| file.text().lines().any(sets_it))
    }
}
