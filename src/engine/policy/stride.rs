//! Chooses how long the steps of a tree are.
//!
//! As a rule a longer step is cheaper for each generation, so steps grow as far as prompt progress
//! allows. But when memory is short, a long step has more moments in flight than the cache can hold.
//! And in two layers, it leaves more ships misfiled. There a change is undone if it was slower.

use super::terms::{Attempt, Obstacle, Recursion};
use super::tuning::*;
use crate::limits::Work;

/// A step that finished.
#[derive(Clone, Copy)]
struct Past {
    recursion: Recursion,
    span: u32,
    /// The work of a generation.
    pace: f64,
    collections: u32,
}

pub(super) struct Stride {
    /// The exponent of the longest step to try next.
    pub exponent: u32,
    /// Whether even one generation has failed to fit in the ordinary way.
    pub low_memory: bool,
    /// The work on the current step by calls that were stopped.
    interrupted: Work,
    last: Option<Past>,
    /// For this many more steps, the exponent stays.
    held_steps: u32,
}

impl Stride {
    pub fn new() -> Self {
        Self { exponent: FIRST_EXPONENT, low_memory: false, interrupted: 0, last: None, held_steps: 0 }
    }

    /// Shortens the steps by some doublings, but not to less than the first.
    pub fn retreat(&mut self, doublings: u32) {
        self.exponent = self.exponent.saturating_sub(doublings).max(FIRST_EXPONENT.min(self.exponent));
    }

    pub fn stepped(&mut self, attempt: &Attempt, obstacle: Option<Obstacle>, work: Work, collections: u32) {
        let span = attempt.length.span();
        if obstacle == Some(Obstacle::Interrupted) {
            self.interrupted += work;
            // What the step has found may not survive until it is taken up again, so it might never finish.
            if collections > 0 && attempt.recursion != Recursion::Squares {
                self.exponent = span.saturating_sub(1);
            }
            return;
        }
        let work = work + std::mem::take(&mut self.interrupted);
        self.low_memory = obstacle == Some(Obstacle::NoRoom) && span == 0;
        if obstacle.is_some() {
            self.exponent = span.saturating_sub(RETREAT);
            self.last = None;
            return;
        }
        self.exponent = self.exponent.max(span);
        let step =
            Past { recursion: attempt.recursion, span, pace: work as f64 / attempt.length.to_f64(), collections };
        if let Some(before) = self.last.replace(step)
            && span >= FIRST_EXPONENT
            && is_worse(step, before)
        {
            self.exponent = before.span;
            self.held_steps = HELD_STEPS;
            self.last = None;
        } else if work > OVERLONG_STEP && span > FIRST_EXPONENT || collections >= THRASHING_COLLECTIONS {
            self.exponent = span.saturating_sub(1);
        } else if self.held_steps > 0 {
            self.held_steps -= 1;
        } else if collections > 1 && span > FIRST_EXPONENT {
            self.exponent = span - 1;
        } else if collections <= 1 && work < LONG_STEP {
            // A step of half the longest only aligns the next, so it must not hold that back.
            let is_easy = work < LONG_STEP / 2 && collections == 0 && attempt.recursion != Recursion::Layers;
            let was_long = span >= self.exponent || (span + 1 == self.exponent && is_easy);
            self.exponent += u32::from(was_long);
        }
    }
}

/// Whether a step was slower than one of twice or half its length before it, for want of memory or of filing.
fn is_worse(step: Past, before: Past) -> bool {
    let is_comparable = step.recursion == before.recursion && step.span.abs_diff(before.span) == 1;
    let is_strained = step.recursion == Recursion::Layers || step.collections.max(before.collections) > 1;
    is_comparable && is_strained && step.pace > WORSE_PACE * before.pace
}
