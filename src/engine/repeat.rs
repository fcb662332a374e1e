//! Finds that the cells repeat, up to translation where the grid allows it, and skips laps.
//!
//! This is Brent's cycle search on exact cells, in any form. It looks only between steps, since any
//! multiple of the period will do.

use super::costs;
use super::dense::Tiles;
use super::field::Field;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::Kernel;
use crate::limits::{JobLimits, Work};
use crate::number::Int;
use crate::rule::{Grid, Lap, Shape, Topology};
use crate::store::{Id, Roots, Store};
use crate::tree::{Combine, Runs, Tree};

/// The generations between looks at tiles. It is a multiple of every rule's period in time.
const STRIDE: u64 = 64;
/// A shorter run has too few looks to be worth them.
const LEAST_RUN: u64 = 4 * STRIDE;
/// Trying every translation lists the cells about twice. It waits for this many times that work.
const WORK_PER_TRY: Work = 4;
/// A translation is first tried on this many cells, and at most [`MOST_CANDIDATES`] on all.
const FIRST_CELLS: usize = 64;
const MOST_CANDIDATES: usize = 16;

/// The cells at an earlier generation.
struct Sighting {
    tree: Tree,
    generation: Int,
    population: Int,
    /// If they were in tiles, which cannot be compared with a tree cheaply.
    digest: Option<u64>,
    /// Looks since then, and how many to allow before a new sighting.
    looks: u64,
    patience: u64,
    /// The count of work when translations were last tried.
    last_try: Work,
}

/// From now on the cells move by `displacement` in every `period`.
pub(super) struct Cycle {
    pub period: Int,
    pub displacement: Point,
}

#[derive(Default)]
pub(super) struct Repeat {
    state: State,
}

#[derive(Default)]
enum State {
    #[default]
    Unknown,
    Looking(Sighting),
    Found(Cycle),
}

/// What a look needs from the engine.
pub(super) struct Scene<'a> {
    pub field: &'a mut Field,
    pub store: &'a mut Store,
    pub generation: &'a Int,
    pub grid: &'a Grid,
    pub kernel: &'a Kernel,
    pub shape: &'a Shape,
    pub limits: &'a JobLimits,
}

impl Roots for Repeat {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        if let State::Looking(sighting) = &mut self.state {
            sighting.tree.visit_roots(visit);
        }
    }
}

impl Repeat {
    /// The most generations that tiles may run before the next look.
    pub fn until_look(&self, generation: &Int, remaining: &Int) -> u64 {
        match &self.state {
            State::Looking(sighting) if *remaining >= LEAST_RUN => {
                STRIDE - (generation - &sighting.generation).modulo(STRIDE)
            }
            _ => u64::MAX,
        }
    }

    /// Looks whether the cells repeat.
    pub fn look(&mut self, scene: &mut Scene<'_>, remaining: &Int) {
        if *remaining < LEAST_RUN {
            return;
        }
        self.state = match std::mem::take(&mut self.state) {
            // Without room to look, the run only takes longer.
            State::Unknown => scene.sighting(1).map_or(State::Unknown, State::Looking),
            State::Looking(sighting) => scene.look(sighting).unwrap_or_default(),
            found @ State::Found(_) => found,
        };
    }

    pub fn cycle(&self) -> Option<&Cycle> {
        if let State::Found(cycle) = &self.state { Some(cycle) } else { None }
    }

    /// Skips the whole laps within so many generations, if the cells repeat. Returns the generations skipped.
    pub fn skip(&mut self, scene: &mut Scene<'_>, remaining: &Int) -> Result<Int> {
        let Some(Cycle { period, displacement }) = self.cycle() else { return Ok(Int::ZERO) };
        let laps = remaining / period;
        let by = scene.grid.wrapped(Point { x: &displacement.x * &laps, y: &displacement.y * &laps });
        let skipped = laps * period;
        if by != Point::default() {
            scene.field.change(scene.store, self, |store, tree| moved_round(store, scene.grid, tree, &by))?;
        }
        Ok(skipped)
    }
}

