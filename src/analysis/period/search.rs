//! Periods of a whole pattern. Fingerprints only propose a period; exact cells prove it.

use super::footprint;
use super::milestones::{Milestones, work_to_copy};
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
/// With so many copies of its cells, going back to any generation takes at most an eighth of a run.
const MOST_MILESTONES: usize = 16;
/// Factors up to this are found by division. What is left must fit in 64 bits.
const LARGEST_TRIAL_DIVISOR: u128 = 1 << 20;

/// From `start` generations on, the pattern moves by `displacement` in every `period`.
pub(crate) struct Cycle {
    pub start: Int,
    pub period: Int,
    pub displacement: Point,
}

pub(crate) struct PeriodSearch<'a> {
    pub pattern: &'a Snapshot,
    pub shape: Shape,
    pub limits: JobLimits,
    /// Restarted for each question, so that its cache serves them all.
    pub engine: Engine,
    pub milestones: Milestones,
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
            milestones: Milestones::new(pattern.clone(), MOST_MILESTONES),
            searched: Int::ZERO,
        })
    }

    pub fn state_after(&mut self, generations: &Int) -> Result<Snapshot> {
        self.state_at(&(self.pattern.generation() + generations))
    }

    pub fn state_at(&mut self, generation: &Int) -> Result<Snapshot> {
        self.milestones.go_to(&mut self.engine, generation, &mut |_, _| {})?;
        self.snapshot()
    }

    /// A copy of the engine's cells.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.engine.snapshot(&self.limits.budget).inspect(|cells| self.limits.count(work_to_copy(cells)))
    }

    /// Takes the engine to these cells.
    pub fn restart(&mut self, cells: &Snapshot) -> Result<()> {
        self.limits.count(work_to_copy(cells));
        self.engine.restart(cells)
    }

    /// Takes the samples that are due, for as long as this much work allows.
    pub fn sample(&mut self, trend: &mut Trend, work: Work) -> Result<()> {
        self.restart(self.pattern)?;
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
    pub(super) fn advance_within(&mut self, generations: &Int, work: Work) -> bool {
        self.within_quota(work, |search| search.engine.advance(generations)).is_ok()
    }

    /// Runs a task in which the engine stops after this much work.
    pub fn within_quota<T>(&mut self, work: Work, task: impl FnOnce(&mut Self) -> T) -> T {
        let usual = self.engine.settings.limits.clone();
        self.engine.settings.limits = usual.with_quota(work);
        let outcome = task(self);
        self.engine.settings.limits = usual;
        outcome
    }

    /// How far the engine's cells are from `earlier`, if they are just those moved after this many
    /// generations. On a bounded grid, only a return to the same place counts.
    fn displacement_from(&self, earlier: &Snapshot, generations: &Int) -> Result<Option<Point>> {
        if self.shape.is_odd(generations) {
            return Ok(None);
        }
        let (old, new) = match (earlier.bounds(), self.engine.bounds()) {
            (Some(old), Some(new)) => (old, new),
            (old, new) => return Ok((old == new).then(Point::default)),
        };
        if old.width != new.width || old.height != new.height {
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

    /// The displacement, if `state`, which is on the pattern's run, repeats after this many generations.
    fn repeats(&mut self, state: &Snapshot, period: &Int) -> Result<Option<Point>> {
        let end = state.generation() + period;
        let nearest = std::cmp::max_by_key(state, self.milestones.before(&end), |cells| cells.generation()).clone();
        let rest = &end - nearest.generation();
        self.restart(&nearest)?;
        if !self.advance_within(&rest, HASHLIFE_FIRST) {
            match footprint::cells_after(&nearest, &rest, &self.limits)? {
                Some(later) => self.restart(&later)?,
                None => self.engine.advance_to(&end, &mut |_, _| {})?,
            }
        }
        self.displacement_from(state, period)
    }

    /// The least period, if the pattern repeats after this many generations.
    pub fn reduce(&mut self, multiple: &Int) -> Result<Option<Cycle>> {
        self.reduce_from(self.pattern, multiple)
    }

    /// The same for some cells of its run. The cycle is taken to start with those.
    pub fn reduce_from(&mut self, state: &Snapshot, multiple: &Int) -> Result<Option<Cycle>> {
        let Some(displacement) = self.repeats(state, multiple)? else { return Ok(None) };
        self.least_period(state, multiple.clone(), displacement).map(Some)
    }

    fn least_period(&mut self, state: &Snapshot, mut period: Int, mut displacement: Point) -> Result<Cycle> {
        let start = state.generation() - self.pattern.generation();
        let too_short = if start == 0 { self.searched.clone() } else { Int::ZERO };
        for prime in prime_factors(&period)? {
            while &period % prime == 0
                && &period / prime > too_short
                && let Some(shorter) = self.repeats(state, &(&period / prime))?
            {
                period = period / prime;
                displacement = shorter;
            }
        }
        Ok(Cycle { start, period, displacement })
    }

    fn note_searched(&mut self, generations: u64) {
        if self.searched < generations {
            self.searched = generations.into();
        }
    }

    /// Tries each period up to `longest`.
    pub fn step_by_step(&mut self, longest: u64) -> Result<Option<Cycle>> {
        let population = self.pattern.population();
        self.restart(self.pattern)?;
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

    /// The cycle, if the engine's cells are those of another generation of the run. If not, the engine stays where it is.
    pub(super) fn confirm(&mut self, other: &Int) -> Result<Option<Cycle>> {
        let present = self.snapshot()?;
        let other = self.state_at(other)?;
        let (earlier, later) =
            if other.generation() < present.generation() { (&other, &present) } else { (&present, &other) };
        let multiple = later.generation() - earlier.generation();
        self.restart(later)?;
        let Some(displacement) = self.displacement_from(earlier, &multiple)? else {
            return self.restart(&present).map(|()| None);
        };
        // Most long periods are those of patterns that have them from the start.
        if multiple <= &self.searched * 2
            && let Some(cycle) = self.reduce(&multiple)?
        {
            return Ok(Some(cycle));
        }
        let cycle = self.least_period(earlier, multiple, displacement)?;
        let start = self.first_in_cycle(earlier.generation().clone(), &cycle.period)? - self.pattern.generation();
        Ok(Some(Cycle { start, ..cycle }))
    }

    /// The first generation from which the cells repeat with this period, given one from which they do.
    fn first_in_cycle(&mut self, mut within: Int, period: &Int) -> Result<Int> {
        if within == *self.pattern.generation() || self.repeats(self.pattern, period)?.is_some() {
            return Ok(self.pattern.generation().clone());
        }
        let mut before = self.pattern.clone();
        while &within - before.generation() > 1 {
            let is_between =
                |cells: &&Snapshot| before.generation() < cells.generation() && *cells.generation() < within;
            let between: Vec<_> = self.milestones.all().filter(is_between).collect();
            let middle = match between.get(between.len() / 2) {
                Some(&milestone) => milestone.clone(),
                None => {
                    // A power of two finds the memos of the run that went by here.
                    let step = Int::power_of_two((&within - before.generation() - 1).bits() - 1);
                    self.restart(&before)?;
                    self.engine.advance(step)?;
                    self.snapshot()?
                }
            };
            match self.repeats(&middle, period)? {
                Some(_) => within = middle.generation().clone(),
                None => before = middle,
            }
        }
        Ok(within)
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
