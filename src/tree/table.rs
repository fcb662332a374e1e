//! A hash-consing table: rows in an append-only arena, and an index that is rebuilt from them.
//!
//! Row 0 is all zeros and is never in the index. A row's key is written once, by the thread whose
//! [`Cursor`] covers it, before its id is published; from then on it only changes under `&mut`.
//! Rows that were never published are zero. Ids passed in must have come from this table.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use rayon::prelude::*;

use super::bucket::{Bucket, SLOTS, Slots, find_or_insert};
use super::region::{Region, prefetch};
use super::{Id, UNSOLVED};
use crate::error::Result;

/// The index has this many slots for every ten rows of capacity.
const SLOTS_PER_TEN_ROWS: usize = 14;
/// How many lookups have their cache misses in flight together.
const BATCH: usize = 64;

/// There is no room for another row until the table grows or is collected.
#[derive(Debug)]
pub(crate) struct Full;

/// A run of unused rows that belongs to one thread.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    next: u32,
    end: u32,
}

/// On a cache line of its own, away from the fields that every lookup reads.
#[repr(align(128))]
struct Claimed(AtomicUsize);

/// With `NODES`, a row is four children and a result. Otherwise it is a leaf's planes.
pub(super) struct Table<const NODES: bool> {
    arena: Region,
    index: Region,
    leaf_words: usize,
    buckets: usize,
    /// The bits of a slot that hold the tag.
    mask: u32,
    capacity: usize,
    claimed: Claimed,
    hasher: ahash::RandomState,
}

impl<const NODES: bool> Table<NODES> {
    pub fn new(leaf_words: usize) -> Self {
        let hasher = ahash::RandomState::new();
        let region = || Region::zeroed(0).expect("an empty region needs no memory");
        let claimed = Claimed(AtomicUsize::new(1));
        let mut table =
            Self { arena: region(), index: region(), leaf_words, buckets: 0, mask: 0, capacity: 0, claimed, hasher };
        table.arena = Region::zeroed(table.row_words()).expect("one row comes from the heap");
        table.resize(if NODES { 64 } else { 8 }, 0).expect("a small table comes from the heap");
        table
    }

    #[inline(always)]
    fn key_words(&self) -> usize {
        if NODES { 4 } else { self.leaf_words }
    }

    #[inline(always)]
    fn row_words(&self) -> usize {
        self.key_words() + usize::from(NODES)
    }

    /// The bytes that a row of capacity costs: itself, its share of the index, and the working
    /// memory of a collection or a fold.
    pub fn row_cost(&self) -> usize {
        4 * self.row_words() + (4 * SLOTS_PER_TEN_ROWS).div_ceil(10) + if NODES { 4 } else { 5 }
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        4 * (self.len() * self.row_words() + self.index.len())
    }

