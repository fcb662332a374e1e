//! The arguments that say what a picture shows, and in which colours.

use clap::{Args, ValueEnum};
use macrolife::{Camera, Int, Point, Rect, Theme};

use crate::args;
use crate::console::{self, Outcome};

#[derive(Clone, Copy, ValueEnum)]
pub enum ThemeName {
    Dark,
    Light,
}

impl From<ThemeName> for Theme {
    fn from(name: ThemeName) -> Self {
        match name {
            ThemeName::Dark => Self::Dark,
            ThemeName::Light => Self::Light,
        }
    }
}

/// Pixels for a cell, as `8` or `1/64`, turned into a base-2 logarithm.
fn zoom(text: &str) -> Result<f64, String> {
    let part = |part: &str| {
        args::positive(part)
            .map(|number| number.log2())
            .or_else(|error| part.parse::<f64>().map(f64::log2).map_err(|_| error))
    };
    let (pixels, cells) = text.split_once(['/', ':']).unwrap_or((text, "1"));
    Some(part(pixels)? - part(cells)?)
        .filter(|zoom| zoom.is_finite() && *zoom <= 8.0)
        .ok_or_else(|| "it must be above 0 and at most 256".into())
}

#[derive(Args)]
pub struct Framing {
    /// The picture's size in pixels [default: what suits the pattern, up to 1200x900, or 640x480 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = args::size)]
    size: Option<Point>,
    /// The cells to show [default: all of them]
    #[arg(long, value_name = "LEFT,TOP,WIDTH,HEIGHT", value_parser = args::rect, allow_hyphen_values = true)]
    pub region: Option<Rect>,
    /// Pixels for a cell's side, such as 8 or 1/64 [default: whatever fits]
    #[arg(long, value_parser = zoom)]
    pub zoom: Option<f64>,
    /// The colours
    #[arg(long, default_value = "dark")]
    pub theme: ThemeName,
}

impl Framing {
    /// The camera for `subject`, or for the region asked for.
    pub fn camera(&self, subject: &Rect, (most_width, most_height): (u32, u32)) -> Outcome<Camera> {
        let pixels = |side: &Int| u32::try_from(side).unwrap_or(u32::MAX);
        let size = self.size.as_ref().map(|size| (pixels(&size.x), pixels(&size.y)));
        let (width, height) = size.unwrap_or((most_width, most_height));
        let area = self.region.as_ref().unwrap_or(subject);
        let mut camera =
            if self.region.is_some() { Camera::fit(area, width, height)? } else { Camera::frame(area, width, height)? };
        if let Some(zoom) = self.zoom {
            camera = camera.with_zoom(zoom);
        }
        // A region sets the picture's shape, and with a zoom also its size.
        let span = |cells: &Int| ((cells.log2() + camera.zoom().0).exp2() - 1e-6).ceil() as u32;
        let (width, height) = match (size, self.region.is_some(), self.zoom.is_some()) {
            (Some(size), ..) => size,
            (None, false, false) => camera.size(),
            (None, true, false) => (
                width.min(span(&area.width).saturating_add(2 * u32::from(camera.zoom().0 < 0.0))),
                height.min(span(&area.height).saturating_add(2 * u32::from(camera.zoom().0 < 0.0))),
            ),
            (None, true, true) => (span(&area.width), span(&area.height)),
            (None, false, true) => (
                span(&(&area.width + 2)).saturating_add(8).min(4096),
                span(&(&area.height + 2)).saturating_add(8).min(4096),
            ),
        };
        Camera::fit(area, width, height)?;
        let (across, down) = camera.zoom();
        if across != down {
            console::notes([format!(
                "the pattern is long and thin, so it is stretched {:.0} times across; --region shows it in proportion",
                (across - down).abs().exp2()
            )]);
        }
        Ok(camera.resized(width, height))
    }
}
