//! Python's manifests, other than requirements files.

use pawl_syntax::{Kind, Language, Node, Role, Span, Tree};

use super::requirements::{add, add_line, split_name};
use super::{Manifest, Source, at, lines, pairs, path_list, strings, text_at};

/// Where pyproject.toml has lists of requirements, at any depth.
const LISTS: &[&[&str]] = &[
    &["project", "dependencies"],
    &["project", "optional-dependencies"],
    &["dependency-groups"],
    &["build-system", "requires"],
    &["tool", "uv", "dev-dependencies"],
    &["tool", "pdm", "dev-dependencies"],
    &["tool", "rye", "dev-dependencies"],
    &["tool", "flit", "metadata", "requires"],
];

/// Where pyproject.toml names the folders that hold its modules.
const ROOTS: &[&[&str]] = &[
    &["tool", "setuptools", "package-dir", ""],
    &["tool", "setuptools", "packages", "find", "where"],
    &["tool", "pytest", "ini_options", "pythonpath"],
    &["tool", "pdm", "build", "package-dir"],
    &["tool", "maturin", "python-source"],
    &["tool", "uv", "build-backend", "module-root"],
];

pub(super) fn pyproject(root: Node<'_>) -> Manifest {
    let tool = |keys: &[&str]| at(root.get("tool")?, keys);
    let is_dynamic =
        strings(at(root, &["project", "dynamic"])).any(|it| it.label() == "dependencies");
    let mut manifest = Manifest {
        name: text_at(root, &["project", "name"])
            .or_else(|| text_at(root, &["tool", "poetry", "name"])),
        is_complete: root.get("project").is_some() && !is_dynamic
            || tool(&["poetry", "dependencies"]).is_some(),
        has_own_registry: [
            ["uv", "index-url"],
            ["uv", "extra-index-url"],
            ["pdm", "source"],
            ["poetry", "source"],
            ["uv", "index"],
        ]
        .iter()
        .filter_map(|keys| tool(keys))
        .any(|it| !it.is(Kind::List) || it.items().any(|index| index.get("explicit").is_none())),
        roots: ROOTS.iter().flat_map(|keys| path_list(at(root, keys))).collect(),
        includes: path_list(tool(&["setuptools", "dynamic", "dependencies"])),
        ..Manifest::default()
    };
    let packages = tool(&["poetry", "packages"]).into_iter().flat_map(Node::items);
    manifest.roots.extend(packages.filter_map(|package| text_at(package, &["from"])));

    let environments = pairs(tool(&["hatch", "envs"])).filter_map(Node::value);
    let hatch = environments.flat_map(|it| [it.get("dependencies"), it.get("extra-dependencies")]);
    for list in LISTS.iter().map(|keys| at(root, keys)).chain(hatch) {
        // `{include-group = "a"}` is no requirement.
        let items = strings(list).filter(|it| it.role() == Role::Item);
        items.for_each(|item| add_line(&mut manifest, item.label(), item.span()));
    }
    let groups = pairs(tool(&["poetry", "group"])).map(|group| group.value()?.get("dependencies"));
    let tables =
        [["poetry", "dependencies"], ["poetry", "dev-dependencies"], ["pixi", "pypi-dependencies"]];
    tables
        .iter()
        .map(|keys| tool(keys))
        .chain(groups)
        .for_each(|table| add_table(&mut manifest, table));
    for pair in pairs(tool(&["pixi", "dependencies"])) {
        manifest.depend(pair.label(), pair.span(), Source::Elsewhere);
    }

    let normalize = |name| super::Ecosystem::Python.normalize(name);
    let sourced: Vec<_> = pairs(tool(&["uv", "sources"])).map(|it| normalize(it.label())).collect();
    for dependency in &mut manifest.dependencies {
        if sourced.contains(&super::Ecosystem::Python.normalize(&dependency.name)) {
            dependency.source = Source::Elsewhere;
        }
    }
    manifest
}

/// Adds a table from names to versions, as Poetry and Pipenv write it.
fn add_table(manifest: &mut Manifest, table: Option<Node<'_>>) {
    for pair in pairs(table).filter(|pair| pair.label() != "python") {
        let is_place = |it: Node<'_>| {
            matches!(it.label(), "git" | "path" | "url" | "file" | "source" | "index")
        };
        let is_elsewhere = pair.find(Kind::Pair).skip(1).any(is_place);
        let source = if is_elsewhere { Source::Elsewhere } else { Source::Registry(String::new()) };
        manifest.depend(pair.label(), pair.span(), source);
    }
}

pub(super) fn pipfile(root: Node<'_>) -> Manifest {
    let mut sources = root.get("source").into_iter().flat_map(Node::items);
    let has_own_registry =
        sources.any(|it| it.get("name").is_none_or(|name| name.label() != "pypi"));
    let mut manifest = Manifest { is_complete: true, has_own_registry, ..Manifest::default() };
    for table in pairs(Some(root)).filter(|it| it.label().ends_with("packages")) {
        add_table(&mut manifest, table.value());
    }
    manifest
}

