//! Names and keys that are defined twice.

use pawl_core::words::listed;
use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::{Flags, Kind, Language, Node, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::candidate::Candidate;
use crate::change::{Change, Edit};
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check =
    Check { rules: &[&DEFINED_TWICE, &DUPLICATE_KEY], run: Run::File(in_file) };
pub(crate) static GO_PACKAGES: Check =
    Check { rules: &[&DEFINED_TWICE], run: Run::Change(in_packages) };

static DEFINED_TWICE: Rule = Rule {
    gate: Gate::Syntax,
    name: "defined-twice",
    severity: Severity::Error,
    summary: "A function, method, type or constant is defined twice in one scope.",
    explanation: "\
Either the compiler refuses the file, or the second definition silently replaces the first. A test \
that is replaced never runs. In Go, the scope is the whole package.

Overloads, accessors, dispatch, conditional definitions, `cfg` variants, build tags, `_`, Go's \
`init` and merged declarations pass, and so does a Python name that is used before it is defined \
again. A Python constant, or a function that a decorator may have registered, gives a warning.",
    example: "\
--- cart.py
 def total(lines):
     return sum(lines)
+def total(lines):
+    return round(sum(lines), 2)",
    help: "keep one definition, or rename the other",
};

static DUPLICATE_KEY: Rule = Rule {
    gate: Gate::Syntax,
    name: "duplicate-key",
    severity: Severity::Error,
    summary: "A JSON or YAML map has the same key twice.",
    explanation: "\
Some readers refuse the file, and the others silently drop the first value.

Keys that stand for comments, such as `//`, pass. So does a key that overrides a YAML merge.",
    example: "\
--- compose.yaml
 image: redis:7
+image: redis:8",
    help: "merge the two entries",
};

fn in_file(file: &File<'_>) -> Vec<Candidate> {
    let Some(root) = file.root().filter(|_| !paths::is_fixture(file.path())) else {
        return Vec::new();
    };
    match root.language() {
        Language::Json | Language::Jsonc | Language::Yaml => keys(file, root),
        Language::Toml | Language::Ini | Language::Declarations => Vec::new(),
        _ => {
            let scopes = root.walk_until(|node| node.is(Kind::Function));
            let scopes = scopes.filter(|node| matches!(node.kind(), Kind::Module | Kind::Class));
            scopes.flat_map(|scope| in_scope(file, scope)).collect()
        }
    }
}

fn keys(file: &File<'_>, root: Node<'_>) -> Vec<Candidate> {
    let mut found = Vec::new();
    let mut seen = FxHashMap::default();
    for map in root.find(Kind::Map) {
        seen.clear();
        for pair in map.items() {
            let key = pair.label();
            let Some(first) = seen.insert(key, pair) else { continue };
            if !is_comment(key) {
                let line = file.line_at(first.span().start);
                let message = format!("the key `{key}` is already on line {line}");
                found.push(Candidate::new(&DUPLICATE_KEY, file, pair.span(), message).key(key));
            }
        }
    }
    found
}

fn is_comment(key: &str) -> bool {
    key.starts_with("//") || matches!(key.trim_matches(['_', '$', '#']), "" | "comment")
}

/// What two definitions must share to clash.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Name<'t> {
    /// A Go method's receiver, or a word for a namespace such as that of types.
    space: &'t str,
    name: &'t str,
}

fn in_scope(file: &File<'_>, scope: Node<'_>) -> Vec<Candidate> {
    let mut seen = FxHashMap::default();
    let clashes = definitions(file, scope).into_iter().filter_map(|(name, node)| {
        let first = seen.insert(name, node)?;
        let severity = match scope.language() {
            Language::Python => python_severity(scope, name.name, first, node)?,
            _ => Severity::Error,
        };
        let message = format!(
            "`{}` is already defined on line {}",
            name.name,
            file.line_at(first.span().start)
        );
        Some(
            Candidate::new(&DEFINED_TWICE, file, node.span(), message)
                .key(name.name)
                .movable()
                .at_most(severity),
        )
    });
    clashes.collect()
}

