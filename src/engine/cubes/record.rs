//! The history of a region, as a fold over the cubes that it passes through.
//!
//! The shear takes a cube back by its own side in the course of its time. So its cells lie within a *window* of four
//! squares of that side: the one where it starts, and those to the north and west. The history of a cube within the
//! region's mask follows from those of its parts, whose faces the step's memos give. Cubes below the level of a tree's
//! leaves keep the window of the cube of that level.

use super::layers::{Layered, Layering};
use super::places::EMPTY as EMPTY_CUBE;
use super::recursion::{Part, Worker, parts_of};
use super::tables::Step;
use crate::cells::{EMPTY_LEAF, LeafPlane};
use crate::engine::costs;
use crate::engine::length::Length;
use crate::engine::record::{Halt, Histories, Numbering, Recorder};
use crate::engine::resume::StepError;
use crate::error::Result;
use crate::kernel::CubeKernel;
use crate::platform::stack::deeper;
use crate::store::faces::{Cube, Face};
use crate::store::{EMPTY, Id, Memoised, Store};
use crate::tree::{Combine, Extent, LEAF_LEVEL, QUADRANTS};

const LEAF_SIDE: i64 = 1 << LEAF_LEVEL;

/// Where a cube lies, as far as its history depends on that.
#[derive(Clone, Copy)]
struct Window {
    /// The region's cells in each square.
    masks: [Id; 4],
    /// In a window of leaves, the column and the row at which the cube starts.
    corner: (i64, i64),
}

impl Window {
    fn new(masks: [Id; 4]) -> Self {
        Self { masks, corner: (LEAF_SIDE, LEAF_SIDE) }
    }

    /// The window of a part of a cube of this level, unless the part misses the region.
    fn of_part(self, Part { x, y, t }: Part, level: u32, store: &Store) -> Option<Self> {
        if level > LEAF_LEVEL {
            let masks =
                quarters(Part { x, y, t }).map(|(square, quadrant)| store.children(self.masks[square])[quadrant]);
            return (masks != [EMPTY; 4]).then_some(Self::new(masks));
        }
        let side = 1 << (level - 1);
        let moved = |start: i64, along: usize| start + (along as i64 - t as i64) * side;
        let corner = (moved(self.corner.0, x), moved(self.corner.1, y));
        let swept = |start: i64| u64::MAX >> (64 - 2 * side) << (start - side);
        let meets = |(&mask, (east, south)): (&Id, (i64, i64))| {
            let (columns, rows) = (swept(corner.0) >> (LEAF_SIDE * east), swept(corner.1) >> (LEAF_SIDE * south));
            (0..).zip(store.leaf(mask)[0]).any(|(y, cells)| rows >> y & 1 == 1 && cells & columns as u32 != 0)
        };
        self.masks.iter().zip(QUADRANTS).any(meets).then_some(Self { corner, ..self })
    }
}

/// For each square of a part's window, the square of the cube's window that holds it, and its quadrant there.
fn quarters(Part { x, y, t }: Part) -> [(usize, usize); 4] {
    QUADRANTS.map(|(east, south)| {
        let (column, row) = (1 + x - t + east as usize, 1 + y - t + south as usize);
        (row / 2 * 2 + column / 2, row % 2 * 2 + column % 2)
    })
}

struct Fold<'a, 'job> {
    layered: Layered<'a, 'job>,
    kernel: &'a dyn CubeKernel,
    store: &'a mut Store,
    /// Stands for the present numbering of the faces.
    name: Id,
}

impl Fold<'_, '_> {
    /// The history of each square of a cube's window, for 2^`exponent` generations.
    fn histories(&mut self, layers: [Cube; 2], level: u32, exponent: u32, window: Window) -> Result<[Id; 4], Halt> {
        if layers == [EMPTY_CUBE; 2] {
            return Ok([EMPTY; 4]);
        }
        self.layered.worker.count(costs::HISTORY_LOOKUP)?;
        let memo = self.memo(layers, exponent, window)?;
        if let Some(known) = self.store.result(memo) {
            return Ok(self.store.children(known));
        }
        let histories = if !layers.contains(&EMPTY_CUBE)
            && self.layered.keep_apart(layers, level, Length::power_of_two(exponent))?
        {
            let mut first = self.histories([layers[0], EMPTY_CUBE], level, exponent, window)?;
            let second = self.histories([layers[1], EMPTY_CUBE], level, exponent, window)?;
            for (history, other) in first.iter_mut().zip(second) {
                self.unite(history, other, Extent { level: level.max(LEAF_LEVEL), exponent })?;
            }
            first
        } else if level == self.kernel.leaf_level() {
            self.of_leaf(layers, window)?
        } else {
            self.of_parts(layers, level, exponent, window)?
        };
        let joined = self.store.join(histories)?;
        self.store.set_result(memo, joined);
        Ok(histories)
    }

    fn memo(&mut self, layers: [Cube; 2], exponent: u32, Window { masks, corner: (x, y) }: Window) -> Result<Id> {
        let mut cube = self.name;
        for layer in layers.into_iter().filter(|&layer| layer != EMPTY_CUBE) {
            let [top, west, north] = layer.map(|face| Id::value(face.number()));
            cube = self.store.join([top, west, north, cube])?;
        }
        let masks = self.store.join(masks)?;
        let place = Id::value(exponent << 12 | (x as u32) << 6 | y as u32);
        self.store.join([cube, masks, place, Memoised::History.tag()])
    }

    fn unite(&mut self, history: &mut Id, other: Id, extent: Extent) -> Result<()> {
        *history = self.store.combine_histories(Combine::Union, [*history, other], extent)?;
        Ok(())
    }

