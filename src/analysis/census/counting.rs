//! Counting the objects that some cells are made of: few cells in one piece, and many by distinct squares.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::analysis::objects::context::{AnalysisContext, Tally};
use crate::analysis::objects::lists::{listed, span};
use crate::analysis::objects::object::Object;
use crate::analysis::objects::separate::separate;
use crate::cells::{LiveCell, Parity, Phase};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::limits::Lease;
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{Snapshot, Tree};

/// Up to this many cells are separated in one piece, over these windows.
const MOST_CELLS_IN_ONE_PIECE: u32 = 50_000;
pub(crate) const WINDOWS_IN_ONE_PIECE: [i64; 3] = [8, 64, 256];
/// Nothing crosses a gap of this many cells, times the rule's radius, while it is watched.
const WIDEST_GAP: i64 = 1 << 16;
/// More cells are taken a distinct square at a time, with half its side of margin. Small squares are quick, and large
/// ones leave room to watch for as long as in one piece. Their sides too grow with the radius.
const SMALL_SQUARES: Squares = Squares { level: 9, windows: &[8, 64] };
const LARGE_SQUARES: Squares = Squares { level: 10, windows: &WINDOWS_IN_ONE_PIECE };
/// How far around unexplained cells a long period is looked for: the size of the largest object that is found.
const LARGEST_OBJECT: i64 = 125;
/// A square's place among the nine around it.
const MIDDLE: usize = 4;
/// A memo of a square, apart from its tally, and each species in that.
const MEMO_BYTES: usize = 512;
const SPECIES_BYTES: usize = 128;
/// The memos are dropped when they take one part in this many of the budget.
const MEMO_PARTS: usize = 4;

#[derive(Clone, Copy)]
struct Squares {
    level: u32,
    windows: &'static [i64],
}

/// Counts of objects, and of the cells in them.
#[derive(Clone, Default)]
pub(crate) struct Counts {
    pub objects: Tally,
    pub cells: Int,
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
/// short a window as explains all the wanted cells. It also returns those that none explains.
fn count(
    context: &AnalysisContext,
    phase: Phase<'_>,
    windows: &[i64],
    wanted: impl Fn(&LiveCell) -> bool,
    trusted: impl Fn(&Object, i64) -> bool,
) -> Result<(Counts, Vec<LiveCell>)> {
    let mut counts = Counts::default();
    let mut unexplained = Vec::new();
    for &window in windows {
        let mut objects = separate(context, phase, window)?.objects;
        objects.retain(|object| trusted(object, window));
        let explained: HashSet<_> =
            objects.iter().flat_map(|object| object.cells_at(-window)).filter(&wanted).collect();
        unexplained = phase.cells.iter().filter(|cell| wanted(cell) && !explained.contains(cell)).copied().collect();
        objects.retain(|object| object.cells_at(-window).next().is_some_and(|first| wanted(&first)));
        counts.objects = context.tally(&objects);
        counts.cells = objects.iter().map(|object| object.phase_at(-window).len()).sum::<usize>().into();
        if unexplained.is_empty() {
            break;
        }
    }
    Ok((counts, unexplained))
}

/// Whether the `cells` around some `unexplained` ones hold an object whose period is too long for small squares.
fn has_long_period(
    context: &AnalysisContext,
    Phase { cells, parity }: Phase<'_>,
    unexplained: &[LiveCell],
) -> Result<bool> {
    let [.., short, long] = WINDOWS_IN_ONE_PIECE;
    let [columns, rows] = [span(unexplained, |cell| cell.x), span(unexplained, |cell| cell.y)]
        .map(|span| span.start() - LARGEST_OBJECT..=span.end() + LARGEST_OBJECT);
    let near: Vec<_> =
        cells.iter().filter(|cell| columns.contains(&cell.x) && rows.contains(&cell.y)).copied().collect();
    Ok(separate(context, parity.with(&near), long)?.objects.iter().any(|object| object.orbit.period() > short))
}

/// Counts the objects that start in each square, memoised on the square and its eight neighbours.
struct SquareCounter<'a> {
    context: &'a AnalysisContext,
    store: &'a Store,
    parity: Parity,
    squares: Squares,
    /// The cells that are in no object, over the distinct squares.
    unexplained: usize,
    /// Whether an object was seen that only large squares can count.
    needs_large_squares: bool,
    memo: HashMap<[Id; 9], Rc<Counts>>,
    lease: Lease,
}

