//! A table while rows are being added to it, perhaps by several threads.
//!
//! A row is written by the thread whose [`Cursor`] covers it, and is then published in the index.
//! Rows that were never published are zero. Row 0 is all zeros, and is never in the index.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::id::Id;
use super::index::{OpenIndex, Place};
use super::region::{load_four, prefetch};

/// A node's row is a key of this many words, and then its result.
pub(super) const NODE_KEY_WORDS: usize = 4;
/// How many lookups have their cache misses in flight together.
const BATCH: usize = 64;
/// A thread claims one part in this many of a table at a time, so that few rows lie idle.
const CLAIM_PARTS: usize = 512;
/// And at most about this many words, which already makes claims rare.
const MOST_CLAIMED_WORDS: usize = 4096;

/// There is no room for another row until the table grows or is collected.
#[derive(Debug)]
pub(crate) struct Full;

/// A run of unused rows that belongs to one thread.
#[derive(Default)]
pub(super) struct Cursor(Range<usize>);

/// Which rows have been handed out. It has cache lines of its own, away from what lookups read.
#[repr(align(128))]
pub(super) struct Allocator {
    /// One more than the highest row handed out.
    pub len: AtomicUsize,
    /// Rows below that which threads have handed back.
    pub spare: Mutex<Vec<Cursor>>,
}

/// The size and number of a table's rows.
#[derive(Clone, Copy)]
pub(super) struct Layout<const NODES: bool> {
    pub leaf_words: usize,
    pub capacity: usize,
}

impl<const NODES: bool> Layout<NODES> {
    #[inline(always)]
    pub fn key_words(self) -> usize {
        if NODES { NODE_KEY_WORDS } else { self.leaf_words }
    }

    #[inline(always)]
    pub fn row_words(self) -> usize {
        self.key_words() + usize::from(NODES)
    }

    /// Starts to fetch a row: both ends of a node, or the first plane of a leaf.
    #[inline(always)]
    pub fn prefetch_row<T>(self, words: &[T], row: usize) {
        let start = words.as_ptr().wrapping_add(row * self.row_words());
        prefetch(start);
        prefetch(start.wrapping_add(if NODES { NODE_KEY_WORDS } else { 16 }));
    }
}

#[derive(Clone, Copy)]
pub(super) struct OpenTable<'a, const NODES: bool> {
    pub words: &'a [AtomicU32],
    pub index: OpenIndex<'a>,
    pub layout: Layout<NODES>,
    pub hasher: &'a foldhash::fast::RandomState,
    pub allocator: &'a Allocator,
    /// Whether several threads may add rows. One alone needs no cursor and no compare-and-swap.
    pub shared: bool,
}