impl Scene<'_> {
    fn sighting(&mut self, patience: u64) -> Result<Sighting> {
        let tree = self.field.copy_as_tree(self.store, &mut [Tree::EMPTY; 0])?;
        Ok(Sighting {
            tree,
            generation: self.generation.clone(),
            population: self.field.population(self.store, self.kernel),
            digest: self.field.tiles().map(Tiles::digest),
            looks: 0,
            patience,
            last_try: self.limits.work(),
        })
    }

    fn look(&mut self, mut sighting: Sighting) -> Result<State> {
        let period = self.generation - &sighting.generation;
        let is_between_looks = self.field.tiles().is_some() && period.modulo(STRIDE) != 0;
        if period == 0 || is_between_looks {
            return Ok(State::Looking(sighting));
        }
        if period.modulo(self.shape.period.into()) == 0
            && let Some(displacement) = self.displacement_from(&mut sighting)?
        {
            return Ok(State::Found(Cycle { period, displacement }));
        }
        sighting.looks += 1;
        if sighting.looks >= sighting.patience {
            sighting = self.sighting(2 * sighting.patience)?;
        }
        Ok(State::Looking(sighting))
    }

    /// How far the sighted cells have moved, if the grid holds just that.
    fn displacement_from(&mut self, sighting: &mut Sighting) -> Result<Option<Point>> {
        let may_be_same = match self.field.tiles() {
            Some(tiles) if sighting.digest.is_some() => sighting.digest == Some(tiles.digest()),
            Some(tiles) => sighting.population == tiles.population(self.kernel),
            None => true,
        };
        if may_be_same && self.field.copy_as_tree(self.store, &mut sighting.tree)? == sighting.tree {
            return Ok(Some(Point::default()));
        }
        let work_to_try = &sighting.population * (WORK_PER_TRY * 2 * costs::LISTED_CELL);
        // A torus may not keep the parity of cells that go round it.
        let upsets_parity = self.shape.is_checkered && self.grid.topology == Topology::Torus;
        let may_move = self.grid.allows_translation().contains(&true) && !upsets_parity;
        if !may_move || work_to_try > self.limits.work() - sighting.last_try {
            return Ok(None);
        }
        sighting.last_try = self.limits.work();
        if self.field.population(self.store, self.kernel) != sighting.population {
            return Ok(None);
        }
        self.translation_from(sighting.tree)
    }

    /// The populations are equal, so it is enough that every old cell is found again.
    fn translation_from(&self, old: Tree) -> Result<Option<Point>> {
        let old_bounds = self.store.bounds(old).unwrap_or(Rect::EMPTY);
        let old_cells = || Runs::new(&*self.store, old, &old_bounds).cells();
        let first: Vec<_> = old_cells().take(FIRST_CELLS).collect();
        let Some((anchor, _)) = first.first() else { return Ok(None) };
        let is_found = |by: &Point, (cell, state): &(Point, u8)| {
            let moved = self.grid.wrapped(Point { x: &cell.x + &by.x, y: &cell.y + &by.y });
            self.field.get(self.store, &moved) == *state
        };

        let [across, down] = self.grid.allows_translation();
        let (holder, new) = self.field.window(self.store, None)?;
        let new_cells = Runs::new(&*holder, new, &holder.bounds(new).unwrap_or(Rect::EMPTY)).cells();
        let mut candidates = new_cells
            .map(|(cell, _)| Point { x: cell.x - &anchor.x, y: cell.y - &anchor.y })
            .filter(|by| (across || by.x == 0) && (down || by.y == 0) && self.shape.allows_move(by))
            .filter(|by| first.iter().all(|cell| is_found(by, cell)))
            .take(MOST_CANDIDATES);
        Ok(candidates.find(|by| old_cells().all(|cell| is_found(by, &cell))))
    }
}

/// Moves a tree by less than the size of its grid, and brings whatever leaves a torus back onto it.
fn moved_round(store: &mut Store, grid: &Grid, tree: Tree, by: &Point) -> Result<Tree> {
    /// A move and a shift together take a cell at most this many laps off the grid.
    const MOST_LAPS: i64 = 2;

    let mut tree = store.translate(tree, by)?;
    for Lap { is_vertical, axis, back: (dx, dy) } in grid.laps() {
        let Some(all) = store.bounds(tree) else { break };
        let mut gathered = Tree::EMPTY;
        for laps in -MOST_LAPS..=MOST_LAPS {
            let start = axis.start() + laps * axis.size;
            let band = if is_vertical {
                Rect::new(&all.left, start, &all.width, axis.size)
            } else {
                Rect::new(start, &all.top, axis.size, &all.height)
            };
            let piece = store.crop(tree, &band)?;
            let piece = store.translate(piece, &(laps * dx, laps * dy).into())?;
            gathered = store.combine(Combine::Union, gathered, piece)?;
        }
        tree = gathered;
    }
    Ok(tree)
}
