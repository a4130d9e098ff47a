use std::fmt;

use pawl_core::{Result, Rule};
use pawl_ops::explain;

use crate::Exit;
use crate::ui::{BOLD, DIM, Ui};

/// Say what a rule finds and why, or list the rules
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A rule, such as `tamper/test-skipped`, or a gate
    #[arg(value_name = "RULE")]
    name: Option<String>,
    /// Print each rule's whole page, and not one line
    #[arg(long)]
    full: bool,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let rules = explain::run(args.name.as_deref())?;
    ui.show(&serde_json::json!({ "rules": rules }), |f| {
        if let [rule] = rules[..] {
            return page(f, rule);
        }
        let width = rules.iter().map(|rule| rule.to_string().len()).max().unwrap_or_default();
        for rules in rules.chunk_by(|a, b| a.gate == b.gate) {
            let gate = rules[0].gate;
            if args.full {
                writeln!(f, "{BOLD}## {gate}{BOLD:#}\n\n{}\n", gate.summary())?;
                rules.iter().try_for_each(|rule| page(f, rule).and_then(|()| writeln!(f)))?;
            } else {
                for rule in rules {
                    let Rule { severity, summary, .. } = rule;
                    writeln!(
                        f,
                        "{BOLD}{:width$}{BOLD:#}  {DIM}{severity:7}{DIM:#}  {summary}",
                        rule.to_string()
                    )?;
                }
            }
        }
        Ok(())
    })?;
    Ok(Exit::Done)
}

/// Markdown, since the rule reference is made of these pages.
fn page(f: &mut fmt::Formatter<'_>, rule: &Rule) -> fmt::Result {
    let Rule { severity, summary, explanation, example, help, .. } = rule;
    writeln!(
        f,
        "{BOLD}### {rule}{BOLD:#}\n\n{summary} Severity: `{severity}`.\n\n{explanation}\n"
    )?;
    if !example.is_empty() {
        writeln!(f, "```diff\n{}\n```\n", example.trim_end())?;
    }
    if ["{{alnum ", "{{base64 ", "{{u+"].iter().any(|mark| example.contains(mark)) {
        writeln!(f, "Double braces stand for random or invisible characters.\n")?;
    }
    writeln!(f, "What to do: {help}.")
}
