//! The rows that a collection keeps, and how much it keeps.

use crate::cells::set_bits;

/// Of the room that the roots leave, results are kept in this share. Less loses useful results,
/// and more makes collections frequent.
pub(super) const KEPT_SHARE: f64 = 0.4;
/// A step whose nodes in flight take more than this share of that room would only thrash.
pub(super) const CROWDED_SHARE: f64 = 0.875;

/// A set of rows that can tell each member's rank. Row 0 is always a member.
pub(super) struct Marks {
    words: Vec<u64>,
    /// The members before each word.
    before: Vec<u32>,
}

impl Marks {
    pub fn new(len: usize) -> Self {
        let mut words = vec![0; len.div_ceil(64)];
        words[0] = 1;
        Self { words, before: Vec::new() }
    }

    pub fn contains(&self, row: usize) -> bool {
        self.words[row / 64] >> (row % 64) & 1 == 1
    }

    /// Returns whether the row is new.
    pub fn insert(&mut self, row: usize) -> bool {
        let is_new = !self.contains(row);
        self.words[row / 64] |= 1 << (row % 64);
        is_new
    }

    /// Returns the number of members.
    pub fn prepare_ranks(&mut self) -> usize {
        let mut members = 0;
        self.before.reserve_exact(self.words.len());
        for word in &self.words {
            self.before.push(members);
            members += word.count_ones();
        }
        members as usize
    }

    pub fn rank(&self, row: usize) -> usize {
        let lower_bits = self.words[row / 64] & ((1 << (row % 64)) - 1);
        (self.before[row / 64] + lower_bits.count_ones()) as usize
    }

    /// The members, apart from row 0.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(at, &word)| set_bits(word).map(move |bit| at * 64 + bit)).skip(1)
    }
}
