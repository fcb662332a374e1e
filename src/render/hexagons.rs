//! Cells as hexagons, each row half a cell to the left of the one above it.
//!
//! A camera's centre is still a place among the cells, and its zoom is the distance between neighbours. The cells are
//! first drawn as squares, and each pixel then takes the ink of the square that stands for its hexagon.

use super::camera::{Camera, MAX_SIDE};
use super::image::{GRID_FROM, Image, ink};
use crate::geometry::Rect;

/// The distance between rows, which is the sine of 60 degrees.
pub(super) const ROW_HEIGHT: f64 = 0.866_025_403_784_438_6;
/// The pixels that the picture of squares has to spare.
const SPARE_PIXELS: f64 = 6.0;

/// A rectangle with the same centre, whose squares take as much room as the area's hexagons.
pub(super) fn room_for(area: &Rect) -> Rect {
    // A sixteenth on each side is just under what rows lose by nesting.
    let (wider, lower) = ((&area.height + 2) / 4, (&area.height - 1) / 16 - 1);
    Rect::new(&area.left - &wider, &area.top + &lower, &area.width + wider * 2, &area.height - lower * 2)
}

impl Camera {
    /// A camera that shows as squares, of at most a pixel, all the cells that this one shows as hexagons.
    pub(crate) fn for_squares(&self) -> Self {
        let [across, down] = &self.axes;
        let rows = f64::from(down.pixels) / ROW_HEIGHT;
        let columns = f64::from(across.pixels) + rows / 2.0 * (down.scale - across.scale).exp2();
        let coarser = (columns.max(rows) / (f64::from(MAX_SIDE) - SPARE_PIXELS)).log2().max(0.0);
        let mut squares = self.clone();
        for (axis, pixels) in squares.axes.iter_mut().zip([columns, rows]) {
            let scale = (axis.scale + coarser).max(0.0);
            axis.pixels = (pixels * (axis.scale - scale).exp2() + SPARE_PIXELS) as u32;
            axis.scale = scale;
        }
        squares
    }
}

/// The hexagon that holds a point, which is given in cells. Also how far out the point lies, from 0 to a half.
fn hexagon_at(x: f64, y: f64) -> ([f64; 2], f64) {
    let candidate = |row: f64| {
        let down = y - (row + 0.5);
        let along = x - down / 2.0;
        let across = (along - along.floor() - 0.5).abs();
        ([along.floor(), row], across.max(across / 2.0 + down.abs() * ROW_HEIGHT * ROW_HEIGHT))
    };
    let [upper, lower] = [(y - 0.5).floor(), (y + 0.5).floor()].map(candidate);
    if upper.1 <= lower.1 { upper } else { lower }
}

impl Image {
    /// What `camera` sees as hexagons, given that this is the picture of its [squares](Camera::for_squares).
    pub(crate) fn as_hexagons(&self, camera: &Camera) -> Self {
        let squares = camera.for_squares();
        let [across, down] = camera.axes.each_ref();
        let [centre_x, centre_y] = squares.axes.each_ref().map(|axis| axis.pixels_to_centre());
        // From the camera's pixels to those of the squares.
        let [step_x, step_y] = [0, 1].map(|axis| (camera.axes[axis].scale - squares.axes[axis].scale).exp2());
        let slant = (squares.axes[1].scale - squares.axes[0].scale).exp2() / 2.0;
        let has_lines = across.cell_pixels() >= GRID_FROM;
        let mut inks = Vec::with_capacity(across.pixels as usize * down.pixels as usize);
        for row in 0..down.pixels {
            let y = (f64::from(row) + 0.5 - f64::from(down.pixels) / 2.0) * step_y / ROW_HEIGHT;
            for column in 0..across.pixels {
                let x = (f64::from(column) + 0.5 - f64::from(across.pixels) / 2.0) * step_x + slant * y;
                let ([x, y], outwards) = hexagon_at(centre_x + x, centre_y + y);
                let ink = self.ink(x as u32, y as u32);
                let is_line = has_lines && outwards > (1.0 - step_x) / 2.0 && ink != ink::OUTSIDE;
                inks.push(if is_line { ink::GRID_LINE } else { ink });
            }
        }
        Self { width: across.pixels, height: down.pixels, inks, palette: self.palette }
    }
}
