//! Cells as one byte each, for the rules that are not stepped on bit planes.

use super::vectors::SimdBackend;
use crate::cells::Block;

/// A kernel may read this many bytes past the last cell of a [`Patch`], whatever they hold.
pub(crate) const SLACK: usize = 64;

/// Some cells to step, within a border as thick as the rule's radius.
#[derive(Clone, Copy)]
pub(crate) struct Patch<'a> {
    /// From the corner of the border on.
    pub cells: &'a [u8],
    /// How far apart the rows start.
    pub stride: usize,
    /// Without the border.
    pub width: usize,
    pub height: usize,
    /// Whether x + y is odd at the first cell that is stepped.
    pub starts_odd: bool,
}

/// Where the next generation of a [`Patch`] goes. Up to [`SLACK`] cells after each row may be made dead.
pub(crate) struct Target<'a> {
    pub cells: &'a mut [u8],
    pub stride: usize,
}

/// The states of 64 cells, given their word in each plane.
#[inline(always)]
pub(crate) fn unpack_states(backend: impl SimdBackend, mut words: impl Iterator<Item = u64>) -> [u8; 64] {
    let mut occupied = words.next().unwrap_or(0);
    let mut states = [0; 64];
    for (plane, word) in words.enumerate().filter(|&(_, word)| word != 0) {
        occupied |= word;
        for (age, bit) in states.iter_mut().zip(backend.unpack(word)) {
            *age |= bit.wrapping_neg() & 1 << plane;
        }
    }
    for (state, bit) in states.iter_mut().zip(backend.unpack(occupied)) {
        *state = state.wrapping_add(bit);
    }
    states
}

/// The word of 64 cells in one plane.
#[inline(always)]
pub(crate) fn pack_plane(backend: impl SimdBackend, states: &[u8; 64], plane: usize) -> u64 {
    let mut bits = [0; 64];
    for (bit, &state) in bits.iter_mut().zip(states) {
        *bit = if plane == 0 { u8::from(state == 1) } else { state.saturating_sub(1) & 1 << (plane - 1) };
    }
    backend.pack(&bits)
}

/// Fills the planes of a tile from rows that start `stride` apart.
#[inline(always)]
pub(crate) fn pack_tile(backend: impl SimdBackend, states: &[u8], stride: usize, planes: &mut [Block]) {
    for (plane, block) in planes.iter_mut().enumerate() {
        for y in 0..64 {
            *block.row_mut(y) =
                pack_plane(backend, states[y * stride..].first_chunk().expect("the row is whole"), plane);
        }
    }
}
