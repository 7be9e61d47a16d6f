//! Takes in the worker's updates, and sees that each is drawn and reported.

use std::sync::Arc;
use std::time::Instant;

use super::draw::Destination;
use super::{STATUS_DELAY, Session};
use crate::diagnostic::list;
use crate::scene::plan::Plan;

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

    /// Brings the camera, the title and the panel into line with a new plan.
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

    /// Prints the news, and shows the notices among it in the window.
    pub(super) fn report(&mut self) {
        for notice in self.reporter.report(&mut self.player) {
            self.ui.show_notice(notice);
        }
    }
}
