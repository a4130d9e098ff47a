//! Runs the cases in `tests/cases`, each rule's example, and the engine's properties.

mod case;
mod registry;
mod stranding;

use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};

use crate::case::Case;

fn main() {
    let mut trials = Vec::new();

    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap() {
        let path = file.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let text = format!("\n{}", fs::read_to_string(&path).unwrap());
        for section in text.split("\n=== ").skip(1) {
            let (name, body) = section.split_once('\n').unwrap();
            let (name, body) = (format!("{stem}: {name}"), body.to_owned());
            trials.push(Trial::test(name, move || Case::parse(&body).verify()));
        }
    }

    for rule in pawl_check::rules().into_iter().filter(|rule| !rule.example.is_empty()) {
        trials.push(Trial::test(format!("example: {rule}"), move || {
            let findings = Case::parse(rule.example).check().findings;
            match findings.iter().any(|it| it.rule == rule.name && it.severity == rule.severity) {
                true => Ok(()),
                false => Err(format!("the example gives {findings:#?}").into()),
            }
        }));
    }

    trials.extend(registry::trials());
    trials.push(stranding::trial());
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
