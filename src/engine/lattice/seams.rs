//! The history of a seam, as a fold over the cubes that it runs through.
//!
//! What stands still crosses a sheared cube along its diagonal. So a seam that starts at a cube's north-west corner runs
//! through just those parts whose place across the seam equals their place in time. Of the two cells that face each
//! other there, the cube holds the later one from its first generation on, and the earlier one up to its bottom.
//!
//! A history is a face, so two are equal if their ids are, and it is empty if no cell was ever alive.

use crate::cells::{EMPTY_LEAF, LeafPlane, MAX_PLANES, state_at};
use crate::engine::costs;
use crate::engine::cubes::{Part, Worker, parts_of};
use crate::engine::length::Length;
use crate::engine::meter::Unwind;
use crate::kernel::CubeKernel;
use crate::store::faces::{Cube, Face, Leaf, Operation, key_of};

/// Neither a cube nor a set of lanes has this side, so no other face is taken for a history.
const SIDE_OF_HISTORIES: usize = 4;
/// In a memo, it stands where the number of one [`Seam`] would.
const ALL_SEAMS: u32 = 3;
/// Quadrants of a top face.
const NORTH_EAST: usize = 1;
const SOUTH_WEST: usize = 2;

/// Where metacells meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Seam {
    /// The west edge of a metacell.
    Vertical,
    /// Its north edge.
    Horizontal,
    /// Its north-west corner.
    Corner,
}

impl Seam {
    /// The x and the y of a place, from how far it lies across an edge and along it.
    fn place(self, across: usize, along: usize) -> (usize, usize) {
        if self == Self::Vertical { (across, along) } else { (along, across) }
    }
}

/// The seams of a neighbourhood's centre, each with the column and the row of the metacell that it is named after.
pub(super) const SEAMS: [(Seam, (usize, usize)); 8] = [
    (Seam::Vertical, (1, 1)),
    (Seam::Vertical, (2, 1)),
    (Seam::Horizontal, (1, 1)),
    (Seam::Horizontal, (1, 2)),
    (Seam::Corner, (1, 1)),
    (Seam::Corner, (2, 1)),
    (Seam::Corner, (1, 2)),
    (Seam::Corner, (2, 2)),
];

/// One for each of the [`SEAMS`].
pub(super) type Histories<Name> = [Name; SEAMS.len()];

/// Some cubes of one level and one length, side by side.
#[derive(Clone, Copy)]
pub(super) struct Layer<const SIDE: usize> {
    /// What goes into each, by row and column.
    pub cubes: [[Cube; SIDE]; SIDE],
    pub level: u32,
    pub length: Length,
}

impl<const SIDE: usize> Layer<SIDE> {
    pub fn empty(level: u32, length: Length) -> Self {
        Self { cubes: [[[Face::EMPTY; 3]; SIDE]; SIDE], level, length }
    }

    fn operation(&self, seam: u32) -> Operation {
        Operation::Seam { seam, length: self.length.code() }
    }
}

/// What a cube holds of the three seams that start at its corner.
#[derive(Clone, Copy, Default)]
struct Crossing {
    vertical: [Face; 2],
    horizontal: [Face; 2],
    corner: Face,
}

/// The cells of one generation of the smallest cube.
type Frame = [LeafPlane; MAX_PLANES];

pub(super) struct Seams<'a, 'job> {
    pub worker: &'a mut Worker<'job>,
    pub kernel: &'a dyn CubeKernel,
}

