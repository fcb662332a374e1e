//! Steps the tiles of 16x16 cells that are awake. A plane of such a tile is one vector.
//!
//! Odd generations are stored one cell to the south-east of where they are. So a tile is made from only three
//! neighbours: those to the north and west on the way to an odd generation, and the opposite ones on the way back.
//!
//! Finding the tiles that are awake costs more than stepping them. So they are found once in a *round* of generations:
//! all that are within that many cells of a difference between the last two even generations.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16, u64x4};

use super::blocks::{Kernel, Scratch};
use super::circuit::{self, Sink, Sum};
use super::cube::Sheared;
use super::instructions::with_backend;
use super::program::Program;
use super::sources::{Plane, Rows};
use super::vectors::{SimdBackend, Vectors};
use crate::cells::Parity;

pub(crate) const SMALL_SIDE: usize = 16;
/// A tile's rows, and the two beyond them that it depends on.
const ROWS_READ: usize = SMALL_SIDE + 2;
/// The tiles that a word of flags is for. Its next two bits stand for the first of the next word, so that three tiles in
/// a column can always be woken at once.
const TILES_PER_WORD: usize = 32;
/// The generations in a round under B3/S23, and under other rules, whose steps cost more.
const LIFE_ROUND: u32 = 4;
const PROGRAM_ROUND: u32 = 2;
pub(crate) const LONGEST_ROUND: u32 = LIFE_ROUND;

/// The tiles to step. Tiles are numbered down one column after the other.
#[derive(Default)]
pub(crate) struct AwakeTiles {
    /// The tiles in a column, which is a multiple of [`TILES_PER_WORD`]. That it is short spares checks for overflow.
    column: u16,
    /// In rising order. Its length is fixed, and only so many of them count.
    list: Vec<u32>,
    count: usize,
    /// Those for the next list. It is empty between rounds.
    flags: Vec<u64>,
}

impl AwakeTiles {
    pub const BYTES_PER_TILE: usize = size_of::<u32>() + 1;

    /// None, on a square with so many tiles along a side.
    pub fn reset(&mut self, side: u16) {
        let tiles = usize::from(side).pow(2).max(self.list.len());
        self.list.resize(tiles, 0);
        self.flags.resize(tiles / TILES_PER_WORD, 0);
        (self.column, self.count) = (side, 0);
    }

    pub fn tiles(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.list[..self.count].iter().map(|&tile| tile as usize)
    }

    pub fn wake(&mut self, tiles: impl Iterator<Item = usize>) {
        let listed = self.list[..self.count].iter().map(|&tile| tile as usize);
        let (mut first, mut last) = (usize::MAX, 0);
        for tile in listed.chain(tiles) {
            self.flags[tile / TILES_PER_WORD] |= 1 << (tile % TILES_PER_WORD);
            (first, last) = (first.min(tile), last.max(tile));
        }
        if first <= last {
            self.list_flagged(first..=last);
        }
    }

    /// Replaces the list by the tiles that are flagged, which are among these.
    #[inline(always)]
    fn list_flagged(&mut self, tiles: RangeInclusive<usize>) {
        let (first_word, last_word) = (tiles.start() / TILES_PER_WORD, tiles.end() / TILES_PER_WORD);
        let (list, mut count, mut carried) = (&mut self.list[..], 0, 0);
        for (word, flags) in (first_word..).zip(&mut self.flags[first_word..last_word + 1]) {
            let mut awake = *flags as u32 | carried;
            carried = (std::mem::take(flags) >> TILES_PER_WORD) as u32;
            while awake != 0 {
                list[count] = (word * TILES_PER_WORD) as u32 + awake.trailing_zeros();
                count += 1;
                awake &= awake - 1;
            }
        }
        self.count = count;
    }
}

/// Flags the tiles that lie within `round` cells of these changes to one. It has no branch, which would be mispredicted for
/// most tiles.
#[inline(always)]
fn flag_near<S: Simd>(changed: u64x4<S>, (tile, column): (usize, usize), round: u32, flags: &mut [u64]) {
    let changed: u16x16<S> = changed.bitcast();
    // A mask has two bits for each row.
    let rows = !(changed.bitcast::<u8x32<S>>().simd_eq(0).to_bitmask() as u32);
    let inner_bits = u32::BITS - 2 * round;
    let down = u64::from(rows << inner_bits != 0) | u64::from(rows != 0) << 1 | u64::from(rows >> inner_bits != 0) << 2;
    let down = down << ((tile - 1) % TILES_PER_WORD);
    let inner_columns = SMALL_SIDE as u32 - round;
    let is_west = (changed & (u16::MAX >> inner_columns)).simd_eq(0).any_false();
    let is_east = (changed & (u16::MAX << inner_columns)).simd_eq(0).any_false();
    let (word, across) = ((tile - 1) / TILES_PER_WORD, column / TILES_PER_WORD);
    let flags = &mut flags[word - across..word + across + 1];
    flags[0] |= down & u64::from(is_west).wrapping_neg();
    flags[across] |= down;
    flags[2 * across] |= down & u64::from(is_east).wrapping_neg();
}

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

