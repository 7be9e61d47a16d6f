//! Waits until the files that were read change. It reacts to the system's events at
//! once, and *polls* all the files now and then, for the mounts that send no events.

mod folders;

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::EventKind;
use notify::event::{AccessKind, AccessMode, ModifyKind};

use crate::source::{Changes, Files};
use folders::Folders;

/// The pause between two polls is this many times as long as the last poll took, so that
/// thousands of files stay below a hundredth of a core.
const PAUSE_PER_POLL_TIME: u32 = 200;
const SHORTEST_POLL_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_POLL_PAUSE: Duration = Duration::from_secs(5);

/// How long the rest of a save is waited for, if its writer still has the file open. Only
/// Linux tells that.
const WAIT_FOR_OPEN_WRITER: Duration = Duration::from_millis(700);
/// How long the rest of a save is waited for, if nothing is known about its writer.
const WAIT_FOR_UNKNOWN_WRITER: Duration = Duration::from_millis(120);

/// Whether the saves that were noticed are complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writing {
    Finished,
    /// A file may be half written, so an error in it may be about to go away.
    Unfinished,
}

/// What happened during one [`Watch::wait`]. That may be nothing.
pub struct Wakeup<M> {
    pub messages: Vec<M>,
    pub changes: Changes,
    /// When the wait ended, which is before the changed files were read.
    pub time: Instant,
}

/// Events and messages share one queue, so that one thread can wait for both.
enum Mail<M> {
    Event(notify::Result<notify::Event>),
    Message(M),
}

/// Sends messages to the thread that waits on a [`Watch`].
pub struct Sender<M>(mpsc::Sender<Mail<M>>);

impl<M> Sender<M> {
    /// Does nothing if the watch has ended.
    pub fn send(&self, message: M) {
        let _ = self.0.send(Mail::Message(message));
    }
}

impl<M> Clone for Sender<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Lets a thread sleep until a file changes or a message of type `M` comes.
pub struct Watch<M = Infallible> {
    folders: Folders,
    sender: Sender<M>,
    inbox: mpsc::Receiver<Mail<M>>,
    /// The files that events have named since the last refresh.
    touched: Vec<PathBuf>,
    /// The files that may be half written, and until when that is assumed.
    half_written: HashMap<PathBuf, Instant>,
    /// When to look again at a file that has vanished.
    look_again: Option<Instant>,
    next_poll: Instant,
    /// There has been a poll since the folders were chosen. A link or a folder may have
    /// changed, so that the same paths now lead elsewhere.
    has_polled: bool,
}

impl<M: Send + 'static> Default for Watch<M> {
    fn default() -> Self {
        let (sender, inbox) = mpsc::channel();
        let events = sender.clone();
        Self {
            folders: Folders::new(move |event| {
                // The watch may be ending.
                let _ = events.send(Mail::Event(event));
            }),
            sender: Sender(sender),
            inbox,
            touched: vec![],
            half_written: HashMap::new(),
            look_again: None,
            next_poll: Instant::now(),
            has_polled: false,
        }
    }
}

impl<M> Watch<M> {
    pub fn sender(&self) -> Sender<M> {
        self.sender.clone()
    }

    pub fn writing(&self) -> Writing {
        if self.half_written.is_empty() {
            Writing::Finished
        } else {
            Writing::Unfinished
        }
    }

    /// Sleeps until there is an event or a message, a poll is due, [`Self::writing`] may
    /// have changed, or `latest` has come. Then it brings `files` up to date.
    pub fn wait(&mut self, files: &mut Files, latest: Option<Instant>) -> Wakeup<M> {
        if std::mem::take(&mut self.has_polled) || !self.folders.follows(files) {
            self.folders.follow(files);
        }
        self.poll_if_watches_changed();
        // An edit in an editor's buffer comes with no event, so none is waited for.
        let deadline = if files.has_unreported_changes() {
            Instant::now()
        } else {
            self.deadline(latest)
        };
        let messages = self.receive(deadline);
        self.poll_if_watches_changed();
        let time = Instant::now();
        Wakeup {
            messages,
            changes: self.refresh(files, time),
            time,
        }
    }

    /// The earliest of `latest` and the watch's own timers.
    fn deadline(&self, latest: Option<Instant>) -> Instant {
        let timers = [latest, self.look_again].into_iter().flatten();
        timers
            .chain(self.half_written.values().copied())
            .fold(self.next_poll, Instant::min)
    }

