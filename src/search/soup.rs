//! Soups from seeds, by Catagolue's convention.

use std::fmt;

use sha2::{Digest, Sha256};

use crate::analysis::Symmetry;
use crate::analysis::census::whole::check_rule;
use crate::cells::{LiveCell, set_bits};
use crate::error::{Error, Result, excerpt};
use crate::geometry::Rect;
use crate::rule::{Origin, Rule};

/// The bits of the seed's SHA-256, the most significant first, laid out by the symmetry. A cell may be listed twice.
pub(crate) fn hashsoup(seed: &str, symmetry: Symmetry) -> Vec<LiveCell> {
    let symmetry = symmetry.for_seed(seed);
    let mut cells = Vec::with_capacity(8 * Sha256::output_size());
    for (place, byte) in (0..).zip(Sha256::digest(seed)) {
        for bit in set_bits(byte.reverse_bits().into()) {
            cells.extend(symmetry.cells_of_bit(8 * place + bit as i64).map(|(x, y)| LiveCell { x, y, state: 1 }));
        }
    }
    cells
}

/// The box that every soup of this symmetry lies in.
pub(crate) fn area_of_soups(symmetry: Symmetry) -> Rect {
    let cells = (0..8 * Sha256::output_size() as i64).flat_map(|bit| symmetry.cells_of_bit(bit));
    cells.map(|(x, y)| Rect::new(x, y, 1, 1)).reduce(|area, cell| area.union(&cell)).unwrap_or(Rect::EMPTY)
}

/// Fails if soups would lose their symmetry as they run.
pub(crate) fn check_symmetry(symmetry: Symmetry, rule: &Rule) -> Result<()> {
    if symmetry.of_soups().all(|matrix| rule.is_symmetric(matrix)) {
        return Ok(());
    }
    Err(Error::invalid(format!("the rule {rule} lacks the symmetry {symmetry}")))
}

/// A numbered series of soups.
#[derive(Clone, Debug)]
pub(crate) struct Soups {
    pub prefix: String,
    pub symmetry: Symmetry,
    pub rule: Rule,
    /// Totals of format version 2 are of the mirror images of Catagolue's soups. This is set where that matters.
    pub is_mirrored: bool,
}

impl fmt::Display for Soups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed `{}`, symmetry {} and rule {}", excerpt(&self.prefix), self.symmetry, self.rule)
    }
}

impl Soups {
    pub fn new(prefix: &str, symmetry: Symmetry, rule: Rule) -> Result<Self> {
        check_rule(&rule.base())?;
        Ok(Self { prefix: prefix.to_owned(), symmetry, rule, is_mirrored: false })
    }

    /// Whether the soups that format version 2 had for these seeds may leave other objects.
    pub fn mirror_matters(&self) -> bool {
        let has_other_layout = self.symmetry.for_seed(&self.prefix) != self.symmetry;
        has_other_layout || !self.symmetry.mirrors_of_soups().any(|matrix| self.rule.is_symmetric(matrix))
    }

    /// Fails unless more of these soups can be counted.
    pub fn check_runnable(&self) -> Result<()> {
        if self.is_mirrored {
            return Err(self.mirrored());
        }
        check_symmetry(self.symmetry, &self.rule)
    }

    fn mirrored(&self) -> Error {
        Error::invalid(format!(
            "totals that an earlier release saved are of the mirror images of today's soups, and with {self} those \
             leave other objects; start a new search"
        ))
    }

    /// Fails unless the totals of both can be added up.
    pub fn check_same(&self, other: &Self) -> Result<()> {
        let is_same_rule = self.rule.base() == other.rule.base();
        if !is_same_rule && self.rule.to_string() == other.rule.to_string() {
            return Err(Error::invalid(format!("the searches ran under two different rules named {}", self.rule)));
        }
        if !is_same_rule || self.prefix != other.prefix || self.symmetry != other.symmetry {
            return Err(Error::invalid(format!("a search of {other} cannot be merged into one of {self}")));
        }
        // Such totals do not say which rule file they were made with.
        let may_differ = matches!(self.rule.origin(), Origin::File(_));
        if self.is_mirrored != other.is_mirrored || (self.is_mirrored && may_differ) {
            return Err(self.mirrored());
        }
        Ok(())
    }

    pub fn seed(&self, number: u64) -> String {
        format!("{}{number}", self.prefix)
    }
}
