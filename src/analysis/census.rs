//! Counting the objects in a pattern.

use std::collections::BTreeMap;
use std::rc::Rc;

use ahash::AHashMap;

use super::lists::listed;
use super::object::Object;
use super::period::PeriodSearch;
use super::separate::separate;
use super::settle::{Ending, Settling};
use super::study::{Counted, Study, Tally};
use super::verdict::Kind;
use crate::cells::LiveCell;
use crate::engine::Settings;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Point, Rect};
use crate::limits::{Budget, Lease};
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::rule::{Rule, WALL};
use crate::store::{EMPTY, Id, Store};
use crate::tree::{Runs, Snapshot, Tree};

/// Up to this many cells are separated in one piece, over these windows.
const MOST_CELLS_IN_ONE_PIECE: u32 = 50_000;
pub(super) const WINDOWS_IN_ONE_PIECE: [i64; 3] = [8, 64, 256];
/// Nothing crosses a gap of this many cells while it is watched.
const WIDEST_GAP: i64 = 1 << 16;
/// More cells are taken a distinct square at a time, with half its side of margin. Small squares are quick, and large
/// ones leave room to watch for as long as in one piece.
const SMALL_SQUARES: Squares = Squares { level: 9, windows: &[8, 64] };
const LARGE_SQUARES: Squares = Squares { level: 10, windows: &WINDOWS_IN_ONE_PIECE };
/// A square's place among the nine around it.
const MIDDLE: usize = 4;
/// A memo of a square, apart from its tally, and each species in that.
const MEMO_BYTES: usize = 512;
const SPECIES_BYTES: usize = 128;
/// The memos are dropped when they take one part in this many of the budget.
const MEMO_PARTS: usize = 4;
/// Without a deadline, a pattern is given up when its populations over the generations add up to
/// this. A generation counts for at least [`LEAST_POPULATION`].
const PATIENCE: u64 = 1 << 35;
const LEAST_POPULATION: u64 = 4096;
/// A pattern too large to follow has settled if it repeats within this many generations.
const SETTLED_PERIOD: u64 = 64;

pub(crate) struct Inventory {
    pub generation: Int,
    pub objects: Vec<Counted>,
    pub unidentified_cells: Int,
}

#[derive(Clone, Copy)]
struct Squares {
    level: u32,
    windows: &'static [i64],
}

/// Counts of objects, and of the cells in them.
#[derive(Clone, Default)]
struct Counts {
    objects: Tally,
    cells: Int,
    /// The cells that are in no object. Unlike the rest, it is not added up.
    unexplained: usize,
}

impl Counts {
    fn add(&mut self, other: &Self) {
        for (species, count) in &other.objects {
            *self.objects.entry(species.clone()).or_default() += count;
        }
        self.cells += &other.cells;
    }
}

/// The `trusted` objects among sorted cells whose first cell is `wanted`. They are watched for as
/// short a window as explains all the wanted cells.
fn count(
    study: &Study,
    cells: &[LiveCell],
    odd: bool,
    windows: &[i64],
    wanted: impl Fn(&LiveCell) -> bool,
    trusted: impl Fn(&Object, i64) -> bool,
) -> Result<Counts> {
    let mut counts = Counts::default();
    for &window in windows {
        let mut objects = separate(study, cells, odd, window)?.objects;
        objects.retain(|object| trusted(object, window));
        let explained = objects.iter().flat_map(|object| object.cells_at(-window)).filter(&wanted).count();
        objects.retain(|object| object.cells_at(-window).next().is_some_and(|first| wanted(&first)));
        counts.objects = study.tally(&objects);
        counts.cells = objects.iter().map(|object| object.phase_at(-window).len()).sum::<usize>().into();
        counts.unexplained = cells.iter().filter(|cell| wanted(cell)).count() - explained;
        if counts.unexplained == 0 {
            break;
        }
    }
    Ok(counts)
}

/// Counts the objects that start in each square, memoised on the square and its eight neighbours.
struct SquareCounter<'a> {
    study: &'a Study,
    store: &'a Store,
    odd: bool,
    squares: Squares,
    /// The cells that are in no object, over the distinct squares.
    unexplained: usize,
    memo: AHashMap<[Id; 9], Rc<Counts>>,
    lease: Lease,
}

