//! Reading and adding faces and memos in the course of a step. Nothing here can make room.
//!
//! A row is written by the thread whose run covers it, and then published by a releasing write to a
//! place in another row or in an index. Places fill in order, and never change again.

use std::hash::BuildHasher;
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU32, Ordering::*};

use foldhash::fast::RandomState;

use super::arena::OpenArena;
use super::claims::{Parent, find_or_add_parent, read_memo, store_all, write_memo};
use super::layout::*;
use crate::platform::memory::HUGE_PAGE;
use crate::store::index::Place;
use crate::store::open_table::Full;
use crate::store::region::load_four;

/// The tables, borrowed for writing. They cannot grow or be collected while this exists.
#[derive(Clone, Copy)]
pub(crate) struct OpenFaces<'a> {
    pub(super) faces: OpenArena<'a, FACE_WORDS>,
    pub(super) memos: OpenArena<'a, MEMO_WORDS>,
    pub(super) hasher: &'a RandomState,
    pub(super) notes_reuse: bool,
}

#[cold]
fn erase(words: &[AtomicU32]) {
    for word in words {
        word.store(0, Relaxed);
    }
}

#[inline(always)]
fn load_cube(words: &[AtomicU32]) -> Cube {
    [Face(words[0].load(Relaxed)), Face(words[1].load(Relaxed)), Face(words[2].load(Relaxed))]
}

/// It compares in general registers. Words that were just stored one by one are slow to load as a vector.
#[inline(always)]
fn is_same(one: [u32; 4], other: [u32; 4]) -> bool {
    one[0] == other[0] && one[1] == other[1] && one[2] == other[2] && one[3] == other[3]
}

/// The key of a memo about a cube.
#[inline(always)]
pub(crate) fn key_of([top, west, north]: Cube) -> [Face; 4] {
    [top, west, north, Face::EMPTY]
}

/// The bits that go with a parent's id.
#[inline(always)]
pub(super) fn parent_tag(hash: u64) -> u32 {
    hash as u32 & !ID_BITS
}

