//! Finding and replacing a pattern in any orientation or phase.

use super::variants::{Variant, variants};
use crate::analysis::objects::context::engine_for;
use crate::engine::Settings;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::limits::JobLimits;
use crate::number::Int;
use crate::tree::find::find;
use crate::tree::metafy::stamped;
use crate::tree::seams::folded;
use crate::tree::{Combine, Runs, Snapshot};

/// Occurrences are listed this many at a time.
const BATCH: usize = 4096;

/// Where one shape of the needle occurs.
pub(crate) struct Occurrences {
    pub variant: Variant,
    /// A cell at the top left corner of each, on the plane.
    pub corners: Snapshot,
}

/// The haystack and the needle as they are compared. Under History or Super those are the live cells and the walls,
/// unless the needle is nothing but marks.
fn comparable(haystack: &Snapshot, needle: &Snapshot, limits: &JobLimits) -> Result<(Snapshot, Snapshot)> {
    let needle = needle.with_rule(haystack.rule().unbounded(), limits)?;
    if haystack.rule().has_marks() {
        let unmarked = needle.without_harmless_marks(limits)?;
        if !unmarked.tree.is_empty() {
            return Ok((haystack.without_harmless_marks(limits)?, unmarked.live_cells(limits)?));
        }
    }
    Ok((haystack.clone(), needle))
}

/// Each shape that the needle takes under the haystack's rule, if it occurs.
pub(crate) fn occurrences(
    haystack: &Snapshot,
    needle: &Snapshot,
    any_orientation: bool,
    any_phase: bool,
    settings: &Settings,
) -> Result<Vec<Occurrences>> {
    let (haystack, needle) = comparable(haystack, needle, &settings.limits)?;
    let variants = variants(&needle, any_orientation, any_phase, settings)?;
    let _held =
        variants.iter().map(|variant| variant.cells.keep(&settings.limits.budget)).collect::<Result<Vec<_>>>()?;
    let shapes: Vec<_> = variants.iter().map(|variant| &variant.cells).collect();
    let corners = find(&haystack, &shapes, &settings.limits)?;
    let all = variants.into_iter().zip(corners).map(|(variant, corners)| Occurrences { variant, corners });
    Ok(all.filter(|occurrences| !occurrences.corners.tree.is_empty()).collect())
}

/// An occurrence's row, column and the number of its shape, which sort in reading order.
type Key = (Int, Int, usize);

/// The first occurrences that come after this one. `areas` are the bounds of each shape's corners.
fn batch_after(last: Option<&Key>, found: &[Occurrences], areas: &[Rect]) -> Vec<Key> {
    let mut batch: Vec<Key> = Vec::new();
    for (number, (Occurrences { corners, .. }, area)) in found.iter().zip(areas).enumerate() {
        let rest = match last {
            None => vec![area.clone()],
            Some((y, x, _)) => vec![
                Rect::new(x, y, area.right() - x, 1),
                Rect::new(&area.left, y + 1, &area.width, area.bottom() - y - 1),
            ],
        };
        let cells = rest.iter().flat_map(|area| Runs::new(&*corners.store, corners.tree, area).cells());
        let keys = cells.map(|(cell, _)| (cell.y, cell.x, number)).filter(|key| Some(key) > last);
        let bound = batch.get(BATCH - 1).cloned();
        batch.extend(keys.take(BATCH).take_while(|key| bound.as_ref().is_none_or(|bound| key < bound)));
        batch.sort();
        batch.truncate(BATCH);
    }
    batch
}

/// Each corner, with the number of its shape. The shapes take turns, since a walk of each at once would take too
/// much memory.
pub(crate) fn in_reading_order(found: &[Occurrences]) -> impl Iterator<Item = (Point, usize)> {
    let areas: Vec<_> = found.iter().map(|found| found.corners.bounds().unwrap_or(Rect::EMPTY)).collect();
    let mut last = None;
    let batches = std::iter::from_fn(move || {
        let batch = batch_after(last.as_ref(), found, &areas);
        last = Some(batch.last()?.clone());
        Some(batch)
    });
    batches.flatten().map(|(y, x, number)| (Point { x, y }, number))
}

/// The replacement, after it has been run, turned and moved as the needle was.
fn varied(replacement: &Snapshot, variant: &Variant, settings: &Settings) -> Result<Snapshot> {
    let mut engine = engine_for(replacement, settings)?;
    engine.advance(variant.phase)?;
    engine.into_snapshot()?.map(&settings.limits, |store, tree| {
        let turned = store.transform(tree, variant.matrix)?;
        store.translate(turned, &variant.offset)
    })
}

/// Takes the occurrences out of the haystack, and puts in the replacement for each.
pub(crate) fn replaced(
    haystack: &Snapshot,
    found: &[Occurrences],
    replacement: &Snapshot,
    settings: &Settings,
) -> Result<Snapshot> {
    let (limits, rule) = (&settings.limits, haystack.rule());
    let mut replacement = replacement.with_rule(rule.unbounded(), limits)?;
    // One that has no marks of its own must not gain a trail as it is run.
    if replacement.store.highest_state(replacement.tree) <= 1 {
        replacement = replacement.live_cells(limits)?;
    }
    let nothing = Snapshot::empty().with_rule(rule.unbounded(), limits)?;
    let (mut removed, mut added) = (nothing.clone(), nothing);
    for Occurrences { variant, corners } in found {
        removed = removed.combine(Combine::Union, &stamped(corners, &variant.cells, limits)?, limits)?;
        let new = stamped(corners, &varied(&replacement, variant, settings)?, limits)?;
        added = added.combine(Combine::Union, &new, limits)?;
    }
    let sources = [haystack, &folded(&removed, rule, limits)?, &folded(&added, rule, limits)?];
    Snapshot::derive(sources, haystack.metadata.for_other_cells(), limits, |store, [all, removed, added]| {
        let kept = store.combine(Combine::Outside, all, removed)?;
        store.combine(Combine::Union.under(rule), kept, added)
    })
}
