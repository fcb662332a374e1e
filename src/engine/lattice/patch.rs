//! Runs a neighbourhood of metacells for one tick, alone in empty space.
//!
//! Only what happens in the centre and on its seams has to obey the rule. So whatever flies more than a metacell
//! away from the neighbourhood is dropped.

use super::scale::Scale;
use super::seams::{Histories, Layer, Seams};
use crate::engine::costs;
use crate::engine::cubes::{Unshear, Worker};
use crate::engine::length::Length;
use crate::engine::meter::Unwind;
use crate::kernel::CubeKernel;
use crate::store::faces::Face;

/// A metacell and its neighbours, by row and column.
pub(super) type Neighbourhood<T> = [[T; 3]; 3];

/// The metacells that are kept on each side of the neighbourhood.
const MARGIN: usize = 1;
const CENTRE: usize = MARGIN + 1;
/// A layer has one more cube along each axis than there are metacells, since the shear moves them that far.
const CUBES: usize = 3 + 2 * MARGIN + 1;

/// The tops or the bottoms of a layer.
type Faces = [[Face; CUBES]; CUBES];

/// What a tick makes of the centre.
#[derive(Clone, Copy)]
pub(super) struct Tick<Name> {
    pub centre: Name,
    pub histories: Histories<Name>,
}

/// If the job halts, only memos are left.
pub(super) fn run(
    worker: &mut Worker<'_>,
    kernel: &dyn CubeKernel,
    scale: Scale,
    metacells: Neighbourhood<Face>,
) -> Result<Tick<Face>, Unwind> {
    let mut tops = Faces::default();
    for (row, metacells) in tops[MARGIN..].iter_mut().zip(metacells) {
        row[MARGIN..][..metacells.len()].copy_from_slice(&metacells);
    }
    let mut tick = Tick { centre: metacells[1][1], histories: Default::default() };
    let mut work = 0;
    for length in scale.layers() {
        let (layer, bottoms) = solve_layer(worker, &tops, scale.level, length)?;
        let pieces = Seams { worker, kernel }.around(&layer, CENTRE)?;
        for (history, [first, second, third]) in tick.histories.iter_mut().zip(pieces) {
            *history = worker.faces.join([*history, first, second, third])?;
        }
        work += costs::PATCH_LAYER;
        if length.exponent == scale.level {
            tops = moved_back(&bottoms);
            tick.centre = tops[CENTRE][CENTRE];
        } else {
            let under_centre = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| bottoms[CENTRE + y][CENTRE + x]);
            let mut unshear = Unshear { faces: &mut worker.faces, length, radius: 1, work: &mut work };
            tick.centre = unshear.window(under_centre, scale.level)?;
        }
    }
    // Were the lookups counted sooner, they could use up each slice of a run, and the tick would never end.
    worker.count_without_halting(work);
    Ok(tick)
}

/// The cubes that start on some top faces, and their bottoms.
fn solve_layer(
    worker: &mut Worker<'_>,
    tops: &Faces,
    level: u32,
    length: Length,
) -> Result<(Layer<CUBES>, Faces), Unwind> {
    let mut layer = Layer::empty(level, length);
    let mut bottoms = Faces::default();
    for (cubes, tops) in layer.cubes.iter_mut().zip(tops) {
        *cubes = tops.map(|top| [top, Face::EMPTY, Face::EMPTY]);
    }
    // The cubes of one diagonal do not depend on each other, so their memos are fetched together.
    for diagonal in 0..2 * CUBES - 1 {
        let places = || (diagonal.saturating_sub(CUBES - 1)..CUBES.min(diagonal + 1)).map(|x| (x, diagonal - x));
        for cube in places().map(|(x, y)| layer.cubes[y][x]).filter(|&cube| cube != [Face::EMPTY; 3]) {
            worker.faces.prefetch_cube(cube);
            worker.faces.prefetch_overflow(cube);
        }
        for (x, y) in places() {
            if layer.cubes[y][x] == [Face::EMPTY; 3] {
                continue;
            }
            let [bottom, east, south] = worker.solve_afresh(layer.cubes[y][x], level, length)?;
            bottoms[y][x] = bottom;
            if x + 1 < CUBES {
                layer.cubes[y][x + 1][1] = east;
            }
            if y + 1 < CUBES {
                layer.cubes[y + 1][x][2] = south;
            }
        }
    }
    Ok((layer, bottoms))
}

/// Undoes the shear of a layer of whole cubes.
fn moved_back(bottoms: &Faces) -> Faces {
    let mut tops = Faces::default();
    for (row, bottoms) in tops.iter_mut().zip(&bottoms[1..]) {
        row[..CUBES - 1].copy_from_slice(&bottoms[1..]);
    }
    tops
}
