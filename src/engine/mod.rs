//! Advances a pattern: splits the generations into steps and hands each to a strategy.
//!
//! Between steps, and after any failure, the cells are those of [`Engine::generation`].

mod choice;
mod dense;
mod edges;
mod hashlife;
mod jump;
mod parallel;
mod repeat;
mod sandbox;
mod stream;
mod tiling;

use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::number::Int;
use crate::options::{Algorithm, Options};
use crate::rule::Rule;
use crate::tree::{Combine, EMPTY, Keep, Store, Tree};
use choice::{Choice, Layering, Sharing};
use dense::Dense;
use hashlife::{BASE_LEVEL, Step};
use jump::{Context, Jumper, Roots, with_room};
use parallel::{Threads, within};
use repeat::Repeat;
pub(crate) use sandbox::{Cell, Sandbox};

/// The exponent of the first step. Steps double from there, so that a run shows progress early.
const FIRST_EXPONENT: u32 = 6;
/// Steps stop doubling once they take this long, so that a stop loses little.
const LONG_STEP: Duration = Duration::from_millis(700);
/// On a bounded grid, the tree takes over only if it can jump at least this far.
const LEAST_MARGIN: i64 = 64;
/// Tiling a torus costs the cube of the exponent; beyond this, finding a repeat is the better hope.
const MOST_TILED_EXPONENT: u32 = 128;

/// Told the generation reached and the bytes in use.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(&Int, usize);

pub(crate) struct Engine {
    pub store: Store,
    pub rule: Rule,
    pub options: Options,
    pub generation: Int,
    kernel: Kernel,
    /// Empty while `dense` holds the cells.
    roots: Roots,
    /// Whether the roots hold the pattern's two layers, and steps use them.
    layered: bool,
    dense: Option<Dense>,
    repeat: Option<(Repeat, Int)>,
    /// The exponent of the longest step to try next.
    exponent: u32,
    /// The time spent on the current step by calls that were stopped.
    interrupted: Duration,
    jumper: Jumper,
    threads: Threads,
    choice: Choice,
    layering: Layering,
    sharing: Sharing,
}

impl Engine {
    pub fn new(store: Store, tree: Tree, rule: Rule, generation: Int, options: Options) -> Self {
        let kernel = Kernel::new(&rule);
        Self {
            store,
            rule,
            options,
            generation,
            roots: [tree, Tree::EMPTY, Tree::EMPTY],
            layered: false,
            dense: None,
            repeat: None,
            exponent: FIRST_EXPONENT,
            interrupted: Duration::ZERO,
            jumper: Jumper::new(&kernel),
            threads: Threads::default(),
            choice: Choice::new(kernel.block_time()),
            layering: Layering::default(),
            sharing: Sharing::default(),
            kernel,
        }
    }

    /// The cells in [`store`](Self::store), unless the dense stepper has them.
    pub fn tree(&self) -> Option<Tree> {
        self.dense.is_none().then_some(self.roots[0])
    }

    /// Builds the cells in another store.
    pub fn export(&self, store: &mut Store) -> Result<Tree> {
        match &self.dense {
            Some(dense) => dense.export(store),
            None => store.import(&self.store, self.roots[0]),
        }
    }

    /// The cells, in a store that holds nothing else.
    pub fn into_tree(mut self) -> Result<(Store, Tree)> {
        self.use_tree()?;
        self.set_layered(false);
        self.shrink_store(0)?;
        Ok((self.store, self.roots[0]))
    }

    pub fn population(&self) -> Int {
        self.dense
            .as_ref()
            .map_or_else(|| self.store.population(self.roots[0]), |dense| dense.population(&self.kernel).into())
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes() + self.dense.as_ref().map_or(0, Dense::bytes)
    }

    /// Replaces the cells with a function of them.
    pub fn edit(&mut self, change: impl Fn(&mut Store, Tree) -> Result<Tree>) -> Result<()> {
        self.use_tree()?;
        self.set_layered(false);
        self.roots[0] = with_room(&mut self.store, &mut self.roots, |store, roots| change(store, roots[0]))?;
        Ok(())
    }

    /// Drops cached results until the store is within `bytes`, if that can be done.
    pub fn shrink_store(&mut self, bytes: usize) -> Result<()> {
        if self.store.committed() > bytes {
            jump::collect(&mut self.store, &mut self.roots, &mut [], Keep::Roots)?;
        }
        Ok(())
    }

