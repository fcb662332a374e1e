//! Glider streams, after Adam Goucher's StreamLife. B3/S23 only.
//!
//! Streams that pass in opposite directions defeat Hashlife, since each relative phase is a new
//! cube. So a step holds the cells as the union of two layers, with the ships that fly backward in
//! the second. If the layers of a cube, each run alone, keep to separate lanes all the time, then
//! they never interact, and their own results are the cube's. Otherwise the cube is split, down to
//! leaves, where cells that interact go to the first layer. Each cube may have its lanes on another axis.
//!
//! How cells are filed under layers only affects speed. After a halt this recursion starts again,
//! and its memos take it back to where it was.

use super::lanes::{Axis, LANE_WORDS, Lanes};
use super::places::EMPTY;
use super::recursion::{Part, Worker, parts_of};
use crate::engine::costs;
use crate::engine::length::Length;
use crate::engine::meter::Unwind;
use crate::kernel::Kernel;
use crate::platform::stack::deeper;
use crate::store::faces::{Cube, Face, Leaf, Operation};

/// No cube has this side, so no face is taken for a set of lanes.
const SIDE_OF_LANES: usize = 3;

/// What a step in two layers needs beyond a plain one.
#[derive(Clone, Copy)]
pub(super) struct Layering<'a> {
    pub kernel: &'a Kernel,
    /// Those along which streams fly, in any part of the pattern.
    pub axes: &'a [Axis],
}

pub(super) struct Layered<'a, 'job> {
    pub worker: &'a mut Worker<'job>,
    kernel: &'a Kernel,
    axes: &'a [Axis],
    /// The one that last kept two layers apart, and so is likely to do so nearby.
    current_axis: usize,
    /// A set of lanes is memoised as a leaf.
    leaf: [Leaf; 1],
}

impl<'a, 'job> Layered<'a, 'job> {
    pub fn new(worker: &'a mut Worker<'job>, Layering { kernel, axes }: Layering<'a>) -> Self {
        Self { worker, kernel, axes, current_axis: 0, leaf: [Leaf::new(SIDE_OF_LANES, LANE_WORDS)] }
    }

    /// What comes out of both layers of a cube or a slab.
    pub fn solve(&mut self, layers: [Cube; 2], level: u32, length: Length) -> Result<[Cube; 2], Unwind> {
        if layers.contains(&EMPTY) {
            return self.solve_apart(layers, level, length);
        }
        let operation = Operation::Layered(length.code());
        self.worker.count(costs::LAYERED_LOOKUP)?;
        let [first, second] = self.packed(layers)?;
        let key = [first, second, Face::EMPTY, Face::EMPTY];
        if let Some([first, second, _]) = self.worker.faces.recall(operation, key) {
            return Ok([self.unpacked(first), self.unpacked(second)]);
        }
        self.worker.count(costs::LAYERED_CUBE)?;
        let result = if self.keep_apart(layers, level, length)? {
            self.solve_apart(layers, level, length)?
        } else if level == self.worker.leaf_level {
            self.solve_leaf(layers, level, length)?
        } else {
            self.solve_parts(layers, level, length)?
        };
        let [first, second] = self.packed(result)?;
        self.worker.faces.record(operation, key, [first, second, Face::EMPTY])?;
        Ok(result)
    }

    /// Names each layer's three faces by one id, so that two layers fit in a memo.
    fn packed(&mut self, layers: [Cube; 2]) -> Result<[Face; 2], Unwind> {
        Ok(self.worker.faces.join_all(&layers.map(|[top, west, north]| [top, west, north, Face::EMPTY]))?)
    }

    fn unpacked(&self, packed: Face) -> Cube {
        let [top, west, north, _] = self.worker.faces.children(packed);
        [top, west, north]
    }

    fn solve_apart(&mut self, [first, second]: [Cube; 2], level: u32, length: Length) -> Result<[Cube; 2], Unwind> {
        Ok([self.worker.solve_afresh(first, level, length)?, self.worker.solve_afresh(second, level, length)?])
    }

    fn solve_parts(&mut self, layers: [Cube; 2], level: u32, length: Length) -> Result<[Cube; 2], Unwind> {
        let mut first = self.worker.split(layers[0])?;
        let mut second = self.worker.split(layers[1])?;
        for (part, length) in parts_of(level, length) {
            let layers = [part.take(&first), part.take(&second)];
            let result = deeper(level, || self.solve(layers, level - 1, length))?;
            part.put(&mut first, result[0]);
            part.put(&mut second, result[1]);
        }
        Ok([self.worker.faces.join_all(&first)?, self.worker.faces.join_all(&second)?])
    }

