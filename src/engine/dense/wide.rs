//! One generation of tiles under Larger than Life, where a cell sees far into other tiles.
//!
//! Everything within range of a cell is stepped, a region at a time, and nothing else is. No tile sleeps.

use std::ops::Range;

use rayon::prelude::*;

use super::query::{corners_of_cells, enclosing};
use super::tiles::{Tiles, UNCOUNTED};
use crate::cells::{Block, Position};
use crate::engine::costs;
use crate::error::Result;
use crate::kernel::{ByteScratch, Cellwise, Patch, SLACK, Scratch, Target, pack_tile, unpack_states, with_machine};
use crate::limits::Work;
use crate::rule::{Axis, Grid, Topology};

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
        let extent = |axis: Axis, first: i64| Self { first, size: axis.size, wraps };
        [extent(grid.x, grid.x.start()), extent(grid.y, grid.y.start() - 1)]
    }

    /// The positions that a range stands for, in runs that cross no multiple of `unit`, a power of two. Each comes
    /// with how far into the range it starts.
    fn runs(self, range: Range<i64>, unit: i64) -> impl Iterator<Item = (usize, Range<i64>)> + Clone {
        let grid = if self.size == 0 { range.clone() } else { self.first..self.first + self.size };
        let mut left = if self.wraps { range.clone() } else { range.start.max(grid.start)..range.end.min(grid.end) };
        std::iter::from_fn(move || {
            let at = left.clone().next()?;
            let start = if grid.contains(&at) { at } else { grid.start + (at - grid.start).rem_euclid(self.size) };
            let length = (left.end - at).min(grid.end - start).min(unit - (start & (unit - 1)));
            left.start += length;
            Some(((at - range.start) as usize, start..start + length))
        })
    }
}

fn size([(left, top), (right, bottom)]: Area) -> (usize, usize) {
    ((right - left + 1) as usize, (bottom - top + 1) as usize)
}

/// What one thread keeps from region to region.
struct Workspace<'a> {
    cells: Vec<u8>,
    stepped: Vec<u8>,
    scratch: &'a mut ByteScratch,
}

/// The tiles of the next generation that have cells.
#[derive(Default)]
struct Harvest {
    places: Vec<Position>,
    planes: Vec<Block>,
}

struct Stepper<'a> {
    tiles: &'a Tiles,
    kernel: &'a Cellwise,
    odd: bool,
    radius: i64,
    extents: [Extent; 2],
}

impl Stepper<'_> {
    /// In each region, the box around the positions that are within range of a cell.
    fn areas(&self) -> Vec<Area> {
        let side = self.kernel.good_side() as i64;
        let [across, down] = self.extents;
        let mut areas = Vec::new();
        for [(left, top), (right, bottom)] in self.tiles.occupied().map(corners_of_cells) {
            let all_columns = across.runs(left - self.radius..right + self.radius + 1, side);
            for (_, rows) in down.runs(top - self.radius..bottom + self.radius + 1, side) {
                for (_, columns) in all_columns.clone() {
                    let area = [(columns.start, rows.start), (columns.end - 1, rows.end - 1)];
                    let region = (rows.start & -side, columns.start & -side);
                    areas.push((region, area));
                }
            }
        }
        areas.sort_unstable_by_key(|&(region, _)| region);
        let regions = areas.chunk_by(|one, other| one.0 == other.0);
        regions.filter_map(|parts| parts.iter().map(|&(_, area)| area).reduce(enclosing)).collect()
    }

    /// The memory that stepping an area takes.
    fn bytes(&self, area: Area) -> usize {
        let (width, height) = size(area);
        let border = 2 * self.radius as usize + 2 * SLACK;
        2 * (width + border) * (height + border) + self.kernel.bytes(width, height)
    }

    /// Fills `cells` with an area and its border. Returns how far apart the rows start.
    fn gather(&self, area: Area, cells: &mut Vec<u8>) -> usize {
        let [(left, top), (right, bottom)] = area;
        let (width, height) = size(area);
        let stride = width + 2 * self.radius as usize;
        cells.clear();
        cells.resize(stride * (height + 2 * self.radius as usize) + SLACK, 0);
        let [across, down] = self.extents;
        with_machine!(self.kernel.instructions, machine => {
            for (first_row, rows) in down.runs(top - self.radius..bottom + self.radius + 1, 64) {
                for (first_column, columns) in across.runs(left - self.radius..right + self.radius + 1, 64) {
                    let planes = self.tiles.planes_at((columns.start >> 6, rows.start >> 6));
                    let wanted = |cells: u64| cells >> (columns.start & 63) & u64::MAX >> (64 - (columns.end - columns.start));
                    if planes.iter().all(|plane| wanted(plane.columns()) == 0) {
                        continue;
                    }
                    for (y, start) in rows.clone().zip((first_row * stride + first_column..).step_by(stride)) {
                        let words = planes.iter().map(|plane| wanted(plane.row(y as usize % 64)));
                        let target: &mut [u8; 64] = cells[start..].first_chunk_mut().expect("there is slack");
                        for (cell, state) in target.iter_mut().zip(unpack_states(machine, words)) {
                            *cell |= state;
                        }
                    }
                }
            }
        });
        stride
    }

    fn step_area(&self, area: Area, space: &mut Workspace<'_>, harvest: &mut Harvest) {
        let [(left, top), (right, bottom)] = area;
        let (width, height) = size(area);
        let stride = self.gather(area, &mut space.cells);
        // A cell's parity counts from the corner of a bounded grid.
        let [across, down] = self.extents;
        let starts_odd = (left - across.first + top - down.first) % 2 != 0;
        let patch = Patch { cells: &space.cells, stride, width, height, starts_odd };

        let places = [(left >> 6, top >> 6), (right >> 6, bottom >> 6)];
        let (columns, rows) = size(places);
        let tile_stride = 64 * columns;
        space.stepped.clear();
        space.stepped.resize(64 * rows * tile_stride + SLACK, 0);
        let first_cell = (top & 63) as usize * tile_stride + (left & 63) as usize;
        let next = Target { cells: &mut space.stepped[first_cell..], stride: tile_stride };
        self.kernel.step_patch(patch, self.odd, next, space.scratch);

        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            let start = harvest.planes.len();
            harvest.planes.resize(start + self.tiles.planes, Block::EMPTY);
            let (states, planes) = (&space.stepped[64 * (row * tile_stride + column)..], &mut harvest.planes[start..]);
            with_machine!(self.kernel.instructions, machine => pack_tile(machine, states, tile_stride, planes));
            if planes.iter().all(|plane| *plane == Block::EMPTY) {
                harvest.planes.truncate(start);
            } else {
                harvest.places.push((places[0].0 + column as i64, places[0].1 + row as i64));
            }
        }
    }

    fn step_areas(&self, areas: &[Area], scratch: &mut Scratch) -> Harvest {
        let space = &mut Workspace { cells: Vec::new(), stepped: Vec::new(), scratch: &mut scratch.bytes };
        let mut harvest = Harvest::default();
        for &area in areas {
            self.step_area(area, space, &mut harvest);
        }
        harvest
    }
}

