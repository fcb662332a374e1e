//! Bounded grids: their size, their place, and how their edges join.

use std::fmt;

use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{all_consuming, opt, recognize};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use crate::geometry::{Point, Rect, SquareTurn};
use crate::number::Int;

const MAX_SIDE: i64 = 2_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topology {
    Plane,
    Torus,
    Klein,
    CrossSurface,
    Sphere,
}

/// One axis. The twist and shift apply along it, to cells that cross the edges parallel to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Axis {
    /// 0 is unbounded.
    pub size: i64,
    twisted: bool,
    pub shift: i64,
}

impl Axis {
    /// The first coordinate.
    pub fn start(self) -> i64 {
        -(self.size / 2)
    }

    fn holds(self, index: i64) -> bool {
        self.size == 0 || (0..self.size).contains(&index)
    }

    /// How many sides away from the grid an index is.
    fn laps(self, index: i64) -> i64 {
        match index {
            _ if self.holds(index) => 0,
            -1 => -1,
            _ if index == self.size => 1,
            _ => index.div_euclid(self.size),
        }
    }

    /// Where an index lands after `laps` trips across the other axis.
    fn carry(self, index: i64, laps: i64) -> i64 {
        match (self.twisted, laps % 2 != 0) {
            (true, true) => self.size - 1 - self.shift - index,
            (true, false) => index,
            (false, _) => index + laps * self.shift,
        }
    }

    fn wrap(self, index: i64) -> i64 {
        index - self.laps(index) * self.size
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid {
    pub topology: Topology,
    pub x: Axis,
    pub y: Axis,
}

/// One way round a torus.
pub(crate) struct Lap {
    pub is_vertical: bool,
    pub axis: Axis,
    /// The move that takes a position one lap past the grid to the cell that it stands for.
    pub back: (i64, i64),
}

type AxisText<'a> = (&'a str, Option<char>, Option<&'a str>, Option<char>);

fn axis_text(input: &str) -> IResult<&str, AxisText<'_>> {
    (digit1, opt(char('*')), opt(recognize((one_of("+-"), digit1))), opt(char('*'))).parse(input)
}

fn axis((size, star, shift, late_star): AxisText<'_>) -> Result<Axis, String> {
    let size = size.parse().ok().filter(|&size| size <= MAX_SIDE);
    let size = size.ok_or_else(|| format!("a side of the grid is longer than {MAX_SIDE}"))?;
    let shift = shift.map_or(Ok(0), str::parse).map_err(|_| "the grid's shift is too large")?;
    Ok(Axis { size, twisted: star.or(late_star).is_some(), shift })
}

impl Grid {
    /// The whole plane.
    pub const UNBOUNDED: Self = {
        let axis = Axis { size: 0, twisted: false, shift: 0 };
        Self { topology: Topology::Plane, x: axis, y: axis }
    };

    pub fn square_torus(side: i64) -> Self {
        let axis = Axis { size: side, twisted: false, shift: 0 };
        Self { topology: Topology::Torus, x: axis, y: axis }
    }

    /// Reads the text after the colon. A grid with no bound at all is `None`.
    pub fn parse(text: &str) -> Result<Option<Self>, String> {
        Ok(Self::as_written(text)?.filter(|grid| grid.x.size != 0 || grid.y.size != 0))
    }

    /// The same under Larger than Life. As in Golly, a side is raised to twice the radius, even from 0.
    pub fn parse_for_radius(text: &str, radius: u32) -> Result<Option<Self>, String> {
        let Some(mut grid) = Self::as_written(text)? else { return Ok(None) };
        if !matches!(grid.topology, Topology::Plane | Topology::Torus) || grid.x.shift != 0 || grid.y.shift != 0 {
            return Err("Larger than Life runs only on P and T grids, without shifts".into());
        }
        for axis in [&mut grid.x, &mut grid.y] {
            axis.size = axis.size.max(2 * i64::from(radius));
        }
        Ok(Some(grid))
    }