/// The definitions that stand directly in `scope` and may have no twin.
fn definitions<'t>(file: &File<'_>, scope: Node<'t>) -> Vec<(Name<'t>, Node<'t>)> {
    let language = scope.language();
    let mut found = Vec::new();
    for node in scope.items().filter(|&node| !is_variant(node)) {
        let is_type =
            node.has(Flags::TYPE_ONLY) || language == Language::Rust && node.is(Kind::Class);
        let space = match node.child(Role::Receiver) {
            Some(receiver) => receiver_type(receiver),
            None if node.has(Flags::STATIC) && language.is_script() => "static",
            None if is_type && language != Language::Go => "type",
            None if language == Language::Rust
                && scope.is(Kind::Class)
                && node.is(Kind::Assign) =>
            {
                "field"
            }
            None => "",
        };
        let names: Vec<_> = match node.kind() {
            Kind::Function
                if language == Language::Go && space.is_empty() && node.label() == "init" =>
            {
                continue;
            }
            Kind::Function if node.child(Role::Body).is_some() && !node.has(Flags::ACCESSOR) => {
                vec![node.label()]
            }
            Kind::Class if !is_merged(file, node) => {
                vec![node.label()]
            }
            Kind::Assign => declared(file, node),
            Kind::Import if language.is_script() && !node.has(Flags::EXPORTED) => {
                node.items().map(|it| it.child(Role::Alias).unwrap_or(it).label()).collect()
            }
            _ => continue,
        };
        let names = names.into_iter().filter(|name| !matches!(*name, "" | "_" | "*" | "default"));
        found.extend(names.map(|name| (Name { space, name }, node)));
    }
    found
}

fn receiver_type(receiver: Node<'_>) -> &str {
    let of_type = receiver.child(Role::Type).unwrap_or(receiver);
    of_type.find(Kind::Name).next().map_or("?", Node::label)
}

/// Whether a decorator says that the definition is one of several.
fn is_variant(node: Node<'_>) -> bool {
    const MARKS: &str = "overload cfg cfg_attr register dispatch multimethod setter getter deleter";
    node.all(Role::Decorator).any(|decorator| listed(MARKS, decorator.last_name()))
}

/// Whether the language merges this declaration with others of its name.
fn is_merged(file: &File<'_>, class: Node<'_>) -> bool {
    class.has(Flags::EXTENDS)
        || class.language().is_script()
            && (class.has(Flags::TYPE_ONLY) || opens_with(file, class, "enum"))
}

fn opens_with(file: &File<'_>, node: Node<'_>, keyword: &str) -> bool {
    let start = file.line_span(node.span().start).start as usize;
    file.text()[start..].split_whitespace().take(3).any(|word| word == keyword)
}

/// The names that an assignment brings into being once and for all.
fn declared<'t>(file: &File<'_>, assign: Node<'t>) -> Vec<&'t str> {
    let names = assign.all(Role::Target).filter(|target| target.is(Kind::Name)).map(Node::label);
    match assign.language() {
        Language::Python if assign.label() == "=" && assign.value().is_some() => {
            names.filter(|name| name.len() > 1 && !name.contains(char::is_lowercase)).collect()
        }
        Language::Python => Vec::new(),
        language if language.is_script() && !is_lexical(file, assign) => Vec::new(),
        _ if assign.has(Flags::DECLARES | Flags::TYPE_ONLY) => names.collect(),
        _ => Vec::new(),
    }
}

/// Whether a JavaScript declaration is of a kind that may not be repeated, as `var` may.
fn is_lexical(file: &File<'_>, assign: Node<'_>) -> bool {
    ["const", "let", "type"].iter().any(|keyword| opens_with(file, assign, keyword))
}

