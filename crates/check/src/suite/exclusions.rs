//! What keeps a runner from ever seeing a test that is declared as usual.

use pawl_index::{File, paths};
use pawl_syntax::{Kind, Language, Node, Role};

use super::{Skip, SkipKind};

/// The `del` or the constructor that hides a Python test or class from pytest.
pub(super) fn uncollected(holder: Node<'_>) -> Option<Skip> {
    let around = holder.parent().filter(|_| holder.language() == Language::Python)?;
    let is_use = |it: &Node<'_>| it.is(Kind::Name) && it.label() == holder.label();
    let deletion = around.items().find(|it| {
        it.is(Kind::Unary)
            && it.label() == "del"
            && it.span().start > holder.span().start
            && it
                .walk_until(|it| matches!(it.kind(), Kind::Member | Kind::Index))
                .any(|it| is_use(&it))
    });
    // `unittest` does collect a class with a constructor, and any base may be its `TestCase`.
    let is_plain = holder.is(Kind::Class)
        && holder.label().starts_with("Test")
        && holder.all(Role::Base).all(|it| it.last_name() == "object");
    let constructor = holder.items().find(|it| {
        is_plain && it.is(Kind::Function) && matches!(it.label(), "__init__" | "__new__")
    });
    let switch = deletion.or(constructor)?;
    // What is inherited or passed on runs under another name.
    let is_reused = around.walk().filter(is_use).any(|it| !switch.contains(it));
    (!is_reused).then_some(Skip { kind: SkipKind::Always, span: switch.span() })
}

/// What is lost if Rust's `cfg` needs a feature. Nobody can turn on one that the crate lacks.
pub(super) fn feature_gate(cfg: Node<'_>, file: &File<'_>) -> Option<SkipKind> {
    let needed = cfg.walk_until(|it| matches!(it.last_name(), "not" | "any"));
    let features = needed.filter_map(|it| {
        let key = it.child(Role::Target).unwrap_or(it).label();
        it.value().filter(|_| key == "feature")?.as_str()
    });
    features
        .map(|it| if may_be_declared(it, file) { SkipKind::Platform } else { SkipKind::Always })
        .max()
}

fn may_be_declared(feature: &str, file: &File<'_>) -> bool {
    let mut folders = std::iter::successors(Some(paths::folder(file.path())), |it| {
        (!it.is_empty()).then(|| paths::folder(it))
    });
    let manifest = folders.find_map(|it| file.index().file(&paths::join(it, "Cargo.toml")?));
    // An optional dependency is a feature too, so a key in any table will do.
    manifest
        .as_ref()
        .and_then(File::root)
        .is_none_or(|root| root.find(Kind::Pair).any(|it| it.label() == feature))
}