impl SquareCounter<'_> {
    fn base(&mut self, squares: [Id; 9]) -> Result<Counts> {
        let Squares { level, windows } = self.squares;
        let is_small = windows == SMALL_SQUARES.windows;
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
        let shape = &self.context.shape;
        let trusted = |object: &Object, window: i64| {
            let light = window * i64::from(shape.radius);
            let spoilt = light + shape.interaction() + if object.moves() { light / 2 } else { 0 };
            object.track().is_within(spoilt - side / 2..side + side / 2 - spoilt)
        };
        let is_in_square = |cell: &LiveCell| (0..side).contains(&cell.x) && (0..side).contains(&cell.y);
        let (counts, unexplained) = count(self.context, self.parity.with(&cells), windows, is_in_square, trusted)?;
        self.unexplained += unexplained.len();
        // Many cells left over are chaos, which is costly to watch.
        let is_worth_watching = !unexplained.is_empty() && self.unexplained <= MOST_CELLS_IN_ONE_PIECE as usize;
        if is_worth_watching && is_small && !self.needs_large_squares {
            self.needs_large_squares = has_long_period(self.context, self.parity.with(&cells), &unexplained)?;
        }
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

fn count_by_squares(context: &AnalysisContext, pattern: &Snapshot, squares: Squares) -> Result<Counts> {
    let squares = Squares { level: context.shape.spread(squares.level), ..squares };
    let budget = &context.limits().budget;
    let mut padded = Store::new(pattern.store.planes(), budget);
    let (store, tree) = if pattern.tree.level >= squares.level {
        (&*pattern.store, pattern.tree)
    } else {
        let tree = padded.import(&pattern.store, pattern.tree)?;
        let tree = padded.pad(tree, squares.level)?;
        (&padded, tree)
    };
    let parity = Parity::of(pattern.generation());
    let lease = budget.lease("the census");
    let mut counter = SquareCounter {
        context,
        store,
        parity,
        squares,
        unexplained: 0,
        needs_large_squares: false,
        memo: HashMap::default(),
        lease,
    };
    let mut alone = [EMPTY; 9];
    alone[MIDDLE] = tree.root;
    let counts = counter.square(alone, tree.level)?;
    if counter.needs_large_squares {
        drop(counter);
        return count_by_squares(context, pattern, LARGE_SQUARES);
    }
    Ok(Counts::clone(&counts))
}

/// The place of each coordinate on an axis along which no gap is wider than `widest`.
fn with_gaps_narrowed<'a>(coordinates: impl Iterator<Item = &'a Int>, widest: i64) -> BTreeMap<&'a Int, i64> {
    let mut places: BTreeMap<_, _> = coordinates.map(|coordinate| (coordinate, 0)).collect();
    let mut previous: Option<(&Int, i64)> = None;
    for (&coordinate, place) in &mut places {
        *place = previous.map_or(0, |(before, at)| at + (coordinate - before).clamped(1, widest));
        previous = Some((coordinate, *place));
    }
    places
}

/// All the cells, sorted. However far apart they are, they are moved to within a machine word of each other.
fn listed_closer(pattern: &Snapshot, context: &AnalysisContext) -> Result<Vec<LiveCell>> {
    let (budget, widest) = (&context.limits().budget, WIDEST_GAP * i64::from(context.shape.radius));
    let coordinate_bytes = pattern.population() * (2 * pattern.tree.level / u8::BITS);
    let _held = budget.take("the list of cells", coordinate_bytes.clamped(0, isize::MAX as i64) as usize)?;
    let cells: Vec<_> = pattern.runs().cells().collect();
    let columns = with_gaps_narrowed(cells.iter().map(|(cell, _)| &cell.x), widest);
    let rows = with_gaps_narrowed(cells.iter().map(|(cell, _)| &cell.y), widest);
    let mut listed: Vec<_> =
        cells.iter().map(|&(ref cell, state)| LiveCell { x: columns[&cell.x], y: rows[&cell.y], state }).collect();
    listed.sort_unstable();
    Ok(listed)
}

pub(crate) fn count_objects(context: &AnalysisContext, pattern: &Snapshot) -> Result<Counts> {
    if pattern.population() > MOST_CELLS_IN_ONE_PIECE {
        return count_by_squares(context, pattern, SMALL_SQUARES);
    }
    let cells = listed_closer(pattern, context)?;
    let parity = Parity::of(pattern.generation());
    let (counts, _) = count(context, parity.with(&cells), &WINDOWS_IN_ONE_PIECE, |_| true, |_, _| true)?;
    Ok(counts)
}
