//! A case shows a change and its findings together:
//!
//! ```text
//! === only a new skip blocks
//! Lines before the first file say why.
//! --- tests/cart.test.ts
//!  it.skip("was already off", legacy);
//! -it("adds tax", addsTax);
//! +it.skip("adds tax", addsTax);
//! #^ review tamper/test-skipped: adds tax
//! ```
//!
//! A line after ` ` is in both sides, after `-` in the base and after `+` in the head; an empty
//! line is in the sides that the file is in. A file with only `+` lines is new, one with only `-`
//! lines is removed, and `--- old => new` moves one. `#^` expects a finding on the line above, with
//! the text after the colon in its message; `#~` expects one anywhere in the file. Every gate runs,
//! and any other finding fails the case.
//!
//! `{{alnum 36}}` draws random characters, the same ones for the same words, and so do `hex`,
//! `base32`, `base64` and `digits`. `{{u+202E}}` is that character.

use std::sync::Arc;

use libtest_mimic::Failed;
use pawl_check::Context;
use pawl_core::{Finding, Verdict};
use pawl_git::{Blobs, Sides};
use pawl_index::{Cache, Reader};

pub(crate) struct Case {
    sides: [Vec<(String, String)>; 2],
    expected: Vec<Expectation>,
}

#[derive(Debug)]
struct Expectation {
    path: String,
    line: Option<usize>,
    /// `severity gate/rule`.
    rule: String,
    words: String,
}

impl Case {
    pub(crate) fn parse(text: &str) -> Self {
        // With an empty base, policy would be read from the head.
        let anchor = vec![("LICENSE".to_owned(), String::new())];
        let mut case = Self { sides: [anchor.clone(), anchor], expected: Vec::new() };
        for section in format!("\n{}", pawl_testkit::expand(text, 0)).split("\n--- ").skip(1) {
            let (header, body) = section.split_once('\n').unwrap_or((section, ""));
            let (old, new) = header.split_once(" => ").unwrap_or((header, header));
            case.add([old, new], body.trim_end_matches('\n'));
        }
        case
    }

    fn add(&mut self, paths: [&str; 2], body: &str) {
        let has = |marks: [char; 2]| body.lines().any(|line| line.starts_with(marks));
        let exists = [has([' ', '-']) || !has(['+', '+']), has([' ', '+']) || !has(['-', '-'])];
        let mut texts = [String::new(), String::new()];
        let mut last_side = usize::from(exists[1]);
        for line in body.lines() {
            let sides: &[usize] = match line.chars().next() {
                None | Some(' ') => &[0, 1],
                Some('-') => &[0],
                Some('+') => &[1],
                Some('#') => {
                    let (rule, words) = line[3..].split_once(": ").unwrap_or((&line[3..], ""));
                    let line = line.starts_with("#^").then(|| texts[last_side].lines().count());
                    let path = paths[last_side].to_owned();
                    self.expected.push(Expectation {
                        path,
                        line,
                        rule: rule.into(),
                        words: words.into(),
                    });
                    continue;
                }
                _ => panic!("a line of a file must start with ` `, `-`, `+` or `#`: {line}"),
            };
            sides
                .iter()
                .for_each(|&side| texts[side] += &format!("{}\n", line.get(1..).unwrap_or("")));
            last_side = sides[sides.len() - 1];
        }
        for (side, text) in texts.into_iter().enumerate().filter(|&(side, _)| exists[side]) {
            self.sides[side].push((paths[side].to_owned(), text));
        }
    }

    pub(crate) fn check(&self) -> Verdict {
        check(&self.sides, Cache::default(), &Context { fast: true, ..Context::default() })
    }

    pub(crate) fn verify(self) -> Result<(), Failed> {
        let Verdict { mut findings, unverified, .. } = self.check();
        let mut faults: Vec<_> =
            unverified.iter().map(|gap| format!("unverified: {}", gap.message)).collect();
        for expectation in &self.expected {
            match findings.iter().position(|finding| expectation.is_met_by(finding)) {
                Some(position) => _ = findings.remove(position),
                None => faults.push(format!("missing: {expectation:?}")),
            }
        }
        let describe = |it: &Finding| {
            format!("unexpected: {}:{} {}: {}", it.path, it.line, rule(it), it.message)
        };
        faults.extend(findings.iter().map(describe));
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
    }
}

impl Expectation {
    fn is_met_by(&self, finding: &Finding) -> bool {
        (&finding.path, rule(finding)) == (&self.path, self.rule.clone())
            && self.line.is_none_or(|line| line == finding.line as usize)
            && finding.message.contains(&self.words)
    }
}

fn rule(finding: &Finding) -> String {
    format!("{} {}/{}", finding.severity, finding.gate, finding.rule)
}

/// Judges the change between two sets of paths and texts.
pub(crate) fn check(
    sides: &[Vec<(String, String)>; 2],
    cache: Cache,
    context: &Context,
) -> Verdict {
    let mut blobs = Blobs::default();
    let [base, head] = sides
        .each_ref()
        .map(|files| blobs.hold(files.iter().map(|(path, text)| (&**path, text.as_bytes()))));
    let reader = Arc::new(Reader::new(blobs, cache));
    pawl_check::check(Sides::new(base, head), &reader, context).unwrap()
}