impl SquareCounter<'_> {
    fn base(&mut self, squares: [Id; 9]) -> Result<Counts> {
        let Squares { level, windows } = self.squares;
        let side = 1i64 << level;
        let mut cells = Vec::new();
        for (at, root) in (0..).zip(squares) {
            let tree = Tree { root, level };
            let corner = tree.corner();
            let origin = Point { x: corner.x - (at % 3 - 1) * side, y: corner.y - (at / 3 - 1) * side };
            let area = Rect::new(&origin.x - side / 2, &origin.y - side / 2, 2 * side, 2 * side);
            cells.extend(listed(self.store, tree, &area, &origin)?);
        }
        cells.sort_unstable();
        // What the cut breaks spreads inwards at the speed of light, and ships fly at half of that.
        let shape = &self.study.shape;
        let trusted = |object: &Object, window: i64| {
            let light = window * i64::from(shape.radius);
            let spoilt = light + shape.interaction() + if object.moves() { light / 2 } else { 0 };
            object.track().is_within(spoilt - side / 2..side + side / 2 - spoilt)
        };
        let is_in_square = |cell: &LiveCell| (0..side).contains(&cell.x) && (0..side).contains(&cell.y);
        let counts = count(self.study, &cells, self.odd, windows, is_in_square, trusted)?;
        self.unexplained += counts.unexplained;
        Ok(counts)
    }

    fn quadrants(&mut self, squares: [Id; 9], level: u32) -> Result<Counts> {
        let mut counts = Counts::default();
        for quadrant in 0..4 {
            let around = std::array::from_fn(|at| {
                let x = 1 + quadrant % 2 + at % 3;
                let y = 1 + quadrant / 2 + at / 3;
                self.store.children(squares[y / 2 * 3 + x / 2])[y % 2 * 2 + x % 2]
            });
            counts.add(&*deeper(level, || self.square(around, level - 1))?);
        }
        Ok(counts)
    }

    fn square(&mut self, squares: [Id; 9], level: u32) -> Result<Rc<Counts>> {
        if squares[MIDDLE] == EMPTY {
            return Ok(Rc::default());
        }
        if let Some(known) = self.memo.get(&squares) {
            return Ok(Rc::clone(known));
        }
        let counts =
            Rc::new(if level == self.squares.level { self.base(squares)? } else { self.quadrants(squares, level)? });
        let bytes = self.lease.bytes() + MEMO_BYTES + SPECIES_BYTES * counts.objects.len();
        if bytes > self.lease.budget().leasable() / MEMO_PARTS || self.lease.resize(bytes).is_err() {
            self.memo.clear();
            self.lease.set(0);
        }
        self.memo.insert(squares, Rc::clone(&counts));
        Ok(counts)
    }
}

fn count_by_squares(study: &Study, pattern: &Snapshot, squares: Squares) -> Result<Counts> {
    let budget = &study.limits().budget;
    let mut padded = Store::new(pattern.store.planes(), budget);
    let (store, tree) = if pattern.tree.level >= squares.level {
        (&*pattern.store, pattern.tree)
    } else {
        let tree = padded.import(&pattern.store, pattern.tree)?;
        let tree = padded.pad(tree, squares.level)?;
        (&padded, tree)
    };
    let odd = pattern.generation().bit(0);
    let lease = budget.lease("the census");
    let mut counter = SquareCounter { study, store, odd, squares, unexplained: 0, memo: AHashMap::new(), lease };
    let mut alone = [EMPTY; 9];
    alone[MIDDLE] = tree.root;
    let counts = counter.square(alone, tree.level)?;
    Ok(Counts { unexplained: counter.unexplained, ..Counts::clone(&counts) })
}

/// The place of each coordinate on an axis along which no gap is wider than [`WIDEST_GAP`].
fn with_gaps_narrowed<'a>(coordinates: impl Iterator<Item = &'a Int>) -> BTreeMap<&'a Int, i64> {
    let mut places: BTreeMap<_, _> = coordinates.map(|coordinate| (coordinate, 0)).collect();
    let mut previous: Option<(&Int, i64)> = None;
    for (&coordinate, place) in &mut places {
        *place = previous.map_or(0, |(before, at)| at + (coordinate - before).clamped(1, WIDEST_GAP));
        previous = Some((coordinate, *place));
    }
    places
}

/// All the cells, sorted. However far apart they are, they are moved to within a machine word of each other.
fn listed_closer(pattern: &Snapshot, budget: &Budget) -> Result<Vec<LiveCell>> {
    let coordinate_bytes = pattern.population() * (2 * pattern.tree.level / u8::BITS);
    let _held = budget.take("the list of cells", coordinate_bytes.clamped(0, isize::MAX as i64) as usize)?;
    let cells: Vec<_> =
        Runs::new(&*pattern.store, pattern.tree, &pattern.bounds().unwrap_or(Rect::EMPTY)).cells().collect();
    let columns = with_gaps_narrowed(cells.iter().map(|(cell, _)| &cell.x));
    let rows = with_gaps_narrowed(cells.iter().map(|(cell, _)| &cell.y));
    let mut listed: Vec<_> =
        cells.iter().map(|&(ref cell, state)| LiveCell { x: columns[&cell.x], y: rows[&cell.y], state }).collect();
    listed.sort_unstable();
    Ok(listed)
}

