//! Finds the pitch and the period of a lattice from its cells.
//!
//! Most of a unit cell is the same in all its states, so many leaves recur one pitch to the east and to the south. A
//! torus that holds the commonest metacell behaves like a plain of them, and comes back to itself after a period.

use std::cmp::Reverse;
use std::ops::Range;

use super::scale::{LEVELS, PERIOD_UNIT, Scale};
use crate::cells::set_bits;
use crate::engine::context::Context;
use crate::engine::costs;
use crate::engine::length::Length;
use crate::engine::policy::Obstacle;
use crate::engine::resume::StepError;
use crate::engine::squares::Squares;
use crate::geometry::Point;
use crate::limits::Work;
use crate::rule::Grid;
use crate::store::{Id, Roots, Store};
use crate::tree::{LEAF_LEVEL, Tree};

/// The leaves that are looked at.
const SAMPLES: usize = 64;
/// They are the best of this many times as many.
const DESCENTS_PER_SAMPLE: usize = 4;
/// At least this many of them recur at a lattice's pitch. The others show a state, or lie at an edge.
const LEAST_RECURRING: usize = SAMPLES / 5;
/// Multiples of the pitch may do better, where the states repeat too. So it is the least distance with this share of
/// the best count.
const SHARE_OF_BEST: f64 = 0.3;
/// The commonest metacells may be mere filling, or what sticks out of the lattice's edge. So this many are tried.
const CANDIDATES: usize = 8;
/// The search ends when their tori have taken this many steps of as many generations as the pitch.
const MOST_STEPS: usize = 1024;

/// What the cells seem to be.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub scale: Scale,
    /// About how many metacells are occupied.
    pub metacells: f64,
}

pub(super) fn search(context: &mut Context<'_>, squares: &mut Squares, cells: &mut Tree) -> Result<Found, StepError> {
    let samples = sample(context.store, *cells);
    let descents = SAMPLES * (DESCENTS_PER_SAMPLE + 2 * LEVELS.count());
    context.limits.count(costs::DESCENDED_LEVEL * Work::from(cells.level) * descents as Work);
    let level = level_of_pitch(context.store, *cells, &samples).ok_or(Obstacle::Unproved)?;
    let mut steps = 0..MOST_STEPS;
    for place in commonest(context.store, *cells, &samples, level) {
        let start = context.build(cells, |store, &cells| {
            let metacell = store.square_at(cells, place, level);
            Ok(Tree { root: store.join([metacell; 4])?, level: level + 1 })
        })?;
        let cells_per_metacell = context.store.population(start).to_f64() / 4.0;
        let mut torus = Torus { context, squares, level, kept: Kept { cells, past: Vec::new() } };
        // In a shorter tick news could not cross a metacell anyway, and Hashlife makes use of that.
        if let Some(period) = torus.period(start, &mut steps)?.filter(|&period| period > 1 << level) {
            let metacells = context.store.population(*cells).to_f64() / cells_per_metacell;
            return Ok(Found { scale: Scale { level, period }, metacells });
        }
    }
    Err(Obstacle::Unproved.into())
}

/// Some leaves from the bulk of a pattern. Random turns end as often at a lone label as in all of a lattice, but with
/// far better odds.
fn sample(store: &Store, tree: Tree) -> Vec<Point> {
    let random = &mut fastrand::Rng::with_seed(0);
    let mut leaves: Vec<_> = (0..SAMPLES * DESCENTS_PER_SAMPLE).map(|_| store.random_leaf(tree, random)).collect();
    leaves.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    leaves.into_iter().take(SAMPLES).map(|(leaf, _)| leaf).collect()
}

/// Whether the square of this level that holds a cell is the same as that which holds another, so far from it.
fn recurs(store: &Store, tree: Tree, cell: &Point, level: u32, (east, south): (i64, i64)) -> bool {
    let other = Point { x: &cell.x + east, y: &cell.y + south };
    store.square_at(tree, cell, level) == store.square_at(tree, &other, level)
}

