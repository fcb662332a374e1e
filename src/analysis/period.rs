//! Periods of a whole pattern, on the tree. Fingerprints only propose a period; exact cells prove it.

use std::time::{Duration, Instant};

use ahash::AHashMap;

use super::footprint;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::kernel::set_bits;
use crate::number::Int;
use crate::pattern::{Pattern, View};
use crate::tree::{EMPTY, Id, LEAF_LEVEL, Memo, Store, deeper};
use crate::universe::Universe;

/// How long Hashlife may take over a jump before the footprint method is tried.
const HASHLIFE_FIRST: Duration = Duration::from_millis(500);

/// From `start` generations on, the pattern moves by `displacement` in every `period`.
pub(super) struct Cycle {
    pub start: Int,
    pub period: Int,
    pub displacement: Point,
}

pub(super) struct PeriodSearch<'a> {
    pattern: &'a Pattern,
    /// Restarted for each question, so that its cache serves them all.
    life: Universe,
    /// The number of generations up to which there is known to be no period.
    pub searched: Int,
}

impl<'a> PeriodSearch<'a> {
    pub fn new(pattern: &'a Pattern) -> Result<Self> {
        let life = Universe::new(pattern.clone().with_options(pattern.options().clone().part(2)))?;
        Ok(Self { pattern, life, searched: Int::ZERO })
    }

    pub fn state_after(&mut self, generations: &Int) -> Result<Pattern> {
        self.life.restart(self.pattern)?;
        self.life.advance(generations)?;
        self.life.to_pattern()
    }

    /// How far the current cells are from `earlier`, if they are just those moved. On a bounded
    /// grid, only a return to the same place counts.
    fn displacement_from(&self, earlier: &Pattern) -> Result<Option<Point>> {
        let parity_kept = self.life.generation().bit(0) == earlier.generation().bit(0) || !earlier.rule().alternates();
        let (old, new) = match (earlier.bounds(), self.life.bounds()) {
            (Some(old), Some(new)) if parity_kept && (&old.width, &old.height) == (&new.width, &new.height) => {
                (old, new)
            }
            (old, new) => return Ok((old.is_none() && new.is_none()).then(Point::default)),
        };
        let by = Point { x: new.left - old.left, y: new.top - old.top };
        let moved = match by == Point::default() {
            true => earlier.clone(),
            false if earlier.rule().grid.is_some() => return Ok(None),
            false => earlier.translate(by.clone())?,
        };
        let now = self.life.view();
        Ok(moved.store.same_cells(moved.tree, now.store, now.tree).then_some(by))
    }

    /// The displacement, if `state` repeats after this many generations.
    pub fn repeats(&mut self, state: &Pattern, period: &Int) -> Result<Option<Point>> {
        self.life.restart(state)?;
        // Hashlife goes first, briefly. A pattern that stays within its box cannot have moved.
        let options = self.life.options().clone();
        let pause = Instant::now() + HASHLIFE_FIRST;
        self.life.set_options(options.clone().deadline(options.deadline.map_or(pause, |deadline| deadline.min(pause))));
        let finished = self.life.advance(period).is_ok();
        self.life.set_options(options);
        if !finished && let Some(returns) = footprint::returns_after(state, period)? {
            return Ok(returns.then(Point::default));
        }
        self.life.advance_to(state.generation() + period)?;
        self.displacement_from(state)
    }

    /// The least period, if the pattern repeats after this many generations.
    pub fn reduce(&mut self, multiple: &Int) -> Result<Option<Cycle>> {
        let Some(mut displacement) = self.repeats(self.pattern, multiple)? else { return Ok(None) };
        let mut period = multiple.clone();
        for prime in prime_factors(multiple)? {
            while &period % prime == 0
                && let Some(shorter) = self.repeats(self.pattern, &(&period / prime))?
            {
                (period, displacement) = (period / prime, shorter);
            }
        }
        Ok(Some(Cycle { start: Int::ZERO, period, displacement }))
    }

    /// Tries each period up to `longest`.
    pub fn step_by_step(&mut self, longest: u32) -> Result<Option<Cycle>> {
        let population = self.pattern.population();
        self.life.restart(self.pattern)?;
        for period in 1..=longest {
            self.life.advance(1)?;
            if self.life.population() == population
                && let Some(displacement) = self.displacement_from(self.pattern)?
            {
                return Ok(Some(Cycle { start: Int::ZERO, period: period.into(), displacement }));
            }
            self.searched = self.searched.clone().max(period.into());
        }
        Ok(None)
    }

