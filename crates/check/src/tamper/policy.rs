//! Pawl's own policy, loosened.

use std::collections::BTreeSet;

use pawl_core::{Config, Gate, Rule, Severity, ToolConfig};
use pawl_index::{File, paths};
use pawl_syntax::{Kind, Span};

use crate::candidate::Candidate;
use crate::change::{Change, Edit};
use crate::policy::{List, Origin, Pattern, Policy, is_known_tool, says_generated};
use crate::table::{self, Check, Report, Run};

pub(crate) static CHECK: Check = Check { rules: &[&POLICY_LOOSENED], run: Run::Change(run) };

static POLICY_LOOSENED: Rule = Rule {
    gate: Gate::Tamper,
    name: "policy-loosened",
    severity: Severity::Review,
    summary: "The change makes Pawl itself look at less.",
    explanation: "\
A gate is switched off, a rule is lowered, a tool, the set-up, the sandbox or the trunk is changed, or files are newly ignored or \
called generated. The change is still judged by the base's policy, but every later one would not be.

Tightening the policy passes, and takes effect at once.",
    example: "\
--- .pawl/config.toml
 [gates]
+secrets = false",
    help: "restore the policy, and mend what it finds",
};

fn run(change: &Change<'_>) -> Report {
    let mut found = settings(change);
    found.extend(patterns(change));
    found.extend(change.all_edits().filter_map(|edit| header(change.policy, &edit)));
    found.into()
}

fn settings(change: &Change<'_>) -> Vec<Candidate> {
    let Policy { base, head } = change.policy;
    let file = change.head.file(Config::PATH).or_else(|| change.base.file(Config::PATH));
    let Some(file) = file.filter(|_| base.config != head.config) else { return Vec::new() };
    let flag = |key: &str, message: String| {
        Candidate::new(&POLICY_LOOSENED, &file, key_span(&file, key), message)
    };

    let gates =
        Gate::ALL.iter().filter(|&&gate| base.config.enables(gate) && !head.config.enables(gate));
    let mut found: Vec<_> = gates
        .map(|gate| flag(gate.name(), format!("this change switches off the gate `{gate}`")))
        .collect();
    for rule in table::rules() {
        let after = head.severity(rule, rule.severity);
        if after < base.severity(rule, rule.severity) {
            let after = after.map_or("off".to_owned(), |severity| severity.to_string());
            found.push(flag(rule.name, format!("this change lowers `{rule}` to `{after}`")));
        }
    }
    if let (Some(before), Some(after)) = (&base.config.trunk, &head.config.trunk)
        && before != after
    {
        found.push(flag(
            "trunk",
            format!("this change moves the trunk from `{before}` to `{after}`"),
        ));
    }
    let names: BTreeSet<_> = base.config.tools.keys().chain(head.config.tools.keys()).collect();
    for name in names {
        // More time, or less, weakens nothing.
        let [before, after] = [base, head].map(|side| {
            side.config
                .tools
                .get(name)
                .map(|it| ToolConfig { timeout: None, ..it.get_ref().clone() })
        });
        let is_weaker = match (&before, &after) {
            (Some(before), _) if !before.enabled => false,
            (Some(before), _) if before.run.is_some() => Some(before) != after.as_ref(),
            (_, after) => {
                is_known_tool(name)
                    && after.as_ref().is_some_and(|it| !it.enabled || it.run.is_some())
            }
        };
        found.extend(is_weaker.then(|| {
            flag(name, format!("this change removes or alters the tool `{name}`"))
                .key(format!("{name} {after:?}"))
        }));
    }
    if head.config.setup.is_some() && head.config.setup != base.config.setup {
        found.push(
            flag("setup", "this change sets the command that runs before every tool".to_owned())
                .key(format!("{:?}", head.config.setup)),
        );
    }
    if head.config.sandbox.network && !base.config.sandbox.network {
        found.push(flag(
            "network",
            "this change lets the project's tools reach the network".to_owned(),
        ));
    }
    if base.config.goals.serve.is_some() && head.config.goals != base.config.goals {
        found.push(
            flag("serve", "this change alters the application that goals are tried on".to_owned())
                .key(format!("{:?}", head.config.goals)),
        );
    }
    let [before, after] = [base, head].map(|side| &side.config.routes);
    let guards = after.guards.iter().filter(|name| !before.guards.contains(name));
    found.extend(
        guards.map(|name| flag("guards", format!("this change counts `{name}` as a guard"))),
    );
    if before.openapi.is_some() && after.openapi != before.openapi {
        let message = "this change alters the command that lists the routes".to_owned();
        found.push(flag("openapi", message).key(format!("{:?}", after.openapi)));
    }
    if head.config.complexity.max > base.config.complexity.max {
        found.push(flag(
            "max",
            format!("this change raises the limit of complexity to {}", head.config.complexity.max),
        ));
    }
    if head.config.coverage < base.config.coverage {
        let share = head.config.coverage.unwrap_or_default();
        found.push(flag(
            "coverage",
            format!("this change lowers the required coverage to {share}%"),
        ));
    }
    if head.config.tests < base.config.tests {
        found.push(flag("tests", "this change no longer runs all tests".to_owned()));
    }
    found
}

