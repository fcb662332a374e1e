//! Soups from seeds, by Catagolue's convention.

use std::fmt;

use sha2::{Digest, Sha256};

use crate::analysis::Symmetry;
use crate::analysis::census::check_rule;
use crate::cells::{LiveCell, set_bits};
use crate::error::{Result, excerpt};
use crate::rule::Rule;

/// The bits of the seed's SHA-256, the most significant first, laid out by the symmetry. A cell may be listed twice.
pub(crate) fn hashsoup(seed: &str, symmetry: Symmetry) -> Vec<LiveCell> {
    let mut cells = Vec::with_capacity(8 * Sha256::output_size());
    for (place, byte) in (0..).zip(Sha256::digest(seed)) {
        for bit in set_bits(byte.reverse_bits().into()) {
            cells.extend(symmetry.cells_of_bit(8 * place + bit as i64).map(|(x, y)| LiveCell { x, y, state: 1 }));
        }
    }
    cells
}

/// A numbered series of soups.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Soups {
    pub prefix: String,
    pub symmetry: Symmetry,
    pub rule: Rule,
}

impl fmt::Display for Soups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed `{}`, symmetry {} and rule {}", excerpt(&self.prefix), self.symmetry, self.rule)
    }
}

impl Soups {
    pub fn new(prefix: &str, symmetry: Symmetry, rule: Rule) -> Result<Self> {
        check_rule(&rule)?;
        Ok(Self { prefix: prefix.to_owned(), symmetry, rule })
    }

    pub fn seed(&self, number: u64) -> String {
        format!("{}{number}", self.prefix)
    }

    pub fn number_of(&self, seed: &str) -> Option<u64> {
        seed.strip_prefix(&self.prefix)?.parse().ok()
    }
}
