//! Finds the first generation from which the whole pattern repeats.
//!
//! A cycle is proved on exact cells. That there is none rests on one of three things, from the cheapest on: the pattern
//! later gets wider than it can have been, a few [witnesses](super::witness) show that it gets to be as never before, or
//! baby steps from the last generation meet none of the giant steps that lead to it.

use super::witness;
use crate::analysis::period::leaps::Leaps;
use crate::analysis::period::milestones::work_to_copy;
use crate::analysis::period::search::{Cycle, PeriodSearch};
use crate::engine::Observer;
use crate::error::{ErrorKind, Result};
use crate::limits::{MILLISECOND, Work};
use crate::number::Int;
use crate::tree::Snapshot;

/// A cycle that has begun by the last generation is always found if its period is at most this.
pub(crate) const SURE_PERIOD: u32 = 64;
/// Each time that the work has doubled, a look ahead for a period gets this share of it.
const LOOK_SHARE: f64 = 0.125;
const FIRST_LOOK: Work = 10 * MILLISECOND;
/// A look copies the cells several times, and takes a few steps, however little work it gets.
const COPIES_BEFORE_LOOK: Work = 256;
/// The last look gets this much more, in which a small pattern shows periods of thousands.
const LAST_LOOK: Work = 10 * MILLISECOND;
/// Work is given to leaps in this many turns, between which their strides can grow.
const TURNS: Work = 8;
/// The proofs that there is no cycle go on for about one part in this many of the run's length, and at least this far.
const BEYOND_PARTS: u32 = 8;
const LEAST_BEYOND: u32 = 1024;
/// Witnesses may take this many times the work so far, and this much more.
const WITNESS_SHARE: f64 = 3.0;
const LEAST_WITNESS_WORK: Work = 50 * MILLISECOND;
/// The most looks at earlier widths.
const MOST_WIDTHS: u32 = 256;

pub(crate) struct Settling<'a, 'pattern> {
    pub search: &'a mut PeriodSearch<'pattern>,
    pub last: &'a Int,
    /// No cycle with a period up to [`SURE_PERIOD`] has begun by this generation.
    pub proved_to: &'a mut Int,
}

impl Settling<'_, '_> {
    /// The cycle, if it begins by the last generation. `None` proves that none has come round by then.
    pub fn cycle(&mut self, observe: Observer<'_>) -> Result<Option<Cycle>> {
        let cycle = self.any_cycle(observe)?;
        let age = self.last - self.search.pattern.generation();
        Ok(cycle.filter(|cycle| cycle.start <= age))
    }

    fn any_cycle(&mut self, observe: Observer<'_>) -> Result<Option<Cycle>> {
        if let Some(cycle) = self.run(observe)? {
            return Ok(Some(cycle));
        }
        let cells = self.search.snapshot()?;
        self.search.milestones.note(&self.search.engine);
        if let Some(cycle) = self.look_ahead(LAST_LOOK + self.share_of_work(LOOK_SHARE), 0)? {
            return Ok(Some(cycle));
        }
        if self.has_widened(observe)? || self.has_witness()? {
            return Ok(None);
        }
        self.search.restart(&cells)?;
        match self.look_ahead(0, SURE_PERIOD)? {
            None => self.look_back(cells),
            found => Ok(found),
        }
    }

    /// A generation some way past the last, to which the run's steps lead without a change of their alignment.
    fn beyond(&self) -> Int {
        let age = self.last - self.search.pattern.generation();
        self.last + Int::power_of_two((age / BEYOND_PARTS).max(LEAST_BEYOND.into()).bits() - 1)
    }

    fn has_witness(&mut self) -> Result<bool> {
        // In tiles a watch costs a whole run, as giant steps do.
        if self.search.engine.is_in_tiles() {
            return Ok(false);
        }
        let cells = self.search.state_at(&self.beyond())?;
        let earlier = self.search.milestones.before(self.last).generation().clone();
        let end = self.last + SURE_PERIOD;
        let quota = LEAST_WITNESS_WORK + self.share_of_work(WITNESS_SHARE);
        match self.search.within_quota(quota, |search| witness::is_new(search, &cells, &end, earlier)) {
            Err(error) if matches!(error.kind(), ErrorKind::Deadline | ErrorKind::Memory) => {
                self.search.limits.check().map(|()| false)
            }
            is_new => is_new,
        }
    }

