//! Collects faces and memos: marks in order of usefulness, slides the survivors down, and refills
//! the places in their rows. Sliding keeps the order of ids, and so the youngest face of each key.
//!
//! Losing a memo may cost time, never correctness.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::arena::Arena;
use super::fingerprints::fingerprints;
use super::layout::*;
use super::tables::Faces;
use super::writer::{OpenFaces, parent_tag};
use crate::platform::threads::Pool;
use crate::store::collect::Roots;
use crate::store::marks::{CROWDED_SHARE, KEPT_SHARE, Marks};
use crate::store::region::{load_four, prefetch};

/// The two tables are gone through side by side, in this many parts.
const AGES: usize = 64;
/// Faces whose youngest child is fetched ahead of their turn.
const BATCH: usize = 32;

/// How much memos may take of the room that lies between the roots and a crowded table.
#[derive(Clone, Copy)]
struct KeptShares {
    reused: f64,
    /// The newest fill up to this share, if the reused take less.
    all: f64,
}

/// Reused memos often take half of the room. To lose them costs far more than frequent collections do.
const UNDER_CAP: KeptShares = KeptShares { reused: 0.93, all: KEPT_SHARE };
/// An early collection keeps less, and so takes less time, since its memos are seen to be of little use.
const EARLY: KeptShares = KeptShares { reused: 0.3, all: 0.3 };

/// What a collection spares besides its roots.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spare {
    /// The tables shrink to suit.
    Nothing,
    /// Memos that were reused, and then the newest.
    UsefulMemos,
}

struct Marker<'a> {
    rows: &'a [[u32; FACE_WORDS]],
    memo_rows: &'a [[u32; MEMO_WORDS]],
    /// With all the rows of each leaf.
    faces: Marks,
    memos: Marks,
    /// What the marked rows count for against the budget.
    cost: usize,
    /// The faces that are marked, and whose rows have not been read yet.
    pending: std::collections::VecDeque<u32>,
}

impl<'a> Marker<'a> {
    fn new(tables: &'a Faces, roots: &mut dyn Roots<Face>) -> Self {
        let mut marker = Self {
            rows: tables.faces.rows(),
            memo_rows: tables.memos.rows(),
            faces: Marks::new(tables.faces.len()),
            memos: Marks::new(tables.memos.len()),
            cost: 0,
            pending: Default::default(),
        };
        roots.visit_roots(&mut |root| marker.mark(&[root.0]));
        marker.read_pending(0);
        marker
    }

    #[inline(always)]
    fn visit(&mut self, face: u32) {
        if self.faces.insert(face as usize) {
            prefetch(self.rows.as_ptr().wrapping_add(face as usize));
            self.pending.push_back(face);
        }
    }

    /// Marks faces and, in time, everything below them.
    #[inline(always)]
    fn mark(&mut self, faces: &[u32]) {
        for &face in faces {
            self.visit(face & ID_BITS);
        }
        self.read_pending(BATCH);
    }

    /// Reads rows until only this many are left, whose cache misses stay in flight.
    fn read_pending(&mut self, left: usize) {
        while self.pending.len() > left {
            // The oldest has had time to arrive, but a long queue is worked off depth first, to keep it short.
            let is_long = self.pending.len() > 8 * BATCH;
            let Some(face) = (if is_long { self.pending.pop_back() } else { self.pending.pop_front() }) else { break };
            let key = &self.rows[face as usize][KEY..];
            let rows = rows_taken(key[0]);
            self.cost += rows * Arena::<FACE_WORDS>::ROW_COST;
            if key[0] & LEAF == 0 {
                for &child in key {
                    self.visit(child & ID_BITS);
                }
            }
            for further in 1..rows {
                self.faces.insert(face as usize + further);
            }
        }
    }

