//! One snapshot on disk, and the running of a program on it.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pawl_core::Gate;
use pawl_exec::{Ending, Environment, Output, Process, Sandbox};
use pawl_index::{Index, paths};

use super::{HEAD, Workshop, no_shadow};
use crate::tool::Call;
use crate::toolchain::Toolchain;
use crate::{Failure, Folder, Job, Report};

/// More targets than this would not fit on a command line, and the whole project is given instead.
const MAX_TARGETS: usize = 2_000;

pub(super) struct Bench<'a> {
    pub(super) workshop: &'a Workshop<'a>,
    pub(super) toolchain: &'a Toolchain,
    pub(super) index: &'a Index,
    /// The work tree or a shadow.
    pub(super) root: &'a Path,
    /// Keeps the build caches of the sides apart.
    pub(super) name: &'a str,
}

impl Bench<'_> {
    pub(super) fn run(&self, job: &Job, targets: &[&str]) -> Result<Report, Failure> {
        let report = self.call(job, targets, job.tool.command, |call, output| {
            (job.tool.read)(call, output).filter(|it| {
                it.has_faults()
                    || it.coverage.is_some() && job.gate == Gate::Coverage
                    || (job.tool.is_clean)(output)
            })
        })?;
        // Most reports have no text to mask.
        let secrets = LazyCell::new(|| self.secrets(&job.folder));
        Ok(report.map(|path| self.place(&job.folder, path), |text| self.clean(text, &secrets)))
    }

    /// A linter exits with 1 if it leaves something that it cannot mend.
    pub(super) fn fix(&self, job: &Job, targets: &[&str]) -> Result<(), Failure> {
        let Some(command) = job.tool.fix else { return Ok(()) };
        // Given too many at once, a tool would be given none.
        targets.chunks(MAX_TARGETS).try_for_each(|targets| {
            self.call(job, targets, command, |_, output| {
                (output.code() == Some(0) || output.code() == Some(1) && job.gate == Gate::Lint)
                    .then_some(())
            })
        })
    }

    fn call<T>(
        &self,
        job: &Job,
        targets: &[&str],
        command: fn(&Call<'_>) -> Vec<String>,
        read: impl FnOnce(&Call<'_>, &Output) -> Option<T>,
    ) -> Result<T, Failure> {
        let terms = &self.workshop.terms;
        let cache = self.cache(&format!("{}-{}-{}", job.gate, job.name, job.folder))?;
        let scratch = tempfile::tempdir_in(&cache).map_err(no_shadow)?;
        let report = scratch.path().join("report");
        let coverage = (terms.coverage && self.name == HEAD && job.tool.is_runner())
            .then(|| tempfile::tempdir_in(&cache))
            .transpose()
            .map_err(no_shadow)?;
        let call = Call {
            folder: &Folder { index: self.index, path: &job.folder },
            dir: &self.root.join(&job.folder),
            targets: &arguments(&job.folder, targets),
            report: &report.to_string_lossy(),
            cache: &cache.to_string_lossy(),
            config: job.config.as_ref(),
            coverage: coverage.as_ref().and_then(|it| it.path().to_str()),
            has_network: terms.network,
        };
        let line = command(&call);
        let (variables, words) = split(&line);
        let program = start(job, &words[0], self.toolchain)?.into_iter().map(OsString::from);
        let mut process =
            self.process(program.chain(words[1..].iter().map(OsString::from)).collect(), call.dir)?;
        variables
            .iter()
            .filter_map(|it| it.split_once('='))
            .for_each(|(name, value)| process.environment.set(name, value));
        if let Some(seconds) = job.config.as_ref().and_then(|it| it.timeout) {
            process.timeout = Duration::from_secs(seconds);
        }
        if job.tool.is_interleaved {
            process
                .words
                .splice(..0, ["/bin/sh", "-c", r#"exec "$@" 2>&1"#, "sh"].map(OsString::from));
        }
        let output = execute(&process)?;

        // A shell has these for a program that it cannot find or start.
        let has_run = output.code().is_some_and(|code| !matches!(code, 126 | 127));
        has_run
            .then(|| read(&call, &output))
            .flatten()
            .ok_or_else(|| self.failure(&output, &job.folder, job.tool.install))
    }

    pub(super) fn set_up(&self, command: &str) -> Result<(), Failure> {
        let output = execute(
            &self.process(["/bin/sh", "-c", command].map(OsString::from).into(), self.root)?,
        )?;
        if output.code() == Some(0) {
            return Ok(());
        }
        Err(Failure {
            what: format!("did not run, since `setup` {}", output.ending),
            ..self.failure(&output, "", "")
        })
    }

    fn process(&self, words: Vec<OsString>, dir: &Path) -> Result<Process<'_>, Failure> {
        let program = Path::new(&words[0]);
        Ok(Process {
            environment: self.environment(program, dir)?,
            sandbox: self.sandbox(program)?,
            words,
            dir: dir.to_owned(),
            timeout: self.workshop.terms.timeout,
            cancelled: &self.workshop.checkout.cancelled,
        })
    }

    fn environment(&self, program: &Path, dir: &Path) -> Result<Environment, Failure> {
        let work_tree = self.workshop.checkout.repo.root();
        let mut environment = self.toolchain.environment.clone();
        // An editable install leads into the work tree, where a new fault would look old.
        let installed = self
            .toolchain
            .python_paths(program)
            .into_iter()
            .chain(environment.folders("PYTHONPATH"));
        let own =
            installed.filter_map(|path| Some(self.root.join(path.strip_prefix(work_tree).ok()?)));
        let sources = [dir.to_owned(), dir.join("src")]
            .into_iter()
            .filter(|it| it == dir || it.is_dir() && !it.join("__init__.py").exists());
        environment.prepend("PYTHONPATH", sources.chain(own).collect::<Vec<_>>());
        environment.set("CARGO_TARGET_DIR", self.cache("cargo")?);
        // These caches are keyed by content, so the sides can share them.
        let shared = self.workshop.home()?.join("shared");
        std::fs::create_dir_all(&shared).map_err(no_shadow)?;
        environment.set("GOCACHE", shared.join("go"));
        if self.root == work_tree {
            environment.set("PYTHONDONTWRITEBYTECODE", "1");
        }
        if !self.workshop.terms.network {
            [("CARGO_NET_OFFLINE", "true"), ("GOPROXY", "off"), ("UV_OFFLINE", "1")]
                .iter()
                .for_each(|(name, value)| environment.set(name, value));
        }
        Ok(environment)
    }

    fn sandbox(&self, program: &Path) -> Result<Option<Sandbox>, Failure> {
        let Workshop { checkout, terms, .. } = self.workshop;
        let bubblewrap = match self.workshop.bubblewrap() {
            Ok(program) => program.clone(),
            Err(_) if checkout.is_trusted => return Ok(None),
            Err(why) => {
                let cure = "install bubblewrap, or have a person run `pawl config trust` in this repository";
                return Err(Failure {
                    words: why.clone(),
                    ..Failure::new("did not run, since there is no sandbox", cure)
                });
            }
        };
        let (home, work_tree) = (self.workshop.home()?, checkout.repo.root());
        let mut sandbox = Sandbox { bubblewrap, network: terms.network, ..Sandbox::default() };
        sandbox.writable = vec![home.join("shared"), home.join(self.name).join("caches")];
        sandbox.readable = self.toolchain.homes(program);
        if self.root == work_tree {
            sandbox.readable.push(work_tree.to_owned());
        } else {
            // Nothing of the work tree can then leak into another side, but what the shadow links to.
            sandbox.hidden.push(work_tree.to_owned());
            sandbox.readable.retain(|path| !path.starts_with(work_tree));
            sandbox
                .readable
                .extend(self.workshop.ignored()?.linked.iter().map(|(path, _)| path.clone()));
            let modules = self
                .index
                .snapshot()
                .entries()
                .iter()
                .filter(|entry| entry.mode == pawl_git::Mode::Submodule);
            sandbox.readable.extend(
                modules
                    .map(|entry| work_tree.join(entry.path()))
                    .chain([checkout.repo.common_dir().join("objects")]),
            );
            sandbox.writable.push(self.root.to_owned());
        }
        Ok(Some(sandbox))
    }

    fn cache(&self, name: &str) -> Result<PathBuf, Failure> {
        let folder = self
            .workshop
            .home()?
            .join(self.name)
            .join("caches")
            .join(name.replace(['/', '.'], "_"));
        std::fs::create_dir_all(&folder).map_err(no_shadow)?;
        Ok(folder)
    }

    /// The path from the repository's root, for one that a tool printed while it ran in `folder`.
    fn place(&self, folder: &str, path: &str) -> String {
        let path = path.strip_prefix("file://").unwrap_or(path);
        match Path::new(path).strip_prefix(self.root) {
            Ok(inside) => paths::join("", &inside.to_string_lossy().replace('\\', "/")),
            Err(_) if path.is_empty() || Path::new(path).is_absolute() => None,
            Err(_) => paths::join(folder, path),
        }
        .unwrap_or_else(|| path.to_owned())
    }

    fn secrets(&self, folder: &str) -> Vec<String> {
        let checkout = self.workshop.checkout;
        let root = checkout.repo.root();
        super::secrets::known([root, &root.join(folder)], &checkout.variables)
    }

    /// A tool's words, as they would read on any side.
    fn clean(&self, text: &str, secrets: &[String]) -> String {
        let text = secrets.iter().fold(text.to_owned(), |text, it| text.replace(it, "[redacted]"));
        let root = self.root.to_string_lossy();
        let text = text.replace(&format!("{root}/"), "").replace(&*root, ".");
        // Packages are in the work tree for every side.
        let text = text.replace(&format!("{}/", self.workshop.checkout.repo.root().display()), "");
        pawl_secrets::redact(&text).chars().take(4_000).collect()
    }

    fn failure(&self, output: &Output, folder: &str, install: &str) -> Failure {
        let words = self.clean(&output.digest(), &self.secrets(folder));
        let says = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));
        let cure = match output.ending {
            Ending::TimedOut(_) => "mend what hangs, or raise `timeout` in `.pawl/config.toml`".to_owned(),
            _ if says(&["No module named pytest", "is not installed for the toolchain"]) => format!("install it with `{install}`"),
            _ if says(&["unrecognized arguments: --cov", "@vitest/coverage-"]) => "install the runner's plugin for coverage".to_owned(),
            _ if says(&["no offline version of the OSV"]) => "run `osv-scanner --offline --download-offline-databases .`, or set `network = true` under `[sandbox]`".to_owned(),
            _ if says(&["--offline", "module lookup disabled"]) => "download the dependencies first, with `cargo fetch` or `go mod download`".to_owned(),
            Ending::Exited(126 | 127) => "install the program, or mend the command".to_owned(),
            _ => "run it yourself and mend what it says; install the project's dependencies if they are missing".to_owned(),
        };
        let what = match output.ending {
            Ending::Exited(_) => format!("{} and gave no result", output.ending),
            ending => ending.to_string(),
        };
        Failure { what, words, cure }
    }
}

