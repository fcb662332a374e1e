//! Pixels from a pattern, in time that follows the pixels rather than the cells.

mod camera;
mod density;
#[cfg(feature = "image")]
mod encode;
mod hexagons;
mod image;
#[cfg(feature = "image")]
mod picture;
#[cfg(feature = "image")]
mod svg;
mod units;
mod weights;

pub use camera::Camera;
use density::Canvas;
#[cfg(feature = "image")]
pub use encode::GifWriter;
pub(crate) use image::Style;
use image::{GRID_FROM, Scheme, ink};
pub use image::{Image, Theme};
#[cfg(feature = "image")]
pub use picture::{Motion, Picture, PictureFormat};
#[cfg(feature = "image")]
pub(crate) use svg::write_svg;
pub(crate) use weights::Weights;

use crate::geometry::Rect;
use crate::rule::{Grid, Rule};
use crate::tree::{LooseTiles, Runs, View};

/// The memory that [`render`] takes for its pixels: an ink for each, and when zoomed out also a density, a
/// place in a list and perhaps a state.
#[cfg(feature = "image")]
pub(crate) fn bytes_to_draw(camera: &Camera, rule: &Rule, style: Style<'_>, zooms_out: bool) -> usize {
    let (width, height) = camera.size();
    let pixels = width as usize * height as usize;
    if style.has_hexagons {
        return pixels + bytes_to_draw(&camera.for_squares(), rule, Style { has_hexagons: false, ..style }, zooms_out);
    }
    let mut per_pixel = 1;
    if zooms_out || camera.is_zoomed_out() {
        per_pixel +=
            size_of::<f64>() + size_of::<u32>() + usize::from(style.shows_states(rule)) * size_of::<(f64, u8)>();
    }
    pixels.saturating_mul(per_pixel)
}

/// Draws the cells as squares.
pub(crate) fn render(view: View<'_>, camera: &Camera, style: Style<'_>, weights: &mut Weights) -> Image {
    let rule = &view.metadata.rule;
    if camera.is_zoomed_out() {
        return shaded(rule, camera, style, |canvas| units::deposit_tree(view, camera, weights, canvas));
    }
    image_of(rule, camera, style, |scheme, inks| draw_cells(view, camera, scheme, inks))
}

/// The same for tiles, with a camera that is zoomed out.
pub(crate) fn render_tiles(tiles: &LooseTiles<'_>, rule: &Rule, camera: &Camera, style: Style<'_>) -> Image {
    shaded(rule, camera, style, |canvas| units::deposit_tiles(tiles, camera, canvas))
}

fn shaded(rule: &Rule, camera: &Camera, style: Style<'_>, deposit: impl FnOnce(&mut Canvas)) -> Image {
    let mut canvas = Canvas::new(camera, style.shows_states(rule));
    deposit(&mut canvas);
    image_of(rule, camera, style, |scheme, inks| canvas.shade(scheme, inks))
}

fn image_of(rule: &Rule, camera: &Camera, style: Style<'_>, draw: impl FnOnce(&Scheme, &mut [u8])) -> Image {
    let (width, height) = camera.size();
    let mut inks = vec![ink::BACKGROUND; width as usize * height as usize];
    let scheme = style.scheme(rule);
    draw(&scheme, &mut inks);
    if let Some(grid) = &rule.grid {
        draw_outline(grid, camera, &mut inks);
    }
    Image { width, height, inks, palette: scheme.palette }
}

fn draw_cells(view: View<'_>, camera: &Camera, scheme: &Scheme, inks: &mut [u8]) {
    let [(left, cut_x), (top, cut_y)] = camera.axes.each_ref().map(camera::Axis::start);
    let [width, height] = camera.axes.each_ref().map(|axis| i64::from(axis.pixels));
    let side = camera.axes[0].cell_pixels();
    let area = Rect::new(&left, &top, (width + cut_x) / side + 1, (height + cut_y) / side + 1);
    for run in Runs::new(view.store, view.tree, &area) {
        let ink = scheme.inks[usize::from(run.state)];
        let (x, y) =
            ((run.x - &left).clamped(0, 1 << 20) * side - cut_x, (run.y - &top).clamped(0, 1 << 20) * side - cut_y);
        let columns = x.clamp(0, width) as usize..(x + run.length.clamped(0, 1 << 20) * side).clamp(0, width) as usize;
        for row in y.max(0)..height.min(y + side) {
            inks[(row * width) as usize..][columns.clone()].fill(ink);
        }
    }
    if side < GRID_FROM {
        return;
    }
    for (y, row) in (cut_y..).zip(inks.chunks_exact_mut(width as usize)) {
        if y % side == side - 1 {
            row.fill(ink::GRID_LINE);
        }
        for ink in row.iter_mut().skip((side - 1 - cut_x) as usize).step_by(side as usize) {
            *ink = ink::GRID_LINE;
        }
    }
}

fn draw_outline(grid: &Grid, camera: &Camera, inks: &mut [u8]) {
    // The pixels just outside the grid on each axis.
    let [columns, rows] = [(grid.x, &camera.axes[0]), (grid.y, &camera.axes[1])].map(|(side, axis)| match side.size {
        0 => -1..=i64::MAX,
        size => {
            axis.pixel_of(&side.start().into()) - 1
                ..=axis.pixel_of(&(side.start() + size).into()) + i64::from(axis.scale > 0.0)
        }
    });
    for (y, row) in (0..).zip(inks.chunks_exact_mut(camera.size().0 as usize)) {
        for (x, ink) in (0..).zip(row).filter(|pixel| *pixel.1 < ink::ALIVE) {
            if !columns.contains(&x) || !rows.contains(&y) {
                *ink = ink::OUTSIDE;
            } else if [columns.start(), columns.end()].contains(&&x) || [rows.start(), rows.end()].contains(&&y) {
                *ink = ink::OUTLINE;
            }
        }
    }
}
