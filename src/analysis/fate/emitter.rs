//! Guns, puffers and rakes: a core that comes back in every period, in place or moved, with some new objects.

use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::object::{Object, cells_at};
use crate::analysis::objects::separate::separate;
use crate::analysis::objects::track::{LONGEST_MOVING_PERIOD, Stream, Track};
use crate::cells::{LiveCell, Parity, Phase, Position};
use crate::error::Result;

/// A move in space and time.
#[derive(Clone, Copy)]
pub(crate) struct Lap {
    pub period: i64,
    pub displacement: Position,
}

impl Lap {
    pub fn moves(self) -> bool {
        self.displacement != (0, 0)
    }

    pub fn distance(self, laps: i64) -> Position {
        (laps * self.displacement.0, laps * self.displacement.1)
    }

    /// The part of this lap that takes `period` generations, if it is a whole number of cells and fits evenly.
    fn part(self, period: i64) -> Option<Self> {
        let (dx, dy) = self.displacement;
        let parts = self.period / period;
        let is_even = self.period % period == 0 && dx % parts == 0 && dy % parts == 0;
        is_even.then_some(Self { period, displacement: (dx / parts, dy / parts) })
    }

    /// Whether all the cells are among the sorted `later` ones, after this move.
    pub fn carries(self, cells: impl IntoIterator<Item = LiveCell>, later: &[LiveCell]) -> bool {
        cells.into_iter().all(|cell| later.binary_search(&cell.moved(self.displacement)).is_ok())
    }
}

/// One lap has been seen. That the later ones are like it is for [`superposition`](super::superposition) to prove.
pub(crate) struct Emitter {
    /// The cells at time 0, sorted.
    pub core: Vec<LiveCell>,
    pub parity: Parity,
    pub lap: Lap,
    /// Holds the core at all times.
    pub reach: Track,
    /// The first batch of objects, which parts from the core at the end of the first lap.
    pub products: Vec<Object>,
}

impl Emitter {
    /// The emitter with the shortest lap that is a part of `longest`, if these sorted cells are the core of one.
    /// Its products have periods up to `window`.
    pub fn of_core(context: &AnalysisContext, phase: Phase<'_>, longest: Lap, window: i64) -> Result<Option<Self>> {
        if longest.moves() && longest.period > LONGEST_MOVING_PERIOD {
            return Ok(None);
        }
        let Phase { cells: core, parity } = phase;
        let mut sandbox = context.sandbox(phase)?;
        let mut corners = Vec::new();
        for period in 1..=longest.period {
            corners.push(sandbox.corners());
            sandbox.step()?;
            let Some(lap) = longest.part(period).filter(|_| context.are_in_step(sandbox.parity, parity)) else {
                continue;
            };
            let mut cells = sandbox.cells()?;
            if cells.len() <= core.len() || !lap.carries(core.iter().copied(), &cells) {
                continue;
            }
            cells.retain(|cell| core.binary_search(&cell.moved(lap.distance(-1))).is_err());
            let new = separate(context, parity.with(&cells), window)?;
            let reach = Track::around(&corners, lap.displacement);
            if new.complete && !new.objects.iter().any(|object| object.track().keeps_pace_with(&reach)) {
                let products = new.objects.iter().map(|object| object.after(-window - period)).collect();
                return Ok(Some(Self { core: core.to_vec(), parity, lap, reach, products }));
            }
        }
        Ok(None)
    }

    pub fn first_phase(&self) -> Phase<'_> {
        self.parity.with(&self.core)
    }

    /// Takes the objects out of the core that only keep pace with it, such as the ash around a gun. What has no part in one
    /// lap has none in any.
    pub fn shed_bystanders(&mut self, context: &AnalysisContext) -> Result<Vec<Object>> {
        let objects = separate(context, self.first_phase(), self.lap.period)?.objects;
        let keeping_pace = objects.iter().filter(|object| object.track().keeps_pace_with(&self.reach));
        let bystanders: Vec<_> = keeping_pace.map(|object| object.after(-self.lap.period)).collect();
        let cells = cells_at(&bystanders, 0);
        self.core.retain(|cell| cells.binary_search(cell).is_err());
        Ok(bystanders)
    }

    /// The core's cells after whole laps.
    pub fn core_after(&self, laps: i64) -> Vec<LiveCell> {
        self.core.iter().map(|cell| cell.moved(self.lap.distance(laps))).collect()
    }

    /// The objects that part from the core at the end of this lap, counted from 0.
    pub fn batch(&self, lap: i64) -> impl Iterator<Item = Object> {
        self.products.iter().map(move |product| product.after(-lap * self.lap.period).moved(self.lap.distance(lap)))
    }

    /// Where the core will be from the end of a lap on, and each of its products that is still to come.
    /// Their time 0 is then.
    pub fn future(&self, time: i64) -> impl Iterator<Item = Stream> {
        let products = self.batch(time / self.lap.period).map(move |product| product.track().after(time));
        products.chain([self.reach.after(time)]).map(|first| Stream::new(&first, &self.reach))
    }
}
