//! The rules that are stepped with a byte for each cell, and the way between those bytes and blocks.

use std::sync::Arc;

use super::bytes::{Patch, SLACK, Target, pack_tile, unpack_states};
use super::count::{Counter, Sums};
use super::instructions::{InstructionSet, with_backend};
use super::walk::Walker;
use crate::cells::{Block, Parity, state_in_tile};
use crate::limits::Work;

/// Unpacking and packing one plane of a block.
const PLANE_WORK: Work = 150;

#[derive(Clone, Debug)]
pub(super) enum Method {
    Walk(Walker),
    Count(Arc<Counter>),
}

#[derive(Clone, Debug)]
pub(crate) struct Cellwise {
    pub(super) method: Method,
    pub instructions: InstructionSet,
}

/// Its working memory, one for each thread.
#[derive(Clone, Default)]
pub(crate) struct ByteScratch {
    /// Two generations of a patch.
    pub cells: [Vec<u8>; 2],
    pub sums: Sums,
}

impl Cellwise {
    pub fn radius(&self) -> usize {
        match &self.method {
            Method::Walk(_) => 1,
            Method::Count(counter) => counter.radius,
        }
    }

    /// How far the box around all the cells can grow in a generation.
    pub fn growth(&self) -> usize {
        match &self.method {
            Method::Walk(_) => 1,
            Method::Count(counter) => counter.growth,
        }
    }

    /// The side of patches whose border adds little. It is a power of two.
    pub fn good_side(&self) -> usize {
        const RADII: usize = 4;

        (RADII * self.radius()).next_power_of_two().max(64)
    }

    /// The work of one generation of a patch, with that of getting it from so many planes and back.
    pub fn work(&self, width: usize, height: usize, planes: usize) -> Work {
        let stepping = match &self.method {
            Method::Walk(walker) => walker.work(width * height),
            Method::Count(counter) => counter.work(width, height),
        };
        stepping + PLANE_WORK * (planes * width * height / (64 * 64)) as Work
    }

    /// The working memory for a patch whose rows lie end to end.
    pub fn bytes(&self, width: usize, height: usize) -> usize {
        match &self.method {
            Method::Walk(_) => 0,
            Method::Count(counter) => counter.bytes(width, height),
        }
    }

    pub fn step_patch(&self, patch: Patch<'_>, parity: Parity, next: Target<'_>, sums: &mut Sums) {
        match &self.method {
            Method::Walk(walker) => walker.step_patch(patch, next),
            Method::Count(counter) => {
                with_backend!(self.instructions, _backend => counter.step_patch(patch, parity, next, sums));
            }
        }
    }

    /// Advances a block by itself, in place. Only the cells that nothing outside it can reach in that time are right.
    pub(super) fn advance_square(
        &self,
        planes: &mut [Block],
        generations: u32,
        parity: Parity,
        scratch: &mut ByteScratch,
    ) {
        let ByteScratch { cells: [cells, next], sums } = scratch;
        for buffer in [&mut *cells, &mut *next] {
            buffer.resize(64 * 64 + SLACK, 0);
        }
        with_backend!(self.instructions, backend => {
            for (y, row) in cells.as_chunks_mut::<64>().0.iter_mut().take(64).enumerate() {
                *row = unpack_states(backend, planes.iter().map(|plane| plane.row(y)));
            }
        });
        for generation in 0..generations as usize {
            let [border, spoilt] = [generation, generation + 1].map(|steps| steps * self.radius());
            let side = 64 - 2 * spoilt;
            let patch =
                Patch { cells: &cells[65 * border..], stride: 64, width: side, height: side, starts_odd: false };
            self.step_patch(
                patch,
                parity.after(generation as u64),
                Target { cells: &mut next[65 * spoilt..], stride: 64 },
                sums,
            );
            std::mem::swap(cells, next);
        }
        with_backend!(self.instructions, backend => pack_tile(backend, cells, 64, planes));
    }

    /// Steps the middle one of nine tiles into `next`, under a rule of radius 1.
    pub fn step_tile(&self, around: [&[Block]; 9], next: &mut [Block], scratch: &mut ByteScratch) {
        const STRIDE: usize = 66;

        let ByteScratch { cells: [cells, stepped], sums } = scratch;
        cells.resize(STRIDE * STRIDE + SLACK, 0);
        stepped.resize(64 * 64, 0);
        with_backend!(self.instructions, backend => {
            let [west, middle, east] = [0, 1, 2].map(|column| [0, 3, 6].map(|row| &around[row + column][..next.len()]));
            let rows = cells.as_chunks_mut::<STRIDE>().0;
            for (y, row) in (63..).zip(&mut *rows) {
                let words = middle[y / 64].iter().map(|plane| plane.row(y % 64));
                row[1..65].copy_from_slice(&unpack_states(backend, words));
            }
            for ([above, beside, below], x, place) in [(west, 63, 0), (east, 0, STRIDE - 1)] {
                rows[0][place] = state_in_tile(above, x, 63);
                let column = unpack_states(backend, beside.iter().map(|plane| plane.column(x)));
                for (row, state) in rows[1..].iter_mut().zip(column) {
                    row[place] = state;
                }
                rows[STRIDE - 1][place] = state_in_tile(below, x, 0);
            }
        });
        let patch = Patch { cells, stride: STRIDE, width: 64, height: 64, starts_odd: false };
        self.step_patch(patch, Parity::Even, Target { cells: stepped, stride: 64 }, sums);
        with_backend!(self.instructions, backend => pack_tile(backend, stepped, 64, next));
    }
}
