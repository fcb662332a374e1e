//! Baby steps and giant steps: proposes a period P after about the square root of P looks.
//!
//! One walk takes the fingerprint of every generation. Another leaps by as many generations as the first has covered, and
//! so lands on one of its phases in every lap. The two get equal work, and so the leaps grow with what a look costs.

use foldhash::HashMap;

use super::search::{Cycle, PeriodSearch};
use crate::engine::Habits;
use crate::error::Result;
use crate::limits::{Lease, Work};
use crate::number::Int;
use crate::tree::Snapshot;

/// A fingerprint and its generation, in a hash table that is doubling.
const SEEN_BYTES: usize = 256;
/// The bold walk looks this many times in each doubling of the time, and so finds a period that is a power of two times
/// an odd number up to about this. Large machines are often built to have one.
const BOLD_LOOKS: u32 = 32;
/// It gets one part in this many of the work of either other walk.
const BOLD_PARTS: Work = 4;
/// The engine is told to expect this many more steps like the next.
const STEPS_AHEAD: u32 = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Gait {
    Baby,
    Giant,
    Bold,
}

struct Walk {
    cells: Snapshot,
    /// The work that it has had.
    work: Work,
    /// The best way of stepping depends on the gait.
    habits: Habits,
}

pub(crate) struct Leaps {
    /// The generations at which the baby steps and the giant steps start.
    origin: Int,
    first_giant: Int,
    walks: [Walk; 3],
    /// The work that each of those two is due.
    share: Work,
    /// By fingerprint and parity.
    seen: HashMap<(u64, bool), Vec<Int>>,
    lease: Lease,
}

impl Leaps {
    /// For a period with which these cells, or later ones, come back.
    pub fn forward(search: &PeriodSearch<'_>, cells: Snapshot) -> Self {
        Self::backward(search, cells.clone(), cells)
    }

    /// For a period with which `cells` have come back since some generation from `earlier` on. Both are in step.
    pub fn backward(search: &PeriodSearch<'_>, earlier: Snapshot, cells: Snapshot) -> Self {
        Self {
            origin: cells.generation().clone(),
            first_giant: earlier.generation().clone(),
            walks: [cells.clone(), earlier, cells].map(|cells| Walk { cells, work: 0, habits: Habits::default() }),
            share: 0,
            seen: HashMap::default(),
            lease: search.limits.budget.lease("the search for a period"),
        }
    }

    fn position(&self, gait: Gait) -> &Int {
        self.walks[gait as usize].cells.generation()
    }

    /// The first cells of the baby steps have no period up to this.
    pub fn searched(&self) -> Int {
        self.position(Gait::Baby).max(self.position(Gait::Giant)) - &self.origin
    }

    /// Whether giant steps that started earlier have got to where the baby steps start.
    pub fn has_caught_up(&self) -> bool {
        *self.position(Gait::Giant) >= self.origin
    }

    /// Goes on for about this much work.
    pub fn advance(&mut self, search: &mut PeriodSearch<'_>, work: Work) -> Result<Option<Cycle>> {
        self.share += work * BOLD_PARTS / (2 * BOLD_PARTS + 1);
        let is_forward = self.first_giant == self.origin;
        let bold_share = if is_forward { self.share / BOLD_PARTS } else { 0 };
        for (gait, share) in [(Gait::Baby, self.share), (Gait::Giant, self.share), (Gait::Bold, bold_share)] {
            let Some(turn @ 1..) = share.checked_sub(self.walks[gait as usize].work) else { continue };
            search.engine.swap_habits(&mut self.walks[gait as usize].habits);
            let found = self.walk(search, gait, turn);
            search.engine.swap_habits(&mut self.walks[gait as usize].habits);
            if let Some(cycle) = found? {
                return Ok(Some(cycle));
            }
        }
        Ok(None)
    }

    /// The generation of a walk's next look. Long steps start on multiples of their length, which Hashlife likes.
    fn next(&self, search: &PeriodSearch<'_>, gait: Gait, generation: &Int) -> Int {
        let period = Int::from(search.shape.period);
        let (start, longest) = match gait {
            Gait::Baby => return generation + period,
            Gait::Giant => (&self.first_giant, self.position(Gait::Baby) - &self.origin),
            Gait::Bold => (&self.origin, (generation - &self.origin) * 2 / BOLD_LOOKS),
        };
        let exponent = (longest.max(period).bits() - 1).min((generation - start).trailing_zeros());
        generation + Int::power_of_two(exponent)
    }

    fn walk(&mut self, search: &mut PeriodSearch<'_>, gait: Gait, turn: Work) -> Result<Option<Cycle>> {
        let started = search.limits.work();
        if gait == Gait::Bold && self.position(Gait::Bold) < self.position(Gait::Giant) {
            self.walks[Gait::Bold as usize].cells = self.walks[Gait::Giant as usize].cells.clone();
        }
        search.restart(&self.walks[gait as usize].cells)?;
        if self.walks[gait as usize].work == 0
            && let Some(cycle) = self.look(search)?
        {
            return Ok(Some(cycle));
        }
        // A turn is worth the copies that it takes.
        let resumed = search.limits.work();
        let turn = turn.max(resumed - started);
        let is_done = |generation: &Int, leaps: &Self| {
            gait == Gait::Giant && leaps.first_giant < leaps.origin && *generation >= leaps.origin
        };
        while search.limits.work() - resumed < turn && !is_done(search.engine.generation(), self) {
            let next = self.next(search, gait, search.engine.generation());
            search.engine.announce(&next + (&next - search.engine.generation()) * STEPS_AHEAD);
            if gait != Gait::Bold {
                search.engine.advance_to(&next, &mut |_, _| {})?;
            } else if !search.advance_within(&(next - search.engine.generation()), turn) {
                break;
            }
            if let Some(cycle) = self.look(search)? {
                return Ok(Some(cycle));
            }
            if gait == Gait::Giant {
                search.milestones.note(&search.engine);
            }
        }
        let walk = &mut self.walks[gait as usize];
        walk.cells = search.snapshot()?;
        walk.work += (search.limits.work() - started).max(1);
        if self.origin == *search.pattern.generation() {
            search.searched = search.searched.clone().max(self.searched());
        }
        Ok(None)
    }

    /// Notes the engine's cells, and has any repeat that their fingerprint proposes checked.
    fn look(&mut self, search: &mut PeriodSearch<'_>) -> Result<Option<Cycle>> {
        let generation = search.engine.generation().clone();
        self.lease.resize(self.lease.bytes() + SEEN_BYTES)?;
        let alike = self.seen.entry((search.engine.fingerprint()?, search.shape.is_odd(&generation))).or_default();
        if alike.contains(&generation) {
            return Ok(None);
        }
        for other in &*alike {
            if let Some(cycle) = search.confirm(other)? {
                return Ok(Some(cycle));
            }
        }
        alike.push(generation);
        Ok(None)
    }
}
