//! The subcommands that make patterns.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use macrolife::{Int, Pattern, Point, Rect, Symmetry};

use crate::args::{self, Product, Settings};
use crate::console::Outcome;

#[derive(Clone, Copy, ValueEnum)]
enum Rotation {
    #[value(name = "60")]
    Sixth,
    #[value(name = "90")]
    Quarter,
    #[value(name = "120")]
    Third,
    #[value(name = "180")]
    Half,
    #[value(name = "240")]
    TwoThirds,
    #[value(name = "270")]
    ThreeQuarters,
    #[value(name = "300")]
    FiveSixths,
}

#[derive(Clone, Copy, ValueEnum)]
enum Flip {
    /// Left and right change places
    #[value(alias = "flip_x")]
    X,
    /// Top and bottom change places
    #[value(alias = "flip_y")]
    Y,
    /// (x, y) goes to (y, x)
    #[value(alias = "swap_xy")]
    Transpose,
    /// (x, y) goes to (-y, -x)
    #[value(aliases = ["anti_transpose", "swap_xy_flip"])]
    AntiTranspose,
}

#[derive(Args)]
#[command(after_help = "The order is: rotate, flip, translate. Rotations and flips keep the cell (0, 0) in place, \
    but a bounded grid turns about its middle. A hexagonal rule turns in steps of 60 degrees, and other rules in steps \
    of 90. A turn that the rule's neighbourhood lacks is refused.")]
pub struct Transform {
    /// The pattern
    file: PathBuf,
    /// Rotate clockwise by this many degrees
    #[arg(long, value_name = "DEGREES")]
    rotate: Option<Rotation>,
    /// Reflect
    #[arg(long, value_name = "HOW")]
    flip: Option<Flip>,
    /// Move every cell right by X and down by Y
    #[arg(long, value_name = "X,Y", value_parser = args::point, allow_hyphen_values = true)]
    translate: Option<Point>,
    #[command(flatten)]
    product: Product,
    #[command(flatten)]
    settings: Settings,
}

impl Transform {
    pub fn run(self) -> Outcome {
        use macrolife::Transform::*;
        let rotation = self.rotate.map(|rotation| match rotation {
            Rotation::Sixth => Rotate60,
            Rotation::Quarter => Rotate90,
            Rotation::Third => Rotate120,
            Rotation::Half => Rotate180,
            Rotation::TwoThirds => Rotate240,
            Rotation::ThreeQuarters => Rotate270,
            Rotation::FiveSixths => Rotate300,
        });
        let flip = self.flip.map(|flip| match flip {
            Flip::X => FlipX,
            Flip::Y => FlipY,
            Flip::Transpose => Transpose,
            Flip::AntiTranspose => AntiTranspose,
        });
        self.product.deliver(&self.settings, &[&self.file], |inputs| {
            let mut pattern = inputs[0].clone();
            for transform in rotation.into_iter().chain(flip) {
                pattern = self.settings.limited(pattern.transform(transform)?);
            }
            self.translate.map_or_else(|| Ok(pattern.clone()), |offset| pattern.translate(offset))
        })
    }
}

#[derive(Args)]
pub struct Crop {
    /// The pattern
    file: PathBuf,
    /// The rectangle to keep
    #[arg(long, value_name = "LEFT,TOP,WIDTH,HEIGHT", value_parser = args::rect, allow_hyphen_values = true)]
    region: Rect,
    #[command(flatten)]
    product: Product,
    #[command(flatten)]
    settings: Settings,
}