fn level_of_pitch(store: &Store, tree: Tree, samples: &[Point]) -> Option<u32> {
    let recurring = |distance| samples.iter().filter(|&leaf| recurs(store, tree, leaf, LEAF_LEVEL, distance)).count();
    let levels = LEVELS.filter(|&level| level < tree.level);
    let counts: Vec<_> =
        levels.map(|level| (level, recurring((1 << level, 0)).min(recurring((0, 1 << level))))).collect();
    let best = counts.iter().map(|&(_, count)| count).max()?;
    let least = LEAST_RECURRING.max((SHARE_OF_BEST * best as f64) as usize);
    counts.into_iter().find(|&(_, count)| count >= least).map(|(level, _)| level)
}

/// A cell in each of the commonest squares of one level. Those that lie among their like come first, since the squares
/// may cut through the unit cells, and a torus would then join parts that do not fit.
fn commonest<'a>(store: &Store, tree: Tree, samples: &'a [Point], level: u32) -> Vec<&'a Point> {
    let pitch = 1 << level;
    let is_among_like =
        |cell: &Point| [(pitch, 0), (0, pitch), (pitch, pitch)].iter().all(|&by| recurs(store, tree, cell, level, by));
    let mut squares: Vec<_> = samples.iter().map(|cell| (store.square_at(tree, cell, level), cell)).collect();
    squares.sort_by_key(|&(square, _)| square);
    let mut groups: Vec<_> = squares.chunk_by(|(one, _), (other, _)| one == other).collect();
    groups.sort_by_cached_key(|group| {
        Reverse((group.iter().filter(|(_, cell)| is_among_like(cell)).count(), group.len()))
    });
    groups.into_iter().take(CANDIDATES).map(|group| group[0].1).collect()
}

/// The trees that must survive a collection.
struct Kept<'a> {
    cells: &'a mut Tree,
    /// The torus after each step so far.
    past: Vec<Tree>,
}

impl Roots for Kept<'_> {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        for tree in self.past.iter_mut().chain([&mut *self.cells]) {
            tree.visit_roots(visit);
        }
    }
}

/// A torus that is as large as a metacell of this level.
struct Torus<'a, 'engine> {
    context: &'a mut Context<'engine>,
    squares: &'a mut Squares,
    level: u32,
    kept: Kept<'a>,
}

impl Torus<'_, '_> {
    /// The least multiple of [`PERIOD_UNIT`] after which it comes back to itself, once it has settled.
    fn period(&mut self, mut torus: Tree, steps: &mut Range<usize>) -> Result<Option<u64>, StepError> {
        let pitch = 1 << self.level;
        for _ in steps {
            torus = self.advanced(torus, pitch)?;
            let steps_ago = self.kept.past.iter().rev().position(|&past| past == torus);
            self.kept.past.push(torus);
            if let Some(steps_ago) = steps_ago {
                return self.least_period(pitch * (steps_ago as u64 + 1)).map(Some);
            }
        }
        Ok(None)
    }

    /// The same, from a multiple of it. The last of the past is on the cycle.
    fn least_period(&mut self, mut period: u64) -> Result<u64, StepError> {
        let last = self.kept.past.len() - 1;
        for prime in prime_factors(period / PERIOD_UNIT) {
            while period.is_multiple_of(prime * PERIOD_UNIT)
                && self.advanced(self.kept.past[last], period / prime)? == self.kept.past[last]
            {
                period /= prime;
            }
        }
        Ok(period)
    }

    fn advanced(&mut self, mut torus: Tree, generations: u64) -> Result<Tree, StepError> {
        let grid = Grid::square_torus(1 << self.level);
        for exponent in set_bits(generations) {
            let length = Length::power_of_two(exponent as u32);
            self.context
                .within(&mut self.kept, length, |context| self.squares.step(context, &mut torus, Some(&grid), None))?;
        }
        Ok(torus)
    }
}

/// Each just once.
fn prime_factors(mut number: u64) -> Vec<u64> {
    let mut primes = Vec::new();
    let mut divisor = 2;
    while number > 1 {
        if number.is_multiple_of(divisor) {
            primes.push(divisor);
        }
        while number.is_multiple_of(divisor) {
            number /= divisor;
        }
        divisor += 1;
    }
    primes
}
