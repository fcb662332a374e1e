//! Periods of a whole pattern. Fingerprints only propose a period; exact cells prove it.

use foldhash::HashMap;

use super::fingerprint::{Fingerprint, fingerprint};
use super::footprint;
use super::trend::Trend;
use crate::analysis::objects::context::engine_for;
use crate::engine::{Engine, Settings};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::limits::{JobLimits, MILLISECOND, Work};
use crate::number::Int;
use crate::rule::Shape;
use crate::tree::Snapshot;

/// How much Hashlife may spend on a jump before the footprint method is tried.
const HASHLIFE_FIRST: Work = 500 * MILLISECOND;
/// Finding the population of one leaf.
const COUNTED_LEAF_WORK: Work = 30;
/// A fingerprint and its time, in a hash table that is doubling.
const SEEN_BYTES: usize = 4 * size_of::<(Fingerprint, u64)>();
/// Factors up to this are found by division. What is left must fit in 64 bits.
const LARGEST_TRIAL_DIVISOR: u128 = 1 << 20;

/// From `start` generations on, the pattern moves by `displacement` in every `period`.
pub(crate) struct Cycle {
    pub start: Int,
    pub period: Int,
    pub displacement: Point,
}

pub(crate) struct PeriodSearch<'a> {
    pattern: &'a Snapshot,
    shape: Shape,
    limits: JobLimits,
    /// Restarted for each question, so that its cache serves them all.
    engine: Engine,
    /// The number of generations up to which there is known to be no period.
    pub searched: Int,
}

impl<'a> PeriodSearch<'a> {
    pub fn new(pattern: &'a Snapshot, settings: &Settings) -> Result<Self> {
        let engine = engine_for(pattern, settings)?;
        Ok(Self {
            pattern,
            shape: pattern.rule().shape(),
            limits: settings.limits.clone(),
            engine,
            searched: Int::ZERO,
        })
    }

    pub fn state_after(&mut self, generations: &Int) -> Result<Snapshot> {
        self.engine.restart(self.pattern)?;
        self.engine.advance(generations)?;
        self.engine.snapshot(&self.limits.budget)
    }

    /// Takes the samples that are due, for as long as this much work allows.
    pub fn sample(&mut self, trend: &mut Trend, work: Work) -> Result<()> {
        self.engine.restart(self.pattern)?;
        while let Some(age) = trend.next_age() {
            let work_before = self.limits.work();
            if !self.advance_within(&(self.pattern.generation() + age - self.engine.generation()), work) {
                break;
            }
            trend.add(self.engine.population());
            if self.limits.work() - work_before > work / 2 {
                break;
            }
        }
        Ok(())
    }

    /// Whether the engine got so much further with this much work, and with the memory that it has.
    fn advance_within(&mut self, generations: &Int, work: Work) -> bool {
        let usual = self.engine.settings.limits.clone();
        self.engine.settings.limits = usual.with_quota(work);
        let advanced = self.engine.advance(generations);
        self.engine.settings.limits = usual;
        advanced.is_ok()
    }

    /// How far the engine's cells are from `earlier`, if they are just those moved after this many
    /// generations. On a bounded grid, only a return to the same place counts.
    fn displacement_from(&self, earlier: &Snapshot, generations: &Int) -> Result<Option<Point>> {
        let (old, new) = match (earlier.bounds(), self.engine.bounds()) {
            (Some(old), Some(new)) => (old, new),
            (old, new) => return Ok((old == new).then(Point::default)),
        };
        if self.shape.is_odd(generations) || old.width != new.width || old.height != new.height {
            return Ok(None);
        }
        let by = Point { x: new.left - old.left, y: new.top - old.top };
        let moved = if by == Point::default() {
            earlier.clone()
        } else if earlier.rule().is_bounded() || !self.shape.allows_move(&by) {
            return Ok(None);
        } else {
            earlier.map(&self.limits, |store, tree| store.translate(tree, &by))?
        };
        let now = self.engine.window(None)?;
        Ok(moved.store.same_cells(moved.tree, &now.store, now.tree).then_some(by))
    }

    /// The displacement, if `state` repeats after this many generations.
    fn repeats(&mut self, state: &Snapshot, period: &Int) -> Result<Option<Point>> {
        self.engine.restart(state)?;
        if !self.advance_within(period, HASHLIFE_FIRST) {
            match footprint::cells_after(state, period, &self.limits)? {
                Some(later) => self.engine.restart(&later)?,
                None => self.engine.advance(state.generation() + period - self.engine.generation())?,
            }
        }
        self.displacement_from(state, period)
    }

