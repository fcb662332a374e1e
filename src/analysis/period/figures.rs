//! The figures that LifeWiki gives for a periodic object, from the cells of all its phases.

use foldhash::HashSet;

use crate::analysis::objects::context::engine_for;
use crate::analysis::objects::lists::{LISTED_CELL_BYTES, listed, normalised, turned};
use crate::analysis::objects::symmetry::Symmetry;
use crate::cells::LiveCell;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits::{MILLISECOND, Work};
use crate::number::Int;
use crate::tree::Snapshot;

/// Listing a phase and each of its cells, and the most that is spent on that.
const PHASE_WORK: Work = 20_000;
const CELL_WORK: Work = 200;
const MOST_WORK: Work = 1500 * MILLISECOND;
/// A cell stands in this many lists at once, if each image of the first phase counts as one.
const LISTS: usize = 12;

/// What a still life, an oscillator or a spaceship measures over one period.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The fewest cells in any phase.
    pub min_population: Int,
    /// The most cells in any phase.
    pub max_population: Int,
    /// The mean number of cells that change in a generation.
    pub heat: f64,
    /// Of the cells that are ever occupied, the share that change. A spaceship has none.
    pub volatility: Option<f64>,
    /// The *mod*: the least number of generations after which it is itself again, perhaps turned or reflected.
    pub modulus: Int,
    /// The width and height of the box around all the phases. A spaceship's is the least that fits each phase.
    pub size: Point,
    /// The symmetry of the present phase. Under an isotropic rule, all phases have the same.
    pub symmetry: Symmetry,
}

/// The number of places at which two sorted lists differ.
fn changes(before: &[LiveCell], after: &[LiveCell]) -> usize {
    let mut later = after.iter().peekable();
    let mut changes = before.len() + after.len();
    for cell in before {
        while later.next_if(|other| other.position() < cell.position()).is_some() {}
        if let Some(other) = later.next_if(|other| other.position() == cell.position()) {
            changes -= 1 + usize::from(other.state == cell.state);
        }
    }
    changes
}

/// Fails as too large if the phases have too many cells between them.
pub(crate) fn figures(pattern: &Snapshot, period: &Int, moves: bool, settings: &Settings) -> Result<Figures> {
    let too_large = || Error::too_large("the phases have too many cells");
    if period * (pattern.population() * CELL_WORK + PHASE_WORK) > MOST_WORK {
        return Err(too_large());
    }
    let period = period.clamped(1, i64::MAX) as usize;
    let shape = pattern.rule().shape();
    let mut whole = pattern.bounds().unwrap_or(Rect::EMPTY);
    let origin = whole.corner();
    let mut lease = settings.limits.budget.lease("the phases");
    lease.resize(LISTS * LISTED_CELL_BYTES * pattern.population().clamped(0, i64::MAX) as usize)?;
    let mut cells = listed(&pattern.store, pattern.tree, &whole, &origin)?;
    let turns: Vec<_> = pattern.rule().unbounded().turns().iter().map(|turn| turn.matrix).collect();
    let symmetry = Symmetry::of(&cells, &turns);
    let images: HashSet<_> = turns.iter().map(|&matrix| turned(&cells, matrix)).collect();

    let mut engine = engine_for(pattern, settings)?;
    let mut stator = cells.clone();
    let mut ever_occupied = HashSet::default();
    let mut populations = Vec::new();
    let (mut work, mut all_changes, mut modulus) = (0, 0, period);
    for time in 1..=period {
        engine.advance(1)?;
        let bounds = engine.bounds().unwrap_or(Rect::EMPTY);
        let population = engine.population().clamped(0, MOST_WORK as i64) as usize;
        work += PHASE_WORK + CELL_WORK * population as Work;
        if work > 2 * MOST_WORK {
            return Err(too_large());
        }
        lease.resize(lease.bytes().max(LISTED_CELL_BYTES * (LISTS * population + ever_occupied.len())))?;
        let next = engine.window(None).and_then(|all| listed(&all.store, all.tree, &bounds, &origin))?;
        all_changes += changes(&cells, &next);
        cells = next;
        populations.push(population);
        let may_be_mod = time < modulus && period.is_multiple_of(time) && !shape.is_odd(&time.into());
        if may_be_mod && images.contains(&normalised(cells.clone()).1) {
            modulus = time;
        }
        if moves {
            whole = whole.union(&Rect::new(&origin.x, &origin.y, bounds.width, bounds.height));
        } else {
            whole = whole.union(&bounds);
            stator.retain(|cell| cells.binary_search(cell).is_ok());
            ever_occupied.extend(cells.iter().map(|cell| cell.position()));
        }
    }
    Ok(Figures {
        min_population: populations.iter().copied().min().unwrap_or(0).into(),
        max_population: populations.iter().copied().max().unwrap_or(0).into(),
        heat: all_changes as f64 / period as f64,
        volatility: (!moves).then(|| (ever_occupied.len() - stator.len()) as f64 / ever_occupied.len() as f64),
        modulus: modulus.into(),
        size: Point { x: whole.width, y: whole.height },
        symmetry,
    })
}
