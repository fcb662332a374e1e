//! Long jumps for a small machine that stays in place, such as a binary counter.
//!
//! Such a pattern defeats Hashlife: it fits in one small square, and that square never repeats.
//! But over any stretch of time most of it stands still. So a jump is memoised on its *footprint*,
//! the cells that can interact with any cell that changed. A later state that agrees with it there,
//! and has no cell elsewhere that is about to change, goes through exactly the same changes.

use std::hash::BuildHasher;

use foldhash::HashMap;

use crate::analysis::objects::lists::{all_listed, built};
use crate::cells::{Block, LiveCell, Parity, list_tile};
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::{Kernel, Scratch};
use crate::limits::{JobLimits, Lease, Work};
use crate::number::Int;
use crate::tree::Snapshot;

const MAX_SIDE: i64 = 1024;
/// The room left around the cells. The jump is given up if a footprint passes it.
const MARGIN: i64 = 32;
/// Jumps of up to 2^this generations are stepped.
const STEPPED_EXPONENT: u32 = 5;
/// Each bit of a jump's length is a level of recursion.
const MAX_EXPONENT: u32 = 128;
/// A pattern whose memos grow past this is not of this kind.
const MAX_BYTES: usize = 1 << 30;
/// A memo, apart from its traces.
const MEMO_BYTES: usize = 256;
/// A rule that grows any set of cells by one in every direction.
const GROWTH_RULE: &str = "B12345678/S012345678";

/// A plane of blocks in reading order.
#[derive(Clone)]
struct Plane {
    blocks: Vec<Block>,
    columns: usize,
}

impl Plane {
    fn blank(&self) -> Self {
        Self { blocks: vec![Block::EMPTY; self.blocks.len()], columns: self.columns }
    }

    fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.blocks)
    }

    fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.blocks)
    }

    fn rows(&self) -> usize {
        self.blocks.len() / self.columns
    }

    fn set(&mut self, x: usize, y: usize) {
        *self.blocks[y / 64 * self.columns + x / 64].row_mut(y % 64) |= 1 << (x % 64);
    }

    /// Just the outermost cells.
    fn outline(&self) -> Self {
        let mut outline = self.blank();
        for x in 0..64 * self.columns {
            outline.set(x, 0);
            outline.set(x, 64 * self.rows() - 1);
        }
        for y in 0..64 * self.rows() {
            outline.set(0, y);
            outline.set(64 * self.columns - 1, y);
        }
        outline
    }

    fn cells(&self) -> Vec<LiveCell> {
        let place = |at: usize| ((at % self.columns) as i64, (at / self.columns) as i64);
        let mut cells = Vec::new();
        for (at, block) in self.blocks.chunks(1).enumerate() {
            list_tile(place(at), block, &mut cells);
        }
        cells
    }
}

struct Stepper<'a> {
    kernel: Kernel,
    scratch: Scratch,
    limits: &'a JobLimits,
}

impl<'a> Stepper<'a> {
    fn new(kernel: Kernel, limits: &'a JobLimits) -> Self {
        Self { scratch: kernel.scratch(), kernel, limits }
    }

    fn stepped(&mut self, plane: &Plane) -> Plane {
        let columns = plane.columns;
        let mut next = plane.blank();
        for (at, next) in next.blocks.chunks_mut(1).enumerate() {
            let around = std::array::from_fn(|side| {
                let x = (at % columns + side % 3).wrapping_sub(1);
                let y = (at / columns + side / 3).wrapping_sub(1);
                if x < columns && y < plane.rows() { &plane.blocks[y * columns + x] } else { &Block::EMPTY }
            });
            self.kernel.step_block(&around, &plane.blocks[at..=at], Parity::Even, next, &mut self.scratch);
        }
        self.limits.count(self.kernel.block_work() * plane.blocks.len() as Work);
        next
    }
}

/// One word of a jump's footprint.
struct Trace {
    at: usize,
    footprint: u64,
    before: u64,
    after: u64,
    changed: u64,
}

struct Jumper<'a> {
    cells: Plane,
    /// The outermost cells, which no footprint may reach.
    fence: Plane,
    rule: Stepper<'a>,
    growth: Stepper<'a>,
    /// By exponent and by a hash of the cells that are about to change.
    jumps: HashMap<(u32, u64), Vec<Box<[Trace]>>>,
    lease: Lease,
}

/// Whether a remembered jump applies to these cells, of which the `stirring` words are about to change.
fn applies(traces: &[Trace], cells: &Plane, stirring: &[(usize, u64)]) -> bool {
    let is_covered = |&(at, changing): &(usize, u64)| {
        let found = traces.binary_search_by_key(&at, |trace| trace.at);
        found.is_ok_and(|found| changing & !traces[found].changed == 0)
    };
    traces.iter().all(|trace| cells.words()[trace.at] & trace.footprint == trace.before)
        && stirring.iter().all(is_covered)
}

