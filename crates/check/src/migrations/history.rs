//! Migrations that change after they may have run.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, Index, paths};
use pawl_syntax::{Kind, Node, Role, Span};

use super::{is_migration, may_be_migration, sql, upward};
use crate::candidate::Candidate;
use crate::change::{Change, Edit};
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check = Check { rules: &[&MIGRATION_REWRITTEN], run: Run::Change(run) };

static MIGRATION_REWRITTEN: Rule = Rule {
    gate: Gate::Migrations,
    name: "migration-rewritten",
    severity: Severity::Review,
    summary: "An existing migration is edited, renumbered or deleted.",
    explanation: "\
A database that has run it will not run it again, and so drifts from a new one.

Changes to comments, layout, imports, type annotations and the way down pass, and so do moving the \
whole folder and deleting what a squashed Django migration replaces.",
    example: "\
--- migrations/0001_init.sql
-CREATE TABLE posts (id bigint PRIMARY KEY);
+CREATE TABLE posts (id bigint PRIMARY KEY, slug text);",
    help: "restore it, and put the change in a new migration",
};

fn run(change: &Change<'_>) -> Report {
    let mut edits = change.edits(may_be_migration);
    // A migration that moves and is reformatted at once is known by its name alone.
    let added: Vec<_> =
        edits.iter().filter(|it| it.base.is_none()).filter_map(|it| it.head.clone()).collect();
    for Edit { base, head } in edits.iter_mut().filter(|it| it.head.is_none()) {
        let is_same = |new: &&File<'_>| {
            base.as_ref().is_some_and(|old| (old.name(), number(old)) == (new.name(), number(new)))
        };
        *head = added.iter().find(is_same).cloned();
    }
    edits.iter().flat_map(|edit| compare(edit, change.head)).collect::<Vec<_>>().into()
}

fn compare(edit: &Edit<'_>, index: &Index) -> Vec<Candidate> {
    let Some(base) = edit.base.as_ref().filter(|base| is_migration(base) && !is_repeatable(base))
    else {
        return Vec::new();
    };
    let flag = |file, span, verb| {
        Candidate::new(
            &MIGRATION_REWRITTEN,
            file,
            span,
            format!("this change {verb} a migration that may already have run"),
        )
    };
    let Some(head) = &edit.head else {
        return (!is_squashed(base, index))
            .then(|| flag(base, Span::default(), "deletes"))
            .into_iter()
            .collect();
    };
    let Some((old, new)) = substance(base).zip(substance(head)) else { return Vec::new() };
    let same = old.iter().zip(&new).take_while(|(old, new)| old.0 == new.0).count();
    if same < old.len().max(new.len()) {
        let span = new.get(same).or(new.last()).map_or(Span::default(), |(_, span)| *span);
        return vec![flag(head, span, "edits").key(head.id())];
    }
    // Alembic knows a migration by an id in the file, and the other tools by its name.
    let is_renumbered = number(base) != number(head) && !base.text().contains("down_revision");
    is_renumbered.then(|| flag(head, Span::default(), "renumbers")).into_iter().collect()
}

/// What the migration does on the way up, as words.
fn substance(file: &File<'_>) -> Option<Vec<(String, Span)>> {
    if file.language().is_none() {
        let tokens = sql::tokens(file.text()).into_iter().filter(|token| token.text != ";");
        return Some(
            tokens
                .map(|it| {
                    (
                        if it.text.starts_with('\'') {
                            it.text.to_owned()
                        } else {
                            it.text.to_lowercase()
                        },
                        it.span,
                    )
                })
                .collect(),
        );
    }
    let is_step = |node: &Node<'_>| {
        let is_chain = node
            .child(Role::Target)
            .is_some_and(|it| matches!(it.label(), "revision" | "down_revision"));
        (node.is(Kind::Call) && node.last_name() != "require" || is_chain)
            && !node.ancestors().any(|it| it.is(Kind::Call))
    };
    let parts =
        upward(file.code()?).filter(is_step).flat_map(|step| upward(step.value().unwrap_or(step)));
    // Owners are left out, since they follow how a library is imported.
    let parts = parts.filter(|it| {
        matches!(it.kind(), Kind::String | Kind::Number | Kind::Bool | Kind::Pair)
            || it.role() == Role::Callee
    });
    Some(parts.map(|it| (it.label().split_whitespace().collect(), it.span())).collect())
}

/// The number that orders the migration, from its name or its folder's.
fn number<'a>(file: &File<'a>) -> Option<&'a str> {
    let names = [file.name(), paths::name(paths::folder(file.path()))];
    names.into_iter().find_map(|name| {
        name.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())
    })
}

/// Whether the file is meant to be edited: a repeatable step, a schema dump, seeds.
fn is_repeatable(file: &File<'_>) -> bool {
    file.name().starts_with("R__") || file.language().is_none() && number(file).is_none()
}

/// Whether a Django migration beside this one says that it replaces it.
fn is_squashed(file: &File<'_>, index: &Index) -> bool {
    let mut siblings = index.files(paths::folder(file.path()));
    siblings
        .any(|it| it.text().contains("replaces") && it.text().contains(paths::stem(file.path())))
}
