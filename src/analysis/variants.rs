//! The shapes that a pattern takes as it is turned and as it runs.

use super::period::PeriodSearch;
use super::study::engine_for;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect, Transform};
use crate::tree::Snapshot;

const LONGEST_PERIOD: u64 = 4096;

fn phases(pattern: &Snapshot, settings: &Settings) -> Result<Vec<Snapshot>> {
    let Some(cycle) = PeriodSearch::new(pattern, settings)?.step_by_step(LONGEST_PERIOD)? else {
        let cause = format!("the pattern has no phases: it does not repeat within {LONGEST_PERIOD} generations");
        return Err(Error::invalid(cause));
    };
    let mut engine = engine_for(pattern, settings)?;
    let mut phases = vec![pattern.clone()];
    while cycle.period > phases.len() {
        engine.advance(1)?;
        phases.push(engine.snapshot(&settings.limits.budget)?);
    }
    Ok(phases)
}

/// The distinct shapes, each on the unbounded plane with its top left corner at (0, 0).
pub(crate) fn variants(
    pattern: &Snapshot,
    any_orientation: bool,
    any_phase: bool,
    settings: &Settings,
) -> Result<Vec<Snapshot>> {
    let limits = &settings.limits;
    let phases = if any_phase { phases(pattern, settings)? } else { vec![pattern.clone()] };
    let transforms = if any_orientation { &Transform::ALL[..] } else { &[Transform::Identity] };
    let mut variants: Vec<Snapshot> = Vec::new();
    for phase in phases {
        let phase = phase.with_rule(pattern.rule().unbounded(), limits)?;
        for &transform in transforms {
            let variant = phase.map(limits, |store, tree| {
                let turned = store.transform(tree, transform)?;
                let bounds = store.bounds(turned).unwrap_or(Rect::EMPTY);
                store.translate(turned, &Point { x: -bounds.left, y: -bounds.top })
            })?;
            if !variants.iter().any(|known| known.has_same_cells(&variant)) {
                variants.push(variant);
            }
        }
    }
    Ok(variants)
}
