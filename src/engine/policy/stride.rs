//! Chooses how long the steps of a tree are.
//!
//! As a rule a longer step is cheaper for each generation, so steps grow as far as prompt progress
//! allows. But when memory is short, a long step has more moments in flight than the cache can hold.
//! And in two layers, it leaves more ships misfiled. There a change is undone if it was slower.

use super::terms::{Attempt, Obstacle, Recursion, Request};
use super::tuning::*;
use crate::engine::backoff::Backoff;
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
    work: f64,
    /// A change in either direction rests after it was undone.
    longer: Backoff,
    shorter: Backoff,
}

impl Stride {
    pub fn new() -> Self {
        Self::starting_at(FIRST_EXPONENT)
    }

    pub fn starting_at(exponent: u32) -> Self {
        Self {
            exponent,
            low_memory: false,
            interrupted: 0,
            last: None,
            work: 0.0,
            longer: Backoff::default(),
            shorter: Backoff::default(),
        }
    }

    pub fn stepped(
        &mut self,
        attempt: &Attempt,
        obstacle: Option<Obstacle>,
        work: Work,
        collections: u32,
        request: &Request,
    ) {
        let span = attempt.length.span();
        self.work += work as f64;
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
            self.exponent = span.saturating_sub(1);
            self.last = None;
            return;
        }
        self.exponent = self.exponent.max(span);
        let step =
            Past { recursion: attempt.recursion, span, pace: work as f64 / attempt.length.to_f64(), collections };
        if let Some(before) = self.last.replace(step)
            && span >= FIRST_EXPONENT
            && is_trial(step, before)
            && self.has_lost(step, before, work)
        {
            self.exponent = before.span;
            self.last = None;
        } else if work > OVERLONG_STEP && span > FIRST_EXPONENT || collections >= THRASHING_COLLECTIONS {
            self.exponent = span.saturating_sub(1);
        } else {
            self.change(step, work, request);
        }
    }

    /// Settles the trial of another length.
    fn has_lost(&mut self, step: Past, before: Past, work: Work) -> bool {
        let is_longer = step.span > before.span;
        // Threads share less of a shorter step in layers, so it must be clearly better.
        let handicap = if step.recursion == Recursion::Layers && !is_longer { WORSE_PACE.powi(2) } else { 1.0 };
        let ratio = handicap * step.pace / before.pace;
        let has_lost = ratio > WORSE_PACE;
        if has_lost {
            let backoff = if is_longer { &mut self.longer } else { &mut self.shorter };
            backoff.settle(self.work, work as f64 * (1.0 - 1.0 / ratio));
        }
        has_lost
    }

    /// Lengthens quick steps, and shortens those that lack memory or may have too many ships misfiled.
    fn change(&mut self, Past { recursion, span, collections, .. }: Past, work: Work, request: &Request) {
        let under_watch = LEAST_WATCHED_STEP + (WATCHED_STEP_SHARE * self.work) as Work;
        let long_step = if request.is_watched { under_watch.min(LONG_STEP) } else { LONG_STEP };
        let is_layered = recursion == Recursion::Layers;
        let may_be_misfiled = is_layered && !(request.may_share && work / 2 < LEAST_SHARED_LAYERS);
        if collections <= 1 && work < long_step && self.longer.is_due(self.work) {
            // A step of half the longest only aligns the next, so it must not hold that back.
            let is_easy = work < long_step / 2 && collections == 0 && !is_layered;
            let was_long = span >= self.exponent || (span + 1 == self.exponent && is_easy);
            self.exponent += u32::from(was_long);
        } else if (collections > 1 || may_be_misfiled) && span > FIRST_EXPONENT && self.shorter.is_due(self.work) {
            self.exponent = span - 1;
        }
    }
}

/// Whether a step is to be judged against one of twice or half its length before it, as memory or filing may slow it.
fn is_trial(step: Past, before: Past) -> bool {
    let is_comparable = step.recursion == before.recursion && step.span.abs_diff(before.span) == 1;
    let is_strained = step.recursion == Recursion::Layers || step.collections.max(before.collections) > 1;
    is_comparable && is_strained
}
