//! Migrations that throw data away.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::File;
use pawl_syntax::{Kind, Node, Span};

use super::sql::{self, Step};
use super::{is_migration, upward};
use crate::candidate::Candidate;
use crate::table::{Check, Run};

pub(crate) static CHECK: Check = Check { rules: &[&DATA_LOST], run: Run::File(scan) };

static DATA_LOST: Rule = Rule {
    gate: Gate::Migrations,
    name: "data-lost",
    severity: Severity::Review,
    summary: "A migration drops or empties a table, or drops a column.",
    explanation: "\
No rollback brings the rows back. Tools generate this when a model or a field is only renamed. The \
rule reads SQL (Prisma's too), Alembic, Django, Knex, Sequelize and TypeORM.

The way down passes, and so do indexes, constraints, a table that the same migration made, and one \
that is rebuilt under its own name. A table whose rows are first copied elsewhere is a warning, \
and so is a column whose name another then takes.",
    example: "\
--- migrations/0002_bills.sql
+CREATE TABLE bills (id bigint PRIMARY KEY);
+DROP TABLE invoices;",
    help: "rename instead, or move the data first; if it is meant to go, have a person say so",
};

fn scan(file: &File<'_>) -> Vec<Candidate> {
    if !is_migration(file) {
        return Vec::new();
    }
    let steps = match file.language() {
        None => sql::steps(file.text()),
        Some(_) => file.code().into_iter().flat_map(upward).flat_map(steps_of).collect(),
    };
    let found = steps.iter().enumerate().filter_map(|(position, (step, span))| {
        let (table, message) = match step {
            Step::Drop(table) => (table, format!("this migration drops `{table}` and its rows")),
            Step::Empty(table) => (table, format!("this migration deletes every row of `{table}`")),
            Step::DropColumn(table, column) => {
                (table, format!("this migration drops the column `{column}` and its values"))
            }
            Step::Create(_) | Step::Copy(_) | Step::RenameTo(_) => return None,
        };
        let has = |steps: &[(Step, Span)], step: fn(String) -> Step| {
            steps.iter().any(|(it, _)| *it == step(table.clone()))
        };
        let (before, after) = steps.split_at(position);
        let is_copied = has(before, Step::Copy) && matches!(step, Step::Drop(_));
        let is_rebuilt = is_copied && (has(after, Step::RenameTo) || has(before, Step::RenameTo));
        // A column that another replaces under its name was copied first, as a rule.
        let is_swapped = matches!(step, Step::DropColumn(_, column) if after.iter().any(|(it, _)| *it == Step::RenameTo(column.clone())));
        let candidate = Candidate::new(&DATA_LOST, file, *span, &message)
            .key(format!("{table} {message}"))
            .movable();
        let is_harmless =
            is_rebuilt || has(before, Step::Create) || has(after, Step::Create) && is_first(file);
        (!is_harmless)
            .then(|| if is_copied || is_swapped { candidate.at_most(Severity::Warning) } else { candidate })
    });
    found.collect()
}

/// Whether no migration runs before this one, so that there is no data yet.
fn is_first(file: &File<'_>) -> bool {
    let top = file.path().split('/').next().filter(|top| *top != file.path()).unwrap_or_default();
    file.index().files(top).find(is_migration).is_some_and(|first| first.path() == file.path())
}

/// What a call of a migration library does, or the SQL in a string.
fn steps_of(node: Node<'_>) -> Vec<(Step, Span)> {
    if let Some(text) = node.as_str().filter(|_| {
        node.parent()
            .is_some_and(|it| !matches!(it.kind(), Kind::Module | Kind::Block | Kind::Class))
    }) {
        return sql::steps(text).into_iter().map(|(step, _)| (step, node.span())).collect();
    }
    let names = node
        .all(pawl_syntax::Role::Argument)
        .map(|it| it.value().filter(|_| it.is(Kind::Pair)).unwrap_or(it));
    let names: Vec<_> =
        names.filter(|_| node.is(Kind::Call)).map(|it| it.label().to_lowercase()).collect();
    let (first, last) = (|| names.first().cloned().unwrap_or_default(), || names.get(1).cloned());
    // Knex names the table at the start of the chain.
    let chained =
        || node.find(Kind::String).next().map(|it| it.label().to_lowercase()).unwrap_or_default();
    let step = match node.last_name() {
        _ if !node.is(Kind::Call) => return Vec::new(),
        "create_table" | "CreateModel" | "createTable" => Step::Create(first()),
        "alter_column" if node.get("new_column_name").is_some() => {
            Step::RenameTo(node.get("new_column_name").map_or("", Node::label).to_lowercase())
        }
        "rename_table" | "renameTable" | "renameColumn" => {
            Step::RenameTo(last().unwrap_or_default())
        }
        "drop_table" | "DeleteModel" | "dropTable" | "dropTableIfExists" | "DropTable"
        | "dropSchema" => Step::Drop(first()),
        "drop_column" | "RemoveField" | "dropColumn" | "dropColumns" | "removeColumn"
        | "DropColumn" => match last() {
            Some(column) => Step::DropColumn(first(), column),
            None => Step::DropColumn(String::new(), first()),
        },
        "truncate" | "clearTable" => Step::Empty(chained()),
        "del" | "delete" if node.chain().len() == 2 && node.chain()[0] == "knex" => {
            Step::Empty(chained())
        }
        "delete" if node.chain().ends_with(&["objects", "all", "delete"]) => {
            Step::Empty(node.chain()[0].to_lowercase())
        }
        _ => return Vec::new(),
    };
    vec![(step, node.span())]
}