    pub fn advance_to(&mut self, target: &Int, observe: Observer<'_>) -> Result<()> {
        let algorithm = self.options.algorithm;
        if algorithm == Algorithm::Stream && !self.rule.is_life() {
            return Err(Error::invalid(format!("the stream algorithm runs only B3/S23, not {}", self.rule)));
        }
        if self.store.budget != self.options.memory_cap() {
            self.store.budget = self.options.memory_cap();
            self.shrink_store(self.store.budget)?;
        }
        if algorithm == Algorithm::Auto && self.generation < *target {
            self.count_tiles();
            let noise = self.generation_is_noise();
            self.choice.requested((target - &self.generation).to_f64(), noise);
        }
        while self.generation < *target {
            self.options.check()?;
            if self.tree().is_some_and(|tree| tree.root == EMPTY) {
                self.generation = target.clone();
                break;
            }
            let remaining = target - &self.generation;
            match self.tree_reach(&remaining)? {
                Some(reach) => self.step_tree(&remaining, reach, observe)?,
                None => self.step_dense(&remaining)?,
            }
            observe(&self.generation, self.bytes());
        }
        Ok(())
    }

    /// Whether a fresh tree is crowded and shares next to nothing, like a young soup.
    fn generation_is_noise(&self) -> bool {
        let tiles = self.choice.tiles();
        let unshared = self.tree().is_some() && self.jumper.is_fresh() && self.store.leaf_count() as f64 > 2.5 * tiles;
        unshared && self.population().to_f64() > 400.0 * tiles
    }

    fn count_tiles(&mut self) {
        if let Some(tree) = self.tree().filter(|_| self.choice.wants_count()) {
            let started = Instant::now();
            let tiles =
                if tree.level <= dense::MAX_LEVEL { self.store.sum(tree, BASE_LEVEL, |_| 1) } else { u128::MAX.into() };
            self.choice.counted(&tiles, started.elapsed().as_secs_f64());
        }
    }

    fn dense_fits(&self) -> bool {
        let bytes = self.choice.tiles() * Dense::tile_bytes(self.kernel.planes()) as f64;
        2.0 * bytes < Dense::share_of(self.options.memory_cap()) as f64
    }

    /// The exponent of the longest step that the tree may take, or `None` to step densely.
    fn tree_reach(&mut self, remaining: &Int) -> Result<Option<u32>> {
        let prefers_tree = match self.options.algorithm {
            Algorithm::Dense => false,
            Algorithm::Auto if self.dense.is_some() => self.choice.leaves_dense(remaining.to_f64()),
            Algorithm::Auto => {
                self.count_tiles();
                !(self.choice.leaves_tree() && self.dense_fits())
            }
            _ => true,
        };
        let reach = match self.rule.grid {
            _ if !prefers_tree => None,
            None => Some(u32::MAX),
            Some(grid) if tiling::suits(&grid) && remaining.bits() <= MOST_TILED_EXPONENT => Some(u32::MAX),
            Some(grid) => {
                let margin = match &self.dense {
                    Some(dense) => edges::margin(&grid, dense.occupied().map(|tile| tile.0)),
                    None => self.store.bounds(self.roots[0]).map_or(i64::MAX, |cells| grid.margin(&cells)),
                };
                // A pattern that roams a huge grid is better served by finding its repeat.
                let worthwhile =
                    margin >= LEAST_MARGIN && (remaining.bits() <= margin.ilog2() + 8 || self.dense.is_none());
                worthwhile.then(|| margin.ilog2())
            }
        };
        if reach.is_some() {
            self.use_tree()?;
        }
        Ok(reach)
    }

    fn use_tree(&mut self) -> Result<()> {
        if let Some(dense) = &self.dense {
            self.repeat = None;
            let cap = self.options.memory_cap();
            self.store.budget = cap.saturating_sub(dense.bytes());
            let tree = with_room(&mut self.store, &mut self.roots, |store, _| dense.export(store));
            self.store.budget = cap;
            (self.roots[0], self.dense) = (tree?, None);
            self.exponent = FIRST_EXPONENT;
        }
        Ok(())
    }

