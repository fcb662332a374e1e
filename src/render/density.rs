//! Zoomed out: shades each pixel by the density of the cells under it. Under a rule with colours of its own, a
//! pixel shows a common state among them instead.
//!
//! The walk stops at *units*, the tree's squares that are just no larger than a pixel, so its cost
//! follows the pixels. Each unit is spread over the pixels that it overlaps.

use std::ops::Range;

use super::camera::Camera;
use super::image::{Scheme, ink};
use super::weights::Weights;
use crate::cells::{LeafPlane, occupied, states_in_row};
use crate::number::Int;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{LEAF_LEVEL, Memo, View};

/// Keeps a pixel's density above zero, however far out the zoom.
const FAINTEST: f64 = 1e-300;

struct Canvas<'a> {
    store: &'a Store,
    unit: u32,
    size: [usize; 2],
    /// The side of a unit, in pixels.
    step: [f64; 2],
    density: Vec<f64>,
    weights: &'a mut Weights,
    /// If states are shown: for each pixel, the most that one unit has added to it, and the state of that unit.
    states: Option<Vec<(f64, u8)>>,
    square_states: Memo<u32>,
}

/// The commonest state other than 0 in part of a leaf.
fn commonest_state(leaf: &[LeafPlane], rows: Range<usize>, columns: u32) -> u8 {
    let mut counts = [0u16; 256];
    let mut commonest = 0;
    for (state, cells) in rows.flat_map(|y| states_in_row(leaf, y, columns)) {
        counts[usize::from(state)] += cells as u16;
        if counts[usize::from(state)] > counts[usize::from(commonest)] {
            commonest = state;
        }
    }
    commonest
}

impl Canvas<'_> {
    /// The commonest state in the leaf to which the fullest quadrants of a square lead.
    fn state_of_square(&mut self, mut id: Id, level: u32) -> u8 {
        for level in (LEAF_LEVEL..level).rev() {
            let children = self.store.children(id).map(|child| (self.weights.of(self.store, child, level), child));
            id = children.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(id, |fullest| fullest.1);
        }
        let find = || commonest_state(self.store.leaf(id), 0..32, u32::MAX).into();
        self.square_states.get(id).unwrap_or_else(|| self.square_states.insert(id, find())) as u8
    }

    fn deposit(&mut self, place: [i64; 2], density: f64, state: u8) {
        let [columns, rows] = [0, 1].map(|axis| {
            let start = place[axis] as f64 * self.step[axis];
            let share = (start.floor() + 1.0 - start).min(self.step[axis]);
            [(start.floor() as usize, share), (start.floor() as usize + 1, self.step[axis] - share)]
        });
        for ((x, width), (y, height)) in columns.into_iter().flat_map(|column| rows.map(|row| (column, row))) {
            if place[0] >= 0 && place[1] >= 0 && x < self.size[0] && y < self.size[1] && width * height > 1e-9 {
                let (pixel, added) = (y * self.size[0] + x, (density * width * height).max(FAINTEST));
                self.density[pixel] += added;
                if let Some(states) = self.states.as_mut().filter(|states| added > states[pixel].0) {
                    states[pixel] = (added, state);
                }
            }
        }
    }

    /// Draws a square whose corner is this many units from the picture's.
    fn draw(&mut self, id: Id, level: u32, [x, y]: [i64; 2]) {
        let side = 1 << level.saturating_sub(self.unit);
        let visible =
            |start: i64, axis: usize| start + side > 0 && (start as f64 * self.step[axis]) < self.size[axis] as f64;
        if id == EMPTY || !visible(x, 0) || !visible(y, 1) {
            return;
        }
        if level <= self.unit {
            let density = (f64::from(self.weights.of(self.store, id, level)) - 2.0 * f64::from(self.unit)).exp2();
            let state = if self.states.is_some() { self.state_of_square(id, level) } else { 1 };
            self.deposit([x, y], density, state);
        } else if level > LEAF_LEVEL {
            for (quadrant, child) in (0..).zip(self.store.children(id)) {
                self.draw(child, level - 1, [x + quadrant % 2 * side / 2, y + quadrant / 2 * side / 2]);
            }
        } else {
            let cells = 1 << self.unit;
            let rows: [u32; 32] = std::array::from_fn(|row| occupied(self.store.leaf(id), row));
            for (row, band) in (0..).zip(rows.chunks(cells)) {
                let mut columns = band.iter().fold(0, |all, row| all | row);
                while columns != 0 {
                    let column = columns.trailing_zeros() >> self.unit;
                    let mask = ((1 << cells) - 1) << (column << self.unit);
                    let count: u32 = band.iter().map(|row| (row & mask).count_ones()).sum();
                    let rows = row as usize * cells..(row as usize + 1) * cells;
                    let state =
                        if self.states.is_some() { commonest_state(self.store.leaf(id), rows, mask) } else { 1 };
                    self.deposit([x + i64::from(column), y + row], f64::from(count) / (cells * cells) as f64, state);
                    columns &= !mask;
                }
            }
        }
    }
}

/// With a scheme, it shows states.
pub(super) fn draw(view: View<'_>, camera: &Camera, scheme: Option<&Scheme>, weights: &mut Weights, inks: &mut [u8]) {
    weights.follow(view.store);
    let axes = camera.axes.each_ref();
    let unit = axes[0].scale.min(axes[1].scale) as u32;
    let mut canvas = Canvas {
        store: view.store,
        unit,
        size: axes.map(|axis| axis.pixels as usize),
        step: axes.map(|axis| (f64::from(unit) - axis.scale).exp2()),
        density: vec![0.0; inks.len()],
        weights,
        states: scheme.map(|_| vec![(0.0, 0); inks.len()]),
        square_states: Memo::new(view.store),
    };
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
        canvas.draw(id, level, place.map(|start| (start >> unit).clamped(-1 << 50, 1 << 50)));
    }

    if let Some((scheme, states)) = scheme.zip(canvas.states) {
        for (ink, (_, state)) in inks.iter_mut().zip(states) {
            *ink = scheme.inks[usize::from(state)];
        }
        return;
    }
    // The ramp spans the densities in this picture, on a log scale, so that structure always shows.
    let occupied = || canvas.density.iter().filter(|&&density| density > 0.0);
    let mut sample: Vec<f64> =
        occupied().step_by(occupied().count() / 50_000 + 1).map(|density| density.log2()).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let Some(&high) = sample.get(sample.len() * 199 / 200) else { return };
    // The headroom keeps an even field from glaring.
    let (low, high) = (sample[sample.len() / 20].min(high - 2.0), high + 1.0);
    for (ink, density) in inks.iter_mut().zip(&canvas.density).filter(|pixel| *pixel.1 > 0.0) {
        *ink = ink::along(ink::DENSITY, ((density.log2() - low) / (high - low)) as f32);
    }
}