    /// One more than the highest id that may be in use.
    pub fn len(&self) -> usize {
        self.claimed.0.load(Ordering::Relaxed).min(self.capacity.max(1))
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    fn row(&self, id: u32) -> *mut u32 {
        assert!((id as usize) < self.capacity, "id from another table");
        self.arena.as_ptr().wrapping_add(id as usize * self.row_words())
    }

    #[inline(always)]
    pub fn key(&self, id: u32) -> &[u32] {
        // SAFETY: the arena holds `capacity` rows, and no thread writes a published key.
        unsafe { std::slice::from_raw_parts(self.row(id), self.key_words()) }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        let row = self.arena.as_ptr().wrapping_add(id as usize * self.row_words());
        prefetch(row);
        prefetch(row.wrapping_add(if NODES { 4 } else { 16 }));
    }

    #[inline(always)]
    fn bucket(&self, number: usize) -> &Bucket {
        debug_assert!(number < self.buckets);
        // SAFETY: every bucket number is reduced to below `buckets` where it is made. The index is
        // that many aligned buckets, and under `&self` it is only accessed through their atomics.
        unsafe { &*self.index.as_ptr().cast::<Bucket>().add(number) }
    }

    /// The first bucket to look in, and the tag.
    #[inline(always)]
    fn locate(&self, key: &[u32]) -> (usize, u32) {
        let hash = match key.as_array::<4>().filter(|_| NODES) {
            Some(&children) => self.hasher.hash_one(bytemuck::cast::<_, u128>(children)),
            None => self.hasher.hash_one(key),
        };
        ((((hash >> 32) * self.buckets as u64) >> 32) as usize, hash as u32 & self.mask)
    }

    #[inline(always)]
    fn probe(&self, first: usize) -> impl Iterator<Item = &Bucket> {
        let mut next = first;
        std::iter::repeat_with(move || {
            let bucket = self.bucket(next);
            next = if next + 1 == self.buckets { 0 } else { next + 1 };
            bucket
        })
    }

    #[cold]
    fn claim_rows(&self) -> Option<Cursor> {
        let count = (self.capacity / 512).clamp(1, if NODES { 1024 } else { 128 });
        let start = self.claimed.0.fetch_add(count, Ordering::Relaxed);
        (start < self.capacity).then(|| Cursor { next: start as u32, end: (start + count).min(self.capacity) as u32 })
    }

    #[inline(always)]
    fn intern_at(
        &self,
        key: &[u32],
        (first, tag): (usize, u32),
        cursor: &mut Cursor,
        shared: bool,
    ) -> Result<u32, Full> {
        assert_eq!(key.len(), self.key_words());
        if key.iter().fold(0, |any, word| any | word) == 0 {
            return Ok(0);
        }
        let mut written = 0;
        let write = || {
            if cursor.next == cursor.end {
                *cursor = self.claim_rows()?;
            }
            written = cursor.next;
            let row = self.row(written);
            // SAFETY: the row is in the arena, and is this cursor's alone until it is published.
            unsafe {
                row.copy_from_nonoverlapping(key.as_ptr(), self.key_words());
                if NODES {
                    row.add(4).write(UNSOLVED);
                }
            }
            Some(written)
        };
        let id =
            find_or_insert(self.probe(first), (tag, self.mask), shared, |id| self.key(id) == key, write).ok_or(Full)?;
        if id == written {
            cursor.next += 1;
        } else if written != 0 {
            // SAFETY: another thread published the key first, so this row is still ours alone.
            unsafe { self.row(written).write_bytes(0, self.row_words()) };
        }
        Ok(id)
    }

    /// The id of the row with this key, which is added if it is new. `shared` must be set
    /// whenever another thread may be interning too.
    #[inline(always)]
    pub fn intern(&self, key: &[u32], cursor: &mut Cursor, shared: bool) -> Result<u32, Full> {
        self.intern_at(key, self.locate(key), cursor, shared)
    }

    /// Interns keys laid end to end, in passes that let their cache misses overlap.
    #[inline(always)]
    pub fn intern_all(&self, keys: &[u32], ids: &mut [Id], cursor: &mut Cursor, shared: bool) -> Result<(), Full> {
        let words = self.key_words();
        assert_eq!(keys.len(), ids.len() * words);
        let mut places = [(0u32, 0u32); BATCH];
        let mut misses = [0u8; BATCH];
        for (keys, ids) in keys.chunks(BATCH * words).zip(ids.chunks_mut(BATCH)) {
            for (key, place) in keys.chunks_exact(words).zip(&mut places) {
                let (first, tag) = self.locate(key);
                prefetch(self.bucket(first));
                *place = (first as u32, tag);
            }
            for (id, &(first, tag)) in ids.iter_mut().zip(&places) {
                let bucket = self.bucket(first as usize);
                let matches = bucket.scan(tag, self.mask).0;
                let entry = bucket.load((matches | 1 << SLOTS).trailing_zeros() as usize);
                *id = std::hint::select_unpredictable(matches == 0, 0, entry & !self.mask);
                self.prefetch(*id);
            }
            let mut missed = 0;
            for (at, (key, &id)) in keys.chunks_exact(words).zip(&*ids).enumerate() {
                misses[missed % BATCH] = at as u8;
                missed += usize::from(self.key(id) != key);
            }
            for at in misses[..missed].iter().map(|&at| usize::from(at)) {
                let (first, tag) = places[at % BATCH];
                ids[at] = self.intern_at(&keys[at * words..][..words], (first as usize, tag), cursor, shared)?;
            }
        }
        Ok(())
    }

    /// Sets the capacity, which must cover the rows in use, and rebuilds the index. The arena may
    /// reserve addresses for `most` rows. On failure nothing has changed.
    pub fn resize(&mut self, capacity: usize, most: usize) -> Result<()> {
        let len = self.len();
        assert!(len <= capacity && capacity <= 1 << 30);
        let buckets = (capacity * SLOTS_PER_TEN_ROWS / 10).div_ceil(SLOTS);
        self.arena.grow(len * self.row_words(), capacity * self.row_words(), most * self.row_words())?;
        // The new index is not resident until it is written, by which time the old one is gone.
        self.index = Region::zeroed(buckets * SLOTS)?;
        if capacity < self.capacity {
            self.arena.release(capacity * self.row_words()..self.capacity * self.row_words());
        }
        self.mask = u32::MAX << capacity.next_power_of_two().trailing_zeros();
        (self.buckets, self.capacity) = (buckets, capacity);
        *self.claimed.0.get_mut() = len;

        const PIECE: usize = 1 << 14;
        let this = &*self;
        if len > 4 * PIECE && rayon::current_thread_index().is_some() {
            (0..len.div_ceil(PIECE))
                .into_par_iter()
                .for_each(|piece| this.reindex(piece * PIECE..len.min((piece + 1) * PIECE), true));
        } else {
            this.reindex(0..len, false);
        }
        Ok(())
    }

    fn reindex(&self, ids: std::ops::Range<usize>, shared: bool) {
        let mut places = [(0, 0); BATCH];
        for start in ids.clone().step_by(BATCH) {
            let batch = start as u32..ids.end.min(start + BATCH) as u32;
            for (id, place) in batch.clone().zip(&mut places) {
                *place = self.locate(self.key(id));
                prefetch(self.bucket(place.0));
            }
            for (id, &(first, tag)) in batch.zip(&places) {
                if self.key(id).iter().any(|&word| word != 0) {
                    find_or_insert(self.probe(first), (tag, self.mask), shared, |_| false, || Some(id));
                }
            }
        }
    }

    /// Slides the rows in `kept`, which ascend from 1, to the front, and lets `update` edit each.
    /// All cursors are void from here on, and so is the index until the next [`resize`](Self::resize).
    pub fn compact(&mut self, kept: impl Iterator<Item = usize>, update: impl Fn(&mut [u32])) {
        let (width, old_len) = (self.row_words(), self.len());
        let words = self.arena.words_mut();
        let mut len = 1;
        for id in kept {
            words.copy_within(id * width..(id + 1) * width, len * width);
            update(&mut words[len * width..][..width]);
            len += 1;
        }
        words[len * width..old_len * width].fill(0);
        *self.claimed.0.get_mut() = len;
    }
}

impl Table<true> {
    #[inline(always)]
    pub fn result(&self, id: u32) -> &AtomicU32 {
        // SAFETY: the word is in the arena and aligned. Once its row is published, it is only
        // accessed atomically, or under `&mut self`.
        unsafe { AtomicU32::from_ptr(self.row(id).add(4)) }
    }
}
