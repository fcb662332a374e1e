//! What a saved picture shows, and the camera that follows from that.

use std::collections::BTreeMap;
use std::path::Path;

use super::camera::Camera;
use super::hexagons;
use super::image::{Style, Theme};
use crate::error::{Error, Result, excerpt};
use crate::geometry::Rect;
use crate::names::names;
use crate::number::Int;
use crate::platform::output::OutputFile;
use crate::rule::Rule;

const MOST_FRAMES: u32 = 1_000_000;
/// Viewers slow down a GIF whose frames last less than 20 ms.
const MOST_FPS: u32 = 50;
/// 256 pixels for a cell's side.
const CLOSEST_ZOOM: f64 = 8.0;
/// The longest side that a zoom alone gives a picture.
const LONGEST_ZOOMED_SIDE: u32 = 4096;

/// How the camera of an animation moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Motion {
    /// It stays put, and shows the whole run.
    Fixed,
    /// It moves with the pattern.
    Follow,
    /// It zooms out as the pattern grows.
    Grow,
}

names!(Motion, "the camera", {
    Fixed => "fixed",
    Follow => "follow",
    Grow => "grow",
});

/// The kind of file that a picture is written as. It displays as its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PictureFormat {
    /// Pixels.
    Png,
    /// An animation.
    Gif,
    /// A shape for each cell, of which there may be up to 200,000.
    Svg,
}

names!(PictureFormat, "a picture's format", {
    Png => "png",
    Gif => "gif",
    Svg => "svg",
});

impl PictureFormat {
    pub(crate) fn from_path(path: &Path) -> Result<Self> {
        let format = path.extension().and_then(|extension| extension.to_str()?.parse().ok());
        format.ok_or_else(|| Error::invalid("the extension must be .png, .gif or .svg").in_file(path))
    }
}

/// The choices for [`Pattern::save_picture`](crate::Pattern::save_picture). What is left at its default
/// is chosen to suit the pattern. Needs the `image` feature.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// The width and height in pixels. By default up to 1200x900, or 640x480 for a GIF.
    pub size: Option<(u32, u32)>,
    /// The cells to show. By default all of them, or in the loop of a gun, a puffer or a rake those near its engine.
    pub region: Option<Rect>,
    /// Whether to show just the [main body](crate::Pattern::main_body), and let escaped spaceships go.
    pub main_body: bool,
    /// The zoom, as [`Camera::with_zoom`] takes it. By default whatever fits.
    pub zoom: Option<f64>,
    /// The colours.
    pub theme: Theme,
    /// Red, green and blue for some states, in place of the theme's or the rule's. State 0 is the background.
    pub colours: BTreeMap<u8, [u8; 3]>,
    /// Whether to draw squares even under a hexagonal rule.
    pub squares: bool,
    /// The number of frames. By default one loop of a periodic pattern, a gun, a puffer or a rake, else 100.
    pub frames: Option<u32>,
    /// The generations from one frame to the next. By default one.
    pub step: Option<Int>,
    /// Whether the step doubles after each frame.
    pub double: bool,
    /// By default the camera follows what moves steadily, grows with a doubling step, and else is fixed.
    pub motion: Option<Motion>,
    /// Frames a second, from 1 to 50. By default 15.
    pub fps: u32,
}

impl Default for Picture {
    fn default() -> Self {
        Self {
            size: None,
            region: None,
            main_body: false,
            zoom: None,
            theme: Theme::default(),
            colours: BTreeMap::new(),
            squares: false,
            frames: None,
            step: None,
            double: false,
            motion: None,
            fps: 15,
        }
    }
}

impl Picture {
    /// Gives a state a colour as CSS writes it, such as `#f80` or `teal`.
    pub fn set_colour(&mut self, state: u8, colour: &str) -> Result<()> {
        let unknown =
            || Error::invalid(format!("`{}` is not an opaque colour such as #ff8800 or teal", excerpt(colour)));
        let Ok([red, green, blue, u8::MAX]) = csscolorparser::parse(colour).map(|colour| colour.to_rgba8()) else {
            return Err(unknown());
        };
        self.colours.insert(state, [red, green, blue]);
        Ok(())
    }

