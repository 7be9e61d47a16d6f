//! One open window. It passes events and the worker's updates between the window's parts,
//! and draws when they call for it.
//!
//! This file has the state, and opens and closes the window. `updates` takes what the
//! worker sends, `events` takes what the user does, `commands` carries out what the user
//! has asked for, and `draw` makes a frame.

mod commands;
mod draw;
mod events;
mod updates;

use std::sync::Arc;
use std::time::Duration;

use winit::event_loop::ActiveEventLoop;

use super::input::InputState;
use super::os_window::OsWindow;
use super::overlay::{Action, UiState};
use super::pacing::Pacing;
use super::picture::Picture;
use super::request::SentRequest;
use super::surface::Surface;
use super::{Options, save};
use crate::app::reporter::Reporter;
use crate::render::Player;
use crate::scene::plan::{Plan, Request};
use crate::source::Files;

/// A change that shows only in the status line waits this long, so that it never delays a
/// picture.
const STATUS_DELAY: Duration = Duration::from_millis(100);

pub struct Session {
    player: Player,
    surface: Surface,
    window: OsWindow,
    reporter: Reporter,
    ui: UiState,
    input: InputState,
    pacing: Pacing,
    request: SentRequest,
    picture: Picture,
    /// The plan that the title, the camera and the panel have been adjusted to.
    known_plan: Option<Arc<Plan>>,
    is_over: bool,
}

impl Session {
    /// `wake` is called from another thread when [`Self::receive_updates`] has work.
    pub fn open(
        event_loop: &ActiveEventLoop,
        mut request: Request,
        files: Files,
        options: &Options,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, String> {
        let window = OsWindow::open(event_loop, &request.shader, options.size)?;
        let surface = window.open_surface(options.restriction.clone())?;
        request.capabilities = surface.gpu.capabilities.clone();

        Ok(Self {
            request: SentRequest::new(&request),
            player: Player::start(surface.gpu.clone(), request, files, wake),
            surface,
            reporter: Reporter::new(options.prints_events),
            ui: initial_ui(options, &window),
            window,
            input: InputState::default(),
            pacing: Pacing::default(),
            picture: Picture::default(),
            known_plan: None,
            is_over: false,
        })
    }

    /// Whether the window is to be closed.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub fn close(self) {
        save::warn_of_unsaved(&self.ui.tuning);
    }

    pub fn is_device_lost(&self) -> bool {
        self.player.gpu.is_lost()
    }

    /// The same session on a new device.
    pub fn recover(mut self) -> Result<Self, String> {
        // Nothing may hold the lost device when the next one is opened.
        drop(self.surface);
        self.picture.unpin();
        self.ui.comparison = None;

        let recovered = self.player.recover(|restriction| {
            let surface = self.window.open_surface(restriction)?;
            Ok((surface.gpu.clone(), surface))
        });
        let (player, surface) =
            recovered.inspect_err(|_| save::warn_of_unsaved(&self.ui.tuning))?;
        self.picture.mark_stale();
        self.window.request_redraw();
        Ok(Self {
            player,
            surface,
            ..self
        })
    }
}

fn initial_ui(options: &Options, window: &OsWindow) -> UiState {
    let mut ui = UiState {
        can_be_on_top: !window.is_on_wayland(),
        max_fps: options.max_fps,
        scale: options.scale,
        ..UiState::default()
    };
    ui.mode.fullscreen = options.fullscreen;
    if options.on_top {
        ui.act(Action::ToggleOnTop);
    }
    ui
}
