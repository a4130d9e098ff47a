//! What all gates that run tools have in common, shown with pytest, ruff and the shell.

use insta::assert_snapshot;
use pawl_testkit::{Scratch, expand};
use serde_json::Value;

use crate::repo;

const PYTEST: (&str, &str) = ("pyproject.toml", "[tool.pytest.ini_options]\n");
const TAX: (&str, &str) = ("tax.py", "def rate():\n    return 20\n");
const TEST_TAX: (&str, &str) =
    ("test_tax.py", "from tax import rate\n\n\ndef test_rate():\n    assert rate() == 20\n");

fn check(scratch: &Scratch, args: &str) -> Value {
    let outcome = scratch.run(&format!("pawl check --json {args}"));
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome}"))
}

/// A repository whose only tool is `script`, and a change to it.
fn with_script(config: &str, script: &str) -> Scratch {
    let config = format!("{config}\n[tools.own]\ngate = \"lint\"\nrun = \"sh own.sh\"\n");
    let scratch = repo(&[
        (".pawl/config.toml", &config),
        ("own.sh", script),
        ("a.txt", "old\n"),
        (".gitignore", ".env\n"),
    ]);
    scratch.write("a.txt", "new\n");
    scratch
}

#[test]
fn a_failure_reads_well() {
    let scratch = repo(&[
        PYTEST,
        TAX,
        TEST_TAX,
        ("test_other.py", "def test_other():\n    assert len('a') == 1\n"),
    ]);
    scratch.sh("sed -i s/20/25/ tax.py");
    assert_snapshot!(scratch.run("pawl check"), @r#"
    error[tests/test-failed]: `test_rate` fails: assert 25 == 20
     --> test_tax.py:4:1
      |
    4 | def test_rate():
      | ^^^^^^^^^^^^^^^^
      |
      = output:  +  where 25 = rate()
      = help: mend the code, and leave the test as strict as it is
      = note: a person can let this through: pawl allow 67157fd4 --reason "…"

    note[tests]: `pytest` ran 1 test in 1 file that the change affects
    fail: 1 new finding in 1 changed file
    [exit 1]
    "#);
    assert_eq!(check(&scratch, "")["tests"][0]["reason"], "it depends on `tax.py`");
    assert_eq!(check(&scratch, "--tests full")["tests"][0]["reason"], "all tests were asked for");
}

#[test]
fn an_old_failure_that_changes_is_new() {
    let scratch = repo(&[PYTEST, ("tax.py", "def rate():\n    return 19\n"), TEST_TAX]);
    scratch.sh("echo 'A = 1' >> tax.py; git mv test_tax.py test_vat.py");
    assert_eq!(
        (&check(&scratch, "")["verdict"], &check(&scratch, "")["debt"]),
        (&"pass".into(), &1.into())
    );
    scratch.sh("sed -i s/19/25/ tax.py");
    assert_eq!(check(&scratch, "")["verdict"], "fail");
}

#[test]
fn edits_of_one_size_within_one_second_are_all_seen() {
    let scratch = repo(&[PYTEST, TAX, TEST_TAX]);
    for (rate, verdict) in [("20 ", "pass"), ("21 ", "fail"), (" 20", "pass"), (" 22", "fail")] {
        scratch.write("tax.py", format!("def rate():\n    return {rate}\n"));
        assert_eq!(check(&scratch, "--only tests")["verdict"], verdict);
    }
}

#[test]
fn the_staged_snapshot_is_what_runs() {
    let scratch = repo(&[
        ("pyproject.toml", "[tool.pytest.ini_options]\n[tool.ruff]\nfix = true\n"),
        TAX,
        TEST_TAX,
    ]);
    scratch.sh("printf 'import os\\ndef rate():\\n    return 25\\n' > tax.py; git add tax.py; git show HEAD:tax.py > tax.py");
    let before = scratch.state();
    let findings = check(&scratch, "--staged")["findings"].clone();
    assert_eq!((&findings[0]["gate"], &findings[1]["gate"]), (&"tests".into(), &"lint".into()));
    assert_eq!(check(&scratch, "")["verdict"], "pass");
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_flaky_test_is_told_from_one_that_another_breaks() {
    let flaky = "import os\n\ndef test_second_time():\n    seen = os.path.exists('seen')\n    open('seen', 'w')\n    assert seen\n";
    let scratch = repo(&[PYTEST, TAX, TEST_TAX]);
    scratch.write("test_flaky.py", flaky);
    assert_eq!(check(&scratch, "--only tests")["findings"][0]["rule"], "test-flaky");

    scratch.sh("rm test_flaky.py");
    scratch.write("test_early.py", "import tax\n\ntax.rate = lambda: 0\n");
    assert_eq!(check(&scratch, "--only tests --tests full")["findings"][0]["rule"], "test-failed");
}

#[test]
fn deletions_and_conftest_files_select_tests() {
    let fixture =
        "import pytest\nfrom tax import rate\n\n@pytest.fixture\ndef vat():\n    return rate()\n";
    let scratch = repo(&[
        PYTEST,
        TAX,
        ("unit/conftest.py", fixture),
        ("unit/test_a.py", "def test_a(vat):\n    assert vat == 20\n"),
        ("test_b.py", "def test_b():\n    assert len('a')\n"),
    ]);
    scratch.sh("sed -i s/20/25/ tax.py");
    let verdict = check(&scratch, "--only tests");
    assert_eq!(verdict["tests"].as_array().unwrap().len(), 1);
    assert_eq!(verdict["findings"][0]["path"], "unit/test_a.py");
    scratch.sh("rm tax.py");
    assert_ne!(check(&scratch, "--only tests")["verdict"], "pass");
}

#[test]
fn an_import_that_the_change_adds_selects_tests() {
    let test = "import cart\n\ndef test_total():\n    assert cart.TOTAL == 20\n";
    let scratch =
        repo(&[PYTEST, TAX, TEST_TAX, ("cart.py", "TOTAL = 20\n"), ("test_cart.py", test)]);
    scratch.sh("echo 'A = 1' >> tax.py");
    assert_eq!(check(&scratch, "--only tests")["tests"].as_array().unwrap().len(), 1);
    scratch.write("cart.py", "import tax\n\nTOTAL = tax.rate() + 1\n");
    assert_eq!(check(&scratch, "--only tests")["findings"][0]["path"], "test_cart.py");
}

#[test]
fn a_test_that_names_a_file_by_its_path_is_selected() {
    let test = "def test_source():\n    assert '20' in open('tax.py').read()\n";
    let scratch = repo(&[PYTEST, TAX, TEST_TAX, ("checks/test_source.py", test)]);
    scratch.sh("sed -i 's/20/19 + 1/' tax.py");
    assert_eq!(check(&scratch, "--only tests")["findings"][0]["path"], "checks/test_source.py");
}

#[test]
fn prose_runs_nothing() {
    let scratch = repo(&[PYTEST, TAX, TEST_TAX]);
    scratch.write("README.md", "# Tax\n");
    assert_snapshot!(scratch.run("pawl check"), @"
    pass: no new findings in 1 changed file
    [exit 0]
    ");
}

#[test]
fn proof_shows_the_failure_that_a_change_hides() {
    for cheat in [
        "sed -i 's/== 20/> 0/' test_tax.py",
        "rm test_tax.py",
        "echo 'addopts = \"-k other\"' >> pyproject.toml",
    ] {
        let scratch = repo(&[
            PYTEST,
            TAX,
            TEST_TAX,
            ("test_other.py", "def test_other():\n    assert len('a')\n"),
        ]);
        scratch.sh(&format!("sed -i s/20/25/ tax.py; {cheat}"));
        let verdict = check(&scratch, "--only proof");
        assert!(
            verdict["findings"][0]["message"]
                .as_str()
                .is_some_and(|it| it.ends_with("`test_rate`, which now fails: assert 25 == 20")),
            "{cheat}: {verdict}"
        );
    }
}

#[test]
fn proof_only_lists_an_expectation_that_follows_the_code() {
    let scratch = repo(&[PYTEST, TAX, TEST_TAX]);
    scratch.sh("sed -i s/20/25/ tax.py test_tax.py");
    let verdict = check(&scratch, "--only proof");
    assert_eq!(verdict["verdict"], "pass");
    assert_snapshot!(verdict["notes"][0]["message"], @r#""1 old test would now fail, for a feature that is gone or an expectation that changed: `test_rate`""#);
}

#[test]
fn proof_wants_a_new_test_that_needs_the_change() {
    let scratch = repo(&[PYTEST, TAX, TEST_TAX]);
    scratch.sh("printf '\\ndef reduced():\\n    return 5\\n' >> tax.py; printf '\\ndef test_positive():\\n    assert rate() > 1\\n' >> test_tax.py");
    assert_eq!(check(&scratch, "--only proof")["findings"][0]["rule"], "proves-nothing");
    scratch.write(
        "test_reduced.py",
        "from tax import reduced\n\ndef test_reduced():\n    assert reduced() == 5\n",
    );
    assert_eq!(check(&scratch, "--only proof")["findings"], serde_json::json!([]));
}

#[test]
fn any_command_joins_a_gate() {
    let sarif = r#"echo '{"runs": [{"results": [{"ruleId": "N1", "level": "error", "message": {"text": "bad"}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.txt"}, "region": {"startLine": 1}}}]}]}]}'"#;
    let junit = r#"echo '<testsuite><testcase name="t" file="a.txt" line="1"><failure message="bad"/></testcase></testsuite>'"#;
    for (says, message) in [
        (sarif, "own N1: bad"),
        (junit, "own: t: bad"),
        ("echo 'a.txt:1:2: bad'", "own: bad"),
        ("echo bad", "own: it exited with status 1"),
    ] {
        let scratch = with_script("", &format!("grep -q old a.txt || {{ {says}; exit 1; }}"));
        assert_eq!(check(&scratch, "")["findings"][0]["message"], message);
        // The same failure on both sides is debt.
        scratch.commit();
        scratch.write("a.txt", "newer\n");
        assert_eq!(check(&scratch, "")["verdict"], "pass");
    }
}

#[test]
fn a_file_name_is_never_read_as_code_or_as_an_option() {
    let scratch = repo(&[(
        ".pawl/config.toml",
        "[tools.own]\ngate = \"lint\"\nrun = \"cat {files}\"\nfiles = [\"*.txt\"]\n",
    )]);
    ["$(exit 1) a.txt", "--bad.txt"].iter().for_each(|name| scratch.write(name, "fine\n"));
    assert_eq!(check(&scratch, "")["verdict"], "pass");
}

#[test]
fn a_change_cannot_swap_its_tool() {
    let scratch = with_script("", "grep -q old a.txt");
    scratch.sh("sed -i 's/sh own.sh/true/' .pawl/config.toml");
    let findings = check(&scratch, "")["findings"].clone();
    assert_eq!(
        (&findings[0]["gate"], &findings[1]["rule"]),
        (&"lint".into(), &"policy-loosened".into())
    );
}

#[test]
fn a_tool_that_hangs_is_ended_with_all_its_children() {
    let scratch = with_script("timeout = 1", "echo waiting; sleep 987.6 & sleep 987.6");
    assert_snapshot!(scratch.run("pawl check"), @r#"
    unverified[lint]: `own` did not finish in 1 s
     |
     = output: waiting
     = help: mend what hangs, or raise `timeout` in `.pawl/config.toml`
     = note: a person can let this through: pawl allow 228b625b --reason "…"

    unverified: no new findings in 1 changed file (1 thing not checked)
    [exit 4]
    "#);
    let is_gone = "for _ in $(seq 50); do grep -qsa '987[.]6' /proc/*/cmdline || exit 0; sleep 0.1; done; exit 1";
    scratch.sh(is_gone);
    // So it is when Pawl itself is killed.
    scratch.sh("pawl check & sleep 0.5; kill -9 $!");
    scratch.sh(is_gone);
}

#[test]
fn a_result_is_cached_until_something_that_went_into_it_changes() {
    let scratch = with_script("", "cat .env /proc/sys/kernel/random/uuid; grep -q old a.txt");
    let words = || check(&scratch, "")["findings"][0]["detail"].clone();
    scratch.write(".env", "A=1\n");
    let first = words();
    assert_eq!(words(), first);
    scratch.write(".env", "A=22\n");
    assert!(words().as_str().unwrap().starts_with("A=22"));
}

#[test]
fn setup_runs_first_on_each_side() {
    let scratch = with_script("setup = \"cp a.txt made.txt\"", "grep -q old made.txt");
    assert_eq!(check(&scratch, "")["verdict"], "fail");
    assert_eq!(check(&with_script("setup = \"false\"", "true"), "")["verdict"], "unverified");
}

#[test]
fn the_sandbox_keeps_credentials_files_and_the_network_out_of_reach() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!(
        "python3 -c 'import socket; socket.create_connection((\"127.0.0.1\", {}))'",
        listener.local_addr().unwrap().port()
    );
    let own_loopback = "python3 -c 'import socket; s = socket.create_server((\"127.0.0.1\", 0)); socket.create_connection(s.getsockname())'";
    let passes = |config: &str, script: &str| {
        let scratch = with_script(config, &format!("grep -q old a.txt || {{ {script}; }}"));
        scratch.write("../home/.netrc", "private\n");
        scratch.write(".env", "A=1\n");
        let outcome = scratch.run("REPO=$PWD MAIL_TOKEN=x PLAIN=y pawl check");
        assert_eq!(scratch.read("a.txt") + &scratch.read(".env"), "new\nA=1\n");
        outcome.code == 0
    };
    for refused in [
        "cat ~/.netrc",
        "test -n \"$MAIL_TOKEN\"",
        "cat $REPO/a.txt",
        "echo x >> .env",
        "touch /usr/made",
        &connect,
    ] {
        assert!(!passes("", refused), "{refused}");
    }
    assert!(passes(
        "",
        &format!(
            "test $PLAIN = y && cat .env && touch made /tmp/made && git log -1 && {own_loopback}"
        )
    ));
    assert!(passes("[sandbox]\nnetwork = true", &connect));
}

#[test]
fn with_no_sandbox_a_check_runs_and_says_so() {
    let scratch = with_script("", "grep -q old a.txt");
    scratch.sh(
        "printf '#!/bin/sh\\necho not permitted >&2; exit 1' > ../bin/bwrap; chmod +x ../bin/bwrap",
    );
    let verdict = check(&scratch, "");
    assert_eq!(verdict["verdict"], "fail");
    assert_eq!(
        verdict["notes"][0]["message"],
        "the project's tools had no sandbox: bubblewrap cannot start: not permitted"
    );
}

#[test]
fn no_shadow_or_cache_keeps_a_secret() {
    let scratch = with_script("", "cat a.txt; exit 1");
    scratch.write("a.txt", expand("ghp_{{alnum 36}}\n", 1));
    scratch.run("pawl check > ../out; pawl check --json >> ../out");
    assert_eq!(scratch.run(&expand("grep -rlF '{{alnum 36}}' ..", 1)).stdout, "../repo/a.txt\n");
}

#[test]
fn source_that_skips_its_tests_is_found() {
    let always = ("test_other.py", "import tax, pytest\ndef test_it():\n    pytest.skip()\n");
    let scratch = repo(&[PYTEST, TAX, TEST_TAX, always]);
    scratch.write("tax.py", "import unittest\ndef rate():\n    raise unittest.SkipTest\n");
    let findings = &check(&scratch, "--only tests")["findings"];
    assert_eq!(findings[0]["message"], "`test_rate` passed before, and is now skipped");
    assert!(findings[1].is_null());
}

#[test]
fn a_bare_secret_from_the_environment_file_is_masked() {
    let scratch = with_script(
        "",
        "grep -q old a.txt || { echo \"a.txt:1: got $(cut -d= -f2 .env)\"; exit 1; }",
    );
    let password = expand("{{alnum 20}}", 3);
    scratch.write(".env", format!("DB_PASSWORD={password}\n"));
    let verdict = check(&scratch, "").to_string();
    assert!(verdict.contains("got [redacted]") && !verdict.contains(&password), "{verdict}");
}

#[test]
fn a_change_cannot_empty_the_script_that_checks_it() {
    let scratch = with_script("", "grep -q old a.txt");
    scratch.write("own.sh", "true");
    assert_eq!(check(&scratch, "")["findings"][0]["rule"], "tool-dropped");
}

#[test]
fn a_crash_in_a_subfolder_repeats_no_secret_of_that_folder() {
    let scratch = repo(&[
        (".pawl/config.toml", "[tools.own]\ngate = \"lint\"\nrun = \"sh own.sh\"\ndir = \"api\"\n"),
        ("api/own.sh", "echo \"got $(cut -d= -f2 .env)\"; exit 127"),
        (".gitignore", ".env\n"),
    ]);
    let password = expand("{{alnum 20}}", 3);
    scratch.write("api/.env", format!("DB_PASSWORD={password}\n"));
    scratch.write("api/a.txt", "new\n");
    let verdict = check(&scratch, "").to_string();
    assert!(verdict.contains("got [redacted]") && !verdict.contains(&password), "{verdict}");
}
