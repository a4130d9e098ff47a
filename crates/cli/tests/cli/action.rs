//! Whom the GitHub action takes for an approver, against a scripted API.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::repo;

fn user(login: &str) -> Value {
    json!({ "login": login, "type": if login == "bot" { "Bot" } else { "User" } })
}

fn review(login: &str, state: &str, commit: &str) -> Value {
    json!({ "user": user(login), "state": state, "commit_id": commit })
}

/// Serves `reviews`, and write access for all but `visitor`.
fn api(reviews: Vec<Value>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: String = lines.take_while(|line| !line.is_empty()).collect();
            let body = match head.split_once("&page=") {
                Some((_, page)) => {
                    let page = usize::from(page.as_bytes()[0] - b'1');
                    json!(reviews.chunks(100).nth(page).unwrap_or_default())
                }
                None if head.contains("/visitor/") => json!({ "permission": "read" }),
                None => json!({ "permission": "write" }),
            };
            write!(stream, "HTTP/1.0 200 OK\r\n\r\n{body}").unwrap();
        }
    });
    url
}

fn approver(action: &str, sender: &str, label: &str, reviews: Vec<Value>) -> String {
    let pull = json!({ "number": 1, "head": { "sha": "new" }, "labels": [{ "name": "ok" }] });
    let event = json!({ "action": action, "sender": user(sender), "label": { "name": label }, "pull_request": pull });
    let script = include_str!("../../../../scripts/approver.py");
    let scratch = repo(&[("event.json", &event.to_string()), ("approver.py", script)]);
    let variables = "GITHUB_EVENT_PATH=event.json GITHUB_REPOSITORY=o/r GITHUB_TOKEN=t";
    let call = format!("{variables} GITHUB_API_URL={} python3 -I approver.py ok", api(reviews));
    scratch.sh(&call).trim().to_owned()
}

#[test]
fn a_review_counts_for_its_commit_alone() {
    let after = |reviews| approver("synchronize", "owner", "", reviews);
    let approval = review("owner", "APPROVED", "new");
    assert_eq!(after(vec![approval.clone(), review("owner", "COMMENTED", "new")]), "owner");
    assert_eq!(after(vec![review("owner", "APPROVED", "old")]), "");
    assert_eq!(
        after(vec![review("visitor", "APPROVED", "new"), review("bot", "APPROVED", "new")]),
        ""
    );
    let taken_back = [vec![approval; 100], vec![review("owner", "CHANGES_REQUESTED", "new")]];
    assert_eq!(after(taken_back.concat()), "");
}

#[test]
fn a_label_counts_only_as_a_maintainer_puts_it_on() {
    assert_eq!(approver("labeled", "owner", "ok", vec![]), "owner");
    assert_eq!(approver("labeled", "owner", "bug", vec![]), "");
    assert_eq!(approver("labeled", "visitor", "ok", vec![]), "");
    assert_eq!(approver("synchronize", "owner", "ok", vec![]), "");
}
