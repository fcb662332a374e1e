//! `find` and `replace`.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Format, Int, Match};
use serde::Serialize;

use crate::args::{Product, Settings, Target, is_standard};
use crate::console::Outcome;
use crate::json::Listing;
use crate::report::Report;

#[derive(Args)]
struct Variants {
    /// Also find its rotations and reflections
    #[arg(long)]
    any_orientation: bool,
    /// Also find the other phases of its period
    #[arg(long)]
    any_phase: bool,
}

#[derive(Args)]
#[command(after_help = "An occurrence has all of the needle's cells, and no other cell that touches them. Under \
    History and Super rules, the live cells are searched.")]
pub struct Find {
    /// The pattern to search
    file: PathBuf,
    /// The pattern to find
    needle: PathBuf,
    #[command(flatten)]
    variants: Variants,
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

#[derive(Serialize)]
struct Found<Matches> {
    count: Int,
    matches: Matches,
}

impl Find {
    pub fn run(self) -> Outcome {
        let target = self
            .output
            .as_deref()
            .map(|path| Target::new(path, self.format, Format::Macrocell, self.json))
            .transpose()?;
        let patterns = self.settings.load_all(&[&self.file, &self.needle])?;
        if let Some(target) = &target
            && patterns.iter().any(|pattern| pattern.is_from(target.path))
        {
            return Err(target.refusal("its pattern"));
        }
        let Variants { any_orientation, any_phase } = self.variants;
        let found = patterns[0].find_all(&patterns[1], any_orientation, any_phase)?;
        if let Some(target) = target {
            target.write(&self.settings.limited(found.corners()?))?;
            if is_standard(target.path) {
                return Ok(());
            }
        }
        let matches = self.settings.in_time(found.iter().take(self.limit));
        if self.json {
            let matches = Listing::new(matches);
            return matches.print_within(&Found { count: found.count(), matches: &matches });
        }
        let line = |Match { place, orientation, phase, .. }| {
            let mut line = format!("{} x {} at ({}, {})", place.width, place.height, place.left, place.top);
            line.extend(any_orientation.then(|| format!(", {orientation}")));
            line.extend(any_phase.then(|| format!(", phase {phase}")));
            line
        };
        Report::default()
            .number("count", Some(&found.count()))
            .lines("matches", matches.map(|found| found.map(line)))
            .print()
    }
}

#[derive(Args)]
#[command(
    after_help = "Draw the replacement as it should stand beside the needle: where an occurrence is a moved, turned \
or later copy of the needle, the replacement is moved, turned and run in the same way. `b!` deletes the occurrences."
)]
pub struct Replace {
    /// The pattern to search
    file: PathBuf,
    /// The pattern to take out, as `find` finds it
    needle: PathBuf,
    /// The pattern to put in
    replacement: PathBuf,
    #[command(flatten)]
    variants: Variants,
    #[command(flatten)]
    product: Product,
    #[command(flatten)]
    settings: Settings,
}

impl Replace {
    pub fn run(self) -> Outcome {
        let Variants { any_orientation, any_phase } = self.variants;
        self.product.deliver(&self.settings, &[&self.file, &self.needle, &self.replacement], |inputs| {
            inputs[0].replace(&inputs[1], &inputs[2], any_orientation, any_phase)
        })
    }
}
