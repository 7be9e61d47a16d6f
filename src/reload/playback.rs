//! The drawing side of a reload: which scene the next frame shows, and which events are
//! told once that frame is out.

use std::sync::Arc;

use super::job::DeviceNumber;
use super::{Event, Input, Loaded, Outcome, Plan};
use crate::diagnostic::Diagnostic;

/// A scene is *proven* once a frame of it has been drawn without fault. Until the newest
/// scene is, the last proven one is kept to go back to.
pub struct Playback<P: Plan> {
    current: Option<Arc<Loaded<P::Scene>>>,
    proven: Option<Arc<Loaded<P::Scene>>>,
    /// The events that have not been told.
    events: Vec<Event>,
    device: DeviceNumber,
}

impl<P: Plan> Default for Playback<P> {
    fn default() -> Self {
        Self {
            current: None,
            proven: None,
            events: vec![],
            device: DeviceNumber::default(),
        }
    }
}

impl<P: Plan> Playback<P> {
    /// The scene that the next frame tries.
    pub fn current(&self) -> Option<&Arc<Loaded<P::Scene>>> {
        self.current.as_ref()
    }

    pub fn proven(&self) -> Option<&Arc<Loaded<P::Scene>>> {
        self.proven.as_ref()
    }

    pub fn is_current_proven(&self) -> bool {
        match (&self.current, &self.proven) {
            (Some(current), Some(proven)) => Arc::ptr_eq(current, proven),
            _ => false,
        }
    }

    /// Takes in the scene and the events of an [`Update`](super::Update).
    pub fn accept(&mut self, loaded: Option<Arc<Loaded<P::Scene>>>, events: Vec<Event>) {
        if let Some(loaded) = loaded
            && loaded.device == self.device
        {
            self.current = Some(loaded);
        }
        for event in events {
            if event.is_applied() {
                self.supersede_saves_of_same_files(&event);
            }
            self.events.push(event);
        }
    }

    /// A save that was replaced before any frame showed it was never applied.
    fn supersede_saves_of_same_files(&mut self, newer: &Event) {
        for earlier in &mut self.events {
            if earlier.is_applied() && earlier.files == newer.files {
                earlier.outcome = Outcome::Superseded;
            }
        }
    }

    /// The current scene has been drawn, or is known to draw the same as the proven one.
    pub fn prove_current(&mut self) {
        self.proven.clone_from(&self.current);
    }

    /// Drawing the current scene failed, so the proven one takes its place. The result is
    /// for the reloader, which gives the saves that brought the scene a new outcome.
    pub fn refuse_current(&mut self, error: Diagnostic) -> Option<Input<P>> {
        if self.is_current_proven() {
            self.proven = None;
        }
        let loaded = self.current.take()?;
        self.current.clone_from(&self.proven);
        let events = self.events.extract_if(.., |event| event.is_applied());
        Some(Input::Refused {
            loaded,
            error,
            events: events.collect(),
        })
    }

    /// Drops all scenes of the lost device, and those that are still on their way. The
    /// current one is refused with `error`.
    pub fn lose_device(&mut self, error: Diagnostic) -> Option<Input<P>> {
        self.device = self.device.next();
        self.proven = None;
        self.refuse_current(error)
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}