    fn as_written(text: &str) -> Result<Option<Self>, String> {
        let mut chars = text.chars();
        let topology = match chars.next().map(|letter| letter.to_ascii_uppercase()) {
            Some('P') => Topology::Plane,
            Some('T') => Topology::Torus,
            Some('K') => Topology::Klein,
            Some('C') => Topology::CrossSurface,
            Some('S') => Topology::Sphere,
            Some(letter) => return Err(format!("the grid type {letter} is not one of P, T, K, C and S")),
            None => return Ok(None),
        };
        if chars.as_str().is_empty() {
            return Ok(None);
        }
        let (_, (first, second)) = all_consuming((axis_text, opt(preceded(char(','), axis_text))))
            .parse(chars.as_str())
            .map_err(|_| "expected a grid size, as in :T30,20")?;
        let mut x = axis(first)?;
        let mut y = second.map_or(Ok(Axis { size: x.size, twisted: false, shift: 0 }), axis)?;
        let shifted = x.shift != 0 || y.shift != 0;
        let unbounded = x.size == 0 || y.size == 0;
        y.twisted |= topology == Topology::Klein && !x.twisted;
        let fault = match topology {
            _ if x.shift != 0 && y.shift != 0 => "the grid has shifts on both axes",
            _ if shifted && unbounded => "a shift needs both axes bounded",
            Topology::Klein | Topology::CrossSurface | Topology::Sphere if unbounded => {
                "only P and T grids can have a side of 0"
            }
            Topology::Klein if x.twisted && y.twisted => "a Klein bottle has only one twisted axis",
            Topology::Klein if (if x.twisted { y } else { x }).shift != 0 => {
                "a Klein bottle's shift goes on the twisted axis"
            }
            Topology::Klein => "",
            _ if x.twisted || y.twisted => "only a Klein bottle takes `*`",
            Topology::Torus => "",
            _ if shifted => "only a torus or a Klein bottle takes a shift",
            Topology::Sphere if second.is_some() => "a sphere takes one size",
            _ => "",
        };
        if !fault.is_empty() {
            return Err(fault.into());
        }
        for axis in [&mut x, &mut y].into_iter().filter(|axis| axis.shift != 0) {
            axis.shift %= axis.size;
            if axis.twisted {
                axis.shift = i64::from(axis.shift != 0 && axis.size % 2 == 0);
            }
        }
        Ok(Some(Self { topology, x, y }))
    }

    /// The grid as a rectangle. An unbounded axis takes the extent of `cells`.
    pub fn around(&self, cells: &Rect) -> Rect {
        let extent = |axis: Axis, start: &Int, size: &Int| match axis.size {
            0 => (start.clone(), size.clone()),
            size => (axis.start().into(), size.into()),
        };
        let (left, width) = extent(self.x, &cells.left, &cells.width);
        let (top, height) = extent(self.y, &cells.top, &cells.height);
        Rect { left, top, width, height }
    }

    /// The grid as it lies after a rotation or reflection, and the move that then puts its cells back on it. There is
    /// none where no suffix could say how its edges then join.
    pub fn turned(&self, SquareTurn { swaps, negates_x, negates_y }: SquareTurn) -> Option<(Self, Point)> {
        let mut turned = if swaps { Self { x: self.y, y: self.x, ..*self } } else { *self };
        let is_nameless = match self.topology {
            Topology::Sphere => negates_x != negates_y,
            Topology::Klein => (negates_x && turned.x.shift != 0) || (negates_y && turned.y.shift != 0),
            Topology::Plane | Topology::Torus | Topology::CrossSurface => false,
        };
        if is_nameless {
            return None;
        }
        // A side of even length has one more cell before 0 than after it.
        let back = |axis: Axis, negates: bool| -i64::from(negates && axis.size != 0 && axis.size % 2 == 0);
        if negates_x != negates_y && self.topology == Topology::Torus {
            turned.x.shift = -turned.x.shift;
            turned.y.shift = -turned.y.shift;
        }
        Some((turned, (back(turned.x, negates_x), back(turned.y, negates_y)).into()))
    }

    /// The number of free cells between `cells` and the nearest edge; negative if some are outside.
    pub fn margin(&self, cells: &Rect) -> i64 {
        let margin = |axis: Axis, start: &Int, end: Int| match axis.size {
            0 => i64::MAX,
            size => (start - axis.start()).min(-end + (axis.start() + size)).clamped(-1, i64::MAX),
        };
        margin(self.x, &cells.left, cells.right()).min(margin(self.y, &cells.top, cells.bottom()))
    }

    /// Whether any edges are joined.
    pub fn has_seams(&self) -> bool {
        self.topology != Topology::Plane
    }

    /// The cell that a position stands for, both counted from the grid's corner. Where edges are joined, the plane is
    /// tiled with copies of the grid, each shifted, reflected or turned as the joins say.
    #[inline(always)]
    pub fn source(&self, (i, j): (i64, i64)) -> Option<(i64, i64)> {
        if self.x.holds(i) && self.y.holds(j) {
            return Some((i, j));
        }
        self.has_seams().then(|| self.out_of_copy((self.x.wrap(i), self.y.wrap(j)), (self.x.laps(i), self.y.laps(j))))
    }

