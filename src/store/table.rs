//! A hash-consing table: rows in an append-only arena, and an index that is rebuilt from them.
//!
//! Whenever a method returns, with or without an error, the index lists exactly the rows in use.

use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use super::id::MAX_ROWS;
use super::index::{INDEX_BYTES_PER_ROW, Index};
use super::open_table::{Allocator, Layout, OpenTable};
use super::region::Region;
use super::sizing::Capacity;
use crate::error::Result;
use crate::platform::threads::Pool;

/// The bytes for each row that a collection or a fold works in.
const WORKING_BYTES: usize = 4;

/// With `NODES`, a row is four children and a result. Otherwise it is a leaf's planes.
pub(super) struct Table<const NODES: bool> {
    arena: Region,
    index: Index,
    layout: Layout<NODES>,
    hasher: foldhash::fast::RandomState,
    allocator: Allocator,
}

impl<const NODES: bool> Table<NODES> {
    /// Enough for a glider.
    pub const LEAST_CAPACITY: usize = if NODES { 64 } else { 8 };

    pub fn new(leaf_words: usize) -> Self {
        let capacity = Self::LEAST_CAPACITY;
        let layout = Layout { leaf_words, capacity };
        Self {
            arena: Region::small(capacity * layout.row_words()),
            index: Index::small(capacity),
            layout,
            hasher: foldhash::fast::RandomState::default(),
            allocator: Allocator { len: 1.into(), spare: Vec::new().into() },
        }
    }

    /// The bytes that a row of capacity costs: itself, its share of the index, and working memory.
    pub fn row_cost(&self) -> usize {
        4 * self.layout.row_words() + INDEX_BYTES_PER_ROW + WORKING_BYTES
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        4 * self.len() * self.layout.row_words() + self.index.bytes()
    }

    /// One more than the highest row that may be in use.
    pub fn len(&self) -> usize {
        self.allocator.len.load(Ordering::Relaxed)
    }

    pub fn capacity(&self) -> usize {
        self.layout.capacity
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u32] {
        let start = row * self.layout.row_words();
        &self.arena.words()[start..start + self.layout.row_words()]
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        self.layout.prefetch_row(self.arena.words(), row);
    }

    /// Opens the table for adding rows: by several threads if it is `shared`, and otherwise by one.
    #[inline(always)]
    pub fn open(&mut self, shared: bool) -> OpenTable<'_, NODES> {
        OpenTable {
            words: self.arena.atomics(),
            index: self.index.open(),
            layout: self.layout,
            hasher: &self.hasher,
            allocator: &self.allocator,
            shared,
        }
    }

    /// Sets the capacity, which must cover the rows in use. On failure nothing has changed.
    pub fn resize(&mut self, capacity: Capacity, threads: usize) -> Result<()> {
        assert!((self.len()..=MAX_ROWS).contains(&capacity.rows));
        let width = self.layout.row_words();
        // The new index is not resident until it is written, by which time the old one is gone.
        let index = Index::new(capacity)?;
        self.arena.resize(self.len() * width, capacity.rows * width, capacity.most * width)?;
        self.index = index;
        self.layout.capacity = capacity.rows;
        self.fill_index(threads);
        Ok(())
    }

    fn fill_index(&mut self, threads: usize) {
        let len = self.len();
        let pool = Pool::for_table(len, threads);
        let table = self.open(pool.is_parallel());
        pool.for_rows(len, |rows| table.index_rows(rows));
    }

    /// Slides the rows in `kept`, which ascend from 1, to the front, and lets `update` edit each.
    /// The table then takes the new capacity, unless the system refuses the memory.
    pub fn compact(
        &mut self,
        kept: impl Iterator<Item = usize>,
        update: impl Fn(&mut [u32]),
        capacity: Capacity,
        threads: usize,
    ) {
        let width = self.layout.row_words();
        let old_len = self.len();
        let words = self.arena.words_mut();
        let mut len = 1;
        for row in kept {
            words.copy_within(row * width..(row + 1) * width, len * width);
            update(&mut words[len * width..][..width]);
            len += 1;
        }
        words[len * width..old_len * width].fill(0);
        *self.allocator.len.get_mut() = len;
        self.allocator.spare.get_mut().unwrap_or_else(PoisonError::into_inner).clear();

        if self.resize(capacity, threads).is_err() {
            self.index.clear();
            self.fill_index(threads);
        }
    }
}
