//! Zoomed out: shades each pixel by the density of the cells under it. Under a rule with colours of its own, a
//! pixel shows a common state among them instead.
//!
//! Cells come in *units*, the tree's squares that are just no larger than a pixel. Each unit is spread over the pixels
//! that it overlaps.

use std::ops::Range;

use super::camera::Camera;
use super::image::{Scheme, ink};
use crate::cells::{LeafPlane, occupied, states_in_row};

/// Keeps a pixel's density above zero, however far out the zoom.
const FAINTEST: f64 = 1e-300;
/// So many pixels are enough to tell the range of a picture's densities.
const MOST_SAMPLED: usize = 50_000;

pub(super) struct Canvas {
    /// The level of a unit.
    pub unit: u32,
    size: [usize; 2],
    /// The side of a unit, in pixels.
    step: [f64; 2],
    density: Vec<f64>,
    /// The pixels whose density is not zero. Most pictures of huge patterns are nearly empty.
    occupied: Vec<u32>,
    /// If states are shown: for each pixel, the most that one unit has added to it, and the state of that unit.
    states: Option<Vec<(f64, u8)>>,
}

/// The commonest state other than 0 in part of a leaf.
pub(super) fn commonest_state(leaf: &[LeafPlane], rows: Range<usize>, columns: u32) -> u8 {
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

impl Canvas {
    pub fn new(camera: &Camera, shows_states: bool) -> Self {
        let axes = camera.axes.each_ref();
        let unit = axes[0].scale.min(axes[1].scale) as u32;
        let size = axes.map(|axis| axis.pixels as usize);
        let pixels = size[0] * size[1];
        Self {
            unit,
            size,
            step: axes.map(|axis| (f64::from(unit) - axis.scale).exp2()),
            density: vec![0.0; pixels],
            occupied: Vec::with_capacity(pixels),
            states: shows_states.then(|| vec![(0.0, 0); pixels]),
        }
    }

    pub fn shows_states(&self) -> bool {
        self.states.is_some()
    }

    /// Whether the picture meets a square of this side. Here and below, a place counts units from the picture's corner.
    pub fn meets(&self, place: [i64; 2], side: i64) -> bool {
        (0..2).all(|axis| place[axis] + side > 0 && (place[axis] as f64 * self.step[axis]) < self.size[axis] as f64)
    }

    /// Adds a unit, or a part of one, that fills this share of it.
    pub fn deposit(&mut self, place: [i64; 2], density: f64, state: u8) {
        let [columns, rows] = [0, 1].map(|axis| {
            let start = place[axis] as f64 * self.step[axis];
            let share = (start.floor() + 1.0 - start).min(self.step[axis]);
            [(start.floor() as usize, share), (start.floor() as usize + 1, self.step[axis] - share)]
        });
        for ((x, width), (y, height)) in columns.into_iter().flat_map(|column| rows.map(|row| (column, row))) {
            if place[0] >= 0 && place[1] >= 0 && x < self.size[0] && y < self.size[1] && width * height > 1e-9 {
                let (pixel, added) = (y * self.size[0] + x, (density * width * height).max(FAINTEST));
                if self.density[pixel] == 0.0 {
                    self.occupied.push(pixel as u32);
                }
                self.density[pixel] += added;
                if let Some(states) = self.states.as_mut().filter(|states| added > states[pixel].0) {
                    states[pixel] = (added, state);
                }
            }
        }
    }

    /// Adds the units of a leaf, which is at least as large as one.
    pub fn deposit_leaf(&mut self, [x, y]: [i64; 2], leaf: &[LeafPlane]) {
        let cells = 1 << self.unit;
        let rows: [u32; 32] = std::array::from_fn(|row| occupied(leaf, row));
        for (row, band) in (0..).zip(rows.chunks(cells)) {
            let mut columns = band.iter().fold(0, |all, row| all | row);
            while columns != 0 {
                let column = columns.trailing_zeros() >> self.unit;
                let mask = u32::MAX >> (32 - cells) << (column << self.unit);
                let count: u32 = band.iter().map(|row| (row & mask).count_ones()).sum();
                let rows = row as usize * cells..(row as usize + 1) * cells;
                let state = if self.shows_states() { commonest_state(leaf, rows, mask) } else { 1 };
                self.deposit([x + i64::from(column), y + row], f64::from(count) / (cells * cells) as f64, state);
                columns &= !mask;
            }
        }
    }

    pub fn shade(self, scheme: &Scheme, inks: &mut [u8]) {
        let occupied = self.occupied.iter().map(|&pixel| pixel as usize);
        if let Some(states) = self.states {
            for pixel in occupied {
                let (_, state) = states[pixel];
                inks[pixel] = scheme.inks[usize::from(state)];
            }
            return;
        }
        // The ramp spans the densities in this picture, on a log scale, so that structure always shows.
        let sampled = occupied.clone().step_by(occupied.len() / MOST_SAMPLED + 1);
        let mut sample: Vec<f64> = sampled.map(|pixel| self.density[pixel].log2()).collect();
        sample.sort_unstable_by(f64::total_cmp);
        let Some(&high) = sample.get(sample.len() * 199 / 200) else { return };
        // The headroom keeps an even field from glaring.
        let (low, high) = (sample[sample.len() / 20].min(high - 2.0), high + 1.0);
        for pixel in occupied {
            inks[pixel] = ink::along(ink::DENSITY, ((self.density[pixel].log2() - low) / (high - low)) as f32);
        }
    }
}
