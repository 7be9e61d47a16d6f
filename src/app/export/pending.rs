//! Writes that happen whole or not at all. The bytes go into a hidden file beside the
//! real one, and the hidden file then takes the real one's place.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempPath;

use super::links::{FileFacts, real_path};
use super::unfinished::{Unfinished, unfinished};
use crate::source::{folder_of, shown};

/// On Windows, a virus scanner or a viewer often holds a file for a moment, and the file
/// cannot be replaced meanwhile.
const PUBLISH_RETRIES: usize = 5;
const RETRY_DELAY: Duration = Duration::from_millis(100);

/// A file that is being written under a hidden name. To publish it is to put it in its
/// real place. It is deleted if it is dropped before that.
pub struct PendingFile {
    file: File,
    /// None once the file has a real name.
    hidden: Option<TempPath>,
    /// Where the file is going, past any symbolic links.
    destination: PathBuf,
}

/// What a rename does if the new name is taken.
#[derive(Clone, Copy)]
enum IfTaken {
    Replace,
    Fail,
}

impl PendingFile {
    /// An empty file that will replace `path`. Fails at once if that is not allowed.
    pub fn new(path: &Path) -> io::Result<Self> {
        let destination = real_path(path)?;
        let old = file_to_replace(&destination)?;
        let pending = Self::beside(destination)?;
        if let Some(old) = old {
            // A private file stays private while it is written.
            pending.copy_permissions(&old);
        }
        Ok(pending)
    }

    /// The same as [`Self::new`], with `bytes` written into the file.
    pub fn with_bytes(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let mut pending = Self::new(path)?;
        pending.write_all(bytes)?;
        Ok(pending)
    }

    fn beside(destination: PathBuf) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".wgslive-");
        // A temporary file is private by default, but the output should not be.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));

        let mut unfinished = unfinished();
        let (file, hidden) = builder.tempfile_in(folder_of(&destination))?.into_parts();
        unfinished.files.insert(hidden.to_path_buf());
        Ok(Self {
            file,
            hidden: Some(hidden),
            destination,
        })
    }

    /// The path for another program to write to.
    pub(super) fn hidden_path(&self) -> &Path {
        self.hidden
            .as_deref()
            .expect("a published file is not written to")
    }

    /// Waits for the disk. Only now does a network drive say that it is full.
    pub fn sync(&self) -> io::Result<()> {
        let Err(error) = self.file.sync_data() else {
            return Ok(());
        };
        match error.kind() {
            // This file system cannot be waited for.
            ErrorKind::Unsupported | ErrorKind::InvalidInput => Ok(()),
            _ => Err(error),
        }
    }

    /// Puts the file in its place. If that fails, the hidden file is still there.
    pub fn publish(&mut self) -> io::Result<()> {
        let mut unfinished = unfinished();
        let destination = self.destination.clone();
        if let Some(old) = file_to_replace(&destination)? {
            // A rename would part the file from its other names, or change its owner.
            let has_other_names = FileFacts::of(&destination)?.link_count > 1;
            if has_other_names || copy_owner(&old, &self.file).is_err() {
                return overwrite(&destination, &mut self.file);
            }
            self.copy_permissions(&old);
        }
        self.rename(&destination, IfTaken::Replace, &mut unfinished)
    }

    /// Publishes work that took long. If the file cannot have its place, it is kept under
    /// a free name, which the error tells.
    pub(super) fn publish_or_keep(mut self) -> io::Result<()> {
        self.sync()?;
        let Err(cause) = self.publish_with_retries() else {
            return Ok(());
        };
        let kept = self.keep_under_free_name();
        Err(io::Error::other(format!(
            "{cause}\n  help: the finished file is kept as `{}`",
            shown(&kept)
        )))
    }

    fn publish_with_retries(&mut self) -> io::Result<()> {
        for _ in 0..PUBLISH_RETRIES {
            if self.publish().is_ok() {
                return Ok(());
            }
            std::thread::sleep(RETRY_DELAY);
        }
        self.publish()
    }

    /// The name is one like `clip.new1.mp4`, or the hidden name if no other can be had.
    fn keep_under_free_name(&mut self) -> PathBuf {
        let mut unfinished = unfinished();
        let destination = self.destination.clone();
        let extension = destination.extension().unwrap_or_default().display();
        for number in 1.. {
            let path = destination.with_extension(format!("new{number}.{extension}"));
            match self.rename(&path, IfTaken::Fail, &mut unfinished) {
                Ok(()) => return path,
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(_) => break,
            }
        }
        if let Some(hidden) = &mut self.hidden {
            hidden.disable_cleanup(true);
        }
        self.hidden_path().into()
    }

    fn rename(
        &mut self,
        path: &Path,
        if_taken: IfTaken,
        unfinished: &mut Unfinished,
    ) -> io::Result<()> {
        let Some(hidden) = self.hidden.take() else {
            return Ok(());
        };
        let hidden_path = hidden.to_path_buf();
        let renamed = match if_taken {
            IfTaken::Replace => hidden.persist(path),
            IfTaken::Fail => hidden.persist_noclobber(path),
        };
        if let Err(failure) = renamed {
            self.hidden = Some(failure.path);
            return Err(failure.error);
        }
        unfinished.files.remove(&hidden_path);
        Ok(())
    }

    fn copy_permissions(&self, old: &Metadata) {
        // Some file systems have no permissions to set.
        let _ = self.file.set_permissions(old.permissions());
    }
}

