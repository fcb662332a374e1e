//! Moves the rows of a board into and out of a band of blocks.

use super::cell::Cell;
use crate::cells::{Block, encode, state_in_tile};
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

/// 64 rows of a board, as a line of tiles with one more at each end.
pub(super) struct Band {
    blocks: Vec<Block>,
    planes: usize,
}

impl Band {
    pub fn new(width: usize, planes: usize) -> Self {
        Self { blocks: vec![Block::EMPTY; (width.div_ceil(64) + 2) * planes], planes }
    }

    /// The tiles that hold the board.
    pub fn columns(&self) -> std::ops::Range<usize> {
        1..self.blocks.len() / self.planes - 1
    }

    #[inline(always)]
    pub fn tile(&self, column: usize) -> &[Block] {
        &self.blocks[column * self.planes..][..self.planes]
    }

    #[inline(always)]
    pub fn tile_mut(&mut self, column: usize) -> &mut [Block] {
        &mut self.blocks[column * self.planes..][..self.planes]
    }

    /// Fills row `y` from the board's cells; with `wraps`, also the cells just off its ends.
    #[inline(always)]
    pub fn load<T: Cell>(&mut self, machine: impl Machine, y: usize, cells: &[T], wraps: bool) {
        let (whole, rest) = cells.as_chunks::<64>();
        if self.planes == 1 {
            for (block, cells) in self.blocks[1..].iter_mut().zip(whole) {
                *block.row_mut(y) = pack(machine, cells);
            }
            *self.blocks[whole.len() + 1].row_mut(y) = pack_rest(machine, rest);
        } else {
            self.load_states(machine, y, cells);
        }
        if wraps {
            let alive = |cell: T| u64::from(cell.state() == 1);
            *self.blocks[0].row_mut(y) = alive(cells[cells.len() - 1]) << 63;
            *self.blocks[(whole.len() + 1) * self.planes].row_mut(y) |= alive(cells[0]) << rest.len();
        }
    }

    #[inline(always)]
    fn load_states<T: Cell>(&mut self, machine: impl Machine, y: usize, cells: &[T]) {
        self.clear(y);
        for (tile, cells) in self.blocks[self.planes..].chunks_exact_mut(self.planes).zip(cells.chunks(64)) {
            let mut codes = [0; 64];
            for (code, cell) in codes.iter_mut().zip(cells) {
                *code = encode(cell.state());
            }
            for (plane, block) in tile.iter_mut().enumerate() {
                let mut bits = [0; 64];
                for (bit, code) in bits.iter_mut().zip(&codes) {
                    *bit = (code >> plane & 1) as u8;
                }
                *block.row_mut(y) = machine.pack(&bits);
            }
        }
    }

    #[inline(always)]
    pub fn store<T: Cell>(&self, machine: impl Machine, y: usize, cells: &mut [T]) {
        if self.planes > 1 {
            return self.store_states(y, cells);
        }
        let (whole, rest) = cells.as_chunks_mut::<64>();
        for (block, cells) in self.blocks[1..].iter().zip(&mut *whole) {
            unpack(machine, block.row(y), cells);
        }
        unpack_rest(machine, self.blocks[whole.len() + 1].row(y), rest);
    }

    fn store_states<T: Cell>(&self, y: usize, cells: &mut [T]) {
        for (column, cells) in self.columns().zip(cells.chunks_mut(64)) {
            for (x, cell) in cells.iter_mut().enumerate() {
                *cell = T::from_state(state_in_tile(self.tile(column), x, y));
            }
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, y: usize) {
        for block in &mut self.blocks {
            *block.row_mut(y) = 0;
        }
    }

    pub fn copy_row(&mut self, from: usize, to: usize) {
        for block in &mut self.blocks {
            *block.row_mut(to) = block.row(from);
        }
    }
}
