//! A pattern under its rule, in time.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::limits::Limits;
use super::options::Options;
use super::pattern::Pattern;
use crate::board::{self, Cell};
use crate::cells::Parity;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits::Work;
use crate::number::Int;
use crate::render::Weights;
use crate::rule::Rule;

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The generation reached.
    pub generation: &'a Int,
    /// The bytes that the cells and the caches take.
    pub memory: u64,
}

/// A pattern that evolves, with the caches that make it fast.
///
/// After any error, a universe is valid at the generation that it reports, and can go on.
///
/// ```
/// use macrolife::{Rect, Universe};
///
/// let mut life: Universe = "bo$2bo$3o!".parse()?;
/// life.advance(4_000_000_000_000u64)?;
/// assert_eq!(life.bounds(), Some(Rect::new(1_000_000_000_000u64, 1_000_000_000_000u64, 3, 3)));
/// # Ok::<(), macrolife::Error>(())
/// ```
pub struct Universe {
    pub(super) engine: Box<Engine>,
    limits: Limits,
    /// What is known of the engine's store, once `draw` has been called.
    pub(super) weights: Option<Mutex<Weights>>,
}

impl Universe {
    /// Starts from a pattern, with its rule, generation and limits. The cells are copied only if
    /// the pattern has been cloned.
    pub fn new(pattern: Pattern) -> Result<Self> {
        let Pattern { snapshot, limits } = pattern;
        Ok(Self { engine: Box::new(Engine::new(snapshot, limits.settings())?), limits, weights: None })
    }

