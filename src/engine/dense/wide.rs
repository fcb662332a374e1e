//! One generation of tiles under Larger than Life, where a cell sees far into other tiles.
//!
//! Everything within range of a cell is stepped, a region at a time, and nothing else is. No tile sleeps.

use std::ops::Range;

use super::edges::corner;
use super::query::{corners_of_cells, enclosing};
use super::tiles::{Tiles, UNCOUNTED};
use crate::cells::{Block, Parity, Position};
use crate::engine::costs;
use crate::error::Result;
use crate::kernel::{ByteScratch, Cellwise, Patch, SLACK, Scratch, Target, pack_tile, unpack_states, with_backend};
use crate::limits::Work;
use crate::platform::threads::Pool;
use crate::rule::{Grid, Topology};

/// Up to this many regions along an axis are stretched to fit the cells, so that no sliver needs a border of its own.
const FEW_PARTS: i64 = 4;
/// The working memory should take at most one part in this many of the budget.
const BUDGET_PARTS: usize = 4;

/// The first and last corners of some positions.
type Area = [Position; 2];

/// The positions that exist along one axis.
#[derive(Clone, Copy)]
struct Extent {
    first: i64,
    /// 0 is unbounded.
    size: i64,
    wraps: bool,
}

impl Extent {
    /// Across, and down.
    fn of(grid: &Grid) -> [Self; 2] {
        let wraps = grid.topology == Topology::Torus;
        let (left, top) = corner(grid);
        [Self { first: left, size: grid.x.size, wraps }, Self { first: top, size: grid.y.size, wraps }]
    }

    /// The runs of positions that a range stands for, each with how far into the range it starts.
    fn runs(self, range: Range<i64>) -> impl Iterator<Item = (usize, Range<i64>)> {
        let grid = if self.size == 0 { range.clone() } else { self.first..self.first + self.size };
        let mut left = if self.wraps { range.clone() } else { range.start.max(grid.start)..range.end.min(grid.end) };
        std::iter::from_fn(move || {
            let at = left.clone().next()?;
            let start = if grid.contains(&at) { at } else { grid.start + (at - grid.start).rem_euclid(self.size) };
            let length = (left.end - at).min(grid.end - start);
            left.start += length;
            Some(((at - range.start) as usize, start..start + length))
        })
    }

    /// The same, cut at the edges of tiles.
    fn runs_in_tiles(self, range: Range<i64>) -> impl Iterator<Item = (usize, Range<i64>)> {
        self.runs(range).flat_map(|(before, run)| {
            let parts = Cuts { first: run.start & !63, length: 64 }.parts(run.start, run.end - 1);
            parts.map(move |(_, first, last)| (before + (first - run.start) as usize, first..last + 1))
        })
    }
}

/// Cuts an axis into parts of one length, which is a whole number of tiles.
#[derive(Clone, Copy)]
struct Cuts {
    first: i64,
    length: i64,
}

impl Cuts {
    /// Even parts of about `side` that cover some positions.
    fn over(first: i64, last: i64, side: i64) -> Self {
        let parts = ((last - first + side / 2) / side).max(1);
        let tiles = (last >> 6) - (first >> 6) + 1;
        let length = if parts <= FEW_PARTS { 64 * (tiles as u64).div_ceil(parts as u64) as i64 } else { side };
        Self { first: first & !63, length }
    }

    /// The parts that some positions lie in: the number of each, and the first and last of the positions in it.
    fn parts(self, first: i64, last: i64) -> impl Iterator<Item = (i64, i64, i64)> {
        ((first - self.first) / self.length..=(last - self.first) / self.length).map(move |part| {
            let start = self.first + part * self.length;
            (part, first.max(start), last.min(start + self.length - 1))
        })
    }
}

fn size([(left, top), (right, bottom)]: Area) -> (usize, usize) {
    ((right - left + 1) as usize, (bottom - top + 1) as usize)
}

/// The tiles of the next generation that have cells.
#[derive(Default)]
struct SteppedTiles {
    places: Vec<Position>,
    planes: Vec<Block>,
}

struct Stepper<'a> {
    tiles: &'a Tiles,
    kernel: &'a Cellwise,
    parity: Parity,
    radius: i64,
    extents: [Extent; 2],
}

