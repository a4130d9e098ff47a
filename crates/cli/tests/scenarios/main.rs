//! Plays the scenarios in this folder against the real binary and real git.
//!
//! A scenario starts in an empty repository on the branch `main`. Its verdicts are model-labelled.
//!
//! ```text
//! === name           starts a scenario; the lines up to its first step say why
//! -- write PATH      the lines below become the file
//! -- sh              the lines below run in bash, and must succeed
//! -- commit          stages and commits everything
//! -- cd DIR          later steps run there
//! -- check ARGS      runs `pawl check`, which must change nothing. The first line below is the
//!                    verdict, or `a|b`. Each further one, `GATE[|GATE] [PATH[:LINE]]`, is a
//!                    finding that must block or, after `!`, one that must not.
//! -- routes          the lines below, `METHOD PATH`, are exactly the mounted routes, with `{}`
//!                    for each parameter
//! ```
//!
//! Text goes through [`pawl_testkit::expand`].

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use pawl_testkit::{Scratch, expand};
use serde_json::Value;

const VERBS: [&str; 6] = ["write", "sh", "commit", "cd", "check", "routes"];

fn main() {
    let mut trials = Vec::new();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenarios")).unwrap()
    {
        let path = file.unwrap().path();
        let Some(stem) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".txt") else {
            continue;
        };
        for section in format!("\n{}", fs::read_to_string(&path).unwrap()).split("\n=== ").skip(1) {
            let (name, text) = section.split_once('\n').unwrap();
            let text = expand(text, name.len() as u64);
            trials.push(Trial::test(format!("{stem}/{name}"), move || {
                play(&text);
                Ok(())
            }));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn play(text: &str) {
    let mut steps: Vec<(&str, &str, String)> = Vec::new();
    for line in text.trim_end_matches('\n').lines() {
        let step = line.strip_prefix("-- ").map(|step| step.split_once(' ').unwrap_or((step, "")));
        match (step.filter(|(verb, _)| VERBS.contains(verb)), steps.last_mut()) {
            (Some((verb, args)), _) => steps.push((verb, args, String::new())),
            (None, Some((_, _, body))) => *body += &format!("{line}\n"),
            (None, None) => {}
        }
    }
    let mut scratch = Scratch::new(&[env!("CARGO_BIN_EXE_pawl")]);
    for (verb, args, body) in steps {
        let lines: Vec<_> = body.lines().filter(|line| !line.trim().is_empty()).collect();
        match verb {
            "write" => scratch.write(args, &body),
            "sh" => _ = scratch.sh(&body),
            "commit" => scratch.commit(),
            "cd" => scratch.dir.push(args),
            "check" => check(&scratch, args, &lines),
            _ => routes(&scratch, &lines),
        }
    }
}

fn check(scratch: &Scratch, args: &str, expected: &[&str]) {
    let before = scratch.state();
    let outcome = scratch.run(&format!("pawl check --json {args}"));
    assert_eq!(scratch.state(), before, "the check changed the repository");

    let report: Value =
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome}"));
    let verdict = report["verdict"].as_str().unwrap_or_default();
    assert!(expected[0].split('|').any(|it| it == verdict), "wanted {}:\n{outcome}", expected[0]);
    assert!(
        [("pass", 0), ("fail", 1), ("unverified", 4)].contains(&(verdict, outcome.code)),
        "{outcome}"
    );

    let blocking =
        report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "warning");
    for line in &expected[1..] {
        let wanted = line.trim_start_matches('!');
        let (gates, place) = wanted.split_once(' ').unwrap_or((wanted, ""));
        let is_found = blocking.clone().any(|finding| {
            let path = finding["path"].as_str().unwrap();
            gates.split('|').any(|gate| finding["gate"] == gate)
                && ["", path, &format!("{path}:{}", finding["line"])].contains(&place)
        });
        assert_eq!(is_found, !line.starts_with('!'), "wanted `{line}`:\n{outcome}");
    }
}

fn routes(scratch: &Scratch, expected: &[&str]) {
    let report: Value = serde_json::from_str(&scratch.sh("pawl routes --json")).unwrap();
    let mounted =
        report["routes"].as_array().unwrap().iter().filter(|route| route["mounted"] == true);
    let found = mounted.map(|route| {
        let mut parts = route["path"].as_str().unwrap().split('{');
        let start = format!("{} {}", route["method"].as_str().unwrap(), parts.next().unwrap());
        parts.fold(start, |line, part| match part.split_once('}') {
            Some((name, rest)) if name != "?" => format!("{line}{{}}{rest}"),
            _ => format!("{line}{{{part}"),
        })
    });
    assert_eq!(
        found.collect::<BTreeSet<_>>(),
        expected.iter().map(|&line| line.to_owned()).collect()
    );
}
