//! Proves that a pattern has never before been as it is at some generation, by watching a few small regions.
//!
//! If no cell has ever been outside the box that the pattern has then, no earlier generation is a moved copy of it. If
//! some squares have never before held, all at once, what they hold then, none is a copy in place. Such squares are
//! guessed from where it differs from earlier generations. The watches find the memos of the run, and so cost little.

use super::region::RegionWatch;
use super::standard::Question;
use crate::analysis::period::search::PeriodSearch;
use crate::error::Result;
use crate::geometry::Rect;
use crate::number::Int;
use crate::tree::{Combine, LEAF_LEVEL, Snapshot};

/// Each round adds this many squares at which the last generation that was alike in the others differs.
const SQUARES_PER_ROUND: usize = 4;
const MOST_ROUNDS: u64 = 8;
/// A round gives up listing the generations that are alike after so many.
const MOST_ALIKE: usize = 4096;

/// Of the first so many generations before that of `cells` at which the event happens in these areas, the last.
fn last_event(
    search: &mut PeriodSearch<'_>,
    cells: &Snapshot,
    areas: &[Rect],
    question: Question,
    most: usize,
) -> Result<Option<Int>> {
    let last = cells.generation().clone();
    let mut settings = search.engine.settings.clone();
    settings.limits.budget = search.limits.budget.clone();
    let mut watch = RegionWatch::new(search.pattern, areas, question, last.clone(), &settings)?;
    watch.swap_engine(&mut search.engine);
    let events = std::iter::from_fn(|| watch.next(&mut |_, _| {}).transpose()).take(most);
    let events = events.collect::<Result<Vec<_>>>();
    watch.swap_engine(&mut search.engine);
    Ok(events?.into_iter().rfind(|generation| *generation < last))
}

/// Whether the cells of the run have always kept within the box of these.
fn has_kept_within(search: &mut PeriodSearch<'_>, cells: &Snapshot) -> Result<bool> {
    let Some((first, last)) = search.pattern.bounds().zip(cells.bounds()) else { return Ok(false) };
    if first.union(&last) != last {
        return Ok(false);
    }
    let reach = search.shape.radius;
    let around = last.grown(&reach.into());
    let ring = [
        Rect::new(&around.left, &around.top, &around.width, reach),
        Rect::new(&around.left, last.bottom(), &around.width, reach),
        Rect::new(&around.left, &around.top, reach, &around.height),
        Rect::new(last.right(), &around.top, reach, &around.height),
    ];
    Ok(last_event(search, cells, &ring, Question::Occupied, 1)?.is_none())
}

/// Whether it is proved that no earlier generation of the run has these cells, in their place or elsewhere.
/// `earlier` is any generation to start guessing from.
pub(super) fn is_new(search: &mut PeriodSearch<'_>, cells: &Snapshot, mut earlier: Int) -> Result<bool> {
    if !cells.rule().is_bounded() && !has_kept_within(search, cells)? {
        return Ok(false);
    }
    let mut squares = Vec::new();
    for round in 0..MOST_ROUNDS {
        let alike = search.state_at(&earlier)?.at_generation(cells.generation().clone());
        let differences = cells.combine(Combine::Xor, &alike, &search.limits)?;
        if differences.tree.is_empty() {
            break;
        }
        let mut random = fastrand::Rng::with_seed(round);
        for _ in 0..SQUARES_PER_ROUND {
            let corner = differences.store.random_leaf(differences.tree, &mut random);
            let square = Rect::new(corner.x, corner.y, 1 << LEAF_LEVEL, 1 << LEAF_LEVEL);
            squares.push(
                cells.rule().whole_grid(Some(square.clone())).map_or(Rect::EMPTY, |grid| grid.intersection(&square)),
            );
        }
        match last_event(search, cells, &squares, Question::Matches(cells.clone()), MOST_ALIKE)? {
            Some(generation) => earlier = generation,
            None => return Ok(true),
        }
    }
    Ok(false)
}