impl Stepper<'_> {
    /// For each tile, the boxes around the positions that are within range of its cells, and can have any next.
    fn surroundings(&self) -> Vec<Area> {
        let cells: Vec<Area> = self.tiles.occupied().map(corners_of_cells).collect();
        let Some([first, last]) = cells.iter().copied().reduce(enclosing) else { return Vec::new() };
        let [across, down] = self.extents;
        // On a torus, the cells at the far end of the box may be near too.
        let growth = if across.wraps { self.radius } else { self.kernel.growth() as i64 };
        let mut boxes = Vec::new();
        for [(left, top), (right, bottom)] in cells {
            let columns = (left - self.radius).max(first.0 - growth)..(right + self.radius).min(last.0 + growth) + 1;
            let rows = (top - self.radius).max(first.1 - growth)..(bottom + self.radius).min(last.1 + growth) + 1;
            for (_, rows) in down.runs(rows) {
                for (_, columns) in across.runs(columns.clone()) {
                    boxes.push([(columns.start, rows.start), (columns.end - 1, rows.end - 1)]);
                }
            }
        }
        boxes
    }

    /// Cuts the plane into regions of about this side, and gives the box around the parts of `boxes` in each.
    fn areas(boxes: &[Area], side: i64) -> Vec<Area> {
        let Some([(left, top), (right, bottom)]) = boxes.iter().copied().reduce(enclosing) else { return Vec::new() };
        let (across, down) = (Cuts::over(left, right, side), Cuts::over(top, bottom, side));
        let mut parts = Vec::new();
        for &[(left, top), (right, bottom)] in boxes {
            for (row, top, bottom) in down.parts(top, bottom) {
                for (column, left, right) in across.parts(left, right) {
                    parts.push(((row, column), [(left, top), (right, bottom)]));
                }
            }
        }
        parts.sort_unstable_by_key(|&(region, _)| region);
        let regions = parts.chunk_by(|one, other| one.0 == other.0);
        regions.filter_map(|parts| parts.iter().map(|&(_, area)| area).reduce(enclosing)).collect()
    }

    /// The memory that so many threads take to step some areas.
    fn bytes(&self, areas: &[Area], threads: usize) -> usize {
        let border = 2 * self.radius as usize + 2 * SLACK;
        let bytes = |(width, height)| 2 * (width + border) * (height + border) + self.kernel.bytes(width, height);
        threads.min(areas.len()) * areas.iter().map(|&area| bytes(size(area))).max().unwrap_or(0)
    }

    /// The areas to step. They are smaller than is best if memory is short.
    fn plan(&self, threads: usize) -> Vec<Area> {
        let boxes = self.surroundings();
        let mut side = self.kernel.good_side() as i64;
        loop {
            let areas = Self::areas(&boxes, side);
            if side == 64 || self.bytes(&areas, threads) <= self.tiles.lease.budget().leasable() / BUDGET_PARTS {
                return areas;
            }
            side /= 2;
        }
    }

    /// Fills `cells` with an area and its border. Returns how far apart the rows start.
    fn gather(&self, area: Area, cells: &mut Vec<u8>) -> usize {
        let [(left, top), (right, bottom)] = area;
        let (width, height) = size(area);
        let stride = width + 2 * self.radius as usize;
        cells.clear();
        cells.resize(stride * (height + 2 * self.radius as usize) + SLACK, 0);
        let [across, down] = self.extents;
        with_backend!(self.kernel.instructions, backend => {
            for (first_row, rows) in down.runs_in_tiles(top - self.radius..bottom + self.radius + 1) {
                for (first_column, columns) in across.runs_in_tiles(left - self.radius..right + self.radius + 1) {
                    let planes = self.tiles.planes_at((columns.start >> 6, rows.start >> 6));
                    let mask = u64::MAX >> (64 - (columns.end - columns.start));
                    let wanted = |cells: u64| cells >> (columns.start & 63) & mask;
                    if planes.iter().all(|plane| wanted(plane.columns()) == 0) {
                        continue;
                    }
                    for (y, start) in rows.clone().zip((first_row * stride + first_column..).step_by(stride)) {
                        let words = planes.iter().map(|plane| wanted(plane.row(y as usize % 64)));
                        let target: &mut [u8; 64] = cells[start..].first_chunk_mut().expect("there is slack");
                        for (cell, state) in target.iter_mut().zip(unpack_states(backend, words)) {
                            *cell |= state;
                        }
                    }
                }
            }
        });
        stride
    }

    fn step_area(&self, area: Area, scratch: &mut ByteScratch, result: &mut SteppedTiles) {
        let ByteScratch { cells: [cells, stepped], sums } = scratch;
        let [(left, top), (right, bottom)] = area;
        let (width, height) = size(area);
        let stride = self.gather(area, cells);
        // A cell's parity counts from the corner of a bounded grid.
        let [across, down] = self.extents;
        let starts_odd = (left - across.first + top - down.first) % 2 != 0;
        let patch = Patch { cells, stride, width, height, starts_odd };

        let places = [(left >> 6, top >> 6), (right >> 6, bottom >> 6)];
        let (columns, rows) = size(places);
        let tile_stride = 64 * columns;
        stepped.clear();
        stepped.resize(64 * rows * tile_stride + SLACK, 0);
        let first_cell = (top & 63) as usize * tile_stride + (left & 63) as usize;
        let next = Target { cells: &mut stepped[first_cell..], stride: tile_stride };
        self.kernel.step_patch(patch, self.parity, next, sums);

        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            let start = result.planes.len();
            result.planes.resize(start + self.tiles.planes, Block::EMPTY);
            let (states, planes) = (&stepped[64 * (row * tile_stride + column)..], &mut result.planes[start..]);
            with_backend!(self.kernel.instructions, backend => pack_tile(backend, states, tile_stride, planes));
            if planes.iter().all(|plane| *plane == Block::EMPTY) {
                result.planes.truncate(start);
            } else {
                result.places.push((places[0].0 + column as i64, places[0].1 + row as i64));
            }
        }
    }

    fn step_areas(&self, areas: &[Area], scratch: &mut Scratch) -> SteppedTiles {
        let mut result = SteppedTiles::default();
        for &area in areas {
            self.step_area(area, &mut scratch.bytes, &mut result);
        }
        result
    }
}

