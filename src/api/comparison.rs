//! How two patterns differ.

use super::limits::lease_list;
use super::pattern::Pattern;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::tree::{Combine, Metadata, Snapshot};

/// What [`Pattern::compare`] finds. Comments and generations do not count.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Whether the rules and their grids are the same.
    pub same_rule: bool,
    /// The cells whose states differ. It is `None` under B0 where empty space is alive in one pattern and dead in the
    /// other, since endlessly many do then.
    pub cells: Option<CellDifferences>,
}

/// The cells whose states differ between two patterns.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CellDifferences {
    /// How many there are.
    pub count: Int,
    /// How many of them are not dead in the first pattern.
    pub only_in_first: Int,
    /// How many of them are not dead in the second. One that only changes its state counts for both.
    pub only_in_second: Int,
    /// The box around them.
    pub bounds: Option<Rect>,
    /// The first few in reading order, each with its state in the first pattern and in the second.
    pub listed: Vec<(Point, u8, u8)>,
    /// All of them, as the cells of a pattern that are not dead.
    pub places: Pattern,
}

impl Comparison {
    /// Whether there is no difference at all.
    pub fn is_same(&self) -> bool {
        self.same_rule && self.cells.as_ref().is_some_and(|cells| cells.count == 0)
    }
}

impl Pattern {
    /// Compares the rules, the backgrounds and the state of every cell. At most `listed` cells are listed.
    ///
    /// ```
    /// use macrolife::Pattern;
    ///
    /// let comparison = "3o!".parse::<Pattern>()?.compare(&"2o$o!".parse()?, 10)?;
    /// assert_eq!(comparison.cells.unwrap().listed, [((2, 0).into(), 1, 0), ((0, 1).into(), 0, 1)]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn compare(&self, other: &Self, listed: usize) -> Result<Comparison> {
        let same_rule = self.rule() == other.rule();
        if self.snapshot.background() != other.snapshot.background() {
            return Ok(Comparison { same_rule, cells: None });
        }
        // That needs no copies of the cells.
        if self == other {
            return Ok(Comparison { same_rule, cells: Some(CellDifferences::default()) });
        }
        let with_most_states = if other.rule().states() > self.rule().states() { other } else { self };
        let metadata = Metadata::of_rule(with_most_states.rule().unbounded());
        let mut shared = Int::ZERO;
        let sources = [&self.snapshot, &other.snapshot];
        let differing = Snapshot::derive(sources, metadata, &self.limits.for_job(), |store, [first, second]| {
            let both = store.combine(Combine::Intersection, first, second)?;
            shared = store.population(both);
            store.combine(Combine::Xor, first, second)
        })?;
        let differing = self.derived(differing);
        let with_states = |(cell, _): (Point, u8)| (cell.clone(), self.get(cell.clone()), other.get(cell));
        let (count, limits) = (differing.population(), self.limits.for_job());
        let _listed = lease_list(&count, listed, size_of::<(Point, u8, u8)>(), &limits)?;
        let checked = differing.cells().take(listed).map(|cell| limits.check().map(|()| with_states(cell)));
        let cells = CellDifferences {
            count,
            only_in_first: self.population() - &shared,
            only_in_second: other.population() - shared,
            bounds: differing.bounds(),
            listed: checked.collect::<Result<_>>()?,
            places: differing,
        };
        Ok(Comparison { same_rule, cells: Some(cells) })
    }
}
