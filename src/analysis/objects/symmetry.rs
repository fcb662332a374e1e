//! The symmetries of objects and soups, by Catagolue's names.

use std::fmt;
use std::str::FromStr;

use super::lists::turned;
use crate::cells::{LiveCell, Position};
use crate::error::{Error, Result, excerpt};
use crate::geometry::Matrix;
use crate::geometry::Transform::{self, *};

const C1: &[Transform] = &[Identity];
const C2: &[Transform] = &[Identity, Rotate180];
const C4: &[Transform] = &[Identity, Rotate90, Rotate180, Rotate270];
const D2_ACROSS: &[Transform] = &[Identity, FlipY];
const D2_DIAGONAL: &[Transform] = &[Identity, Transpose];
const D4_ACROSS: &[Transform] = &[Identity, Rotate180, FlipX, FlipY];
const D4_DIAGONAL: &[Transform] = &[Identity, Rotate180, Transpose, AntiTranspose];
const D8: &[Transform] = &Transform::ALL;
const D2_OTHER_DIAGONAL: &[Transform] = &[Identity, AntiTranspose];
/// Those of hexagons. The mirrors of `D6_CORNERS` go through a hexagon's corners, and those of `D6_SIDES` through its sides.
const C3: &[Transform] = &[Identity, Rotate120, Rotate240];
const C6: &[Transform] = &[Identity, Rotate60, Rotate120, Rotate180, Rotate240, Rotate300];
const D6_CORNERS: &[Transform] = &[Identity, Rotate120, Rotate240, AntiTranspose, FlipX, Flip30];
const D6_SIDES: &[Transform] = &[Identity, Rotate120, Rotate240, Transpose, FlipY, Flip120];
const D12: &[Transform] = &Transform::HEXAGONAL;

/// Where the 256 bits of a soup go, before the symmetry copies them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Layout {
    /// Rows of this length.
    Rows(i64),
    /// Columns of 16.
    Columns,
    /// Those of 16 rows that are on the diagonal or to its right.
    Triangle,
    /// The same, and beside it the mirror image of the other half.
    TwoTriangles,
    /// The first triangle, upside down.
    UpwardTriangle,
    /// One of those among hexagons, this far from the centre, which is (0, 0).
    Hexagonal(&'static Self, Position),
}

impl Layout {
    /// Where a bit goes, with the rows running from left to right.
    fn seeds(self, bit: i64, gap_y: i64) -> [Option<Position>; 2] {
        let (x, y) = (bit % 16, bit / 16);
        match self {
            Self::Rows(length) => [Some((bit % length, bit / length)), None],
            Self::Columns => [Some((y, x)), None],
            Self::Triangle => [(x >= y).then_some((x, y)), None],
            Self::TwoTriangles => [(x >= y).then_some((x, y)), (x <= y).then_some((x, -y - gap_y))],
            Self::UpwardTriangle => [(x >= y).then_some((x, -y)), None],
            Self::Hexagonal(layout, _) => layout.seeds(bit, gap_y),
        }
    }
}

/// How a soup or an object is symmetric. It is parsed from Catagolue's name, and displays as that.
///
/// The names are `C1` (the default), `C2_1`, `C2_2`, `C2_4`, `C4_1`, `C4_4`, `D2_+1`, `D2_+2`, `D2_x`, `D4_+1`,
/// `D4_+2`, `D4_+4`, `D4_x1`, `D4_x4`, `D8_1` and `D8_4`. The last digit counts the cells that the centre or the
/// axis touches. `8x32`, `4x64`, `2x128` and `1x256` are soups of other shapes, with no symmetry. Soups under
/// hexagonal rules may also have `C3_1`, `C6`, `D2_xo`, `D6_1`, `D6_1o` and `D12`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symmetry {
    name: &'static str,
    group: &'static [Transform],
    /// On each axis, 1 if the centre lies between two cells.
    gaps: Position,
    layout: Layout,
}

const fn symmetry(name: &'static str, group: &'static [Transform], gaps: Position, layout: Layout) -> Symmetry {
    Symmetry { name, group, gaps, layout }
}

const SQUARE: Layout = Layout::Rows(16);
const ALL: [Symmetry; 26] = [
    symmetry("C1", C1, (0, 0), SQUARE),
    symmetry("C2_1", C2, (0, 0), SQUARE),
    symmetry("C2_2", C2, (1, 0), Layout::Columns),
    symmetry("C2_4", C2, (1, 1), SQUARE),
    symmetry("C4_1", C4, (0, 0), SQUARE),
    symmetry("C4_4", C4, (1, 1), SQUARE),
    symmetry("D2_+1", D2_ACROSS, (0, 0), SQUARE),
    symmetry("D2_+2", D2_ACROSS, (0, 1), SQUARE),
    symmetry("D2_x", D2_DIAGONAL, (0, 0), Layout::Triangle),
    symmetry("D4_+1", D4_ACROSS, (0, 0), SQUARE),
    symmetry("D4_+2", D4_ACROSS, (1, 0), SQUARE),
    symmetry("D4_+4", D4_ACROSS, (1, 1), SQUARE),
    symmetry("D4_x1", D4_DIAGONAL, (0, 0), Layout::TwoTriangles),
    symmetry("D4_x4", D4_DIAGONAL, (1, 1), Layout::TwoTriangles),
    symmetry("D8_1", D8, (0, 0), Layout::Triangle),
    symmetry("D8_4", D8, (1, 1), Layout::Triangle),
    symmetry("8x32", C1, (0, 0), Layout::Rows(32)),
    symmetry("4x64", C1, (0, 0), Layout::Rows(64)),
    symmetry("2x128", C1, (0, 0), Layout::Rows(128)),
    symmetry("1x256", C1, (0, 0), Layout::Rows(256)),
    symmetry("D2_xo", D2_OTHER_DIAGONAL, (0, 0), Layout::UpwardTriangle),
    symmetry("C3_1", C3, (0, 0), Layout::Hexagonal(&SQUARE, (8, 8))),
    symmetry("C6", C6, (0, 0), Layout::Hexagonal(&SQUARE, (0, 0))),
    symmetry("D6_1", D6_CORNERS, (0, 0), Layout::Hexagonal(&Layout::Triangle, (0, 0))),
    symmetry("D6_1o", D6_SIDES, (0, 0), Layout::Hexagonal(&Layout::UpwardTriangle, (0, 0))),
    symmetry("D12", D12, (0, 0), Layout::Hexagonal(&Layout::Triangle, (0, 0))),
];

