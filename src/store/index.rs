//! A hash index from keys to rows. It holds no keys: its table hashes and compares them.

use super::bucket::{Bucket, SLOTS, Slots, find_or_insert};
use super::region::{Region, prefetch};
use super::sizing::Capacity;
use crate::error::Result;

/// An index has this many slots for every ten rows of capacity.
const SLOTS_PER_TEN_ROWS: usize = 14;
/// What that comes to for each row.
pub(super) const INDEX_BYTES_PER_ROW: usize = (4 * SLOTS_PER_TEN_ROWS).div_ceil(10);
/// How many rows have their cache misses in flight together while an index is filled.
const BATCH: usize = 32;

pub(super) struct Index {
    slots: Region,
    /// The bits of a slot that hold the tag.
    tag_mask: u32,
}

fn slots_for(rows: usize) -> usize {
    (rows * SLOTS_PER_TEN_ROWS / 10).next_multiple_of(SLOTS)
}

fn tag_mask(rows: usize) -> u32 {
    u32::MAX << rows.next_power_of_two().ilog2()
}

impl Index {
    /// For a few rows, which the heap always has room for.
    pub fn small(rows: usize) -> Self {
        Self { slots: Region::small(slots_for(rows)), tag_mask: tag_mask(rows) }
    }

    /// It is not resident until it is written.
    pub fn new(capacity: Capacity) -> Result<Self> {
        let slots = Region::zeroed(slots_for(capacity.rows), 0, slots_for(capacity.most))?;
        Ok(Self { slots, tag_mask: tag_mask(capacity.rows) })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.slots.words())
    }

    pub fn clear(&mut self) {
        self.slots.words_mut().fill(0);
    }

    #[inline(always)]
    pub fn open(&mut self) -> OpenIndex<'_> {
        OpenIndex { buckets: Bucket::all_in(self.slots.atomics()), tag_mask: self.tag_mask }
    }
}

/// Where a key belongs in an index.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    first_bucket: u32,
    tag: u32,
}

/// An index while rows are being added to it, perhaps by several threads.
#[derive(Clone, Copy)]
pub(super) struct OpenIndex<'a> {
    buckets: &'a [Bucket],
    tag_mask: u32,
}

impl OpenIndex<'_> {
    #[inline(always)]
    pub fn locate(&self, hash: u64) -> Place {
        let first_bucket = ((hash >> 32) * self.buckets.len() as u64) >> 32;
        Place { first_bucket: first_bucket as u32, tag: hash as u32 & self.tag_mask }
    }

    #[inline(always)]
    pub fn prefetch(&self, place: Place) {
        prefetch(self.buckets.as_ptr().wrapping_add(place.first_bucket as usize));
    }

    /// Finds the row for which `has_key` holds, or publishes the one that `write` returns.
    #[inline(always)]
    pub fn find_or_insert(
        &self,
        place: Place,
        shared: bool,
        has_key: impl Fn(u32) -> bool,
        write: impl FnMut() -> Option<u32>,
    ) -> Option<u32> {
        let mut next = place.first_bucket as usize;
        let buckets = std::iter::repeat_with(move || {
            let bucket = &self.buckets[next];
            next = if next + 1 == self.buckets.len() { 0 } else { next + 1 };
            bucket
        });
        find_or_insert(buckets, (place.tag, self.tag_mask), shared, has_key, write)
    }

    #[inline(always)]
    pub fn find(&self, place: Place, has_key: impl Fn(u32) -> bool) -> Option<u32> {
        self.find_or_insert(place, false, has_key, || None)
    }

    /// Enters a row whose key the index does not have.
    #[inline(always)]
    pub fn insert(&self, place: Place, shared: bool, row: usize) {
        self.find_or_insert(place, shared, |_| false, || Some(row as u32));
    }

    /// Enters many such rows, with their cache misses overlapped.
    pub fn insert_all(&self, shared: bool, mut rows: impl Iterator<Item = (usize, Place)>) {
        let mut batch = Vec::with_capacity(BATCH);
        loop {
            for (row, place) in rows.by_ref().take(BATCH) {
                self.prefetch(place);
                batch.push((row, place));
            }
            if batch.is_empty() {
                return;
            }
            for (row, place) in batch.drain(..) {
                self.insert(place, shared, row);
            }
        }
    }

    /// The row that the first bucket suggests for a key, or 0.
    #[inline(always)]
    pub fn guess(&self, place: Place) -> u32 {
        let bucket = &self.buckets[place.first_bucket as usize];
        let (matches, _) = bucket.scan(place.tag, self.tag_mask);
        let entry = bucket.load((matches | 1 << SLOTS).trailing_zeros() as usize);
        std::hint::select_unpredictable(matches == 0, 0, entry & !self.tag_mask)
    }
}
