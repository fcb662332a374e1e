//! Copies cells across a bounded grid's edges, up to 64 at a time.
//!
//! However the edges are joined, the cells along one land on a line again, in order or in reverse.

use crate::cells::{Block, Position};
use crate::kernel::{Reach, reach};

/// A row or a column of a tile. Its cells count from the west or the north.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Line {
    Row(usize),
    Column(usize),
}

impl Line {
    /// The position of a cell of this line in the tile at a place.
    pub fn position(self, (column, row): Position, index: usize) -> Position {
        let (x, y) = match self {
            Self::Row(y) => (index, y),
            Self::Column(x) => (x, index),
        };
        (64 * column + x as i64, 64 * row + y as i64)
    }

    #[inline(always)]
    fn read(self, block: &Block) -> u64 {
        match self {
            Self::Row(y) => block.row(y),
            Self::Column(x) => block.column(x),
        }
    }

    #[inline(always)]
    pub fn add(self, block: &mut Block, cells: u64) {
        match self {
            Self::Row(y) => *block.row_mut(y) |= cells,
            Self::Column(x) => block.add_to_column(x, cells),
        }
    }

    /// The sides of the tile from which some of these cells can be seen.
    #[inline(always)]
    pub fn reach(self, cells: u64) -> Reach {
        match self {
            Self::Row(y) => reach(if y == 0 { cells } else { 0 }, cells, if y == 63 { cells } else { 0 }),
            Self::Column(x) => reach((cells & 1) << x, u64::from(cells != 0) << x, cells >> 63 << x),
        }
    }
}

/// Cells to add to a line of one plane of the tile at a place.
pub(super) struct Ghosts {
    pub place: Position,
    pub plane: usize,
    pub line: Line,
    pub cells: u64,
}

/// Some cells of one line of a tile, whose ghosts all lie on one line of another.
pub(super) struct Seam {
    from: Line,
    cells: u64,
    place: Position,
    to: Line,
    is_reversed: bool,
    /// How far the cells are rotated, after any reversal.
    rotation: u32,
}

impl Seam {
    #[inline(always)]
    fn moved(&self, cells: u64) -> u64 {
        if self.is_reversed { cells.reverse_bits() } else { cells }.rotate_left(self.rotation)
    }

    /// The ghosts of the cells in one of a tile's planes, if it has any.
    #[inline(always)]
    pub fn ghosts(&self, planes: &[Block], plane: usize) -> Option<Ghosts> {
        let cells = self.from.read(&planes[plane]) & self.cells;
        (cells != 0).then(|| Ghosts { place: self.place, plane, line: self.to, cells: self.moved(cells) })
    }

    /// Takes in another cell with its ghost, if that fits. A seam of one cell can still turn round.
    fn take(&mut self, cell: u64, ghost: u64) -> bool {
        if self.moved(cell) != ghost && self.cells.is_power_of_two() {
            let first_ghost = self.moved(self.cells);
            self.is_reversed = !self.is_reversed;
            self.aim_at(first_ghost);
        }
        let fits = self.moved(cell) == ghost;
        if fits {
            self.cells |= cell;
        }
        fits
    }

    /// Makes a seam of one cell move it to `ghost`.
    fn aim_at(&mut self, ghost: u64) {
        self.rotation = 0;
        self.rotation = (64 + ghost.ilog2() - self.moved(self.cells).ilog2()) % 64;
    }
}

/// Adds to a tile's seams that a cell of a line has a ghost at a position, in a column of ghosts or a row of them.
pub(super) fn join(seams: &mut Vec<Seam>, from: Line, index: usize, (x, y): Position, is_in_column: bool) {
    let place = (x >> 6, y >> 6);
    let (x, y) = ((x & 63) as usize, (y & 63) as usize);
    let (to, ghost) = if is_in_column { (Line::Column(x), 1 << y) } else { (Line::Row(y), 1 << x) };
    let mut alike = seams.iter_mut().filter(|seam| (seam.from, seam.place, seam.to) == (from, place, to));
    if !alike.any(|seam| seam.take(1 << index, ghost)) {
        let mut seam = Seam { from, cells: 1 << index, place, to, is_reversed: false, rotation: 0 };
        seam.aim_at(ghost);
        seams.push(seam);
    }
}
