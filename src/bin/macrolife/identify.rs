//! `identify`.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Int, Kind};

use crate::args::{self, Settings};
use crate::console::{Exit, Outcome};
use crate::report::Report;

#[derive(Args)]
#[command(after_help = "It looks for 5 seconds, or until --time-limit, and then says `undecided`.")]
pub struct Identify {
    /// The pattern
    file: PathBuf,
    /// Check this period instead of searching, and reduce it to the least; exit 1 if it is wrong
    #[arg(long, value_name = "N", value_parser = args::positive)]
    period: Option<Int>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

impl Identify {
    pub fn run(self) -> Outcome {
        let pattern = self.settings.load(&self.file)?;
        let verdict = match &self.period {
            Some(period) => pattern
                .check_period(period)?
                .ok_or_else(|| Exit::failure(format!("the pattern does not repeat after {period} generations")))?,
            None => pattern.identify()?,
        };
        let mut report = Report::default();
        report.text("kind", Some(verdict.kind));
        if let Some(by) = &verdict.displacement {
            report.number("period", verdict.period.as_ref()).number("dx", Some(&by.x)).number("dy", Some(&by.y));
            report.text("speed", verdict.speed()).text("apgcode", verdict.apgcode.as_ref()).text("name", verdict.name);
        }
        match verdict.kind {
            Kind::Gun => report.number("period", verdict.period.as_ref()).objects("emits", &verdict.emits),
            Kind::Methuselah => report
                .number("lifespan", verdict.lifespan.as_ref())
                .number("final_population", verdict.final_population.as_ref()),
            Kind::Undecided => report.number("searched", verdict.searched.as_ref()),
            _ => &mut report,
        }
        .print(self.json)
    }
}
