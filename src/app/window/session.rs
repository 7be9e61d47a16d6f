//! One open window: it routes input, and decides when and what to draw.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, OwnedDisplayHandle};
use winit::keyboard::ModifiersState;
use winit::window::{UserAttentionType, Window};

use super::overlay::{self, Action, Desk, Marks, PATCH_SIDE, Patch, Shown};
use super::present::Layers;
use super::screen::Screen;
use super::steering::{Steering, key_bit, latin_key};
use super::{Options, platform};
use crate::app::reporter::Reporter;
use crate::diagnostic::list;
use crate::render::{Downloader, Renderer};
use crate::render::{Loaded, Player};
use crate::scene::config::Tweak;
use crate::scene::plan::{Frame, Input, Plan, Request};
use crate::source::{Files, shown};

/// News that only the status line has waits this long, so that it never delays a picture.
pub(super) const STATUS_DELAY: Duration = Duration::from_millis(100);

/// How long news waits for a Wayland compositor to ask for a frame. After that the window is taken to be out of sight.
const REDRAW_PATIENCE: Duration = Duration::from_millis(50);

/// Whether a frame goes to the window, or is drawn only to learn how the scene fares.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    Window,
    Offscreen,
}

pub struct Session {
    pub is_over: bool,
    pub(super) player: Player,
    pub(super) screen: Screen,
    reporter: Reporter,
    pub(super) window: Arc<Window>,
    pub(super) display: OwnedDisplayHandle,
    pub(super) desk: Desk,
    pub(super) steering: Steering,
    pub(super) modifiers: ModifiersState,
    pub(super) pinned: Option<(Arc<Loaded>, Renderer)>,
    /// The plan that the desk and the camera have been adjusted to.
    pub(super) known_plan: Option<Arc<Plan>>,
    /// What the worker and the window have been told.
    pub(super) requested: (Vec<Tweak>, Option<String>),
    pub(super) window_mode: (bool, bool),
    pub(super) named_config: Option<PathBuf>,
    /// It came from `--mesh` or a drop, and so is not in the config.
    pub(super) has_own_mesh: bool,
    pub(super) last_frame: Option<Frame>,
    pub(super) is_stale: bool,
    pub(super) is_hidden: bool,
    pub(super) wake: Option<Instant>,
    is_on_wayland: bool,
    /// When news that waits for a redraw is drawn without one.
    news_deadline: Option<Instant>,
    /// The last size that was not empty. On Windows, a minimised window has no width and no height.
    last_size: [u32; 2],
}