    /// Marks the memos that have all of these flags, in the order of `ages`, until the cost reaches `limit`.
    fn mark_memos(&mut self, starts: &Marks, flags: u32, ages: impl Iterator<Item = usize>, limit: usize) {
        let part = |len: usize, age: usize| -> Range<usize> { len * age / AGES..len * (age + 1) / AGES };
        for age in ages {
            for row in part(self.rows.len(), age).rev().filter(|&row| starts.contains(row)) {
                for start in OWN_MEMOS {
                    let memo = &self.rows[row][start..start + OWN_MEMO_WORDS];
                    if memo[0] & (WRITTEN | flags) == WRITTEN | flags && self.cost < limit {
                        self.visit(row as u32);
                        self.mark(memo);
                    }
                }
            }
            for row in part(self.memo_rows.len(), age).rev() {
                let memo = &self.memo_rows[row];
                let is_wanted = memo[OPERATION] != 0 && memo[OPERATION] & flags == flags;
                if is_wanted && self.cost < limit && self.memos.insert(row) {
                    self.cost += Arena::<MEMO_WORDS>::ROW_COST;
                    self.mark(&memo[..OPERATION]);
                    self.mark(&memo[OPERATION + 1..]);
                }
            }
            if self.cost >= limit {
                break;
            }
        }
        self.read_pending(0);
    }
}

fn starts_of_faces(rows: &[[u32; FACE_WORDS]]) -> Marks {
    let mut marks = Marks::new(rows.len());
    for row in starts(rows.len(), |row| rows[row][KEY]) {
        marks.insert(row);
    }
    marks
}

/// A surviving face's row, with the memos whose faces all survive and no parents yet.
fn renumbered(old: &[u32; FACE_WORDS], kept: &Marks) -> [u32; FACE_WORDS] {
    let rank = |word: u32| kept.rank((word & ID_BITS) as usize) as u32;
    let mut new = [0; FACE_WORDS];
    let mut free = 0;
    for start in OWN_MEMOS {
        let memo = &old[start..start + OWN_MEMO_WORDS];
        if memo[0] != 0 && memo.iter().all(|&word| kept.contains((word & ID_BITS) as usize)) {
            for (new, &old) in new[free..].iter_mut().zip(memo) {
                *new = rank(old);
            }
            new[free] |= WRITTEN;
            free += OWN_MEMO_WORDS;
        }
    }
    for at in KEY..FACE_WORDS {
        new[at] = if old[KEY] & LEAF == 0 { rank(old[at]) } else { old[at] };
    }
    new
}

impl Faces {
    /// Frees what `roots` do not need and `spare` does not ask for, and renumbers `roots`. Every
    /// other face is void afterwards. Returns false if the roots leave too little room to work in.
    pub fn collect(&mut self, roots: &mut dyn Roots<Face>, spare: Spare, threads: usize) -> bool {
        let (kept, has_room) = self.mark(roots, (spare == Spare::UsefulMemos).then_some(UNDER_CAP));
        self.sweep(roots, kept, spare, &self.pool(threads));
        has_room
    }

    /// Collects although the cap leaves room, unless more memory would pay. Returns whether it did.
    pub fn collect_early(&mut self, roots: &mut dyn Roots<Face>, threads: usize) -> bool {
        let pool = &self.pool(threads);
        let mut history = std::mem::take(&mut self.allowance.history);
        let (rows, most_rows) = (self.faces.rows(), self.room_under_cap() / Arena::<FACE_WORDS>::ROW_COST);
        let mark = || self.mark(roots, Some(EARLY));
        let ((kept, has_room), would_pay) = pool.join(mark, || history.remakes_much(&fingerprints(rows), most_rows));
        self.allowance.history = history;
        let collects = has_room && !would_pay;
        if collects {
            self.sweep(roots, kept, Spare::UsefulMemos, pool);
        }
        collects
    }

    /// The faces and the memos to keep, and whether the roots leave room to work in.
    fn mark(&self, roots: &mut dyn Roots<Face>, shares: Option<KeptShares>) -> ([Marks; 2], bool) {
        let sizing = self.sizing();
        let room = sizing.room.min(sizing.cost_of(self.lengths())) as f64;
        let crowded = (room * CROWDED_SHARE) as usize;
        let mut marker = Marker::new(self, roots);
        let has_room = marker.cost < crowded;
        if has_room && let Some(shares) = shares {
            let roots_cost = marker.cost;
            let limit = |share: f64| roots_cost + ((crowded - roots_cost) as f64 * share) as usize;
            let starts = starts_of_faces(marker.rows);
            // Later memos build on the oldest. And of a cycle that is too long to fit, a fixed part still pays.
            marker.mark_memos(&starts, REUSED, 0..AGES, limit(shares.reused));
            marker.mark_memos(&starts, 0, (0..AGES).rev(), limit(shares.all));
            // One large result can overshoot by any amount.
            if marker.cost >= crowded {
                marker = Marker::new(self, roots);
            }
        }
        ([marker.faces, marker.memos], has_room)
    }

