//! The git hook, beside the real programs that manage hooks.

use pawl_testkit::Scratch;

use crate::repo;

fn commits(scratch: &Scratch, code: &str) -> bool {
    scratch.write("a.py", code);
    scratch.run("git add a.py; git commit -qm edit").code == 0
}

/// Installs twice, commits, and removes. The other hook appends to `../ran`, and `file` ends as it began.
fn lives_beside(scratch: &Scratch, file: &str, manager: &str) {
    let state = || {
        scratch.sh(&format!(
            "cksum {file}; ls -l {file} | cut -c1-10; ls $(dirname {file}) | grep -v a.py"
        ))
    };
    let before = state();
    scratch.sh("pawl hook install --fast");
    let status: serde_json::Value =
        serde_json::from_str(&scratch.sh("pawl hook install --fast --json")).unwrap();
    assert_eq!((&status["changed"], &status["manager"]), (&false.into(), &manager.into()));

    assert!(commits(scratch, "A = 1\n"));
    assert_eq!(scratch.read("../ran"), "ran\n");
    assert!(!commits(scratch, "def broken(:\n"));

    scratch.sh("pawl hook remove");
    assert_eq!(state(), before);
    assert!(commits(scratch, "def broken(:\n"));
}

#[test]
fn a_script_that_ends_in_exit() {
    let scratch =
        repo(&[(".githooks/pre-commit", "#!/usr/bin/env bash\necho ran >> ../ran\nexit 0")]);
    scratch.sh("chmod +x .githooks/pre-commit; git config core.hooksPath .githooks");
    lives_beside(&scratch, ".githooks/pre-commit", "git");
}

#[test]
fn a_script_in_another_language() {
    let scratch = repo(&[(
        ".git/hooks/pre-commit",
        "#!/usr/bin/env python3\nopen('../ran', 'a').write('ran\\n')\n",
    )]);
    scratch.sh("chmod +x .git/hooks/pre-commit");
    lives_beside(&scratch, ".git/hooks/pre-commit", "git");
}

#[test]
fn a_link_to_a_committed_script() {
    let scratch = repo(&[("hook.sh", "#!/bin/sh\necho ran >> ../ran\n")]);
    scratch.sh("chmod +x hook.sh; ln -s ../../hook.sh .git/hooks/pre-commit");
    lives_beside(&scratch, ".git/hooks/pre-commit", "git");
}

#[test]
fn husky() {
    let scratch = repo(&[(".husky/pre-commit", "echo ran >> ../ran\n")]);
    scratch.sh("husky");
    lives_beside(&scratch, ".husky/pre-commit", "husky");
}

#[test]
fn lefthook() {
    for config in [
        "# Ours.\npre-commit:\n    commands:\n        note:\n            run: echo ran >> ../ran",
        "pre-commit:\n  jobs:\n    - run: echo ran >> ../ran\n",
        "commit-msg:\r\n  jobs:\r\n    - run: echo ran >> ../ran\r\n",
    ] {
        let scratch = repo(&[("lefthook.yml", config)]);
        scratch.sh("lefthook install");
        lives_beside(
            &scratch,
            "lefthook.yml",
            if config.contains("pre-commit") { "lefthook" } else { "git" },
        );
    }
}

#[test]
fn pre_commit_and_prek() {
    let config = "repos:\n-   repo: local  # Ours.\n    hooks:\n    -   {id: note, name: note, language: system, entry: sh -c 'echo ran >> ../ran'}\n";
    for program in ["pre-commit", "prek"] {
        let scratch = repo(&[(".pre-commit-config.yaml", config)]);
        // Both refuse to run while their configuration has unstaged changes.
        scratch.sh(&format!("{program} install; pawl hook install --fast; git add -u"));
        assert!(commits(&scratch, "A = 1\n"));
        assert_eq!(scratch.read("../ran"), "ran\n");
        assert!(!commits(&scratch, "def broken(:\n"));
        scratch.sh("pawl hook remove");
        assert_eq!(scratch.read(".pre-commit-config.yaml"), config);
    }
}

#[test]
fn a_shared_hooks_folder_checks_only_the_repository_that_asked() {
    let mut scratch = repo(&[]);
    scratch.sh("git config --global core.hooksPath ~/hooks; pawl hook install --fast; git init -q ../other");
    assert!(!commits(&scratch, "def broken(:\n"));
    scratch.dir.push("../other");
    assert!(commits(&scratch, "def broken(:\n"));
}

#[test]
fn modes() {
    let scratch = repo(&[]);
    scratch.sh("pawl hook install --fast --mode strict");
    assert!(!commits(&scratch, "A = 1  # noqa\n"));
    scratch.sh("pawl hook install --fast");
    assert!(commits(&scratch, "A = 1  # noqa\n"));
    scratch.sh("pawl hook install --fast --mode warn");
    assert!(commits(&scratch, "def broken(:\n"));
    insta::assert_snapshot!(scratch.run("pawl hook status; pawl hook remove; pawl hook status; test ! -e .git/hooks/pre-commit"), @"
    the hook is installed in `.git/hooks/pre-commit`, which git runs: the built-in gates warn, and block nothing
    removed the hook from `.git/hooks/pre-commit`
    the hook is not installed; `pawl hook install` adds it
    [exit 0]
    ");
}