/// The words that start the job's program.
pub(super) fn launcher(
    job: &Job,
    index: &Index,
    toolchain: &Toolchain,
) -> Result<Vec<PathBuf>, Failure> {
    let folder = Folder { index, path: &job.folder };
    let call = Call {
        folder: &folder,
        dir: Path::new(""),
        targets: &[],
        report: "",
        cache: "",
        config: job.config.as_ref(),
        coverage: None,
        has_network: false,
    };
    start(job, &split(&(job.tool.command)(&call)).1[0], toolchain)
}

fn start(job: &Job, program: &str, toolchain: &Toolchain) -> Result<Vec<PathBuf>, Failure> {
    toolchain.launcher(program).ok_or_else(|| {
        let cure = format!(
            "install it with `{}`, or set `enabled = false` under `[tools.{}]`",
            job.tool.install, job.name
        );
        Failure::new("is not installed", cure)
    })
}

fn execute(process: &Process<'_>) -> Result<Output, Failure> {
    process.run().map_err(|cause| Failure {
        words: cause.to_string(),
        ..Failure::new("could not be started", "run `pawl doctor`")
    })
}

/// The variables at the start of a command, and the rest.
fn split(line: &[String]) -> (&[String], &[String]) {
    let is_variable = |word: &&String| word.contains('=') && word.starts_with(char::is_uppercase);
    line.split_at(line.iter().take_while(is_variable).count())
}

/// The paths from `folder` for `targets`, such that none looks like an option.
fn arguments(folder: &str, targets: &[&str]) -> Vec<String> {
    let inside = targets.iter().filter(|_| targets.len() <= MAX_TARGETS).filter_map(|path| {
        if folder.is_empty() { Some(*path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
    });
    inside
        .map(|path| format!("{}{path}", if path.starts_with(['-', '@']) { "./" } else { "" }))
        .collect()
}
