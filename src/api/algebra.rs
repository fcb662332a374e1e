//! Moving, cropping and combining patterns.

use std::ops::{BitAnd, BitOr, BitXor, Sub};

use super::pattern::Pattern;
use crate::error::Result;
use crate::geometry::{Point, Rect, Transform};
use crate::number::Int;
use crate::tree::{Combine, metafy};

/// The result keeps the rule, generation, comments and cap of `self`, but a combination has no name. An operation fails if it
/// runs into the limits of `self`, or would leave cells off a bounded grid.
///
/// Patterns combine only if their cells mean the same: they need one rule and, under B0, one background. A History or
/// Super rule goes with its base rule, and the result then has marks. An empty pattern under Life goes with any.
impl Pattern {
    /// Every cell moved by `offset`.
    pub fn translate(&self, offset: impl Into<Point>) -> Result<Self> {
        let moved = self.snapshot.map(&self.limits.for_job(), |store, tree| store.translate(tree, &offset.into()))?;
        Ok(self.derived(moved))
    }

    /// Moved so that the top left corner of its bounding box is (0, 0).
    pub fn at_origin(&self) -> Result<Self> {
        let corner = self.bounds().unwrap_or(Rect::EMPTY).corner();
        self.translate((-corner.x, -corner.y))
    }

    /// Rotated or reflected about the cell (0, 0).
    ///
    /// A bounded grid turns as a whole, about its middle, and a quarter turn swaps its sides. It fails unless the
    /// transform is one of the rule's [`transforms`](crate::Rule::transforms).
    pub fn transform(&self, transform: Transform) -> Result<Self> {
        let turned = self.snapshot.transform(transform, &self.limits.for_job())?;
        Ok(self.derived(turned))
    }

    /// The cells within a rectangle, left where they are. The cost does not depend on the cells outside it.
    pub fn crop(&self, area: &Rect) -> Result<Self> {
        Ok(self.derived(self.snapshot.crop(area, &self.limits.for_job())?))
    }

    /// The cells of either, also written `&a | &b`. Where both have a cell, this one's state wins,
    /// except that a live cell wins over a dead mark.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Union, other)
    }

    /// The cells of this pattern that the other has in the same state, also written `&a & &b`.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Intersection, other)
    }

    /// The cells of this pattern that the other does not have in the same state, also written `&a - &b`.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Difference, other)
    }

    /// The cells of the [`union`](Self::union) whose states differ between the two, also written `&a ^ &b`.
    pub fn xor(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Xor, other)
    }

    fn combine(&self, operation: Combine, other: &Self) -> Result<Self> {
        Ok(self.derived(self.snapshot.combine(operation, &other.snapshot, &self.limits.for_job())?))
    }

    /// Replaces each cell within the bounding box by a tile: `on` if it is not dead, else `off`.
    ///
    /// The tile of the cell (x, y) is moved by (x, y) times `pitch`, and tiles may overlap. The
    /// default pitch is the size of the box around both tiles. The result has the rule of the tiles.
    pub fn metafy(&self, on: &Self, off: &Self, pitch: Option<Point>) -> Result<Self> {
        self.metafy_padded(on, off, pitch, 0)
    }

    /// Like [`metafy`](Self::metafy), with a border of `off` tiles, `padding` thick, for the pattern to grow into.
    pub fn metafy_padded(&self, on: &Self, off: &Self, pitch: Option<Point>, padding: impl Into<Int>) -> Result<Self> {
        let tiles = [&on.snapshot, &off.snapshot];
        let tiled = metafy::metafy(&self.snapshot, tiles, pitch, &padding.into(), &self.limits.for_job())?;
        Ok(self.derived(tiled))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $named:ident),*) => {$(
        impl $operator for &Pattern {
            type Output = Result<Pattern>;

            fn $method(self, other: Self) -> Self::Output {
                self.$named(other)
            }
        }
    )*};
}
operators!(BitOr bitor union, BitAnd bitand intersection, Sub sub difference, BitXor bitxor xor);
