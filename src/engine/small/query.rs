//! Counts and lists the cells of small tiles, after each advance and on request.

use std::ops::RangeInclusive;

use super::tiles::{Places, SIDE, STRIDE, SmallTiles};
use crate::cells::{LiveCell, Position, decode, set_bits};
use crate::kernel::{SMALL_SIDE, with_backend};

const TILE_WORDS: usize = SMALL_SIDE * size_of::<u16>() / size_of::<u64>();
/// What is beyond one part in this many of the reach is the outskirts.
const INNER_PARTS: i64 = 3;

/// The cells in the tiles that are awake, and in those of them that lie well away from the middle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Activity {
    pub population: u32,
    pub outskirts: u32,
}

/// The planes of all the tiles.
#[derive(Clone, Copy)]
struct Counter<'a> {
    live: &'a [[u64; TILE_WORDS]],
    ages: &'a [[u64; TILE_WORDS]],
}

impl Counter<'_> {
    /// It is inlined into code for the best instructions.
    #[inline(always)]
    fn population(self, tile: usize) -> u32 {
        let [mut a, mut b, mut c, mut d] = self.live[tile];
        let mut at = tile;
        while let Some(age) = self.ages.get(at) {
            (a, b, c, d) = (a | age[0], b | age[1], c | age[2], d | age[3]);
            at += self.live.len();
        }
        a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()
    }
}

/// The columns of a tile's rows that lie from `left` to `right`.
pub(super) fn columns_between(left: i64, right: i64, tile_column: i64) -> u16 {
    let below = |x: i64| (1u32 << (x - tile_column * SIDE).clamp(0, SIDE)) - 1;
    (below(right + 1) & !below(left)) as u16
}

impl SmallTiles {
    /// The cells of a row that are not dead.
    #[inline(always)]
    fn occupied(&self, row: usize) -> u16 {
        let rows = self.cells[0].rows();
        (0..self.planes).fold(0, |cells, plane| cells | rows[plane * self.layout.plane_length() + row])
    }

    /// The state of a cell within the tiles in use.
    #[inline]
    pub(super) fn state_at(&self, (x, y): Position) -> u8 {
        let (rows, row) = (self.cells[0].rows(), self.layout.row_at(x.div_euclid(SIDE), y));
        let bit = |plane: usize| rows[plane * self.layout.plane_length() + row] >> x.rem_euclid(SIDE) & 1;
        if self.planes == 1 { bit(0) as u8 } else { decode((0..self.planes).map(|at| bit(at) == 1)) }
    }

    fn counter(&self) -> Counter<'_> {
        let (tiles, _) = bytemuck::cast_slice(self.cells[0].rows()).as_chunks();
        let (live, ages) = tiles[..self.planes * self.layout.tiles()].split_at(self.layout.tiles());
        Counter { live, ages }
    }

    /// Takes [`STRIDE`] generations. `None` means that the cells have spread too far to go on.
    pub fn advance(&mut self) -> Option<Activity> {
        self.step(STRIDE as u32);
        let (layout, counter, inner) = (self.layout, self.counter(), self.used.reach() / INNER_PARTS);
        let (awake, used) = (&self.awake, self.used);
        let (Some(first), Some(last)) = (awake.tiles().next(), awake.tiles().next_back()) else {
            return Some(Activity::default());
        };
        let (activity, top, bottom) = with_backend!(self.kernel.instructions, _backend => {
            let (mut activity, mut top, mut bottom) = (Activity::default(), 0, 0);
            for tile in awake.tiles() {
                let ((x, y), population) = (layout.place_of(tile), counter.population(tile));
                (top, bottom) = (top.min(y), bottom.max(y));
                activity.population += population;
                activity.outskirts += std::hint::select_unpredictable(x.abs().max(y.abs()) > inner, population, 0);
            }
            (activity, top, bottom)
        });
        self.spread_to(used.with((layout.place_of(first).0, top)).with((layout.place_of(last).0, bottom)))?;
        Some(activity)
    }

    /// The corners of each square of three tiles by three that has at most so many cells, and in its middle a tile that is
    /// awake, has at least so many, and lies so far out.
    pub fn sparse_squares(&self, populations: RangeInclusive<u32>, least_distance: i64) -> Vec<[Position; 2]> {
        let (mut squares, counter, column) = (Vec::new(), self.counter(), self.layout.side() as usize);
        with_backend!(self.kernel.instructions, _backend => {
            'tiles: for tile in self.awake.tiles() {
                let (x, y) = self.layout.place_of(tile);
                if x.abs().max(y.abs()) * SIDE < least_distance || !populations.contains(&counter.population(tile)) {
                    continue;
                }
                let mut population = 0;
                for middle in [tile, tile - column, tile + column] {
                    population += counter.population(middle - 1) + counter.population(middle) + counter.population(middle + 1);
                    if population > *populations.end() {
                        continue 'tiles;
                    }
                }
                squares.push([((x - 1) * SIDE, (y - 1) * SIDE), ((x + 2) * SIDE - 1, (y + 2) * SIDE - 1)]);
            }
        });
        squares
    }

    /// Lists the cells within a box, whose first and last corners are given. It is false, and the list is cut short, if
    /// they are more than `most`.
    pub fn list_within(
        &self,
        [(left, top), (right, bottom)]: [Position; 2],
        most: usize,
        list: &mut Vec<LiveCell>,
    ) -> bool {
        list.clear();
        let (first, last) = (self.used.first, self.used.last);
        let (top, bottom) = (top.max(first.1 * SIDE), bottom.min((last.1 + 1) * SIDE - 1));
        if top > bottom {
            return true;
        }
        for column in left.div_euclid(SIDE).max(first.0)..=right.div_euclid(SIDE).min(last.0) {
            let columns = columns_between(left, right, column);
            let rows = self.layout.row_at(column, top)..self.layout.row_at(column, bottom) + 1;
            let planes = (0..self.planes).map(|plane| &self.cells[0].rows()[plane * self.layout.plane_length()..]);
            let any = planes.fold(0, |any, plane| plane[rows.clone()].iter().fold(any, |any, row| any | row));
            if any & columns == 0 {
                continue;
            }
            for (y, row) in (top..).zip(rows) {
                for x in set_bits((self.occupied(row) & columns).into()).map(|bit| column * SIDE + bit as i64) {
                    if list.len() == most {
                        return false;
                    }
                    list.push(LiveCell { x, y, state: self.state_at((x, y)) });
                }
            }
        }
        true
    }

    pub fn is_asleep(&self) -> bool {
        self.awake.tiles().next().is_none()
    }

    /// The corners of a box that holds all the cells, now and in the next generation.
    pub fn bounds(&self) -> [Position; 2] {
        let Places { first, last } = self.used;
        [(first.0 * SIDE, first.1 * SIDE), ((last.0 + 1) * SIDE - 1, (last.1 + 1) * SIDE - 1)]
    }

    /// All the cells, in no useful order.
    pub fn cells(&self) -> Vec<LiveCell> {
        let mut cells = Vec::new();
        self.list_within(self.bounds(), usize::MAX, &mut cells);
        cells
    }
}
