//! Steps the tiles of 16x16 cells that are awake. A plane of such a tile is one vector.
//!
//! Odd generations are stored one cell to the south-east of where they are. So a tile is made from only three
//! neighbours: those to the north and west on the way to an odd generation, and the opposite ones on the way back.
//!
//! Finding the tiles that are awake costs more than stepping them. So they are found once in a *round* of generations:
//! all that are within that many cells of a difference between the last two even generations.

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u64x4};

use super::awake::{AwakeTiles, SMALL_SIDE, flag_near};
use super::blocks::{Kernel, Scratch};
use super::circuit::{self, Outcome, Sink, Sum};
use super::instructions::with_backend;
use super::program::Program;
use super::sources::{Plane, Rows};
use super::vectors::{SimdBackend, Vectors};
use crate::cells::Parity;

/// A tile's rows, and the two beyond them that it depends on.
const ROWS_READ: usize = SMALL_SIDE + 2;
/// The generations in a round under B3/S23, and under other rules, whose steps cost more.
const LIFE_ROUND: u32 = 4;
const PROGRAM_ROUND: u32 = 2;
pub(crate) const LONGEST_ROUND: u32 = LIFE_ROUND;
/// A program runs on so many tiles at once. Few more are awake in most soups.
const TILES_AT_ONCE: usize = 4;

/// The rows above those that one plane of a tile is made from, those rows, and the rows below, in the left column of tiles and in
/// the right. `column` is the number of tiles in a column.
#[inline(always)]
fn around<S: Simd, const FROM_EVEN: bool>(simd: S, rows: &[u16], tile: usize, column: usize) -> [[u64x4<S>; 3]; 2] {
    let first = if FROM_EVEN { (tile - column) * SMALL_SIDE - 2 } else { tile * SMALL_SIDE };
    let both = &rows[first..first + column * SMALL_SIDE + ROWS_READ];
    let (left, right) = (&both[..ROWS_READ], &both[column * SMALL_SIDE..][..ROWS_READ]);
    [
        [load(simd, left), load(simd, &left[1..]), load(simd, &left[2..])],
        [load(simd, right), load(simd, &right[1..]), load(simd, &right[2..])],
    ]
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[u16]) -> u64x4<S> {
    u16x16::from_slice(simd, &rows[..SMALL_SIDE]).bitcast()
}

/// The bits that lie west of each cell of a tile, at it and east of it, from those in the left column and in the right.
#[inline(always)]
fn aligned<S: Simd, const FROM_EVEN: bool>(left: u64x4<S>, right: u64x4<S>) -> Rows<u64x4<S>> {
    let (left, right): (u16x16<S>, u16x16<S>) = (left.bitcast(), right.bitcast());
    let [west, centre, east] = if FROM_EVEN {
        [(right << 2) | (left >> 14), (right + right) | (left >> 15), right]
    } else {
        [left, (left >> 1) | (right << 15), (left >> 2) | (right << 14)]
    };
    Rows { west: west.bitcast(), centre: centre.bitcast(), east: east.bitcast() }
}

/// B3/S23 is the same on its side. So it adds up the columns first, which leaves fewer bits to shift.
#[inline(always)]
fn life<M: SimdBackend, const FROM_EVEN: bool>(backend: M, [left, right]: [[u64x4<M::Simd>; 3]; 2]) -> u64x4<M::Simd> {
    let (vectors, cells) = (backend.narrow(), aligned::<_, FROM_EVEN>(left[1], right[1]).centre);
    let left = circuit::row_sums(vectors, Rows { west: left[0], centre: left[1], east: left[2] });
    let right = circuit::row_sums(vectors, Rows { west: right[0], centre: right[1], east: right[2] });
    let ones = aligned::<_, FROM_EVEN>(left.all.ones, right.all.ones);
    let twos = aligned::<_, FROM_EVEN>(left.all.twos, right.all.twos);
    let above_and_below = Sum {
        ones: aligned::<_, FROM_EVEN>(left.sides.ones, right.sides.ones).centre,
        twos: aligned::<_, FROM_EVEN>(left.sides.twos, right.sides.twos).centre,
    };
    let (west, east) = (Sum { ones: ones.west, twos: twos.west }, Sum { ones: ones.east, twos: twos.east });
    circuit::lives(vectors, cells, [west, above_and_below, east])
}

/// One generation of some tiles.
struct Step<'a> {
    tiles: &'a [u32],
    /// The tiles in a column.
    column: usize,
    rows: &'a [u16],
    next: &'a mut [Plane<4>],
    /// Where to flag the tiles for the next round, if this generation ends one.
    flags: Option<&'a mut [u64]>,
}

