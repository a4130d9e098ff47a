//! Where a work tree's shadows and build caches are kept.
//!
//! That is the user's cache folder, and not the repository's git folder: jest and vite refuse any
//! path with `.git` in it, and many tools would find the work tree's configuration above them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::BaseStrategy;
use xxhash_rust::xxh3::xxh3_64;

use crate::toolchain::entries;

/// Names the work tree, and is rewritten at each use.
const OWNER: &str = "work-tree";

const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A folder that only this user can read.
pub(crate) fn home(work_tree: &Path) -> io::Result<PathBuf> {
    let name = format!("{:016x}", xxh3_64(work_tree.as_os_str().as_encoded_bytes()));
    let claim = |all: PathBuf| {
        let home = all.join(&name);
        if !home.exists() {
            let mut builder = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(&home)?;
            remove_abandoned(&all);
        }
        fs::write(home.join(OWNER), work_tree.as_os_str().as_encoded_bytes())?;
        home.canonicalize()
    };
    let cache = etcetera::choose_base_strategy().map_err(io::Error::other);
    // Some agents' own sandboxes leave only the temporary folder writable.
    cache.and_then(|it| claim(it.cache_dir().join("pawl"))).or_else(|_| {
        let all = std::env::temp_dir()
            .join(format!("pawl-{}", std::env::var("USER").unwrap_or_default()));
        fs::create_dir_all(&all)?;
        // Only its owner can do this, so a folder that somebody else laid there is refused.
        #[cfg(unix)]
        fs::set_permissions(&all, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        claim(all)
    })
}

/// Removes the folders of work trees that are gone or long unchecked.
fn remove_abandoned(all: &Path) {
    for home in entries(all) {
        let Ok(owner) = fs::read_to_string(home.join(OWNER)) else { continue };
        let idle =
            fs::metadata(home.join(OWNER)).ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        if !owner.is_empty() && !Path::new(&owner).exists()
            || idle.is_some_and(|idle| idle > MAX_IDLE)
        {
            _ = fs::remove_dir_all(home);
        }
    }
}
