//! `diff`.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Comparison, Pattern, Point};
use serde_json::json;

use crate::args::Settings;
use crate::console::{DIFFERENT, Exit, Outcome};
use crate::report::{Report, bounds_json, bounds_line};

#[derive(Args)]
#[command(
    after_help = "Patterns are the same if their rules, their backgrounds and the states of all their cells are. \
    With --rule, both are read under that one."
)]
pub struct Diff {
    /// One pattern
    first: PathBuf,
    /// The other
    second: PathBuf,
    /// List at most this many of the cells that differ; all are counted
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

fn report<'a>(diff: &Diff, comparison: &'a Comparison, first: &'a Pattern, second: &'a Pattern) -> Report<'a> {
    let mut report = Report::default();
    let same = comparison.is_same();
    report.field("same", same.into(), [if same { "yes" } else { "no" }.into()]);
    let rules = (!comparison.same_rule).then(|| format!("no: {} and {}", first.rule(), second.rule()));
    report.field("same_rule", comparison.same_rule.into(), rules);
    let cells = comparison.cells.as_ref();
    let backgrounds = cells.is_none().then(|| "no: empty space is alive in one, and dead in the other".into());
    report.field("same_background", cells.is_some().into(), backgrounds);

    report.number("only_in_first", cells.map(|cells| &cells.only_in_first));
    report.number("only_in_second", cells.map(|cells| &cells.only_in_second));
    report.number("differing_cells", cells.map(|cells| &cells.count));
    let bounds = cells.and_then(|cells| cells.bounds.as_ref());
    report.field("bounds", bounds_json(bounds), bounds.map(bounds_line));
    let with_states = |(cell, _): (Point, u8)| (first.get(cell.clone()), second.get(cell.clone()), cell);
    let places = || cells.into_iter().flat_map(|cells| cells.places.cells());
    let listed = || diff.settings.in_time(places().take(diff.limit).map(with_states));
    let entry = |(first, second, Point { x, y }): (u8, u8, Point)| json!({ "x": x.to_string(), "y": y.to_string(), "first": first.to_string(), "second": second.to_string() });
    report.list("cells", listed, entry, |(first, second, Point { x, y })| {
        format!("({x}, {y}): state {first}, then {second}")
    });
    report
}

impl Diff {
    pub fn run(self) -> Outcome {
        let patterns = self.settings.load_all(&[&self.first, &self.second])?;
        let comparison = patterns[0].compare(&patterns[1], 0)?;
        match report(&self, &comparison, &patterns[0], &patterns[1]).print(self.json) {
            Ok(()) | Err(Exit { code: 0, .. }) if !comparison.is_same() => Err(Exit::silent(DIFFERENT)),
            printed => printed,
        }
    }
}
