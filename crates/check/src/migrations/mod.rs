//! Gate `migrations`: migrations keep data and history.

pub(crate) mod data_loss;
pub(crate) mod history;
mod sql;

use pawl_index::{File, paths};
use pawl_syntax::{Kind, Language, Node};

use crate::code::{function_name, words};

fn may_be_migration(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "migrations",
        "migration",
        "migrate",
        "alembic",
        "drizzle",
        "flyway",
        "changelog",
        "db_migrations",
        "versions",
    ];
    let is_flyway =
        path.ends_with(".sql") && paths::name(path).starts_with('V') && path.contains("__");
    (is_flyway || paths::is_below(path, FOLDERS)) && !paths::is_test(path)
}

/// Whether the file is a step that a migration tool runs on the way up.
fn is_migration(file: &File<'_>) -> bool {
    let path = file.path();
    if !may_be_migration(path) {
        return false;
    }
    let is_sql = paths::extension(path).eq_ignore_ascii_case("sql");
    let name = words(file.name());
    let is_undo = matches!(
        name.iter().rev().nth(1).map(String::as_str),
        Some("down" | "rollback" | "undo" | "revert")
    ) || file.name().starts_with('U') && is_sql && file.name().contains("__");
    let is_numbered = [file.name(), paths::name(paths::folder(path))]
        .iter()
        .any(|it| it.trim_start_matches(['m', 'v', 'V']).starts_with(|c: char| c.is_ascii_digit()));
    match file.language() {
        _ if is_undo => false,
        Some(Language::Python) => {
            file.text().contains("def upgrade") || file.text().contains("class Migration")
        }
        Some(language) => {
            language.is_code() && is_numbered && !paths::is_below(path, &["versions"])
        }
        None => is_sql,
    }
}

/// Whether `node` runs only on the way down, or does not touch the database.
fn is_undo(node: Node<'_>) -> bool {
    let name = match node.kind() {
        Kind::Function => function_name(node),
        Kind::Pair => node.label(),
        // Django's `RunSQL(forward, reverse)`.
        _ => {
            return node.parent().is_some_and(|call| {
                call.last_name() == "RunSQL" && call.arguments().nth(1) == Some(node)
            });
        }
    };
    let is_way_down = |word: &String| {
        matches!(
            &**word,
            "down"
                | "downgrade"
                | "downgrades"
                | "reverse"
                | "backward"
                | "backwards"
                | "rollback"
                | "undo"
                | "revert"
        )
    };
    name == "state_operations" || words(name).iter().any(is_way_down)
}

/// The nodes of a migration's code that run on the way up.
fn upward(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    root.walk_until(is_undo).filter(|node| !is_undo(*node))
}
