//! What is compiled in the background between saves, and when.

use std::time::{Duration, Instant};

use super::{Next, Reloader};
use crate::reload::pipelines::Wanted;
use crate::reload::{Executor, Plan};

/// Background compiles wait for the first frame of a save, and then for this long.
const BEFORE_PREVIEWS: Duration = Duration::from_millis(30);
/// While a preview draws, the user may be in a run of edits that it serves. A pause this
/// long is worth the exact pipelines.
const BEFORE_EXACT: Duration = Duration::from_millis(300);

impl<P: Plan> Reloader<P> {
    /// Starts a background compile if one is due, or says when one will be.
    pub(super) fn prepare_ahead(&mut self, executor: &mut impl Executor<P>, now: Instant) -> Next {
        if let Some(compiling) = &self.compiling {
            if compiling.previews_are_urgent {
                self.pipelines
                    .prepare(&compiling.keyed, Wanted::PreviewsAhead, executor, now);
            }
            return Next::Wait;
        }
        if !self.saves.is_empty() || self.pipelines.is_preparing() {
            return Next::Wait;
        }
        let Some(running) = &self.running else {
            return Next::Wait;
        };
        let Some(quiet_since) = self.quiet_since else {
            return Next::Wait;
        };

        let before_exact = if running.is_exact {
            BEFORE_PREVIEWS
        } else {
            BEFORE_EXACT
        };
        let steps = [
            (BEFORE_PREVIEWS, Wanted::PreviewsAhead),
            (before_exact, Wanted::Everything),
        ];
        for (pause, wanted) in steps {
            let due = quiet_since + pause;
            if now < due {
                return Next::WaitUntil(due);
            }
            if self
                .pipelines
                .prepare(&running.keyed, wanted, executor, now)
            {
                return Next::Wait;
            }
        }
        self.quiet_since = None;
        Next::Rest
    }
}
