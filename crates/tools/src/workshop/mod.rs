//! Runs jobs on snapshots: in the work tree where that is the same, and else in a shadow.

mod bench;
mod fix;
mod retry;
mod secrets;

use std::io;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use pawl_exec::Environment;
use pawl_git::Repo;
use pawl_index::{Index, Memo};

use self::bench::Bench;
pub use self::fix::Fixed;
use crate::shadow::{self, Ignored, Shadow, Stamp};
use crate::toolchain::Toolchain;
use crate::{Failure, Job, Needs, Report, Takes};

/// The shadows. Tools share the head's, and take turns in the others.
const HEAD: &str = "head";
const BASE: &str = "base";
const OWN: &str = "own";

/// The user's side of a check: where it runs, and with what licence.
#[derive(Clone, Debug)]
pub struct Checkout {
    pub repo: Repo,
    /// Whether the head is the work tree as it is on disk.
    pub is_head: bool,
    /// Whether project code may run where there is no sandbox.
    pub is_trusted: bool,
    /// Variables that the user passes on although they look like credentials.
    pub variables: Vec<String>,
    pub cancelled: Arc<AtomicBool>,
}

/// What the repository's policy says about running its tools.
#[derive(Clone, Debug, Default, Hash)]
pub struct Terms {
    /// A command that runs in a shadow before anything else does.
    pub setup: Option<String>,
    pub network: bool,
    pub timeout: Duration,
    /// Whether test runners measure coverage on the head.
    pub coverage: bool,
}

/// A snapshot to run on.
#[derive(Clone, Copy)]
pub enum Side<'a> {
    Head,
    /// The base, or a mix of the two. These take turns in one shadow.
    Other(&'a Index),
}

/// One job on one side.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub job: &'a Job,
    pub side: Side<'a>,
    /// Paths from the repository's root. Empty means the whole project.
    pub targets: &'a [&'a str],
}

type Answer = Result<Arc<Report>, Failure>;

pub struct Workshop<'a> {
    checkout: &'a Checkout,
    head: &'a Index,
    terms: Terms,
    environment: OnceLock<Environment>,
    home: OnceLock<Result<PathBuf, Failure>>,
    bubblewrap: OnceLock<Result<PathBuf, String>>,
    ignored: OnceLock<Result<Ignored, Failure>>,
    head_shadow: OnceLock<Result<Shadow, Failure>>,
    /// Gates that give the same order share one run.
    answers: Memo<u64, Arc<OnceLock<Answer>>>,
    running: &'a Mutex<Vec<String>>,
}

impl<'a> Workshop<'a> {
    /// It costs nothing until a job runs. `running` lists the jobs that are under way.
    pub fn new(
        checkout: &'a Checkout,
        head: &'a Index,
        terms: Terms,
        running: &'a Mutex<Vec<String>>,
    ) -> Self {
        Self {
            checkout,
            head,
            terms,
            environment: OnceLock::new(),
            home: OnceLock::new(),
            bubblewrap: OnceLock::new(),
            ignored: OnceLock::new(),
            head_shadow: OnceLock::new(),
            answers: Memo::default(),
            running,
        }
    }

    /// What the job reports, from the cache if nothing that went into it has changed.
    pub fn run(&self, order: Order<'_>) -> Answer {
        let order = if order.job.tool.takes == Takes::Suite {
            Order { targets: &[], ..order }
        } else {
            order
        };
        let toolchain =
            Toolchain::of(self.checkout.repo.root(), &order.job.folder, self.environment().clone());
        let key = self.key(order, &toolchain)?;
        let answer = self.answers.get(key, Arc::default);
        let answer = answer.get_or_init(|| {
            let cache = self.head.reader().cache();
            if let Some(report) = cache.get(("tool", key)) {
                return Ok(report);
            }
            let running = || self.running.lock().unwrap_or_else(PoisonError::into_inner);
            running().push(order.job.name.clone());
            let report = self.on_bench(order, &toolchain, |bench| retry::settled(bench, order));
            let mut running = running();
            running
                .iter()
                .position(|it| *it == order.job.name)
                .map(|position| running.remove(position));
            // What the network answers is not in the key.
            report
                .inspect(|report| {
                    _ = (!self.terms.network).then(|| cache.put(("tool", key), report));
                })
                .map(Arc::new)
        });
        answer.clone()
    }

    /// Why the jobs that ran had no sandbox, if they had none.
    pub fn lack_of_sandbox(&self) -> Option<&str> {
        self.bubblewrap.get()?.as_ref().err().map(String::as_str)
    }

    /// A digest of all that can change the answer to `order`.
    fn key(&self, order: Order<'_>, toolchain: &Toolchain) -> Result<u64, Failure> {
        let Order { job, targets, side } = order;
        let program = bench::launcher(job, self.index(side), toolchain)?.remove(0);
        let stores = toolchain.stores(&program, job.tool.ecosystem);
        let stores: Vec<_> = stores
            .iter()
            .map(|path| (path, path.metadata().ok().as_ref().map(Stamp::of)))
            .collect();
        let ignored = (job.tool.needs != Needs::Files).then(|| self.ignored()).transpose()?;
        let tree = self.index(side).snapshot().tree_id();
        let job = (&job.name, job.gate, &job.folder, &job.config);
        Ok(pawl_index::digest((
            job,
            targets,
            tree,
            stores,
            ignored,
            &toolchain.environment,
            &self.terms,
        )) as u64)
    }

