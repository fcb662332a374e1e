//! `census`.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Int, Universe};

use crate::advance::advance;
use crate::args::{self, Settings};
use crate::console::Outcome;
use crate::json;
use crate::report::Report;

#[derive(Args)]
pub struct Census {
    /// The pattern
    file: PathBuf,
    /// Count after N generations instead of when the pattern has settled
    #[arg(short, long, value_name = "N", value_parser = args::count)]
    generations: Option<Int>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

impl Census {
    pub fn run(self) -> Outcome {
        let pattern = self.settings.limited(self.settings.load(&self.file)?.live_cells()?);
        let census = match &self.generations {
            Some(generations) => {
                let target = pattern.generation() + generations;
                let mut life = Universe::new(pattern)?;
                advance(&mut life, &target, self.settings.deadline(), None)?;
                self.settings.limited(life.into_pattern()?).census_now()?
            }
            None => pattern.census()?,
        };
        if self.json {
            return json::print(&census);
        }
        let mut report = Report::default();
        report.objects("objects", &census.objects).number("generation", Some(&census.generation));
        report.number("unidentified cells", Some(&census.unidentified_cells).filter(|&cells| *cells > 0)).print()
    }
}
