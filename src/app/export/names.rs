//! The name of each frame's file.

use std::ops::Range;
use std::path::{Path, PathBuf};

/// A file name with a place for the frame's number.
#[derive(Debug)]
pub struct Numbering {
    before: String,
    digits: usize,
    after: String,
}

impl Numbering {
    /// `####` or `%04d` in the name is the number. Without either, several frames get `_0000` before the dot.
    pub fn of(path: &Path, has_several_frames: bool) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        if let Some(Placeholder { range, digits }) = hashes(&name).or_else(|| percent(&name)) {
            return Some(Self {
                before: name[..range.start].into(),
                digits,
                after: name[range.end..].into(),
            });
        }
        let (stem, extension) = name.rsplit_once('.')?;
        has_several_frames.then(|| Self {
            before: format!("{stem}_"),
            digits: 4,
            after: format!(".{extension}"),
        })
    }

    pub fn path(&self, pattern: &Path, index: u64) -> PathBuf {
        let Self {
            before,
            digits,
            after,
        } = self;
        pattern.with_file_name(format!("{before}{index:0digits$}{after}"))
    }

    /// The frame that `name` might be. Only lengths are compared, since a file system may ignore case.
    pub fn index_in(&self, name: &str) -> Option<u64> {
        name.get(self.before.len()..name.len().checked_sub(self.after.len())?)?
            .parse()
            .ok()
    }
}

struct Placeholder {
    range: Range<usize>,
    digits: usize,
}

/// The first run of `#`. A single one before a digit, as in `take#2`, is part of the name.
fn hashes(name: &str) -> Option<Placeholder> {
    for (start, _) in name.match_indices('#') {
        let after = name[start..].trim_start_matches('#');
        let range = start..name.len() - after.len();
        if range.len() > 1 || !after.starts_with(|c: char| c.is_ascii_digit()) {
            return Some(Placeholder {
                digits: range.len(),
                range,
            });
        }
    }
    None
}

/// The first `%04d`, `%4d` or `%d`. The last two are part of the name if a word goes on, as in `my%20dog`.
fn percent(name: &str) -> Option<Placeholder> {
    for (start, _) in name.match_indices('%') {
        let Some((width, after)) = name[start + 1..].split_once('d') else {
            break;
        };
        let digits = if width.is_empty() {
            Ok(1)
        } else {
            width.parse::<u8>()
        };
        let is_in_word = !width.starts_with('0') && after.starts_with(char::is_alphabetic);
        if let Ok(digits) = digits
            && !is_in_word
        {
            return Some(Placeholder {
                range: start..name.len() - after.len(),
                digits: digits.into(),
            });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seventh(name: &str, has_several_frames: bool) -> Option<String> {
        let numbering = Numbering::of(Path::new(name), has_several_frames)?;
        Some(numbering.path(Path::new(name), 7).display().to_string())
    }

    #[test]
    fn a_placeholder_is_filled_even_for_one_frame() {
        assert_eq!(seventh("f###.png", false).unwrap(), "f007.png");
        assert_eq!(seventh("f#.png", false).unwrap(), "f7.png");
        assert_eq!(seventh("f%04dx.png", false).unwrap(), "f0007x.png");
        assert_eq!(seventh("f%d.png", false).unwrap(), "f7.png");
    }

    #[test]
    fn signs_in_an_ordinary_name_stay() {
        for name in ["shot#12.png", "100%done.png", "my%20dog.png", "50%.png"] {
            assert_eq!(seventh(name, false), None, "{name}");
        }
        assert_eq!(seventh("shot#12.png", true).unwrap(), "shot#12_0007.png");
    }

    #[test]
    fn a_placeholder_is_found_after_such_a_sign() {
        assert_eq!(seventh("shot#1_##.png", true).unwrap(), "shot#1_07.png");
        assert_eq!(seventh("50%_%03d.png", true).unwrap(), "50%_007.png");
    }

    #[test]
    fn the_index_is_read_back_from_a_name() {
        let numbering = Numbering::of(Path::new("f##.png"), true).unwrap();
        assert_eq!(numbering.index_in("F123.PNG"), Some(123));
        assert_eq!(numbering.index_in("f.png"), None);
        assert_eq!(numbering.index_in("a"), None);
    }
}
