//! Joining a hook that is a script.

use std::fs;
use std::path::{Path, PathBuf};

use pawl_core::{Error, Result};

use super::{Manager, Mode, Options, Site};
use crate::files;

/// A script of Pawl's own, less its block.
const EMPTY: &str = "#!/bin/sh\n# Created by `pawl hook install`.\n";

/// Like [`EMPTY`], in the place of a hook that could not take a block.
const CHAIN: &str = "\
#!/bin/sh
# Created by `pawl hook install`. `pawl hook remove` puts the earlier hook back.
earlier=\"$(dirname \"$0\")/pre-commit.before-pawl\"
if [ -x \"$earlier\" ]; then exec \"$earlier\" \"$@\"; fi
";

/// Whether the file changed.
pub(super) fn install(site: &Site, options: Options) -> Result<bool> {
    let old = site
        .text()?
        .filter(|text| site.manager == Manager::Husky || takes_a_block(&site.path, text));
    let host = match &old {
        Some(text) => site.block().removed(text),
        None if site.path.symlink_metadata().is_err() => EMPTY.to_owned(),
        None => {
            set_aside(&site.path)?;
            CHAIN.to_owned()
        }
    };
    // The block comes first, since the rest may end in `exit` or `exec`.
    let offset =
        if host.starts_with("#!") { host.find('\n').map_or(host.len(), |end| end + 1) } else { 0 };
    let new = site.block().inserted(&host, offset, 0, &body(site, options));
    let changed = old.as_ref() != Some(&new);
    if changed {
        files::write_script(&site.path, &new)?;
    }
    Ok(changed)
}

/// Leaves at `path` what was there before Pawl, given the file's text less the block.
pub(super) fn restore(path: &Path, rest: &str) -> Result<()> {
    let earlier = earlier(path);
    match rest {
        CHAIN if earlier.symlink_metadata().is_ok() => fs::rename(earlier, path),
        CHAIN | EMPTY => fs::remove_file(path),
        _ => return files::write(path, rest),
    }
    .map_err(|cause| Error::io("restore", path, cause))
}

fn body(site: &Site, options: Options) -> String {
    let exit = if options.mode == Mode::Warn { "" } else { " || exit" };
    // A file that may be committed cannot name a path of this machine. Elsewhere the path is
    // safer, since editors often run git with a bare PATH.
    let program = std::env::current_exe().ok().filter(|_| !site.is_in_work_tree);
    let command = match program.as_deref().and_then(Path::to_str) {
        Some(path) => format!(
            "pawl={}\n[ -x \"$pawl\" ] || pawl=pawl\n{}{exit}",
            quoted(path),
            options.command("\"$pawl\"")
        ),
        None => format!("{}{exit}", options.command("pawl")),
    };
    match &site.owner {
        Some(owner) => format!(
            "if [ \"$(git rev-parse --git-common-dir)\" -ef {} ]; then\n{command}\nfi",
            quoted(owner)
        ),
        None => command,
    }
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Whether this is a live shell script that is no link to somebody else's file.
fn takes_a_block(path: &Path, text: &str) -> bool {
    let words = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let is_shell =
        words.split(['/', ' ']).any(|word| matches!(word, "sh" | "bash" | "dash" | "zsh" | "ksh"));
    is_shell && !path.is_symlink() && files::is_executable(path)
}

fn set_aside(path: &Path) -> Result<()> {
    let earlier = earlier(path);
    if earlier.symlink_metadata().is_ok() {
        return Err(Error::io(
            "move aside",
            path,
            format!("`{}` is in the way", earlier.display()),
        )
        .hint("remove one of the two"));
    }
    fs::rename(path, earlier).map_err(|cause| Error::io("move aside", path, cause))
}

fn earlier(path: &Path) -> PathBuf {
    path.with_file_name("pre-commit.before-pawl")
}