impl<'a, const NODES: bool> OpenTable<'a, NODES> {
    #[inline(always)]
    pub fn row(&self, row: usize) -> &'a [AtomicU32] {
        let start = row * self.layout.row_words();
        &self.words[start..start + self.layout.row_words()]
    }

    /// A row's key, in groups of four words.
    #[inline(always)]
    pub fn key(&self, row: usize) -> impl Iterator<Item = [u32; 4]> + use<'a, NODES> {
        self.row(row).as_chunks().0.iter().map(load_four)
    }

    #[inline(always)]
    fn has_key(&self, row: usize, key: &[u32]) -> bool {
        let stored = self.row(row).as_chunks().0;
        stored
            .iter()
            .zip(key.as_chunks::<4>().0)
            .fold(true, |same, (stored, words)| same & (load_four(stored) == *words))
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        self.layout.prefetch_row(self.words, row);
    }

    #[inline(always)]
    fn locate(&self, key: &[u32]) -> Place {
        let hash = match key.as_array::<NODE_KEY_WORDS>() {
            Some(&children) if NODES => self.hasher.hash_one(bytemuck::cast::<_, u128>(children)),
            _ => self.hasher.hash_one(key),
        };
        self.index.locate(hash)
    }

    /// A row that only this thread will write. It stays free until it is [taken](Self::take_row).
    #[inline(always)]
    fn free_row(&self, cursor: &mut Cursor) -> Option<usize> {
        if !self.shared {
            let row = self.allocator.len.load(Relaxed);
            return (row < self.layout.capacity).then_some(row);
        }
        if cursor.0.is_empty() {
            *cursor = self.claim_rows()?;
        }
        Some(cursor.0.start)
    }

    #[inline(always)]
    fn take_row(&self, row: usize, cursor: &mut Cursor) {
        if self.shared {
            cursor.0.start = row + 1;
        } else {
            self.allocator.len.store(row + 1, Relaxed);
        }
    }

    #[cold]
    fn claim_rows(&self) -> Option<Cursor> {
        if let Some(spare) = self.allocator.spare.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            return Some(spare);
        }
        let capacity = self.layout.capacity;
        let count = (capacity / CLAIM_PARTS).clamp(1, MOST_CLAIMED_WORDS / self.layout.key_words());
        let end = |start: usize| capacity.min(start + count);
        let start = self.allocator.len.fetch_update(Relaxed, Relaxed, |len| (len < capacity).then(|| end(len))).ok()?;
        Some(Cursor(start..end(start)))
    }

    /// Makes a cursor's unused rows available to the next thread that needs some.
    #[inline(always)]
    pub fn hand_back(&self, cursor: Cursor) {
        if !cursor.0.is_empty() {
            self.allocator.spare.lock().unwrap_or_else(PoisonError::into_inner).push(cursor);
        }
    }

    #[inline(always)]
    fn intern_at(&self, key: &[u32], place: Place, cursor: &mut Cursor) -> Result<usize, Full> {
        assert_eq!(key.len(), self.layout.key_words());
        if key.iter().fold(0, |any, word| any | word) == 0 {
            return Ok(0);
        }
        let mut written = 0;
        let write = || {
            written = self.free_row(cursor)?;
            let row = self.row(written);
            for (stored, &word) in row.iter().zip(key) {
                stored.store(word, Relaxed);
            }
            if NODES {
                row[NODE_KEY_WORDS].store(Id::UNSOLVED.0, Relaxed);
            }
            Some(written as u32)
        };
        let has_key = |row: u32| self.has_key(row as usize, key);
        let row = self.index.find_or_insert(place, self.shared, has_key, write).ok_or(Full)? as usize;
        if row == written {
            self.take_row(row, cursor);
        } else if written != 0 {
            // Another thread published the key first.
            for word in self.row(written) {
                word.store(0, Relaxed);
            }
        }
        Ok(row)
    }

    /// The row with this key, which is added if it is new.
    #[inline(always)]
    pub fn intern(&self, key: &[u32], cursor: &mut Cursor) -> Result<usize, Full> {
        self.intern_at(key, self.locate(key), cursor)
    }

    /// Interns keys laid end to end, in passes that let their cache misses overlap.
    #[inline(always)]
    pub fn intern_all(&self, keys: &[u32], rows: &mut [u32], cursor: &mut Cursor) -> Result<(), Full> {
        let words = self.layout.key_words();
        assert_eq!(keys.len(), rows.len() * words);
        let mut places = [Place::default(); BATCH];
        let mut misses = [0u8; BATCH];
        for (keys, rows) in keys.chunks(BATCH * words).zip(rows.chunks_mut(BATCH)) {
            for (key, place) in keys.chunks_exact(words).zip(&mut places) {
                *place = self.locate(key);
                self.index.prefetch(*place);
            }
            for (row, &place) in rows.iter_mut().zip(&places) {
                *row = self.index.guess(place);
                self.prefetch(*row as usize);
            }
            let mut missed = 0;
            for (at, (key, &row)) in keys.chunks_exact(words).zip(&*rows).enumerate() {
                misses[missed % BATCH] = at as u8;
                missed += usize::from(!self.has_key(row as usize, key));
            }
            for at in misses[..missed].iter().map(|&at| usize::from(at)) {
                rows[at] = self.intern_at(&keys[at * words..][..words], places[at % BATCH], cursor)? as u32;
            }
        }
        Ok(())
    }

    /// Enters rows in the index, which must have none of their keys yet.
    pub fn index_rows(&self, rows: Range<usize>) {
        let mut leaf = vec![[0; 4]; self.layout.leaf_words / 4];
        let used = rows.filter_map(|row| {
            let mut node = [[0; 4]];
            let key = if NODES { &mut node[..] } else { &mut leaf[..] };
            for (copy, words) in key.iter_mut().zip(self.key(row)) {
                *copy = words;
            }
            key.iter().any(|&words| words != [0; 4]).then(|| (row, self.locate(key.as_flattened())))
        });
        self.index.insert_all(self.shared, used);
    }
}