    /// Waits for the first mail, and then takes all that is there.
    fn receive(&mut self, deadline: Instant) -> Vec<M> {
        let timeout = deadline.saturating_duration_since(Instant::now());
        let mut messages = vec![];
        let mut next = self.inbox.recv_timeout(timeout).ok();
        while let Some(mail) = next {
            match mail {
                Mail::Message(message) => messages.push(message),
                Mail::Event(Ok(event)) => self.note(&event),
                Mail::Event(Err(_)) => self.poll_at_once(),
            }
            next = self.inbox.try_recv().ok();
        }
        messages
    }

    /// Notes which files an event has touched, and whether their saves are finished.
    fn note(&mut self, event: &notify::Event) {
        let kind = event.kind;
        let mut names_followed_file = false;
        for real_path in &event.paths {
            for path in self.folders.files_at(real_path) {
                names_followed_file = true;
                self.touched.push(path.clone());
                if ends_a_save(kind) {
                    self.half_written.remove(path);
                } else if let Some(wait) = wait_for_rest_of_save(kind) {
                    let until = Instant::now() + wait;
                    self.half_written.insert(path.clone(), until);
                }
            }
            // A watch ends when its folder is removed, and moves with it in a rename.
            if kind.is_remove() || is_rename(kind) {
                self.folders.stop_watching(real_path);
            }
        }
        // A folder or a link on the way to a followed file may have come or gone.
        let may_change_a_path = !names_followed_file && !is_write(kind) && !kind.is_access();
        if may_change_a_path || event.need_rescan() {
            self.poll_at_once();
        }
    }

    fn poll_at_once(&mut self) {
        self.next_poll = Instant::now();
    }

    fn poll_if_watches_changed(&mut self) {
        if self.folders.take_has_changed() {
            self.poll_at_once();
        }
    }

    /// Reads the touched files again, polls the others if that is due, and sets the
    /// timers for the next wait.
    fn refresh(&mut self, files: &mut Files, now: Instant) -> Changes {
        let touched = std::mem::take(&mut self.touched);
        let is_poll = now >= self.next_poll;
        let changes = files.refresh(&touched, is_poll);
        if is_poll {
            self.has_polled = true;
            // The time spent on reading a changed file says nothing about the next poll.
            let pause = if changes.changed.is_empty() {
                now.elapsed() * PAUSE_PER_POLL_TIME
            } else {
                SHORTEST_POLL_PAUSE
            };
            self.next_poll = Instant::now() + pause.clamp(SHORTEST_POLL_PAUSE, LONGEST_POLL_PAUSE);
        }
        self.look_again = changes.look_again;
        self.half_written.retain(|_, until| *until > now);
        for path in &changes.changed {
            // No event tells whether this save is complete. A buffer always is.
            if !touched.contains(path) && !files.has_buffer(path) {
                let until = now + WAIT_FOR_UNKNOWN_WRITER;
                self.half_written.insert(path.clone(), until);
            }
        }
        changes
    }
}

fn is_write(kind: EventKind) -> bool {
    matches!(
        kind,
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any)
    )
}

fn is_rename(kind: EventKind) -> bool {
    matches!(kind, EventKind::Modify(ModifyKind::Name(_)))
}

fn ends_a_save(kind: EventKind) -> bool {
    is_rename(kind) || kind == EventKind::Access(AccessKind::Close(AccessMode::Write))
}

/// How long a file may stay half written after this event, if the event is part of a
/// save.
fn wait_for_rest_of_save(kind: EventKind) -> Option<Duration> {
    if is_write(kind) && cfg!(target_os = "linux") {
        Some(WAIT_FOR_OPEN_WRITER)
    } else if is_write(kind) || kind.is_create() {
        Some(WAIT_FOR_UNKNOWN_WRITER)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Role;

    #[test]
    fn messages_come_out_in_their_order() {
        let mut watch = Watch::default();
        watch.sender().send(1);
        watch.sender().send(2);
        assert_eq!(watch.wait(&mut Files::default(), None).messages, [1, 2]);
    }

    #[test]
    fn an_edit_in_a_buffer_is_noticed_as_a_finished_save() {
        let path = PathBuf::from("s.wgsl");
        let mut files = Files::default();
        files.provide(&path, Role::Shader, "old");
        files.read(&path, Role::Shader).unwrap();
        files.provide(&path, Role::Shader, "new");
        let mut watch: Watch = Watch::default();
        assert_eq!(watch.wait(&mut files, None).changes.changed, [path]);
        assert_eq!(watch.writing(), Writing::Finished);
    }
}
