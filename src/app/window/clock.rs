//! The time that shaders see.

use std::time::Instant;

const STEP_SECONDS: f64 = 1.0 / 60.0;

/// A simulation that is given a longer step than this tends to blow up.
const LONGEST_DELTA: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Clock {
    pub seconds: f64,
    pub delta_seconds: f64,
    pub frame: u64,
    pub paused: bool,
    pub speed: f64,
    pub loop_seconds: Option<f64>,
    /// Frames to make though it is paused.
    steps: u32,
    has_begun: bool,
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
            steps: 0,
            has_begun: false,
            last_tick: None,
        }
    }
}

impl Clock {
    pub fn reset(&mut self) {
        *self = Self {
            paused: self.paused,
            speed: self.speed,
            loop_seconds: self.loop_seconds,
            ..Self::default()
        };
    }

    pub fn step(&mut self) {
        (self.paused, self.steps) = (true, self.steps + 1);
    }

    /// Only the time goes back: feedback and storage cannot.
    pub fn step_back(&mut self) {
        (self.paused, self.seconds, self.frame) = (
            true,
            (self.seconds - STEP_SECONDS).max(0.0),
            self.frame.saturating_sub(1),
        );
    }

    pub fn wants_frame(&self, is_animated: bool) -> bool {
        !self.has_begun || self.steps > 0 || (is_animated && !self.paused)
    }

    /// Moves on to the frame that is about to be drawn, and says whether it is a new one.
    pub fn tick(&mut self, now: Instant, is_animated: bool) -> bool {
        let is_new = self.wants_frame(is_animated);
        let last = std::mem::replace(
            &mut self.last_tick,
            (is_animated && !self.paused).then_some(now),
        );
        if std::mem::replace(&mut self.has_begun, true) && is_new {
            let passed = last
                .filter(|_| self.steps == 0)
                .map_or(STEP_SECONDS, |last| (now - last).as_secs_f64() * self.speed);
            self.steps = self.steps.saturating_sub(1);
            (self.seconds, self.delta_seconds, self.frame) = (
                self.seconds + passed,
                passed.min(LONGEST_DELTA),
                self.frame + 1,
            );
            self.seconds = self
                .loop_seconds
                .map_or(self.seconds, |length| self.seconds.rem_euclid(length));
        }
        is_new
    }
}