/// Fails if patterns under this rule cannot be taken apart into objects.
pub(crate) fn check_rule(rule: &Rule) -> Result<()> {
    if rule.has_marks() {
        return Err(Error::invalid(format!("a census cannot follow the walls of {rule}, the cells in state {WALL}")));
    }
    if rule.table().is_none() {
        return Err(Error::invalid(format!("a census needs a Life-like or Generations rule, which {rule} is not")));
    }
    if rule.is_bounded() {
        return Err(Error::invalid(format!("a census needs an unbounded grid, such as that of {}", rule.unbounded())));
    }
    Ok(())
}

fn study_of(pattern: &Snapshot, settings: &Settings) -> Result<Study> {
    check_rule(pattern.rule())?;
    Ok(Study::new(pattern.rule(), settings))
}

/// When to give up on a pattern.
pub(super) struct Patience {
    /// Counted as [`PATIENCE`] is.
    pub most_watched: u64,
    pub most_cells: u64,
}

/// Watches until there is a proof, or no more patience.
pub(super) fn ending_of(settling: &mut Settling<'_>, patience: Patience) -> Result<Option<Ending>> {
    let mut cells_watched = 0;
    while cells_watched < patience.most_watched && settling.population() <= patience.most_cells {
        if let Some(ending) = settling.step()? {
            return Ok(Some(ending));
        }
        cells_watched += settling.population() + LEAST_POPULATION;
    }
    Ok(None)
}

/// The objects that the pattern has now, settled or not.
pub(crate) fn census_now(pattern: &Snapshot, settings: &Settings) -> Result<Inventory> {
    let study = study_of(pattern, settings)?;
    let _held = pattern.lease(&settings.limits.budget);
    let population = pattern.population();
    let counts = if population <= MOST_CELLS_IN_ONE_PIECE {
        let odd = pattern.generation().bit(0);
        count(
            &study,
            &listed_closer(pattern, &settings.limits.budget)?,
            odd,
            &WINDOWS_IN_ONE_PIECE,
            |_| true,
            |_, _| true,
        )?
    } else {
        let counts = count_by_squares(&study, pattern, SMALL_SQUARES)?;
        // A few cells left over may be of objects with longer periods. Many are chaos, which is costly to watch.
        let is_worth_watching = (1..=MOST_CELLS_IN_ONE_PIECE as usize).contains(&counts.unexplained);
        if is_worth_watching { count_by_squares(&study, pattern, LARGE_SQUARES)? } else { counts }
    };
    let objects = study.report(counts.objects)?;
    Ok(Inventory { generation: pattern.generation().clone(), objects, unidentified_cells: population - counts.cells })
}

/// The objects that the pattern leaves when it has settled.
pub(crate) fn census(pattern: &Snapshot, settings: &Settings) -> Result<Inventory> {
    let study = study_of(pattern, settings)?;
    let mut settling = match Settling::new(&study, pattern) {
        Ok(settling) => settling,
        Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
        // Too large to list, but a pattern that repeats has settled already.
        Err(error) => {
            PeriodSearch::new(pattern, settings)?.step_by_step(SETTLED_PERIOD)?.ok_or(error)?;
            return census_now(pattern, settings);
        }
    };
    let most_watched = if settings.limits.deadline.is_some() { u64::MAX } else { PATIENCE };
    let patience = Patience { most_watched, most_cells: u64::MAX };
    let why = match ending_of(&mut settling, patience)? {
        Some(Ending::Settled { lifespan, objects, .. }) => {
            let objects = study.report(study.tally(&objects))?;
            let generation = pattern.generation() + lifespan;
            return Ok(Inventory { generation, objects, unidentified_cells: Int::ZERO });
        }
        Some(Ending::Grows(emission)) => match &emission.emitters[..] {
            [only] => format!("is a {} and never settles", Kind::of_emitter(only)),
            _ => "grows for ever".to_owned(),
        },
        None => format!("has not settled after {} generations", settling.age()),
    };
    Err(Error::invalid(format!("the pattern {why}; take the census at a given generation instead")))
}
