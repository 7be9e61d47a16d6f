//! One frame of the window: the picture, the overlay, and when the next frame is due.

use std::time::{Duration, Instant};

use super::{STATUS_DELAY, Session};
use crate::app::window::clock::Motion;
use crate::app::window::frame::{Sizes, next_frame};
use crate::app::window::overlay::{self, Patch};
use crate::app::window::pacing::{FrameTime, fps_for_screen};
use crate::app::window::present::Layers;
use crate::app::window::probe;
use crate::app::window::scene_info::scene_info;
use crate::render::Step;
use crate::scene::plan::Plan;

/// Where a frame is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Destination {
    Window,
    /// The frame is drawn only to learn whether the scene works.
    Offscreen,
}

impl Session {
    pub(super) fn draw(&mut self, destination: Destination) {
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
        // After a lost device, this frame's events wait until there is a new one.
        if !self.is_device_lost() {
            self.report_frame();
            self.run_commands();
        }
    }

    /// The time of a reload is known only once its frame is out, so the status line needs
    /// one more frame to show it.
    fn report_frame(&mut self) {
        let old_reload = self.player.last_reload;
        self.report();
        if self.player.last_reload != old_reload {
            self.pacing.redraw_after(Instant::now(), STATUS_DELAY);
        }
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
        let mut step = Step::Repeat;
        if self.pacing.may_advance(time) && clock.tick(time.start, Motion::of(plan)) {
            step = Step::Next;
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
