//! Chooses whether a tree is stepped as a lattice of metacells.
//!
//! A run with much work ahead is searched now and then for a pitch and a period. If it has them, the lattice is on trial
//! against the pace that ordinary steps had. It starts slowly, since every transition is new, and may then win by any
//! factor. So it runs on credit. What it has learnt outlasts a trial, and the next goes on from there.

use super::stride::Stride;
use super::terms::{Algorithm, Attempt, Facts, LEAST_TICKS_EXPONENT, Obstacle, Recursion, Request, Ticks};
use super::tuning::*;
use crate::engine::backoff::Backoff;
use crate::engine::length::Length;
use crate::limits::Work;

struct Trial {
    /// The work of a generation that the lattice has to beat. It also pays for the ordinary steps between ticks.
    pace_to_beat: f64,
    /// What this trial has lost against that pace.
    lost: f64,
    /// Its lengths are in ticks.
    stride: Stride,
}

#[derive(Default)]
pub(super) struct LatticeChooser {
    work: f64,
    /// Sums over the ordinary steps outside trials, in which the older count for less.
    recent_work: f64,
    recent_generations: f64,
    /// What searches and trials have lost, and gains have not paid back.
    lost: f64,
    /// The credit that the size of the lattice and of the job add.
    advance: f64,
    trial: Option<Trial>,
    /// The generations that ordinary steps must take before the next trial, to get past what ended the last.
    owed: f64,
    /// Follows a search that found nothing, and a trial that could not go on.
    backoff: Backoff,
    /// The count of work before which there is no search.
    next_search: f64,
}

/// Ordinary steps become free once a pattern has repeated, and then nothing pays a loss back. But a large lattice is a
/// machine that takes long to repeat.
fn advance(ticks: &Ticks, horizon: f64) -> f64 {
    let sure_ticks = (TICKS_PER_METACELL * ticks.metacells).min(horizon / ticks.period as f64);
    (CREDIT_PER_TICK * sure_ticks).min(MOST_ADVANCE)
}

impl LatticeChooser {
    /// The work of a generation in ordinary steps.
    fn pace(&self) -> f64 {
        self.recent_work / self.recent_generations.max(1.0)
    }

    /// What the lattice may have lost by now.
    fn credit(&self) -> f64 {
        self.advance + LATTICE_SHARE * self.work
    }

    fn credit_left(&self) -> f64 {
        self.credit() - self.lost
    }

    /// Whether a search or a trial could pay within this many generations.
    fn could_pay(&self, horizon: f64) -> bool {
        self.work > FIRST_SEARCH
            && self.credit_left() > LEAST_CREDIT_LEFT * self.credit()
            && self.pace() * horizon > CREDITS_AHEAD * self.credit()
    }

    /// The next attempt, unless that is to be an ordinary step. This many generations are expected.
    pub fn attempt(&mut self, facts: &Facts, request: &Request, horizon: f64) -> Option<Attempt> {
        let is_forced = request.algorithm == Algorithm::Lattice;
        if !facts.may_be_lattice || !(is_forced || request.algorithm == Algorithm::Auto) {
            return None;
        }
        self.advance = facts.ticks.map_or(0.0, |ticks| advance(&ticks, horizon));
        let may_start = (is_forced || self.could_pay(horizon)) && self.owed <= 0.0 && self.backoff.is_due(self.work);
        let attempt = |recursion, length, quota: f64| {
            let quota = if is_forced { Work::MAX } else { quota as Work };
            Attempt { length, recursion, quota, low_memory: false, least_margin: 0 }
        };
        let Some(Ticks { period, step_to_next, remaining, longest_step, .. }) = facts.ticks else {
            self.trial = None;
            let is_due = may_start && self.work >= self.next_search;
            return is_due
                .then(|| attempt(Recursion::LatticeSearch, Length::power_of_two(0), SEARCH_SHARE * self.work));
        };
        let longest_step = longest_step?;
        if self.trial.is_none() && may_start && (is_forced || remaining >= LEAST_TRIAL_TICKS) {
            let stride = Stride::starting_at(LEAST_TICKS_EXPONENT);
            self.trial = Some(Trial { pace_to_beat: self.pace(), lost: 0.0, stride });
        }
        let (Some(trial), None) = (&self.trial, step_to_next) else { return None };
        let length = longest_step.within(trial.stride.exponent.max(LEAST_TICKS_EXPONENT));
        let at_old_pace = trial.pace_to_beat * length.to_f64() * period as f64;
        Some(attempt(Recursion::Lattice { period }, length, at_old_pace + self.credit_left()))
    }

    /// The longest ordinary step, which during a trial goes no further than the start of a tick.
    pub fn longest_step(&self, facts: &Facts) -> Length {
        match facts.ticks {
            Some(Ticks { step_to_next: Some(step), longest_step: Some(_), .. }) if self.trial.is_some() => step,
            _ => facts.longest_step,
        }
    }

    /// It is told of ordinary steps too.
    pub fn stepped(
        &mut self,
        attempt: &Attempt,
        obstacle: Option<Obstacle>,
        work: Work,
        collections: u32,
        request: &Request,
    ) {
        self.work += work as f64;
        let generations = if obstacle.is_none() { attempt.generations().to_f64().min(f64::MAX) } else { 0.0 };
        if attempt.recursion == Recursion::LatticeSearch {
            return self.searched(obstacle, work as f64);
        }
        let Some(trial) = &mut self.trial else { return self.stepped_outside_trial(generations, work as f64) };
        let loss = work as f64 - trial.pace_to_beat * generations;
        trial.lost += loss;
        self.lost = (self.lost + loss).max(0.0);
        if let Recursion::Lattice { period } = attempt.recursion {
            trial.stride.stepped(attempt, obstacle, work, collections, request);
            // Until then, ever shorter steps lead up to the tick that is in the way.
            let is_shortest = attempt.length.span() == LEAST_TICKS_EXPONENT;
            match obstacle {
                None | Some(Obstacle::Interrupted | Obstacle::WrongGuess) => {}
                Some(Obstacle::OverQuota) => self.trial = None,
                Some(_) if is_shortest => {
                    self.backoff.settle(self.work, trial.lost);
                    self.owed = (period << LEAST_TICKS_EXPONENT) as f64;
                    self.trial = None;
                }
                Some(_) => {}
            }
        }
        if request.algorithm == Algorithm::Auto && self.credit_left() < 0.0 {
            self.trial = None;
        }
    }

    fn searched(&mut self, obstacle: Option<Obstacle>, work: f64) {
        self.lost += work;
        if obstacle.is_some_and(|obstacle| obstacle != Obstacle::Interrupted) {
            self.backoff.settle(self.work, work);
            self.next_search = SEARCH_SPACING * self.work;
        }
    }

    fn stepped_outside_trial(&mut self, generations: f64, work: f64) {
        self.owed -= generations;
        let kept = (-work / (RECENT_SHARE * self.work.max(1.0))).exp();
        self.recent_work = kept * self.recent_work + work;
        self.recent_generations = (kept * self.recent_generations + generations).min(f64::MAX);
    }
}
