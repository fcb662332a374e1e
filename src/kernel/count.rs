//! Steps a patch under Larger than Life, at a cost for each cell that follows the corners of its neighbourhood.
//!
//! With running sums along the rows, a count is a sum over the places where the weights change. Those that lie in
//! a line, straight down or on a diagonal, take only the two ends of a second running sum along it. So a square or
//! a diamond of any range takes about ten terms or fewer.

use std::collections::BTreeMap;

use super::bytes::{Patch, SLACK};
use crate::limits::Work;
use crate::rule::{Edge, Outcomes, RangeRule};

/// How far east each line goes for a step down.
const SLOPES: [i32; 3] = [0, 1, -1];
/// The two ends of a shorter line save nothing.
const LEAST_LINE: i32 = 3;
/// The cells whose counts are held in registers together.
const LANES: usize = 32;
/// The work for each cell, in hundredths: of each running sum, of each term, and of its fate.
const SUM_HUNDREDTHS: Work = 15;
const TERM_HUNDREDTHS: Work = 4;
const FATE_HUNDREDTHS: Work = 20;

/// A multiple of one running sum, at an offset from the cell.
#[derive(Clone, Copy, Debug)]
struct Term {
    /// 0 for the sums along the rows, and then one for each of the [slopes](Counter::slopes).
    table: usize,
    x: i32,
    y: i32,
    factor: i32,
}

#[derive(Debug)]
pub(super) struct Counter {
    pub radius: usize,
    states: u16,
    state_weights: Option<[u8; 256]>,
    /// Those that some term uses.
    slopes: Vec<i32>,
    /// For all cells, or for the even ones and the odd ones.
    terms: Vec<Vec<Term>>,
    /// From an even generation, and from an odd one.
    outcomes: [[Outcomes; 2]; 2],
}

/// The last rows of each running sum, and where the terms of a row start in them.
#[derive(Clone, Default)]
pub(super) struct Sums {
    values: Vec<i32>,
    starts: Vec<usize>,
}

fn terms_for(edges: impl Iterator<Item = Edge>, slopes: &mut Vec<i32>) -> Vec<Term> {
    // The sum along a row is that of the cells to the west, so the weights east of an edge take it away.
    let mut left: BTreeMap<_, _> = edges.map(|edge| ((edge.y, edge.x), -edge.rise)).collect();
    let mut terms = Vec::new();
    for slope in SLOPES {
        for ((y, x), factor) in left.clone() {
            let place = |step: i32| (y + step, x + step * slope);
            let length = (0..).take_while(|&step| left.get(&place(step)) == Some(&factor)).count() as i32;
            if length < LEAST_LINE {
                continue;
            }
            for step in 0..length {
                left.remove(&place(step));
            }
            if !slopes.contains(&slope) {
                slopes.push(slope);
            }
            let table = 1 + slopes.iter().take_while(|&&used| used != slope).count();
            for ((y, x), factor) in [(place(length - 1), factor), (place(-1), -factor)] {
                terms.push(Term { table, x, y, factor });
            }
        }
    }
    terms.extend(left.into_iter().map(|((y, x), factor)| Term { table: 0, x, y, factor }));
    terms
}

impl Counter {
    /// `backgrounds` is the state that cells are stored as differences from, at even and odd generations.
    pub fn new(rule: &RangeRule, states: u16, backgrounds: [u8; 2]) -> Self {
        let mut slopes = Vec::new();
        let mut terms = vec![terms_for(rule.edges.iter().copied(), &mut slopes)];
        if rule.is_checkered {
            terms.push(terms_for(rule.edges.iter().map(|&edge| Edge { y: -edge.y, ..edge }), &mut slopes));
        }
        let padded = |weights: &Vec<u8>| std::array::from_fn(|state| weights.get(state).copied().unwrap_or(0));
        let [even, odd] = backgrounds;
        Self {
            radius: rule.radius as usize,
            states,
            state_weights: rule.state_weights.as_ref().map(padded),
            slopes,
            terms,
            outcomes: [rule.outcomes_against([even, odd]), rule.outcomes_against([odd, even])],
        }
    }

    fn tables(&self) -> usize {
        1 + self.slopes.len()
    }

    /// The rows that one count can use: those of its neighbourhood, and the one before a line starts.
    fn rows_kept(&self) -> usize {
        2 * self.radius + 2
    }

    /// A row of sums has one before the patch's first column, and room for whole vectors after its last.
    fn row_length(&self, width: usize) -> usize {
        (width + 2 * self.radius + SLACK).next_multiple_of(LANES)
    }

    /// The working memory for a patch of this width.
    pub fn bytes(&self, width: usize) -> usize {
        self.tables() * self.rows_kept() * self.row_length(width) * size_of::<i32>()
    }

    pub fn work(&self, width: usize, height: usize) -> Work {
        let bordered = ((width + 2 * self.radius) * (height + 2 * self.radius)) as Work;
        let terms = self.terms.iter().map(Vec::len).sum::<usize>() as Work;
        let each_cell = FATE_HUNDREDTHS + TERM_HUNDREDTHS * terms;
        (bordered * SUM_HUNDREDTHS * (1 + self.tables() as Work) + (width * height) as Work * each_cell) / 100
    }