    /// The layers stay apart if that gives the right cells.
    fn solve_leaf(&mut self, layers: [Cube; 2], level: u32, length: Length) -> Result<[Cube; 2], Unwind> {
        let merged = self.worker.union_of_leaves(layers)?;
        let together = self.worker.solve_afresh(merged, level, length)?;
        let apart = self.solve_apart(layers, level, length)?;
        Ok(if self.worker.union_of_leaves(apart)? == together { apart } else { [together, EMPTY] })
    }

    /// The axis on which lanes are counted.
    fn axis(&self) -> Axis {
        self.axes[self.current_axis]
    }

    /// Whether the layers keep to separate lanes on any of the axes.
    pub fn keep_apart(&mut self, [first, second]: [Cube; 2], level: u32, length: Length) -> Result<bool, Unwind> {
        for _ in self.axes {
            if let Some(taken) = self.lanes(second, level, length, Lanes::NONE)?
                && self.lanes(first, level, length, taken)?.is_some()
            {
                return Ok(true);
            }
            self.current_axis = (self.current_axis + 1) % self.axes.len();
        }
        Ok(false)
    }

    /// The lanes that one layer of a cube touches in any generation, unless they are crowded or meet
    /// those that are `taken`. It stops at the first part that does, so it never follows a machine
    /// that has been robbed of its signals.
    fn lanes(&mut self, cube: Cube, level: u32, length: Length, taken: Lanes) -> Result<Option<Lanes>, Unwind> {
        if cube == EMPTY {
            return Ok(Some(Lanes::NONE));
        }
        let operation = Operation::Lanes { axis: self.axis() as u32, length: length.code() };
        let key = [cube[0], cube[1], cube[2], Face::EMPTY];
        let mut lanes = Lanes::NONE;
        self.worker.count(costs::LANES_LOOKUP)?;
        if let Some([known, ..]) = self.worker.faces.recall(operation, key) {
            self.worker.faces.read_leaf(known, &mut self.leaf[0]);
            lanes.0.copy_from_slice(self.leaf[0].cells());
        } else {
            let found = if level == self.worker.leaf_level {
                Some(self.lanes_of_leaf(cube)?)
            } else {
                self.lanes_of_parts(cube, level, length, taken)?
            };
            let Some(found) = found else { return Ok(None) };
            lanes = found;
            self.leaf[0].cells().copy_from_slice(&lanes.0);
            let [leaf] = self.worker.faces.leaves(&mut self.leaf)?;
            self.worker.faces.record(operation, key, [leaf, Face::EMPTY, Face::EMPTY])?;
        }
        Ok((!lanes.meets(taken)).then_some(lanes))
    }

    fn lanes_of_leaf(&mut self, cube: Cube) -> Result<Lanes, Unwind> {
        self.worker.count(costs::TRACED_LEAF)?;
        let history = self.kernel.history_of_life(self.worker.read_leaves(cube));
        let rows = (0..).zip(&history).flat_map(|(t, rows)| (-2..).zip(rows).map(move |(y, &cells)| (y, t, cells)));
        Ok(Lanes::of_leaf(self.axis(), rows))
    }

    fn lanes_of_parts(
        &mut self,
        cube: Cube,
        level: u32,
        length: Length,
        taken: Lanes,
    ) -> Result<Option<Lanes>, Unwind> {
        let mut quadrants = self.worker.split(cube)?;
        let mut all = Lanes::NONE;
        for (part, length) in parts_of(level, length) {
            let faces = part.take(&quadrants);
            if faces == EMPTY {
                continue;
            }
            let Part { x, y, t } = part;
            let offset = self.axis().lane(x as i32, y as i32, t as i32);
            self.worker.faces.prefetch_cube(faces);
            self.worker.faces.prefetch_overflow(faces);
            let taken = taken.moved(-offset, level - 1);
            let Some(lanes) = deeper(level, || self.lanes(faces, level - 1, length, taken))? else { return Ok(None) };
            all = all.union(lanes.moved(offset, level - 1));
            if all.is_crowded() {
                return Ok(None);
            }
            part.put(&mut quadrants, self.worker.solve_afresh(faces, level - 1, length)?);
        }
        Ok(Some(all))
    }
}
