//! Long jumps for a small machine that stays in place, such as a binary counter.
//!
//! Such a pattern defeats Hashlife: it fits in one small square, and that square never repeats.
//! But over any stretch of time most of it stands still. So a jump is memoised on its *footprint*,
//! the cells within two of any cell that changed. A later state that agrees with it there, and has
//! no cell elsewhere that is about to change, goes through exactly the same changes.

use ahash::AHashMap;

use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::{Block, Kernel, Scratch};
use crate::number::Int;
use crate::pattern::Pattern;

const MAX_SIDE: i64 = 1024;
/// The room left around the cells. The jump is given up if a footprint passes it.
const MARGIN: i64 = 32;
/// Jumps of up to 2^BASE generations are stepped.
const BASE: u32 = 5;
const MAX_BYTES: usize = 1 << 30;

/// A plane of blocks in reading order.
type Plane = Vec<Block>;

fn words(plane: &Plane) -> &[u64] {
    bytemuck::cast_slice(plane)
}

fn words_mut(plane: &mut Plane) -> &mut [u64] {
    bytemuck::cast_slice_mut(plane)
}

/// One word of a jump's footprint.
struct Trace {
    at: usize,
    footprint: u64,
    before: u64,
    after: u64,
    changed: u64,
}

struct Machine<'a> {
    pattern: &'a Pattern,
    columns: usize,
    cells: Plane,
    /// The outermost cells, which no footprint may reach.
    fence: Plane,
    /// The rule, and a rule that grows any set of cells by one in every direction.
    kernels: [(Kernel, Scratch); 2],
    /// By exponent and by a hash of the cells that are about to change.
    jumps: AHashMap<(u32, u64), Vec<Box<[Trace]>>>,
    bytes_left: usize,
}

impl Machine<'_> {
    const RULE: usize = 0;
    const GROW: usize = 1;

    fn stepped(&mut self, which: usize, plane: Option<&Plane>) -> Plane {
        let (plane, (kernel, scratch), columns) =
            (plane.unwrap_or(&self.cells), &mut self.kernels[which], self.columns);
        let mut next = vec![Block::EMPTY; plane.len()];
        for (at, next) in next.chunks_mut(1).enumerate() {
            let around = std::array::from_fn(|side| {
                let (x, y) = ((at % columns + side % 3).wrapping_sub(1), (at / columns + side / 3).wrapping_sub(1));
                if x < columns && y < plane.len() / columns { &plane[y * columns + x] } else { &Block::EMPTY }
            });
            kernel.step_block(&around, &plane[at..=at], false, next, scratch);
        }
        next
    }

    /// Advances by 2^`exponent` generations and adds the cells that changed to `changed`. Returns
    /// false if the pattern is not of this kind.
    fn jump(&mut self, exponent: u32, changed: &mut [u64]) -> Result<bool> {
        self.pattern.options().check()?;
        let next = self.stepped(Self::RULE, None);
        let stirring = words(&self.cells).iter().zip(words(&next)).map(|(now, next)| now ^ next).enumerate();
        let stirring: Vec<_> = stirring.filter(|word| word.1 != 0).collect();
        let key = (exponent, self.jumps.hasher().hash_one(&stirring));
        let fits = |traces: &&[Trace]| {
            let covers = |&(at, cells): &(usize, u64)| {
                traces
                    .binary_search_by_key(&at, |trace| trace.at)
                    .is_ok_and(|found| cells & !traces[found].changed == 0)
            };
            traces.iter().all(|trace| words(&self.cells)[trace.at] & trace.footprint == trace.before)
                && stirring.iter().all(covers)
        };
        if let Some(traces) = self.jumps.get(&key).into_iter().flatten().map(|traces| &traces[..]).find(fits) {
            for trace in traces {
                words_mut(&mut self.cells)[trace.at] ^= trace.before ^ trace.after;
                changed[trace.at] |= trace.changed;
            }
            return Ok(true);
        }

        let (before, mut own) = (self.cells.clone(), vec![Block::EMPTY; self.cells.len()]);
        if exponent <= BASE {
            for _ in 0..1 << exponent {
                self.cells = self.stepped(Self::RULE, None);
                let moved = words(&before).iter().zip(words(&self.cells));
                words_mut(&mut own).iter_mut().zip(moved).for_each(|(own, (before, now))| *own |= before ^ now);
            }
        } else if !(self.jump(exponent - 1, words_mut(&mut own))? && self.jump(exponent - 1, words_mut(&mut own))?) {
            return Ok(false);
        }
        let near = self.stepped(Self::GROW, Some(&own));
        let footprint = self.stepped(Self::GROW, Some(&near));
        let trace = |(at, &footprint): (usize, &u64)| {
            let (before, after) = (words(&before)[at] & footprint, words(&self.cells)[at] & footprint);
            Trace { at, footprint, before, after, changed: words(&own)[at] }
        };
        let traces: Box<[Trace]> =
            words(&footprint).iter().enumerate().filter(|word| *word.1 != 0).map(trace).collect();
        traces.iter().for_each(|trace| changed[trace.at] |= trace.changed);
        self.bytes_left = self.bytes_left.saturating_sub(size_of_val(&*traces) + 256);
        let fenced = traces.iter().all(|trace| trace.footprint & words(&self.fence)[trace.at] == 0);
        self.jumps.entry(key).or_default().push(traces);
        Ok(fenced && self.bytes_left > 0)
    }
}

