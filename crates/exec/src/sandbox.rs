//! What a project's programs may read, write and reach. Linux's bubblewrap enforces it.
//!
//! The system is read-only. The home folder, temporary folders and sockets are out of sight, but
//! for the toolchains that live there.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Environment;

/// Where language tools install themselves in the home folder. None of these holds a credential
/// but for Cargo's, which has its own exception.
const TOOLCHAINS: &[&str] = &[
    ".cargo",
    ".rustup",
    ".pyenv",
    ".nvm",
    ".volta",
    ".asdf",
    ".bun",
    "go",
    "sdk",
    ".local/bin",
    ".local/lib",
    ".local/pipx",
    ".local/share/pipx",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".local/share/mise",
    ".local/share/fnm",
    ".local/share/pnpm",
    ".cache/ms-playwright",
    ".cache/node/corepack",
    ".cache/pyright-python",
    ".cache/osv-scalibr",
    ".cache/osv-scanner",
];

/// Variables that name a toolchain's folder.
const TOOLCHAIN_VARIABLES: &[&str] = &[
    "CARGO_HOME",
    "RUSTUP_HOME",
    "GOROOT",
    "GOPATH",
    "GOMODCACHE",
    "VIRTUAL_ENV",
    "PYTHONPATH",
    "NODE_PATH",
    "OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY",
];

#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    pub bubblewrap: PathBuf,
    /// More folders to put out of sight.
    pub hidden: Vec<PathBuf>,
    /// What can be read although it lies in a hidden folder.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Whether it shares the machine's network. If not, it has a loopback of its own.
    pub network: bool,
}

