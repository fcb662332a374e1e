//! Patterns on their rule's grid: where a board without a position goes, and how a pattern is turned.

use super::metadata::Metadata;
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::geometry::{Point, Transform};
use crate::limits::JobLimits;
use crate::rule::Rule;

/// Where the first cell of a board of this width and height goes: at (0, 0), unless the rule has a bounded grid. That
/// is centred on (0, 0), and so is the board.
pub(crate) fn corner_of_board([width, height]: [u64; 2], rule: &Rule) -> Point {
    if rule.is_bounded() { (-i128::from(width / 2), -i128::from(height / 2)).into() } else { Point::default() }
}

impl Snapshot {
    /// The cells of a board of this size, which start at (0, 0) on the plane, in their place under `rule`.
    pub fn placed(self, size: [u64; 2], rule: Rule, limits: &JobLimits) -> Result<Self> {
        if !rule.is_bounded() {
            return Ok(self);
        }
        let corner = corner_of_board(size, &rule);
        Self::derive([&self], Metadata::of_rule(rule), limits, |store, [tree]| store.translate(tree, &corner))
    }

    /// Rotated or reflected about the cell (0, 0). A bounded grid turns as a whole, about its middle.
    pub fn transform(&self, transform: Transform, limits: &JobLimits) -> Result<Self> {
        let turn = self.rule().turn(transform)?;
        let metadata = Metadata { rule: turn.rule, ..Metadata::clone(&self.metadata) };
        Self::derive([self], metadata, limits, |store, [tree]| {
            let turned = store.transform(tree, turn.matrix)?;
            store.translate(turned, &turn.offset)
        })
    }
}