pub(super) fn conda(root: Node<'_>) -> Manifest {
    let list = root.get("dependencies");
    let mut manifest = Manifest { is_complete: list.is_some(), ..Manifest::default() };
    for item in list.into_iter().flat_map(Node::items) {
        if let Some(package) = item.as_str() {
            let name = split_name(package.rsplit("::").next().unwrap_or(package)).0;
            manifest.depend(name, item.span(), Source::Elsewhere);
        }
        strings(item.get("pip"))
            .for_each(|line| add_line(&mut manifest, line.label(), line.span()));
    }
    manifest
}

pub(super) fn setup_cfg(root: Node<'_>) -> Manifest {
    let required = at(root, &["options", "install_requires"]);
    let folder =
        at(root, &["options", "package_dir"]).and_then(|it| it.label().trim().strip_prefix('='));
    let mut manifest = Manifest {
        name: text_at(root, &["metadata", "name"]),
        is_complete: required.is_some_and(|it| !it.label().contains("file:")),
        roots: folder.map(|it| it.trim().to_owned()).into_iter().collect(),
        ..Manifest::default()
    };
    for list in strings(required)
        .chain(strings(root.get("options.extras_require")))
        .chain(strings(at(root, &["options", "tests_require"])))
    {
        list.label()
            .lines()
            .filter(|it| !it.contains("file:"))
            .for_each(|line| add(&mut manifest, line, list.span()));
    }
    manifest
}

/// Narrows each dependency's span, which covers a whole list, to its name.
pub(super) fn narrow(mut manifest: Manifest, text: &str) -> Manifest {
    let mut done = 0;
    for dependency in &mut manifest.dependencies {
        let Span { start, end } = dependency.span;
        let from = if (start..end).contains(&done) { done } else { start };
        if let Some(offset) = (Span { start: from, end }).of(text).find(&dependency.name) {
            done = from + (offset + dependency.name.len()) as u32;
            dependency.span = Span { start: from + offset as u32, end: done };
        }
    }
    manifest
}

pub(super) fn setup_py(root: Node<'_>) -> Manifest {
    let Some(call) = root.find(Kind::Call).find(|call| call.last_name() == "setup") else {
        return Manifest::default();
    };
    // A variable stands for all that is ever assigned to it.
    let values = |key: &str| {
        let given = call.get(key);
        let names: Vec<_> =
            given.iter().flat_map(|it| it.find(Kind::Name)).map(Node::label).collect();
        let assignments = root
            .find(Kind::Assign)
            .filter(|it| it.child(Role::Target).is_some_and(|it| names.contains(&it.chain()[0])));
        given.into_iter().chain(assignments.filter_map(Node::value)).collect::<Vec<_>>()
    };
    let required = values("install_requires");
    let is_plain = |it: &Node<'_>| {
        it.walk().all(|it| matches!(it.kind(), Kind::List | Kind::String | Kind::Name))
    };
    let mut manifest = Manifest {
        name: text_at(call, &["name"]),
        is_complete: required.iter().any(|it| it.is(Kind::List)) && required.iter().all(is_plain),
        roots: path_list(at(call, &["package_dir", ""])),
        ..Manifest::default()
    };
    let lists =
        [required, values("extras_require"), values("tests_require"), values("setup_requires")];
    let is_listed = |it: &Node<'_>| {
        it.parent().is_some_and(|it| it.is(Kind::List))
            && !it.ancestors().take_while(|it| *it != call).any(|it| it.is(Kind::Call))
    };
    for item in lists.into_iter().flatten().flat_map(|it| it.find(Kind::String)).filter(is_listed) {
        add(&mut manifest, item.label(), item.span());
    }
    // Whatever is appended later is declared too, but is not surely the name of a package.
    let appended = root.find(Kind::Call).filter(|it| matches!(it.last_name(), "append" | "extend"));
    for item in appended.flat_map(|it| it.find(Kind::String)) {
        manifest.depend(split_name(item.label()).0, item.span(), Source::Elsewhere);
    }
    manifest
}

/// The `# /// script` block of a Python file.
pub(super) fn script(text: &str) -> Manifest {
    const OPENING: &str = "# /// script\n";
    let Some(start) = text.find(OPENING).map(|at| at + OPENING.len()) else {
        return Manifest::default();
    };
    let block = lines(&text[start..]);
    // Spaces in the place of the comment marks keep every offset.
    let content =
        block.map_while(|(_, line)| line.strip_prefix('#').filter(|it| it.trim() != "///"));
    let toml: String = content.flat_map(|line| [" ", line]).collect();
    let tree = Tree::parse(Language::Toml, &toml).ok().filter(|it| it.errors().is_empty());
    let Some(root) = tree.as_ref().and_then(|tree| tree.root().items().next()) else {
        return Manifest::default();
    };
    let mut manifest = Manifest {
        is_complete: true,
        has_own_registry: root.get("tool").is_some(),
        ..Manifest::default()
    };
    for item in strings(root.get("dependencies")) {
        let range = item.span().range();
        add(&mut manifest, item.label(), (start + range.start..start + range.end).into());
    }
    manifest
}
