//! The totals of a search as a sheet of pictures.

use std::io::{BufWriter, Write};

use super::census::ObjectCount;
use super::search::Search;
use crate::error::Result;
use crate::render::{Picture, PictureFormat, Theme};

/// The side of a picture, the room around it, and the height of a line of its caption, in pixels.
const PICTURE_SIDE: usize = 120;
const GAP: usize = 20;
const LINE_HEIGHT: usize = 14;
const COLUMNS: usize = 8;
const WIDTH: usize = GAP + COLUMNS * (PICTURE_SIDE + GAP);
const ROW_HEIGHT: usize = PICTURE_SIDE + 2 * LINE_HEIGHT + GAP;
/// So many letters fit under a picture.
const LONGEST_CAPTION: usize = 22;
/// A small object is drawn with cells of at most this many pixels.
const LARGEST_CELL: f64 = 12.0;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// One object, with its top left corner at (0, 0).
fn write_object(object: &ObjectCount, output: &mut impl Write) -> Result<()> {
    let code = object.code()?;
    let sample = object.samples.first().map(|seed| format!(", first in {}", seed.escape_default()));
    writeln!(output, "<title>{}</title>", escaped(&format!("{code}{}", sample.unwrap_or_default())))?;
    let side = object.pattern.bounds().map_or(0.0, |bounds| bounds.width.max(bounds.height).to_f64());
    let picture = Picture {
        size: Some((PICTURE_SIDE as u32, PICTURE_SIDE as u32)),
        zoom: ((side + 2.0) * LARGEST_CELL < PICTURE_SIDE as f64).then_some(LARGEST_CELL.log2()),
        theme: Theme::Light,
        ..Picture::default()
    };
    object.pattern.write_picture(&mut *output, PictureFormat::Svg, &picture, |_, _| {})?;
    writeln!(output, r##"<rect width="{PICTURE_SIDE}" height="{PICTURE_SIDE}" fill="none" stroke="#ccc"/>"##)?;
    let mut label = object.name.unwrap_or(&code).to_owned();
    if label.chars().count() > LONGEST_CAPTION {
        label = label.chars().take(LONGEST_CAPTION - 1).chain(['…']).collect();
    }
    for (line, text) in (1..).zip([label, object.count.to_string()]) {
        let (x, y) = (PICTURE_SIDE / 2, PICTURE_SIDE + line * LINE_HEIGHT);
        writeln!(output, r#"<text x="{x}" y="{y}">{}</text>"#, escaped(&text))?;
    }
    Ok(())
}

impl Search {
    /// Writes an SVG with a picture of each object, the commonest first, above its name or code and its count. Its whole
    /// code and first seed show where the pointer rests. No deadline or cancellation stops that.
    pub fn write_sheet(&self, output: impl Write) -> Result<()> {
        let mut output = BufWriter::new(output);
        let height = GAP + self.totals.objects().len().div_ceil(COLUMNS) * ROW_HEIGHT;
        writeln!(
            output,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="11" text-anchor="middle">"#
        )?;
        writeln!(output, r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#)?;
        for (place, object) in self.each_object().enumerate() {
            let (x, y) = (GAP + place % COLUMNS * (PICTURE_SIDE + GAP), GAP + place / COLUMNS * ROW_HEIGHT);
            writeln!(output, r#"<g transform="translate({x} {y})">"#)?;
            write_object(&object?, &mut output)?;
            writeln!(output, "</g>")?;
        }
        writeln!(output, "</svg>")?;
        Ok(output.flush()?)
    }
}
