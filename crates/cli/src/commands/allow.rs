use pawl_core::{Allowance, Id, Result};
use pawl_ops::allow;

use crate::Exit;
use crate::ui::{GOOD, Ui};

/// Let a finding through, and record who said why
///
/// Writes a small file under `.pawl/allowed`, to be committed with the change. It counts at once,
/// and every verdict that relies on it lists it.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The ids that `pawl check` printed
    #[arg(required = true, value_name = "ID")]
    ids: Vec<Id>,
    /// Why the finding is wrong or does no harm
    #[arg(long)]
    reason: String,
    /// The person who decided, where there is no terminal to ask at
    #[arg(long, value_name = "NAME")]
    approved_by: Option<String>,
}

pub(crate) fn run(args: Args, ui: &Ui) -> Result<Exit> {
    let workspace = ui.workspace()?;
    let mut approved = Vec::new();
    for id in args.ids {
        let proposal = allow::propose(&workspace, id, &args.reason)?;
        let action = format!("allow {} ({})", proposal.rule, proposal.message);
        approved.push((proposal, ui.approval(&workspace, args.approved_by.as_deref(), &action)?));
    }
    // Nothing is written until every id is known and approved.
    let allowed = approved
        .into_iter()
        .map(|(proposal, person)| allow::approve(&workspace, proposal, &person));
    let allowed = allowed.collect::<Result<Vec<_>>>()?;
    ui.show(&serde_json::json!({ "allowed": allowed }), |f| {
        allowed.iter().try_for_each(|it| {
            writeln!(f, "{GOOD}allowed{GOOD:#} {}: {}", it.rule, it.message)?;
            writeln!(f, "  commit `{}` with the change", Allowance::path(it.id))
        })
    })?;
    Ok(Exit::Done)
}
