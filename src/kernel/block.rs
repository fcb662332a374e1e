//! Bit planes of cells.
//!
//! A cell's state is spread over planes. Plane 0 holds the cells in state 1, the only ones that
//! count as neighbours. The other planes hold, in binary, the age (state - 1) of dying cells.
//! In every row, bit x is column x.

use bytemuck::{Pod, Zeroable};

/// The planes that 256 states need.
pub(crate) const MAX_PLANES: usize = 9;

pub(crate) fn planes_for(states: u16) -> usize {
    1 + (u16::BITS - (states - 2).leading_zeros()) as usize
}

/// The state's bit in each plane.
pub(crate) fn encode(state: u8) -> u16 {
    if state < 2 { state.into() } else { u16::from(state - 1) << 1 }
}

/// The state whose planes have these bits, from plane 0 up.
pub(crate) fn decode(bits: impl Iterator<Item = bool>) -> u8 {
    let code: u16 = bits.enumerate().map(|(plane, bit)| u16::from(bit) << plane).sum();
    if code < 2 { code as u8 } else { (code >> 1) as u8 + 1 }
}

/// The positions of the set bits, lowest first.
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}

/// One plane of 64x64 cells. Vector i holds rows i, i + 16, i + 32 and i + 48, so that vertical
/// neighbours are whole vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block(pub [[u64; 4]; 16]);

impl Block {
    pub const EMPTY: Self = Self([[0; 4]; 16]);

    #[inline(always)]
    pub fn from_rows(row: impl Fn(usize) -> u64) -> Self {
        let mut block = Self::EMPTY;
        (0..64).for_each(|y| *block.row_mut(y) = row(y));
        block
    }

    /// Joins four planes of 32x32 cells: NW, NE, SW, SE.
    #[inline(always)]
    pub fn from_quadrants([nw, ne, sw, se]: [&[u32; 32]; 4]) -> Self {
        let mut block = Self::EMPTY;
        let join = |left: u32, right: u32| u64::from(left) | u64::from(right) << 32;
        for (i, rows) in block.0.iter_mut().enumerate() {
            *rows =
                [join(nw[i], ne[i]), join(nw[i + 16], ne[i + 16]), join(sw[i], se[i]), join(sw[i + 16], se[i + 16])];
        }
        block
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> u64 {
        self.0[y % 16][y / 16]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut u64 {
        &mut self.0[y % 16][y / 16]
    }

    /// The 32x32 cells whose top left corner is (x, y).
    #[inline(always)]
    pub fn window(&self, x: usize, y: usize) -> [u32; 32] {
        std::array::from_fn(|row| (self.row(y + row) >> x) as u32)
    }
}
