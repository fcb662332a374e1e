//! Watches a pattern a generation at a time, until it is proved to have settled or to be a gun.
//!
//! Populations only suggest when to look. A pattern has settled when it splits into periodic
//! objects, those with different velocities can never meet, and the exact cells follow the objects
//! for a whole common period of those that keep near each other.

use super::gun::{Gun, prove_gun};
use super::object::{Lab, Object, cells_at, ever_near, listed};
use super::separate::separate;
use crate::engine::Sandbox;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::number::lcm;
use crate::pattern::Pattern;
use crate::universe::Universe;

/// The longest common period of neighbouring objects that is checked.
const MAX_COMMON_PERIOD: u64 = 1 << 16;

pub(super) enum Fate {
    Settled { lifespan: i64, population: u64, objects: Vec<Object> },
    Gun(Gun),
}

/// If no two objects with different velocities can ever meet, a common period of those that travel
/// near each other.
pub(super) fn common_period(lab: &Lab, objects: &[Object]) -> Result<Option<u64>> {
    let mut placed: Vec<_> =
        objects.iter().map(|object| (object.extent(), object.orbit.velocity(), object.orbit.period() as u64)).collect();
    // Ships come first and meet everything; the rest meet only what is beside them.
    placed.sort_by(|a, b| (a.1 == [0.0; 2]).cmp(&(b.1 == [0.0; 2])).then(a.0[0].0.total_cmp(&b.0[0].0)));
    let mut common = 1;
    for (at, &(extent, velocity, period)) in placed.iter().enumerate() {
        lab.options.check()?;
        let candidates =
            placed[at + 1..].iter().take_while(|other| velocity != [0.0; 2] || other.0[0].0 <= extent[0].1 + 3.0);
        for &(other_extent, other_velocity, other_period) in candidates {
            if ever_near(extent, [0, 1].map(|axis| velocity[axis] - other_velocity[axis]), other_extent) {
                common = lcm(common, lcm(period, other_period));
                if velocity != other_velocity || common > MAX_COMMON_PERIOD {
                    return Ok(None);
                }
            }
        }
    }
    Ok(Some(common))
}

/// The least period over which the latest populations stay level, or grow by a steady amount,
/// judged on `span` of them.
fn steady_period(populations: &[u32], growing: bool, span: impl Fn(usize) -> usize) -> Option<usize> {
    let last = populations.len() - 1;
    (1..=last / 2).take_while(|&period| span(period) + period <= last).find(|&period| {
        let growth = |at: usize| i64::from(populations[at]) - i64::from(populations[at - period]);
        growth(last).signum() == i64::from(growing)
            && (last - span(period)..last).rev().all(|at| growth(at) == growth(last))
    })
}

pub(super) struct Watch<'a> {
    lab: &'a Lab,
    pattern: &'a Pattern,
    corner: Point,
    sandbox: Sandbox<'a>,
    /// At each generation so far.
    populations: Vec<u32>,
    window: i64,
    next_look: i64,
    next_gun_look: i64,
}

impl<'a> Watch<'a> {
    pub fn new(lab: &'a Lab, pattern: &'a Pattern) -> Result<Self> {
        if pattern.population() > lab.cell_limit() {
            return Err(Error::memory(lab.options.memory_cap()));
        }
        let corner = pattern.bounds().map_or_else(Point::default, |bounds| (bounds.left, bounds.top).into());
        let sandbox = lab.sandbox(&listed(pattern.cells(), &corner)?, pattern.generation().bit(0))?;
        let populations = vec![sandbox.population() as u32];
        Ok(Self { lab, pattern, corner, sandbox, populations, window: 8, next_look: 64, next_gun_look: 256 })
    }

    /// The generations watched.
    pub fn age(&self) -> i64 {
        self.populations.len() as i64 - 1
    }

    pub fn population(&self) -> u64 {
        self.populations[self.populations.len() - 1].into()
    }

    /// Advances one generation, and now and then tries a proof.
    pub fn step(&mut self) -> Result<Option<Fate>> {
        self.lab.options.check()?;
        self.sandbox.step()?;
        let population = self.sandbox.population();
        if population.max(self.age() as u64 / 64) > self.lab.cell_limit() {
            return Err(Error::memory(self.lab.options.memory_cap()));
        }
        self.populations.push(population as u32);
        let age = self.age();
        if age >= self.next_look {
            self.next_look = age + (age / 64).max(32);
            if let Some(period) = steady_period(&self.populations, false, |period| (2 * period).max(48)) {
                let window = self.window.max(period as i64);
                self.next_look += 4 * window;
                if let Some(fate) = self.prove_settled(window)? {
                    return Ok(Some(fate));
                }
            } else {
                self.window = self.window.min(32);
            }
        }
        if age >= self.next_gun_look {
            self.next_gun_look = age + age / 2;
            if let Some(period) = steady_period(&self.populations, true, |_| age as usize / 2) {
                return Ok(prove_gun(self.lab, &self.sandbox.cells(), self.sandbox.odd, period as i64)?.map(Fate::Gun));
            }
        }
        Ok(None)
    }

    fn prove_settled(&mut self, window: i64) -> Result<Option<Fate>> {
        let separation = separate(self.lab, &self.sandbox.cells(), self.sandbox.odd, window)?;
        if !separation.complete {
            self.window = (2 * window).min(self.age());
            return Ok(None);
        }
        let objects = separation.objects;
        let Some(common) = common_period(self.lab, &objects)? else { return Ok(None) };

        // The objects' clock reads 0 at this age. Their past gives a bound on the lifespan from the
        // populations, and the exact cells then settle it.
        let zero = self.age() + window;
        let predicted = |age: i64| objects.iter().map(|object| object.phase_at(age - zero).len() as u64).sum::<u64>();
        let differs = |&age: &i64| predicted(age) != self.populations[age as usize].into();
        let mut lifespan = (0..=self.age()).rev().find(differs).map_or(0, |age| age + 1);
        let mut life = Universe::new(self.pattern.clone().with_options(self.lab.options.clone().part(4)))?;
        life.advance(lifespan)?;
        let mut replay = self.lab.sandbox(&listed(life.cells(), &self.corner)?, life.generation().bit(0))?;
        let ages = lifespan..=zero + common as i64;
        for age in ages {
            self.lab.options.check()?;
            if replay.cells() != cells_at(&objects, age - zero) {
                lifespan = age + 1;
            }
            replay.step()?;
        }
        let population = predicted(lifespan);
        Ok((lifespan <= zero).then_some(Fate::Settled { lifespan, population, objects }))
    }
}
