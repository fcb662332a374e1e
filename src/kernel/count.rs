//! Steps a patch under Larger than Life, at a cost for each cell that follows the corners of its neighbourhood.
//!
//! With running sums along the rows, a count is a sum over the places where the weights change. Those that lie in
//! a line, straight down or on a diagonal, take only the two ends of a second running sum along it. So a square or
//! a diamond of any range takes about ten terms or fewer.

use std::collections::BTreeMap;

use bytemuck::Pod;

use super::bytes::{Patch, SLACK, Target};
use crate::cells::Parity;
use crate::limits::Work;
use crate::rule::{Edge, Outcomes, RangeRule};

/// How far east each line goes for a step down.
const SLOPES: [i32; 3] = [0, 1, -1];
/// The two ends of a shorter line save nothing.
const LEAST_LINE: i32 = 3;
/// The cells whose counts are held in registers together.
const LANES: usize = SLACK;
/// A vector of this is a mask of any number of first lanes.
const FIRST_LANES: [[u8; LANES]; 2] = [[u8::MAX; LANES], [0; LANES]];
/// The work for each cell and each byte of a sum, in hundredths: of each running sum, of each term, and of its fate.
const SUM_HUNDREDTHS: Work = 10;
const TERM_HUNDREDTHS: Work = 2;
const FATE_HUNDREDTHS: Work = 15;

