//! The time that shaders see.

use std::time::Instant;

use crate::scene::plan::Plan;

/// The length of a frame that the user steps by.
const STEP_SECONDS: f64 = 1.0 / 60.0;

/// A simulation that is given a longer step than this tends to blow up.
const LONGEST_DELTA_SECONDS: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Clock {
    pub seconds: f64,
    /// The time since the frame before.
    pub delta_seconds: f64,
    pub frame: u64,
    pub paused: bool,
    /// How many of the shader's seconds pass in a real second.
    pub speed: f64,
    /// The time goes back to zero when it reaches this.
    pub loop_seconds: Option<f64>,
    /// How many frames the user has asked for while the clock is paused.
    pending_steps: u32,
    /// Frame 0 has been drawn.
    has_begun: bool,
    /// When the last frame was drawn, if the clock was running then.
    last_tick: Option<Instant>,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            seconds: 0.0,
            delta_seconds: STEP_SECONDS,
            frame: 0,
            paused: false,
            speed: 1.0,
            loop_seconds: None,
            pending_steps: 0,
            has_begun: false,
            last_tick: None,
        }
    }
}

/// Whether a scene's picture changes from frame to frame by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Still,
    Animated,
}

impl Motion {
    pub fn of(plan: &Plan) -> Self {
        if plan.is_animated() {
            Self::Animated
        } else {
            Self::Still
        }
    }
}

impl Clock {
    /// Goes back to frame 0, and keeps the user's settings.
    pub fn reset(&mut self) {
        *self = Self {
            paused: self.paused,
            speed: self.speed,
            loop_seconds: self.loop_seconds,
            ..Self::default()
        };
    }

    /// Pauses, and asks for one more frame.
    pub fn step(&mut self) {
        self.paused = true;
        self.pending_steps += 1;
    }

    /// Pauses, and sets the time back by a frame. Feedback and storage cannot go back.
    pub fn step_back(&mut self) {
        self.paused = true;
        self.seconds = (self.seconds - STEP_SECONDS).max(0.0);
        self.frame = self.frame.saturating_sub(1);
    }

    /// Whether the next [`Self::tick`] will give a new frame.
    pub fn wants_frame(&self, motion: Motion) -> bool {
        !self.has_begun || self.pending_steps > 0 || self.is_running(motion)
    }

    /// Moves on to the frame that is about to be drawn, and says whether it is a new one.
    pub fn tick(&mut self, now: Instant, motion: Motion) -> bool {
        let is_new = self.wants_frame(motion);
        if is_new && self.has_begun {
            self.advance(now);
        }
        self.has_begun = true;
        self.last_tick = self.is_running(motion).then_some(now);
        is_new
    }

    fn is_running(&self, motion: Motion) -> bool {
        motion == Motion::Animated && !self.paused
    }

    fn advance(&mut self, now: Instant) {
        let passed = match self.last_tick {
            Some(last) if self.pending_steps == 0 => (now - last).as_secs_f64() * self.speed,
            _ => STEP_SECONDS,
        };
        self.pending_steps = self.pending_steps.saturating_sub(1);
        self.frame += 1;
        self.delta_seconds = passed.min(LONGEST_DELTA_SECONDS);
        self.seconds += passed;
        if let Some(length) = self.loop_seconds {
            self.seconds = self.seconds.rem_euclid(length);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;
    use std::time::Duration;

    use super::Motion::{Animated, Still};
    use super::*;

    /// The time, this many seconds into a test.
    fn at(seconds: u64) -> Instant {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        *START + Duration::from_secs(seconds)
    }

    /// A clock that has given its first frame.
    fn running() -> Clock {
        let mut clock = Clock::default();
        clock.tick(at(0), Animated);
        clock
    }

    #[test]
    fn the_first_frame_is_new_and_at_time_zero() {
        let mut clock = Clock::default();
        assert!(clock.tick(at(7), Animated));
        assert_eq!(clock.seconds, 0.0);
        assert_eq!(clock.frame, 0);
    }

    #[test]
    fn a_still_scene_gets_no_further_frame() {
        assert!(!running().tick(at(1), Still));
    }

    #[test]
    fn the_clock_keeps_its_speed_and_its_loop() {
        let mut clock = running();
        clock.speed = 2.0;
        clock.loop_seconds = Some(5.0);
        assert!(clock.tick(at(3), Animated));
        assert_eq!(clock.seconds, 1.0);
        assert_eq!(clock.frame, 1);
    }

    #[test]
    fn a_slow_frame_has_a_short_delta() {
        let mut clock = running();
        clock.tick(at(3), Animated);
        assert_eq!(clock.delta_seconds, LONGEST_DELTA_SECONDS);
    }

    #[test]
    fn a_step_gives_one_frame_of_fixed_length() {
        let mut clock = running();
        clock.step();
        assert!(clock.tick(at(3), Animated));
        assert!(!clock.tick(at(4), Animated));
        assert_eq!(clock.seconds, STEP_SECONDS);
    }

    #[test]
    fn the_length_of_a_pause_does_not_count() {
        let mut clock = running();
        clock.paused = true;
        clock.tick(at(1), Animated);
        clock.paused = false;
        clock.tick(at(9), Animated);
        assert_eq!(clock.seconds, STEP_SECONDS);
    }

    #[test]
    fn a_step_back_stops_at_zero() {
        let mut clock = running();
        clock.step_back();
        assert_eq!(clock.seconds, 0.0);
        assert_eq!(clock.frame, 0);
    }
}
