//! package.json, tsconfig.json and Deno's import maps.

use pawl_syntax::Node;

use super::{Manifest, Source, at, pairs, path_list, text_at};

const TABLES: &[&str] = &[
    "dependencies",
    "devDependencies",
    "peerDependencies",
    "optionalDependencies",
    "peerDependenciesMeta",
];

pub(super) fn package(root: Node<'_>) -> Manifest {
    let mut manifest = Manifest {
        name: text_at(root, &["name"]),
        version: text_at(root, &["version"]),
        // A file that only sets the type of a folder's modules describes no project.
        is_complete: pairs(Some(root))
            .any(|it| !matches!(it.label(), "type" | "main" | "module" | "types" | "sideEffects")),
        aliases: aliases(root.get("imports")),
        ..Manifest::default()
    };
    for pair in TABLES.iter().flat_map(|table| pairs(root.get(table))) {
        manifest.depend(pair.label(), pair.span(), source(pair.value().and_then(Node::as_str)));
    }
    let exports = root.get("exports");
    if pairs(exports).any(|it| it.label().starts_with('.')) {
        manifest.aliases.extend(aliases(exports));
    } else {
        let fields = ["exports", "source", "types", "typings", "module", "main"];
        manifest
            .aliases
            .push((".".into(), fields.iter().flat_map(|it| path_list(root.get(it))).collect()));
    }
    // Without `exports`, any file of the package can be imported.
    manifest.is_loose = exports.is_none();
    manifest
}

fn source(version: Option<&str>) -> Source {
    let Some(version) = version else { return Source::Elsewhere };
    match version.split_once(':') {
        Some(("workspace", _)) => Source::Local(String::new()),
        Some(("file" | "link" | "portal", path)) => Source::Local(path.into()),
        Some(("npm", target)) => {
            let end = target.rfind('@').filter(|&at| at > 0).unwrap_or(target.len());
            Source::Renamed(target[..end].into())
        }
        Some(("catalog", _)) => Source::Registry(String::new()),
        None if !version.contains('/') => Source::Registry(version.into()),
        _ => Source::Elsewhere,
    }
}

fn aliases(map: Option<Node<'_>>) -> Vec<(String, Vec<String>)> {
    pairs(map).map(|pair| (pair.label().to_owned(), path_list(Some(pair)))).collect()
}

pub(super) fn tsconfig(root: Node<'_>) -> Manifest {
    let option = |key| at(root, &["compilerOptions", key]);
    let references = root.get("references").into_iter().flat_map(Node::items);
    let references =
        references.filter_map(|it| text_at(it, &["path"])).filter(|it| it.ends_with(".json"));
    Manifest {
        includes: path_list(root.get("extends")).into_iter().chain(references).collect(),
        roots: path_list(option("baseUrl")),
        aliases: aliases(option("paths")),
        is_loose: option("rootDirs").is_some(),
        ..Manifest::default()
    }
}

pub(super) fn deno(root: Node<'_>) -> Manifest {
    let mut manifest = Manifest { name: text_at(root, &["name"]), ..Manifest::default() };
    for pair in pairs(root.get("imports")).filter(|it| !it.label().contains(':')) {
        match (pair.label(), path_list(Some(pair)).pop()) {
            (folder, Some(target)) if folder.ends_with('/') => {
                manifest.aliases.push((format!("{folder}*"), vec![target + "*"]));
            }
            (name, Some(target)) => manifest.aliases.push((name.into(), vec![target])),
            (name, None) => {
                manifest.depend(name.trim_end_matches('/'), pair.span(), Source::Elsewhere);
            }
        }
    }
    manifest
}
