//! Small spaceships that are taken out of a soup's tiles while nothing is near them, so that those can sleep.

use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::lists::corners;
use crate::analysis::objects::object::Object;
use crate::cells::{LiveCell, Parity, Position};
use crate::engine::{STRIDE, SmallTiles};
use crate::error::Result;

/// Where, how often and among what cells ships are looked for.
struct Hunt {
    /// In generations.
    interval: i64,
    /// From the middle.
    least_distance: i64,
    most_cells: u32,
    longest_side: i64,
    longest_period: i64,
}

/// Cells that turn out to be no ship cost a run of the longest period. So near the soup it is only Life's glider, its
/// lightweight spaceship and the like. Far out there is little else but larger ships, and gliders that fly side by side.
const HUNTS: [Hunt; 2] = [
    Hunt { interval: 4 * STRIDE, least_distance: 0, most_cells: 12, longest_side: 12, longest_period: 8 },
    Hunt { interval: 16 * STRIDE, least_distance: 160, most_cells: 64, longest_side: 40, longest_period: 48 },
];
/// A ship that is spread more thinly over its tiles can wait for the next hunt.
const LEAST_CELLS_IN_TILE: u32 = 3;

struct Escapee {
    /// Its time 0 is that of the soup's start.
    ship: Object,
    /// Its surroundings through the period that starts at time 0.
    surroundings: [Position; 2],
}

impl Escapee {
    fn new(context: &AnalysisContext, ship: Object) -> Self {
        let [now, then] = [0, ship.orbit.period() + STRIDE].map(|time| ship.track().after(time).extent());
        let margin = STRIDE + context.shape.interaction();
        let first = |axis: usize| now[axis][0].min(then[axis][0]) as i64 - margin;
        let last = |axis: usize| now[axis][1].max(then[axis][1]) as i64 + margin;
        Self { ship, surroundings: [(first(0), first(1)), (last(0), last(1))] }
    }

    /// The corners of the box outside which no cell can meet the ship in the next stride.
    fn surroundings(&self, time: i64) -> [Position; 2] {
        let laps = time / self.ship.orbit.period();
        let (dx, dy) = self.ship.orbit.displacement;
        self.surroundings.map(|(x, y)| (x + laps * dx, y + laps * dy))
    }
}

/// No two of them ever meet. Those that may meet anything else are put back after each stride.
#[derive(Default)]
pub(super) struct Escapees {
    all: Vec<Escapee>,
    nearby: Vec<LiveCell>,
}

impl Escapees {
    pub fn clear(&mut self) {
        self.all.clear();
    }

    /// The ships, with their time 0 at this one.
    pub fn at(&self, time: i64) -> impl Iterator<Item = Object> {
        self.all.iter().map(move |escapee| escapee.ship.after(time))
    }

    /// Takes out ships that nothing can meet in the next stride. The tiles are at `time`.
    pub fn take(&mut self, context: &AnalysisContext, tiles: &mut SmallTiles, time: i64) -> Result<()> {
        for hunt in HUNTS.iter().filter(|hunt| time % hunt.interval == 0) {
            for square in tiles.sparse_squares(LEAST_CELLS_IN_TILE..=hunt.most_cells, hunt.least_distance) {
                tiles.list_within(square, usize::MAX, &mut self.nearby);
                self.take_listed(context, tiles, hunt, time)?;
            }
        }
        Ok(())
    }

    fn take_listed(&mut self, context: &AnalysisContext, tiles: &mut SmallTiles, hunt: &Hunt, time: i64) -> Result<()> {
        let cells = &mut self.nearby;
        let bounds @ [first, last] = corners(cells);
        if cells.is_empty() || (last.0 - first.0).max(last.1 - first.1) >= hunt.longest_side {
            return Ok(());
        }
        let Some(ship) = context.object(Parity::Even.with(cells), hunt.longest_period)?.filter(Object::moves) else {
            return Ok(());
        };
        let escapee = Escapee::new(context, ship.after(-time));
        let is_alone = tiles.list_within(escapee.surroundings(time), cells.len(), cells);
        let meets = |other: Object| other.track().ever_near(&ship.track(), context.shape.interaction());
        if is_alone && !self.at(time).any(meets) && tiles.erase(&self.nearby, bounds).is_some() {
            self.all.push(escapee);
        }
        Ok(())
    }

    /// Puts back each ship that something may meet in the next stride. `None` means that one lies too far out.
    pub fn put_back(&mut self, tiles: &mut SmallTiles, time: i64) -> Option<()> {
        while let Some(at) =
            self.all.iter().position(|escapee| !tiles.list_within(escapee.surroundings(time), 0, &mut self.nearby))
        {
            let cells: Vec<_> = self.all.swap_remove(at).ship.cells_at(time).collect();
            tiles.add(&cells, (0, 0), corners(&cells))?;
        }
        Some(())
    }
}
