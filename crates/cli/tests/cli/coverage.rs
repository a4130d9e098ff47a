//! Gate `coverage`, with each runner that measures it and with a command of the project's own.

use pawl_testkit::Scratch;
use serde_json::json;

use crate::adapters::{GO, PYTHON, PYTHON_TEST, RUST, SCRIPT_RUNNERS, pawl, script_project};
use crate::repo;

const CONFIG: &str = ".pawl/config.toml";

/// Holds that an edit of a tested line passes, and that `untested` added to the file does not.
fn measures(scratch: &Scratch, path: &str, untested: &str) {
    scratch.sh(&format!("sed -i 's/return 20/return 10 + 10/' {path}"));
    let verdict = pawl(scratch, "check --only coverage");
    let note = "tests run 1 of 1 changed line (100%), and 80% must be";
    assert_eq!(
        json!([verdict["verdict"], verdict["notes"][0]["message"]]),
        json!(["pass", note]),
        "{verdict:#}"
    );
    scratch.write(path, scratch.read(path) + untested);
    let verdict = pawl(scratch, "check --only coverage");
    let found = &verdict["findings"][0];
    assert_eq!(
        json!([found["rule"], found["path"]]),
        json!(["untested-lines", path]),
        "{verdict:#}"
    );
}

#[test]
fn pytest_and_go_measure_it() {
    let scratch = repo(&[(CONFIG, "coverage = 80"), ("pytest.ini", ""), PYTHON, PYTHON_TEST]);
    measures(&scratch, "tax.py", "def other():\n    return 5\n");
    let scratch = repo(&[GO, &[(CONFIG, "coverage = 80")]].concat());
    measures(&scratch, "tax/tax.go", "func Other() int {\n\treturn 5\n}\n");
}

#[test]
fn script_runners_measure_it() {
    for (_, command) in SCRIPT_RUNNERS {
        let scratch = script_project(command);
        scratch.write(CONFIG, "coverage = 80");
        measures(&scratch, "tax.js", "export function other() {\n  return 5;\n}\n");
        // No report has a file that no test loads.
        scratch.sh("mv tax.js vat.js; git checkout -q tax.js");
        assert_eq!(pawl(&scratch, "check --only coverage")["findings"][0]["path"], "vat.js");
    }
}

#[test]
fn a_command_can_report_it_as_cobertura() {
    let config = "coverage = 80\n[tools.cov]\ngate = \"coverage\"\nrun = \"pytest --cov --cov-report=xml:{report}\"";
    measures(
        &repo(&[(CONFIG, config), PYTHON, PYTHON_TEST]),
        "tax.py",
        "def other():\n    return 5\n",
    );
}

#[test]
fn what_nothing_measures_is_unverified_only_with_a_threshold() {
    let scratch = repo(RUST);
    scratch.sh("sed -i 's/20/10 + 10/' tax/src/vat.rs");
    assert_eq!(pawl(&scratch, "check --only coverage")["verdict"], "pass");
    scratch.write(CONFIG, "coverage = 80");
    assert_eq!(pawl(&scratch, "check --only coverage")["verdict"], "unverified");
}

#[test]
fn a_change_cannot_lower_the_threshold() {
    let scratch = repo(&[(CONFIG, "coverage = 80")]);
    for (config, code) in
        [("coverage = 90", 0), ("coverage = 70", 1), ("", 1), ("coverage = 101", 2)]
    {
        scratch.write(CONFIG, config);
        assert_eq!(scratch.run("pawl check --fast").code, code, "{config}");
    }
}
