//! Counting the objects in a pattern.

use std::rc::Rc;

use ahash::AHashMap;

use super::ObjectCount;
use super::object::{Lab, Object, Position, Tally, listed};
use super::period::PeriodSearch;
use super::separate::separate;
use super::settle::{Fate, Watch};
use crate::engine::Cell;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::pattern::Pattern;
use crate::tree::{EMPTY, Id, Store, Tree, deeper};

/// Up to this many cells are separated in one piece; more, a distinct square at a time.
const WHOLE: u32 = 50_000;
/// Those squares are of this level, and each is studied with half its side of margin.
const SQUARE_LEVEL: u32 = 9;
const SIDE: i64 = 1 << SQUARE_LEVEL;
/// Without a deadline, a pattern that has not settled after this much work is given up: the sum
/// of its populations over the generations.
const PATIENCE: u64 = 1 << 35;

/// The objects that a pattern consists of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Census {
    /// The generation that was counted.
    pub generation: Int,
    /// The commonest first.
    pub objects: Vec<ObjectCount>,
    /// The number of cells that belong to no periodic object. It is 0 once a pattern has settled.
    pub unidentified_cells: Int,
}

/// Counts of objects, and of the cells in them.
type Counts = (Tally, Int);

/// The `trusted` objects among sorted cells whose first cell is `wanted`. They are watched for as
/// short a window as explains all the wanted cells.
fn count(
    lab: &Lab,
    cells: &[Cell],
    odd: bool,
    windows: &[i64],
    wanted: impl Fn(Position) -> bool,
    trusted: impl Fn(&Object, i64) -> bool,
) -> Result<Counts> {
    let mut counts = Counts::default();
    for &window in windows {
        let mut objects = separate(lab, cells, odd, window)?.objects;
        objects.retain(|object| trusted(object, window));
        let explained =
            objects.iter().flat_map(|object| object.cells_at(-window)).filter(|cell| wanted(cell.0)).count();
        objects.retain(|object| object.cells_at(-window).next().is_some_and(|first| wanted(first.0)));
        counts =
            (lab.tally(&objects), objects.iter().map(|object| object.phase_at(-window).len()).sum::<usize>().into());
        if explained == cells.iter().filter(|cell| wanted(cell.0)).count() {
            break;
        }
    }
    Ok(counts)
}

/// Counts the objects that start in each square, memoised on the square and its eight neighbours.
struct Survey<'a> {
    lab: &'a Lab,
    store: &'a Store,
    odd: bool,
    memo: AHashMap<[Id; 9], Rc<Counts>>,
}

impl Survey<'_> {
    fn base(&self, squares: [Id; 9]) -> Result<Counts> {
        let mut cells = Vec::new();
        for (at, root) in (0..).zip(squares) {
            let tree = Tree { root, level: SQUARE_LEVEL };
            let corner = tree.corner();
            let origin = Point { x: corner.x - (at % 3 - 1) * SIDE, y: corner.y - (at / 3 - 1) * SIDE };
            let area = Rect::new(&origin.x - SIDE / 2, &origin.y - SIDE / 2, 2 * SIDE, 2 * SIDE);
            cells.extend(listed(self.store.cells(tree, &area), &origin)?);
        }
        cells.sort_unstable();
        // What the cut breaks spreads inwards at the speed of light, and ships fly at half of that.
        let trusted = |object: &Object, window: i64| {
            let spoilt = (window + 2 + if object.moves() { window / 2 } else { 0 } - SIDE / 2) as f64;
            object.extent().iter().all(|&(low, high)| low >= spoilt && high < SIDE as f64 - spoilt)
        };
        count(self.lab, &cells, self.odd, &[8, 64], |(x, y)| (0..SIDE).contains(&x) && (0..SIDE).contains(&y), trusted)
    }

    fn square(&mut self, squares: [Id; 9], level: u32) -> Result<Rc<Counts>> {
        if squares[4] == EMPTY {
            return Ok(Rc::default());
        }
        if let Some(known) = self.memo.get(&squares) {
            return Ok(Rc::clone(known));
        }
        let mut counts = Counts::default();
        if level == SQUARE_LEVEL {
            counts = self.base(squares)?;
        }
        for quadrant in (0..4).filter(|_| level > SQUARE_LEVEL) {
            let around = std::array::from_fn(|at| {
                let (x, y) = (1 + quadrant % 2 + at % 3, 1 + quadrant / 2 + at / 3);
                self.store.children(squares[y / 2 * 3 + x / 2])[y % 2 * 2 + x % 2]
            });
            let part = deeper(level, || self.square(around, level - 1))?;
            part.0.iter().for_each(|(species, count)| *counts.0.entry(species.clone()).or_default() += count);
            counts.1 += &part.1;
        }
        if self.memo.len() as u64 > self.lab.cell_limit() / 4 {
            self.memo.clear();
        }
        Ok(Rc::clone(self.memo.entry(squares).or_insert(Rc::new(counts))))
    }
}

