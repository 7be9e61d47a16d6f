//! One compile, on its way to a thread and back.

use std::sync::Arc;

use super::{Key, Plan};
use crate::diagnostic::{Diagnostic, Result};

/// One compile of one pass.
pub struct Job<P> {
    pub plan: Arc<P>,
    pub pass: usize,
    pub task: Task,
    /// The program that is wanted.
    pub key: Key,
    pub(super) device: DeviceNumber,
}

/// Why a program is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// A save waits for the exact program.
    Exact,
    /// A save waits, and takes a preview in place of the exact program if that is sooner.
    Soonest,
    /// Nothing may wait for this compile, which runs at the lowest priority.
    Background,
}

impl<P: Plan> Job<P> {
    /// The job gave the pipeline of the program `key`: its own, or that of a preview.
    pub fn succeeded(&self, key: Key, pipeline: P::Pipeline) -> Compiled<P> {
        self.ended(key, Ok(pipeline))
    }

    pub fn failed(&self, error: Diagnostic) -> Compiled<P> {
        self.ended(self.key, Err(error))
    }

    fn ended(&self, key: Key, pipeline: Result<P::Pipeline>) -> Compiled<P> {
        Compiled {
            device: self.device,
            job_key: self.key,
            key,
            pipeline,
        }
    }
}

/// How a [`Job`] ended.
pub struct Compiled<P: Plan> {
    pub(super) device: DeviceNumber,
    pub(super) job_key: Key,
    /// The program that `pipeline` was compiled from.
    pub(super) key: Key,
    pub(super) pipeline: Result<P::Pipeline>,
}

/// Counts lost devices. What was made on one may still be on its way when the next is
/// in use, and is known by this number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct DeviceNumber(u64);

impl DeviceNumber {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
