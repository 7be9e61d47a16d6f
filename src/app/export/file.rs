//! Writes that are whole or not at all: into a hidden draft beside the real file, which then takes its place.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use tempfile::TempPath;

use super::links::{FileFacts, real_path};
use crate::source::{folder_of, shown};
use crate::threads::lock;

/// On Windows, a virus scanner or a viewer often holds a file for a moment, and it cannot be replaced meanwhile.
const TRIES: usize = 6;
const BETWEEN_TRIES: Duration = Duration::from_millis(100);

/// Every draft on the disk. It is locked while one is made or published, so a signal never cuts that short.
static DRAFTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// For a process that is about to end. Any thread that makes or publishes a draft after this waits for ever.
pub(super) fn remove_drafts_for_good() {
    let drafts = lock(&DRAFTS);
    for path in drafts.iter() {
        let _ = fs::remove_file(path);
    }
    std::mem::forget(drafts);
}

/// A file that is being written. It is deleted unless it is published.
pub struct Draft {
    file: File,
    /// None once the draft has a real name.
    hidden: Option<TempPath>,
    /// Where it is going, past any symbolic links.
    destination: PathBuf,
}

impl Draft {
    /// Fails at once if `path` may not be replaced.
    pub fn new(path: &Path) -> io::Result<Self> {
        let destination = real_path(path)?;
        let old = replaceable(&destination)?;
        let draft = Self::beside(destination)?;
        if let Some(old) = old {
            // A private file stays private meanwhile. Some file systems have no permissions to set.
            let _ = draft.file.set_permissions(old.permissions());
        }
        Ok(draft)
    }

    pub fn with(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let mut draft = Self::new(path)?;
        draft.write_all(bytes)?;
        Ok(draft)
    }

    fn beside(destination: PathBuf) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        // A temporary file is private by default, and the result should be like any other file.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut drafts = lock(&DRAFTS);
        let (file, hidden) = builder
            .prefix(".wgslive-")
            .tempfile_in(folder_of(&destination))?
            .into_parts();
        drafts.insert(hidden.to_path_buf());
        Ok(Self {
            file,
            hidden: Some(hidden),
            destination,
        })
    }

    /// For another program to write to.
    pub(super) fn hidden_path(&self) -> &Path {
        self.hidden
            .as_deref()
            .expect("a published draft is not written to")
    }

    /// Waits for the disk. Only now does a network drive say that it is full.
    pub fn sync(&self) -> io::Result<()> {
        match self.file.sync_data() {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput
                ) =>
            {
                Ok(())
            }
            synced => synced,
        }
    }

    /// Puts the draft in place. If that fails, the draft is still there.
    pub fn publish(&mut self) -> io::Result<()> {
        let mut drafts = lock(&DRAFTS);
        if let Some(old) = replaceable(&self.destination)? {
            // A rename would part the file from its other names, or give it to another user.
            if FileFacts::of(&self.destination)?.names > 1 || copy_owner(&old, &self.file).is_err()
            {
                return overwrite(&self.destination, &mut self.file);
            }
            let _ = self.file.set_permissions(old.permissions());
        }
        let destination = self.destination.clone();
        self.rename(&mut drafts, |hidden| hidden.persist(destination))
    }

    /// Publishes work that took long. If its place cannot be had, it gets a free name, which the error tells.
    pub(super) fn publish_or_keep(mut self) -> io::Result<()> {
        self.sync()?;
        let mut published = self.publish();
        for _ in 1..TRIES {
            if published.is_ok() {
                break;
            }
            std::thread::sleep(BETWEEN_TRIES);
            published = self.publish();
        }
        let Err(cause) = published else { return Ok(()) };
        let kept = self.keep_beside();
        Err(io::Error::other(format!(
            "{cause}\n  help: the finished file is kept as `{}`",
            shown(&kept)
        )))
    }

    /// As in `clip.new1.mp4`, or under the hidden name if no other can be had.
    fn keep_beside(&mut self) -> PathBuf {
        let mut drafts = lock(&DRAFTS);
        let extension = self
            .destination
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        for number in 1.. {
            let path = self
                .destination
                .with_extension(format!("new{number}.{extension}"));
            match self.rename(&mut drafts, |hidden| hidden.persist_noclobber(&path)) {
                Ok(()) => return path,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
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
        drafts: &mut BTreeSet<PathBuf>,
        persist: impl FnOnce(TempPath) -> Result<(), tempfile::PathPersistError>,
    ) -> io::Result<()> {
        let Some(hidden) = self.hidden.take() else {
            return Ok(());
        };
        let hidden_path = hidden.to_path_buf();
        if let Err(failure) = persist(hidden) {
            self.hidden = Some(failure.path);
            return Err(failure.error);
        }
        drafts.remove(&hidden_path);
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(hidden) = self.hidden.take() {
            let mut drafts = lock(&DRAFTS);
            drafts.remove(&*hidden);
            drop(hidden);
        }
    }
}

/// Fails if anything has that name, a broken link too.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = Draft::beside(path.into())?;
    draft.write_all(bytes)?;
    draft.sync()?;
    let mut drafts = lock(&DRAFTS);
    draft.rename(&mut drafts, |hidden| hidden.persist_noclobber(path))
}

/// The file at `path`, if there is one, or the reason to leave it alone.
fn replaceable(path: &Path) -> io::Result<Option<Metadata>> {
    let old = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        found => found?,
    };
    if !old.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // The system would let root write, and anyone rename over it.
    if old.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    // It may be writable for its owner alone. On Windows this would also fail while a viewer has it open.
    if cfg!(unix) {
        File::options().write(true).open(path)?;
    }
    Ok(Some(old))
}

#[cfg(unix)]
fn copy_owner(old: &Metadata, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let now = new.metadata()?;
    if now.uid() == old.uid() && now.gid() == old.gid() {
        return Ok(());
    }
    fchown(new, Some(old.uid()), Some(old.gid()))
}

#[cfg(not(unix))]
fn copy_owner(_old: &Metadata, _new: &File) -> io::Result<()> {
    Ok(())
}

/// Copies `new` into the file itself. The file grows first, so a full disk is met before an old byte is gone.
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

fn copy_range(from: &mut File, to: &mut File, range: std::ops::Range<u64>) -> io::Result<()> {
    from.seek(SeekFrom::Start(range.start))?;
    to.seek(SeekFrom::Start(range.start))?;
    io::copy(&mut Read::take(from, range.end - range.start), to)?;
    Ok(())
}
