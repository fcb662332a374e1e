//! `find`.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Format, Int, Rect};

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
        // The needle's phases are those that it has where it is sought.
        let rule = patterns[0].rule().unbounded();
        let (mut count, mut listed, mut corners) = (Int::default(), Vec::new(), None);
        for needle in patterns[1].with_rule(rule)?.variants(self.any_orientation, self.any_phase)? {
            let found = patterns[0].find(&needle)?;
            let size = needle.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
            count += found.population();
            listed.extend(found.cells().take(self.limit).map(|(corner, _)| Rect {
                left: corner.x,
                top: corner.y,
                ..size.clone()
            }));
            listed.sort_by(|a, b| (&a.top, &a.left).cmp(&(&b.top, &b.left)));
            listed.truncate(self.limit);
            if target.is_some() {
                corners = Some(corners.map_or_else(|| Ok(found.clone()), |corners| &found | &corners)?);
            }
        }
        if let Some((target, corners)) = target.zip(corners) {
            target.write(&corners)?;
            if is_standard(target.path) {
                return Ok(());
            }
        }
        let lines =
            listed.iter().map(|place| format!("{} x {} at ({}, {})", place.width, place.height, place.left, place.top));
        let matches = listed.iter().map(|place| bounds_json(Some(place))).collect();
        Report::default().number("count", Some(&count)).field("matches", matches, lines).print(self.json)
    }
}
