//! Small patterns as SVG, with a shape for each cell.

use std::collections::BTreeMap;
use std::io::Write;

use super::camera::Camera;
use super::hexagons::ROW_HEIGHT;
use super::image::{Style, ink};
use crate::error::{Error, Result};
use crate::rule::Rgb;
use crate::tree::{Runs, View};

/// More cells make a file that programs are slow to open.
const MOST_CELLS: usize = 200_000;
/// Viewers keep positions in single precision.
const POSITION_BITS: u32 = 20;
/// From a cell's centre, round a shape that leaves a gap of a tenth of a cell.
const SQUARE: &str = "m-.45-.45h.9v.9h-.9z";
const HEXAGON: &str = "m0-.52 .45.26v.52l-.45.26-.45-.26v-.52z";

fn colour([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub(crate) fn write_svg(view: View<'_>, camera: &Camera, style: Style<'_>, output: &mut dyn Write) -> Result<()> {
    let too_large = || {
        Error::too_large(format!(
            "an SVG shows up to {MOST_CELLS} cells, within 2^{POSITION_BITS} on a side; choose a region, or write a PNG"
        ))
    };
    let area = if style.has_hexagons { camera.for_squares().covered() } else { camera.covered() };
    if area.side_bits() > POSITION_BITS {
        return Err(too_large());
    }
    let [centre_x, centre_y] = [camera.axes[0].cells_to_centre(&area.left), camera.axes[1].cells_to_centre(&area.top)];
    let point = |x: f64, y: f64| {
        let (x, y) = (x - centre_x, y - centre_y);
        if style.has_hexagons { format!("{:.3} {:.3}", x - y / 2.0, y * ROW_HEIGHT) } else { format!("{x} {y}") }
    };
    let mut paths = BTreeMap::<u8, String>::new();
    for (count, (cell, state)) in Runs::new(view.store, view.tree, &area).cells().enumerate() {
        if count == MOST_CELLS {
            return Err(too_large());
        }
        let centre = point((cell.x - &area.left).to_f64() + 0.5, (cell.y - &area.top).to_f64() + 0.5);
        *paths.entry(state).or_default() +=
            &format!("\nM{centre}{}", if style.has_hexagons { HEXAGON } else { SQUARE });
    }

    let scheme = style.scheme(&view.metadata.rule);
    let of_ink = |ink: u8| colour(scheme.palette[usize::from(ink)]);
    let ((width, height), (across, down)) = (camera.size(), camera.zoom());
    writeln!(
        output,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    )?;
    writeln!(output, r#"<rect width="{width}" height="{height}" fill="{}"/>"#, of_ink(ink::BACKGROUND))?;
    let [middle_x, middle_y] = [width, height].map(|side| f64::from(side) / 2.0);
    writeln!(output, r#"<g transform="translate({middle_x} {middle_y}) scale({} {})">"#, across.exp2(), down.exp2())?;
    if let Some(grid) = view.metadata.rule.grid {
        let shown = area.grown(&1.into());
        let grid = grid.around(&shown).intersection(&shown);
        let [left, right] = [&grid.left, &grid.right()].map(|x| (x - &area.left).to_f64());
        let [top, bottom] = [&grid.top, &grid.bottom()].map(|y| (y - &area.top).to_f64());
        let corners = [point(left, top), point(right, top), point(right, bottom), point(left, bottom)].join(" ");
        let stroke = of_ink(ink::OUTLINE);
        writeln!(
            output,
            r#"<polygon points="{corners}" fill="none" stroke="{stroke}" vector-effect="non-scaling-stroke"/>"#
        )?;
    }
    for (state, path) in paths {
        writeln!(output, r#"<path fill="{}" d="{path}"/>"#, of_ink(scheme.inks[usize::from(state)]))?;
    }
    Ok(writeln!(output, "</g>\n</svg>")?)
}
