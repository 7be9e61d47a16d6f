//! The one picture that `--watch` writes again and again. A write that fails is tried again, and ends nothing.

use std::path::PathBuf;

use super::links::Inputs;
use super::{Draft, Encoding, Failure, Job, sink};
use crate::render::{Image, Scene};
use crate::source::{InUse, folder_of};

pub struct LivePicture<'a> {
    job: &'a Job,
    path: PathBuf,
    in_use: InUse,
    /// The newest picture, until it is in its file.
    unwritten: Option<Vec<u8>>,
    has_had_picture: bool,
}

impl<'a> LivePicture<'a> {
    /// Fails if the output is no place to write to.
    pub fn new(job: &'a Job, in_use: InUse) -> Result<Self, Failure> {
        let path = job.path_of(job.frames.start);
        job.prepare(&in_use)?;
        Ok(Self {
            job,
            path,
            in_use,
            unwritten: None,
            has_had_picture: false,
        })
    }

    /// Takes a picture for [`Self::write`]. If the very first scene reads the output, the command was wrong.
    pub fn set(&mut self, image: Image, scene: &Scene) -> Result<(), Failure> {
        if !self.has_had_picture {
            self.job.prepare(&self.in_use)?;
            self.has_had_picture = true;
        }
        let encoding = Encoding::of(&scene.plan, self.job.transparent);
        let bytes = sink::still(self.job.kind, image, encoding)
            .map_err(|error| Failure::writing(&self.path, error))?;
        self.unwritten = Some(bytes);
        Ok(())
    }

    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    /// Writes the newest picture, if that is still to do. It does not wait for the disk, so that a save shows soon.
    pub fn write(&mut self) -> std::io::Result<()> {
        let Some(bytes) = &self.unwritten else {
            return Ok(());
        };
        std::fs::create_dir_all(folder_of(&self.path))?;
        // Any save may have made the scene read one more file.
        Inputs::new(self.in_use.paths()).protect_from(&self.path)?;
        Draft::with(&self.path, bytes)?.publish()?;
        self.unwritten = None;
        Ok(())
    }
}
