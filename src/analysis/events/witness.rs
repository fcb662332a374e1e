//! Proves that some later cells of a run are no copy of those of any generation up to the last, by watching a few regions.
//!
//! A pattern that moves leaves its old box behind on some side. So if no cell has been outside the box around the later
//! cells, it does not move. A cell that has always been on one side does as well as that for the opposite side. If some
//! squares have never held, all at once, what they hold later, it does not repeat in place. Such squares are guessed from
//! where it differs from earlier generations. The watches find the memos of the run.

use super::region::RegionWatch;
use super::standard::Question;
use crate::analysis::objects::context::engine_for;
use crate::analysis::period::search::PeriodSearch;
use crate::engine::Settings;
use crate::error::Result;
use crate::geometry::Rect;
use crate::number::Int;
use crate::tree::{Combine, LEAF_LEVEL, Runs, Snapshot};

/// Each round adds this many squares at which the last generation that was alike in the others differs.
const SQUARES_PER_ROUND: usize = 4;
const MOST_ROUNDS: u64 = 8;
/// The first rounds add single cells that seem still. Those are a machine's memory, and have the simplest histories.
const STILL_ROUNDS: u64 = 3;
const CELLS_PER_ROUND: usize = 8;
/// A cell seems still if it is the same this much later. Few clocks have a power of two as their period.
const STILL_AFTER: u32 = 1024;
/// A round gives up listing the generations that are alike after so many.
const MOST_ALIKE: usize = 4096;
/// In so many generations, most guns and oscillators at a machine's edge show all their phases.
const EDGE_PHASES: u32 = 64;

/// The engine's settings, with the part of the budget that it leaves.
fn settings_beside(search: &PeriodSearch<'_>) -> Settings {
    let mut settings = search.engine.settings.clone();
    settings.limits.budget = search.limits.budget.clone();
    settings
}

/// The first so many generations, up to the `last`, at which the event happens in these areas.
fn events(
    search: &mut PeriodSearch<'_>,
    areas: &[Rect],
    question: Question,
    last: &Int,
    most: usize,
) -> Result<Vec<Int>> {
    let mut watch = RegionWatch::new(search.pattern, areas, question, last.clone(), &settings_beside(search))?;
    watch.swap_engine(&mut search.engine);
    let events = std::iter::from_fn(|| watch.next(&mut |_, _| {}).transpose()).take(most).collect();
    watch.swap_engine(&mut search.engine);
    events
}

/// Strips of this depth along the inside of an area's edges.
fn sides(area: &Rect, depth: u32) -> [Rect; 4] {
    [
        Rect::new(&area.left, &area.top, &area.width, depth),
        Rect::new(&area.left, area.bottom() - depth, &area.width, depth),
        Rect::new(&area.left, &area.top, depth, &area.height),
        Rect::new(area.right() - depth, &area.top, depth, &area.height),
    ]
}

/// The first generation, up to the `last`, at which a run that starts within this area has a cell outside it.
fn first_outside(search: &mut PeriodSearch<'_>, area: &Rect, last: &Int) -> Result<Option<Int>> {
    let reach = search.shape.radius;
    let ring = sides(&area.grown(&reach.into()), reach);
    Ok(events(search, &ring, Question::Occupied, last, 1)?.pop())
}

/// Widens an area to hold the next phases of these cells. An engine of its own leaves the habits of the run alone.
fn with_phases(search: &PeriodSearch<'_>, cells: &Snapshot, mut area: Rect) -> Result<Rect> {
    let mut engine = engine_for(cells, &settings_beside(search))?;
    for _ in 0..EDGE_PHASES {
        engine.advance(1)?;
        if let Some(bounds) = engine.bounds() {
            area = area.union(&bounds);
        }
    }
    Ok(area)
}

/// Whether the run keeps, up to the `last` generation, within the box around these cells and their next phases.
fn keeps_within(search: &mut PeriodSearch<'_>, cells: &Snapshot, last: &Int) -> Result<bool> {
    let Some((first, area)) = search.pattern.bounds().zip(cells.bounds()) else { return Ok(false) };
    let holds_start = |area: &Rect| first.union(area) == *area;
    if holds_start(&area) {
        let Some(generation) = first_outside(search, &area, last)? else { return Ok(true) };
        // An edge that oscillates does so from the start.
        if generation > search.pattern.generation() + EDGE_PHASES {
            return Ok(false);
        }
    } else if !holds_start(&area.grown(&EDGE_PHASES.into())) {
        return Ok(false);
    }
    let area = with_phases(search, cells, area)?;
    Ok(holds_start(&area) && first_outside(search, &area, last)?.is_none())
}

fn first_cell(cells: &Snapshot, area: &Rect) -> Option<Rect> {
    Runs::new(&*cells.store, cells.tree, area).next().map(|run| Rect::new(run.x, run.y, 1, 1))
}

