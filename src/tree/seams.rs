//! Cells on both sides of the joined edges of a bounded grid.
//!
//! Past an edge lies another copy of the grid, so what crosses a seam is in one piece on the plane. Few cells are near
//! a seam, and they are handled as lists. Positions in those count from the grid's corner.

use foldhash::{HashMap, HashSet};

use super::algebra::Combine;
use super::snapshot::Snapshot;
use crate::cells::{LiveCell, Position};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits::{JobLimits, Lease};
use crate::number::Int;
use crate::rule::{Grid, Rule};

/// The most bits in a listed position, which leaves room to add a few.
const POSITION_BITS: u32 = 60;
/// What a listed cell may take in all the lists and tables together.
const CELL_BYTES: usize = 192;

/// Cells in reading order, and the memory that they take.
struct List {
    cells: Vec<LiveCell>,
    _lease: Lease,
}

fn list(pattern: &Snapshot, origin: &Point, limits: &JobLimits) -> Result<List> {
    let bytes = (pattern.population() * CELL_BYTES).clamped(0, isize::MAX as i64) as usize;
    let lease = limits.budget.take("the cells near the grid's seams", bytes)?;
    let cells = pattern.runs().listed(origin, POSITION_BITS);
    let cells = cells.ok_or_else(|| Error::too_large("the cells near the grid's seams lie too far apart"))?;
    Ok(List { cells, _lease: lease })
}

/// The grid less so many cells at its start and at its end. Along an unbounded axis it is all of `cells`.
fn inset(grid: Grid, cells: &Rect, start: &Int, end: &Point) -> Rect {
    let mut area = grid.around(cells);
    if grid.x.size != 0 {
        area.left += start;
        area.width = area.width - start - &end.x;
    }
    if grid.y.size != 0 {
        area.top += start;
        area.height = area.height - start - &end.y;
    }
    area
}

fn outside(pattern: &Snapshot, area: &Rect, limits: &JobLimits) -> Result<Snapshot> {
    pattern.map(limits, |store, tree| {
        let mask = store.rectangle(area, 1)?;
        store.combine(Combine::Outside, tree, mask)
    })
}

/// Of the top left corners of occurrences, those at which the needle is clear of every edge of the grid.
pub(crate) fn clear_of_edges(
    corners: &Snapshot,
    needle: &Snapshot,
    grid: Grid,
    limits: &JobLimits,
) -> Result<Snapshot> {
    let (Some(all), Some(size)) = (corners.bounds(), needle.bounds()) else { return Ok(corners.clone()) };
    corners.crop(&inset(grid, &all, &1.into(), &Point { x: size.width, y: size.height }), limits)
}

/// The cells of a pattern on the plane, each at the place on the rule's grid that it stands for.
pub(crate) fn folded(pattern: &Snapshot, rule: &Rule, limits: &JobLimits) -> Result<Snapshot> {
    let (Some(grid), Some(bounds)) = (rule.grid.filter(Grid::has_seams), pattern.bounds()) else {
        return pattern.with_rule(rule.clone(), limits);
    };
    let area = grid.around(&bounds);
    let beyond = list(&outside(pattern, &area, limits)?, &area.corner(), limits)?;
    // Where several cells stand for one, its state is settled as in a union.
    let mut states = HashMap::default();
    for cell in &beyond.cells {
        let state = states.entry(grid.source(cell.position()).expect("the edges are joined")).or_insert(cell.state);
        if rule.has_marks() && *state % 2 == 0 && cell.state % 2 == 1 {
            *state = cell.state;
        }
    }
    let brought_back = Snapshot::build(rule, area.corner(), limits, |builder| {
        states.iter().try_for_each(|(&(x, y), &state)| builder.word(x.into(), y.into(), 1, state))
    })?;
    let within = pattern.crop(&area, limits)?.with_rule(rule.clone(), limits)?;
    within.combine(Combine::Union, &brought_back, limits)
}

/// A needle, with its top left corner at (0, 0).
struct Needle {
    list: List,
    size: Position,
}

/// The cells near the seams.
struct Band<'a> {
    grid: Grid,
    states: HashMap<Position, u8>,
    /// Where the cells that touch a cell lie from it.
    touching: &'a [Position],
}

