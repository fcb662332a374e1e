//! The fingerprints of faces, by which their [allowance](crate::store::allowance) is reviewed.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::layout::{FACE_WORDS, ID_BITS, INDEXED, KEY, LEAF, LEAF_HEADER, rows_taken, starts};
use crate::store::allowance::{Fingerprint, NO_FINGERPRINT};

/// Children are older than their parents, so one pass does it.
pub(super) fn fingerprints(rows: &[[u32; FACE_WORDS]]) -> Vec<Fingerprint> {
    let hasher = FixedState::default();
    let mut fingerprints = vec![NO_FINGERPRINT; rows.len()];
    for row in starts(rows.len(), |row| rows[row][KEY]).filter(|&row| rows[row][KEY..] != [0; 4]) {
        let key = &rows[row][KEY..];
        fingerprints[row] = if key[0] & LEAF == 0 {
            let child = |at: usize| fingerprints[(key[at] & ID_BITS) as usize];
            hasher.hash_one((child(0), child(1), child(2), child(3)))
        } else {
            let cells = &rows[row..row + rows_taken(key[0])].as_flattened()[KEY + LEAF_HEADER..];
            hasher.hash_one((key[0] & !INDEXED, cells))
        };
    }
    fingerprints
}
