//! A pattern under its rule, in time.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::number::{Int, MAX_DIGITS};
use crate::options::Options;
use crate::pattern::{About, Pattern, View, queries};
use crate::rule::Rule;
use crate::tree::{Store, Tree};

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
    engine: Box<Engine>,
    /// Its generation is the one that the universe started at.
    about: Arc<About>,
    /// The cells as a tree, made on demand while the engine holds them in another form.
    snapshot: OnceLock<(Store, Tree)>,
}

impl Universe {
    /// Starts from a pattern, with its rule, generation and options. The cells are copied only if
    /// the pattern has been cloned.
    pub fn new(pattern: Pattern) -> Result<Self> {
        let (about, options) = (Arc::clone(&pattern.about), pattern.options().clone());
        let (store, tree) = match Arc::try_unwrap(pattern.store) {
            Ok(store) => (store, pattern.tree),
            Err(shared) => {
                let mut store = Store::new(shared.planes(), options.memory_cap());
                let tree = store.import(&shared, pattern.tree)?;
                (store, tree)
            }
        };
        let engine = Box::new(Engine::new(store, tree, about.rule.clone(), about.generation.clone(), options));
        Ok(Self { engine, about, snapshot: OnceLock::new() })
    }

    /// Reads a file in any supported format. For limits, see [`Pattern::open_with`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Pattern::open(path)?)
    }

    /// Starts from these live cells, under B3/S23.
    pub fn from_cells<P: Into<Point>>(cells: impl IntoIterator<Item = P>) -> Result<Self> {
        Self::new(Pattern::from_cells(cells)?)
    }

    pub(crate) fn view(&self) -> View<'_> {
        let (store, tree) = self.engine.tree().map(|tree| (&self.engine.store, tree)).unwrap_or_else(|| {
            let (store, tree) = self.snapshot.get_or_init(|| {
                // The dense stepper leaves room under the cap for this.
                let mut store = Store::new(self.engine.store.planes(), usize::MAX / 8);
                let tree = self.engine.export(&mut store).expect("the system has memory for a copy of the tiles");
                (store, tree)
            });
            (store, *tree)
        });
        View { store, tree, about: &self.about, generation: &self.engine.generation }
    }

    /// Goes back to a pattern under the same rule, and keeps the caches.
    pub(crate) fn restart(&mut self, pattern: &Pattern) -> Result<()> {
        self.snapshot.take();
        self.engine.edit(|store, _| store.import(&pattern.store, pattern.tree))?;
        self.engine.generation = pattern.generation().clone();
        Ok(())
    }

    /// A copy of the current cells, with the rule, generation, comments and options.
    pub fn to_pattern(&self) -> Result<Pattern> {
        let mut store = Store::new(self.engine.store.planes(), self.options().memory_cap());
        let tree = self.engine.export(&mut store)?;
        let about = About { generation: self.generation().clone(), ..About::clone(&self.about) };
        Pattern::from_parts(store, tree, about, self.options().clone())
    }

    /// Ends the run and frees the caches. Unlike [`to_pattern`](Self::to_pattern), this needs no
    /// memory for a second copy of the cells.
    pub fn into_pattern(mut self) -> Result<Pattern> {
        self.snapshot.take();
        let about = About { generation: self.generation().clone(), ..About::clone(&self.about) };
        let options = self.options().clone();
        let (store, tree) = self.engine.into_tree()?;
        Pattern::from_parts(store, tree, about, options)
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
        if target < *self.generation() {
            return Err(Error::invalid(format!("cannot go back to generation {target} from {}", self.generation())));
        }
        if !target.is_writable() {
            return Err(Error::too_large(format!("a generation has at most {MAX_DIGITS} digits")));
        }
        self.snapshot.take();
        self.engine
            .advance_to(&target, &mut |generation, bytes| progress(Progress { generation, memory: bytes as u64 }))
    }

    /// The current generation.
    pub fn generation(&self) -> &Int {
        &self.engine.generation
    }

    /// The number of cells that are not dead. Under B0, those that differ from the background.
    pub fn population(&self) -> Int {
        self.engine.population()
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.about.rule
    }

    /// Sets the state of a cell: 0 is dead and 1 alive.
    pub fn set(&mut self, cell: impl Into<Point>, state: u8) -> Result<()> {
        let cell = cell.into();
        self.rule().check_state(state)?;
        self.rule().check_bounds(|| (state != 0).then(|| Rect::new(&cell.x, &cell.y, 1, 1)))?;
        self.snapshot.take();
        self.engine.edit(|store, tree| store.set_state(tree, &cell, state))
    }

    /// The limits and settings in force.
    pub fn options(&self) -> &Options {
        &self.engine.options
    }

    /// Changes the limits and settings, for instance to go on after a deadline. The rule stays.
    pub fn set_options(&mut self, options: Options) {
        self.engine.options = options;
    }
}

queries!(Universe);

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
