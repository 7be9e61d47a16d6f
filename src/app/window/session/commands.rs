//! Carries out what the user has asked for or set in the overlay.

use std::time::{Duration, Instant};

use super::{STATUS_DELAY, Session};
use crate::app::window::overlay::Command;
use crate::app::window::{save, screenshot};
use crate::source::shown;

impl Session {
    /// Does what the user has asked for, and the overlay cannot do by itself.
    pub(super) fn run_commands(&mut self) {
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
    pub(super) fn apply_settings(&mut self) {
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
        match save::save_values(&mut self.ui.tuning, &plan.facts, &self.request) {
            Ok(notice) => {
                self.ui.tell(notice);
                true
            }
            Err(cause) => {
                self.ui.tell(cause);
                false
            }
        }
    }

    fn save_and_close(&mut self) {
        if self.save_values() {
            // Otherwise, closing would warn of the values as unsaved.
            self.ui.tuning.reset_all();
            self.is_over = true;
        }
    }
}
