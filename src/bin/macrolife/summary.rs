//! What most subcommands say of the pattern that they end with.

use std::collections::BTreeMap;

use macrolife::{Int, Pattern, Rect, Universe};
use serde::Serialize;

use crate::console::Outcome;
use crate::json;
use crate::report::{Report, bounds_line, grouped};

/// So many counts of a few digits fit in 80 columns.
const STATES_PER_LINE: usize = 6;

#[derive(Serialize)]
pub struct Summary {
    generation: Int,
    population: Int,
    rule: String,
    bounds: Option<Rect>,
    /// The population of each state, if the rule has several besides 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<BTreeMap<u8, Int>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<&'static str>,
}

impl Summary {
    pub fn of_pattern(pattern: &Pattern) -> Self {
        Self {
            generation: pattern.generation().clone(),
            population: pattern.population(),
            rule: pattern.rule().to_string(),
            bounds: pattern.bounds(),
            states: (pattern.rule().states() > 2).then(|| pattern.population_by_state()),
            stopped: None,
        }
    }

    pub fn of_run(life: &Universe, stopped: Option<&'static str>) -> Self {
        Self {
            generation: life.generation().clone(),
            population: life.population(),
            rule: life.rule().to_string(),
            bounds: life.bounds(),
            states: (life.rule().states() > 2).then(|| life.population_by_state()),
            stopped,
        }
    }

    pub fn report<'a>(&self) -> Report<'a> {
        let states: Vec<_> =
            self.states.iter().flatten().map(|(state, cells)| format!("{state}: {}", grouped(cells))).collect();
        let states: Vec<_> = states.chunks(STATES_PER_LINE).map(|line| Ok(line.join("  "))).collect();
        let mut report = Report::default();
        report.number("generation", Some(&self.generation)).number("population", Some(&self.population));
        report
            .text("rule", Some(&self.rule))
            .text("bounds", Some(self.bounds.as_ref().map_or("empty".into(), bounds_line)));
        report.lines("states", states).text("stopped", self.stopped);
        report
    }

    pub fn print(&self, as_json: bool) -> Outcome {
        if as_json { json::print(self) } else { self.report().print() }
    }
}
