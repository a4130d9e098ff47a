//! What a path alone says about a file. Paths are from the root, with forward slashes.

/// The last part of `path`.
pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder that holds `path`; empty for the root.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folder that holds `path`, the one above that, and so on up to the root.
pub fn folders(path: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(folder(path)), |&inner| (!inner.is_empty()).then(|| folder(inner)))
}

/// The path that `relative` has from `folder`; `None` if it leaves the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut path = folder.to_owned();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." if path.is_empty() => return None,
            ".." => path.truncate(self::folder(&path).len()),
            _ => path.extend([if path.is_empty() { "" } else { "/" }, part]),
        }
    }
    (!relative.starts_with('/')).then_some(path)
}

/// The name up to its first dot.
pub fn stem(path: &str) -> &str {
    name(path).split('.').next().unwrap_or_default()
}

/// What follows the name's last dot.
pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether any folder on the way to `path` has one of these names.
pub fn is_below(path: &str, names: &[&str]) -> bool {
    folder(path).split('/').any(|part| names.iter().any(|name| part.eq_ignore_ascii_case(name)))
}

/// Whether the file holds tests or serves them.
pub fn is_test(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "test",
        "tests",
        "testing",
        "__tests__",
        "__test__",
        "spec",
        "specs",
        "e2e",
        "cypress",
        "testutil",
        "testutils",
        "test-utils",
        "test_utils",
        "mocks",
        "__mocks__",
    ];
    let is_test_folder =
        |part: &str| ["_tests", "-tests", "_test", "-test"].iter().any(|end| part.ends_with(end));
    let (name, stem) = (name(path), stem(path));
    stem.starts_with("test_")
        || stem.ends_with("_test")
        || stem.ends_with("_tests")
        || matches!(stem, "test" | "tests" | "conftest" | "setupTests")
        || [".test.", ".test-d.", ".spec.", "-spec.", "-test.", ".cy.", ".e2e."]
            .iter()
            .any(|part| name.contains(part))
        || is_below(path, FOLDERS)
        || folder(path).split('/').any(is_test_folder)
        || is_fixture(path)
}

/// Whether the file is input or expected output for tests, and so may be wrong on purpose.
pub fn is_fixture(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "fixture",
        "fixtures",
        "__fixtures__",
        "__testfixtures__",
        "testdata",
        "test-data",
        "test_data",
        "test-fixtures",
        "snapshots",
        "__snapshots__",
    ];
    is_below(path, FOLDERS)
}

/// Whether the file is by convention a copy of somebody else's code.
pub fn is_vendored(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "vendored",
        "_vendor",
        "_vendored",
        "third_party",
        "third-party",
        "thirdparty",
        "node_modules",
        "bower_components",
        "site-packages",
        ".yarn",
        "vendor",
    ];
    is_below(path, FOLDERS)
}

/// Whether the file is by convention written by a program.
pub fn is_generated(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "dist",
        "generated",
        "__generated__",
        "_generated",
        ".next",
        "_next",
        ".nuxt",
        ".svelte-kit",
    ];
    const ENDINGS: &[&str] = &[
        ".min.js",
        ".min.mjs",
        ".min.css",
        ".bundle.js",
        ".js.map",
        ".css.map",
        "_pb2.py",
        "_pb2.pyi",
        "_pb2_grpc.py",
        ".pb.go",
        ".pb.gw.go",
        "_pb.js",
        "_pb.ts",
        "_pb.d.ts",
        ".gen.ts",
        ".gen.go",
        "_gen.go",
        "_generated.go",
        ".generated.ts",
        ".generated.js",
        ".lock",
        "-lock.json",
        "-lock.yaml",
        "npm-shrinkwrap.json",
        "go.sum",
        ".pnp.cjs",
    ];
    ENDINGS.iter().any(|ending| path.ends_with(ending)) || is_below(path, FOLDERS)
}