    /// Baby steps and giant steps: notes `stride` generations, then leaps that far at a time and
    /// looks for one of them. `stride` is even.
    pub fn leap(&mut self, stride: u64, leaps: u64) -> Result<Option<Cycle>> {
        let unit = if self.pattern.rule().alternates() { 2 } else { 1 };
        let mut seen = AHashMap::new();
        self.life.restart(self.pattern)?;
        for time in (0..stride + 1).step_by(unit).chain((2..=leaps).map(|leap| leap * stride)) {
            self.life.advance_to(self.pattern.generation() + time)?;
            let print = fingerprint(self.life.view());
            if let Some(&earlier) = seen.get(&print) {
                return self.cycle_from(earlier, time - earlier);
            }
            seen.insert(print, time);
            self.searched = self.searched.clone().max(time.into());
        }
        Ok(None)
    }

    /// Confirms a repeat from generation `time`, and finds where it starts.
    fn cycle_from(&mut self, time: u64, period: u64) -> Result<Option<Cycle>> {
        let period = Int::from(period);
        if let Some(cycle) = self.reduce(&period)? {
            return Ok(Some(cycle));
        }
        let mut repeats_from =
            |time: u64| self.state_after(&time.into()).and_then(|state| self.repeats(&state, &period));
        let Some(displacement) = repeats_from(time)? else { return Ok(None) };
        let (mut before, mut start) = (0, time);
        while start - before > 1 {
            let middle = before.midpoint(start);
            *if repeats_from(middle)?.is_some() { &mut start } else { &mut before } = middle;
        }
        Ok(Some(Cycle { start: start.into(), period, displacement }))
    }
}

fn prime_factors(number: &Int) -> Result<Vec<u128>> {
    let (mut rest, mut primes) = (number.clone(), Vec::new());
    for divisor in 2..1u128 << 20 {
        if rest.bits() <= 64 {
            break;
        }
        primes.extend((&rest % divisor == 0).then_some(divisor));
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

/// The sum over the cells of X^x * Y^y, with the corner of the bounding box taken as (0, 0) unless
/// the grid is bounded, together with the size of that box.
fn fingerprint(view: View<'_>) -> (u32, u32, u64) {
    const MODULUS: u64 = 4_294_967_291;
    const BASES: [u64; 2] = [0x9e37_79b1, 0x85eb_ca6b];

    fn power(base: u64, exponent: u64) -> u64 {
        (0..32)
            .rev()
            .fold(1, |value, bit| value * value % MODULUS * if exponent >> bit & 1 == 1 { base } else { 1 } % MODULUS)
    }

    /// `powers` holds X and Y to the power 2^level, for each level.
    fn sum(store: &Store, id: Id, level: u32, powers: &[[u64; 2]], columns: &[u64; 32], memo: &mut Memo) -> u64 {
        if let Some(known) = if id == EMPTY { Some(0) } else { memo.get(id) } {
            return known.into();
        }
        let total = if level == LEAF_LEVEL {
            let row = |row: u32| set_bits(row.into()).map(|x| columns[x]).sum::<u64>();
            store.rows(id).iter().rev().fold(0, |below, &cells| (below * BASES[1] % MODULUS + row(cells)) % MODULUS)
        } else {
            let [nw, ne, sw, se] =
                store.children(id).map(|child| deeper(level, || sum(store, child, level - 1, powers, columns, memo)));
            let [x, y] = powers[level as usize - 1];
            (nw + ne * x % MODULUS + (sw + se * x) % MODULUS * y % MODULUS) % MODULUS
        };
        memo.insert(id, total as u32).into()
    }

    let Some(bounds) = view.store.bounds(view.tree) else { return (0, 0, 0) };
    let squares = std::iter::successors(Some(BASES), |powers| Some(powers.map(|power| power * power % MODULUS)));
    let powers: Vec<_> = squares.take(view.tree.level as usize).collect();
    let mut column = 1;
    let columns = std::array::from_fn(|_| {
        let next = column * BASES[0] % MODULUS;
        std::mem::replace(&mut column, next)
    });
    let total = sum(view.store, view.tree.root, view.tree.level, &powers, &columns, &mut Memo::new(view.store));
    let corner = view.tree.corner();
    let shift = if view.about.rule.grid.is_some() {
        [corner.x, corner.y]
    } else {
        [corner.x - &bounds.left, corner.y - &bounds.top]
    };
    let total = (0..2).fold(total, |total, axis| total * power(BASES[axis], shift[axis].modulo(MODULUS - 1)) % MODULUS);
    (
        total as u32,
        view.store.population(view.tree).modulo(MODULUS) as u32,
        ((bounds.width << 32) + bounds.height).modulo(u64::MAX),
    )
}