/// The bubblewrap program, if it is installed and the system lets it work; else why not.
///
/// Trying it costs as much as a run, so `is_known_to_work` skips that.
pub fn bubblewrap(is_known_to_work: impl FnOnce(&Path) -> bool) -> Result<PathBuf, String> {
    if !cfg!(target_os = "linux") {
        return Err("Pawl has a sandbox only on Linux".to_owned());
    }
    let program = which::which("bwrap").map_err(|_| "bubblewrap is not installed".to_owned())?;
    if is_known_to_work(&program) {
        return Ok(program);
    }
    let mut trial = Command::new(&program);
    trial
        .args("--unshare-all --ro-bind / / --dev /dev --proc /proc /bin/sh -c :".split(' '))
        .stdin(Stdio::null());
    match trial.output() {
        Ok(output) if output.status.success() => Ok(program),
        Ok(output) => Err(format!(
            "bubblewrap cannot start: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )),
        Err(cause) => Err(format!("bubblewrap cannot start: {cause}")),
    }
}

/// In the order in which they apply to one path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Hidden,
    Read,
    Write,
    Blank,
}

impl Sandbox {
    /// The command that runs the words after it inside the sandbox.
    pub(crate) fn words(&self, dir: &Path, environment: &Environment) -> Vec<OsString> {
        let flags = "--unshare-all --die-with-parent --new-session --cap-drop ALL --ro-bind / / --dev /dev --proc /proc --setenv TMPDIR /tmp";
        let mut words: Vec<OsString> = vec![self.bubblewrap.clone().into()];
        words.extend(
            flags.split(' ').chain(self.network.then_some("--share-net")).map(OsString::from),
        );
        for (path, access) in self.mounts(environment) {
            let (flag, source) = match access {
                Access::Hidden => ("--tmpfs", None),
                Access::Read => ("--ro-bind", Some(&*path)),
                Access::Write => ("--bind", Some(&*path)),
                Access::Blank => ("--ro-bind", Some(Path::new("/dev/null"))),
            };
            words.extend(
                [Some(Path::new(flag)), source, Some(&path)]
                    .into_iter()
                    .flatten()
                    .map(OsString::from),
            );
        }
        words.extend(["--chdir".into(), dir.into(), "--".into()]);
        words
    }

    /// Outer folders come first, so that each mount refines those around it.
    fn mounts(&self, environment: &Environment) -> Vec<(PathBuf, Access)> {
        let home =
            environment.get("HOME").map(PathBuf::from).filter(|home| home.parent().is_some());
        let system = ["/tmp", "/var/tmp", "/run", "/root", "/home"].map(PathBuf::from);
        let hidden: Vec<_> = system
            .into_iter()
            .chain(home.clone())
            .chain(self.hidden.clone())
            .filter_map(|it| it.canonicalize().ok())
            .collect();

        // Name resolution and, on NixOS, every program live below `/run`.
        let services = [
            "/run/current-system",
            "/run/systemd/resolve",
            "/run/resolvconf",
            "/run/postgresql",
            "/run/mysqld",
        ];
        let services =
            services.iter().take(if self.network { services.len() } else { 1 }).map(PathBuf::from);
        let toolchains = toolchains(environment, home.as_deref())
            .into_iter()
            .filter(|it| !hidden.iter().any(|folder| folder.starts_with(it)));
        let readable = toolchains.chain(services).chain(self.readable.clone());
        // A link must lead somewhere, and is itself out of sight if it is in a hidden folder.
        let readable =
            readable.filter_map(|path| Some([path.canonicalize().ok()?, path])).flatten();
        let mut readable: Vec<_> =
            readable.filter(|path| hidden.iter().any(|folder| path.starts_with(folder))).collect();
        readable.retain(|path| !self.writable.iter().any(|folder| path.starts_with(folder)));
        readable.sort();
        readable.dedup_by(|inner, outer| {
            inner.starts_with(&outer)
                && !hidden
                    .iter()
                    .any(|it| inner.starts_with(it) && it.starts_with(&outer) && it != outer)
        });

        let cargo = readable
            .iter()
            .chain(&environment.folders("CARGO_HOME"))
            .flat_map(|it| ["credentials", "credentials.toml"].map(|name| it.join(name)))
            .filter(|it| it.is_file())
            .collect();
        let groups = [
            (hidden, Access::Hidden),
            (readable, Access::Read),
            (self.writable.clone(), Access::Write),
            (cargo, Access::Blank),
        ];
        let mut mounts: Vec<_> = groups
            .into_iter()
            .flat_map(|(paths, access)| paths.into_iter().map(move |path| (path, access)))
            .collect();
        mounts.sort();
        mounts.dedup();
        mounts
    }
}

/// The folders that the programs on the `PATH` need.
fn toolchains(environment: &Environment, home: Option<&Path>) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for bin in environment.folders("PATH").into_iter().filter(|it| it.is_absolute()) {
        // A program's libraries lie beside its `bin`. `~/.local` holds much else.
        let prefix = bin.parent().filter(|it| {
            (bin.ends_with("bin") || bin.ends_with("shims"))
                && !it.ends_with(".local")
                && it.join("lib").exists()
                || it.join("versions").exists()
        });
        let cargo = bin
            .parent()
            .filter(|it| it.ends_with(".cargo"))
            .map(|it| [it.to_owned(), it.with_file_name(".rustup")]);
        folders.extend(
            prefix
                .map(Path::to_owned)
                .into_iter()
                .chain(cargo.into_iter().flatten())
                .chain([bin.clone()]),
        );
    }
    // A virtual environment only links to its interpreter.
    let pythons = environment
        .folders("PATH")
        .into_iter()
        .filter_map(|bin| bin.join("python").canonicalize().ok());
    folders.extend(pythons.filter_map(|it| {
        Some(it.parent()?.parent().filter(|it| !it.ends_with(".local"))?.to_owned())
    }));
    folders.extend(TOOLCHAIN_VARIABLES.iter().flat_map(|name| environment.folders(name)));
    folders.extend(
        home.into_iter().flat_map(|home| TOOLCHAINS.iter().map(|folder| home.join(folder))),
    );
    folders
}
