//! When to try again what has failed: another recursion, a length of step, two layers, or sharing among threads.
//!
//! There is one rule for all. A choice rests for a multiple of all that its trials have lost, so they waste only a small
//! share of a run, however long that is. What it gains pays its losses back.

/// When a choice is tried again, its earlier trials have wasted at most one part in this many of the run.
const REST_FOR_EACH_LOSS: f64 = 32.0;
/// A trial says nothing once its winner has become this many times as slow, so the loser's rest ends.
const SLOWDOWN_FOR_NEW_TRIAL: f64 = 2.0;

/// Its clock is its owner's count of work.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Backoff {
    lost: f64,
    rests_until: f64,
    /// The work of a generation by which the last trial was won.
    winning_pace: f64,
}

impl Backoff {
    pub fn is_due(&self, now: f64) -> bool {
        now >= self.rests_until
    }

    /// The same, for trials that are [judged by pace](Self::settle_against). `pace` is the winner's present one.
    pub fn is_due_against(&self, now: f64, pace: f64) -> bool {
        self.is_due(now) || pace > SLOWDOWN_FOR_NEW_TRIAL * self.winning_pace
    }

    /// Like [`settle`](Self::settle), for a trial that was won at this pace.
    pub fn settle_against(&mut self, now: f64, loss: f64, winning_pace: f64) {
        self.settle(now, loss);
        self.winning_pace = winning_pace;
    }

    /// Ends a trial that took this much more than the usual choice would have. A gain is a negative loss.
    pub fn settle(&mut self, now: f64, loss: f64) {
        self.lost = (self.lost + loss).max(0.0);
        self.rest(now, if loss > 0.0 { REST_FOR_EACH_LOSS * self.lost } else { 0.0 });
    }

    /// Rests for a set time.
    pub fn rest(&mut self, now: f64, work: f64) {
        self.rests_until = now + work;
    }
}
