//! Git's raw diff format.

use pawl_core::Result;

use crate::command::{garbled, split};
use crate::snapshot::Name;
use crate::{Entry, Mode, ObjectId};

/// The options under which a diff command prints what [`parse`] reads, whatever the user configured.
pub(crate) const RAW: [&str; 5] =
    ["--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty"];

/// What became of one path.
pub(crate) struct Delta {
    pub(crate) name: Name,
    /// The commit that did it, when `git diff-tree --stdin` says.
    pub(crate) commit: Option<ObjectId>,
    pub(crate) before: Option<Entry>,
    /// `None` if the path is gone.
    pub(crate) mode: Option<Mode>,
    /// `None` if git would have to read the work tree to tell.
    pub(crate) id: Option<ObjectId>,
    pub(crate) is_unmerged: bool,
}

impl Delta {
    pub(crate) fn after(&self) -> Option<Entry> {
        Some(Entry { name: self.name.clone(), mode: self.mode?, id: self.id? })
    }
}

pub(crate) fn parse(output: &[u8]) -> Result<Vec<Delta>> {
    let (mut deltas, mut commit) = (Vec::new(), None);
    let mut records = split(output, 0);
    while let Some(record) = records.next() {
        if record.starts_with(b":") {
            let delta = records.next().and_then(|path| delta(record, path, commit));
            deltas.push(delta.ok_or_else(|| garbled("diff"))?);
        } else {
            commit = ObjectId::parse(record);
        }
    }
    Ok(deltas)
}

/// Reads `:<mode> <mode> <id> <id> <status>`. A merge has one more colon, mode and id per parent.
fn delta(record: &[u8], path: &[u8], commit: Option<ObjectId>) -> Option<Delta> {
    let parents = record.iter().take_while(|&&byte| byte == b':').count();
    let fields: Vec<_> = record[parents..].split(|&byte| byte == b' ').collect();
    let (modes, rest) = fields.split_at_checked(parents + 1)?;
    let (ids, status) = rest.split_at_checked(parents + 1)?;
    let name = Name::new(path);
    let before = Mode::parse(modes[0]).zip(ObjectId::parse(ids[0]));
    Some(Delta {
        before: before.map(|(mode, id)| Entry { name: name.clone(), mode, id }),
        name,
        commit,
        mode: Mode::parse(modes[parents]),
        id: ObjectId::parse(ids[parents]),
        is_unmerged: status == [b"U"],
    })
}
