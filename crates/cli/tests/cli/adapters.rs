//! Every adapter, against the real program.

use pawl_testkit::Scratch;
use serde_json::{Value, json};

use crate::repo;

pub(crate) type Files<'a> = &'a [(&'a str, &'a str)];

/// A tool and its gate, then a file and what to add to it. The tool must blame the first added line.
type Fault<'a> = (&'a str, &'a str, &'a str, &'a str);

pub(crate) const PYTHON: (&str, &str) = ("tax.py", "def rate() -> int:\n    return 20\n");
pub(crate) const PYTHON_TEST: (&str, &str) = (
    "test_tax.py",
    "from tax import rate\n\n\ndef test_rate() -> None:\n    assert rate() == 20\n",
);
pub(crate) const SCRIPT: (&str, &str) = ("tax.js", "export function rate() {\n  return 20;\n}\n");
pub(crate) const GO: Files<'_> = &[
    ("go.mod", "module example.com/shop\n\ngo 1.24\n"),
    (
        "tax/tax.go",
        "package tax\n\nimport (\n\t\"fmt\"\n\t\"os\"\n)\n\nfunc Rate() int {\n\tfmt.Println(os.Args[0])\n\treturn 20\n}\n",
    ),
    (
        "tax/tax_test.go",
        "package tax\n\nimport \"testing\"\n\nfunc TestRate(t *testing.T) {\n\tif Rate() != 20 {\n\t\tt.Fail()\n\t}\n}\n",
    ),
];
pub(crate) const RUST: Files<'_> = &[
    (
        "Cargo.toml",
        "[workspace]\nmembers = [\"tax\"]\nresolver = \"3\"\npackage.edition = \"2024\"\nlints.clippy.all = \"deny\"\n",
    ),
    ("rustfmt.toml", ""),
    (
        "tax/Cargo.toml",
        "[package]\nname = \"tax\"\nedition.workspace = true\nlints.workspace = true\n",
    ),
    ("tax/src/lib.rs", "pub mod vat;\n\npub async fn later() {}\n"),
    ("tax/src/vat.rs", "pub fn rate() -> u32 {\n    20\n}\n"),
    ("tax/tests/rate.rs", "#[test]\nfn rate() {\n    assert_eq!(tax::vat::rate(), 20);\n}\n"),
];

/// Runs `pawl ARGS --json`. Rust's toolchain is in the real home folder.
pub(crate) fn pawl(scratch: &Scratch, args: &str) -> Value {
    let rustup = std::env::var("RUSTUP_HOME").unwrap_or_default();
    let database = "OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY=$PWD/../database";
    let outcome = scratch.run(&format!("RUSTUP_HOME='{rustup}' {database} pawl {args} --json"));
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome}"))
}