impl Pattern {
    /// Runs the pattern until it settles, and counts the objects that it leaves, escaping
    /// spaceships included. It fails for a gun, and for anything else that goes on growing.
    ///
    /// ```
    /// let census = macrolife::Pattern::open("patterns/r-pentomino.rle")?.census()?;
    /// assert_eq!((census.objects[0].name, &census.objects[0].count), (Some("block"), &8.into()));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn census(&self) -> Result<Census> {
        let lab = self.census_lab()?;
        let unsettled =
            |why: &str| Error::invalid(format!("the pattern {why}; take the census at a given generation instead"));
        let mut watch = match Watch::new(&lab, self) {
            // Too large to list, but a pattern that repeats has settled already.
            Err(error)
                if error.kind() != ErrorKind::Cancelled && PeriodSearch::new(self)?.step_by_step(64)?.is_some() =>
            {
                return self.census_now();
            }
            watch => watch?,
        };
        let mut work = 0;
        while work < PATIENCE || self.options().deadline.is_some() {
            match watch.step()? {
                Some(Fate::Settled { lifespan, objects, .. }) => {
                    let objects = lab.report(lab.tally(&objects))?;
                    return Ok(Census {
                        generation: self.generation() + lifespan,
                        objects,
                        unidentified_cells: Int::ZERO,
                    });
                }
                Some(Fate::Gun(_)) => return Err(unsettled("is a gun and never settles")),
                None => work += watch.population() + 4096,
            }
        }
        Err(unsettled(&format!("has not settled after {} generations", watch.age())))
    }

    /// Counts the objects that the pattern has now, settled or not. Time follows the distinct parts
    /// of the tree. Above 50,000 cells, it finds objects up to about 150 cells across and period 64.
    pub fn census_now(&self) -> Result<Census> {
        let (lab, population, odd) = (self.census_lab()?, self.population(), self.generation().bit(0));
        let compact =
            self.bounds().filter(|bounds| population <= WHOLE && bounds.width.bits().max(bounds.height.bits()) < 40);
        let (tally, cells) = if let Some(bounds) = compact {
            let mut cells = listed(self.cells(), &(bounds.left, bounds.top).into())?;
            cells.sort_unstable();
            count(&lab, &cells, odd, &[8, 64, 256], |_| true, |_, _| true)?
        } else {
            let mut store = Store::new(self.store.planes(), self.options().memory_cap() / 4);
            let tree = store.import(&self.store, self.tree).and_then(|tree| store.pad(tree, SQUARE_LEVEL))?;
            let alone = std::array::from_fn(|at| if at == 4 { tree.root } else { EMPTY });
            Counts::clone(&*Survey { lab: &lab, store: &store, odd, memo: AHashMap::new() }.square(alone, tree.level)?)
        };
        Ok(Census {
            generation: self.generation().clone(),
            objects: lab.report(tally)?,
            unidentified_cells: population - cells,
        })
    }

    fn census_lab(&self) -> Result<Lab> {
        match self.rule().grid {
            Some(_) => Err(Error::invalid(format!(
                "a census needs an unbounded grid, such as that of {}",
                self.rule().unbounded()
            ))),
            None => Ok(Lab::new(self.rule(), self.options())),
        }
    }
}
