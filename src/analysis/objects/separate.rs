//! Splits cells into pieces that evolve independently of each other.
//!
//! The pattern's [lineage](super::lineage) is followed for a window of generations. So a pulsar stays whole, and two
//! blocks side by side come apart.

use foldhash::HashSet;

use super::context::AnalysisContext;
use super::lineage::Lineage;
use super::object::Object;
use crate::cells::{LiveCell, Phase};
use crate::error::Result;
use crate::limits::Work;
use crate::number::lcm;

/// The pieces at the end of a window, at which their clock reads 0.
pub(crate) struct Separation {
    /// Those that were periodic throughout the window.
    pub objects: Vec<Object>,
    pub others: Vec<Vec<LiveCell>>,
    /// Whether there was nothing but the objects throughout.
    pub complete: bool,
}

/// The cells are sorted. Finds periods up to the length of the window.
pub(crate) fn separate(context: &AnalysisContext, phase: Phase<'_>, window: i64) -> Result<Separation> {
    let start = phase.cells;
    let mut sandbox = context.sandbox(phase)?;
    let mut lineage = Lineage::new(context, phase)?;
    for _ in 0..window {
        sandbox.step()?;
        lineage.descend(sandbox.cells()?)?;
    }

    let mut objects = Vec::new();
    let mut others = Vec::new();
    let mut explained = HashSet::default();
    // A spark that dies at once joins no group, so an object's start is sought among all cells.
    let was_there = |object: &Object| object.cells_at(-window).all(|cell| start.binary_search(&cell).is_ok());
    for piece in lineage.into_pieces()? {
        match context.object(sandbox.parity.with(&piece), window)?.filter(was_there) {
            Some(object) => {
                explained.extend(object.cells_at(-window));
                objects.push(object);
            }
            None => others.push(piece),
        }
    }
    let complete = others.is_empty() && explained.len() == start.len();
    Ok(Separation { objects, others, complete })
}

/// The longest common period of neighbouring objects that is checked.
const LONGEST_COMMON_PERIOD: u64 = 1 << 16;
/// Comparing the tracks of two objects.
pub(crate) const PAIR_WORK: Work = 40;

/// If no two objects with different velocities can ever meet, a common period of those that travel
/// near each other.
pub(crate) fn common_period(context: &AnalysisContext, objects: &[Object]) -> Result<Option<u64>> {
    let near = context.shape.interaction();
    let mut placed: Vec<_> = objects.iter().map(|object| (object.track(), object.orbit.period() as u64)).collect();
    // Ships come first and meet everything; the rest meet only what is beside them.
    placed.sort_by_key(|(track, _)| (!track.moves(), track.columns()));
    let mut common = 1;
    for (at, (track, period)) in placed.iter().enumerate() {
        context.limits().check()?;
        let [_, right] = track.columns();
        for (other, other_period) in &placed[at + 1..] {
            let [left, _] = other.columns();
            if !track.moves() && left > right + i128::from(near) {
                break;
            }
            context.limits().count(PAIR_WORK);
            if track.ever_near(other, near) {
                common = lcm(common, lcm(*period, *other_period));
                if !track.keeps_pace_with(other) || common > LONGEST_COMMON_PERIOD {
                    return Ok(None);
                }
            }
        }
    }
    Ok(Some(common))
}
