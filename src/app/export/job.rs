//! What an export is to write, and whether it may write there.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::links::Inputs;
use super::names::Numbering;
use super::pending::PendingFile;
use super::pixels::{Alpha, Encoding};
use crate::render::Scene;
use crate::scene::plan::Frame;
use crate::source::{InUse, extension, folder_of, shown};

/// The format of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Png,
    Exr,
    Gif,
    Mp4,
    Webm,
}

impl Kind {
    /// The format that the extension of `path` stands for.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "png" => Some(Self::Png),
            "exr" => Some(Self::Exr),
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Mp4),
            "webm" => Some(Self::Webm),
            _ => None,
        }
    }

    /// Whether each frame gets a file of its own.
    pub fn is_still(self) -> bool {
        matches!(self, Self::Png | Self::Exr)
    }
}

/// One export: which frames to draw, and where to write them.
#[derive(Clone, Debug)]
pub struct Job {
    /// For a still format, the name may have a placeholder for the frame's number.
    pub path: PathBuf,
    pub kind: Kind,
    /// The width and the height, in pixels.
    pub size: [u32; 2],
    /// The time of frame 0.
    pub start_seconds: f64,
    /// The frames to write. There is at least one.
    pub frames: Range<u64>,
    pub fps: f64,
    pub transparent: bool,
}

impl Job {
    /// The inputs that the shaders get in the frame of this index.
    pub fn frame(&self, index: u64, scene: &Scene) -> Frame {
        let camera = scene.plan.camera;
        Frame::at(index, self.start_seconds, self.fps, self.size, camera)
    }

    /// The first frame to draw. With feedback or storage, the frames before the range
    /// are drawn too, so that the range looks the same as in a full run.
    pub fn first_frame(&self, scene: &Scene) -> u64 {
        if scene.plan.has_state() {
            0
        } else {
            self.frames.start
        }
    }

    /// The real name of the file, or the names of the first and the last file.
    pub fn shown_names(&self) -> String {
        let first = shown(&self.path_of(self.frames.start));
        let last = shown(&self.path_of(self.frames.end - 1));
        if first == last {
            first
        } else {
            format!("{first} to {last}")
        }
    }

    /// Makes the output's folder, and fails if one of the job's files may not be
    /// written. That way the user hears of it before any work is done.
    pub fn prepare(&self, in_use: &InUse) -> Result<(), Failure> {
        std::fs::create_dir_all(folder_of(&self.path))
            .map_err(|error| Failure::writing(&self.path, error))?;
        let inputs = Inputs::new(in_use.paths());
        for index in self.frames_to_check(&inputs) {
            let path = self.path_of(index);
            check_writable(&path, &inputs).map_err(|error| Failure::writing(&path, error))?;
        }
        Ok(())
    }

    pub(super) fn frame_count(&self) -> u64 {
        self.frames.end - self.frames.start
    }

    pub(super) fn encoding(&self, scene: &Scene) -> Encoding {
        let alpha = if self.transparent {
            Alpha::Kept
        } else {
            Alpha::Opaque
        };
        Encoding::of(&scene.plan, alpha)
    }

    /// The file that a frame goes into.
    pub(super) fn path_of(&self, index: u64) -> PathBuf {
        match self.numbering() {
            Some(numbering) => self.path.with_file_name(numbering.name(index)),
            None => self.path.clone(),
        }
    }

    fn numbering(&self) -> Option<Numbering> {
        if !self.kind.is_still() {
            return None;
        }
        Numbering::of(&self.path, self.frame_count())
    }

    /// The first frame, and the frames whose names may be taken. A job can have too many
    /// frames to try the name of each.
    fn frames_to_check(&self, inputs: &Inputs) -> BTreeSet<u64> {
        let mut frames = BTreeSet::from([self.frames.start]);
        let Some(numbering) = self.numbering() else {
            return frames;
        };
        let mut taken_names = names_in(folder_of(&self.path));
        taken_names.extend(inputs.missing_names());
        for name in taken_names {
            if let Some(index) = numbering.index_in(&name.to_string_lossy())
                && self.frames.contains(&index)
            {
                frames.insert(index);
            }
        }
        frames
    }
}

fn check_writable(path: &Path, inputs: &Inputs) -> io::Result<()> {
    inputs.protect_from(path)?;
    // The pending file is deleted again at once.
    PendingFile::new(path)?;
    Ok(())
}

/// The names in a folder, as far as they can be read.
fn names_in(folder: &Path) -> Vec<OsString> {
    let Ok(entries) = std::fs::read_dir(folder) else {
        return vec![];
    };
    entries.flatten().map(|entry| entry.file_name()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(path: impl Into<PathBuf>, frames: Range<u64>) -> Job {
        let path = path.into();
        Job {
            kind: Kind::of(&path).unwrap(),
            path,
            size: [8, 8],
            start_seconds: 0.0,
            frames,
            fps: 60.0,
            transparent: false,
        }
    }

    #[test]
    fn the_extension_gives_the_format_in_any_case() {
        assert_eq!(Kind::of(Path::new("a.WebM")), Some(Kind::Webm));
        assert_eq!(Kind::of(Path::new("a.jpg")), None);
    }

    #[test]
    fn a_sequence_is_named_by_its_first_and_last_file() {
        assert_eq!(job("f##.png", 3..6).shown_names(), "f03.png to f05.png");
    }

    #[test]
    fn a_videos_name_is_never_numbered() {
        assert_eq!(job("f##.mp4", 3..6).shown_names(), "f##.mp4");
    }

    #[test]
    fn only_the_first_frame_and_taken_names_in_the_range_are_checked() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["f01.png", "f07.png", "other.png"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let inputs = Inputs::new(vec![folder.path().join("f09.png")]);
        let job = job(folder.path().join("f##.png"), 3..1_000_000_000);
        assert_eq!(job.frames_to_check(&inputs), BTreeSet::from([3, 7, 9]));
    }
}
