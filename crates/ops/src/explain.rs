//! `explain`: what the rules find, and why.

use pawl_core::{Gate, Result, Rule};

/// The rule called `name`, or the rules of the gate called that; with no name, every rule.
pub fn run(name: Option<&str>) -> Result<Vec<&'static Rule>> {
    let mut rules = pawl_check::rules();
    match name.map(|name| (name, name.parse::<Gate>())) {
        None => {}
        Some((_, Ok(gate))) => rules.retain(|rule| rule.gate == gate),
        Some((name, Err(_))) => rules = vec![pawl_check::rule(name)?],
    }
    Ok(rules)
}