/// Whether the pattern is the same, in the same place, after this many generations. `None` if it is
/// not a small two-state machine that keeps within its box and mostly stands still.
pub(super) fn returns_after(pattern: &Pattern, generations: &Int) -> Result<Option<bool>> {
    let rule = pattern.rule();
    let plain = rule.states() == 2 && !rule.is_bounded() && !rule.alternates() && generations.bits() <= 128;
    let Some(Rect { left, top, width, height }) =
        pattern.bounds().filter(|bounds| plain && bounds.width <= MAX_SIDE && bounds.height <= MAX_SIDE)
    else {
        return Ok(None);
    };
    let [columns, rows] = [width, height].map(|side| ((side.clamped(0, MAX_SIDE) + 2 * MARGIN) as usize).div_ceil(64));
    let set =
        |plane: &mut Plane, x: usize, y: usize| *plane[y / 64 * columns + x / 64].row_mut(y % 64) |= 1 << (x % 64);
    let [mut start, mut fence] = [(); 2].map(|()| vec![Block::EMPTY; columns * rows]);
    for (cell, _) in pattern.cells() {
        set(&mut start, (cell.x - &left + MARGIN).try_into()?, (cell.y - &top + MARGIN).try_into()?);
    }
    (0..64 * columns).for_each(|x| [0, 64 * rows - 1].into_iter().for_each(|y| set(&mut fence, x, y)));
    (0..64 * rows).for_each(|y| [0, 64 * columns - 1].into_iter().for_each(|x| set(&mut fence, x, y)));

    let kernels = [Kernel::new(rule), Kernel::new(&"B12345678/S012345678".parse()?)]
        .map(|kernel| (kernel.clone(), kernel.scratch()));
    let bytes_left = (pattern.options().memory_cap() / 4).min(MAX_BYTES);
    let mut machine =
        Machine { pattern, columns, cells: start.clone(), fence, kernels, jumps: AHashMap::new(), bytes_left };
    let mut changed = vec![0; words(&start).len()];
    for exponent in (0..generations.bits()).rev().filter(|&bit| generations.bit(bit)) {
        if !machine.jump(exponent, &mut changed)? {
            return Ok(None);
        }
    }
    Ok(Some(machine.cells == start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn oscillators_return_only_at_multiples_of_their_period_and_ships_are_declined() {
        let open = |name: &str| Pattern::open(format!("patterns/{name}.rle")).unwrap();
        for offset in 0..20 {
            let generations = (Int::from(19) << 40) + offset;
            assert_eq!(returns_after(&open("cribbage"), &generations).unwrap(), Some(offset % 19 == 0));
        }
        assert_eq!(returns_after(&open("glider"), &4000.into()).unwrap(), None);
    }
}
