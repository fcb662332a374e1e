//! Moves the rows of a board into and out of a band of bits.

use super::cell::Cell;
use crate::cells::Block;
use crate::kernel::{SimdBackend, pack_plane, unpack_states};

/// Bit x is set where cell x is not dead.
#[inline(always)]
fn pack<T: Cell>(backend: impl SimdBackend, cells: &[T; 64]) -> u64 {
    let mut states = [0; 64];
    for (state, cell) in states.iter_mut().zip(cells) {
        *state = cell.state();
    }
    backend.pack(&states)
}

#[inline(always)]
pub(super) fn set_states<T: Cell>(cells: &mut [T], states: &[u8]) {
    for (cell, &state) in cells.iter_mut().zip(states) {
        *cell = T::from_state(state);
    }
}

/// Packs from `CELLS` to twice as many cells, as two pieces that may overlap.
#[inline(always)]
fn pack_ends<T: Cell, const CELLS: usize>(backend: impl SimdBackend, cells: &[T]) -> u64 {
    let first: &[T; CELLS] = cells.first_chunk().expect("there is a whole piece");
    let last: &[T; CELLS] = cells.last_chunk().expect("there is a whole piece");
    let mut states = [0; 64];
    for x in 0..CELLS {
        states[x] = first[x].state();
        states[CELLS + x] = last[x].state();
    }
    let bits = backend.pack(&states);
    bits & ((1 << CELLS) - 1) | bits >> CELLS << (cells.len() - CELLS)
}

#[inline(always)]
fn unpack_ends<T: Cell, const CELLS: usize>(backend: impl SimdBackend, bits: u64, cells: &mut [T]) {
    let last_start = cells.len() - CELLS;
    let states = backend.unpack(bits & ((1 << CELLS) - 1) | bits >> last_start << CELLS);
    set_states(&mut cells[..CELLS], &states[..CELLS]);
    set_states(&mut cells[last_start..][..CELLS], &states[CELLS..2 * CELLS]);
}

/// Packs fewer than 64 cells. Pieces of fixed sizes go straight into registers, where a copy would stall.
#[inline(always)]
fn pack_rest<T: Cell>(backend: impl SimdBackend, cells: &[T]) -> u64 {
    match cells.len() {
        32.. => pack_ends::<T, 32>(backend, cells),
        16.. => pack_ends::<T, 16>(backend, cells),
        8.. => pack_ends::<T, 8>(backend, cells),
        _ => cells.iter().rev().fold(0, |bits, cell| bits << 1 | u64::from(cell.state())),
    }
}

