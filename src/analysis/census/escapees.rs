//! Small spaceships that are taken out of a sandbox while nothing is near them, so that their tiles can sleep.

use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::object::Object;
use crate::cells::{LiveCell, Position};
use crate::engine::Sandbox;
use crate::error::Result;

/// A ship is looked for in tiles with no more cells than this, and up to this period. That covers Life's glider and
/// the commonest ships of its neighbours.
const MOST_CELLS: u64 = 6;
const LONGEST_PERIOD: i64 = 4;

struct Escapee {
    /// Its time 0 is that of the sandbox's start.
    ship: Object,
    /// Its surroundings through the period that starts at time 0.
    surroundings: [Position; 2],
}

impl Escapee {
    fn new(context: &AnalysisContext, ship: Object, ahead: i64) -> Self {
        let [now, then] = [0, ship.orbit.period() + ahead].map(|time| ship.track().after(time).extent());
        let margin = ahead + context.shape.interaction();
        let first = |axis: usize| now[axis][0].min(then[axis][0]) as i64 - margin;
        let last = |axis: usize| now[axis][1].max(then[axis][1]) as i64 + margin;
        Self { ship, surroundings: [(first(0), first(1)), (last(0), last(1))] }
    }

    /// The corners of the box outside which no cell can meet the ship in the generations ahead.
    fn surroundings(&self, time: i64) -> [Position; 2] {
        let laps = time / self.ship.orbit.period();
        let (dx, dy) = self.ship.orbit.displacement;
        self.surroundings.map(|(x, y)| (x + laps * dx, y + laps * dy))
    }
}

/// No two of them ever meet.
pub(crate) struct Escapees<'a> {
    context: &'a AnalysisContext,
    /// The most generations from one call of [`put_back`](Self::put_back) to the next.
    ahead: i64,
    all: Vec<Escapee>,
}

impl<'a> Escapees<'a> {
    pub fn new(context: &'a AnalysisContext, ahead: i64) -> Self {
        Self { context, ahead, all: Vec::new() }
    }

    pub fn population(&self, time: i64) -> u64 {
        self.all.iter().map(|escapee| escapee.ship.phase_at(time).len() as u64).sum()
    }

    /// The ships, with their time 0 at this one.
    pub fn at(&self, time: i64) -> Vec<Object> {
        self.all.iter().map(|escapee| escapee.ship.after(time)).collect()
    }

    /// Takes out ships that nothing can meet in the generations ahead. The sandbox is at `time`.
    pub fn take(&mut self, sandbox: &mut Sandbox<'_>, time: i64) -> Result<()> {
        let context = self.context;
        for cells in sandbox.sparse_tiles(MOST_CELLS) {
            let Some(ship) = context.object(sandbox.parity.with(&cells), LONGEST_PERIOD)?.filter(Object::moves) else {
                continue;
            };
            let escapee = Escapee::new(context, ship.after(-time), self.ahead);
            let is_alone = sandbox.population_within(escapee.surroundings(time)) as usize == cells.len();
            let meets = |other: &Object| other.track().ever_near(&ship.track(), context.shape.interaction());
            if is_alone && !self.at(time).iter().any(meets) {
                sandbox.set(cells.into_iter().map(|cell| LiveCell { state: 0, ..cell }))?;
                self.all.push(escapee);
            }
        }
        Ok(())
    }

    /// Puts back each ship that something may meet in the generations ahead.
    pub fn put_back(&mut self, sandbox: &mut Sandbox<'_>, time: i64) -> Result<()> {
        while let Some(at) =
            self.all.iter().position(|escapee| sandbox.population_within(escapee.surroundings(time)) > 0)
        {
            sandbox.set(self.all.swap_remove(at).ship.cells_at(time))?;
        }
        Ok(())
    }
}
