//! Chooses whether a tree is stepped in two layers.
//!
//! Opposing streams are a reason for a short trial, and the layers stay for as long as they are
//! clearly faster than the plain tree was.

use super::tuning::*;
use crate::limits::Work;

struct Trial {
    /// The work of a generation on the plain tree.
    plain_pace: f64,
    /// The count of work from which the layers are judged.
    warm_at: f64,
}

#[derive(Default)]
pub(super) struct Layering {
    work: f64,
    /// The work of a generation in the last step.
    pace: f64,
    /// The count of work at which to look for streams again.
    next_look: f64,
    trial: Option<Trial>,
}

impl Layering {
    pub fn is_on(&self) -> bool {
        self.trial.is_some()
    }

    fn warm_up(&self) -> f64 {
        LEAST_WARM_UP + WARM_UP_SHARE * self.work
    }

    pub fn wants_look(&self, horizon: f64) -> bool {
        !self.is_on()
            && self.work > self.next_look.max(FIRST_LOOK)
            && self.pace * horizon > WARM_UPS_AHEAD * self.warm_up()
    }

    pub fn looked(&mut self, opposed_share: f64) {
        self.next_look = self.work + (self.work / 2.0).min(MOST_BETWEEN_LOOKS) + LEAST_BETWEEN_LOOKS;
        if opposed_share > LEAST_OPPOSED_SHARE {
            self.trial = Some(Trial { plain_pace: self.pace, warm_at: self.work + self.warm_up() });
        }
    }

    pub fn stepped(&mut self, generations: f64, work: Work) {
        self.work += work as f64;
        self.pace = work as f64 / generations;
        if let Some(trial) = &self.trial
            && self.work > trial.warm_at
            && self.pace > LAYERED_PACE * trial.plain_pace
        {
            self.trial = None;
            self.next_look = FAILED_TRIAL_DELAY * self.work;
        }
    }
}