impl Band<'_> {
    /// Whether a box has a part on the grid, and reaches an edge.
    fn is_at_edge(&self, (left, top): Position, (width, height): Position) -> bool {
        let axes = [(self.grid.x.size, left, left + width), (self.grid.y.size, top, top + height)];
        let overlaps = axes.iter().all(|&(side, start, end)| side == 0 || (start < side && end > 0));
        overlaps && axes.iter().any(|&(side, start, end)| side != 0 && (start <= 0 || end >= side))
    }

    fn cell_at(&self, position: Position) -> Option<LiveCell> {
        let (x, y) = self.grid.source(position)?;
        Some(LiveCell { x, y, state: *self.states.get(&(x, y))? })
    }

    /// The cells of the grid, sorted, if the needle occurs with its corner at this position.
    fn occurrence(&self, needle: &Needle, corner: Position) -> Option<Vec<LiveCell>> {
        let wanted = || needle.list.cells.iter().map(|cell| cell.moved(corner));
        let found = |wanted: LiveCell| self.cell_at(wanted.position()).filter(|cell| cell.state == wanted.state);
        let mut cells = wanted().map(found).collect::<Option<Vec<_>>>()?;
        cells.sort_unstable();
        // At a corner of a sphere, one cell and its three copies make a block.
        let is_whole = cells.windows(2).all(|pair| pair[0] != pair[1]);
        let around = wanted().flat_map(|cell| self.touching.iter().map(move |&step| cell.moved(step).position()));
        let is_alone =
            around.filter_map(|position| self.cell_at(position)).all(|cell| cells.binary_search(&cell).is_ok());
        (is_whole && is_alone).then_some(cells)
    }

    /// Whether these sorted cells are also the needle as it lies clear of the edges. Two cells half way round a torus
    /// from each other are so, for one.
    fn is_found_inside(&self, cells: &[LiveCell], needle: &Needle) -> bool {
        let (left, top) = (cells[0].x, cells.iter().map(|cell| cell.y).min().unwrap_or(0));
        !self.is_at_edge((left, top), needle.size)
            && cells.len() == needle.list.cells.len()
            && needle.list.cells.iter().all(|cell| cells.binary_search(&cell.moved((left, top))).is_ok())
    }
}

/// For each needle, the top left corners of the occurrences that touch or cross an edge, as cells on the plane.
///
/// What crosses a seam is seen from either side, perhaps as different needles. It counts once: with its corner on the
/// grid if it can, and then as the first needle that it is.
pub(crate) fn find_at_edges(
    haystack: &Snapshot,
    needles: &[&Snapshot],
    grid: Grid,
    touching: &[Position],
    limits: &JobLimits,
) -> Result<Vec<Snapshot>> {
    let sizes: Vec<_> = needles.iter().map(|needle| needle.bounds().unwrap_or(Rect::EMPTY)).collect();
    let depth = sizes.iter().map(|size| (&size.width).max(&size.height) + 1).max().unwrap_or_default();
    let bounds = haystack.bounds().unwrap_or(Rect::EMPTY);
    let near_seams = outside(haystack, &inset(grid, &bounds, &depth, &(&depth, &depth).into()), limits)?;
    let origin = grid.around(&near_seams.bounds().unwrap_or(Rect::EMPTY)).corner();
    let near_seams = list(&near_seams, &origin, limits)?;
    let states = near_seams.cells.iter().map(|cell| (cell.position(), cell.state)).collect();
    let band = Band { grid, states, touching };

    let mut candidates = Vec::new();
    for (index, (needle, size)) in needles.iter().zip(&sizes).enumerate() {
        let fits = |length: &Int, side: i64| side == 0 || *length <= side;
        if fits(&size.width, grid.x.size) && fits(&size.height, grid.y.size) && needle.population() <= band.states.len()
        {
            let size = (size.width.clamped(0, i64::MAX), size.height.clamped(0, i64::MAX));
            candidates.push((index, Needle { list: list(needle, &Point::default(), limits)?, size }));
        }
    }
    let mut seen = HashSet::default();
    let mut corners = vec![Vec::new(); needles.len()];
    for wants_corner_on_grid in [true, false] {
        for (index, needle) in &candidates {
            let first = needle.list.cells[0];
            for cell in &near_seams.cells {
                limits.check()?;
                for corner in grid.copies(cell.position()).map(|(x, y)| (x - first.x, y - first.y)) {
                    if band.is_at_edge(corner, needle.size)
                        && (grid.source(corner) == Some(corner)) == wants_corner_on_grid
                        && let Some(cells) = band.occurrence(needle, corner)
                        && !candidates.iter().any(|(_, any)| band.is_found_inside(&cells, any))
                        && seen.insert(cells)
                    {
                        corners[*index].push(corner);
                    }
                }
            }
        }
    }
    let plane = haystack.rule().unbounded();
    let build = |corners: &Vec<Position>| {
        Snapshot::build(&plane, origin.clone(), limits, |builder| {
            corners.iter().try_for_each(|&(x, y)| builder.word(x.into(), y.into(), 1, 1))
        })
    };
    corners.iter().map(build).collect()
}
