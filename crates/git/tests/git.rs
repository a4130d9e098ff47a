//! Snapshots against git itself.

use fastrand::Rng;
use pawl_git::{Blob, Comparison, Repo, Selection};
use pawl_testkit::Scratch;

/// Checks that the work tree's and the index's snapshots are the trees that git would write, and
/// that each file reads as git would store it.
fn assert_agrees_with_git(scratch: &Scratch) {
    let repo = Repo::open(&scratch.dir).unwrap();
    for (selection, stage) in [(Selection::Work, "git add -A --sparse"), (Selection::Staged, "")] {
        let before = scratch.state();
        let Comparison { sides, blobs } = Comparison::of(&repo, &selection).unwrap();
        let files = sides.head.entries().iter().filter(|entry| entry.mode.is_file());
        let contents: Vec<_> = files.map(|entry| (entry.id, blobs.read(entry).unwrap())).collect();
        assert_eq!(scratch.state(), before);

        let tree = scratch.sh(&format!("cp -p .git/index ../index; export GIT_INDEX_FILE=$PWD/../index\n{stage}\ngit write-tree"));
        assert_eq!(sides.head.tree_id().to_string(), tree.trim(), "{selection:?}");
        for (id, blob) in contents {
            let stored = scratch.sh(&format!("git cat-file blob {id}"));
            assert!(matches!(blob, Blob::Whole(bytes) if bytes == stored.as_bytes()));
        }
    }
}

fn repo(setup: &str) -> Scratch {
    let scratch = Scratch::new(&[]);
    scratch.sh(&format!("{setup}\nmkdir -p src docs; echo a > src/a.py; echo b > docs/b.md"));
    scratch.commit();
    scratch
}

#[test]
fn random_edits() {
    const NAMES: &[&str] = &[
        "a",
        "a.b",
        "a/b",
        "a0",
        "a-",
        "d/e/f",
        "é ü",
        r"new\nline",
        r#"q\"uote"#,
        r"bad\xff",
        "-n",
        ":(glob)*",
    ];
    for (seed, format) in [(1, "sha1"), (2, "sha256"), (3, "sha1")] {
        let scratch = repo(&format!("rm -rf .git; git init -q --object-format={format}"));
        let mut random = Rng::with_seed(seed);
        for step in 0..15 {
            let action = random.choice([
                "rm -rf \"$f\"; echo $n > \"$f\"",
                "rm -rf \"$f\"; echo $n > \"$f\"; git add -A",
                "rm -rf \"$f\"; ln -s target$n \"$f\"",
                "rm -rf \"$f\"; touch \"$f\"; chmod +x \"$f\"; git add -A; git commit -qm x --allow-empty; echo $n >> \"$f\"",
                "rm -rf \"$f\"",
                "git --literal-pathspecs rm -rqf --cached --ignore-unmatch -- \"$f\"",
            ]);
            let name = random.choice(NAMES).unwrap();
            scratch.sh(&format!(r#"f=$'./{name}' n={step}; d=$(dirname "$f"); [ -d "$d" ] || {{ rm -f "$d"; mkdir -p "$d"; }}; {}"#, action.unwrap()));
            assert_agrees_with_git(&scratch);
        }
    }
}

#[test]
fn line_ends_and_filters() {
    let scratch = repo(
        "git config core.autocrlf true; git config core.safecrlf false; git config filter.shout.clean 'tr a-z A-Z'; echo '*.up filter=shout' > .gitattributes",
    );
    scratch.sh(r"printf 'one\r\ntwo\r\n' > src/a.py; echo quiet > note.up");
    assert_agrees_with_git(&scratch);
}

#[test]
fn sparse_checkout() {
    let scratch = repo("");
    scratch.sh("git sparse-checkout set --sparse-index src; echo more >> src/a.py");
    assert_agrees_with_git(&scratch);
}

#[test]
fn submodule_that_moved_and_has_edits() {
    let scratch = repo(
        "git init -q ../lib; git -C ../lib commit -q --allow-empty -m one; git -c protocol.file.allow=always submodule -q add ../lib lib",
    );
    scratch.sh("git -C lib commit -q --allow-empty -m two; echo dirt > lib/dirt");
    assert_agrees_with_git(&scratch);
}
