//! When to draw. This reads no clock: each method is given the time.

use std::time::{Duration, Instant};

/// How long an update waits for a Wayland compositor to ask for a frame. After that, the
/// window is taken to be out of sight.
const REDRAW_PATIENCE: Duration = Duration::from_millis(50);

/// The refresh rate that is assumed for a screen which reports none, or too low a rate to
/// be true.
const USUAL_HERTZ: f64 = 60.0;
const LEAST_MILLIHERTZ: u32 = 10_000;

/// The frame rate to keep under when the user has set no cap. It is a little over the
/// screen's rate, so that vertical sync sets the pace wherever there is one.
pub fn fps_for_screen(refresh_millihertz: Option<u32>) -> f64 {
    let hertz = match refresh_millihertz {
        Some(rate) if rate > LEAST_MILLIHERTZ => f64::from(rate) / 1000.0,
        _ => USUAL_HERTZ,
    };
    hertz * 1.05
}

/// The time of one frame that is being drawn.
#[derive(Clone, Copy)]
pub struct FrameTime {
    pub start: Instant,
    /// The least time from one frame of an animation to the next.
    pub interval: Duration,
}

#[derive(Default)]
pub struct Pacing {
    /// When to ask the window system for a redraw.
    next_redraw: Option<Instant>,
    /// When an update that waits for a redraw is drawn offscreen instead.
    offscreen_deadline: Option<Instant>,
    /// When the animation last moved on by a frame.
    last_advance: Option<Instant>,
}

impl Pacing {
    /// Plans a redraw, unless an earlier one is planned. [`Duration::MAX`] means never.
    pub fn redraw_after(&mut self, now: Instant, delay: Duration) {
        if let Some(time) = now.checked_add(delay) {
            self.redraw_at(time);
        }
    }

    fn redraw_at(&mut self, time: Instant) {
        self.next_redraw = earlier(self.next_redraw, Some(time));
    }

    /// Whether the planned redraw is due. If so, it is no longer planned.
    pub fn take_due_redraw(&mut self, now: Instant) -> bool {
        self.next_redraw.take_if(|time| *time <= now).is_some()
    }

    /// When the event loop must wake, even if no event comes.
    pub fn next_wake(&self) -> Option<Instant> {
        earlier(self.next_redraw, self.offscreen_deadline)
    }

    /// Notes that an update waits for the compositor to ask for a frame.
    pub fn await_redraw(&mut self, now: Instant) {
        self.offscreen_deadline.get_or_insert(now + REDRAW_PATIENCE);
    }

    pub fn is_awaiting_redraw(&self) -> bool {
        self.offscreen_deadline.is_some()
    }

    pub fn is_redraw_overdue(&self, now: Instant) -> bool {
        self.offscreen_deadline
            .is_some_and(|deadline| deadline <= now)
    }

    pub fn stop_awaiting_redraw(&mut self) {
        self.offscreen_deadline = None;
    }

    /// Whether the animation may move on in this frame. Input brings frames of its own,
    /// and those must not take an animation past the frame cap.
    pub fn may_advance(&self, frame: FrameTime) -> bool {
        self.next_advance(frame).is_none()
    }

    /// When the animation may move on, if that is later than this frame.
    fn next_advance(&self, frame: FrameTime) -> Option<Instant> {
        let next = self.last_advance? + frame.interval;
        (next > frame.start).then_some(next)
    }

    pub fn note_advance(&mut self, frame: FrameTime) {
        self.last_advance = Some(frame.start);
    }

    /// Lets the very next frame move the animation on.
    pub fn restart_animation(&mut self) {
        self.last_advance = None;
    }

    /// Plans the frame after this one, for a picture that is moving.
    pub fn redraw_for_motion(&mut self, frame: FrameTime) {
        let after_interval = frame.start + frame.interval;
        self.redraw_at(self.next_advance(frame).unwrap_or(after_interval));
    }

    /// Plans the redraw that the overlay wants after `delay`, within the frame cap.
    pub fn redraw_for_overlay(&mut self, frame: FrameTime, now: Instant, delay: Duration) {
        if let Some(wanted) = now.checked_add(delay) {
            self.redraw_at(wanted.max(frame.start + frame.interval));
        }
    }
}

fn earlier(a: Option<Instant>, b: Option<Instant>) -> Option<Instant> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.min(b)),
        _ => a.or(b),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;

    /// The time, this many milliseconds into a test.
    fn at(milliseconds: u64) -> Instant {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        *START + Duration::from_millis(milliseconds)
    }

    /// A frame under a cap of 50 frames a second.
    fn frame_at(milliseconds: u64) -> FrameTime {
        FrameTime {
            start: at(milliseconds),
            interval: Duration::from_millis(20),
        }
    }

    #[test]
    fn a_still_window_never_wakes() {
        let mut pacing = Pacing::default();
        pacing.redraw_for_overlay(frame_at(0), at(1), Duration::MAX);
        assert_eq!(pacing.next_wake(), None);
    }

    #[test]
    fn the_earliest_redraw_wins() {
        let mut pacing = Pacing::default();
        for delay in [30, 10, 20] {
            pacing.redraw_after(at(0), Duration::from_millis(delay));
        }
        assert_eq!(pacing.next_wake(), Some(at(10)));
    }

    #[test]
    fn a_redraw_is_due_once() {
        let mut pacing = Pacing::default();
        pacing.redraw_after(at(0), Duration::from_millis(10));
        assert!(!pacing.take_due_redraw(at(9)));
        assert!(pacing.take_due_redraw(at(10)));
        assert!(!pacing.take_due_redraw(at(11)));
    }

    #[test]
    fn input_does_not_take_an_animation_past_the_cap() {
        let mut pacing = Pacing::default();
        pacing.note_advance(frame_at(0));
        assert!(!pacing.may_advance(frame_at(19)));
        assert!(pacing.may_advance(frame_at(20)));
    }

    #[test]
    fn input_does_not_delay_an_animation() {
        let mut pacing = Pacing::default();
        pacing.note_advance(frame_at(0));
        pacing.redraw_for_motion(frame_at(15));
        assert_eq!(pacing.next_wake(), Some(at(20)));
    }

    #[test]
    fn a_flight_through_a_still_scene_keeps_to_the_cap() {
        let mut pacing = Pacing::default();
        pacing.note_advance(frame_at(0));
        pacing.redraw_for_motion(frame_at(500));
        assert_eq!(pacing.next_wake(), Some(at(520)));
    }

    #[test]
    fn the_overlay_keeps_to_the_cap() {
        let mut pacing = Pacing::default();
        pacing.redraw_for_overlay(frame_at(0), at(3), Duration::ZERO);
        assert_eq!(pacing.next_wake(), Some(at(20)));
    }

    #[test]
    fn a_reset_shows_in_the_next_frame() {
        let mut pacing = Pacing::default();
        pacing.note_advance(frame_at(0));
        pacing.restart_animation();
        assert!(pacing.may_advance(frame_at(1)));
    }

    #[test]
    fn later_updates_do_not_prolong_the_wait_for_the_compositor() {
        let mut pacing = Pacing::default();
        pacing.await_redraw(at(0));
        pacing.await_redraw(at(40));
        assert_eq!(pacing.next_wake(), Some(at(50)));
        assert!(!pacing.is_redraw_overdue(at(49)));
        assert!(pacing.is_redraw_overdue(at(50)));
    }

    #[test]
    fn an_unlikely_refresh_rate_is_not_believed() {
        assert_eq!(fps_for_screen(Some(0)), fps_for_screen(Some(60_000)));
        assert!(fps_for_screen(Some(144_000)) > 144.0);
    }
}