    /// The cell at this place within the copy that lies so many laps across and down.
    #[inline(always)]
    fn out_of_copy(&self, (i, j): (i64, i64), (across, down): (i64, i64)) -> (i64, i64) {
        let (x, y) = (self.x, self.y);
        let (reversed_i, reversed_j) = (x.size - 1 - i, y.size - 1 - j);
        match (self.topology, across % 2 != 0, down % 2 != 0) {
            (Topology::Torus | Topology::Klein, ..) => (x.wrap(x.carry(i, down)), y.wrap(y.carry(j, across))),
            (Topology::Plane, ..) | (_, false, false) => (i, j),
            (_, true, true) => (reversed_i, reversed_j),
            (Topology::CrossSurface, true, false) => (i, reversed_j),
            (Topology::CrossSurface, false, true) => (reversed_i, j),
            (Topology::Sphere, true, false) => (j, reversed_i),
            (Topology::Sphere, false, true) => (reversed_j, i),
        }
    }

    /// The positions that stand for a cell: itself, and one in each copy that touches the grid.
    pub fn copies(&self, cell: (i64, i64)) -> impl Iterator<Item = (i64, i64)> {
        let laps = |axis: Axis| if axis.size == 0 { 0..=0 } else { -1..=1 };
        let copies = laps(self.y).flat_map(move |down| laps(self.x).map(move |across| (across, down)));
        copies.map(move |(across, down)| {
            let way_back = if self.topology == Topology::Sphere { (down, across) } else { (-across, -down) };
            let (i, j) = self.out_of_copy(cell, way_back);
            (i + across * self.x.size, j + down * self.y.size)
        })
    }

    /// Whether moving every cell across, and moving every cell down, are symmetries of the grid.
    pub fn allows_translation(&self) -> [bool; 2] {
        [self.x, self.y].map(|axis| axis.size == 0 || self.topology == Topology::Torus)
    }

    /// The ways round a torus. One that shifts cells along the other axis comes first.
    pub fn laps(&self) -> impl Iterator<Item = Lap> + use<> {
        let across = Lap { is_vertical: false, axis: self.x, back: (-self.x.size, self.y.shift) };
        let down = Lap { is_vertical: true, axis: self.y, back: (self.x.shift, -self.y.size) };
        let laps = if self.x.shift == 0 { [across, down] } else { [down, across] };
        let is_torus = self.topology == Topology::Torus;
        laps.into_iter().filter(move |lap| is_torus && lap.axis.size != 0)
    }

    /// The cell of a torus that any position stands for. On other grids it is the position itself.
    pub fn wrapped(&self, mut position: Point) -> Point {
        for Lap { is_vertical, axis, back: (dx, dy) } in self.laps() {
            let index = if is_vertical { &position.y } else { &position.x } - axis.start();
            let laps = (&index - index.modulo(axis.size as u64)) / axis.size;
            position.x += &laps * dx;
            position.y += laps * dy;
        }
        position
    }

    /// Calls `visit` with every position just outside the grid that stands for this cell.
    pub fn ghosts(&self, (i, j): (i64, i64), mut visit: impl FnMut((i64, i64))) {
        let (x, y) = (self.x, self.y);
        // Each edge position is found by undoing the join, then confirmed against `source`.
        let mut offer = |position: (i64, i64)| {
            if self.source(position) == Some((i, j)) {
                visit(position);
            }
        };
        let across = |along: Axis, index: i64, other: i64, laps: i64| match self.topology {
            Topology::Sphere => other,
            Topology::CrossSurface => along.size - 1 - index,
            _ => along.wrap(along.carry(index, -laps)),
        };
        let on_edge = |axis: Axis, index: i64| axis.size != 0 && (index == 0 || index == axis.size - 1);
        let sphere = self.topology == Topology::Sphere;
        if on_edge(y, if sphere { i } else { j }) {
            offer((across(x, i, j, -1), -1));
            offer((across(x, i, j, 1), y.size));
        }
        if on_edge(x, if sphere { j } else { i }) {
            offer((-1, across(y, j, i, -1)));
            offer((x.size, across(y, j, i, 1)));
        }
    }

    /// The four positions diagonally outside the corners, which [`ghosts`](Self::ghosts) leaves out.
    pub fn corners(&self) -> impl Iterator<Item = (i64, i64)> + use<> {
        let (width, height) = (self.x.size, self.y.size);
        [(-1, -1), (width, -1), (-1, height), (width, height)].into_iter().filter(move |_| width != 0 && height != 0)
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.size, if self.twisted { "*" } else { "" })?;
        if self.shift == 0 { Ok(()) } else { write!(f, "{:+}", self.shift) }
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self.topology {
            Topology::Plane => 'P',
            Topology::Torus => 'T',
            Topology::Klein => 'K',
            Topology::CrossSurface => 'C',
            Topology::Sphere => return write!(f, "S{}", self.x),
        };
        write!(f, "{letter}{},{}", self.x, self.y)
    }
}