impl<'a> OpenFaces<'a> {
    /// A writer for one thread. Unless it is [shared](FaceWriter::shared), no other may write meanwhile.
    pub fn writer(self) -> FaceWriter<'a> {
        FaceWriter { tables: self, face_run: 0..0, memo_run: 0..0, shared: false, indexed_lookups: 0 }
    }

    #[inline(always)]
    pub(super) fn hash_of_children(&self, children: [u32; 4]) -> u64 {
        self.hasher.hash_one(bytemuck::cast::<_, u128>(children))
    }

    #[inline(always)]
    pub(super) fn hash_of_memo(&self, [first, second, third, fourth]: [u32; 4], operation: u32) -> u64 {
        self.hash_of_children([first, second, third, fourth ^ operation.rotate_left(16)])
    }

    /// The bytes of the rows that are in use.
    pub fn bytes_in_use(&self) -> usize {
        size_of::<u32>() * (FACE_WORDS * self.faces.len() + MEMO_WORDS * self.memos.len())
    }

    /// Whether the faces have room for several huge pages.
    pub fn has_huge_pages(&self) -> bool {
        size_of_val(self.faces.rows) > HUGE_PAGE
    }

    /// The rows that will be needed next, for another thread to [touch](Self::touch).
    pub fn rows_ahead(&self) -> [Option<usize>; 2] {
        [self.faces.row_ahead(), self.memos.row_ahead()]
    }

    /// Makes the system provide the memory of these rows, and changes nothing.
    pub fn touch(&self, [face, memo]: [Option<usize>; 2]) {
        let face = face.map(|row| &self.faces.rows[row][0]);
        let memo = memo.map(|row| &self.memos.rows[row][0]);
        for word in face.into_iter().chain(memo) {
            // Adding zero would be compiled to a read, which gets the system's shared page of zeros.
            let _ = word.compare_exchange(0, std::hint::black_box(0), Relaxed, Relaxed);
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, face: Face) {
        self.faces.prefetch(face.row());
    }

    #[inline(always)]
    fn key(&self, row: u32) -> [u32; 4] {
        let [.., first, second, third, fourth] = &self.faces.rows[row as usize];
        [first.load(Relaxed) & !INDEXED, second.load(Relaxed), third.load(Relaxed), fourth.load(Relaxed)]
    }

    #[inline(always)]
    pub fn children(&self, face: Face) -> [Face; 4] {
        bytemuck::cast(self.key(face.0))
    }

    /// The words of a leaf that starts in this row, if they are within the table.
    #[inline(always)]
    fn leaf_words(&self, row: usize, groups: usize) -> Option<&'a [[AtomicU32; 4]]> {
        self.faces.rows.as_flattened().as_chunks().0.get((row * FACE_WORDS + KEY) / 4..)?.get(..groups)
    }

    /// Starts to fetch the cells of a leaf.
    #[inline(always)]
    pub fn prefetch_leaf(&self, face: Face) {
        self.faces.prefetch(face.row() + 1);
    }

    /// Copies the cells of a face, which is a leaf of the same side and size.
    #[inline(always)]
    pub fn read_leaf(&self, face: Face, leaf: &mut Leaf) {
        if face == Face::EMPTY {
            return leaf.cells().fill(0);
        }
        let stored = self.leaf_words(face.row(), leaf.groups.len()).expect("a leaf lies within the table");
        let kind = leaf.groups[0][0];
        for (group, words) in leaf.groups.iter_mut().zip(stored) {
            *group = load_four(words);
        }
        debug_assert_eq!(leaf.groups[0][0], kind | INDEXED);
        leaf.groups[0][0] = kind;
    }

    #[inline(always)]
    fn is_leaf(&self, row: u32, leaf: &Leaf) -> bool {
        let Some(stored) = self.leaf_words(row as usize, leaf.groups.len()) else { return false };
        let pairs = stored.iter().zip(&leaf.groups).skip(1);
        self.key(row) == leaf.groups[0]
            && pairs.fold(true, |same, (stored, group)| same & (load_four(stored) == *group))
    }

    /// Gives a leaf its hash, and starts to fetch its place in the index. An empty leaf has none.
    #[inline(always)]
    fn locate_leaf(&self, leaf: &mut Leaf) -> Option<Place> {
        if leaf.cells().iter().fold(0, |any, word| any | word) == 0 {
            return None;
        }
        let hash = self.hasher.hash_one(leaf.cells()) as u32;
        leaf.groups[0][1] = hash;
        let place = self.faces.index.locate(leaf_hash(hash));
        self.faces.index.prefetch(place);
        Some(place)
    }

    #[inline(always)]
    fn note_reuse(&self, place: &AtomicU32, word: u32) {
        if self.notes_reuse && word & REUSED == 0 {
            place.store(word | REUSED, Release);
        }
    }

    /// Starts to fetch what [`recall_cube`](Self::recall_cube) reads first.
    #[inline(always)]
    pub fn prefetch_cube(&self, [top, west, north]: Cube) {
        self.prefetch(top.max(west).max(north));
    }

    /// Starts to fetch what [`recall_cube`](Self::recall_cube) reads if the cube's youngest face has no place for it.
    #[inline(always)]
    pub fn prefetch_overflow(&self, cube: Cube) {
        self.prefetch_memo(Operation::Cube, key_of(cube));
    }

    /// Starts to fetch what [`recall`](Self::recall) reads first.
    #[inline(always)]
    pub fn prefetch_memo(&self, operation: Operation, key: [Face; 4]) {
        let hash = self.hash_of_memo(bytemuck::cast(key), operation.word());
        self.memos.index.prefetch(self.memos.index.locate(hash));
    }

    /// What comes out of a cube that is not empty, if that is known.
    #[inline(always)]
    pub fn recall_cube(&self, cube: Cube) -> Option<Cube> {
        self.recall_cube_counting(cube, &mut 0)
    }

    #[inline(always)]
    fn recall_cube_counting(&self, cube: Cube, indexed_lookups: &mut u64) -> Option<Cube> {
        let [youngest, middle, oldest] = by_age(cube);
        let row = &self.faces.rows[youngest as usize];
        for start in OWN_MEMOS {
            let memo = &row[start..start + OWN_MEMO_WORDS];
            if let Some((first, result)) = read_memo(memo, [middle, oldest]) {
                self.note_reuse(&memo[0], first);
                return Some(result.map(Face));
            }
        }
        if row[OWN_MEMOS[1]].load(Relaxed) == 0 {
            return None;
        }
        *indexed_lookups += 1;
        self.recall(Operation::Cube, key_of(cube))
    }

    #[inline(always)]
    fn is_memo(&self, row: u32, key: [u32; 4], operation: u32) -> bool {
        let memo = &self.memos.rows[row as usize];
        let stored = [memo[0].load(Relaxed), memo[1].load(Relaxed), memo[2].load(Relaxed), memo[3].load(Relaxed)];
        is_same(stored, key) && memo[OPERATION].load(Relaxed) & !REUSED == operation
    }

    /// The result of a memo that is in no face's row.
    #[inline(always)]
    pub fn recall(&self, operation: Operation, key: [Face; 4]) -> Option<Cube> {
        let key = bytemuck::cast(key);
        let operation = operation.word();
        let place = self.memos.index.locate(self.hash_of_memo(key, operation));
        let row = self.memos.index.find(place, |row| self.is_memo(row, key, operation))?;
        let memo = &self.memos.rows[row as usize];
        self.note_reuse(&memo[OPERATION], memo[OPERATION].load(Relaxed));
        Some(load_cube(&memo[OPERATION + 1..]))
    }
}

