//! One open window. It passes events and the worker's updates between the window's parts,
//! and draws when they call for it.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

use super::clock::Motion;
use super::frame::{Sizes, next_frame};
use super::input::{InputState, Receiver};
use super::os_window::OsWindow;
use super::overlay::{self, Action, Command, Patch, UiState};
use super::pacing::{FrameTime, Pacing, fps_for_screen};
use super::picture::Picture;
use super::present::Layers;
use super::request::{FileKind, SentRequest};
use super::scene_info::scene_info;
use super::surface::Surface;
use super::{Options, probe, save, screenshot};
use crate::app::reporter::Reporter;
use crate::diagnostic::list;
use crate::render::{Player, Step};
use crate::scene::plan::{Plan, Request};
use crate::source::{Files, shown};

/// A change that shows only in the status line waits this long, so that it never delays a
/// picture.
const STATUS_DELAY: Duration = Duration::from_millis(100);

/// Where a frame is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    Window,
    /// The frame is drawn only to learn whether the scene works.
    Offscreen,
}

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

/// Opening and closing.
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

/// Updates from the worker.
impl Session {
    pub fn receive_updates(&mut self) {
        let old_diagnostics = self.player.diagnostics.clone();
        if self.player.receive() {
            self.picture.mark_stale();
        }
        if let Some(plan) = self.player.plan().cloned() {
            self.adjust_to(plan);
        }
        let must_draw = self.picture.is_stale()
            || self.player.diagnostics != old_diagnostics
            || self.pacing.is_awaiting_redraw();
        if must_draw {
            self.draw_update();
        } else {
            self.report();
            self.pacing.redraw_after(Instant::now(), STATUS_DELAY);
            self.apply_settings();
        }
    }

    fn adjust_to(&mut self, plan: Arc<Plan>) {
        if let Some(old) = &self.known_plan {
            if old.facts.framing != plan.facts.framing {
                self.input.reset_camera();
                self.picture.mark_stale();
            }
            if old.facts.shader != plan.facts.shader {
                self.window.set_title_for(&plan.facts.shader);
            }
        }
        let overruled = self.ui.tuning.merge(plan.facts.config.as_ref());
        if !overruled.is_empty() {
            let places = list(&overruled);
            self.ui
                .tell(format!("the file's {places} replaced the panel's"));
        }
        self.known_plan = Some(plan);
    }

    /// Draws without relying on a redraw event. A window that is out of sight may get no
    /// such event, and a save must still be drawn and reported.
    fn draw_update(&mut self) {
        if self.window.is_on_wayland() {
            // Wayland never says that a window is out of sight, and presenting to such a
            // window blocks until it is shown again. winit holds a redraw back until the
            // compositor wants a frame, so only then is it safe to present.
            self.window.request_redraw();
            self.pacing.await_redraw(Instant::now());
        } else {
            self.draw(Destination::Window);
        }
    }

    /// Draws an update for which the compositor has not asked in time. The redraw stays
    /// requested, and will show the picture when the window is back in sight.
    pub fn draw_if_overdue(&mut self) {
        if self.pacing.is_redraw_overdue(Instant::now()) {
            self.draw(Destination::Offscreen);
        }
    }

    /// Requests the redraw that is due, and says when the event loop must wake next.
    pub fn prepare_to_wait(&mut self) -> Option<Instant> {
        if self.pacing.take_due_redraw(Instant::now()) {
            self.window.request_redraw();
        }
        self.pacing.next_wake()
    }

    fn report(&mut self) {
        for notice in self.reporter.report(&mut self.player) {
            self.ui.show_notice(notice);
        }
    }
}

