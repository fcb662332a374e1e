//! Cubes under a decision diagram, whose faces have a byte for each cell.

use super::blocks::{Kernel, Scratch};
use super::cellwise::Method;
use super::cube::CubeKernel;
use super::walk::{CUBE_LEVEL, FACE_WORDS, SIDE, Walker};
use crate::cells::{LeafPlane, encode, set_bits, state_at};
use crate::limits::Work;

impl Kernel {
    /// What steps cubes under the rule. Those of Larger than Life would have sides too thick to repeat.
    pub fn for_cubes(&self) -> Option<&dyn CubeKernel> {
        match self.cellwise.as_ref().map(|cellwise| &cellwise.method) {
            None => Some(self),
            Some(Method::Walk(walker)) => Some(walker),
            Some(Method::Count(_)) => None,
        }
    }
}

impl CubeKernel for Walker {
    fn leaf_level(&self) -> u32 {
        CUBE_LEVEL
    }

    fn radius(&self) -> u32 {
        1
    }

    fn face_words(&self) -> [usize; 3] {
        FACE_WORDS
    }

    fn scratch(&self) -> Scratch {
        Scratch::default()
    }

    fn cube_work(&self) -> Work {
        self.work(SIDE.pow(3))
    }

    fn step_cube(&self, faces: [&mut [u32]; 3], _: &mut Scratch) {
        Self::step_cube(self, faces);
    }

    fn cut_top(&self, leaf: &[LeafPlane], x: usize, y: usize, top: &mut [u32]) {
        for (at, state) in bytemuck::cast_slice_mut(top).iter_mut().enumerate() {
            *state = state_at(leaf, x + at % SIDE, y + at / SIDE);
        }
    }

    fn paste_top(&self, top: &[u32], x: usize, y: usize, leaf: &mut [LeafPlane]) {
        for (at, &state) in bytemuck::cast_slice(top).iter().enumerate() {
            for plane in set_bits(encode(state).into()) {
                leaf[plane][y + at / SIDE] |= 1 << (x + at % SIDE);
            }
        }
    }
}