    fn sweep(&mut self, roots: &mut dyn Roots<Face>, [mut faces, memos]: [Marks; 2], spare: Spare, pool: &Pool) {
        let before = self.lengths();
        let sizing = self.sizing();
        faces.prepare_ranks();
        roots.visit_roots(&mut |root| root.0 = faces.rank(root.row()) as u32);
        self.slide_faces(&faces, pool);
        self.slide_memos(&memos, &faces, pool);

        let kept = self.lengths();
        self.allowance.history.first_new_row = kept[0];
        let freed = [before[0] - kept[0], before[1] - kept[1]];
        let [faces, memos] =
            if spare == Spare::Nothing { sizing.snug(kept, freed) } else { sizing.shared(kept, freed) };
        // If the system refuses, the tables keep their sizes.
        let _ = self.resize_memos(memos);
        let _ = self.resize_faces(faces);
        let open = self.open();
        let link_faces = || {
            open.adopt_faces();
            open.index_faces();
        };
        pool.join(link_faces, || open.index_memos(pool));
    }

    fn slide_faces(&mut self, kept: &Marks, pool: &Pool) {
        let rows = self.faces.rows_mut();
        let mut len = 1;
        let mut next_face = 0;
        for row in kept.rows() {
            if row < next_face {
                rows[len] = rows[row];
            } else {
                next_face = row + rows_taken(rows[row][KEY]);
                rows[len] = renumbered(&rows[row], kept);
            }
            len += 1;
        }
        self.faces.truncate(len, pool);
    }

    /// A cube's memo moves into its youngest face if a place has come free, or it would not be looked for.
    fn slide_memos(&mut self, kept: &Marks, kept_faces: &Marks, pool: &Pool) {
        let writer = self.open().writer();
        let mut len = 1;
        for row in kept.rows() {
            let words = writer.memos.rows[row].each_ref().map(|word| word.load(Relaxed));
            let face = |at: usize| Face(kept_faces.rank(words[at] as usize) as u32);
            let operation = words[OPERATION] & !REUSED;
            let key = [face(0), face(1), face(2)];
            let result = [OPERATION + 1, OPERATION + 2, OPERATION + 3].map(face);
            if operation == Operation::Cube.word() && writer.record_in_row(key, result) {
                continue;
            }
            let new = [key[0].0, key[1].0, key[2].0, face(3).0, operation, result[0].0, result[1].0, result[2].0];
            for (place, word) in writer.memos.rows[len].iter().zip(new) {
                place.store(word, Relaxed);
            }
            len += 1;
        }
        drop(writer);
        self.memos.truncate(len, pool);
    }
}

impl OpenFaces<'_> {
    /// Makes each face a parent in the row of its youngest child, or else flags it for the index.
    fn adopt_faces(&self) {
        let rows = &self.faces.rows[..self.faces.len()];
        let key_at = |row: usize| load_four(&rows[row].as_chunks().0[KEY / 4]);
        let youngest_of = |key: [u32; 4]| key[0].max(key[1]).max(key[2].max(key[3])) as usize;
        for row in starts(rows.len(), |row| key_at(row)[0]) {
            self.faces.prefetch(youngest_of(key_at((row + BATCH).min(rows.len() - 1))).min(row));
            let key = key_at(row);
            if key[0] & LEAF == 0 {
                match rows[youngest_of(key)][PARENTS].iter().find(|place| place.load(Relaxed) == 0) {
                    Some(place) => place.store(parent_tag(self.hash_of_children(key)) | row as u32, Relaxed),
                    None => rows[row][KEY].store(key[0] | INDEXED, Relaxed),
                }
            }
        }
    }
}
