//! Giving the files on disk the ids that `git add` would give them.

use std::fs;
use std::path::Path;

use pawl_core::{Error, Result};
use rayon::prelude::*;

use crate::command::{Git, garbled, split};
use crate::snapshot::Name;
use crate::{Entry, Format, Mode, ObjectId, Repo, Snapshot};

/// The files that git neither tracks nor ignores.
pub(crate) fn untracked(repo: &Repo) -> Result<Vec<(Name, Mode)>> {
    let listing = repo.git(["ls-files", "-z", "--others", "--exclude-standard"]).run()?;
    let files = split(&listing, 0).map(Name::new).filter_map(|name| {
        // A nested repository is listed as a folder, and so has no mode.
        let mode = mode_of(&fs::symlink_metadata(repo.root().join(name.to_path())).ok()?)?;
        Some((name, mode))
    });
    Ok(files.collect())
}

/// Entries for what is on disk under these names.
pub(crate) fn identify(repo: &Repo, names: Vec<(Name, Mode)>) -> Result<Vec<Entry>> {
    let (files, links): (Vec<_>, Vec<_>) = names.into_iter().partition(|(_, mode)| mode.is_file());
    // Git does the hashing, since only it knows the filters and line ends that apply.
    let share = files.len().div_ceil(rayon::current_num_threads()).max(64);
    let ids = files
        .par_chunks(share)
        .map(|files| hash_files(repo.git(["hash-object"]), files.iter().map(|(name, _)| name)));
    let mut ids = ids.collect::<Result<Vec<_>>>()?.concat();
    for (name, mode) in &links {
        ids.push(identify_link(repo, &repo.root().join(name.to_path()), *mode)?);
    }
    let entries = files.into_iter().chain(links).zip(ids);
    Ok(entries.map(|((name, mode), id)| Entry { name, mode, id }).collect())
}

/// Runs a `git hash-object` over `names`.
pub(crate) fn hash_files<'a>(
    git: Git,
    names: impl Iterator<Item = &'a Name>,
) -> Result<Vec<ObjectId>> {
    // The command has no `-z`, but it reads quoted paths.
    let mut input = Vec::new();
    for name in names {
        input.push(b'"');
        for &byte in name.as_bytes() {
            match byte {
                b'"' | b'\\' | ..b' ' => input.extend(format!("\\{byte:03o}").bytes()),
                _ => input.push(byte),
            }
        }
        input.extend(b"\"\n");
    }
    let output = git.args(["--stdin-paths"]).feed(&input)?;
    split(&output, b'\n')
        .map(|hex| ObjectId::parse(hex).ok_or_else(|| garbled("hash-object")))
        .collect()
}

fn identify_link(repo: &Repo, path: &Path, mode: Mode) -> Result<ObjectId> {
    if mode == Mode::Submodule {
        let git = Git::apart(path).args(["rev-parse", "HEAD"]);
        return ObjectId::parse(git.run()?.trim_ascii_end()).ok_or_else(|| garbled("rev-parse"));
    }
    let target = read(path, mode).map_err(|cause| Error::io("read", path, cause))?;
    Ok(repo.format.hash("blob", &target))
}

/// A file's bytes, or a link's target. Where links are checked out as files, that is their content.
pub(crate) fn read(path: &Path, mode: Mode) -> std::io::Result<Vec<u8>> {
    match mode {
        Mode::Symlink if path.is_symlink() => {
            Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes())
        }
        _ => fs::read(path),
    }
}

fn mode_of(metadata: &fs::Metadata) -> Option<Mode> {
    #[cfg(unix)]
    if metadata.is_file() && std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0 {
        return Some(Mode::Executable);
    }
    let link = metadata.is_symlink().then_some(Mode::Symlink);
    metadata.is_file().then_some(Mode::File).or(link)
}

/// The files below a folder that is in no repository, less those that a `.gitignore` in it names.
pub(crate) fn walk(root: &Path) -> Result<Snapshot> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).git_ignore(true).require_git(false);
    // With no repository there is often no `.gitignore` to keep installed packages out.
    walk.filter_entry(|entry| {
        let is_environment = || entry.path().join("pyvenv.cfg").exists();
        let is_installed = matches!(entry.file_name().to_str(), Some(".git" | "node_modules"));
        !(entry.file_type().is_some_and(|kind| kind.is_dir()) && (is_installed || is_environment()))
    });
    let found: Result<Vec<_>, _> = walk.build().collect();
    let found = found.map_err(|cause| Error::io("list", root, cause))?;
    let entries = found.par_iter().filter_map(|found| {
        let metadata = found.metadata().ok().filter(|file| file.len() <= crate::MAX_BLOB_SIZE)?;
        let mode = mode_of(&metadata)?;
        let parts =
            found.path().strip_prefix(root).ok()?.iter().map(std::ffi::OsStr::as_encoded_bytes);
        let name = Name::new(&parts.collect::<Vec<_>>().join(&b'/'));
        let content =
            read(found.path(), mode).map_err(|cause| Error::io("read", found.path(), cause));
        Some(content.map(|content| Entry { name, mode, id: Format::Sha1.hash("blob", &content) }))
    });
    Ok(Snapshot::new(Format::Sha1, entries.collect::<Result<_>>()?))
}