/// The type of the sums. They wrap, so it only has to tell the possible counts apart.
trait Sum: Pod + PartialOrd + From<u8> {
    fn of(number: i32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

macro_rules! sums {
    ($($integer:ty),*) => {$(
        impl Sum for $integer {
            #[inline(always)]
            fn of(number: i32) -> Self {
                number as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
        }
    )*};
}
sums!(u8, u16, u32);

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
    pub growth: usize,
    states: u16,
    /// The size of a [`Sum`].
    sum_bytes: usize,
    state_weights: Option<[u8; 256]>,
    /// Those that some term uses.
    slopes: Vec<i32>,
    /// Those for the even cells come first. Any others are for the odd cells, if those differ.
    terms: Vec<Term>,
    even_terms: usize,
    is_checkered: bool,
    /// From an even generation, and from an odd one.
    outcomes: [[Outcomes; 2]; 2],
}

/// The running sums, one table after another, and where each term starts in them.
#[derive(Clone, Default)]
pub(crate) struct Sums {
    words: Vec<u32>,
    starts: Vec<usize>,
}

#[inline(always)]
fn vector<T>(values: &[T], start: usize) -> &[T; LANES] {
    values[start..].first_chunk().expect("there is slack for a whole vector")
}

#[cold]
#[inline(never)]
fn copy_start(states: [u8; LANES], target: &mut [u8]) {
    target.copy_from_slice(&states[..target.len()]);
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
        let mut terms = terms_for(rule.edges.iter().copied(), &mut slopes);
        let even_terms = terms.len();
        if rule.is_checkered {
            terms.extend(terms_for(rule.edges.iter().map(|&edge| Edge { y: -edge.y, ..edge }), &mut slopes));
        }
        let padded = |weights: &Vec<u8>| std::array::from_fn(|state| weights.get(state).copied().unwrap_or(0));
        let [first, second] = backgrounds;
        Self {
            radius: rule.radius as usize,
            growth: rule.growth as usize,
            states,
            sum_bytes: [1, 2].into_iter().find(|bytes| rule.spread >> (8 * bytes) == 0).unwrap_or(4),
            state_weights: rule.state_weights.as_ref().map(padded),
            slopes,
            terms,
            even_terms,
            is_checkered: rule.is_checkered,
            outcomes: [rule.outcomes_against([first, second]), rule.outcomes_against([second, first])],
        }
    }

    fn tables(&self) -> usize {
        1 + self.slopes.len()
    }

    /// A table follows the bytes of a patch, with a row of its own above them, where the lines start.
    fn table_length(&self, stride: usize, height: usize) -> usize {
        (stride * (height + 2 * self.radius + 1) + 4 * LANES).next_multiple_of(LANES)
    }

    /// The working memory for a patch whose rows lie end to end.
    pub fn bytes(&self, width: usize, height: usize) -> usize {
        self.tables() * self.table_length(width + 2 * self.radius, height) * self.sum_bytes
    }

    pub fn work(&self, width: usize, height: usize) -> Work {
        let bordered = ((width + 2 * self.radius) * (height + 2 * self.radius)) as Work;
        let each_cell = FATE_HUNDREDTHS + TERM_HUNDREDTHS * self.terms.len() as Work;
        let hundredths = bordered * SUM_HUNDREDTHS * self.tables() as Work + (width * height) as Work * each_cell;
        hundredths * self.sum_bytes as Work / 100
    }

    /// Each sum becomes the weight of the cells up to its own. Running on from row to row does no harm, since only
    /// differences within a row are used.
    #[inline(always)]
    fn sum_along<T: Sum>(&self, cells: &[[u8; LANES]], sums: &mut [T]) {
        let mut before = T::from(0);
        for (cells, sums) in cells.iter().zip(sums.as_chunks_mut::<LANES>().0) {
            let mut weights = *cells;
            match &self.state_weights {
                Some(all) => weights = weights.map(|state| all[usize::from(state)]),
                None => {
                    for weight in &mut weights {
                        *weight = u8::from(*weight == 1);
                    }
                }
            }
            // This adds each byte of a word to those after it. Eight weights cannot overflow a byte.
            let mut words: [u64; LANES / 8] = bytemuck::cast(weights);
            for word in &mut words {
                *word = u64::from_le(*word).wrapping_mul(u64::MAX / 255).to_le();
            }
            let mut befores = [[before; 8]; LANES / 8];
            for (befores, word) in befores.iter_mut().zip(words) {
                *befores = [before; 8];
                before = before.plus(word.to_ne_bytes()[7].into());
            }
            // Unless both are read back from memory, the compiler takes them apart byte by byte.
            let running: &[u8; LANES] = bytemuck::cast_ref(std::hint::black_box(&words));
            let mut whole: [T; LANES] = *vector(std::hint::black_box(&befores).as_flattened(), 0);
            for (sum, &within) in whole.iter_mut().zip(running) {
                *sum = sum.plus(within.into());
            }
            *sums = whole;
        }
    }

    /// Each sum in `line` from `back` on becomes that in `along` plus its own `back` earlier. The first may be
    /// anything.
    #[inline(always)]
    fn sum_down<T: Sum>(along: &[T], back: usize, line: &mut [T]) {
        // A vector's lanes from `back` on would need its own first ones, so the next vector does those again.
        for at in (back..along.len() - LANES).step_by(back.min(LANES)) {
            let mut sums = *vector(line, at - back);
            for (sum, &along) in sums.iter_mut().zip(vector(along, at)) {
                *sum = sum.plus(along);
            }
            line[at..][..LANES].copy_from_slice(&sums);
        }
    }

    #[inline(always)]
    fn counts<T: Sum>(terms: &[Term], starts: &[usize], tables: &[T]) -> [T; LANES] {
        let mut counts = [T::from(0); LANES];
        for (term, &start) in terms.iter().zip(starts) {
            let pairs = counts.iter_mut().zip(vector(tables, start));
            macro_rules! add {
                ($count:ident, $sum:ident => $new:expr) => {
                    for ($count, &$sum) in pairs {
                        *$count = $new;
                    }
                };
            }
            match term.factor {
                1 => add!(count, sum => count.plus(sum)),
                -1 => add!(count, sum => count.minus(sum)),
                factor => add!(count, sum => count.plus(sum.times(T::of(factor)))),
            }
        }
        counts
    }

    /// 1 for each count at which a cell lives.
    #[inline(always)]
    fn lives<T: Sum>(outcomes: &Outcomes, counts: &[T; LANES]) -> [u8; LANES] {
        let mut lives = [u8::from(outcomes.is_inverted); LANES];
        for range in &outcomes.counts {
            let first = T::of(*range.start());
            let span = T::of(*range.end()).minus(first);
            for (lives, count) in lives.iter_mut().zip(counts) {
                *lives ^= u8::from(count.minus(first) <= span);
            }
        }
        lives
    }

    /// The next states of the first `wanted` of some cells. The others are dead.
    #[inline(always)]
    fn fates<T: Sum>(
        &self,
        mut states: [u8; LANES],
        counts: &[T; LANES],
        parity: Parity,
        wanted: usize,
    ) -> [u8; LANES] {
        let [birth, survival] = &self.outcomes[parity.index()];
        let (born, survives) = (Self::lives(birth, counts), Self::lives(survival, counts));
        let last_state = (self.states - 1) as u8;
        let is_wanted = vector(FIRST_LANES.as_flattened(), LANES - wanted);
        for (lane, state) in states.iter_mut().enumerate() {
            let decayed = if *state == last_state { 0 } else { state.wrapping_add(1) };
            let lasting = if (*state == 1) & (survives[lane] == 1) { 1 } else { decayed };
            let next = if *state == 0 { born[lane] } else { lasting };
            *state = next & is_wanted[lane];
        }
        states
    }

    #[inline(always)]
    pub fn step_patch(&self, patch: Patch<'_>, parity: Parity, next: Target<'_>, sums: &mut Sums) {
        match self.sum_bytes {
            1 => self.step_with::<u8>(patch, parity, next, sums),
            2 => self.step_with::<u16>(patch, parity, next, sums),
            _ => self.step_with::<u32>(patch, parity, next, sums),
        }
    }

    #[inline(always)]
    fn step_with<T: Sum>(&self, patch: Patch<'_>, parity: Parity, next: Target<'_>, Sums { words, starts }: &mut Sums) {
        let Patch { cells, stride, width, height, starts_odd } = patch;
        let length = self.table_length(stride, height);
        words.resize(words.len().max(self.tables() * length * size_of::<T>() / size_of::<u32>()), 0);
        let tables: &mut [T] = bytemuck::cast_slice_mut(words);

        // At this place in a table is the sum of the cells before the patch's corner.
        let corner = stride + 1;
        let (along, lines) = tables.split_at_mut(length);
        let bordered = stride * (height + 2 * self.radius - 1) + width + 2 * self.radius;
        along[corner] = T::from(0);
        self.sum_along(&cells.as_chunks().0[..bordered.div_ceil(LANES)], &mut along[corner + 1..]);
        for (line, &slope) in lines.chunks_exact_mut(length).zip(&self.slopes) {
            Self::sum_down(along, stride.wrapping_add_signed(slope as isize), line);
        }

        let centre = self.radius * (stride + 1);
        let offset = |term: &Term| term.y as isize * stride as isize + term.x as isize;
        starts.clear();
        starts.extend(
            self.terms.iter().map(|term| (term.table * length + corner + centre).wrapping_add_signed(offset(term))),
        );
        let (even, upside_down) = self.terms.split_at(self.even_terms);
        for y in 0..height {
            for x in (0..width).step_by(LANES) {
                let at = y * stride + x;
                let mut counts = Self::counts(even, starts, &tables[at..]);
                if self.is_checkered {
                    let others = Self::counts(upside_down, &starts[even.len()..], &tables[at..]);
                    for (lane, count) in counts.iter_mut().enumerate() {
                        *count = if ((lane + y) % 2 == 1) != starts_odd { others[lane] } else { *count };
                    }
                }
                let states = self.fates(*vector(cells, centre + at), &counts, parity, LANES.min(width - x));
                let next = &mut next.cells[y * next.stride + x..];
                match next.first_chunk_mut() {
                    Some(whole) => *whole = states,
                    None => copy_start(states, next),
                }
            }
        }
    }
}