/// Holds that each fault is found once by all gates together, and that as debt it passes.
fn finds(scratch: &Scratch, faults: &[Fault<'_>]) {
    for &(tool, gate, path, fault) in faults {
        let clean = scratch.read(path);
        let comment = if path.ends_with(".py") || path.ends_with(".txt") { "#" } else { "//" };
        scratch.write(path, format!("{comment} A harmless edit.\n{clean}"));
        let verdict = pawl(scratch, "check");
        assert!(
            verdict["verdict"] == "pass" && verdict["findings"] == json!([]),
            "{tool}: {verdict:#}"
        );

        scratch.write(path, format!("{clean}{fault}\n"));
        let before = scratch.state() + &scratch.sh("git status --ignored --short");
        let verdict = pawl(scratch, "check --skip stubs,imports,packages,tamper");
        assert_eq!(scratch.state() + &scratch.sh("git status --ignored --short"), before);
        let [found] = &verdict["findings"].as_array().unwrap()[..] else {
            panic!("{tool}: {verdict:#}")
        };
        // These two say only that a file differs.
        let is_whole_file = gate == "format" && matches!(tool, "prettier" | "biome");
        let blank = fault.chars().take_while(|&it| it == '\n').count();
        let line = if is_whole_file { 1 } else { clean.lines().count() + blank + 1 };
        assert_eq!(
            json!([found["gate"], found["path"], found["line"]]),
            json!([gate, path, line]),
            "{verdict:#}"
        );
        let speaker =
            if gate == "tests" { &verdict["tests"][0]["tool"] } else { &found["message"] };
        assert!(speaker.as_str().unwrap().starts_with(tool), "{verdict:#}");
        assert_eq!(verdict["unverified"], json!([]), "{tool}");

        scratch.commit();
        scratch.write(path, format!("{comment} A harmless edit.\n{clean}{fault}\n"));
        let verdict = pawl(scratch, &format!("check --only {gate}"));
        assert!(
            verdict["verdict"] == "pass"
                && verdict["findings"] == json!([])
                && verdict["debt"] != 0,
            "{tool}: {verdict:#}"
        );
        scratch.sh("git reset -q --hard HEAD^");
    }
}

/// Holds that a test file that cannot be loaded is a failed test.
fn fails_to_load(scratch: &Scratch, path: &str, fault: &str) {
    scratch.write(path, scratch.read(path) + fault);
    let verdict = pawl(scratch, "check --only tests");
    let found = &verdict["findings"][0];
    assert_eq!(json!([found["rule"], found["path"]]), json!(["test-failed", path]), "{verdict:#}");
    assert!(found["message"].as_str().unwrap().contains("missing"), "{verdict:#}");
}

#[test]
fn ruff_and_pytest() {
    let settings = "[tool.ruff]\nfix = true\n[tool.ruff.format]\n[tool.ruff.lint]\nselect = [\"F\"]\n[tool.pytest.ini_options]\n";
    let scratch = repo(&[("pyproject.toml", settings), PYTHON, PYTHON_TEST]);
    finds(
        &scratch,
        &[
            ("ruff", "lint", "tax.py", "\n\nimport os"),
            ("ruff", "format", "tax.py", "    rate( )"),
            ("pytest", "tests", "test_tax.py", "\n\ndef test_more():\n    assert rate() == 25"),
        ],
    );
    fails_to_load(&scratch, "test_tax.py", "import missing\n");
}

#[test]
fn python_type_checkers() {
    // With all three, the first speaks for them.
    for (tool, declared) in
        [("mypy", "mypy\npyright\nty\n"), ("pyright", "pyright\n"), ("ty", "ty\n")]
    {
        let scratch = repo(&[("requirements-dev.txt", declared), PYTHON]);
        finds(&scratch, &[(tool, "types", "tax.py", "NAME: str = rate()")]);
    }
}

#[test]
fn vulture() {
    let scratch = repo(&[
        ("pyproject.toml", "[tool.vulture]\n"),
        PYTHON,
        ("main.py", "import tax\n\ntax.rate()\n"),
    ]);
    finds(&scratch, &[("vulture", "dead-code", "tax.py", "def unused():\n    return 1")]);
}

#[test]
fn semgrep() {
    let rules = "rules:\n- {id: no-eval, pattern: eval(...), message: no eval, languages: [python], severity: ERROR, fix: pass}\n";
    finds(
        &repo(&[(".semgrep/python.yml", rules), PYTHON]),
        &[("semgrep", "sast", "tax.py", "eval(input())")],
    );
}

#[test]
fn osv_scanner() {
    let scratch = repo(&[("osv-scanner.toml", ""), ("requirements.txt", "flask==3.0.0\n")]);
    scratch.write("requirements.txt", "flask==3.0.1\n");
    assert_eq!(pawl(&scratch, "check")["verdict"], "unverified", "there is no database yet");

    let affected =
        json!([{"package": {"ecosystem": "PyPI", "name": "jinja2"}, "versions": ["2.0"]}]);
    let advisory =
        json!({"id": "TEST-1", "modified": "2024-01-01T00:00:00Z", "affected": affected});
    scratch.write("../database/osv-scanner/PyPI/TEST-1.json", advisory.to_string());
    scratch.sh("git checkout -q .; cd ../database/osv-scanner/PyPI; python3 -m zipfile -c all.zip TEST-1.json");
    finds(&scratch, &[("osv-scanner", "vulnerabilities", "requirements.txt", "jinja2==2.0")]);
}

#[test]
fn biome() {
    let scratch = repo(&[("biome.json", r#"{"formatter": {"indentStyle": "space"}}"#), SCRIPT]);
    finds(
        &scratch,
        &[("biome", "lint", "tax.js", "debugger;"), ("biome", "format", "tax.js", "rate( );")],
    );
}

#[test]
fn eslint_and_prettier() {
    let rules = "export default [{ rules: { 'no-debugger': 'error' } }];\n";
    let scratch = repo(&[
        ("web/eslint.config.mjs", rules),
        ("web/.prettierrc", "{}"),
        ("web/tax.js", SCRIPT.1),
    ]);
    finds(
        &scratch,
        &[
            ("eslint", "lint", "web/tax.js", "debugger;"),
            ("prettier", "format", "web/tax.js", "rate( );"),
        ],
    );
}

#[test]
fn oxlint() {
    let scratch = repo(&[(".oxlintrc.json", r#"{"ignorePatterns": ["old.js"]}"#), SCRIPT]);
    finds(&scratch, &[("oxlint", "lint", "tax.js", "debugger;")]);
    scratch.write("old.js", "debugger;\n");
    assert_eq!(pawl(&scratch, "check")["verdict"], "pass");
}

#[test]
fn tsc() {
    let manifest = ("package.json", r#"{"devDependencies": {"typescript": "*"}}"#);
    let alone = [("tsconfig.json", r#"{"compilerOptions": {"composite": true}}"#)];
    let solution = [
        ("tsconfig.json", r#"{"files": [], "references": [{"path": "tsconfig.app.json"}]}"#),
        ("tsconfig.app.json", alone[0].1),
    ];
    for settings in [&alone[..], &solution] {
        let scratch = repo(&[&[manifest, ("tax.ts", SCRIPT.1)], settings].concat());
        finds(&scratch, &[("tsc", "types", "tax.ts", "export const label: string = rate();")]);
    }
}

#[test]
fn knip() {
    let main = ("index.js", "import { rate } from './tax.js';\nrate();\n");
    let scratch =
        repo(&[("package.json", r#"{"type": "module"}"#), ("knip.json", "{}"), main, SCRIPT]);
    finds(&scratch, &[("knip", "dead-code", "tax.js", "export const unused = 1;")]);
}

/// A project with one passing test, whose `test` script is `command`.
pub(crate) fn script_project(command: &str) -> Scratch {
    let manifest = json!({"type": "module", "scripts": {"test": command}}).to_string();
    let import =
        if command.starts_with("node") { "import { test } from 'node:test';\n" } else { "" };
    let test = format!(
        "{import}import assert from 'node:assert';\nimport {{ rate }} from './tax.js';\ntest('rate', () => assert.equal(rate(), 20));\n"
    );
    let settings = ("vite.config.js", "export default { test: { globals: true } };\n");
    let scratch = repo(&[
        ("package.json", &manifest),
        SCRIPT,
        ("tax.test.js", &test),
        settings,
        (".gitignore", "node_modules\n"),
    ]);
    scratch.sh(&format!("ln -s '{}' .", crate::project(".tools/node_modules").display()));
    scratch
}

pub(crate) const SCRIPT_RUNNERS: [(&str, &str); 3] = [
    ("vitest", "vitest"),
    ("jest", "NODE_OPTIONS=--experimental-vm-modules jest"),
    ("node-test", "node --test --test-reporter spec *.test.js"),
];

#[test]
fn script_runners() {
    for (tool, command) in SCRIPT_RUNNERS {
        let scratch = script_project(command);
        finds(
            &scratch,
            &[(tool, "tests", "tax.test.js", "test('more', () => assert.equal(rate(), 25));")],
        );
        fails_to_load(&scratch, "tax.test.js", "import './missing.js';\n");
    }
}

#[test]
fn go() {
    let scratch =
        repo(&[GO, &[(".golangci.yml", "version: \"2\"\nissues: {fix: true}\n")]].concat());
    finds(
        &scratch,
        &[
            ("go", "build", "tax/tax.go", "\nvar Name string = Rate()"),
            ("go-vet", "lint", "tax/tax.go", "\nfunc Show() { fmt.Printf(\"%s\", Rate()) }"),
            ("golangci-lint", "lint", "tax/tax.go", "\nfunc Enter() { os.Chdir(\"a\") }"),
            ("gofmt", "format", "tax/tax.go", "\nvar  Name = 1"),
            (
                "go-test",
                "tests",
                "tax/tax_test.go",
                "\nfunc TestMore(t *testing.T) { t.Run(\"inner\", func(t *testing.T) { t.Error(\"no\") }) }",
            ),
            (
                "go-test",
                "tests",
                "tax/tax_test.go",
                "\nfunc TestCrash(t *testing.T) { panic(Rate()) }",
            ),
        ],
    );
    fails_to_load(&scratch, "tax/tax_test.go", "var _ = missing\n");
}

const RUST_TEST: &str = "\n#[test] /* on one line */ fn more() { assert_eq!(rate(), 25); }";

#[test]
fn cargo() {
    let scratch = repo(RUST);
    finds(
        &scratch,
        &[
            ("cargo", "build", "tax/src/vat.rs", "pub const NAME: &str = 1;"),
            ("clippy", "lint", "tax/src/vat.rs", "pub const NAME: &'static str = \"a\";"),
            ("rustfmt", "format", "tax/src/vat.rs", "pub const  A: u8 = 1;"),
        ],
    );
    scratch.sh("git rm -q rustfmt.toml; git commit -qm step");
    finds(
        &scratch,
        &[
            ("cargo-test", "tests", "tax/src/vat.rs", RUST_TEST),
            (
                "cargo-test",
                "tests",
                "tax/src/vat.rs",
                "/// ```\n/// panic!();\n/// ```\npub struct A;",
            ),
        ],
    );
    fails_to_load(&scratch, "tax/tests/rate.rs", "use missing::A;\n");
}

#[test]
fn nextest() {
    let scratch = repo(&[&RUST[..1], &RUST[2..], &[(".config/nextest.toml", "")]].concat());
    finds(&scratch, &[("nextest", "tests", "tax/src/vat.rs", RUST_TEST)]);
    fails_to_load(&scratch, "tax/tests/rate.rs", "use missing::A;\n");
}

#[test]
fn a_tool_that_the_project_does_not_use_is_silent() {
    let scratch = repo(&[
        ("pyproject.toml", "[tool.pyright]\n"),
        ("package.json", "{}"),
        ("tsconfig.json", "{}"),
    ]);
    scratch.write("a.py", "import os\nA: str  = 1\n");
    scratch.write("a.ts", "debugger;  export const a: string = 1\n");
    let verdict = pawl(&scratch, "check");
    assert_eq!(
        json!([verdict["verdict"], verdict["findings"], verdict["debt"]]),
        json!(["pass", [], 0])
    );
}

#[test]
fn a_tool_that_crashes_or_prints_garbage_is_unverified() {
    let manifest = r#"{"devDependencies": {"typescript": "*", "knip": "*", "oxlint": "*", "vitest": "*", "jest": "*"}}"#;
    let settings = [
        "biome.json",
        "tsconfig.json",
        ".prettierrc",
        ".eslintrc.json",
        ".golangci.yml",
        "osv-scanner.toml",
    ]
    .map(|name| (name, "{}"));
    let declared = [
        ("package.json", manifest),
        ("requirements.txt", "ruff\nmypy\npyright\nty\nvulture\npytest\n"),
        (".semgrep.yml", "rules: []\n"),
    ];
    let scratch = repo(&[&settings[..], &declared, GO, RUST, &[PYTHON, SCRIPT]].concat());
    scratch.sh("for file in tax.py tax.js tax/tax.go tax/src/vat.rs requirements.txt; do echo >> $file; done");
    let programs = "biome cargo eslint go gofmt golangci-lint jest knip mypy osv-scanner oxlint prettier pyright pytest ruff rustfmt semgrep tsc ty vitest vulture";
    for status in [1, 2] {
        scratch.sh(&format!("for it in {programs}; do printf '#!/bin/sh\\necho it broke; exit {status}' > ../bin/$it; chmod +x ../bin/$it; done"));
        let verdict = pawl(&scratch, "check");
        // `go` and `cargo` are three tools each, and `biome` formats only where `prettier` does not.
        assert_eq!(
            json!([verdict["findings"], verdict["unverified"].as_array().unwrap().len()]),
            json!([[], 25]),
            "{verdict:#}"
        );
    }
}

#[test]
fn a_workspace_link_leads_into_the_shadow() {
    let test = "import { test } from 'node:test';\nimport assert from 'node:assert';\nimport { rate } from '@shop/tax';\ntest('rate', () => assert.equal(rate(), 20));\n";
    let scratch = repo(&[
        ("package.json", r#"{"workspaces": ["tax", "app"]}"#),
        ("tax/package.json", r#"{"name": "@shop/tax", "type": "module", "exports": "./tax.js"}"#),
        ("tax/tax.js", SCRIPT.1),
        (
            "app/package.json",
            r#"{"name": "app", "type": "module", "scripts": {"test": "node --test"}, "dependencies": {"@shop/tax": "*"}}"#,
        ),
        ("app/app.test.js", test),
        (".gitignore", "node_modules\n"),
    ]);
    scratch.sh("npm install --offline --no-package-lock --no-audit; sed -i s/20/25/ tax/tax.js");
    assert_eq!(pawl(&scratch, "check")["findings"][0]["path"], "app/app.test.js");
}