impl Session {
    pub fn open(
        event_loop: &ActiveEventLoop,
        request: Request,
        files: Files,
        options: &Options,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, String> {
        let size = winit::dpi::LogicalSize::new(options.size[0], options.size[1]);
        let attributes = platform::window_attributes()
            .with_title(title(&request.shader))
            .with_inner_size(size);
        let window = Arc::new(
            event_loop
                .create_window(attributes)
                .map_err(|error| format!("cannot open a window: {error}"))?,
        );
        let display = event_loop.owned_display_handle();
        let screen = Screen::open(&window, &display, options.restriction.clone())?;
        let (gpu, named_config, has_own_mesh) = (
            screen.gpu.clone(),
            request.config.clone(),
            request.mesh.is_some(),
        );
        let request = Request {
            capabilities: gpu.capabilities.clone(),
            ..request
        };
        let is_on_wayland = platform::is_on_wayland(&window);
        let mut desk = Desk {
            fullscreen: options.fullscreen,
            can_be_on_top: !is_on_wayland,
            max_fps: options.max_fps,
            scale: options.scale,
            ..Desk::default()
        };
        if options.on_top {
            desk.act(Action::OnTop);
        }
        Ok(Self {
            is_over: false,
            reporter: Reporter::new(options.prints_events),
            player: Player::start(gpu, request, files, wake),
            screen,
            window,
            display,
            desk,
            steering: Steering::default(),
            modifiers: ModifiersState::empty(),
            pinned: None,
            known_plan: None,
            requested: (vec![], None),
            window_mode: (false, false),
            named_config,
            has_own_mesh,
            last_frame: None,
            is_stale: true,
            is_hidden: false,
            wake: None,
            is_on_wayland,
            news_deadline: None,
            last_size: options.size,
        })
    }

    pub fn close(self) {
        warn_of_unsaved(&self.desk);
    }

    pub(super) fn wake_in(&mut self, delay: Duration) {
        self.wake = self
            .wake
            .into_iter()
            .chain(Instant::now().checked_add(delay))
            .min();
    }

    pub fn next_wake(&mut self) -> Option<Instant> {
        if self.wake.take_if(|wake| *wake <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        self.wake.into_iter().chain(self.news_deadline).min()
    }

    /// The worker has sent something.
    pub fn receive(&mut self) {
        let diagnostics = self.player.diagnostics.clone();
        self.is_stale |= self.player.receive();
        if let Some(plan) = self.player.plan().cloned() {
            let old = self.known_plan.replace(plan.clone());
            if old
                .as_ref()
                .is_some_and(|old| old.facts.framing != plan.facts.framing)
            {
                (self.steering.moved, self.is_stale) = (None, true);
            }
            if old.is_some_and(|old| old.facts.shader != plan.facts.shader) {
                self.window.set_title(&title(&plan.facts.shader));
            }
            let overruled = self.desk.tuning.merge(plan.facts.config.as_ref());
            if !overruled.is_empty() {
                self.desk.tell(format!(
                    "the file's {} replaced the panel's",
                    list(&overruled)
                ));
            }
        }
        if self.is_stale || diagnostics != self.player.diagnostics || self.news_deadline.is_some() {
            return self.draw_news();
        }
        self.report();
        self.wake_in(STATUS_DELAY);
        self.sync();
    }

    /// A window that is out of sight may get no redraw, and a save must still be drawn and reported.
    fn draw_news(&mut self) {
        if !self.is_on_wayland {
            return self.draw(Destination::Window);
        }
        // Wayland never says that a window is out of sight, and presenting to one blocks until it is shown again.
        // winit holds a redraw back until the compositor wants a frame, so only then is it safe to present.
        self.window.request_redraw();
        self.news_deadline
            .get_or_insert(Instant::now() + REDRAW_PATIENCE);
    }

    /// The redraw stays requested, and shows the picture when the window is back.
    pub fn draw_overdue_news(&mut self) {
        if self
            .news_deadline
            .is_some_and(|deadline| deadline <= Instant::now())
        {
            self.draw(Destination::Offscreen);
        }
    }

    fn ask_to_close(&mut self) {
        self.desk.act(Action::Close);
        if self.desk.asks_to_save {
            // A task bar can close a window that is out of sight, where nobody would see the question.
            self.window.set_minimized(false);
            self.window
                .request_user_attention(Some(UserAttentionType::Informational));
        }
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => return self.draw(Destination::Window),
            WindowEvent::CloseRequested => self.ask_to_close(),
            WindowEvent::Resized(_) => self.player.resized(),
            WindowEvent::Destroyed => self.is_over = true,
            WindowEvent::Occluded(is_hidden) => self.is_hidden = *is_hidden,
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::DroppedFile(path) => self.load(path),
            _ => {}
        }
        let command = self.modifiers.control_key() || self.modifiers.super_key();
        let overlay = self.screen.input.egui_ctx();
        let is_typing = overlay.egui_wants_keyboard_input() || egui::Popup::is_any_open(overlay);
        let action = match event {
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } if event.state.is_pressed() && (command || !is_typing) => {
                // A key that the shader reads is the shader's.
                let is_taken = !command
                    && key_bit(event.physical_key)
                        .zip(self.player.plan())
                        .is_some_and(|(bit, plan)| plan.reads(|input| input == Input::Key(bit)));
                overlay::shortcut(&latin_key(event), command, event.repeat)
                    .filter(|_| !is_taken && !self.modifiers.alt_key())
            }
            _ => None,
        };
        let is_free = match action {
            Some(action) => {
                self.steering.take_back_shift();
                self.desk.act(action);
                false
            }
            None => {
                let is_command = command && matches!(event, WindowEvent::KeyboardInput { .. });
                !self
                    .screen
                    .input
                    .on_window_event(&self.window, event)
                    .consumed
                    && !is_command
            }
        };
        self.steering.handle(
            event,
            is_free,
            self.player.plan().map(|plan| &**plan),
            self.window.scale_factor() as f32,
        );
        self.carry_out();
        self.window.request_redraw();
    }