/// One thread's right to add to the tables.
pub(crate) struct FaceWriter<'a> {
    tables: OpenFaces<'a>,
    face_run: Range<usize>,
    memo_run: Range<usize>,
    /// Whether other threads may be writing. One alone needs no compare-and-swap.
    pub shared: bool,
    /// The lookups of cubes and of faces that the youngest face's row could not answer. Its user may reset it.
    pub indexed_lookups: u64,
}

impl FaceWriter<'_> {
    /// What comes out of a cube that is not empty, if that is known.
    #[inline(always)]
    pub fn recall_cube(&mut self, cube: Cube) -> Option<Cube> {
        self.tables.recall_cube_counting(cube, &mut self.indexed_lookups)
    }

    /// The face with these children.
    pub fn join(&mut self, children: [Face; 4]) -> Result<Face, Full> {
        self.join_hashed(children, self.hash_of_children(bytemuck::cast(children)))
    }

    /// The faces with these children, found with their cache misses overlapped.
    #[inline(always)]
    pub fn join_all<const N: usize>(&mut self, sides: &[[Face; 4]; N]) -> Result<[Face; N], Full> {
        let mut hashes = [0; N];
        for (hash, &children) in hashes.iter_mut().zip(sides) {
            *hash = self.hash_of_children(bytemuck::cast(children));
            self.faces.index.prefetch(self.faces.index.locate(*hash));
        }
        // Unrolled, so that each side's branches have a history of their own.
        const { assert!(N == 2 || N == 3) };
        let mut faces = [Face::EMPTY; N];
        faces[0] = self.join_hashed(sides[0], hashes[0])?;
        faces[1] = self.join_hashed(sides[1], hashes[1])?;
        if N == 3 {
            faces[N - 1] = self.join_hashed(sides[N - 1], hashes[N - 1])?;
        }
        Ok(faces)
    }

    #[inline(always)]
    fn join_hashed(&mut self, children: [Face; 4], hash: u64) -> Result<Face, Full> {
        let youngest = children[0].max(children[1]).max(children[2].max(children[3]));
        if youngest == Face::EMPTY {
            return Ok(Face::EMPTY);
        }
        let key: [u32; 4] = bytemuck::cast(children);
        let tag = parent_tag(hash);
        let rows = self.faces.rows;
        let Self { tables, face_run, shared, .. } = self;
        let parent = find_or_add_parent(
            &rows[youngest.row()][PARENTS],
            tag,
            *shared,
            #[inline(always)]
            |row| is_same(tables.key(row), key),
            #[inline(always)]
            || {
                let row = tables.faces.free_rows(face_run, 1)?;
                store_all(&rows[row][KEY..], &key);
                Ok(row as u32)
            },
            |row| erase(&rows[row as usize][KEY..]),
        );
        match parent? {
            Parent::Found(row) => return Ok(Face(row)),
            Parent::Added(row) => {
                self.face_run.start += 1;
                return Ok(Face(row));
            }
            Parent::NoPlace => self.indexed_lookups += 1,
        }
        let place = self.faces.index.locate(hash);
        self.intern(
            place,
            &[key],
            #[inline(always)]
            |tables, row| is_same(tables.key(row), key),
        )
    }

    /// Finds a face through the index, or adds it there with these words from its key on.
    #[inline(always)]
    fn intern(
        &mut self,
        place: Place,
        groups: &[[u32; 4]],
        has_key: impl Fn(&OpenFaces<'_>, u32) -> bool,
    ) -> Result<Face, Full> {
        let Self { tables, face_run, shared, .. } = self;
        let words = groups.as_flattened();
        let count = (KEY + words.len()).div_ceil(FACE_WORDS);
        let words_of = |row: usize| &tables.faces.rows.as_flattened()[row * FACE_WORDS + KEY..][..words.len()];
        let mut written = 0;
        let found = tables.faces.index.find_or_insert(
            place,
            *shared,
            #[inline(always)]
            |row| has_key(tables, row),
            #[inline(always)]
            || {
                written = tables.faces.free_rows(face_run, count).ok()?;
                store_all(words_of(written), words);
                words_of(written)[0].store(words[0] | INDEXED, Relaxed);
                Some(written as u32)
            },
        );
        let row = found.ok_or(Full)?;
        if row as usize == written {
            face_run.start += count;
        } else if written != 0 {
            erase(words_of(written));
        }
        Ok(Face(row))
    }

    /// The faces with these cells, found with their cache misses overlapped.
    #[inline(always)]
    pub fn leaves<const N: usize>(&mut self, leaves: &mut [Leaf; N]) -> Result<[Face; N], Full> {
        let mut places = [None; N];
        for (place, leaf) in places.iter_mut().zip(&mut *leaves) {
            *place = self.locate_leaf(leaf);
        }
        let mut faces = [Face::EMPTY; N];
        for ((face, place), leaf) in faces.iter_mut().zip(places).zip(leaves) {
            if let Some(place) = place {
                *face = self.intern(place, &leaf.groups, |tables, row| tables.is_leaf(row, leaf))?;
            }
        }
        Ok(faces)
    }

    /// Notes what comes out of a cube that is not empty.
    #[inline(always)]
    pub fn record_cube(&mut self, cube: Cube, result: Cube) -> Result<(), Full> {
        if self.record_in_row(cube, result) { Ok(()) } else { self.record(Operation::Cube, key_of(cube), result) }
    }

    /// Returns false if the youngest face has no place left.
    #[inline(always)]
    pub(super) fn record_in_row(&self, cube: Cube, [bottom, east, south]: Cube) -> bool {
        let [youngest, middle, oldest] = by_age(cube);
        let row = &self.faces.rows[youngest as usize];
        for start in OWN_MEMOS {
            let memo = &row[start..start + OWN_MEMO_WORDS];
            if write_memo(memo, [middle, oldest], [bottom.0, east.0, south.0], self.shared) {
                return true;
            }
        }
        false
    }

    /// Notes a result outside the rows of faces.
    #[inline(always)]
    pub fn record(&mut self, operation: Operation, key: [Face; 4], result: Cube) -> Result<(), Full> {
        let key: [u32; 4] = bytemuck::cast(key);
        let operation = operation.word();
        let row = self.tables.memos.free_rows(&mut self.memo_run, 1)?;
        let memo = &self.memos.rows[row];
        store_all(memo, &key);
        store_all(&memo[OPERATION..], &[operation, result[0].0, result[1].0, result[2].0]);
        // If two threads found the same result, it is merely there twice.
        self.memos.index.insert(self.memos.index.locate(self.hash_of_memo(key, operation)), self.shared, row);
        self.memo_run.start += 1;
        Ok(())
    }
}

impl<'a> Deref for FaceWriter<'a> {
    type Target = OpenFaces<'a>;

    #[inline(always)]
    fn deref(&self) -> &OpenFaces<'a> {
        &self.tables
    }
}

impl Drop for FaceWriter<'_> {
    fn drop(&mut self) {
        self.tables.faces.hand_back(&mut self.face_run);
        self.tables.memos.hand_back(&mut self.memo_run);
    }
}
