//! `diff`.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Comparison, Int, Pattern, Point, Rect};
use serde::Serialize;

use crate::args::Settings;
use crate::console::{DIFFERENT, Exit, Outcome};
use crate::json::Listing;
use crate::report::{Report, bounds_line};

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

/// A cell with its state in each pattern.
#[derive(Serialize)]
struct Cell {
    x: Int,
    y: Int,
    first: Int,
    second: Int,
}

/// The counts are missing where the backgrounds differ.
#[derive(Serialize)]
struct Differences<'a, Cells> {
    same: bool,
    same_rule: bool,
    same_background: bool,
    only_in_first: Option<&'a Int>,
    only_in_second: Option<&'a Int>,
    differing_cells: Option<&'a Int>,
    bounds: Option<&'a Rect>,
    cells: Cells,
}

impl<'a, Cells> Differences<'a, Cells> {
    fn new(comparison: &'a Comparison, cells: Cells) -> Self {
        let counts = comparison.cells.as_ref();
        Self {
            same: comparison.is_same(),
            same_rule: comparison.same_rule,
            same_background: counts.is_some(),
            only_in_first: counts.map(|counts| &counts.only_in_first),
            only_in_second: counts.map(|counts| &counts.only_in_second),
            differing_cells: counts.map(|counts| &counts.count),
            bounds: counts.and_then(|counts| counts.bounds.as_ref()),
            cells,
        }
    }
}

impl Diff {
    fn print(&self, comparison: &Comparison, first: &Pattern, second: &Pattern) -> Outcome {
        let with_states = |(cell, _): (Point, u8)| Cell {
            first: first.get(cell.clone()).into(),
            second: second.get(cell.clone()).into(),
            x: cell.x,
            y: cell.y,
        };
        let places = comparison.cells.iter().flat_map(|cells| cells.places.cells());
        let cells = self.settings.in_time(places.take(self.limit).map(with_states));
        if self.json {
            let cells = Listing::new(cells);
            return cells.print_within(&Differences::new(comparison, &cells));
        }
        let differences = Differences::new(comparison, cells);
        let line = |Cell { x, y, first, second }| format!("({x}, {y}): state {first}, then {second}");
        Report::default()
            .text("same", Some(if differences.same { "yes" } else { "no" }))
            .text("same rule", (!differences.same_rule).then(|| format!("no: {} and {}", first.rule(), second.rule())))
            .text(
                "same background",
                (!differences.same_background).then_some("no: empty space is alive in one, and dead in the other"),
            )
            .number("only in first", differences.only_in_first)
            .number("only in second", differences.only_in_second)
            .number("differing cells", differences.differing_cells)
            .text("bounds", differences.bounds.map(bounds_line))
            .lines("cells", differences.cells.map(|cell| cell.map(line)))
            .print()
    }

    pub fn run(self) -> Outcome {
        let patterns = self.settings.load_all(&[&self.first, &self.second])?;
        let comparison = patterns[0].compare(&patterns[1], 0)?;
        match self.print(&comparison, &patterns[0], &patterns[1]) {
            Ok(()) | Err(Exit { code: 0, .. }) if !comparison.is_same() => Err(Exit::silent(DIFFERENT)),
            printed => printed,
        }
    }
}
