//! What goes into the reloader, and what comes out of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::job::DeviceNumber;
use super::{Compiled, Event, Plan};
use crate::diagnostic::Diagnostic;
use crate::source::{Changes, Snapshot};

/// Something that the reloader has to know.
pub enum Input<P: Plan> {
    Saved(Changes),
    Compiled(Compiled<P>),
    /// Something other than a file has changed what is to be built, such as a slider or a
    /// dropped file. `shader` is the main shader from now on.
    RequestEdited {
        shader: PathBuf,
    },
    /// A frame of this scene has reached the user.
    Drawn(Arc<Loaded<P::Scene>>),
    /// Drawing this scene failed.
    Refused {
        loaded: Arc<Loaded<P::Scene>>,
        error: Diagnostic,
        /// The events that would have said that it was applied.
        events: Vec<Event>,
    },
    /// The picture has a new size.
    Resized,
    /// All pipelines and scenes are void, and the next ones are made on a new device.
    DeviceLost,
}

/// What the reloader has found in one round.
pub struct Update<S> {
    /// The scene to draw. `None` leaves the scene as it is.
    pub loaded: Option<Arc<Loaded<S>>>,
    /// The diagnostics to show. `None` leaves them as they are.
    pub diagnostics: Option<Vec<Diagnostic>>,
    /// A save waits for a compile.
    pub compiling: bool,
    pub events: Vec<Event>,
}

/// A scene, and what it was made from.
#[derive(Debug)]
pub struct Loaded<S> {
    pub scene: S,
    pub(super) snapshot: Snapshot,
    /// How often the request had been edited.
    pub(super) revision: u64,
    pub(super) device: DeviceNumber,
}