    pub fn is_still(&mut self, state: &Snapshot) -> Result<bool> {
        Ok(self.repeats(state, &1.into())?.is_some())
    }

    /// The least period, if the pattern repeats after this many generations.
    pub fn reduce(&mut self, multiple: &Int) -> Result<Option<Cycle>> {
        let Some(mut displacement) = self.repeats(self.pattern, multiple)? else { return Ok(None) };
        let mut period = multiple.clone();
        for prime in prime_factors(multiple)? {
            while &period % prime == 0
                && let Some(shorter) = self.repeats(self.pattern, &(&period / prime))?
            {
                period = period / prime;
                displacement = shorter;
            }
        }
        Ok(Some(Cycle { start: Int::ZERO, period, displacement }))
    }

    fn note_searched(&mut self, generations: u64) {
        if self.searched < generations {
            self.searched = generations.into();
        }
    }

    /// Tries each period up to `longest`.
    pub fn step_by_step(&mut self, longest: u64) -> Result<Option<Cycle>> {
        let population = self.pattern.population();
        self.engine.restart(self.pattern)?;
        for period in 1..=longest {
            self.engine.advance(1)?;
            self.limits.count(COUNTED_LEAF_WORK * self.pattern.store.leaf_count() as Work);
            if self.engine.population() == population
                && let Some(displacement) = self.displacement_from(self.pattern, &period.into())?
            {
                return Ok(Some(Cycle { start: Int::ZERO, period: period.into(), displacement }));
            }
            self.note_searched(period);
        }
        Ok(None)
    }

    /// Baby steps and giant steps: notes `stride` generations, then leaps that far at a time and
    /// looks for one of them. `stride` is a multiple of the rule's period in time.
    pub fn leap(&mut self, stride: u64, leaps: u64) -> Result<Option<Cycle>> {
        let _lease = self.limits.budget.take("the search for a period", (stride + leaps) as usize * SEEN_BYTES)?;
        let mut seen = HashMap::default();
        self.engine.restart(self.pattern)?;
        let baby_steps = (0..=stride).step_by(self.shape.period as usize);
        for time in baby_steps.chain((2..=leaps).map(|leap| leap * stride)) {
            self.engine.advance(self.pattern.generation() + time - self.engine.generation())?;
            let print = fingerprint(self.engine.window(None)?.view(), &self.limits);
            if let Some(earlier) = seen.insert(print, time) {
                return self.cycle_from(earlier, time - earlier);
            }
            self.note_searched(time);
        }
        Ok(None)
    }

    fn repeats_from(&mut self, time: u64, period: &Int) -> Result<Option<Point>> {
        let state = self.state_after(&time.into())?;
        self.repeats(&state, period)
    }

    /// Confirms a repeat from generation `time`, and finds where it starts.
    fn cycle_from(&mut self, time: u64, period: u64) -> Result<Option<Cycle>> {
        let period = Int::from(period);
        if let Some(cycle) = self.reduce(&period)? {
            return Ok(Some(cycle));
        }
        let Some(displacement) = self.repeats_from(time, &period)? else { return Ok(None) };
        let mut before = 0;
        let mut start = time;
        while start - before > 1 {
            let middle = before.midpoint(start);
            if self.repeats_from(middle, &period)?.is_some() {
                start = middle;
            } else {
                before = middle;
            }
        }
        Ok(Some(Cycle { start: start.into(), period, displacement }))
    }
}

fn prime_factors(number: &Int) -> Result<Vec<u128>> {
    let mut rest = number.clone();
    let mut primes = Vec::new();
    for divisor in 2..LARGEST_TRIAL_DIVISOR {
        if rest.bits() <= u64::BITS {
            break;
        }
        if &rest % divisor == 0 {
            primes.push(divisor);
        }
        while &rest % divisor == 0 {
            rest = rest / divisor;
        }
    }
    let rest = u64::try_from(rest)
        .map_err(|_| Error::too_large("the pattern repeats, but the period is too hard to factor to find the least"))?;
    if rest > 1 {
        let found = machine_factor::factorize(rest);
        primes.extend(found.factors[..found.len].iter().map(|&prime| u128::from(prime)));
    }
    Ok(primes)
}