impl Tiles {
    /// Like [`step`](Self::step). There is a scratch for each thread that may take part.
    pub(super) fn step_wide(&mut self, kernel: &Cellwise, parity: Parity, scratches: &mut [Scratch]) -> Result<Work> {
        self.wanted.clear();
        self.sweep_if_due();
        let extents = Extent::of(&self.grid.unwrap_or(Grid::UNBOUNDED));
        let stepper = Stepper { tiles: self, kernel, parity, radius: kernel.radius() as i64, extents };
        let areas = stepper.plan(scratches.len());
        let work: Work = areas.iter().map(|&area| size(area)).map(|(x, y)| kernel.work(x, y, self.planes)).sum();

        let share = areas.len().div_ceil(scratches.len()).max(1);
        let _lease = self.lease.budget().take("a step at this range", stepper.bytes(&areas, scratches.len()))?;
        let results: Vec<SteppedTiles> = match scratches {
            [scratch] => vec![stepper.step_areas(&areas, scratch)],
            _ => {
                let tasks = areas.chunks(share).zip(scratches).collect();
                Pool::Callers.map(tasks, |(areas, scratch)| stepper.step_areas(areas, scratch))
            }
        };
        self.take_in(&results)?;
        Ok(costs::GENERATION + costs::WIDE_TILE * self.count() as Work + work)
    }

    /// Makes these tiles the current generation. On failure the cells are as they were.
    fn take_in(&mut self, results: &[SteppedTiles]) -> Result<()> {
        let places = results.iter().flat_map(|result| &result.places);
        let tiles = places.map(|&place| self.tile_at(place)).collect::<Result<Vec<_>>>()?;
        let next = &mut self.next;
        for (tile, planes) in next.blocks.chunks_exact_mut(self.planes).enumerate() {
            *next.awake[tile].get_mut() = false;
            if std::mem::take(next.populations[tile].get_mut()) != 0 {
                planes.fill(Block::EMPTY);
            }
        }
        self.awake = tiles.len();
        let all_planes = results.iter().flat_map(|result| result.planes.chunks_exact(self.planes));
        for (tile, planes) in tiles.into_iter().zip(all_planes) {
            next.blocks[tile * self.planes..][..self.planes].copy_from_slice(planes);
            *next.awake[tile].get_mut() = true;
            *next.populations[tile].get_mut() = UNCOUNTED;
        }
        std::mem::swap(&mut self.now, &mut self.next);
        Ok(())
    }
}
