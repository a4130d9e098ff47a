//! Reading and writing files, so that none is ever half written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use pawl_core::{Error, Result};

/// The bytes of a file, if it exists.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause)
            if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(None)
        }
        Err(cause) => Err(Error::io("read", path, cause)),
    }
}

/// The text of a file that people write, if it exists.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>> {
    Ok(read(path)?.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// Replaces or creates a file in one step. An existing file keeps its permissions.
pub(crate) fn write(path: &Path, content: &str) -> Result<()> {
    write_bytes(path, content.as_bytes())
}

pub(crate) fn write_bytes(path: &Path, content: &[u8]) -> Result<()> {
    write_with_mode(path, content, 0o666)
}

/// Like [`write`], but a new file is executable.
pub(crate) fn write_script(path: &Path, content: &str) -> Result<()> {
    write_with_mode(path, content.as_bytes(), 0o777)
}

fn write_with_mode(
    path: &Path,
    content: &[u8],
    #[cfg_attr(not(unix), expect(unused))] mode: u32,
) -> Result<()> {
    let attempt = || -> io::Result<()> {
        // Writing to where a link leads keeps the link.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        let mut file = builder.tempfile_in(folder)?;
        file.write_all(content)?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path)?;
        Ok(())
    };
    attempt().map_err(|cause| Error::io("write", path, cause))
}

pub(crate) fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(path)
        .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0);
    #[cfg(not(unix))]
    return path.is_file();
}
