//! `cargo check` and `cargo clippy`.

use pawl_core::Gate;
use pawl_index::{Ecosystem, paths};

use crate::formats::rustc;
use crate::tool::DEFAULT;
use crate::{Folder, Needs, Tool};

pub(super) static BUILD: Tool = Tool {
    name: "cargo",
    gate: Gate::Build,
    ecosystem: Some(Ecosystem::Cargo),
    install: "rustup default stable",
    extensions: &["rs"],
    settings: &["Cargo.toml", "Cargo.lock", "rust-toolchain"],
    // It writes the lock file, and build scripts write what they like.
    needs: Needs::Shadow,
    is_used: is_workspace,
    // These are the targets of `cargo test`. Benchmarks often need a nightly compiler.
    command: |call| {
        call.words(
            "cargo check --workspace --bins --tests --examples --keep-going --message-format=json",
        )
    },
    read: |_, output| Some(rustc::diagnostics(&output.stdout)?.into()),
    ..DEFAULT
};

pub(super) static LINT: Tool = Tool {
    name: "clippy",
    gate: Gate::Lint,
    install: "rustup component add clippy",
    settings: &["Cargo.toml", "clippy.toml", ".clippy.toml", "rust-toolchain"],
    is_used: |folder| {
        is_workspace(folder)
            && (folder.has(&["clippy.toml", ".clippy.toml"])
                || folder.sets("Cargo.toml", &["lints", "clippy"])
                || folder.sets("Cargo.toml", &["workspace", "lints", "clippy"])
                || folder.runs(&["clippy"]))
    },
    command: |call| {
        call.words(
            "cargo clippy --workspace --bins --tests --examples --keep-going --message-format=json",
        )
    },
    read: |call, output| {
        let is_strict = call.folder.runs(&[
            "-D warnings",
            "-Dwarnings",
            "--deny warnings",
            "--deny=warnings",
            "-Dclippy::all",
            "-D clippy::all",
        ]);
        let mut found = rustc::diagnostics(&output.stdout)?;
        found.iter_mut().for_each(|it| it.is_warning &= !is_strict);
        Some(found.into())
    },
    fix: Some(|call| call.words("cargo clippy --workspace --fix --allow-dirty --allow-no-vcs")),
    ..BUILD
};

/// Whether the folder has a workspace's manifest, or that of a package that is in none.
pub(super) fn is_workspace(folder: &Folder<'_>) -> bool {
    let is_root = |it: &Folder<'_>| it.sets("Cargo.toml", &["workspace"]);
    let excludes = |root: Folder<'_>| {
        let excluded = root.list("Cargo.toml", &["workspace", "exclude"]).unwrap_or_default();
        let mut excluded = excluded.iter().filter_map(|it| paths::join(root.path, it));
        excluded.any(|path| folder.upwards().any(|it| it.path == path))
    };
    folder.file("Cargo.toml").is_some()
        && (is_root(folder) || folder.upwards().skip(1).find(is_root).is_none_or(excludes))
}
