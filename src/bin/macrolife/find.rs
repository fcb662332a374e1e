//! `find`.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Format, Matches};

use crate::args::{Settings, Target, is_standard};
use crate::console::Outcome;
use crate::report::{Report, bounds_json};

#[derive(Args)]
#[command(after_help = "An occurrence has all of the needle's cells, and no other cell that touches them.")]
pub struct Find {
    /// The pattern to search
    file: PathBuf,
    /// The pattern to find
    needle: PathBuf,
    /// Also find its rotations and reflections
    #[arg(long)]
    any_orientation: bool,
    /// Also find the other phases of its period
    #[arg(long)]
    any_phase: bool,
    /// List at most this many; all are counted
    #[arg(long, value_name = "N", default_value_t = 1000)]
    limit: usize,
    /// Write a pattern with one cell at the top left corner of each occurrence
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format to write: rle, macrocell, plaintext or life106 [default for `-`: macrocell]
    #[arg(long, requires = "output")]
    format: Option<Format>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

impl Find {
    pub fn run(self) -> Outcome {
        let target = self
            .output
            .as_deref()
            .map(|path| Target::new(path, self.format, Format::Macrocell, self.json))
            .transpose()?;
        let patterns = self.settings.load_all(&[&self.file, &self.needle])?;
        let Matches { count, places, corners, .. } =
            patterns[0].find_any(&patterns[1], self.any_orientation, self.any_phase, self.limit)?;
        if let Some(target) = target {
            target.write(&corners)?;
            if is_standard(target.path) {
                return Ok(());
            }
        }
        let lines =
            places.iter().map(|place| format!("{} x {} at ({}, {})", place.width, place.height, place.left, place.top));
        let matches = places.iter().map(|place| bounds_json(Some(place))).collect();
        Report::default().number("count", Some(&count)).field("matches", matches, lines).print(self.json)
    }
}
