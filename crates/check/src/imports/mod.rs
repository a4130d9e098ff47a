//! The gate `imports`: what a file takes from elsewhere must be there.
//!
//! Only two kinds of import are looked at: those that the change wrote, and those that mention
//! something that it took away.

mod declared;
mod distributions;
mod faults;
mod losses;
mod rules;

use pawl_index::{Ecosystem, File, Guard, Import, Resolver, Style, paths};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::faults::{Fault, Judge};
use self::losses::Losses;
use crate::candidate::Candidate;
use crate::change::{Change, Edit};
use crate::table::{Check, Report, Run};

pub(crate) static CHECK: Check = Check {
    rules: &[&rules::MISSING_MODULE, &rules::MISSING_NAME, &rules::UNDECLARED_PACKAGE],
    run: Run::Change(run),
};

/// A file to look at.
struct Subject<'a> {
    file: File<'a>,
    /// Its path in the base.
    old_path: &'a str,
    imports: Vec<Import>,
    /// What it imported before, from the same place; `None` if the change did not touch it.
    old_imports: Option<Vec<Import>>,
}

fn run(change: &Change<'_>) -> Report {
    let (base, head) = (Resolver::new(change.base), Resolver::new(change.head));
    let edits: Vec<_> = change.all_edits().filter(|edit| is_checked(edit.path())).collect();
    let (losses, mut subjects) = rayon::join(
        || Losses::of(change, &base),
        || {
            edits
                .into_par_iter()
                .filter_map(|edit| Subject::changed(change, &edit))
                .collect::<Vec<_>>()
        },
    );
    let is_untouched =
        |file: &File<'_>| change.base.snapshot().get(file.path()) == Some(file.entry());
    let suspects = losses
        .suspects(&head)
        .into_par_iter()
        .filter(|it| is_checked(it.path()) && is_untouched(it));
    subjects.par_extend(suspects.map(|file| Subject::new(&file, file.path(), None)));

    let judge = Judge::new(change, &base, &head);
    let faults: Vec<_> =
        subjects.into_par_iter().flat_map_iter(|it| it.faults(change, &judge, &losses)).collect();
    let mut report = Report { base: old_faults(change, &judge, &faults), ..Report::default() };
    for Fault { candidate, is_habit, .. } in faults {
        report.base.extend(is_habit.then(|| candidate.clone()));
        report.head.push(candidate);
    }
    report
}

/// Whether the file is source code that is meant to run where it stands.
fn is_checked(path: &str) -> bool {
    // A template is completed where it is copied to. Inside an application the word means a layout.
    let is_template = |folder: &str| {
        matches!(folder, "template" | "templates" | "boilerplate" | "skeleton" | "scaffold")
            || folder.contains("{{")
            || folder.starts_with("template-")
            || folder.ends_with("_template")
    };
    let mut outer = paths::folder(path)
        .split('/')
        .take_while(|it| !matches!(*it, "components" | "app" | "internal"));
    Ecosystem::of_source(path).is_some() && !paths::is_fixture(path) && !outer.any(is_template)
}

impl<'a> Subject<'a> {
    /// The file is opened afresh, so that a large change is never all in memory.
    fn new(file: &File<'a>, old_path: &'a str, old_imports: Option<Vec<Import>>) -> Self {
        Self { imports: file.imports(), file: file.reopened(), old_path, old_imports }
    }

    fn changed(change: &Change<'a>, edit: &Edit<'a>) -> Option<Self> {
        let Edit { base, head } = change.written(edit)?;
        let file = head?;
        // Another file of the change may well ask for these, and the tree is at hand now.
        if change.len() > 1 {
            file.exports();
        }
        let in_place = base.as_ref().filter(|old| old.path() == file.path());
        let old_imports = in_place.map(File::imports).unwrap_or_default();
        Some(Self::new(&file, base.as_ref().unwrap_or(&file).path(), Some(old_imports)))
    }

    fn faults(self, change: &Change<'a>, judge: &Judge<'_, 'a>, losses: &Losses) -> Vec<Fault> {
        let mut before: FxHashMap<_, FxHashSet<&str>> = FxHashMap::default();
        for import in self.old_imports.as_ref().unwrap_or(&self.imports) {
            before
                .entry(identity(import))
                .or_default()
                .extend(import.uses.iter().map(|it| &*it.name));
        }
        let path = self.file.path();
        let is_shaken = losses.shakes(path);
        let mut faults = Vec::new();
        for import in &self.imports {
            let old = before
                .get(&identity(import))
                .filter(|_| !is_shaken && !losses.touches_module(path, import));
            let is_open =
                |name: &str| old.is_none_or(|old| !old.contains(name) || losses.touches_name(name));
            let uses: Vec<_> = import.uses.iter().filter(|it| is_open(&it.name)).collect();
            if old.is_none() || !uses.is_empty() {
                faults.extend(judge.head(&self.file, self.old_path, import, &uses));
            }
        }
        // One missing thing is one finding, however often the file uses it.
        let mut seen = FxHashSet::default();
        faults.retain(|fault| seen.insert(fault.candidate.message.clone()));
        faults.retain(|_| self.old_imports.is_some() || change.is_written(&self.file));
        faults
    }
}

fn identity(import: &Import) -> (&str, &str, Style, Guard) {
    (&import.module, &import.scope, import.style, import.guard)
}

/// The base's faults that could answer for `faults`: those about the same modules, in the same files
/// or in others that changed.
fn old_faults<'a>(change: &Change<'a>, judge: &Judge<'_, 'a>, faults: &[Fault]) -> Vec<Candidate> {
    if faults.is_empty() {
        return Vec::new();
    }
    let topics: FxHashSet<_> = faults.iter().map(|fault| &*fault.topic).collect();
    let faulty = faults.iter().filter_map(|fault| change.base.file(fault.candidate.path()));
    let changed =
        change.all_edits().filter_map(|edit| edit.base).filter(|it| is_checked(it.path()));
    let mut files: Vec<_> = faulty.chain(changed).collect();
    files.sort_by_key(File::path);
    files.dedup_by_key(|file| file.path());
    let of_file = |file: File<'a>| {
        let imports = file.imports();
        let related = imports.iter().filter(|import| topics.contains(faults::topic(import)));
        related.flat_map(|import| judge.base(&file, import)).collect::<Vec<_>>()
    };
    files.into_par_iter().flat_map_iter(of_file).collect()
}
