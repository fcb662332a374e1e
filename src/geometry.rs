//! Points, rectangles and the symmetries of the grid. x grows to the right and y downwards.

use std::fmt;

use crate::number::Int;

/// The position of a cell: x grows to the right and y downwards.
///
/// Functions that take a point also take a pair of integers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The column.
    pub x: Int,
    /// The row.
    pub y: Int,
}

impl<X: Into<Int>, Y: Into<Int>> From<(X, Y)> for Point {
    fn from((x, y): (X, Y)) -> Self {
        Self { x: x.into(), y: y.into() }
    }
}

/// A rectangle of cells. It is empty unless both sides are positive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column.
    pub left: Int,
    /// The first row.
    pub top: Int,
    /// The number of columns.
    pub width: Int,
    /// The number of rows.
    pub height: Int,
}

impl Rect {
    pub(crate) const EMPTY: Self = Self { left: Int::ZERO, top: Int::ZERO, width: Int::ZERO, height: Int::ZERO };

    /// The rectangle with this top left cell and size.
    pub fn new(left: impl Into<Int>, top: impl Into<Int>, width: impl Into<Int>, height: impl Into<Int>) -> Self {
        Self { left: left.into(), top: top.into(), width: width.into(), height: height.into() }
    }

    /// The smallest rectangle that holds both.
    pub fn union(&self, other: &Self) -> Self {
        let left = (&self.left).min(&other.left);
        let top = (&self.top).min(&other.top);
        Self::new(left, top, self.right().max(other.right()) - left, self.bottom().max(other.bottom()) - top)
    }

    /// The column after the last.
    pub(crate) fn right(&self) -> Int {
        &self.left + &self.width
    }

    /// The row after the last.
    pub(crate) fn bottom(&self) -> Int {
        &self.top + &self.height
    }

    /// How many bits the longer side has.
    pub(crate) fn side_bits(&self) -> u32 {
        self.width.bits().max(self.height.bits())
    }

    pub(crate) fn transformed(&self, transform: Transform) -> Self {
        let (swaps, negates_x, negates_y) = transform.parts();
        let mut turned = if swaps { Self::new(&self.top, &self.left, &self.height, &self.width) } else { self.clone() };
        if negates_x {
            turned.left = -turned.right() + 1;
        }
        if negates_y {
            turned.top = -turned.bottom() + 1;
        }
        turned
    }

    /// The rectangle with this many more cells on each side.
    pub(crate) fn grown(&self, margin: &Int) -> Self {
        Self::new(&self.left - margin, &self.top - margin, &self.width + margin * 2, &self.height + margin * 2)
    }

    pub(crate) fn corner(&self) -> Point {
        Point { x: self.left.clone(), y: self.top.clone() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.width <= 0 || self.height <= 0
    }
}

/// A rotation or reflection that keeps the cell (0, 0) in place. It displays as its name in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transform {
    /// No change.
    Identity,
    /// A quarter turn clockwise: (x, y) goes to (-y, x).
    Rotate90,
    /// A half turn: (x, y) goes to (-x, -y).
    Rotate180,
    /// A quarter turn anticlockwise: (x, y) goes to (y, -x).
    Rotate270,
    /// Left and right change places: (x, y) goes to (-x, y).
    FlipX,
    /// Top and bottom change places: (x, y) goes to (x, -y).
    FlipY,
    /// Rows become columns: (x, y) goes to (y, x).
    Transpose,
    /// The reflection in the other diagonal: (x, y) goes to (-y, -x).
    AntiTranspose,
}

impl Transform {
    /// All eight, starting with the identity.
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::Rotate90,
        Self::Rotate180,
        Self::Rotate270,
        Self::FlipX,
        Self::FlipY,
        Self::Transpose,
        Self::AntiTranspose,
    ];

    /// Whether to swap the axes, and then whether to negate x and y.
    pub(crate) fn parts(self) -> (bool, bool, bool) {
        match self {
            Self::Identity => (false, false, false),
            Self::Rotate90 => (true, true, false),
            Self::Rotate180 => (false, true, true),
            Self::Rotate270 => (true, false, true),
            Self::FlipX => (false, true, false),
            Self::FlipY => (false, false, true),
            Self::Transpose => (true, false, false),
            Self::AntiTranspose => (true, true, true),
        }
    }

    pub(crate) fn matrix(self) -> Matrix {
        Matrix { across: self.apply((1, 0)), down: self.apply((0, 1)) }
    }

    pub(crate) fn apply(self, (x, y): (i64, i64)) -> (i64, i64) {
        let (swap, negate_x, negate_y) = self.parts();
        let (x, y) = if swap { (y, x) } else { (x, y) };
        (if negate_x { -x } else { x }, if negate_y { -y } else { y })
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Identity => "identity",
            Self::Rotate90 => "rotate90",
            Self::Rotate180 => "rotate180",
            Self::Rotate270 => "rotate270",
            Self::FlipX => "flip_x",
            Self::FlipY => "flip_y",
            Self::Transpose => "transpose",
            Self::AntiTranspose => "anti_transpose",
        })
    }
}

/// A map of the cells onto themselves that keeps (0, 0) in place, by where it takes a step across and one down.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix {
    across: (i64, i64),
    down: (i64, i64),
}

impl Matrix {
    /// The twelve symmetries of the hexagonal grid whose cells do not touch to the north-east and south-west.
    pub fn hexagonal() -> impl Iterator<Item = Self> {
        const AROUND: [(i64, i64); 6] = [(1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1), (0, -1)];
        // A step down is a third of a turn from a step across: one way round, or in a mirror the other.
        (0..6).flat_map(|turn| [2, 4].map(|apart| Self { across: AROUND[turn], down: AROUND[(turn + apart) % 6] }))
    }

    pub fn apply(self, (x, y): (i64, i64)) -> (i64, i64) {
        (x * self.across.0 + y * self.down.0, x * self.across.1 + y * self.down.1)
    }
}
