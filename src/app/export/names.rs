//! The name of each frame's file.

use std::ops::Range;
use std::path::Path;

/// The width of the number in a name that has no placeholder.
const DEFAULT_DIGITS: usize = 4;

/// A file name with a place for the frame's number.
#[derive(Debug)]
pub struct Numbering {
    before: String,
    digits: usize,
    after: String,
}

impl Numbering {
    /// A placeholder in the name, such as `####` or `%04d`, stands for the number. With
    /// no placeholder, several frames get `_0000` before the dot, and one frame gets no
    /// number at all.
    pub fn of(path: &Path, frame_count: u64) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let placeholder = find_hashes(&name).or_else(|| find_percent(&name));
        if let Some(Placeholder { range, digits }) = placeholder {
            return Some(Self {
                before: name[..range.start].into(),
                digits,
                after: name[range.end..].into(),
            });
        }
        if frame_count <= 1 {
            return None;
        }
        let (stem, extension) = name.rsplit_once('.')?;
        Some(Self {
            before: format!("{stem}_"),
            digits: DEFAULT_DIGITS,
            after: format!(".{extension}"),
        })
    }

    /// The file name of a frame.
    pub fn name(&self, index: u64) -> String {
        let digits = self.digits;
        format!("{}{index:0digits$}{}", self.before, self.after)
    }

    /// The frame that `name` might belong to. Of the text around the number only the
    /// length is compared, since a file system may ignore case.
    pub fn index_in(&self, name: &str) -> Option<u64> {
        let end = name.len().checked_sub(self.after.len())?;
        name.get(self.before.len()..end)?.parse().ok()
    }
}

/// The part of a name that stands for the number.
struct Placeholder {
    range: Range<usize>,
    digits: usize,
}

/// Finds the first run of `#`. A single `#` before a digit, as in `take#2`, is part of
/// the name.
fn find_hashes(name: &str) -> Option<Placeholder> {
    for (start, _) in name.match_indices('#') {
        let after = name[start..].trim_start_matches('#');
        let range = start..name.len() - after.len();
        let digits = range.len();
        let is_part_of_name = digits == 1 && after.starts_with(|c: char| c.is_ascii_digit());
        if !is_part_of_name {
            return Some(Placeholder { range, digits });
        }
    }
    None
}

/// Finds the first `%04d`, `%4d` or `%d`. The last two are part of the name if a word
/// goes on after them, as in `my%20dog`.
fn find_percent(name: &str) -> Option<Placeholder> {
    for (start, _) in name.match_indices('%') {
        let (width, after) = name[start + 1..].split_once('d')?;
        let digits = match width.parse::<u8>() {
            Ok(digits) => usize::from(digits),
            Err(_) if width.is_empty() => 1,
            Err(_) => continue,
        };
        let is_part_of_name = !width.starts_with('0') && after.starts_with(char::is_alphabetic);
        if !is_part_of_name {
            let range = start..name.len() - after.len();
            return Some(Placeholder { range, digits });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The name of frame 7, in a job of this many frames.
    fn seventh(name: &str, frame_count: u64) -> Option<String> {
        Some(Numbering::of(Path::new(name), frame_count)?.name(7))
    }

    #[test]
    fn a_placeholder_is_filled_even_for_one_frame() {
        assert_eq!(seventh("f###.png", 1).unwrap(), "f007.png");
        assert_eq!(seventh("f#.png", 1).unwrap(), "f7.png");
        assert_eq!(seventh("f%04dx.png", 1).unwrap(), "f0007x.png");
        assert_eq!(seventh("f%d.png", 1).unwrap(), "f7.png");
    }

    #[test]
    fn several_frames_are_numbered_without_a_placeholder() {
        assert_eq!(seventh("a.b.png", 2).unwrap(), "a.b_0007.png");
    }

    #[test]
    fn signs_in_an_ordinary_name_stay() {
        for name in ["shot#12.png", "100%done.png", "my%20dog.png", "50%.png"] {
            assert_eq!(seventh(name, 1), None, "{name}");
        }
        assert_eq!(seventh("shot#12.png", 9).unwrap(), "shot#12_0007.png");
    }

    #[test]
    fn a_placeholder_is_found_after_such_a_sign() {
        assert_eq!(seventh("shot#1_##.png", 9).unwrap(), "shot#1_07.png");
        assert_eq!(seventh("50%_%03d.png", 9).unwrap(), "50%_007.png");
    }

    #[test]
    fn the_index_is_read_back_from_a_name() {
        let numbering = Numbering::of(Path::new("f##.png"), 9).unwrap();
        assert_eq!(numbering.index_in("F123.PNG"), Some(123));
        assert_eq!(numbering.index_in("f.png"), None);
        assert_eq!(numbering.index_in("a"), None);
    }
}
