//! Cargo.toml.

use pawl_syntax::Node;

use super::{Ecosystem, Manifest, Source, at, pairs, text_at};

pub(super) fn read(root: Node<'_>) -> Manifest {
    let name = text_at(root, &["package", "name"]);
    let mut manifest = Manifest {
        is_complete: name.is_some(),
        is_loose: at(root, &["package", "edition"]).is_none_or(|it| it.label() == "2015"),
        ..Manifest::default()
    };
    if let Some(library) = text_at(root, &["lib", "name"]).or_else(|| name.clone()) {
        let path = text_at(root, &["lib", "path"]).unwrap_or_else(|| "src/lib.rs".into());
        manifest.roots.push(path.clone());
        // A procedural macro is not called what its function is, so its names cannot be looked up.
        let is_macro =
            ["proc-macro", "proc_macro"].iter().any(|key| at(root, &["lib", key]).is_some());
        manifest.aliases.push((
            Ecosystem::Cargo.normalize(&library),
            Vec::from_iter((!is_macro).then_some(path)),
        ));
    }
    manifest.name = name;
    let targets = ["bin", "test", "example", "bench"].into_iter().filter_map(|kind| root.get(kind));
    manifest.roots.extend(targets.flat_map(Node::items).filter_map(|it| text_at(it, &["path"])));
    manifest.roots.extend(text_at(root, &["package", "build"]));

    // A workspace's own table offers dependencies to its members, and declares none.
    let offered = pairs(at(root, &["workspace", "dependencies"]));
    let local = offered.filter_map(|it| {
        Some((format!("workspace.{}", it.label()), vec![text_at(it.value()?, &["path"])?]))
    });
    manifest.aliases.extend(local);

    let owners = pairs(root.get("target")).filter_map(Node::value).chain([root]);
    let tables = owners
        .flat_map(|owner| pairs(Some(owner)))
        .filter(|it| it.label().ends_with("dependencies"));
    for pair in tables.flat_map(|table| pairs(table.value())) {
        let field = |key| pair.value()?.get(key);
        let source = match (field("path"), field("workspace")) {
            (Some(path), _) => Source::Local(path.label().into()),
            (_, Some(_)) => Source::Local(String::new()),
            _ => Source::Elsewhere,
        };
        manifest.depend(pair.label(), pair.span(), source);
    }
    manifest
}
