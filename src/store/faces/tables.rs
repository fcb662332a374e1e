//! A table of faces and a table of memos on one lease, and how they grow.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::fast::RandomState;

use super::arena::{Arena, LEAST_CAPACITY};
use super::layout::{FACE_WORDS, INDEXED, KEY, LEAF, MAX_ROWS, MEMO_WORDS, OPERATION, REUSED, leaf_hash, starts};
use super::writer::OpenFaces;
use crate::error::Result;
use crate::limits::{Budget, Lease};
use crate::platform::threads::Pool;
use crate::store::allowance::{Allowance, MOST_FULLNESS};
use crate::store::region::load_four;
use crate::store::sizing::{Capacity, Rows, Sizing};

pub(crate) struct Faces {
    pub(super) faces: Arena<FACE_WORDS>,
    pub(super) memos: Arena<MEMO_WORDS>,
    hasher: RandomState,
    /// Covers the tables' whole capacities.
    lease: Lease,
    /// The bytes of the budget that the tables leave to others.
    pub headroom: usize,
    pub allowance: Allowance,
}

impl Faces {
    pub fn new(budget: &Budget) -> Self {
        Self {
            faces: Arena::new(),
            memos: Arena::new(),
            hasher: RandomState::default(),
            lease: budget.lease("the pattern"),
            headroom: 0,
            allowance: Allowance::default(),
        }
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.faces.bytes() + self.memos.bytes()
    }

    /// What the tables count for against the budget, with their spare rows.
    pub fn leased(&self) -> usize {
        self.lease.bytes()
    }

    /// The rows in use in both tables.
    pub fn row_count(&self) -> usize {
        self.faces.len() + self.memos.len()
    }

    pub(super) fn lengths(&self) -> Rows {
        [self.faces.len(), self.memos.len()]
    }

    fn capacities(&self) -> Rows {
        [self.faces.capacity(), self.memos.capacity()]
    }

    pub(super) fn room_under_cap(&self) -> usize {
        self.lease.most().saturating_sub(self.headroom)
    }

    /// Whether it is the allowance, and not the cap, that limits the tables.
    pub fn is_held_back(&self) -> bool {
        self.sizing().room < self.room_under_cap()
    }

    pub fn allow_more(&mut self) {
        self.allowance.double();
    }

    /// Whether the rows in use take so much of the room that a collection would soon be due.
    pub fn is_crowded(&self) -> bool {
        let sizing = self.sizing();
        sizing.cost_of(self.lengths()) as f64 >= MOST_FULLNESS * sizing.room as f64
    }

    pub(super) fn sizing(&self) -> Sizing {
        Sizing {
            row_costs: [Arena::<FACE_WORDS>::ROW_COST, Arena::<MEMO_WORDS>::ROW_COST],
            most_rows: MAX_ROWS,
            room: self.allowance.within(self.room_under_cap()),
        }
    }

    pub fn open(&mut self) -> OpenFaces<'_> {
        // Noting reuse writes to rows that are otherwise only read, so it waits until a collection is near.
        let notes_reuse = self.leased() > self.sizing().room / 2;
        OpenFaces { faces: self.faces.open(), memos: self.memos.open(), hasher: &self.hasher, notes_reuse }
    }

    /// Makes room after a writer ran out. Returns false if the allowance, the budget or the system leaves too little.
    pub fn grow(&mut self, threads: usize) -> bool {
        let before = self.capacities();
        let least = before.map(|capacity| capacity.max(LEAST_CAPACITY));
        let sizing = self.sizing();
        let wanted = if least != before && sizing.cost_of(least) <= sizing.room {
            Some(least)
        } else {
            sizing.grown(self.lengths(), before)
        };
        let Some([faces, memos]) = wanted.filter(|&wanted| wanted != before) else { return false };
        let resizes_faces = faces != before[0];
        let resizes_memos = memos != before[1];
        // Both are resized before either new index is resident, so they never pass the budget together.
        let has_faces = !resizes_faces || self.resize_faces(faces).is_ok();
        let has_memos = !resizes_memos || self.resize_memos(memos).is_ok();
        let pool = &self.pool(threads);
        let open = self.open();
        pool.join(|| resizes_faces.then(|| open.index_faces()), || resizes_memos.then(|| open.index_memos(pool)));
        has_faces && has_memos
    }

    /// The threads that are worth waking to go through the tables.
    pub(super) fn pool(&self, threads: usize) -> Pool {
        Pool::for_table(self.row_count(), threads)
    }

    fn capacity_for(&self, rows: usize, row_cost: usize) -> Capacity {
        Capacity { rows, most: (self.lease.budget().leasable() / row_cost).min(MAX_ROWS) }
    }

    /// Leaves the index of faces empty.
    pub(super) fn resize_faces(&mut self, rows: usize) -> Result<()> {
        let resized = self.faces.resize(self.capacity_for(rows, Arena::<FACE_WORDS>::ROW_COST));
        self.lease.set(self.sizing().cost_of(self.capacities()));
        resized
    }

    /// Leaves the index of memos empty.
    pub(super) fn resize_memos(&mut self, rows: usize) -> Result<()> {
        let resized = self.memos.resize(self.capacity_for(rows, Arena::<MEMO_WORDS>::ROW_COST));
        self.lease.set(self.sizing().cost_of(self.capacities()));
        resized
    }
}

impl OpenFaces<'_> {
    /// Enters the faces that say that they are in the index.
    pub(super) fn index_faces(&self) {
        let key_at = |row: usize| load_four(&self.faces.rows[row].as_chunks().0[KEY / 4]);
        let indexed = starts(self.faces.len(), |row| key_at(row)[0]).filter_map(|row| {
            let mut key = key_at(row);
            if key[0] & INDEXED == 0 {
                return None;
            }
            key[0] &= !INDEXED;
            let hash = if key[0] & LEAF == 0 { self.hash_of_children(key) } else { leaf_hash(key[1]) };
            Some((row, self.faces.index.locate(hash)))
        });
        self.faces.index.insert_all(false, indexed);
    }

    pub(super) fn index_memos(&self, pool: &Pool) {
        pool.for_rows(self.memos.len(), |rows| self.index_some_memos(rows, pool.is_parallel()));
    }

    fn index_some_memos(&self, rows: Range<usize>, shared: bool) {
        let used = rows.filter_map(|row| {
            let words = &self.memos.rows[row];
            let operation = words[OPERATION].load(Relaxed) & !REUSED;
            (operation != 0).then(|| (row, self.hash_of_memo(load_four(&words.as_chunks().0[0]), operation)))
        });
        self.memos.index.insert_all(shared, used.map(|(row, hash)| (row, self.memos.index.locate(hash))));
    }
}
