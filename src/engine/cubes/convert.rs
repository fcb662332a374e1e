//! Makes top faces of the store's squares and the reverse, and undoes the shear of a step.
//! All three are memoised, and so cost only what has changed since the last step.

use foldhash::HashMap;

use super::medium::Medium;
use crate::cells::{EMPTY_LEAF, LeafPlane};
use crate::engine::costs;
use crate::engine::length::Length;
use crate::error::Result;
use crate::kernel::{CubeKernel, cell_cube};
use crate::limits::{Budget, Lease, Work};
use crate::platform::stack::deeper;
use crate::store::faces::{Face, FaceWriter, Leaf, OpenFaces, Operation};
use crate::store::{EMPTY, Full, Id, Store};
use crate::tree::{LEAF_LEVEL, QUADRANTS, under_window};

/// The most that both maps hold for each link of their capacity, while they double.
const LINK_BYTES: usize = 44;
const LEAST_LINKS: usize = 100;

/// The squares and the faces that are known to hold the same cells.
pub(in crate::engine) struct Links {
    faces: HashMap<Id, Face>,
    squares: HashMap<Face, Id>,
    /// The count of the store's collections for which the ids hold.
    collections: u64,
    lease: Lease,
    /// The work of conversions that has not been counted yet.
    pub work: Work,
}

impl Links {
    pub fn new(budget: &Budget) -> Self {
        let lease = budget.lease("the pattern");
        Self { faces: HashMap::default(), squares: HashMap::default(), collections: 0, lease, work: 0 }
    }

    pub fn leased(&self) -> usize {
        self.lease.bytes()
    }

    /// It must be called when faces are collected.
    pub fn forget(&mut self) {
        self.faces = HashMap::default();
        self.squares = HashMap::default();
        self.lease.set(0);
    }

    fn follow(&mut self, store: &Store) {
        if std::mem::replace(&mut self.collections, store.collections()) != store.collections() {
            self.forget();
        }
    }

    /// Fails if the budget has no room. Without links a conversion could take exponential time.
    fn insert(&mut self, square: Id, face: Face) -> Result<()> {
        if LINK_BYTES * self.faces.len() >= self.lease.bytes() {
            let more = self.faces.len().max(LEAST_LINKS);
            self.lease.resize(LINK_BYTES * (self.faces.len() + more))?;
        }
        self.faces.insert(square, face);
        self.squares.insert(face, square);
        self.work += costs::CONVERTED_FACE;
        Ok(())
    }

    /// The top faces of some squares of one level.
    pub fn import(
        &mut self,
        store: &Store,
        faces: &mut FaceWriter<'_>,
        medium: Medium<'_>,
        squares: &[Id],
        level: u32,
    ) -> Result<Vec<Face>, Full> {
        self.follow(store);
        let mut importer = Importer { links: self, store, faces, medium, leaf: [top_leaf(medium)] };
        squares.iter().map(|&square| importer.square(square, level)).collect()
    }

    /// The squares of some top faces of one level.
    pub fn export(
        &mut self,
        store: &mut Store,
        faces: OpenFaces<'_>,
        medium: Medium<'_>,
        tops: &[Face],
        level: u32,
    ) -> Result<Vec<Id>> {
        self.follow(store);
        let mut exporter = Exporter { links: self, store, faces, medium, leaf: top_leaf(medium) };
        tops.iter().map(|&top| exporter.face(top, level)).collect()
    }
}

fn top_leaf(medium: Medium<'_>) -> Leaf {
    Leaf::new(0, medium.face_words()[0])
}

/// The corners of the quadrants of a square of this level.
fn corners((x, y): (usize, usize), level: u32) -> [(usize, usize); 4] {
    QUADRANTS.map(|(east, south)| (x + ((east as usize) << (level - 1)), y + ((south as usize) << (level - 1))))
}

struct Importer<'a, 'tables> {
    links: &'a mut Links,
    store: &'a Store,
    faces: &'a mut FaceWriter<'tables>,
    medium: Medium<'a>,
    leaf: [Leaf; 1],
}

impl Importer<'_, '_> {
    fn square(&mut self, square: Id, level: u32) -> Result<Face, Full> {
        if square == EMPTY {
            return Ok(Face::EMPTY);
        }
        if let Some(&face) = self.links.faces.get(&square) {
            return Ok(face);
        }
        let face = match (self.medium, level) {
            (Medium::Cells(kernel), LEAF_LEVEL) => self.part_of_leaf(kernel, self.store.leaf(square), (0, 0), level)?,
            (Medium::Metacells(kernel), cell_cube::LEVEL) => {
                *cell_cube::cells_of(self.leaf[0].cells()) = kernel.states_of(self.store, square)?;
                self.faces.leaves(&mut self.leaf)?[0]
            }
            _ => {
                let children = self.store.children(square);
                for child in children {
                    self.store.prefetch(child);
                }
                let mut quadrants = [Face::EMPTY; 4];
                for (quadrant, child) in quadrants.iter_mut().zip(children) {
                    *quadrant = deeper(level, || self.square(child, level - 1))?;
                }
                self.faces.join(quadrants)?
            }
        };
        self.links.insert(square, face).map_err(|_| Full)?;
        Ok(face)
    }

