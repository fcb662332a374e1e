//! The order in which the cuts and the starts of ticks are guessed.
//!
//! Few of them work. A cut must run between the unit cells to the very cell, or the outer metacells of a neighbourhood
//! break. And a tick must start while no news is about to cross a whole metacell.

use super::cut::Cut;
use super::scale::{PERIOD_UNIT, Scale};
use crate::geometry::Rect;

/// So many starts are tried. On the OTCA metapixel, a third of all do.
const MOST_PHASES: u32 = 8;
/// Each is this share of a period after the one before, which spreads them evenly.
const GOLDEN_SECTION: f64 = 0.618_033_988_75;

/// A pattern is mostly built between two ticks, and to the edges of its unit cells, so that is the first guess.
#[derive(Clone, Copy, Default)]
pub(super) struct Guess {
    earlier_phases: u32,
    /// Whether to cut along the squares of the tree, as something may lie beside the lattice.
    ignores_bounds: bool,
}

impl Guess {
    /// Ticks start this long after each multiple of the period.
    pub fn phase(self, scale: Scale) -> u64 {
        let share = (f64::from(self.earlier_phases) * GOLDEN_SECTION).fract();
        (share * (scale.period / PERIOD_UNIT) as f64) as u64 * PERIOD_UNIT
    }

    /// The bounds are those at the start of a tick.
    pub fn cut(self, scale: Scale, bounds: Option<Rect>) -> Cut {
        match bounds {
            Some(bounds) if !self.ignores_bounds => Cut::around(&bounds, scale),
            _ => Cut::along_squares(scale),
        }
    }

    /// The one after this, which gave that cut, unless it was the last.
    pub fn next(self, scale: Scale, cut: Cut) -> Option<Self> {
        if cut != Cut::along_squares(scale) {
            return Some(Self { ignores_bounds: true, ..self });
        }
        let earlier_phases = self.earlier_phases + 1;
        (earlier_phases < MOST_PHASES).then_some(Self { earlier_phases, ignores_bounds: false })
    }
}