impl Step<'_> {
    #[inline(always)]
    fn under_life<M: SimdBackend, const FROM_EVEN: bool>(mut self, backend: M) {
        for &tile in self.tiles {
            let cells = around::<_, FROM_EVEN>(backend.simd(), self.rows, tile as usize, self.column);
            let mut sink = Sink::new(backend.narrow(), &mut self.next[tile as usize]);
            sink.put(0, life::<_, FROM_EVEN>(backend, cells));
            if let Some(flags) = &mut self.flags {
                flag_near::<_, LIFE_ROUND>(sink.changed[2], (tile as usize, self.column), flags);
            }
        }
    }

    #[inline(never)]
    fn under_program<const FROM_EVEN: bool>(mut self, kernel: &Kernel, program: &Program, scratch: &mut Scratch) {
        let ([centres, stepped], registers) = scratch.as_vectors(kernel.planes());
        let (inversion, column) = (if program.is_inverted { u64::MAX } else { 0 }, self.column);
        with_backend!(kernel.instructions, backend => for batch in self.tiles.chunks(TILES_AT_ONCE) {
            let (simd, vectors) = (backend.simd(), backend.narrow());
            for (i, &tile) in batch.iter().enumerate() {
                let [left, right] = around::<_, FROM_EVEN>(simd, self.rows, tile as usize, column);
                let (above, below) = (aligned::<_, FROM_EVEN>(left[0], right[0]), aligned::<_, FROM_EVEN>(left[2], right[2]));
                let rows = [above, aligned::<_, FROM_EVEN>(left[1], right[1]), below];
                circuit::separate_inputs(vectors, rows, program, (i, TILES_AT_ONCE), registers);
            }
            let lives = program.run::<_, TILES_AT_ONCE>(vectors, (0, TILES_AT_ONCE), registers);
            for (&tile, &lives) in batch.iter().zip(&lives) {
                let tile = tile as usize;
                let changed = if let [_] = centres {
                    let mut sink = Sink::new(vectors, &mut self.next[tile]);
                    sink.put(0, lives ^ vectors.splat(inversion));
                    sink.changed[2]
                } else {
                    let places = (tile..).step_by(column * column);
                    for ((centre, stepped), at) in centres.iter_mut().zip(&mut *stepped).zip(places.clone()) {
                        let [left, right] = around::<_, FROM_EVEN>(simd, self.rows, at, column);
                        vectors.store(aligned::<_, FROM_EVEN>(left[1], right[1]).centre, centre);
                        *stepped = self.next[at];
                    }
                    let outcome = Outcome { lives: [lives], first: 0, inversion, cells: centres, last_age: kernel.states - 2 };
                    let (live, ages) = stepped.split_first_mut().expect("there is a live plane");
                    let mut sink = Sink::new(vectors, live);
                    circuit::settle(vectors, outcome, &mut sink, ages);
                    let changed = sink.changed[2];
                    for (stepped, at) in stepped.iter().zip(places) {
                        self.next[at] = *stepped;
                    }
                    changed
                };
                if let Some(flags) = &mut self.flags {
                    flag_near::<_, PROGRAM_ROUND>(changed, (tile, column), flags);
                }
            }
        });
    }
}

/// Takes some generations, in rounds of `ROUND`. `step` is told each generation, and the parity that it starts from.
#[inline(always)]
fn step_rounds<const ROUND: u32>(
    [even, odd]: [&mut [u16]; 2],
    awake: &mut AwakeTiles,
    generations: u32,
    mut step: impl FnMut(Step<'_>, Parity),
) {
    let column = usize::from(awake.column);
    for _ in 0..generations.div_ceil(ROUND) {
        let tiles = &awake.list[..awake.count];
        let (Some(&first), Some(&last)) = (tiles.first(), tiles.last()) else { return };
        for pair in 0..ROUND / 2 {
            if pair > 0 {
                step(Step { tiles, column, rows: odd, next: cast_slice_mut(even), flags: None }, Parity::Odd);
            }
            step(Step { tiles, column, rows: even, next: cast_slice_mut(odd), flags: None }, Parity::Even);
            if generations == 1 {
                return;
            }
        }
        step(Step { tiles, column, rows: odd, next: cast_slice_mut(even), flags: Some(&mut awake.flags) }, Parity::Odd);
        awake.list_flagged(first as usize - column - 1..=last as usize + column + 1);
    }
}

impl Kernel {
    /// Advances the planes of an even generation, and with them those of the odd one before it. For 1 generation, it
    /// replaces the latter by the one after, and any other count is a multiple of 4. The rule
    /// [takes blocks](Self::takes_blocks), and no tile at an edge comes awake.
    pub fn step_small_tiles(
        &self,
        [even, odd]: [&mut [u16]; 2],
        awake: &mut AwakeTiles,
        generations: u32,
        scratch: &mut Scratch,
    ) {
        if let [Some(from_even), Some(from_odd)] = Parity::BOTH.map(|parity| self.program(parity)) {
            return step_rounds::<PROGRAM_ROUND>([even, odd], awake, generations, |step, parity| match parity {
                Parity::Even => step.under_program::<true>(self, from_even, scratch),
                Parity::Odd => step.under_program::<false>(self, from_odd, scratch),
            });
        }
        with_backend!(self.instructions, backend => step_rounds::<LIFE_ROUND>(
            [even, odd],
            awake,
            generations,
            #[inline(always)]
            |step, parity| match parity {
                Parity::Even => step.under_life::<_, true>(backend),
                Parity::Odd => step.under_life::<_, false>(backend),
            },
        ));
    }
}
