//! Steps a tree as a lattice under the present guess, and moves on to the next if that gets nowhere.

use super::cut::Cut;
use super::guess::Guess;
use super::learner::StandIns;
use super::scale::Scale;
use super::search::{Found, search};
use super::tables::{Tables, Watched};
use crate::engine::context::Context;
use crate::engine::costs;
use crate::engine::length::Length;
use crate::engine::policy::{LEAST_TICKS_EXPONENT, Obstacle, Ticks};
use crate::engine::resume::StepError;
use crate::engine::squares::Squares;
use crate::kernel::CubeKernel;
use crate::limits::{Budget, Work};
use crate::number::Int;
use crate::tree::Tree;

/// A guess that has worked is kept until this many of the shortest steps fail in a row, since damage may pass.
const MOST_FAILURES: u32 = 4;

/// Steps trees. A step that fails leaves the cells as they were.
pub(in crate::engine) struct Lattice {
    budget: Budget,
    found: Option<Found>,
    guess: Guess,
    /// How many of the shortest steps have failed since one finished, if any has under this guess.
    failures: Option<u32>,
    tables: Option<Box<Tables>>,
}

impl Lattice {
    pub fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), found: None, guess: Guess::default(), failures: None, tables: None }
    }

    /// Looks for a pitch and a period, which are not known yet. The cells stay as they are.
    pub fn search(
        &mut self,
        context: &mut Context<'_>,
        squares: &mut Squares,
        tree: &mut Tree,
    ) -> Result<(), StepError> {
        self.found = Some(search(context, squares, tree)?);
        Ok(())
    }

    /// If a search has found a lattice, how its ticks lie in the generations that remain after this one. `step_over`
    /// gives the longest ordinary step that leads on by so many generations.
    pub fn ticks(&self, generation: &Int, remaining: &Int, step_over: impl Fn(&Int) -> Length) -> Option<Ticks> {
        let Found { scale, metacells } = self.found?;
        let until_next = (Int::from(self.guess.phase(scale)) - generation).modulo(scale.period);
        let whole = (remaining - until_next).max(Int::ZERO) / scale.period;
        let in_cubes = (&whole >> LEAST_TICKS_EXPONENT) << LEAST_TICKS_EXPONENT;
        Some(Ticks {
            period: scale.period,
            metacells,
            step_to_next: (until_next > 0).then(|| step_over(&until_next.into())),
            remaining: whole.to_f64(),
            longest_step: (in_cubes > 0).then(|| Length::low_bits_of(&in_cubes)),
        })
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.tables.as_ref().map_or(0, |tables| tables.cubes.bytes() + tables.transitions.learner().bytes())
    }

    /// What it counts for against the budget.
    pub fn leased(&self) -> usize {
        self.tables.as_ref().map_or(0, |tables| tables.cubes.leased() + tables.transitions.learner().leased())
    }

    /// Gives back all memory but that of the transitions.
    pub fn drop_memos(&mut self) {
        if let Some(tables) = &mut self.tables {
            tables.cubes.clear();
            tables.transitions.learner().drop_memos();
        }
    }

    /// Gives all memory back.
    pub fn clear(&mut self) {
        self.tables = None;
    }

    /// The tree is at the start of a tick, and the attempt's length is in ticks.
    pub fn step(
        &mut self,
        context: &mut Context<'_>,
        kernel: &dyn CubeKernel,
        tree: &mut Tree,
        mut watched: Option<Watched<'_, '_>>,
    ) -> Result<(), StepError> {
        let Found { scale, .. } = self.found.expect("the policy asks for ticks only when their period is known");
        let tables = self.tables.get_or_insert_with(|| {
            context.limits.count(costs::TREE_QUERY + costs::BOUNDED_LEVEL * Work::from(tree.level));
            let cut = self.guess.cut(scale, context.store.bounds(*tree));
            Tables::new(scale, cut, StandIns::used(), &self.budget).into()
        });
        let cut = tables.cut;
        let mut stepped = tables.step(context, kernel, tree, watched.as_mut());
        if matches!(tables.transitions.learner().stand_ins, StandIns::Misleading) {
            **tables = Tables::new(scale, cut, StandIns::Unused, &self.budget);
            stepped = tables.step(context, kernel, tree, watched.as_mut());
        }
        let is_shortest = context.attempt.length.span() == LEAST_TICKS_EXPONENT;
        match stepped {
            Ok(()) => self.failures = Some(0),
            Err(StepError::Blocked(Obstacle::Unproved, _)) if is_shortest => return Err(self.fail(scale, cut).into()),
            Err(_) => {}
        }
        stepped
    }

    /// Takes note that not even the shortest step could be proved.
    fn fail(&mut self, scale: Scale, cut: Cut) -> Obstacle {
        match (self.failures, self.guess.next(scale, cut)) {
            (None, Some(guess)) => {
                *self = Self { found: self.found, guess, ..Self::new(&self.budget) };
                return Obstacle::WrongGuess;
            }
            (Some(failures), _) if failures + 1 < MOST_FAILURES => self.failures = Some(failures + 1),
            _ => *self = Self::new(&self.budget),
        }
        Obstacle::Unproved
    }
}