/// Whether a move away from each side of the box around these cells is ruled out: no cell has been beyond that side up to
/// the `last` generation, or the opposite side has a cell that has always been there.
fn is_held_on_each_side(search: &mut PeriodSearch<'_>, cells: &Snapshot, last: &Int) -> Result<bool> {
    let Some((first, area)) = search.pattern.bounds().zip(cells.bounds()) else { return Ok(false) };
    let (reach, both) = (search.shape.radius, first.union(&area));
    // No cell can get around the ends of these.
    let far = both.grown(&((last - search.pattern.generation() + 1) * reach));
    let fences = [
        (both.top == area.top, Rect::new(&far.left, &area.top - reach, &far.width, reach)),
        (both.bottom() == area.bottom(), Rect::new(&far.left, area.bottom(), &far.width, reach)),
        (both.left == area.left, Rect::new(&area.left - reach, &far.top, reach, &far.height)),
        (both.right() == area.right(), Rect::new(area.right(), &far.top, reach, &far.height)),
    ];
    let [top, bottom, left, right] = sides(&area, 1);
    for ((starts_behind, fence), opposite) in fences.into_iter().zip([bottom, top, right, left]) {
        if starts_behind && events(search, &[fence], Question::Occupied, last, 1)?.is_empty() {
            continue;
        }
        let Some(anchor) = first_cell(cells, &opposite) else { return Ok(false) };
        let change = Question::Changes { period: search.shape.period.into() };
        if !events(search, &[anchor], change, cells.generation(), 1)?.is_empty() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The part on the grid of a leaf with some of these cells, of which there are some.
fn random_square(cells: &Snapshot, random: &mut fastrand::Rng) -> Rect {
    let (corner, _) = cells.store.random_leaf(cells.tree, random);
    cells.rule().part_on_grid(&Rect::new(corner.x, corner.y, 1 << LEAF_LEVEL, 1 << LEAF_LEVEL))
}

/// Whether it is proved that no generation up to the `last` has these later cells, in their place or elsewhere.
/// `earlier` is any generation to start guessing from.
pub(super) fn is_new(search: &mut PeriodSearch<'_>, cells: &Snapshot, last: &Int, mut earlier: Int) -> Result<bool> {
    if !(cells.rule().is_bounded() || keeps_within(search, cells, last)? || is_held_on_each_side(search, cells, last)?)
    {
        return Ok(false);
    }
    let later = search.state_at(&(cells.generation() + STILL_AFTER))?.at_generation(cells.generation().clone());
    let still = cells.combine(Combine::Intersection, &later, &search.limits)?;
    let mut squares = Vec::new();
    for round in 0..MOST_ROUNDS {
        let alike = search.state_at(&earlier)?.at_generation(cells.generation().clone());
        let mut random = fastrand::Rng::with_seed(round);
        let new_still = still.combine(Combine::Difference, &alike, &search.limits)?;
        if round < STILL_ROUNDS && !new_still.tree.is_empty() {
            let leaves = (0..CELLS_PER_ROUND).map(|_| random_square(&new_still, &mut random));
            squares.extend(leaves.filter_map(|leaf| first_cell(&new_still, &leaf)));
        } else {
            let differences = cells.combine(Combine::Xor, &alike, &search.limits)?;
            if differences.tree.is_empty() {
                break;
            }
            squares.extend((0..SQUARES_PER_ROUND).map(|_| random_square(&differences, &mut random)));
        }
        match events(search, &squares, Question::Matches(cells.clone()), last, MOST_ALIKE)?.pop() {
            Some(generation) => earlier = generation,
            None => return Ok(true),
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Algorithm;
    use crate::limits::{Budget, JobLimits};

    /// Whether the cells at `later` are proved to be new after generation `last`.
    fn is_proved(mut text: &[u8], last: u32, later: u32) -> bool {
        let limits = JobLimits::new(Budget::new(1 << 30));
        let pattern =
            crate::format::Input { rules: Default::default(), limits: limits.clone() }.read(&mut text).unwrap();
        let settings = Settings { algorithm: Algorithm::Hashlife, threads: 1, limits };
        let mut search = PeriodSearch::new(&pattern, &settings).unwrap();
        let cells = search.state_at(&later.into()).unwrap();
        is_new(&mut search, &cells, &last.into(), Int::ZERO).unwrap()
    }

    #[test]
    fn only_what_has_not_repeated_is_proved_new() {
        for later in 200..215 {
            // A glider, a pentadecathlon, and a glider on a torus that it crosses in 32 generations.
            for cycle in ["bo$2bo$3o!", "2bo4bo$2ob4ob2o$2bo4bo!", "x = 3, y = 3, rule = B3/S23:T8,8\nbo$2bo$3o!"] {
                assert!(!is_proved(cycle.as_bytes(), 100, later), "{cycle} at {later}");
            }
            // A glider flies in from the corner of the box, whose opposite corner is a block.
            assert!(is_proved(b"bo$2bo$3o90$100b2o$100b2o!", 100, later), "{later}");
            // A glider flies between two pentadecathlons, which make the edges of the box.
            let edge = "2bo4bo$2ob4ob2o$2bo4bo";
            let far_edge = "102bo4bo$100b2ob4ob2o$102bo4bo";
            assert!(is_proved(format!("{edge}20$21bo$22bo$20b3o90${far_edge}!").as_bytes(), 100, later), "{later}");
        }
    }
}
