//! `info` and `convert`: reading a pattern without running it.

use std::path::PathBuf;

use clap::Args;
use macrolife::Format;

use crate::args::{Settings, Target};
use crate::console::Outcome;
use crate::json;
use crate::summary::Summary;

#[derive(Args)]
pub struct Info {
    /// The pattern
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

impl Info {
    pub fn run(self) -> Outcome {
        let pattern = self.settings.load(&self.file)?;
        let summary = Summary::of_pattern(&pattern);
        if self.json {
            return json::print(&summary);
        }
        summary.report().lines("comments", pattern.comments().map(|comment| Ok(comment.into()))).print()
    }
}

#[derive(Args)]
pub struct Convert {
    /// The pattern
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write: .rle, .mc, .cells or .lif, with or without .gz, or `-` for standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The format to write: rle, macrocell, plaintext or life106 [default for `-`: rle]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    settings: Settings,
}

impl Convert {
    pub fn run(self) -> Outcome {
        Target::new(&self.output, self.format, Format::Rle, false)?.write(&self.settings.load(&self.input)?)
    }
}
