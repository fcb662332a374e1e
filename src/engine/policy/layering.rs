//! Chooses whether a tree is stepped in two layers.
//!
//! Opposing streams are a reason for a short trial, and the layers stay for as long as they are
//! clearly faster than the plain tree was.

use super::terms::{Attempt, Obstacle, Recursion};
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
    /// The work of a generation in the last step that was long enough for layers.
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

    pub fn is_look_due(&self) -> bool {
        self.work >= self.next_look
    }

    /// Whether a trial could start, and would have this many generations to pay for itself in.
    pub fn wants_look(&self, horizon: f64) -> bool {
        !self.is_on()
            && self.is_look_due()
            && self.work > FIRST_LOOK
            && self.pace * horizon > WARM_UPS_AHEAD * self.warm_up()
    }

    pub fn looked(&mut self, opposed_share: f64) {
        self.next_look = self.work + (self.work / 2.0).min(MOST_BETWEEN_LOOKS) + LEAST_BETWEEN_LOOKS;
        if opposed_share > LEAST_OPPOSED_SHARE {
            self.trial = Some(Trial { plain_pace: self.pace, warm_at: self.work + self.warm_up() });
        }
    }

    /// The work after which a step in layers has shown them to be slower.
    pub fn quota(&self, generations: f64) -> Work {
        self.trial.as_ref().map_or(Work::MAX, |trial| (trial.plain_pace * generations + self.warm_up()) as Work)
    }

    pub fn stepped(&mut self, attempt: &Attempt, obstacle: Option<Obstacle>, work: Work) {
        self.work += work as f64;
        if obstacle == Some(Obstacle::Interrupted) || attempt.length.exponent < LEAST_CUBE_EXPONENT {
            return;
        }
        if obstacle.is_none() {
            self.pace = work as f64 / attempt.length.to_f64();
        }
        let has_failed = |trial: &Trial| {
            obstacle.is_some() || (self.work > trial.warm_at && self.pace > LAYERED_PACE * trial.plain_pace)
        };
        if attempt.recursion == Recursion::Layers && self.trial.as_ref().is_some_and(has_failed) {
            self.trial = None;
            self.next_look = FAILED_TRIAL_DELAY * self.work;
        }
    }
}
