//! Writes that are whole or not at all: into a hidden file beside the real one, which then takes its name.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::source::folder_of;

pub(super) fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default, and the result should be like any other file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let draft = builder.prefix(".wgslive-").tempfile_in(folder_of(path))?;
    match path.metadata() {
        Ok(old) if !old.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(old) => draft.as_file().set_permissions(old.permissions()).map(|()| draft),
        Err(_) => Ok(draft),
    }
}

/// `is_still_wanted` is asked last of all, just before the old file is replaced.
pub fn write_whole(path: &Path, bytes: &[u8], is_still_wanted: impl FnOnce() -> bool) -> io::Result<bool> {
    let mut draft = draft_for(path)?;
    draft.write_all(bytes)?;
    let wanted = is_still_wanted();
    if wanted {
        draft.persist(path)?;
    }
    Ok(wanted)
}

/// Fails if anything has that name, a broken link too.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_for(path)?;
    draft.write_all(bytes)?;
    draft.persist_noclobber(path).map(drop).map_err(|error| error.error)
}
