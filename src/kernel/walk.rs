//! Steps cells by walking a rule's decision diagram: in patches, and in the smallest cubes.

use std::sync::Arc;

use super::bytes::Patch;
use crate::limits::Work;
use crate::rule::Diagram;

/// Reading one input of one cell takes this many hundredths of a unit of work.
const INPUT_HUNDREDTHS: Work = 30;
/// Empty space is passed over this many cells at a time.
const STRETCH: usize = 8;

/// A cube's side. Hashing saves more than walking does, so its leaves are as small as can pay for their rows.
pub(super) const CUBE_LEVEL: u32 = 2;
pub(super) const SIDE: usize = 1 << CUBE_LEVEL;
/// A row of a cube with the two cells to its west.
const WIDE: usize = SIDE + 2;

/// The cells of a cube's faces. The sides have a part for each generation.
type Top = [[u8; SIDE]; SIDE];
type West = [[[u8; 2]; SIDE]; SIDE];
type North = [[[u8; WIDE]; 2]; SIDE];
pub(super) const FACE_WORDS: [usize; 3] = [size_of::<Top>() / 4, size_of::<West>() / 4, size_of::<North>() / 4];

#[derive(Clone, Debug)]
pub(super) struct Walker {
    diagram: Arc<Diagram>,
}

/// Calls a method that is generic in the number of a diagram's inputs.
macro_rules! for_inputs {
    ($walker:ident.$method:ident($($argument:expr),*)) => {
        match $walker.diagram.inputs.len() {
            3 => $walker.$method::<3>($($argument),*),
            5 => $walker.$method::<5>($($argument),*),
            7 => $walker.$method::<7>($($argument),*),
            _ => $walker.$method::<9>($($argument),*),
        }
    };
}

impl Walker {
    pub fn new(diagram: &Arc<Diagram>) -> Self {
        Self { diagram: Arc::clone(diagram) }
    }

    /// The work of one generation of this many cells.
    pub fn work(&self, cells: usize) -> Work {
        (cells * self.diagram.inputs.len()) as Work * INPUT_HUNDREDTHS / 100
    }

    /// Where each input lies from the corner of a cell's neighbourhood.
    #[inline(always)]
    fn offsets<const INPUTS: usize>(&self, stride: usize) -> [usize; INPUTS] {
        std::array::from_fn(|input| {
            let (x, y) = self.diagram.inputs[input];
            (y + 1) as usize * stride + (x + 1) as usize
        })
    }

    /// The next states of a row of cells. Their walks go side by side, so that none waits for its own loads.
    #[inline(always)]
    fn walk<const CELLS: usize>(&self, cells: &[u8], offsets: &[usize]) -> [u8; CELLS] {
        let links = &self.diagram.links[..];
        let mut nodes = [self.diagram.root; CELLS];
        for &offset in offsets {
            let states: &[u8; CELLS] = cells[offset..].first_chunk().expect("the border is whole");
            for (node, &state) in nodes.iter_mut().zip(states) {
                *node = links[*node as usize + usize::from(state)];
            }
        }
        nodes.map(|state| state as u8)
    }

    /// The patch is at least [`STRETCH`] wide.
    pub fn step_patch(&self, patch: Patch<'_>, next: &mut [u8], next_stride: usize) {
        for_inputs!(self.step_patch_with(patch, next, next_stride));
    }

    fn step_patch_with<const INPUTS: usize>(&self, patch: Patch<'_>, next: &mut [u8], next_stride: usize) {
        let offsets = self.offsets::<INPUTS>(patch.stride);
        for (y, row) in next.chunks_mut(next_stride).take(patch.height).enumerate() {
            for x in (0..patch.width).step_by(STRETCH).map(|x| x.min(patch.width - STRETCH)) {
                let cells = &patch.cells[y * patch.stride + x..];
                let word = |at: usize| u64::from_ne_bytes(*cells[at..].first_chunk().expect("the border is whole"));
                let seen = (0..3).fold(0, |seen, y| seen | word(y * patch.stride) | word(y * patch.stride + 2));
                let states = if seen == 0 { [0; STRETCH] } else { self.walk(cells, &offsets) };
                row[x..][..STRETCH].copy_from_slice(&states);
            }
        }
    }

    pub fn step_cube(&self, faces: [&mut [u32]; 3]) {
        for_inputs!(self.step_cube_with(faces));
    }

    fn step_cube_with<const INPUTS: usize>(&self, [top, west, north]: [&mut [u32]; 3]) {
        let top: &mut Top = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(top));
        let west: &mut West = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(west));
        let north: &mut North = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(north));
        let offsets = self.offsets::<INPUTS>(WIDE);
        let mut whole = [[0; WIDE]; WIDE];
        for (west, north) in west.iter_mut().zip(north) {
            whole[..2].copy_from_slice(north);
            for ((whole, west), row) in whole[2..].iter_mut().zip(west).zip(&*top) {
                whole[..2].copy_from_slice(west);
                whole[2..].copy_from_slice(row);
                west.copy_from_slice(&row[SIDE - 2..]);
            }
            north.copy_from_slice(&whole[SIDE..]);
            for (y, row) in top.iter_mut().enumerate() {
                *row = self.walk(&whole.as_flattened()[y * WIDE..], &offsets);
            }
        }
    }
}
