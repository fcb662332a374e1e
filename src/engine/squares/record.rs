//! The history of a region, as a fold over the squares whose centres it passes through.

use super::job::{BASE_LEVEL, Job};
use super::recursion::{Moment, Worker};
use crate::cells::{Block, EMPTY_LEAF, MAX_PLANES};
use crate::engine::costs;
use crate::engine::record::{Halt, Histories};
use crate::kernel::Scratch;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Memoised, Store};
use crate::tree::{Extent, Tree};

struct Fold<'a, 'job> {
    job: &'a Job<'a>,
    worker: &'a mut Worker<'job>,
    store: &'a mut Store,
    /// Stands for the present numbering of the squares.
    name: Id,
    scratch: Scratch,
}

/// The region's history in a step of this square. Its length is a power of two.
pub(super) fn history(
    job: &Job<'_>,
    worker: &mut Worker<'_>,
    square: Tree,
    histories: &mut Histories,
    name: Id,
) -> Result<Id, Halt> {
    let mask = histories.mask_at(square.level - 1)?;
    let mut fold = Fold { job, worker, store: &mut histories.store, name, scratch: job.kernel.scratch() };
    let history = fold.history(square.root, square.level, job.length.exponent, mask)?;
    Ok(histories.resized(history, square.level - 1)?)
}

impl Fold<'_, '_> {
    /// The history of a square's centre within a mask, for no longer than the square's full step.
    fn history(&mut self, square: Id, level: u32, exponent: u32, mask: Id) -> Result<Id, Halt> {
        if square == EMPTY || mask == EMPTY {
            return Ok(EMPTY);
        }
        self.worker.count(costs::HISTORY_LOOKUP)?;
        let named = self.store.join([Id::value(square.row() as u32), self.name, EMPTY, EMPTY])?;
        let memo = self.store.join([named, mask, Id::value(exponent), Memoised::History.tag()])?;
        if let Some(known) = self.store.result(memo) {
            return Ok(known);
        }
        let history = if level == BASE_LEVEL {
            self.of_base_square(square, exponent, mask)?
        } else if exponent < level - self.job.step_depth {
            self.of_quadrants(square, level, Moment::Start, exponent, mask)?
        } else {
            let earlier = self.of_quadrants(square, level, Moment::Start, exponent - 1, mask)?;
            let later = self.of_quadrants(square, level, Moment::Halfway, exponent - 1, mask)?;
            self.store.concatenate([earlier, later], Extent { level: level - 1, exponent })?
        };
        self.store.set_result(memo, history);
        Ok(history)
    }

    fn of_quadrants(&mut self, square: Id, level: u32, from: Moment, exponent: u32, mask: Id) -> Result<Id, Halt> {
        self.worker.count(costs::HISTORY_CUBE)?;
        let mut parts = self.worker.around_quadrants(level, square, from)?;
        for (part, mask) in parts.iter_mut().zip(self.store.children(mask)) {
            *part = deeper(level, || self.history(*part, level - 1, exponent, mask))?;
        }
        Ok(self.store.join(parts)?)
    }

    fn of_base_square(&mut self, square: Id, exponent: u32, mask: Id) -> Result<Id, Halt> {
        let Job { kernel, parity, .. } = *self.job;
        self.worker.count((costs::HISTORY_FRAME + kernel.block_work()) << exponent)?;
        let cells = &mut [Block::EMPTY; MAX_PLANES][..kernel.planes()];
        self.worker.read_base_square(square, cells);
        let mut frames = Vec::new();
        for generation in 0..1 << exponent {
            let mut leaf = EMPTY_LEAF;
            for (rows, block) in leaf.iter_mut().zip(&*cells) {
                let (centre, mask) = (block.centre(), self.store.leaf(mask)[0]);
                *rows = std::array::from_fn(|y| centre[y] & mask[y]);
            }
            frames.push(self.store.add_leaf(&leaf)?);
            self.scratch.square().copy_from_slice(cells);
            cells.copy_from_slice(kernel.advance_square(1, parity.after(generation), &mut self.scratch));
        }
        Ok(self.store.history_of_leaves(frames)?)
    }
}
