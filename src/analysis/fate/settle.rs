//! Watches a pattern a generation at a time, until it is proved to have settled or to grow for ever.
//!
//! Populations only suggest when to look. A pattern has settled when it splits into periodic
//! objects, those with different velocities can never meet, and the exact cells follow the objects
//! for a whole common period of those that keep near each other.

use std::ops::RangeInclusive;

use super::growth::{Emission, GrowthProof};
use crate::analysis::objects::context::{AnalysisContext, engine_for};
use crate::analysis::objects::lineage::cell_work;
use crate::analysis::objects::lists::{LISTED_CELL_BYTES, all_listed, listed};
use crate::analysis::objects::object::Object;
use crate::analysis::objects::separate::{common_period, separate};
use crate::cells::Parity;
use crate::engine::Sandbox;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Rect;
use crate::limits::{Lease, Work};
use crate::tree::Snapshot;

/// Lists of more cells than this are too slow to be worth making.
const MOST_CELLS: u64 = 1 << 22;
/// The first looks for a settled pattern and for steady growth come at these ages.
const FIRST_LOOK: i64 = 64;
const FIRST_GROWTH_LOOK: i64 = 256;
/// Attempts to prove growth take turns at a window that is cheap, and one that is long enough for a Cordership.
const GROWTH_WINDOWS: [i64; 2] = [32, 384];
/// Later looks are this far apart, or one part in [`LOOKS_PER_AGE`] of the age.
const LEAST_BETWEEN_LOOKS: i64 = 32;
const LOOKS_PER_AGE: i64 = 64;
/// An attempt at a proof delays the next look by this many of its windows, so that proofs never dominate.
const WINDOWS_AFTER_PROOF: i64 = 4;
/// The first window, which covers the commonest periods, and the longest to keep while the population changes.
pub(crate) const FIRST_WINDOW: i64 = 8;
const LONGEST_IDLE_WINDOW: i64 = 32;
/// What a proof of growth spends on a cell for each generation of the period.
const LAP_WORK: Work = 30;
/// A level population is judged on at least this many generations.
const LEAST_LEVEL_SPAN: usize = 48;

pub(crate) enum ProvedFate {
    Settled { lifespan: i64, population: u64, objects: Vec<Object> },
    Grows(Emission),
}

/// A proof that the populations suggest.
#[derive(Clone, Copy)]
enum Conjecture {
    Settled { window: i64 },
    Grows { period: i64, window: i64 },
}

/// The population's change over the period that ends at this age.
fn change(populations: &[u32], period: usize, age: usize) -> i64 {
    i64::from(populations[age]) - i64::from(populations[age - period])
}

/// The least period with which the latest populations repeat.
pub(crate) fn level_period(populations: &[u32]) -> Option<usize> {
    let last = populations.len() - 1;
    let span = |period: usize| (2 * period).max(LEAST_LEVEL_SPAN);
    let is_level =
        |&period: &usize| (last - span(period)..=last).rev().all(|age| change(populations, period, age) == 0);
    (1..).take_while(|&period| span(period) + period <= last).find(is_level)
}

/// The least period over which the population has grown steadily through the later half of its history. The amount
/// may depend on the phase, as the population of what is made does.
fn growth_period(populations: &[u32]) -> Option<usize> {
    let last = populations.len() - 1;
    let is_steady = |&period: &usize| {
        let growth = |age: usize| change(populations, period, age);
        (last / 2 + period..=last).rev().all(|age| growth(age) > 0 && growth(age) == growth(age - period))
    };
    (1..=last / 3).find(is_steady)
}

/// The last of these times at which the cells are not just the objects. The sandbox is at the first.
pub(crate) fn last_departure(
    mut sandbox: Sandbox<'_>,
    objects: &[Object],
    times: RangeInclusive<i64>,
) -> Result<Option<i64>> {
    let mut last = None;
    for time in times {
        if !sandbox.consists_of(&[], objects.iter().flat_map(|object| object.cells_at(time))) {
            last = Some(time);
        }
        sandbox.step()?;
    }
    Ok(last)
}

fn too_many_cells() -> Error {
    Error::new(ErrorKind::Memory, format!("the pattern has over {MOST_CELLS} cells, too many to follow one by one"))
}

pub(crate) struct FateWatcher<'a> {
    context: &'a AnalysisContext,
    start: &'a Snapshot,
    sandbox: Sandbox<'a>,
    /// At each generation so far.
    populations: Vec<u32>,
    lease: Lease,
    window: i64,
    next_look: i64,
    next_growth_look: i64,
    pub growth_attempts: usize,
    conjecture: Option<Conjecture>,
}

impl<'a> FateWatcher<'a> {
    pub fn new(context: &'a AnalysisContext, start: &'a Snapshot) -> Result<Self> {
        let population = start.population().clamped(0, i64::MAX) as u64;
        if population > MOST_CELLS {
            return Err(too_many_cells());
        }
        let budget = &context.limits().budget;
        let _list = budget.take("the list of cells", population as usize * LISTED_CELL_BYTES)?;
        Ok(Self {
            context,
            start,
            sandbox: context.sandbox(Parity::of(start.generation()).with(&all_listed(start)?))?,
            populations: vec![population as u32],
            lease: budget.lease("the history of the population"),
            window: FIRST_WINDOW,
            next_look: FIRST_LOOK,
            next_growth_look: FIRST_GROWTH_LOOK,
            growth_attempts: 0,
            conjecture: None,
        })
    }

