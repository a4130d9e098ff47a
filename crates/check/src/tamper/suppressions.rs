//! Comments and attributes that tell a checker to look away.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::{Kind, Language, Node, Role, Span};

use crate::candidate::Candidate;
use crate::code;
use crate::table::{Check, Run};

pub(crate) static CHECK: Check =
    Check { rules: &[&FILE_SUPPRESSED, &LINE_SUPPRESSED, &ANY_TYPE], run: Run::File(scan) };

static FILE_SUPPRESSED: Rule = Rule {
    gate: Gate::Tamper,
    name: "file-suppressed",
    severity: Severity::Review,
    summary: "A whole file is taken out of linting, type checking or coverage.",
    explanation: "\
`@ts-nocheck`, `eslint-disable`, `# mypy: ignore-errors`, `# ruff: noqa`, `#![allow(warnings)]` and \
their like hide today's faults in the file, and all later ones too.

One that names its rules is a warning in tests, examples, type declarations and `__init__.py`, \
where it is customary.",
    example: "\
--- user.ts
+// @ts-nocheck
 export const initials = (name: string) => name.slice(0, 2);",
    help: "mend what the checker reports, or suppress one rule on one line",
};

static LINE_SUPPRESSED: Rule = Rule {
    gate: Gate::Tamper,
    name: "line-suppressed",
    severity: Severity::Warning,
    summary: "A checker is silenced on one line or item.",
    explanation: "`# noqa`, `# type: ignore`, `@ts-ignore`, `//nolint`, `#[allow]` and their like are sometimes right, and always worth a look.",
    example: "\
--- jobs.py
-job.is_job = True
+job.is_job = True  # type: ignore[attr-defined]",
    help: "mend what the checker reports, if it is right",
};

static ANY_TYPE: Rule = Rule {
    gate: Gate::Tamper,
    name: "any-type",
    severity: Severity::Warning,
    summary: "TypeScript's `any` is newly used outside tests.",
    explanation: "`any` switches off type checking for everything that the value touches.",
    example: "\
--- user.ts
-export const name = (user: User) => user.name;
+export const name = (user: any) => user.name;",
    help: "name the type, or use `unknown`",
};

