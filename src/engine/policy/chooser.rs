//! Chooses between cubes and squares when memory is short.
//!
//! With room to spare, cubes are faster. But either may be the one whose useful memos fit under a
//! tight cap. So after many collections the other gets a trial, and the faster one stays.

use super::terms::{Attempt, Obstacle, Recursion};
use super::tuning::*;
use crate::engine::backoff::Backoff;
use crate::limits::Work;

#[derive(Default)]
pub(super) struct RecursionChooser {
    pub prefers_squares: bool,
    /// During a trial, the work that a generation took before it.
    pace_to_beat: Option<f64>,
    turn: Turn,
    work: f64,
    /// That of whichever recursion is not preferred.
    rival: Backoff,
}

/// What has happened since the pace was last judged.
#[derive(Default)]
struct Turn {
    collections: u32,
    /// These are counted from the first collection on, as a cache is cold until then.
    work: f64,
    generations: f64,
}

impl RecursionChooser {
    pub fn stepped(&mut self, attempt: &Attempt, obstacle: Option<Obstacle>, work: Work, collections: u32) {
        self.work += work as f64;
        let preferred = if self.prefers_squares { Recursion::Squares } else { Recursion::Cubes };
        if attempt.recursion != preferred || attempt.length.exponent < SHORT_STEP_EXPONENT {
            return;
        }
        let turn = &mut self.turn;
        if turn.collections > 0 || collections > RIVAL_TRIAL {
            turn.work += work as f64;
            turn.generations += if obstacle.is_none() { attempt.length.to_f64() } else { 0.0 };
        }
        turn.collections += collections;
        let collections_in_turn = if self.pace_to_beat.is_some() { RIVAL_TRIAL } else { COLLECTIONS_BEFORE_TRIAL };
        if turn.work == 0.0 || turn.collections < collections_in_turn {
            return;
        }
        let Turn { work, generations, .. } = std::mem::take(turn);
        let pace = work / generations;
        let Some(pace_to_beat) = self.pace_to_beat.take() else {
            if self.rival.is_due_against(self.work, pace) {
                self.pace_to_beat = Some(pace);
                self.prefers_squares = !self.prefers_squares;
            }
            return;
        };
        // Whichever wins, a cache was lost, and it takes about a trial to fill one.
        self.rival.settle_against(self.work, work, pace.min(pace_to_beat));
        if pace > pace_to_beat {
            self.prefers_squares = !self.prefers_squares;
        }
    }
}
