//! The pinned version: an earlier scene that goes on being drawn, for comparison.

use std::sync::Arc;
use std::time::Duration;

use crate::diagnostic::Result;
use crate::render::{Loaded, Player, Renderer, Step};
use crate::scene::plan::Frame;

pub struct Pinned {
    loaded: Arc<Loaded>,
    /// It has its own copy of feedback and storage.
    pub renderer: Renderer,
}

impl Pinned {
    /// Pins the player's scene. None while there is no scene, or only a preview of it:
    /// a pin waits for the exact shader.
    pub fn of(player: &Player) -> Option<Self> {
        let loaded = player.loaded()?;
        if !loaded.scene.is_exact() {
            return None;
        }
        Some(Self {
            loaded: loaded.clone(),
            renderer: player.renderer.fork(),
        })
    }

    /// See [`Renderer::draw`].
    pub fn draw(&mut self, frame: &Frame, step: Step) -> Result<()> {
        self.renderer.draw(&self.loaded.scene, frame, step)
    }

    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.renderer.target(self.loaded.scene.plan.screen)
    }

    /// The GPU time of each pass.
    pub fn times(&self) -> &[Option<Duration>] {
        self.renderer.times()
    }
}
