//! That the histories of seams miss no cell in any generation. The proof rests on it.

use base64::prelude::*;

use super::runs::{Kept, Runs};
use super::scale::Scale;
use super::seams::{SEAMS, Seam};
use crate::cells::Position;
use crate::engine::meter::Watch;
use crate::kernel::Kernel;
use crate::limits::{Budget, JobLimits, Work};
use crate::rule::Rule;
use crate::store::Store;
use crate::tree::LEAF_LEVEL;

/// Two whole layers of cubes, and one of slabs.
const SCALE: Scale = Scale { level: LEAF_LEVEL, period: 80 };
const PITCH: i64 = 1 << SCALE.level;

/// The rule under which every cell moves by this much in each generation.
fn moving((east, south): Position) -> Rule {
    // The nine cells are the bits of an index, from the north-west down.
    let source = 1 << (8 - (3 * (1 - south) + 1 - east));
    let byte = |first: usize| (first..first + 8).fold(0, |byte, index| byte << 1 | u8::from(index & source != 0));
    let table: Vec<u8> = (0..512).step_by(8).map(byte).collect();
    format!("MAP{}", BASE64_STANDARD_NO_PAD.encode(table)).parse().unwrap()
}

fn lies_on((x, y): Position, (seam, (column, row)): (Seam, (usize, usize))) -> bool {
    let faces = |cell: i64, line: usize| (-1..=0).contains(&(cell - line as i64 * PITCH));
    let within = |cell: i64| (PITCH..2 * PITCH).contains(&cell);
    match seam {
        Seam::Vertical => faces(x, column) && within(y),
        Seam::Horizontal => within(x) && faces(y, row),
        Seam::Corner => faces(x, column) && faces(y, row),
    }
}

#[test]
fn a_lone_cell_shows_in_just_the_seams_that_it_crosses() {
    let limits = JobLimits::new(Budget::unlimited());
    let watch = Watch::new(&limits, Work::MAX);
    for velocity in [(1, 1), (-1, -1), (1, -1), (-1, 1), (1, 0), (0, -1)] {
        let kernel = Kernel::new(&moving(velocity)).for_cubes().unwrap();
        let mut store = Store::new(1, &limits.budget);
        let mut runs = Runs::new(SCALE, &limits.budget);
        for (x, y) in (0..3 * PITCH).flat_map(|y| (0..3 * PITCH).map(move |x| (x, y))) {
            let mut rows = [0; PITCH as usize];
            rows[(y % PITCH) as usize] = 1 << (x % PITCH);
            let leaf = store.add_leaf(&[rows]).unwrap();
            let mut metacells = [[Kept::EMPTY; 3]; 3];
            metacells[(y / PITCH) as usize][(x / PITCH) as usize] = runs.import(&*kernel, &store, leaf).unwrap();
            let tick = runs.tick(&*kernel, metacells, &watch).unwrap();
            for (seam, history) in SEAMS.into_iter().zip(tick.histories) {
                let is_there = |time: i64| lies_on((x + time * velocity.0, y + time * velocity.1), seam);
                let period = SCALE.period as i64;
                // All runs agree on a tick's first generation, and its last is the first of the next.
                let (must_show, may_show) = ((1..period).any(is_there), (0..=period).any(is_there));
                let shows = history != Kept::EMPTY;
                assert!(shows == must_show || shows == may_show, "{velocity:?} from ({x}, {y}) at {:?}", seam.1);
            }
        }
    }
}
