//! JUnit XML.

use crate::{Outcome, TestResult};

pub(crate) fn read(xml: &str) -> Option<Vec<TestResult>> {
    let document = roxmltree::Document::parse(xml.trim_start()).ok()?;
    if !document.root_element().tag_name().name().starts_with("testsuite") {
        return None;
    }
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase")).map(|case| {
        let child =
            |names: &[&str]| case.children().find(|child| names.contains(&child.tag_name().name()));
        let outcome = match (child(&["failure", "error"]), child(&["skipped"])) {
            (Some(failure), _) => Outcome::Failed(cause(
                failure.attribute("message").unwrap_or_default(),
                failure.text().unwrap_or_default(),
            )),
            (None, Some(_)) => Outcome::Skipped,
            (None, None) => Outcome::Passed,
        };
        let path = case.ancestors().find_map(|node| node.attribute("file")).unwrap_or_default();
        // A class name starts with the module's, which would change when the file moves.
        let module = path.rsplit_once('.').map_or("", |(stem, _)| stem).replace('/', ".");
        let class = case.attribute("classname").unwrap_or_default();
        let class = class.strip_prefix(&module).unwrap_or(class).trim_start_matches('.');
        let name = case.attribute("name").unwrap_or_default();
        TestResult {
            path: path.to_owned(),
            line: case.attribute("line").and_then(|line| line.parse().ok()).unwrap_or_default(),
            name: if class.is_empty() { name.to_owned() } else { format!("{class}::{name}") },
            outcome,
        }
    });
    Some(cases.collect())
}

/// The message, unless it says nothing and the cause is in the detail.
fn cause(message: &str, detail: &str) -> String {
    match message {
        "" => detail.trim().to_owned(),
        // pytest marks the lines of the exception with `E`.
        "collection failure" => {
            let marked: Vec<_> = detail
                .lines()
                .filter_map(|line| line.strip_prefix("E "))
                .map(str::trim)
                .rev()
                .collect();
            if marked.is_empty() { detail.trim().to_owned() } else { marked.join("\n") }
        }
        _ => message.to_owned(),
    }
}
