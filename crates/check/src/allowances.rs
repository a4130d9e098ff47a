//! Letting through what a person has allowed.

use std::collections::BTreeMap;

use pawl_core::{Allowance, Allowed, Id, Result, parse_toml};
use pawl_index::Index;

use crate::Context;

pub(crate) struct Allowances<'a> {
    base: &'a Index,
    head: &'a Index,
    context: &'a Context,
    used: BTreeMap<Id, Allowed>,
    /// Those that would count if a person had approved the change.
    pub(crate) waiting: Vec<Allowance>,
}

impl<'a> Allowances<'a> {
    pub(crate) fn new(base: &'a Index, head: &'a Index, context: &'a Context) -> Self {
        Self { base, head, context, used: BTreeMap::new(), waiting: Vec::new() }
    }

    /// The findings or gaps that nobody has allowed. One with no `id` cannot be.
    pub(crate) fn filter<T>(
        &mut self,
        items: Vec<T>,
        id: impl Fn(&T) -> Option<Id>,
    ) -> Result<Vec<T>> {
        let left = items
            .into_iter()
            .map(|item| Ok((!id(&item).map_or(Ok(false), |id| self.take(id))?).then_some(item)));
        left.filter_map(Result::transpose).collect()
    }

    /// Whether `id` is allowed. If so, the verdict will list it.
    fn take(&mut self, id: Id) -> Result<bool> {
        let path = Allowance::path(id);
        let held: Option<Allowance> =
            self.head.file(&path).map(|file| parse_toml(&path, file.text())).transpose()?;
        let in_head = held.is_some();
        let mut given = held.into_iter().chain(self.context.allowances.iter().cloned());
        let Some(allowance) = given.find(|it| it.id == id && !it.reason.trim().is_empty()) else {
            return Ok(false);
        };
        if self.context.awaits_approval && self.base.file(&path).is_none() {
            self.waiting.push(allowance);
            return Ok(false);
        }
        self.used.insert(id, Allowed { allowance, in_head });
        Ok(true)
    }

    pub(crate) fn used(self) -> Vec<Allowed> {
        self.used.into_values().collect()
    }
}
