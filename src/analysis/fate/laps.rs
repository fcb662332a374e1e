//! What an animation needs to know to make one clean loop.

use super::identify::find_behaviour;
use super::verdict::Finding;
use crate::engine::Settings;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::limits::{MILLISECOND, Work};
use crate::number::Int;
use crate::tree::Snapshot;

/// A period only improves the defaults, so the search for one is brief.
const SEARCH_WORK: Work = 300 * MILLISECOND;

pub(crate) struct Laps {
    pub period: Int,
    pub displacement: Point,
    /// Present for a gun, a puffer or a rake, of which only a part repeats.
    pub core: Option<Core>,
}

pub(crate) struct Core {
    /// The whole periods after which it is known to have formed.
    pub laps: Int,
    /// Holds it from then on, as it moves.
    pub area: Rect,
}

pub(crate) fn laps(pattern: &Snapshot, mut settings: Settings) -> Result<Option<Laps>> {
    settings.limits = settings.limits.with_quota(SEARCH_WORK);
    Ok(match find_behaviour(pattern, settings)? {
        Finding::Periodic(cycle) => Some(Laps { period: cycle.period, displacement: cycle.displacement, core: None }),
        Finding::Emitter { emitter, age, .. } => {
            let period = emitter.lap.period;
            let laps = (age + period - 1) / period;
            let [[left, right], [top, bottom]] = emitter.reach.after(laps * period - age).extent();
            let origin = pattern.bounds().unwrap_or(Rect::EMPTY).corner();
            let area = Rect::new(origin.x + left, origin.y + top, right - left + 1, bottom - top + 1);
            let core = Some(Core { laps: laps.into(), area });
            Some(Laps { period: period.into(), displacement: emitter.lap.displacement.into(), core })
        }
        _ => None,
    })
}
