//! Soups from seeds, by Catagolue's convention.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::analysis::Symmetry;
use crate::analysis::census::whole::check_rule;
use crate::cells::{LiveCell, set_bits};
use crate::error::{Error, Result, excerpt};
use crate::geometry::Rect;
use crate::rule::{Origin, Rule};

/// The cells that each of a soup's 256 bits stands for.
struct SoupMaker(Vec<Vec<LiveCell>>);

impl SoupMaker {
    /// For seeds that start like this one.
    fn new(seed: &str, symmetry: Symmetry) -> Self {
        let symmetry = symmetry.for_seed(seed);
        let cells = |bit| symmetry.cells_of_bit(bit).map(|(x, y)| LiveCell { x, y, state: 1 }).collect();
        Self((0..8 * Sha256::output_size() as i64).map(cells).collect())
    }

    /// Lists the bits of the seed's SHA-256, the most significant first. A cell may be listed twice.
    fn list(&self, seed: &str, cells: &mut Vec<LiveCell>) {
        let hash = Sha256::digest(seed);
        for (word, of_bits) in hash.as_chunks().0.iter().zip(self.0.chunks(u64::BITS as usize)) {
            for bit in set_bits(u64::from_be_bytes(*word).reverse_bits()) {
                for &cell in &of_bits[bit] {
                    cells.push(cell);
                }
            }
        }
    }
}

pub(crate) fn hashsoup(seed: &str, symmetry: Symmetry) -> Vec<LiveCell> {
    let mut cells = Vec::new();
    SoupMaker::new(seed, symmetry).list(seed, &mut cells);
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

/// Where the cells of soups come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SoupLayout {
    Catagolue,
    /// Totals of format version 2 are of the mirror images of Catagolue's soups. They are marked where that matters.
    Mirrored,
    /// They are the caller's patterns, numbered as they come.
    Given,
}

/// A numbered series of soups.
#[derive(Clone, Debug)]
pub(crate) struct Soups {
    pub prefix: String,
    pub symmetry: Symmetry,
    pub rule: Rule,
    pub layout: SoupLayout,
}

impl fmt::Display for Soups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.layout == SoupLayout::Given {
            return write!(f, "given patterns under rule {}", self.rule);
        }
        write!(f, "seed `{}`, symmetry {} and rule {}", excerpt(&self.prefix), self.symmetry, self.rule)
    }
}

impl Soups {
    pub fn new(prefix: &str, symmetry: Symmetry, rule: Rule) -> Result<Self> {
        check_rule(&rule.base())?;
        Ok(Self { prefix: prefix.to_owned(), symmetry, rule, layout: SoupLayout::Catagolue })
    }

    pub fn given(rule: Rule) -> Result<Self> {
        Ok(Self { layout: SoupLayout::Given, ..Self::new("pattern_", Symmetry::default(), rule)? })
    }

    pub fn is_mirrored(&self) -> bool {
        self.layout == SoupLayout::Mirrored
    }

    /// Whether the soups that format version 2 had for these seeds may leave other objects.
    pub fn mirror_matters(&self) -> bool {
        let has_other_layout = self.symmetry.for_seed(&self.prefix) != self.symmetry;
        has_other_layout || !self.symmetry.mirrors_of_soups().any(|matrix| self.rule.is_symmetric(matrix))
    }

    /// Fails unless more of these soups can be counted.
    pub fn check_runnable(&self) -> Result<()> {
        match self.layout {
            SoupLayout::Catagolue => check_symmetry(self.symmetry, &self.rule),
            SoupLayout::Mirrored => Err(self.mirrored()),
            SoupLayout::Given => Err(Error::invalid(format!("a search of {self} takes no soups from seeds"))),
        }
    }

    pub fn mirrored(&self) -> Error {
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
        let is_one_given = (self.layout == SoupLayout::Given) != (other.layout == SoupLayout::Given);
        if !is_same_rule || is_one_given || self.prefix != other.prefix || self.symmetry != other.symmetry {
            return Err(Error::invalid(format!("a search of {other} cannot be merged into one of {self}")));
        }
        // Such totals do not say which rule file they were made with.
        let may_differ = matches!(self.rule.origin(), Origin::File(_));
        if self.layout != other.layout || (self.is_mirrored() && may_differ) {
            return Err(self.mirrored());
        }
        Ok(())
    }

    pub fn seed(&self, number: u64) -> String {
        format!("{}{number}", self.prefix)
    }

    pub fn number_of(prefix: &str, seed: &str) -> Option<u64> {
        seed.strip_prefix(prefix)?.parse().ok()
    }

    /// What lists the cells of the soup with a number.
    pub fn lister(&self) -> impl Fn(u64, &mut Vec<LiveCell>) + Sync {
        let maker = SoupMaker::new(&self.prefix, self.symmetry);
        move |number, cells| maker.list(&self.seed(number), cells)
    }
}
