//! Keeps track of unfinished output, so that a signal can clear it away.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::sync::{Mutex, MutexGuard};

use crate::threads::lock;

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished::new());

/// All that would be left behind if the process ended now.
pub(super) struct Unfinished {
    /// The hidden file of every `PendingFile`.
    pub files: BTreeSet<PathBuf>,
    /// Every ffmpeg that was started, whether or not it has ended.
    children: Vec<Child>,
    /// The output has been cleared away, and the process is about to end.
    is_abandoned: bool,
}

/// Stands for a child process that [`Unfinished`] holds.
#[derive(Clone, Copy)]
pub(super) struct ChildId(usize);

/// Kills ffmpeg and deletes every file that is not finished. The caller must then end the
/// process, because each thread that goes on with its output is stopped for good.
pub fn abandon() {
    lock(&UNFINISHED).abandon();
}

/// Locks the record of unfinished output. [`abandon`] waits for the lock, so a signal
/// never cuts short a step that is done while it is held.
///
/// After [`abandon`] this never returns. The thread must not make another file, nor
/// report as an error that its file or its ffmpeg has gone.
pub(super) fn unfinished() -> MutexGuard<'static, Unfinished> {
    let unfinished = lock(&UNFINISHED);
    if !unfinished.is_abandoned {
        return unfinished;
    }
    drop(unfinished);
    loop {
        std::thread::park();
    }
}

impl Unfinished {
    const fn new() -> Self {
        Self {
            files: BTreeSet::new(),
            children: vec![],
            is_abandoned: false,
        }
    }

    pub fn add_child(&mut self, child: Child) -> ChildId {
        self.children.push(child);
        ChildId(self.children.len() - 1)
    }

    /// The child's exit status, if it has ended.
    pub fn try_wait(&mut self, ChildId(index): ChildId) -> io::Result<Option<ExitStatus>> {
        self.children[index].try_wait()
    }

    pub fn kill(&mut self, ChildId(index): ChildId) {
        kill_and_wait(&mut self.children[index]);
    }

    fn abandon(&mut self) {
        self.is_abandoned = true;
        // The children go first, because an ffmpeg that ran on would make its file again.
        for child in &mut self.children {
            kill_and_wait(child);
        }
        for path in &self.files {
            let _ = std::fs::remove_file(path);
        }
    }
}

/// It does no harm if the child has ended already.
fn kill_and_wait(child: &mut Child) {
    let _ = child.kill();
    let _ = child.wait();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abandoning_deletes_the_unfinished_files() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("half");
        std::fs::write(&path, "").unwrap();
        let mut unfinished = Unfinished::new();
        unfinished.files.insert(path.clone());
        unfinished.abandon();
        assert!(!path.exists());
    }

    #[test]
    #[cfg(unix)]
    fn abandoning_ends_the_children() {
        let child = std::process::Command::new("sleep").arg("60").spawn();
        let mut unfinished = Unfinished::new();
        let id = unfinished.add_child(child.unwrap());
        unfinished.abandon();
        assert!(unfinished.try_wait(id).unwrap().is_some());
    }
}