impl Seams<'_, '_> {
    /// The histories of the seams of the square on which one cube starts, each in three pieces. The cube is as far from
    /// the west of its layer as from the north.
    pub fn around<const SIDE: usize>(
        &mut self,
        layer: &Layer<SIDE>,
        centre: usize,
    ) -> Result<Histories<[Face; 3]>, Unwind> {
        let corners = [0, 1, 2, 3].map(|corner| (centre + corner % 2, centre + corner / 2));
        for (x, y) in corners {
            self.worker.faces.prefetch_memo(layer.operation(ALL_SEAMS), key_of(layer.cubes[y][x]));
        }
        let mut crossings = [[Crossing::default(); 2]; 2];
        for (crossing, place) in crossings.as_flattened_mut().iter_mut().zip(corners) {
            *crossing = self.crossing(layer, place)?;
        }
        let mut histories = Histories::default();
        for (history, (seam, (x, y))) in histories.iter_mut().zip(SEAMS) {
            let own = crossings[y - 1][x - 1];
            *history = match seam {
                Seam::Vertical => [own.vertical[1], crossings[y][x - 1].vertical[0], Face::EMPTY],
                Seam::Horizontal => [own.horizontal[1], crossings[y - 1][x].horizontal[0], Face::EMPTY],
                Seam::Corner => {
                    let [north, west] = self.beside_corner(layer, (centre + x - 1, centre + y - 1))?;
                    [own.corner, north, west]
                }
            };
        }
        Ok(histories)
    }

    /// All three folds of one cube, with one lookup.
    fn crossing<const SIDE: usize>(&mut self, layer: &Layer<SIDE>, (x, y): (usize, usize)) -> Result<Crossing, Unwind> {
        let [edges, corner] = self.memoised(layer.operation(ALL_SEAMS), layer.cubes[y][x], |seams| {
            let [north, south] = seams.fold(Seam::Vertical, layer, (x, y))?;
            let [west, east] = seams.fold(Seam::Horizontal, layer, (x, y))?;
            let [corner, _] = seams.fold(Seam::Corner, layer, (x, y))?;
            Ok([seams.worker.faces.join([north, south, west, east])?, corner])
        })?;
        let [north, south, west, east] = self.worker.faces.children(edges);
        Ok(Crossing { vertical: [north, south], horizontal: [west, east], corner })
    }

    /// In a cube's first generation, two of the four cells around its corner lie in the cubes to its north and west.
    fn beside_corner<const SIDE: usize>(
        &mut self,
        layer: &Layer<SIDE>,
        (x, y): (usize, usize),
    ) -> Result<[Face; 2], Unwind> {
        let north = self.corner_cell(layer.cubes[y - 1][x][0], layer.level, SOUTH_WEST)?;
        let west = self.corner_cell(layer.cubes[y][x - 1][0], layer.level, NORTH_EAST)?;
        Ok([north, west])
    }

    fn memoised(
        &mut self,
        operation: Operation,
        cube: Cube,
        find: impl FnOnce(&mut Self) -> Result<[Face; 2], Unwind>,
    ) -> Result<[Face; 2], Unwind> {
        if cube == [Face::EMPTY; 3] {
            return Ok([Face::EMPTY; 2]);
        }
        if let Some([first, second, _]) = self.worker.faces.recall(operation, key_of(cube)) {
            return Ok([first, second]);
        }
        let [first, second] = find(self)?;
        self.worker.faces.record(operation, key_of(cube), [first, second, Face::EMPTY])?;
        Ok([first, second])
    }

    /// What one cube of a layer holds of a seam. The shear takes the cube back along an edge, so there it gives two
    /// histories: of the cells before the place where the cube starts, and of those from there on. A corner has only the first.
    fn fold<const SIDE: usize>(
        &mut self,
        seam: Seam,
        layer: &Layer<SIDE>,
        (x, y): (usize, usize),
    ) -> Result<[Face; 2], Unwind> {
        let cube = layer.cubes[y][x];
        self.memoised(layer.operation(seam as u32), cube, |seams| {
            if layer.level == seams.kernel.leaf_level() {
                return seams.fold_leaf(seam, cube);
            }
            let halves = seams.halves(cube, layer.level, layer.length)?;
            seams.fold_halves(seam, &halves)
        })
    }

    /// The earlier and the later parts of a cube. Those that a slab lacks are empty.
    fn halves(&mut self, cube: Cube, level: u32, length: Length) -> Result<[Layer<2>; 2], Unwind> {
        self.worker.count(costs::SEAM_CUBE)?;
        let mut quadrants = self.worker.split(cube)?;
        let mut halves = [Layer::empty(level - 1, length); 2];
        for (part @ Part { x, y, t }, length) in parts_of(level, length) {
            let faces = part.take(&quadrants);
            halves[t].cubes[y][x] = faces;
            halves[t].length = length;
            part.put(&mut quadrants, self.worker.solve_afresh(faces, level - 1, length)?);
        }
        Ok(halves)
    }

