//! Lets tools mend files, in a shadow, so that a tool that goes wrong costs nothing.

use std::fs;

use super::bench::Bench;
use super::{OWN, Workshop, no_shadow};
use crate::toolchain::Toolchain;
use crate::{Failure, Job};

/// A file of the work tree, and what the tools made of it.
pub struct Fixed {
    pub path: String,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// The names of those that changed it.
    pub tools: Vec<String>,
}

impl Workshop<'_> {
    /// Applies each job's fixes to its files, in turn. The work of a job that fails is dropped.
    pub fn fix<'j>(&self, jobs: &'j [(Job, Vec<&str>)]) -> (Vec<Fixed>, Vec<(&'j Job, Failure)>) {
        let mut paths: Vec<_> = jobs.iter().flat_map(|(_, paths)| paths).collect();
        paths.sort_unstable();
        paths.dedup();
        // What is on disk may have other line ends than the snapshot, and must keep them.
        let files = paths.into_iter().filter_map(|&path| {
            let before = fs::read(self.checkout.repo.root().join(path)).ok()?;
            Some(Fixed { path: path.to_owned(), after: before.clone(), before, tools: Vec::new() })
        });
        let mut files: Vec<_> = files.collect();
        let failures = jobs
            .iter()
            .filter_map(|(job, targets)| Some((job, self.apply(job, targets, &mut files).err()?)));
        let failures = failures.collect();
        files.retain(|file| file.before != file.after);
        (files, failures)
    }

    fn apply(&self, job: &Job, targets: &[&str], files: &mut [Fixed]) -> Result<(), Failure> {
        let mut shadow = self.open(OWN)?;
        self.fill(&mut shadow, OWN, self.head)?;
        for file in &*files {
            let copy = shadow.root.join(&file.path);
            // A very large file is a link into the work tree.
            fs::remove_file(&copy)
                .and_then(|()| fs::write(&copy, &file.after))
                .map_err(no_shadow)?;
        }
        let toolchain =
            Toolchain::of(self.checkout.repo.root(), &job.folder, self.environment().clone());
        Bench {
            workshop: self,
            toolchain: &toolchain,
            index: self.head,
            root: &shadow.root,
            name: OWN,
        }
        .fix(job, targets)?;
        for file in files.iter_mut().filter(|file| targets.contains(&&*file.path)) {
            let after = fs::read(shadow.root.join(&file.path)).map_err(no_shadow)?;
            if after != file.after {
                file.after = after;
                file.tools.push(job.name.clone());
                file.tools.dedup();
            }
        }
        Ok(())
    }
}
