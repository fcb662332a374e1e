//! Shares large boards and stacks among threads. One core cannot keep up with memory.

use super::cell::Cell;
use super::rows::{Flat, Rows};
use super::sweep::Sweep;
use super::wide;
use crate::kernel::Kernel;
use crate::platform::threads::{Pool, cores};

/// This many cells of any type fit in a second-level cache.
pub(super) const CACHED_CELLS: usize = 1 << 15;
/// These take about 100 µs, which is more than waking a thread does.
const LEAST_SHARE: usize = 1 << 19;
/// With several shares each, a thread that wakes late leaves some of its part to the others.
const SHARES_PER_THREAD: usize = 4;

/// The threads for some cells, and the number of shares to make of them.
pub(super) fn threads_for(cells: usize) -> (Pool, usize) {
    let most_shares = (cells / LEAST_SHARE).max(1);
    let pool = Pool::of(if most_shares > 1 { cores() } else { 1 });
    let shares = if pool.is_parallel() { most_shares.min(SHARES_PER_THREAD * pool.threads()) } else { 1 };
    (pool, shares)
}

/// Steps boards of one positive size, whose cells have been checked.
pub(super) struct Boards<'a> {
    pub kernel: &'a Kernel,
    pub width: usize,
    pub height: usize,
    pub wraps: bool,
}

impl Boards<'_> {
    fn sweep(&self) -> Sweep<'_> {
        Sweep::new(self.kernel, self.width, self.wraps)
    }

    pub fn advance_stack<T: Cell>(&self, mut stack: Flat<'_, T>, generations: u64) {
        if let Some(kernel) = self.kernel.wide() {
            let (pool, _) = threads_for(self.width * self.height);
            for mut board in stack.parts(self.height) {
                for _ in 0..generations {
                    wide::step(kernel, &mut board, self.width, self.wraps, &pool);
                }
            }
            return;
        }
        let (pool, shares) = threads_for(stack.target.len());
        let boards = stack.count() / self.height;
        if boards < shares {
            for mut board in stack.parts(self.height) {
                for _ in 0..generations {
                    self.step_pieces(&pool, board.parts(self.height.div_ceil(shares)).collect());
                }
            }
            return;
        }
        pool.map(stack.parts(boards.div_ceil(shares) * self.height).collect(), |mut share| {
            let mut sweep = self.sweep();
            // A part stays in the cache for all its generations.
            for mut part in share.parts(CACHED_CELLS.div_ceil(self.width * self.height) * self.height) {
                for _ in 0..generations {
                    sweep.step_boards(&mut part, self.height);
                }
            }
        });
    }

    /// Steps one board in the calling thread.
    pub fn step_alone<T: Cell>(&self, mut rows: impl Rows<T>) {
        self.sweep().step_boards(&mut rows, self.height);
    }

    /// Steps the pieces of one board, from top to bottom, side by side.
    pub fn step_pieces<T: Cell>(&self, pool: &Pool, mut pieces: Vec<impl Rows<T> + Send>) {
        let firsts: Vec<_> = pieces.iter_mut().map(|piece| piece.source(0).to_vec()).collect();
        let lasts: Vec<_> = pieces.iter_mut().map(|piece| piece.source(piece.count() - 1).to_vec()).collect();
        let count = pieces.len();
        pool.map(pieces.into_iter().enumerate().collect(), |(number, mut piece)| {
            let above = (self.wraps || number > 0).then(|| &lasts[(number + count - 1) % count][..]);
            let below = (self.wraps || number + 1 < count).then(|| &firsts[(number + 1) % count][..]);
            self.sweep().step_piece(&mut piece, [above, below]);
        });
    }
}
