//! `identify`.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Estimate, Figures, Identity, Int, Kind};
use serde_json::json;

use crate::args::{self, Settings};
use crate::console::{Exit, Outcome};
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
        let verdict = match &self.period {
            Some(period) => pattern
                .check_period(period)?
                .ok_or_else(|| Exit::failure(format!("the pattern does not repeat after {period} generations")))?,
            None => pattern.identify()?,
        };
        report(&verdict).print(self.json)
    }
}

/// To two places, as LifeWiki has them.
fn ratio(report: &mut Report<'_>, key: &'static str, value: Option<f64>) {
    let rounded = value.map(|value| (100.0 * value).round() / 100.0);
    report.field(key, rounded.into(), rounded.map(|value| format!("{value:.2}")));
}

fn add_figures(report: &mut Report, figures: Option<&Figures>) {
    report.number("min_population", figures.map(|figures| &figures.min_population));
    report.number("max_population", figures.map(|figures| &figures.max_population));
    ratio(report, "heat", figures.map(|figures| figures.heat));
    ratio(report, "volatility", figures.and_then(|figures| figures.volatility));
    report.number("mod", figures.map(|figures| &figures.modulus));
    let size = figures.map(|figures| &figures.size);
    let json = size.map(|size| json!({ "width": size.x.to_string(), "height": size.y.to_string() }));
    report.field("bounding_box", json.into(), size.map(|size| format!("{} x {}", grouped(&size.x), grouped(&size.y))));
    report.text("symmetry", figures.map(|figures| figures.symmetry));
}

fn add_estimate(report: &mut Report, estimate: Option<&Estimate>) {
    let json = estimate.map(|Estimate { growth, generation, population, .. }| {
        let [growth, generation, population] = [growth.to_string(), generation.to_string(), population.to_string()];
        json!({ "growth": growth, "generation": generation, "population": population })
    });
    let line = estimate.map(|Estimate { growth, generation, population, .. }| {
        format!("{growth} growth, not proved; {} cells at generation {}", grouped(population), grouped(generation))
    });
    report.field("estimate", json.into(), line);
}

fn report(verdict: &Identity) -> Report<'_> {
    let mut report = Report::default();
    report.text("kind", Some(verdict.kind));
    if let Some(period) = &verdict.period {
        report.number("period", Some(period));
    }
    if let Some(by) = &verdict.displacement {
        report.number("dx", Some(&by.x)).number("dy", Some(&by.y)).text("speed", verdict.speed());
    }
    match verdict.kind {
        Kind::StillLife | Kind::Oscillator | Kind::Spaceship => {
            report.text("apgcode", verdict.apgcode.as_ref()).text("name", verdict.name);
            add_figures(&mut report, verdict.figures.as_ref());
        }
        Kind::Gun | Kind::Puffer | Kind::Rake => {
            report.objects("emits", &verdict.emits).objects("leaves", &verdict.leaves).text("name", verdict.name);
        }
        Kind::Methuselah => {
            report.number("lifespan", verdict.lifespan.as_ref());
            report.number("final_population", verdict.final_population.as_ref());
            report.text("fate", verdict.fate).text("name", verdict.name);
        }
        Kind::Undecided => {
            add_estimate(report.number("searched", verdict.searched.as_ref()), verdict.estimate.as_ref());
            report.text("name", verdict.name);
        }
        _ => {}
    }
    report
}
