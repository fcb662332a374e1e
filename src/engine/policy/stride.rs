//! Chooses how long the steps of a tree are: as long as memory and prompt progress allow.

use super::terms::{Attempt, Ending};
use super::tuning::*;
use crate::limits::Work;

pub(super) struct Stride {
    /// The exponent of the longest step to try next.
    pub exponent: u32,
    /// Whether even one generation has failed to fit in the ordinary way.
    pub frugal: bool,
    /// The work on the current step by calls that were stopped.
    interrupted: Work,
}

impl Stride {
    pub fn new() -> Self {
        Self { exponent: FIRST_EXPONENT, frugal: false, interrupted: 0 }
    }

    pub fn stepped(&mut self, attempt: &Attempt, ending: Ending, work: Work, collections: u32) {
        if ending == Ending::Interrupted {
            self.interrupted += work;
            return;
        }
        let work = work + std::mem::take(&mut self.interrupted);
        let tried = attempt.length.span();
        self.frugal = ending == Ending::NoRoom && tried == 0;
        if ending != Ending::Done {
            self.exponent = tried.saturating_sub(RETREAT);
        } else if collections >= THRASHING_COLLECTIONS {
            self.exponent = tried.saturating_sub(1);
        } else if collections <= 1 && work < LONG_STEP {
            // A step of half the longest only aligns the next, so it must not hold that back.
            let was_long = tried >= self.exponent || (tried + 1 == self.exponent && work < LONG_STEP / 2);
            self.exponent = self.exponent.max(tried) + u32::from(was_long);
        } else if work > OVERLONG_STEP && tried > FIRST_EXPONENT {
            self.exponent = tried - 1;
        }
    }
}