    fn share_of_work(&self, share: f64) -> Work {
        (share * self.search.limits.work() as f64) as Work
    }

    /// Runs to the last generation, with a look ahead now and then.
    fn run(&mut self, observe: Observer<'_>) -> Result<Option<Cycle>> {
        let mut next_look = FIRST_LOOK.max(COPIES_BEFORE_LOOK * work_to_copy(self.search.pattern));
        while self.search.engine.generation() < self.last {
            self.search.engine.advance_once(self.last, observe)?;
            self.search.milestones.note(&self.search.engine);
            if self.search.limits.work() >= next_look {
                if let Some(cycle) = self.look_ahead(self.share_of_work(LOOK_SHARE), 0)? {
                    return Ok(Some(cycle));
                }
                next_look = 2 * self.search.limits.work();
            }
        }
        Ok(None)
    }

    /// Looks for a period from the engine's generation on, with this much work, and at least this far.
    fn look_ahead(&mut self, work: Work, least_period: u32) -> Result<Option<Cycle>> {
        let (cells, end) = (self.search.snapshot()?, self.search.limits.work() + work);
        let mut leaps = Leaps::forward(self.search, cells.clone());
        while self.search.limits.work() < end || leaps.searched() < least_period {
            if let Some(cycle) = leaps.advance(self.search, MILLISECOND + work / TURNS)? {
                return Ok(Some(cycle));
            }
        }
        if leaps.searched() >= SURE_PERIOD {
            self.proved_to.clone_from(cells.generation());
        }
        self.search.restart(&cells).map(|()| None)
    }

    /// The width and the height at a generation.
    fn size_at(&mut self, generation: &Int, observe: Observer<'_>) -> Result<[Int; 2]> {
        self.search.milestones.go_to(&mut self.search.engine, generation, observe)?;
        Ok(self.search.engine.bounds().map_or_else(Default::default, |bounds| [bounds.width, bounds.height]))
    }

    /// Whether the pattern is later wider or higher than at any time in which a cycle could have shown all its phases.
    fn has_widened(&mut self, observe: Observer<'_>) -> Result<bool> {
        let start = self.search.pattern.generation();
        let end = self.last + SURE_PERIOD;
        // Cells that cross a seam widen their box by any amount at once.
        if self.search.pattern.rule().is_bounded() {
            return Ok(false);
        }
        let before = self.size_at(self.last, observe)?;
        let later = self.size_at(&self.beyond(), observe)?;
        self.search.milestones.note(&self.search.engine);
        let axis = usize::from(&later[1] - &before[1] > &later[0] - &before[0]);
        if (&later[axis] - &before[axis]) * MOST_WIDTHS < self.beyond() - self.last {
            return Ok(false);
        }
        let mut generation = start.clone();
        for _ in 0..MOST_WIDTHS {
            let size = self.size_at(&generation, &mut |_, _| {})?;
            let narrower_for = (&later[axis] - &size[axis] - 1) / (2 * self.search.shape.radius);
            if later[axis] <= size[axis] || &narrower_for * MOST_WIDTHS < &end - &generation {
                break;
            }
            if &generation + &narrower_for >= end {
                return Ok(true);
            }
            generation += Int::power_of_two(narrower_for.bits() - 1);
        }
        Ok(false)
    }

    /// A cycle that has come round by the last generation, which these cells are of.
    fn look_back(&mut self, cells: Snapshot) -> Result<Option<Cycle>> {
        let start = self.search.pattern.generation();
        let first = self.search.state_at(&(start + u8::from(self.search.shape.is_odd(&(self.last - start)))))?;
        let mut leaps = Leaps::backward(self.search, first, cells);
        let started = self.search.limits.work();
        while !leaps.has_caught_up() {
            let turn = MILLISECOND + (self.search.limits.work() - started) / TURNS;
            if let Some(cycle) = leaps.advance(self.search, turn)? {
                return Ok(Some(cycle));
            }
        }
        Ok(None)
    }
}
