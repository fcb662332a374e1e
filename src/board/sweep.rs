//! One generation of a board in place, a band of 64 rows at a time, on the engine's kernels.

use fearless_simd::{Level, Simd, dispatch};

use super::cell::Cell;
use crate::cells::{Block, encode, state_in_tile};
use crate::kernel::Kernel;
use crate::kernel::bytes::{pack, unpack};

/// A board whose rows all have the same, positive width.
pub(super) trait Rows<T> {
    fn row(&mut self, y: usize) -> &mut [T];
}

impl<T, R: AsMut<[T]>> Rows<T> for [R] {
    #[inline(always)]
    fn row(&mut self, y: usize) -> &mut [T] {
        self[y].as_mut()
    }
}

/// Rows of this width, end to end.
pub(super) struct Flat<'a, T>(pub &'a mut [T], pub usize);

impl<T> Rows<T> for Flat<'_, T> {
    #[inline(always)]
    fn row(&mut self, y: usize) -> &mut [T] {
        &mut self.0[y * self.1..][..self.1]
    }
}

/// The blocks of one band, with one more at each end, and a block for each plane.
struct Band {
    blocks: Vec<Block>,
    planes: usize,
}

impl Band {
    fn new(width: usize, planes: usize) -> Self {
        Self { blocks: vec![Block::EMPTY; (width.div_ceil(64) + 2) * planes], planes }
    }

    /// Fills row `y` from the board's cells; with `wrap`, also the cells just off its ends.
    #[inline(always)]
    fn load<S: Simd, T: Cell>(&mut self, simd: S, y: usize, cells: &[T], wrap: bool) {
        let planes = self.planes;
        let (whole, rest) = cells.as_chunks::<64>();
        let mut last = [T::default(); 64];
        last[..rest.len()].copy_from_slice(rest);
        for (blocks, cells) in self.blocks[planes..].chunks_exact_mut(planes).zip(whole.iter().chain([&last])) {
            let mut states = [0; 64];
            for (state, cell) in states.iter_mut().zip(cells) {
                *state = cell.state();
            }
            if let [block] = blocks {
                *block.row_mut(y) = pack(simd, &states);
                continue;
            }
            for (plane, block) in blocks.iter_mut().enumerate() {
                *block.row_mut(y) = pack(simd, &states.map(|state| (encode(state) >> plane & 1) as u8));
            }
        }
        if wrap {
            let alive = |cell: T| u64::from(cell.state() == 1);
            *self.blocks[0].row_mut(y) = alive(cells[cells.len() - 1]) << 63;
            *self.blocks[(whole.len() + 1) * planes].row_mut(y) |= alive(cells[0]) << rest.len();
        }
    }

    #[inline(always)]
    fn store<S: Simd, T: Cell>(&self, simd: S, y: usize, cells: &mut [T]) {
        let (whole, rest) = cells.as_chunks_mut::<64>();
        let mut last = [T::default(); 64];
        for (blocks, cells) in
            self.blocks[self.planes..].chunks_exact(self.planes).zip(whole.iter_mut().chain([&mut last]))
        {
            let states = match blocks {
                [block] => unpack(simd, block.row(y)),
                _ => std::array::from_fn(|x| state_in_tile(blocks, x, y)),
            };
            for (cell, &state) in cells.iter_mut().zip(&states) {
                *cell = T::from_state(state);
            }
        }
        rest.copy_from_slice(&last[..rest.len()]);
    }

    fn copy_row(&mut self, y: usize, source: &Self, source_y: usize) {
        for (block, source) in self.blocks.iter_mut().zip(&source.blocks) {
            *block.row_mut(y) = source.row(source_y);
        }
    }
}

pub(super) fn all_within<T: Cell>(cells: &[T], highest: u8) -> bool {
    dispatch!(Level::new(), _ => T::all_within(cells, highest))
}

pub(super) fn step<T: Cell>(board: &mut (impl Rows<T> + ?Sized), height: usize, kernel: &Kernel, wrap: bool) {
    dispatch!(Level::new(), simd => sweep(simd, board, height, kernel, wrap));
}

#[inline(always)]
fn sweep<S: Simd, T: Cell>(simd: S, board: &mut (impl Rows<T> + ?Sized), height: usize, kernel: &Kernel, wrap: bool) {
    const ABOVE: usize = 63;
    const BELOW: usize = 0;
    const FIRST: usize = 1;
    let (width, planes) = (board.row(0).len(), kernel.planes());
    // `margin` holds the rows above and below the band where a neighbouring band would, and the
    // board's first row as it was.
    let [mut band, mut margin, mut next] = [(); 3].map(|()| Band::new(width, planes));
    let mut scratch = kernel.scratch();
    if wrap {
        margin.load(simd, ABOVE, board.row(height - 1), wrap);
        margin.load(simd, FIRST, board.row(0), wrap);
    }
    for top in (0..height).step_by(64) {
        let rows = (height - top).min(64);
        for y in 0..rows {
            band.load(simd, y, board.row(top + y), wrap);
        }
        if top + rows < height {
            margin.load(simd, BELOW, board.row(top + rows), wrap);
        } else if rows < 64 {
            band.copy_row(rows, &margin, FIRST);
        } else {
            for block in &mut margin.blocks {
                *block.row_mut(BELOW) = block.row(FIRST);
            }
        }
        for column in 1..=width.div_ceil(64) {
            let around = std::array::from_fn(|side| {
                &(if side / 3 == 1 { &band } else { &margin }).blocks[(column + side % 3 - 1) * planes]
            });
            let cells = column * planes..(column + 1) * planes;
            kernel.step_block(&around, &band.blocks[cells.clone()], false, &mut next.blocks[cells], &mut scratch);
        }
        for y in 0..rows {
            next.store(simd, y, board.row(top + y));
        }
        margin.copy_row(ABOVE, &band, 63);
    }
}
