//! The ways in which editors save a file.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// Empties the file, and writes the text at once.
    InPlace,
    /// Writes over the old text without emptying the file.
    Overwrite,
    /// Writes another file, and renames that.
    Rename,
    /// Renames the old file, writes a new one, and deletes the old.
    Backup,
    /// Deletes the file, and writes a new one.
    Recreate,
    /// Empties the file, and writes the text after this many milliseconds.
    Truncate(u64),
    /// Writes half of the text, and the rest after this many milliseconds.
    Halves(u64),
}

/// The styles that take next to no time.
pub const STYLES: [Style; 6] = [
    Style::InPlace,
    Style::Overwrite,
    Style::Rename,
    Style::Backup,
    Style::Recreate,
    Style::Halves(5),
];

impl Style {
    pub fn save(self, path: &Path, text: &str) {
        let other = path.with_added_extension("tmp");
        match self {
            Self::InPlace => fs::write(path, text).unwrap(),
            Self::Overwrite => overwrite(path, text),
            Self::Rename => {
                fs::write(&other, text).unwrap();
                fs::rename(&other, path).unwrap();
            }
            Self::Backup => {
                fs::rename(path, &other).unwrap();
                fs::write(path, text).unwrap();
                fs::remove_file(&other).unwrap();
            }
            Self::Recreate => {
                fs::remove_file(path).unwrap();
                sleep(Duration::from_millis(5));
                fs::write(path, text).unwrap();
            }
            Self::Truncate(pause) => write_with_pause(path, text, 0, pause),
            Self::Halves(pause) => write_with_pause(path, text, text.len() / 2, pause),
        }
    }
}

/// Spaces cover what would be left of a longer old text.
fn overwrite(path: &Path, text: &str) {
    let old_length = path.metadata().unwrap().len() as usize;
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(old_length.max(text.len()), b' ');
    let mut file = fs::File::options().write(true).open(path).unwrap();
    file.write_all(&bytes).unwrap();
}

fn write_with_pause(path: &Path, text: &str, bytes_before: usize, milliseconds: u64) {
    let (before, after) = text.as_bytes().split_at(bytes_before);
    let mut file = fs::File::create(path).unwrap();
    file.write_all(before).unwrap();
    sleep(Duration::from_millis(milliseconds));
    file.write_all(after).unwrap();
}