/// Events from the window, and the commands that follow from them.
impl Session {
    pub fn handle_event(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => return self.draw(Destination::Window),
            WindowEvent::CloseRequested => self.ask_to_close(),
            WindowEvent::Resized(_) => self.player.resized(),
            WindowEvent::Destroyed => self.is_over = true,
            WindowEvent::Occluded(is_occluded) => self.window.is_occluded = *is_occluded,
            WindowEvent::DroppedFile(path) => self.load(path),
            _ => {}
        }
        let receiver = self.offer_to_overlay(event);
        let plan = self.player.plan().map(Arc::as_ref);
        let pixels_per_point = self.window.pixels_per_point();
        self.input.handle(event, receiver, plan, pixels_per_point);
        self.run_commands();
        self.window.request_redraw();
    }

    /// Lets the shortcuts and then the widgets take an event, and says who has it.
    fn offer_to_overlay(&mut self, event: &WindowEvent) -> Receiver {
        if let Some(action) = self.shortcut(event) {
            self.input.take_back_shift();
            self.ui.act(action);
            return Receiver::Overlay;
        }
        let is_consumed = self.surface.offer_to_widgets(event);
        let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
        if is_consumed || (is_key && self.input.holds_command()) {
            Receiver::Overlay
        } else {
            Receiver::Scene
        }
    }

    fn shortcut(&self, event: &WindowEvent) -> Option<Action> {
        // A synthetic press is of a key that was already down when the focus came.
        let WindowEvent::KeyboardInput {
            event,
            is_synthetic: false,
            ..
        } = event
        else {
            return None;
        };
        if self.surface.widgets_want_keys() && !self.input.holds_command() {
            return None;
        }
        let plan = self.player.plan().map(Arc::as_ref);
        self.input.shortcut(event, plan)
    }

    fn ask_to_close(&mut self) {
        self.ui.act(Action::Close);
        if self.ui.asks_to_save {
            // A task bar can close a window that is out of sight, where nobody would see
            // the question.
            self.window.call_the_user();
        }
    }

    fn load(&mut self, path: &Path) {
        let name = shown(path);
        self.ui.tell(format!("loading {name}"));
        match FileKind::of(path) {
            Some(kind) => self.request.load(&self.player, kind, path.into()),
            None => self.ui.tell(format!(
                "{name} is not a shader, a config, a mesh or an image"
            )),
        }
    }

    /// Does what the user has asked for, and the overlay cannot do by itself.
    fn run_commands(&mut self) {
        for command in std::mem::take(&mut self.ui.commands) {
            match command {
                Command::ResetScene => {
                    self.picture.reset(&mut self.player);
                    self.pacing.restart_animation();
                }
                Command::ResetCamera => self.input.reset_camera(),
                Command::KeepCamera => self.keep_camera(),
                Command::Screenshot => self.save_screenshot(),
                Command::Save => {
                    self.save_values();
                }
                Command::SaveAndClose => self.save_and_close(),
                Command::Close => self.is_over = true,
            }
            self.picture.mark_stale();
            self.window.request_redraw();
        }
        self.apply_settings();
    }

    /// Passes what the user has set on to the worker and the window.
    fn apply_settings(&mut self) {
        let tweaks = self.ui.tuning.tweaks();
        self.request
            .update(&self.player, tweaks, self.ui.pass_to_probe());
        self.pin_or_unpin();
        self.window.set_mode(self.ui.mode);
    }

    fn pin_or_unpin(&mut self) {
        if self.ui.comparison.is_none() {
            self.picture.unpin();
        } else if self.picture.pinned().is_none() {
            // If there is nothing to pin yet, a later frame tries again.
            let is_pinned = self.picture.try_to_pin(&self.player);
            let delay = if is_pinned {
                Duration::ZERO
            } else {
                STATUS_DELAY
            };
            self.pacing.redraw_after(Instant::now(), delay);
        }
    }

    fn keep_camera(&mut self) {
        if let Some(plan) = self.player.plan() {
            self.ui.tuning.set_camera(&self.input.camera(plan));
            self.ui
                .tell("the camera is among the changed values; Ctrl+S saves them".into());
        }
    }

    fn save_screenshot(&mut self) {
        let notice = match screenshot::save(&mut self.player, self.picture.last_frame()) {
            Ok(path) => format!("saved {}", shown(&path)),
            Err(cause) => format!("no screenshot: {cause}"),
        };
        self.ui.tell(notice);
    }

    /// Says whether the values were saved.
    fn save_values(&mut self) -> bool {
        let Some(plan) = self.player.plan() else {
            return false;
        };
        let result = save::save_values(&mut self.ui.tuning, &plan.facts, &self.request);
        let is_saved = result.is_ok();
        let (Ok(notice) | Err(notice)) = result;
        self.ui.tell(notice);
        is_saved
    }

    fn save_and_close(&mut self) {
        if self.save_values() {
            // Otherwise, closing would warn of the values as unsaved.
            self.ui.tuning.reset_all();
            self.is_over = true;
        }
    }
}

