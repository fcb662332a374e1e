//! Which cells a picture shows, and how large.

use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::tree::MAX_LEVEL;

pub(super) const MAX_SIDE: u32 = 16_384;
/// Positions are kept in units of 2^-FRACTION cells.
const FRACTION: u32 = 16;
/// The most pixels for a cell's side: when asked, and when fitting.
const CLOSEST: f64 = -8.0;
const CLOSEST_FIT: f64 = -5.0;
/// The most by which one axis is stretched, as a power of two.
const MOST_STRETCH: f64 = 5.0;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Axis {
    centre: Int,
    pub pixels: u32,
    /// The base-2 logarithm of the cells in a pixel. Below 0, a cell is a whole number of pixels.
    pub scale: f64,
    /// The cell at which the tree's squares start: 0 for x, 1 for y.
    phase: u8,
}

impl Axis {
    /// The pixels in a cell's side, when that is at least one.
    pub fn cell_pixels(&self) -> i64 {
        (-self.scale).exp2().round().max(1.0) as i64
    }

    /// A distance in pixels, in position units.
    fn span(&self, pixels: f64) -> Int {
        let whole = self.scale.max(0.0).floor();
        let cells = if self.scale < 0.0 { 1.0 / self.cell_pixels() as f64 } else { (self.scale - whole).exp2() };
        Int::scaled(pixels * cells, whole as u32 + FRACTION)
    }

    /// The first cell in view, and how many of its pixels are cut off.
    pub fn start(&self) -> (Int, i64) {
        let edge = &self.centre - self.span(f64::from(self.pixels) / 2.0);
        if self.scale > 0.0 {
            // Pixels start on the tree's squares, so that at a power of two each is exactly one.
            let level = self.scale as u32;
            return (((((edge >> FRACTION) - self.phase) >> level) << level) + self.phase, 0);
        }
        let pixel = (edge * self.cell_pixels() + (1 << (FRACTION - 1))) >> FRACTION;
        let cut = pixel.modulo(self.cell_pixels() as u64) as i64;
        ((pixel - cut) / self.cell_pixels(), cut)
    }

    /// How far the centre is past the start of a cell, in squares of this level.
    fn squares_to_centre(&self, cell: &Int, level: u32) -> f64 {
        ((&self.centre - (cell << FRACTION)) >> level).to_f64() / f64::from(1 << FRACTION)
    }

    pub fn cells_to_centre(&self, cell: &Int) -> f64 {
        self.squares_to_centre(cell, 0)
    }

    /// Where the centre is in the picture, if a pixel has at least a cell.
    pub fn pixels_to_centre(&self) -> f64 {
        self.squares_to_centre(&self.start().0, self.scale as u32) / self.scale.fract().exp2()
    }

    /// The first cell under a pixel.
    pub fn cell_at(&self, pixel: i64) -> Int {
        let (start, cut) = self.start();
        if self.scale > 0.0 {
            start + (self.span(pixel as f64) >> FRACTION)
        } else {
            start + (pixel + cut).div_euclid(self.cell_pixels())
        }
    }

    /// The first pixel of a cell, pulled in to just outside the picture.
    pub fn pixel_of(&self, cell: &Int) -> i64 {
        let (start, cut) = self.start();
        let whole = self.scale.max(0.0) as u32;
        let distance = ((cell - start) >> whole).clamped(-1 << 30, 1 << 30);
        let pixel = if self.scale > 0.0 {
            (distance as f64 / self.scale.fract().exp2()).floor() as i64
        } else {
            distance * self.cell_pixels() - cut
        };
        pixel.clamp(-2, i64::from(self.pixels) + 2)
    }
}

/// A view of the plane: a size in pixels, a centre and a zoom. Any scale and place will do.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    pub(super) axes: [Axis; 2],
}

/// The closest scale at which `cells` fit in `pixels`.
fn fitting(cells: &Int, pixels: u32) -> f64 {
    let scale = cells.max(&1.into()).log2() - f64::from(pixels).log2();
    if scale > 0.0 { scale } else { -((-scale).exp2() + 1e-9).floor().log2() }
}

impl Camera {
    /// Shows all of `area`, as large as fits in a picture of this size. A side has from 1 to 16,384
    /// pixels. Cells are square, and a whole number of pixels if they are at least one.
    pub fn fit(area: &Rect, width: u32, height: u32) -> Result<Self> {
        if !(1..=MAX_SIDE).contains(&width) || !(1..=MAX_SIDE).contains(&height) {
            return Err(Error::invalid(format!("a picture's sides must be from 1 to {MAX_SIDE} pixels")));
        }
        let mut scale = fitting(&area.width, width).max(fitting(&area.height, height));
        if scale > 0.0 {
            // Leave a pixel on each side for the alignment to the tree.
            scale = fitting(&area.width, width.max(3) - 2).max(fitting(&area.height, height.max(3) - 2));
        }
        let axis = |pixels: u32, phase: u8| Axis { centre: Int::ZERO, pixels, scale: scale.max(CLOSEST), phase };
        Ok(Self { axes: [axis(width, 0), axis(height, 1)] }.centred_on(area))
    }