    fn of_parts(&mut self, layers: [Cube; 2], level: u32, exponent: u32, window: Window) -> Result<[Id; 4], Halt> {
        self.layered.worker.count(costs::HISTORY_CUBE)?;
        let part_extent = Extent { level: (level - 1).max(LEAF_LEVEL), exponent: exponent.min(level - 1) };
        let windowed = |(part, length)| (part, length, window.of_part(part, level, self.store));
        let parts: Vec<_> = parts_of(level, Length::power_of_two(exponent)).map(windowed).collect();
        let mut quadrants = [self.layered.worker.split(layers[0])?, self.layered.worker.split(layers[1])?];
        // For the earlier and the later half of the time, the quadrants of each square of the window.
        let mut found = [[[EMPTY; 4]; 4]; 2];
        for (turn, &(part, length, part_window)) in parts.iter().enumerate() {
            let faces = quadrants.each_ref().map(|layer| part.take(layer));
            if let Some(part_window) = part_window {
                let histories = deeper(level, || self.histories(faces, level - 1, part_extent.exponent, part_window))?;
                let places = if level > LEAF_LEVEL { quarters(part) } else { [0, 1, 2, 3].map(|square| (square, 0)) };
                for (history, (square, quadrant)) in histories.into_iter().zip(places) {
                    self.unite(&mut found[part.t][square][quadrant], history, part_extent)?;
                }
            }
            if parts[turn + 1..].iter().any(|(later, _, window)| window.is_some() && later.depends_on(part)) {
                let results = self.layered.solve(faces, level - 1, length)?;
                part.put(&mut quadrants[0], results[0]);
                part.put(&mut quadrants[1], results[1]);
            }
        }
        let mut histories = [EMPTY; 4];
        for (square, history) in histories.iter_mut().enumerate() {
            let mut whole = |parts: [Id; 4]| if level > LEAF_LEVEL { self.store.join(parts) } else { Ok(parts[0]) };
            let halves = [whole(found[0][square])?, whole(found[1][square])?];
            let extent = Extent { level: level.max(LEAF_LEVEL), exponent };
            *history = if exponent == level { self.store.concatenate(halves, extent)? } else { halves[0] };
        }
        Ok(histories)
    }

    fn of_leaf(&mut self, layers: [Cube; 2], window: Window) -> Result<[Id; 4], Halt> {
        let worker = &mut *self.layered.worker;
        let cube =
            if layers.contains(&EMPTY_CUBE) { layers[0].max(layers[1]) } else { worker.union_of_leaves(layers)? };
        let tops = worker.tops_of_leaf(self.kernel, cube)?;
        let mut frames = Vec::new();
        for (generation, top) in (0..).zip(tops.chunks_exact(self.kernel.face_words()[0])) {
            let mut cells = EMPTY_LEAF;
            self.kernel.paste_top(top, 0, 0, &mut cells);
            frames.push(self.frame(
                &cells,
                (window.corner.0 - generation, window.corner.1 - generation),
                window.masks,
            )?);
        }
        self.layered.worker.count(costs::HISTORY_FRAME * frames.len() as u64)?;
        let mut histories = [EMPTY; 4];
        for (square, history) in histories.iter_mut().enumerate() {
            *history = self.store.history_of_leaves(frames.iter().map(|frame| frame[square]).collect())?;
        }
        Ok(histories)
    }

    /// The four leaves of a window, with these cells from this corner on.
    fn frame(&mut self, cells: &[LeafPlane], (left, top): (i64, i64), masks: [Id; 4]) -> Result<[Id; 4]> {
        let side = 1 << self.kernel.leaf_level();
        let mut leaves = [EMPTY; 4];
        for ((leaf, mask), (east, south)) in
            leaves.iter_mut().zip(masks).zip(QUADRANTS).filter(|((_, mask), _)| *mask != EMPTY)
        {
            let first_row = top - LEAF_SIDE * south;
            *leaf = self.store.make_leaf(|store, plane| {
                let mut rows = [0; 32];
                for y in first_row.max(0)..(first_row + side).min(LEAF_SIDE) {
                    let row = u64::from(cells[plane][(y - first_row) as usize]) << left >> (LEAF_SIDE * east);
                    rows[y as usize] = row as u32 & store.leaf(mask)[0][y as usize];
                }
                rows
            })?;
        }
        Ok(leaves)
    }
}

impl Step<'_, '_> {
    /// The region's history in the step that has just been solved. Its length is a power of two.
    pub fn history(
        &mut self,
        kernel: &dyn CubeKernel,
        layering: Layering<'_>,
        recorder: &mut Recorder<'_>,
    ) -> Result<Id, StepError> {
        let (level, exponent) = (self.layers[0].level, self.context.attempt.length.exponent);
        debug_assert_eq!(kernel.radius(), 1, "a wider rule would need a wider window");
        let mut tops = self.import(level, |_, [first, second]| vec![first.root, second.root])?;
        self.solve(&mut tops, |tops, job, faces| {
            let name = recorder.name_for(Numbering::Faces(job.renumberings));
            let worker = &mut Worker::new(job, faces.writer(), &|| ());
            let mut fold_into = |histories: &mut Histories| {
                let window = Window::new([EMPTY, EMPTY, EMPTY, histories.mask_at(level)?]);
                let layers = [tops[0], tops[1]].map(|top| [top, Face::EMPTY, Face::EMPTY]);
                let mut fold =
                    Fold { layered: Layered::new(worker, layering), kernel, store: &mut histories.store, name };
                let [.., history] = fold.histories(layers, level, exponent, window)?;
                Ok(histories.resized(history, level)?)
            };
            Halt::sorted(fold_into(recorder.histories))
        })?
    }
}
