//! The rules that are stepped with a byte for each cell, and the way between those bytes and blocks.

use std::sync::Arc;

use super::bytes::{Patch, SLACK, pack_tile, unpack_states};
use super::count::{Counter, Sums};
use super::instructions::{InstructionSet, with_machine};
use super::walk::Walker;
use crate::cells::{Block, MAX_PLANES, state_in_tile};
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
    /// Two generations of a block.
    cells: [Vec<u8>; 2],
    sums: Sums,
}

impl Cellwise {
    pub fn radius(&self) -> usize {
        match &self.method {
            Method::Walk(_) => 1,
            Method::Count(counter) => counter.radius,
        }
    }

    /// The work of one generation of a patch, with that of getting it from so many planes and back.
    pub fn work(&self, width: usize, height: usize, planes: usize) -> Work {
        let stepping = match &self.method {
            Method::Walk(walker) => walker.work(width * height),
            Method::Count(counter) => counter.work(width, height),
        };
        stepping + PLANE_WORK * (planes * width * height / (64 * 64)) as Work
    }

    /// The working memory for a patch of this width.
    pub fn bytes(&self, width: usize) -> usize {
        match &self.method {
            Method::Walk(_) => 0,
            Method::Count(counter) => counter.bytes(width),
        }
    }

    /// Writes the generation after a patch to rows that start `stride` apart.
    pub fn step_patch(&self, patch: Patch<'_>, odd: bool, next: &mut [u8], stride: usize, scratch: &mut ByteScratch) {
        self.step_with(patch, odd, next, stride, &mut scratch.sums);
    }

    fn step_with(&self, patch: Patch<'_>, odd: bool, next: &mut [u8], stride: usize, sums: &mut Sums) {
        match &self.method {
            Method::Walk(walker) => walker.step_patch(patch, next, stride),
            Method::Count(counter) => {
                with_machine!(self.instructions, _machine => counter.step_patch(patch, odd, next, stride, sums));
            }
        }
    }

    /// Advances a block by itself, in place. Only the cells that nothing outside it can reach in that time are right.
    pub(super) fn advance_square(&self, planes: &mut [Block], generations: u32, odd: bool, scratch: &mut ByteScratch) {
        let ByteScratch { cells: [cells, next], sums } = scratch;
        for buffer in [&mut *cells, &mut *next] {
            buffer.resize(64 * 64 + SLACK, 0);
        }
        with_machine!(self.instructions, machine => {
            for (y, row) in cells.as_chunks_mut::<64>().0.iter_mut().take(64).enumerate() {
                *row = unpack_states(machine, planes.iter().map(|plane| plane.row(y)));
            }
        });
        for generation in 0..generations as usize {
            let [border, spoilt] = [generation, generation + 1].map(|steps| steps * self.radius());
            let side = 64 - 2 * spoilt;
            let patch =
                Patch { cells: &cells[65 * border..], stride: 64, width: side, height: side, starts_odd: false };
            self.step_with(patch, odd ^ (generation % 2 == 1), &mut next[65 * spoilt..], 64, sums);
            std::mem::swap(cells, next);
        }
        with_machine!(self.instructions, machine => pack_tile(machine, cells, 64, planes));
    }

    /// Steps the middle one of nine tiles into `next`, under a rule of radius 1. Returns the cells of `next` that
    /// this changed: in its top row, in any row, and in its bottom row.
    pub fn step_tile(&self, around: [&[Block]; 9], next: &mut [Block], scratch: &mut ByteScratch) -> [u64; 3] {
        const STRIDE: usize = 66;

        let ByteScratch { cells: [cells, stepped], sums } = scratch;
        cells.resize(STRIDE * STRIDE + SLACK, 0);
        stepped.resize(64 * 64, 0);
        with_machine!(self.instructions, machine => {
            for (y, row) in (63..).zip(cells.as_chunks_mut::<STRIDE>().0) {
                let [west, middle, east] = [0, 1, 2].map(|column| &around[y / 64 * 3 + column][..next.len()]);
                row[0] = state_in_tile(west, 63, y % 64);
                row[1..65].copy_from_slice(&unpack_states(machine, middle.iter().map(|plane| plane.row(y % 64))));
                row[65] = state_in_tile(east, 0, y % 64);
            }
        });
        let patch = Patch { cells, stride: STRIDE, width: 64, height: 64, starts_odd: false };
        self.step_with(patch, false, stepped, 64, sums);
        with_machine!(self.instructions, machine => {
            let planes = &mut [Block::EMPTY; MAX_PLANES][..next.len()];
            pack_tile(machine, stepped, 64, planes);
            let mut changed = Block::EMPTY;
            for (old, new) in next.iter_mut().zip(planes) {
                for ((changed, old), new) in changed.0.iter_mut().zip(&mut old.0).zip(new.0) {
                    *changed |= std::mem::replace(old, new) ^ new;
                }
            }
            [changed.row(0), changed.columns(), changed.row(63)]
        })
    }
}