#[inline(always)]
fn as_source<S: Simd, const FROM_EVEN: bool>([left, right]: [[u64x4<S>; 3]; 2]) -> Sheared<S> {
    let (above, below) = (aligned::<S, FROM_EVEN>(left[0], right[0]), aligned::<S, FROM_EVEN>(left[2], right[2]));
    Sheared([above, aligned::<S, FROM_EVEN>(left[1], right[1]), below])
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

struct Stepper<'a, M> {
    backend: M,
    kernel: &'a Kernel,
    column: usize,
    scratch: &'a mut Scratch,
}

impl<M: SimdBackend> Stepper<'_, M> {
    /// Takes one generation. Tells `changed` of each tile, and of the cells that it now has in place of others.
    #[inline(always)]
    fn step<const FROM_EVEN: bool>(
        &mut self,
        program: Option<&Program>,
        tiles: &[u32],
        rows: &[u16],
        next: &mut [u16],
        mut changed: impl FnMut(usize, u64x4<M::Simd>),
    ) {
        let (simd, vectors, column) = (self.backend.simd(), self.backend.narrow(), self.column);
        let targets: &mut [Plane<4>] = bytemuck::cast_slice_mut(next);
        let Some(program) = program else {
            for &tile in tiles {
                let mut sink = Sink::new(vectors, &mut targets[tile as usize]);
                sink.put(
                    0,
                    life::<_, FROM_EVEN>(self.backend, around::<_, FROM_EVEN>(simd, rows, tile as usize, column)),
                );
                changed(tile as usize, sink.changed[2]);
            }
            return;
        };
        let ([centres, stepped], registers) = self.scratch.as_vectors(self.kernel.planes());
        for &tile in tiles {
            let live = as_source::<_, FROM_EVEN>(around::<_, FROM_EVEN>(simd, rows, tile as usize, column));
            circuit::inputs(vectors, live, program, registers);
            for (plane, (centre, stepped)) in centres.iter_mut().zip(&mut *stepped).enumerate() {
                let at = plane * column * column + tile as usize;
                let [left, right] = around::<_, FROM_EVEN>(simd, rows, at, column);
                vectors.store(aligned::<_, FROM_EVEN>(left[1], right[1]).centre, centre);
                *stepped = targets[at];
            }
            let changes = self.kernel.run_program::<_, 4, 1>(vectors, program, centres, stepped, registers);
            for (plane, stepped) in stepped.iter().enumerate() {
                targets[plane * column * column + tile as usize] = *stepped;
            }
            changed(tile as usize, changes[2]);
        }
    }
}

/// Takes rounds of `ROUND` generations, which is even. With none, it only works out the odd generation that comes next.
#[inline(always)]
fn step_rounds<M: SimdBackend, const ROUND: u32>(
    mut stepper: Stepper<'_, M>,
    [from_even, from_odd]: [Option<&Program>; 2],
    [even, odd]: [&mut [u16]; 2],
    awake: &mut AwakeTiles,
    rounds: u32,
) {
    for _ in 0..rounds.max(1) {
        let (list, flags, column) = (&awake.list[..awake.count], &mut awake.flags[..], stepper.column);
        let (Some(&first), Some(&last)) = (list.first(), list.last()) else { return };
        for pair in 0..ROUND / 2 {
            if pair > 0 {
                stepper.step::<false>(from_odd, list, odd, even, |_, _| {});
            }
            stepper.step::<true>(from_even, list, even, odd, |_, _| {});
            if rounds == 0 {
                return;
            }
        }
        stepper.step::<false>(
            from_odd,
            list,
            odd,
            even,
            #[inline(always)]
            |tile, changed| flag_near(changed, (tile, column), ROUND, flags),
        );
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
        let (programs, column) = (Parity::BOTH.map(|parity| self.program(parity)), awake.column);
        with_backend!(self.instructions, backend => {
            let stepper = Stepper { backend, kernel: self, column: column.into(), scratch };
            if programs[0].is_none() {
                step_rounds::<_, LIFE_ROUND>(stepper, [None; 2], [even, odd], awake, generations / LIFE_ROUND);
            } else {
                step_rounds::<_, PROGRAM_ROUND>(stepper, programs, [even, odd], awake, generations / PROGRAM_ROUND);
            }
        });
    }
}
