//! The `packages` gate against a registry that this test runs on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use libtest_mimic::Trial;
use pawl_check::Context;
use pawl_core::Gate;
use pawl_index::Cache;

pub(crate) fn trials() -> Vec<Trial> {
    let tests: [(_, fn()); 4] = [
        ("absent and young packages are found", absent_and_young),
        ("a failed look-up is unverified", failures),
        ("nothing is asked with --fast or without the setting", stays_offline),
        ("private names are not sent", private_names),
    ];
    let trial = |(name, test): (_, fn())| {
        Trial::test(format!("registry: {name}"), move || {
            test();
            Ok(())
        })
    };
    tests.map(trial).into()
}

fn answer(path: &str) -> (u16, String) {
    let now = jiff::Timestamp::now();
    let old = "2015-03-01T10:00:00.000000Z";
    match path {
        "/simple/settled-helper/" => (
            200,
            format!(r#"{{"files": [{{"upload-time": "{now}"}}, {{"upload-time": "{old}"}}]}}"#),
        ),
        "/simple/newborn-helper/" => (200, format!(r#"{{"files": [{{"upload-time": "{now}"}}]}}"#)),
        "/npm/@acme%2Fsettled" => (200, format!(r#"{{"time": {{"created": "{old}"}}}}"#)),
        "/npm/newborn-helper" => (200, format!(r#"{{"time": {{"created": "{now}"}}}}"#)),
        "/simple/broken-helper/" => (503, String::new()),
        "/simple/garbled-helper/" => (200, "<html>".into()),
        _ => (404, String::new()),
    }
}

/// Adds `files`. Returns each finding's rule and message, the gaps, and the paths that were asked for.
fn check(files: &[(&str, &str)], fast: bool, network: bool) -> [Vec<String>; 3] {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (log, asked) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0].split(' ').nth(1).unwrap();
            log.send(path.to_owned()).unwrap();
            let (status, body) = answer(path);
            write!(
                stream,
                "HTTP/1.1 {status} Status\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    let mut context = Context { fast, only: vec![Gate::Packages], ..Context::default() };
    context.settings.network = network;
    context.settings.registries.pypi = Some(format!("http://{address}/simple/"));
    context.settings.registries.npm = Some(format!("http://{address}/npm"));
    let head = files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect();
    let verdict = crate::case::check(&[Vec::new(), head], Cache::default(), &context);
    [
        verdict.findings.iter().map(|it| format!("{} {}:{}", it.rule, it.path, it.line)).collect(),
        verdict.unverified.into_iter().map(|gap| gap.message).collect(),
        asked.try_iter().collect(),
    ]
}

fn absent_and_young() {
    let files = [
        ("requirements.txt", "Settled_Helper\nnewborn-helper\ninvented-helper\nflask\n"),
        (
            "package.json",
            "{\"dependencies\": {\"@acme/settled\": \"1\",\n\"newborn-helper\": \"1\"}}",
        ),
    ];
    let [findings, gaps, asked] = check(&files, false, true);
    let expected = [
        "unknown-package requirements.txt:3",
        "young-package package.json:2",
        "young-package requirements.txt:2",
    ];
    assert_eq!(findings, expected);
    assert_eq!((gaps.len(), asked.len()), (0, 5));
}

fn failures() {
    let [findings, gaps, _] =
        check(&[("requirements.txt", "broken-helper\ngarbled-helper\n")], false, true);
    assert!(findings.is_empty());
    assert!(gaps[0].contains("`broken-helper`: the registry answered with status 503"), "{gaps:?}");
    assert!(gaps[1].contains("`garbled-helper`"), "{gaps:?}");
}

fn stays_offline() {
    for (fast, network) in [(true, true), (false, false)] {
        let outcome = check(&[("requirements.txt", "invented-helper\n")], fast, network);
        assert!(outcome.iter().all(Vec::is_empty), "{outcome:?}");
    }
}

fn private_names() {
    let files = [
        ("a/requirements.txt", "--extra-index-url https://index.example.com/simple\nhouse-tools\n"),
        ("b/requirements.txt", "house-kit @ git+https://git.example.com/kit\n-e ../house-lib\n"),
        (
            "c/pyproject.toml",
            "[project]\ndependencies = [\"house-api\"]\n[tool.uv.sources]\nhouse-api = {path = \"..\"}\n",
        ),
        ("d/.npmrc", "@house:registry=https://index.example.com\n"),
        (
            "d/package.json",
            r#"{"dependencies": {"@house/ui": "1", "house-cli": "house/cli", "house-app": "*"}}"#,
        ),
        ("e/package.json", r#"{"name": "house-app"}"#),
    ];
    let outcome = check(&files, false, true);
    assert!(outcome.iter().all(Vec::is_empty), "{outcome:?}");
}
