//! Seeded random rectangles. A seed gives the same cells on every machine and in every release.

use super::snapshot::Snapshot;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::limits::JobLimits;
use crate::rule::Rule;

const MOST_CELLS: i128 = 1 << 40;
/// The limits are checked once in about this many words of 32 cells.
const WORDS_PER_CHECK: i128 = 1024;

/// SplitMix64, spelt out because a library's generator may change between its versions.
fn next_random(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// A rectangle whose cells are each alive with probability `density`.
pub(crate) fn soup(area: &Rect, density: f64, seed: u64, rule: &Rule, limits: &JobLimits) -> Result<Snapshot> {
    if !(0.0..=1.0).contains(&density) {
        return Err(Error::invalid(format!("the density {density} is not between 0 and 1")));
    }
    let width = i128::from(area.width.clamped(0, i64::MAX));
    let height = if width == 0 { 0 } else { i128::from(area.height.clamped(0, i64::MAX)) };
    if width * height > MOST_CELLS {
        return Err(Error::too_large("a soup has at most 2^40 cells"));
    }
    let threshold = (density * f64::from(u32::MAX) + density) as u64;
    let mut state = seed;
    Snapshot::build(rule, (&area.left, &area.top).into(), limits, |builder| {
        for y in 0..height {
            for x in (0..width).step_by(32) {
                let mut cells = 0;
                for bit in 0..(width - x).min(32) {
                    cells |= u32::from(next_random(&mut state) >> 32 < threshold) << bit;
                }
                builder.word(x, y, cells.into(), 1)?;
                if (x / 32 + y) % WORDS_PER_CHECK == 0 {
                    limits.check()?;
                }
            }
        }
        Ok(())
    })
}
