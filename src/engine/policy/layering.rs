//! Chooses whether a tree is stepped in two layers.
//!
//! Opposing streams are a reason for a trial. The layers stay until they fall too far behind the pace that the plain
//! tree had.

use super::terms::{Attempt, Obstacle, Recursion};
use super::tuning::*;
use crate::engine::backoff::Backoff;
use crate::limits::Work;

struct Trial {
    /// The work of a generation that the layers have to beat.
    pace_to_beat: f64,
    /// What they have lost against that pace: in all, and since they were furthest ahead.
    lost: f64,
    behind: f64,
    /// The first step files the whole pattern and finds all its lanes, so it says little of the others.
    is_cold: bool,
}

#[derive(Default)]
pub(super) struct LayerChooser {
    work: f64,
    /// The work of a generation in the last step that was long enough for layers.
    pace: f64,
    /// A mean of that pace in which each step weighs as much as all before it.
    mean_pace: f64,
    /// The count of work at which to look for streams again.
    next_look: f64,
    trial: Option<Trial>,
    backoff: Backoff,
}

impl LayerChooser {
    pub fn is_on(&self) -> bool {
        self.trial.is_some()
    }

    /// How far layers may fall behind.
    fn stake(&self) -> f64 {
        LEAST_STAKE + STAKE_SHARE * self.work
    }

    pub fn is_look_due(&self) -> bool {
        self.work >= self.next_look
    }

    /// Whether streams on a new axis could join the layers, or a trial could start and pay within this many generations.
    pub fn wants_look(&self, horizon: f64) -> bool {
        let is_steady = self.pace > LEAST_STEADY_PACE * self.mean_pace;
        let could_pay = self.work > FIRST_LOOK && is_steady && self.pace * horizon > STAKES_AHEAD * self.stake();
        let is_due = self.backoff.is_due_against(self.work, self.pace);
        self.is_look_due() && (self.is_on() || (could_pay && is_due))
    }

    /// If a trial starts, returns the exponent of its first step, which would take about the stake without layers.
    /// In shorter steps the filing of ships would hide the gain, and a longer one could lose too much.
    pub fn looked(&mut self, opposed_share: f64) -> Option<u32> {
        self.next_look = self.work + (self.work / 2.0).min(MOST_BETWEEN_LOOKS) + LEAST_BETWEEN_LOOKS;
        if self.is_on() || opposed_share < LEAST_OPPOSED_SHARE {
            return None;
        }
        self.trial = Some(Trial { pace_to_beat: self.pace, lost: 0.0, behind: 0.0, is_cold: true });
        Some(((self.stake() / self.pace).log2() as u32).max(LEAST_CUBE_EXPONENT))
    }

    /// The work after which a step in layers has shown them to be slower.
    pub fn quota(&self, generations: f64) -> Work {
        let Some(trial) = &self.trial else { return Work::MAX };
        let stakes = if trial.is_cold { STAKES_FOR_FIRST_STEP } else { 1.0 };
        (trial.pace_to_beat * generations + stakes * self.stake()) as Work
    }

    pub fn stepped(&mut self, attempt: &Attempt, obstacle: Option<Obstacle>, work: Work) {
        let work = work as f64;
        let stake = self.stake();
        self.work += work;
        if obstacle == Some(Obstacle::Interrupted) || attempt.length.exponent < LEAST_CUBE_EXPONENT {
            return;
        }
        let generations = if obstacle.is_none() { attempt.length.to_f64() } else { 0.0 };
        if obstacle.is_none() {
            self.pace = work / generations;
            self.mean_pace = self.mean_pace.midpoint(self.pace);
        }
        let Some(trial) = self.trial.as_mut().filter(|_| attempt.recursion == Recursion::Layers) else { return };
        let loss = work - trial.pace_to_beat * generations;
        trial.lost += loss;
        if !std::mem::take(&mut trial.is_cold) {
            trial.behind = (trial.behind + loss).max(0.0);
        }
        if obstacle.is_some() || trial.behind > stake {
            self.backoff.settle_against(self.work, trial.lost, trial.pace_to_beat);
            self.trial = None;
            // The next trial needs a pace that the plain tree has had time to reach.
            self.next_look = self.work + stake;
        }
    }
}
