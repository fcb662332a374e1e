//! Takes an old gun, puffer or rake back to when it had made little, so that its cells can be followed one by one.
//!
//! Its output is the same few squares again and again, so its core lies among the squares that occur only once. All that
//! is guesswork. The proof is that the young pattern, run by Hashlife, gives exactly the old one's cells.

use super::emitter::Emitter;
use super::growth::Emission;
use super::settle::{FateWatcher, ProvedFate};
use crate::analysis::objects::context::{AnalysisContext, engine_for};
use crate::analysis::objects::lists::{built, listed};
use crate::analysis::objects::object::cells_at;
use crate::analysis::objects::separate::separate;
use crate::cells::{LiveCell, Parity};
use crate::engine::{Engine, Settings};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::limits::{MILLISECOND, Work};
use crate::number::Int;
use crate::tree::{Combine, Snapshot};

/// A pattern of fewer cells is followed as it is, and what is left of a larger one must have fewer.
const MOST_CELLS: u32 = 20_000;
const MOST_WORK: Work = 1500 * MILLISECOND;
/// The squares that are looked at, and how many may occur just once.
const LEVEL: u32 = 6;
const MOST_UNIQUE_SQUARES: usize = 400;
/// So much around them is cut out. Objects have periods up to the window, and what is cut through spreads no further.
const MARGIN: i64 = 160;
const WINDOW: i64 = 32;
/// The young pattern keeps some laps, in which whatever the start left gets out of the way: none, then this many times more.
const LAPS_KEPT_FACTOR: i64 = 4;

/// A pattern's cells near the squares that occur just once, a window later, without what the cutting has spoilt.
fn excerpt(pattern: &Snapshot, origin: &Point, context: &AnalysisContext) -> Result<Option<Vec<LiveCell>>> {
    let Some(corners) = pattern.store.unique_squares(pattern.tree, LEVEL, MOST_UNIQUE_SQUARES) else { return Ok(None) };
    let (mut cells, mut inner) = (Vec::new(), Vec::new());
    for corner in corners {
        let square = Rect::new(corner.x, corner.y, 1 << LEVEL, 1 << LEVEL);
        cells.extend(listed(&pattern.store, pattern.tree, &square.grown(&MARGIN.into()), origin)?);
        cells.sort_unstable();
        cells.dedup();
        if cells.len() > MOST_CELLS as usize {
            return Ok(None);
        }
        inner.push(square.grown(&(MARGIN / 2).into()));
    }
    let separation = separate(context, Parity::of(pattern.generation()).with(&cells), WINDOW)?;
    let is_inner =
        |cell: &LiveCell| inner.iter().any(|area| area.holds(&(&origin.x + cell.x, &origin.y + cell.y).into()));
    let changing = separation.others.into_iter().filter(|piece| is_inner(&piece[0])).flatten();
    Ok(Some(changing.chain(cells_at(&separation.objects, 0)).collect()))
}

/// An emitter that is guessed to be part of the `old` cells at its time 0.
struct Guess<'a> {
    context: &'a AnalysisContext,
    engine: Engine,
    old: Snapshot,
    emitter: Emitter,
    /// The cell from which the emitter's positions count.
    origin: Point,
}

impl Guess<'_> {
    /// The core with some other cells, so many laps before the old cells.
    fn young(&self, laps: i64, others: Vec<LiveCell>) -> Result<Snapshot> {
        let cells = [self.emitter.core_after(-laps), others].concat();
        let young = built(&cells, self.origin.clone(), self.old.rule(), self.context.limits())?;
        Ok(young.at_generation(self.old.generation() - laps * self.emitter.lap.period))
    }

    fn grown_up(&mut self, young: &Snapshot) -> Result<Snapshot> {
        self.engine.restart(young)?;
        self.engine.advance_to(self.old.generation(), &mut |_, _| {})?;
        self.engine.snapshot(&self.context.limits().budget)
    }

    /// The old cells that the core has not made in its last laps, unless it would have made some that they lack.
    fn rest(&mut self, laps: i64) -> Result<Option<Snapshot>> {
        let made = self.grown_up(&self.young(laps, Vec::new())?)?;
        let rest = self.old.combine(Combine::Difference, &made, self.context.limits())?;
        Ok((rest.population() + made.population() == self.old.population()).then_some(rest))
    }

    fn proved(mut self) -> Result<Option<Snapshot>> {
        let mut age = 0;
        for bit in (0..self.old.population().bits()).rev() {
            age += if self.rest(age + (1 << bit))?.is_some() { 1 << bit } else { 0 };
        }
        let mut kept = 0;
        while kept < age
            && let Some(rest) = self.rest(age - kept)?.filter(|rest| rest.population() <= MOST_CELLS)
        {
            let cells = listed(&rest.store, rest.tree, &rest.bounds().unwrap_or(Rect::EMPTY), &self.origin)?;
            let objects = separate(self.context, self.emitter.parity.with(&cells), WINDOW)?.objects;
            let young = self.young(age - kept, cells_at(&objects, -WINDOW - (age - kept) * self.emitter.lap.period))?;
            if self.grown_up(&young)?.has_same_cells(&self.old) {
                return Ok(Some(young));
            }
            kept = (LAPS_KEPT_FACTOR * kept).max(LAPS_KEPT_FACTOR);
        }
        Ok(None)
    }
}

/// A small pattern that grows into some generation of this large one, if a lone emitter is all that makes it large.
pub(super) fn younger(pattern: &Snapshot, settings: &Settings) -> Result<Option<Snapshot>> {
    let settings = Settings { limits: settings.limits.with_quota(MOST_WORK), ..settings.clone() };
    let context = &AnalysisContext::new(pattern.rule(), &settings);
    let Some(bounds) = pattern.bounds().filter(|_| context.has_objects() && pattern.population() > MOST_CELLS) else {
        return Ok(None);
    };
    let Some(cells) = excerpt(pattern, &bounds.corner(), context)? else { return Ok(None) };
    let excerpt = built(&cells, bounds.corner(), pattern.rule(), context.limits())?;
    let excerpt = excerpt.at_generation(pattern.generation() + WINDOW);
    let Some(origin) = excerpt.bounds().map(|bounds| bounds.corner()) else { return Ok(None) };
    let fate = FateWatcher::new(context, &excerpt)?.until_proved()?;
    let ProvedFate::Grows(Emission { emitters, age, .. }) = fate else { return Ok(None) };
    let Ok([emitter]) = <[_; 1]>::try_from(emitters) else { return Ok(None) };
    // The laps are fewer than the cells, and their generations must fit in 64 bits.
    if (pattern.population() * emitter.lap.period) >= Int::power_of_two(i64::BITS - 3) {
        return Ok(None);
    }
    let mut engine = engine_for(pattern, &settings)?;
    engine.advance(WINDOW + age)?;
    let old = engine.snapshot(&settings.limits.budget)?;
    Guess { context, engine, old, emitter, origin }.proved()
}
