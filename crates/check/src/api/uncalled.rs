//! A mount that a change moves into a function that nothing calls.
//!
//! The table gives every set-up function the benefit of the doubt, so only the change shows this.

use pawl_index::File;
use pawl_syntax::{Kind, Language, Node, Role};

use super::Side;
use super::breaking::ROUTE_REMOVED;
use crate::candidate::Candidate;

pub(super) fn find(base: &Side<'_>, head: &Side<'_>) -> Vec<Candidate> {
    let apps = head.table.routers.iter().filter(|it| it.is_entry_point);
    let found = apps.filter_map(|app| {
        let (old, new) = (base.index.file(&app.file)?, head.index.file(&app.file)?);
        if old.id() == new.id() || new.language() != Some(Language::Python) {
            return None;
        }
        let variable = app.variable.as_deref()?;
        let (before, after) = (old.root()?, new.root()?);
        let mut functions =
            after.items().filter(|it| it.is(Kind::Function) && it.child(Role::Decorator).is_none());
        functions.find_map(|function| {
            let mount = mounts(function, variable).find(|&it| {
                before.items().any(|old| old.fingerprint() == it.fingerprint())
                    && mounts(after, variable)
                        .all(|other| other == it || !has_same_router(it, other))
            })?;
            let name = function.label();
            let message = format!("this change moves a mount into `{name}`, which nothing calls");
            is_never_named(&new, name)
                .then(|| Candidate::new(&ROUTE_REMOVED, &new, mount.span(), message))
        })
    });
    found.collect()
}

fn mounts<'t>(code: Node<'t>, app: &'t str) -> impl Iterator<Item = Node<'t>> {
    code.find(Kind::Call).filter(move |call| {
        matches!(call.chain()[..], [receiver, "include_router" | "register_blueprint"] if receiver == app)
    })
}

fn has_same_router(a: Node<'_>, b: Node<'_>) -> bool {
    a.arguments().next().map(Node::fingerprint) == b.arguments().next().map(Node::fingerprint)
}

/// Whether the function `name` of `file` is named only where it is defined.
fn is_never_named(file: &File<'_>, name: &str) -> bool {
    let count = |file: &File<'_>| {
        let words = file.text().split(|it: char| !it.is_alphanumeric() && it != '_');
        words.filter(|&it| it == name).count()
    };
    let index = file.index();
    let others = index.snapshot().entries().iter().filter(|it| it.path() != file.path());
    let code = others.filter(|it| Language::of(it.path()).is_some());
    count(file) == 1 && code.filter_map(|it| index.open(it)).all(|it| count(&it) == 0)
}
