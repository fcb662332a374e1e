//! Small patterns as lists of cells.

use std::ops::RangeInclusive;

use crate::cells::{LiveCell, Position};
use crate::error::{Error, Result};
use crate::geometry::{Matrix, Point, Rect};
use crate::limits::JobLimits;
use crate::rule::Rule;
use crate::store::Store;
use crate::tree::{Runs, Snapshot, Tree};

/// The most bits in a listed position, which keeps exact arithmetic on tracks within 128 bits.
const POSITION_BITS: u32 = 40;
/// A cell in a list that grows by doubling.
pub(crate) const LISTED_CELL_BYTES: usize = 2 * size_of::<LiveCell>();

/// From the least to the greatest of one coordinate of the cells.
pub(crate) fn span(cells: &[LiveCell], coordinate: impl Fn(&LiveCell) -> i64 + Clone) -> RangeInclusive<i64> {
    let coordinates = cells.iter().map(coordinate);
    coordinates.clone().min().unwrap_or(0)..=coordinates.max().unwrap_or(0)
}

/// The first and the last corner of the cells' bounding box. Both are (0, 0) if there are no cells.
pub(crate) fn corners(cells: &[LiveCell]) -> [Position; 2] {
    let start = [cells.first().map_or((0, 0), |cell| cell.position()); 2];
    cells.iter().fold(start, |[(left, top), (right, bottom)], &LiveCell { x, y, .. }| {
        [(left.min(x), top.min(y)), (right.max(x), bottom.max(y))]
    })
}

/// The corner of the cells' bounding box, and the cells, sorted, with that corner at (0, 0).
pub(crate) fn normalised(mut cells: Vec<LiveCell>) -> (Position, Vec<LiveCell>) {
    let [(left, top), _] = corners(&cells);
    for cell in &mut cells {
        *cell = cell.moved((-left, -top));
    }
    cells.sort_unstable();
    ((left, top), cells)
}

/// The cells turned or reflected, and [`normalised`].
pub(crate) fn turned(cells: &[LiveCell], matrix: Matrix) -> Vec<LiveCell> {
    normalised(cells.iter().map(|cell| cell.at(matrix.apply(cell.position()))).collect()).1
}

/// The cells of a tree within `area`, sorted, and counted from `origin`.
pub(crate) fn listed(store: &Store, tree: Tree, area: &Rect, origin: &Point) -> Result<Vec<LiveCell>> {
    let cells = Runs::new(store, tree, area).listed(origin, POSITION_BITS);
    let mut cells = cells.ok_or_else(|| Error::too_large("the cells lie too far apart"))?;
    cells.sort_unstable();
    Ok(cells)
}

/// All of a snapshot's cells, sorted, and counted from the corner of their bounding box.
pub(crate) fn all_listed(snapshot: &Snapshot) -> Result<Vec<LiveCell>> {
    let bounds = snapshot.bounds().unwrap_or(Rect::EMPTY);
    listed(&snapshot.store, snapshot.tree, &bounds, &bounds.corner())
}

/// The cells, counted from `origin`, as a snapshot at generation 0.
pub(crate) fn built(cells: &[LiveCell], origin: Point, rule: &Rule, limits: &JobLimits) -> Result<Snapshot> {
    Snapshot::build(rule, origin, limits, |builder| {
        cells.iter().try_for_each(|cell| builder.word(cell.x.into(), cell.y.into(), 1, cell.state))
    })
}
