//! A throwaway repository, sealed off from the developer's home folder and git configuration.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Scratch {
    top: TempDir,
    /// Where commands run. At first that is an empty repository on the branch `main`.
    pub dir: PathBuf,
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// `programs` come first on its `PATH`.
    pub fn new(programs: &[&str]) -> Self {
        let top = tempfile::tempdir().expect("a temporary folder");
        let scratch = Self { dir: top.path().join("repo"), top };
        fs::create_dir(&scratch.dir).expect("a new folder");
        scratch.write(
            "../home/.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
        );
        scratch.sh("git init -q; mkdir ../bin");
        programs.iter().for_each(|program| _ = scratch.sh(&format!("ln -s '{program}' ../bin/")));
        scratch
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.dir)).expect("a new folder");
        fs::write(path, content).expect("a new file");
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir.join(path)).expect("a text file")
    }

    /// Stages and commits everything, past any hook.
    pub fn commit(&self) {
        self.sh("git add -A; git commit -q --no-verify --allow-empty -m step");
    }

    /// Runs a script that must succeed, and returns what it printed.
    pub fn sh(&self, script: &str) -> String {
        let outcome = self.run(script);
        assert_eq!(outcome.code, 0, "this script failed:\n{script}\n{outcome}");
        outcome.stdout
    }

    pub fn run(&self, script: &str) -> Outcome {
        let output =
            self.command("bash").args(["-euo", "pipefail", "-c", script]).output().expect("bash");
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Outcome { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    pub fn command(&self, program: &str) -> Command {
        let top = self.top.path();
        // The test command installs the tools that tests need into `.tools`.
        let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/bin");
        let path = format!(
            "{}:{}:{}",
            top.join("bin").display(),
            tools.display(),
            std::env::var("PATH").unwrap_or_default()
        );
        let mut command = Command::new(program);
        command.current_dir(&self.dir).stdin(Stdio::null()).env_clear();
        command.env("PATH", path).env("HOME", top.join("home"));
        command.env("LANG", "C.UTF-8").env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// All that a check must leave as it was: index, stash, refs, objects and unignored files.
    pub fn state(&self) -> String {
        self.sh(r#"
            cd "$(git rev-parse --show-toplevel)"
            cksum "$(git rev-parse --git-path index)" 2>&1 || true
            git stash list; git for-each-ref; git count-objects
            git --no-optional-locks status --porcelain -uall
            git ls-files -zco --exclude-standard | xargs -0 cksum 2>&1 || true
        "#)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "[stderr]\n{}", self.stderr)?;
        }
        write!(f, "[exit {}]", self.code)
    }
}