    fn draw(&mut self, destination: Destination) {
        let (now, size) = (Instant::now(), self.screen.size());
        self.news_deadline = None;
        self.last_size = size.unwrap_or(self.last_size);
        let interval = self.frame_interval();
        // Input brings frames of its own, which must not take an animation past the cap.
        let is_due = self
            .desk
            .last_tick
            .is_none_or(|last| now >= last + interval);
        let mut is_moving = false;
        if let Some(plan) = self.player.plan().cloned() {
            is_moving = self.steering.fly(now, &plan);
            self.draw_picture(&plan, self.last_size, now, is_due);
            is_moving |= self.desk.clock.wants_frame(plan.is_animated());
        }
        if let Some(size) = size
            && destination == Destination::Window
            && !self.is_hidden
        {
            let delay = self.present(size);
            self.wake_in(delay.max(interval.saturating_sub(now.elapsed())));
            if is_moving {
                self.wake_in(
                    (self
                        .desk
                        .last_tick
                        .filter(|last| now < *last + interval)
                        .unwrap_or(now)
                        + interval)
                        .saturating_duration_since(Instant::now()),
                );
            }
        }
        if self.player.gpu.is_lost() {
            // Its events wait for the new device.
            return;
        }
        let reload = self.player.last_reload;
        self.report();
        if reload != self.player.last_reload {
            self.wake_in(STATUS_DELAY);
        }
        self.carry_out();
    }

    fn frame_interval(&self) -> Duration {
        let screen_rate = || {
            self.window
                .current_monitor()?
                .refresh_rate_millihertz()
                .filter(|rate| *rate > 10_000)
                .map(|rate| f64::from(rate) / 1000.0)
        };
        // A little over the screen's rate, so that vertical sync sets the pace where there is one.
        Duration::from_secs_f64(
            1.0 / self
                .desk
                .max_fps
                .unwrap_or_else(|| screen_rate().unwrap_or(60.0) * 1.05),
        )
    }

    fn draw_picture(&mut self, plan: &Plan, window: [u32; 2], now: Instant, is_due: bool) {
        let advance = is_due && self.desk.clock.tick(now, plan.is_animated());
        if advance {
            self.desk.last_tick = Some(now);
        }
        let most = self.player.gpu.capabilities.limits.max_texture_dimension_2d;
        let size =
            window.map(|side| ((side as f32 * self.desk.scale).round() as u32).clamp(1, most));
        let clock = &self.desk.clock;
        let mut frame = Frame {
            seconds: clock.seconds,
            delta_seconds: clock.delta_seconds,
            ..Frame::at(clock.frame, 0.0, 1.0, size, self.steering.camera(plan))
        };
        if plan.reads(Input::is_pointer) {
            let stretch = Vec2::new(
                size[0] as f32 / window[0] as f32,
                size[1] as f32 / window[1] as f32,
            );
            (frame.pointer, frame.buttons) = (
                self.steering
                    .pointer
                    .map_or(frame.pointer, |pointer| pointer * stretch),
                self.steering.buttons,
            );
        }
        if plan.reads(|input| matches!(input, Input::Key(_) | Input::Arrows)) {
            frame.keys = self.steering.keys;
        }
        if advance || std::mem::take(&mut self.is_stale) || self.last_frame.as_ref() != Some(&frame)
        {
            self.is_stale = false;
            self.player.renderer.measure(self.desk.wants_times());
            self.player.draw(&frame, advance);
            if let Some((loaded, renderer)) = &mut self.pinned {
                renderer.measure(self.desk.wants_times());
                if let Err(error) = renderer.draw(&loaded.scene, &frame, advance) {
                    self.desk
                        .tell(format!("the pinned version is dropped: {}", error.message));
                    self.desk.act(Action::Pin);
                }
            }
            self.last_frame = Some(frame);
        }
    }

