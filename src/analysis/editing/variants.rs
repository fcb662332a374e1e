//! The shapes that a pattern takes as it is turned and as it runs.

use crate::analysis::objects::context::engine_for;
use crate::analysis::period::search::PeriodSearch;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::geometry::{Matrix, Point, Rect, Transform};
use crate::rule::Turn;
use crate::tree::Snapshot;

const LONGEST_PERIOD: u64 = 4096;

/// Whether the pattern is a spaceship whose phases can be listed.
pub(crate) fn moves(pattern: &Snapshot, settings: &Settings) -> Result<bool> {
    let cycle = PeriodSearch::new(pattern, settings)?.step_by_step(LONGEST_PERIOD)?;
    Ok(cycle.is_some_and(|cycle| cycle.displacement != Point::default()))
}

fn period(pattern: &Snapshot, settings: &Settings) -> Result<u64> {
    let Some(cycle) = PeriodSearch::new(pattern, settings)?.step_by_step(LONGEST_PERIOD)? else {
        let cause = format!("the pattern has no phases: it does not repeat within {LONGEST_PERIOD} generations");
        return Err(Error::invalid(cause));
    };
    cycle.period.try_into()
}

/// One shape of a pattern.
pub(crate) struct Variant {
    /// On the unbounded plane, with the top left corner at (0, 0).
    pub cells: Snapshot,
    /// They are the pattern's after this many generations, turned in this way, and moved by this much.
    pub phase: u64,
    pub transform: Transform,
    pub matrix: Matrix,
    pub offset: Point,
}

/// The distinct shapes. Each has the earliest phase that gives it, and then the first transform.
pub(crate) fn variants(
    pattern: &Snapshot,
    any_orientation: bool,
    any_phase: bool,
    settings: &Settings,
) -> Result<Vec<Variant>> {
    let limits = &settings.limits;
    let phases = if any_phase { period(pattern, settings)? } else { 1 };
    let mut engine = (phases > 1).then(|| engine_for(pattern, settings)).transpose()?;
    let mut turns = pattern.rule().unbounded().turns();
    turns.retain(|turn| any_orientation || turn.transform == Transform::Identity);
    let mut variants: Vec<Variant> = Vec::new();
    let mut held = Vec::new();
    for phase in 0..phases {
        let cells = match &mut engine {
            Some(engine) if phase > 0 => engine.advance(1).and_then(|()| engine.snapshot(&limits.budget))?,
            _ => pattern.clone(),
        };
        let unbounded = cells.with_rule(pattern.rule().unbounded(), limits)?;
        for &Turn { transform, matrix, .. } in &turns {
            let mut offset = Point::default();
            let cells = unbounded.map(limits, |store, tree| {
                let turned = store.transform(tree, matrix)?;
                let bounds = store.bounds(turned).unwrap_or(Rect::EMPTY);
                offset = Point { x: -bounds.left, y: -bounds.top };
                store.translate(turned, &offset)
            })?;
            if !variants.iter().any(|known| known.cells.has_same_cells(&cells)) {
                held.push(cells.keep(&limits.budget)?);
                variants.push(Variant { cells, phase, transform, matrix, offset });
            }
        }
    }
    Ok(variants)
}