    /// Fails if these choices are out of range or at odds, or if the picture could not be saved at `path`.
    /// It changes nothing, and spares a long run whose picture would be refused.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.check_choices(PictureFormat::from_path(path)?)?;
        OutputFile::check(path)
    }

    /// The same choices, once they are checked, as they apply under a rule.
    pub(crate) fn under(&self, rule: &Rule, format: PictureFormat) -> Result<Self> {
        self.check_choices(format)?;
        self.colours.keys().try_for_each(|&state| rule.check_state(state))?;
        Ok(Self { squares: self.squares || !rule.is_hexagonal(), ..self.clone() })
    }

    pub(crate) fn style(&self) -> Style<'_> {
        Style { theme: self.theme, colours: &self.colours, has_hexagons: !self.squares }
    }

    /// The rectangle that a camera must fit for these cells to be seen.
    pub(crate) fn room_for(&self, area: &Rect) -> Rect {
        if self.squares { area.clone() } else { hexagons::room_for(area) }
    }

    fn check_choices(&self, format: PictureFormat) -> Result<()> {
        let is_gif = format == PictureFormat::Gif;
        let is_animated = self.frames.is_some() || self.step.is_some() || self.double || self.motion.is_some();
        let is_moving = self.motion.is_some_and(|motion| motion != Motion::Fixed);
        let refuse = |cause: &str| Err(Error::invalid(cause));
        if is_animated && !is_gif {
            refuse("an animation needs a file that ends in .gif")
        } else if self.region.is_some() && is_moving {
            refuse("a region needs the fixed camera")
        } else if self.main_body && (is_moving || self.region.is_some()) {
            refuse("a frame on the main body needs the fixed camera, and no region")
        } else if self.region.as_ref().is_some_and(Rect::is_empty) {
            refuse("a region's width and height must be positive")
        } else if self.zoom.is_some_and(|zoom| !zoom.is_finite() || zoom > CLOSEST_ZOOM) {
            refuse("the zoom must be above 0 and at most 256 pixels for a cell")
        } else if self.frames.is_some_and(|frames| !(1..=MOST_FRAMES).contains(&frames)) {
            refuse(&format!("the number of frames must be from 1 to {MOST_FRAMES}"))
        } else if self.step.as_ref().is_some_and(|step| *step < 1) {
            refuse("the step must be positive")
        } else if !(1..=MOST_FPS).contains(&self.fps) {
            refuse(&format!("fps must be from 1 to {MOST_FPS}"))
        } else {
            Ok(())
        }
    }

    /// The camera for `subject`, or for the region asked for. `largest` limits a size that was not asked for.
    pub(crate) fn camera(&self, subject: &Rect, largest: (u32, u32), notes: &mut Vec<String>) -> Result<Camera> {
        let (width, height) = self.size.unwrap_or(largest);
        let area = &self.room_for(self.region.as_ref().unwrap_or(subject));
        let mut camera =
            if self.region.is_some() { Camera::fit(area, width, height)? } else { Camera::frame(area, width, height)? };
        if let Some(zoom) = self.zoom {
            camera = camera.with_zoom(zoom);
        }
        let (width, height) = self.size.unwrap_or_else(|| self.suitable_size(&camera, area, largest));
        Camera::fit(area, width, height)?;
        let (across, down) = camera.zoom();
        if across != down {
            notes.push(format!(
                "the pattern is long and thin, so it is stretched {:.0} times across; a region shows it in proportion",
                (across - down).abs().exp2()
            ));
        }
        Ok(camera.resized(width, height))
    }

    /// A region sets the picture's shape, and with a zoom also its size.
    fn suitable_size(&self, camera: &Camera, area: &Rect, largest: (u32, u32)) -> (u32, u32) {
        const ROUNDING_ERROR: f64 = 1e-6;
        const MARGIN_PIXELS: u32 = 8;

        if self.region.is_none() && self.zoom.is_none() {
            return camera.size();
        }
        let zoom = camera.zoom().0;
        let span = |cells: &Int| ((cells.log2() + zoom).exp2() - ROUNDING_ERROR).ceil() as u32;
        let side = |cells: &Int, most: u32| match (&self.region, self.zoom) {
            (None, _) => span(&(cells + 2)).saturating_add(MARGIN_PIXELS).min(LONGEST_ZOOMED_SIDE),
            (Some(_), Some(_)) => span(cells),
            // Zoomed out, a pixel on each side is for the alignment to the tree.
            (Some(_), None) => span(cells).saturating_add(2 * u32::from(zoom < 0.0)).min(most),
        };
        (side(&area.width, largest.0), side(&area.height, largest.1))
    }
}
