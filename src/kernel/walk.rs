//! Steps cells by walking a rule's decision diagram: in patches, and in the smallest cubes.

use std::convert::Infallible;
use std::sync::Arc;

use super::bytes::{Patch, Target};
use super::cell_cube::{SIDE, Top, WIDE, step_generations};
use crate::cells::Position;
use crate::limits::Work;
use crate::rule::{Classes, Diagram};

/// The work for one cell, in hundredths: of adding an input to an index, and of looking an index up.
const INPUT_HUNDREDTHS: Work = 5;
const LOOKUP_HUNDREDTHS: Work = 35;
/// The cells that are walked side by side, so that none waits for its own loads.
const LANES: usize = 16;
/// A stride takes in further inputs while its links stay within this. Few of them are ever read, so the cache copes.
const MOST_LINKS: usize = 1 << 16;

/// One of the cells that a diagram reads.
#[derive(Debug)]
struct Input {
    /// Its column and row in a cell's neighbourhood.
    x: usize,
    y: usize,
    classes: Option<Classes>,
    class_count: u16,
}

/// Several inputs in a row, whose classes are read as the digits of one index.
#[derive(Debug)]
struct Stride {
    inputs: Vec<Input>,
    /// For each node and index, where the node of the next stride starts, or in the end the next state.
    links: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Walker {
    strides: Arc<[Stride]>,
}

impl Stride {
    fn has_room_for(&self, input: &Input) -> bool {
        self.inputs.is_empty() || self.links.len() * usize::from(input.class_count) <= MOST_LINKS
    }
}

/// Regroups a diagram, so that a cell takes two or three lookups rather than up to nine.
fn strides_of(diagram: &Diagram, states: u16) -> Vec<Stride> {
    let input = |(&(x, y), classes): (&Position, &Option<Classes>)| {
        let class_count = classes.iter().flatten().max().map_or(states, |&last| u16::from(last) + 1);
        Input { x: (x + 1) as usize, y: (y + 1) as usize, classes: classes.clone(), class_count }
    };
    let mut inputs = diagram.inputs.iter().zip(&diagram.classes).map(input).peekable();
    let mut strides: Vec<Stride> = Vec::new();
    while inputs.peek().is_some() {
        let reached = strides.last().map_or(std::slice::from_ref(&diagram.root), |last| &last.links);
        let mut nodes = reached.to_vec();
        nodes.sort_unstable();
        nodes.dedup();
        let mut stride = Stride { inputs: Vec::new(), links: nodes.clone() };
        while let Some(input) = inputs.next_if(|input| stride.has_room_for(input)) {
            let links_of = |&node: &u32| &diagram.links[node as usize..][..input.class_count.into()];
            stride.links = stride.links.iter().map(links_of).collect::<Vec<_>>().concat();
            stride.inputs.push(input);
        }
        let indices = (stride.links.len() / nodes.len()) as u32;
        for link in strides.last_mut().into_iter().flat_map(|last| &mut last.links) {
            *link = nodes.binary_search(link).expect("it is among the nodes") as u32 * indices;
        }
        strides.push(stride);
    }
    strides
}

impl Walker {
    pub fn new(diagram: &Diagram, states: u16) -> Self {
        Self { strides: strides_of(diagram, states).into() }
    }

    /// The work of one generation of this many cells.
    pub fn work(&self, cells: usize) -> Work {
        let each = self.strides.iter().map(|stride| LOOKUP_HUNDREDTHS + INPUT_HUNDREDTHS * stride.inputs.len() as Work);
        cells as Work * each.sum::<Work>() / 100
    }

    /// The next states of some cells, given the states in each column and row of their neighbourhoods.
    #[inline(always)]
    fn walk<'a>(&self, states_at: impl Fn(usize, usize) -> &'a [u8]) -> [u8; LANES] {
        let mut nodes = [0; LANES];
        for Stride { inputs, links } in &*self.strides {
            let mut indices = [0u16; LANES];
            for input in inputs {
                let mut classes: [u8; LANES] = *states_at(input.x, input.y).first_chunk().expect("the border is whole");
                if let Some(of_states) = &input.classes {
                    classes = classes.map(|state| of_states[usize::from(state)]);
                }
                for (index, class) in indices.iter_mut().zip(classes) {
                    *index = index.wrapping_mul(input.class_count).wrapping_add(class.into());
                }
            }
            for (node, index) in nodes.iter_mut().zip(indices) {
                *node = links[*node as usize + usize::from(index)];
            }
        }
        nodes.map(|state| state as u8)
    }

    /// The patch is at least [`LANES`] wide.
    pub fn step_patch(&self, patch: Patch<'_>, next: Target<'_>) {
        for (y, row) in next.cells.chunks_mut(next.stride).take(patch.height).enumerate() {
            for x in (0..patch.width).step_by(LANES).map(|x| x.min(patch.width - LANES)) {
                let states_at = |column: usize, row: usize| &patch.cells[(y + row) * patch.stride + x + column..];
                let word =
                    |x: usize, y: usize| u128::from_ne_bytes(*states_at(x, y).first_chunk().expect("it has slack"));
                let is_empty = (0..3).all(|y| word(0, y) | word(2, y) == 0);
                row[x..][..LANES].copy_from_slice(&if is_empty { [0; LANES] } else { self.walk(states_at) });
            }
        }
    }

    pub fn step_cube(&self, faces: [&mut [u32]; 3], tops: &mut [u32]) {
        let mut tops = bytemuck::cast_slice_mut::<_, Top<u8>>(tops).iter_mut();
        let Ok(()) = step_generations::<u8, Infallible>(faces, |whole, top| {
            if let Some(copy) = tops.next() {
                *copy = *top;
            }
            // With just the columns that one input sees, the cells of several rows lie end to end.
            let mut seen = [[[0; SIDE]; WIDE]; 3];
            for (x, rows) in seen.iter_mut().enumerate() {
                for (row, whole) in rows.iter_mut().zip(whole) {
                    row.copy_from_slice(&whole[x..][..SIDE]);
                }
            }
            for (first, cells) in (0..).step_by(LANES).zip(top.as_flattened_mut().as_chunks_mut().0) {
                *cells = self.walk(|x, y| &seen[x].as_flattened()[y * SIDE + first..]);
            }
            Ok(())
        });
    }
}
