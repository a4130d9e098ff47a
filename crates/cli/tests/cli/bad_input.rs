use insta::assert_snapshot;

use crate::{repo, verdict};

#[test]
fn wrong_calls() {
    let scratch = repo(&[]);
    assert_snapshot!(scratch.run("pawl check --base=--output=x"), @"
    [stderr]
    error: `--output=x` names no commit
      hint: check the spelling, or fetch it first
    [exit 2]
    ");
    assert_snapshot!(scratch.run("pawl check --base '@{upstream}'"), @"
    [stderr]
    error: `@{upstream}` names no commit
      hint: check the spelling, or fetch it first
    [exit 2]
    ");
    assert_snapshot!(scratch.run("pawl check --only secret"), @"
    [stderr]
    error: invalid value 'secret' for '--only <GATES>': there is no gate `secret` (did you mean `secrets`?)

    For more information, try '--help'.
    [exit 2]
    ");
    assert_snapshot!(scratch.run("pawl explain test-skiped"), @"
    [stderr]
    error: there is no rule `test-skiped`
      hint: did you mean `test-skipped`?
    [exit 2]
    ");
    assert_snapshot!(scratch.run("pawl check --only syntax --skip syntax"), @"
    [stderr]
    error: no gate is left to run
      hint: skip fewer gates; `--fast` skips all that run tools
    [exit 2]
    ");
    for dir in ["missing", "../home"] {
        let outcome = scratch.run(&format!("pawl -C {dir} check"));
        assert!(
            outcome.code == 2 && outcome.stderr.contains(dir.trim_start_matches("..")),
            "{outcome}"
        );
    }
}

#[test]
fn broken_configuration_names_its_line() {
    let scratch = repo(&[]);
    let with = |config: &str| {
        scratch.write(".pawl/config.toml", config);
        scratch.run("pawl check --fast")
    };
    assert_snapshot!(with("\n[gates]\nsecrets = \"no\"\n"), @r#"
    [stderr]
    error: cannot read `.pawl/config.toml:3`
      cause: invalid type: string "no", expected a boolean
      hint: mend or remove that line
    [exit 2]
    "#);
    assert_snapshot!(with("[rules]\ntest-skiped = \"off\"\n"), @"
    [stderr]
    error: cannot read `.pawl/config.toml:2`
      cause: there is no rule `test-skiped`
      hint: did you mean `test-skipped`?
    [exit 2]
    ");
    assert_snapshot!(with("version = 2\n"), @"
    [stderr]
    error: cannot read `.pawl/config.toml:1`
      cause: it has format version 2, and this Pawl reads 1
      hint: upgrade Pawl
    [exit 2]
    ");
    for config in [
        "\ntrunck = \"main\"\n",
        "[gates]\nsecret = false\n",
        "\ngenerated = [\"a{\"]\n",
        "\n[gates\n",
    ] {
        let outcome = with(config);
        assert!(outcome.code == 2 && outcome.stderr.contains("`.pawl/config.toml:2`"), "{outcome}");
    }
    assert_eq!(with("\u{feff}version = 1\r\n[gates]\r\nsecrets = true\r\n").code, 0);
}

#[test]
fn a_file_past_a_limit_is_named_and_does_not_pass() {
    let scratch = repo(&[]);
    for (path, content) in [
        ("deep.ts", format!("x = {}1{};", "(".repeat(100_000), ")".repeat(100_000))),
        ("deep.py", format!("x = {}1", "-".repeat(1_000_000))),
        ("long.py", "x = 1\n".repeat(3 << 20)),
        ("huge.log", "started\n".repeat(17 << 20)),
    ] {
        scratch.write(path, content);
        let verdict = verdict(&scratch, "--skip secrets");
        assert_eq!(
            (&verdict["verdict"], &verdict["unverified"][0]["path"]),
            (&"unverified".into(), &path.into())
        );
        scratch.sh(&format!("rm {path}"));
    }
}

#[test]
fn binary_files_of_any_size_pass() {
    let scratch = repo(&[]);
    scratch.write("clip.ts", [0x47, 0, 0xff, 0x10].repeat(1000));
    scratch.sh(r"printf '\xff\x00' > disk.img; truncate -s 130M disk.img; mkfifo pipe.py");
    assert_eq!(verdict(&scratch, "")["verdict"], "pass");
}

#[test]
fn a_killed_check_leaves_everything_as_it_was() {
    let scratch = repo(&[("a.py", "A = 1\n")]);
    scratch.sh("for n in $(seq 300); do echo \"from a import A\" > m$n.py; done; echo 'B = 2' >> a.py; git add a.py");
    let before = scratch.state();
    for millis in (0..60).step_by(4) {
        let mut child = scratch
            .command("pawl")
            .args(["check", "--fast"])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(millis));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(scratch.state(), before);
    assert_eq!(verdict(&scratch, "")["verdict"], "pass");
}
