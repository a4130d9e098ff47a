//! Which modules a package brings: under its own name, under others, and through its dependencies.

use pawl_index::Ecosystem;

use crate::packages::popular;

/// Each line has a Python distribution, and the modules that its name does not suggest.
const MODULES: &str = include_str!("modules.txt");

/// Each line has a package, and those that its users are known to rely on it for.
const PYTHON_BRINGS: &str = include_str!("python-brings.txt");
const NPM_BRINGS: &str = include_str!("npm-brings.txt");

/// What a runtime, an installer or a test runner provides. A final `*` stands for any ending.
const PYTHON_AMBIENT: &[&str] = &[
    "pip",
    "pkg_resources",
    "pytest",
    "setuptools",
    "typing_extensions",
    "wheel",
    "uwsgi",
    "bpy",
    "gi",
    "js",
    "pyodide",
    "gdb",
    "lldb",
    "sublime",
    "apt",
    "dbus",
    "awsglue",
    "micropython",
    "machine",
];
const NPM_AMBIENT: &[&str] =
    &["vscode", "k6", "meteor", "atom", "pnpapi", "@ember/*", "@glimmer/*", "@generated/*"];

/// Whether the package that is declared as `declared`, in its normal form, is the one that code knows as `name`.
pub(super) fn provides(ecosystem: Ecosystem, declared: &str, name: &str) -> bool {
    match ecosystem {
        Ecosystem::Npm => declared == name,
        Ecosystem::Go => {
            name.strip_prefix(declared).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        }
        Ecosystem::Cargo => {
            let bare = declared
                .trim_start_matches("rust_")
                .trim_end_matches("_rs")
                .trim_end_matches("_rust");
            [declared, bare, &declared.replace('_', "")].contains(&name)
                || row(CRATES, declared).any(|it| it == name)
        }
        Ecosystem::Python => {
            row(MODULES, declared).any(|it| it == name)
                || suggests(declared, &ecosystem.normalize(name))
        }
    }
}

/// The crates whose library has a name of its own.
const CRATES: &str = "new_debug_unreachable debug_unreachable\nrustls_webpki webpki\ntikv_jemallocator jemallocator\nsha_1 sha1\nutf_8 utf8";

/// Whether a distribution's name is a module's, but for the usual decorations.
fn suggests(distribution: &str, module: &str) -> bool {
    const PREFIXES: &[&str] = &["python3", "python", "py", "django", "apache", "sphinx"];
    const SUFFIXES: &[&str] = &[
        "python", "py", "binary", "bin", "headless", "cpu", "gpu", "nightly", "sdk", "protocol",
        "client", "api", "core", "lite", "slim", "ng", "2", "3", "4",
    ];
    // These are the heads of families of distributions, which share them as namespaces.
    const FAMILIES: &[&str] = &[
        "google",
        "azure",
        "opentelemetry",
        "zope",
        "jaraco",
        "backports",
        "sphinxcontrib",
        "ruamel",
        "aws-cdk",
        "llama-index",
        "snowflake",
        "databricks",
        "nvidia",
        "oslo",
        "plone",
        "repoze",
        "flufl",
        "langgraph",
        "dbt",
        "great-expectations",
    ];
    let (full, wanted) = (distribution.replace('-', ""), module.replace('-', ""));
    let heads = PREFIXES.iter().filter_map(|it| full.strip_prefix(it)).chain([&*full]);
    let is_decorated = |mut rest: &str| {
        while let Some(shorter) = SUFFIXES.iter().find_map(|it| rest.strip_prefix(it)) {
            rest = shorter;
        }
        rest.is_empty()
    };
    heads.filter_map(|head| head.strip_prefix(&wanted)).any(is_decorated)
        || wanted.strip_prefix("django").is_some_and(|it| !it.is_empty() && it == full)
        || FAMILIES.contains(&module) && distribution.starts_with(module)
}

/// The distributions that a Python module is known or likely to come from.
pub(super) fn providers(module: &str) -> Vec<String> {
    let listed = rows(MODULES).filter(|(_, modules)| modules.split(' ').any(|it| it == module));
    listed.map(|(name, _)| name.to_owned()).chain([Ecosystem::Python.normalize(module)]).collect()
}

