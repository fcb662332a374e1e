//! One plane of 64x64 cells, laid out for the vector kernels.

use super::planes::{LeafPlane, decode, set_bits};
use super::position::{LiveCell, Position};

/// The rows in the first eight words of a block.
const FIRST_ROWS: [u32; 8] = [0, 16, 32, 48, 8, 24, 40, 56];

/// One plane of 64x64 cells. Each eight words are rows i, i + 16, i + 32 and i + 48, and then the rows 8
/// below those. So vertical neighbours are whole vectors, whether those have four words or eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Block(pub [u64; 64]);

impl Block {
    pub const EMPTY: Self = Self([0; 64]);

    #[inline(always)]
    pub const fn word_of_row(y: usize) -> usize {
        y % 8 * 8 + y / 8 % 2 * 4 + y / 16
    }

    #[inline(always)]
    pub fn from_rows(row: impl Fn(usize) -> u64) -> Self {
        let mut block = Self::EMPTY;
        for y in 0..64 {
            *block.row_mut(y) = row(y);
        }
        block
    }

    /// Joins four planes of 32x32 cells: NW, NE, SW, SE.
    #[inline(always)]
    pub fn from_quadrants([nw, ne, sw, se]: [&LeafPlane; 4]) -> Self {
        let mut block = Self::EMPTY;
        let join = |left: u32, right: u32| u64::from(left) | u64::from(right) << 32;
        for i in 0..16 {
            let rows =
                [join(nw[i], ne[i]), join(nw[i + 16], ne[i + 16]), join(sw[i], se[i]), join(sw[i + 16], se[i + 16])];
            block.0[Self::word_of_row(i)..][..4].copy_from_slice(&rows);
        }
        block
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> u64 {
        self.0[Self::word_of_row(y)]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut u64 {
        &mut self.0[Self::word_of_row(y)]
    }

    /// All the rows, in no useful order.
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }

    /// The cells of a column, with row y in bit y.
    #[inline(always)]
    pub fn column(&self, x: usize) -> u64 {
        let mut lanes = [0; 8];
        for (i, rows) in self.0.as_chunks::<8>().0.iter().enumerate() {
            for (lane, row) in lanes.iter_mut().zip(rows) {
                *lane |= (row >> x & 1) << i;
            }
        }
        lanes.into_iter().zip(FIRST_ROWS).fold(0, |cells, (lane, y)| cells | lane << y)
    }

    /// Adds cells to a column.
    #[inline(always)]
    pub fn add_to_column(&mut self, x: usize, cells: u64) {
        let lanes = FIRST_ROWS.map(|y| cells >> y);
        for (i, rows) in self.0.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            for (lane, row) in lanes.iter().zip(rows) {
                *row |= (lane >> i & 1) << x;
            }
        }
    }

    /// The columns that have a cell.
    #[inline(always)]
    pub fn columns(&self) -> u64 {
        self.words().iter().fold(0, |columns, row| columns | row)
    }

    /// The 32x32 cells in the middle.
    #[inline(always)]
    pub fn centre(&self) -> LeafPlane {
        self.window(16, 16)
    }

    /// The 32x32 cells whose top left corner is (x, y).
    #[inline(always)]
    pub fn window(&self, x: usize, y: usize) -> LeafPlane {
        let mut rows = [0; 32];
        for (row, cells) in rows.iter_mut().enumerate() {
            *cells = (self.row(y + row) >> x) as u32;
        }
        rows
    }
}

/// The cells of one row of a tile's planes that are not dead.
pub(crate) fn occupied_in_tile(planes: &[Block], y: usize) -> u64 {
    planes.iter().fold(0, |cells, plane| cells | plane.row(y))
}

/// The state of one cell of a tile's planes.
pub(crate) fn state_in_tile(planes: &[Block], x: usize, y: usize) -> u8 {
    decode(planes.iter().map(|plane| plane.row(y) >> x & 1 == 1))
}

/// Adds the cells that are not dead in the tile that lies at `place`, counted in tiles, in no useful order.
pub(crate) fn list_tile((column, row): Position, planes: &[Block], cells: &mut Vec<LiveCell>) {
    let occupied = occupied_in(planes);
    // A branch for each row would mostly be mispredicted.
    let words = (0..64).fold(0, |words, word| words | u64::from(occupied.0[word] != 0) << word);
    for word in set_bits(words) {
        let y = FIRST_ROWS[word % 8] as usize + word / 8;
        for x in set_bits(occupied.0[word]) {
            let state = if planes.len() == 1 { 1 } else { state_in_tile(planes, x, y) };
            cells.push(LiveCell { x: 64 * column + x as i64, y: 64 * row + y as i64, state });
        }
    }
}

/// The cells of a tile's planes that are not dead.
#[inline(always)]
pub(crate) fn occupied_in(planes: &[Block]) -> Block {
    let mut occupied = planes[0];
    for plane in &planes[1..] {
        for (cells, row) in occupied.0.iter_mut().zip(&plane.0) {
            *cells |= row;
        }
    }
    occupied
}
