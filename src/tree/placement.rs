//! Boards on bounded grids: where one without a position goes, and how one is turned.

use super::snapshot::{Metadata, Snapshot};
use crate::error::Result;
use crate::geometry::{Point, Rect, Transform};
use crate::limits::Limits;
use crate::rule::Rule;

/// A board's first cell goes at (0, 0). A bounded grid is centred on that cell, so there a large board
/// must be centred too. This says when.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    /// If the board would overhang the grid.
    ByBoard,
    /// If live cells would lie outside the grid.
    ByCells,
    Centred,
}

impl Placement {
    /// How far a board of this width and height moves from (0, 0), given the bounds of its cells.
    /// One that is left to overhang the grid gets a note.
    pub fn offset(self, [width, height]: [u64; 2], cells: Option<Rect>, metadata: &mut Metadata) -> Point {
        let (Some(grid), Some(cells)) = (metadata.rule.grid, cells) else { return Point::default() };
        let overhangs = grid.margin(&Rect::new(0, 0, width, height)) < 0;
        let is_centred = match self {
            Self::ByBoard => overhangs,
            Self::ByCells => grid.margin(&cells) < 0,
            Self::Centred => true,
        };
        if is_centred {
            return (-i128::from(width / 2), -i128::from(height / 2)).into();
        }
        if overhangs {
            let note = "the board starts at (0, 0), in the middle of the grid, and its dead cells overhang the edge; \
                        --whole-grid, or whole_grid in Rust or Python, centres it";
            metadata.notes.push(note.into());
        }
        Point::default()
    }
}

impl Snapshot {
    /// The cells of a board of this size, which start at (0, 0) on the plane, in their place under `rule`.
    pub fn placed(self, size: [u64; 2], rule: Rule, placement: Placement, limits: &Limits) -> Result<Self> {
        if !rule.is_bounded() {
            return Ok(self);
        }
        let mut metadata = Metadata::of_rule(rule);
        let offset = placement.offset(size, self.bounds(), &mut metadata);
        Self::derive([&self], metadata, limits, |store, [tree]| store.translate(tree, &offset))
    }

    /// Rotated or reflected about the cell (0, 0). A bounded grid turns as a whole, about its middle, if that
    /// is asked for or if cells would fall off it otherwise.
    pub fn transform(&self, transform: Transform, whole_grid: bool, limits: &Limits) -> Result<Self> {
        let mut metadata = Metadata::clone(&self.metadata);
        let mut offset = Point::default();
        if let Some(grid) = self.rule().grid {
            let falls_off = self.bounds().is_some_and(|cells| grid.margin(&cells.transformed(transform)) < 0);
            if whole_grid || falls_off {
                let (turned, back) = grid.turned(transform);
                metadata.rule.grid = Some(turned);
                offset = back;
            }
            if falls_off && !whole_grid {
                metadata.notes.push(format!(
                    "about (0, 0), cells would have left the grid, so it was turned as a whole and is now {}",
                    metadata.rule
                ));
            }
        }
        Self::derive([self], metadata, limits, |store, [tree]| {
            let turned = store.transform(tree, transform)?;
            store.translate(turned, &offset)
        })
    }
}