    fn part_of_leaf(
        &mut self,
        kernel: &dyn CubeKernel,
        planes: &[LeafPlane],
        corner: (usize, usize),
        level: u32,
    ) -> Result<Face, Full> {
        if level == kernel.leaf_level() {
            kernel.cut_top(planes, corner.0, corner.1, self.leaf[0].cells());
            return Ok(self.faces.leaves(&mut self.leaf)?[0]);
        }
        let mut quadrants = [Face::EMPTY; 4];
        for (quadrant, corner) in quadrants.iter_mut().zip(corners(corner, level)) {
            *quadrant = self.part_of_leaf(kernel, planes, corner, level - 1)?;
        }
        self.faces.join(quadrants)
    }
}

struct Exporter<'a> {
    links: &'a mut Links,
    store: &'a mut Store,
    faces: OpenFaces<'a>,
    medium: Medium<'a>,
    leaf: Leaf,
}

impl Exporter<'_> {
    fn face(&mut self, face: Face, level: u32) -> Result<Id> {
        if face == Face::EMPTY {
            return Ok(EMPTY);
        }
        if let Some(&square) = self.links.squares.get(&face) {
            return Ok(square);
        }
        let square = match (self.medium, level) {
            (Medium::Cells(kernel), LEAF_LEVEL) => {
                let mut planes = EMPTY_LEAF;
                self.paste(kernel, face, (0, 0), level, &mut planes);
                self.store.add_leaf(&planes)?
            }
            (Medium::Metacells(kernel), cell_cube::LEVEL) => {
                self.faces.read_leaf(face, &mut self.leaf);
                kernel.square_of(self.store, cell_cube::cells_of(self.leaf.cells()))?
            }
            _ => {
                let quadrants = self.faces.children(face);
                for quadrant in quadrants {
                    self.faces.prefetch(quadrant);
                }
                let mut children = [EMPTY; 4];
                for (child, quadrant) in children.iter_mut().zip(quadrants) {
                    *child = deeper(level, || self.face(quadrant, level - 1))?;
                }
                self.store.join(children)?
            }
        };
        self.links.insert(square, face)?;
        Ok(square)
    }

    fn paste(
        &mut self,
        kernel: &dyn CubeKernel,
        face: Face,
        corner: (usize, usize),
        level: u32,
        planes: &mut [LeafPlane],
    ) {
        if face == Face::EMPTY {
            return;
        }
        if level == kernel.leaf_level() {
            self.faces.read_leaf(face, &mut self.leaf);
            return kernel.paste_top(self.leaf.cells(), corner.0, corner.1, planes);
        }
        for (quadrant, corner) in self.faces.children(face).into_iter().zip(corners(corner, level)) {
            self.paste(kernel, quadrant, corner, level - 1, planes);
        }
    }
}

/// Moves the bottom face of a step back by the distance that the shear took it.
pub(in crate::engine) struct Unshear<'a, 'tables> {
    pub faces: &'a mut FaceWriter<'tables>,
    pub length: Length,
    pub radius: u32,
    pub work: &'a mut Work,
}

impl Unshear<'_, '_> {
    /// The square of this level that starts `radius` times `length` cells, modulo its side, into four.
    pub fn window(&mut self, squares: [Face; 4], level: u32) -> Result<Face, Full> {
        if squares == [Face::EMPTY; 4] || level <= self.length.exponent {
            return Ok(squares[0]);
        }
        let operation = Operation::Window(self.length.code());
        if let Some([known, ..]) = self.faces.recall(operation, squares) {
            return Ok(known);
        }
        let is_past_half =
            (self.radius * self.length.multiple).unbounded_shr(level - 1 - self.length.exponent) & 1 == 1;
        let parts = squares.map(|square| self.faces.children(square));
        let mut quadrants = [Face::EMPTY; 4];
        for (quadrant, squares) in quadrants.iter_mut().zip(under_window(parts, is_past_half, is_past_half)) {
            *quadrant = deeper(level, || self.window(squares, level - 1))?;
        }
        let window = self.faces.join(quadrants)?;
        self.faces.record(operation, squares, [window, Face::EMPTY, Face::EMPTY])?;
        *self.work += costs::CONVERTED_FACE;
        Ok(window)
    }
}
