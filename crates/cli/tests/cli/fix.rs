//! `pawl fix` mends the changed files, and loses nothing.

use insta::assert_snapshot;
use serde_json::json;

use crate::adapters::{GO, RUST, pawl};
use crate::repo;

const RUFF: (&str, &str) = ("ruff.toml", "[lint]\nselect = [\"F\"]\n[format]\n");

#[test]
fn only_changed_files_are_fixed_and_the_index_stays() {
    let scratch = repo(&[RUFF, ("old.py", "import os\nA  = 1\n")]);
    scratch.write("new.py", "import os\r\nA  = 1\r\n");
    scratch.sh("chmod +x new.py; git add new.py; ln -s old.py link.py");
    let before = scratch.state();
    assert_snapshot!(scratch.sh("pawl fix --dry-run"), @"would fix new.py (ruff)");
    assert_eq!(scratch.state(), before);

    assert_snapshot!(scratch.sh("pawl fix; pawl fix; test -x new.py; git status --short"), @"
    fixed new.py (ruff)
    nothing to fix
    AM new.py
    ?? link.py
    ");
    assert_eq!(scratch.read("new.py"), "A = 1\r\n");
}

#[test]
fn each_tool_mends_what_it_would_report() {
    let eslint = ("eslint.config.mjs", "export default [{ rules: { 'prefer-const': 'error' } }];");
    let oxlint = (".oxlintrc.json", r#"{"rules": {"no-useless-rename": "error"}}"#);
    for (files, path, text, tools) in [
        (&[("biome.json", "{}")][..], "a.js", "let a  = 1;\nexport { a };\n", json!(["biome"])),
        (
            &[eslint, (".prettierrc", "{}")],
            "a.js",
            "let a  = 1;\nexport { a };\n",
            json!(["eslint", "prettier"]),
        ),
        (&[oxlint], "a.js", "const a = 1;\nexport { a as a };\n", json!(["oxlint"])),
        (
            RUST,
            "tax/src/lib.rs",
            "pub mod vat;\npub const  A: &'static str = \"a\";\n",
            json!(["clippy", "rustfmt"]),
        ),
        (GO, "a.go", "package  shop\n", json!(["gofmt"])),
    ] {
        let scratch = repo(files);
        scratch.write(path, text);
        assert_eq!(
            pawl(&scratch, "fix"),
            json!({"fixed": [{"path": path, "tools": tools}], "unfixed": []})
        );
        let gates = if files == GO { "format" } else { "lint,format" };
        let verdict = pawl(&scratch, &format!("check --strict --only {gates}"));
        assert_eq!(verdict["verdict"], "pass", "{verdict:#}");
    }
}

#[test]
fn a_tool_that_crashes_or_is_overtaken_costs_no_edit() {
    let scratch = repo(&[RUFF]);
    scratch.write("a.py", "A = 1\n");
    scratch.write("../bin/ruff", "#!/bin/sh\n: > a.py; exit 2\n");
    assert_eq!(scratch.run("chmod +x ../bin/ruff; pawl fix").code, 4);
    assert_eq!(scratch.read("a.py"), "A = 1\n");

    // The tool goes on only once the user has saved the file again.
    scratch.write(
        "../bin/ruff",
        "#!/bin/sh\necho 'A = 0' > a.py; touch waits; while [ -e waits ]; do sleep 0.05; done\n",
    );
    let user = "while kill -0 $!; do for it in $(find ../home -name waits); do echo 'A = 2' > a.py; rm $it; done; sleep 0.05; done";
    assert_eq!(scratch.run(&format!("pawl fix & {user}; wait $!")).code, 4);
    assert_eq!(scratch.read("a.py"), "A = 2\n");
}
