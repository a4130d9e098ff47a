//! `init`, `doctor`, `config` and `commit`.

use insta::assert_snapshot;

use crate::repo;

#[test]
fn init_tries_each_tool_and_keeps_an_existing_file() {
    let scratch = repo(&[
        ("pyproject.toml", "[tool.ruff]\n[tool.pytest.ini_options]\n"),
        ("a.py", "import os\n"),
        ("test_a.py", "def test_a():\n    assert len('a')\n"),
    ]);
    assert_snapshot!(scratch.run("pawl init; head -n 5 .pawl/config.toml; pawl check --fast"), @"
    tests: `pytest` passes
    lint: `ruff` runs; its 1 old finding will not block
    wrote `.pawl/config.toml`
    next: `pawl hook install` checks each commit, and `pawl init --agent NAME` connects an agent
    # Every key is optional. Pawl finds the project's tools by itself, on each run.
    #   tests: `pytest` passes
    #   lint: `ruff` runs; its 1 old finding will not block

    version = 1
    pass: no new findings in 1 changed file (built-in gates only)
    [exit 0]
    ");
    // Each example in it is valid once it is uncommented.
    scratch.sh("sed -i '5,$s/^# //' .pawl/config.toml; pawl config list; cp .pawl/config.toml ../before; pawl init; cmp .pawl/config.toml ../before");
}

#[test]
fn doctor_names_what_is_missing_and_how_to_install_it() {
    let scratch = repo(&[
        ("ruff.toml", ""),
        ("a.py", "A = 1\n"),
        (".pawl/specs/a.spec.yaml", "task_id: [\n"),
    ]);
    let outcome =
        scratch.run("PATH=$(dirname $(command -v pawl)):$(dirname $(command -v git)) pawl doctor");
    for words in [
        "broken  lint: `ruff`  is not installed; install it with `pip install ruff`",
        "absent  pre-commit",
        "broken  unreadable",
    ] {
        assert!(outcome.code == 4 && outcome.stdout.contains(words), "{outcome}");
    }
    scratch.sh("rm -r .pawl; pawl hook install; pawl doctor");
}

#[test]
fn config_keeps_comments_and_refuses_what_a_check_would() {
    let scratch = repo(&[(".pawl/config.toml", "# Ours.\ntimeout = 5  # Short.\n")]);
    scratch.sh("pawl config set timeout 60; pawl config set gates.privacy false; pawl config set setup true; pawl config set rules.tamper/any-type off");
    assert_snapshot!(scratch.run("cat .pawl/config.toml; pawl config get gates.privacy; pawl config get tests"), @r#"
    # Ours.
    timeout = 60  # Short.
    setup = "true"

    [gates]
    privacy = false

    [rules]
    "tamper/any-type" = "off"
    false
    affected
    [exit 0]
    "#);
    let before = scratch.state();
    for call in [
        "set gates.secret false",
        "set timeout soon",
        "set timeout.more 1",
        "set rules.nothing off",
        "get timout",
    ] {
        assert_eq!(scratch.run(&format!("pawl config {call}")).code, 2, "{call}");
    }
    assert_eq!(scratch.state(), before);
    assert_eq!(
        scratch.sh(
            "pawl config set --user network true > /dev/null; cat ~/.config/pawl/settings.toml"
        ),
        "network = true\n"
    );
    assert_eq!(scratch.run("pawl config trust").code, 2);
    assert!(scratch.sh("pawl config trust --approved-by Dev").contains("repo/.git"));
}

#[test]
fn commit_commits_only_what_passes() {
    let scratch = repo(&[]);
    assert_eq!(scratch.run("pawl commit -m empty").code, 2);
    assert_eq!(scratch.run("echo 'def broken(:' > a.py; git add a.py; pawl commit -m bad").code, 1);
    scratch.sh("echo 'A = 1' > a.py; git add a.py; echo 'def later(:' >> a.py; pawl commit -m '-good $(x)' -m why");
    assert_eq!(
        scratch.sh("git log --format=%B; git show HEAD:a.py"),
        "-good $(x)\n\nwhy\n\nstep\n\nA = 1\n"
    );
}
