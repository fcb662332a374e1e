//! What the cubes are made of: the cells of a rule, or the metacells of a lattice.

use crate::engine::meter::{Unwind, Watch};
use crate::error::Result;
use crate::kernel::{CubeKernel, Scratch, cell_cube};
use crate::limits::Work;
use crate::store::{Full, Id, Store};

/// The state of a metacell. That of an empty one is 0.
pub(in crate::engine) type State = u16;

/// An automaton whose cells are squares of the store. A tree of them has a level of 0 at those squares.
pub(in crate::engine) trait MetacellKernel: Sync {
    /// The work of one call of [`step_cube`](Self::step_cube), apart from what that counts itself.
    fn cube_work(&self) -> Work;

    /// Replaces the faces that go into a [cube of states](cell_cube) by those that come out.
    fn step_cube(&self, faces: [&mut [u32]; 3], watch: &Watch<'_>) -> Result<(), Unwind>;

    /// The states in a square that is as large as such a cube.
    fn states_of(&self, store: &Store, square: Id) -> Result<cell_cube::Top<State>, Full>;

    /// The reverse.
    fn square_of(&self, store: &mut Store, states: &cell_cube::Top<State>) -> Result<Id>;
}

#[derive(Clone, Copy)]
pub(in crate::engine) enum Medium<'a> {
    Cells(&'a dyn CubeKernel),
    Metacells(&'a dyn MetacellKernel),
}

impl Medium<'_> {
    pub(super) fn leaf_level(self) -> u32 {
        match self {
            Self::Cells(kernel) => kernel.leaf_level(),
            Self::Metacells(_) => cell_cube::LEVEL,
        }
    }

    pub(super) fn radius(self) -> u32 {
        match self {
            Self::Cells(kernel) => kernel.radius(),
            Self::Metacells(_) => 1,
        }
    }

    pub(super) fn face_words(self) -> [usize; 3] {
        match self {
            Self::Cells(kernel) => kernel.face_words(),
            Self::Metacells(_) => cell_cube::face_words::<State>(),
        }
    }

    pub(super) fn scratch(self) -> Scratch {
        match self {
            Self::Cells(kernel) => kernel.scratch(),
            Self::Metacells(_) => Scratch::default(),
        }
    }

    pub(super) fn cube_work(self) -> Work {
        match self {
            Self::Cells(kernel) => kernel.cube_work(),
            Self::Metacells(kernel) => kernel.cube_work(),
        }
    }
}
