//! The one picture that `--watch` writes again and again.

use std::io;
use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::job::Job;
use super::links::Inputs;
use super::pending::PendingFile;
use super::sink::encode_still;
use crate::render::{Image, Scene};
use crate::source::{InUse, folder_of};

/// The output of a watch. A write that fails does not end the watch: the picture is kept,
/// and the write can be tried again.
pub struct LivePicture<'a> {
    job: &'a Job,
    path: PathBuf,
    in_use: InUse,
    /// The newest picture, encoded, until it is in its file.
    unwritten: Option<Vec<u8>>,
    has_had_picture: bool,
}

impl<'a> LivePicture<'a> {
    /// Fails if the job's output may not be written.
    pub fn new(job: &'a Job, in_use: InUse) -> Result<Self, Failure> {
        job.prepare(&in_use)?;
        Ok(Self {
            job,
            path: job.path_of(job.frames.start),
            in_use,
            unwritten: None,
            has_had_picture: false,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes a picture for [`Self::write`].
    pub fn set(&mut self, image: Image, scene: &Scene) -> Result<(), Failure> {
        if !self.has_had_picture {
            // Only now is it known which files the scene reads. If the very first scene
            // reads the output, then the command was wrong.
            self.job.prepare(&self.in_use)?;
            self.has_had_picture = true;
        }
        let bytes = encode_still(self.job.kind, image, self.job.encoding(scene))
            .map_err(|error| Failure::writing(&self.path, error))?;
        self.unwritten = Some(bytes);
        Ok(())
    }

    /// Writes the newest picture, unless that is done already. This does not wait for the
    /// disk, so that a save shows soon.
    pub fn write(&mut self) -> io::Result<()> {
        let Some(bytes) = &self.unwritten else {
            return Ok(());
        };
        std::fs::create_dir_all(folder_of(&self.path))?;
        // Any save may have made the scene read one more file.
        Inputs::new(self.in_use.paths()).protect_from(&self.path)?;
        PendingFile::with_bytes(&self.path, bytes)?.publish()?;
        self.unwritten = None;
        Ok(())
    }
}