    /// Reads a file in any supported format. See also its [`notes`](Self::notes), and for limits
    /// [`Pattern::open_with`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Pattern::open(path)?)
    }

    /// Starts from these live cells, under B3/S23.
    pub fn from_cells<P: Into<Point>>(cells: impl IntoIterator<Item = P>) -> Result<Self> {
        Self::new(Pattern::from_cells(cells)?)
    }

    /// Starts from a board of 0s and 1s under B3/S23, its first cell at (0, 0). For other rules, see
    /// [`Pattern::from_board`].
    ///
    /// ```
    /// use macrolife::{Rect, Universe};
    ///
    /// let glider = [[0, 1, 0], [0, 0, 1], [1, 1, 1]];
    /// let mut life = Universe::from_board(&glider)?;
    /// life.advance(400)?;
    /// assert_eq!(life.to_board(&Rect::new(100, 100, 3, 3))?, glider);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn from_board<T: Cell, R: AsRef<[T]>>(board: &[R]) -> Result<Self> {
        Self::new(Pattern::from_board(board, &Options::new())?)
    }

    /// A copy of the current cells, with the rule, generation, comments and cap.
    pub fn to_pattern(&self) -> Result<Pattern> {
        Ok(Pattern::new(self.engine.snapshot(&self.limits.budget())?, &self.limits.without_stops()))
    }

    /// Ends the run and frees the caches. Unlike [`to_pattern`](Self::to_pattern), this needs no
    /// memory for a second copy of the cells.
    pub fn into_pattern(self) -> Result<Pattern> {
        Ok(Pattern::new(self.engine.into_snapshot()?, &self.limits.without_stops()))
    }

    /// Advances by exactly this many generations.
    pub fn advance(&mut self, generations: impl Into<Int>) -> Result<()> {
        self.advance_with(generations, |_| {})
    }

    /// Advances to this generation, which must not have passed.
    pub fn advance_to(&mut self, generation: impl Into<Int>) -> Result<()> {
        self.advance(generation.into() - self.generation())
    }

    /// Like [`advance`](Self::advance), and reports progress several times a second.
    pub fn advance_with(&mut self, generations: impl Into<Int>, mut progress: impl FnMut(Progress<'_>)) -> Result<()> {
        let target = generations.into() + self.generation();
        self.engine
            .advance_to(&target, &mut |generation, bytes| progress(Progress { generation, memory: bytes as u64 }))
    }

    /// Like [`advance_to`](Self::advance_to), but pauses after a slice of work, and returns whether it got there.
    /// A further call for the same generation goes on from the pause, at hardly any loss. In between, the universe
    /// can be read, drawn or edited. So a program with one thread can stay responsive.
    ///
    /// The work is counted, not timed: `slice` is about what it takes on one core of a desktop computer. Growing or
    /// collecting a large table cannot be paused, and may take a good part of a second.
    ///
    /// ```
    /// let mut life = macrolife::Universe::open("Lidka")?;
    /// while !life.advance_towards(29_053, std::time::Duration::from_millis(5))? {
    ///     println!("generation {}", life.generation());
    /// }
    /// assert_eq!(life.population(), 1625);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn advance_towards(&mut self, generation: impl Into<Int>, slice: Duration) -> Result<bool> {
        let work = slice.as_nanos().try_into().unwrap_or(Work::MAX);
        self.engine.advance_towards(&generation.into(), work, &mut |_, _| {})
    }

    /// The current generation.
    pub fn generation(&self) -> &Int {
        self.engine.generation()
    }

    /// The number of cells that are not dead. Under B0, those that differ from the background.
    pub fn population(&self) -> Int {
        let Some(weights) = &self.weights else { return self.engine.population() };
        let mut weights = weights.lock().unwrap_or_else(PoisonError::into_inner);
        self.engine.population_with(|store, tree| weights.population(store, tree))
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.engine.metadata().rule
    }

    /// The [name](Pattern::name) of the pattern that it started from.
    pub fn name(&self) -> Option<&str> {
        self.engine.metadata().name()
    }

    /// The [comments](Pattern::comments) of that pattern.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.engine.metadata().comments.iter().map(|comment| comment.text.as_str())
    }

    /// What a user should know about how the file was read, as in [`Pattern::notes`].
    pub fn notes(&self) -> &[String] {
        &self.engine.metadata().notes
    }

    /// Sets the state of a cell: 0 is dead and 1 alive.
    pub fn set(&mut self, cell: impl Into<Point>, state: u8) -> Result<()> {
        let cell = cell.into();
        self.rule().check_state(state)?;
        self.rule().check_bounds(|| (state != 0).then(|| Rect::new(&cell.x, &cell.y, 1, 1)))?;
        self.engine.set(&cell, state)
    }

    /// Replaces a rectangle of cells with the true states in these rows, the first at `corner`. It is the
    /// reverse of [`to_board`](Self::to_board). On error no cell is changed.
    ///
    /// ```
    /// let mut life: macrolife::Universe = "3o!".parse()?;
    /// life.set_board((2, 0), &[[0, 1], [1, 0]])?;
    /// assert_eq!(life.to_pattern()?, "2obo$2bo!".parse()?);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn set_board<T: Cell, R: AsRef<[T]>>(&mut self, corner: impl Into<Point>, board: &[R]) -> Result<()> {
        let corner = corner.into();
        let area = Rect::new(&corner.x, &corner.y, board.first().map_or(0, |row| row.as_ref().len()), board.len());
        let patch =
            board::read_rows(board, corner, self.rule(), Parity::of(self.generation()), &self.limits.for_job())?;
        self.engine.replace(&area, &patch)
    }

    /// Replaces a rectangle of cells with those that a pattern has in it. It works on the tree, so the area may have
    /// any size. On error no cell is changed.
    ///
    /// The pattern needs this rule, on any grid, and under B0 the same background. It is the reverse of
    /// [`crop`](Self::crop).
    ///
    /// ```
    /// use macrolife::{Rect, Universe};
    ///
    /// let mut life: Universe = "5o!".parse()?;
    /// life.paste(&Rect::new(1, 0, 3, 2), &"$5o!".parse()?)?;
    /// assert_eq!(life.to_pattern()?, "o3bo$b3o!".parse()?);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn paste(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        let (ours, theirs) = (self.rule(), cells.rule());
        if ours.unbounded() != theirs.unbounded() {
            return Err(Error::invalid(format!("cells under {theirs} cannot be pasted under {ours}")));
        }
        let patch = cells.snapshot.crop(area, &self.limits.for_job())?;
        if ours.background_flips() && !patch.tree.is_empty() && self.generation().bit(0) != cells.generation().bit(0) {
            return Err(Error::invalid(format!(
                "the cells have the opposite background, as empty space flips under {ours}; advance them by a generation"
            )));
        }
        ours.check_bounds(|| patch.bounds())?;
        self.engine.replace(area, &patch)
    }

    /// Goes to a pattern, with its rule, generation and comments. Under the same rule the caches are kept, so a run
    /// that is made again costs less. The limits stay, and on error nothing is changed.
    ///
    /// ```
    /// let acorn = macrolife::Pattern::open("patterns/acorn.rle")?;
    /// let mut life = macrolife::Universe::new(acorn.clone())?;
    /// life.advance(5206)?;
    /// life.restart(&acorn)?;
    /// assert_eq!((life.generation(), life.population()), (&0.into(), 7.into()));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn restart(&mut self, pattern: &Pattern) -> Result<()> {
        if pattern.rule() == self.rule() {
            return self.engine.become_pattern(&pattern.snapshot);
        }
        *self = Self::new(pattern.clone().with_limits(self.limits.clone()))?;
        Ok(())
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Changes the limits, for instance to go on after a deadline.
    pub fn set_limits(&mut self, limits: Limits) {
        limits.apply_to(&mut self.engine.settings);
        self.limits = limits;
    }
}

impl FromStr for Universe {
    type Err = Error;

    /// Reads text in any supported format.
    fn from_str(text: &str) -> Result<Self> {
        Self::new(text.parse()?)
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Universe")
            .field("rule", self.rule())
            .field("generation", self.generation())
            .finish_non_exhaustive()
    }
}

/// The live cells one generation of Life after these, on the infinite board.
///
/// It fails only if a cell is born beyond the range of `i64`, or memory runs out.
///
/// ```
/// let blinker = macrolife::step_cells([(0, 1), (1, 1), (2, 1)])?;
/// assert_eq!(blinker, [(1, 0), (1, 1), (1, 2)].into());
/// # Ok::<(), macrolife::Error>(())
/// ```
pub fn step_cells<C: Borrow<(i64, i64)>>(cells: impl IntoIterator<Item = C>) -> Result<HashSet<(i64, i64)>> {
    let mut life = Universe::from_cells(cells.into_iter().map(|cell| *cell.borrow()))?;
    life.advance(1)?;
    life.cells().map(|(cell, _)| Ok((cell.x.try_into()?, cell.y.try_into()?))).collect()
}