    fn fold_halves(&mut self, seam: Seam, [earlier, later]: &[Layer<2>; 2]) -> Result<[Face; 2], Unwind> {
        let [first_before, first_after] = self.fold(seam, earlier, (0, 0))?;
        if seam == Seam::Corner {
            let [last, _] = self.fold(seam, later, (1, 1))?;
            let [north, west] = self.beside_corner(later, (1, 1))?;
            return Ok([self.worker.faces.join([first_before, last, north, west])?, Face::EMPTY]);
        }
        let ahead = self.fold(seam, earlier, seam.place(0, 1))?;
        let behind = self.fold(seam, later, seam.place(1, 0))?;
        let [last_before, last_after] = self.fold(seam, later, (1, 1))?;
        let before = [first_before, behind[0], behind[1], last_before];
        let after = [first_after, ahead[0], ahead[1], last_after];
        Ok(self.worker.faces.join_all(&[before, after])?)
    }

    fn fold_leaf(&mut self, seam: Seam, cube: Cube) -> Result<[Face; 2], Unwind> {
        let side = 1 << self.kernel.leaf_level();
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (generation, frame) in self.frames(cube)?.iter().enumerate() {
            let facing = generation.saturating_sub(1)..side.min(generation + 1);
            for across in facing.clone() {
                for along in if seam == Seam::Corner { facing.clone() } else { 0..side } {
                    let (x, y) = seam.place(across, along);
                    let history = if seam == Seam::Corner || along < generation { &mut before } else { &mut after };
                    history.push(state_at(frame, x, y));
                }
            }
        }
        Ok([self.history_of(&before)?, self.history_of(&after)?])
    }

    /// Every generation of the smallest cube, from its top to its bottom.
    fn frames(&mut self, cube: Cube) -> Result<Vec<Frame>, Unwind> {
        self.worker.count(costs::SEAM_LEAF)?;
        let level = self.kernel.leaf_level();
        let tops = self.worker.tops_of_leaf(self.kernel, cube)?;
        let mut frames: Vec<_> =
            tops.chunks_exact(self.kernel.face_words()[0]).map(|top| frame(self.kernel, top)).collect();
        let [bottom, ..] = self.worker.solve_afresh(cube, level, Length::power_of_two(level))?;
        frames.push(self.frame_of(bottom));
        Ok(frames)
    }

    fn frame_of(&mut self, top: Face) -> Frame {
        let [top, ..] = self.worker.read_leaves([top, Face::EMPTY, Face::EMPTY]);
        frame(self.kernel, top)
    }

    /// The outermost cell in one quadrant of a top face, as a history.
    fn corner_cell(&mut self, top: Face, level: u32, quadrant: usize) -> Result<Face, Unwind> {
        let leaf_level = self.kernel.leaf_level();
        let leaf = (leaf_level..level).fold(top, |face, _| self.worker.faces.children(face)[quadrant]);
        if leaf == Face::EMPTY {
            return Ok(Face::EMPTY);
        }
        let last = (1 << leaf_level) - 1;
        let state = state_at(&self.frame_of(leaf), quadrant % 2 * last, quadrant / 2 * last);
        self.history_of(&[state])
    }

    fn history_of(&mut self, states: &[u8]) -> Result<Face, Unwind> {
        let mut leaf = Leaf::new(SIDE_OF_HISTORIES, states.len().div_ceil(size_of::<u32>()));
        bytemuck::cast_slice_mut(leaf.cells())[..states.len()].copy_from_slice(states);
        let [history] = self.worker.faces.leaves(&mut [leaf])?;
        Ok(history)
    }
}

fn frame(kernel: &dyn CubeKernel, top: &[u32]) -> Frame {
    let mut frame = EMPTY_LEAF;
    kernel.paste_top(top, 0, 0, &mut frame);
    frame
}
