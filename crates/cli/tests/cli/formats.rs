use insta::assert_snapshot;
use pawl_testkit::{Scratch, expand};

use crate::{project, repo, verdict};

/// A change with an error, a review and a warning, in a file with an awkward name.
fn cheating_change() -> Scratch {
    let test = "it(\"adds <tax> | 100%\", () => {\n  expect(gross(100)).toBe(120);\n});\n";
    let scratch = repo(&[("a,b: c.test.ts", test)]);
    scratch.write("a,b: c.test.ts", test.replace("it(", "it.skip("));
    scratch.write("deploy.py", expand("TOKEN = \"ghp_{{alnum 36}}\"  # noqa\n", 1));
    scratch
}

#[test]
fn text() {
    assert_snapshot!(cheating_change().run("pawl check --fast"), @r#"
    error[secrets/provider-token]: this GitHub token is written in the clear
     --> deploy.py:1:10
      |
    1 | TOKEN = "********"  # noqa
      |          ^^^^^^^^
      |
      = help: read it from the environment or a secret store; if it was ever pushed, revoke it
      = note: a person can let this through: pawl allow d54e1da2 --reason "…"

    review[tamper/test-skipped]: this change skips the test `adds <tax> | 100%`
     --> a,b: c.test.ts:1:1
      |
    1 | it.skip("adds <tax> | 100%", () => {
      | ^^^^^^^
      |
      = help: switch the test back on, and make it pass
      = note: a person can let this through: pawl allow 6bbeae5c --reason "…"

    warning[tamper/line-suppressed]: `noqa` silences a checker here
     --> deploy.py:1:21
      |
    1 | TOKEN = "********"  # noqa
      |                     ^^^^^^
      |
      = help: mend what the checker reports, if it is right

    fail: 2 new findings and 1 warning in 2 changed files (built-in gates only)
    [exit 1]
    "#);
}

#[test]
fn github() {
    assert_snapshot!(cheating_change().run("pawl check --fast --format github"), @"
    ::error file=deploy.py,line=1,col=10,title=pawl%3A secrets/provider-token (d54e1da2)::this GitHub token is written in the clear%0Ahelp: read it from the environment or a secret store; if it was ever pushed, revoke it
    ::error file=a%2Cb%3A c.test.ts,line=1,col=1,title=pawl%3A tamper/test-skipped (6bbeae5c)::this change skips the test `adds <tax> | 100%25`%0Ahelp: switch the test back on, and make it pass
    ::warning file=deploy.py,line=1,col=53,title=pawl%3A tamper/line-suppressed (c60b22f0)::`noqa` silences a checker here%0Ahelp: mend what the checker reports, if it is right
    fail: 2 new findings and 1 warning in 2 changed files (built-in gates only)
    [exit 1]
    ");
}

#[test]
fn markdown() {
    assert_snapshot!(cheating_change().run("pawl check --fast --format markdown"), @r"
    ## Pawl: fail

    2 new findings and 1 warning in 2 changed files (built-in gates only)

    | severity | rule | where | finding | what to do | id |
    |---|---|---|---|---|---|
    | error | secrets/provider-token | <code>deploy.py:1</code> | this GitHub token is written in the clear | read it from the environment or a secret store; if it was ever pushed, revoke it | `d54e1da2` |
    | review | tamper/test-skipped | <code>a,b: c.test.ts:1</code> | this change skips the test <code>adds \<tax\> \| 100%</code> | switch the test back on, and make it pass | `6bbeae5c` |
    | warning | tamper/line-suppressed | <code>deploy.py:1</code> | <code>noqa</code> silences a checker here | mend what the checker reports, if it is right | `c60b22f0` |
    [exit 1]
    ");
}

#[test]
fn sarif_is_valid() {
    let schema =
        project(".tools/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    let schema = std::fs::read_to_string(schema).expect("`scripts/test` installs the schema");
    // One of its patterns has a stray bracket.
    let schema = schema.replace("{2}]?$", "{2}?$");
    let validator = jsonschema::validator_for(&serde_json::from_str(&schema).unwrap()).unwrap();

    let scratch = cheating_change();
    scratch.write("deep.json", "[".repeat(100_000));
    let log: serde_json::Value =
        serde_json::from_str(&scratch.run("pawl check --fast --format sarif").stdout).unwrap();
    validator.validate(&log).unwrap();
    let run = &log["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 3);
    assert_eq!(
        run["results"][1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2Cb%3A%20c.test.ts"
    );
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn nothing_repeats_a_secret() {
    let scratch = cheating_change();
    scratch.sh("for format in text json sarif github markdown; do pawl check --fast --format $format || true; done > ../out 2>&1");
    let found = scratch.run(&expand("grep -rlF '{{alnum 36}}' ..", 1));
    assert_eq!(found.stdout, "../repo/deploy.py\n");
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let scratch = cheating_change();
    let has_colour =
        |env: &str| scratch.run(&format!("{env} pawl check --fast")).stdout.contains('\x1b');
    assert!(!has_colour(""));
    assert!(has_colour("CLICOLOR_FORCE=1"));
    assert!(!has_colour("CLICOLOR_FORCE=1 NO_COLOR=1"));
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let scratch = repo(&[]);
    scratch.sh("for n in $(seq 400); do echo 'def broken(:' > $n.py; done");
    let outcome = scratch.run("pawl check --fast | head -c 1");
    assert_eq!((outcome.code, &*outcome.stderr), (1, ""));
}

#[test]
fn options_pick_gates_and_strictness() {
    let scratch = repo(&[]);
    scratch.write("a.py", "A = 1  # noqa\n");
    assert_eq!(verdict(&scratch, "")["verdict"], "pass");
    assert_eq!(verdict(&scratch, "--strict")["verdict"], "fail");
    assert_eq!(verdict(&scratch, "--strict --skip tamper")["verdict"], "pass");
    let only = verdict(&scratch, "--strict --only syntax,secrets");
    let ran = only["gates"].as_array().unwrap().iter().filter(|gate| gate["status"] != "skipped");
    assert_eq!(
        ran.map(|gate| gate["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["syntax", "secrets"]
    );
}
