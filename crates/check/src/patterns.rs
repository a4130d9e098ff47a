//! Gate `patterns`: the repository's own structural rules, in ast-grep's format.

use std::path::Path;

use ast_grep_config::{CombinedScan, DeserializeEnv, GlobalRules, RuleCollection, RuleConfig};
use ast_grep_language::{Language, LanguageExt, SupportLang};
use pawl_core::{Gap, Gate, Rule, Severity};
use pawl_index::{File, Index, paths};
use pawl_syntax::{Node, Span};
use rayon::prelude::*;

use crate::candidate::Candidate;
use crate::change::Change;
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check =
    Check { rules: &[&PATTERN_MATCHED, &PATTERN_REMOVED], run: Run::Change(run) };

static PATTERN_MATCHED: Rule = Rule {
    gate: Gate::Patterns,
    name: "pattern-matched",
    severity: Severity::Error,
    summary: "New code matches one of the repository's own rules.",
    explanation: "\
The rules are ast-grep's YAML, in `.pawl/rules` or in the folders that `sgconfig.yml` names, for \
Python, JavaScript, TypeScript, Go and Rust. A rule of severity `error` blocks, and so does one in \
`.pawl/rules` that names no severity. Any other is a warning. A rule that cannot be read makes the \
verdict `unverified`.",
    example: "\
--- .pawl/rules/no-eval.yml
 id: no-eval
 language: python
 message: evaluating text runs whatever is in it
 rule: {pattern: eval($TEXT)}
--- config.py
+port = eval(text)",
    help: "write it in the way that the rule asks for",
};

static PATTERN_REMOVED: Rule = Rule {
    gate: Gate::Patterns,
    name: "pattern-removed",
    severity: Severity::Review,
    summary: "One of the repository's own rules is removed or altered.",
    explanation: "The change is still held to the base's rule, but no later one would be. Rewording its message or note passes.",
    example: "\
--- .pawl/rules/no-eval.yml
-id: no-eval
-language: python
-rule: {pattern: eval($TEXT)}",
    help: "restore the rule",
};

const FOLDER: &str = ".pawl/rules";

/// Each grammar costs build time and size, so only those of Pawl's own languages are built in.
const LANGUAGES: &[&str] = &[
    "python",
    "py",
    "javascript",
    "js",
    "jsx",
    "typescript",
    "ts",
    "tsx",
    "go",
    "golang",
    "rust",
    "rs",
];

/// One document of a file of rules.
struct Written<'a> {
    file: File<'a>,
    id: String,
    span: Span,
    /// Of all that decides what it matches and how much that matters.
    fingerprint: u64,
    language: String,
    has_severity: bool,
}

fn run(change: &Change<'_>) -> Report {
    let [old, new] = [change.base, change.head].map(|side| written(side, "ruleDirs"));
    let mut report = Report::default();
    let gone: Vec<_> =
        old.iter().filter(|old| new.iter().all(|it| it.fingerprint != old.fingerprint)).collect();
    report.head.extend(gone.iter().map(|it| {
        Candidate::new(
            &PATTERN_REMOVED,
            &it.file,
            it.span,
            format!("this change removes or alters the rule `{}`", it.id),
        )
    }));
    if old.is_empty() && files(change.head, "ruleDirs").is_empty() {
        return report;
    }

    let broken = files(change.head, "ruleDirs").into_iter().filter(|file| file.root().is_none());
    report.gaps.extend(broken.map(|file| unreadable(&file, "it is not valid YAML")));
    let mut rules = compile(change, new.iter(), &mut report.gaps);
    rules.extend(compile(change, gone.into_iter(), &mut Vec::new()));
    let rules = match RuleCollection::try_new(rules) {
        Ok(rules) => rules,
        Err(cause) => {
            return Report {
                gaps: vec![Gap::new(
                    Gate::Patterns,
                    None,
                    format!("a rule has a pattern of files that cannot be read: {cause}"),
                    "mend the rule",
                )],
                ..report
            };
        }
    };
    let edits = change.edits(|path| pawl_index::Ecosystem::of_source(path).is_some());
    let found: Vec<_> =
        edits.par_iter().flat_map_iter(|edit| scan(&rules, edit.head.as_ref())).collect();
    if !found.is_empty() {
        report.base =
            edits.par_iter().flat_map_iter(|edit| scan(&rules, edit.base.as_ref())).collect();
    }
    report.head.extend(found);
    report
}

/// The YAML files in the folders that `sgconfig.yml` lists under `key`, and in Pawl's own.
fn files<'a>(index: &'a Index, key: &str) -> Vec<File<'a>> {
    let config = ["sgconfig.yml", "sgconfig.yaml"].iter().find_map(|name| index.file(name));
    let listed = config
        .as_ref()
        .and_then(|file| file.root()?.items().next()?.get(key))
        .into_iter()
        .flat_map(Node::items);
    let mut folders: Vec<_> = listed
        .filter_map(|it| paths::join("", it.label()))
        .chain((key == "ruleDirs").then(|| FOLDER.to_owned()))
        .collect();
    folders.sort();
    folders.dedup();
    folders
        .iter()
        .flat_map(|folder| index.files(folder))
        .filter(|it| matches!(paths::extension(it.path()), "yml" | "yaml"))
        .collect()
}