#[inline(always)]
fn unpack_rest<T: Cell>(backend: impl SimdBackend, bits: u64, cells: &mut [T]) {
    match cells.len() {
        32.. => unpack_ends::<T, 32>(backend, bits, cells),
        16.. => unpack_ends::<T, 16>(backend, bits, cells),
        8.. => unpack_ends::<T, 8>(backend, bits, cells),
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
            let mut rows = self.words.chunks_exact(self.stride());
            for y in 0..BAND_ROWS {
                *block.row_mut(y) = rows.next().expect("the band is whole")[plane * self.span + column];
            }
        }
    }

    pub fn write_tile(&mut self, column: usize, tile: &[Block]) {
        let stride = self.stride();
        for (plane, block) in tile.iter().enumerate() {
            let mut rows = self.words.chunks_exact_mut(stride);
            for y in 0..BAND_ROWS {
                rows.next().expect("the band is whole")[plane * self.span + column] = block.row(y);
            }
        }
    }

    /// Fills the rows from `y` on. Narrow rows have loops of their own, as choosing how to pack one costs more
    /// than packing it.
    #[inline(always)]
    pub fn load<'r, T: Cell>(&mut self, backend: impl SimdBackend, y: usize, rows: impl Iterator<Item = &'r [T]>) {
        let (width, span, stride) = (self.width, self.span, self.stride());
        let words = &mut self.words[y * stride..];
        match width {
            _ if self.planes > 1 => {
                for (words, cells) in words.chunks_exact_mut(stride).zip(rows) {
                    pack_planes(backend, cells, words, span);
                }
            }
            16..=32 => pack_narrow::<T, 16>(backend, rows, words),
            33..=64 => pack_narrow::<T, 32>(backend, rows, words),
            _ => {
                for (words, cells) in words.chunks_exact_mut(stride).zip(rows) {
                    let (whole, rest) = cells.as_chunks::<64>();
                    for (word, cells) in words[1..].iter_mut().zip(whole) {
                        *word = pack(backend, cells);
                    }
                    words[whole.len() + 1] = pack_rest(backend, rest);
                }
            }
        }
    }

    /// Writes out the rows from `y` on.
    #[inline(always)]
    pub fn store<'r, T: Cell>(&self, backend: impl SimdBackend, y: usize, rows: impl Iterator<Item = &'r mut [T]>) {
        let words = &self.words[y * self.stride()..];
        match self.width {
            _ if self.planes > 1 => {
                for (words, cells) in words.chunks_exact(self.stride()).zip(rows) {
                    unpack_planes(backend, words, self.span, cells);
                }
            }
            16..=32 => unpack_narrow::<T, 16>(backend, words, rows),
            33..=64 => unpack_narrow::<T, 32>(backend, words, rows),
            _ => {
                for (words, cells) in words.chunks_exact(self.stride()).zip(rows) {
                    let (whole, rest) = cells.as_chunks_mut::<64>();
                    for (&word, cells) in words[1..].iter().zip(&mut *whole) {
                        set_states(cells, &backend.unpack(word));
                    }
                    unpack_rest(backend, words[whole.len() + 1], rest);
                }
            }
        }
    }

    /// Puts the cell at either end of each row just off its other end.
    pub fn wrap(&mut self) {
        let (last, beyond) = (self.width - 1, self.width);
        for words in self.words.chunks_exact_mut(self.span) {
            words[0] = words[1 + last / 64] >> (last % 64) << 63;
            let first_cell = words[1] & 1;
            let word = &mut words[1 + beyond / 64];
            *word = *word & !(1 << (beyond % 64)) | first_cell << (beyond % 64);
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

/// Packs rows of `CELLS` to twice as many cells, each into the middle one of three words.
#[inline(always)]
fn pack_narrow<'r, T: Cell, const CELLS: usize>(
    backend: impl SimdBackend,
    rows: impl Iterator<Item = &'r [T]>,
    words: &mut [u64],
) {
    for ([_, word, _], cells) in words.as_chunks_mut().0.iter_mut().zip(rows) {
        *word = pack_ends::<T, CELLS>(backend, cells);
    }
}

#[inline(always)]
fn unpack_narrow<'r, T: Cell, const CELLS: usize>(
    backend: impl SimdBackend,
    words: &[u64],
    rows: impl Iterator<Item = &'r mut [T]>,
) {
    for (&[_, word, _], cells) in words.as_chunks().0.iter().zip(rows) {
        unpack_ends::<T, CELLS>(backend, word, cells);
    }
}

#[inline(always)]
fn pack_planes<T: Cell>(backend: impl SimdBackend, cells: &[T], words: &mut [u64], span: usize) {
    words.fill(0);
    for (column, cells) in (1..).zip(cells.chunks(64)) {
        let mut states = [0; 64];
        for (state, cell) in states.iter_mut().zip(cells) {
            *state = cell.state();
        }
        for (plane, word) in words[column..].iter_mut().step_by(span).enumerate() {
            *word = pack_plane(backend, &states, plane);
        }
    }
}

#[inline(always)]
fn unpack_planes<T: Cell>(backend: impl SimdBackend, words: &[u64], span: usize, cells: &mut [T]) {
    for (column, cells) in (1..).zip(cells.chunks_mut(64)) {
        set_states(cells, &unpack_states(backend, words[column..].iter().step_by(span).copied()));
    }
}