impl Symmetry {
    /// The symmetry of sorted cells whose least coordinates are 0, as far as it is among these `turns`.
    pub(crate) fn of(cells: &[LiveCell], turns: &[Matrix]) -> Self {
        let keeps =
            |transform: Transform| turns.contains(&transform.matrix()) && turned(cells, transform.matrix()) == cells;
        // 1 for a side of even length.
        let across = cells.iter().map(|cell| cell.x).max().unwrap_or(0) % 2;
        let down = cells.iter().map(|cell| cell.y).max().unwrap_or(0) % 2;
        let (group, gaps) = match (keeps(FlipX), keeps(FlipY), keeps(Transpose), keeps(AntiTranspose)) {
            (true, _, true, _) => (D8, across + down),
            (true, true, ..) => (D4_ACROSS, across + down),
            (.., true, true) => (D4_DIAGONAL, across + down),
            (true, ..) => (D2_ACROSS, across),
            (_, true, ..) => (D2_ACROSS, down),
            (_, _, true, _) | (.., true) => (D2_DIAGONAL, 0),
            _ if keeps(Rotate90) => (C4, across + down),
            _ if keeps(Rotate180) => (C2, across + down),
            _ => (C1, 0),
        };
        let is_it = |known: &Self| known.group == group && known.gaps.0 + known.gaps.1 == gaps;
        ALL.into_iter().find(is_it).expect("every group has a name for each place of its centre")
    }

    /// The symmetries that every soup of this kind has.
    pub(crate) fn of_soups(self) -> impl Iterator<Item = Matrix> {
        let mirror = FlipX.matrix();
        self.group.iter().map(move |transform| match self.layout {
            Layout::Hexagonal(..) => transform.hexagonal_matrix(),
            _ => mirror.then(transform.matrix()).then(mirror),
        })
    }

    /// Whether lifelib 2.5.6 has the same soups. It moves the triangle of `D6_1` and `D12` off its mirror before turning
    /// it, so that its soups have no mirror at all.
    pub(crate) fn is_as_in_lifelib(self) -> bool {
        !matches!(self.layout, Layout::Hexagonal(Layout::Triangle, _))
    }

    /// The maps that turn a soup of this kind into its mirror image.
    pub(crate) fn mirrors_of_soups(self) -> impl Iterator<Item = Matrix> {
        let of_one_row = (self.layout == Layout::Rows(256)).then(|| FlipY.matrix());
        self.of_soups().chain(of_one_row).map(|matrix| matrix.then(FlipX.matrix()))
    }

    /// The same symmetry, as it lays out the soup of this seed. Seeds that start with `l_` have rows where others have
    /// columns.
    pub(crate) fn for_seed(self, seed: &str) -> Self {
        if self.layout == Layout::Columns && seed.starts_with("l_") { Self { layout: SQUARE, ..self } } else { self }
    }

    /// The cells that one of a soup's 256 bits stands for, where lifelib puts them. Some may be listed twice.
    pub(crate) fn cells_of_bit(self, bit: i64) -> impl Iterator<Item = Position> {
        // Rows run from right to left. A soup of 16x16 cells lies in the middle of a square of 32x32.
        let (first_x, first_y) = match (self.layout, self.group) {
            (SQUARE, C1) | (_, D2_DIAGONAL) => (23, 8),
            (Layout::Rows(length), _) => (length - 1, 0),
            _ => (15, 0),
        };
        let (gap_x, gap_y) = self.gaps;
        self.layout.seeds(bit, gap_y).into_iter().flatten().flat_map(move |(x, y)| {
            self.group.iter().map(move |transform| {
                if let Layout::Hexagonal(_, (first_x, first_y)) = self.layout {
                    return transform.hexagonal_matrix().apply((first_x - x, first_y + y));
                }
                // In half cells, the centre is at (0, 0).
                let (x, y) = transform.matrix().apply((2 * x + gap_x, 2 * y + gap_y));
                (first_x - (x - gap_x) / 2, first_y + (y - gap_y) / 2)
            })
        })
    }
}

impl Default for Symmetry {
    fn default() -> Self {
        ALL[0]
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        ALL.into_iter().find(|known| known.name.eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
            let names = ALL.map(|known| known.name).join(", ");
            Error::invalid(format!("`{}` is not one of the symmetries {names}", excerpt(text)))
        })
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Debug for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Symmetry({self})")
    }
}
