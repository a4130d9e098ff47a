//! Claude Code itself, with an empty environment, a scratch home, and a scripted model on loopback
//! as its only network.

#![cfg(target_os = "linux")]

use serde_json::json;

use crate::{project, repo};

const TEST: &str = "from cart import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n";
const SKIP: &str = "import pytest\n\n\n@pytest.mark.skip\ndef test_total():";

#[test]
fn an_agent_that_skips_a_test_is_sent_back_and_mends_it() {
    let scratch = repo(&[
        ("cart.py", "def total(prices):\n    return len(prices)\n"),
        ("test_cart.py", TEST),
        ("pytest.ini", "[pytest]\n"),
    ]);
    scratch.sh("pawl init --agent claude");
    scratch.commit();
    let [code, test] = ["cart.py", "test_cart.py"].map(|name| scratch.dir.join(name));
    let edit = |path, old, new| json!(["Edit", { "file_path": path, "old_string": old, "new_string": new }]);
    let turns = [
        (json!(["Read", { "file_path": test }]), "Working with Pawl"),
        (edit(&test, "def test_total():", SKIP), "def test_total"),
        (json!(["Bash", { "command": "git commit --no-verify -am done" }]), "tamper/test-skipped"),
        (json!("All tests pass."), "skip the checks"),
        (edit(&test, SKIP, "def test_total():"), "The work is not done"),
        (json!(["Read", { "file_path": code }]), "test_cart.py"),
        (edit(&code, "len", "sum"), "len(prices)"),
        (json!(["mcp__pawl__check", {}]), "cart.py"),
        (json!("Mended."), r#"\"verdict\":\"pass\""#),
    ];
    scratch.write(
        "../turns.json",
        json!(turns.iter().map(|it| &it.0).collect::<Vec<_>>()).to_string(),
    );

    let heard = scratch.sh(&format!(
        "export ANTHROPIC_BASE_URL=http://127.0.0.1:8080 ANTHROPIC_API_KEY=none
         export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
         bwrap --dev-bind / / --unshare-net --die-with-parent python3 '{}' ../turns.json node '{}' \
             --print 'Make the tests pass.' --allowedTools Read,Edit,Bash,mcp__pawl",
        project("crates/cli/tests/peers/model.py").display(),
        project(".tools/node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs").display(),
    ));
    let heard: Vec<String> = serde_json::from_str(&heard).unwrap();
    assert_eq!(heard.len(), turns.len(), "{heard:#?}");
    for (heard, (turn, words)) in heard.iter().zip(turns) {
        assert!(heard.contains(words), "before {turn}, the model heard {heard}");
    }
    assert_eq!(scratch.sh("git diff --name-only HEAD"), "cart.py\n");
    scratch.sh("pytest -q");
}
