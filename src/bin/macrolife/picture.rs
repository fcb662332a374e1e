//! The arguments that say what a picture or an animation shows.

use std::path::Path;

use clap::Args;
use macrolife::{Int, Motion, Picture, Point, Rect, Theme};

use crate::args;
use crate::console::{Exit, Outcome};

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

#[derive(Args, Clone)]
#[command(next_help_heading = "Animation")]
struct Animation {
    /// The number of frames [default: one loop of anything that has a period, else 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Generations from one frame to the next [default: 1]
    #[arg(long, value_name = "N", value_parser = args::positive)]
    step: Option<Int>,
    /// Double the step after each frame
    #[arg(long)]
    double: bool,
    /// Whether the camera stays put, moves with the pattern, or zooms out as it grows [default: follow what moves
    /// steadily, grow with --double, else fixed]
    #[arg(long, value_parser = args::named::<Motion>(Motion::NAMES))]
    camera: Option<Motion>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: u32,
}

#[derive(Args)]
pub struct PictureArgs {
    /// The picture's size in pixels [default: what suits the pattern, up to 1200x900, or 640x480 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = args::size)]
    size: Option<Point>,
    /// The cells to show [default: all of them]
    #[arg(long, value_name = "LEFT,TOP,WIDTH,HEIGHT", value_parser = args::rect, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Frame the main body, and let escaped spaceships go
    #[arg(long, conflicts_with = "region")]
    main_body: bool,
    /// Pixels for a cell's side, such as 8 or 1/64 [default: whatever fits]
    #[arg(long, value_parser = zoom)]
    zoom: Option<f64>,
    /// The colours
    #[arg(long, default_value_t, value_parser = args::named::<Theme>(Theme::NAMES))]
    theme: Theme,
    /// Your own colours for the states from 0 on, or as STATE=COLOUR: `white,#036` or `1=gold`
    #[arg(long, alias = "colors", value_name = "LIST", value_delimiter = ',')]
    colours: Vec<String>,
    /// Draw squares even under a hexagonal rule
    #[arg(long)]
    squares: bool,
    #[command(flatten)]
    animation: Animation,
}

impl PictureArgs {
    /// The choices, unless the flags are at odds with each other or with the output's name.
    pub fn for_output(&self, output: &Path) -> Outcome<Picture> {
        let Animation { frames, step, double, camera, fps } = self.animation.clone();
        let is_gif = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
        if !is_gif && (frames.is_some() || step.is_some() || double || camera.is_some()) {
            return Err(Exit::usage("an animation needs a file that ends in .gif"));
        }
        if self.region.is_some() && camera.is_some_and(|camera| camera != Motion::Fixed) {
            return Err(Exit::usage("--region needs the fixed camera"));
        }
        let pixels = |side: Int| u32::try_from(side).unwrap_or(u32::MAX);
        let mut picture = Picture::default();
        picture.size = self.size.clone().map(|size| (pixels(size.x), pixels(size.y)));
        picture.region = self.region.clone();
        picture.main_body = self.main_body;
        picture.zoom = self.zoom;
        picture.theme = self.theme;
        picture.squares = self.squares;
        for (place, item) in self.colours.iter().enumerate() {
            let (state, colour) = item
                .split_once('=')
                .map_or((place.try_into().ok(), &**item), |(state, colour)| (state.trim().parse().ok(), colour));
            let state = state.ok_or_else(|| Exit::usage("--colours takes states from 0 to 255"))?;
            picture.set_colour(state, colour).map_err(Exit::usage)?;
        }
        picture.frames = frames;
        picture.step = step;
        picture.double = double;
        picture.motion = camera;
        picture.fps = fps;
        Ok(picture)
    }
}