    /// Runs `work` where the order's snapshot is on disk.
    fn on_bench<T>(
        &self,
        order: Order<'_>,
        toolchain: &Toolchain,
        work: impl FnOnce(&Bench<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let bench = |root, name| Bench {
            workshop: self,
            toolchain,
            root,
            name,
            index: self.index(order.side),
        };
        let name = match order.side {
            Side::Head if self.is_in_work_tree(order) => {
                return work(&bench(self.checkout.repo.root(), "work"));
            }
            Side::Head if order.job.tool.needs == Needs::OwnShadow => OWN,
            Side::Head => {
                let shadow = self.head_shadow.get_or_init(|| {
                    let mut shadow = self.open(HEAD)?;
                    self.fill(&mut shadow, HEAD, self.head).map(|()| shadow)
                });
                return work(&bench(&shadow.as_ref().map_err(Clone::clone)?.root, HEAD));
            }
            Side::Other(_) => BASE,
        };
        // It is given back at once, since two checks that each held one shadow would wait for ever.
        let mut shadow = self.open(name)?;
        self.fill(&mut shadow, name, self.index(order.side))?;
        work(&bench(&shadow.root, name))
    }

    /// Whether all that the tool reads of the head is on disk as it is in the snapshot.
    fn is_in_work_tree(&self, Order { job, targets, .. }: Order<'_>) -> bool {
        let is_on_disk = |entry| self.head.reader().blobs().is_on_disk(entry);
        let entries = self.head.snapshot().entries().iter();
        match job.tool.needs {
            Needs::Shadow | Needs::OwnShadow => false,
            Needs::Tree => self.checkout.is_head && self.terms.setup.is_none(),
            Needs::Files if self.checkout.is_head => true,
            Needs::Files => {
                let is_read = |path: &str| targets.contains(&path) || job.tool.is_setting(path);
                !targets.is_empty() && entries.filter(|entry| is_read(entry.path())).all(is_on_disk)
            }
        }
    }

    fn open(&self, name: &str) -> Result<Shadow, Failure> {
        Shadow::open(&self.home()?.join(name), &self.checkout.repo).map_err(no_shadow)
    }

    fn fill(&self, shadow: &mut Shadow, name: &str, index: &Index) -> Result<(), Failure> {
        shadow
            .sync(&self.checkout.repo, index.reader().blobs(), index.snapshot(), self.ignored()?)
            .map_err(no_shadow)?;
        let toolchain = Toolchain::of(self.checkout.repo.root(), "", self.environment().clone());
        let bench =
            Bench { workshop: self, toolchain: &toolchain, root: &shadow.root, name, index };
        self.terms.setup.as_deref().map_or(Ok(()), |command| bench.set_up(command))
    }

    fn index<'s>(&'s self, side: Side<'s>) -> &'s Index {
        match side {
            Side::Head => self.head,
            Side::Other(index) => index,
        }
    }

    fn environment(&self) -> &Environment {
        self.environment.get_or_init(|| Environment::inherited(&self.checkout.variables))
    }

    fn home(&self) -> Result<&PathBuf, Failure> {
        self.home
            .get_or_init(|| shadow::home(self.checkout.repo.root()).map_err(no_shadow))
            .as_ref()
            .map_err(Clone::clone)
    }

    fn ignored(&self) -> Result<&Ignored, Failure> {
        let ignored = self.ignored.get_or_init(|| {
            Ignored::of(&self.checkout.repo).map_err(|error| no_shadow(io::Error::other(error)))
        });
        ignored.as_ref().map_err(Clone::clone)
    }

    fn bubblewrap(&self) -> &Result<PathBuf, String> {
        self.bubblewrap.get_or_init(|| {
            // It works or not by the kernel and the namespaces that Pawl itself is in.
            let key = |program: &std::path::Path| {
                let boot = std::fs::read("/proc/sys/kernel/random/boot_id").ok();
                let namespaces = ["user", "mnt"]
                    .map(|it| std::fs::read_link(format!("/proc/self/ns/{it}")).ok());
                ("bubblewrap", program.to_owned(), boot, namespaces, std::env::var_os("USER"))
            };
            let cache = self.head.reader().cache();
            let mut is_known = false;
            let found = pawl_exec::bubblewrap(|program| {
                is_known = cache.get::<()>(key(program)).is_some();
                is_known
            });
            found.inspect(|program| _ = (!is_known).then(|| cache.put(key(program), &())))
        })
    }
}

fn no_shadow(cause: io::Error) -> Failure {
    let failure = Failure::new(
        "has no folder to run in",
        "make room in your cache folder, or point `XDG_CACHE_HOME` at another",
    );
    Failure { words: cause.to_string(), ..failure }
}

impl Job {
    /// Where the job's program is installed, for the work tree at `root`.
    pub fn program(&self, root: &std::path::Path, index: &Index) -> Result<PathBuf, Failure> {
        let toolchain = Toolchain::of(root, &self.folder, Environment::inherited(&[]));
        Ok(bench::launcher(self, index, &toolchain)?.remove(0))
    }
}
