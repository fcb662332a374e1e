//! Cubes under a decision diagram, whose faces have a byte for each cell.

use super::blocks::Scratch;
use super::cell_cube::{LEVEL, SIDE, face_words};
use super::cube::CubeKernel;
use super::walk::Walker;
use crate::cells::{LeafPlane, encode, occupied, set_bits, state_at};
use crate::limits::Work;

impl CubeKernel for Walker {
    fn leaf_level(&self) -> u32 {
        LEVEL
    }

    fn radius(&self) -> u32 {
        1
    }

    fn face_words(&self) -> [usize; 3] {
        face_words::<u8>()
    }

    fn scratch(&self) -> Scratch {
        Scratch::default()
    }

    fn cube_work(&self) -> Work {
        self.work(SIDE.pow(3))
    }

    fn step_cube(&self, faces: [&mut [u32]; 3], tops: &mut [u32], _: &mut Scratch) {
        Self::step_cube(self, faces, tops);
    }

    fn cut_top(&self, leaf: &[LeafPlane], x: usize, y: usize, top: &mut [u32]) {
        top.fill(0);
        for (y, row) in (y..).zip(bytemuck::cast_slice_mut::<_, [u8; SIDE]>(top)) {
            for column in set_bits(u64::from(occupied(leaf, y) >> x) % (1 << SIDE)) {
                row[column] = state_at(leaf, x + column, y);
            }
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
