//! Points, rectangles and the symmetries of the grid. x grows to the right and y downwards.

use crate::names::names;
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
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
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

    /// The cells of both. It is empty if they have none in common.
    pub(crate) fn intersection(&self, other: &Self) -> Self {
        let left = (&self.left).max(&other.left);
        let top = (&self.top).max(&other.top);
        Self::new(left, top, self.right().min(other.right()) - left, self.bottom().min(other.bottom()) - top)
    }

    pub(crate) fn holds(&self, cell: &Point) -> bool {
        (&self.left..&self.right()).contains(&&cell.x) && (&self.top..&self.bottom()).contains(&&cell.y)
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
/// Golly's and lifelib's names are read too: `rcw`, `rccw`, `flip`, `swap_xy`, `swap_xy_flip`, and `rot90`, `rot180` and
/// `rot270`, which turn anticlockwise.
///
/// A hexagonal rule has [twelve of its own](Self::HEXAGONAL). They act on the cells as hexagons, drawn with each row
/// half a cell to the left of the one above it.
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
    /// Left and right change places: (x, y) goes to (-x, y), or among hexagons to (y - x, y).
    FlipX,
    /// Top and bottom change places: (x, y) goes to (x, -y), or among hexagons to (x - y, -y).
    FlipY,
    /// Rows become columns: (x, y) goes to (y, x).
    Transpose,
    /// The reflection in the other diagonal: (x, y) goes to (-y, -x).
    AntiTranspose,
    /// A sixth of a turn clockwise, for hexagons: (x, y) goes to (x - y, x).
    Rotate60,
    /// A third of a turn clockwise, for hexagons: (x, y) goes to (-y, x - y).
    Rotate120,
    /// A third of a turn anticlockwise, for hexagons: (x, y) goes to (y - x, -x).
    Rotate240,
    /// A sixth of a turn anticlockwise, for hexagons: (x, y) goes to (y, y - x).
    Rotate300,
    /// The reflection of hexagons in a line 30 degrees clockwise from the rows: (x, y) goes to (x, x - y).
    Flip30,
    /// The reflection of hexagons in a line 120 degrees clockwise from the rows: (x, y) goes to (-x, y - x).
    Flip120,
}

impl Transform {
    /// All eight of the square grid, starting with the identity.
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

    /// All twelve of the hexagonal grid, whose cells do not touch to the north-east and south-west.
    pub const HEXAGONAL: [Self; 12] = [
        Self::Identity,
        Self::Rotate60,
        Self::Rotate120,
        Self::Rotate180,
        Self::Rotate240,
        Self::Rotate300,
        Self::FlipX,
        Self::FlipY,
        Self::Transpose,
        Self::AntiTranspose,
        Self::Flip30,
        Self::Flip120,
    ];

    /// Where both grids have this transform, the square grid's.
    pub(crate) fn matrix(self) -> Matrix {
        let (across, down) = match self {
            Self::Identity => ((1, 0), (0, 1)),
            Self::Rotate90 => ((0, 1), (-1, 0)),
            Self::Rotate180 => ((-1, 0), (0, -1)),
            Self::Rotate270 => ((0, -1), (1, 0)),
            Self::FlipX => ((-1, 0), (0, 1)),
            Self::FlipY => ((1, 0), (0, -1)),
            Self::Transpose => ((0, 1), (1, 0)),
            Self::AntiTranspose => ((0, -1), (-1, 0)),
            Self::Rotate60 => ((1, 1), (-1, 0)),
            Self::Rotate120 => ((0, 1), (-1, -1)),
            Self::Rotate240 => ((-1, -1), (1, 0)),
            Self::Rotate300 => ((0, -1), (1, 1)),
            Self::Flip30 => ((1, 1), (0, -1)),
            Self::Flip120 => ((-1, -1), (0, 1)),
        };
        Matrix { across, down }
    }

    /// Where both grids have this transform, the hexagonal grid's.
    pub(crate) fn hexagonal_matrix(self) -> Matrix {
        match self {
            Self::FlipX => Matrix { across: (-1, 0), down: (1, 1) },
            Self::FlipY => Matrix { across: (1, 0), down: (-1, -1) },
            _ => self.matrix(),
        }
    }
}

names!(Transform, "the transform", {
    Identity => "identity",
    Rotate90 => "rotate90" | "rcw" | "rot270",
    Rotate180 => "rotate180" | "flip" | "rot180",
    Rotate270 => "rotate270" | "rccw" | "rot90",
    FlipX => "flip_x",
    FlipY => "flip_y",
    Transpose => "transpose" | "swap_xy",
    AntiTranspose => "anti_transpose" | "swap_xy_flip",
    Rotate60 => "rotate60",
    Rotate120 => "rotate120",
    Rotate240 => "rotate240",
    Rotate300 => "rotate300",
    Flip30 => "flip30",
    Flip120 => "flip120",
});

/// A map of the cells onto themselves that keeps (0, 0) in place, by where it takes a step across and one down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Matrix {
    across: (i64, i64),
    down: (i64, i64),
}

/// A symmetry of the square grid: the axes may be swapped, and then each may be negated.
#[derive(Clone, Copy)]
pub(crate) struct SquareTurn {
    pub swaps: bool,
    pub negates_x: bool,
    pub negates_y: bool,
}

impl Matrix {
    /// (x, y) goes to (x + y, y).
    pub const SHEAR: Self = Self { across: (1, 0), down: (1, 1) };

    pub fn apply(self, (x, y): (i64, i64)) -> (i64, i64) {
        (x * self.across.0 + y * self.down.0, x * self.across.1 + y * self.down.1)
    }

    /// This map, followed by another.
    pub fn then(self, next: Self) -> Self {
        Self { across: next.apply(self.across), down: next.apply(self.down) }
    }

    /// `None` for a map that shears the square grid.
    pub fn as_square_turn(self) -> Option<SquareTurn> {
        let (x, y) = self.apply((1, 1));
        let is_square = x.abs() == 1 && y.abs() == 1;
        is_square.then_some(SquareTurn { swaps: self.across.0 == 0, negates_x: x < 0, negates_y: y < 0 })
    }
}
