//! Where a project's programs are installed. Its own environment comes before the `PATH`.

use std::fs;
use std::path::{Path, PathBuf};

use pawl_exec::Environment;
use pawl_index::Ecosystem;

const VENVS: [&str; 3] = [".venv", "venv", "env"];
const BIN: &str = if cfg!(windows) { "Scripts" } else { "bin" };

pub(crate) struct Toolchain {
    pub(crate) environment: Environment,
    /// The project's virtual environment, or the active one.
    venv: Option<PathBuf>,
}

impl Toolchain {
    /// For the project at `folder` of the work tree `root`.
    pub(crate) fn of(root: &Path, folder: &str, mut environment: Environment) -> Self {
        let dir = root.join(folder);
        let above = || dir.ancestors().take_while(|it| it.starts_with(root));
        let own = above()
            .flat_map(|dir| VENVS.map(|name| dir.join(name)))
            .find(|it| it.join("pyvenv.cfg").is_file());
        let venv = own.or_else(|| environment.get("VIRTUAL_ENV").map(PathBuf::from));
        let bins = above().map(|dir| dir.join("node_modules/.bin")).filter(|it| it.is_dir());
        environment.prepend(
            "PATH",
            venv.iter().map(|venv| venv.join(BIN)).chain(bins).collect::<Vec<_>>(),
        );
        if let Some(venv) = &venv {
            environment.set("VIRTUAL_ENV", venv);
        }
        Self { environment, venv }
    }

    /// The words that start `program`, if it is installed.
    pub(crate) fn launcher(&self, program: &str) -> Option<Vec<PathBuf>> {
        // Another environment's pytest would run the tests with that environment's packages.
        match self.venv.as_ref().filter(|_| program == "pytest") {
            Some(venv) => Some(vec![venv.join(BIN).join("python"), "-m".into(), program.into()]),
            None => which::which_in_global(program, self.environment.get("PATH"))
                .ok()?
                .next()
                .map(|path| vec![path]),
        }
    }

    /// The folders that `program` needs besides those on the `PATH`.
    pub(crate) fn homes(&self, program: &Path) -> Vec<PathBuf> {
        let interpreters = self
            .venv
            .iter()
            .cloned()
            .chain(prefix(program))
            .map(|prefix| prefix.join(BIN).join("python"));
        let packages = program.canonicalize().ok().and_then(|it| {
            it.ancestors().filter(|it| it.ends_with("node_modules")).last().map(Path::to_owned)
        });
        let prefixes = interpreters.chain([program.to_owned()]).filter_map(|it| prefix(&it));
        prefixes
            .chain(packages)
            .chain(program.canonicalize())
            .chain(self.python_paths(program))
            .collect()
    }

    /// The folders whose time stamps change when a package is installed or removed.
    pub(crate) fn stores(&self, program: &Path, ecosystem: Option<Ecosystem>) -> Vec<PathBuf> {
        let mut stores = vec![program.to_owned()];
        stores.extend(
            self.environment
                .folders("PATH")
                .iter()
                .filter(|it| it.ends_with(".bin"))
                .filter_map(|it| it.parent())
                .flat_map(|it| [it.join(".package-lock.json"), it.to_owned()]),
        );
        match ecosystem {
            // `cargo` is rustup, which stays the same when the toolchain changes.
            Some(Ecosystem::Cargo) => {
                let home = self
                    .environment
                    .get("RUSTUP_HOME")
                    .map(PathBuf::from)
                    .or_else(|| Some(Path::new(self.environment.get("HOME")?).join(".rustup")));
                stores.extend(home.iter().flat_map(|home| {
                    entries(&home.join("toolchains"))
                        .map(|it| it.join("bin"))
                        .chain([home.join("settings.toml")])
                }));
            }
            None if program.ends_with("osv-scanner") => {
                let caches = self.environment.folders("OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY");
                let usual =
                    self.environment.folders("HOME").into_iter().map(|it| it.join(".cache"));
                let databases =
                    caches.into_iter().chain(usual).flat_map(|it| entries(&it.join("osv-scanner")));
                stores.extend(databases.map(|it| it.join("all.zip")));
            }
            _ => stores.extend(self.site_packages(program)),
        }
        stores
    }

    /// The folders that editable installs and `.pth` files put on Python's search path.
    pub(crate) fn python_paths(&self, program: &Path) -> Vec<PathBuf> {
        let files = self.site_packages(program).into_iter().flat_map(|folder| entries(&folder));
        let paths = files.flat_map(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let text = || fs::read_to_string(&file).unwrap_or_default();
            if name.ends_with(".pth") {
                text().lines().map(PathBuf::from).collect()
            } else if name.starts_with("__editable__") && name.ends_with(".py") {
                // Setuptools' finder has a line `MAPPING = {'name': '/path/to/name'}`.
                let text = text();
                let mapping =
                    text.lines().find(|line| line.starts_with("MAPPING")).unwrap_or_default();
                mapping
                    .split('\'')
                    .filter_map(|word| Path::new(word).parent().map(Path::to_owned))
                    .collect()
            } else {
                Vec::new()
            }
        });
        paths.filter(|path| path.is_absolute()).collect()
    }

    fn site_packages(&self, program: &Path) -> Vec<PathBuf> {
        let Some(prefix) = self.venv.clone().or_else(|| prefix(program)) else { return Vec::new() };
        let versions = entries(&prefix.join("lib")).filter(|it| {
            it.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python"))
        });
        versions
            .chain([prefix.join("Lib")])
            .map(|it| it.join("site-packages"))
            .filter(|it| it.is_dir())
            .collect()
    }
}

/// The folder above the `bin` that `program` really is in.
fn prefix(program: &Path) -> Option<PathBuf> {
    let real = program.canonicalize().ok()?;
    real.parent()
        .filter(|it| it.ends_with(BIN))?
        .parent()
        .filter(|it| it.join("lib").is_dir() && !it.ends_with(".local"))
        .map(Path::to_owned)
}

/// What is in `folder`, in order.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter()
}
