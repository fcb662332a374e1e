//! `identify`.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Estimate, Identity, Int};

use crate::args::{self, Settings};
use crate::console::{Exit, Outcome};
use crate::json;
use crate::report::{Report, grouped};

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
        let mut verdict = match &self.period {
            Some(period) => pattern
                .check_period(period)?
                .ok_or_else(|| Exit::failure(format!("the pattern does not repeat after {period} generations")))?,
            None => pattern.identify()?,
        };
        if let Some(figures) = &mut verdict.figures {
            figures.heat = rounded(figures.heat);
            figures.volatility = figures.volatility.map(rounded);
        }
        if self.json { json::print(&verdict) } else { report(&verdict).print() }
    }
}

/// To two places, as LifeWiki has them.
fn rounded(ratio: f64) -> f64 {
    (100.0 * ratio).round() / 100.0
}

fn estimate_line(Estimate { growth, generation, population, .. }: &Estimate) -> String {
    format!("{growth} growth, not proved; {} cells at generation {}", grouped(population), grouped(generation))
}

fn report(verdict: &Identity) -> Report<'_> {
    let by = verdict.displacement.as_ref();
    let mut report = Report::default();
    report
        .text("kind", Some(verdict.kind))
        .number("period", verdict.period.as_ref())
        .number("dx", by.map(|by| &by.x))
        .number("dy", by.map(|by| &by.y))
        .text("speed", verdict.speed())
        .text("apgcode", verdict.apgcode.as_ref())
        .objects("emits", &verdict.emits)
        .objects("leaves", &verdict.leaves)
        .number("lifespan", verdict.lifespan.as_ref())
        .number("settled by", verdict.settled_by.as_ref())
        .number("final population", verdict.final_population.as_ref())
        .text("fate", verdict.fate)
        .number("searched", verdict.searched.as_ref())
        .text("estimate", verdict.estimate.as_ref().map(estimate_line))
        .text("name", verdict.name);
    if let Some(figures) = &verdict.figures {
        report
            .number("min population", Some(&figures.min_population))
            .number("max population", Some(&figures.max_population))
            .text("heat", Some(format!("{:.2}", figures.heat)))
            .text("volatility", figures.volatility.map(|share| format!("{share:.2}")))
            .number("mod", Some(&figures.modulus))
            .text("bounding box", Some(format!("{} x {}", grouped(&figures.size.x), grouped(&figures.size.y))))
            .text("symmetry", Some(figures.symmetry));
    }
    report
}
