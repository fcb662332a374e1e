//! How much of the cap some tables may take: more only where what they dropped has had to be made again.
//!
//! A collection renumbers rows, but a fingerprint of their contents lasts. The fingerprints of a sample of all rows
//! are kept. A new row with a known fingerprint was dropped and made again, which larger tables would have saved.

use foldhash::HashMap;

/// Tables grow to this size unquestioned. To find that they need more costs about as much as to fill them.
const FIRST_ALLOWANCE: u64 = 1 << 31;
/// One row in this many is in the sample.
const SAMPLED: u64 = 256;
/// The allowance doubles if more than this share of the new rows were made before.
const MOST_REMADE_SHARE: f64 = 0.15;
/// An allowance holds only while this share of it is left under the cap, for the fingerprints.
const SHARE_FOR_FINGERPRINTS: f64 = 0.3;
/// Tables that are fuller than this after an early collection would need the next too soon, so they grow as well.
pub(super) const MOST_FULLNESS: f64 = 0.6;

/// A hash of all that a row holds, down to the cells. Its hasher is fixed, so that a run always takes one path.
pub(super) type Fingerprint = u64;
/// Stands for that of a row which holds nothing of its own.
pub(super) const NO_FINGERPRINT: Fingerprint = 0;

pub(crate) struct Allowance {
    bytes: u64,
    pub(super) history: History,
}

/// What reviews of a table have seen.
#[derive(Default)]
pub(super) struct History {
    /// The sampled fingerprints, each with the value of `rows_made` when it was last seen.
    sample: HashMap<Fingerprint, u64>,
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
    pub fn of(bytes: u64) -> Self {
        Self { bytes, history: History::default() }
    }

    /// The bytes that the tables may take, of the `room` that the cap leaves them.
    pub(super) fn within(&self, room: usize) -> usize {
        if self.bytes as f64 * (1.0 + SHARE_FOR_FINGERPRINTS) < room as f64 { self.bytes as usize } else { room }
    }

    pub(super) fn double(&mut self) {
        self.bytes = self.bytes.saturating_mul(2);
    }
}

impl History {
    /// Reviews a table, by the fingerprint of each row. Returns whether many of the new rows were made before,
    /// and so recently that a table of `most_rows` would have kept them.
    pub fn remakes_much(&mut self, fingerprints: &[Fingerprint], most_rows: usize) -> bool {
        self.sample.retain(|_, &mut seen_at| self.rows_made - seen_at < most_rows as u64);
        self.rows_made += (fingerprints.len() - self.first_new_row) as u64;
        let (mut new, mut remade) = (0, 0);
        for (row, &fingerprint) in fingerprints.iter().enumerate() {
            if fingerprint != NO_FINGERPRINT && fingerprint.is_multiple_of(SAMPLED) {
                let is_known = self.sample.insert(fingerprint, self.rows_made).is_some();
                if row >= self.first_new_row {
                    new += 1;
                    remade += u32::from(is_known);
                }
            }
        }
        self.first_new_row = fingerprints.len();
        f64::from(remade) > MOST_REMADE_SHARE * f64::from(new)
    }
}
