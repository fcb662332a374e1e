//! How much of the cap the tables may take: more only where what they dropped has had to be made again.
//!
//! A collection renumbers faces, but a fingerprint of their contents lasts. The fingerprints of a sample of all faces
//! are kept. A new face with a known fingerprint was dropped and made again, which larger tables would have saved.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::layout::{FACE_WORDS, ID_BITS, INDEXED, KEY, LEAF, LEAF_HEADER, rows_taken, starts};

/// Tables grow to this size unquestioned. To find that they need more costs about as much as to fill them.
const FIRST_ALLOWANCE: usize = 1 << 31;
/// One face in this many is in the sample.
const SAMPLED: u64 = 256;
/// The allowance doubles if more than this share of the new faces were made before.
const MOST_REMADE_SHARE: f64 = 0.15;
/// An allowance holds only while this share of it is left under the cap, for the fingerprints.
const SHARE_FOR_FINGERPRINTS: f64 = 0.25;

pub(crate) struct Allowance {
    bytes: usize,
    pub(super) history: History,
}

/// What reviews of the faces have seen.
#[derive(Default)]
pub(super) struct History {
    /// The sampled fingerprints, each with the value of `rows_made` when it was last seen.
    sample: HashMap<u64, u64>,
    /// The rows that reviews have seen in all.
    rows_made: u64,
    /// The first row that is new since the last review or collection.
    pub first_new_row: usize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self::of(FIRST_ALLOWANCE)
    }
}

impl Allowance {
    pub fn of(bytes: usize) -> Self {
        Self { bytes, history: History::default() }
    }

    /// The bytes that the tables may take, of the `room` that the cap leaves them.
    pub(super) fn within(&self, room: usize) -> usize {
        if self.bytes as f64 * (1.0 + SHARE_FOR_FINGERPRINTS) < room as f64 { self.bytes } else { room }
    }

    pub(super) fn double(&mut self) {
        self.bytes = self.bytes.saturating_mul(2);
    }
}

impl History {
    /// Reviews the faces. Returns whether many of the new faces were made before,
    /// and so recently that tables of `room` bytes would have kept them.
    pub fn remakes_much(&mut self, rows: &[[u32; FACE_WORDS]], room: usize) -> bool {
        let reach = (room / size_of::<[u32; FACE_WORDS]>()) as u64;
        self.sample.retain(|_, &mut seen_at| self.rows_made - seen_at < reach);
        self.rows_made += (rows.len() - self.first_new_row) as u64;
        let (mut new, mut remade) = (0, 0);
        for_each_fingerprint(rows, |row, fingerprint| {
            if fingerprint.is_multiple_of(SAMPLED) {
                let is_known = self.sample.insert(fingerprint, self.rows_made).is_some();
                if row >= self.first_new_row {
                    new += 1;
                    remade += u32::from(is_known);
                }
            }
        });
        self.first_new_row = rows.len();
        f64::from(remade) > MOST_REMADE_SHARE * f64::from(new)
    }
}

/// Children are older than their parents, so one pass does it. The hash is fixed, so that a run always takes one path.
fn for_each_fingerprint(rows: &[[u32; FACE_WORDS]], mut visit: impl FnMut(usize, u64)) {
    let hasher = FixedState::default();
    let mut fingerprints = vec![0; rows.len()];
    for row in starts(rows.len(), |row| rows[row][KEY]).filter(|&row| rows[row][KEY..] != [0; 4]) {
        let key = &rows[row][KEY..];
        fingerprints[row] = if key[0] & LEAF == 0 {
            let child = |at: usize| fingerprints[(key[at] & ID_BITS) as usize];
            hasher.hash_one((child(0), child(1), child(2), child(3)))
        } else {
            let cells = &rows[row..row + rows_taken(key[0])].as_flattened()[KEY + LEAF_HEADER..];
            hasher.hash_one((key[0] & !INDEXED, cells))
        };
        visit(row, fingerprints[row]);
    }
}