    fn use_dense(&mut self) -> Result<()> {
        if self.dense.is_some() {
            return Ok(());
        }
        let cap = self.options.memory_cap();
        self.set_layered(false);
        self.shrink_store(cap / 8)?;
        // Far-off cells are brought near the origin, along the axes that allow it.
        let mut offset = Point::default();
        if let Some(cells) =
            (self.roots[0].level > dense::MAX_LEVEL).then(|| self.store.bounds(self.roots[0])).flatten()
        {
            let free = |size: fn(&crate::rule::Grid) -> i64, start: Int| {
                if self.rule.grid.is_some_and(|grid| size(&grid) != 0) { Int::ZERO } else { start }
            };
            offset = Point { x: free(|grid| grid.x.size, cells.left), y: free(|grid| grid.y.size, cells.top) };
        }
        let tree = with_room(&mut self.store, &mut self.roots, |store, roots| {
            let near = store.translate(roots[0], &(-&offset.x, -&offset.y).into())?;
            store.pad(near, BASE_LEVEL + 1)
        })?;
        if tree.level > dense::MAX_LEVEL {
            return Err(Error::too_large("the cells lie too far apart to step densely: over 2^59"));
        }
        let mut dense = Dense::new(&self.kernel, self.rule.grid, offset, cap);
        dense.import(&self.store, tree)?;
        (self.dense, self.roots[0]) = (Some(dense), Tree::EMPTY);
        self.shrink_store(cap / 8)
    }

    fn set_layered(&mut self, layered: bool) {
        if layered != self.layered {
            self.layered = layered;
            self.roots = [self.roots[0], if layered { self.roots[0] } else { Tree::EMPTY }, Tree::EMPTY];
        }
    }

    /// Takes one power-of-two step, or shortens the next if this one fails.
    fn step_tree(&mut self, remaining: &Int, reach: u32, observe: Observer<'_>) -> Result<()> {
        // Low bits go first, while the pattern is small. Alternating rules are memoised from even
        // generations only, so an odd first or last generation is taken apart.
        let odd = self.rule.alternates() && self.generation.bit(0);
        let aligned = match self.rule.alternates() {
            true if odd || *remaining == 1 => 0,
            true => (remaining >> 1).trailing_zeros() + 1,
            false => remaining.trailing_zeros(),
        };
        let step = Step { exponent: aligned.min(self.exponent).min(reach), odd };
        let generations = Int::power_of_two(step.exponent);
        let auto = self.options.algorithm == Algorithm::Auto;
        if !auto {
            self.set_layered(self.options.algorithm == Algorithm::Stream && self.rule.grid.is_none());
        }

        let (started, first_new) = (Instant::now(), self.store.node_count());
        let allowance = Duration::try_from_secs_f64(self.choice.allowance(generations.to_f64()).max(0.01)).ok();
        let give_up =
            allowance.filter(|_| auto && self.dense_fits()).and_then(|allowance| started.checked_add(allowance));
        let mut stepped =
            self.jump(step, false, give_up, observe).inspect_err(|_| self.interrupted += started.elapsed())?;
        let gave_up = give_up.is_some_and(|moment| Instant::now() >= moment);
        if !stepped && !gave_up && step.exponent == 0 {
            self.set_layered(false);
            stepped = self.jump(step, true, None, observe)?;
            if !stepped {
                return Err(self.store.out_of_room());
            }
        }
        let time = started.elapsed() + std::mem::take(&mut self.interrupted);
        if stepped {
            self.generation += &generations;
        }
        self.exponent = match self.jumper.collections {
            _ if !stepped => step.exponent.saturating_sub(2),
            8.. => step.exponent.saturating_sub(1),
            0 | 1 if time < LONG_STEP => self.exponent.max(step.exponent + 1),
            _ if time > 4 * LONG_STEP && step.exponent > FIRST_EXPONENT => step.exponent - 1,
            _ => self.exponent,
        };
        if auto {
            self.choice.tree_stepped(
                if stepped { generations.to_f64() } else { 0.0 },
                time.as_secs_f64(),
                remaining.to_f64(),
            );
            if stepped && self.rule.is_life() && self.rule.grid.is_none() {
                self.choose_layers(generations.to_f64(), time.as_secs_f64(), remaining.to_f64(), first_new);
            }
        }
        Ok(())
    }

    fn choose_layers(&mut self, generations: f64, time: f64, remaining: f64, first_new: usize) {
        let end = self.store.node_count();
        let recent = if self.jumper.collections == 0 { first_new.min(end) } else { end / 2 }..end;
        let layered = self
            .layering
            .stepped(generations, time, remaining, || stream::opposed_share(&self.store, &self.kernel, recent));
        if layered && !self.layered {
            // The layers start cold, and are judged on several steps.
            self.exponent = self.exponent.saturating_sub(3).max(FIRST_EXPONENT);
        }
        self.set_layered(layered);
    }

