//! The set of [small tiles](super::small_tiles) that are awake, and how a change wakes those near it.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u32x8, u64x4};

pub(crate) const SMALL_SIDE: usize = 16;
/// The tiles that a word of flags is for. Its next two bits stand for the first of the next word, so that three tiles in
/// a column can always be woken at once.
const TILES_PER_WORD: usize = 32;

/// The tiles to step. Tiles are numbered down one column after the other.
#[derive(Default)]
pub(crate) struct AwakeTiles {
    /// The tiles in a column, which is a multiple of [`TILES_PER_WORD`]. That it is short spares checks for overflow.
    pub(super) column: u16,
    /// In rising order. Its length is fixed, and only so many of them count.
    pub(super) list: Vec<u32>,
    pub(super) count: usize,
    /// Those for the next list. It is empty between rounds.
    pub(super) flags: Vec<u64>,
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
    pub(super) fn list_flagged(&mut self, tiles: RangeInclusive<usize>) {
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

/// For each set of a tile's pairs of rows that are empty, a bit for each of three tiles in a column that lie within `round`
/// rows of the other pairs.
const fn tiles_near_rows(round: u32) -> [u8; 256] {
    let far_pairs = u8::BITS - round / 2;
    let mut table = [0; 256];
    let mut empty = 0;
    while empty < table.len() {
        let pairs = !(empty as u8);
        table[empty] =
            (pairs << far_pairs != 0) as u8 | ((pairs != 0) as u8) << 1 | ((pairs >> far_pairs != 0) as u8) << 2;
        empty += 1;
    }
    table
}

/// Flags the tiles that lie within `ROUND` cells of these changes to one. It looks them up, since a compiler makes branches of
/// comparisons, and those are mispredicted for most tiles.
#[inline(always)]
pub(super) fn flag_near<S: Simd, const ROUND: u32>(
    changed: u64x4<S>,
    (tile, column): (usize, usize),
    flags: &mut [u64],
) {
    let inner_columns = SMALL_SIDE as u32 - ROUND;
    let (word, across) = ((tile - 1) / TILES_PER_WORD, column / TILES_PER_WORD);
    let sides =
        [(word - across, u16::MAX >> inner_columns), (word, u16::MAX), (word + across, u16::MAX << inner_columns)];
    for (word, columns) in sides {
        let changed = changed.bitcast::<u16x16<S>>() & columns;
        let empty = changed.bitcast::<u32x8<S>>().simd_eq(0).to_bitmask() as u8;
        let near = const { &tiles_near_rows(ROUND) }[usize::from(empty)];
        flags[word] |= u64::from(near) << ((tile - 1) % TILES_PER_WORD);
    }
}
