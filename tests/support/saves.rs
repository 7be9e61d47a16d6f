//! The ways in which editors save a file.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    InPlace,
    Overwrite,
    Rename,
    Backup,
    Recreate,
    /// With this many milliseconds before the write.
    Truncate(u64),
    Halves(u64),
}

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
            Self::Overwrite => {
                let padded = format!(
                    "{text}{}",
                    " ".repeat(
                        (path.metadata().unwrap().len() as usize).saturating_sub(text.len())
                    )
                );
                fs::File::options()
                    .write(true)
                    .open(path)
                    .unwrap()
                    .write_all(padded.as_bytes())
                    .unwrap();
            }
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
            Self::Truncate(pause) | Self::Halves(pause) => {
                let (first, rest) = text.as_bytes().split_at(if self == Self::Halves(pause) {
                    text.len() / 2
                } else {
                    0
                });
                let mut file = fs::File::create(path).unwrap();
                file.write_all(first).unwrap();
                sleep(Duration::from_millis(pause));
                file.write_all(rest).unwrap();
            }
        }
    }
}