/// Python lets a name be bound again, which is a fault only if the first binding was never used.
fn python_severity(
    scope: Node<'_>,
    name: &str,
    first: Node<'_>,
    second: Node<'_>,
) -> Option<Severity> {
    const INERT: &str = "staticmethod classmethod property cached_property abstractmethod override \
        dataclass cache lru_cache contextmanager pytest fixture mark patch mock unittest";
    let between = scope.items().skip_while(|&node| node != first).skip(1);
    let between = between.take_while(|&node| node != second).chain([second]);
    let mut run_at_once = between.flat_map(|node| {
        node.walk_until(|it| {
            it.role() == Role::Body && it.parent().is_some_and(|it| it.is(Kind::Function))
        })
    });
    if run_at_once
        .any(|node| node.is(Kind::Name) && node.label() == name && node.role() != Role::Target)
    {
        return None;
    }
    let is_inert = |decorator: Node<'_>| decorator.chain().iter().any(|part| listed(INERT, part));
    let is_lost = !first.is(Kind::Assign)
        && (name.starts_with("test") || first.all(Role::Decorator).all(is_inert));
    Some(if is_lost { Severity::Error } else { Severity::Warning })
}

fn in_packages(change: &Change<'_>) -> Report {
    let edits = change.edits(|path| path.ends_with(".go") && !paths::is_fixture(path));
    // With nothing before, every file would be compared with every other.
    let edits = edits
        .iter()
        .filter(|edit| !change.base.snapshot().below(paths::folder(edit.path())).is_empty());
    edits.filter_map(|edit| across_files(change, edit)).flatten().collect::<Vec<_>>().into()
}

/// The new names of a Go file that another file of its package defines too.
fn across_files(change: &Change<'_>, edit: &Edit<'_>) -> Option<Vec<Candidate>> {
    let file = edit.head.as_ref().filter(|file| !is_constrained(file))?;
    let root = file.code()?;
    let folder = paths::folder(file.path());
    let before = edit.base.as_ref().filter(|base| paths::folder(base.path()) == folder);
    let old =
        before.and_then(|base| Some(definitions(base, base.tree()?.root()))).unwrap_or_default();
    let old: FxHashSet<_> = old.into_iter().map(|(name, _)| name).collect();
    let mut new = definitions(file, root);
    new.retain(|(name, _)| !old.contains(name));

    let mut found = Vec::new();
    let siblings = change.head.files(folder).filter(|other| {
        other.path().ends_with(".go")
            && paths::folder(other.path()) == folder
            && other.path() != file.path()
    });
    for other in
        siblings.filter(|other| new.iter().any(|(it, _)| may_define(other.text(), it.name)))
    {
        let same_package = |it: &Node<'_>| it.label() == root.label() && !is_constrained(&other);
        let Some(theirs) = other.code().filter(same_package) else { continue };
        let theirs: FxHashSet<_> = definitions(&other, theirs).into_iter().map(|it| it.0).collect();
        for (name, node) in new.iter().filter(|(name, _)| theirs.contains(name)) {
            let message = format!("`{}` is already defined in `{}`", name.name, other.name());
            found.push(Candidate::new(&DEFINED_TWICE, file, node.span(), message).key(name.name));
        }
    }
    Some(found)
}

/// Whether Go source has `name` where a definition could be, which is far cheaper than parsing it.
fn may_define(text: &str, name: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), name).any(|at| {
        ["func ", "type ", "var ", "const ", ") ", "\n\t"].iter().any(|it| text[..at].ends_with(it))
    })
}

/// Whether a Go file is built only for some targets.
fn is_constrained(file: &File<'_>) -> bool {
    const TARGETS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd \
        plan9 solaris wasip1 windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle \
        ppc64 ppc64le riscv64 s390x wasm";
    let suffix = paths::stem(file.path()).trim_end_matches("_test").rsplit('_').next();
    suffix.is_some_and(|suffix| listed(TARGETS, suffix))
        || file.name().starts_with(['_', '.'])
        || file.text().contains("//go:build")
        || file.text().contains("// +build")
}