/// Drawing.
impl Session {
    fn draw(&mut self, destination: Destination) {
        let time = FrameTime {
            start: Instant::now(),
            interval: self.frame_interval(),
        };
        self.pacing.stop_awaiting_redraw();
        let surface_size = self.surface.size();
        let window_size = self.window.size_or_last(surface_size);

        let mut is_moving = false;
        if let Some(plan) = self.player.plan().cloned() {
            self.input.fly(time.start, &plan);
            self.update_picture(&plan, window_size, time);
            is_moving = self.input.is_flying() || self.ui.clock.wants_frame(Motion::of(&plan));
        }
        if let Some(size) = surface_size
            && destination == Destination::Window
            && !self.window.is_occluded
        {
            let delay = self.present(size);
            self.pacing.redraw_for_overlay(time, Instant::now(), delay);
            if is_moving {
                self.pacing.redraw_for_motion(time);
            }
        }
        if self.is_device_lost() {
            // The events of this frame are reported once there is a new device.
            return;
        }
        let old_reload = self.player.last_reload;
        self.report();
        if self.player.last_reload != old_reload {
            self.pacing.redraw_after(Instant::now(), STATUS_DELAY);
        }
        self.run_commands();
    }

    fn frame_interval(&self) -> Duration {
        let fps = match self.ui.max_fps {
            Some(fps) => fps,
            None => fps_for_screen(self.window.refresh_millihertz()),
        };
        Duration::from_secs_f64(1.0 / fps)
    }

    /// Moves the clock on if that is due, and brings the picture up to date.
    fn update_picture(&mut self, plan: &Plan, window_size: [u32; 2], time: FrameTime) {
        let clock = &mut self.ui.clock;
        let is_due = self.pacing.may_advance(time) && clock.tick(time.start, Motion::of(plan));
        let step = if is_due { Step::Next } else { Step::Repeat };
        if is_due {
            self.pacing.note_advance(time);
        }
        let longest_side = self.player.gpu.capabilities.limits.max_texture_dimension_2d;
        let sizes = Sizes::new(window_size, self.ui.scale, longest_side);
        let frame = next_frame(plan, clock, &self.input, sizes);
        self.picture
            .update(&mut self.player, &mut self.ui, frame, step);
    }

    /// Shows the picture and the overlay, and says how soon they need another frame.
    fn present(&mut self, size: [u32; 2]) -> Duration {
        let patch = self.read_probe(size);
        let pinned = self.picture.pinned();
        let layers = Layers::of(&self.player, pinned, &self.ui);
        let scene = scene_info(&self.player, pinned, &self.input, patch.as_ref());

        // The overlay's widgets run after the picture was drawn, so what they change of
        // the picture needs another frame.
        let before = self.ui.picture_settings();
        let delay = self.surface.present(size, layers.as_ref(), |ui| {
            overlay::show(ui, &mut self.ui, &scene)
        });
        let after = self.ui.picture_settings();
        if after.wants_times != before.wants_times {
            self.picture.mark_stale();
        }
        if after == before {
            delay
        } else {
            Duration::ZERO
        }
    }

    fn read_probe(&mut self, window_size: [u32; 2]) -> Option<Patch> {
        if !self.ui.is_probing {
            return None;
        }
        probe::read_patch(&mut self.player, self.input.pointer()?, window_size)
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
