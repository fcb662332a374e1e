//! Records the laps that an engine skips once its cells are known to repeat.

use super::recorder::Recorder;
use super::tape::{Loop, Tape};
use crate::engine::repeat::{Cycle, Repeat, Scene};
use crate::error::Result;
use crate::geometry::Rect;
use crate::number::Int;
use crate::rule::Grid;
use crate::store::EMPTY;

/// A multiple of the period after which cells that move round a torus are back in their places.
fn round_trip(Cycle { period, displacement }: &Cycle, grid: &Grid) -> Int {
    if displacement.x == 0 && displacement.y == 0 {
        return period.clone();
    }
    if grid.x.shift != 0 || grid.y.shift != 0 {
        return period * grid.x.size * grid.y.size;
    }
    let [across, down] = [(grid.x.size, &displacement.x), (grid.y.size, &displacement.y)].map(|(size, distance)| {
        let size = Int::from(size.max(1));
        &size / size.gcd(distance)
    });
    period * (&across / across.gcd(&down) * down)
}

/// If the cells drift along an unbounded axis, for how many of the `remaining` generations they stay clear of the region.
fn time_clear_of(region: &Rect, cycle: &Cycle, scene: &Scene<'_>, remaining: &Int) -> Option<Int> {
    let reach = scene.field.bounds(scene.store)?.grown(&(&cycle.period * scene.shape.radius));
    let across = (&cycle.displacement.x, &region.left - reach.right(), &reach.left - region.right());
    let down = (&cycle.displacement.y, &region.top - reach.bottom(), &reach.top - region.bottom());
    let axes = [(scene.grid.x.size, across), (scene.grid.y.size, down)];
    let drifts = axes.into_iter().filter(|(size, (distance, ..))| *size == 0 && **distance != 0);
    let time = |(_, (distance, before, after)): (i64, (&Int, Int, Int))| {
        let (gap_ahead, gap_behind) = if *distance > 0 { (before, after) } else { (after, before) };
        if gap_behind >= 0 { remaining.clone() } else { gap_ahead.max(Int::ZERO) / distance.abs() * &cycle.period }
    };
    drifts.map(time).max().map(|time| time.min(remaining.clone()))
}

impl Recorder<'_> {
    /// Records some `generations` that repeat with this period, from the one lap that `record_lap` records. If that
    /// fails, the tape stays as it was.
    pub(in crate::engine) fn record_laps<Failure>(
        &mut self,
        period: Int,
        generations: Int,
        record_lap: impl FnOnce(&mut Self) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let start = self.recording.tape.end().clone();
        let tape = std::mem::replace(&mut self.recording.tape, Tape::new(start.clone()));
        let recorded = record_lap(self);
        let lap = std::mem::replace(&mut self.recording.tape, tape);
        recorded?;
        self.recording.tape.add_laps(Loop::new(lap, start, period, self.histories), generations);
        Ok(())
    }

    /// Skips those of the `remaining` generations whose history is known, and returns their number.
    pub(in crate::engine) fn skip_laps(
        &mut self,
        repeat: &mut Repeat,
        scene: &mut Scene<'_>,
        remaining: &Int,
    ) -> Result<Int> {
        let Some(cycle) = repeat.cycle() else { return Ok(Int::ZERO) };
        if let Some(time) = time_clear_of(&self.histories.region, cycle, scene, remaining) {
            let skipped = repeat.skip(scene, &time)?;
            self.recording.tape.add_still(EMPTY, &skipped);
            return Ok(skipped);
        }
        let period = round_trip(cycle, scene.grid);
        if self.recording.lap_start.is_none() && period < *remaining {
            self.recording.lap_start = Some(scene.generation.clone());
        }
        let Some(start) = self.recording.lap_start.take_if(|start| &*start + &period <= *scene.generation) else {
            return Ok(Int::ZERO);
        };
        let skipped = repeat.skip(scene, remaining)?;
        let laps = Loop::new(self.recording.tape.clone(), start, period, self.histories);
        self.recording.tape.add_laps(laps, skipped.clone());
        Ok(skipped)
    }
}
