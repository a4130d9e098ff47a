//! Breaking changes by the application's own account, where the configuration says how to get that.

use pawl_core::{Gap, Gate};
use pawl_index::Index;
use pawl_routes::Table;
use pawl_tools::{Job, Order};

use super::{RULES, Side, breaking, config};
use crate::table::{Check, Report, Run};
use crate::tooling::{Tooling, gap};

pub(crate) static CHECK: Check = Check { rules: RULES, run: Run::Tools(run) };

fn run(tooling: &Tooling<'_>) -> Report {
    let (change, config) = (tooling.change, config(tooling.change));
    let Some(job) = config.openapi.as_deref().map(Job::openapi) else { return Report::default() };
    if change.base.snapshot().entries().is_empty() {
        return Report::default();
    }
    let table = |index: &Index, side| -> Result<Table, Gap> {
        let report = tooling
            .workshop
            .run(Order { job: &job, side, targets: &[] })
            .map_err(|it| gap(&job, it))?;
        let table = pawl_index::on_pool(|| pawl_routes::table(index, &config))
            .replaced_by_openapi(&report.printed);
        table.map_err(|error| {
            Gap::new(Gate::Api, None, error.message, "make it print JSON, and nothing else")
        })
    };
    let compare = || {
        let head = table(change.head, pawl_tools::Side::Head)?;
        let base = table(change.base, pawl_tools::Side::Other(change.base))?;
        Ok(breaking::find(change, &Side::new(change.base, &base), &Side::new(change.head, &head)))
    };
    compare().unwrap_or_else(|gap| Report { gaps: vec![gap], ..Report::default() })
}
