//! Finds the [units](super::density) of a picture in a tree or in tiles.

use super::camera::Camera;
use super::density::{Canvas, commonest_state};
use super::weights::Weights;
use crate::cells::EMPTY_LEAF;
use crate::number::Int;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{LEAF_LEVEL, LooseTiles, Memo, QUADRANTS, View};

/// It stops at units, so its cost follows the pixels.
struct Walk<'a> {
    store: &'a Store,
    canvas: &'a mut Canvas,
    weights: &'a mut Weights,
    square_states: Memo<u32>,
}

impl Walk<'_> {
    /// The commonest state in the leaf to which the fullest quadrants of a square lead.
    fn state_of_square(&mut self, mut id: Id, level: u32) -> u8 {
        for level in (LEAF_LEVEL..level).rev() {
            let children = self.store.children(id).map(|child| (self.weights.of(self.store, child, level), child));
            id = children.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(id, |fullest| fullest.1);
        }
        let find = || commonest_state(self.store.leaf(id), 0..32, u32::MAX).into();
        self.square_states.get(id).unwrap_or_else(|| self.square_states.insert(id, find())) as u8
    }

    /// Draws a square whose corner is this many units from the picture's.
    fn draw(&mut self, id: Id, level: u32, [x, y]: [i64; 2]) {
        let unit = self.canvas.unit;
        let side = 1 << level.saturating_sub(unit);
        if id == EMPTY || !self.canvas.meets([x, y], side) {
            return;
        }
        if level <= unit {
            let density = (f64::from(self.weights.of(self.store, id, level)) - 2.0 * f64::from(unit)).exp2();
            let state = if self.canvas.shows_states() { self.state_of_square(id, level) } else { 1 };
            self.canvas.deposit([x, y], density, state);
        } else if level > LEAF_LEVEL {
            for (quadrant, child) in (0..).zip(self.store.children(id)) {
                self.draw(child, level - 1, [x + quadrant % 2 * side / 2, y + quadrant / 2 * side / 2]);
            }
        } else {
            self.canvas.deposit_leaf([x, y], self.store.leaf(id));
        }
    }
}

pub(super) fn deposit_tree(view: View<'_>, camera: &Camera, weights: &mut Weights, canvas: &mut Canvas) {
    weights.follow(view.store);
    let (axes, unit) = (camera.axes.each_ref(), canvas.unit);
    let mut walk = Walk { store: view.store, canvas, weights, square_states: Memo::new(view.store) };
    // Unbounded positions are needed only until the squares in view are small enough for 64 bits.
    // The root is split in any case, since it alone is not aligned to its side.
    let corner = view.tree.corner();
    let mut squares = vec![(view.tree.root, [corner.x - axes[0].start().0, corner.y - axes[1].start().0])];
    let mut level = view.tree.level;
    while level == view.tree.level || level > unit + 40 {
        level -= 1;
        let (side, reach) = (Int::power_of_two(level), Int::power_of_two(unit + 30));
        let children = squares.iter().flat_map(|(id, [x, y])| {
            (0..4)
                .zip(view.store.children(*id))
                .map(|(at, child)| (child, [&side * (at % 2) + x.clone(), &side * (at / 2) + y.clone()]))
                .collect::<Vec<_>>()
        });
        squares = children
            .filter(|(id, place)| *id != EMPTY && place.iter().all(|start| start + &side > 0 && *start < reach))
            .collect();
    }
    for (id, place) in squares {
        walk.draw(id, level, place.map(|start| (start >> unit).clamped(-1 << 50, 1 << 50)));
    }
}

/// Tiles lie within 2^60 cells of their origin. So beyond this distance, only the side on which they lie matters.
const FAR: i64 = 1 << 61;

/// Far out, a tile costs only its population, which the engine keeps for those that have not changed.
pub(super) fn deposit_tiles(loose: &LooseTiles<'_>, camera: &Camera, canvas: &mut Canvas) {
    let unit = canvas.unit;
    // For each axis, the edge between units that is nearest to the origin, and the cells from there to the origin.
    let [across, down] =
        [(&loose.origin.x, &camera.axes[0]), (&loose.origin.y, &camera.axes[1])].map(|(origin, axis)| {
            let cells = origin - axis.start().0;
            let edge = (&cells + (Int::power_of_two(unit) >> 1)) >> unit;
            (edge.clamped(-2 * FAR, 2 * FAR), (cells - (edge << unit)).clamped(-FAR, FAR))
        });
    let unit_at = |(edge, rest): (i64, i64), cell: i64| edge + ((rest + cell) >> unit.min(i64::BITS - 1));
    let share_of_cell = (-2.0 * f64::from(unit)).exp2();
    let mut leaf = EMPTY_LEAF;
    for tile in &loose.tiles {
        let (left, top) = tile.corner;
        if unit > LEAF_LEVEL && !canvas.shows_states() {
            canvas.deposit([unit_at(across, left), unit_at(down, top)], f64::from(tile.population) * share_of_cell, 1);
            continue;
        }
        let leaf = &mut leaf[..tile.planes.len()];
        for (x, y) in QUADRANTS.map(|(east, south)| (32 * east, 32 * south)) {
            for (rows, plane) in leaf.iter_mut().zip(tile.planes) {
                *rows = plane.window(x as usize, y as usize);
            }
            let place = [unit_at(across, left + x), unit_at(down, top + y)];
            if unit <= LEAF_LEVEL {
                canvas.deposit_leaf(place, leaf);
            } else if let state @ 1.. = commonest_state(leaf, 0..32, u32::MAX) {
                canvas.deposit(place, f64::from(tile.population) * share_of_cell, state);
            }
        }
    }
}