    /// Like [`fit`](Self::fit), but leaves a margin and takes only as much of the size as suits the
    /// area's shape. A very long, thin area is stretched across, by up to 32 times.
    pub fn frame(area: &Rect, most_width: u32, most_height: u32) -> Result<Self> {
        Self::fit(area, most_width, most_height)?;
        let margin = most_width.min(most_height) / 16;
        let padded = area.grown(&1.into());
        let mut camera = Self::fit(&padded, most_width - margin, most_height - margin)?;
        for (axis, cells) in camera.axes.iter_mut().zip([&padded.width, &padded.height]) {
            let (most, scale) = (axis.pixels + margin, axis.scale.max(CLOSEST_FIT));
            let stretch = (f64::from(most) / 4.0).log2() - (cells.log2() - scale);
            axis.scale =
                if stretch > 2.0 && scale > 1.0 { (scale - stretch.min(MOST_STRETCH)).max(0.01) } else { scale };
            axis.pixels = ((cells.log2() - axis.scale).exp2().ceil() as u32 + margin).clamp(most.div_ceil(8), most);
        }
        Ok(camera)
    }

    /// The same view, with the middle of `area` in its middle.
    pub fn centred_on(mut self, area: &Rect) -> Self {
        self.axes[0].centre = (&area.left + area.right()) << (FRACTION - 1);
        self.axes[1].centre = (&area.top + area.bottom()) << (FRACTION - 1);
        self
    }

    /// The same view at 2^`zoom` pixels for a cell's side: 3 is 8 pixels a cell, and -10 is 1,024
    /// cells a pixel. Cells are rounded to whole pixels, up to 256.
    pub fn with_zoom(mut self, zoom: f64) -> Self {
        let scale = if zoom.is_nan() { 0.0 } else { (-zoom).clamp(CLOSEST, MAX_LEVEL.into()) };
        for axis in &mut self.axes {
            axis.scale = if scale < 0.0 { -(-scale).exp2().round().log2() } else { scale };
        }
        self
    }

    /// The same view, moved by this many pixels.
    pub fn panned(mut self, right: i32, down: i32) -> Self {
        for (axis, pixels) in self.axes.iter_mut().zip([right, down]) {
            axis.centre += axis.span(pixels.into());
        }
        self
    }

    /// The same zoom and size, with this pixel at the top left. Pixels count from the corner of the cell (0, 0), or
    /// when zoomed out from that of (0, 1), where the squares of the tree start.
    pub fn scrolled_to(mut self, pixel: impl Into<Point>) -> Self {
        let Point { x, y } = pixel.into();
        for (axis, pixel) in self.axes.iter_mut().zip([x, y]) {
            let edge = if axis.scale > 0.0 {
                pixel * axis.span(1.0) + (Int::from(axis.phase) << FRACTION)
            } else {
                (pixel << FRACTION) / axis.cell_pixels()
            };
            axis.centre = edge + axis.span(f64::from(axis.pixels) / 2.0);
        }
        self
    }

    /// The same centre and zoom in a picture of another size, pulled into the range allowed.
    pub fn resized(mut self, width: u32, height: u32) -> Self {
        for (axis, pixels) in self.axes.iter_mut().zip([width, height]) {
            axis.pixels = pixels.clamp(1, MAX_SIDE);
        }
        self
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.axes[0].pixels, self.axes[1].pixels)
    }

    /// The zoom across and down, as [`with_zoom`](Self::with_zoom) takes it. The two differ only
    /// where [`frame`](Self::frame) has stretched an area.
    pub fn zoom(&self) -> (f64, f64) {
        (-self.axes[0].scale, -self.axes[1].scale)
    }

    /// Whether a pixel has more than one cell.
    pub(crate) fn is_zoomed_out(&self) -> bool {
        self.axes[0].scale > 0.0
    }

    /// A rectangle around every cell that can affect the picture.
    pub(crate) fn covered(&self) -> Rect {
        // A square of the tree is drawn whole, and may reach a pixel's width past the last pixel.
        let [(left, right), (top, bottom)] =
            self.axes.each_ref().map(|axis| (axis.cell_at(0), axis.cell_at(i64::from(axis.pixels) + 2) + 1));
        Rect::new(&left, &top, right - &left, bottom - &top)
    }

    /// The cell under a pixel, or the top left one of those under it.
    pub fn cell_at(&self, x: u32, y: u32) -> Point {
        Point { x: self.axes[0].cell_at(x.into()), y: self.axes[1].cell_at(y.into()) }
    }
}
