//! What `pawl check` makes of a CI service's variables.

use pawl_testkit::{Outcome, Scratch};
use serde_json::{Value, json};

use crate::{repo, verdict};

/// The trunk gained a broken file after the branch began, and the branch has one of its own.
fn pull_request() -> Scratch {
    let scratch = repo(&[]);
    scratch.sh("git branch start; echo 'def old(:' > old.py; git add -A; git commit -qm old; git switch -qc feature start");
    scratch.write("new.py", "def broken(:\n");
    scratch.commit();
    scratch
}

fn id(scratch: &Scratch, revision: &str) -> String {
    scratch.sh(&format!("git rev-parse {revision}")).trim().to_owned()
}

fn on_github(scratch: &Scratch, name: &str, event: &Value, args: &str) -> Outcome {
    scratch.write("../event.json", event.to_string());
    let variables = "GITHUB_ACTIONS=true GITHUB_EVENT_PATH=../event.json GITHUB_STEP_SUMMARY=../summary GITHUB_WORKSPACE=$PWD GITHUB_BASE_REF=main GITHUB_REF_NAME=main";
    scratch.run(&format!("{variables} GITHUB_EVENT_NAME={name} pawl check --fast {args}"))
}

fn blames_only_the_branch(outcome: &Outcome) {
    assert!(
        outcome.code == 1
            && outcome.stdout.contains("new.py")
            && !outcome.stdout.contains("old.py"),
        "{outcome}"
    );
}

#[test]
fn github() {
    let mut scratch = pull_request();
    let stale = json!({ "pull_request": { "head": { "sha": id(&scratch, "feature") }, "base": { "sha": id(&scratch, "start") } } });
    blames_only_the_branch(&on_github(&scratch, "pull_request", &stale, ""));
    assert!(scratch.read("../summary").starts_with("## Pawl: fail"));

    let main = id(&scratch, "main");
    scratch.sh("git switch -q main; git merge -q --no-edit feature");
    for (name, event) in [
        ("pull_request", stale.clone()),
        ("merge_group", json!({ "merge_group": { "base_sha": main } })),
        ("push", json!({ "before": main })),
        ("push", json!({ "before": "1".repeat(40), "forced": true })),
    ] {
        let outcome = on_github(&scratch, name, &event, "");
        blames_only_the_branch(&outcome);
        assert!(outcome.stdout.contains("\n::error file=new.py,"), "{outcome}");
    }

    scratch.sh("for depth in 1 2; do git clone -q --depth $depth file://$PWD ../depth$depth; done");
    scratch.dir.push("../depth2");
    blames_only_the_branch(&on_github(&scratch, "pull_request", &stale, ""));
    scratch.dir.push("../depth1");
    let outcome = on_github(&scratch, "pull_request", &stale, "");
    assert!(outcome.code == 2 && outcome.stderr.contains("fetch-depth"), "{outcome}");
}

#[test]
fn gitlab() {
    let scratch = pull_request();
    scratch.sh(
        "git update-ref refs/remotes/origin/main main; git switch -q --detach; git branch -qD main",
    );
    for variables in [
        "CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse start)",
        "CI_COMMIT_BRANCH=feature",
        "CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=$(git rev-parse start)",
    ] {
        blames_only_the_branch(
            &scratch.run(&format!(
                "GITLAB_CI=true CI_DEFAULT_BRANCH=main {variables} pawl check --fast"
            )),
        );
    }
}

#[test]
fn a_pull_requests_own_allowance_waits_for_a_maintainer() {
    let scratch = pull_request();
    let finding = verdict(&scratch, "")["findings"][0]["id"].as_str().unwrap().to_owned();
    scratch.sh(&format!("pawl allow {finding} --reason sample --approved-by Dev"));
    scratch.commit();
    let event = json!({ "pull_request": { "base": { "sha": id(&scratch, "main") } } });
    for args in ["", "--base main"] {
        let outcome = on_github(&scratch, "pull_request", &event, args);
        assert!(
            outcome.code == 1 && outcome.stdout.contains("once a maintainer approves"),
            "{outcome}"
        );
    }
    assert_eq!(on_github(&scratch, "pull_request", &event, "--approved-by Lead").code, 0);
}
