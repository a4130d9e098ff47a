use insta::assert_snapshot;
use pawl_testkit::Scratch;

use crate::{repo, verdict};

fn blocked() -> (Scratch, String) {
    let scratch = repo(&[("a.ts", "export const a = 1;\n")]);
    scratch.write("a.ts", "// @ts-nocheck\nexport const a = 1;\n");
    let id = verdict(&scratch, "")["findings"][0]["id"].as_str().unwrap().to_owned();
    (scratch, id)
}

#[test]
fn an_allowance_counts_at_once_and_is_listed() {
    let (scratch, id) = blocked();
    assert_snapshot!(scratch.run(&format!("pawl allow {id} --reason 'copied from a gist' --approved-by Dev")), @"
    allowed tamper/file-suppressed: `@ts-nocheck` silences a checker for the whole file
      commit `.pawl/allowed/d0996aa5.toml` with the change
    [exit 0]
    ");
    scratch.sh("git add a.ts");
    assert_snapshot!(scratch.run("pawl check --fast --staged"), @r#"
    allowed[tamper/file-suppressed]: a.ts: `@ts-nocheck` silences a checker for the whole file; Dev: "copied from a gist"
      it counts elsewhere only once `.pawl/allowed/d0996aa5.toml` is committed
    pass: no new findings in 1 changed file (1 allowed; built-in gates only)
    [exit 0]
    "#);
    // The id outlasts edits around the finding.
    scratch.write("a.ts", "\n\n// @ts-nocheck\nexport const a = 2;\n");
    assert_eq!(verdict(&scratch, "")["allowed"][0]["reason"], "copied from a gist");
}

#[test]
fn it_takes_a_person_and_a_reason() {
    let (scratch, id) = blocked();
    let before = scratch.state();
    assert_snapshot!(scratch.run(&format!("pawl allow {id} --reason fine")), @"
    [stderr]
    error: only a person can allow tamper/file-suppressed (`@ts-nocheck` silences a checker for the whole file)
      hint: have them run this in a terminal; in their own scripts they pass `--approved-by NAME`
    [exit 2]
    ");
    assert_eq!(scratch.run(&format!("pawl allow {id} --reason ' ' --approved-by Dev")).code, 2);
    assert_eq!(
        scratch.run(&format!("pawl allow {id} 00000000 --reason fine --approved-by Dev")).code,
        2
    );
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_person_at_a_terminal_is_asked() {
    let (scratch, id) = blocked();
    let at_terminal = |answer: &str| {
        let call = format!("import pty; pty.spawn(['pawl', 'allow', '{id}', '--reason', 'fine'])");
        scratch.sh(&format!("echo {answer} | python3 -c \"{call}\""));
        verdict(&scratch, "")
    };
    assert_eq!(at_terminal("n")["verdict"], "fail");
    assert_eq!(at_terminal("y")["allowed"][0]["approved_by"], "Dev");
}

#[test]
fn it_works_with_no_stored_verdict() {
    let (scratch, id) = blocked();
    scratch.sh(&format!(
        "rm -r .git/pawl; pawl allow {id} --reason fine --approved-by Dev; pawl check --fast"
    ));
}