/// Whether a Python module comes from a distribution that many projects have.
pub(super) fn is_well_known(module: &str) -> bool {
    let mut popular = popular::names(Ecosystem::Python).take(2_500);
    providers(module).len() > 1
        || popular.any(|name| suggests(name, &Ecosystem::Python.normalize(module)))
}

pub(super) fn is_listed(distribution: &str) -> bool {
    row(MODULES, distribution).next().is_some()
}

/// Whether `name` is there for a project that declares `declared`, without being one of them.
pub(super) fn is_implied(ecosystem: Ecosystem, declared: &[String], name: &str) -> bool {
    let ambient = match ecosystem {
        Ecosystem::Python => PYTHON_AMBIENT,
        Ecosystem::Npm => NPM_AMBIENT,
        Ecosystem::Go | Ecosystem::Cargo => return false,
    };
    // A distribution that is named after a module extends it or provides it.
    let family = format!("{}-", ecosystem.normalize(name));
    ambient.iter().any(|it| matches(it, name))
        || ecosystem == Ecosystem::Python && declared.iter().any(|it| it.starts_with(&family))
        || brought(ecosystem, declared)
            .iter()
            .any(|it| matches(it, name) || provides(ecosystem, it, name))
}

/// The words that code would mention if it used what `declared` provides or brings.
pub(super) fn words(ecosystem: Ecosystem, declared: &str) -> Vec<String> {
    let packages = brought(ecosystem, &[declared.to_owned()]).into_iter().chain([declared]);
    let of_package = |package: &str| -> Vec<String> {
        let parts = package
            .split(|it: char| !it.is_alphanumeric() && (it != '_' || ecosystem == Ecosystem::Cargo))
            .filter(|it| !it.is_empty());
        let parts: Vec<_> = parts.collect();
        match ecosystem {
            Ecosystem::Npm | Ecosystem::Go => {
                parts.last().map(|it| (*it).to_owned()).into_iter().collect()
            }
            Ecosystem::Python | Ecosystem::Cargo => {
                let runs = (0..parts.len())
                    .flat_map(|start| (start + 1..=parts.len()).map(move |end| start..end));
                let spellings = runs
                    .take(32)
                    .flat_map(|run| [parts[run.clone()].join("_"), parts[run].concat()]);
                let spellings = spellings.flat_map(|it| {
                    [
                        it.trim_start_matches("py").to_owned(),
                        it.trim_end_matches(|it: char| it.is_ascii_digit()).to_owned(),
                        it,
                    ]
                });
                let listed = row(MODULES, package).chain(row(CRATES, package)).map(str::to_owned);
                spellings.chain(listed).filter(|it| provides(ecosystem, package, it)).collect()
            }
        }
    };
    packages.flat_map(of_package).collect()
}

/// All that `declared` is known to bring, at any depth.
fn brought(ecosystem: Ecosystem, declared: &[String]) -> Vec<&'static str> {
    let table = match ecosystem {
        Ecosystem::Python => PYTHON_BRINGS,
        Ecosystem::Npm => NPM_BRINGS,
        Ecosystem::Go | Ecosystem::Cargo => "",
    };
    let mut found: Vec<&str> = Vec::new();
    let mut waiting: Vec<_> = rows(table).collect();
    loop {
        let is_met = |(package, _): &mut (&str, &str)| {
            declared
                .iter()
                .map(String::as_str)
                .chain(found.iter().copied())
                .any(|it| matches(package, it))
        };
        let met: Vec<_> = waiting.extract_if(.., is_met).collect();
        if met.is_empty() {
            return found;
        }
        found.extend(met.into_iter().flat_map(|(_, brings)| brings.split(' ')));
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.lines().filter_map(|line| line.split_once(' '))
}

fn row(table: &'static str, key: &str) -> impl Iterator<Item = &'static str> {
    let mut starts = memchr::memmem::find_iter(table.as_bytes(), key)
        .filter(|&at| at == 0 || table.as_bytes()[at - 1] == b'\n');
    let values = starts.find_map(|at| table[at + key.len()..].strip_prefix(' ')?.lines().next());
    values.into_iter().flat_map(|it| it.split(' '))
}
