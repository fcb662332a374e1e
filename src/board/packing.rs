//! Moves the rows of a board into and out of a band of bits.

use super::cell::Cell;
use crate::cells::{Block, decode, encode};
use crate::kernel::Machine;

/// Bit x is set where cell x is not dead.
#[inline(always)]
fn pack<T: Cell, const CELLS: usize>(machine: impl Machine, cells: &[T; CELLS]) -> u64 {
    let mut states = [0; 64];
    for (state, cell) in states.iter_mut().zip(cells) {
        *state = cell.state();
    }
    machine.pack(&states)
}

#[inline(always)]
fn unpack<T: Cell, const CELLS: usize>(machine: impl Machine, bits: u64, cells: &mut [T; CELLS]) {
    for (cell, &state) in cells.iter_mut().zip(&machine.unpack(bits)) {
        *cell = T::from_state(state);
    }
}

/// Packs from `CELLS` to twice as many cells, as two pieces that may overlap.
#[inline(always)]
fn pack_ends<T: Cell, const CELLS: usize>(machine: impl Machine, cells: &[T]) -> u64 {
    let first = pack::<T, CELLS>(machine, cells.first_chunk().expect("there is a whole piece"));
    let last = pack::<T, CELLS>(machine, cells.last_chunk().expect("there is a whole piece"));
    first | last << (cells.len() - CELLS)
}

#[inline(always)]
fn unpack_ends<T: Cell, const CELLS: usize>(machine: impl Machine, bits: u64, cells: &mut [T]) {
    let last = bits >> (cells.len() - CELLS);
    unpack::<T, CELLS>(machine, bits, cells.first_chunk_mut().expect("there is a whole piece"));
    unpack::<T, CELLS>(machine, last, cells.last_chunk_mut().expect("there is a whole piece"));
}

/// Packs fewer than 64 cells. Pieces of fixed sizes go straight into registers, where a copy would stall.
#[inline(always)]
fn pack_rest<T: Cell>(machine: impl Machine, cells: &[T]) -> u64 {
    match cells.len() {
        32.. => pack_ends::<T, 32>(machine, cells),
        16.. => pack_ends::<T, 16>(machine, cells),
        8.. => pack_ends::<T, 8>(machine, cells),
        _ => cells.iter().rev().fold(0, |bits, cell| bits << 1 | u64::from(cell.state())),
    }
}

#[inline(always)]
fn unpack_rest<T: Cell>(machine: impl Machine, bits: u64, cells: &mut [T]) {
    match cells.len() {
        32.. => unpack_ends::<T, 32>(machine, bits, cells),
        16.. => unpack_ends::<T, 16>(machine, bits, cells),
        8.. => unpack_ends::<T, 8>(machine, bits, cells),
        _ => {
            for (x, cell) in cells.iter_mut().enumerate() {
                *cell = T::from_state((bits >> x & 1) as u8);
            }
        }
    }
}

/// The height of a block.
pub(super) const BAND_ROWS: usize = 64;

/// Rows of a board as words, with one more word at each end. A row has its planes one after the other.
///
/// Packing straight into blocks would be slower: the words of a row would compete for the same cache sets.
pub(super) struct Band {
    words: Vec<u64>,
    width: usize,
    planes: usize,
    /// The words in one plane of a row.
    span: usize,
}

impl Band {
    pub fn new(width: usize, planes: usize) -> Self {
        let span = width.div_ceil(64) + 2;
        Self { words: vec![0; BAND_ROWS * planes * span], width, planes, span }
    }

    /// The board lies in the columns from 1 to this.
    pub fn columns(&self) -> usize {
        self.span - 2
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.planes * self.span
    }

    pub fn read_tile(&self, column: usize, tile: &mut [Block]) {
        for (plane, block) in tile.iter_mut().enumerate() {
            let words = &self.words[plane * self.span + column..];
            for y in 0..BAND_ROWS {
                *block.row_mut(y) = words[y * self.stride()];
            }
        }
    }

    pub fn write_tile(&mut self, column: usize, tile: &[Block]) {
        let stride = self.stride();
        for (plane, block) in tile.iter().enumerate() {
            let words = &mut self.words[plane * self.span + column..];
            for y in 0..BAND_ROWS {
                words[y * stride] = block.row(y);
            }
        }
    }

    /// Fills the rows from `y` on; with `wraps`, also the cells just off their ends.
    #[inline(always)]
    pub fn load<'r, T: Cell>(
        &mut self,
        machine: impl Machine,
        y: usize,
        rows: impl Iterator<Item = &'r [T]>,
        wraps: bool,
    ) {
        let (width, planes, span, stride) = (self.width, self.planes, self.span, self.stride());
        for (words, cells) in self.words[y * stride..].chunks_exact_mut(stride).zip(rows) {
            let cells = &cells[..width];
            let (whole, rest) = cells.as_chunks::<64>();
            if planes == 1 {
                for (word, cells) in words[1..].iter_mut().zip(whole) {
                    *word = pack(machine, cells);
                }
                words[whole.len() + 1] = pack_rest(machine, rest);
            } else {
                pack_states(machine, cells, words, span);
            }
            if wraps {
                let alive = |cell: T| u64::from(cell.state() == 1);
                words[0] = alive(cells[width - 1]) << 63;
                words[whole.len() + 1] |= alive(cells[0]) << rest.len();
            }
        }
    }

    /// Writes out the rows from `y` on.
    #[inline(always)]
    pub fn store<'r, T: Cell>(&self, machine: impl Machine, y: usize, rows: impl Iterator<Item = &'r mut [T]>) {
        let (width, planes, span, stride) = (self.width, self.planes, self.span, self.stride());
        for (words, cells) in self.words[y * stride..].chunks_exact(stride).zip(rows) {
            if planes > 1 {
                unpack_states(words, span, cells);
                continue;
            }
            let (whole, rest) = cells[..width].as_chunks_mut::<64>();
            for (&word, cells) in words[1..].iter().zip(&mut *whole) {
                unpack(machine, word, cells);
            }
            unpack_rest(machine, words[whole.len() + 1], rest);
        }
    }

    pub fn clear(&mut self, y: usize) {
        let stride = self.stride();
        self.words[y * stride..][..stride].fill(0);
    }

    /// Copies the rows from `y` on to the top.
    pub fn move_to_top(&mut self, y: usize) {
        let start = y * self.stride();
        self.words.copy_within(start.., 0);
    }
}

#[inline(always)]
fn pack_states<T: Cell>(machine: impl Machine, cells: &[T], words: &mut [u64], span: usize) {
    words.fill(0);
    for (column, cells) in (1..).zip(cells.chunks(64)) {
        let mut codes = [0; 64];
        for (code, cell) in codes.iter_mut().zip(cells) {
            *code = encode(cell.state());
        }
        for (plane, word) in words[column..].iter_mut().step_by(span).enumerate() {
            let mut bits = [0; 64];
            for (bit, code) in bits.iter_mut().zip(&codes) {
                *bit = (code >> plane & 1) as u8;
            }
            *word = machine.pack(&bits);
        }
    }
}

fn unpack_states<T: Cell>(words: &[u64], span: usize, cells: &mut [T]) {
    for (column, cells) in (1..).zip(cells.chunks_mut(64)) {
        for (x, cell) in cells.iter_mut().enumerate() {
            *cell = T::from_state(decode(words[column..].iter().step_by(span).map(|word| word >> x & 1 == 1)));
        }
    }
}