    /// Entry x + 1 becomes the weight of the cells before column x.
    #[inline(always)]
    fn sum_along(&self, cells: &[u8], sums: &mut [i32]) {
        /// Multiplying by this adds each byte of a word to those after it. Eight weights cannot overflow a byte.
        const EVERY_BYTE: u64 = u64::MAX / 255;

        sums[1] = 0;
        let mut before = 0;
        for (cells, sums) in cells.as_chunks::<8>().0.iter().zip(sums[2..].as_chunks_mut::<8>().0) {
            let mut weights = [0; 8];
            for (weight, &state) in weights.iter_mut().zip(cells) {
                *weight = self.state_weights.as_ref().map_or(u8::from(state == 1), |all| all[usize::from(state)]);
            }
            let running = u64::from_le_bytes(weights).wrapping_mul(EVERY_BYTE).to_le_bytes();
            for (sum, within) in sums.iter_mut().zip(running) {
                *sum = i32::wrapping_add(before, within.into());
            }
            before = before.wrapping_add(running[7].into());
        }
    }

    /// Adds a row of the patch to the sums, in the place `slot`. They wrap, and may start from anything, since only
    /// their differences are used.
    #[inline(always)]
    fn add_row(&self, cells: &[u8], slot: usize, length: usize, values: &mut [i32]) {
        let (along, others) = values.split_at_mut(self.rows_kept() * length);
        let along = &mut along[slot * length..][..length];
        self.sum_along(cells, along);
        let last_slot = slot.checked_sub(1).unwrap_or(self.rows_kept() - 1);
        for (table, slope) in others.chunks_exact_mut(self.rows_kept() * length).zip(&self.slopes) {
            let rows = [slot, last_slot].map(|slot| slot * length..(slot + 1) * length);
            let [row, last] = table.get_disjoint_mut(rows).expect("several rows are kept");
            let sources =
                along[1..].as_chunks::<LANES>().0.iter().zip(last[(1 - slope) as usize..].as_chunks::<LANES>().0);
            for (sums, (along, last)) in row[1..].as_chunks_mut::<LANES>().0.iter_mut().zip(sources) {
                for lane in 0..LANES {
                    sums[lane] = along[lane].wrapping_add(last[lane]);
                }
            }
        }
    }

    #[inline(always)]
    fn counts(terms: &[Term], starts: &[usize], values: &[i32]) -> [i32; LANES] {
        let mut counts = [0; LANES];
        for (term, &start) in terms.iter().zip(starts) {
            let sums: &[i32; LANES] = values[start..].first_chunk().expect("a row has room for whole vectors");
            for (count, sum) in counts.iter_mut().zip(sums) {
                *count = i32::wrapping_add(*count, sum.wrapping_mul(term.factor));
            }
        }
        counts
    }

    /// 1 for each count at which a cell lives.
    #[inline(always)]
    fn lives(outcomes: &Outcomes, counts: &[i32; LANES]) -> [u8; LANES] {
        let mut lives = [u8::from(outcomes.is_inverted); LANES];
        for range in &outcomes.counts {
            let (first, span) = (*range.start(), range.end().abs_diff(*range.start()));
            for (lives, count) in lives.iter_mut().zip(counts) {
                *lives ^= u8::from(count.wrapping_sub(first) as u32 <= span);
            }
        }
        lives
    }

    #[inline(always)]
    fn fates(&self, cells: &[u8], counts: &[i32; LANES], odd: bool) -> [u8; LANES] {
        let [birth, survival] = &self.outcomes[usize::from(odd)];
        let (born, survives) = (Self::lives(birth, counts), Self::lives(survival, counts));
        let last_state = (self.states - 1) as u8;
        let mut states: [u8; LANES] = *cells.first_chunk().expect("a patch has slack");
        for (lane, state) in states.iter_mut().enumerate() {
            let decayed = if *state == last_state { 0 } else { state.wrapping_add(1) };
            let lasting = if (*state == 1) & (survives[lane] == 1) { 1 } else { decayed };
            *state = if *state == 0 { born[lane] } else { lasting };
        }
        states
    }

    #[inline(always)]
    pub fn step_patch(&self, patch: Patch<'_>, odd: bool, next: &mut [u8], next_stride: usize, sums: &mut Sums) {
        let (radius, rows, length) = (self.radius, self.rows_kept(), self.row_length(patch.width));
        let Sums { values, starts } = sums;
        values.resize(values.len().max(self.tables() * rows * length), 0);
        let bordered_width = (patch.width + 2 * radius).next_multiple_of(8);
        let mut slot = 0;
        for bordered_y in 0..patch.height + 2 * radius {
            self.add_row(&patch.cells[bordered_y * patch.stride..][..bordered_width], slot, length, values);
            // The next slot holds the oldest row.
            slot = if slot + 1 == rows { 0 } else { slot + 1 };
            let Some(y) = bordered_y.checked_sub(2 * radius) else { continue };

            starts.clear();
            for term in self.terms.iter().flatten() {
                let row = slot + (term.y + radius as i32 + 1) as usize;
                let row = if row < rows { row } else { row - rows };
                starts.push((term.table * rows + row) * length + (term.x + radius as i32 + 1) as usize);
            }
            let centres = &patch.cells[(y + radius) * patch.stride + radius..];
            for (x, next) in (0..).step_by(LANES).zip(next[y * next_stride..][..patch.width].chunks_mut(LANES)) {
                let mut counts = Self::counts(&self.terms[0], starts, &values[x..]);
                if let [even, upside_down] = &self.terms[..] {
                    let others = Self::counts(upside_down, &starts[even.len()..], &values[x..]);
                    for lane in (usize::from(patch.starts_odd == (y % 2 == 1))..LANES).step_by(2) {
                        counts[lane] = others[lane];
                    }
                }
                let states = self.fates(&centres[x..], &counts, odd);
                match next.as_mut_array() {
                    Some(whole) => *whole = states,
                    None => next.copy_from_slice(&states[..next.len()]),
                }
            }
        }
    }
}