    /// Returns whether the step was completed.
    fn jump(&mut self, step: Step, frugal: bool, give_up: Option<Instant>, observe: Observer<'_>) -> Result<bool> {
        let Self { store, roots, kernel, options, threads, generation, jumper, .. } = self;
        let heartbeat = &mut |bytes| observe(generation, bytes);
        let context = &mut Context { store, roots, kernel, options, threads, heartbeat };
        let tiled = self.rule.grid.filter(|grid| tiling::suits(grid) && step.exponent <= MOST_TILED_EXPONENT);
        let stepped = if self.layered {
            let square = with_room(context.store, context.roots, |store, roots| {
                jump::padded(store, [roots[1], roots[2]], step.exponent)
            })?;
            jumper.result(context, square, step, frugal, give_up)?
        } else {
            let square = with_room(context.store, context.roots, |store, roots| match &tiled {
                Some(grid) => tiling::tiled(store, grid, roots[0], step.exponent),
                None => jump::padded(store, [roots[0]], step.exponent),
            })?;
            jumper.result(context, square, step, frugal, give_up)?.map(|[tree]| [tree, Tree::EMPTY])
        };
        let Some([a, b]) = stepped else { return Ok(false) };

        let mut both = [roots[0], roots[1], roots[2], a, b];
        let new_roots = with_room(store, &mut both, |store, trees| {
            let [a, b] = [trees[3], trees[4]];
            Ok(match &tiled {
                Some(grid) => [tiling::untiled(store, grid, a)?, Tree::EMPTY, Tree::EMPTY],
                None if self.layered => [store.combine(Combine::Union, a, b)?, store.trim(a)?, store.trim(b)?],
                None => [store.trim(a)?, Tree::EMPTY, Tree::EMPTY],
            })
        });
        roots.copy_from_slice(&both[..3]);
        *roots = new_roots?;
        Ok(true)
    }

    /// Steps densely for a short while.
    fn step_dense(&mut self, remaining: &Int) -> Result<()> {
        match self.use_dense().and_then(|()| self.run_dense(remaining)) {
            Err(error)
                if error.kind() == ErrorKind::Memory
                    && self.options.algorithm == Algorithm::Auto
                    && self.rule.grid.is_none() =>
            {
                self.choice.counted(&u128::MAX.into(), 0.01);
                self.use_tree()
            }
            outcome => outcome,
        }
    }

    fn run_dense(&mut self, remaining: &Int) -> Result<()> {
        let Self { kernel, options, generation, repeat, .. } = self;
        let dense = self.dense.as_mut().expect("the dense stepper has the cells");
        let (started, most) = (Instant::now(), remaining.clamped(0, i64::MAX) as u64);
        let may_share = dense.tile_count() as f64 * kernel.block_time() > 8e-6 && most >= 8;
        let crew = if may_share && self.sharing.next() { self.threads.crew(options.thread_count()) } else { None };
        // A few milliseconds, counted in tiles rather than read from the clock.
        let (mut work, slice) = (0, (3e-3 / kernel.block_time()) as usize);
        let mut until = most;
        if let Some(grid) = self.rule.grid.filter(|_| most >= 4 * repeat::STRIDE) {
            let due = &repeat.get_or_insert_with(|| (Repeat::new(grid), generation.clone())).1;
            until = (due - &*generation).clamped(0, i64::MAX) as u64;
        } else {
            *repeat = None;
        }
        let (first_odd, target) = (generation.bit(0), &*generation + remaining);
        let mut done = 0;
        let outcome = within(crew, || {
            let mut left = most;
            while left > 0 && work < slice {
                if let Some((search, due)) = repeat.as_mut().filter(|_| done == until) {
                    let now = &*generation + done;
                    *generation += search.skip(dense, kernel, &(&target - now), options.memory_cap())?;
                    (until, *due) = (done + repeat::STRIDE, &*generation + done + repeat::STRIDE);
                    left = (&target - &*generation - done).clamped(0, i64::MAX) as u64;
                    continue;
                }
                dense.step(kernel, first_odd ^ (done % 2 == 1), crew.is_some())?;
                (done, left, work) = (done + 1, left - 1, work + dense.active + dense.tile_count() / 16 + 4);
            }
            Ok(())
        });
        *generation += done;
        if may_share && work >= slice {
            self.sharing.took(crew.is_some(), started.elapsed().as_secs_f64() / work as f64);
        }
        let left = (target - &*generation).to_f64();
        self.choice.dense_stepped(done as f64, started.elapsed().as_secs_f64(), dense.tile_count(), left);
        outcome
    }
}