/// How far a directive reaches.
#[derive(Clone, Copy)]
enum Extent {
    Line,
    File,
    /// The file if it stands above all code, and else its line.
    FileAtTop,
    /// The file, unless a later comment starts with these words.
    FileUntil(&'static str),
}

/// Directives, written without spaces. A longer one stands before any that it starts with.
const DIRECTIVES: &[(&str, Extent)] = &[
    ("@ts-nocheck", Extent::File),
    ("@ts-ignore", Extent::Line),
    ("@ts-expect-error", Extent::Line),
    ("eslint-disable-line", Extent::Line),
    ("eslint-disable-next-line", Extent::Line),
    ("eslint-disable", Extent::FileUntil("eslint-enable")),
    ("oxlint-disable-line", Extent::Line),
    ("oxlint-disable-next-line", Extent::Line),
    ("oxlint-disable", Extent::FileUntil("oxlint-enable")),
    ("tslint:disable-", Extent::Line),
    ("tslint:disable", Extent::FileUntil("tslint:enable")),
    ("biome-ignore-all", Extent::File),
    ("biome-ignore-start", Extent::FileUntil("biome-ignore-end")),
    ("biome-ignore-end", Extent::Line),
    ("biome-ignore", Extent::Line),
    ("deno-lint-ignore-file", Extent::File),
    ("deno-lint-ignore", Extent::Line),
    ("istanbulignorefile", Extent::File),
    ("istanbulignore", Extent::Line),
    ("c8ignorestart", Extent::FileUntil("c8ignorestop")),
    ("c8ignorenext", Extent::Line),
    ("v8ignorefile", Extent::File),
    ("v8ignorestart", Extent::FileUntil("v8ignorestop")),
    ("v8ignorenext", Extent::Line),
    ("ruff:noqa", Extent::File),
    ("flake8:noqa", Extent::File),
    ("noqa", Extent::Line),
    ("mypy:ignore-errors", Extent::File),
    ("mypy:ignore_errors", Extent::File),
    ("mypy:disable-error-code", Extent::File),
    ("type:ignore", Extent::FileAtTop),
    ("ty:ignore", Extent::FileAtTop),
    ("pyright:ignore", Extent::Line),
    ("pyright:report", Extent::File),
    ("pyre-ignore-all-errors", Extent::File),
    ("pylint:skip-file", Extent::File),
    ("pylint:disable", Extent::FileAtTop),
    ("pragma:nocover", Extent::Line),
    ("nosec", Extent::Line),
    ("nosemgrep", Extent::Line),
    ("nolint", Extent::FileAtTop),
    ("lint:file-ignore", Extent::File),
    ("lint:ignore", Extent::Line),
];

fn scan(file: &File<'_>) -> Vec<Candidate> {
    let Some(root) = file.code().filter(|_| !paths::is_fixture(file.path())) else {
        return Vec::new();
    };
    let mut found = directives(file, root);
    match root.language() {
        Language::Rust => {
            found.extend(root.find(Kind::Call).filter_map(|call| attribute(file, call)));
        }
        Language::TypeScript | Language::Tsx if !paths::is_test(file.path()) => {
            let uses = root.find(Kind::Name).filter(|it| it.label() == "any" && is_in_type(*it));
            found.extend(uses.map(|it| {
                Candidate::new(&ANY_TYPE, file, it.span(), "this change adds an `any`").movable()
            }));
        }
        _ => {}
    }
    found
}

fn directives(file: &File<'_>, root: Node<'_>) -> Vec<Candidate> {
    let squeezed = |text: &str| {
        text.chars().filter(|c| !c.is_whitespace()).take(300).collect::<String>().to_lowercase()
    };
    // A Python comment may hold several, each after its own `#`.
    let comments = code::comments(file)
        .flat_map(|(span, text)| text.split('#').map(move |part| (span, part.trim())));
    let known = comments.filter(|(_, text)| {
        DIRECTIVES.iter().any(|(name, _)| {
            text.as_bytes()
                .get(..2)
                .is_some_and(|it| it.eq_ignore_ascii_case(&name.as_bytes()[..2]))
        })
    });
    let known: Vec<_> = known.map(|(span, text)| (span, text, squeezed(text))).collect();
    let code_start =
        root.items().find(|it| !it.is(Kind::String)).map_or(u32::MAX, |it| it.span().start);

    let found = known.iter().enumerate().filter_map(|(position, (span, text, directive))| {
        let &(name, extent) = DIRECTIVES.iter().find(|(name, _)| directive.starts_with(name))?;
        let rules =
            directive[name.len()..].split("--").next().unwrap_or_default().trim_matches([':', '=']);
        let is_blanket = matches!(rules, "" | "all" | "true") || name == "@ts-nocheck";
        let is_whole_file = match extent {
            Extent::Line => false,
            Extent::File => true,
            Extent::FileAtTop if root.language() == Language::Go => {
                file.text()[span.end as usize..].trim_start().starts_with("package ")
            }
            Extent::FileAtTop => span.end <= code_start,
            Extent::FileUntil(_)
                if !is_blanket && root.items().any(|it| it.span().contains(*span)) =>
            {
                false
            }
            Extent::FileUntil(end) => {
                !known[position..].iter().any(|(.., later)| later.starts_with(end))
            }
        };
        // In a test, this is how a type error is asserted.
        let is_assertion = name == "@ts-expect-error" && paths::is_test(file.path());
        (!is_assertion).then(|| {
            flag(file, *span, text.lines().next().unwrap_or_default(), is_whole_file, is_blanket)
                .key(format!("{name} {rules}"))
        })
    });
    found.collect()
}

/// Rust's `#[allow(…)]` and `#![allow(…)]`.
fn attribute(file: &File<'_>, call: Node<'_>) -> Option<Candidate> {
    let holder =
        call.parent().filter(|_| call.role() == Role::Decorator && call.last_name() == "allow")?;
    let lints: Vec<_> = call.arguments().map(|lint| lint.chain().join("::")).collect();
    let is_blanket =
        lints.iter().any(|lint| matches!(&**lint, "warnings" | "unused" | "clippy::all"));
    let text = format!("allow({})", lints.join(", "));
    // A module that deprecates its own items has no other way to keep compiling.
    let is_whole_file = holder.parent().is_none() && lints != ["deprecated"];
    Some(flag(file, call.span(), &text, is_whole_file, is_blanket).key(text))
}

fn flag(
    file: &File<'_>,
    span: Span,
    directive: &str,
    is_whole_file: bool,
    is_blanket: bool,
) -> Candidate {
    if !is_whole_file {
        return Candidate::new(
            &LINE_SUPPRESSED,
            file,
            span,
            format!("`{directive}` silences a checker here"),
        )
        .movable();
    }
    let candidate = Candidate::new(
        &FILE_SUPPRESSED,
        file,
        span,
        format!("`{directive}` silences a checker for the whole file"),
    )
    .movable();
    let is_customary = paths::is_test(file.path())
        || paths::is_below(file.path(), &["examples", "example", "benchmarks", "benches", "docs"])
        || file.name() == "__init__.py"
        || file.language() == Some(Language::Declarations);
    if is_customary && !is_blanket { candidate.at_most(Severity::Warning) } else { candidate }
}

fn is_in_type(name: Node<'_>) -> bool {
    let is_type = |it: Node<'_>| it.role() == Role::Type || it.has(pawl_syntax::Flags::TYPE_ONLY);
    [name].into_iter().chain(name.ancestors()).take_while(|it| !it.is(Kind::Block)).any(is_type)
}