    fn present(&mut self, size: [u32; 2]) -> Duration {
        let (player, desk) = (&mut self.player, &mut self.desk);
        let exact = player
            .plan()
            .and_then(|plan| plan.probe)
            .and_then(|index| player.renderer.target(index));
        let patch = exact
            .zip(self.steering.pointer)
            .filter(|_| desk.probing)
            .and_then(|(exact, pointer)| {
                read_patch(
                    &mut player.downloader,
                    exact,
                    pointer / Vec2::new(size[0] as f32, size[1] as f32),
                )
            });
        let pinned = self
            .pinned
            .as_ref()
            .and_then(|(loaded, renderer)| renderer.target(loaded.scene.plan.screen));
        let layers = player.picture().map(|picture| Layers {
            picture,
            pinned: pinned
                .zip(desk.comparison)
                .map(|(pinned, comparison)| (pinned, comparison, desk.wipe)),
            exact: exact
                .map(|exact| (exact, desk.marks))
                .filter(|_| desk.marks != Marks::None),
        });
        let is_exact = player.scene().is_some_and(|scene| scene.is_exact());
        let shown = Shown {
            plan: player.plan().map(|plan| &**plan),
            camera: player.plan().map(|plan| self.steering.camera(plan)),
            diagnostics: &player.diagnostics,
            compiling: player.compiling,
            last_reload: player.last_reload,
            times: if is_exact {
                player.renderer.times()
            } else {
                &[]
            },
            pinned_times: self
                .pinned
                .as_ref()
                .map_or(&[], |(_, renderer)| renderer.times()),
            adapter: &player.gpu.name,
            patch: patch.as_ref(),
        };
        let before = (desk.clock.clone(), desk.scale, desk.wants_times());
        let delay = self
            .screen
            .present(size, layers.as_ref(), |ui| desk.ui(ui, &shown));
        self.is_stale |= before.2 != desk.wants_times();
        if before == (desk.clock.clone(), desk.scale, desk.wants_times()) {
            delay
        } else {
            Duration::ZERO
        }
    }

    pub fn has_lost_its_device(&self) -> bool {
        self.player.gpu.is_lost()
    }

    /// The same session on a new device.
    pub fn recover(mut self) -> Result<Self, String> {
        drop(self.screen);
        self.pinned = None;
        self.desk.comparison = None;
        let open = |restriction| {
            let screen = Screen::open(&self.window, &self.display, restriction)?;
            Ok((screen.gpu.clone(), screen))
        };
        let (player, screen) = self
            .player
            .recover(open)
            .inspect_err(|_| warn_of_unsaved(&self.desk))?;
        self.window.request_redraw();
        Ok(Self {
            player,
            screen,
            is_stale: true,
            ..self
        })
    }

    fn report(&mut self) {
        for notice in self.reporter.report(&mut self.player) {
            self.desk.show(notice);
        }
    }
}

fn warn_of_unsaved(desk: &Desk) {
    if !desk.tuning.is_empty() {
        log::warn!(
            "these values from the panel were not saved: {}",
            desk.tuning.describe()
        );
    }
}

fn title(shader: &Path) -> String {
    format!(
        "{} - wgslive",
        shown(Path::new(shader.file_name().unwrap_or_default()))
    )
}

/// The texels around a point that is given from 0 to 1.
fn read_patch(downloader: &mut Downloader, texture: &wgpu::Texture, at: Vec2) -> Option<Patch> {
    if at.min_element() < 0.0 || at.max_element() >= 1.0 {
        return None;
    }
    let sides = [texture.width(), texture.height()];
    let texel =
        [0, 1].map(|axis| ((at[axis] * sides[axis] as f32 + 1e-3) as u32).min(sides[axis] - 1));
    let size = sides.map(|side| side.min(PATCH_SIDE));
    let origin = [0, 1].map(|axis| {
        texel[axis]
            .saturating_sub(PATCH_SIDE / 2)
            .min(sides[axis] - size[axis])
    });
    let download = downloader.start(texture, origin, size).ok()?;
    Some(Patch {
        texel,
        origin,
        size,
        values: downloader.finish(download).ok()?.floats(),
    })
}