impl Tiles {
    /// Like [`step`](Self::step). There is a scratch for each thread that may take part.
    pub(super) fn step_wide(&mut self, kernel: &Cellwise, odd: bool, scratches: &mut [Scratch]) -> Result<Work> {
        self.wanted.clear();
        self.sweep_if_due();
        let extents = Extent::of(&self.grid.unwrap_or(Grid::UNBOUNDED));
        let stepper = Stepper { tiles: self, kernel, odd, radius: kernel.radius() as i64, extents };
        let areas = stepper.areas();
        let work: Work = areas.iter().map(|&area| size(area)).map(|(x, y)| kernel.work(x, y, self.planes)).sum();

        let share = areas.len().div_ceil(scratches.len()).max(1);
        let largest = areas.iter().map(|&area| stepper.bytes(area)).max().unwrap_or(0);
        let _lease = self.lease.budget().take("a step at this range", areas.len().div_ceil(share) * largest)?;
        let harvests: Vec<Harvest> = match scratches {
            [scratch] => vec![stepper.step_areas(&areas, scratch)],
            _ => areas
                .par_chunks(share)
                .zip(scratches)
                .map(|(areas, scratch)| stepper.step_areas(areas, scratch))
                .collect(),
        };
        self.take_in(&harvests)?;
        Ok(costs::GENERATION + costs::WIDE_TILE * self.count() as Work + work)
    }

    /// Makes these tiles the current generation. On failure the cells are as they were.
    fn take_in(&mut self, harvests: &[Harvest]) -> Result<()> {
        let places = harvests.iter().flat_map(|harvest| &harvest.places);
        let tiles = places.map(|&place| self.tile_at(place)).collect::<Result<Vec<_>>>()?;
        let next = &mut self.next;
        for (tile, planes) in next.blocks.chunks_exact_mut(self.planes).enumerate() {
            *next.awake[tile].get_mut() = false;
            if std::mem::take(next.populations[tile].get_mut()) != 0 {
                planes.fill(Block::EMPTY);
            }
        }
        self.awake = tiles.len();
        let all_planes = harvests.iter().flat_map(|harvest| harvest.planes.chunks_exact(self.planes));
        for (tile, planes) in tiles.into_iter().zip(all_planes) {
            next.blocks[tile * self.planes..][..self.planes].copy_from_slice(planes);
            *next.awake[tile].get_mut() = true;
            *next.populations[tile].get_mut() = UNCOUNTED;
        }
        std::mem::swap(&mut self.now, &mut self.next);
        Ok(())
    }
}