impl Jumper<'_> {
    /// Advances by 2^`exponent` generations and adds the cells that changed to `changed`. Returns
    /// false if the pattern is not of this kind, or the memos have no room.
    fn jump(&mut self, exponent: u32, changed: &mut Plane) -> Result<bool> {
        self.rule.limits.check()?;
        let next = self.rule.stepped(&self.cells);
        let differences = self.cells.words().iter().zip(next.words()).map(|(now, next)| now ^ next);
        let stirring: Vec<_> = differences.enumerate().filter(|&(_, cells)| cells != 0).collect();
        let key = (exponent, self.jumps.hasher().hash_one(&stirring));
        let mut known = self.jumps.get(&key).into_iter().flatten();
        if let Some(traces) = known.find(|traces| applies(traces, &self.cells, &stirring)) {
            for trace in traces {
                self.cells.words_mut()[trace.at] ^= trace.before ^ trace.after;
                changed.words_mut()[trace.at] |= trace.changed;
            }
            return Ok(true);
        }

        let Some(traces) = self.trace_jump(exponent)? else { return Ok(false) };
        for trace in &traces {
            changed.words_mut()[trace.at] |= trace.changed;
        }
        let bytes = self.lease.bytes() + size_of_val(&*traces) + MEMO_BYTES;
        let is_fenced = traces.iter().all(|trace| trace.footprint & self.fence.words()[trace.at] == 0);
        self.jumps.entry(key).or_default().push(traces);
        Ok(is_fenced && bytes <= MAX_BYTES && self.lease.resize(bytes).is_ok())
    }

    /// Makes a jump that is not remembered.
    fn trace_jump(&mut self, exponent: u32) -> Result<Option<Box<[Trace]>>> {
        let before = self.cells.clone();
        let mut changed = before.blank();
        if exponent <= STEPPED_EXPONENT {
            for _ in 0..1 << exponent {
                self.cells = self.rule.stepped(&self.cells);
                for (changed, (old, new)) in
                    changed.words_mut().iter_mut().zip(before.words().iter().zip(self.cells.words()))
                {
                    *changed |= old ^ new;
                }
            }
        } else if !(self.jump(exponent - 1, &mut changed)? && self.jump(exponent - 1, &mut changed)?) {
            return Ok(None);
        }
        let seeing = self.growth.stepped(&changed);
        let footprint = self.growth.stepped(&seeing);
        let trace = |(at, &footprint): (usize, &u64)| Trace {
            at,
            footprint,
            before: before.words()[at] & footprint,
            after: self.cells.words()[at] & footprint,
            changed: changed.words()[at],
        };
        Ok(Some(footprint.words().iter().enumerate().filter(|&(_, &cells)| cells != 0).map(trace).collect()))
    }
}

/// The cells after this many generations. `None` if the pattern is not
/// a small two-state machine that keeps within its box and mostly stands still.
pub(crate) fn cells_after(pattern: &Snapshot, generations: &Int, limits: &JobLimits) -> Result<Option<Snapshot>> {
    let rule = pattern.rule();
    let shape = rule.shape();
    let is_plain = shape.states == 2 && rule.table().is_some() && shape.period == 1 && !rule.is_bounded();
    let Some(bounds) = pattern.bounds() else { return Ok(None) };
    if !is_plain || generations.bits() > MAX_EXPONENT || bounds.width > MAX_SIDE || bounds.height > MAX_SIDE {
        return Ok(None);
    }
    let blocks = |side: &Int| ((side.clamped(0, MAX_SIDE) + 2 * MARGIN) as usize).div_ceil(64);
    let columns = blocks(&bounds.width);
    let mut cells = Plane { blocks: vec![Block::EMPTY; columns * blocks(&bounds.height)], columns };
    for cell in all_listed(pattern)? {
        cells.set((cell.x + MARGIN) as usize, (cell.y + MARGIN) as usize);
    }

    let mut changed = cells.blank();
    let mut jumper = Jumper {
        fence: cells.outline(),
        cells,
        rule: Stepper::new(Kernel::new(rule), limits),
        growth: Stepper::new(Kernel::new(&GROWTH_RULE.parse()?), limits),
        jumps: HashMap::default(),
        lease: limits.budget.lease("the list of jumps"),
    };
    for exponent in (0..generations.bits()).rev().filter(|&bit| generations.bit(bit)) {
        if !jumper.jump(exponent, &mut changed)? {
            return Ok(None);
        }
    }
    let cells = jumper.cells.cells();
    drop(jumper);
    let later = built(&cells, Point { x: bounds.left - MARGIN, y: bounds.top - MARGIN }, rule, limits)?;
    Ok(Some(later.at_generation(pattern.generation() + generations)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::Budget;

    #[test]
    fn oscillators_return_at_multiples_of_their_period_and_ships_are_followed_only_within_the_box() {
        let limits = JobLimits::new(Budget::unlimited());
        let input = || crate::format::Input { rules: Default::default(), limits: limits.clone() };
        let read = |mut text: &[u8]| input().read(&mut text).unwrap();
        let cribbage = read(include_bytes!("../../../patterns/cribbage.rle"));
        for offset in 0..20 {
            let later = cells_after(&cribbage, &((Int::from(19) << 40) + offset), &limits).unwrap().unwrap();
            assert_eq!(later.has_same_cells(&cribbage), offset % 19 == 0);
        }
        let glider = read(b"bo$2bo$3o!");
        let moved = cells_after(&glider, &8.into(), &limits).unwrap().unwrap();
        assert!(moved.has_same_cells(&read(b"2$3bo$4bo$2b3o!")));
        assert!(cells_after(&glider, &4000.into(), &limits).unwrap().is_none());
    }
}
