use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::repo;

#[test]
fn each_save_says_what_is_new_or_fixed() {
    let scratch = repo(&[(".gitignore", "build/\n")]);
    // If an update never comes, this ends the test.
    let mut child = scratch
        .command("timeout")
        .args(["60", "pawl", "watch"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "pass: nothing has changed");

    scratch.write("build/a.py", "def broken(:\n");
    scratch.write("new/folder/a.py", "def broken(:\n");
    assert!(
        lines.any(|line| line.starts_with("  new new/folder/a.py:1: error[syntax/unparsable]"))
    );
    scratch.write("new/folder/a.py", "A = 1\n");
    assert!(lines.any(|line| line.starts_with("new/folder/a.py: pass")));
    assert!(lines.next().unwrap().starts_with("  fixed new/folder/a.py:1"));

    scratch.sh(&format!("kill {}", child.id()));
    child.wait().unwrap();
}
