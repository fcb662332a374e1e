//! Rows that threads claim in runs, with an index that their owner fills.
//!
//! Row 0 is never used, and all unused rows are zero.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use crate::error::Result;
use crate::platform::memory::HUGE_PAGE;
use crate::platform::threads::Pool;
use crate::store::index::{INDEX_BYTES_PER_ROW, Index, OpenIndex};
use crate::store::open_table::Full;
use crate::store::region::{Region, prefetch};
use crate::store::sizing::Capacity;

/// Enough for a glider.
pub(super) const LEAST_CAPACITY: usize = 256;
/// The bytes for each row that a collection works in.
const WORKING_BYTES: usize = 1;
/// A thread claims one part in this many at a time, so that few rows lie idle.
const CLAIM_PARTS: usize = 256;
/// And at most this many, so that ids still rise with age when several threads take them.
const MOST_CLAIMED: usize = 256;
/// New rows are fetched this far ahead of their use.
const ROWS_AHEAD: usize = 8;

pub(super) struct Arena<const WORDS: usize> {
    words: Region,
    index: Index,
    capacity: usize,
    /// One more than the highest row handed out.
    len: AtomicUsize,
}

impl<const WORDS: usize> Arena<WORDS> {
    /// The bytes that a row of capacity costs.
    pub const ROW_COST: usize = 4 * WORDS + INDEX_BYTES_PER_ROW + WORKING_BYTES;

    /// It has no room for anything yet.
    pub fn new() -> Self {
        Self { words: Region::small(WORDS), index: Index::small(1), capacity: 1, len: 1.into() }
    }

    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        4 * WORDS * self.len() + self.index.bytes()
    }

    #[inline(always)]
    pub fn rows(&self) -> &[[u32; WORDS]] {
        &self.words.words().as_chunks().0[..self.len()]
    }

    #[inline(always)]
    pub fn rows_mut(&mut self) -> &mut [[u32; WORDS]] {
        &mut self.words.words_mut().as_chunks_mut().0[..*self.len.get_mut()]
    }

    /// Drops the rows from this one on.
    pub fn truncate(&mut self, len: usize, pool: &Pool) {
        let parts = self.rows_mut()[len..].chunks_mut(HUGE_PAGE / (4 * WORDS)).collect();
        pool.map(parts, |part| part.fill([0; WORDS]));
        *self.len.get_mut() = len;
    }

    /// Sets the capacity, and leaves the index empty even if the system refuses the memory.
    pub fn resize(&mut self, capacity: Capacity) -> Result<()> {
        assert!(capacity.rows >= self.len());
        let resized = Index::new(capacity).and_then(|index| {
            self.words.resize(WORDS * self.len(), WORDS * capacity.rows, WORDS * capacity.most)?;
            self.index = index;
            self.capacity = capacity.rows;
            Ok(())
        });
        resized.inspect_err(|_| self.index.clear())
    }

    pub fn open(&mut self) -> OpenArena<'_, WORDS> {
        OpenArena { rows: self.words.atomics().as_chunks().0, index: self.index.open(), len: &self.len }
    }
}

#[derive(Clone, Copy)]
pub(super) struct OpenArena<'a, const WORDS: usize> {
    pub rows: &'a [[AtomicU32; WORDS]],
    pub index: OpenIndex<'a>,
    len: &'a AtomicUsize,
}

impl<const WORDS: usize> OpenArena<'_, WORDS> {
    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(self.rows.as_ptr().wrapping_add(row));
    }

    /// The first of `count` free rows at the start of a thread's run. They stay free until the run moves on.
    #[inline(always)]
    pub fn free_rows(&self, run: &mut Range<usize>, count: usize) -> Result<usize, Full> {
        if run.end - run.start < count {
            self.renew(run, count)?;
        }
        self.prefetch(run.start + ROWS_AHEAD);
        Ok(run.start)
    }

    #[cold]
    fn renew(&self, run: &mut Range<usize>, least: usize) -> Result<(), Full> {
        self.hand_back(run);
        let capacity = self.rows.len();
        let count = (capacity / CLAIM_PARTS).min(MOST_CLAIMED).max(least);
        let end = |start: usize| capacity.min(start + count);
        let claimed = self.len.fetch_update(Relaxed, Relaxed, |len| (len + least <= capacity).then(|| end(len)));
        let Ok(start) = claimed else {
            // The rows that are too few for a large leaf count as used, so that this table is seen to be the full one.
            self.len.store(capacity, Relaxed);
            return Err(Full);
        };
        *run = start..end(start);
        Ok(())
    }

    /// Gives up a run. Unless it was the last to be claimed, its rows lie idle until a collection.
    pub fn hand_back(&self, run: &mut Range<usize>) {
        let Range { start, end } = std::mem::take(run);
        let _ = self.len.compare_exchange(end, start, Relaxed, Relaxed);
    }

    /// The row a huge page ahead of those in use, once the arena is large enough to have such pages.
    pub fn row_ahead(&self) -> Option<usize> {
        let ahead = HUGE_PAGE / (4 * WORDS);
        let row = (self.len() + ahead) / ahead * ahead;
        (self.len() > ahead / 2 && row < self.rows.len()).then_some(row)
    }
}
