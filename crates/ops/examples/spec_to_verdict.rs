//! Holds a repository to a spec: `cargo run --example spec_to_verdict -- REPOSITORY`.

use std::io::{Write, stdout};
use std::{env, error::Error, fs};

use pawl_ops::Workspace;
use pawl_ops::check::{self, Caller, Request};

const SPEC: &str = "\
task_id: menu
status: draft
endpoints:
  - {method: GET, path: /menu}
  - {method: POST, path: /orders, requires_auth: true}
";

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args_os().nth(1).ok_or("name a repository")?;
    let workspace = Workspace::open(folder.as_ref())?;
    let specs = workspace.root().join(".pawl/specs");
    fs::create_dir_all(&specs)?;
    fs::File::create_new(specs.join("menu.spec.yaml"))?.write_all(SPEC.as_bytes())?;

    let request = Request { fast: true, specs: vec!["menu".into()], ..Request::default() };
    let verdict = check::run(&workspace, &request, &Caller::person(Default::default()))?;
    for finding in &verdict.findings {
        writeln!(stdout(), "{}:{}: {}", finding.path, finding.line, finding.message)?;
    }
    Ok(writeln!(stdout(), "{}", verdict.verdict)?)
}
