//! One file, as it changes on the disk and in a buffer.

use std::fs;

use super::*;

struct OneFile {
    files: Files,
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl OneFile {
    /// A file that is on the disk with this text, and has not been read.
    fn unread(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = Self {
            files: Files::default(),
            path: folder.path().join("s.wgsl"),
            _folder: folder,
        };
        file.write(text);
        file
    }

    fn followed(text: &str) -> Self {
        let mut file = Self::unread(text);
        file.text();
        file
    }

    fn write(&self, text: &str) {
        fs::write(&self.path, text).unwrap();
    }

    fn provide(&mut self, text: &str) {
        self.files.provide(&self.path, Role::Shader, text);
    }

    fn withdraw(&mut self) {
        self.files.withdraw(&self.path);
    }

    fn text(&mut self) -> String {
        let source = self.files.read_text(&self.path, Role::Shader).unwrap();
        source.text.clone()
    }

    /// The text and the snapshot of a build that reads the file.
    fn build(&mut self, pinned: Snapshot) -> (String, Snapshot) {
        self.files.with_pinned(pinned, |files| {
            let source = files.read_text(&self.path, Role::Shader).unwrap();
            source.text.clone()
        })
    }

    fn refresh(&mut self) -> Changes {
        let touched = std::slice::from_ref(&self.path);
        let check_all = true;
        self.files.refresh(touched, check_all)
    }

    fn has_changed(&mut self) -> bool {
        !self.refresh().changed.is_empty()
    }
}

#[test]
fn a_save_is_read_only_after_a_refresh() {
    let mut file = OneFile::followed("old");
    file.write("new");
    assert_eq!(file.text(), "old");
    assert!(file.has_changed());
    assert_eq!(file.text(), "new");
}

#[test]
fn a_save_of_the_same_bytes_is_no_change() {
    let mut file = OneFile::followed("same");
    let handle = fs::File::options().write(true).open(&file.path).unwrap();
    handle.set_modified(std::time::UNIX_EPOCH).unwrap();
    let changes = file.refresh();
    assert!(changes.changed.is_empty());
    assert_eq!(changes.resaved, [file.path]);
}

#[test]
fn a_file_that_has_just_vanished_keeps_its_text() {
    let mut file = OneFile::followed("old");
    fs::remove_file(&file.path).unwrap();
    let changes = file.refresh();
    assert!(changes.changed.is_empty() && changes.look_again.is_some());
    assert_eq!(file.text(), "old");
}

#[test]
fn a_build_can_be_repeated_on_an_older_version() {
    let mut file = OneFile::unread("old");
    let (_, old) = file.build(Snapshot::default());
    file.write("new");
    file.refresh();
    assert_eq!(file.files.changed_roles(&old), [Role::Shader]);
    assert_eq!(file.build(old.clone()), ("old".into(), old));
}

#[test]
fn a_buffer_needs_no_file_on_the_disk() {
    let mut file = OneFile::unread("");
    fs::remove_file(&file.path).unwrap();
    file.provide("built in");
    assert_eq!(file.text(), "built in");
    assert!(!file.has_changed());
    assert_eq!(file.files.paths_on_disk().count(), 0);
}

#[test]
fn each_edit_in_a_buffer_is_reported_once() {
    let mut file = OneFile::followed("saved");
    for text in ["typed", "typed on"] {
        file.provide(text);
        assert_eq!(file.refresh().changed, [file.path.clone()]);
        assert_eq!(file.text(), text);
        assert!(!file.has_changed());
    }
}

#[test]
fn an_emptied_buffer_is_a_change_at_once() {
    let mut file = OneFile::followed("saved");
    file.provide("");
    assert!(file.has_changed());
}

#[test]
fn opening_and_closing_a_file_in_an_editor_keeps_its_version() {
    let mut file = OneFile::unread("saved");
    let before = file.build(Snapshot::default());
    file.provide("saved");
    assert!(!file.has_changed());
    file.withdraw();
    assert!(!file.has_changed());
    assert_eq!(file.build(Snapshot::default()), before);
}

#[test]
fn a_buffer_hides_changes_on_the_disk() {
    let mut file = OneFile::followed("saved");
    file.provide("typed");
    file.refresh();
    file.write("from another program");
    let changes = file.refresh();
    assert!(changes.changed.is_empty() && changes.resaved.is_empty());
    assert_eq!(file.text(), "typed");
}

#[test]
fn without_its_buffer_a_file_follows_the_disk_again() {
    let mut file = OneFile::followed("saved");
    file.provide("typed");
    file.refresh();
    file.write("saved meanwhile");
    file.withdraw();
    assert!(file.has_changed());
    assert_eq!(file.text(), "saved meanwhile");
    file.write("saved later");
    assert!(file.has_changed());
    assert_eq!(file.text(), "saved later");
}

#[test]
fn a_buffer_of_a_file_that_nothing_reads_is_no_change() {
    let mut file = OneFile::unread("saved");
    file.provide("typed");
    file.provide("typed on");
    assert!(!file.has_changed());
}

#[test]
fn a_buffer_outlasts_the_builds_that_do_not_need_it() {
    let mut file = OneFile::followed("saved");
    file.provide("typed");
    file.files.keep_only(&Snapshot::default());
    assert_eq!(file.text(), "typed");
}

#[test]
fn a_build_can_fall_back_to_an_older_state_of_a_buffer() {
    let mut file = OneFile::unread("saved");
    file.provide("good");
    let (_, good) = file.build(Snapshot::default());
    file.provide("broken");
    let (text, _) = file.build(good);
    assert_eq!(text, "good");
}