    /// The generations watched.
    pub fn age(&self) -> i64 {
        self.populations.len() as i64 - 1
    }

    pub fn population(&self) -> u64 {
        self.populations[self.populations.len() - 1].into()
    }

    /// At each generation so far.
    pub fn populations(&self) -> &[u32] {
        &self.populations
    }

    /// Roughly the work of the proof that the next step will try, or 0.
    pub fn work_of_next_proof(&self) -> Work {
        let cell_work = cell_work(self.context);
        let for_each_cell = match self.conjecture {
            Some(Conjecture::Settled { window }) => cell_work * window as Work,
            Some(Conjecture::Grows { period, window }) => cell_work * window as Work + LAP_WORK * period as Work,
            None => 0,
        };
        for_each_cell * self.population()
    }

    /// Tries a proof if one is due, and otherwise advances one generation.
    pub fn step(&mut self) -> Result<Option<ProvedFate>> {
        match self.conjecture.take() {
            Some(Conjecture::Settled { window }) => self.prove_settled(window),
            Some(Conjecture::Grows { period: hint, window }) => {
                let cells = self.sandbox.cells()?;
                let start = self.sandbox.parity.with(&cells);
                let proof = GrowthProof { context: self.context, start, age: self.age(), hint, window };
                Ok(proof.prove()?.map(ProvedFate::Grows))
            }
            None => self.advance().map(|()| None),
        }
    }

    /// Goes on until a proof succeeds, or a limit is reached.
    pub fn until_proved(&mut self) -> Result<ProvedFate> {
        loop {
            if let Some(fate) = self.step()? {
                return Ok(fate);
            }
        }
    }

    fn advance(&mut self) -> Result<()> {
        if self.populations.len() == self.populations.capacity() {
            self.lease.resize(2 * size_of_val(&self.populations[..]))?;
        }
        self.sandbox.step()?;
        let population = self.sandbox.population();
        if population > MOST_CELLS {
            return Err(too_many_cells());
        }
        self.populations.push(population as u32);
        if self.age() >= self.next_look {
            self.conjecture = self.look_for_rest();
        }
        if self.age() >= self.next_growth_look && self.conjecture.is_none() {
            self.conjecture = self.look_for_growth();
        }
        Ok(())
    }

    fn look_for_rest(&mut self) -> Option<Conjecture> {
        self.next_look = self.age() + (self.age() / LOOKS_PER_AGE).max(LEAST_BETWEEN_LOOKS);
        let Some(period) = level_period(&self.populations) else {
            self.window = self.window.min(LONGEST_IDLE_WINDOW);
            return None;
        };
        let window = self.window.max(period as i64);
        self.next_look += WINDOWS_AFTER_PROOF * window;
        Some(Conjecture::Settled { window })
    }

    fn look_for_growth(&mut self) -> Option<Conjecture> {
        let age = self.age();
        self.next_growth_look = age + age / 2;
        let period = growth_period(&self.populations)? as i64;
        let [shortest, _] = GROWTH_WINDOWS;
        // An object's period seldom exceeds that of the population by much.
        let window = GROWTH_WINDOWS[self.growth_attempts % 2].min(2 * period).max(shortest);
        self.growth_attempts += 1;
        Some(Conjecture::Grows { period, window })
    }

    fn prove_settled(&mut self, window: i64) -> Result<Option<ProvedFate>> {
        let separation = separate(self.context, self.sandbox.parity.with(&self.sandbox.cells()?), window)?;
        if !separation.complete {
            self.window = (2 * window).min(self.age());
            return Ok(None);
        }
        let objects = separation.objects;
        let Some(common) = common_period(self.context, &objects)? else { return Ok(None) };

        // The objects' clock reads 0 at this age. Their past gives a bound on the lifespan from the
        // populations, and the exact cells then settle it.
        let zero = self.age() + window;
        let predicted = |age: i64| objects.iter().map(|object| object.phase_at(age - zero).len() as u64).sum::<u64>();
        let differs = |&age: &i64| predicted(age) != u64::from(self.populations[age as usize]);
        let earliest = (0..=self.age()).rev().find(differs).map_or(0, |age| age + 1);
        let departure = last_departure(self.sandbox_at(earliest)?, &objects, earliest - zero..=common as i64)?;
        let lifespan = departure.map_or(earliest, |time| zero + time + 1);
        let population = predicted(lifespan);
        Ok((lifespan <= zero).then_some(ProvedFate::Settled { lifespan, population, objects }))
    }

    fn sandbox_at(&self, age: i64) -> Result<Sandbox<'a>> {
        let origin = self.start.bounds().unwrap_or(Rect::EMPTY).corner();
        let mut engine = engine_for(self.start, &self.context.settings)?;
        engine.advance(age)?;
        let bounds = engine.bounds().unwrap_or(Rect::EMPTY);
        let cells = engine.window(None).and_then(|all| listed(&all.store, all.tree, &bounds, &origin))?;
        let parity = Parity::of(engine.generation());
        drop(engine);
        self.context.sandbox(parity.with(&cells))
    }
}