impl Crop {
    pub fn run(self) -> Outcome {
        self.product.deliver(&self.settings, &[&self.file], |inputs| inputs[0].crop(&self.region))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Operation {
    Union,
    Intersection,
    Difference,
    Xor,
}

#[derive(Args)]
pub struct Combine {
    /// What to do, from left to right
    operation: Operation,
    /// Two or more patterns under one rule; --rule puts them under one
    #[arg(value_name = "FILE", num_args = 2.., required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    product: Product,
    #[command(flatten)]
    settings: Settings,
}

impl Combine {
    pub fn run(self) -> Outcome {
        let operation = match self.operation {
            Operation::Union => Pattern::union,
            Operation::Intersection => Pattern::intersection,
            Operation::Difference => Pattern::difference,
            Operation::Xor => Pattern::xor,
        };
        self.product.deliver(&self.settings, &self.files.iter().collect::<Vec<_>>(), |inputs| {
            inputs[1..]
                .iter()
                .try_fold(inputs[0].clone(), |result, next| operation(&self.settings.limited(result), next))
        })
    }
}

#[derive(Args)]
#[command(after_help = "It fails if the objects would have collided in that time.")]
pub struct Rewind {
    /// The pattern
    file: PathBuf,
    /// Go back by N generations
    #[arg(short, long, value_name = "N", value_parser = args::count)]
    generations: Int,
    #[command(flatten)]
    product: Product,
    #[command(flatten)]
    settings: Settings,
}

impl Rewind {
    pub fn run(self) -> Outcome {
        self.product.deliver(&self.settings, &[&self.file], |inputs| inputs[0].rewind(&self.generations))
    }
}

#[derive(Args)]
pub struct Metafy {
    /// The pattern
    file: PathBuf,
    /// The tile for a live cell
    #[arg(long, value_name = "FILE")]
    on: PathBuf,
    /// The tile for a dead cell within the bounding box [default: empty]
    #[arg(long, value_name = "FILE")]
    off: Option<PathBuf>,
    /// The distance between tiles [default: the size of the box around both]
    #[arg(long, value_name = "WxH", value_parser = args::size)]
    pitch: Option<Point>,
    /// Add a border of off tiles, N thick, for the pattern to grow into
    #[arg(long, value_name = "N", default_value = "0", value_parser = args::count, requires = "off")]
    pad: Int,
    #[command(flatten)]
    product: Product,
    #[command(flatten)]
    settings: Settings,
}

impl Metafy {
    pub fn run(self) -> Outcome {
        let files: Vec<_> = [&self.file, &self.on].into_iter().chain(&self.off).collect();
        self.product.deliver(&self.settings, &files, |inputs| {
            let off = inputs.get(2).cloned().unwrap_or_default();
            inputs[0].metafy_padded(&inputs[1], &off, self.pitch, self.pad)
        })
    }
}

#[derive(Args)]
pub struct Soup {
    /// The size in cells; the top left cell is (0, 0), or the soup is centred on a bounded grid
    #[arg(value_name = "WxH", default_value = "16", value_parser = args::size)]
    size: Point,
    /// The same seed always gives the same soup
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The chance that a cell is alive
    #[arg(long, default_value_t = 0.5)]
    density: f64,
    /// Make the soup that `search` and Catagolue have for this seed instead
    #[arg(long, value_name = "SEED", allow_hyphen_values = true, conflicts_with_all = ["size", "seed", "density"])]
    hash: Option<String>,
    /// The symmetry of that soup, as `search` takes it [default: C1]
    #[arg(long, value_name = "NAME", requires = "hash")]
    symmetry: Option<Symmetry>,
    #[command(flatten)]
    product: Product,
    #[command(flatten)]
    settings: Settings,
}

impl Soup {
    pub fn run(self) -> Outcome {
        if let Some(seed) = &self.hash {
            let symmetry = self.symmetry.unwrap_or_default();
            return self
                .product
                .deliver(&self.settings, &[], |_| Pattern::hashsoup(seed, symmetry, &self.settings.options()));
        }
        let Point { x: width, y: height } = &self.size;
        let (left, top) = if self.settings.rule()?.is_some_and(|rule| rule.is_bounded()) {
            (-(width / 2), -(height / 2))
        } else {
            Default::default()
        };
        self.product.deliver(&self.settings, &[], |_| {
            Pattern::soup(&Rect::new(left, top, width, height), self.density, self.seed, &self.settings.options())
        })
    }
}