fn key_span(file: &File<'_>, key: &str) -> Span {
    let mut pairs = file.root().into_iter().flat_map(|root| root.find(Kind::Pair));
    pairs.find(|pair| pair.label().ends_with(key)).map(pawl_syntax::Node::span).unwrap_or_default()
}

fn patterns(change: &Change<'_>) -> Vec<Candidate> {
    let Policy { base, head } = change.policy;
    let is_in = |pattern: &Pattern, all: &[Pattern]| {
        all.iter().any(|it| {
            (it.list, it.folder(), &it.text) == (pattern.list, pattern.folder(), &pattern.text)
        })
    };
    let added = head
        .patterns
        .all
        .iter()
        .filter(|it| !it.text.starts_with('!') && !is_in(it, &base.patterns.all));
    let exceptions = base
        .patterns
        .all
        .iter()
        .filter(|it| it.text.starts_with('!') && !is_in(it, &head.patterns.all));
    let hides_a_file = |list| {
        let is_hidden = |file: &File<'_>| {
            head.patterns.covers(list, file.path()) && !base.patterns.covers(list, file.path())
        };
        change
            .head
            .files("")
            .any(|file| is_hidden(&file) && change.policy.origin(&file, None) == Origin::Written)
    };
    let added = added.map(|pattern| (change.head, pattern));
    let loosened =
        added.chain(exceptions.map(|pattern| (change.base, pattern))).filter(|(_, pattern)| {
            // `.gitattributes` mostly serves other programs, so it counts only by its effect.
            !(pattern.is_attribute() || pattern.text.starts_with('!')) || hides_a_file(pattern.list)
        });
    let found = loosened.filter_map(|(index, pattern)| {
        let text = pattern.text.trim_start_matches('!');
        let message = match pattern.list {
            List::Ignored => format!("this change hides `{text}` from every gate"),
            List::Generated => {
                format!("this change calls `{text}` generated, which hides it from most gates")
            }
        };
        Some(Candidate::new(&POLICY_LOOSENED, &index.file(&pattern.path)?, pattern.span, message))
    });
    found.collect()
}

/// A source file that people wrote until now says that a program wrote it.
fn header(policy: &Policy, edit: &Edit<'_>) -> Option<Candidate> {
    let (base, head) = edit
        .both()
        .filter(|(_, head)| head.language().is_some_and(pawl_syntax::Language::is_code))?;
    (says_generated(head) && policy.origin(head, Some(base)) == Origin::Written).then(|| {
        let message = "this change marks the file as generated, which hides it from most gates";
        let candidate = Candidate::new(&POLICY_LOOSENED, head, head.line_span(0), message);
        // A generator that starts to sign its work leaves other output beside it.
        let mut siblings =
            head.index().files(paths::folder(head.path())).filter(|it| it.path() != head.path());
        let is_among_others = siblings.any(|it| paths::is_generated(it.path()));
        candidate
            .help("remove the mark, unless a program now writes this file")
            .at_most(if is_among_others { Severity::Warning } else { Severity::Review })
    })
}
