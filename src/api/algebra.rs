//! Moving, cropping, combining and searching patterns.

use std::ops::{BitAnd, BitOr, BitXor, Sub};

use super::pattern::Pattern;
use crate::error::Result;
use crate::geometry::{Point, Rect, Transform};
use crate::number::Int;
use crate::tree::{Combine, Snapshot, find, metafy};

/// The result keeps the rule, generation, comments and options of `self`. An operation fails if it
/// runs into those options' limits, or would leave cells off a bounded grid.
impl Pattern {
    /// Every cell moved by `offset`.
    pub fn translate(&self, offset: impl Into<Point>) -> Result<Self> {
        let moved = self.snapshot.map(&self.options.limits(), |store, tree| store.translate(tree, &offset.into()))?;
        Ok(Self::new(moved, &self.options))
    }

    /// Rotated or reflected about the cell (0, 0).
    ///
    /// With [`Options::whole_grid`](crate::Options::whole_grid), a bounded grid turns as a whole, about its
    /// middle, and a quarter turn swaps its sides. It also does, with a [note](Self::notes), where cells would
    /// fall off it otherwise.
    pub fn transform(&self, transform: Transform) -> Result<Self> {
        let turned = self.snapshot.transform(transform, self.options.whole_grid, &self.options.limits())?;
        Ok(Self::new(turned, &self.options))
    }

    /// The cells within a rectangle, left where they are. The cost does not depend on the cells outside it.
    pub fn crop(&self, area: &Rect) -> Result<Self> {
        Ok(Self::new(self.snapshot.crop(area, &self.options.limits())?, &self.options))
    }

    /// The cells of either, also written `&a | &b`. Where both have a cell, this one's state wins.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Union, other)
    }

    /// The cells of this pattern where the other has one too, also written `&a & &b`.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Intersection, other)
    }

    /// The cells of this pattern where the other has none, also written `&a - &b`.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Difference, other)
    }

    /// The cells of either where the other has none, also written `&a ^ &b`.
    pub fn xor(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Xor, other)
    }

    fn combine(&self, operation: Combine, other: &Self) -> Result<Self> {
        let sources = [&self.snapshot, &other.snapshot];
        let metadata = self.snapshot.metadata.for_other_cells();
        let combined = Snapshot::derive(sources, metadata, &self.options.limits(), |store, [a, b]| {
            store.combine(operation, a, b)
        })?;
        Ok(Self::new(combined, &self.options))
    }
}

impl Pattern {
    /// Every place at which `needle` occurs, as a pattern with one live cell for each: the top left
    /// corner of the occurrence's bounding box.
    ///
    /// An occurrence has all of the needle's cells, in their states, and no other cell that touches
    /// them, so a block is not found inside a larger blob.
    ///
    /// ```
    /// use macrolife::Pattern;
    ///
    /// let gun = Pattern::open("patterns/gosper-glider-gun.rle")?;
    /// let blocks = gun.find(&"2o$2o!".parse()?)?;
    /// assert_eq!(blocks, Pattern::from_cells([(0, 4), (34, 2)])?);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn find(&self, needle: &Self) -> Result<Self> {
        Ok(Self::new(find::find(&self.snapshot, &needle.snapshot, &self.options.limits())?, &self.options))
    }

    /// Replaces each cell within the bounding box by a tile: `on` if it is not dead, else `off`.
    ///
    /// The tile of the cell (x, y) is moved by (x, y) times `pitch`, and tiles may overlap. The
    /// default pitch is the size of the box around both tiles. The result has the rule of `on`.
    pub fn metafy(&self, on: &Self, off: &Self, pitch: Option<Point>) -> Result<Self> {
        self.metafy_padded(on, off, pitch, 0)
    }

    /// Like [`metafy`](Self::metafy), with a border of `off` tiles, `padding` thick, for the pattern to grow into.
    pub fn metafy_padded(&self, on: &Self, off: &Self, pitch: Option<Point>, padding: impl Into<Int>) -> Result<Self> {
        let tiles = [&on.snapshot, &off.snapshot];
        let tiled = metafy::metafy(&self.snapshot, tiles, pitch, &padding.into(), &self.options.limits())?;
        Ok(Self::new(tiled, &self.options))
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