fn written<'a>(index: &'a Index, key: &str) -> Vec<Written<'a>> {
    let mut all = Vec::new();
    for file in files(index, key) {
        let documents = file
            .root()
            .into_iter()
            .flat_map(Node::items)
            .filter(|it| !it.is(pawl_syntax::Kind::Null));
        all.extend(documents.map(|document| {
            let text = |key| document.get(key).map(|it| it.label().to_owned());
            let telling = document.items().filter(|it| {
                !matches!(it.label(), "message" | "note" | "url" | "fix" | "metadata" | "labels")
            });
            Written {
                file: file.clone(),
                id: text("id").unwrap_or(paths::stem(file.path()).to_owned()),
                span: document.span(),
                fingerprint: telling.map(Node::fingerprint).fold(0, u64::wrapping_add),
                language: text("language").unwrap_or_default().to_lowercase(),
                has_severity: text("severity").is_some(),
            }
        }));
    }
    all
}

fn compile<'w>(
    change: &Change<'_>,
    rules: impl Iterator<Item = &'w Written<'w>>,
    gaps: &mut Vec<Gap>,
) -> Vec<RuleConfig<SupportLang>> {
    let has_grammar = |it: &&Written<'_>| LANGUAGES.contains(&&*it.language);
    let utilities = written(change.head, "utilDirs");
    let utilities = utilities
        .iter()
        .filter(has_grammar)
        .filter_map(|it| ast_grep_config::from_str(it.text()).ok());
    let utilities = DeserializeEnv::<SupportLang>::parse_global_utils(utilities.collect())
        .unwrap_or_else(|_| GlobalRules::default());

    let mut compiled = Vec::new();
    for rule in rules {
        let language = rule.language.parse::<SupportLang>().ok();
        if language.is_some() && !has_grammar(&rule) {
            let unread = change.all_edits().find(|edit| {
                edit.head.is_some() && SupportLang::from_path(edit.path()) == language
            });
            gaps.extend(unread.map(|_| {
                unreadable(&rule.file, &format!("Pawl has no grammar for {}", rule.language))
            }));
            continue;
        }
        match ast_grep_config::from_yaml_string(rule.text(), &utilities) {
            Ok(configs) => compiled.extend(configs.into_iter().map(|mut config: RuleConfig<_>| {
                config.id.clone_from(&rule.id);
                if !rule.has_severity && rule.file.path().starts_with(FOLDER) {
                    config.severity = ast_grep_config::Severity::Error;
                }
                config
            })),
            Err(error) => {
                let causes =
                    std::iter::successors(Some::<&dyn std::error::Error>(&error), |it| it.source());
                gaps.push(unreadable(
                    &rule.file,
                    causes
                        .last()
                        .map(ToString::to_string)
                        .unwrap_or_default()
                        .lines()
                        .next()
                        .unwrap_or_default(),
                ));
            }
        }
    }
    compiled
}

impl Written<'_> {
    fn text(&self) -> &str {
        Span { start: self.file.line_span(self.span.start).start, end: self.span.end }
            .of(self.file.text())
    }
}

fn unreadable(file: &File<'_>, cause: &str) -> Gap {
    let help = "mend the rule, or run ast-grep itself through `[tools.NAME]`";
    Gap::new(
        Gate::Patterns,
        Some(file.path()),
        format!("a rule in `{}` cannot be used: {}", file.path(), pawl_secrets::redact(cause)),
        help,
    )
}

fn scan(rules: &RuleCollection<SupportLang>, file: Option<&File<'_>>) -> Vec<Candidate> {
    let Some(file) = file.map(File::reopened) else { return Vec::new() };
    let rules = rules.for_path(Path::new(file.path()));
    let Some(language) = rules.first().map(|it| it.language).filter(|_| file.tree().is_some())
    else {
        return Vec::new();
    };
    let (tree, scan) = (language.ast_grep(file.text()), CombinedScan::new(rules));
    let matches = scan
        .scan(&tree, false)
        .matches
        .into_iter()
        .flat_map(|(rule, nodes)| nodes.into_iter().map(move |node| (rule, node)));
    let found = matches.map(|(rule, node)| {
        let message = Some(rule.get_message(&node))
            .filter(|it| !it.is_empty())
            .unwrap_or("this matches the rule".to_owned());
        let code: String = node.text().split_whitespace().collect();
        let candidate = Candidate::new(
            &PATTERN_MATCHED,
            &file,
            node.range().into(),
            format!("{}: {message}", rule.id),
        );
        let candidate = candidate
            .key(format!("{} {}", rule.id, code.chars().take(80).collect::<String>()))
            .movable();
        let candidate =
            rule.note.iter().fold(candidate, |candidate, note| candidate.help(note.trim()));
        if matches!(rule.severity, ast_grep_config::Severity::Error) {
            candidate
        } else {
            candidate.at_most(Severity::Warning)
        }
    });
    found.collect()
}