impl Write for PendingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        if let Some(hidden) = self.hidden.take() {
            let mut unfinished = unfinished();
            unfinished.files.remove(&*hidden);
            // This deletes the file, which must happen while the lock is held.
            drop(hidden);
        }
    }
}

/// Writes a new file whole. Fails if anything has that name, even a broken link.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut pending = PendingFile::beside(path.into())?;
    pending.write_all(bytes)?;
    pending.sync()?;
    pending.rename(path, IfTaken::Fail, &mut unfinished())
}

/// The file at `path`, if there is one. An error gives the reason to leave it alone.
fn file_to_replace(path: &Path) -> io::Result<Option<Metadata>> {
    let old = match path.metadata() {
        Ok(old) => old,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error),
    };
    if !old.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // The system would let root write to a read-only file, and anyone rename over it.
    if old.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    // The file may be writable for its owner alone. On Windows, this test would also fail
    // while a viewer has the file open.
    if cfg!(unix) {
        File::options().write(true).open(path)?;
    }
    Ok(Some(old))
}

#[cfg(unix)]
fn copy_owner(old: &Metadata, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let current = new.metadata()?;
    if current.uid() == old.uid() && current.gid() == old.gid() {
        return Ok(());
    }
    fchown(new, Some(old.uid()), Some(old.gid()))
}

#[cfg(not(unix))]
fn copy_owner(_old: &Metadata, _new: &File) -> io::Result<()> {
    Ok(())
}

/// Copies `new` into the file at `path`. That file grows first, so that a full disk is
/// met before any of its old bytes is gone.
fn overwrite(path: &Path, new: &mut File) -> io::Result<()> {
    let mut old = File::options().write(true).open(path)?;
    let old_length = old.metadata()?.len();
    let new_length = new.metadata()?.len();
    let shared_length = old_length.min(new_length);
    if let Err(error) = copy_range(new, &mut old, shared_length..new_length) {
        let _ = old.set_len(old_length);
        return Err(error);
    }
    copy_range(new, &mut old, 0..shared_length)?;
    old.set_len(new_length)?;
    old.sync_data()
}

fn copy_range(from: &mut File, to: &mut File, range: Range<u64>) -> io::Result<()> {
    from.seek(SeekFrom::Start(range.start))?;
    to.seek(SeekFrom::Start(range.start))?;
    io::copy(&mut Read::take(from, range.end - range.start), to)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A folder with one file, which says "old".
    fn folder_with_file() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        std::fs::write(&path, "old").unwrap();
        (folder, path)
    }

    fn read(path: &Path) -> String {
        std::fs::read_to_string(path).unwrap()
    }

    #[test]
    fn the_old_file_stays_until_the_new_one_is_published() {
        let (_folder, path) = folder_with_file();
        let mut pending = PendingFile::with_bytes(&path, b"new").unwrap();
        assert_eq!(read(&path), "old");
        pending.publish().unwrap();
        assert_eq!(read(&path), "new");
    }

    #[test]
    fn a_file_that_is_not_published_leaves_nothing_behind() {
        let (folder, path) = folder_with_file();
        PendingFile::with_bytes(&path, b"new").unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_new_file_never_replaces_another() {
        let (_folder, path) = folder_with_file();
        let error = write_new(&path, b"new").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::AlreadyExists);
        assert_eq!(read(&path), "old");
    }
}
